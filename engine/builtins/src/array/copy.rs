//! The methods that make a new array from the elements of others.

use std::ops::Range;

use super::Generic;
use super::access::*;
use super::visit::{ArrayLike, Visit};
use crate::support::*;

/// A copy of a plain array, with undefined for each hole.
pub fn without_holes(vm: &mut Vm, array: Object) -> Object {
    let copy = vm.new_array(vm.live_elements(array));
    vm.fill_holes(copy, 0);
    copy
}

/// The same, if the object is a dense array that still has this length.
fn whole_copy(vm: &mut Vm, object: Object, length: u64) -> Option<Object> {
    vm.readable_elements(object.into()).filter(|elements| elements.len() as u64 == length)?;
    Some(without_holes(vm, object))
}

/// Copies the elements that are present in `range` to `start` and on.
fn copy_present(vm: &mut Vm, source: Object, mut range: Range<u64>, target: Object, start: u64) -> JsResult<()> {
    let first = range.start;
    while let Some((index, value)) = next_present::<false>(vm, source, &mut range)? {
        create_element(vm, target, start + index - first, value)?;
    }
    Ok(())
}

/// A new array of the object's species, with the elements in `range`.
#[inline]
pub fn part_of(vm: &mut Vm, object: Object, range: Range<u64>) -> JsResult<Object> {
    let makes_plain_array = match object.kind() {
        Kind::Arguments => holes_are_absent(vm, object),
        _ => plain_with_species(vm, object.into()).is_some(),
    };
    if makes_plain_array && let Some(part) = vm.live_elements(object).get(range.start as usize..range.end as usize) {
        return Ok(vm.new_array(part));
    }
    let length = range.end - range.start;
    let part = species_create(vm, object, length)?;
    copy_present(vm, object, range, part, 0)?;
    set_length(vm, part, length).map(|()| part)
}

pub fn slice(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (object, length) = Generic::open(vm, this, args)?;
    let (start, end) =
        (vm.to_relative_index(args.get(0), length, 0)?, vm.to_relative_index(args.get(1), length, length)?);
    part_of(vm, object, start..end.max(start)).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-isconcatspreadable>
#[inline]
fn spreadable(vm: &mut Vm, item: Value) -> JsResult<Option<Object>> {
    let Some(object) = item.as_object() else { return Ok(None) };
    let flag = vm.get(object, names::IS_CONCAT_SPREADABLE)?;
    Ok(if flag.is_undefined() { super::is_array(vm, item)? } else { flag.is_truthy() }.then_some(object))
}

pub fn concat(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let object = to_receiver(vm, this, args)?;
    let items = || std::iter::once(object.into()).chain(args.iter().copied());
    // No user code can see a result that is made here, so it may be filled in bulk.
    let is_private = plain_with_species(vm, this).is_some();
    let room = |vm: &Vm, item: Value| item.as_kind(Kind::Array).map_or(1, |array| vm.dense_elements(array).len());
    let result = match is_private {
        true => vm.new_array_with_room(items().map(|item| room(vm, item)).sum()),
        false => species_create(vm, object, 0)?,
    };
    let mut length = 0;
    for item in items() {
        let source = spreadable(vm, item)?;
        let count = source.map_or(Ok(1), |source| vm.length_of(source))?;
        check_length(vm, length + count)?;
        let may_append = is_private && result.kind() == Kind::Array && length + count < 1 << 30;
        match source {
            None => create_element(vm, result, length, item)?,
            Some(source)
                if may_append && vm.readable_elements(item).is_some() && room(vm, result.into()) as u64 == length =>
            {
                vm.splice_array(result, length as usize, 0, vm.live_elements(source));
            }
            Some(source) => copy_present(vm, source, 0..count, result, length)?,
        }
        length += count;
    }
    set_length(vm, result, length).map(|()| result.into())
}

/// <https://tc39.es/ecma262/#sec-flattenintoarray>
struct Flattening {
    target: Object,
    length: u64,
}

impl Flattening {
    fn add_elements(&mut self, vm: &mut Vm, source: Object, length: u64, depth: f64) -> JsResult<()> {
        vm.check_stack()?;
        let mut rest = 0..length;
        while let Some((_, value)) = next_present::<false>(vm, source, &mut rest)? {
            self.add(vm, value, depth)?;
        }
        Ok(())
    }

    #[inline]
    fn add(&mut self, vm: &mut Vm, value: Value, depth: f64) -> JsResult<()> {
        if let Some(inner) = value.as_object().filter(|_| depth > 0.0)
            && super::is_array(vm, value)?
        {
            let length = vm.length_of(inner)?;
            return self.add_elements(vm, inner, length, depth - 1.0);
        }
        self.length += 1;
        create_element(vm, self.target, self.length - 1, value)
    }
}

pub fn flat(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (object, length) = Generic::open(vm, this, args)?;
    let depth = if args.get(0).is_undefined() { 1.0 } else { vm.to_integer(args.get(0))? };
    let mut flattening = Flattening { target: species_create(vm, object, 0)?, length: 0 };
    flattening.add_elements(vm, object, length, depth).map(|()| flattening.target.into())
}

pub fn flat_map(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let visit = Visit::open::<Generic>(vm, this, args)?;
    let mut flattening = Flattening { target: species_create(vm, visit.object, 0)?, length: 0 };
    visit.run::<Generic>(vm, |vm, _, _, result| flattening.add(vm, result, 1.0).map(|()| true))?;
    Ok(flattening.target.into())
}

/// A plain array with what `element` gives for each index.
pub fn tabulate(vm: &mut Vm, length: u64, mut element: impl FnMut(&mut Vm, u64) -> JsResult) -> JsResult {
    let array = vm.array_create(length)?;
    for index in 0..length {
        let value = element(vm, index)?;
        create_element(vm, array, index, value)?;
    }
    Ok(array.into())
}

pub fn to_reversed(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (object, length) = Generic::open(vm, this, args)?;
    if let Some(elements) = vm.readable_elements(this) {
        let element = |index: usize| elements[elements.len() - 1 - index].present().unwrap_or(Value::UNDEFINED);
        return Ok(vm.new_array_of(elements.len(), |_, index| element(index)).into());
    }
    tabulate(vm, length, |vm, index| vm.get_index(object, length - 1 - index))
}

pub fn to_spliced(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (object, length) = Generic::open(vm, this, args)?;
    let ((start, removed), items) = (super::mutate::splice_range(vm, args, length)?, args.from(2));
    if let Some(copy) = whole_copy(vm, object, length) {
        vm.splice_array(copy, start as usize, removed as usize, items);
        return Ok(copy.into());
    }
    let added = items.len() as u64;
    tabulate(vm, length - removed + added, |vm, index| match index.checked_sub(start) {
        None => vm.get_index(object, index),
        Some(offset) if offset < added => Ok(items[offset as usize]),
        Some(_) => vm.get_index(object, index - added + removed),
    })
}

pub fn with(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (object, length) = Generic::open(vm, this, args)?;
    let relative = vm.to_integer(args.get(0))?;
    let replaced = super::search::absolute_index(relative, length);
    if !(0.0..length as f64).contains(&replaced) {
        return Err(range_error_with(vm, "Invalid index : {}", relative));
    }
    if let Some(copy) = whole_copy(vm, object, length) {
        vm.set_dense_element(copy, replaced as usize, args.get(1));
        return Ok(copy.into());
    }
    tabulate(
        vm,
        length,
        |vm, index| if index == replaced as u64 { Ok(args.get(1)) } else { vm.get_index(object, index) },
    )
}
