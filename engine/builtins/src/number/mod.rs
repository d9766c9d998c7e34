//! `Number`, and the global functions about numbers.
//!
//! <https://tc39.es/ecma262/#sec-number-objects>

pub mod format;
mod parse;

use thermos_vm::bigint::{bigint_to_f64, load_bigint, small_bigint};

use crate::support::*;

pub fn build(vm: &mut Vm) {
    define_wrapper_prototype(vm, Intrinsic::NumberPrototype, Kind::NumberObject, Value::int(0));
    let (class, prototype) = vm.define_class(Intrinsic::Number, None, "Number", 1, construct);
    let (parse_float, parse_int) = (vm.intrinsic(Intrinsic::ParseFloat), vm.intrinsic(Intrinsic::ParseInt));
    vm.on(class)
        .method("isFinite", 1, |_, _, args| test(args, f64::is_finite))
        .known_method("isInteger", 1, |_, _, args| test(args, is_integer), Known::NumberIsInteger)
        .known_method("isNaN", 1, |_, _, args| test(args, f64::is_nan), Known::NumberIsNaN)
        .method("isSafeInteger", 1, |_, _, args| test(args, |x| is_integer(x) && x.abs() <= MAX_SAFE_INTEGER as f64))
        .property("parseFloat", parse_float, Attributes::METHOD)
        .property("parseInt", parse_int, Attributes::METHOD)
        .constant("MAX_VALUE", f64::MAX)
        .constant("MIN_VALUE", f64::from_bits(1))
        .constant("NaN", f64::NAN)
        .constant("NEGATIVE_INFINITY", f64::NEG_INFINITY)
        .constant("POSITIVE_INFINITY", f64::INFINITY)
        .constant("MAX_SAFE_INTEGER", MAX_SAFE_INTEGER)
        .constant("MIN_SAFE_INTEGER", -(MAX_SAFE_INTEGER as f64))
        .constant("EPSILON", f64::EPSILON);
    vm.on(prototype)
        .method("toExponential", 1, to_exponential)
        .method("toFixed", 1, to_fixed)
        .method("toPrecision", 1, to_precision)
        .method(names::TO_STRING, 1, to_string)
        .method(names::VALUE_OF, 0, |vm, this, args| this_number(vm, this, args).map(Value::from))
        .method("toLocaleString", 0, |vm, this, args| {
            let number = this_number(vm, this, args)?;
            crate::intl::format_number(vm, &number.to_string(), args)
        });
}

pub fn build_global(vm: &mut Vm, intrinsic: Intrinsic) {
    let (name, length, function): (&str, u8, thermos_vm::NativeFn) = match intrinsic {
        Intrinsic::IsFinite => ("isFinite", 1, |vm, _, args| Ok(vm.to_number(args.get(0))?.is_finite().into())),
        Intrinsic::IsNaN => ("isNaN", 1, |vm, _, args| Ok(vm.to_number(args.get(0))?.is_nan().into())),
        Intrinsic::ParseFloat => ("parseFloat", 1, parse::parse_float),
        _ => ("parseInt", 2, parse::parse_int),
    };
    vm.define_function(intrinsic, name, length, function);
}

#[inline]
pub fn is_integer(number: f64) -> bool {
    f64::from(number as i32) == number || number.is_finite() && number.trunc() == number
}

#[inline]
fn test(args: Args, holds: impl Fn(f64) -> bool) -> JsResult {
    Ok(args.get(0).as_number().is_some_and(holds).into())
}

fn construct(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let numeric = args.first().map_or(Ok(Value::int(0)), |&value| vm.to_numeric(value))?;
    let number = numeric.as_bigint().map_or(numeric, |bigint| match small_bigint(bigint) {
        Some(small) => (small as f64).into(),
        None => bigint_to_f64(&load_bigint(bigint)).into(),
    });
    wrap_if_new(vm, args, number, Kind::NumberObject, Intrinsic::NumberPrototype)
}

#[inline]
fn this_number(vm: &mut Vm, this: Value, args: Args) -> JsResult<f64> {
    let number = unwrap_primitive(this, Kind::NumberObject).as_number();
    number.ok_or_else(|| type_error_in(vm, "Number.prototype.{} requires that 'this' be a Number", args))
}

/// The argument of `toString`, for numbers and BigInts.
pub fn to_radix(vm: &mut Vm, value: Value) -> JsResult<u32> {
    let radix = if value.is_undefined() { 10.0 } else { vm.to_integer(value)? };
    if (2.0..=36.0).contains(&radix) {
        Ok(radix as u32)
    } else {
        Err(vm.range_error("toString() radix argument must be between 2 and 36"))
    }
}

fn to_string(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (number, radix) = (this_number(vm, this, args)?, to_radix(vm, args.get(0))?);
    if radix == 10 || !number.is_finite() {
        return Ok(vm.number_to_string(number).into());
    }
    Ok(vm.string_from(Text::Latin1(&format::in_radix(number, radix))).into())
}

fn to_fixed(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (number, digits) = (this_number(vm, this, args)?, vm.to_integer(args.get(0))?);
    if !(0.0..=100.0).contains(&digits) {
        return Err(vm.range_error("toFixed() digits argument must be between 0 and 100"));
    }
    Ok(vm.new_string(ryu_js::Buffer::new().format_to_fixed(number, digits as u8)).into())
}

fn to_exponential(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (number, digits) = (this_number(vm, this, args)?, vm.to_integer(args.get(0))?);
    if !number.is_finite() {
        return Ok(vm.number_to_string(number).into());
    }
    if !(0.0..=100.0).contains(&digits) {
        return Err(vm.range_error("toExponential() argument must be between 0 and 100"));
    }
    let significant = (!args.get(0).is_undefined()).then_some(digits as usize + 1);
    Ok(vm.new_string(&format::Decimal::new(number, significant).exponential()).into())
}

fn to_precision(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (number, digits) = (this_number(vm, this, args)?, vm.to_integer(args.get(0))?);
    if !number.is_finite() || args.get(0).is_undefined() {
        return Ok(vm.number_to_string(number).into());
    }
    if !(1.0..=100.0).contains(&digits) {
        return Err(vm.range_error("toPrecision() argument must be between 1 and 100"));
    }
    Ok(vm.new_string(&format::Decimal::new(number, Some(digits as usize)).to_precision()).into())
}
