//! Rewrites a pattern into an equivalent one that oxc reads correctly, and measures how deeply it nests.
//!
//! oxc takes UTF-8, which has no lone surrogates. It also misreads `[\cA]`, `\400` and `(?i:a)\1`, accepts a trailing
//! backslash, rejects huge counts, and compares group names before decoding their escapes. So those escapes become
//! plain ones here, and names are taken out and listed apart. A long class that repeats an earlier one is left empty, since
//! patterns that are put together from parts repeat classes of thousands of characters.

use std::fmt::Write;
use std::ops::Range;

use icu_properties::CodePointSetData;
use icu_properties::props::{IdContinue, IdStart};

use crate::text::{code_point, combine, is_lead, is_trail};
use crate::{Flags, SyntaxError, Text};

const MAX_DEPTH: usize = 4096;
const MAX_GROUPS: u32 = 32_767;
const MAX_LENGTH: usize = 1 << 24;
/// No string is this long, so greater counts mean the same.
pub const MAX_COUNT: u32 = i32::MAX as u32;

const LONG_CLASS: usize = 32;
const MAX_LONG_CLASSES: usize = 16;

const BAD_NAME: &str = "Invalid capture group name";

#[derive(Default)]
pub struct Source {
    pub text: String,
    pub depth: usize,
    /// Named groups and their indices, in order.
    pub group_names: Vec<(String, u32)>,
    /// The name in each `\k<…>`, in order.
    pub references: Vec<String>,
    /// For each outermost class in order, its number if it is a long one. Only the first of a number has contents.
    pub classes: Vec<Option<usize>>,
}

struct Rewriter<'a> {
    units: &'a [u16],
    at: usize,
    flags: Flags,
    /// Known from the first pass.
    total_groups: u32,
    has_names: bool,
    /// Whether an escape was read whose meaning depends on those two.
    guessed: bool,
    groups: u32,
    open_groups: usize,
    open_classes: usize,
    long_classes: Vec<Range<usize>>,
    /// After a group that changes flags, the same text may be another class.
    has_modifiers: bool,
    out: Source,
}

impl Source {
    pub fn normalize(source: Text, flags: Flags) -> Result<Source, SyntaxError> {
        if source.len() > MAX_LENGTH {
            return Err(SyntaxError::TOO_LARGE);
        }
        let widened: Vec<u16>;
        let units = match source {
            Text::Utf16(units) => units,
            Text::Latin1(bytes) => {
                widened = bytes.iter().map(|&byte| byte.into()).collect();
                &widened
            }
        };
        let first = Rewriter::run(units, flags, u32::MAX, false)?;
        if !first.guessed {
            return Ok(first.out);
        }
        Ok(Rewriter::run(units, flags, first.groups, !first.out.group_names.is_empty())?.out)
    }
}

impl<'a> Rewriter<'a> {
    fn run(units: &'a [u16], flags: Flags, total_groups: u32, has_names: bool) -> Result<Self, SyntaxError> {
        let out = Source { text: String::with_capacity(units.len() + 8), ..Source::default() };
        let (at, guessed, groups, open_groups, open_classes) = (0, false, 0, 0, 0);
        let (long_classes, has_modifiers, mut class_start) = (Vec::new(), false, 0);
        let mut this = Self {
            units,
            at,
            flags,
            total_groups,
            has_names,
            guessed,
            groups,
            open_groups,
            open_classes,
            long_classes,
            has_modifiers,
            out,
        };
        while let Some(c) = this.next(flags.either_unicode()) {
            let in_class = this.open_classes > 0;
            match char::from_u32(c) {
                Some('\\') => this.escape()?,
                Some('(') if !in_class => this.group()?,
                Some('{') if !in_class => this.braces(),
                Some('[') if !in_class => {
                    if this.pass_repeated_class() {
                        continue;
                    }
                    class_start = this.at;
                    this.put(c);
                }
                _ => this.put(c),
            }
            match char::from_u32(c) {
                Some(')') if !in_class => this.open_groups = this.open_groups.checked_sub(1).ok_or("Unmatched ')'")?,
                Some('[') if !in_class || flags.contains(Flags::UNICODE_SETS) => this.open_classes += 1,
                Some(']') if in_class => this.close_class(class_start),
                _ => {}
            }
            this.out.depth = this.out.depth.max(this.open_groups + this.open_classes);
            if this.out.depth > MAX_DEPTH {
                return Err(SyntaxError::TOO_LARGE);
            }
        }
        Ok(this)
    }

