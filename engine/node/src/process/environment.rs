//! `process.env`: a view of the real environment, which costs nothing to make.

use thermos_vm::{Descriptor, Exotic, Key, Property};

use crate::support::*;

struct Environment;

/// `None` for a symbol.
fn name_of(vm: &mut Vm, key: Key) -> Option<String> {
    (!matches!(key, Key::Name(name) if vm.atoms.is_symbol(name))).then(|| vm.key_text(key))
}

fn is_valid(name: &str) -> bool {
    !name.is_empty() && !name.contains(['=', '\0'])
}

fn read(vm: &mut Vm, key: Key) -> Option<Value> {
    let value = std::env::var_os(name_of(vm, key).filter(|name| is_valid(name))?)?;
    Some(vm.string(&value.to_string_lossy()))
}

impl Exotic for Environment {
    fn get_own_property(&self, vm: &mut Vm, _: Object, key: Key) -> JsResult<Option<Property>> {
        Ok(read(vm, key).map(|value| Property::data(value, Attributes::DATA)))
    }

    fn define_own_property(&self, vm: &mut Vm, _: Object, key: Key, descriptor: &Descriptor) -> JsResult<bool> {
        let (Some(name), Some(value)) = (name_of(vm, key), descriptor.value) else { return Ok(false) };
        let value = vm.to_rust_string(value)?;
        if is_valid(&name) {
            // SAFETY: no other thread runs while the program does.
            unsafe { std::env::set_var(&name, value.split('\0').next().unwrap_or_default()) };
            if name == "TZ" {
                thermos_builtins::reread_time_zone(vm);
            }
        }
        Ok(true)
    }

    fn has_property(&self, vm: &mut Vm, object: Object, key: Key) -> JsResult<bool> {
        Ok(read(vm, key).is_some() || vm.ordinary_has_property(object, key)?)
    }

    fn get(&self, vm: &mut Vm, object: Object, key: Key, receiver: Value) -> JsResult {
        read(vm, key).map_or_else(|| vm.ordinary_get(object, key, receiver), Ok)
    }

    fn set(&self, vm: &mut Vm, object: Object, key: Key, value: Value, receiver: Value) -> JsResult<bool> {
        match receiver == object.into() {
            true => self.define_own_property(vm, object, key, &Descriptor::value_only(value)),
            false => vm.ordinary_set(object, key, value, receiver),
        }
    }

    fn delete(&self, vm: &mut Vm, _: Object, key: Key) -> JsResult<bool> {
        if let Some(name) = name_of(vm, key).filter(|name| is_valid(name)) {
            // SAFETY: no other thread runs while the program does.
            unsafe { std::env::remove_var(&name) };
            if name == "TZ" {
                thermos_builtins::reread_time_zone(vm);
            }
        }
        Ok(true)
    }

    fn own_keys(&self, vm: &mut Vm, _: Object) -> JsResult<List> {
        let mut keys = List::default();
        for (name, _) in std::env::vars_os() {
            let name = vm.string(&name.to_string_lossy());
            keys.push(vm, name);
        }
        Ok(keys)
    }
}

pub(super) fn make(vm: &mut Vm, _: Value, _: Args) -> JsResult {
    vm.register_exotic(Kind::HostExotic, &Environment);
    let prototype = vm.intrinsic(Intrinsic::ObjectPrototype);
    Ok(vm.new_object_of(Kind::HostExotic, Some(prototype)).into())
}
