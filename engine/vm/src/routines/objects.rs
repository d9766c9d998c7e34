//! Routines for literals, iterables and destructuring.

use thermos_frontend::tables::TemplateStrings;
use thermos_heap::{Kind, Object, Value};

use crate::feedback::Steps;
use crate::{Attributes, Fuse, Integrity, Intrinsic, IteratorRecord, JsResult, Part, Text, Vm, names};

impl Vm {
    /// The key as a value that converts again with no effect.
    pub(super) fn primitive_key(&mut self, value: Value) -> JsResult {
        if value.is_object() { self.to_key(value).map(|key| self.key_value(key)) } else { Ok(value) }
    }

    /// <https://tc39.es/ecma262/#sec-gettemplateobject>
    pub(super) fn template_object(&mut self, strings: &TemplateStrings) -> JsResult<Object> {
        let (cooked, raw) = (self.new_array(&[]), self.new_array(&[]));
        for (cooked_text, raw_text) in strings.cooked.iter().zip(&strings.raw) {
            for (array, text) in [(cooked, cooked_text.as_ref()), (raw, Some(raw_text))] {
                let string = text.map_or(Value::UNDEFINED, |units| self.string_from(Text::Utf16(units)).into());
                self.push_element(array, string);
            }
        }
        self.set_integrity(raw, Integrity::Frozen)?;
        self.put(cooked, names::RAW, raw, Attributes::empty());
        self.set_integrity(cooked, Integrity::Frozen)?;
        Ok(cooked)
    }

    pub(super) fn append(&mut self, array: Object, values: &[Value]) {
        self.splice_array(array, array.array_length().unwrap_or(0) as usize, 0, values);
    }

    /// Appends what an iterable gives to a [`Kind::Array`] that no user code has seen.
    pub(super) fn spread_into(&mut self, array: Object, iterable: Value) -> JsResult<()> {
        if self.append_plainly(array, iterable) {
            return Ok(());
        }
        let record = self.iterator_open(iterable)?;
        self.append_steps(array, record)
    }

    /// The same, if it is an array or a collection, and that takes no iterator.
    #[inline]
    pub fn append_plainly(&mut self, array: Object, iterable: Value) -> bool {
        let source = self.readable_array(iterable).filter(|_| self.is_intact(Fuse::ArrayIteration));
        if let Some(values) = source.map(|source| self.live_elements(source)) {
            let start = self.dense_elements(array).len();
            self.append(array, values);
            self.fill_holes(array, start);
            return true;
        }
        let (collection, part) = match self.iterable_collection(iterable, Kind::Set) {
            Some(set) => (Some(set), Part::Keys),
            None => (self.iterable_collection(iterable, Kind::Map), Part::Entries),
        };
        if let Some(table) = collection.and_then(Self::collection_table) {
            self.append_entries(array, table, 0, part);
        }
        collection.is_some()
    }

    /// The same for what is left of an iterator.
    pub fn append_steps(&mut self, array: Object, mut record: IteratorRecord) -> JsResult<()> {
        if record.steps().intersects(Steps::MAP_ITERATOR | Steps::SET_ITERATOR)
            && let Some(iterator) = record.iterator.as_object().filter(|_| self.realm_id().0 == 0)
            && let Some((table, index)) = self.settle_iterator(iterator)
        {
            self.append_entries(array, table, index, Part::of(iterator));
            iterator.set_field(&self.heap, Part::SOURCE, Value::UNDEFINED);
            return Ok(());
        }
        while let Some(value) = self.iterator_step(&mut record)? {
            self.push_element(array, value);
        }
        Ok(())
    }

    pub(super) fn destructuring_error(&mut self, value: Value, what: Value) -> Value {
        let (value, what) = (self.describe(value), self.describe(what));
        let name = match value.as_str() {
            _ if !what.ends_with('\'') => "",
            "null" => "object null",
            undefined => undefined,
        };
        let message = match what.starts_with("(reading") {
            true => format!("Cannot read properties of {value} {what}"),
            false => format!("Cannot destructure {what}{name}' as it is {value}."),
        };
        self.new_error(Intrinsic::TypeErrorPrototype, &message).into()
    }

    /// The iterator that an iterable's method gives.
    pub(super) fn get_iterator(&mut self, iterable: Value) -> JsResult<Object> {
        let method = if iterable.is_nullish() { Value::UNDEFINED } else { self.get_value(iterable, names::ITERATOR)? };
        if !method.is_callable() {
            return Err(self.not_iterable(iterable));
        }
        self.call_iterator_method(iterable, method)
    }

    fn call_iterator_method(&mut self, iterable: Value, method: Value) -> JsResult<Object> {
        let iterator = self.call(method, iterable, &[])?.as_object();
        iterator.ok_or_else(|| self.type_error("Result of the Symbol.iterator method is not an object"))
    }

    /// An async iterator, which may wrap a sync one. The wrapper's fields are that iterator and its `next`.
    pub fn get_async_iterator(&mut self, iterable: Value) -> JsResult<Object> {
        if let Some(method) = self.get_method(iterable, names::ASYNC_ITERATOR)? {
            let iterator = self.call(method, iterable, &[])?.as_object();
            return iterator
                .ok_or_else(|| self.type_error("Result of the Symbol.asyncIterator method is not an object"));
        }
        let method = self.get_value(iterable, names::ITERATOR)?;
        if !method.is_callable() {
            return Err(self.lacks_iterator(iterable, "async iterable"));
        }
        let iterator = self.call_iterator_method(iterable, method)?;
        let next = self.get(iterator, names::NEXT)?;
        self.async_from_sync_iterator(iterator, next)
    }

    /// <https://tc39.es/ecma262/#sec-createasyncfromsynciterator>
    pub fn async_from_sync_iterator(&mut self, iterator: Object, next: Value) -> JsResult<Object> {
        let wrapper =
            self.new_from_constructor(None, Kind::AsyncFromSyncIterator, Intrinsic::AsyncFromSyncIteratorPrototype)?;
        wrapper.set_field(&self.heap, 0, iterator);
        wrapper.set_field(&self.heap, 1, next);
        Ok(wrapper)
    }
}
