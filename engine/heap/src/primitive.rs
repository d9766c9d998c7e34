//! The layouts of symbols and BigInts.

use thermos_bytecode::Atom;

use crate::{Cell, JsString, Kind, Value, WORD};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Unique,
    /// From `Symbol.for`.
    Registered,
    /// A private name, or a key of the engine's own. Programs never see it as a value or among keys.
    Private,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Symbol(pub(crate) Cell);

impl Symbol {
    const DESCRIPTION: usize = 16;
    pub const SIZE: usize = 24;

    /// # Safety
    /// `cell` must be fresh, and at least `SIZE` large.
    pub unsafe fn initialize(cell: Cell, kind: SymbolKind, atom: Atom, description: Option<JsString>) -> Symbol {
        // SAFETY: the caller's promise. The atom is in the upper half of its word and the lower half is odd, so
        // the collector could not take that word for a cell even if it looked.
        unsafe {
            cell.write(0, Kind::Symbol.header(kind as u8, 1));
            cell.write(JsString::HASH, atom.0 | 1);
            cell.write(JsString::ATOM, atom);
            cell.write(Self::DESCRIPTION, description.map_or(Value::UNDEFINED, Value::from));
        }
        Symbol(cell)
    }

    #[inline]
    pub fn kind(self) -> SymbolKind {
        [SymbolKind::Unique, SymbolKind::Registered, SymbolKind::Private][usize::from(self.0.flags() & 3)]
    }

    /// It is where a string has its own.
    #[inline(always)]
    pub fn atom(self) -> Atom {
        // SAFETY: `initialize` wrote it.
        unsafe { self.0.read(JsString::ATOM) }
    }

    pub fn description(self) -> Option<JsString> {
        // SAFETY: `initialize` wrote it.
        unsafe { self.0.read::<Value>(Self::DESCRIPTION) }.as_string()
    }
}

/// A sign and 64-bit digits, lowest first, with no zero digit at the top.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct BigInt(pub(crate) Cell);

impl BigInt {
    #[inline]
    pub const fn size_for(digits: usize) -> usize {
        (digits + 1) * WORD
    }

    /// # Safety
    /// `cell` must be fresh, and at least `size_for(digits.len())` large.
    pub unsafe fn initialize(cell: Cell, negative: bool, digits: impl ExactSizeIterator<Item = u64>) -> BigInt {
        // SAFETY: the caller's promise.
        unsafe {
            cell.write(0, Kind::BigInt.header(u8::from(negative), digits.len() as u32));
            digits.enumerate().for_each(|(index, digit)| cell.write(Self::size_for(index), digit));
        }
        BigInt(cell)
    }

    #[inline]
    pub fn is_negative(self) -> bool {
        self.0.flags() & 1 != 0
    }

    pub fn digits<'a>(self) -> &'a [u64] {
        // SAFETY: the digits never change, and a pointer into a cell keeps it alive.
        unsafe { std::slice::from_raw_parts((self.0.address() + WORD) as *const u64, self.0.length() as usize) }
    }
}

impl PartialEq for BigInt {
    fn eq(&self, other: &Self) -> bool {
        self.is_negative() == other.is_negative() && self.digits() == other.digits()
    }
}
