//! `Date.parse`: the standard's form of ISO 8601, and then the loose forms that V8 takes.

use super::calendar::{self, MS_PER_MINUTE};
use super::format::MONTHS;
use crate::support::*;

/// The fields, and the zone's offset in minutes unless the time is local.
type Parsed = ([i64; 7], Option<i64>);

pub fn parse(vm: &mut Vm, string: JsString) -> f64 {
    let plain =
        |unit: u16| if Text::is_space(unit) { b' ' } else { u8::try_from(unit).unwrap_or(0xff).to_ascii_lowercase() };
    let text: smallvec::SmallVec<[u8; 64]> = vm.text(string).units().map(plain).collect();
    let Some((fields, offset)) = parse_iso(Scanner(&text)).or_else(|| parse_loose(Scanner(&text))) else {
        return f64::NAN;
    };
    let time = calendar::join(fields.map(|field| field as f64));
    calendar::clip(
        offset.map_or_else(|| super::zone::from_local(vm, time), |offset| time - (offset * MS_PER_MINUTE) as f64),
    )
}

/// What is left of a text in lower case.
#[derive(Clone, Copy)]
struct Scanner<'a>(&'a [u8]);

impl<'a> Scanner<'a> {
    fn eat(&mut self, byte: u8) -> bool {
        self.0.strip_prefix(&[byte]).map(|rest| self.0 = rest).is_some()
    }

    fn take_while(&mut self, wanted: impl Fn(&u8) -> bool) -> &'a [u8] {
        let (taken, rest) = self.0.split_at(self.0.iter().take_while(|&byte| wanted(byte)).count());
        self.0 = rest;
        taken
    }

    /// A number and how many digits it has. Very long ones are capped, far past any valid field.
    fn number(&mut self) -> Option<(i64, usize)> {
        let digits = self.take_while(u8::is_ascii_digit);
        let value = digits.iter().fold(0, |total: i64, digit| (total * 10 + i64::from(digit - b'0')).min(1 << 31));
        (!digits.is_empty()).then_some((value, digits.len()))
    }

    fn fixed(&mut self, width: usize) -> Option<i64> {
        self.number().filter(|&(_, length)| length == width).map(|(value, _)| value)
    }

    fn sign(&mut self) -> Option<i64> {
        if self.eat(b'+') { Some(1) } else { self.eat(b'-').then_some(-1) }
    }

    fn milliseconds(&mut self) -> Option<i64> {
        let digits = self.take_while(u8::is_ascii_digit);
        let value = digits.iter().zip([100, 10, 1]).map(|(digit, weight)| i64::from(digit - b'0') * weight).sum();
        (!digits.is_empty()).then_some(value)
    }
}

fn validated([year, month, day]: [i64; 3], time @ [hour, minute, second, ms]: [i64; 4]) -> Option<[i64; 7]> {
    let is_time = hour < 24 && minute < 60 && second < 60 && ms < 1000 || time == [24, 0, 0, 0];
    (is_time && (1..=12).contains(&month) && (1..=31).contains(&day)).then_some([
        year,
        month - 1,
        day,
        hour,
        minute,
        second,
        ms,
    ])
}

/// `yyyy[-mm[-dd]]`, or the same with a sign and six digits.
fn iso_date(text: &mut Scanner) -> Option<[i64; 3]> {
    let year = match text.sign() {
        Some(sign) => text.fixed(6).filter(|&year| sign > 0 || year > 0)? * sign,
        None => text.fixed(4)?,
    };
    let mut part = || if text.eat(b'-') { text.fixed(2) } else { Some(1) };
    Some([year, part()?, part()?])
}

fn parse_iso(mut text: Scanner) -> Option<Parsed> {
    let date = iso_date(&mut text)?;
    if text.0.is_empty() {
        return Some((validated(date, [0; 4])?, Some(0)));
    }
    let mut time = [text.eat(b't').then(|| text.fixed(2))??, text.eat(b':').then(|| text.fixed(2))??, 0, 0];
    if text.eat(b':') {
        time[2] = text.fixed(2)?;
        time[3] = if text.eat(b'.') { text.milliseconds()? } else { 0 };
    }
    let offset = match text.sign() {
        None => text.eat(b'z').then_some(0),
        Some(sign) => {
            let (hours, minutes) = match text.number()? {
                (both, 4) => (both / 100, both % 100),
                (hours, 2) if text.eat(b':') => (hours, text.fixed(2)?),
                _ => return None,
            };
            Some((hours < 24 && minutes < 60).then_some(sign * (hours * 60 + minutes))?)
        }
    };
    text.0.is_empty().then_some((validated(date, time)?, offset))
}

/// Numbers and words in almost any order.
#[derive(Default)]
struct Loose {
    date: Vec<i64>,
    named_month: Option<i64>,
    time: Vec<i64>,
    /// 0 after `am`, and 12 after `pm`.
    half_day: Option<i64>,
    offset: Option<i64>,
    has_number: bool,
}

