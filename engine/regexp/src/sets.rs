//! The sets of one pattern, each stored once, and the summary of them that the optimizer works with.

use std::ops::{BitAnd, BitOr};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::charset::{CharSet, END};
use crate::program::{Field, push_bytes};
use crate::{Item, ItemKind};

/// What can come next in the text: exact below 256, and one bit for all other units.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Next {
    latin1: [u64; 4],
    pub wide: bool,
    pub end: bool,
}

impl Next {
    pub const NONE: Next = Next { latin1: [0; 4], wide: false, end: false };
    pub const ALL: Next = Next { latin1: [!0; 4], wide: true, end: true };
    pub const END: Next = Next { end: true, ..Next::NONE };
    pub const WORD: Next = Next { latin1: [0x03ff << 48, 0x07ff_fffe_87ff_fffe, 0, 0], ..Next::NONE };

    fn add(&mut self, first: u32, last: u32) {
        self.wide |= last > 0xff;
        for word in first / 64..=(last / 64).min(3) {
            let (low, high) = (first.saturating_sub(word * 64), (last - word * 64).min(63));
            self.latin1[word as usize] |= (!0 << low) & (!0 >> (63 - high));
        }
    }

    /// The members below 256.
    pub fn units(self) -> impl Iterator<Item = usize> {
        self.latin1.into_iter().enumerate().flat_map(|(index, mut word)| {
            std::iter::from_fn(move || {
                let bit = (word != 0).then(|| word.trailing_zeros() as usize)?;
                word &= word - 1;
                Some(index * 64 + bit)
            })
        })
    }

    pub fn complement(self) -> Next {
        Next { latin1: self.latin1.map(|word| !word), wide: !self.wide, end: !self.end }
    }

    pub fn overlaps(self, other: Next) -> bool {
        self & other != Next::NONE
    }

    pub fn is_within(self, other: Next) -> bool {
        self & other == self
    }
}

impl BitOr for Next {
    type Output = Next;

    fn bitor(self, other: Next) -> Next {
        let latin1 = std::array::from_fn(|i| self.latin1[i] | other.latin1[i]);
        Next { latin1, wide: self.wide | other.wide, end: self.end | other.end }
    }
}

impl BitAnd for Next {
    type Output = Next;

    fn bitand(self, other: Next) -> Next {
        let latin1 = std::array::from_fn(|i| self.latin1[i] & other.latin1[i]);
        Next { latin1, wide: self.wide & other.wide, end: self.end & other.end }
    }
}

#[derive(Default)]
pub struct Sets {
    sets: Vec<(Rc<CharSet>, Next)>,
    by_members: FxHashMap<Rc<CharSet>, Item>,
    by_summary: FxHashMap<Next, Item>,
}

impl Sets {
    /// The cheapest item that tests for a member of `set`.
    pub fn item(&mut self, set: CharSet) -> Item {
        match *set.boundaries() {
            [0, END] => return Item::ANY,
            [c @ ..=0xffff, end] if end == c + 1 => return Item::literal(c, 0),
            [a, a_end, b @ ..=0xffff, b_end] if a_end == a + 1 && b_end == b + 1 && a ^ b == 0x20 => {
                return Item::literal(b, 0x20);
            }
            _ => {}
        }
        if let Some(&item) = self.by_members.get(&set) {
            return item;
        }
        let mut next = Next { wide: set.overlaps(0x100, END), ..Next::NONE };
        set.ranges().take_while(|range| range.0 < 0x100).for_each(|(first, last)| next.add(first, last));
        let (item, set) = (Item::set(self.sets.len()), Rc::new(set));
        self.sets.push((set.clone(), next));
        self.by_members.insert(set, item);
        item
    }

    /// An item that matches the units of `next`, whatever it says of the end.
    pub fn item_for(&mut self, next: Next) -> Item {
        if let Some(&item) = self.by_summary.get(&next) {
            return item;
        }
        let mut ranges: Vec<(u32, u32)> = Vec::new();
        for unit in next.units().map(|unit| unit as u32) {
            match ranges.last_mut() {
                Some(range) if range.1 + 1 == unit => range.1 = unit,
                _ => ranges.push((unit, unit)),
            }
        }
        ranges.extend(next.wide.then_some((0x100, END - 1)));
        let item = self.item(CharSet::from_ranges(ranges));
        self.by_summary.insert(next, item);
        item
    }

    pub fn summary(&self, item: Item) -> Next {
        match item.kind() {
            ItemKind::Literal { value, mask } => {
                let mut next = Next::NONE;
                [value, value & !mask].into_iter().for_each(|c| next.add(c.into(), c.into()));
                next
            }
            ItemKind::Set(index) => self.sets[index as usize].1,
            ItemKind::Any => Next::END.complement(),
        }
    }

    /// Appends the ranges that an item matches.
    pub fn add_ranges(&self, item: Item, ranges: &mut Vec<(u32, u32)>) {
        match item.kind() {
            ItemKind::Literal { value, mask } => ranges.extend([value, value & !mask].map(|c| (c.into(), c.into()))),
            ItemKind::Set(index) => ranges.extend(self.sets[index as usize].0.ranges()),
            ItemKind::Any => ranges.push((0, END - 1)),
        }
    }

    /// Appends the tables to a program, and notes them in its header.
    pub fn write(&self, words: &mut Vec<u32>) {
        words[Field::SetTables as usize] = words.len() as u32;
        for sharing in self.sets.chunks(8) {
            let mut table = [0u8; 256];
            for (bit, (_, next)) in sharing.iter().enumerate() {
                next.units().for_each(|unit| table[unit] |= 1 << bit);
            }
            push_bytes(words, &table);
        }
        let index = words.len();
        words[Field::SetIndex as usize] = index as u32;
        words.resize(index + self.sets.len() + 1, 0);
        for (number, (set, _)) in self.sets.iter().enumerate() {
            words[index + number] = words.len() as u32;
            words.extend(set.overlaps(0x100, 0x100).then_some(0x100));
            words.extend(set.boundaries().iter().filter(|boundary| (0x101..END).contains(*boundary)));
        }
        words[index + self.sets.len()] = words.len() as u32;
    }
}
