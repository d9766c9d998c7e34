//! Operations on objects that are built on their internal methods.
//!
//! <https://tc39.es/ecma262/#sec-operations-on-objects>

use thermos_heap::{Kind, Object, Value};

use crate::{
    Atom, Attributes, Descriptor, Fuse, JsResult, Key, List, Property, ShapeEntry, ShapeFlags, Throw, View, Vm, names,
};

impl Vm {
    #[inline]
    pub fn get(&mut self, object: Object, key: impl Into<Key>) -> JsResult {
        match key.into() {
            Key::Name(name) => self.get_named(object, name, object.into()),
            Key::Index(index) => {
                match self.dense_elements(object).get(index as usize).and_then(|value| value.present()) {
                    Some(value) => Ok(value),
                    None => self.get_sparse_or_inherited(object, index),
                }
            }
        }
    }

    fn get_sparse_or_inherited(&mut self, object: Object, index: u32) -> JsResult {
        if let Some(array) = View::typed_array(object) {
            return Ok(array.get(self, index as usize));
        }
        if object.kind().is_exotic() || !self.is_intact(Fuse::for_holes_in(object.kind())) {
            return self.get_with_receiver(object, Key::Index(index), object.into());
        }
        let slot = self.element_slot(object, index);
        slot.map_or(Ok(Value::UNDEFINED), |slot| self.property_value(slot.property(), object.into()))
    }

    /// `Get` with an index of an array-like, up to 2^53.
    #[inline]
    pub fn get_index(&mut self, object: Object, index: u64) -> JsResult {
        let key = self.index_key(index);
        self.get(object, key)
    }

    /// `value[key]` for any value.
    #[inline]
    pub fn get_value(&mut self, value: Value, key: impl Into<Key>) -> JsResult {
        match value.as_object() {
            Some(object) => self.get(object, key),
            None => self.get_of_primitive(value, key.into()),
        }
    }

    fn get_of_primitive(&mut self, value: Value, key: Key) -> JsResult {
        match (value.as_string(), key) {
            (Some(string), Key::Name(names::LENGTH)) => return Ok(string.len().into()),
            (Some(string), Key::Index(index)) if (index as usize) < string.len() => {
                let unit = self.text(string).at(index as usize);
                return Ok(self.character_string(unit).into());
            }
            _ => {}
        }
        match (self.prototype_of_primitive(value), key) {
            (Some(prototype), Key::Name(name)) => self.get_named(prototype, name, value),
            (Some(prototype), _) => self.get_with_receiver(prototype, key, value),
            (None, _) => {
                let message =
                    format!("Cannot read properties of {} (reading '{}')", self.describe(value), self.key_text(key));
                Err(self.type_error(&message))
            }
        }
    }

    /// <https://tc39.es/ecma262/#sec-getmethod>
    pub fn get_method(&mut self, value: Value, key: impl Into<Key>) -> JsResult<Option<Value>> {
        let method = self.get_value(value, key)?;
        if method.is_nullish() { Ok(None) } else { self.require_callable(method).map(|_| Some(method)) }
    }

    /// <https://tc39.es/ecma262/#sec-invoke>
    pub fn invoke(&mut self, value: Value, key: impl Into<Key>, arguments: &[Value]) -> JsResult {
        let method = self.get_value(value, key)?;
        self.call(method, value, arguments)
    }

    /// `object[key] = value` in strict code.
    #[inline]
    pub fn set(&mut self, object: Object, key: impl Into<Key>, value: impl Into<Value>) -> JsResult<()> {
        self.set_value(object.into(), key.into(), value.into(), true)
    }

    /// `target[key] = value` for any target.
    #[inline]
    pub fn set_value(&mut self, target: Value, key: Key, value: Value, strict: bool) -> JsResult<()> {
        let done = match (target.as_object(), key) {
            (Some(object), Key::Name(name)) => {
                self.set_in_dictionary(object, name, value) || self.set_named(object, name, value)?
            }
            (Some(object), Key::Index(index)) => {
                self.set_element_quickly(object, index as usize, value)
                    || self.set_with_receiver(object, key, value, target)?
            }
            (None, _) if target.is_nullish() => false,
            (None, _) => {
                let wrapper = self.to_object(target)?;
                self.set_with_receiver(wrapper, key, value, target)?
            }
        };
        if done || !strict && !target.is_nullish() { Ok(()) } else { Err(self.failed_assignment(target, key)) }
    }

    /// Overwrites or appends a dense element, or overwrites one of a typed array, if nothing could object.
    #[inline]
    pub(crate) fn set_element_quickly(&mut self, object: Object, index: usize, value: Value) -> bool {
        let elements = self.dense_elements(object);
        let may_add = self.is_intact(Fuse::for_holes_in(object.kind()));
        match elements.get(index) {
            _ if object.kind() == Kind::SlowArray => return false,
            Some(old) if may_add || !old.is_empty() => self.set_dense_element(object, index, value),
            None if may_add && index == elements.len() && object.kind() == Kind::Array => {
                self.push_element(object, value)
            }
            _ => return View::typed_array(object).is_some_and(|array| array.set_quickly(index, value)),
        }
        true
    }

