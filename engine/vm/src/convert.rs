//! Type conversion.
//!
//! <https://tc39.es/ecma262/#sec-type-conversion>
#![allow(clippy::wrong_self_convention, reason = "the names are the specification's, and `self` is the VM")]

use thermos_heap::{JsString, Kind, Object, Value};

use crate::{Atom, Intrinsic, JsResult, Text, Vm, names};

pub const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

#[derive(Clone, Copy, PartialEq)]
pub enum Hint {
    Default,
    Number,
    String,
}

/// The whole part, which is never -0. `f64::trunc` is a call on the baseline of x86-64.
#[inline]
pub fn truncate(number: f64) -> f64 {
    if number.abs() < MAX_SAFE_INTEGER as f64 { number as i64 as f64 } else { number }
}

/// `a % b`. The library's takes many times as long.
#[inline(never)]
pub(crate) fn remainder(a: f64, b: f64) -> f64 {
    let (dividend, divisor) = (a.abs(), b.abs());
    let quotient = dividend / divisor;
    if quotient < MAX_SAFE_INTEGER as f64 && divisor.is_finite() {
        // The rounded quotient is at most one too large, and what is left is exact either way.
        let left = (-truncate(quotient)).mul_add(divisor, dividend);
        return (if left < 0.0 { left + divisor } else { left }).copysign(a);
    }
    a % b
}

/// ToInt32 of a number.
#[inline]
pub fn wrap_to_i32(number: f64) -> i32 {
    if number.abs() < i64::MAX as f64 { number as i64 as i32 } else { remainder(number, 4_294_967_296.0) as i64 as i32 }
}

/// <https://tc39.es/ecma262/#sec-stringtonumber>
pub fn parse_number(text: Text) -> f64 {
    if let Some(index) = text.array_index() {
        return index.into();
    }
    let text = text.slice(text.trimmed_range(true, true));
    if text.get(0).is_some_and(|first| !matches!(first as u8, b'0'..=b'9' | b'+' | b'-' | b'.' | b'I')) {
        return f64::NAN;
    }
    let text = match text {
        Text::Latin1(bytes) => encoding_rs::mem::decode_latin1(bytes),
        Text::Utf16(_) => text.to_string().into(),
    };
    match (&*text, crate::bigint::split_radix(&text)) {
        ("", _) => 0.0,
        ("Infinity" | "+Infinity", _) => f64::INFINITY,
        ("-Infinity", _) => f64::NEG_INFINITY,
        (_, (10, _)) if text.bytes().all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte)) => {
            text.parse().unwrap_or(f64::NAN)
        }
        (_, (10, _)) => f64::NAN,
        _ => crate::bigint::parse_bigint(&text).map_or(f64::NAN, |big| crate::bigint::bigint_to_f64(&big)),
    }
}

impl Vm {
    #[inline]
    pub fn to_primitive(&mut self, value: Value, hint: Hint) -> JsResult {
        value.as_object().map_or(Ok(value), |object| self.object_to_primitive(object, hint))
    }

    fn object_to_primitive(&mut self, object: Object, hint: Hint) -> JsResult {
        let Some(method) = self.get_method(object.into(), names::TO_PRIMITIVE)? else {
            return self.ordinary_to_primitive(object, hint);
        };
        let hint = self.atom_value([names::DEFAULT, names::NUMBER, names::STRING][hint as usize]);
        let result = self.call(method, object.into(), &[hint])?;
        if result.is_object() { Err(self.type_error("Cannot convert object to primitive value")) } else { Ok(result) }
    }

    pub fn ordinary_to_primitive(&mut self, object: Object, hint: Hint) -> JsResult {
        let order = if hint == Hint::String {
            [names::TO_STRING, names::VALUE_OF]
        } else {
            [names::VALUE_OF, names::TO_STRING]
        };
        for name in order {
            let method = self.get(object, name)?;
            if method.is_callable() {
                let result = self.call(method, object.into(), &[])?;
                if !result.is_object() {
                    return Ok(result);
                }
            }
        }
        Err(self.type_error("Cannot convert object to primitive value"))
    }

