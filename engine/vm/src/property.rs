//! Property keys, attributes and descriptors.

use thermos_bytecode::Atom;
use thermos_heap::{JsString, Storage, StringFlags, Value};

use crate::{Hint, JsResult, Text, Vm};

/// A key on the stack keeps its atom alive. To keep keys in a collection, use a [`crate::List`] of their values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    /// Below 2^32 - 1.
    Index(u32),
    /// A symbol, or a string that is no array index.
    Name(Atom),
}

impl From<Atom> for Key {
    #[inline(always)]
    fn from(name: Atom) -> Key {
        Key::Name(name)
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Attributes: u8 {
        const WRITABLE = 1;
        const ENUMERABLE = 1 << 1;
        const CONFIGURABLE = 1 << 2;
        /// The slot holds a getter and a setter.
        const ACCESSOR = 1 << 3;
        /// The slot, in a dictionary, says how to make the value at its first use.
        const LAZY = 1 << 4;

        /// What assignment makes.
        const DATA = 7;
        /// What methods of classes and of built-ins have.
        const METHOD = 5;
    }
}

/// A property as it is stored.
#[derive(Clone, Copy, Debug)]
pub struct Property {
    /// For an accessor, an immutable pair: see [`Property::getter`].
    pub value: Value,
    pub attributes: Attributes,
}

impl Property {
    pub fn data(value: impl Into<Value>, attributes: Attributes) -> Property {
        Property { value: value.into(), attributes }
    }

    /// Either function may be undefined.
    pub fn accessor(vm: &mut Vm, getter: Value, setter: Value, attributes: Attributes) -> Property {
        let attributes = (attributes | Attributes::ACCESSOR) - Attributes::WRITABLE;
        Property { value: vm.storage_from(&[getter, setter]).into(), attributes }
    }

    pub fn is_accessor(self) -> bool {
        self.attributes.contains(Attributes::ACCESSOR)
    }

    pub fn is_writable(self) -> bool {
        self.attributes.contains(Attributes::WRITABLE)
    }

    pub fn is_enumerable(self) -> bool {
        self.attributes.contains(Attributes::ENUMERABLE)
    }

    pub fn is_configurable(self) -> bool {
        self.attributes.contains(Attributes::CONFIGURABLE)
    }

    /// Undefined if there is none.
    pub fn getter(self) -> Value {
        Storage::from_value(self.value).map_or(Value::UNDEFINED, |pair| pair.get(0))
    }

    /// Undefined if there is none.
    pub fn setter(self) -> Value {
        Storage::from_value(self.value).map_or(Value::UNDEFINED, |pair| pair.get(1))
    }
}

/// <https://tc39.es/ecma262/#sec-property-descriptor-specification-type>
#[derive(Clone, Copy, Debug, Default)]
pub struct Descriptor {
    pub value: Option<Value>,
    pub get: Option<Value>,
    pub set: Option<Value>,
    pub writable: Option<bool>,
    pub enumerable: Option<bool>,
    pub configurable: Option<bool>,
}

impl Descriptor {
    pub fn data(value: impl Into<Value>, attributes: Attributes) -> Descriptor {
        Property::data(value, attributes).into()
    }

    pub fn value_only(value: Value) -> Descriptor {
        Descriptor { value: Some(value), ..Descriptor::default() }
    }

    pub fn is_accessor(&self) -> bool {
        self.get.is_some() || self.set.is_some()
    }

    pub fn is_data(&self) -> bool {
        self.value.is_some() || self.writable.is_some()
    }

    /// Those of a property that this defines where there was none.
    #[inline]
    pub(crate) fn initial_attributes(&self) -> Attributes {
        let mut attributes = Attributes::empty();
        attributes.set(Attributes::WRITABLE, self.writable == Some(true));
        attributes.set(Attributes::ENUMERABLE, self.enumerable == Some(true));
        attributes.set(Attributes::CONFIGURABLE, self.configurable == Some(true));
        attributes.set(Attributes::ACCESSOR, self.is_accessor());
        attributes
    }

