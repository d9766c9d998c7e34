//! What the operators mean, for any operands. Each tier has fast paths of its own, and comes here for the rest.

use std::cmp::Ordering;

use num_bigint::BigInt as Big;
use num_traits::FromPrimitive;
use thermos_bytecode::{Relation, Test};
use thermos_heap::{Kind, Value};

use crate::bigint::{load_bigint, order_bigints, small_bigint, string_to_bigint};
use crate::{Hint, JsResult, Vm, wrap_to_i32};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
}

impl Arithmetic {
    pub fn is_bitwise(self) -> bool {
        self as u8 >= Self::BitAnd as u8
    }

    /// The result for two int32s, if that is an int32 too and is quick to find.
    #[inline(always)]
    pub fn on_ints(self, a: i32, b: i32) -> Option<i32> {
        match self {
            Self::Add => a.checked_add(b),
            Self::Subtract => a.checked_sub(b),
            Self::Multiply => a.checked_mul(b).filter(|&product| product != 0 || a | b >= 0),
            Self::Remainder => (a >= 0 && b > 0).then(|| a % b),
            Self::Divide | Self::Power => None,
            Self::BitAnd => Some(a & b),
            Self::BitOr => Some(a | b),
            Self::BitXor => Some(a ^ b),
            Self::ShiftLeft => Some(a.wrapping_shl(b as u32)),
            Self::ShiftRight => Some(a.wrapping_shr(b as u32)),
            Self::ShiftRightUnsigned => i32::try_from((a as u32).wrapping_shr(b as u32)).ok(),
        }
    }

    #[inline(always)]
    pub fn on_numbers(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Remainder => crate::convert::remainder(a, b),
            Self::Power if b.is_nan() || b.is_infinite() && a.abs() == 1.0 => f64::NAN,
            Self::Power if b == 2.0 => a * a,
            Self::Power if b == 0.5 && a.is_finite() => (a + 0.0).sqrt(),
            Self::Power => a.powf(b),
            Self::ShiftRightUnsigned => (wrap_to_i32(a) as u32).wrapping_shr(wrap_to_i32(b) as u32).into(),
            _ => self.on_ints(wrap_to_i32(a), wrap_to_i32(b)).map_or(f64::NAN, f64::from),
        }
    }
}

#[inline(always)]
pub fn passes(test: Test, value: Value) -> bool {
    match test {
        Test::Undefined => value.is_undefined(),
        Test::Null => value.is_null(),
        Test::Nullish => value.is_nullish(),
        Test::True => value == Value::TRUE,
        Test::False => value == Value::FALSE,
        Test::Empty => value.is_empty(),
        Test::Object => value.is_object(),
        Test::TypeofObject => value.is_null() || value.as_object().is_some_and(|object| object.kind() < Kind::Function),
        Test::Function => value.is_callable(),
        Test::String => value.is_string(),
        Test::Number => value.is_number(),
        Test::Boolean => value.is_bool(),
        Test::Symbol => value.as_symbol().is_some(),
        Test::BigInt => value.as_bigint().is_some(),
    }
}

/// Whether two things that are in this order are so related. `None` is no order, as with NaN.
#[inline(always)]
pub fn holds(relation: Relation, order: Option<Ordering>) -> bool {
    order.is_some_and(|order| match relation {
        Relation::Less => order.is_lt(),
        Relation::LessOrEqual => order.is_le(),
        Relation::Greater => order.is_gt(),
        Relation::GreaterOrEqual => order.is_ge(),
        Relation::StrictEqual | Relation::LooseEqual => order.is_eq(),
    })
}

fn order_bigint_and_number(big: &Big, number: f64) -> Option<Ordering> {
    match Big::from_f64(number.trunc()) {
        Some(whole) => Some(big.cmp(&whole).then(0.0.partial_cmp(&number.fract())?)),
        None => 0.0.partial_cmp(&number),
    }
}

impl Vm {
    /// <https://tc39.es/ecma262/#sec-applystringornumericbinaryoperator>
    pub fn arithmetic(&mut self, operation: Arithmetic, mut a: Value, mut b: Value) -> JsResult {
        if let Some((a, b)) = a.as_bigint().zip(b.as_bigint()) {
            return self.bigint_arithmetic(operation, a, b);
        }
        if operation == Arithmetic::Add {
            (a, b) = (self.to_primitive(a, Hint::Default)?, self.to_primitive(b, Hint::Default)?);
            if a.is_string() || b.is_string() {
                let (a, b) = (self.to_string(a)?, self.to_string(b)?);
                return self.concat(a, b).map(Value::from);
            }
        }
        let (a, b) = (self.to_numeric(a)?, self.to_numeric(b)?);
        match (a.as_number(), b.as_number(), a.as_bigint(), b.as_bigint()) {
            (Some(a), Some(b), ..) => Ok(operation.on_numbers(a, b).into()),
            (.., Some(a), Some(b)) => self.bigint_arithmetic(operation, a, b),
            _ => Err(self.type_error("Cannot mix BigInt and other types, use explicit conversions")),
        }
    }

