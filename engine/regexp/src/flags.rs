//! The flags of a pattern.

use std::fmt::{self, Write};

bitflags::bitflags! {
    /// The flags `dgimsuvy`, one bit each in that order.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub struct Flags: u8 {
        const HAS_INDICES = 1 << 0;
        const GLOBAL = 1 << 1;
        const IGNORE_CASE = 1 << 2;
        const MULTILINE = 1 << 3;
        const DOT_ALL = 1 << 4;
        const UNICODE = 1 << 5;
        const UNICODE_SETS = 1 << 6;
        const STICKY = 1 << 7;
    }
}

const LETTERS: &[u8; 8] = b"dgimsuvy";

impl Flags {
    /// Returns `None` for an unknown or repeated letter, and for `u` with `v`.
    pub fn parse(letters: &[u16]) -> Option<Flags> {
        let mut flags = Flags::empty();
        for &letter in letters {
            let flag = Flags::from_bits_retain(1 << LETTERS.iter().position(|&known| u16::from(known) == letter)?);
            if flags.contains(flag) {
                return None;
            }
            flags |= flag;
        }
        (!flags.contains(Flags::UNICODE | Flags::UNICODE_SETS)).then_some(flags)
    }

    pub fn letters(self) -> impl Iterator<Item = u8> {
        (0..LETTERS.len()).filter(move |bit| self.bits() >> bit & 1 == 1).map(|bit| LETTERS[bit])
    }

    /// Whether the text is read as code points: `u` or `v`.
    #[inline]
    pub fn either_unicode(self) -> bool {
        self.intersects(Flags::UNICODE | Flags::UNICODE_SETS)
    }
}

impl fmt::Display for Flags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.letters().try_for_each(|letter| f.write_char(letter.into()))
    }
}
