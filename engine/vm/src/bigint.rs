//! BigInts between the heap and `num-bigint`, which does the arithmetic.

use std::cmp::Ordering;

use num_bigint::{BigInt as Big, BigUint, Sign};
use num_traits::{Pow, Signed, ToPrimitive, Zero};
use rustc_hash::FxHashMap;
use thermos_heap::{BigInt, JsString, Marker, Value};

use crate::{Arithmetic, External, Hint, JsResult, Text, Throw, Vm};

/// V8's limit.
pub const MAX_BITS: u64 = 1 << 30;

/// The last operation's buffers, which spare the next one its allocations.
#[derive(Default)]
struct Operands([Big; 2]);

impl Operands {
    const MAX_DIGITS: usize = 256;
}

impl External for Operands {}

pub fn load_bigint(bigint: BigInt) -> Big {
    reload(Big::ZERO, bigint)
}

#[inline]
fn reload(mut big: Big, bigint: BigInt) -> Big {
    let sign = if bigint.is_negative() { Sign::Minus } else { Sign::Plus };
    big.assign_from_slice(sign, bytemuck::cast_slice(bigint.digits()));
    big
}

/// The value, if it fits.
#[inline]
pub fn small_bigint(bigint: BigInt) -> Option<i128> {
    let magnitude = match *bigint.digits() {
        [] => 0,
        [digit] => i128::from(digit),
        [low, high] => i128::try_from(u128::from(high) << u64::BITS | u128::from(low)).ok()?,
        _ => return None,
    };
    Some(if bigint.is_negative() { -magnitude } else { magnitude })
}

/// The result, if it is sure to fit and is no error.
#[inline]
fn small_arithmetic(operation: Arithmetic, a: i128, b: i128) -> Option<i128> {
    match operation {
        Arithmetic::Add => a.checked_add(b),
        Arithmetic::Subtract => a.checked_sub(b),
        Arithmetic::Multiply => a.checked_mul(b),
        Arithmetic::Divide => a.checked_div(b),
        Arithmetic::Remainder => a.checked_rem(b),
        Arithmetic::BitAnd => Some(a & b),
        Arithmetic::BitOr => Some(a | b),
        Arithmetic::BitXor => Some(a ^ b),
        Arithmetic::ShiftLeft => (0..a.unsigned_abs().leading_zeros().into()).contains(&b).then(|| a << b),
        Arithmetic::ShiftRight => (0..128).contains(&b).then(|| a >> b),
        Arithmetic::Power | Arithmetic::ShiftRightUnsigned => None,
    }
}

pub fn bigint_to_f64(big: &Big) -> f64 {
    big.to_f64().unwrap_or(f64::NAN)
}

/// The radix that a prefix such as `0x` gives, and the text after it.
pub(crate) fn split_radix(text: &str) -> (u32, &str) {
    match text.get(..2) {
        Some("0x" | "0X") => (16, &text[2..]),
        Some("0o" | "0O") => (8, &text[2..]),
        Some("0b" | "0B") => (2, &text[2..]),
        _ => (10, text),
    }
}

/// Digits with a prefix or a sign, and no space.
pub fn parse_bigint(text: &str) -> Option<Big> {
    let (radix, signed) = split_radix(text);
    let digits = signed.strip_prefix(['+', '-']).filter(|_| radix == 10).unwrap_or(signed);
    digits.chars().all(|digit| digit.is_digit(radix)).then_some(())?;
    let sign = if signed.starts_with('-') { Sign::Minus } else { Sign::Plus };
    let digits = digits.as_bytes();
    let magnitude =
        if radix == 10 { parse_decimal(digits, &mut Vec::new()) } else { BigUint::parse_bytes(digits, radix) };
    Some(Big::from_biguint(sign, magnitude?))
}

/// By halves, since `num-bigint` takes quadratic time. Each of `powers` is ten to twice as many digits as the last.
fn parse_decimal(digits: &[u8], powers: &mut Vec<BigUint>) -> Option<BigUint> {
    const SHORT: usize = 2048;
    let Some(level) = (digits.len().checked_sub(1)? / SHORT).checked_ilog2() else {
        return BigUint::parse_bytes(digits, 10);
    };
    while powers.len() <= level as usize {
        powers.push(powers.last().map_or_else(|| Pow::pow(BigUint::from(10u8), SHORT), |last| last * last));
    }
    let (high, low) = digits.split_at(digits.len() - (SHORT << level));
    Some(parse_decimal(high, powers)? * &powers[level as usize] + parse_decimal(low, powers)?)
}

/// <https://tc39.es/ecma262/#sec-stringtobigint>
pub fn string_to_bigint(text: Text) -> Option<Big> {
    let text = text.slice(text.trimmed_range(true, true));
    if text.is_empty() { Some(Big::ZERO) } else { parse_bigint(&text.to_string()) }
}

/// The literals that have been evaluated since the last collection, by the strings that spell them.
#[derive(Default)]
struct Literals(FxHashMap<Value, BigInt>);

impl External for Literals {
    fn sweep(&mut self, _: &Marker) {
        self.0.clear();
    }
}

