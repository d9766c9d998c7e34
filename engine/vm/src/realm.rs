//! Realms: a global object, global lexical bindings, and intrinsics that are made at their first use.

use thermos_heap::{Header, Kind, Marker, Object, Value};

use crate::{Attributes, Root, ShapeFlags, Table, Vm};

macro_rules! intrinsics {
    ($($name:ident)*) => {
        /// The built-in objects that the engine refers to, or that are globals.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd)]
        pub enum Intrinsic { $($name),* }

        impl Intrinsic {
            pub const ALL: &[Intrinsic] = &[$(Intrinsic::$name),*];
        }
    };
}

intrinsics! {
    Object ObjectPrototype Function FunctionPrototype Array ArrayPrototype
    ThrowTypeError ArrayPrototypeValues ArrayPrototypeToString ObjectPrototypeToString ErrorStackGetter ErrorStackSetter

    Boolean BooleanPrototype Number NumberPrototype Symbol SymbolPrototype BigInt BigIntPrototype
    Error ErrorPrototype TypeError TypeErrorPrototype RangeError RangeErrorPrototype
    ReferenceError ReferenceErrorPrototype SyntaxError SyntaxErrorPrototype EvalError EvalErrorPrototype
    UriError UriErrorPrototype AggregateError AggregateErrorPrototype SuppressedError SuppressedErrorPrototype
    CallSitePrototype Date DatePrototype Math Reflect Proxy Atomics IsFinite IsNaN ParseFloat ParseInt
    Map MapPrototype Set SetPrototype WeakMap WeakMapPrototype WeakSet WeakSetPrototype
    WeakRef WeakRefPrototype FinalizationRegistry FinalizationRegistryPrototype
    Iterator IteratorPrototype ArrayIteratorPrototype MapIteratorPrototype SetIteratorPrototype
    IteratorHelperPrototype WrapForValidIteratorPrototype

    ArrayBuffer ArrayBufferPrototype SharedArrayBuffer SharedArrayBufferPrototype DataView DataViewPrototype
    TypedArray TypedArrayPrototype Int8Array Int8ArrayPrototype Uint8Array Uint8ArrayPrototype
    Uint8ClampedArray Uint8ClampedArrayPrototype Int16Array Int16ArrayPrototype Uint16Array Uint16ArrayPrototype
    Int32Array Int32ArrayPrototype Uint32Array Uint32ArrayPrototype Float16Array Float16ArrayPrototype
    Float32Array Float32ArrayPrototype Float64Array Float64ArrayPrototype
    BigInt64Array BigInt64ArrayPrototype BigUint64Array BigUint64ArrayPrototype

    String StringPrototype StringIteratorPrototype RegExp RegExpPrototype RegExpStringIteratorPrototype Json
    DecodeUri DecodeUriComponent EncodeUri EncodeUriComponent Escape Unescape

    Promise PromisePrototype Eval GeneratorFunction GeneratorFunctionPrototype GeneratorPrototype
    AsyncFunction AsyncFunctionPrototype AsyncGeneratorFunction AsyncGeneratorFunctionPrototype AsyncGeneratorPrototype
    AsyncIteratorPrototype AsyncFromSyncIteratorPrototype
    DisposableStack DisposableStackPrototype AsyncDisposableStack AsyncDisposableStackPrototype
}

/// What the VM needs from the standard library.
#[derive(Clone, Copy)]
pub struct Library {
    /// Gives a new realm its globals, and fills the prototypes of objects, functions and arrays, which exist.
    pub initialize_realm: fn(&mut Vm),
    /// Makes an intrinsic of the current realm, and passes it to [`Vm::set_intrinsic`] before anything can ask for
    /// it again. It runs no user code.
    pub build: fn(&mut Vm, Intrinsic),
}

/// Machine code runs only in the first realm.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct RealmId(pub u16);

/// The headers of the objects that code makes most often.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Headers {
    /// Of `{}`.
    pub object: Header,
    pub array: Header,
    /// Of a closure that is neither a generator nor async.
    pub function: Header,
}

pub(crate) struct Realm {
    pub(crate) global: Object,
    /// Global `let`, `const` and `class` bindings, by atom. A binding is empty until it is initialised.
    pub(crate) lexicals: Option<Table>,
    intrinsics: [Option<Object>; Intrinsic::ALL.len()],
    headers: Headers,
}

impl Realm {
    pub(crate) fn trace(&self, marker: &mut Marker) {
        self.intrinsics.iter().flatten().chain([&self.global]).for_each(|&object| marker.mark(object));
        self.lexicals.into_iter().for_each(|table| marker.mark(table));
    }

    pub(crate) fn built(&self, intrinsic: Intrinsic) -> Option<Object> {
        self.intrinsics[intrinsic as usize]
    }
}

