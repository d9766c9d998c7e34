//! Functions written in Rust: their cells, their arguments, and a builder that installs them.

use thermos_bytecode::{FunctionFlags, FunctionId};
use thermos_heap::{Closure, Header, Kind, Object, Storage, Value, WORD};

use crate::{Atom, Attributes, Intrinsic, JsResult, Known, Property, RealmId, Vm, names};

/// It gets the receiver, which is undefined under `new`.
pub type NativeFn = fn(&mut Vm, Value, Args) -> JsResult;

const NAME: usize = Closure::SIZE;
const TARGET: usize = Closure::SIZE + WORD;
const SIZE: usize = Closure::SIZE + 2 * WORD;

/// What a native function's cell says in place of a pointer to its code.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Target {
    distance: i32,
    pub(crate) realm: RealmId,
    pub(crate) length: u8,
    /// Keeps the word from looking like an address.
    tag: u8,
}

fn anchor(_: &mut Vm, _: Value, _: Args) -> JsResult {
    Ok(Value::UNDEFINED)
}

static ANCHOR: NativeFn = anchor;

impl Target {
    #[inline(always)]
    pub(crate) fn of(native: Closure) -> Target {
        debug_assert!(native.is_native());
        // SAFETY: every native function has this field.
        unsafe { native.object().cell().read(TARGET) }
    }

    #[inline(always)]
    pub(crate) fn function(self) -> NativeFn {
        // SAFETY: `allocate_native` took the distance from a function of this type.
        unsafe { std::mem::transmute((ANCHOR as usize).wrapping_add_signed(self.distance as isize)) }
    }
}

/// A call to a native function that is in progress.
pub(crate) struct NativeCall<'a> {
    pub(crate) outer: *const NativeCall<'static>,
    pub(crate) callee: Closure,
    pub(crate) new_target: Value,
    pub(crate) values: &'a [Value],
}

/// The arguments of a native function. It dereferences to the slice of them.
#[derive(Clone, Copy)]
pub struct Args<'a>(pub(crate) &'a NativeCall<'a>);

impl<'a> Args<'a> {
    /// Undefined past the last.
    #[inline(always)]
    pub fn get(self, index: usize) -> Value {
        self.0.values.get(index).copied().unwrap_or(Value::UNDEFINED)
    }

    /// Those from `index` on.
    #[inline]
    pub fn from(self, index: usize) -> &'a [Value] {
        self.0.values.get(index..).unwrap_or_default()
    }

    pub fn callee(self) -> Closure {
        self.0.callee
    }

    /// `None` unless the function was called by `new`.
    #[inline]
    pub fn new_target(self) -> Option<Object> {
        self.0.new_target.as_object()
    }

    /// What [`Vm::new_native_with`] was given.
    #[inline]
    pub fn data(self) -> Value {
        self.0.callee.scope()
    }

    /// The data, if it is a record from [`Vm::storage_from`].
    #[inline]
    pub fn record(self) -> Storage {
        Storage::from_value(self.data()).expect("the function was made with a record")
    }
}

impl std::ops::Deref for Args<'_> {
    type Target = [Value];

    #[inline(always)]
    fn deref(&self) -> &[Value] {
        self.0.values
    }
}

impl Vm {
    pub fn new_native(&mut self, name: &str, length: u8, function: NativeFn) -> Closure {
        let name = self.name(name);
        self.new_native_with(name, length, function, Value::UNDEFINED)
    }

    /// A native function that carries a value, which it reads with [`Args::data`].
    #[inline]
    pub fn new_native_with(&mut self, name: Atom, length: u8, function: NativeFn, data: impl Into<Value>) -> Closure {
        let native = self.allocate_native(self.core.headers.function, length, function, data.into());
        // SAFETY: the cell is fresh, and has this field.
        unsafe { native.object().cell().write(NAME, self.atoms.string(name)) };
        native
    }

