//! The `Array` constructor, and the table of its methods.
//!
//! <https://tc39.es/ecma262/#sec-array-objects>

mod access;
pub mod copy;
mod from_async;
pub mod iterator;
pub mod join;
pub mod mutate;
pub mod search;
pub mod sort;
mod timsort;
pub mod visit;

use access::{create_element, set_length};
use visit::ArrayLike;

use crate::support::*;

pub fn build(vm: &mut Vm) -> Object {
    let (class, prototype) = vm.define_class(Intrinsic::Array, None, "Array", 1, construct);
    vm.make_known(Value::from(class).as_callable().expect("a class is a function"), Known::Array);
    vm.on(class)
        .known_method("isArray", 1, |vm, _, args| is_array(vm, args.get(0)).map(Value::from), Known::ArrayIsArray)
        .method("from", 1, from)
        .method("fromAsync", 1, from_async::from_async)
        .method("of", 0, of)
        .species();
    let mut prototype = vm.on(prototype);
    prototype
        .known_method("at", 1, search::at::<Generic>, Known::ArrayAt)
        .method("concat", 1, copy::concat)
        .method("copyWithin", 2, mutate::copy_within)
        .method("fill", 1, mutate::fill)
        .known_method("find", 1, visit::find::<Generic, false, false>, Known::ArrayFind)
        .known_method("findIndex", 1, visit::find::<Generic, false, true>, Known::ArrayFindIndex)
        .method("findLast", 1, visit::find::<Generic, true, false>)
        .method("findLastIndex", 1, visit::find::<Generic, true, true>)
        .method("lastIndexOf", 1, search::last_index_of::<Generic>)
        .known_method("pop", 0, mutate::pop, Known::ArrayPop)
        .known_method("push", 1, mutate::push, Known::ArrayPush)
        .method("reverse", 0, mutate::reverse)
        .method("shift", 0, mutate::shift)
        .method("unshift", 1, mutate::unshift)
        .method("slice", 2, copy::slice)
        .method("sort", 1, sort::sort)
        .method("splice", 2, mutate::splice)
        .method("includes", 1, search::includes::<Generic>)
        .method("indexOf", 1, search::index_of::<Generic>)
        .method(names::JOIN, 1, join::join::<Generic>)
        .method(names::KEYS, 0, |vm, this, _| iterator::open(vm, this, Part::Keys))
        .method("entries", 0, |vm, this, _| iterator::open(vm, this, Part::Entries))
        .method(names::VALUES, 0, |vm, this, _| iterator::open(vm, this, Part::Values))
        .known_method("forEach", 1, visit::for_each::<Generic>, Known::ArrayForEach)
        .known_method("filter", 1, visit::filter, Known::ArrayFilter)
        .method("flat", 0, copy::flat)
        .method("flatMap", 1, copy::flat_map)
        .known_method("map", 1, visit::map, Known::ArrayMap)
        .known_method("every", 1, visit::any::<Generic, false>, Known::ArrayEvery)
        .known_method("some", 1, visit::any::<Generic, true>, Known::ArraySome)
        .known_method("reduce", 1, visit::reduce::<Generic, false>, Known::ArrayReduce)
        .method("reduceRight", 1, visit::reduce::<Generic, true>)
        .method("toReversed", 0, copy::to_reversed)
        .method("toSorted", 1, sort::to_sorted)
        .method("toSpliced", 2, copy::to_spliced)
        .method("with", 2, copy::with)
        .method("toLocaleString", 0, join::to_locale_string::<Generic>)
        .method(names::TO_STRING, 0, join::to_string)
        .alias(names::ITERATOR, names::VALUES);
    crate::globals::remember(&mut prototype, names::VALUES, Intrinsic::ArrayPrototypeValues);
    crate::globals::remember(&mut prototype, names::TO_STRING, Intrinsic::ArrayPrototypeToString);
    let unscopables = unscopables(prototype.vm);
    prototype.property(names::UNSCOPABLES, unscopables, Attributes::CONFIGURABLE);
    class
}

fn unscopables(vm: &mut Vm) -> Object {
    let object = vm.new_object_of(Kind::Object, None);
    vm.make_dictionary_for(object, 15);
    let names = "at copyWithin entries fill find findIndex findLast findLastIndex flat flatMap includes keys \
                 toReversed toSorted toSpliced values";
    names.split(' ').for_each(|name| _ = vm.on(object).property(name, true, Attributes::DATA));
    object
}

