//! Making typed arrays: the constructor of each element type, `from`, `of`, and species.
//!
//! <https://tc39.es/ecma262/#sec-typedarray-constructors>

use thermos_vm::{Buffer, ElementType, View};

use super::{detached, valid_length};
use crate::support::*;

pub fn build(vm: &mut Vm, element_type: ElementType) {
    let name = format!("{element_type:?}Array");
    let (class, prototype) = vm.define_class(element_type.class(), Some(Intrinsic::TypedArray), &name, 3, construct);
    class.set_field(&vm.heap, NATIVE_DATA, element_type as i32);
    for object in [class, prototype] {
        vm.on(object).constant("BYTES_PER_ELEMENT", element_type.size());
    }
    if element_type == ElementType::Uint8 {
        super::codec::install(vm, class, prototype);
    }
}

/// The constructor's data is its element type.
fn construct(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let element_type = ElementType::ALL[args.data().as_int().expect("the data is a number") as usize];
    let (new_target, source) = (require_new(vm, args)?, args.get(0));
    let length = if source.is_object() { 0 } else { vm.to_index(source, "typed array length: {}")? };
    let prototype = vm.prototype_from_constructor(new_target, element_type.prototype())?;
    let create = |vm: &mut Vm, length: u64| vm.new_typed_array(element_type, Some(prototype), length);
    let array = if let Some(buffer) = Buffer::from_value(source) {
        let (offset, length) = range_in(vm, args, buffer, element_type)?;
        vm.new_view((Kind::TypedArray, prototype), element_type, buffer, offset, length)
    } else if let Some(original) = View::typed_array(source) {
        let length = valid_length(vm, original, args)?;
        let copy = create(vm, length as u64)?;
        copy_converting(vm, original, copy, 0).map(|()| copy)?
    } else if source.is_object() {
        collect(vm, source, create, None)?
    } else {
        create(vm, length)?
    };
    Ok(array.object().into())
}

/// The offset and the length that the arguments ask for in a buffer.
fn range_in(vm: &mut Vm, args: Args, buffer: Buffer, element_type: ElementType) -> JsResult<(usize, Option<usize>)> {
    let (offset, size) = (vm.to_index(args.get(1), "typed array offset")? as usize, element_type.size());
    let misaligned = |vm: &mut Vm, what: &str| {
        vm.range_error(&format!("{what} of {element_type:?}Array should be a multiple of {size}"))
    };
    if offset % size != 0 {
        return Err(misaligned(vm, "start offset"));
    }
    let length =
        if args.get(2).is_undefined() { None } else { Some(vm.to_index(args[2], "typed array length: {}")? as usize) };
    let is_fixed = buffer.max_length().is_none();
    match (length, buffer.length().checked_sub(offset)) {
        _ if buffer.is_detached() => Err(detached(vm, args)),
        (None, _) if is_fixed && !buffer.length().is_multiple_of(size) => Err(misaligned(vm, "byte length")),
        (None, None) => Err(range_error_with(vm, "Start offset {} is outside the bounds of the buffer", offset)),
        (None, Some(room)) => Ok((offset, is_fixed.then_some(room / size))),
        (Some(length), Some(room)) if length <= room / size => Ok((offset, Some(length))),
        (Some(length), _) => Err(range_error_with(vm, "Invalid typed array length: {}", length)),
    }
}

fn require_same_content(vm: &mut Vm, a: View, b: View) -> JsResult<()> {
    match a.element_type().is_bigint() == b.element_type().is_bigint() {
        true => Ok(()),
        false => Err(vm.type_error("Cannot mix BigInt and other types, use explicit conversions")),
    }
}

/// Copies all elements to `start` and on, where they must fit. The two may share a buffer.
pub fn copy_converting(vm: &mut Vm, source: View, target: View, start: usize) -> JsResult<()> {
    let (from, to) = (source.element_type(), target.element_type());
    require_same_content(vm, source, target)?;
    if from == to || from.size() == to.size() && !from.is_float() && !to.is_float() && to != ElementType::Uint8Clamped {
        target.write(start, source.bytes());
        return Ok(());
    }
    let mut original = source;
    if source.buffer() == target.buffer() {
        original = vm.new_typed_array(from, None, source.length() as u64)?;
        original.write(0, source.bytes());
    }
    // BigInts have one size, so these are numbers.
    let mut batch = [Value::UNDEFINED; 64];
    for index in (0..original.length()).step_by(batch.len()) {
        let count = batch.len().min(original.length() - index);
        original.load_numbers(index, &mut batch[..count]);
        target.store_numbers(vm, start + index, &batch[..count]);
    }
    Ok(())
}

