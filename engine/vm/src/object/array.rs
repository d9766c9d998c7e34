//! Arrays: making them, resizing dense ones, and the rules of `length`.
//!
//! A short array keeps its elements in its own cell. What lies between the length and the capacity is empty.

use thermos_heap::{Kind, Object, ShapeWord, SizeClass, Value, WORD};

use super::elements::MAX_DENSE;
use crate::{Attributes, Descriptor, Fuse, JsResult, Property, ShapeFlags, Slot, Vm};

impl Vm {
    /// Where the elements start in an array that holds them itself.
    pub const INLINE_ELEMENTS: usize = Object::FIELDS + WORD;
    /// An array that is made longer than this gets a storage.
    pub const MAX_INLINE_ELEMENTS: usize = 29;

    /// The size of the cell of a new array, and its capacity. An empty array is about to be pushed to.
    #[inline(always)]
    pub const fn inline_array_size(length: usize) -> (usize, usize) {
        let size = SizeClass::round_up(Self::INLINE_ELEMENTS + if length == 0 { 3 } else { length } * WORD);
        (size, (size - Self::INLINE_ELEMENTS) / WORD)
    }

    /// An empty dense array. Room is only a hint.
    #[inline]
    pub fn new_array_with_room(&mut self, room: usize) -> Object {
        let is_inline = room <= Self::MAX_INLINE_ELEMENTS;
        let (size, capacity) = if is_inline { Self::inline_array_size(room) } else { (Self::INLINE_ELEMENTS, 0) };
        // SAFETY: the cell is fresh, with room for the fields and `capacity` elements.
        let array = unsafe { Object::initialize(self.allocate(size), self.core.headers.array) };
        let elements = self.heap.compress(array.cell().address() + Self::INLINE_ELEMENTS - WORD);
        // SAFETY: every object has this field, and a fresh one needs no barrier.
        unsafe { array.cell().write(Object::ELEMENTS, elements) };
        self.write_array_capacity(array, capacity);
        if !is_inline {
            self.move_elements(array, room.min(MAX_DENSE));
        }
        array
    }

    /// Empty values make holes.
    #[inline]
    pub fn new_array(&mut self, values: &[Value]) -> Object {
        let array = self.new_array_with_room(values.len());
        if values.len() > Self::MAX_INLINE_ELEMENTS {
            self.splice_array(array, 0, 0, values);
            return array;
        }
        self.write_array_length(array, values.len() as u32);
        for (index, &value) in values.iter().enumerate() {
            // SAFETY: the cell is fresh, and has room for the values.
            unsafe { array.cell().write(Self::INLINE_ELEMENTS + index * WORD, value) };
        }
        array
    }

    /// An array of what `element` gives for each index. That may allocate, but must run no user code.
    #[inline(always)]
    pub fn new_array_of(&mut self, length: usize, mut element: impl FnMut(&mut Vm, usize) -> Value) -> Object {
        let array = self.new_array_with_room(length);
        if length <= Self::MAX_INLINE_ELEMENTS {
            self.write_array_length(array, length as u32);
        } else {
            self.resize_array(array, length);
        }
        let address = self.elements_address(array);
        for index in 0..length {
            let value = element(self, index);
            Slot { address: address + index * WORD, attributes: Attributes::DATA }.store(self, value);
        }
        array
    }

    /// <https://tc39.es/ecma262/#sec-arraycreate>
    #[inline]
    pub fn array_create(&mut self, length: u64) -> JsResult<Object> {
        if length > Self::MAX_INLINE_ELEMENTS as u64 {
            return self.create_long_array(length);
        }
        let array = self.new_array_with_room(length as usize);
        self.write_array_length(array, length as u32);
        Ok(array)
    }

    fn create_long_array(&mut self, length: u64) -> JsResult<Object> {
        let Ok(length) = u32::try_from(length) else { return Err(self.range_error("Invalid array length")) };
        let array = self.new_array_with_room(if length as usize <= MAX_DENSE / 4 { length as usize } else { 0 });
        self.set_array_length(array, length);
        Ok(array)
    }

    /// The value, if it is a dense array of this realm's class, and a hole in it reads as undefined.
    #[inline]
    pub fn plain_array(&self, value: Value) -> Option<Object> {
        let is_plain = |array: &Object| array.header().prototype() == self.core.headers.array.prototype();
        value.as_kind(Kind::Array).filter(is_plain).filter(|_| self.is_intact(Fuse::ArraysInheritNoElements))
    }

