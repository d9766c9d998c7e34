//! Listing an object's own properties. An ordinary object with no elements is read straight from its shape or table.

use thermos_vm::{ShapeFlags, ShapeWord};

use crate::support::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    EnumerableStrings,
    Strings,
    Symbols,
}

fn estimate_count(vm: &Vm, object: Object) -> usize {
    let named = vm.dictionary(object).map_or(vm.shapes.get(object.shape()).count(), |table| table.len());
    named + object.array_length().map_or(0, |_| vm.dense_elements(object).len())
}

/// Whether all own keys are the names in the shape or the dictionary.
#[inline]
fn has_only_names(vm: &mut Vm, object: Object) -> bool {
    vm.materialize(object);
    !object.kind().is_exotic() && !object.kind().is_array() && !vm.may_have_elements(object)
}

/// The own keys of one sort, as an array.
#[inline]
pub fn key_array(vm: &mut Vm, value: Value, wanted: Wanted) -> JsResult {
    let object = vm.to_object(value)?;
    let only_names = has_only_names(vm, object);
    if only_names && wanted == Wanted::EnumerableStrings {
        let names = vm.enumerable_names(object);
        return Ok(vm.new_array(names.values()).into());
    }
    if let Some(names) = (only_names && vm.dictionary(object).is_none()).then(|| vm.plain_names(object)).flatten() {
        return Ok(vm.new_array(if wanted == Wanted::Symbols { &[] } else { names.values() }).into());
    }
    let keys = vm.new_array_with_room(if wanted == Wanted::Symbols { 0 } else { estimate_count(vm, object) });
    if only_names {
        push_names(vm, object, wanted, keys);
        return Ok(keys.into());
    }
    if wanted == Wanted::EnumerableStrings && !object.kind().is_exotic() && vm.sparse_elements(object).is_none() {
        for (index, _) in (0..).zip(vm.live_elements(object)).filter(|(_, value)| !value.is_empty()) {
            let key = vm.key_value(Key::Index(index));
            vm.push_element(keys, key);
        }
        let names = vm.enumerable_names(object);
        vm.splice_array(keys, vm.dense_elements(keys).len(), 0, names.values());
        return Ok(keys.into());
    }
    for &key in vm.own_keys(object)?.iter().filter(|key| key.as_symbol().is_some() == (wanted == Wanted::Symbols)) {
        let key = vm.to_key(key)?;
        if wanted != Wanted::EnumerableStrings || vm.get_own_property(object, key)?.is_some_and(Property::is_enumerable)
        {
            let key = vm.key_value(key);
            vm.push_element(keys, key);
        }
    }
    Ok(keys.into())
}

/// All strings, or all symbols.
#[inline]
fn push_names(vm: &mut Vm, object: Object, wanted: Wanted, keys: Object) {
    let push = |vm: &mut Vm, key: Value| {
        let is_wanted = match key.as_symbol() {
            Some(symbol) => wanted == Wanted::Symbols && symbol.kind() != thermos_vm::SymbolKind::Private,
            None => wanted == Wanted::Strings,
        };
        if is_wanted {
            vm.push_element(keys, key);
        }
    };
    if let Some(table) = vm.dictionary(object) {
        return table.entries().for_each(|(_, entry)| push(vm, entry.key));
    }
    for position in 0..vm.shapes.get(object.shape()).count() {
        let entry = vm.shapes.entries(object.shape())[position];
        let key = vm.atom_value(entry.name());
        push(vm, key);
    }
}

/// `Object.values` or `Object.entries`.
pub fn list_enumerable(vm: &mut Vm, value: Value, part: Part) -> JsResult {
    let object = vm.to_object(value)?;
    if let Some(names) = vm.plain_names(object) {
        let (row, mut entries) = (*vm.shapes.get(object.shape()), vm.dictionary(object).map(|table| table.entries()));
        let item = |vm: &mut Vm, position: usize| {
            let value = match entries.as_mut().and_then(Iterator::next) {
                Some((_, entry)) => entry.value,
                None => vm.slot_at(object, row.location(position), Attributes::DATA).value(),
            };
            part.select(vm, names.get(position), value)
        };
        return Ok(vm.new_array_of(names.length(), item).into());
    }
    let result = vm.new_array_with_room(estimate_count(vm, object));
    for_each_enumerable(vm, object, false, |vm, key, value| {
        let key = if part == Part::Values { Value::UNDEFINED } else { vm.key_value(key) };
        let item = part.select(vm, key, value);
        vm.push_element(result, item);
        Ok(())
    })?;
    Ok(result.into())
}

/// Shows `visit` each key that the object has now, with its value, if it is own and enumerable when its turn comes.
#[inline]
pub fn for_each_enumerable(
    vm: &mut Vm,
    object: Object,
    with_symbols: bool,
    mut visit: impl FnMut(&mut Vm, Key, Value) -> JsResult<()>,
) -> JsResult<()> {
    if let Some(names) = vm.plain_names(object) {
        let (shape, row) = (object.shape(), *vm.shapes.get(object.shape()));
        for (position, &name) in names.values().iter().enumerate() {
            let key = vm.to_key(name)?;
            let value = match object.shape() == shape && position < row.count() {
                true => Some(vm.slot_at(object, row.location(position), Attributes::DATA).value()),
                false => enumerable_value(vm, object, key)?,
            };
            value.map_or(Ok(()), |value| visit(vm, key, value))?;
        }
        return Ok(());
    }
    if has_only_names(vm, object) && !vm.shape_flags(object).contains(ShapeFlags::DICTIONARY) {
        let shape = object.shape();
        if visit_shape(vm, object, shape, false, &mut visit)? && with_symbols {
            visit_shape(vm, object, shape, true, &mut visit)?;
        }
        return Ok(());
    }
    for &key in vm.own_keys(object)?.iter().filter(|key| with_symbols || key.as_symbol().is_none()) {
        let key = vm.to_key(key)?;
        if let Some(value) = enumerable_value(vm, object, key)? {
            visit(vm, key, value)?;
        }
    }
    Ok(())
}

fn enumerable_value(vm: &mut Vm, object: Object, key: Key) -> JsResult<Option<Value>> {
    match vm.get_own_property(object, key)?.filter(|property| property.is_enumerable()) {
        None => Ok(None),
        Some(_) if object.kind().is_exotic() => vm.get(object, key).map(Some),
        Some(property) => vm.property_value(property, object.into()).map(Some),
    }
}

/// Visits the strings or the symbols of a shape that the object had. Says whether it passed over any name.
#[inline]
fn visit_shape(
    vm: &mut Vm,
    object: Object,
    shape: ShapeWord,
    symbols: bool,
    visit: &mut impl FnMut(&mut Vm, Key, Value) -> JsResult<()>,
) -> JsResult<bool> {
    let (row, mut passed_over) = (*vm.shapes.get(shape), false);
    for position in 0..row.count() {
        let entry = vm.shapes.entries(shape)[position];
        let (name, attributes) = (entry.name(), entry.attributes());
        if vm.atoms.is_symbol(name) != symbols || symbols && vm.is_private(name) {
            passed_over = true;
        } else if object.shape() == shape && attributes == Attributes::DATA {
            visit(vm, name.into(), vm.slot_at(object, row.location(position), attributes).value())?;
        } else if let Some(value) = enumerable_value(vm, object, name.into())? {
            visit(vm, name.into(), value)?;
        }
    }
    Ok(passed_over)
}