/// The receivers of `Array.prototype`: any object with a length.
pub struct Generic;

impl ArrayLike for Generic {
    const MAY_HAVE_HOLES: bool = true;

    #[inline(always)]
    fn open(vm: &mut Vm, this: Value, args: Args) -> JsResult<(Object, u64)> {
        let object = access::to_receiver(vm, this, args)?;
        Ok((object, vm.length_of(object)?))
    }
}

/// <https://tc39.es/ecma262/#sec-isarray>
#[inline]
pub fn is_array(vm: &mut Vm, value: Value) -> JsResult<bool> {
    let Some(mut object) = value.as_object() else { return Ok(false) };
    while object.kind().is_proxy() {
        object = crate::proxy::target_of(vm, object, "IsArray")?;
    }
    Ok(object.kind().is_array())
}

fn construct(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let subclass = args.new_target().filter(|&new_target| new_target != args.callee().object());
    let prototype = subclass.map(|_| vm.prototype_from_constructor(subclass, Intrinsic::ArrayPrototype)).transpose()?;
    let array = match args.get(0).as_number().filter(|_| args.len() == 1) {
        Some(length) if f64::from(length as u32) != length => return Err(vm.range_error("Invalid array length")),
        Some(length) => vm.array_create(length as u64)?,
        None => vm.new_array(&args),
    };
    prototype.inspect(|_| vm.set_prototype_field(array, prototype));
    Ok(array.into())
}

/// What `Array.from` and its like fill. `class` is their receiver.
fn new_for_class(vm: &mut Vm, class: Value, length: Option<u64>) -> JsResult<Object> {
    if class.is_constructor() && !vm.is_intrinsic(class, Intrinsic::Array) {
        return vm.construct(class, length.map(Value::from).as_slice());
    }
    vm.array_create(length.unwrap_or(0))
}

/// The function that `from` maps with, if any.
pub fn optional_mapper(vm: &mut Vm, args: Args) -> JsResult<Option<Closure>> {
    if args.get(1).is_undefined() { Ok(None) } else { callback(vm, args.get(1)).map(Some) }
}

/// <https://tc39.es/ecma262/#sec-array.from>
fn from(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (items, mapper) = (args.get(0), optional_mapper(vm, args)?);
    let is_copy = mapper.is_none() && vm.is_intrinsic(this, Intrinsic::Array);
    if let Some(array) = vm.iterable_array(items).filter(|_| is_copy) {
        return Ok(copy::without_holes(vm, array).into());
    }
    if let Some(array) = is_copy.then(|| vm.new_array(&[])).filter(|&array| vm.append_plainly(array, items)) {
        return Ok(array.into());
    }
    if items.is_nullish() {
        return Err(vm.not_iterable(items));
    }
    let add = |vm: &mut Vm, result: Object, index: u64, value: Value| {
        let value = mapper.map_or(Ok(value), |mapper| vm.call(mapper, args.get(2), &[value, index.into()]))?;
        create_element(vm, result, index, value)
    };
    if let Some(method) = vm.get_method(items, names::ITERATOR)? {
        let (result, mut record, mut length) =
            (new_for_class(vm, this, None)?, vm.iterator_from_method(items, method)?, 0);
        if is_copy {
            return vm.append_steps(result, record).map(|()| result.into());
        }
        while let Some(value) = vm.iterator_step(&mut record)? {
            add(vm, result, length, value).map_err(|pending| vm.iterator_abort(record, pending))?;
            length += 1;
        }
        return set_length(vm, result, length).map(|()| result.into());
    }
    let source = vm.to_object(items)?;
    let length = vm.length_of(source)?;
    let result = new_for_class(vm, this, Some(length))?;
    for index in 0..length {
        let value = vm.get_index(source, index)?;
        add(vm, result, index, value)?;
    }
    set_length(vm, result, length).map(|()| result.into())
}

fn of(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let result = new_for_class(vm, this, Some(args.len() as u64))?;
    (0..).zip(args.iter()).try_for_each(|(index, &value)| create_element(vm, result, index, value))?;
    set_length(vm, result, args.len() as u64).map(|()| result.into())
}
