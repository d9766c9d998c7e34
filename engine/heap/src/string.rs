//! The layout of strings.
//!
//! | Offset | Flat | Slice | Rope |
//! | --- | --- | --- | --- |
//! | 0 | kind, flags, length | the same | the same |
//! | 8 | hash and atom, each zero until known | the same | the same |
//! | 16 | distance from the cell to its characters | the same | left half |
//! | 24 | the characters | the cell that owns them | right half |
//!
//! A flat string holds no address, so an image's strings are used where they lie.

use thermos_bytecode::Atom;

use crate::{Cell, Kind};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct StringFlags: u8 {
        /// UTF-16, not Latin-1. The characters of a wide string may still all fit Latin-1.
        const WIDE = 1;
        const ROPE = 1 << 1;
        const SLICE = 1 << 2;
        /// It spells an array index. Valid once the string has an atom.
        const INDEX = 1 << 3;
        /// It is not a value, but the name under which the atom table knows a symbol.
        const SYMBOL_NAME = 1 << 4;
    }
}

/// `==` is identity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct JsString(pub(crate) Cell);

impl JsString {
    pub const FLAGS: usize = 1;
    pub const HASH: usize = 8;
    pub const ATOM: usize = 12;
    pub const DISTANCE: usize = 16;
    pub const CHARACTERS: usize = 24;
    pub const OWNER: usize = 24;
    pub const LEFT: usize = 16;
    pub const RIGHT: usize = 24;
    /// The size of a rope or a slice.
    pub const LINKED_SIZE: usize = 32;
    /// V8's limit.
    pub const MAX_LENGTH: usize = (1 << 29) - 24;

    /// # Safety
    /// `cell` must be fresh and large enough, and the caller must fill in the words from offset 16 on.
    #[inline(always)]
    pub unsafe fn initialize(cell: Cell, flags: StringFlags, length: usize) -> JsString {
        // SAFETY: the caller's promise.
        unsafe { cell.write(0, Kind::String.header(flags.bits(), length as u32)) };
        JsString(cell)
    }

    /// # Safety
    /// `cell` must be a string.
    #[inline(always)]
    pub unsafe fn from_cell(cell: Cell) -> JsString {
        JsString(cell)
    }

    #[inline(always)]
    pub fn cell(self) -> Cell {
        self.0
    }

    /// In UTF-16 code units.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.0.length() as usize
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn flags(self) -> StringFlags {
        StringFlags::from_bits_retain(self.0.flags())
    }

    #[inline(always)]
    pub fn is_wide(self) -> bool {
        self.flags().contains(StringFlags::WIDE)
    }

    #[inline(always)]
    pub fn is_rope(self) -> bool {
        self.flags().contains(StringFlags::ROPE)
    }

    #[inline(always)]
    pub fn known_hash(self) -> u32 {
        // SAFETY: every string has this field.
        unsafe { self.0.read(Self::HASH) }
    }

    /// The atom with this text, if the string has been looked up.
    #[inline(always)]
    pub fn known_atom(self) -> Option<Atom> {
        // SAFETY: every string has this field.
        Some(unsafe { self.0.read::<Atom>(Self::ATOM) }).filter(|atom| atom.0 != 0)
    }

    /// The halves of a rope.
    #[inline(always)]
    pub fn halves(self) -> Option<(JsString, JsString)> {
        // SAFETY: a rope has these fields.
        self.is_rope().then(|| unsafe { (self.0.read(Self::LEFT), self.0.read(Self::RIGHT)) })
    }

    /// The cell that the characters are in. Not for a rope.
    #[inline(always)]
    pub fn owner(self) -> Cell {
        // SAFETY: a slice has this field.
        if self.flags().contains(StringFlags::SLICE) { unsafe { self.0.read(Self::OWNER) } } else { self.0 }
    }

    /// The address of the characters. It means nothing for a rope.
    #[inline(always)]
    pub fn characters(self) -> usize {
        // SAFETY: every string has this word.
        self.0.address().wrapping_add(unsafe { self.0.read(Self::DISTANCE) })
    }
}
