//! The `Object` constructor and its functions.
//!
//! <https://tc39.es/ecma262/#sec-object-objects>

pub mod descriptor;
pub mod enumerate;
pub mod prototype;

use descriptor::{from_property, to_descriptor};
pub(crate) use enumerate::{Wanted, key_array};
use enumerate::{for_each_enumerable, list_enumerable};
use thermos_vm::Integrity;

use crate::support::*;

pub fn build(vm: &mut Vm) -> Object {
    let (class, prototype) = vm.define_class(Intrinsic::Object, None, "Object", 1, construct);
    prototype::fill(&mut vm.on(prototype));
    vm.on(class)
        .method("assign", 2, assign)
        .method("getOwnPropertyDescriptor", 2, |vm, _, args| {
            let (object, key) = (vm.to_object(args.get(0))?, vm.to_key(args.get(1))?);
            descriptor::describe_own(vm, object, key)
        })
        .method("getOwnPropertyDescriptors", 1, get_own_property_descriptors)
        .method("getOwnPropertyNames", 1, |vm, _, args| key_array(vm, args.get(0), Wanted::Strings))
        .method("getOwnPropertySymbols", 1, |vm, _, args| key_array(vm, args.get(0), Wanted::Symbols))
        .known_method(
            "hasOwn",
            2,
            |vm, _, args| {
                let (object, key) = (vm.to_object(args.get(0))?, vm.to_key(args.get(1))?);
                vm.has_own_property(object, key).map(Value::from)
            },
            Known::ObjectHasOwn,
        )
        .method("is", 2, |vm, _, args| Ok(vm.same_value(args.get(0), args.get(1)).into()))
        .method("preventExtensions", 1, |vm, _, args| close(vm, args.get(0), None))
        .method("seal", 1, |vm, _, args| close(vm, args.get(0), Some(Integrity::Sealed)))
        .method("create", 2, create)
        .method("defineProperties", 2, |vm, _, args| {
            let object = target(vm, args)?;
            define_properties(vm, object, args.get(1))
        })
        .method("defineProperty", 3, |vm, _, args| {
            let (object, key, descriptor) =
                (target(vm, args)?, vm.to_key(args.get(1))?, to_descriptor(vm, args.get(2))?);
            vm.define_or_throw(object, key, &descriptor).map(|()| object.into())
        })
        .method("freeze", 1, |vm, _, args| close(vm, args.get(0), Some(Integrity::Frozen)))
        .method("getPrototypeOf", 1, |vm, _, args| prototype::get_prototype(vm, args.get(0), args))
        .method("setPrototypeOf", 2, set_prototype_of)
        .method("isExtensible", 1, |vm, _, args| {
            args.get(0).as_object().map_or(Ok(false), |object| vm.is_extensible(object)).map(Value::from)
        })
        .method("isFrozen", 1, |vm, _, args| has_integrity(vm, args.get(0), Integrity::Frozen))
        .method("isSealed", 1, |vm, _, args| has_integrity(vm, args.get(0), Integrity::Sealed))
        .method(names::KEYS, 1, |vm, _, args| key_array(vm, args.get(0), Wanted::EnumerableStrings))
        .method("entries", 1, |vm, _, args| list_enumerable(vm, args.get(0), Part::Entries))
        .method("fromEntries", 1, from_entries)
        .method(names::VALUES, 1, |vm, _, args| list_enumerable(vm, args.get(0), Part::Values))
        .method("groupBy", 2, group_by);
    class
}

fn construct(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let object = match args.new_target() {
        Some(new_target) if new_target != args.callee().object() => {
            vm.new_from_constructor(Some(new_target), Kind::Object, Intrinsic::ObjectPrototype)?
        }
        _ if args.get(0).is_nullish() => vm.new_object(),
        _ => vm.to_object(args.get(0))?,
    };
    Ok(object.into())
}

fn target(vm: &mut Vm, args: Args) -> JsResult<Object> {
    args.get(0).as_object().ok_or_else(|| type_error_in(vm, "Object.{} called on non-object", args))
}

pub fn to_prototype(vm: &mut Vm, value: Value) -> JsResult<Option<Object>> {
    match value.as_object() {
        None if !value.is_null() => {
            Err(type_error_with(vm, "Object prototype may only be an Object or null: {}", value))
        }
        prototype => Ok(prototype),
    }
}