/// Copies the first `length` elements to `start` and on.
pub fn copy_array_like(vm: &mut Vm, source: Object, length: u64, target: View, start: usize) -> JsResult<()> {
    let dense = vm.live_elements(source);
    let stored = target.store_numbers(vm, start, &dense[..dense.len().min(length as usize)]);
    (stored as u64..length).try_for_each(|index| {
        let value = vm.get_index(source, index)?;
        target.set(vm, start + index as usize, value)
    })
}

/// Fills what `create` makes from an iterable or an array-like.
fn collect(
    vm: &mut Vm,
    source: Value,
    create: impl FnOnce(&mut Vm, u64) -> JsResult<View>,
    mapper: Option<(Closure, Value)>,
) -> JsResult<View> {
    let values = if let Some(array) = vm.iterable_array(source) {
        crate::array::copy::without_holes(vm, array)
    } else if let Some(method) = vm.get_method(source, names::ITERATOR)? {
        let (mut record, values) = (vm.iterator_from_method(source, method)?, vm.new_array(&[]));
        while let Some(value) = vm.iterator_step(&mut record)? {
            vm.push_element(values, value);
        }
        values
    } else {
        vm.to_object(source)?
    };
    let length = vm.length_of(values)?;
    let array = create(vm, length)?;
    let Some((mapper, this)) = mapper else { return copy_array_like(vm, values, length, array, 0).map(|()| array) };
    for index in 0..length {
        let value = vm.get_index(values, index).and_then(|value| vm.call(mapper, this, &[value, index.into()]))?;
        array.set(vm, index as usize, value)?;
    }
    Ok(array)
}

/// <https://tc39.es/ecma262/#sec-typedarraycreatefromctor>
fn create_by(vm: &mut Vm, args: Args, class: Value, arguments: &[Value]) -> JsResult<View> {
    let object = vm.construct(class, arguments)?;
    let array = super::typed_array::this_array(vm, object.into())?;
    match (valid_length(vm, array, args)?, arguments) {
        (length, [wanted]) if Some(length as f64) < wanted.as_number() => {
            Err(vm.type_error("Derived TypedArray constructor created an array which was too small"))
        }
        _ => Ok(array),
    }
}

/// <https://tc39.es/ecma262/#typedarray-species-create>
pub fn species_create(vm: &mut Vm, args: Args, exemplar: View, arguments: &[Value]) -> JsResult<View> {
    let class = vm.species_constructor(exemplar.object(), exemplar.element_type().class())?;
    if let (true, &[buffer, offset, length]) = (vm.is_intrinsic(class, exemplar.element_type().class()), arguments)
        && let (Some(buffer), Some(offset), Some(length)) =
            (Buffer::from_value(buffer), offset.as_int(), length.as_int())
        && !buffer.is_detached()
        && offset as usize + ((length as usize) << exemplar.element_type().shift()) <= buffer.length()
    {
        let class = (Kind::TypedArray, vm.intrinsic(exemplar.element_type().prototype()));
        return Ok(vm.new_view(class, exemplar.element_type(), buffer, offset as usize, Some(length as usize)));
    }
    let array = create_by(vm, args, class, arguments)?;
    require_same_content(vm, exemplar, array).map(|()| array)
}

fn require_constructor(vm: &mut Vm, class: Value) -> JsResult<()> {
    if class.is_constructor() { Ok(()) } else { Err(vm.type_error_about(class, "is not a constructor")) }
}

pub fn from(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    require_constructor(vm, this)?;
    let mapper = crate::array::optional_mapper(vm, args)?.map(|mapper| (mapper, args.get(2)));
    Ok(collect(vm, args.get(0), |vm, length| create_by(vm, args, this, &[length.into()]), mapper)?.object().into())
}

pub fn of(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    require_constructor(vm, this)?;
    let array = create_by(vm, args, this, &[args.len().into()])?;
    args.iter().enumerate().try_for_each(|(index, &value)| array.set(vm, index, value))?;
    Ok(array.object().into())
}
