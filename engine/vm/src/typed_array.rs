//! The layout of array buffers and of the views on them: typed arrays and DataViews.
//!
//! A buffer's bytes are a [`Bytes`] cell, which it replaces when it grows. A view never changes, so machine code may
//! keep what it loaded from one; what it loaded from the buffer holds only until user code runs. Every number in these
//! fields is an int32, so the low half of a field can be loaded as it is.
//!
//! ```text
//! type     = view[View::TYPE]                   an index into ElementType::ALL
//! buffer   = view[View::BUFFER]
//! size     = buffer[Buffer::LENGTH]             signed: -1 once it is detached
//! length   = size < view[View::END] ? 0 : min(view[View::LENGTH], (size - view[View::OFFSET]) >> shift)
//! address  = buffer[Buffer::BYTES] + 8 + view[View::OFFSET]
//! ```
//!
//! So `index` is valid if, unsigned, `index < view[LENGTH]`, and `max(view[END], view[OFFSET] + ((index + 1) << shift))
//! <= size`. A view that tracks its buffer's length has a `LENGTH` of `i32::MAX`, and its `END` is its `OFFSET`.

use thermos_heap::{Bytes, Kind, Object, Value};

use crate::{ElementType, Intrinsic, JsResult, Vm};

#[inline(always)]
fn int_field(object: Object, field: usize) -> i32 {
    object.field(field).bits() as i32
}

#[inline(always)]
fn widen<const SIZE: usize>(element: [u8; SIZE]) -> u64 {
    let mut bytes = [0; 8];
    bytes[..SIZE].copy_from_slice(&element);
    u64::from_le_bytes(bytes)
}

/// An ArrayBuffer or a SharedArrayBuffer.
#[derive(Clone, Copy, PartialEq)]
pub struct Buffer(Object);

impl Buffer {
    /// A cell with room for at least `LENGTH` bytes, and zeroes after those. Undefined once the buffer is detached.
    pub const BYTES: usize = 0;
    pub const LENGTH: usize = 1;
    /// Undefined unless the buffer can be resized.
    const MAX_LENGTH: usize = 2;
    /// The most bytes that a buffer can have.
    pub const LIMIT: u64 = i32::MAX as u64 - 1;

    #[inline]
    pub fn from_value(value: Value) -> Option<Buffer> {
        value
            .as_object()
            .filter(|object| matches!(object.kind(), Kind::ArrayBuffer | Kind::SharedArrayBuffer))
            .map(Buffer)
    }

    pub fn object(self) -> Object {
        self.0
    }

    pub fn is_shared(self) -> bool {
        self.0.kind() == Kind::SharedArrayBuffer
    }

    #[inline(always)]
    pub fn is_detached(self) -> bool {
        int_field(self.0, Self::LENGTH) < 0
    }

    /// Zero once it is detached.
    #[inline(always)]
    pub fn length(self) -> usize {
        int_field(self.0, Self::LENGTH).max(0) as usize
    }

    /// `None` for a fixed length.
    pub fn max_length(self) -> Option<u64> {
        self.0.field(Self::MAX_LENGTH).as_number().map(|length| length as u64)
    }

    #[inline(always)]
    fn start(self) -> *mut u8 {
        Bytes::from_value(self.0.field(Self::BYTES)).map_or(std::ptr::dangling_mut(), Bytes::as_ptr)
    }

    /// The slice keeps the bytes alive. It must not be held across a write to them, or while user code runs.
    #[inline]
    pub fn bytes<'a>(self) -> &'a [u8] {
        // SAFETY: the cell has at least this many bytes, or the length is zero.
        unsafe { std::slice::from_raw_parts(self.start(), self.length()) }
    }

    #[inline]
    pub fn bytes_mut(self, _: &mut Vm) -> &mut [u8] {
        // SAFETY: as above, and nothing else can reach the buffer while the VM is borrowed.
        unsafe { std::slice::from_raw_parts_mut(self.start(), self.length()) }
    }

    /// Copies `bytes` to `offset` and on. They may be part of this buffer.
    #[inline]
    pub fn write(self, offset: usize, bytes: &[u8]) {
        assert!(offset + bytes.len() <= self.length());
        // SAFETY: checked above.
        unsafe { std::ptr::copy(bytes.as_ptr(), self.start().add(offset), bytes.len()) }
    }

    pub fn detach(self, vm: &Vm) {
        self.0.set_field(&vm.heap, Self::BYTES, Value::UNDEFINED);
        self.0.set_field(&vm.heap, Self::LENGTH, -1);
    }

