//! Finite numbers as text with a given precision or radix.

use smallvec::SmallVec;

/// No double has more significant decimal digits.
const EXACT_DIGITS: usize = 767;

/// Significant digits, and the power of ten of the first.
pub struct Decimal {
    sign: &'static str,
    digits: String,
    exponent: i32,
}

/// Adds one to the last of some decimal digits. They get longer if all were nines.
pub fn increment_digits(digits: &mut String) {
    let (length, kept) = (digits.len(), digits.trim_end_matches('9').len());
    digits.truncate(kept);
    let raised = digits.pop().map_or('1', |digit| char::from(digit as u8 + 1));
    digits.push(raised);
    digits.extend(std::iter::repeat_n('0', length - kept));
}

impl Decimal {
    /// With `count` digits, a half rounding away from zero; or with the fewest that identify the number.
    pub fn new(number: f64, count: Option<usize>) -> Decimal {
        let parse = |mut digits: String| {
            let (mantissa, exponent) = digits.split_once('e').expect("the format has an exponent");
            let (sign, exponent) = (if number < 0.0 { "-" } else { "" }, exponent.parse().expect("it is a number"));
            digits.truncate(mantissa.len());
            digits.retain(|digit| digit != '.');
            Decimal { sign, digits, exponent }
        };
        let mut decimal = parse(format!("{:e}", number.abs()));
        let Some(count) = count else { return decimal };
        // The shortest digits round as the exact ones do, unless they end in a half or are too few to tell.
        let is_in_doubt = match decimal.digits.get(count..) {
            None | Some("") => count > f64::DIGITS as usize || number.is_subnormal(),
            Some(dropped) => dropped == "5",
        };
        if is_in_doubt {
            decimal = parse(format!("{:.*e}", EXACT_DIGITS - 1, number.abs()));
        }
        let rounds_up = decimal.digits.get(count..).is_some_and(|dropped| dropped >= "5");
        decimal.digits.truncate(count);
        if rounds_up {
            increment_digits(&mut decimal.digits);
            decimal.exponent += i32::from(decimal.digits.len() > count);
            decimal.digits.truncate(count);
        }
        decimal.digits.extend(std::iter::repeat_n('0', count - decimal.digits.len()));
        decimal
    }

    fn with_point_after(&self, count: usize) -> String {
        let (whole, fraction) = self.digits.split_at(count);
        [self.sign, whole, if fraction.is_empty() { "" } else { "." }, fraction].concat()
    }

    pub fn exponential(&self) -> String {
        format!("{}e{:+}", self.with_point_after(1), self.exponent)
    }

    pub fn to_precision(&self) -> String {
        match self.exponent {
            exponent if exponent < -6 || exponent >= self.digits.len() as i32 => self.exponential(),
            exponent @ 0.. => self.with_point_after(exponent as usize + 1),
            exponent => format!("{}0.{}{}", self.sign, "0".repeat((-exponent - 1) as usize), self.digits),
        }
    }
}

/// The fraction gets as many digits as identify the number, and digits past the 53rd bit are zeros, as in V8.
pub fn in_radix(number: f64, radix: u32) -> SmallVec<[u8; 64]> {
    let character = |digit: u32| b"0123456789abcdefghijklmnopqrstuvwxyz"[digit as usize];
    if f64::from(number as u32) == number {
        let (mut digits, mut start, mut rest) = ([0; 32], 32, number as u32);
        while rest > 0 || start == digits.len() {
            start -= 1;
            (digits[start], rest) = (character(rest % radix), rest / radix);
        }
        return SmallVec::from_slice(&digits[start..]);
    }
    let (base, magnitude) = (f64::from(radix), number.abs());
    let (mut whole, mut fraction) = (magnitude.trunc(), magnitude.fract());
    let mut error = ((magnitude.next_up() - magnitude) / 2.0).max(f64::from_bits(1));
    let mut fraction_digits = SmallVec::<[u32; 32]>::new();
    while fraction >= error {
        (fraction, error) = (fraction * base, error * base);
        let digit = fraction as u32;
        fraction_digits.push(digit);
        fraction -= f64::from(digit);
        if (fraction > 0.5 || fraction == 0.5 && digit % 2 == 1) && fraction + error > 1.0 {
            while fraction_digits.last() == Some(&(radix - 1)) {
                fraction_digits.pop();
            }
            match fraction_digits.last_mut() {
                Some(last) => *last += 1,
                None => whole += 1.0,
            }
            break;
        }
    }
    let mut text = SmallVec::new();
    while whole / base >= (1u64 << 53) as f64 {
        whole /= base;
        text.push(b'0');
    }
    while whole >= (1u64 << 53) as f64 {
        text.push(character((whole % base) as u32));
        whole = (whole - whole % base) / base;
    }
    let quotients =
        std::iter::successors(Some(whole as u64), |rest| Some(rest / u64::from(radix)).filter(|&rest| rest > 0));
    text.extend(quotients.map(|rest| character((rest % u64::from(radix)) as u32)));
    text.extend((number < 0.0).then_some(b'-'));
    text.reverse();
    text.extend((!fraction_digits.is_empty()).then_some(b'.'));
    text.extend(fraction_digits.into_iter().map(character));
    text
}
