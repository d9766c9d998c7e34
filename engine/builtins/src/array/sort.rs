//! `sort` and `toSorted`.

use smallvec::SmallVec;

use super::access::{delete_range, dense_array, next_present, set_element};
use super::timsort::timsort;
use super::visit::ArrayLike;
use super::{Generic, copy};
use crate::support::*;

pub fn comparator(vm: &mut Vm, value: Value) -> JsResult<Option<Closure>> {
    match value.as_callable() {
        None if !value.is_undefined() => {
            Err(type_error_with(vm, "The comparison function must be either a function or undefined: {}", value))
        }
        function => Ok(function),
    }
}

/// Sorts the first `count` values of the list by a function of the program's.
pub fn sort_by_function(vm: &mut Vm, list: &mut List, count: usize, function: Closure) -> JsResult<()> {
    // The list keeps the values alive while their copies are moved about.
    let mut values = SmallVec::<[Value; 32]>::from_slice(&list[..count]);
    timsort(&mut values, |a, b| {
        let order = vm.call_in_loop(function, Value::UNDEFINED, &[a, b])?;
        Ok(vm.to_number(order)? < 0.0)
    })?;
    values.iter().enumerate().for_each(|(index, &value)| list.set(vm, index, value));
    Ok(())
}

fn sort_as_text(vm: &mut Vm, list: &mut List, count: usize) -> JsResult<()> {
    let (mut strings, mut keyed) = (List::default(), SmallVec::<[(Text, Value); 16]>::with_capacity(count));
    for &value in &list[..count] {
        let string = vm.to_string(value)?;
        if !value.is_string() {
            strings.push(vm, string);
        }
        keyed.push((vm.text(string), value));
    }
    std::hint::black_box(&strings);
    keyed.sort_by_key(|&(text, _)| text);
    keyed.iter().enumerate().for_each(|(index, &(_, value))| list.set(vm, index, value));
    Ok(())
}

/// <https://tc39.es/ecma262/#sec-comparearrayelements>: undefined goes last, and is never compared.
fn sort_list(vm: &mut Vm, list: &mut List, function: Option<Closure>) -> JsResult<()> {
    let mut count = 0;
    for index in 0..list.len() {
        let value = list[index];
        if !value.is_undefined() {
            list.set(vm, index, Value::UNDEFINED);
            list.set(vm, count, value);
            count += 1;
        }
    }
    match function {
        _ if count < 2 => Ok(()),
        Some(function) => sort_by_function(vm, list, count, function),
        None => sort_as_text(vm, list, count),
    }
}

pub fn sort(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (function, (object, length)) = (comparator(vm, args.get(0))?, Generic::open(vm, this, args)?);
    if length < 2 && dense_array(vm, this).is_some() {
        return Ok(this);
    }
    let (mut list, mut rest) = (List::with_capacity(vm, vm.dense_elements(object).len()), 0..length);
    while let Some((_, value)) = next_present::<false>(vm, object, &mut rest)? {
        list.push(vm, value);
    }
    sort_list(vm, &mut list, function)?;
    (0..).zip(list.iter()).try_for_each(|(index, &value)| set_element(vm, object, index, value))?;
    delete_range(vm, object, list.len() as u64..length, false).map(|()| object.into())
}

pub fn to_sorted(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (function, (object, length)) = (comparator(vm, args.get(0))?, Generic::open(vm, this, args)?);
    if length > u32::MAX.into() {
        return Err(vm.range_error("Invalid array length"));
    }
    let mut list = List::default();
    for index in 0..length {
        let value = vm.get_index(object, index)?;
        list.push(vm, value);
    }
    sort_list(vm, &mut list, function)?;
    copy::tabulate(vm, length, |_, index| Ok(list[index as usize]))
}