    /// Says why an assignment failed, without running user code.
    #[cold]
    fn failed_assignment(&mut self, target: Value, key: Key) -> Throw {
        let (name, described) = (self.key_text(key), self.describe(target));
        let mut holder = if target.is_nullish() { None } else { self.to_object(target).ok() };
        let mut found = None;
        while let Some(object) = holder.filter(|object| found.is_none() && !object.kind().is_proxy()) {
            found = self.get_own_property(object, key).ok().flatten();
            holder = object.prototype(&self.heap);
        }
        let kind = self.atom_text(Self::type_name(target));
        self.type_error(&match found {
            _ if target.is_nullish() => format!("Cannot set properties of {described} (setting '{name}')"),
            None if holder.is_some() => format!("'set' on proxy: trap returned falsish for property '{name}'"),
            Some(found) if found.is_accessor() => {
                format!("Cannot set property {name} of {described} which has only a getter")
            }
            Some(found) if !found.is_writable() => {
                format!("Cannot assign to read only property '{name}' of {kind} '{described}'")
            }
            Some(_) if key == names::LENGTH.into() && target.as_kind(Kind::SlowArray).is_some() => {
                let length = target.as_object().and_then(Object::array_length).unwrap_or(0);
                format!("Cannot delete property '{}' of {described}", length.saturating_sub(1))
            }
            _ if target.is_object() => format!("Cannot add property {name}, object is not extensible"),
            _ => format!("Cannot create property '{name}' on {kind} '{described}'"),
        })
    }

    /// <https://tc39.es/ecma262/#sec-createdatapropertyorthrow>
    #[inline]
    pub fn create_data_property(
        &mut self,
        object: Object,
        key: impl Into<Key>,
        value: impl Into<Value>,
    ) -> JsResult<()> {
        let (key, value) = (key.into(), value.into());
        let done = match key {
            Key::Index(index) => self.set_element_quickly(object, index as usize, value),
            Key::Name(name) => self.create_quickly(object, name, value),
        };
        if done { Ok(()) } else { self.define_or_throw(object, key, &Descriptor::data(value, Attributes::DATA)) }
    }

    /// Whether nothing watches or restricts this property of the object, which may be a dictionary.
    #[inline(always)]
    fn is_unwatched(&self, object: Object, name: Atom) -> bool {
        object.kind() == Kind::Object
            && (self.shape_flags(object) - ShapeFlags::DICTIONARY).is_empty()
            && !Self::is_watched_own(Kind::Object, name)
    }

    /// An assignment to an object that is used as a hash map, unless it takes more than its table.
    #[inline(always)]
    fn set_in_dictionary(&mut self, object: Object, name: Atom, value: Value) -> bool {
        let Some(table) = self.dictionary(object).filter(|_| self.is_unwatched(object, name)) else { return false };
        match Self::table_slot(table, name.0) {
            Some(slot) if slot.attributes == Attributes::DATA => slot.store(self, value),
            None if !self.atoms.is_symbol(name)
                && (object.header().prototype() == 0 || !self.may_be_inherited(name)) =>
            {
                self.add_named(object, name, Property::data(value, Attributes::DATA));
            }
            _ => return false,
        }
        true
    }

    #[inline]
    fn create_quickly(&mut self, object: Object, name: Atom, value: Value) -> bool {
        if !self.is_unwatched(object, name) {
            return false;
        }
        match self.child_with(object, ShapeEntry::new(name, Attributes::DATA)) {
            Some(child) => self.transition(object, child, value),
            None => match self.named_slot(object, name) {
                Some(slot) if slot.attributes == Attributes::DATA => slot.store(self, value),
                Some(_) => return false,
                None => self.add_named(object, name, Property::data(value, Attributes::DATA)),
            },
        }
        true
    }

    /// <https://tc39.es/ecma262/#sec-definepropertyorthrow>
    pub fn define_or_throw(&mut self, object: Object, key: Key, descriptor: &Descriptor) -> JsResult<()> {
        if self.define_own_property(object, key, descriptor)? {
            return Ok(());
        }
        let name = self.key_text(key);
        let message = if object.kind().is_proxy() {
            format!("'defineProperty' on proxy: trap returned falsish for property '{name}'")
        } else if self.has_own_property(object, key)? {
            format!("Cannot redefine property: {name}")
        } else {
            format!("Cannot define property {name}, object is not extensible")
        };
        Err(self.type_error(&message))
    }

    /// <https://tc39.es/ecma262/#sec-deletepropertyorthrow>
    pub fn delete_or_throw(&mut self, object: Object, key: Key) -> JsResult<()> {
        if self.delete(object, key)? {
            return Ok(());
        }
        let message = match self.key_text(key) {
            name if object.kind().is_proxy() => {
                format!("'deleteProperty' on proxy: trap returned falsish for property '{name}'")
            }
            name => format!("Cannot delete property '{name}' of {}", self.describe(object.into())),
        };
        Err(self.type_error(&message))
    }

