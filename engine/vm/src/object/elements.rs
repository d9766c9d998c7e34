//! The storage of indexed properties: dense values with holes, or a sparse table with attributes.
//!
//! Dense elements are writable, enumerable and configurable, and their object is extensible and not exotic. The one
//! exception is an array that was dense when it was closed: it is a [`Kind::SlowArray`], whose shape has the
//! attributes of them all. So any dense element may be read directly, but none of that kind may be written so.

use std::ops::Range;

use thermos_heap::{Cell, Kind, Object, Value, WORD};

use crate::{Attributes, Fuse, Property, ShapeFlags, Slot, Table, Vm};

/// The most elements that are stored densely.
pub(super) const MAX_DENSE: usize = 1 << 27;

/// A table takes about six words an element, so dense storage is no larger while one in this many is used.
const SPARSENESS: usize = 8;

impl Vm {
    #[inline(always)]
    pub(crate) fn elements_address(&self, object: Object) -> usize {
        // SAFETY: every object has this field.
        self.heap.address_of(unsafe { object.cell().read(Object::ELEMENTS) }) + WORD
    }

    /// Points the object at the element at `address`.
    #[inline(always)]
    pub(super) fn set_elements_address(&self, object: Object, address: usize) {
        // SAFETY: every object has this field; the barrier follows.
        unsafe { object.cell().write(Object::ELEMENTS, self.heap.compress(address - WORD)) };
        self.heap.barrier(object.cell().address());
    }

    /// The dense elements, with empty values for holes. An object with sparse elements has none.
    #[inline(always)]
    pub fn dense_elements(&self, object: Object) -> &[Value] {
        self.live_elements(object)
    }

    /// The same, but the slice may be held while allocating. It must not be held while the object may change.
    #[inline(always)]
    pub fn live_elements<'a>(&self, object: Object) -> &'a [Value] {
        let address = self.elements_address(object);
        // SAFETY: an array has a length. Else a storage has one in its first word, where a table and the VM, which
        // a null pointer expands to, have zero.
        unsafe {
            let length: u32 = match object.kind() {
                Kind::Array => object.cell().read(Object::ARRAY_LENGTH),
                _ => ((address - WORD + Cell::LENGTH) as *const u32).read(),
            };
            std::slice::from_raw_parts(address as *const Value, length as usize)
        }
    }

    /// Overwrites a dense element or a hole. An empty value makes a hole.
    #[inline(always)]
    pub fn set_dense_element(&self, object: Object, index: usize, value: Value) {
        let address = &raw const self.dense_elements(object)[index] as usize;
        Slot { address, attributes: Attributes::DATA }.store(self, value);
    }

    pub fn sparse_elements(&self, object: Object) -> Option<Table> {
        // SAFETY: but for a dense array, the field is zero or names a live cell.
        let cell =
            (object.kind() != Kind::Array).then(|| unsafe { self.heap.expand(object.cell().read(Object::ELEMENTS)) });
        Table::from_value(cell??.into())
    }

    /// Whether the object has, or once had, an element in its own storage.
    #[inline]
    pub fn may_have_elements(&self, object: Object) -> bool {
        !self.dense_elements(object).is_empty() || self.sparse_elements(object).is_some_and(|table| !table.is_empty())
    }

    #[inline]
    pub fn element_slot(&self, object: Object, index: u32) -> Option<Slot> {
        match self.dense_elements(object).get(index as usize) {
            Some(value) if value.is_empty() => None,
            Some(value) => {
                Some(Slot { address: &raw const *value as usize, attributes: self.dense_attributes(object) })
            }
            None => Self::table_slot(self.sparse_elements(object)?, index),
        }
    }

    #[inline]
    pub fn dense_attributes(&self, object: Object) -> Attributes {
        match (object.kind() == Kind::SlowArray).then(|| self.shape_flags(object)) {
            Some(flags) if flags.contains(ShapeFlags::FROZEN_ELEMENTS) => Attributes::ENUMERABLE,
            Some(flags) if flags.contains(ShapeFlags::SEALED_ELEMENTS) => Attributes::DATA - Attributes::CONFIGURABLE,
            _ => Attributes::DATA,
        }
    }

    /// The first or the last index in `range` that is in the object's own storage.
    pub fn nearest_element(&mut self, object: Object, range: Range<u32>, last: bool) -> Option<u32> {
        let probe = |vm: &Vm, mut range: Range<u32>| {
            let is_stored = |&index: &u32| vm.element_slot(object, index).is_some();
            if last { range.rfind(is_stored) } else { range.find(is_stored) }
        };
        let Some(mut table) = self.sparse_elements(object) else {
            return probe(self, range.start..range.end.min(self.dense_elements(object).len() as u32));
        };
        if !table.is_sorted() {
            // Small gaps are not worth sorting for.
            let reach = range.len().min(16 + table.len().isqrt()) as u32;
            let near = probe(self, if last { range.end - reach..range.end } else { range.start..range.start + reach });
            if near.is_some() || reach as usize == range.len() {
                return near;
            }
            table = self.sort_elements(object, table);
        }
        table.nearest_hash(range, last)
    }

    fn sort_elements(&mut self, object: Object, table: Table) -> Table {
        let mut sorted = Table::new(self, table.len() + 1);
        let mut entries: Vec<_> = table.entries().map(|(_, entry)| entry).collect();
        entries.sort_by_key(|entry| entry.hash);
        for entry in entries {
            sorted = sorted.insert(self, entry.key, entry.hash, entry.value, entry.attributes());
        }
        sorted.mark_sorted();
        self.set_elements_address(object, sorted.cell().address() + WORD);
        sorted
    }