    /// From after its opening bracket.
    fn pass_repeated_class(&mut self) -> bool {
        let repeats = |class: &Range<usize>| self.units[self.at..].starts_with(&self.units[class.clone()]);
        let Some(number) = self.long_classes.iter().position(repeats).filter(|_| !self.has_modifiers) else {
            return false;
        };
        self.at += self.long_classes[number].len();
        self.out.text.push_str("[]");
        self.out.classes.push(Some(number));
        true
    }

    fn close_class(&mut self, outermost_start: usize) {
        self.open_classes -= 1;
        if self.open_classes == 0 {
            let is_long = self.at - outermost_start >= LONG_CLASS && self.long_classes.len() < MAX_LONG_CLASSES;
            self.out.classes.push(is_long.then_some(self.long_classes.len()));
            self.long_classes.extend(is_long.then_some(outermost_start..self.at));
        }
    }

    #[inline(always)]
    fn next(&mut self, join_pairs: bool) -> Option<u32> {
        let unit = (*self.units.get(self.at)?).into();
        let (c, next) = if join_pairs { code_point(self.units, self.at, false)? } else { (unit, self.at + 1) };
        self.at = next;
        Some(c)
    }

    /// The next unit if it is ASCII, or else zero.
    fn peek(&self, ahead: usize) -> u8 {
        self.units.get(self.at + ahead).filter(|&&unit| unit < 0x80).map_or(0, |&unit| unit as u8)
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = text.bytes().enumerate().all(|(ahead, byte)| self.peek(ahead) == byte);
        self.at += if found { text.len() } else { 0 };
        found
    }

    #[inline(always)]
    fn put(&mut self, c: u32) {
        match char::from_u32(c) {
            Some(c) => self.out.text.push(c),
            None => self.put_escaped(c),
        }
    }

    fn put_escaped(&mut self, c: u32) {
        let text = &mut self.out.text;
        _ = if self.flags.either_unicode() { write!(text, "\\u{{{c:x}}}") } else { write!(text, "\\u{c:04x}") };
    }

    /// Reads at most `limit` digits, and at least one.
    fn number(&mut self, radix: u32, limit: usize) -> Option<u32> {
        let (start, mut value) = (self.at, 0u32);
        while let Some(digit) = char::from(self.peek(0)).to_digit(radix).filter(|_| self.at - start < limit) {
            value = value.saturating_mul(radix).saturating_add(digit).min(MAX_COUNT);
            self.at += 1;
        }
        (self.at > start).then_some(value)
    }