    /// Keeps the bytes that fit, and adds zeroes. The caller checks that the buffer may be resized.
    pub fn resize(self, vm: &mut Vm, length: u64) -> JsResult<()> {
        let capacity = Bytes::from_value(self.0.field(Self::BYTES)).map(|bytes| bytes.length() as u64);
        if capacity.is_none_or(|capacity| capacity < length) {
            // Growing by half keeps many small steps linear.
            let ample = (capacity.unwrap_or(0) * 3 / 2).min(self.max_length().unwrap_or(0)).min(Self::LIMIT);
            let (old, bytes) = (self.bytes(), vm.new_bytes(length.max(ample))?);
            self.0.set_field(&vm.heap, Self::BYTES, bytes);
            self.write(0, old);
        }
        self.bytes_mut(vm).get_mut(length as usize..).unwrap_or_default().fill(0);
        self.0.set_field(&vm.heap, Self::LENGTH, length);
        Ok(())
    }

    /// Moves the bytes to a new ArrayBuffer, and detaches this one.
    pub fn transfer(self, vm: &mut Vm, length: u64, max_length: Option<u64>) -> JsResult<Buffer> {
        let prototype = vm.intrinsic(Intrinsic::ArrayBufferPrototype);
        let heir = vm.new_buffer_of(Kind::ArrayBuffer, prototype, 0, max_length)?;
        if length >= self.length() as u64 / 2 {
            heir.0.set_field(&vm.heap, Self::BYTES, self.0.field(Self::BYTES));
            heir.0.set_field(&vm.heap, Self::LENGTH, self.length());
            heir.resize(vm, length)?;
        } else {
            heir.resize(vm, length)?;
            heir.write(0, &self.bytes()[..length as usize]);
        }
        self.detach(vm);
        Ok(heir)
    }
}

/// A typed array, or a DataView, whose elements count as bytes.
#[derive(Clone, Copy)]
pub struct View(Object);

impl View {
    pub const BUFFER: usize = 0;
    pub const TYPE: usize = 1;
    /// In bytes.
    pub const OFFSET: usize = 2;
    /// The most elements that it can have.
    pub const LENGTH: usize = 3;
    /// The view is out of bounds while its buffer has fewer bytes than this.
    pub const END: usize = 4;

    /// A typed array or a DataView.
    #[inline(always)]
    pub fn from_value(value: Value) -> Option<View> {
        value.as_object().filter(|object| matches!(object.kind(), Kind::TypedArray | Kind::DataView)).map(View)
    }

    #[inline(always)]
    pub fn typed_array(value: impl Into<Value>) -> Option<View> {
        value.into().as_kind(Kind::TypedArray).map(View)
    }

    pub fn object(self) -> Object {
        self.0
    }

    #[inline(always)]
    pub fn buffer(self) -> Buffer {
        Buffer(self.0.field(Self::BUFFER).as_object().expect("a view has a buffer"))
    }

    #[inline(always)]
    pub fn element_type(self) -> ElementType {
        ElementType::ALL[int_field(self.0, Self::TYPE) as usize]
    }

    /// What it was made with, whether or not it is in bounds.
    #[inline(always)]
    pub fn offset(self) -> usize {
        int_field(self.0, Self::OFFSET) as usize
    }

    pub fn tracks_length(self) -> bool {
        int_field(self.0, Self::LENGTH) == i32::MAX
    }

    /// `None` if it is detached or out of bounds.
    #[inline(always)]
    pub fn checked_length(self) -> Option<usize> {
        let size = int_field(self.buffer().0, Buffer::LENGTH);
        let fitting = || (size as usize - self.offset()) >> self.element_type().shift();
        (size >= int_field(self.0, Self::END)).then(|| fitting().min(int_field(self.0, Self::LENGTH) as usize))
    }

    #[inline(always)]
    pub fn length(self) -> usize {
        self.checked_length().unwrap_or(0)
    }

    #[inline(always)]
    fn byte_range(self) -> std::ops::Range<usize> {
        self.checked_length()
            .map_or(0..0, |length| self.offset()..self.offset() + (length << self.element_type().shift()))
    }

    /// See [`Buffer::bytes`].
    #[inline]
    pub fn bytes<'a>(self) -> &'a [u8] {
        &self.buffer().bytes()[self.byte_range()]
    }

