//! What only the engine knows of a value, and its realms and scripts.

use thermos_vm::{Goal, Key, Origin, PromiseState, RealmId};

use crate::support::*;

/// The own enumerable keys that are not indices, or all of those with a true second argument.
fn named_keys(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let (object, keys) = (vm.to_object(args.get(0))?, vm.new_array(&[]));
    for (name, slot) in vm.named_slots(object) {
        if !vm.is_private(name) && (args.get(1).is_truthy() || slot.attributes.contains(Attributes::ENUMERABLE)) {
            let key = vm.key_value(Key::Name(name));
            vm.push_element(keys, key);
        }
    }
    Ok(keys.into())
}

/// A promise's state and value, or a proxy's target and handler.
fn internals(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let object = vm.to_object(args.get(0))?;
    let pair = match object.kind() {
        Kind::Promise => match PromiseState::of(object) {
            PromiseState::Pending => [vm.string("pending"), Value::UNDEFINED],
            PromiseState::Fulfilled(value) => [vm.string("fulfilled"), value],
            PromiseState::Rejected(reason) => [vm.string("rejected"), reason],
        },
        kind if kind.is_proxy() => [object.field(4), object.field(5)],
        _ => return DONE,
    };
    Ok(vm.new_array(&pair).into())
}

/// `compile(text, name, realm)` gives a function that runs the script. The realm comes from `newRealm`.
fn compile(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let (text, name) = (vm.string_argument(args.get(0), "code")?, vm.to_rust_string(args.get(1))?);
    let realm = RealmId(vm.to_uint32(args.get(2))? as u16);
    vm.in_realm(realm, |vm| {
        let source = vm.load_source(&name, Origin::Generated(None), text, Goal::Script)?;
        let script = vm.top_level(&source, Value::UNDEFINED);
        vm.new_bound_function(script, vm.global().into(), &[]).map(Value::from)
    })
}

pub(crate) fn make(vm: &mut Vm) -> JsResult {
    build(vm, |binding| {
        binding
            .export("kindOf", 1, |vm, _, args| {
                Ok(args
                    .get(0)
                    .as_object()
                    .map_or(Value::UNDEFINED, |object| vm.string(&format!("{:?}", object.kind()))))
            })
            .export("namedKeys", 2, named_keys)
            .export("internals", 1, internals)
            .export("width", 1, |vm, _, args| {
                Ok(unicode_width::UnicodeWidthStr::width(&*vm.to_rust_string(args.get(0))?).into())
            })
            .export("heapUsage", 0, |vm, _, _| {
                let ((used, total), limit) = (vm.heap.usage(), vm.heap.limit());
                Ok(vm.new_array(&[used.into(), total.into(), limit.into()]).into())
            })
            .export("newRealm", 0, |vm, _, _| {
                let realm = vm.new_realm();
                let global = vm.in_realm(realm, |vm| vm.global());
                Ok(vm.new_array(&[i32::from(realm.0).into(), global.into()]).into())
            })
            .export("compile", 3, compile)
            .export("ifLoaded", 1, |vm, _, args| {
                let name = vm.to_rust_string(args.get(0))?;
                Ok(crate::builtin::loaded(vm, &name).unwrap_or(Value::UNDEFINED))
            });
    })
}
