//! Function objects: closures, their lazily made properties, bound functions, and arguments objects.

use thermos_bytecode::{Collect, FunctionFlags, FunctionId};
use thermos_heap::{Closure, Header, Kind, Object, ShapeWord, Storage, Value, WORD};

use crate::native::Target;
use crate::{Args, Attributes, Intrinsic, JsResult, Known, Property, RealmId, Root, ShapeEntry, ShapeFlags, Vm, names};

/// Instances get this much room beyond what their constructors' text fills, unless a profile says how much.
const INSTANCE_SLACK: usize = 4;

impl Vm {
    #[inline]
    pub fn new_closure(&mut self, function: FunctionId, flags: FunctionFlags, scope: Value) -> Closure {
        let mut header = self.core.headers.function;
        if flags.intersects(FunctionFlags::GENERATOR | FunctionFlags::ASYNC) {
            let prototype = self.intrinsic(
                match (flags.contains(FunctionFlags::ASYNC), flags.contains(FunctionFlags::GENERATOR)) {
                    (true, true) => Intrinsic::AsyncGeneratorFunctionPrototype,
                    (true, false) => Intrinsic::AsyncFunctionPrototype,
                    (false, _) => Intrinsic::GeneratorFunctionPrototype,
                },
            );
            header = self.header_for(header.shape(), Some(prototype));
        }
        let cell = self.allocate(Closure::SIZE);
        // SAFETY: the cell is fresh, and with these fields it is a closure.
        unsafe {
            cell.write(Closure::IDENTITY, Closure::pack_identity(function, flags));
            cell.write(Closure::SCOPE, scope);
            Value::from(Object::initialize(cell, header)).as_callable().unwrap_unchecked()
        }
    }

    /// Makes `length`, `name` and `prototype`, if `object` is a function that still lacks them. A class gets its
    /// `prototype` from its own definition.
    #[inline]
    pub fn materialize(&mut self, object: Object) {
        if object.kind() == Kind::Function && self.shape_flags(object).contains(ShapeFlags::LAZY_FUNCTION) {
            self.materialize_function(object);
        }
    }

    fn materialize_function(&mut self, object: Object) {
        let function = Value::from(object).as_callable().expect("the kind is a function");
        let (length, name) = self.initial_length_and_name(function);
        let prototype = self.in_realm(self.realm_of(function), |vm| vm.default_prototype_property(function));
        let values = [length.into(), name, prototype.into()];
        self.give_function_properties(object, &values[..2 + usize::from(prototype.is_some())]);
    }

    /// A bound function is left without them only if its target was, and is not bound itself.
    fn initial_length_and_name(&mut self, function: Closure) -> (u32, Value) {
        if let Some(target) = self.bound_target(function).and_then(Value::as_callable) {
            let bound = Storage::from_value(function.scope()).map_or(0, |record| record.length() - 2);
            let (length, name) = self.initial_length_and_name(target);
            let name = name.as_string().and_then(|name| self.concat(self.atoms.string(names::BOUND_PREFIX), name).ok());
            (length.saturating_sub(bound as u32), name.unwrap_or(self.empty_string()).into())
        } else if function.is_native() {
            (Target::of(function).length.into(), self.native_name(function))
        } else {
            let header = self.function_header(function.function());
            (header.length, self.atom_value(header.name))
        }
    }

    /// Gives a function that has no properties yet its `length`, its `name` and, with a third value, its `prototype`.
    pub fn give_function_properties(&mut self, object: Object, values: &[Value]) {
        assert!(self.shape_flags(object).contains(ShapeFlags::LAZY_FUNCTION));
        let shape = self.function_shapes[values.len() - 2].unwrap_or_else(|| self.function_shape(values.len()));
        self.set_shape(object, shape);
        self.fill_properties(object, values);
    }

    #[cold]
    fn function_shape(&mut self, count: usize) -> ShapeWord {
        let entries = [
            ShapeEntry::new(names::LENGTH, Attributes::CONFIGURABLE),
            ShapeEntry::new(names::NAME, Attributes::CONFIGURABLE),
            ShapeEntry::new(names::PROTOTYPE, Attributes::WRITABLE),
        ];
        let root = self.shapes.root(Root::new(Kind::Function, 0));
        let shape = self.shapes.extend(root, entries[..count].iter().copied());
        *self.function_shapes[count - 2].insert(self.shapes.pin(shape))
    }

    fn default_prototype_property(&mut self, function: Closure) -> Option<Object> {
        let flags = function.flags();
        if flags.contains(FunctionFlags::GENERATOR) {
            let is_async = flags.contains(FunctionFlags::ASYNC);
            let parent = self.intrinsic(if is_async {
                Intrinsic::AsyncGeneratorPrototype
            } else {
                Intrinsic::GeneratorPrototype
            });
            return Some(self.new_object_of(Kind::Object, Some(parent)));
        }
        (function.is_constructor() && !flags.intersects(FunctionFlags::CLASS | FunctionFlags::NATIVE)).then(|| {
            let prototype = self.new_object();
            self.put(prototype, names::CONSTRUCTOR, function, Attributes::METHOD);
            prototype
        })
    }