    #[inline]
    pub fn bytes_mut(self, vm: &mut Vm) -> &mut [u8] {
        &mut self.buffer().bytes_mut(vm)[self.byte_range()]
    }

    /// Copies `bytes` to the element at `index` and on. They may be part of this view.
    pub fn write(self, index: usize, bytes: &[u8]) {
        if !bytes.is_empty() {
            self.buffer().write(self.offset() + (index << self.element_type().shift()), bytes);
        }
    }

    #[inline(always)]
    fn element_address(self, index: usize) -> Option<*mut u8> {
        (index < self.length())
            .then(|| self.buffer().start().wrapping_add(self.offset() + (index << self.element_type().shift())))
    }

    /// An element's bits.
    #[inline(always)]
    pub fn load(self, index: usize) -> Option<u64> {
        let address = self.element_address(index)?;
        // SAFETY: the element lies in the buffer.
        Some(unsafe {
            match self.element_type().shift() {
                0 => address.read().into(),
                1 => address.cast::<u16>().read_unaligned().into(),
                2 => address.cast::<u32>().read_unaligned().into(),
                _ => address.cast::<u64>().read_unaligned(),
            }
        })
    }

    /// It does nothing past the end.
    #[inline(always)]
    pub fn store(self, index: usize, bits: u64) {
        let Some(address) = self.element_address(index) else { return };
        // SAFETY: the element lies in the buffer.
        unsafe {
            match self.element_type().shift() {
                0 => address.write(bits as u8),
                1 => address.cast::<u16>().write_unaligned(bits as u16),
                2 => address.cast::<u32>().write_unaligned(bits as u32),
                _ => address.cast::<u64>().write_unaligned(bits),
            }
        }
    }

    /// Undefined past the end. It runs no user code.
    #[inline]
    pub fn get(self, vm: &mut Vm, index: usize) -> Value {
        self.load(index).map_or(Value::UNDEFINED, |bits| self.element_type().decode(vm, bits))
    }

    /// <https://tc39.es/ecma262/#sec-typedarraysetelement>
    #[inline]
    pub fn set(self, vm: &mut Vm, index: usize, value: Value) -> JsResult<()> {
        self.element_type().encode(vm, value).map(|bits| self.store(index, bits))
    }

    /// The first or the last index in `range` whose element equals the number. Not for the types of BigInts.
    pub fn find_number(self, range: std::ops::Range<usize>, number: f64, last: bool) -> Option<usize> {
        fn find<const SIZE: usize>(bytes: &[u8], bits: u64, mask: u64, last: bool) -> Option<usize> {
            let mut elements = bytes.as_chunks::<SIZE>().0.iter();
            let matches = |&element: &[u8; SIZE]| (widen(element) ^ bits) & mask == 0;
            if last { elements.rposition(matches) } else { elements.position(matches) }
        }
        let (element, bits) = (self.element_type(), self.element_type().encode_number(number));
        (element.decode_number(bits).as_number() == Some(number)).then_some(())?;
        // Zero has two signs.
        let mask = u64::MAX >> (64 - 8 * element.size()) >> u32::from(element.is_float() && number == 0.0);
        let bytes = self.bytes().get(range.start << element.shift()..range.end << element.shift())?;
        Some(range.start + [find::<1>, find::<2>, find::<4>, find::<8>][element.shift()](bytes, bits, mask, last)?)
    }

    /// Fills `values` with the elements from `start` on, which must exist. Not for the types of BigInts.
    pub fn load_numbers(self, start: usize, values: &mut [Value]) {
        fn load<const SIZE: usize>(bytes: &[u8], values: &mut [Value], element: ElementType) {
            for (value, &bytes) in values.iter_mut().zip(bytes.as_chunks::<SIZE>().0) {
                *value = element.decode_number(widen(bytes));
            }
        }
        let element = self.element_type();
        [load::<1>, load::<2>, load::<4>, load::<8>][element.shift()](
            &self.bytes()[start << element.shift()..],
            values,
            element,
        );
    }

