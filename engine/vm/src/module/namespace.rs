//! Module namespace objects.
//!
//! <https://tc39.es/ecma262/#sec-module-namespace-exotic-objects>

use rustc_hash::{FxHashMap, FxHashSet};
use thermos_heap::{Kind, Marker, Object, Storage, Value};

use super::Module;
use crate::interpreter::FIRST_SLOT;
use crate::{Atom, Attributes, Descriptor, Exotic, JsResult, Key, List, Property, Vm};

/// The object's field that holds its module.
const MODULE: usize = 0;

#[derive(Default)]
pub(super) struct Exports {
    order: Vec<Key>,
    /// The scope and slot of each.
    locations: FxHashMap<Key, (Storage, u32)>,
}

impl Exports {
    pub(super) fn trace(&self, marker: &mut Marker) {
        self.locations.values().for_each(|&(scope, _)| marker.mark(scope));
    }
}

impl Vm {
    /// The namespace of a module whose dependencies are loaded.
    pub fn module_namespace(&mut self, module: Module) -> JsResult<Object> {
        if let Some(namespace) = self.record(module).namespace {
            return Ok(namespace);
        }
        self.check_stack()?;
        self.register_exotic(Kind::ModuleNamespace, &Namespace);
        let namespace = self.new_object_of(Kind::ModuleNamespace, None);
        namespace.set_field(&self.heap, MODULE, module.to_value());
        let tag = self.new_string("Module");
        self.put(namespace, crate::names::TO_STRING_TAG, tag, Attributes::empty());
        self.ordinary_prevent_extensions(namespace);
        self.record(module).namespace = Some(namespace);
        for name in self.exported_names(module) {
            let resolution = self.resolve_export(module, &name, &mut FxHashSet::default())?;
            let key = self.key(&name);
            if let Key::Name(atom) = key {
                self.atoms.pin(atom);
            }
            if let Some(location) = self.location_of(resolution)? {
                let exports = &mut self.record(module).namespace_exports;
                exports.order.push(key);
                exports.locations.insert(key, location);
            }
        }
        Ok(namespace)
    }

    /// Sorted by code units. A `default` that only `export *` would give resolves to nothing.
    fn exported_names(&mut self, root: Module) -> Vec<String> {
        let (mut names, mut seen, mut waiting) = (Vec::new(), FxHashSet::from_iter([root]), vec![root]);
        while let Some(module) = waiting.pop() {
            names.extend(self.record(module).exports.keys().cloned());
            waiting.extend(self.star_exports(module).into_iter().filter(|&from| seen.insert(from)));
        }
        names.sort_by(|a, b| a.encode_utf16().cmp(b.encode_utf16()));
        names.dedup();
        names
    }
}

struct Namespace;

fn exports(vm: &mut Vm, namespace: Object) -> &Exports {
    &vm.record(Module::from_value(namespace.field(MODULE))).namespace_exports
}

impl Exotic for Namespace {
    fn intercepts(&self, vm: &Vm, name: Atom) -> bool {
        !vm.atoms.is_symbol(name)
    }

    fn get_own_property(&self, vm: &mut Vm, object: Object, key: Key) -> JsResult<Option<Property>> {
        let Some(&(scope, slot)) = exports(vm, object).locations.get(&key) else { return Ok(None) };
        match scope.get(FIRST_SLOT + slot as usize).present() {
            Some(value) => Ok(Some(Property::data(value, Attributes::WRITABLE | Attributes::ENUMERABLE))),
            None => Err(vm.reference_error(&format!("Cannot access '{}' before initialization", vm.key_text(key)))),
        }
    }

    fn define_own_property(&self, vm: &mut Vm, object: Object, key: Key, descriptor: &Descriptor) -> JsResult<bool> {
        let Some(current) = self.get_own_property(vm, object, key)? else { return Ok(false) };
        let keeps_attributes = descriptor.configurable != Some(true)
            && descriptor.enumerable != Some(false)
            && descriptor.writable != Some(false)
            && !descriptor.is_accessor();
        Ok(keeps_attributes && descriptor.value.is_none_or(|value| vm.same_value(value, current.value)))
    }

    fn has_property(&self, vm: &mut Vm, object: Object, key: Key) -> JsResult<bool> {
        Ok(exports(vm, object).locations.contains_key(&key))
    }

    fn get(&self, vm: &mut Vm, object: Object, key: Key, _: Value) -> JsResult {
        Ok(self.get_own_property(vm, object, key)?.map_or(Value::UNDEFINED, |property| property.value))
    }

    fn set(&self, _: &mut Vm, _: Object, _: Key, _: Value, _: Value) -> JsResult<bool> {
        Ok(false)
    }

    fn delete(&self, vm: &mut Vm, object: Object, key: Key) -> JsResult<bool> {
        self.has_property(vm, object, key).map(|has| !has)
    }

    fn own_keys(&self, vm: &mut Vm, object: Object) -> JsResult<List> {
        let mut keys = List::default();
        for key in exports(vm, object).order.clone() {
            let key = vm.key_value(key);
            keys.push(vm, key);
        }
        Ok(vm.ordinary_own_keys(object, keys))
    }
}
