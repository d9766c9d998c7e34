//! A hash table in the heap that keeps insertion order: dictionaries, sparse elements, Map and Set.
//!
//! Entries are appended, and chained by bucket. Deleting leaves a gap, which the next rebuild closes. A rebuilt
//! table points to its successor, so that an iterator can find its place again.

use std::ops::Range;

use thermos_heap::{Cell, Heap, Kind, Value, WORD};

use crate::{Attributes, Vm};

/// In the spare bytes of the first word. Adding or removing an entry makes it zero.
const READS: usize = 2;
/// Sparse elements count no reads, and have this there while their hashes ascend.
const SORTED: u16 = u16::MAX;
const VALUES_END: usize = WORD;
const USED: usize = 2 * WORD;
const LIVE: usize = 2 * WORD + 4;
const CAPACITY: usize = 3 * WORD;
/// No entry before this one is alive, which keeps a table that is used as a queue linear.
const FIRST_LIVE: usize = 3 * WORD + 4;
const SUCCESSOR: usize = 4 * WORD;
const ENTRIES: usize = 5 * WORD;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Entry {
    /// Empty once the entry is deleted.
    pub key: Value,
    pub value: Value,
    pub hash: u32,
    /// The next entry of the bucket plus one, the attributes, and a top bit that tells the collector to pass over.
    link: u32,
}

impl Entry {
    const ATTRIBUTE_SHIFT: u32 = 26;
    const NEXT: u32 = (1 << Self::ATTRIBUTE_SHIFT) - 1;

    #[inline]
    pub fn attributes(self) -> Attributes {
        Attributes::from_bits_truncate((self.link >> Self::ATTRIBUTE_SHIFT) as u8)
    }