impl Vm {
    /// Makes a realm with the standard globals. The current realm stays as it is.
    pub fn new_realm(&mut self) -> RealmId {
        let Ok(id) = u16::try_from(self.realms.len()).map(RealmId) else { self.fatal("too many realms") };
        let flags = ShapeFlags::PROTOTYPE | ShapeFlags::FIXED_PROTOTYPE;
        let shape = self.shapes.root(Root { flags, ..Root::new(Kind::Object, 12) });
        let object_prototype = self.allocate_object(Header::new(shape, 0));
        let global = self.new_prototype(Kind::Object, object_prototype);
        self.make_dictionary_for(global, 120);
        let array_prototype = self.new_prototype(Kind::SlowArray, object_prototype);
        let (object, array) = (self.literal_shape(&[]), self.shapes.root(Root::new(Kind::Array, 0)));
        let function = self.shapes.root(Root { flags: ShapeFlags::LAZY_FUNCTION, ..Root::new(Kind::Function, 0) });
        let headers = Headers {
            object: self.header_for(object, Some(object_prototype)),
            array: self.header_for(array, Some(array_prototype)),
            function: self.header_for(function, Some(object_prototype)),
        };
        self.realms.push(Realm { global, lexicals: None, intrinsics: [None; _], headers });
        if id == RealmId::default() {
            self.core.headers = headers;
        }
        self.in_realm(id, |vm| {
            vm.building(|vm| {
                vm.set_intrinsic(Intrinsic::ObjectPrototype, object_prototype);
                vm.set_intrinsic(Intrinsic::ArrayPrototype, array_prototype);
                let function_prototype = vm.new_native("", 0, |_, _, _| Ok(Value::UNDEFINED)).object();
                vm.set_intrinsic(Intrinsic::FunctionPrototype, function_prototype);
                vm.core.headers.function = vm.header_for(function, Some(function_prototype));
                vm.realm_mut().headers = vm.core.headers;
                vm.note_inherited(crate::names::LENGTH);
                (vm.library.initialize_realm)(vm);
            });
        });
        id
    }

    /// An empty object that is a prototype from the start, which saves reshaping it later.
    pub fn new_prototype(&mut self, kind: Kind, parent: Object) -> Object {
        let shape = self.shapes.root(Root { flags: ShapeFlags::PROTOTYPE, ..Root::new(kind, 6) });
        let header = self.header_for(shape, Some(parent));
        self.allocate_object(header)
    }

    #[inline(always)]
    pub fn realm_id(&self) -> RealmId {
        self.core.realm
    }

    #[inline(always)]
    pub(crate) fn realm(&self) -> &Realm {
        &self.realms[usize::from(self.core.realm.0)]
    }

    pub(crate) fn realm_mut(&mut self) -> &mut Realm {
        &mut self.realms[usize::from(self.core.realm.0)]
    }

    pub fn in_realm<R>(&mut self, realm: RealmId, run: impl FnOnce(&mut Vm) -> R) -> R {
        let outer = self.core.realm;
        self.switch_realm(realm);
        let result = run(self);
        self.switch_realm(outer);
        result
    }

    fn switch_realm(&mut self, realm: RealmId) {
        self.core.realm = realm;
        self.core.headers = self.realm().headers;
    }

    #[inline]
    pub fn global(&self) -> Object {
        self.realm().global
    }

    pub(crate) fn is_global_object(&self, object: Object) -> bool {
        self.realms.iter().any(|realm| realm.global == object)
    }

    #[inline]
    pub fn intrinsic(&mut self, intrinsic: Intrinsic) -> Object {
        self.realm().built(intrinsic).unwrap_or_else(|| self.build_intrinsic(intrinsic))
    }

    /// An intrinsic of the current realm, if it has been made.
    pub fn built_intrinsic(&self, intrinsic: Intrinsic) -> Option<Object> {
        self.realm().built(intrinsic)
    }

    /// Whether `value` is this intrinsic of the current realm. It does not make it.
    #[inline]
    pub fn is_intrinsic(&self, value: impl Into<Value>, intrinsic: Intrinsic) -> bool {
        self.realm().built(intrinsic).map(Value::from) == Some(value.into())
    }

    #[cold]
    fn build_intrinsic(&mut self, intrinsic: Intrinsic) -> Object {
        self.building(|vm| (vm.library.build)(vm, intrinsic));
        self.realm().built(intrinsic).unwrap_or_else(|| self.fatal(&format!("the library has no {intrinsic:?}")))
    }

    /// Changes to built-ins blow no fuse while they are being made.
    fn building(&mut self, build: impl FnOnce(&mut Vm)) {
        let outer = std::mem::replace(&mut self.is_building, true);
        build(self);
        self.is_building = outer;
    }

    pub fn set_intrinsic(&mut self, intrinsic: Intrinsic, object: Object) {
        self.realm_mut().intrinsics[intrinsic as usize] = Some(object);
        // Strings inherit from theirs even if no object ever does.
        if crate::fuses::is_fused(intrinsic) || intrinsic == Intrinsic::StringPrototype {
            self.make_prototype(object);
        }
    }

    /// Defines a global whose value is an intrinsic that is made at its first use.
    pub fn define_lazy_global(&mut self, name: &str, intrinsic: Intrinsic) {
        let (name, recipe) = (self.name(name), i32::from(self.core.realm.0) << 16 | intrinsic as i32);
        self.put(self.global(), name, recipe, Attributes::METHOD | Attributes::LAZY);
    }
}