    /// Stores `values` from `start` on for as long as they are numbers that fit, and says how many that was.
    pub fn store_numbers(self, vm: &mut Vm, start: usize, values: &[Value]) -> usize {
        fn store<const SIZE: usize>(bytes: &mut [u8], values: &[Value], element: ElementType) -> usize {
            let wraps = !element.is_float() && element != ElementType::Uint8Clamped;
            let store_one = |(place, value): (&mut [u8; SIZE], &Value)| {
                let bits = match value.as_int() {
                    Some(int) if wraps => int as u64,
                    _ => element.encode_number(value.as_number()?),
                };
                place.copy_from_slice(&bits.to_le_bytes()[..SIZE]);
                Some(())
            };
            bytes.as_chunks_mut().0.iter_mut().zip(values).map_while(store_one).count()
        }
        let element = self.element_type();
        let bytes = self.bytes_mut(vm).get_mut(start << element.shift()..).filter(|_| !element.is_bigint());
        [store::<1>, store::<2>, store::<4>, store::<8>][element.shift()](bytes.unwrap_or_default(), values, element)
    }

    /// [`View::set`] for a number that needs no conversion and an index that is valid. Says whether it did it.
    #[inline]
    pub fn set_quickly(self, index: usize, value: Value) -> bool {
        let number = value.as_number().filter(|_| !self.element_type().is_bigint() && index < self.length());
        number.map(|number| self.store(index, self.element_type().encode_number(number))).is_some()
    }
}

impl Vm {
    fn new_bytes(&mut self, length: u64) -> JsResult<Bytes> {
        let cell = (length <= Buffer::LIMIT).then(|| self.try_allocate(Bytes::size_for(length as usize))).flatten();
        // SAFETY: the cell is fresh and large enough.
        let bytes = cell.map(|cell| unsafe { Bytes::initialize(cell, length as u32) });
        bytes.ok_or_else(|| self.range_error("Array buffer allocation failed"))
    }

    /// A zeroed buffer of either kind.
    pub fn new_buffer_of(
        &mut self,
        kind: Kind,
        prototype: Object,
        length: u64,
        max_length: Option<u64>,
    ) -> JsResult<Buffer> {
        let buffer =
            Buffer::from_value(self.new_object_of(kind, Some(prototype)).into()).expect("the kind is a buffer");
        buffer.0.set_field(&self.heap, Buffer::MAX_LENGTH, max_length.map_or(Value::UNDEFINED, Value::from));
        let bytes = self.new_bytes(length)?;
        buffer.0.set_field(&self.heap, Buffer::BYTES, bytes);
        buffer.0.set_field(&self.heap, Buffer::LENGTH, length);
        Ok(buffer)
    }

    /// `new ArrayBuffer(length)`
    pub fn new_buffer(&mut self, length: u64) -> JsResult<Buffer> {
        let prototype = self.intrinsic(Intrinsic::ArrayBufferPrototype);
        self.new_buffer_of(Kind::ArrayBuffer, prototype, length, None)
    }

    /// A typed array or a DataView. With no `length`, it tracks the buffer's. It must end within [`Buffer::LIMIT`].
    pub fn new_view(
        &mut self,
        (kind, prototype): (Kind, Object),
        element_type: ElementType,
        buffer: Buffer,
        offset: usize,
        length: Option<usize>,
    ) -> View {
        let end = offset + (length.unwrap_or(0) << element_type.shift());
        assert!(end as u64 <= Buffer::LIMIT);
        let view = View::from_value(self.new_object_of(kind, Some(prototype)).into()).expect("the kind is a view");
        view.0.set_field(&self.heap, View::BUFFER, buffer.0);
        view.0.set_field(&self.heap, View::TYPE, element_type as i32);
        view.0.set_field(&self.heap, View::OFFSET, offset);
        view.0.set_field(&self.heap, View::LENGTH, length.unwrap_or(i32::MAX as usize));
        view.0.set_field(&self.heap, View::END, end);
        view
    }

    /// A zeroed typed array with a buffer of its own. With no `prototype`, it is of the built-in class.
    pub fn new_typed_array(
        &mut self,
        element_type: ElementType,
        prototype: Option<Object>,
        length: u64,
    ) -> JsResult<View> {
        let built_in = self.intrinsic(element_type.prototype());
        let buffer = self.new_buffer(length.saturating_mul(element_type.size() as u64))?;
        Ok(self.new_view(
            (Kind::TypedArray, prototype.unwrap_or(built_in)),
            element_type,
            buffer,
            0,
            Some(length as usize),
        ))
    }

    /// A Uint8Array, or an instance of a subclass, with a copy of `bytes`.
    pub fn new_byte_array(&mut self, prototype: Option<Object>, bytes: &[u8]) -> JsResult<View> {
        self.new_typed_array(ElementType::Uint8, prototype, bytes.len() as u64).inspect(|array| array.write(0, bytes))
    }
}