    fn link(next: u32, attributes: Attributes) -> u32 {
        1 << 31 | u32::from(attributes.bits()) << Self::ATTRIBUTE_SHIFT | next
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Table(Cell);

impl From<Table> for Value {
    #[inline]
    fn from(table: Table) -> Value {
        table.0.into()
    }
}

impl Table {
    /// V8's limit for a Map. Callers check it before they insert.
    pub const MAX_LENGTH: usize = 1 << 24;

    /// Where machine code finds the counts of all entries and of live ones, the successor, and the first entry.
    pub const USED: usize = USED;
    pub const LIVE: usize = LIVE;
    pub const SUCCESSOR: usize = SUCCESSOR;
    pub const ENTRIES: usize = ENTRIES;
    pub const ENTRY_WORDS: usize = size_of::<Entry>() / WORD;

    pub fn new(vm: &mut Vm, length: usize) -> Table {
        let capacity = length.max(4).next_power_of_two();
        if capacity > Entry::NEXT as usize {
            vm.fatal("too many properties");
        }
        let values_end = ENTRIES + capacity * size_of::<Entry>();
        let cell = vm.allocate(values_end + capacity * size_of::<u32>());
        // SAFETY: the cell is fresh and large enough.
        unsafe {
            cell.write(0, Kind::Table.header(0, 0));
            cell.write(VALUES_END, values_end);
            cell.write(CAPACITY, capacity as u32);
        }
        Table(cell)
    }

    #[inline]
    pub fn from_value(value: Value) -> Option<Table> {
        value.as_cell().filter(|cell| cell.kind() == Kind::Table).map(Table)
    }

    pub fn cell(self) -> Cell {
        self.0
    }

    #[inline(always)]
    fn count(self, offset: usize) -> usize {
        // SAFETY: this is only called with the offsets of a table's counters and buckets.
        unsafe { self.0.read::<u32>(offset) as usize }
    }

    #[inline(always)]
    fn set_count(self, offset: usize, count: usize) {
        // SAFETY: as for `count`.
        unsafe { self.0.write(offset, count as u32) }
    }

    #[inline]
    pub fn len(self) -> usize {
        self.count(LIVE)
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// How many entries have been removed from this table.
    #[inline]
    pub(crate) fn removed(self) -> usize {
        self.count(USED) - self.len()
    }

    /// Counts a read, and gives the number of them since an entry was last added or removed.
    pub(crate) fn count_read(self) -> usize {
        // SAFETY: every table has this field.
        let reads = unsafe { self.0.read::<u16>(READS) }.saturating_add(1);
        self.set_reads(reads);
        reads.into()
    }

    pub(crate) fn is_sorted(self) -> bool {
        // SAFETY: every table has this field.
        unsafe { self.0.read::<u16>(READS) == SORTED }
    }

    /// Notes that the hashes ascend, and gives back the gaps at the end. No iterator may be in the table.
    pub(crate) fn mark_sorted(self) {
        let used = (0..self.count(USED)).rfind(|&index| !self.entry(index).key.is_empty()).map_or(0, |last| last + 1);
        self.set_count(USED, used);
        self.set_count(FIRST_LIVE, self.count(FIRST_LIVE).min(used));
        self.set_reads(SORTED);
    }

    /// In a sorted table, the least or the greatest hash of a live entry that is in `range`.
    pub(crate) fn nearest_hash(self, range: Range<u32>, greatest: bool) -> Option<u32> {
        let (bound, mut low, mut high) = (if greatest { range.end } else { range.start }, 0, self.count(USED));
        while low < high {
            let middle = low.midpoint(high);
            if self.entry(middle).hash < bound { low = middle + 1 } else { high = middle }
        }
        let found = match greatest {
            true => (self.count(FIRST_LIVE)..low).rfind(|&index| !self.entry(index).key.is_empty()),
            false => self.next_live(low),
        };
        Some(self.entry(found?).hash).filter(|hash| range.contains(hash))
    }

    #[inline(always)]
    fn set_reads(self, reads: u16) {
        // SAFETY: every table has this field.
        unsafe { self.0.write(READS, reads) }
    }

    #[inline(always)]
    fn bucket(self, hash: u32) -> usize {
        let capacity = self.count(CAPACITY);
        let bucket = (hash.wrapping_mul(0x9e37_79b1) as usize * capacity) >> 32;
        ENTRIES + capacity * size_of::<Entry>() + bucket * size_of::<u32>()
    }

    #[inline(always)]
    fn offset(self, index: usize) -> usize {
        assert!(index < self.count(USED));
        ENTRIES + index * size_of::<Entry>()
    }

    #[inline(always)]
    pub fn entry(self, index: usize) -> Entry {
        // SAFETY: `offset` checks the index.
        unsafe { self.0.read(self.offset(index)) }
    }

    /// The index of the live entry with this hash whose key `matches`.
    #[inline(always)]
    pub fn find(self, hash: u32, mut matches: impl FnMut(Value) -> bool) -> Option<usize> {
        let mut next = self.count(self.bucket(hash));
        loop {
            let index = next.checked_sub(1)?;
            let entry = self.entry(index);
            if entry.hash == hash && !entry.key.is_empty() && matches(entry.key) {
                return Some(index);
            }
            next = (entry.link & Entry::NEXT) as usize;
        }
    }

    pub(crate) fn value_address(self, index: usize) -> usize {
        self.0.address() + self.offset(index) + WORD
    }

    #[inline]
    pub fn set_value(self, heap: &Heap, index: usize, value: Value) {
        // SAFETY: `offset` checks the index.
        unsafe { self.0.store(heap, self.offset(index) + WORD, value) }
    }

    pub(crate) fn set_attributes(self, index: usize, attributes: Attributes) {
        let link = Entry::link(self.entry(index).link & Entry::NEXT, attributes);
        self.set_count(self.offset(index) + std::mem::offset_of!(Entry, link), link as usize);
    }

    /// Appends an entry whose key is not in the table. The owner must keep the table that this returns.
    #[must_use]
    #[inline]
    pub fn insert(self, vm: &mut Vm, key: Value, hash: u32, value: Value, attributes: Attributes) -> Table {
        let table = if self.count(USED) == self.count(CAPACITY) { self.rebuild(vm) } else { self };
        table.append(&vm.heap, key, hash, value, attributes);
        table
    }

    #[inline(always)]
    fn append(self, heap: &Heap, key: Value, hash: u32, value: Value, attributes: Attributes) {
        let (index, bucket) = (self.count(USED), self.bucket(hash));
        debug_assert!(index < self.count(CAPACITY));
        self.set_count(USED, index + 1);
        self.set_count(LIVE, self.len() + 1);
        self.set_reads(0);
        let link = Entry::link(self.count(bucket) as u32, attributes);
        // SAFETY: the callers make room, and the barriers follow.
        unsafe { self.0.write(self.offset(index), Entry { key, value, hash, link }) };
        heap.barrier(self.value_address(index) - WORD);
        heap.barrier(self.value_address(index));
        self.set_count(bucket, index + 1);
    }

    #[inline(never)]
    fn rebuild(self, vm: &mut Vm) -> Table {
        let table = self.copy(vm);
        // SAFETY: every table has this field.
        unsafe { self.0.store(&vm.heap, SUCCESSOR, table.into()) };
        table
    }

    /// A table with the same entries, for another owner.
    pub fn duplicate(self, vm: &mut Vm) -> Table {
        if self.removed() > 0 {
            return self.copy(vm);
        }
        let size = self.count(VALUES_END) + self.count(CAPACITY) * size_of::<u32>();
        let cell = vm.allocate(size);
        // SAFETY: the cell is fresh and as large as this one, and a table holds no address of its own parts.
        unsafe { (cell.address() as *mut u8).copy_from_nonoverlapping(self.0.address() as *const u8, size) };
        Table(cell).set_reads(0);
        Table(cell)
    }

    /// A table with the same entries, no gaps, and room for more.
    fn copy(self, vm: &mut Vm) -> Table {
        let table = Table::new(vm, self.len() + self.len() / 2 + 1);
        for (_, entry) in self.entries() {
            table.append(&vm.heap, entry.key, entry.hash, entry.value, entry.attributes());
        }
        table
    }

    pub fn remove(self, index: usize) {
        // SAFETY: `offset` checks the index, and an empty value needs no barrier.
        unsafe { self.0.write(self.offset(index), [Value::EMPTY; 2]) };
        self.set_count(LIVE, self.len() - 1);
        self.set_reads(0);
        // Unlinking keeps a key that comes and goes from lengthening its chain.
        let (removed, mut link) = (self.entry(index), self.bucket(self.entry(index).hash));
        while self.count(link) & Entry::NEXT as usize != index + 1 {
            link = self.offset((self.count(link) & Entry::NEXT as usize) - 1) + std::mem::offset_of!(Entry, link);
        }
        self.set_count(link, self.count(link) & !(Entry::NEXT as usize) | (removed.link & Entry::NEXT) as usize);
        if index == self.count(FIRST_LIVE) {
            self.set_count(FIRST_LIVE, self.next_live(index).unwrap_or(self.count(USED)));
        }
    }

    /// An empty successor, which the owner must keep.
    #[must_use]
    pub fn clear(self, vm: &mut Vm) -> Table {
        self.set_count(FIRST_LIVE, self.count(USED));
        self.set_count(LIVE, 0);
        self.rebuild(vm)
    }

    /// The first live entry from `index` on.
    #[inline]
    pub fn next_live(self, index: usize) -> Option<usize> {
        (index.max(self.count(FIRST_LIVE))..self.count(USED)).find(|&index| !self.entry(index).key.is_empty())
    }

    /// For code that does not change the table meanwhile.
    #[inline]
    pub fn entries(self) -> impl Iterator<Item = (usize, Entry)> {
        let all = (self.count(FIRST_LIVE)..self.count(USED)).map(move |index| (index, self.entry(index)));
        all.filter(|(_, entry)| !entry.key.is_empty())
    }

    #[inline(always)]
    fn successor(self) -> Option<Table> {
        // SAFETY: every table has this field.
        Table::from_value(unsafe { self.0.read(SUCCESSOR) })
    }

    /// Where an iterator that was at `index` of this table is now.
    #[inline]
    pub fn follow(mut self, mut index: usize) -> (Table, usize) {
        while let Some(successor) = self.successor() {
            index = self.entries().take_while(|&(before, _)| before < index).count();
            self = successor;
        }
        (self, index)
    }
}
