//! `Iterator`, and the methods of its prototype that consume an iterator.
//!
//! <https://tc39.es/ecma262/#sec-iterator-objects>

mod grouping;
pub mod helper;
mod zip;

use helper::Transform;
use thermos_vm::IteratorRecord;

use crate::support::*;

/// The fields of what `Iterator.from` makes.
const WRAPPED: usize = 0;
const WRAPPED_NEXT: usize = 1;

pub fn build(vm: &mut Vm) {
    let prototype = vm.define_object(Intrinsic::IteratorPrototype, Intrinsic::ObjectPrototype).object;
    let class = vm.define_function(Intrinsic::Iterator, "Iterator", 0, construct);
    vm.make_constructor(class);
    vm.on(class.object())
        .constant(names::PROTOTYPE, prototype)
        .method("from", 1, from)
        .method("concat", 0, helper::concat)
        .method("zip", 1, zip::zip::<false>)
        .method("zipKeyed", 1, zip::zip::<true>);
    vm.on(prototype)
        .accessor(
            names::CONSTRUCTOR,
            |vm, _, _| Ok(vm.intrinsic(Intrinsic::Iterator).into()),
            Some(|vm, this, args| set_on_receiver(vm, this, names::CONSTRUCTOR, args.get(0))),
        )
        .method("reduce", 1, reduce)
        .method("toArray", 0, to_array)
        .method("forEach", 1, |vm, this, args| search(vm, this, args, None).map(|_| Value::UNDEFINED))
        .method("some", 1, |vm, this, args| Ok(search(vm, this, args, Some(true))?.is_some().into()))
        .method("every", 1, |vm, this, args| Ok(search(vm, this, args, Some(false))?.is_none().into()))
        .method("find", 1, |vm, this, args| Ok(search(vm, this, args, Some(true))?.unwrap_or(Value::UNDEFINED)))
        .method("map", 1, |vm, this, args| helper::open(vm, this, args, Transform::Map))
        .method("filter", 1, |vm, this, args| helper::open(vm, this, args, Transform::Filter))
        .method("take", 1, |vm, this, args| helper::open(vm, this, args, Transform::Take))
        .method("drop", 1, |vm, this, args| helper::open(vm, this, args, Transform::Drop))
        .method("flatMap", 1, |vm, this, args| helper::open(vm, this, args, Transform::FlatMap))
        .method("chunks", 1, grouping::open::<false>)
        .method("windows", 1, grouping::open::<true>)
        .method("includes", 1, includes)
        .method(names::ITERATOR, 0, |_, this, _| Ok(this))
        .accessor(
            names::TO_STRING_TAG,
            |vm, _, _| Ok(vm.new_string("Iterator").into()),
            Some(|vm, this, args| set_on_receiver(vm, this, names::TO_STRING_TAG, args.get(0))),
        )
        .method(names::DISPOSE, 0, |vm, this, _| {
            vm.get_method(this, names::RETURN)?.map(|close| vm.call(close, this, &[])).transpose()?;
            Ok(Value::UNDEFINED)
        });
}

pub fn build_wrapper(vm: &mut Vm) {
    vm.define_object(Intrinsic::WrapForValidIteratorPrototype, Intrinsic::IteratorPrototype)
        .method(names::RETURN, 0, |vm, this, args| {
            let iterator = receiver(vm, this, args, Kind::IteratorWrapper, "%WrapForValidIterator%")?.field(WRAPPED);
            match vm.get_method(iterator, names::RETURN)? {
                Some(close) => vm.call(close, iterator, &[]),
                None => step_result(vm, None),
            }
        })
        .method(names::NEXT, 0, |vm, this, args| {
            let wrapper = receiver(vm, this, args, Kind::IteratorWrapper, "%WrapForValidIterator%")?;
            vm.call(wrapper.field(WRAPPED_NEXT), wrapper.field(WRAPPED), &[])
        });
}