    /// The property that results from defining this over `current`, or `None` if that is not allowed.
    ///
    /// <https://tc39.es/ecma262/#sec-validateandapplypropertydescriptor>
    pub fn apply(&self, vm: &mut Vm, current: Option<Property>, extensible: bool) -> Option<Property> {
        let mut old = match current {
            Some(current) if current.is_configurable() || self.may_redefine(vm, current) => current,
            None if extensible => Property::data(Value::UNDEFINED, Attributes::empty()),
            _ => return None,
        };
        if self.is_data() && old.is_accessor() {
            old = Property::data(Value::UNDEFINED, old.attributes - Attributes::ACCESSOR);
        }
        let mut attributes = old.attributes;
        attributes.set(Attributes::WRITABLE, self.writable.unwrap_or(old.is_writable()));
        attributes.set(Attributes::ENUMERABLE, self.enumerable.unwrap_or(old.is_enumerable()));
        attributes.set(Attributes::CONFIGURABLE, self.configurable.unwrap_or(old.is_configurable()));
        Some(if self.is_accessor() {
            Property::accessor(vm, self.get.unwrap_or(old.getter()), self.set.unwrap_or(old.setter()), attributes)
        } else {
            Property { value: self.value.unwrap_or(old.value), attributes }
        })
    }

    /// For a property that is not configurable.
    fn may_redefine(&self, vm: &mut Vm, current: Property) -> bool {
        let mut keeps = |new: Option<Value>, old| new.is_none_or(|new| vm.same_value(new, old));
        if self.configurable == Some(true) || self.enumerable == Some(!current.is_enumerable()) {
            false
        } else if current.is_accessor() {
            !self.is_data() && keeps(self.get, current.getter()) && keeps(self.set, current.setter())
        } else {
            !self.is_accessor()
                && (current.is_writable() || self.writable != Some(true) && keeps(self.value, current.value))
        }
    }
}

impl From<Property> for Descriptor {
    fn from(property: Property) -> Descriptor {
        let (accessor, data) = (property.is_accessor(), !property.is_accessor());
        Descriptor {
            value: data.then_some(property.value),
            get: accessor.then(|| property.getter()),
            set: accessor.then(|| property.setter()),
            writable: data.then_some(property.is_writable()),
            enumerable: Some(property.is_enumerable()),
            configurable: Some(property.is_configurable()),
        }
    }
}

impl Vm {
    /// The key that a Rust string spells. Unlike [`Vm::name`], it is collected when it is no longer used.
    pub fn key(&mut self, text: &str) -> Key {
        Text::with_str(text, |text| self.text_key(text))
    }

    #[inline]
    pub fn text_key(&mut self, text: Text) -> Key {
        text.array_index().map_or_else(|| Key::Name(self.intern_text(text)), Key::Index)
    }

    #[inline]
    pub fn string_key(&mut self, string: JsString) -> Key {
        match string.known_atom() {
            Some(name) if !string.flags().contains(StringFlags::INDEX) => Key::Name(name),
            _ => self.text(string).array_index().map_or_else(|| Key::Name(self.intern(string)), Key::Index),
        }
    }

    /// The name that a string or a symbol stands for, if that takes no search.
    #[inline(always)]
    pub(crate) fn known_name(key: Value) -> Option<Atom> {
        match key.as_string() {
            Some(string) => string.known_atom().filter(|_| !string.flags().contains(StringFlags::INDEX)),
            None => key.as_symbol().map(|symbol| symbol.atom()),
        }
    }

    /// The key of an index of an array-like, up to 2^53.
    #[inline]
    pub fn index_key(&mut self, index: u64) -> Key {
        if index < u64::from(u32::MAX) { Key::Index(index as u32) } else { self.key(&index.to_string()) }
    }

    /// <https://tc39.es/ecma262/#sec-topropertykey>. It runs no user code for a primitive.
    #[inline]
    pub fn to_key(&mut self, value: Value) -> JsResult<Key> {
        if let Some(index @ 0..) = value.as_int() {
            Ok(Key::Index(index as u32))
        } else if let Some(string) = value.as_string() {
            Ok(self.string_key(string))
        } else {
            self.other_to_key(value)
        }
    }

    fn other_to_key(&mut self, value: Value) -> JsResult<Key> {
        // What `list[list.length - 1]` asks of an empty list.
        if value == Value::int(-1) {
            return Ok(Key::Name(crate::names::MINUS_ONE));
        }
        if value.is_undefined() {
            return Ok(Key::Name(crate::names::UNDEFINED));
        }
        let primitive = self.to_primitive(value, Hint::String)?;
        if let Some(symbol) = primitive.as_symbol() {
            return Ok(Key::Name(symbol.atom()));
        }
        let string = self.to_string(primitive)?;
        Ok(self.string_key(string))
    }

    /// A key as programs see it: a string or a symbol.
    pub fn key_value(&mut self, key: Key) -> Value {
        match key {
            Key::Index(index) => self.number_to_string(index.into()).into(),
            Key::Name(name) => self.atom_value(name),
        }
    }

    /// A key as text for an error message.
    pub fn key_text(&self, key: Key) -> String {
        match key {
            Key::Index(index) => index.to_string(),
            Key::Name(name) => self.atom_text(name),
        }
    }
}