    /// A callable of any kind, with the name "". A [`Kind::CallableProxy`] has fields 4 and 5 to itself.
    #[inline]
    pub fn allocate_native(&mut self, header: Header, length: u8, function: NativeFn, data: Value) -> Closure {
        let cell = self.allocate(self.shapes.get(header.shape()).object_size().max(SIZE));
        let distance = (function as usize).wrapping_sub(ANCHOR as usize) as isize;
        let distance = i32::try_from(distance).expect("native functions are linked with the engine");
        assert!(header.shape().kind() >= Kind::Function);
        // SAFETY: the cell is fresh, and has these fields.
        unsafe {
            cell.write(
                Closure::IDENTITY,
                Closure::pack_identity(FunctionId(Known::Other as u32), FunctionFlags::NATIVE),
            );
            cell.write(Closure::SCOPE, data);
            cell.write(NAME, self.empty_string());
            cell.write(TARGET, Target { distance, realm: self.realm_id(), length, tag: 0xff });
            Value::from(Object::initialize(cell, header)).as_callable().expect("checked above")
        }
    }

    /// Lets a native function be called by `new`.
    pub fn make_constructor(&self, native: Closure) {
        assert!(native.is_native());
        let identity =
            native.identity() | u32::from((FunctionFlags::CONSTRUCTOR | FunctionFlags::TAKES_NEW_TARGET).bits());
        // SAFETY: every callable has this field.
        unsafe { native.object().cell().write(Closure::IDENTITY, identity) }
    }

    /// Gives a native function the number by which compilers and fast paths know it.
    pub fn make_known(&mut self, native: Closure, known: Known) {
        if self.realm_id() == RealmId::default() {
            self.inlined_natives[known as usize] = known.has_callback_loop().then_some(native);
            let identity = Closure::pack_identity(FunctionId(known as u32), native.flags());
            // SAFETY: every callable has this field.
            unsafe { native.object().cell().write(Closure::IDENTITY, identity) }
        }
    }

    /// The name that a native function was made with.
    pub fn native_name(&self, native: Closure) -> Value {
        assert!(native.is_native());
        // SAFETY: checked above.
        unsafe { native.object().cell().read(NAME) }
    }

    /// Starts adding built-in properties to an object.
    pub fn on(&mut self, object: Object) -> Builder<'_> {
        Builder { vm: self, object }
    }

    /// Makes an intrinsic that is a plain object, such as `Math` or the prototype of an iterator.
    pub fn define_object(&mut self, intrinsic: Intrinsic, parent: Intrinsic) -> Builder<'_> {
        let parent = self.intrinsic(parent);
        let object = self.new_prototype(Kind::Object, parent);
        self.set_intrinsic(intrinsic, object);
        self.on(object)
    }

    /// Makes an intrinsic that is a function.
    pub fn define_function(&mut self, intrinsic: Intrinsic, name: &str, length: u8, function: NativeFn) -> Closure {
        let native = self.new_native(name, length, function);
        self.set_intrinsic(intrinsic, native.object());
        native
    }

    /// A native constructor and `prototype`, linked to each other.
    pub fn new_class(&mut self, name: &str, length: u8, function: NativeFn, prototype: Object) -> Object {
        let constructor = self.new_native(name, length, function);
        self.make_constructor(constructor);
        self.put(constructor.object(), names::PROTOTYPE, prototype, Attributes::empty());
        self.put(prototype, names::CONSTRUCTOR, constructor, Attributes::METHOD);
        constructor.object()
    }

    /// Makes an intrinsic constructor, and the intrinsic after it in [`Intrinsic`] as its prototype unless that
    /// exists. With a `parent` constructor, each inherits from its counterpart. Gives the two.
    pub fn define_class(
        &mut self,
        class: Intrinsic,
        parent: Option<Intrinsic>,
        name: &str,
        length: u8,
        function: NativeFn,
    ) -> (Object, Object) {
        let prototype_of = |class: Intrinsic| Intrinsic::ALL[class as usize + 1];
        let prototype = self.realm().built(prototype_of(class)).unwrap_or_else(|| {
            self.define_object(prototype_of(class), prototype_of(parent.unwrap_or(Intrinsic::Object))).object
        });
        let constructor = self.new_class(name, length, function, prototype);
        if let Some(parent) = parent.map(|parent| self.intrinsic(parent)) {
            self.set_prototype_field(constructor, Some(parent));
        }
        self.set_intrinsic(class, constructor);
        (constructor, prototype)
    }
}

/// The name of a built-in property: a string, or a well-known symbol from [`names`].
pub trait BuiltinName: Copy {
    fn atom(self, vm: &mut Vm) -> Atom;
}

