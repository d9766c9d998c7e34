//! A JavaScript value in 64 bits.
//!
//! | Top 16 bits | Meaning |
//! | --- | --- |
//! | `0000` | the address of a cell, or a small constant with bit 1 set, or zero for "empty" |
//! | `0002` to `fffc` | a double, plus 2^49 |
//! | `fffe` | an int32 |
//!
//! A number that fits an int32 is always an int32, and there is one NaN. So equal numbers have equal bits, but for
//! NaN and the two zeros.

use std::fmt;

use thermos_bytecode::Oddball;

use crate::{BigInt, Cell, Closure, JsString, Kind, Object, Symbol};

/// `==` compares bits, which is identity for cells.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Value(u64);

impl Value {
    pub const INT_TAG: u64 = 0xfffe << 48;
    pub const DOUBLE_OFFSET: u64 = 1 << 49;
    pub const NOT_CELL: u64 = Self::INT_TAG | 2;

    /// A hole, or a binding that is not initialised. Programs never see it.
    pub const EMPTY: Value = Value(0);
    pub const NULL: Value = Value(2);
    pub const UNDEFINED: Value = Value(10);
    pub const FALSE: Value = Value(6);
    pub const TRUE: Value = Value(7);
    pub const NAN: Value = Value(f64::NAN.to_bits() + Self::DOUBLE_OFFSET);
    pub const NEGATIVE_ZERO: Value = Value((1 << 63) + Self::DOUBLE_OFFSET);

    /// # Safety
    /// The bits must come from [`Value::bits`], and any cell that they name must be alive.
    #[inline(always)]
    pub const unsafe fn from_bits(bits: u64) -> Value {
        Value(bits)
    }

    #[inline(always)]
    pub const fn bits(self) -> u64 {
        self.0
    }

    #[inline(always)]
    pub const fn int(number: i32) -> Value {
        Value(Self::INT_TAG | number as u32 as u64)
    }

    #[inline(always)]
    pub fn number(number: f64) -> Value {
        let int = number as i32;
        if f64::from(int).to_bits() == number.to_bits() {
            Value::int(int)
        } else if number.is_nan() {
            Value::NAN
        } else {
            Value(number.to_bits() + Self::DOUBLE_OFFSET)
        }
    }

    #[inline(always)]
    pub const fn bool(flag: bool) -> Value {
        Value(Self::FALSE.0 | flag as u64)
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self == Self::EMPTY
    }

    /// `None` for the empty value.
    #[inline(always)]
    pub fn present(self) -> Option<Value> {
        (!self.is_empty()).then_some(self)
    }

    #[inline(always)]
    pub fn is_undefined(self) -> bool {
        self == Self::UNDEFINED
    }

    #[inline(always)]
    pub fn is_null(self) -> bool {
        self == Self::NULL
    }

    #[inline(always)]
    pub fn is_nullish(self) -> bool {
        self.0 & !8 == Self::NULL.0
    }

    #[inline(always)]
    pub fn is_int(self) -> bool {
        self.0 >= Self::INT_TAG
    }

    #[inline(always)]
    pub fn is_number(self) -> bool {
        self.0 >= Self::DOUBLE_OFFSET
    }

    #[inline(always)]
    pub fn is_bool(self) -> bool {
        self.0 & !1 == Self::FALSE.0
    }

    #[inline(always)]
    pub fn as_int(self) -> Option<i32> {
        self.is_int().then_some(self.0 as i32)
    }

    #[inline(always)]
    pub fn as_number(self) -> Option<f64> {
        match self.as_int() {
            Some(int) => Some(f64::from(int)),
            None => self.is_number().then(|| f64::from_bits(self.0.wrapping_sub(Self::DOUBLE_OFFSET))),
        }
    }

    #[inline(always)]
    pub fn as_bool(self) -> Option<bool> {
        self.is_bool().then_some(self == Self::TRUE)
    }

    #[inline(always)]
    pub fn as_cell(self) -> Option<Cell> {
        if self.0 & Self::NOT_CELL == 0 { std::num::NonZeroUsize::new(self.0 as usize).map(Cell) } else { None }
    }

