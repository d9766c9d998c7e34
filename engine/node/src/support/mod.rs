//! Short forms of what native functions of the host do all the time.

mod members;

use std::ops::RangeInclusive;

pub(crate) use members::{Members, build, constants, own_name, own_number};
pub(crate) use thermos_vm::{Args, Attributes, Builder, External, Intrinsic, JsResult, Kind, List, Marker, NativeFn};
pub(crate) use thermos_vm::{Atom, Key, Object, Storage, Text, Throw, Value, View, Vm, names};
use thermos_vm::{Property, SymbolKind};

pub(crate) use crate::errors::Errors;

pub(crate) const DONE: JsResult = Ok(Value::UNDEFINED);

/// Which own keys are wanted besides the enumerable names.
#[derive(Clone, Copy)]
pub(crate) struct Keys {
    pub(crate) indices: bool,
    pub(crate) symbols: bool,
    pub(crate) hidden: bool,
}

impl Keys {
    /// What `Object.keys` gives.
    pub(crate) const PLAIN: Keys = Keys { indices: true, symbols: false, hidden: false };
}

/// The value of a number or a BigInt.
pub(crate) fn as_f64(value: Value) -> Option<f64> {
    use thermos_vm::bigint::{bigint_to_f64, load_bigint};
    value.as_number().or_else(|| value.as_bigint().map(|big| bigint_to_f64(&load_bigint(big))))
}

/// The bytes of a view or an array buffer. They must be used before any user code runs.
pub(crate) fn source_bytes<'a>(value: Value) -> Option<&'a [u8]> {
    View::from_value(value).map(View::bytes).or_else(|| thermos_vm::Buffer::from_value(value).map(|it| it.bytes()))
}

pub(crate) trait Host {
    fn string(&mut self, text: &str) -> Value;
    /// For a text whose length the program decides.
    fn checked_string(&mut self, text: &str) -> JsResult;
    fn strings<S: AsRef<str>>(&mut self, texts: impl IntoIterator<Item = S>) -> Value;
    /// `Symbol.for(key)`
    fn registered(&mut self, key: &str) -> Atom;
    fn big(&mut self, number: i128) -> Value;
    fn record(&mut self, members: &[(&str, Value)]) -> Object;
    /// Undefined unless `value` is an object.
    fn member(&mut self, value: impl Into<Value>, name: &str) -> JsResult;
    fn flag(&mut self, options: Value, name: &str) -> JsResult<bool>;
    fn assign(&mut self, object: Object, name: &str, value: impl Into<Value>) -> JsResult<()>;
    fn send(&mut self, receiver: impl Into<Value>, name: &str, arguments: &[Value]) -> JsResult;
    fn builtin_member(&mut self, module: &str, name: &str) -> JsResult;
    /// Calls an export of a built-in module.
    fn call_builtin(&mut self, module: &str, name: &str, arguments: &[Value]) -> JsResult;
    /// The argument called `name`, which must be a string.
    fn string_argument(&mut self, value: Value, name: &str) -> JsResult<String>;
    fn string_list(&mut self, array: Value) -> JsResult<Vec<String>>;
    fn bytes_argument(&mut self, value: Value, name: &str) -> JsResult<View>;
    fn function_argument(&mut self, value: Value, name: &str) -> JsResult;
    fn object_argument(&mut self, value: Value, name: &str) -> JsResult<Object>;
    fn integer_argument(&mut self, value: Value, name: &str, range: RangeInclusive<i64>) -> JsResult<i64>;
    /// The own keys, as values.
    fn keys_of(&mut self, object: Object, wanted: Keys) -> JsResult<List>;
}

impl Host for Vm {
    fn string(&mut self, text: &str) -> Value {
        self.new_string(text).into()
    }

    fn strings<S: AsRef<str>>(&mut self, texts: impl IntoIterator<Item = S>) -> Value {
        let array = self.new_array(&[]);
        for text in texts {
            let text = self.string(text.as_ref());
            self.push_element(array, text);
        }
        array.into()
    }

    fn checked_string(&mut self, text: &str) -> JsResult {
        Text::with_str(text, |text| self.check_string_length(text.len()).map(|()| self.string_from(text).into()))
    }

    fn registered(&mut self, key: &str) -> Atom {
        let key = self.new_string(key);
        let symbol = self.new_symbol(SymbolKind::Registered, Some(key)).atom();
        self.atoms.pin(symbol)
    }

    fn builtin_member(&mut self, module: &str, name: &str) -> JsResult {
        crate::builtin::load(self, module).and_then(|module| self.member(module, name))
    }

    fn function_argument(&mut self, value: Value, name: &str) -> JsResult {
        if value.is_callable() { Ok(value) } else { Err(self.wrong_type(name, "of type function", value)) }
    }