fn assign(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let target = vm.to_object(args.get(0))?;
    for &source in args.from(1).iter().filter(|source| !source.is_nullish()) {
        let source = vm.to_object(source)?;
        if !vm.assign_plainly(target, source)? {
            for_each_enumerable(vm, source, true, |vm, key, value| vm.set(target, key, value))?;
        }
    }
    Ok(target.into())
}

fn create(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let prototype = to_prototype(vm, args.get(0))?;
    let header = vm.header_for(vm.core.headers.object.shape(), prototype);
    let object = vm.allocate_object(header);
    if args.get(1).is_undefined() { Ok(object.into()) } else { define_properties(vm, object, args.get(1)) }
}

/// <https://tc39.es/ecma262/#sec-objectdefineproperties>
fn define_properties(vm: &mut Vm, object: Object, properties: Value) -> JsResult {
    let (properties, mut alive, mut pending) = (vm.to_object(properties)?, List::default(), Vec::new());
    for_each_enumerable(vm, properties, true, |vm, key, value| {
        let (descriptor, name) = (to_descriptor(vm, value)?, vm.key_value(key));
        let parts = [Some(name), descriptor.value, descriptor.get, descriptor.set];
        alive.extend(vm, &parts.map(|part| part.unwrap_or(Value::UNDEFINED)));
        pending.push(descriptor);
        Ok(())
    })?;
    for (parts, descriptor) in alive.chunks(4).zip(&pending) {
        let key = vm.to_key(parts[0])?;
        vm.define_or_throw(object, key, descriptor)?;
    }
    Ok(object.into())
}

fn get_own_property_descriptors(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let (object, result) = (vm.to_object(args.get(0))?, vm.new_object());
    for &key in vm.own_keys(object)?.iter() {
        let key = vm.to_key(key)?;
        if let Some(property) = vm.get_own_property(object, key)? {
            let descriptor = from_property(vm, property);
            vm.create_data_property(result, key, descriptor)?;
        }
    }
    Ok(result.into())
}

/// With no `level`, it only prevents extensions.
fn close(vm: &mut Vm, value: Value, level: Option<Integrity>) -> JsResult {
    let Some(object) = value.as_object() else { return Ok(value) };
    let done = match level {
        Some(level) => vm.set_integrity(object, level)?,
        None => vm.prevent_extensions(object)?,
    };
    match done {
        true => Ok(value),
        false if object.kind().is_proxy() => Err(vm.type_error("'preventExtensions' on proxy: trap returned falsish")),
        false => Err(vm.type_error("Cannot prevent extensions")),
    }
}

fn has_integrity(vm: &mut Vm, value: Value, level: Integrity) -> JsResult {
    value.as_object().map_or(Ok(true), |object| vm.has_integrity(object, level)).map(Value::from)
}

fn set_prototype_of(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    if args.get(0).is_nullish() {
        return Err(vm.type_error("Object.setPrototypeOf called on null or undefined"));
    }
    let prototype = to_prototype(vm, args.get(1))?;
    args.get(0).as_object().map_or(Ok(()), |object| prototype::set_or_throw(vm, object, prototype))?;
    Ok(args.get(0))
}

fn from_entries(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let object = vm.new_object();
    vm.iterate(args.get(0), |vm, item| {
        let (key, value) = split_entry(vm, item)?;
        let key = vm.to_key(key)?;
        vm.create_data_property(object, key, value)
    })?;
    Ok(object.into())
}

/// <https://tc39.es/ecma262/#sec-groupby>. `group_for` gives the array for a key, and makes it if it is new.
pub fn group(
    vm: &mut Vm,
    class: &str,
    args: Args,
    mut group_for: impl FnMut(&mut Vm, Value) -> JsResult,
) -> JsResult<()> {
    if args.get(0).is_nullish() {
        return Err(vm.type_error(&format!("{class}.groupBy called on null or undefined")));
    }
    let (classify, mut index) = (callback(vm, args.get(1))?, 0u64);
    vm.iterate(args.get(0), |vm, item| {
        let key = vm.call(classify, Value::UNDEFINED, &[item, index.into()])?;
        let group = group_for(vm, key)?.as_object().expect("a group is an array");
        vm.push_element(group, item);
        index += 1;
        Ok(())
    })
}

fn group_by(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let groups = vm.new_object_of(Kind::Object, None);
    group(vm, "Object", args, |vm, key| {
        let key = vm.to_key(key)?;
        if let Some(slot) = vm.own_slot(groups, key) {
            return Ok(slot.value());
        }
        let group = vm.new_array(&[]);
        vm.create_data_property(groups, key, group).map(|()| group.into())
    })?;
    Ok(groups.into())
}
