//! `Map`.

use super::*;

const MAP: u8 = Kind::Map as u8;

pub fn build(vm: &mut Vm) {
    let (class, prototype) = vm.define_class(Intrinsic::Map, None, "Map", 0, |vm, _, args| {
        construct(vm, args, Kind::Map, Intrinsic::MapPrototype)
    });
    vm.on(class).method("groupBy", 2, group_by).species();
    vm.on(prototype)
        .known_method(names::GET, 1, get, Known::MapGet)
        .known_method(names::SET, 2, set, Known::MapSet)
        .known_method(names::HAS, 1, has::<MAP>, Known::MapHas)
        .method("delete", 1, delete::<MAP>)
        .method("clear", 0, clear::<MAP>)
        .method("entries", 0, |vm, this, args| iterate::<MAP>(vm, this, args, Part::Entries))
        .method("forEach", 1, for_each::<MAP>)
        .method(names::KEYS, 0, |vm, this, args| iterate::<MAP>(vm, this, args, Part::Keys))
        .known_getter(names::SIZE, size::<MAP>, Known::MapSize)
        .method(names::VALUES, 0, |vm, this, args| iterate::<MAP>(vm, this, args, Part::Values))
        .method("getOrInsert", 2, |vm, this, args| {
            let map = this_collection::<MAP>(vm, this, args)?;
            get_or_insert(vm, map, args.get(0), |_| Ok(args.get(1)))
        })
        .method("getOrInsertComputed", 2, |vm, this, args| {
            let (map, compute) = (this_collection::<MAP>(vm, this, args)?, callback(vm, args.get(1))?);
            let key = if args.get(0) == Value::NEGATIVE_ZERO { Value::int(0) } else { args.get(0) };
            get_or_insert(vm, map, key, |vm| vm.call(compute, Value::UNDEFINED, &[key]))
        })
        .tag("Map")
        .alias(names::ITERATOR, "entries");
}

pub fn build_iterator(vm: &mut Vm) {
    let next: thermos_vm::NativeFn = |vm, this, _| next(vm, this, Kind::MapIterator, "Map Iterator.prototype.next");
    vm.register_stepper(Known::MapIteratorNext, Kind::MapIterator, step);
    vm.define_object(Intrinsic::MapIteratorPrototype, Intrinsic::IteratorPrototype)
        .known_method(names::NEXT, 0, next, Known::MapIteratorNext)
        .tag("Map Iterator");
}

#[inline(always)]
fn look_up(vm: &mut Vm, map: Object, key: Value) -> Option<Value> {
    vm.collection_find(map, key).map(|(table, index)| table.entry(index).value)
}

fn get(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let map = this_collection::<MAP>(vm, this, args)?;
    Ok(look_up(vm, map, args.get(0)).unwrap_or(Value::UNDEFINED))
}

fn set(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let map = this_collection::<MAP>(vm, this, args)?;
    vm.collection_set(map, args.get(0), args.get(1)).map(|()| this)
}

fn get_or_insert(vm: &mut Vm, map: Object, key: Value, make: impl FnOnce(&mut Vm) -> JsResult) -> JsResult {
    if let Some(value) = look_up(vm, map, key) {
        return Ok(value);
    }
    let value = make(vm)?;
    vm.collection_set(map, key, value).map(|()| value)
}

fn group_by(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let groups = new_collection(vm, Kind::Map, Intrinsic::MapPrototype);
    crate::object::group(vm, "Map", args, |vm, key| get_or_insert(vm, groups, key, |vm| Ok(vm.new_array(&[]).into())))?;
    Ok(groups.into())
}
