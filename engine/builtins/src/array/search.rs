//! The methods that look for one element. Typed arrays share them.

use std::ops::Range;

use thermos_vm::View;

use super::access::{holes_are_absent, next_present};
use super::visit::ArrayLike;
use crate::support::*;

/// The index that `at` and `with` mean by an integer that may count from the end.
pub fn absolute_index(relative: f64, length: u64) -> f64 {
    if relative < 0.0 { length as f64 + relative } else { relative }
}

pub fn at<A: ArrayLike>(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (object, length) = A::open(vm, this, args)?;
    let index = absolute_index(vm.to_integer(args.get(0))?, length);
    if (0.0..length as f64).contains(&index) { vm.get_index(object, index as u64) } else { Ok(Value::UNDEFINED) }
}

/// The first or the last index in `rest` whose element is the same as `sought` by SameValueZero.
#[inline(always)]
fn position<const LAST: bool>(
    vm: &mut Vm,
    object: Object,
    mut rest: Range<u64>,
    sought: Value,
) -> JsResult<Option<u64>> {
    if let Some(elements) = vm.readable_elements(object.into()) {
        let elements = elements.get(rest.start as usize..elements.len().min(rest.end as usize)).unwrap_or_default();
        let found = match sought.as_string() {
            Some(string) => {
                scan::<LAST>(elements, |value| value.as_string().is_some_and(|other| vm.strings_equal(string, other)))
            }
            None if sought.as_bigint().is_some() => scan::<LAST>(elements, |value| vm.same_value(value, sought)),
            None if sought.as_number() == Some(0.0) => {
                scan::<LAST>(elements, |value| value == Value::int(0) || value == Value::NEGATIVE_ZERO)
            }
            None => scan::<LAST>(elements, |value| value == sought),
        };
        return Ok(found.map(|offset| rest.start + offset as u64));
    }
    if let Some(array) = View::typed_array(object).filter(|array| !array.element_type().is_bigint()) {
        let range = rest.start as usize..array.length().min(rest.end as usize);
        return Ok(sought
            .as_number()
            .and_then(|number| array.find_number(range, number, LAST))
            .map(|index| index as u64));
    }
    while let Some((index, value)) = next_present::<LAST>(vm, object, &mut rest)? {
        if vm.same_value_zero(value, sought) && sought != Value::NAN {
            return Ok(Some(index));
        }
    }
    Ok(None)
}

#[inline(always)]
fn scan<const LAST: bool>(elements: &[Value], mut matches: impl FnMut(Value) -> bool) -> Option<usize> {
    let mut values = elements.iter();
    if LAST { values.rposition(|&value| matches(value)) } else { values.position(|&value| matches(value)) }
}

fn index_result(found: Option<u64>, sought: Value) -> Value {
    found.filter(|_| sought != Value::NAN).map_or(Value::int(-1), Value::from)
}

pub fn index_of<A: ArrayLike>(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (object, length) = A::open(vm, this, args)?;
    let start = if length == 0 { 0 } else { vm.to_relative_index(args.get(1), length, 0)? };
    Ok(index_result(position::<false>(vm, object, start..length, args.get(0))?, args.get(0)))
}

pub fn last_index_of<A: ArrayLike>(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (object, length) = A::open(vm, this, args)?;
    let mut end = length;
    if length > 0 && args.len() > 1 {
        end = length.min((absolute_index(vm.to_integer(args[1])?, length) + 1.0) as u64);
    }
    Ok(index_result(position::<true>(vm, object, 0..end, args.get(0))?, args.get(0)))
}

pub fn includes<A: ArrayLike>(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let ((object, length), sought) = (A::open(vm, this, args)?, args.get(0));
    let start = if length == 0 { 0 } else { vm.to_relative_index(args.get(1), length, 0)? };
    let finds_nan = vm.readable_elements(object.into()).is_some();
    if (holes_are_absent(vm, object) || object.kind() == Kind::TypedArray)
        && !sought.is_undefined()
        && (finds_nan || sought != Value::NAN)
    {
        return Ok(position::<false>(vm, object, start..length, sought)?.is_some().into());
    }
    let mut rest = start..length;
    while let Some(index) = rest.clone().next() {
        // Holes read as undefined, so they can be passed over unless that is what is sought.
        let value = match holes_are_absent(vm, object) && !sought.is_undefined() {
            true => next_present::<false>(vm, object, &mut rest)?.map_or(Value::UNDEFINED, |(_, value)| value),
            false => vm.get_index(object, index).inspect(|_| rest.start += 1)?,
        };
        if vm.same_value_zero(value, sought) {
            return Ok(Value::TRUE);
        }
    }
    Ok(Value::FALSE)
}
