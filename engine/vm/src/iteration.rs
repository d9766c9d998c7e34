//! The iterator protocol, with short cuts for arrays and for the built-in iterators.
//!
//! <https://tc39.es/ecma262/#sec-operations-on-iterator-objects>

use thermos_heap::{JsString, Kind, Object, Value};

use crate::feedback::Steps;
use crate::{Fuse, JsResult, Known, List, Text, Throw, Vm, names};

/// Advances a built-in iterator as its `next` does, but makes no result object.
pub type Stepper = fn(&mut Vm, Object) -> JsResult<Option<Value>>;

/// An iterator and its `next`; or a plain array and the index of its next element.
#[derive(Clone, Copy)]
pub struct IteratorRecord {
    pub iterator: Value,
    pub next: Value,
}

impl IteratorRecord {
    /// A `next` that is a number is not callable, and must not be taken for an index.
    pub fn new(iterator: Object, next: Value) -> IteratorRecord {
        IteratorRecord { iterator: iterator.into(), next: if next.is_int() { Value::NAN } else { next } }
    }

    /// What a step is about to meet.
    pub(crate) fn steps(self) -> Steps {
        let (kind, steps) = match self.next.as_callable().and_then(|next| Known::from_function(next.function())) {
            Some(Known::ArrayIteratorNext) => (Kind::ArrayIterator, Steps::ARRAY_ITERATOR),
            Some(Known::MapIteratorNext) => (Kind::MapIterator, Steps::MAP_ITERATOR),
            Some(Known::SetIteratorNext) => (Kind::SetIterator, Steps::SET_ITERATOR),
            Some(Known::StringIteratorNext) => {
                let is_simple = self.iterator.as_kind(Kind::StringIterator).is_some_and(|iterator| {
                    let (string, at) =
                        (iterator.field(Part::SOURCE).as_string(), iterator.field(Part::INDEX).bits() as u32);
                    let unit = |string: JsString| Text::of_flat(string).get(at as usize).unwrap_or(0);
                    string.is_some_and(|string| !string.is_wide() || string.is_rope() || unit(string) < 0xd800)
                });
                return if is_simple { Steps::STRING_ITERATOR } else { Steps::OTHER };
            }
            _ => return Steps::OTHER,
        };
        let is_dense = |source: Value| source.is_undefined() || source.as_kind(Kind::Array).is_some();
        let iterator =
            self.iterator.as_kind(kind).filter(|it| kind != Kind::ArrayIterator || is_dense(it.field(Part::SOURCE)));
        match iterator.map(Part::of) {
            Some(Part::Entries) => steps | Steps::ENTRIES,
            Some(_) => steps | Steps::KEYS_OR_VALUES,
            None => Steps::OTHER,
        }
    }
}

/// What an iterator over a collection or an array gives.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Keys,
    Values,
    Entries,
}

impl Part {
    /// The fields of such an iterator. Its source is undefined once it is done. That of a Map or Set is the
    /// collection until the first step, and then its table.
    pub const SOURCE: usize = 0;
    pub const INDEX: usize = 1;
    pub const FIELD: usize = 2;

    #[inline]
    pub fn of(iterator: Object) -> Part {
        [Part::Keys, Part::Values, Part::Entries][iterator.field(Part::FIELD).bits() as u32 as usize]
    }

    /// Makes a fresh object an iterator over `source`.
    #[inline]
    pub fn start(self, vm: &Vm, iterator: Object, source: Object) -> Value {
        iterator.set_field(&vm.heap, Part::SOURCE, source);
        iterator.set_field(&vm.heap, Part::INDEX, 0);
        iterator.set_field(&vm.heap, Part::FIELD, self as i32);
        iterator.into()
    }

    #[inline]
    pub fn select(self, vm: &mut Vm, key: Value, value: Value) -> Value {
        match self {
            Part::Keys => key,
            Part::Values => value,
            Part::Entries => vm.new_array(&[key, value]).into(),
        }
    }
}

impl Vm {
    /// Lets loops skip the `next` that has the number `known`, for iterators of `kind`.
    pub fn register_stepper(&mut self, known: Known, kind: Kind, stepper: Stepper) {
        self.steppers[known as usize] = Some((kind, stepper));
    }

    /// The value, if iterating over it only reads its elements.
    #[inline]
    pub fn iterable_array(&self, value: Value) -> Option<Object> {
        self.plain_array(value).filter(|_| self.is_intact(Fuse::ArrayIteration))
    }

    /// GetIterator. The record's iterator may be an array: to hand an iterator to user code, use
    /// [`Vm::iterator_from_method`].
    #[inline]
    pub fn iterator_open(&mut self, iterable: Value) -> JsResult<IteratorRecord> {
        if self.iterable_array(iterable).is_some() {
            return Ok(IteratorRecord { iterator: iterable, next: Value::int(0) });
        }
        let method = if iterable.is_nullish() { Value::UNDEFINED } else { self.get_value(iterable, names::ITERATOR)? };
        if !method.is_callable() {
            return Err(self.not_iterable(iterable));
        }
        self.iterator_from_method(iterable, method)
    }