    /// The indices in the object's own storage, ascending.
    pub fn element_indices(&self, object: Object) -> Vec<u32> {
        let Some(table) = self.sparse_elements(object) else {
            let elements = (0..).zip(self.dense_elements(object));
            return elements.filter(|(_, value)| !value.is_empty()).map(|(index, _)| index).collect();
        };
        let mut indices: Vec<u32> = table.entries().map(|(_, entry)| entry.hash).collect();
        indices.sort_unstable();
        indices
    }

    /// Adds or replaces an element, and lengthens an array to hold it.
    pub(super) fn put_element(&mut self, object: Object, index: u32, property: Property) {
        if self.shape_flags(object).contains(ShapeFlags::PROTOTYPE) {
            self.blow(Fuse::NoInheritedElements);
            if self.is_intact(Fuse::PlainArrayChains) {
                self.blow_fuses_of(object, None);
            }
        }
        if property.attributes == self.dense_attributes(object) && self.reserve_dense(object, index as usize) {
            return self.set_dense_element(object, index as usize, property.value);
        }
        let table = self.make_sparse(object);
        if let Some(position) = table.find(index, |_| true) {
            table.set_attributes(position, property.attributes);
            return table.set_value(&self.heap, position, property.value);
        }
        let stays_sorted = table.is_sorted() && table.nearest_hash(index..u32::MAX, true).is_none();
        let grown = table.insert(self, index.into(), index, property.value, property.attributes);
        if stays_sorted {
            grown.mark_sorted();
        }
        self.set_elements_address(object, grown.cell().address() + WORD);
        if object.array_length().is_some_and(|length| length <= index) {
            self.write_array_length(object, index + 1);
        }
        if grown != table {
            self.make_dense_if_full(object, grown);
        }
    }

    fn may_be_dense(&self, object: Object) -> bool {
        let rigid = ShapeFlags::NOT_EXTENSIBLE | ShapeFlags::FIXED_LENGTH | ShapeFlags::PROTOTYPE;
        !object.kind().is_exotic() && !self.shape_flags(object).intersects(rigid)
    }

    /// Makes `index` a dense element or hole, unless that would waste too much.
    fn reserve_dense(&mut self, object: Object, index: usize) -> bool {
        let length = self.dense_elements(object).len();
        if index < length {
            return true;
        }
        let allowed_gap = if object.kind() == Kind::Array { 16384 } else { 1024 };
        // Counting takes as long as the copy that growing makes. It keeps keys such as 1, 2, 4, 8 from doubling on.
        let grows_with_gap =
            index > length.max(allowed_gap) && (object.kind() != Kind::Array || index >= self.array_capacity(object));
        let used = || self.dense_elements(object).iter().filter(|value| !value.is_empty()).count();
        if index >= MAX_DENSE || grows_with_gap && index >= used() * SPARSENESS + allowed_gap {
            return false;
        }
        if object.kind() == Kind::Array {
            self.resize_array(object, index + 1);
        } else if object.kind() != Kind::SlowArray
            && self.may_be_dense(object)
            && self.sparse_elements(object).is_none()
        {
            let storage = self.new_storage_of_at_least((index + 1).max(length + length / 2).max(3));
            storage.copy_from(&self.heap, 0, self.dense_elements(object));
            self.set_elements_address(object, storage.cell().address() + WORD);
        }
        index < self.dense_elements(object).len()
    }

    pub(crate) fn make_sparse(&mut self, object: Object) -> Table {
        if let Some(table) = self.sparse_elements(object) {
            return table;
        }
        let (indices, attributes) = (self.element_indices(object), self.dense_attributes(object));
        let mut table = Table::new(self, indices.len() + 1);
        for index in indices {
            let value = self.dense_elements(object)[index as usize];
            table = table.insert(self, index.into(), index, value, attributes);
            self.set_dense_element(object, index as usize, Value::EMPTY);
        }
        if object.kind() == Kind::Array {
            self.reshape(object, |root| root.kind = Kind::SlowArray, |_, entry| entry.attributes());
        }
        self.set_elements_address(object, table.cell().address() + WORD);
        table
    }

    fn make_dense_if_full(&mut self, object: Object, table: Table) {
        let last = table.entries().map(|(_, entry)| entry.hash as usize).max().unwrap_or(0);
        let length = object.array_length().map_or(last + 1, |length| length as usize);
        let is_plain = table.entries().all(|(_, entry)| entry.attributes() == Attributes::DATA);
        if length > (table.len() * SPARSENESS).min(MAX_DENSE) || !is_plain || !self.may_be_dense(object) {
            return;
        }
        let storage = self.new_storage_of_at_least(length);
        table.entries().for_each(|(_, entry)| storage.set(&self.heap, entry.hash as usize, entry.value));
        if object.kind() == Kind::SlowArray {
            self.reshape(object, |root| root.kind = Kind::Array, |_, entry| entry.attributes());
            self.write_array_capacity(object, storage.length());
        }
        self.set_elements_address(object, storage.cell().address() + WORD);
    }

    pub(super) fn remove_element(&mut self, object: Object, index: u32) {
        if (index as usize) < self.dense_elements(object).len() {
            self.set_dense_element(object, index as usize, Value::EMPTY);
        } else if let Some(table) = self.sparse_elements(object)
            && let Some(position) = table.find(index, |_| true)
        {
            let was_sorted = table.is_sorted();
            table.remove(position);
            if was_sorted {
                table.mark_sorted();
            }
        }
    }
}