    #[inline(always)]
    pub(super) fn write_array_length(&self, array: Object, length: u32) {
        debug_assert!(array.kind().is_array());
        // SAFETY: an array has this field, and the callers keep a dense one within its capacity.
        unsafe { array.cell().write(Object::ARRAY_LENGTH, length) }
    }

    #[inline(always)]
    pub(super) fn write_array_capacity(&self, array: Object, capacity: usize) {
        // SAFETY: an array has this field, and the callers give the room that its elements have.
        unsafe { array.cell().write(Object::ARRAY_CAPACITY, capacity as u32) }
    }

    #[inline(always)]
    pub(super) fn array_capacity(&self, array: Object) -> usize {
        assert_eq!(array.kind(), Kind::Array);
        // SAFETY: checked above.
        unsafe { array.cell().read::<u32>(Object::ARRAY_CAPACITY) as usize }
    }

    #[inline(never)]
    fn move_elements(&mut self, array: Object, capacity: usize) {
        let storage = self.new_storage_of_at_least(capacity);
        let length = self.dense_elements(array).len();
        storage.copy_from(&self.heap, 0, self.dense_elements(array));
        if self.elements_address(array).wrapping_sub(array.cell().address())
            <= Self::inline_array_size(Self::MAX_INLINE_ELEMENTS).0
        {
            // The collector would go on seeing the elements in the array's own cell.
            self.clear_elements(array, 0..length);
        }
        self.set_elements_address(array, storage.cell().address() + WORD);
        self.write_array_capacity(array, storage.length());
    }

    #[inline]
    fn clear_elements(&self, array: Object, range: std::ops::Range<usize>) {
        let elements = &self.dense_elements(array)[range];
        // SAFETY: the slice is in the heap, and empty values need no barrier.
        unsafe { std::ptr::write_bytes(elements.as_ptr() as usize as *mut Value, 0, elements.len()) }
    }

    /// Sets the length of a [`Kind::Array`], adding holes or dropping elements.
    #[inline(always)]
    pub fn resize_array(&mut self, array: Object, length: usize) {
        let (old, capacity) = (self.dense_elements(array).len(), self.array_capacity(array));
        if length > capacity {
            if length > u32::MAX as usize {
                self.fatal("an array is too long");
            }
            self.move_elements(array, length.max(old + old / 2 + 8));
        } else if length < old {
            self.clear_elements(array, length..old);
        }
        self.write_array_length(array, length as u32);
    }

    /// Puts undefined in the holes of a [`Kind::Array`], from `start` on.
    #[inline]
    pub fn fill_holes(&mut self, array: Object, start: usize) {
        let elements = &self.live_elements(array)[start..];
        if elements.contains(&Value::EMPTY) {
            let is_hole = |&index: &usize| self.dense_elements(array)[index].is_empty();
            (start..start + elements.len())
                .filter(is_hole)
                .for_each(|index| self.set_dense_element(array, index, Value::UNDEFINED));
        }
    }

    /// Appends to a [`Kind::Array`].
    #[inline]
    pub fn push_element(&mut self, array: Object, value: Value) {
        let length = self.dense_elements(array).len();
        self.resize_array(array, length + 1);
        self.set_dense_element(array, length, value);
    }

    /// Replaces `removed` elements of a [`Kind::Array`], from `start` on, with `items`, which are not part of it.
    /// Removing from the front, or adding to it, takes time only for those elements.
    pub fn splice_array(&mut self, array: Object, start: usize, removed: usize, items: &[Value]) {
        let old = self.dense_elements(array).len();
        let length = old - removed + items.len();
        if start == old && items.len() <= 8 {
            self.resize_array(array, length);
            return (old..).zip(items).for_each(|(index, &item)| self.set_dense_element(array, index, item));
        }
        if start == 0 && items.is_empty() && old > 16 {
            let capacity = self.array_capacity(array);
            self.clear_elements(array, 0..removed);
            self.set_elements_address(array, self.elements_address(array) + removed * WORD);
            self.write_array_capacity(array, capacity - removed);
            return self.write_array_length(array, length as u32);
        }
        if start == 0 && removed == 0 && old > 2 * Self::MAX_INLINE_ELEMENTS {
            return self.prepend_elements(array, items);
        }
        self.resize_array(array, length.max(old));
        let (address, tail) = (self.elements_address(array), &self.dense_elements(array)[start + removed..old]);
        // SAFETY: the array now has room for its new length.
        unsafe {
            if items.len() != removed {
                self.heap.copy_values(address + (start + items.len()) * WORD, tail);
            }
            self.heap.copy_values(address + start * WORD, items);
        }
        self.resize_array(array, length);
    }