    /// The realm that the function's own code belongs to.
    #[inline]
    pub fn realm_of(&self, function: Closure) -> RealmId {
        match function.is_native() {
            _ if self.realms.len() == 1 => RealmId::default(),
            true => Target::of(function).realm,
            false => self.source_of(function.function()).realm,
        }
    }

    /// <https://tc39.es/ecma262/#sec-getfunctionrealm>. A proxy has its target in field 4, or null once revoked.
    pub fn function_realm(&mut self, mut function: Closure) -> JsResult<RealmId> {
        loop {
            let inner = match function.object().kind() {
                Kind::CallableProxy => function.object().field(4),
                _ => match self.bound_target(function) {
                    Some(target) => target,
                    None => return Ok(self.realm_of(function)),
                },
            };
            function =
                inner.as_callable().ok_or_else(|| self.type_error("Cannot use a proxy that has been revoked"))?;
        }
    }

    /// Gets `prototype`, and notes it in the closure if it cannot change unannounced.
    pub(crate) fn prototype_property(&mut self, function: Closure) -> JsResult {
        // SAFETY: the property keeps the object alive, and a change to it clears the field.
        if let Some(prototype) = unsafe { self.heap.expand(function.instance_prototype()) } {
            return Ok(prototype.into());
        }
        let object = function.object();
        let own = (object.kind() == Kind::Function).then(|| self.named_slot(object, names::PROTOTYPE)).flatten();
        let Some(prototype) = own.and_then(|slot| slot.value().as_object()) else {
            return self.get(object, names::PROTOTYPE);
        };
        if self.bound_target(function).is_none() {
            let compressed = self.header_for(ShapeWord(0), Some(prototype)).prototype();
            // SAFETY: every callable has this field.
            unsafe { object.cell().write(Closure::INSTANCE_PROTOTYPE, compressed) };
        }
        Ok(prototype.into())
    }

    /// <https://tc39.es/ecma262/#sec-getprototypefromconstructor>. With no `new_target` it is the default.
    #[inline]
    pub fn prototype_from_constructor(&mut self, new_target: Option<Object>, default: Intrinsic) -> JsResult<Object> {
        let Some(constructor) = new_target.and_then(|object| Value::from(object).as_callable()) else {
            return Ok(self.intrinsic(default));
        };
        if let Some(prototype) = self.prototype_property(constructor)?.as_object() {
            return Ok(prototype);
        }
        let realm = self.function_realm(constructor)?;
        Ok(self.in_realm(realm, |vm| vm.intrinsic(default)))
    }

    /// <https://tc39.es/ecma262/#sec-ordinarycreatefromconstructor>
    pub fn new_from_constructor(
        &mut self,
        new_target: Option<Object>,
        kind: Kind,
        default: Intrinsic,
    ) -> JsResult<Object> {
        let prototype = self.prototype_from_constructor(new_target, default)?;
        Ok(self.new_object_of(kind, Some(prototype)))
    }

    /// The `this` of a base constructor written in JavaScript.
    #[inline]
    pub fn new_instance(&mut self, new_target: Closure) -> JsResult<Object> {
        if new_target.instance_prototype() == 0 || new_target.is_native() {
            let prototype = self.prototype_from_constructor(Some(new_target.object()), Intrinsic::ObjectPrototype)?;
            if new_target.instance_prototype() == 0 || new_target.is_native() {
                return Ok(self.new_object_of(Kind::Object, Some(prototype)));
            }
        }
        let shape = match self.existing_code(new_target.function()).map(|code| code.instance_shape.get()) {
            Some(shape) if shape != ShapeWord(0) => shape,
            _ => self.instance_shape(new_target),
        };
        Ok(self.allocate_object(Header::new(shape, new_target.instance_prototype())))
    }

    fn instance_shape(&mut self, constructor: Closure) -> ShapeWord {
        let origin = constructor.function();
        let shape = self.shapes.instance_root(origin).unwrap_or_else(|| {
            let mut expected = INSTANCE_SLACK;
            let mut class = Some(constructor);
            while let Some(current) = class.filter(|class| !class.is_native() && expected < Root::MAX_INLINE) {
                expected += usize::from(self.code(current.function()).body.this_property_count);
                class = Value::from(current.object().prototype(&self.heap)).as_callable();
            }
            self.shapes.root(Root { origin, ..Root::new(Kind::Object, expected) })
        });
        self.existing_code(origin).inspect(|code| code.instance_shape.set(shape));
        shape
    }