    pub fn iterator_from_method(&mut self, iterable: Value, method: Value) -> JsResult<IteratorRecord> {
        let Some(iterator) = self.call(method, iterable, &[])?.as_object() else {
            return Err(self.type_error("Result of the Symbol.iterator method is not an object"));
        };
        Ok(IteratorRecord::new(iterator, self.get(iterator, names::NEXT)?))
    }

    /// IteratorStepValue.
    #[inline]
    pub fn iterator_step(&mut self, record: &mut IteratorRecord) -> JsResult<Option<Value>> {
        let iterator = record.iterator.as_object().expect("a record holds an object");
        let Some(index) = record.next.as_int() else { return self.step_by_protocol(iterator, record.next) };
        if iterator.array_length().is_none_or(|length| index as u32 >= length) {
            return Ok(None);
        }
        record.next = Value::int(index.wrapping_add(1));
        self.get(iterator, crate::Key::Index(index as u32)).map(Some)
    }

    #[inline(always)]
    fn step_by_protocol(&mut self, iterator: Object, next: Value) -> JsResult<Option<Value>> {
        let stepper = next.as_callable().and_then(|next| *self.steppers.get(next.function().0 as usize)?);
        if let Some((_, stepper)) = stepper.filter(|&(kind, _)| kind == iterator.kind() && self.realm_id().0 == 0) {
            return stepper(self, iterator);
        }
        self.step_by_call(iterator, next)
    }

    #[inline(never)]
    fn step_by_call(&mut self, iterator: Object, next: Value) -> JsResult<Option<Value>> {
        let result = self.call(next, iterator.into(), &[])?;
        self.iterator_result_value(result)
    }

    /// The value of an iterator result, unless it is done.
    pub fn iterator_result_value(&mut self, result: Value) -> JsResult<Option<Value>> {
        let Some(object) = result.as_object() else { return Err(self.bad_iterator_result(result)) };
        if self.get(object, names::DONE)?.is_truthy() { Ok(None) } else { self.get(object, names::VALUE).map(Some) }
    }

    pub fn bad_iterator_result(&mut self, result: Value) -> Throw {
        let message = format!("Iterator result {} is not an object", self.describe(result));
        self.type_error(&message)
    }

    /// IteratorClose, for a completion that is no exception.
    pub fn iterator_close(&mut self, mut record: IteratorRecord) -> JsResult<()> {
        if record.next.is_int() {
            if self.is_intact(Fuse::ArrayIteration) {
                return Ok(());
            }
            // The loop may have given array iterators a `return`, which needs the iterator that was never made.
            let values = self.intrinsic(crate::Intrinsic::ArrayPrototypeValues);
            let iterator = self.call(values, record.iterator, &[])?;
            self.to_object(iterator)?.set_field(&self.heap, Part::INDEX, record.next);
            record.iterator = iterator;
        }
        let Some(method) = self.get_method(record.iterator, names::RETURN)? else { return Ok(()) };
        let result = self.call(method, record.iterator, &[])?;
        if result.is_object() { Ok(()) } else { Err(self.bad_iterator_result(result)) }
    }

    /// IteratorClose for an exception, which stays pending whatever closing does.
    pub fn iterator_abort(&mut self, record: IteratorRecord, pending: Throw) -> Throw {
        let exception = self.catch(pending);
        let _ = self.iterator_close(record);
        self.throw(exception)
    }

    /// Shows each value to `visit`, and closes the iterator if that throws.
    #[inline]
    pub fn iterate(&mut self, iterable: Value, mut visit: impl FnMut(&mut Vm, Value) -> JsResult<()>) -> JsResult<()> {
        let mut record = self.iterator_open(iterable)?;
        while let Some(value) = self.iterator_step(&mut record)? {
            visit(self, value).map_err(|pending| self.iterator_abort(record, pending))?;
        }
        Ok(())
    }

    pub fn iterable_to_list(&mut self, iterable: Value) -> JsResult<List> {
        let mut list = List::default();
        self.iterate(iterable, |vm, value| {
            list.push(vm, value);
            Ok(())
        })?;
        Ok(list)
    }

    /// `{ value, done }`
    #[inline]
    pub fn new_iterator_result(&mut self, value: Value, done: bool) -> Object {
        let shape = self.iterator_result_shape.unwrap_or_else(|| {
            let shape = self.literal_shape(&[names::VALUE, names::DONE]);
            *self.iterator_result_shape.insert(self.shapes.pin(shape))
        });
        self.new_literal(shape, &[value, done.into()])
    }
}