pub(crate) fn order_bigints(a: BigInt, b: BigInt) -> Ordering {
    let (first, second) = (a.digits().iter().rev(), b.digits().iter().rev());
    let by_magnitude = first.len().cmp(&second.len()).then_with(|| first.cmp(second));
    b.is_negative().cmp(&a.is_negative()).then(if a.is_negative() { by_magnitude.reverse() } else { by_magnitude })
}

impl Vm {
    pub(crate) fn bigint_literal(&mut self, digits: JsString) -> BigInt {
        self.state::<Literals>().0.get(&digits.into()).copied().unwrap_or_else(|| {
            let big = string_to_bigint(self.text(digits)).expect("the front end has checked the digits");
            let bigint = self.new_bigint(&big);
            self.state::<Literals>().0.insert(digits.into(), bigint);
            bigint
        })
    }

    pub fn new_bigint(&mut self, big: &Big) -> BigInt {
        self.bigint_from_digits(big.is_negative(), big.iter_u64_digits())
    }

    #[inline]
    pub fn new_small_bigint(&mut self, value: i128) -> BigInt {
        let magnitude = value.unsigned_abs();
        match [magnitude as u64, (magnitude >> u64::BITS) as u64] {
            [0, 0] => self.bigint_from_digits(false, [].into_iter()),
            [low, 0] => self.bigint_from_digits(value < 0, [low].into_iter()),
            both => self.bigint_from_digits(value < 0, both.into_iter()),
        }
    }

    #[inline(always)]
    fn bigint_from_digits(&mut self, is_negative: bool, digits: impl ExactSizeIterator<Item = u64>) -> BigInt {
        // SAFETY: the cell is fresh and large enough.
        unsafe { BigInt::initialize(self.allocate(BigInt::size_for(digits.len())), is_negative, digits) }
    }

    /// <https://tc39.es/ecma262/#sec-tobigint>
    pub fn to_bigint(&mut self, value: Value) -> JsResult<BigInt> {
        let value = self.to_primitive(value, Hint::Number)?;
        if let Some(bigint) = value.as_bigint() {
            return Ok(bigint);
        }
        let big = match value.as_string() {
            Some(string) => string_to_bigint(self.text(string)),
            None => value.as_bool().map(|flag| Big::from(u8::from(flag))),
        };
        big.map(|big| self.new_bigint(&big)).ok_or_else(|| {
            let message = format!("Cannot convert {} to a BigInt", self.describe(value));
            if value.is_string() { self.syntax_error(&message) } else { self.type_error(&message) }
        })
    }

    pub fn bigint_too_big(&mut self) -> Throw {
        self.range_error("Maximum BigInt size exceeded")
    }

    pub(crate) fn bigint_arithmetic(&mut self, operation: Arithmetic, a: BigInt, b: BigInt) -> JsResult {
        if let Some(result) = small_bigint(a).zip(small_bigint(b)).and_then(|(a, b)| small_arithmetic(operation, a, b))
        {
            return Ok(self.new_small_bigint(result).into());
        }
        let [left, right] = std::mem::take(&mut self.state::<Operands>().0);
        let (left, right) = (reload(left, a), reload(right, b));
        let result = self.large_arithmetic(operation, left, &right)?;
        let bigint = self.new_bigint(&result);
        if a.digits().len() + b.digits().len() + bigint.digits().len() <= Operands::MAX_DIGITS {
            self.state::<Operands>().0 = [result, right];
        }
        Ok(bigint.into())
    }

    fn large_arithmetic(&mut self, operation: Arithmetic, a: Big, b: &Big) -> JsResult<Big> {
        let amount = b.magnitude().to_u64().unwrap_or(u64::MAX);
        Ok(match operation {
            Arithmetic::Add => a + b,
            Arithmetic::Subtract => a - b,
            Arithmetic::Multiply if a.bits() + b.bits() > MAX_BITS => return Err(self.bigint_too_big()),
            Arithmetic::Multiply => a * b,
            Arithmetic::Divide | Arithmetic::Remainder if b.is_zero() => {
                return Err(self.range_error("Division by zero"));
            }
            Arithmetic::Divide => a / b,
            Arithmetic::Remainder => a % b,
            Arithmetic::Power if b.is_negative() => return Err(self.range_error("Exponent must be non-negative")),
            Arithmetic::Power if a.bits().saturating_sub(1).saturating_mul(amount) >= MAX_BITS => {
                return Err(self.bigint_too_big());
            }
            Arithmetic::Power => Pow::pow(a, b.magnitude()),
            Arithmetic::BitAnd => a & b,
            Arithmetic::BitOr => a | b,
            Arithmetic::BitXor => a ^ b,
            Arithmetic::ShiftRightUnsigned => {
                return Err(self.type_error("BigInts have no unsigned right shift, use >> instead"));
            }
            _ if a.is_zero() || (operation == Arithmetic::ShiftLeft) == b.is_negative() => {
                a >> amount.min(MAX_BITS * 2)
            }
            _ if a.bits().saturating_add(amount) > MAX_BITS => return Err(self.bigint_too_big()),
            _ => a << amount,
        })
    }
}
