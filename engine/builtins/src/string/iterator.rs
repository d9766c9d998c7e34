//! Iterating over the code points of a string.

use thermos_vm::{Args, Intrinsic, JsResult, Kind, Known, Object, Part, Text, Value, Vm, names};

use crate::support::step_result;

const STRING: usize = Part::SOURCE;
const POSITION: usize = Part::INDEX;

pub(crate) fn build_iterator_prototype(vm: &mut Vm) {
    vm.define_object(Intrinsic::StringIteratorPrototype, Intrinsic::IteratorPrototype)
        .known_method(names::NEXT, 0, next, Known::StringIteratorNext)
        .tag("String Iterator");
    vm.register_stepper(Known::StringIteratorNext, Kind::StringIterator, step);
}

/// <https://tc39.es/ecma262/#sec-string.prototype-%symbol.iterator%>
pub(super) fn iterate(vm: &mut Vm, this: Value, _: Args) -> JsResult {
    if this.is_nullish() {
        return Err(vm.type_error("String.prototype[Symbol.iterator] called on null or undefined"));
    }
    let (string, prototype) = (vm.to_string(this)?, vm.intrinsic(Intrinsic::StringIteratorPrototype));
    let iterator = vm.new_object_of(Kind::StringIterator, Some(prototype));
    iterator.set_field(&vm.heap, STRING, string);
    iterator.set_field(&vm.heap, POSITION, 0);
    Ok(iterator.into())
}

fn next(vm: &mut Vm, this: Value, _: Args) -> JsResult {
    let iterator = vm.require_kind(this, Kind::StringIterator, "String Iterator.prototype.next")?;
    let value = step(vm, iterator)?;
    step_result(vm, value)
}

fn step(vm: &mut Vm, iterator: Object) -> JsResult<Option<Value>> {
    let at = iterator.field(POSITION).as_int().unwrap_or_default() as usize;
    let Some(string) = iterator.field(STRING).as_string().filter(|string| at < string.len()) else { return Ok(None) };
    let text = vm.text(string);
    if let Text::Latin1(bytes) = text {
        iterator.set_field(&vm.heap, POSITION, at as i32 + 1);
        return Ok(Some(vm.character_string(bytes[at].into()).into()));
    }
    let end = at + 1 + usize::from(text.code_point_at(at) > 0xffff);
    iterator.set_field(&vm.heap, POSITION, end);
    Ok(Some(vm.string_from(text.slice(at..end)).into()))
}