    #[inline]
    pub fn has_own_property(&mut self, object: Object, key: Key) -> JsResult<bool> {
        if let Key::Name(name) = key {
            if let Some(table) = self.dictionary(object).filter(|_| object.kind() == Kind::Object) {
                return Ok(Self::table_slot(table, name.0).is_some());
            }
            if let Some(case) = self.get_case(object, name) {
                return Ok(!case.action.depends_on_prototypes());
            }
        }
        Ok(self.get_own_property(object, key)?.is_some())
    }

    /// <https://tc39.es/ecma262/#sec-isarray>. A proxy has its target in field 4, or null once revoked.
    #[inline]
    pub fn is_array(&mut self, value: Value) -> JsResult<bool> {
        let Some(mut object) = value.as_object() else { return Ok(false) };
        while object.kind().is_proxy() {
            let target = object.field(4).as_object();
            object =
                target.ok_or_else(|| self.type_error("Cannot perform 'IsArray' on a proxy that has been revoked"))?;
        }
        Ok(object.kind().is_array())
    }

    /// <https://tc39.es/ecma262/#sec-lengthofarraylike>
    #[inline]
    pub fn length_of(&mut self, object: Object) -> JsResult<u64> {
        if let Some(length) = object.array_length() {
            return Ok(length.into());
        }
        let length = self.get(object, names::LENGTH)?;
        self.to_length(length)
    }

    /// <https://tc39.es/ecma262/#sec-createlistfromarraylike>, for the arguments of a call.
    pub fn list_from_array_like(&mut self, value: Value) -> JsResult<List> {
        let Some(object) = value.as_object() else {
            return Err(self.type_error("CreateListFromArrayLike called on non-object"));
        };
        let length = self.length_of(object)?;
        if length > crate::layout::MAX_ARGUMENTS as u64 {
            return Err(self.stack_overflow());
        }
        let mut list = List::with_capacity(self, length as usize);
        if let Some(array) = View::typed_array(object)
            .filter(|array| !array.element_type().is_bigint() && array.length() as u64 >= length)
        {
            let mut numbers = vec![Value::UNDEFINED; length as usize];
            array.load_numbers(0, &mut numbers);
            list.extend(self, &numbers);
            return Ok(list);
        }
        for index in 0..length {
            let element = self.get_index(object, index)?;
            list.push(self, element);
        }
        Ok(list)
    }

    /// <https://tc39.es/ecma262/#sec-speciesconstructor>
    pub fn species_constructor(&mut self, object: Object, default: crate::Intrinsic) -> JsResult {
        let species = match self.get(object, names::CONSTRUCTOR)? {
            Value::UNDEFINED => Value::UNDEFINED,
            constructor if constructor.is_object() => self.get_value(constructor, names::SPECIES)?,
            _ => return Err(self.type_error("The .constructor property is not an object")),
        };
        match species {
            _ if species.is_nullish() => Ok(self.intrinsic(default).into()),
            _ if species.is_constructor() => Ok(species),
            _ => Err(self.type_error("object.constructor[Symbol.species] is not a constructor")),
        }
    }

    /// <https://tc39.es/ecma262/#sec-instanceofoperator>
    pub fn instance_of(&mut self, value: Value, class: Value) -> JsResult<bool> {
        if let Some(class) = class.as_callable().filter(|class| class.instance_prototype() != 0)
            && self.is_intact(Fuse::HasInstance)
        {
            return self.inherits_from(value, class.instance_prototype());
        }
        if !class.is_object() {
            return Err(self.type_error("Right-hand side of 'instanceof' is not an object"));
        }
        match self.get_method(class, names::HAS_INSTANCE)? {
            Some(method) if crate::Known::FunctionHasInstance.is(method) => self.ordinary_has_instance(class, value),
            Some(method) => Ok(self.call(method, class, &[value])?.is_truthy()),
            None if class.is_callable() => self.ordinary_has_instance(class, value),
            None => Err(self.type_error("Right-hand side of 'instanceof' is not callable")),
        }
    }

    /// <https://tc39.es/ecma262/#sec-ordinaryhasinstance>
    pub fn ordinary_has_instance(&mut self, class: Value, value: Value) -> JsResult<bool> {
        let Some(class) = class.as_callable() else { return Ok(false) };
        if let Some(target) = self.bound_target(class) {
            self.check_stack()?;
            return self.instance_of(value, target);
        }
        if !value.is_object() {
            return Ok(false);
        }
        let prototype = self.prototype_property(class)?;
        match prototype.as_object() {
            Some(object) => self.inherits_from(value, self.heap.compress(object.cell().address())),
            None => {
                let message =
                    format!("Function has non-object prototype '{}' in instanceof check", self.describe(prototype));
                Err(self.type_error(&message))
            }
        }
    }

    #[inline]
    fn inherits_from(&mut self, value: Value, prototype: u32) -> JsResult<bool> {
        let mut link = value.as_object();
        while let Some(object) = link {
            link = self.get_prototype_of(object)?;
            if link.is_some_and(|link| self.heap.compress(link.cell().address()) == prototype) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