    #[inline]
    pub fn to_number(&mut self, value: Value) -> JsResult<f64> {
        value.as_number().map_or_else(|| self.other_to_number(value), Ok)
    }

    fn other_to_number(&mut self, value: Value) -> JsResult<f64> {
        let value = self.to_primitive(value, Hint::Number)?;
        match value.as_cell().map(|cell| cell.kind()) {
            Some(Kind::Symbol) => Err(self.type_error("Cannot convert a Symbol value to a number")),
            Some(Kind::BigInt) => Err(self.type_error("Cannot convert a BigInt value to a number")),
            _ if value.is_undefined() => Ok(f64::NAN),
            _ => Ok(match value.as_string() {
                Some(string) => parse_number(self.text(string)),
                None => value.as_number().unwrap_or(f64::from(u8::from(value == Value::TRUE))),
            }),
        }
    }

    /// A number or a BigInt.
    #[inline]
    pub fn to_numeric(&mut self, value: Value) -> JsResult {
        let value = self.to_primitive(value, Hint::Number)?;
        if value.is_number() || value.as_bigint().is_some() {
            Ok(value)
        } else {
            self.to_number(value).map(Value::number)
        }
    }

    /// ToIntegerOrInfinity.
    #[inline]
    pub fn to_integer(&mut self, value: Value) -> JsResult<f64> {
        if let Some(int) = value.as_int() {
            return Ok(int.into());
        }
        let number = self.to_number(value)?;
        Ok(if number.is_nan() { 0.0 } else { truncate(number) })
    }

    #[inline]
    pub fn to_int32(&mut self, value: Value) -> JsResult<i32> {
        value.as_int().map_or_else(|| self.to_number(value).map(wrap_to_i32), Ok)
    }

    #[inline]
    pub fn to_uint32(&mut self, value: Value) -> JsResult<u32> {
        self.to_int32(value).map(|int| int as u32)
    }

    #[inline]
    pub fn to_length(&mut self, value: Value) -> JsResult<u64> {
        if let Some(int) = value.as_int() {
            return Ok(int.max(0) as u64);
        }
        Ok((self.to_integer(value)? as u64).min(MAX_SAFE_INTEGER))
    }

    /// ToIndex. `what` completes the message "Invalid ...", with the value in place of `{}`.
    #[inline(always)]
    pub fn to_index(&mut self, value: Value, what: &str) -> JsResult<u64> {
        if let Some(index @ 0..) = value.as_int() { Ok(index as u64) } else { self.other_to_index(value, what) }
    }

    fn other_to_index(&mut self, value: Value, what: &str) -> JsResult<u64> {
        let integer = self.to_integer(value)?;
        if (0.0..=MAX_SAFE_INTEGER as f64).contains(&integer) {
            return Ok(integer as u64);
        }
        let value = self.describe(integer.into());
        Err(self.range_error(&format!("Invalid {}", what.replace("{}", &value))))
    }

    /// An index that counts from the end if it is negative, clamped to `0..=length`. Undefined gives `default`.
    #[inline]
    pub fn to_relative_index(&mut self, value: Value, length: u64, default: u64) -> JsResult<u64> {
        if value.is_undefined() {
            return Ok(default);
        }
        let index =
            value.as_int().map_or_else(|| self.to_integer(value).map(|index| index as i64), |int| Ok(int.into()))?;
        Ok(if index < 0 { length.saturating_add_signed(index) } else { length.min(index as u64) })
    }

    #[inline]
    pub fn to_string(&mut self, value: Value) -> JsResult<JsString> {
        value.as_string().map_or_else(|| self.other_to_string(value), Ok)
    }

