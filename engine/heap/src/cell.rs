//! What all cells share: a first word whose low byte is the kind.

use std::num::NonZeroUsize;

use crate::{Heap, Value};

pub const WORD: usize = 8;

macro_rules! kinds {
    ($($(#[$doc:meta])* $name:ident $(($fields:literal))?,)*) => {
        /// What a cell is. The order matters: machine code tests ranges of it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        pub enum Kind { $($(#[$doc])* $name),* }

        impl Kind {
            pub const ALL: &[Kind] = &[$(Kind::$name),*];

            /// How many internal fields an object of this kind has before its properties.
            #[inline(always)]
            pub const fn field_count(self) -> usize {
                // A match would become an indirect jump.
                const COUNTS: &[u8] = &[$(0 $(+ $fields)?),*];
                COUNTS[self as usize] as usize
            }
        }
    };
}

kinds! {
    /// Zeroed memory that has not been handed out.
    Free,
    String,
    BigInt,
    Symbol,
    Bytes,
    /// Values: properties, elements, a scope, an accessor pair.
    Storage,
    /// An ordered hash table. Its values start at the fifth word, and its second word says where they end.
    Table,

    /// A plain object. This and all kinds after it are objects.
    Object,
    /// An arguments object that is not mapped.
    Arguments,
    /// A dense, extensible array with a writable length that is at most its capacity.
    Array(1),
    /// Any other array.
    SlowArray(1),
    Error,
    BooleanObject(1),
    NumberObject(1),
    SymbolObject(1),
    BigIntObject(1),
    Date(1),
    RegExp(2),
    Map(1),
    Set(1),
    WeakMap(1),
    WeakSet(1),
    WeakRef(1),
    FinalizationRegistry(2),
    Promise(3),
    Generator(2),
    AsyncGenerator(4),
    AsyncFromSyncIterator(2),
    ArrayIterator(3),
    StringIterator(2),
    MapIterator(3),
    SetIterator(3),
    RegExpStringIterator(4),
    IteratorHelper(8),
    IteratorWrapper(2),
    ArrayBuffer(3),
    SharedArrayBuffer(3),
    DataView(5),
    DisposableStack(2),
    AsyncDisposableStack(2),
    RawJson,
    CallSite(3),
    /// An object of the host, with its state in the side table.
    Host(2),

    /// This and the kinds up to `Proxy` have internal methods of their own, as `CallableProxy` has.
    StringObject(1),
    MappedArguments(2),
    TypedArray(5),
    ModuleNamespace(2),
    /// An object whose internal methods the host supplies.
    HostExotic(2),
    /// It has the layout of `CallableProxy`.
    Proxy(6),

    /// A closure, or a native function with two more fields. This and the next kind are callable.
    Function(2),
    /// A native function with two more fields.
    CallableProxy(6),
}

impl Kind {
    #[inline(always)]
    pub fn is_exotic(self) -> bool {
        self >= Kind::StringObject && self != Kind::Function
    }

    #[inline(always)]
    pub fn is_array(self) -> bool {
        matches!(self, Kind::Array | Kind::SlowArray)
    }

    #[inline]
    pub fn is_proxy(self) -> bool {
        matches!(self, Kind::Proxy | Kind::CallableProxy)
    }

    /// Whether the first field holds two 32-bit numbers in place of a value.
    #[inline(always)]
    pub(crate) fn has_raw_field(self) -> bool {
        self.is_array() || self >= Kind::Function
    }

    /// The first word of a cell that is no object. Bit 15 keeps it from looking like an empty cache entry.
    #[inline(always)]
    pub const fn header(self, flags: u8, length: u32) -> u64 {
        self as u64 | ((flags | 0x80) as u64) << 8 | (length as u64) << 32
    }
}

/// The address of a live cell, in the heap or among an image's constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Cell(pub(crate) NonZeroUsize);

impl Cell {
    /// Where the upper half of the first word is.
    pub const LENGTH: usize = 4;

    /// # Safety
    /// A live cell, or fresh memory for one, must start at `address`.
    #[inline(always)]
    pub unsafe fn at(address: usize) -> Cell {
        // SAFETY: no cell is at address zero.
        Cell(unsafe { NonZeroUsize::new_unchecked(address) })
    }

    #[inline(always)]
    pub fn address(self) -> usize {
        self.0.get()
    }

    /// # Safety
    /// The cell must hold a `T` at this byte offset.
    #[inline(always)]
    pub unsafe fn read<T: Copy>(self, offset: usize) -> T {
        // SAFETY: the caller's promise.
        unsafe { ((self.address() + offset) as *const T).read() }
    }

    /// Writes with no barrier.
    ///
    /// # Safety
    /// The cell must be in the heap and have room for a `T` at this byte offset. If that is a reference, nothing
    /// may have been allocated since the cell was.
    #[inline(always)]
    pub unsafe fn write<T: Copy>(self, offset: usize, data: T) {
        // SAFETY: the caller's promise.
        unsafe { ((self.address() + offset) as *mut T).write(data) }
    }

    /// Writes a value, and tells the collector.
    ///
    /// # Safety
    /// The cell must be in the heap and hold a value at this byte offset.
    #[inline(always)]
    pub unsafe fn store(self, heap: &Heap, offset: usize, value: Value) {
        // SAFETY: the caller's promise; the barrier follows.
        unsafe { self.write(offset, value) };
        heap.barrier(self.address() + offset);
    }

    #[inline(always)]
    pub fn first_word(self) -> u64 {
        // SAFETY: every cell has a first word.
        unsafe { self.read(0) }
    }

    #[inline(always)]
    pub fn kind(self) -> Kind {
        // SAFETY: every cell starts with its kind.
        unsafe { self.read(0) }
    }

    #[inline(always)]
    pub(crate) fn flags(self) -> u8 {
        (self.first_word() >> 8) as u8
    }

    #[inline(always)]
    pub(crate) fn length(self) -> u32 {
        (self.first_word() >> 32) as u32
    }
}
