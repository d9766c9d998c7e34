//! Property descriptors to and from objects.

use thermos_vm::{External, ShapeWord};

use crate::support::*;

/// The names of a descriptor's fields, in the order in which they are read.
const FIELDS: [Atom; 6] =
    [names::ENUMERABLE, names::CONFIGURABLE, names::VALUE, names::WRITABLE, names::GET, names::SET];

/// All are pinned.
#[derive(Default)]
struct DescriptorShapes {
    /// Of the descriptors of data and of accessors.
    complete: [Option<ShapeWord>; 2],
    /// One of `Object.prototype` that has none of the fields.
    harmless_parent: ShapeWord,
}

impl External for DescriptorShapes {}

#[inline]
fn lends_no_field(vm: &mut Vm, parent: Object) -> bool {
    let shape = parent.shape();
    if vm.state::<DescriptorShapes>().harmless_parent == shape {
        return true;
    }
    if vm.dictionary(parent).is_some() || vm.shapes.entries(shape).iter().any(|entry| FIELDS.contains(&entry.name())) {
        return false;
    }
    vm.state::<DescriptorShapes>().harmless_parent = vm.shapes.pin(shape);
    true
}

/// The fields of a literal that inherits none, in one pass over its shape. `None` if reading them could be observed.
#[inline]
fn plain_fields(vm: &mut Vm, object: Object) -> Option<[Option<Value>; 6]> {
    let (shape, parent) = (*vm.shapes.get(object.shape()), object.prototype(&vm.heap)?);
    let is_literal = object.kind() == Kind::Object && shape.flags().is_empty() && shape.count() <= FIELDS.len();
    if !is_literal || !vm.is_intrinsic(parent, Intrinsic::ObjectPrototype) || !lends_no_field(vm, parent) {
        return None;
    }
    let mut fields = [None; 6];
    for (position, entry) in vm.shapes.entries(object.shape()).iter().enumerate() {
        let index =
            FIELDS.iter().position(|&name| name == entry.name()).filter(|_| entry.attributes() == Attributes::DATA)?;
        fields[index] = Some(vm.slot_at(object, shape.location(position), Attributes::DATA).value());
    }
    Some(fields)
}

/// <https://tc39.es/ecma262/#sec-topropertydescriptor>
pub fn to_descriptor(vm: &mut Vm, value: Value) -> JsResult<Descriptor> {
    let object =
        value.as_object().ok_or_else(|| type_error_with(vm, "Property description must be an object: {}", value))?;
    let (plain, mut fields) = (plain_fields(vm, object), [None; 6]);
    for (index, name) in FIELDS.into_iter().enumerate() {
        fields[index] = match plain {
            Some(plain) => plain[index],
            None if vm.has_property(object, name.into())? => Some(vm.get(object, name)?),
            None => None,
        };
        if let (names::GET | names::SET, Some(function)) = (name, fields[index])
            && !function.is_undefined()
            && !function.is_callable()
        {
            let complaint =
                if name == names::GET { "Getter must be a function: {}" } else { "Setter must be a function: {}" };
            return Err(type_error_with(vm, complaint, function));
        }
    }
    let [enumerable, configurable, value, writable, get, set] = fields;
    let [enumerable, configurable, writable] =
        [enumerable, configurable, writable].map(|flag| flag.map(Value::is_truthy));
    let descriptor = Descriptor { value, get, set, writable, enumerable, configurable };
    if descriptor.is_accessor() && descriptor.is_data() {
        let message =
            "Invalid property descriptor. Cannot both specify accessors and a value or writable attribute, {}";
        return Err(type_error_with(vm, message, object));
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
    let (names, [first, second]) = match property.is_accessor() {
        false => ([names::VALUE, names::WRITABLE], [property.value, property.is_writable().into()]),
        true => ([names::GET, names::SET], [property.getter(), property.setter()]),
    };
    let variant = usize::from(property.is_accessor());
    let shape = vm.state::<DescriptorShapes>().complete[variant].unwrap_or_else(|| {
        let shape = vm.literal_shape(&[names[0], names[1], names::ENUMERABLE, names::CONFIGURABLE]);
        vm.shapes.pin(shape);
        *vm.state::<DescriptorShapes>().complete[variant].insert(shape)
    });
    vm.new_literal(shape, &[first, second, property.is_enumerable().into(), property.is_configurable().into()])
}

/// The descriptor of an own property, or undefined.
pub fn describe_own(vm: &mut Vm, object: Object, key: Key) -> JsResult {
    Ok(vm.get_own_property(object, key)?.map_or(Value::UNDEFINED, |property| from_property(vm, property).into()))
}
