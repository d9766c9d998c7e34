//! Short forms of what native functions of the host do all the time.

pub(crate) use thermos_vm::{Args, Attributes, Builder, External, Intrinsic, JsResult, Kind, List, Marker, NativeFn};
pub(crate) use thermos_vm::{Object, Throw, Value, View, Vm, names};

pub(crate) use crate::errors::Errors;

pub(crate) const DONE: JsResult = Ok(Value::UNDEFINED);

pub(crate) trait Host {
    fn string(&mut self, text: &str) -> Value;
    fn strings<S: AsRef<str>>(&mut self, texts: impl IntoIterator<Item = S>) -> Value;
    fn big(&mut self, number: i128) -> Value;
    fn record(&mut self, members: &[(&str, Value)]) -> Object;
    /// Undefined unless `value` is an object.
    fn member(&mut self, value: impl Into<Value>, name: &str) -> JsResult;
    fn flag(&mut self, options: Value, name: &str) -> JsResult<bool>;
    fn assign(&mut self, object: Object, name: &str, value: impl Into<Value>) -> JsResult<()>;
    fn send(&mut self, receiver: impl Into<Value>, name: &str, arguments: &[Value]) -> JsResult;
    /// Calls an export of a built-in module.
    fn call_builtin(&mut self, module: &str, name: &str, arguments: &[Value]) -> JsResult;
    /// The argument called `name`, which must be a string.
    fn string_argument(&mut self, value: Value, name: &str) -> JsResult<String>;
    fn string_list(&mut self, array: Value) -> JsResult<Vec<String>>;
    fn bytes_argument(&mut self, value: Value, name: &str) -> JsResult<View>;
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

    fn big(&mut self, number: i128) -> Value {
        self.new_bigint(&number.into()).into()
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

/// Members of Node's modules are enumerable, unlike those of the language's objects.
pub(crate) trait Members {
    fn data(&mut self, name: &str, value: impl Into<Value>) -> &mut Self;
    fn text(&mut self, name: &str, text: &str) -> &mut Self;
    fn export(&mut self, name: &str, length: u8, function: NativeFn) -> &mut Self;
    fn later(&mut self, name: &str, make: NativeFn) -> &mut Self;
    /// Members that a built-in module exports, which is loaded when one of them is first used.
    fn borrow(&mut self, module: &str, names: &str, attributes: Attributes) -> &mut Self;
    fn numbers(&mut self, numbers: &[(&str, i32)]) -> &mut Self;
}

impl Members for Builder<'_> {
    fn data(&mut self, name: &str, value: impl Into<Value>) -> &mut Self {
        self.property(name, value, Attributes::DATA)
    }

    fn text(&mut self, name: &str, text: &str) -> &mut Self {
        let text = self.vm.string(text);
        self.data(name, text)
    }

    #[inline(never)]
    fn export(&mut self, name: &str, length: u8, function: NativeFn) -> &mut Self {
        let name = self.vm.name(name);
        let function = self.vm.new_native_with(name, length, function, Value::UNDEFINED);
        self.property(name, function, Attributes::DATA)
    }

    fn later(&mut self, name: &str, make: NativeFn) -> &mut Self {
        self.lazy(name, make, Attributes::DATA)
    }

    fn borrow(&mut self, module: &str, names: &str, attributes: Attributes) -> &mut Self {
        fn fetch(vm: &mut Vm, _: Value, args: Args) -> JsResult {
            let (module, name) = (vm.to_rust_string(args.data())?, own_name(vm, args));
            let module = crate::builtin::load(vm, &module)?;
            vm.member(module, &name)
        }
        let module = self.vm.string(module);
        for name in names.split_ascii_whitespace() {
            let name = self.vm.name(name);
            let recipe = self.vm.new_native_with(name, 0, fetch, module);
            self.property(name, recipe, attributes | Attributes::LAZY);
        }
        self
    }

    fn numbers(&mut self, numbers: &[(&str, i32)]) -> &mut Self {
        for &(name, number) in numbers {
            self.data(name, number);
        }
        self
    }
}

/// The name of the running native function.
pub(crate) fn own_name(vm: &mut Vm, args: Args) -> String {
    let name = vm.native_name(args.callee());
    vm.describe(name)
}

/// A new plain object with the members that `fill` adds.
pub(crate) fn build(vm: &mut Vm, fill: impl FnOnce(&mut Builder)) -> JsResult {
    let object = vm.new_object();
    fill(&mut vm.on(object));
    Ok(object.into())
}

/// Pairs each C constant with its name.
macro_rules! constants {
    ($($name:ident)*) => { &[$((stringify!($name), libc::$name as i32)),*] };
}
pub(crate) use constants;