    /// <https://tc39.es/ecma262/#sec-boundfunctioncreate>. The caller gives it a `length` and a `name`, unless
    /// they follow from the target's first ones.
    pub fn new_bound_function(&mut self, target: Closure, this: Value, arguments: &[Value]) -> JsResult<Closure> {
        let prototype = self.get_prototype_of(target.object())?;
        let record = self.new_storage(2 + arguments.len());
        for (index, &value) in [target.into(), this].iter().chain(arguments).enumerate() {
            record.set(&self.heap, index, value);
        }
        let header = self.header_for(self.core.headers.function.shape(), prototype);
        let bound = self.allocate_native(header, 0, call_bound, record.into());
        let identity = Closure::pack_identity(FunctionId(Known::Bound as u32), bound.flags());
        // SAFETY: every callable has this field.
        unsafe { bound.object().cell().write(Closure::IDENTITY, identity) };
        if target.is_constructor() {
            self.make_constructor(bound);
        }
        Ok(bound)
    }

    pub fn bound_target(&self, function: Closure) -> Option<Value> {
        Storage::from_value(function.scope()).filter(|_| Known::Bound.is(function.into())).map(|record| record.get(0))
    }

    /// What a call leaves in the register after the parameters.
    pub(crate) fn collect(&mut self, collect: Collect, callee: Value, parameters: usize, arguments: &[Value]) -> Value {
        let (strict, pair) = match collect {
            Collect::Nothing => return Value::UNDEFINED,
            Collect::Rest => return self.new_array(arguments.get(parameters..).unwrap_or_default()).into(),
            Collect::StrictArguments => (true, self.poisoned_accessor()),
            Collect::SloppyArguments => (false, callee),
        };
        let iterator = self.intrinsic(Intrinsic::ArrayPrototypeValues);
        let shape = self.arguments_shapes[usize::from(strict)].unwrap_or_else(|| self.arguments_shape(strict));
        let elements = self.storage_from(arguments);
        let object = self.allocate_object(Header::new(shape, self.core.headers.object.prototype()));
        // SAFETY: the object is fresh, and its shape has these three properties inline.
        unsafe {
            object.cell().write(Object::ELEMENTS, self.heap.compress(elements.cell().address()));
            object.cell().write(Object::FIELDS, [arguments.len().into(), pair, Value::from(iterator)]);
        }
        object.into()
    }

    /// The elements of an array or an arguments object, if reading them one by one would give just these, and a call
    /// can take them all.
    #[inline]
    pub fn packed_elements<'a>(&self, value: Value) -> Option<&'a [Value]> {
        let object = value.as_object()?;
        let elements = self.live_elements(object);
        let is_whole = object.kind() == Kind::Array
            // SAFETY: these shapes start with `length`, inline.
            || self.arguments_shapes.contains(&Some(object.shape())) && unsafe { object.cell().read::<Value>(Object::FIELDS) } == elements.len().into();
        (is_whole && elements.len() <= crate::layout::MAX_ARGUMENTS && !elements.contains(&Value::EMPTY))
            .then_some(elements)
    }

    /// The getter and setter of a strict `arguments.callee`. The function that throws keeps the pair as its data.
    fn poisoned_accessor(&mut self) -> Value {
        let thrower = self.intrinsic(Intrinsic::ThrowTypeError);
        if thrower.field(1).is_undefined() {
            let pair = Property::accessor(self, thrower.into(), thrower.into(), Attributes::empty());
            thrower.set_field(&self.heap, 1, pair.value);
        }
        thrower.field(1)
    }

    fn arguments_shape(&mut self, strict: bool) -> ShapeWord {
        const { assert!(Kind::Arguments.field_count() * WORD == 0) };
        let callee = if strict { Attributes::ACCESSOR } else { Attributes::METHOD };
        let entries =
            [(names::LENGTH, Attributes::METHOD), (names::CALLEE, callee), (names::ITERATOR, Attributes::METHOD)];
        let root = self.shapes.root(Root::new(Kind::Arguments, entries.len()));
        let shape = self.shapes.extend(root, entries.map(|(name, attributes)| ShapeEntry::new(name, attributes)));
        *self.arguments_shapes[usize::from(strict)].insert(self.shapes.pin(shape))
    }
}

fn call_bound(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let (&[target, this], bound) = args.record().values().split_first_chunk().expect("the record starts with both");
    // The record and the caller keep these alive.
    let mut joined = smallvec::SmallVec::<[Value; 8]>::new();
    if !bound.is_empty() {
        joined.extend(bound.iter().chain(args.iter()).copied());
    }
    let arguments = if bound.is_empty() { &*args } else { &*joined };
    match args.new_target() {
        None => vm.call(target, this, arguments),
        Some(new_target) if new_target == args.callee().object() => vm.construct(target, arguments).map(Value::from),
        Some(new_target) => vm.construct_as(target, arguments, new_target.into()).map(Value::from),
    }
}
