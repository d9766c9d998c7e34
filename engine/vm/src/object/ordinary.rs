//! The internal methods of ordinary objects and arrays. They walk prototype chains in a loop, not by recursion.
//!
//! <https://tc39.es/ecma262/#sec-ordinary-object-internal-methods-and-internal-slots>

use std::ops::ControlFlow;

use thermos_heap::{Kind, Object, SymbolKind, Value};

use crate::cache::Action;
use crate::{
    Attributes, Descriptor, Intrinsic, JsResult, Key, List, Property, ShapeEntry, ShapeFlags, Slot, Vm, names,
};

impl Vm {
    pub fn ordinary_set_prototype_of(&mut self, object: Object, prototype: Option<Object>) -> bool {
        if object.prototype(&self.heap) == prototype {
            return true;
        }
        let flags = self.shape_flags(object);
        // Only an object that is a prototype already can close a longer cycle.
        let reach = if flags.contains(ShapeFlags::PROTOTYPE) { usize::MAX } else { 1 };
        let mut chain = std::iter::successors(prototype, |link| link.prototype(&self.heap)).take(reach);
        if flags.intersects(ShapeFlags::NOT_EXTENSIBLE | ShapeFlags::FIXED_PROTOTYPE)
            || chain.any(|link| link == object)
        {
            return false;
        }
        self.set_prototype_field(object, prototype);
        true
    }

    pub fn ordinary_is_extensible(&self, object: Object) -> bool {
        !self.shape_flags(object).contains(ShapeFlags::NOT_EXTENSIBLE)
    }

    pub fn ordinary_prevent_extensions(&mut self, object: Object) {
        if self.ordinary_is_extensible(object) {
            self.close(object, None);
        }
    }

    #[inline]
    pub fn own_slot(&mut self, object: Object, key: Key) -> Option<Slot> {
        match key {
            Key::Index(index) => self.element_slot(object, index),
            Key::Name(name) => self.named_slot(object, name),
        }
    }

    #[inline]
    pub fn ordinary_get_own_property(&mut self, object: Object, key: Key) -> JsResult<Option<Property>> {
        if let Some(length) = object.array_length().filter(|_| key == names::LENGTH.into()) {
            return Ok(Some(self.array_length_property(object, length)));
        }
        match self.own_slot(object, key) {
            Some(slot) if slot.attributes.contains(Attributes::LAZY) => self.force_lazy(object, key, slot).map(Some),
            slot => Ok(slot.map(Slot::property)),
        }
    }

    /// A lazy slot holds the number of an intrinsic, or a function that gives the value.
    #[cold]
    fn force_lazy(&mut self, object: Object, key: Key, slot: Slot) -> JsResult<Property> {
        let recipe = slot.value();
        let value = match recipe.as_int() {
            Some(packed) => {
                let (realm, intrinsic) = (packed >> 16, Intrinsic::ALL[packed as usize & 0xffff]);
                self.in_realm(crate::RealmId(realm as u16), |vm| vm.intrinsic(intrinsic)).into()
            }
            None => self.call(recipe, object.into(), &[])?,
        };
        // Freezing the object may have changed the attributes meanwhile.
        let attributes = self.own_slot(object, key).map_or(slot.attributes, |slot| slot.attributes);
        let property = Property::data(value, attributes - Attributes::LAZY);
        self.put_property(object, key, property);
        Ok(property)
    }

    pub fn ordinary_define_own_property(
        &mut self,
        object: Object,
        key: Key,
        descriptor: &Descriptor,
    ) -> JsResult<bool> {
        let mut extensible = self.ordinary_is_extensible(object);
        match (object.array_length(), key) {
            (Some(_), Key::Name(names::LENGTH)) => return self.define_array_length(object, descriptor),
            (Some(length), Key::Index(index)) if index >= length => {
                extensible &= self.array_length_property(object, length).is_writable();
            }
            _ => {}
        }
        let is_new = match key {
            Key::Name(name) => {
                self.child_with(object, ShapeEntry::new(name, descriptor.initial_attributes())).is_some()
            }
            Key::Index(_) => false,
        };
        let current = if is_new { None } else { self.ordinary_get_own_property(object, key)? };
        let property = descriptor.apply(self, current, extensible);
        Ok(property.map(|property| self.put_property(object, key, property)).is_some())
    }