fn construct(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let new_target = require_new(vm, args)?;
    if new_target == Some(args.callee().object()) {
        return Err(vm.type_error("Abstract class Iterator not directly constructable"));
    }
    vm.new_from_constructor(new_target, Kind::Object, Intrinsic::IteratorPrototype).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-SetterThatIgnoresPrototypeProperties>
fn set_on_receiver(vm: &mut Vm, this: Value, name: Atom, value: Value) -> JsResult {
    let Some(object) = this.as_object().filter(|_| !vm.is_intrinsic(this, Intrinsic::IteratorPrototype)) else {
        let template = format!("Cannot assign to read only property '{}' of {{}}", vm.atom_text(name));
        return Err(type_error_with(vm, &template, this));
    };
    match vm.has_own_property(object, name.into())? {
        true => vm.set(object, name, value)?,
        false => vm.create_data_property(object, name, value)?,
    }
    Ok(Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-getiteratorflattenable>, for an object or a string.
fn open_flattenable(vm: &mut Vm, value: Value) -> JsResult<IteratorRecord> {
    match (vm.get_method(value, names::ITERATOR)?, value.as_object()) {
        (Some(method), _) => vm.iterator_from_method(value, method),
        (None, Some(iterator)) => Ok(IteratorRecord::new(iterator, vm.get(iterator, names::NEXT)?)),
        (None, None) => Err(vm.not_iterable(value)),
    }
}

/// The same for an object only.
fn open_object(vm: &mut Vm, value: Value) -> JsResult<IteratorRecord> {
    if value.is_object() { open_flattenable(vm, value) } else { Err(vm.type_error_about(value, "is not an object")) }
}

/// <https://tc39.es/ecma262/#sec-iteratorstep>: `None` if it is done. The value is not read.
fn skip(vm: &mut Vm, record: IteratorRecord) -> JsResult<Option<()>> {
    let result = vm.call(record.next, record.iterator, &[])?;
    let result = result.as_object().ok_or_else(|| vm.bad_iterator_result(result))?;
    Ok((!vm.get(result, names::DONE)?.is_truthy()).then_some(()))
}

/// A number of values to take or to pass over, which may be infinite.
fn to_limit(vm: &mut Vm, value: Value) -> JsResult<f64> {
    match vm.to_number(value)?.trunc() {
        limit if limit.is_nan() || limit < 0.0 => Err(range_error_with(vm, "{} must be positive", value)),
        limit if limit.is_finite() && limit > MAX_SAFE_INTEGER as f64 => {
            Err(range_error_with(vm, "{} is too large", value))
        }
        limit => Ok(limit),
    }
}

fn from(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    if !args.get(0).is_object() && !args.get(0).is_string() {
        return Err(vm.type_error("Iterator.from called on non-object"));
    }
    let (record, class) = (open_flattenable(vm, args.get(0))?, vm.intrinsic(Intrinsic::Iterator));
    if vm.ordinary_has_instance(class.into(), record.iterator)? {
        return Ok(record.iterator);
    }
    let wrapper = vm.new_from_constructor(None, Kind::IteratorWrapper, Intrinsic::WrapForValidIteratorPrototype)?;
    wrapper.set_field(&vm.heap, WRAPPED, record.iterator);
    wrapper.set_field(&vm.heap, WRAPPED_NEXT, record.next);
    Ok(wrapper.into())
}

/// Takes the receiver as an iterator, once `check` has accepted the first argument. If it has not, it is closed.
fn open_checked<T>(
    vm: &mut Vm,
    this: Value,
    args: Args,
    check: impl FnOnce(&mut Vm, Value) -> JsResult<T>,
) -> JsResult<(IteratorRecord, T)> {
    let iterator =
        this.as_object().ok_or_else(|| type_error_in(vm, "Iterator.prototype.{} called on non-object", args))?;
    let unopened = IteratorRecord::new(iterator, Value::UNDEFINED);
    let argument = check(vm, args.get(0)).map_err(|pending| vm.iterator_abort(unopened, pending))?;
    Ok((IteratorRecord::new(iterator, vm.get(iterator, names::NEXT)?), argument))
}

/// Calls a function of the program's, and closes the iterator if it throws.
fn call_or_close(vm: &mut Vm, record: IteratorRecord, function: Value, arguments: &[Value]) -> JsResult {
    vm.call(function, Value::UNDEFINED, arguments).map_err(|pending| vm.iterator_abort(record, pending))
}

/// The first value for which the function's result is `sought`.
fn search(vm: &mut Vm, this: Value, args: Args, sought: Option<bool>) -> JsResult<Option<Value>> {
    let ((mut record, function), mut index) = (open_checked(vm, this, args, callback)?, 0u64);
    while let Some(value) = vm.iterator_step(&mut record)? {
        if Some(call_or_close(vm, record, function.into(), &[value, index.into()])?.is_truthy()) == sought {
            return vm.iterator_close(record).map(|()| Some(value));
        }
        index += 1;
    }
    Ok(None)
}

fn reduce(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let ((mut record, function), mut index) = (open_checked(vm, this, args, callback)?, 0u64);
    let mut total = args.from(1).first().copied();
    while let Some(value) = vm.iterator_step(&mut record)? {
        let add = |total| call_or_close(vm, record, function.into(), &[total, value, index.into()]);
        total = Some(total.map_or(Ok(value), add)?);
        index += 1;
    }
    total.ok_or_else(|| vm.type_error("Reduce of a done iterator with no initial value"))
}

fn to_array(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let ((mut record, ()), array) = (open_checked(vm, this, args, |_, _| Ok(()))?, vm.new_array(&[]));
    while let Some(value) = vm.iterator_step(&mut record)? {
        vm.push_element(array, value);
    }
    Ok(array.into())
}

/// <https://tc39.es/proposal-iterator-includes/>
fn includes(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (mut record, mut to_skip) = open_checked(vm, this, args, |vm, _| match args.get(1).as_number() {
        None if args.get(1).is_undefined() => Ok(0.0),
        Some(count) if count.trunc() == count => to_limit(vm, args[1]),
        _ => Err(type_error_with(vm, "{} is not an integer", args[1])),
    })?;
    while let Some(value) = vm.iterator_step(&mut record)? {
        if to_skip <= 0.0 && vm.same_value_zero(value, args.get(0)) {
            return vm.iterator_close(record).map(|()| Value::TRUE);
        }
        to_skip -= 1.0;
    }
    Ok(Value::FALSE)
}
