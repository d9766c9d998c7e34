//! Property descriptors to and from objects.

use crate::support::*;

#[inline]
fn field(vm: &mut Vm, object: Object, name: Atom) -> JsResult<Option<Value>> {
    if object.kind() == Kind::Object && !vm.may_be_inherited(name) {
        match vm.named_slot(object, name) {
            None => return Ok(None),
            Some(slot) if slot.attributes == Attributes::DATA => return Ok(Some(slot.value())),
            Some(_) => {}
        }
    }
    if vm.has_property(object, name.into())? { vm.get(object, name).map(Some) } else { Ok(None) }
}

fn function_field(vm: &mut Vm, object: Object, name: Atom, complaint: &str) -> JsResult<Option<Value>> {
    match field(vm, object, name)? {
        Some(value) if !value.is_undefined() && !value.is_callable() => Err(type_error_with(vm, complaint, value)),
        function => Ok(function),
    }
}

/// <https://tc39.es/ecma262/#sec-topropertydescriptor>
pub fn to_descriptor(vm: &mut Vm, value: Value) -> JsResult<Descriptor> {
    let object =
        value.as_object().ok_or_else(|| type_error_with(vm, "Property description must be an object: {}", value))?;
    let descriptor = Descriptor {
        enumerable: field(vm, object, names::ENUMERABLE)?.map(Value::is_truthy),
        configurable: field(vm, object, names::CONFIGURABLE)?.map(Value::is_truthy),
        value: field(vm, object, names::VALUE)?,
        writable: field(vm, object, names::WRITABLE)?.map(Value::is_truthy),
        get: function_field(vm, object, names::GET, "Getter must be a function: {}")?,
        set: function_field(vm, object, names::SET, "Setter must be a function: {}")?,
    };
    if descriptor.is_accessor() && descriptor.is_data() {
        let message = "Invalid property descriptor. Cannot both specify accessors and a value or writable attribute";
        return Err(vm.type_error(message));
    }
    Ok(descriptor)
}

/// <https://tc39.es/ecma262/#sec-frompropertydescriptor>
pub fn from_descriptor(vm: &mut Vm, descriptor: &Descriptor) -> Object {
    let object = vm.new_object();
    let fields = [
        (names::VALUE, descriptor.value),
        (names::WRITABLE, descriptor.writable.map(Value::from)),
        (names::GET, descriptor.get),
        (names::SET, descriptor.set),
        (names::ENUMERABLE, descriptor.enumerable.map(Value::from)),
        (names::CONFIGURABLE, descriptor.configurable.map(Value::from)),
    ];
    for (name, value) in fields {
        value.inspect(|&value| vm.put(object, name, value, Attributes::DATA));
    }
    object
}

pub fn from_property(vm: &mut Vm, property: Property) -> Object {
    from_descriptor(vm, &property.into())
}

/// The descriptor of an own property, or undefined.
pub fn describe_own(vm: &mut Vm, object: Object, key: Key) -> JsResult {
    Ok(vm.get_own_property(object, key)?.map_or(Value::UNDEFINED, |property| from_property(vm, property).into()))
}
