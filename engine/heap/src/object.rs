//! The layout of objects.
//!
//! | Offset | Holds |
//! | --- | --- |
//! | 0 | kind (8 bits), shape number (24), compressed prototype (32) |
//! | 8 | compressed storage of the properties that do not fit inline; the same for elements |
//! | 16 | the kind's internal fields, then inline properties |

use thermos_bytecode::{FunctionFlags, FunctionId};

use crate::{Cell, Heap, Kind, Value, WORD};

/// A shape's number above the kind of its objects: the first half of a header.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct ShapeWord(pub u32);

impl ShapeWord {
    #[inline(always)]
    pub const fn new(number: u32, kind: Kind) -> Self {
        Self(number << 8 | kind as u32)
    }

    #[inline(always)]
    pub const fn number(self) -> u32 {
        self.0 >> 8
    }

    #[inline(always)]
    pub fn kind(self) -> Kind {
        Kind::ALL[usize::from(self.0 as u8)]
    }
}

/// An object's first word. Two objects with the same header answer alike for every name, but for own values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Header(pub u64);

impl Header {
    #[inline(always)]
    pub const fn new(shape: ShapeWord, prototype: u32) -> Self {
        Self(shape.0 as u64 | (prototype as u64) << 32)
    }

    #[inline(always)]
    pub const fn shape(self) -> ShapeWord {
        ShapeWord(self.0 as u32)
    }

    /// Compressed; zero for `null`.
    #[inline(always)]
    pub const fn prototype(self) -> u32 {
        (self.0 >> 32) as u32
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Object(pub(crate) Cell);

impl Object {
    pub const PROTOTYPE: usize = 4;
    pub const SLOTS: usize = 8;
    /// It points one word before element 0. For an array that may be inside a storage, or inside the array itself.
    pub const ELEMENTS: usize = 12;
    pub const FIELDS: usize = 16;
    pub const ARRAY_LENGTH: usize = 16;
    pub const ARRAY_CAPACITY: usize = 20;

    /// # Safety
    /// `cell` must be fresh, and as large as the shape needs. A prototype must have the shape of one.
    #[inline(always)]
    pub unsafe fn initialize(cell: Cell, header: Header) -> Object {
        // SAFETY: the caller's promise.
        unsafe { cell.write(0, header) };
        Object(cell)
    }

    #[inline(always)]
    pub fn cell(self) -> Cell {
        self.0
    }

    #[inline(always)]
    pub fn kind(self) -> Kind {
        self.0.kind()
    }

    #[inline(always)]
    pub fn header(self) -> Header {
        Header(self.0.first_word())
    }

    #[inline(always)]
    pub fn shape(self) -> ShapeWord {
        self.header().shape()
    }

    /// The prototype in the header. A proxy has none there.
    #[inline(always)]
    pub fn prototype(self, heap: &Heap) -> Option<Object> {
        // SAFETY: the header of a live object names a live object.
        unsafe { heap.expand(self.header().prototype()) }.map(Object)
    }

    /// An internal field. It is empty until it is set.
    #[inline(always)]
    pub fn field(self, index: usize) -> Value {
        assert!(self.has_value_field(index));
        // SAFETY: checked above.
        unsafe { self.0.read(Self::FIELDS + index * WORD) }
    }

    #[inline(always)]
    pub fn set_field(self, heap: &Heap, index: usize, value: impl Into<Value>) {
        assert!(self.has_value_field(index));
        let (offset, value): (_, Value) = (Self::FIELDS + index * WORD, value.into());
        // SAFETY: checked above, and a number needs no barrier.
        unsafe { if value.is_number() { self.0.write(offset, value) } else { self.0.store(heap, offset, value) } }
    }

    #[inline(always)]
    fn has_value_field(self, index: usize) -> bool {
        index < self.kind().field_count() && (index > 0 || !self.kind().has_raw_field())
    }

    /// The length, if this is an array.
    #[inline(always)]
    pub fn array_length(self) -> Option<u32> {
        // SAFETY: both kinds of array have this field.
        self.kind().is_array().then(|| unsafe { self.0.read(Self::ARRAY_LENGTH) })
    }
}

/// A callable object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Closure(pub(crate) Object);

impl Closure {
    /// The function's number above its flags.
    pub const IDENTITY: usize = 16;
    /// The compressed prototype of what `new` makes from this closure, or zero until that has been looked up.
    pub const INSTANCE_PROTOTYPE: usize = 20;
    /// The captured scope, or the data of a native function.
    pub const SCOPE: usize = 24;
    pub const SIZE: usize = 32;

    #[inline(always)]
    pub const fn pack_identity(function: FunctionId, flags: FunctionFlags) -> u32 {
        function.0 << 8 | flags.bits() as u32
    }

    #[inline(always)]
    pub fn object(self) -> Object {
        self.0
    }

    #[inline(always)]
    pub fn identity(self) -> u32 {
        // SAFETY: every callable has this field.
        unsafe { self.0.0.read(Self::IDENTITY) }
    }

    #[inline(always)]
    pub fn function(self) -> FunctionId {
        FunctionId(self.identity() >> 8)
    }

    #[inline(always)]
    pub fn flags(self) -> FunctionFlags {
        FunctionFlags::from_bits_retain(self.identity() as u8)
    }

    #[inline(always)]
    pub fn is_constructor(self) -> bool {
        self.flags().contains(FunctionFlags::CONSTRUCTOR)
    }

    #[inline(always)]
    pub fn is_native(self) -> bool {
        self.flags().contains(FunctionFlags::NATIVE)
    }

    #[inline(always)]
    pub fn instance_prototype(self) -> u32 {
        // SAFETY: every callable has this field.
        unsafe { self.0.0.read(Self::INSTANCE_PROTOTYPE) }
    }

    #[inline(always)]
    pub fn scope(self) -> Value {
        // SAFETY: every callable has this field.
        unsafe { self.0.0.read(Self::SCOPE) }
    }
}