    fn other_to_string(&mut self, value: Value) -> JsResult<JsString> {
        if let Some(int) = value.as_int() {
            return Ok(self.int_to_string(int));
        }
        let value = self.to_primitive(value, Hint::String)?;
        if let Some(number) = value.as_number() {
            return Ok(self.number_to_string(number));
        }
        if let Some(bigint) = value.as_bigint() {
            return Ok(self.new_string(&crate::bigint::load_bigint(bigint).to_string()));
        }
        let name = match value {
            Value::UNDEFINED => names::UNDEFINED,
            Value::NULL => names::NULL,
            Value::TRUE => names::TRUE,
            Value::FALSE => names::FALSE,
            _ => return value.as_string().ok_or_else(|| self.type_error("Cannot convert a Symbol value to a string")),
        };
        Ok(self.atoms.string(name))
    }

    /// ToString, as a Rust string. Lone surrogates become U+FFFD.
    pub fn to_rust_string(&mut self, value: Value) -> JsResult<String> {
        self.to_string(value).map(|string| self.rust_string(string))
    }

    #[inline]
    fn int_to_string(&mut self, int: i32) -> JsString {
        self.string_from(Text::Latin1(itoa::Buffer::new().format(int).as_bytes()))
    }

    pub fn number_to_string(&mut self, number: f64) -> JsString {
        match Value::number(number).as_int() {
            Some(int) => self.int_to_string(int),
            None => self.new_string(ryu_js::Buffer::new().format(number)),
        }
    }

    /// The kind of a primitive's wrapper, and its prototype. `None` for undefined, null and objects.
    fn wrapper_class(value: Value) -> Option<(Kind, Intrinsic)> {
        match value.as_cell().map(|cell| cell.kind()) {
            Some(Kind::String) => Some((Kind::StringObject, Intrinsic::StringPrototype)),
            Some(Kind::Symbol) => Some((Kind::SymbolObject, Intrinsic::SymbolPrototype)),
            Some(Kind::BigInt) => Some((Kind::BigIntObject, Intrinsic::BigIntPrototype)),
            None if value.is_number() => Some((Kind::NumberObject, Intrinsic::NumberPrototype)),
            None if value.is_bool() => Some((Kind::BooleanObject, Intrinsic::BooleanPrototype)),
            _ => None,
        }
    }

    #[inline]
    pub fn prototype_of_primitive(&mut self, value: Value) -> Option<Object> {
        Self::wrapper_class(value).map(|(_, prototype)| self.intrinsic(prototype))
    }

    #[inline]
    pub fn to_object(&mut self, value: Value) -> JsResult<Object> {
        value.as_object().map_or_else(|| self.wrap_primitive(value), Ok)
    }

    /// A wrapper holds its primitive in field 0.
    fn wrap_primitive(&mut self, value: Value) -> JsResult<Object> {
        let Some((kind, prototype)) = Self::wrapper_class(value) else {
            return Err(self.type_error("Cannot convert undefined or null to object"));
        };
        let prototype = self.intrinsic(prototype);
        if let Some(string) = value.as_string() {
            return Ok(self.new_string_object(string, prototype));
        }
        let wrapper = self.new_object_of(kind, Some(prototype));
        wrapper.set_field(&self.heap, 0, value);
        Ok(wrapper)
    }

    /// What `typeof` gives.
    pub fn type_name(value: Value) -> Atom {
        match value.as_cell().map(|cell| cell.kind()) {
            Some(Kind::String) => names::STRING,
            Some(Kind::Symbol) => names::SYMBOL,
            Some(Kind::BigInt) => names::BIGINT,
            Some(Kind::Function | Kind::CallableProxy) => names::FUNCTION,
            None if value.is_number() => names::NUMBER,
            None if value.is_bool() => names::BOOLEAN,
            None if value.is_undefined() => names::UNDEFINED,
            _ => names::OBJECT,
        }
    }
}
