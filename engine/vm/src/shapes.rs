//! Shapes: the layouts of objects. A shape is a root and a list of properties, so it is the same in every process.
//!
//! An image's shapes are the first rows and are read where they lie. Those made at run time are collected.

use std::borrow::Cow;
use std::cell::Cell;

use bytemuck::{Pod, Zeroable};
use rustc_hash::FxHashMap;
use thermos_bytecode::{Atom, FunctionId};
use thermos_heap::{Kind, Object, ShapeWord, SizeClass, WORD};

use crate::Attributes;
use crate::index::{build_index, probe};

/// Smaller numbers would make shape words that look like the first word of a string.
const FIRST_NUMBER: u32 = 256;
const MAX_NUMBER: u32 = (1 << 24) - 1;
/// Longer lists of properties are searched through a hash index.
const SCAN_LIMIT: usize = 32;
/// Making that index takes about as long as this many scans.
const SCANS_BEFORE_INDEX: u32 = 24;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct ShapeFlags: u8 {
        /// Cache cells may depend on the object, so every change to it is reported.
        const PROTOTYPE = 1;
        const NOT_EXTENSIBLE = 1 << 1;
        /// The properties are in a table. No cache accepts such a shape.
        const DICTIONARY = 1 << 2;
        /// A function whose `length`, `name` and `prototype` have not been made yet.
        const LAZY_FUNCTION = 1 << 3;
        const FIXED_LENGTH = 1 << 4;
        const FIXED_PROTOTYPE = 1 << 5;
        /// What the dense elements of a [`Kind::SlowArray`] have lost.
        const SEALED_ELEMENTS = 1 << 6;
        const FROZEN_ELEMENTS = 1 << 7;
    }
}

/// What a shape says besides its properties.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Root {
    pub kind: Kind,
    pub flags: ShapeFlags,
    pub inline_capacity: u8,
    /// The constructor whose instances these are, or zero. It stands in for the capacity in the root's identity, so
    /// that an image can size instances by what training saw.
    pub origin: FunctionId,
}

impl Root {
    pub const MAX_INLINE: usize = 62;

    /// With room for at least `properties` inline, and for as many more as its cell has anyway.
    pub fn new(kind: Kind, properties: usize) -> Root {
        let fields = Object::FIELDS + kind.field_count() * WORD;
        let fits = (SizeClass::round_up(fields + properties.min(Self::MAX_INLINE) * WORD) - fields) / WORD;
        // What follows the fields of an array or a function is not for properties.
        let inline_capacity = if kind.is_array() || kind >= Kind::Function { 0 } else { fits as u8 };
        Root { kind, flags: ShapeFlags::empty(), inline_capacity, origin: FunctionId(0) }
    }

    fn key(self) -> (u32, u32) {
        let capacity = if self.origin.0 == 0 { self.inline_capacity } else { 0 };
        (u32::from_le_bytes([self.kind as u8, self.flags.bits(), capacity, 0xff]), self.origin.0)
    }
}

/// A name and its attributes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct ShapeEntry(u32);

impl ShapeEntry {
    #[inline(always)]
    pub const fn new(name: Atom, attributes: Attributes) -> Self {
        Self(name.0 << 5 | attributes.bits() as u32)
    }

    #[inline(always)]
    pub fn name(self) -> Atom {
        Atom(self.0 >> 5)
    }

    #[inline(always)]
    pub fn attributes(self) -> Attributes {
        Attributes::from_bits_truncate(self.0 as u8)
    }
}

/// Where a property's value is, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    /// From the start of the object.
    Inline(u32),
    /// From the start of its storage.
    Outline(u32),
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Shape {
    /// With `last`, the key that finds this shape: its parent and last entry, or else [`Root::key`].
    parent: u32,
    last: u32,
    /// The list that starts with this shape's properties. Descendants share it for as long as they do not branch.
    list: u32,
    origin: u32,
    count: u16,
    kind: u8,
    flags: u8,
    inline_start: u16,
    inline_capacity: u16,
}

