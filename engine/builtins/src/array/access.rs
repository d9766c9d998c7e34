//! Reading and writing the elements of any array-like, quickly when it is dense and without visiting every hole
//! when it is sparse.

use std::ops::Range;

use crate::support::*;

#[inline(always)]
pub fn to_receiver(vm: &mut Vm, this: Value, args: Args) -> JsResult<Object> {
    match this.as_object() {
        Some(object) => Ok(object),
        None if this.is_nullish() => Err(type_error_in(vm, "Array.prototype.{} called on null or undefined", args)),
        None => vm.to_object(this),
    }
}

/// Whether an index that is not in the object's own storage is absent, and asking runs no user code.
#[inline(always)]
pub fn holes_are_absent(vm: &Vm, object: Object) -> bool {
    !object.kind().is_exotic() && vm.is_intact(Fuse::for_holes_in(object.kind()))
}

/// The value, if it is an array of any class that can be changed in place, holes and all.
#[inline(always)]
pub fn dense_array(vm: &Vm, value: Value) -> Option<Object> {
    value.as_kind(Kind::Array).filter(|_| vm.is_intact(Fuse::ArraysInheritNoElements))
}

/// `HasProperty`, then `Get`.
pub fn get_if_present(vm: &mut Vm, object: Object, index: u64) -> JsResult<Option<Value>> {
    if let Some(value) = vm.dense_elements(object).get(index as usize).and_then(|value| value.present()) {
        return Ok(Some(value));
    }
    let key = vm.index_key(index);
    if matches!(key, Key::Index(_)) && holes_are_absent(vm, object) {
        return vm.own_slot(object, key).map(|slot| vm.property_value(slot.property(), object.into())).transpose();
    }
    if vm.has_property(object, key)? { vm.get(object, key).map(Some) } else { Ok(None) }
}

/// Takes indices from the start of `rest`, or from its end, up to the first that is present.
#[inline(always)]
pub fn next_present<const BACKWARDS: bool>(
    vm: &mut Vm,
    object: Object,
    rest: &mut Range<u64>,
) -> JsResult<Option<(u64, Value)>> {
    let Some(index) = (if BACKWARDS { rest.next_back() } else { rest.next() }) else { return Ok(None) };
    match vm.dense_elements(object).get(index as usize).and_then(|value| value.present()) {
        Some(value) => Ok(Some((index, value))),
        None => search_present(vm, object, index, rest, BACKWARDS),
    }
}

#[inline(never)]
fn search_present(
    vm: &mut Vm,
    object: Object,
    mut index: u64,
    rest: &mut Range<u64>,
    backwards: bool,
) -> JsResult<Option<(u64, Value)>> {
    loop {
        if let Some(value) = get_if_present(vm, object, index)? {
            return Ok(Some((index, value)));
        }
        if holes_are_absent(vm, object) && rest.end <= u32::MAX.into() {
            let nearest = vm.nearest_element(object, rest.start as u32..rest.end as u32, backwards).map(u64::from);
            match backwards {
                true => rest.end = nearest.map_or(rest.start, |last| last + 1),
                false => rest.start = nearest.unwrap_or(rest.end),
            }
        }
        let Some(next) = (if backwards { rest.next_back() } else { rest.next() }) else { return Ok(None) };
        index = next;
    }
}

#[inline]
pub fn set_element(vm: &mut Vm, object: Object, index: u64, value: Value) -> JsResult<()> {
    let key = vm.index_key(index);
    vm.set(object, key, value)
}

#[inline(always)]
pub fn create_element(vm: &mut Vm, object: Object, index: u64, value: Value) -> JsResult<()> {
    if object.kind() == Kind::Array && index < vm.dense_elements(object).len() as u64 {
        vm.set_dense_element(object, index as usize, value);
        return Ok(());
    }
    let key = vm.index_key(index);
    vm.create_data_property(object, key, value)
}

/// Sets an element, or deletes it for `None`.
pub fn set_or_delete(vm: &mut Vm, object: Object, index: u64, value: Option<Value>) -> JsResult<()> {
    let key = vm.index_key(index);
    match value {
        Some(value) => vm.set(object, key, value),
        None => vm.delete_or_throw(object, key),
    }
}

