//! `WeakMap` and `WeakSet`. Their entries are ephemerons in the side table, from the first insertion on.

use rustc_hash::FxHashMap;
use thermos_vm::{External, Marker, SymbolKind};

use super::{construct, this_collection};
use crate::support::*;

const MAP: u8 = Kind::WeakMap as u8;
const SET: u8 = Kind::WeakSet as u8;

#[derive(Default)]
struct Entries(FxHashMap<Value, Value>);

impl External for Entries {
    fn for_each_ephemeron(&self, visit: &mut dyn FnMut(Value, Value)) {
        self.0.iter().for_each(|(&key, &value)| visit(key, value));
    }

    fn sweep(&mut self, marker: &Marker) {
        self.0.retain(|&key, _| marker.is_live(key));
        if self.0.len() < self.0.capacity() / 8 {
            self.0.shrink_to(self.0.len() * 2);
        }
    }

    fn size(&self) -> usize {
        self.0.capacity() * size_of::<(Value, Value)>()
    }
}

pub fn build_map(vm: &mut Vm) {
    let (_, prototype) = vm.define_class(Intrinsic::WeakMap, None, "WeakMap", 0, |vm, _, args| {
        construct(vm, args, Kind::WeakMap, Intrinsic::WeakMapPrototype)
    });
    vm.on(prototype)
        .method("delete", 1, delete::<MAP>)
        .method(names::GET, 1, |vm, this, args| Ok(look_up::<MAP>(vm, this, args)?.unwrap_or(Value::UNDEFINED)))
        .method(names::SET, 2, |vm, this, args| insert::<MAP>(vm, this, args, args.get(1)).map(|_| this))
        .method(names::HAS, 1, |vm, this, args| Ok(look_up::<MAP>(vm, this, args)?.is_some().into()))
        .method("getOrInsert", 2, |vm, this, args| {
            look_up::<MAP>(vm, this, args)?.map_or_else(|| insert::<MAP>(vm, this, args, args.get(1)), Ok)
        })
        .method("getOrInsertComputed", 2, |vm, this, args| {
            let (known, key, compute) =
                (look_up::<MAP>(vm, this, args)?, weak_key::<MAP>(vm, args)?, callback(vm, args.get(1))?);
            let value = known.map_or_else(|| vm.call(compute, Value::UNDEFINED, &[key]), Ok)?;
            insert::<MAP>(vm, this, args, value)
        })
        .tag("WeakMap");
}

pub fn build_set(vm: &mut Vm) {
    let (_, prototype) = vm.define_class(Intrinsic::WeakSet, None, "WeakSet", 0, |vm, _, args| {
        construct(vm, args, Kind::WeakSet, Intrinsic::WeakSetPrototype)
    });
    vm.on(prototype)
        .method("delete", 1, delete::<SET>)
        .method(names::HAS, 1, |vm, this, args| Ok(look_up::<SET>(vm, this, args)?.is_some().into()))
        .method(names::ADD, 1, |vm, this, args| insert::<SET>(vm, this, args, Value::TRUE).map(|_| this))
        .tag("WeakSet");
}

/// <https://tc39.es/ecma262/#sec-canbeheldweakly>
#[inline]
pub fn can_be_held_weakly(value: Value) -> bool {
    value.is_object() || value.as_symbol().is_some_and(|symbol| symbol.kind() != SymbolKind::Registered)
}

fn weak_key<const KIND: u8>(vm: &mut Vm, args: Args) -> JsResult {
    let message = if KIND == MAP { "Invalid value used as weak map key" } else { "Invalid value used in weak set" };
    if can_be_held_weakly(args.get(0)) { Ok(args[0]) } else { Err(vm.type_error(message)) }
}

#[inline]
fn look_up<const KIND: u8>(vm: &mut Vm, this: Value, args: Args) -> JsResult<Option<Value>> {
    let collection = this_collection::<KIND>(vm, this, args)?;
    Ok(vm.attached::<Entries>(collection, 0).and_then(|entries| entries.0.get(&args.get(0)).copied()))
}

/// Gives the value.
fn insert<const KIND: u8>(vm: &mut Vm, this: Value, args: Args, value: Value) -> JsResult {
    let (collection, key) = (this_collection::<KIND>(vm, this, args)?, weak_key::<KIND>(vm, args)?);
    match vm.attached::<Entries>(collection, 0) {
        Some(entries) => _ = entries.0.insert(key, value),
        None => vm.attach(collection, 0, Entries(FxHashMap::from_iter([(key, value)]))),
    }
    Ok(value)
}

fn delete<const KIND: u8>(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let collection = this_collection::<KIND>(vm, this, args)?;
    Ok(vm.attached::<Entries>(collection, 0).and_then(|entries| entries.0.remove(&args.get(0))).is_some().into())
}