    fn unary(
        &mut self,
        value: Value,
        on_number: impl FnOnce(f64) -> f64,
        on_bigint: impl FnOnce(Big) -> Big,
    ) -> JsResult {
        let value = self.to_numeric(value)?;
        Ok(match value.as_bigint() {
            Some(bigint) => self.new_bigint(&on_bigint(load_bigint(bigint))).into(),
            None => on_number(self.to_number(value)?).into(),
        })
    }

    pub fn increment(&mut self, value: Value, by: i32) -> JsResult {
        if let Some(sum) = value.as_bigint().and_then(small_bigint).and_then(|small| small.checked_add(by.into())) {
            return Ok(self.new_small_bigint(sum).into());
        }
        self.unary(value, |number| number + f64::from(by), |big| big + by)
    }

    pub fn negate(&mut self, value: Value) -> JsResult {
        self.unary(value, |number| -number, |big| -big)
    }

    pub fn bit_not(&mut self, value: Value) -> JsResult {
        self.unary(value, |number| (!wrap_to_i32(number)).into(), |big| !big)
    }

    pub fn compare(&mut self, relation: Relation, a: Value, b: Value) -> JsResult<bool> {
        match relation {
            Relation::StrictEqual => Ok(self.strict_equals(a, b)),
            Relation::LooseEqual => self.loose_equals(a, b),
            _ => {
                let (a, b) = (self.to_primitive(a, Hint::Number)?, self.to_primitive(b, Hint::Number)?);
                Ok(holds(relation, self.order_primitives(a, b)?))
            }
        }
    }

    /// <https://tc39.es/ecma262/#sec-islessthan>
    fn order_primitives(&mut self, a: Value, b: Value) -> JsResult<Option<Ordering>> {
        if let (Some(a), Some(b)) = (a.as_string(), b.as_string()) {
            return Ok(Some(self.text(a).cmp(&self.text(b))));
        }
        if let Some((a, b)) = a.as_bigint().zip(b.as_bigint()) {
            return Ok(Some(order_bigints(a, b)));
        }
        let Some(big) = a.as_bigint().map(load_bigint) else {
            if b.as_bigint().is_some() {
                return Ok(self.order_primitives(b, a)?.map(Ordering::reverse));
            }
            return Ok(self.to_number(a)?.partial_cmp(&self.to_number(b)?));
        };
        Ok(match b.as_string() {
            Some(string) => string_to_bigint(self.text(string)).map(|other| big.cmp(&other)),
            None => order_bigint_and_number(&big, self.to_number(b)?),
        })
    }

    /// <https://tc39.es/ecma262/#sec-islooselyequal>
    pub fn loose_equals(&mut self, a: Value, b: Value) -> JsResult<bool> {
        if let Some((a, b)) = a.as_string().zip(b.as_string()) {
            return Ok(self.strings_equal(a, b));
        }
        if a == b || a.is_number() && b.is_number() {
            return Ok(self.strict_equals(a, b));
        }
        if a.is_nullish() || b.is_nullish() {
            return Ok(a.is_nullish() && b.is_nullish());
        }
        if a.is_object() && b.is_object() {
            return Ok(a == b);
        }
        if a.is_object() || b.is_object() {
            let (a, b) = (self.to_primitive(a, Hint::Default)?, self.to_primitive(b, Hint::Default)?);
            return self.loose_equals(a, b);
        }
        if a.as_symbol().is_some() || b.as_symbol().is_some() {
            return Ok(self.strict_equals(a, b));
        }
        Ok(self.order_primitives(a, b)? == Some(Ordering::Equal))
    }

    #[inline]
    pub fn strict_equals(&mut self, a: Value, b: Value) -> bool {
        self.same_value_zero(a, b) && a != Value::NAN
    }

    #[inline]
    pub fn same_value_zero(&mut self, a: Value, b: Value) -> bool {
        let is_zero = |value| value == Value::int(0) || value == Value::NEGATIVE_ZERO;
        self.same_value(a, b) || is_zero(a) && is_zero(b)
    }

    #[inline]
    pub fn same_value(&mut self, a: Value, b: Value) -> bool {
        a == b
            || match (a.as_string(), a.as_bigint()) {
                (Some(a), _) => b.as_string().is_some_and(|b| self.strings_equal(a, b)),
                (_, Some(a)) => b.as_bigint() == Some(a),
                _ => false,
            }
    }
}
