//! Short forms for putting a module or a prototype together.

use super::*;

/// Members of Node's modules are enumerable, unlike those of the language's objects.
pub(crate) trait Members {
    fn data(&mut self, name: &str, value: impl Into<Value>) -> &mut Self;
    fn text(&mut self, name: &str, text: &str) -> &mut Self;
    fn export(&mut self, name: &str, length: u8, function: NativeFn) -> &mut Self;
    /// A function that reads `data` with [`Args::data`].
    fn export_with(&mut self, name: &str, length: u8, function: NativeFn, data: impl Into<Value>) -> &mut Self;
    /// An enumerable accessor, as web standards have. Its functions read `data` with [`Args::data`].
    fn attribute(&mut self, name: &str, data: impl Into<Value>, get: NativeFn, set: Option<NativeFn>) -> &mut Self;
    /// The method that `util.inspect` calls.
    fn inspected_by(&mut self, function: NativeFn) -> &mut Self;
    fn later(&mut self, name: &str, make: NativeFn) -> &mut Self;
    /// Functions that throw an error which names them. They can be extended, as classes are at import time.
    fn absent(&mut self, owner: &str, names: &str) -> &mut Self;
    /// Members that a built-in module exports, which is loaded when one of them is first used.
    fn borrow(&mut self, module: &str, names: &str, attributes: Attributes) -> &mut Self;
    /// Functions that call those of a built-in module. Unlike borrowed ones, they load nothing when they are copied.
    fn forward(&mut self, module: &str, names: &str) -> &mut Self;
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

    fn export(&mut self, name: &str, length: u8, function: NativeFn) -> &mut Self {
        self.export_with(name, length, function, Value::UNDEFINED)
    }

    #[inline(never)]
    fn export_with(&mut self, name: &str, length: u8, function: NativeFn, data: impl Into<Value>) -> &mut Self {
        let name = self.vm.name(name);
        let function = self.vm.new_native_with(name, length, function, data);
        self.property(name, function, Attributes::DATA)
    }

    fn attribute(&mut self, name: &str, data: impl Into<Value>, get: NativeFn, set: Option<NativeFn>) -> &mut Self {
        let (name, data) = (self.vm.name(name), data.into());
        let getter = self.vm.new_native_with(name, 0, get, data).into();
        let setter = set.map_or(Value::UNDEFINED, |set| self.vm.new_native_with(name, 1, set, data).into());
        let property = Property::accessor(self.vm, getter, setter, Attributes::DATA);
        self.vm.put_property(self.object, name.into(), property);
        self
    }

    fn inspected_by(&mut self, function: NativeFn) -> &mut Self {
        let name = self.vm.registered(crate::inspect::CUSTOM);
        self.method(name, 2, function)
    }

    fn absent(&mut self, owner: &str, names: &str) -> &mut Self {
        fn make(vm: &mut Vm, _: Value, args: Args) -> JsResult {
            let (name, prototype) = (vm.native_name(args.callee()), vm.new_object());
            let name = vm.to_string(name).map(|name| vm.intern(name))?;
            let refuse: NativeFn = |vm, _, args| {
                let what = vm.describe(args.data()) + &own_name(vm, args);
                Err(vm.missing(&what))
            };
            let class = vm.new_native_with(name, 0, refuse, args.data());
            vm.make_constructor(class);
            vm.put(class.object(), names::PROTOTYPE, prototype, Attributes::WRITABLE);
            vm.put(prototype, names::CONSTRUCTOR, class, Attributes::METHOD);
            Ok(class.into())
        }
        recipes(self, make, owner, names, Attributes::DATA);
        self
    }

    fn later(&mut self, name: &str, make: NativeFn) -> &mut Self {
        self.lazy(name, make, Attributes::DATA)
    }

    fn borrow(&mut self, module: &str, names: &str, attributes: Attributes) -> &mut Self {
        fn fetch(vm: &mut Vm, _: Value, args: Args) -> JsResult {
            let (module, name) = (vm.to_rust_string(args.data())?, own_name(vm, args));
            vm.builtin_member(&module, &name)
        }
        recipes(self, fetch, module, names, attributes);
        self
    }

    fn forward(&mut self, module: &str, names: &str) -> &mut Self {
        fn call(vm: &mut Vm, _: Value, args: Args) -> JsResult {
            let (module, name) = (vm.to_rust_string(args.data())?, own_name(vm, args));
            vm.call_builtin(&module, &name, &args)
        }
        let module = self.vm.string(module);
        names.split_ascii_whitespace().for_each(|name| _ = self.export_with(name, 0, call, module));
        self
    }

    fn numbers(&mut self, numbers: &[(&str, i32)]) -> &mut Self {
        for &(name, number) in numbers {
            self.data(name, number);
        }
        self
    }
}

/// Lazy members whose values `make` gives. It finds `data` with [`Args::data`].
fn recipes(builder: &mut Builder, make: NativeFn, data: &str, names: &str, attributes: Attributes) {
    let data = builder.vm.string(data);
    for name in names.split_ascii_whitespace() {
        let name = builder.vm.name(name);
        let recipe = builder.vm.new_native_with(name, 0, make, data);
        builder.property(name, recipe, attributes | Attributes::LAZY);
    }
}

/// The number that the running native function was made with.
pub(crate) fn own_number(args: Args) -> usize {
    args.data().as_int().unwrap_or(0) as usize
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