    /// Looks along the chain for the property. Stops at a prototype that is exotic for the key, and gives that.
    fn search_chain(&mut self, object: Object, key: Key) -> JsResult<ControlFlow<Object, Option<Property>>> {
        let mut found = self.get_own_property(object, key)?;
        let mut holder = object;
        while found.is_none()
            && let Some(prototype) = holder.prototype(&self.heap)
        {
            if self.exotic_for(prototype, Some(key)).is_some() {
                return Ok(ControlFlow::Break(prototype));
            }
            (holder, found) = (prototype, self.ordinary_get_own_property(prototype, key)?);
        }
        Ok(ControlFlow::Continue(found))
    }

    pub fn ordinary_has_property(&mut self, object: Object, key: Key) -> JsResult<bool> {
        match key {
            Key::Name(name)
                if let Some(table) = self.dictionary(object).filter(|_| object.kind() == Kind::Object)
                    && !self.may_be_inherited(name) =>
            {
                return Ok(Self::table_slot(table, name.0).is_some());
            }
            Key::Name(name) if let Some(case) = self.get_case(object, name) => return Ok(case.action != Action::Absent),
            Key::Index(index) if self.element_slot(object, index).is_some() => return Ok(true),
            _ => {}
        }
        match self.search_chain(object, key)? {
            ControlFlow::Break(exotic) => self.has_property(exotic, key),
            ControlFlow::Continue(found) => Ok(found.is_some()),
        }
    }

    pub fn ordinary_get(&mut self, object: Object, key: Key, receiver: Value) -> JsResult {
        if let Key::Name(name) = key
            && let Some(case) = self.get_case(object, name)
        {
            return self.property_value(case.property(self, object), receiver);
        }
        match self.search_chain(object, key)? {
            ControlFlow::Break(exotic) => self.get_with_receiver(exotic, key, receiver),
            ControlFlow::Continue(Some(property)) => self.property_value(property, receiver),
            ControlFlow::Continue(None) => Ok(Value::UNDEFINED),
        }
    }

    /// The value of a data property, or what the getter gives.
    #[inline]
    pub fn property_value(&mut self, property: Property, receiver: Value) -> JsResult {
        match property.is_accessor() {
            false => Ok(property.value),
            true if property.getter().is_undefined() => Ok(Value::UNDEFINED),
            true => self.call(property.getter(), receiver, &[]),
        }
    }

    pub fn ordinary_set(&mut self, object: Object, key: Key, value: Value, receiver: Value) -> JsResult<bool> {
        match self.search_chain(object, key)? {
            ControlFlow::Break(exotic) => return self.set_with_receiver(exotic, key, value, receiver),
            ControlFlow::Continue(Some(property)) if property.is_accessor() => {
                let setter = property.setter();
                return if setter.is_undefined() {
                    Ok(false)
                } else {
                    self.call(setter, receiver, &[value]).map(|_| true)
                };
            }
            ControlFlow::Continue(Some(property)) if !property.is_writable() => return Ok(false),
            ControlFlow::Continue(_) => {}
        }
        let Some(receiver) = receiver.as_object() else { return Ok(false) };
        match self.get_own_property(receiver, key)? {
            Some(own) if !own.is_writable() => Ok(false),
            Some(_) => self.define_own_property(receiver, key, &Descriptor::value_only(value)),
            None => self.define_own_property(receiver, key, &Descriptor::data(value, Attributes::DATA)),
        }
    }

    pub fn ordinary_delete(&mut self, object: Object, key: Key) -> JsResult<bool> {
        match (self.get_own_property(object, key)?, key) {
            (None, _) => {}
            (Some(property), _) if !property.is_configurable() => return Ok(false),
            (_, Key::Index(index)) => self.remove_element(object, index),
            (_, Key::Name(name)) => self.remove_named(object, name),
        }
        Ok(true)
    }

    /// Appends the own keys to `keys`, with indices as numbers.
    pub fn ordinary_own_keys(&mut self, object: Object, mut keys: List) -> List {
        self.element_indices(object).into_iter().for_each(|index| keys.push(self, index));
        if object.kind().is_array() {
            keys.push(self, self.atoms.string(names::LENGTH));
        }
        let mut symbols = List::default();
        for (name, _) in self.named_slots(object) {
            let key = self.atom_value(name);
            match key.as_symbol() {
                None => keys.push(self, key),
                Some(symbol) if symbol.kind() != SymbolKind::Private => symbols.push(self, key),
                Some(_) => {}
            }
        }
        keys.extend(self, &symbols);
        keys
    }
}