impl BuiltinName for &str {
    fn atom(self, vm: &mut Vm) -> Atom {
        vm.name(self)
    }
}

impl BuiltinName for Atom {
    fn atom(self, _: &mut Vm) -> Atom {
        self
    }
}

/// Adds properties with the attributes that built-ins have. Its methods are not inlined, to keep start-up code small.
pub struct Builder<'v> {
    pub vm: &'v mut Vm,
    pub object: Object,
}

impl Builder<'_> {
    #[inline(never)]
    fn function(&mut self, prefix: &str, key: Atom, length: u8, function: NativeFn) -> Closure {
        let name = match self.vm.atoms.identity(key) {
            Some((description, true)) => self.vm.name(&format!("{prefix}[{description}]")),
            Some((name, _)) if !prefix.is_empty() => self.vm.name(&format!("{prefix}{name}")),
            _ => key,
        };
        self.vm.new_native_with(name, length, function, Value::UNDEFINED)
    }

    #[inline(never)]
    pub fn property(&mut self, name: impl BuiltinName, value: impl Into<Value>, attributes: Attributes) -> &mut Self {
        let name = name.atom(self.vm);
        self.vm.put(self.object, name, value, attributes);
        self
    }

    pub fn method(&mut self, name: impl BuiltinName, length: u8, function: NativeFn) -> &mut Self {
        self.known_method(name, length, function, Known::Other)
    }

    /// A method for which compilers and fast paths have their own code.
    #[inline(never)]
    pub fn known_method(&mut self, name: impl BuiltinName, length: u8, function: NativeFn, known: Known) -> &mut Self {
        let name = name.atom(self.vm);
        let method = self.function("", name, length, function);
        self.vm.make_known(method, known);
        self.property(name, method, Attributes::METHOD)
    }

    /// Gives the value of an earlier property another name too.
    pub fn alias(&mut self, name: impl BuiltinName, of: impl BuiltinName) -> &mut Self {
        let of = of.atom(self.vm);
        let value = self.vm.named_slot(self.object, of).expect("the property was added before").value();
        self.property(name, value, Attributes::METHOD)
    }

    pub fn getter(&mut self, name: impl BuiltinName, getter: NativeFn) -> &mut Self {
        self.accessor(name, getter, None)
    }

    /// A getter for which compilers have their own code.
    pub fn known_getter(&mut self, name: impl BuiltinName, getter: NativeFn, known: Known) -> &mut Self {
        let name = name.atom(self.vm);
        self.getter(name, getter);
        let added = self.vm.named_slot(self.object, name).and_then(|slot| slot.property().getter().as_callable());
        self.vm.make_known(added.expect("the getter was just added"), known);
        self
    }

    #[inline(never)]
    pub fn accessor(&mut self, name: impl BuiltinName, getter: NativeFn, setter: Option<NativeFn>) -> &mut Self {
        let name = name.atom(self.vm);
        let getter = self.function("get ", name, 0, getter).into();
        let setter = setter.map_or(Value::UNDEFINED, |setter| self.function("set ", name, 1, setter).into());
        let property = Property::accessor(self.vm, getter, setter, Attributes::CONFIGURABLE);
        self.vm.put_property(self.object, name.into(), property);
        self
    }

    /// A data property whose value `make` gives at its first use. The object becomes a dictionary.
    pub fn lazy(&mut self, name: impl BuiltinName, make: NativeFn, attributes: Attributes) -> &mut Self {
        let name = name.atom(self.vm);
        let recipe = self.function("", name, 0, make);
        self.property(name, recipe, attributes | Attributes::LAZY)
    }

    pub fn constant(&mut self, name: impl BuiltinName, value: impl Into<Value>) -> &mut Self {
        self.property(name, value, Attributes::empty())
    }

    /// `Symbol.toStringTag`
    pub fn tag(&mut self, tag: &str) -> &mut Self {
        let tag = self.vm.name(tag);
        self.property(names::TO_STRING_TAG, self.vm.atoms.string(tag), Attributes::CONFIGURABLE)
    }

    /// `get [Symbol.species]`
    pub fn species(&mut self) -> &mut Self {
        self.getter(names::SPECIES, |_, this, _| Ok(this))
    }
}
