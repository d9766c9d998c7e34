//! `Object.prototype`.

use thermos_vm::ShapeFlags;

use crate::support::*;

pub fn fill(prototype: &mut Builder) {
    prototype
        .method("__defineGetter__", 2, define_accessor::<true>)
        .method("__defineSetter__", 2, define_accessor::<false>)
        .known_method("hasOwnProperty", 1, has_own_property, Known::ObjectHasOwnProperty)
        .method("__lookupGetter__", 1, |vm, this, args| look_up_accessor(vm, this, args, Property::getter))
        .method("__lookupSetter__", 1, |vm, this, args| look_up_accessor(vm, this, args, Property::setter))
        .method("isPrototypeOf", 1, is_prototype_of)
        .method("propertyIsEnumerable", 1, |vm, this, args| {
            let (key, object) = (vm.to_key(args.get(0))?, vm.to_object(this)?);
            Ok(vm.get_own_property(object, key)?.is_some_and(Property::is_enumerable).into())
        })
        .method(names::TO_STRING, 0, to_string)
        .method(names::VALUE_OF, 0, |vm, this, _| vm.to_object(this).map(Value::from))
        .accessor(names::PROTO, get_prototype, Some(set_prototype))
        .method("toLocaleString", 0, |vm, this, _| vm.invoke(this, names::TO_STRING, &[]));
    crate::globals::remember(prototype, names::TO_STRING, Intrinsic::ObjectPrototypeToString);
}

fn has_own_property(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (key, object) = (vm.to_key(args.get(0))?, vm.to_object(this)?);
    if object.kind() == Kind::Object {
        return Ok(vm.own_slot(object, key).is_some().into());
    }
    vm.has_own_property(object, key).map(Value::from)
}

fn is_prototype_of(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let Some(mut link) = args.get(0).as_object() else { return Ok(Value::FALSE) };
    let object = vm.to_object(this)?;
    while let Some(prototype) = vm.get_prototype_of(link)? {
        if prototype == object {
            return Ok(Value::TRUE);
        }
        link = prototype;
    }
    Ok(Value::FALSE)
}

fn define_accessor<const GETTER: bool>(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (object, function) = (vm.to_object(this)?, args.get(1));
    if !function.is_callable() {
        return Err(type_error_in(vm, "Object.prototype.{}: Expecting function", args));
    }
    let (key, get, set) = (vm.to_key(args.get(0))?, GETTER.then_some(function), (!GETTER).then_some(function));
    let descriptor = Descriptor { get, set, enumerable: Some(true), configurable: Some(true), ..Descriptor::default() };
    vm.define_or_throw(object, key, &descriptor).map(|()| Value::UNDEFINED)
}

fn look_up_accessor(vm: &mut Vm, this: Value, args: Args, half: fn(Property) -> Value) -> JsResult {
    let (mut link, key) = (Some(vm.to_object(this)?), vm.to_key(args.get(0))?);
    while let Some(object) = link {
        if let Some(property) = vm.get_own_property(object, key)? {
            return Ok(if property.is_accessor() { half(property) } else { Value::UNDEFINED });
        }
        link = vm.get_prototype_of(object)?;
    }
    Ok(Value::UNDEFINED)
}

pub fn get_prototype(vm: &mut Vm, this: Value, _: Args) -> JsResult {
    let object = vm.to_object(this)?;
    vm.get_prototype_of(object).map(Value::from)
}

fn set_prototype(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    if this.is_nullish() {
        return Err(vm.type_error("set Object.prototype.__proto__ called on null or undefined"));
    }
    if let Some(object) = this.as_object().filter(|_| args.get(0).is_object() || args.get(0).is_null()) {
        set_or_throw(vm, object, args.get(0).as_object())?;
    }
    Ok(Value::UNDEFINED)
}

pub fn set_or_throw(vm: &mut Vm, object: Object, prototype: Option<Object>) -> JsResult<()> {
    if vm.set_prototype_of(object, prototype)? {
        return Ok(());
    }
    let template = match vm.shape_flags(object) {
        _ if object.kind().is_proxy() => "'setPrototypeOf' on proxy: trap returned falsish for property 'undefined'",
        flags if flags.contains(ShapeFlags::FIXED_PROTOTYPE) => {
            "Immutable prototype object 'Object.prototype' cannot have their prototype set"
        }
        flags if flags.contains(ShapeFlags::NOT_EXTENSIBLE) => "{} is not extensible",
        _ => "Cyclic __proto__ value",
    };
    Err(type_error_with(vm, template, object))
}

/// <https://tc39.es/ecma262/#sec-object.prototype.tostring>
fn to_string(vm: &mut Vm, this: Value, _: Args) -> JsResult {
    let built_in = match this.as_cell().map(|cell| cell.kind()) {
        None if this.is_undefined() => names::TAGGED_UNDEFINED,
        None if this.is_null() => names::TAGGED_NULL,
        None if this.is_bool() => names::TAGGED_BOOLEAN,
        None | Some(Kind::NumberObject) => names::TAGGED_NUMBER,
        _ if crate::array::is_array(vm, this)? => names::TAGGED_ARRAY,
        Some(Kind::String | Kind::StringObject) => names::TAGGED_STRING,
        Some(Kind::Arguments | Kind::MappedArguments) => names::TAGGED_ARGUMENTS,
        Some(Kind::Function | Kind::CallableProxy) => names::TAGGED_FUNCTION,
        Some(Kind::Error) => names::TAGGED_ERROR,
        Some(Kind::BooleanObject) => names::TAGGED_BOOLEAN,
        Some(Kind::Date) => names::TAGGED_DATE,
        Some(Kind::RegExp) => names::TAGGED_REGEXP,
        _ => names::TAGGED_OBJECT,
    };
    let tag = if this.is_nullish() { this } else { vm.get_value(this, names::TO_STRING_TAG)? };
    let Some(tag) = tag.as_string() else { return Ok(vm.atoms.string(built_in).into()) };
    let (start, end) = (vm.new_string("[object "), vm.character_string(b']'.into()));
    let opened = vm.concat(start, tag)?;
    vm.concat(opened, end).map(Value::from)
}
