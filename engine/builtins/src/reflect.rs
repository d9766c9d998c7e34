//! `Reflect`.
//!
//! <https://tc39.es/ecma262/#sec-reflect-object>

use crate::function::{applied_function, argument_list, call_with_array_like};
use crate::object::descriptor::{describe_own, to_descriptor};
use crate::support::*;

pub fn build(vm: &mut Vm) {
    vm.define_object(Intrinsic::Reflect, Intrinsic::ObjectPrototype)
        .method("defineProperty", 3, |vm, _, args| {
            let ((object, key), descriptor) = (target_and_key(vm, args)?, to_descriptor(vm, args.get(2))?);
            vm.define_own_property(object, key, &descriptor).map(Value::from)
        })
        .method("deleteProperty", 2, |vm, _, args| {
            let (object, key) = target_and_key(vm, args)?;
            vm.delete(object, key).map(Value::from)
        })
        .known_method("apply", 3, apply, Known::ReflectApply)
        .known_method("construct", 2, construct, Known::ReflectConstruct)
        .method(names::GET, 2, |vm, _, args| {
            let (object, key) = target_and_key(vm, args)?;
            if args.len() > 2 { vm.get_with_receiver(object, key, args[2]) } else { vm.get(object, key) }
        })
        .method("getOwnPropertyDescriptor", 2, |vm, _, args| {
            let (object, key) = target_and_key(vm, args)?;
            describe_own(vm, object, key)
        })
        .method("getPrototypeOf", 1, |vm, _, args| {
            let object = target(vm, args)?;
            vm.get_prototype_of(object).map(Value::from)
        })
        .method(names::HAS, 2, |vm, _, args| {
            let (object, key) = target_and_key(vm, args)?;
            vm.has_property(object, key).map(Value::from)
        })
        .method("isExtensible", 1, |vm, _, args| {
            let object = target(vm, args)?;
            vm.is_extensible(object).map(Value::from)
        })
        .method("ownKeys", 1, own_keys)
        .method("preventExtensions", 1, |vm, _, args| {
            let object = target(vm, args)?;
            vm.prevent_extensions(object).map(Value::from)
        })
        .method(names::SET, 3, |vm, _, args| {
            let (object, key) = target_and_key(vm, args)?;
            vm.set_with_receiver(object, key, args.get(2), args.get(if args.len() > 3 { 3 } else { 0 }))
                .map(Value::from)
        })
        .method("setPrototypeOf", 2, |vm, _, args| {
            let (object, prototype) = (target(vm, args)?, crate::object::to_prototype(vm, args.get(1))?);
            vm.set_prototype_of(object, prototype).map(Value::from)
        })
        .tag("Reflect");
}

fn target(vm: &mut Vm, args: Args) -> JsResult<Object> {
    args.get(0).as_object().ok_or_else(|| type_error_in(vm, "Reflect.{} called on non-object", args))
}

fn target_and_key(vm: &mut Vm, args: Args) -> JsResult<(Object, Key)> {
    Ok((target(vm, args)?, vm.to_key(args.get(1))?))
}

fn apply(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let function = applied_function(vm, args.get(0))?;
    call_with_array_like(vm, function, args.get(1), args.get(2))
}

fn construct(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let (class, new_target) = (args.get(0), args.get(if args.len() > 2 { 2 } else { 0 }));
    if let Some(wrong) = [class, new_target].into_iter().find(|value| !value.is_constructor()) {
        return Err(vm.type_error_about(wrong, "is not a constructor"));
    }
    let arguments = argument_list(vm, args.get(1))?;
    vm.construct_as(class, &arguments, new_target).map(Value::from)
}

fn own_keys(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let object = target(vm, args)?;
    let mut keys = vm.own_keys(object)?;
    for index in 0..keys.len() {
        if let Some(number) = keys[index].as_number() {
            let text = vm.number_to_string(number);
            keys.set(vm, index, text);
        }
    }
    Ok(vm.new_array(&keys).into())
}