impl Shape {
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.count.into()
    }

    #[inline(always)]
    pub fn flags(&self) -> ShapeFlags {
        ShapeFlags::from_bits_retain(self.flags)
    }

    #[inline]
    pub fn root(&self) -> Root {
        let (kind, origin) = (Kind::ALL[usize::from(self.kind)], FunctionId(self.origin));
        Root { kind, flags: self.flags(), inline_capacity: self.inline_capacity as u8, origin }
    }

    /// The size of an object, which for a native function or an array literal is more.
    #[inline(always)]
    pub fn object_size(&self) -> usize {
        usize::from(self.inline_start) + usize::from(self.inline_capacity) * WORD
    }

    #[inline(always)]
    pub fn location(&self, position: usize) -> Location {
        match position.checked_sub(self.inline_capacity.into()) {
            None => Location::Inline(u32::from(self.inline_start) + (position * WORD) as u32),
            Some(index) => Location::Outline(((index + 1) * WORD) as u32),
        }
    }
}

/// Shapes as flat arrays with no address in them.
#[derive(Clone, Default)]
pub struct ShapeRows {
    /// [`Shape`]s, whose `list` is an offset into `entries`.
    pub rows: Cow<'static, [u32]>,
    pub entries: Cow<'static, [u32]>,
    /// Shape numbers by the hash of their key.
    pub index: Cow<'static, [u32]>,
}

#[derive(Clone, Copy, Default)]
struct State {
    in_use: bool,
    pinned: bool,
    marked: bool,
    /// Most shapes have one child at most, which then needs no place among the transitions.
    first_child: u32,
    has_more_children: bool,
}

/// Positions by name, for a long list.
#[derive(Default)]
struct ListIndex {
    scans: u32,
    positions: FxHashMap<Atom, u16>,
}

pub struct Shapes {
    base: &'static [Shape],
    stored: ShapeRows,
    rows: Vec<Shape>,
    states: Vec<State>,
    free: Vec<u32>,
    /// Numbered after the stored entries.
    lists: Vec<Vec<ShapeEntry>>,
    free_lists: Vec<u32>,
    list_indexes: FxHashMap<u32, ListIndex>,
    transitions: FxHashMap<(u32, u32), u32>,
    /// Keys and what they found, or zero, so that a common one costs a single line of the cache.
    recent: Box<[Cell<Found>; RECENT]>,
}

type Found = ((u32, u32), u32);
const RECENT: usize = 512;

