//! String wrappers, whose characters are read-only elements.

use thermos_heap::{JsString, Kind, Object};

use crate::{Atom, Attributes, Descriptor, Exotic, JsResult, Key, List, Property, Vm, names};

pub(super) struct StringObject;

fn wrapped(object: Object) -> JsString {
    object.field(0).as_string().expect("a wrapper holds a string")
}

fn character(vm: &mut Vm, object: Object, key: Key) -> Option<Property> {
    let Key::Index(index) = key else { return None };
    let unit = vm.text(wrapped(object)).get(index as usize)?;
    Some(Property::data(vm.character_string(unit), Attributes::ENUMERABLE))
}

impl Exotic for StringObject {
    fn intercepts(&self, _: &Vm, _: Atom) -> bool {
        false
    }

    fn get_own_property(&self, vm: &mut Vm, object: Object, key: Key) -> JsResult<Option<Property>> {
        character(vm, object, key).map_or_else(|| vm.ordinary_get_own_property(object, key), |found| Ok(Some(found)))
    }

    fn define_own_property(&self, vm: &mut Vm, object: Object, key: Key, descriptor: &Descriptor) -> JsResult<bool> {
        match character(vm, object, key) {
            Some(current) => Ok(descriptor.apply(vm, Some(current), false).is_some()),
            None => vm.ordinary_define_own_property(object, key, descriptor),
        }
    }

    fn own_keys(&self, vm: &mut Vm, object: Object) -> JsResult<List> {
        let mut keys = List::default();
        (0..wrapped(object).len()).for_each(|index| keys.push(vm, index));
        Ok(vm.ordinary_own_keys(object, keys))
    }
}

impl Vm {
    /// <https://tc39.es/ecma262/#sec-stringcreate>
    pub fn new_string_object(&mut self, string: JsString, prototype: Object) -> Object {
        let object = self.new_object_of(Kind::StringObject, Some(prototype));
        object.set_field(&self.heap, 0, string);
        self.put(object, names::LENGTH, string.len(), Attributes::empty());
        object
    }
}