/// Deletes a range of elements, from its start or from its end.
pub fn delete_range(vm: &mut Vm, object: Object, range: Range<u64>, backwards: bool) -> JsResult<()> {
    let delete = |vm: &mut Vm, index| set_or_delete(vm, object, index, None);
    if object.kind().is_exotic() || range.end > u32::MAX.into() || range.end.saturating_sub(range.start) < 1 << 16 {
        return in_order(range, backwards).try_for_each(|index| delete(vm, index));
    }
    let indices = vm.element_indices(object).into_iter().map(u64::from).filter(|index| range.contains(index));
    in_order(indices, backwards).try_for_each(|index| delete(vm, index))
}

#[inline(always)]
pub fn in_order<I: DoubleEndedIterator>(mut items: I, backwards: bool) -> impl Iterator<Item = I::Item> {
    std::iter::from_fn(move || if backwards { items.next_back() } else { items.next() })
}

/// The steps `0..count` of a loop that only moves elements, less those at which a sparse object has nothing to move or
/// to overwrite. `steps_of` gives the steps that touch an index.
pub fn busy_steps<F: Fn(u64) -> [u64; 2]>(
    vm: &Vm,
    object: Object,
    count: u64,
    steps_of: F,
) -> impl DoubleEndedIterator<Item = u64> + use<F> {
    let is_mostly_holes = |table: &thermos_vm::Table| {
        (table.len() as u64) < count / 16 && table.entries().all(|(_, entry)| entry.attributes() == Attributes::DATA)
    };
    let is_plain = object.kind() == Kind::SlowArray && holes_are_absent(vm, object);
    if !is_plain || vm.sparse_elements(object).filter(is_mostly_holes).is_none() {
        return (0..count).chain(Vec::new());
    }
    let mut steps: Vec<u64> =
        vm.element_indices(object).into_iter().map(u64::from).flat_map(steps_of).filter(|&step| step < count).collect();
    steps.sort_unstable();
    steps.dedup();
    (0..0).chain(steps)
}

/// Moves `count` elements, holes included.
pub fn move_elements(vm: &mut Vm, object: Object, from: u64, to: u64, count: u64, backwards: bool) -> JsResult<()> {
    let steps = busy_steps(vm, object, count, |index| [index.wrapping_sub(from), index.wrapping_sub(to)]);
    in_order(steps, backwards).try_for_each(|offset| {
        let value = get_if_present(vm, object, from + offset)?;
        set_or_delete(vm, object, to + offset, value)
    })
}

#[inline]
pub fn set_length(vm: &mut Vm, object: Object, length: u64) -> JsResult<()> {
    if object.kind() == Kind::Array && vm.dense_elements(object).len() as u64 == length {
        return Ok(());
    }
    vm.set(object, names::LENGTH, length)
}

pub fn check_length(vm: &mut Vm, length: u64) -> JsResult<()> {
    if length > MAX_SAFE_INTEGER { Err(vm.type_error("Invalid array length")) } else { Ok(()) }
}

/// The value, if it is a plain array, perhaps frozen, whose species is `Array`.
#[inline(always)]
pub fn plain_with_species(vm: &Vm, value: Value) -> Option<Object> {
    vm.readable_array(value).filter(|_| vm.is_intact(Fuse::ArraySpecies))
}

/// <https://tc39.es/ecma262/#sec-arrayspeciescreate>
#[inline]
pub fn species_create(vm: &mut Vm, original: Object, length: u64) -> JsResult<Object> {
    if plain_with_species(vm, original.into()).is_some() || !super::is_array(vm, original.into())? {
        return vm.array_create(length);
    }
    let mut class = vm.get(original, names::CONSTRUCTOR)?;
    if let Some(constructor) = class.as_callable().filter(|class| class.is_constructor()) {
        let realm = vm.function_realm(constructor)?;
        if realm != vm.realm_id() && vm.in_realm(realm, |vm| vm.is_intrinsic(class, Intrinsic::Array)) {
            return vm.array_create(length);
        }
    }
    if let Some(constructor) = class.as_object() {
        class = Some(vm.get(constructor, names::SPECIES)?).filter(|class| !class.is_null()).unwrap_or(Value::UNDEFINED);
    }
    match class {
        Value::UNDEFINED => vm.array_create(length),
        _ if class.is_constructor() => vm.construct(class, &[length.into()]),
        _ => Err(vm.type_error("object.constructor[Symbol.species] is not a constructor")),
    }
}
