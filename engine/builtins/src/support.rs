//! What most built-ins import, and the small steps that many of them share.

pub use thermos_vm::{
    Args, Atom, Attributes, Builder, Closure, Descriptor, Fuse, Intrinsic, JsResult, JsString, Key, Kind, Known, List,
    MAX_SAFE_INTEGER, Object, Part, Property, StringBuilder, Text, Throw, Value, Vm, names,
};

/// The field of a native function that [`Args::data`] reads.
pub const NATIVE_DATA: usize = 1;

/// An argument that must be callable.
#[inline]
pub fn callback(vm: &mut Vm, value: Value) -> JsResult<Closure> {
    value.as_callable().ok_or_else(|| not_a_callback(vm, value))
}

#[cold]
fn not_a_callback(vm: &mut Vm, value: Value) -> Throw {
    let kind = vm.atom_text(Vm::type_name(value));
    let subject = match value.as_cell().map(|cell| cell.kind()) {
        Some(Kind::String) => format!("{kind} \"{}\"", vm.describe(value)),
        None if !value.is_undefined() => format!("{kind} {}", vm.describe(value)),
        _ => kind,
    };
    vm.type_error(&format!("{subject} is not a function"))
}

/// A TypeError whose message has a description of `value` in place of `{}`.
#[cold]
pub fn type_error_with(vm: &mut Vm, template: &str, value: impl Into<Value>) -> Throw {
    let description = vm.describe(value.into());
    vm.type_error(&template.replace("{}", &description))
}

/// The same for a RangeError.
#[cold]
pub fn range_error_with(vm: &mut Vm, template: &str, value: impl Into<Value>) -> Throw {
    let description = vm.describe(value.into());
    vm.range_error(&template.replace("{}", &description))
}

/// A TypeError whose message has the running function's name in place of `{}`.
#[cold]
pub fn type_error_in(vm: &mut Vm, template: &str, args: Args) -> Throw {
    type_error_with(vm, template, vm.native_name(args.callee()))
}

/// The receiver of a method of `class`, if it is of this kind.
#[inline(always)]
pub fn receiver(vm: &mut Vm, this: Value, args: Args, kind: Kind, class: &str) -> JsResult<Object> {
    this.as_kind(kind).ok_or_else(|| wrong_receiver(vm, this, args, class))
}

#[cold]
pub fn wrong_receiver(vm: &mut Vm, this: Value, args: Args, class: &str) -> Throw {
    let name = vm.describe(vm.native_name(args.callee()));
    let method = match name.strip_prefix("get ") {
        Some(name) => format!("get {class}.prototype.{name}"),
        None => format!("{class}.prototype.{name}"),
    };
    vm.incompatible_receiver(this, &method)
}

/// The `new.target` of a constructor that cannot be called.
#[inline]
pub fn require_new(vm: &mut Vm, args: Args) -> JsResult<Option<Object>> {
    args.new_target().map(Some).ok_or_else(|| type_error_in(vm, "Constructor {} requires 'new'", args))
}

/// The primitive that is the receiver, or that a wrapper of this kind holds.
#[inline]
pub fn unwrap_primitive(this: Value, wrapper: Kind) -> Value {
    this.as_kind(wrapper).map_or(this, |object| object.field(0))
}

/// The result of a primitive's constructor: the primitive for a call, and a wrapper under `new`.
#[inline]
pub fn wrap_if_new(vm: &mut Vm, args: Args, primitive: Value, kind: Kind, prototype: Intrinsic) -> JsResult {
    if args.new_target().is_none() {
        return Ok(primitive);
    }
    let wrapper = vm.new_from_constructor(args.new_target(), kind, prototype)?;
    wrapper.set_field(&vm.heap, 0, primitive);
    Ok(wrapper.into())
}

/// The result of `next` for what a stepper gave.
#[inline]
pub fn step_result(vm: &mut Vm, step: Option<Value>) -> JsResult {
    Ok(vm.new_iterator_result(step.unwrap_or(Value::UNDEFINED), step.is_none()).into())
}

/// `object[name]`, for a name that has no place in [`names`].
pub fn get_by_name(vm: &mut Vm, object: Object, name: &str) -> JsResult {
    let name = vm.name(name);
    vm.get(object, name)
}

/// The key and the value of an item that an iterable of entries gave.
#[inline]
pub fn split_entry(vm: &mut Vm, item: Value) -> JsResult<(Value, Value)> {
    let entry =
        item.as_object().ok_or_else(|| type_error_with(vm, "Iterator value {} is not an entry object", item))?;
    Ok((vm.get(entry, Key::Index(0))?, vm.get(entry, Key::Index(1))?))
}

/// Makes the prototype of a wrapper class, which is itself a wrapper of `primitive`.
pub fn define_wrapper_prototype(vm: &mut Vm, intrinsic: Intrinsic, kind: Kind, primitive: Value) {
    let parent = vm.intrinsic(Intrinsic::ObjectPrototype);
    let prototype = vm.new_prototype(kind, parent);
    prototype.set_field(&vm.heap, 0, primitive);
    vm.set_intrinsic(intrinsic, prototype);
}

/// <https://tc39.es/ecma262/#sec-getoptionsobject>
pub fn options_object(vm: &mut Vm, value: Value) -> JsResult<Object> {
    match value.as_object() {
        None if value.is_undefined() => Ok(vm.new_object_of(Kind::Object, None)),
        options => options.ok_or_else(|| type_error_with(vm, "The options must be an object: {}", value)),
    }
}

/// What a string stands for among `choices`. Undefined is the first.
pub fn choose<T: Copy>(vm: &mut Vm, value: Value, choices: &[(&str, T)]) -> JsResult<T> {
    let text = value.as_string().map(|string| vm.text(string));
    let chosen = choices.iter().find(|(name, _)| value.is_undefined() || text == Some(Text::Latin1(name.as_bytes())));
    chosen.map(|&(_, meaning)| meaning).ok_or_else(|| type_error_with(vm, "Invalid option: {}", value))
}

/// [`choose`] for a property of an options object.
pub fn choice<T: Copy>(vm: &mut Vm, options: Object, name: &str, choices: &[(&str, T)]) -> JsResult<T> {
    get_by_name(vm, options, name).and_then(|value| choose(vm, value, choices))
}
