//! Routines for literals, spreading and destructuring.

use smallvec::SmallVec;
use thermos_frontend::tables::TemplateStrings;
use thermos_heap::{Kind, Object, ShapeWord, Value};

use super::shape_memos::{Copying, ShapeMemos};
use crate::{Attributes, Fuse, Integrity, Intrinsic, JsResult, Key, ShapeFlags, Table, Text, Vm, names};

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

    pub(super) fn spread_into(&mut self, array: Object, iterable: Value) -> JsResult<()> {
        let source = self.readable_array(iterable).filter(|_| self.is_intact(Fuse::ArrayIteration));
        let dense = source.map(|source| self.live_elements(source));
        if let Some(values) = dense.filter(|values| !values.contains(&Value::EMPTY)) {
            self.append(array, values);
            return Ok(());
        }
        if let Some(set) = self.iterable_collection(iterable, Kind::Set) {
            self.append_set(array, set);
            return Ok(());
        }
        let mut record = self.iterator_open(iterable)?;
        while let Some(value) = self.iterator_step(&mut record)? {
            self.push_element(array, value);
        }
        Ok(())
    }

    /// Whether all own properties of the object are named, and are listed in its shape.
    fn is_described_by_shape(&self, object: Object) -> bool {
        object.kind() == Kind::Object
            && !self.shape_flags(object).contains(ShapeFlags::DICTIONARY)
            && !self.may_have_elements(object)
    }

    /// <https://tc39.es/ecma262/#sec-copydataproperties>
    pub fn copy_data_properties(&mut self, target: Object, source: Value, excluded: &[Key]) -> JsResult<()> {
        if source.is_nullish() {
            return Ok(());
        }
        let source = self.to_object(source)?;
        let shapes = (target.shape(), source.shape());
        if excluded.is_empty()
            && !self.may_have_elements(source)
            && let Some(copying) = self.state::<ShapeMemos>().copies.get(&shapes).cloned()
        {
            self.extend_to(target, copying.shape);
            for &(from, to) in &copying.moves {
                let value = self.slot_at(source, from, Attributes::DATA).value();
                self.slot_at(target, to, Attributes::DATA).store(self, value);
            }
            return Ok(());
        }
        if self.has_only_data_by_string(source) {
            self.copy_by_shape(target, source, excluded)?;
            if let Some(copying) = excluded.is_empty().then(|| self.plan_copying(shapes, target.shape())).flatten() {
                self.state::<ShapeMemos>().copies.insert(shapes, copying.into());
            }
            return Ok(());
        }
        if excluded.is_empty() && self.copy_dictionary(target, source) {
            return Ok(());
        }
        for &key in self.own_keys(source)?.iter() {
            let key = self.to_key(key)?;
            if !excluded.contains(&key) && self.get_own_property(source, key)?.is_some_and(|own| own.is_enumerable()) {
                let value = self.get(source, key)?;
                self.create_data_property(target, key, value)?;
            }
        }
        Ok(())
    }

    /// What a copy from `source` did to a target that had the shape `before`, if that was only to store values.
    fn plan_copying(&mut self, (before, source): (ShapeWord, ShapeWord), shape: ShapeWord) -> Option<Copying> {
        let (from, to) = (*self.shapes.get(source), *self.shapes.get(shape));
        (to.flags().is_empty() && self.shapes.entries(shape).starts_with(self.shapes.entries(before))).then_some(())?;
        let mut moves = Vec::with_capacity(from.count());
        for position in 0..from.count() {
            let entry = self.shapes.entries(source)[position];
            if entry.attributes().contains(Attributes::ENUMERABLE) {
                moves.push((from.location(position), to.location(self.shapes.find(shape, entry.name())?.0)));
            }
        }
        Some(Copying { shape, moves })
    }

    /// Gives a target with no properties a copy of the source's table, if that is all there is to do.
    fn copy_dictionary(&mut self, target: Object, source: Object) -> bool {
        let is_empty = self.is_described_by_shape(target) && self.shapes.get(target.shape()).count() == 0;
        let is_plain = |table: &Table| {
            table.entries().all(|(_, entry)| entry.attributes() == Attributes::DATA && entry.key.is_string())
        };
        if !is_empty || source.kind() != Kind::Object || self.may_have_elements(source) {
            return false;
        }
        let Some(table) = self.dictionary(source).filter(is_plain) else { return false };
        let copy = table.duplicate(self);
        let shape = self.shapes.related_root(target.shape(), |root| root.flags |= ShapeFlags::DICTIONARY);
        self.set_shape(target, shape);
        self.set_slots(target, copy.cell());
        true
    }

    /// Copying from such an object runs no user code, and its shape has the order of its keys.
    fn has_only_data_by_string(&self, object: Object) -> bool {
        let is_plain = |entry: &crate::ShapeEntry| {
            !entry.attributes().contains(Attributes::ACCESSOR) && !self.atoms.is_symbol(entry.name())
        };
        self.is_described_by_shape(object) && self.shapes.entries(object.shape()).iter().all(is_plain)
    }

    fn copy_by_shape(&mut self, target: Object, source: Object, excluded: &[Key]) -> JsResult<()> {
        let shape = source.shape();
        for position in 0..self.shapes.get(shape).count() {
            let entry = self.shapes.entries(shape)[position];
            if entry.attributes().contains(Attributes::ENUMERABLE) && !excluded.contains(&entry.name().into()) {
                let value = self.slot_at(source, self.shapes.get(shape).location(position), entry.attributes()).value();
                self.create_data_property(target, entry.name(), value)?;
            }
        }
        Ok(())
    }

    pub(super) fn rest_properties(&mut self, source: Value, excluded: Object) -> JsResult<Object> {
        let mut keys = SmallVec::<[Key; 8]>::new();
        for index in 0..self.elements_of(excluded).len() {
            let key = self.to_key(self.elements_of(excluded)[index])?;
            // The array keeps the atom alive.
            if let Key::Name(name) = key {
                let value = self.atom_value(name);
                self.set_dense_element(excluded, index, value);
            }
            keys.push(key);
        }
        let rest = self.new_object();
        self.copy_data_properties(rest, source, &keys)?;
        std::hint::black_box(excluded);
        Ok(rest)
    }

    pub(super) fn destructuring_error(&mut self, value: Value, what: Value) -> Value {
        let (value, what) = (self.describe(value), self.describe(what));
        let name = match value.as_str() {
            _ if !what.ends_with('\'') => "",
            "null" => "object null",
            undefined => undefined,
        };
        self.new_error(Intrinsic::TypeErrorPrototype, &format!("Cannot destructure {what}{name}' as it is {value}."))
            .into()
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