    #[inline(always)]
    fn cell_of(self, kind: Kind) -> Option<Cell> {
        self.as_cell().filter(|cell| cell.kind() == kind)
    }

    #[inline(always)]
    pub fn as_object(self) -> Option<Object> {
        self.as_cell().filter(|cell| cell.kind() >= Kind::Object).map(Object)
    }

    /// The object, if it is of exactly this kind.
    #[inline(always)]
    pub fn as_kind(self, kind: Kind) -> Option<Object> {
        debug_assert!(kind >= Kind::Object);
        self.cell_of(kind).map(Object)
    }

    /// Anything callable, proxies and bound functions too.
    #[inline(always)]
    pub fn as_callable(self) -> Option<Closure> {
        self.as_cell().filter(|cell| cell.kind() >= Kind::Function).map(|cell| Closure(Object(cell)))
    }

    #[inline(always)]
    pub fn as_string(self) -> Option<JsString> {
        self.cell_of(Kind::String).map(JsString)
    }

    #[inline(always)]
    pub fn as_symbol(self) -> Option<Symbol> {
        self.cell_of(Kind::Symbol).map(Symbol)
    }

    #[inline(always)]
    pub fn as_bigint(self) -> Option<BigInt> {
        self.cell_of(Kind::BigInt).map(BigInt)
    }

    #[inline(always)]
    pub fn is_object(self) -> bool {
        self.as_object().is_some()
    }

    #[inline(always)]
    pub fn is_string(self) -> bool {
        self.as_string().is_some()
    }

    #[inline(always)]
    pub fn is_callable(self) -> bool {
        self.as_callable().is_some()
    }

    #[inline]
    pub fn is_constructor(self) -> bool {
        self.as_callable().is_some_and(Closure::is_constructor)
    }

    /// <https://tc39.es/ecma262/#sec-toboolean>
    #[inline(always)]
    pub fn is_truthy(self) -> bool {
        if self.0 <= Self::UNDEFINED.0 {
            self == Self::TRUE
        } else if let Some(cell) = self.as_cell() {
            // The length of a string and of a BigInt is where an object has its prototype.
            cell.kind() > Kind::BigInt || cell.length() != 0
        } else {
            self != Value::int(0) && self != Self::NAN && self != Self::NEGATIVE_ZERO
        }
    }
}

macro_rules! into_value {
    ($($type:ty: $convert:expr;)*) => {$(
        impl From<$type> for Value {
            #[inline(always)]
            fn from(from: $type) -> Value {
                let convert: fn($type) -> Value = $convert;
                convert(from)
            }
        }
    )*};
}

into_value! {
    bool: Value::bool;
    i32: Value::int;
    f64: Value::number;
    u32: |number| Value::from(i64::from(number));
    usize: |number| Value::from(number as u64);
    u64: |number| i32::try_from(number).map_or_else(|_| Value::number(number as f64), Value::int);
    i64: |number| i32::try_from(number).map_or_else(|_| Value::number(number as f64), Value::int);
    Cell: |cell| Value(cell.address() as u64);
    Object: |object| object.0.into();
    Option<Object>: |object| object.map_or(Value::NULL, Value::from);
    Closure: |closure| closure.0.into();
    JsString: |string| string.0.into();
    Symbol: |symbol| symbol.0.into();
    BigInt: |bigint| bigint.0.into();
    crate::Storage: |storage| storage.0.into();
    crate::Bytes: |bytes| bytes.0.into();
    Oddball: |oddball| [Value::UNDEFINED, Value::NULL, Value::FALSE, Value::TRUE, Value::EMPTY][oddball as usize];
}

impl fmt::Debug for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(number) = self.as_number() {
            write!(out, "{number}")
        } else if let Some(cell) = self.as_cell() {
            write!(out, "{:?}@{:x}", cell.kind(), self.0)
        } else {
            write!(out, "{:?}", Oddball::ALL.iter().find(|&&oddball| Value::from(oddball) == *self))
        }
    }
}