fn parse_loose(mut text: Scanner) -> Option<Parsed> {
    let (mut loose, mut after_date) = (Loose::default(), text);
    let iso = iso_date(&mut after_date)
        .filter(|&date| text.0.len() - after_date.0.len() >= 10 && validated(date, [0; 4]).is_some());
    if let Some(date) = iso {
        (text, loose.date, loose.has_number) = (after_date, date.into(), true);
        (!text.eat(b't')).then_some(())?;
    } else if text.0.starts_with(b"-000000") {
        return None;
    }
    while let Some(&next) = text.0.first() {
        match next {
            b'0'..=b'9' => loose.read_number(&mut text)?,
            b'a'..=b'z' | 0x80.. => loose.read_word(&mut text)?,
            b'+' | b'-' if loose.offset == Some(0) || !loose.time.is_empty() => loose.read_offset(&mut text)?,
            b'+' | b'-' | b')' if loose.has_number => return None,
            b'(' => {
                let depth = std::cell::Cell::new(0);
                text.take_while(|&byte| {
                    depth.set(depth.get() + i32::from(byte == b'(') - i32::from(byte == b')'));
                    depth.get() > 0
                });
                text.eat(b')');
            }
            _ => text.0 = &text.0[1..],
        }
    }
    loose.finish(iso.is_some())
}

impl Loose {
    fn read_number(&mut self, text: &mut Scanner) -> Option<()> {
        let (number, _) = text.number()?;
        let continues_time = matches!(self.time.len(), 1 | 2) && number < 60 || self.time.len() == 3 && number < 1000;
        self.has_number = true;
        if text.eat(b':') {
            (self.time.len() < 4).then(|| self.time.push(number))?;
        } else if text.eat(b'.') && continues_time {
            self.time.extend([number, text.milliseconds()?]);
            self.time.resize(4, 0);
        } else if continues_time {
            self.time.push(number);
            self.time.resize(4, 0);
            matches!(text.0.first(), None | Some(b' ' | b'z' | b'+' | b'-')).then_some(())?;
        } else {
            (self.date.len() < 3).then(|| self.date.push(number))?;
            text.eat(b'-');
        }
        Some(())
    }

    fn read_word(&mut self, text: &mut Scanner) -> Option<()> {
        let word = text.take_while(|&byte| byte.is_ascii_alphabetic() || byte >= 0x80);
        let is_month = |name: &[u8]| word.get(..3).is_some_and(|start| start.eq_ignore_ascii_case(name));
        let zone_hours = match word {
            b"ut" | b"utc" | b"gmt" | b"z" => Some(0),
            b"edt" => Some(-4),
            b"est" | b"cdt" => Some(-5),
            b"cst" | b"mdt" => Some(-6),
            b"mst" | b"pdt" => Some(-7),
            b"pst" => Some(-8),
            _ => None,
        };
        if matches!(word, b"am" | b"pm") && !self.time.is_empty() {
            self.half_day = Some(if word == b"am" { 0 } else { 12 });
        } else if let Some(month) = MONTHS.as_bytes().chunks(3).position(is_month) {
            self.named_month = Some(month as i64 + 1);
            text.eat(b'-');
        } else if let Some(hours) = zone_hours.filter(|_| self.has_number) {
            self.offset = Some(hours * 60);
        } else if self.has_number || text.0.first().is_some_and(u8::is_ascii_digit) {
            return None;
        }
        Some(())
    }

    fn read_offset(&mut self, text: &mut Scanner) -> Option<()> {
        let minutes = text.sign()?
            * match text.number().unwrap_or((0, 0)) {
                (hours, _) if text.eat(b':') => hours * 60 + text.number().map_or(0, |(minutes, _)| minutes),
                (hours, 1 | 2) => hours * 60,
                (both, 3 | 4) => both / 100 * 60 + both % 100,
                _ => return None,
            };
        (self.offset, self.has_number) = (Some(minutes), true);
        Some(())
    }

    fn finish(mut self, is_iso: bool) -> Option<Parsed> {
        let starts_with_year = is_iso || !(1..=31).contains(self.date.first()?);
        self.date.resize(3, 1);
        let [first, second, third] = self.date[..].try_into().ok()?;
        let [year, month, day] = match (self.named_month, starts_with_year) {
            (None, true) => [first, second, third],
            (None, false) => [third, first, second],
            (Some(month), true) => [first, month, second],
            (Some(month), false) => [second, month, first],
        };
        let century = match year {
            0..50 if !is_iso => 2000,
            50..100 if !is_iso => 1900,
            _ => 0,
        };
        self.time.resize(4, 0);
        if let Some(half_day) = self.half_day {
            self.time[0] = (self.time[0] <= 12).then_some(self.time[0] % 12 + half_day)?;
        }
        Some((validated([century + year, month, day], self.time[..].try_into().ok()?)?, self.offset))
    }
}