    fn object_argument(&mut self, value: Value, name: &str) -> JsResult<Object> {
        let object = value.as_object().filter(|object| !value.is_callable() && !object.kind().is_array());
        object.ok_or_else(|| self.wrong_type(name, "of type object", value))
    }

    #[inline]
    fn integer_argument(&mut self, value: Value, name: &str, range: RangeInclusive<i64>) -> JsResult<i64> {
        match (value.as_int(), value.as_number()) {
            (Some(integer), _) if range.contains(&integer.into()) => Ok(integer.into()),
            (_, None) => Err(self.wrong_type(name, "of type number", value)),
            (_, Some(number)) if number.fract() != 0.0 => Err(self.out_of_range(name, "an integer", value)),
            (_, Some(number)) if range.contains(&(number as i64)) => Ok(number as i64),
            _ => Err(self.out_of_range(name, &format!(">= {} && <= {}", range.start(), range.end()), value)),
        }
    }

    fn keys_of(&mut self, object: Object, wanted: Keys) -> JsResult<List> {
        let mut keys = List::default();
        let has_elements = object.kind() != Kind::Object && wanted.indices || self.may_have_elements(object);
        if object.kind().is_proxy() || wanted.indices && has_elements {
            for &value in self.own_keys(object)?.iter().filter(|key| wanted.symbols || key.as_symbol().is_none()) {
                let key = self.to_key(value)?;
                // A binding that is not initialised throws when it is looked at.
                let is_export = object.kind() == Kind::ModuleNamespace && value.as_symbol().is_none();
                if (wanted.indices || matches!(key, Key::Name(_)))
                    && (wanted.hidden
                        || is_export
                        || self.get_own_property(object, key)?.is_some_and(Property::is_enumerable))
                {
                    keys.push(self, value);
                }
            }
            return Ok(keys);
        }
        let slots = self.named_slots(object);
        for are_symbols in [false].into_iter().chain(wanted.symbols.then_some(true)) {
            for &(name, slot) in &slots {
                if self.atoms.is_symbol(name) == are_symbols
                    && (wanted.hidden || slot.attributes.contains(Attributes::ENUMERABLE))
                    && !(are_symbols && self.is_private(name))
                {
                    let key = self.atom_value(name);
                    keys.push(self, key);
                }
            }
        }
        Ok(keys)
    }

    fn big(&mut self, number: i128) -> Value {
        self.new_small_bigint(number).into()
    }

    fn record(&mut self, members: &[(&str, Value)]) -> Object {
        let object = self.new_object();
        for &(name, value) in members {
            self.on(object).data(name, value);
        }
        object
    }

    fn member(&mut self, value: impl Into<Value>, name: &str) -> JsResult {
        let Some(object) = value.into().as_object() else { return DONE };
        let key = self.key(name);
        self.get(object, key)
    }

    fn flag(&mut self, options: Value, name: &str) -> JsResult<bool> {
        Ok(self.member(options, name)?.is_truthy())
    }

    fn assign(&mut self, object: Object, name: &str, value: impl Into<Value>) -> JsResult<()> {
        let key = self.key(name);
        self.set(object, key, value)
    }

    fn send(&mut self, receiver: impl Into<Value>, name: &str, arguments: &[Value]) -> JsResult {
        let name = self.name(name);
        self.invoke(receiver.into(), name, arguments)
    }

    fn call_builtin(&mut self, module: &str, name: &str, arguments: &[Value]) -> JsResult {
        let module = crate::builtin::load(self, module)?;
        self.send(module, name, arguments)
    }

    fn string_argument(&mut self, value: Value, name: &str) -> JsResult<String> {
        value
            .as_string()
            .map(|text| self.rust_string(text))
            .ok_or_else(|| self.wrong_type(name, "of type string", value))
    }

    fn string_list(&mut self, array: Value) -> JsResult<Vec<String>> {
        self.list_from_array_like(array)?.iter().map(|&item| self.to_rust_string(item)).collect()
    }

    fn bytes_argument(&mut self, value: Value, name: &str) -> JsResult<View> {
        View::from_value(value)
            .ok_or_else(|| self.wrong_type(name, "an instance of Buffer, TypedArray, or DataView", value))
    }
}

/// The keys and values of a Map or a Set, in turn, as they are now.
pub(crate) fn entries_of(vm: &mut Vm, collection: Object) -> List {
    let mut entries = List::default();
    for (_, entry) in Vm::collection_table(collection).into_iter().flat_map(|table| table.entries()) {
        entries.extend(vm, &[entry.key, entry.value]);
    }
    entries
}
