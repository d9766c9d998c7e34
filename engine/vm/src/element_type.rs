//! The element types of typed arrays. An element travels as its bits, in the low end of a `u64`.

use thermos_heap::{BigInt, Value};

use crate::{Intrinsic, JsResult, Vm, wrap_to_i32};

/// In the order of their classes in [`Intrinsic`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ElementType {
    Int8,
    Uint8,
    Uint8Clamped,
    Int16,
    Uint16,
    Int32,
    Uint32,
    Float16,
    Float32,
    Float64,
    BigInt64,
    BigUint64,
}

use ElementType::*;

impl ElementType {
    pub const ALL: [ElementType; 12] =
        [Int8, Uint8, Uint8Clamped, Int16, Uint16, Int32, Uint32, Float16, Float32, Float64, BigInt64, BigUint64];

    /// The logarithm of the size.
    #[inline(always)]
    pub const fn shift(self) -> usize {
        match self {
            Int8 | Uint8 | Uint8Clamped => 0,
            Int16 | Uint16 | Float16 => 1,
            Int32 | Uint32 | Float32 => 2,
            Float64 | BigInt64 | BigUint64 => 3,
        }
    }

    #[inline(always)]
    pub const fn size(self) -> usize {
        1 << self.shift()
    }

    pub fn is_bigint(self) -> bool {
        matches!(self, BigInt64 | BigUint64)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Float16 | Float32 | Float64)
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Int8 | Int16 | Int32 | BigInt64)
    }

    pub fn class(self) -> Intrinsic {
        Intrinsic::ALL[Intrinsic::Int8Array as usize + 2 * self as usize]
    }

    pub fn prototype(self) -> Intrinsic {
        Intrinsic::ALL[self.class() as usize + 1]
    }

    /// Not for the types of BigInts. Bits above the type's size mean nothing.
    #[inline(always)]
    pub fn encode_number(self, number: f64) -> u64 {
        match self {
            Uint8Clamped => (number.round_ties_even() as u8).into(),
            Float16 => to_half(number).into(),
            Float32 => (number as f32).to_bits().into(),
            Float64 => number.to_bits(),
            _ => wrap_to_i32(number) as u64,
        }
    }

    /// Not for the types of BigInts.
    #[inline(always)]
    pub fn decode_number(self, bits: u64) -> Value {
        match self {
            Int8 => Value::int((bits as i8).into()),
            Uint8 | Uint8Clamped => Value::int((bits as u8).into()),
            Int16 => Value::int((bits as i16).into()),
            Uint16 => Value::int((bits as u16).into()),
            Int32 => Value::int(bits as i32),
            Uint32 => (bits as u32).into(),
            Float16 => from_half(bits as u16).into(),
            Float32 => f64::from(f32::from_bits(bits as u32)).into(),
            Float64 | BigInt64 | BigUint64 => f64::from_bits(bits).into(),
        }
    }

    /// Converts a value to a number or a BigInt, which may run user code, and that to an element.
    #[inline]
    pub fn encode(self, vm: &mut Vm, value: Value) -> JsResult<u64> {
        if !self.is_bigint() {
            return vm.to_number(value).map(|number| self.encode_number(number));
        }
        let bigint = vm.to_bigint(value)?;
        let low = bigint.digits().first().copied().unwrap_or(0);
        Ok(if bigint.is_negative() { low.wrapping_neg() } else { low })
    }

    #[inline(always)]
    pub fn decode(self, vm: &mut Vm, bits: u64) -> Value {
        if !self.is_bigint() {
            return self.decode_number(bits);
        }
        let negative = self == BigInt64 && (bits as i64) < 0;
        let digit = (bits != 0).then_some(if negative { bits.wrapping_neg() } else { bits });
        // SAFETY: the cell is fresh, with room for one digit.
        unsafe { BigInt::initialize(vm.allocate(BigInt::size_for(1)), negative, digit.into_iter()) }.into()
    }
}

const HALF_INFINITY: u16 = 0x7c00;

fn to_half(number: f64) -> u16 {
    if number.is_nan() {
        return HALF_INFINITY | 0x200;
    }
    let exponent = ((number.abs().to_bits() >> 52) as i32 - 1023).clamp(-14, 16);
    // The significand's leading one adds to the exponent, as does a carry out of it.
    let significand = (number.abs() * 2f64.powi(10 - exponent)).round_ties_even();
    let magnitude = (f64::from((exponent + 14) << 10) + significand).min(HALF_INFINITY.into());
    u16::from(number.is_sign_negative()) << 15 | magnitude as u16
}

fn from_half(bits: u16) -> f64 {
    let magnitude = match (i32::from(bits >> 10 & 31), f64::from(bits & 0x3ff)) {
        (0, fraction) => fraction * 2f64.powi(-24),
        (31, 0.0) => f64::INFINITY,
        (31, _) => f64::NAN,
        (exponent, fraction) => (1024.0 + fraction) * 2f64.powi(exponent - 25),
    };
    if bits >> 15 == 0 { magnitude } else { -magnitude }
}