    /// The array must be too long to hold its elements itself. When its storage has no room before them, it gets
    /// one with plenty.
    fn prepend_elements(&mut self, array: Object, items: &[Value]) {
        let (length, mut capacity) = (self.dense_elements(array).len(), self.array_capacity(array));
        let mut address = self.elements_address(array);
        let storage = self.heap.cell_containing(address).expect("the elements are in a storage");
        if address - items.len() * WORD <= storage.address() {
            let room = items.len() + length / 2;
            let storage = self.new_storage_of_at_least(room + length + length / 8);
            storage.copy_from(&self.heap, room, self.dense_elements(array));
            (address, capacity) = (storage.cell().address() + (1 + room) * WORD, storage.length() - room);
        }
        address -= items.len() * WORD;
        // SAFETY: the storage has room for the items before the first element.
        unsafe { self.heap.copy_values(address, items) };
        self.set_elements_address(array, address);
        self.write_array_capacity(array, capacity + items.len());
        self.write_array_length(array, (length + items.len()) as u32);
    }

    /// Makes a [`Kind::Array`] a [`Kind::SlowArray`] of this shape, with its elements dense in a storage.
    pub(super) fn close_array(&mut self, array: Object, shape: ShapeWord) {
        assert_eq!((array.kind(), shape.kind()), (Kind::Array, Kind::SlowArray));
        let storage = self.storage_from(self.live_elements(array));
        self.clear_elements(array, 0..storage.length());
        self.set_shape(array, shape);
        self.set_elements_address(array, storage.cell().address() + WORD);
    }

    /// The elements, if the value is an array of any class that has no others, and a hole in it reads as undefined.
    /// They may be frozen.
    #[inline(always)]
    pub fn readable_elements<'a>(&self, value: Value) -> Option<&'a [Value]> {
        let array = value.as_object()?;
        let elements = self.live_elements(array);
        let is_whole = array.array_length()? as usize == elements.len();
        (is_whole && self.is_intact(Fuse::ArraysInheritNoElements)).then_some(elements)
    }

    /// As [`Vm::plain_array`], but it may be frozen.
    #[inline]
    pub fn readable_array(&self, value: Value) -> Option<Object> {
        let is_plain = |array: &Object| array.header().prototype() == self.core.headers.array.prototype();
        self.readable_elements(value).and(value.as_object()).filter(is_plain)
    }

    pub(super) fn array_length_property(&self, array: Object, length: u32) -> Property {
        let is_fixed = self.shape_flags(array).contains(ShapeFlags::FIXED_LENGTH);
        Property::data(length, if is_fixed { Attributes::empty() } else { Attributes::WRITABLE })
    }

    /// Sets the length as far as elements that cannot be deleted allow, and says whether that was all the way.
    pub fn set_array_length(&mut self, array: Object, length: u32) -> bool {
        let room = (array.kind() == Kind::Array).then(|| self.array_capacity(array).max(MAX_DENSE / 4));
        if room.is_some_and(|room| length as usize <= room) {
            self.resize_array(array, length as usize);
            return true;
        }
        if array.kind() == Kind::Array {
            self.make_sparse(array);
        }
        let mut end = array.array_length().unwrap_or(0);
        while let Some(index) = self.nearest_element(array, length..end, true) {
            if self.element_slot(array, index).is_some_and(|slot| !slot.property().is_configurable()) {
                self.write_array_length(array, index + 1);
                return false;
            }
            self.remove_element(array, index);
            end = index;
        }
        self.write_array_length(array, length);
        true
    }

    /// <https://tc39.es/ecma262/#sec-arraysetlength>
    pub(super) fn define_array_length(&mut self, array: Object, descriptor: &Descriptor) -> JsResult<bool> {
        let mut length = None;
        if let Some(value) = descriptor.value {
            let wrapped = self.to_uint32(value)?;
            if f64::from(wrapped) != self.to_number(value)? {
                return Err(self.range_error("Invalid array length"));
            }
            length = Some(wrapped);
        }
        let current = self.array_length_property(array, array.array_length().unwrap_or(0));
        let descriptor = Descriptor { value: length.map(Value::from), ..*descriptor };
        let Some(property) = descriptor.apply(self, Some(current), true) else { return Ok(false) };
        let done = length.is_none_or(|length| self.set_array_length(array, length));
        if current.is_writable() && !property.is_writable() {
            self.make_sparse(array);
            self.announce_change(array, crate::names::LENGTH);
            self.add_shape_flags(array, ShapeFlags::FIXED_LENGTH);
        }
        Ok(done)
    }
}
