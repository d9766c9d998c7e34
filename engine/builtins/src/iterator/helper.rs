//! The lazy iterators that `map`, `filter` and their like give.

use thermos_vm::{IteratorRecord, Storage};

use super::{call_or_close, grouping, open_checked, open_object, skip, to_limit, zip};
use crate::support::*;

const TRANSFORM: usize = 0;
/// Whether it is running; undefined once it is done.
const STATE: usize = 1;
/// The function, the limit, or a record, which for `concat` holds the iterables with their methods.
const ARGUMENT: usize = 2;
const COUNTER: usize = 3;
/// Each of these is an iterator and its `next`, or undefined.
pub const OUTER: usize = 4;
const INNER: usize = 6;

#[derive(Clone, Copy, PartialEq)]
pub enum Transform {
    Map,
    Filter,
    Take,
    Drop,
    FlatMap,
    Concat,
    Zip,
    /// `chunks` and `windows`.
    Group,
}

pub fn build(vm: &mut Vm) {
    vm.define_object(Intrinsic::IteratorHelperPrototype, Intrinsic::IteratorPrototype)
        .method(names::NEXT, 0, |vm, this, args| resume(vm, this, args, Helper::step))
        .method(names::RETURN, 0, |vm, this, args| resume(vm, this, args, Helper::close))
        .tag("Iterator Helper");
}

pub fn open(vm: &mut Vm, this: Value, args: Args, transform: Transform) -> JsResult {
    let (record, argument) = open_checked(vm, this, args, |vm, value| match transform {
        Transform::Take | Transform::Drop => to_limit(vm, value).map(Value::from),
        _ => callback(vm, value).map(Value::from),
    })?;
    let helper = Helper::new(vm, transform, argument)?;
    helper.set_record(vm, OUTER, Some(record));
    Ok(helper.0.into())
}

/// <https://tc39.es/ecma262/#sec-iterator.concat>
pub fn concat(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let iterables = vm.new_storage(args.len() * 2);
    for (index, &iterable) in args.iter().enumerate() {
        let method = if iterable.is_object() { vm.get_method(iterable, names::ITERATOR)? } else { None };
        let method = method.ok_or_else(|| vm.not_iterable(iterable))?;
        iterables.copy_from(&vm.heap, index * 2, &[iterable, method]);
    }
    Ok(Helper::new(vm, Transform::Concat, iterables.into())?.0.into())
}

/// Runs one step as a generator would: not within another, and never again after the last or after an exception.
fn resume(vm: &mut Vm, this: Value, args: Args, run: fn(Helper, &mut Vm) -> JsResult<Option<Value>>) -> JsResult {
    let helper = receiver(vm, this, args, Kind::IteratorHelper, "Iterator Helper")?;
    match helper.field(STATE).as_bool() {
        None => return step_result(vm, None),
        Some(true) => return Err(vm.type_error("Generator is already running")),
        Some(false) => helper.set_field(&vm.heap, STATE, true),
    }
    let step = run(Helper(helper), vm);
    helper.set_field(&vm.heap, STATE, if matches!(step, Ok(Some(_))) { Value::FALSE } else { Value::UNDEFINED });
    step_result(vm, step?)
}

#[derive(Clone, Copy)]
pub struct Helper(pub Object);

impl Helper {
    pub fn new(vm: &mut Vm, transform: Transform, argument: Value) -> JsResult<Helper> {
        let helper = vm.new_from_constructor(None, Kind::IteratorHelper, Intrinsic::IteratorHelperPrototype)?;
        helper.set_field(&vm.heap, TRANSFORM, transform as i32);
        helper.set_field(&vm.heap, STATE, false);
        helper.set_field(&vm.heap, ARGUMENT, argument);
        helper.set_field(&vm.heap, COUNTER, 0);
        Ok(Helper(helper))
    }

    fn transform(self) -> Transform {
        use Transform::*;
        [Map, Filter, Take, Drop, FlatMap, Concat, Zip, Group][self.0.field(TRANSFORM).bits() as u32 as usize]
    }

