//! The layout of a compiled pattern: a header, instructions, then tables. Every offset counts words from its start.
//!
//! - Sets below 256 are tables of 256 bytes, each shared by eight sets: one bit for each.
//! - From 256 up, a set is an inversion list. An index gives where each list starts, and where the last one ends.
//! - A group name is its group's index, its length in bytes, and UTF-8 padded to a word.

use crate::charset::list_contains;
use crate::{Flags, Item, ItemKind, Op};

/// The words of the header.
#[derive(Clone, Copy)]
pub(crate) enum Field {
    Flags,
    CaptureCount,
    RegisterCount,
    MinLength,
    /// For a pattern that must end at the end of the text, its greatest length.
    MaxFromEnd,
    Anchored,
    First,
    LeadingSpan,
    CodeEnd,
    SetTables,
    SetIndex,
    Names,
}

/// A view of the words that [`compile`](crate::compile) returned.
#[derive(Clone, Copy, Debug)]
pub struct Program<'a>(&'a [u32]);

impl<'a> Program<'a> {
    /// Where the first instruction lies.
    pub const ENTRY: usize = Field::Names as usize + 1;

    #[inline(always)]
    pub fn new(words: &'a [u32]) -> Self {
        Self(words)
    }

    #[inline(always)]
    pub fn words(self) -> &'a [u32] {
        self.0
    }

    #[inline(always)]
    pub(crate) fn field(self, field: Field) -> u32 {
        self.0[field as usize]
    }

    #[inline]
    pub fn flags(self) -> Flags {
        Flags::from_bits_retain(self.field(Field::Flags) as u8)
    }

    /// The number of groups, with group 0.
    #[inline]
    pub fn capture_count(self) -> usize {
        self.field(Field::CaptureCount) as usize
    }

    #[inline]
    pub fn has_group_names(self) -> bool {
        (self.field(Field::Names) as usize) < self.0.len()
    }

    /// The named groups by ascending index. A name can repeat.
    pub fn group_names(self) -> impl Iterator<Item = (&'a str, usize)> {
        let mut at = self.field(Field::Names) as usize;
        std::iter::from_fn(move || {
            let (index, length) = (*self.0.get(at)? as usize, self.0[at + 1] as usize);
            let name = str::from_utf8(&self.bytes()[(at + 2) * 4..][..length]).ok()?;
            at += 2 + length.div_ceil(4);
            Some((name, index))
        })
    }

    /// Whether only the first position needs to be tried.
    #[inline]
    pub fn is_anchored(self) -> bool {
        self.field(Field::Anchored) != 0
    }

    /// What the unit at the start of a match must be. If it is [`Item::ANY`], there may be none.
    pub fn first(self) -> Item {
        Item(self.field(Field::First))
    }

    /// The item of an unbounded loop that opens the pattern. If an attempt fails, so does any that starts within the
    /// units that the loop took.
    pub fn leading_span(self) -> Option<Item> {
        self.0.get(Field::LeadingSpan as usize).map(|&item| Item(item)).filter(|&item| item != Item::ANY)
    }

    /// Each instruction, with where it starts.
    pub fn ops(self) -> impl Iterator<Item = (u32, Op<'a>)> {
        let mut pc = Self::ENTRY;
        std::iter::from_fn(move || {
            (pc < self.field(Field::CodeEnd) as usize).then(|| {
                let (op, next) = Op::decode(self.0, pc);
                (std::mem::replace(&mut pc, next) as u32, op)
            })
        })
    }

    #[inline(always)]
    pub fn bytes(self) -> &'a [u8] {
        // SAFETY: the same memory and lifetime; every byte of a `u32` is initialised, and bytes need no alignment.
        unsafe { std::slice::from_raw_parts(self.0.as_ptr().cast(), size_of_val(self.0)) }
    }

    /// The offset in bytes of a set's table, and its bit there.
    #[inline(always)]
    pub fn set_table(self, set: u32) -> (usize, u8) {
        (self.field(Field::SetTables) as usize * 4 + set as usize / 8 * 256, 1 << (set % 8))
    }

    /// The words of a set's inversion list, which covers the code points from 256 up and may leave its last range open.
    pub fn set_list(self, set: u32) -> std::ops::Range<usize> {
        let entry = (self.field(Field::SetIndex) + set) as usize;
        self.0[entry] as usize..self.0[entry + 1] as usize
    }

    #[inline(always)]
    pub fn matches(self, item: Item, c: u32) -> bool {
        match item.kind() {
            ItemKind::Literal { value, mask } => c | u32::from(mask) == value.into(),
            ItemKind::Set(set) if c < 256 => {
                let (table, bit) = self.set_table(set);
                self.bytes()[table + c as usize] & bit != 0
            }
            ItemKind::Set(set) => self.list_contains(set, c),
            ItemKind::Any => true,
        }
    }

    #[inline(never)]
    pub(crate) fn list_contains(self, set: u32, c: u32) -> bool {
        list_contains(&self.0[self.set_list(set)], c)
    }
}

/// Appends bytes, padded with zeros to a whole word.
pub(crate) fn push_bytes(words: &mut Vec<u32>, bytes: &[u8]) {
    words.extend(bytes.chunks(4).map(|chunk| {
        let mut word = [0; 4];
        word[..chunk.len()].copy_from_slice(chunk);
        u32::from_ne_bytes(word)
    }));
}
