//! Cells that are arrays of values or of bytes, with their length in the first word.

use crate::{Cell, Heap, Kind, Value, WORD};

/// A fixed number of values, empty at first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Storage(pub(crate) Cell);

impl Storage {
    #[inline]
    pub const fn size_for(length: usize) -> usize {
        (length + 1) * WORD
    }

    /// # Safety
    /// `cell` must be fresh, and at least `size_for(length)` large.
    #[inline(always)]
    pub unsafe fn initialize(cell: Cell, length: u32) -> Storage {
        // SAFETY: the caller's promise.
        unsafe { cell.write(0, Kind::Storage.header(0, length)) };
        Storage(cell)
    }

    #[inline(always)]
    pub fn from_value(value: Value) -> Option<Storage> {
        value.as_cell().filter(|cell| cell.kind() == Kind::Storage).map(Storage)
    }

    #[inline(always)]
    pub fn cell(self) -> Cell {
        self.0
    }

    #[inline(always)]
    pub fn length(self) -> usize {
        self.0.length() as usize
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> Value {
        self.values()[index]
    }

    #[inline(always)]
    pub fn set(self, heap: &Heap, index: usize, value: impl Into<Value>) {
        assert!(index < self.length());
        // SAFETY: checked above.
        unsafe { self.0.store(heap, Self::size_for(index), value.into()) }
    }

    /// The slice keeps the cell alive. It must not be held across a write to this storage.
    #[inline(always)]
    pub fn values<'a>(self) -> &'a [Value] {
        // SAFETY: the first word gives the number of values that follow it.
        unsafe { std::slice::from_raw_parts((self.0.address() + WORD) as *const Value, self.length()) }
    }

    /// Copies `values` to `index` and on. They may be part of this storage.
    #[inline]
    pub fn copy_from(self, heap: &Heap, index: usize, values: &[Value]) {
        assert!(index + values.len() <= self.length());
        // SAFETY: checked above.
        unsafe { heap.copy_values(self.0.address() + Self::size_for(index), values) }
    }
}

/// A fixed number of bytes, zero at first and aligned to eight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Bytes(pub(crate) Cell);

impl Bytes {
    #[inline]
    pub const fn size_for(length: usize) -> usize {
        WORD + length
    }

    /// # Safety
    /// `cell` must be at least `size_for(length)` large, and fresh or a `Bytes` already.
    pub unsafe fn initialize(cell: Cell, length: u32) -> Bytes {
        // SAFETY: the caller's promise.
        unsafe { cell.write(0, Kind::Bytes.header(0, length)) };
        Bytes(cell)
    }

    #[inline]
    pub fn from_value(value: Value) -> Option<Bytes> {
        value.as_cell().filter(|cell| cell.kind() == Kind::Bytes).map(Bytes)
    }

    #[inline]
    pub fn cell(self) -> Cell {
        self.0
    }

    #[inline]
    pub fn length(self) -> usize {
        self.0.length() as usize
    }

    #[inline]
    pub fn as_ptr(self) -> *mut u8 {
        (self.0.address() + WORD) as *mut u8
    }
}