    fn state(self) -> Storage {
        Storage::from_value(self.0.field(ARGUMENT)).expect("this transform has a record")
    }

    fn record(self, field: usize) -> Option<IteratorRecord> {
        Some(IteratorRecord::new(self.0.field(field).as_object()?, self.0.field(field + 1)))
    }

    pub fn set_record(self, vm: &Vm, field: usize, record: Option<IteratorRecord>) {
        self.0.set_field(&vm.heap, field, record.map_or(Value::UNDEFINED, |record| record.iterator));
        self.0.set_field(&vm.heap, field + 1, record.map_or(Value::UNDEFINED, |record| record.next));
    }

    /// Gives the counter, and adds one to it.
    fn count(self, vm: &Vm) -> f64 {
        let counter = self.0.field(COUNTER).as_number().expect("the counter is a number");
        self.0.set_field(&vm.heap, COUNTER, counter + 1.0);
        counter
    }

    /// Passes an outcome on, but closes the outer iterator first if it is an exception.
    fn or_close<T>(self, vm: &mut Vm, outcome: JsResult<T>) -> JsResult<T> {
        match self.record(OUTER) {
            Some(outer) => outcome.map_err(|pending| vm.iterator_abort(outer, pending)),
            None => outcome,
        }
    }

    fn step(self, vm: &mut Vm) -> JsResult<Option<Value>> {
        use Transform::*;
        let (transform, argument) = (self.transform(), self.0.field(ARGUMENT));
        loop {
            if let Some(mut inner) = self.record(INNER) {
                let step = vm.iterator_step(&mut inner);
                match self.or_close(vm, step)? {
                    None => self.set_record(vm, INNER, None),
                    value => return Ok(value),
                }
            }
            let index = self.count(vm);
            let mut outer = match (transform, self.record(OUTER)) {
                (Zip, _) => return zip::step(vm, self.state()),
                (Group, Some(outer)) => return grouping::step(vm, self, self.state(), outer),
                (Concat, _)
                    if let Some(&[iterable, method]) = self.state().values().as_chunks().0.get(index as usize) =>
                {
                    let inner = vm.iterator_from_method(iterable, method)?;
                    self.set_record(vm, INNER, Some(inner));
                    continue;
                }
                (_, None) => return Ok(None),
                (_, Some(outer)) => outer,
            };
            let is_within_limit = argument.as_number().is_some_and(|limit| index < limit);
            if transform == Take && !is_within_limit {
                return vm.iterator_close(outer).map(|()| None);
            } else if transform == Drop && is_within_limit {
                if skip(vm, outer)?.is_none() { return Ok(None) } else { continue }
            }
            let Some(value) = vm.iterator_step(&mut outer)? else { return Ok(None) };
            if matches!(transform, Take | Drop) {
                return Ok(Some(value));
            }
            let result = call_or_close(vm, outer, argument, &[value, index.into()])?;
            match transform {
                Map => return Ok(Some(result)),
                Filter if result.is_truthy() => return Ok(Some(value)),
                Filter => {}
                _ => {
                    let inner = open_object(vm, result).map_err(|pending| vm.iterator_abort(outer, pending))?;
                    self.set_record(vm, INNER, Some(inner));
                }
            }
        }
    }

    fn close(self, vm: &mut Vm) -> JsResult<Option<Value>> {
        // One that never started is done before its source hears of it.
        if self.0.field(COUNTER) == Value::int(0) {
            self.0.set_field(&vm.heap, STATE, Value::UNDEFINED);
        }
        if self.transform() == Transform::Zip {
            return zip::close(vm, self.state()).map(|()| None);
        }
        let closed = self.record(INNER).map_or(Ok(()), |inner| vm.iterator_close(inner));
        self.or_close(vm, closed)?;
        self.record(OUTER).map_or(Ok(()), |outer| vm.iterator_close(outer)).map(|()| None)
    }
}