    fn escape(&mut self) -> Result<(), SyntaxError> {
        let (unicode, in_class, start) = (self.flags.either_unicode(), self.open_classes > 0, self.at);
        let (letter, second) = (self.peek(0), self.peek(1));
        if matches!(letter, b'1'..=b'9') && !in_class {
            self.guessed = true;
            if let Some(group) = self.number(10, usize::MAX).filter(|&group| group <= self.total_groups) {
                _ = write!(self.out.text, "\\{group}");
                return Ok(());
            }
            self.at = start;
        }
        self.guessed |= letter == b'k';
        match letter {
            b'0' if unicode && second.is_ascii_digit() => return Err("Invalid decimal escape".into()),
            b'1'..=b'9' if unicode => return Err("Invalid escape".into()),
            b'0'..=b'9' => {
                let octal = self.number(8, if letter < b'4' { 3 } else { 2 });
                let c = octal.or_else(|| self.next(false)).unwrap_or_default();
                self.put_escaped(c);
            }
            b'c' if second.is_ascii_alphabetic() || in_class && !unicode && matches!(second, b'0'..=b'9' | b'_') => {
                self.at += 2;
                self.put_escaped(u32::from(second) % 32);
            }
            b'c' if unicode => return Err("Invalid Unicode escape".into()),
            b'c' => self.put_escaped(b'\\'.into()),
            b'k' if (unicode || self.has_names) && !in_class => {
                if !self.eat("k<") {
                    return Err("Invalid named reference".into());
                }
                let name = self.name()?;
                self.out.references.push(name);
                self.out.text.push_str("\\k<_>");
            }
            // These braces are no quantifier.
            b'u' if unicode && self.eat("u{") => self.out.text.push_str("\\u{"),
            _ => {
                let c = self.next(false).ok_or("\\ at end of pattern")?;
                if unicode && !in_class && !b"^$\\.*+?()[]{}|/bBdDfnpPrsStuvwWx".contains(&letter)
                    || unicode && c > 0x7f
                {
                    return Err("Invalid escape".into());
                }
                self.out.text.extend((c < 0x80).then_some('\\'));
                self.put(c);
            }
        }
        Ok(())
    }

    fn group(&mut self) -> Result<(), SyntaxError> {
        self.open_groups += 1;
        self.out.text.push('(');
        let named = !matches!(self.peek(2), b'=' | b'!') && self.eat("?<");
        self.has_modifiers |= !named && self.peek(0) == b'?' && matches!(self.peek(1), b'i' | b'm' | b's' | b'-');
        self.groups += u32::from(named || self.peek(0) != b'?');
        if self.groups > MAX_GROUPS {
            return Err("Too many captures".into());
        }
        if named {
            let name = self.name()?;
            if self.peek(0) == b'?' {
                return Err("Nothing to repeat".into());
            }
            // One name stays, for the references to use.
            if self.out.group_names.is_empty() {
                self.out.text.push_str("?<_>");
            }
            self.out.group_names.push((name, self.groups));
        }
        Ok(())
    }

    /// Clamps the counts of a quantifier, if one starts here.
    fn braces(&mut self) {
        let start = self.at;
        let min = self.number(10, usize::MAX);
        let max = if self.eat(",") { self.number(10, usize::MAX) } else { min };
        _ = match (min.filter(|_| self.eat("}")), max) {
            (Some(min), Some(max)) => write!(self.out.text, "{{{min},{max}}}"),
            (Some(min), None) => write!(self.out.text, "{{{min},}}"),
            (None, _) => {
                self.at = start;
                self.out.text.write_char('{')
            }
        };
    }

    /// Reads a group's name and the `>` after it.
    fn name(&mut self) -> Result<String, SyntaxError> {
        let mut name = String::new();
        while name.is_empty() || !self.eat(">") {
            let c = if self.eat("\\u") {
                self.name_escape().ok_or("Invalid Unicode escape")?
            } else {
                self.next(true).ok_or(BAD_NAME)?
            };
            let c = char::from_u32(c).ok_or(BAD_NAME)?;
            let valid = if name.is_empty() {
                CodePointSetData::new::<IdStart>().contains(c)
            } else {
                CodePointSetData::new::<IdContinue>().contains(c)
            };
            if !valid && c != '$' && c != '_' {
                return Err(BAD_NAME.into());
            }
            name.push(c);
        }
        Ok(name)
    }

    fn name_escape(&mut self) -> Option<u32> {
        if self.eat("{") {
            return self.number(16, usize::MAX).filter(|_| self.eat("}"));
        }
        let four_digits = |this: &mut Self| {
            let end = this.at + 4;
            this.number(16, 4).filter(|_| this.at == end)
        };
        let unit = four_digits(self)?;
        if is_lead(unit) && self.eat("\\u") {
            return four_digits(self).filter(|&trail| is_trail(trail)).map(|trail| combine(unit, trail));
        }
        Some(unit)
    }
}
