//! `process.env`: a view of the real environment, which costs nothing to make.
//!
//! An embedded runtime shares its process with other threads, so it has a copy.

use std::collections::BTreeMap;
use std::ffi::OsString;

use thermos_vm::{Descriptor, Exotic, Property};

use crate::support::*;

struct Environment;

#[derive(Default)]
struct OwnCopy(Option<BTreeMap<OsString, OsString>>);

impl External for OwnCopy {}

/// `None` for a symbol.
fn name_of(vm: &mut Vm, key: Key) -> Option<String> {
    (!matches!(key, Key::Name(name) if vm.atoms.is_symbol(name))).then(|| vm.key_text(key))
}

fn is_valid(name: &str) -> bool {
    !name.is_empty() && !name.contains(['=', '\0'])
}

fn read(vm: &mut Vm, key: Key) -> Option<Value> {
    let name = OsString::from(name_of(vm, key).filter(|name| is_valid(name))?);
    let value = match &vm.state::<OwnCopy>().0 {
        Some(copy) => copy.get(&name)?.clone(),
        None => std::env::var_os(name)?,
    };
    Some(vm.string(&value.to_string_lossy()))
}

/// Sets a variable, or removes it.
fn write(vm: &mut Vm, name: &str, value: Option<&str>) {
    match (&mut vm.state::<OwnCopy>().0, value) {
        _ if !is_valid(name) => {}
        (Some(copy), Some(value)) => _ = copy.insert(name.into(), value.into()),
        (Some(copy), None) => _ = copy.remove(std::ffi::OsStr::new(name)),
        // SAFETY: the process is the program's own, and none of the engine's threads reads the environment.
        (None, Some(value)) => unsafe { std::env::set_var(name, value) },
        // SAFETY: as above.
        (None, None) => unsafe { std::env::remove_var(name) },
    }
    if name == "TZ" {
        thermos_builtins::reread_time_zone(vm);
    }
}

impl Exotic for Environment {
    fn get_own_property(&self, vm: &mut Vm, _: Object, key: Key) -> JsResult<Option<Property>> {
        Ok(read(vm, key).map(|value| Property::data(value, Attributes::DATA)))
    }

    fn define_own_property(&self, vm: &mut Vm, _: Object, key: Key, descriptor: &Descriptor) -> JsResult<bool> {
        let (Some(name), Some(value)) = (name_of(vm, key), descriptor.value) else { return Ok(false) };
        let value = vm.to_rust_string(value)?;
        write(vm, &name, value.split('\0').next());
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
        if let Some(name) = name_of(vm, key) {
            write(vm, &name, None);
        }
        Ok(true)
    }

    fn own_keys(&self, vm: &mut Vm, _: Object) -> JsResult<List> {
        let mut keys = List::default();
        let names: Vec<OsString> = match &vm.state::<OwnCopy>().0 {
            Some(copy) => copy.keys().cloned().collect(),
            None => std::env::vars_os().map(|(name, _)| name).collect(),
        };
        for name in names {
            let name = vm.string(&name.to_string_lossy());
            keys.push(vm, name);
        }
        Ok(keys)
    }
}

pub(super) fn make(vm: &mut Vm, _: Value, _: Args) -> JsResult {
    vm.state::<OwnCopy>().0 = vm.state::<crate::host::Program>().is_embedded.then(|| std::env::vars_os().collect());
    vm.register_exotic(Kind::HostExotic, &Environment);
    let prototype = vm.intrinsic(Intrinsic::ObjectPrototype);
    Ok(vm.new_object_of(Kind::HostExotic, Some(prototype)).into())
}
