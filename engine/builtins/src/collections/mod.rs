//! What Maps and Sets share: filling them from an iterable, walking them while they change, and their iterators.
//!
//! <https://tc39.es/ecma262/#sec-keyed-collections>

pub mod map;
pub mod set;
pub mod weak;

use thermos_vm::Table;

use crate::support::*;

/// The receiver of a method of the collection whose [`Kind`] is `KIND`.
#[inline(always)]
fn this_collection<const KIND: u8>(vm: &mut Vm, this: Value, args: Args) -> JsResult<Object> {
    let kind = Kind::ALL[KIND as usize];
    this.as_kind(kind).ok_or_else(|| wrong_receiver(vm, this, args, &format!("{kind:?}")))
}

fn new_collection(vm: &mut Vm, kind: Kind, prototype: Intrinsic) -> Object {
    let prototype = vm.intrinsic(prototype);
    vm.new_object_of(kind, Some(prototype))
}

/// The constructor of any collection, weak ones too.
#[inline]
fn construct(vm: &mut Vm, args: Args, kind: Kind, prototype: Intrinsic) -> JsResult {
    let new_target = require_new(vm, args)?;
    let (collection, items) = (vm.new_from_constructor(new_target, kind, prototype)?, args.get(0));
    if items.is_nullish() {
        return Ok(collection.into());
    }
    let has_values = matches!(kind, Kind::Map | Kind::WeakMap);
    let name = if has_values { names::SET } else { names::ADD };
    let adder = vm.get(collection, name)?;
    if !adder.is_callable() {
        let (adder, name) = (vm.describe(adder), vm.atom_text(name));
        let message = format!("'{adder}' returned for property '{name}' of object '{{}}' is not a function");
        return Err(type_error_with(vm, &message, collection));
    }
    let is_built_in = kind == Kind::Map && Known::MapSet.is(adder) || kind == Kind::Set && Known::SetAdd.is(adder);
    if is_built_in && let Some(original) = vm.iterable_collection(items, kind) {
        copy_entries(vm, original, collection);
        return Ok(collection.into());
    }
    vm.iterate(items, |vm, item| {
        let (key, value) = if has_values { split_entry(vm, item)? } else { (item, item) };
        match is_built_in {
            true => vm.collection_set(collection, key, value),
            false => vm.call(adder, collection.into(), &[key, value][..1 + usize::from(has_values)]).map(drop),
        }
    })?;
    Ok(collection.into())
}

/// Gives an empty collection the entries of another.
fn copy_entries(vm: &mut Vm, original: Object, copy: Object) {
    if let Some(table) = Vm::collection_table(original).filter(|table| !table.is_empty()) {
        let table = table.duplicate(vm);
        copy.set_field(&vm.heap, 0, table);
    }
}

fn count(collection: Object) -> usize {
    Vm::collection_table(collection).map_or(0, Table::len)
}

fn remove(vm: &mut Vm, collection: Object, key: Value) -> bool {
    vm.collection_find(collection, key).map(|(table, index)| table.remove(index)).is_some()
}

/// A place among the entries of a collection, which may change between steps.
struct Cursor {
    table: Option<Table>,
    index: usize,
}

impl Cursor {
    fn new(collection: Object) -> Cursor {
        Cursor { table: Vm::collection_table(collection), index: 0 }
    }
}

impl Iterator for Cursor {
    type Item = (Value, Value);

    #[inline(always)]
    fn next(&mut self) -> Option<(Value, Value)> {
        let (table, index) = self.table?.follow(self.index);
        let index = table.next_live(index)?;
        *self = Cursor { table: Some(table), index: index + 1 };
        Some((table.entry(index).key, table.entry(index).value))
    }
}

fn has<const KIND: u8>(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let collection = this_collection::<KIND>(vm, this, args)?;
    Ok(vm.collection_find(collection, args.get(0)).is_some().into())
}

fn delete<const KIND: u8>(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let collection = this_collection::<KIND>(vm, this, args)?;
    Ok(remove(vm, collection, args.get(0)).into())
}

fn clear<const KIND: u8>(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let collection = this_collection::<KIND>(vm, this, args)?;
    if let Some(table) = Vm::collection_table(collection).filter(|table| !table.is_empty()) {
        let table = table.clear(vm);
        collection.set_field(&vm.heap, 0, table);
    }
    Ok(Value::UNDEFINED)
}

fn size<const KIND: u8>(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    this_collection::<KIND>(vm, this, args).map(|collection| count(collection).into())
}

fn for_each<const KIND: u8>(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (collection, function) = (this_collection::<KIND>(vm, this, args)?, callback(vm, args.get(0))?);
    for (key, value) in Cursor::new(collection) {
        vm.call_in_loop(function, args.get(1), &[value, key, this])?;
    }
    Ok(Value::UNDEFINED)
}

fn iterate<const KIND: u8>(vm: &mut Vm, this: Value, args: Args, part: Part) -> JsResult {
    let collection = this_collection::<KIND>(vm, this, args)?;
    let iterator = match collection.kind() {
        Kind::Map => new_collection(vm, Kind::MapIterator, Intrinsic::MapIteratorPrototype),
        _ => new_collection(vm, Kind::SetIterator, Intrinsic::SetIteratorPrototype),
    };
    Ok(part.start(vm, iterator, collection))
}

fn step(vm: &mut Vm, iterator: Object) -> JsResult<Option<Value>> {
    Ok(vm.settle_iterator(iterator).map(|(table, index)| {
        iterator.set_field(&vm.heap, Part::INDEX, index as i32 + 1);
        Part::of(iterator).select(vm, table.entry(index).key, table.entry(index).value)
    }))
}

fn next(vm: &mut Vm, this: Value, kind: Kind, method: &str) -> JsResult {
    let iterator = vm.require_kind(this, kind, method)?;
    let value = step(vm, iterator)?;
    step_result(vm, value)
}
