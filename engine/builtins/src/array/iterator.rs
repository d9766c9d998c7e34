//! The iterators of arrays, array-likes and typed arrays.

use crate::support::*;

pub fn build(vm: &mut Vm) {
    vm.register_stepper(Known::ArrayIteratorNext, Kind::ArrayIterator, step);
    vm.define_object(Intrinsic::ArrayIteratorPrototype, Intrinsic::IteratorPrototype)
        .known_method(names::NEXT, 0, next, Known::ArrayIteratorNext)
        .tag("Array Iterator");
}

pub fn open(vm: &mut Vm, source: Value, part: Part) -> JsResult {
    let (source, prototype) = (vm.to_object(source)?, vm.intrinsic(Intrinsic::ArrayIteratorPrototype));
    let iterator = vm.new_object_of(Kind::ArrayIterator, Some(prototype));
    Ok(part.start(vm, iterator, source))
}

fn next(vm: &mut Vm, this: Value, _: Args) -> JsResult {
    let iterator = vm.require_kind(this, Kind::ArrayIterator, "Array Iterator.prototype.next")?;
    let value = step(vm, iterator)?;
    step_result(vm, value)
}

fn step(vm: &mut Vm, iterator: Object) -> JsResult<Option<Value>> {
    let Some(source) = iterator.field(Part::SOURCE).as_object() else { return Ok(None) };
    let part = Part::of(iterator);
    if source.kind() == Kind::Array
        && let Some(index) = iterator.field(Part::INDEX).as_int()
        && let Some(value) = vm.dense_elements(source).get(index as usize).and_then(|value| value.present())
    {
        iterator.set_field(&vm.heap, Part::INDEX, index as u32 + 1);
        return Ok(Some(part.select(vm, index.into(), value)));
    }
    let index = iterator.field(Part::INDEX).as_number().expect("the field is a number") as u64;
    let length = match thermos_vm::View::typed_array(source).map(|array| array.checked_length()) {
        Some(Some(length)) => length as u64,
        Some(None) => {
            return Err(vm.type_error("Cannot perform Array Iterator.prototype.next on a detached ArrayBuffer"));
        }
        None => vm.length_of(source)?,
    };
    if index >= length {
        iterator.set_field(&vm.heap, Part::SOURCE, Value::UNDEFINED);
        return Ok(None);
    }
    iterator.set_field(&vm.heap, Part::INDEX, index + 1);
    let value = if part == Part::Keys { Value::UNDEFINED } else { vm.get_index(source, index)? };
    Ok(Some(part.select(vm, index.into(), value)))
}
