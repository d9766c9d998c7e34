//! Routines for classes, methods and `super`.

use thermos_heap::{Kind, Object, Value};

use crate::{Activation, Attributes, Descriptor, Intrinsic, JsResult, Vm, names};

impl Vm {
    /// <https://tc39.es/ecma262/#sec-setfunctionname>
    pub(super) fn set_function_name(&mut self, function: Object, key: Value, prefix: Value) -> JsResult<()> {
        let mut name = self.to_string(prefix)?;
        let parts = match key.as_symbol().map(|symbol| symbol.description()) {
            Some(Some(description)) => {
                &[self.character_string(b'['.into()), description, self.character_string(b']'.into())][..]
            }
            Some(None) => &[],
            None => &[self.to_string(key)?],
        };
        for &part in parts {
            name = self.concat(name, part)?;
        }
        self.put(function, names::NAME, name, Attributes::CONFIGURABLE);
        Ok(())
    }

    /// Gives a class's constructor its parent and its `prototype`, and gives that.
    pub(super) fn define_constructor(&mut self, constructor: Object, parent: Option<Value>) -> JsResult<Object> {
        let inherited = match parent {
            None => self.intrinsic(Intrinsic::ObjectPrototype).into(),
            Some(Value::NULL) => Value::NULL,
            Some(parent) if parent.is_constructor() => self.get_value(parent, names::PROTOTYPE)?,
            Some(parent) => {
                let message = format!("Class extends value {} is not a constructor or null", self.describe(parent));
                return Err(self.type_error(&message));
            }
        };
        let prototype = match inherited.as_object() {
            Some(inherited) => self.new_prototype(Kind::Object, inherited),
            None if inherited.is_null() => self.new_object_of(Kind::Object, None),
            None => {
                let message =
                    format!("Class extends value does not have valid prototype property {}", self.describe(inherited));
                return Err(self.type_error(&message));
            }
        };
        self.put(constructor, names::PROTOTYPE, prototype, Attributes::empty());
        self.put(prototype, names::CONSTRUCTOR, constructor, Attributes::METHOD);
        if let Some(parent) = parent.and_then(Value::as_object) {
            self.set_prototype_field(constructor, Some(parent));
        }
        Ok(prototype)
    }

    pub(super) fn constructor_error(&mut self, result: Value) -> Value {
        let realm = self.stack_frames(2, None).get(1).map_or(self.realm_id(), |caller| match caller.activation {
            Activation::Script { function, .. } => self.source_of(function).realm,
            Activation::Native(native) => self.realm_of(native),
        });
        self.in_realm(realm, |vm| {
            let this = vm.name("this");
            let throw = match result {
                Value::UNDEFINED => vm.uninitialized(this),
                _ => vm.type_error("Derived constructors may only return object or undefined"),
            };
            vm.catch(throw)
        })
    }

    pub(super) fn define_method(&mut self, object: Object, key: Value, method: Value) -> JsResult<()> {
        let key = self.to_key(key)?;
        // Only a constructor has a property that cannot be replaced.
        if object.kind() == Kind::Function {
            return self.define_or_throw(object, key, &Descriptor::data(method, Attributes::METHOD));
        }
        self.put(object, key, method, Attributes::METHOD);
        Ok(())
    }

    pub(super) fn define_accessor(
        &mut self,
        object: Object,
        key: Value,
        function: Value,
        is_getter: bool,
        enumerable: bool,
    ) -> JsResult<()> {
        let (key, get, set) = (self.to_key(key)?, is_getter.then_some(function), (!is_getter).then_some(function));
        let descriptor =
            Descriptor { get, set, enumerable: Some(enumerable), configurable: Some(true), ..Descriptor::default() };
        self.define_or_throw(object, key, &descriptor)
    }

    pub(super) fn has_private(&mut self, name: Value, object: Value) -> JsResult<bool> {
        let key = self.to_key(name)?;
        let Some(object) = object.as_object() else {
            let message =
                format!("Cannot use 'in' operator to search for '{}' in {}", self.key_text(key), self.describe(object));
            return Err(self.type_error(&message));
        };
        self.has_own_property(object, key)
    }

    pub(super) fn get_super(&mut self, base: Value, key: Value, this: Value) -> JsResult {
        let Some(base) = base.as_object() else {
            let message = format!("Cannot read properties of null (reading '{}')", self.describe(key));
            return Err(self.type_error(&message));
        };
        match self.to_key(key)? {
            crate::Key::Name(name) => self.get_named(base, name, this),
            key => self.get_with_receiver(base, key, this),
        }
    }

    pub(super) fn set_super(
        &mut self,
        base: Value,
        key: Value,
        this: Value,
        value: Value,
        strict: bool,
    ) -> JsResult<()> {
        let (base, key) = (self.to_object(base)?, self.to_key(key)?);
        if self.set_with_receiver(base, key, value, this)? || !strict {
            return Ok(());
        }
        let message =
            format!("Cannot assign to read only property '{}' of object '{}'", self.key_text(key), self.describe(this));
        Err(self.type_error(&message))
    }
}