fn hash_key((parent, last): (u32, u32)) -> u32 {
    ((u64::from(parent) << 32 | u64::from(last)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
}

impl Shapes {
    pub(crate) fn new(stored: ShapeRows) -> Shapes {
        let base = match stored.rows {
            Cow::Borrowed(rows) => bytemuck::cast_slice(rows),
            Cow::Owned(_) => &[],
        };
        Shapes {
            base,
            stored,
            rows: Vec::new(),
            states: Vec::new(),
            free: Vec::new(),
            lists: Vec::new(),
            free_lists: Vec::new(),
            list_indexes: FxHashMap::default(),
            transitions: FxHashMap::default(),
            recent: Box::new([const { Cell::new(((0, 0), 0)) }; RECENT]),
        }
    }

    #[inline(always)]
    fn row(&self, number: u32) -> &Shape {
        let index = (number - FIRST_NUMBER) as usize;
        self.base.get(index).unwrap_or_else(|| &self.rows[index - self.base.len()])
    }

    #[inline(always)]
    pub fn get(&self, shape: ShapeWord) -> &Shape {
        self.row(shape.number())
    }

    fn word(&self, number: u32) -> ShapeWord {
        ShapeWord(number << 8 | u32::from(self.row(number).kind))
    }

    fn first_own(&self) -> u32 {
        FIRST_NUMBER + self.base.len() as u32
    }

    fn own_list(&self, list: u32) -> Option<usize> {
        (list as usize).checked_sub(self.stored.entries.len())
    }

    /// The properties in order.
    #[inline]
    pub fn entries(&self, shape: ShapeWord) -> &[ShapeEntry] {
        let row = self.get(shape);
        match self.own_list(row.list) {
            _ if row.count == 0 => &[],
            Some(list) => &self.lists[list][..row.count()],
            None => {
                let entries = &self.stored.entries[row.list as usize..][..row.count()];
                // SAFETY: an entry is a transparent `u32`.
                unsafe { std::slice::from_raw_parts(entries.as_ptr().cast(), entries.len()) }
            }
        }
    }

    /// The shape without its last property.
    pub fn parent(&self, shape: ShapeWord) -> Option<ShapeWord> {
        (self.get(shape).count > 0).then(|| self.word(self.get(shape).parent))
    }

    /// The position of a property, and its attributes.
    #[inline]
    pub fn find(&mut self, shape: ShapeWord, name: Atom) -> Option<(usize, Attributes)> {
        if self.get(shape).count() > SCAN_LIMIT {
            return self.find_indexed(shape, name);
        }
        self.scan(shape, name)
    }

    /// [`Self::find`] with no index.
    #[inline]
    pub fn scan(&self, shape: ShapeWord, name: Atom) -> Option<(usize, Attributes)> {
        let entries = self.entries(shape);
        entries.iter().position(|entry| entry.name() == name).map(|position| (position, entries[position].attributes()))
    }

    fn find_indexed(&mut self, shape: ShapeWord, name: Atom) -> Option<(usize, Attributes)> {
        let mut indexes = std::mem::take(&mut self.list_indexes);
        let (index, entries) = (indexes.entry(self.get(shape).list).or_default(), self.entries(shape));
        let position = if index.scans < SCANS_BEFORE_INDEX {
            index.scans += 1;
            // With no early exit, a chunk is compared in vectors.
            let has_name = |chunk: &[ShapeEntry]| chunk.iter().fold(false, |any, entry| any | (entry.name() == name));
            let chunk = entries.chunks(SCAN_LIMIT).position(has_name);
            chunk.and_then(|chunk| (chunk * SCAN_LIMIT..).find(|&position| entries[position].name() == name))
        } else {
            let unindexed = entries.iter().enumerate().skip(index.positions.len());
            index.positions.extend(unindexed.map(|(position, entry)| (entry.name(), position as u16)));
            index.positions.get(&name).map(|&position| usize::from(position))
        };
        let found = position.and_then(|position| Some((position, entries.get(position)?.attributes())));
        self.list_indexes = indexes;
        found
    }

    #[inline]
    fn lookup(&self, key: (u32, u32)) -> Option<u32> {
        let recent = &self.recent[hash_key(key) as usize % RECENT];
        if recent.get().0 != key {
            recent.set((key, self.search(key).unwrap_or(0)));
        }
        Some(recent.get().1).filter(|&number| number != 0)
    }

    /// `None` for a stored shape, and for what a root has in place of a parent.
    fn state_index(&self, number: u32) -> Option<usize> {
        Some(number.wrapping_sub(self.first_own()) as usize).filter(|&index| index < self.states.len())
    }

    #[inline(never)]
    fn search(&self, key: (u32, u32)) -> Option<u32> {
        let matches = |number| (self.row(number).parent, self.row(number).last) == key;
        let other = || self.transitions.get(&key).copied();
        match self.state_index(key.0).map(|parent| self.states[parent]) {
            Some(State { first_child: child @ 1.., .. }) if matches(child) => Some(child),
            Some(parent) => parent.has_more_children.then(other)?,
            // Objects mostly grow as they did in training, which numbered their shapes in turn.
            None if key.0 + 1 < self.first_own() && matches(key.0 + 1) => Some(key.0 + 1),
            None => probe(&self.stored.index, hash_key(key), matches).or_else(other),
        }
    }

    fn insert(&mut self, row: Shape) -> u32 {
        let number = self.free.pop().unwrap_or_else(|| {
            self.rows.push(row);
            self.states.push(State::default());
            self.first_own() + self.rows.len() as u32 - 1
        });
        assert!(number <= MAX_NUMBER, "callers check `is_crowded`");
        let index = (number - self.first_own()) as usize;
        (self.rows[index], self.states[index]) = (row, State { in_use: true, ..State::default() });
        let key = (row.parent, row.last);
        self.recent[hash_key(key) as usize % RECENT].set((key, number));
        match self.state_index(row.parent).map(|parent| &mut self.states[parent]) {
            Some(parent) if parent.first_child == 0 => parent.first_child = number,
            parent => {
                parent.into_iter().for_each(|parent| parent.has_more_children = true);
                self.transitions.insert(key, number);
            }
        }
        number
    }

    /// Numbers are running out, so objects that grow should become dictionaries.
    pub(crate) fn is_crowded(&self) -> bool {
        self.rows.len() - self.free.len() > MAX_NUMBER as usize / 2
    }

    /// The shape with no properties. Roots are never collected.
    pub fn root(&mut self, root: Root) -> ShapeWord {
        let (parent, last) = root.key();
        let number = self.lookup((parent, last)).unwrap_or_else(|| {
            self.insert(Shape {
                parent,
                last,
                list: u32::MAX,
                origin: root.origin.0,
                count: 0,
                kind: root.kind as u8,
                flags: root.flags.bits(),
                inline_start: (Object::FIELDS + root.kind.field_count() * WORD) as u16,
                inline_capacity: root.inline_capacity.into(),
            })
        });
        self.pin(ShapeWord::new(number, root.kind))
    }

    /// The shape of a constructor's fresh instances, if there has been one here or in training.
    #[inline]
    pub fn instance_root(&self, origin: FunctionId) -> Option<ShapeWord> {
        self.lookup(Root { origin, ..Root::new(Kind::Object, 0) }.key())
            .map(|number| ShapeWord::new(number, Kind::Object))
    }

    /// The root that `shape` would have with other flags. Its objects keep their capacity.
    pub fn related_root(&mut self, shape: ShapeWord, change: impl FnOnce(&mut Root)) -> ShapeWord {
        let mut root = self.get(shape).root();
        change(&mut root);
        self.root(root)
    }

    /// The shape with one more property, if some object has had it.
    #[inline]
    pub fn existing_child(&self, shape: ShapeWord, entry: ShapeEntry) -> Option<ShapeWord> {
        self.lookup((shape.number(), entry.0)).map(|number| ShapeWord(number << 8 | shape.0 & 0xff))
    }

    /// The shape with one more property, whose name `shape` must not have.
    #[inline]
    pub fn child(&mut self, shape: ShapeWord, entry: ShapeEntry) -> ShapeWord {
        self.existing_child(shape, entry).unwrap_or_else(|| self.new_child(shape, entry))
    }

    fn new_child(&mut self, shape: ShapeWord, entry: ShapeEntry) -> ShapeWord {
        let parent = *self.get(shape);
        let is_tip = |list: &usize| parent.count > 0 && self.lists[*list].len() == parent.count();
        let list = self.own_list(parent.list).filter(is_tip).unwrap_or_else(|| {
            let mut entries = Vec::with_capacity(parent.count() + 4);
            entries.extend_from_slice(self.entries(shape));
            let list = self.free_lists.pop().map_or(self.lists.len(), |list| list as usize);
            if list == self.lists.len() {
                self.lists.push(entries)
            } else {
                self.lists[list] = entries
            }
            list
        });
        self.lists[list].push(entry);
        let list = (self.stored.entries.len() + list) as u32;
        let number =
            self.insert(Shape { parent: shape.number(), last: entry.0, list, count: parent.count + 1, ..parent });
        self.word(number)
    }

    /// Adds `entries` one after another.
    pub fn extend(&mut self, shape: ShapeWord, entries: impl IntoIterator<Item = ShapeEntry>) -> ShapeWord {
        entries.into_iter().fold(shape, |shape, entry| self.child(shape, entry))
    }

    /// Keeps a shape for good, since feedback, code or the engine holds its number.
    #[inline]
    pub fn pin(&mut self, shape: ShapeWord) -> ShapeWord {
        if let Some(index) = shape.number().checked_sub(self.first_own()) {
            self.states[index as usize].pinned = true;
        }
        shape
    }

    /// Every shape, parents first unless some were collected.
    pub fn all(&self) -> impl Iterator<Item = ShapeWord> {
        let own = (self.first_own()..).zip(&self.states).filter(|(_, state)| state.in_use).map(|(number, _)| number);
        (FIRST_NUMBER..self.first_own()).chain(own).map(|number| self.word(number))
    }

    /// Every shape, as the first rows of another process.
    pub fn export(&self) -> ShapeRows {
        assert!(self.base.is_empty(), "a compiler's shapes are all its own");
        let (mut entries, mut starts) = (Vec::new(), Vec::new());
        for list in &self.lists {
            starts.push(entries.len() as u32);
            entries.extend(list.iter().map(|entry| entry.0));
        }
        let relocate = |row: &Shape| Shape { list: starts.get(row.list as usize).copied().unwrap_or(0), ..*row };
        let rows: Vec<Shape> = self.rows.iter().map(relocate).collect();
        let numbers = self.all().map(ShapeWord::number).collect::<Vec<_>>().into_iter();
        let index = build_index(numbers, |number| hash_key((self.row(number).parent, self.row(number).last)));
        ShapeRows { rows: bytemuck::cast_slice(&rows).to_vec().into(), entries: entries.into(), index: index.into() }
    }

    /// Marks a shape and its ancestors, and shows their names to `keep`. Any number is allowed.
    #[inline]
    pub(crate) fn mark(&mut self, mut number: u32, mut keep: impl FnMut(Atom)) {
        loop {
            let index = number.wrapping_sub(self.first_own()) as usize;
            let Some(state) = self.states.get_mut(index).filter(|state| state.in_use && !state.marked) else { return };
            state.marked = true;
            if self.rows[index].count == 0 {
                return;
            }
            keep(ShapeEntry(self.rows[index].last).name());
            number = self.rows[index].parent;
        }
    }

    pub(crate) fn mark_pinned(&mut self, mut keep: impl FnMut(Atom)) {
        for index in 0..self.states.len() {
            if self.states[index].pinned {
                self.mark(self.first_own() + index as u32, &mut keep);
            }
        }
    }

    pub(crate) fn sweep(&mut self) {
        self.recent.fill(Cell::default());
        let mut longest = vec![0; self.lists.len()];
        for index in 0..self.rows.len() {
            let (row, state) = (self.rows[index], self.states[index]);
            self.states[index] = State { in_use: state.marked, marked: false, ..state };
            if state.in_use && !state.marked {
                let number = self.first_own() + index as u32;
                match self.state_index(row.parent).map(|parent| &mut self.states[parent].first_child) {
                    Some(first_child) if *first_child == number => *first_child = 0,
                    _ => _ = self.transitions.remove(&(row.parent, row.last)),
                }
                self.free.push(number);
            } else if let Some(list) = self.own_list(row.list).filter(|_| state.marked && row.count > 0) {
                longest[list] = row.count().max(longest[list]);
            }
        }
        for (list, length) in longest.into_iter().enumerate() {
            if length < self.lists[list].len() {
                self.list_indexes.remove(&((self.stored.entries.len() + list) as u32));
                self.lists[list].truncate(length);
                self.lists[list].shrink_to_fit();
                self.free_lists.extend((length == 0).then_some(list as u32));
            }
        }
    }
}
