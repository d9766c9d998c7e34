//! The methods that change an array in place.

use super::Generic;
use super::access::*;
use super::visit::ArrayLike;
use crate::support::*;

/// Longer arrays take the general path, which knows the limit of a length.
const MAX_GROWN: usize = 1 << 30;

#[inline(always)]
fn growable_array(vm: &Vm, value: Value) -> Option<(Object, usize)> {
    dense_array(vm, value)
        .map(|array| (array, vm.dense_elements(array).len()))
        .filter(|&(_, length)| length < MAX_GROWN)
}

#[inline(always)]
fn or_undefined(element: Value) -> Value {
    element.present().unwrap_or(Value::UNDEFINED)
}

fn set_elements(vm: &mut Vm, object: Object, start: u64, values: &[Value]) -> JsResult<()> {
    (start..).zip(values).try_for_each(|(index, &value)| set_element(vm, object, index, value))
}

pub fn push(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    if let Some((array, length)) = growable_array(vm, this) {
        match *args {
            [value] => vm.push_element(array, value),
            _ => vm.splice_array(array, length, 0, &args),
        }
        return Ok((length + args.len()).into());
    }
    let (object, length) = Generic::open(vm, this, args)?;
    let grown = length + args.len() as u64;
    check_length(vm, grown)?;
    set_elements(vm, object, length, &args)?;
    set_length(vm, object, grown).map(|()| grown.into())
}

pub fn pop(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    if let Some(array) = dense_array(vm, this) {
        let Some((&last, rest)) = vm.live_elements(array).split_last() else { return Ok(Value::UNDEFINED) };
        vm.resize_array(array, rest.len());
        return Ok(or_undefined(last));
    }
    let (object, length) = Generic::open(vm, this, args)?;
    let mut last = Value::UNDEFINED;
    if length > 0 {
        last = vm.get_index(object, length - 1)?;
        set_or_delete(vm, object, length - 1, None)?;
    }
    set_length(vm, object, length.saturating_sub(1)).map(|()| last)
}

pub fn shift(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    if let Some(array) = dense_array(vm, this) {
        let Some(&first) = vm.dense_elements(array).first() else { return Ok(Value::UNDEFINED) };
        vm.splice_array(array, 0, 1, &[]);
        return Ok(or_undefined(first));
    }
    let (object, length) = Generic::open(vm, this, args)?;
    let first = if length == 0 { Value::UNDEFINED } else { vm.get_index(object, 0)? };
    replace(vm, object, length, 0, length.min(1), &[]).map(|_| first)
}

pub fn unshift(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (object, length) = Generic::open(vm, this, args)?;
    check_length(vm, length + args.len() as u64)?;
    replace(vm, object, length, 0, 0, &args).map(Value::from)
}

/// Puts `items` in place of `removed` elements from `start` on, and gives the new length.
fn replace(vm: &mut Vm, object: Object, length: u64, start: u64, removed: u64, items: &[Value]) -> JsResult<u64> {
    let added = items.len() as u64;
    let new_length = length - removed + added;
    if growable_array(vm, object.into()) == Some((object, length as usize)) {
        vm.splice_array(object, start as usize, removed as usize, items);
        return Ok(new_length);
    }
    if added != removed {
        move_elements(vm, object, start + removed, start + added, length - start - removed, added > removed)?;
        delete_range(vm, object, new_length..length, true)?;
    }
    set_elements(vm, object, start, items)?;
    set_length(vm, object, new_length).map(|()| new_length)
}

/// The start and the number of removed elements that the arguments of `splice` and `toSpliced` mean.
#[inline]
pub fn splice_range(vm: &mut Vm, args: Args, length: u64) -> JsResult<(u64, u64)> {
    let start = vm.to_relative_index(args.get(0), length, 0)?;
    let removed = match args.len() {
        0 => 0,
        1 => length - start,
        _ => (vm.to_integer(args[1])? as u64).min(length - start),
    };
    check_length(vm, length - removed + args.from(2).len() as u64).map(|()| (start, removed))
}

pub fn splice(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (object, length) = Generic::open(vm, this, args)?;
    let (start, count) = splice_range(vm, args, length)?;
    let removed = super::copy::part_of(vm, object, start..start + count)?;
    replace(vm, object, length, start, count, args.from(2)).map(|_| removed.into())
}

pub fn reverse(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (object, length) = Generic::open(vm, this, args)?;
    let pairs = busy_steps(vm, object, length / 2, |index| [index, length - 1 - index])
        .map(|lower| (lower, length - 1 - lower));
    if dense_array(vm, this).is_some() {
        for (lower, upper) in pairs.map(|(lower, upper)| (lower as usize, upper as usize)) {
            let (first, second) = (vm.dense_elements(object)[lower], vm.dense_elements(object)[upper]);
            vm.set_dense_element(object, lower, second);
            vm.set_dense_element(object, upper, first);
        }
        return Ok(this);
    }
    for (lower, upper) in pairs {
        let (first, second) = (get_if_present(vm, object, lower)?, get_if_present(vm, object, upper)?);
        if first.or(second).is_some() {
            set_or_delete(vm, object, lower, second)?;
            set_or_delete(vm, object, upper, first)?;
        }
    }
    Ok(object.into())
}

pub fn fill(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (object, length) = Generic::open(vm, this, args)?;
    let mut range = vm.to_relative_index(args.get(1), length, 0)?..vm.to_relative_index(args.get(2), length, length)?;
    if dense_array(vm, this).is_some() && range.end <= vm.dense_elements(object).len() as u64 {
        range.for_each(|index| vm.set_dense_element(object, index as usize, args.get(0)));
    } else {
        range.try_for_each(|index| set_element(vm, object, index, args.get(0)))?;
    }
    Ok(object.into())
}

/// Where `copyWithin` copies to, where from, and how many elements.
pub fn copy_range(vm: &mut Vm, args: Args, length: u64) -> JsResult<(u64, u64, u64)> {
    let (to, from) = (vm.to_relative_index(args.get(0), length, 0)?, vm.to_relative_index(args.get(1), length, 0)?);
    let end = vm.to_relative_index(args.get(2), length, length)?;
    Ok((to, from, end.saturating_sub(from).min(length - to)))
}

pub fn copy_within(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (object, length) = Generic::open(vm, this, args)?;
    let (to, from, count) = copy_range(vm, args, length)?;
    move_elements(vm, object, from, to, count, from < to && to < from + count).map(|()| object.into())
}
