//! Blocks of cells, and allocation from them. Memory is zeroed before it is handed out.
//!
//! Mark bits stay set after a collection, so they tell both which cells are old and where the gaps are.

mod schedule;

use std::io;

use schedule::{FIRST_NURSERY, NURSERY};

use crate::pager::{HUGE_PAGE, Pager};
use crate::size_class::GRANULE;
use crate::{Cell, Region, SizeClass, Value, WORD};

pub(crate) const BLOCK: usize = 16 << 10;
pub(crate) const MARK_WORDS: usize = BLOCK / GRANULE / 64;
/// A compressed pointer is a 32-bit count of words from the base.
const REACH: usize = WORD << 32;
/// A heap starts in this many bytes of small pages, and leaves them as soon as it has a huge one.
const SMALL_PAGES: usize = 2 << 20;
/// A smaller heap does without huge pages.
const SMALL_HEAP: usize = 448 << 10;

/// A run of free cells of one size. Machine code allocates from it too.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Bump {
    pub cursor: usize,
    pub limit: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Use {
    Free {
        zeroed: bool,
    },
    /// `reciprocal` divides an offset by the size of a cell.
    Small {
        class: SizeClass,
        reciprocal: u32,
    },
    Large {
        blocks: u32,
    },
    /// The rest of a large cell.
    Tail {
        head: u32,
    },
}

#[derive(Clone, Copy)]
pub(crate) struct Block {
    pub(crate) usage: Use,
    /// It has been allocated from since the last collection, so an unmarked cell in it is either new or zero.
    pub(crate) young: bool,
    /// Bytes that were alive at the last collection.
    live: u32,
}

#[repr(C)]
pub struct Heap {
    bumps: [Bump; SizeClass::COUNT],
    base: usize,
    pub(crate) start: usize,
    pub(crate) blocks: Vec<Block>,
    block_limit: usize,
    /// No block before this one is free.
    first_free: usize,
    /// For each class, the blocks that have gaps.
    with_gaps: [Vec<u32>; SizeClass::COUNT],
    pub(crate) marks: Vec<u64>,
    /// Bytes handed out since the last collection.
    allocated: usize,
    budget: usize,
    live: usize,
    /// A full collection is due when this much is alive.
    full_at: usize,
    before_last_full: usize,
    pager: Option<Pager>,
    region: std::mem::ManuallyDrop<Region>,
}

impl Heap {
    pub const BUMPS: usize = std::mem::offset_of!(Heap, bumps);
    /// One byte for each 512 bytes, by the low 32 bits of their address. A larger heap shares cards.
    pub const CARD_SHIFT: u32 = 9;
    /// The card table's distance from the base. What lies before it and after it is the owner's.
    pub const CARDS: usize = 1 << 20;
    pub const CARDS_END: usize = Self::CARDS + (1 << (32 - Self::CARD_SHIFT));

    /// Reserves `prefix` bytes from the base on, then a heap of `limit` bytes, or of what the system grants.
    /// The region outlives the heap: take it with [`Heap::take_region`].
    pub fn new(prefix: usize, limit: usize) -> io::Result<Heap> {
        assert!(prefix >= Self::CARDS_END);
        let mut limit = limit.min(REACH - prefix - HUGE_PAGE);
        let mut leave_room = false;
        let region = loop {
            match Region::reserve(prefix + HUGE_PAGE + limit) {
                // Under an address-space limit, threads and libraries need some too.
                Ok(_) if std::mem::take(&mut leave_room) => {}
                Ok(region) => break region,
                Err(error) if limit < NURSERY => return Err(error),
                Err(_) => leave_room = true,
            }
            limit /= 2;
        };
        Ok(Heap {
            bumps: Default::default(),
            base: region.start(),
            start: (region.start() + prefix + SMALL_PAGES).next_multiple_of(HUGE_PAGE) - SMALL_PAGES,
            blocks: Vec::new(),
            block_limit: limit / BLOCK,
            first_free: 0,
            with_gaps: Default::default(),
            marks: Vec::new(),
            allocated: 0,
            budget: FIRST_NURSERY,
            live: 0,
            full_at: NURSERY,
            before_last_full: 0,
            pager: None,
            region: std::mem::ManuallyDrop::new(region),
        })
    }

    /// # Safety
    /// The heap may only be dropped after this.
    pub unsafe fn take_region(&mut self) -> Region {
        // SAFETY: the caller's promise.
        unsafe { std::mem::ManuallyDrop::take(&mut self.region) }
    }

    /// Makes a page before the heap fault when it is touched.
    pub fn guard_page(&self, address: usize) -> io::Result<()> {
        assert!(address < self.start);
        self.region.forbid_page(address)
    }

    fn pager(&mut self) -> &mut Pager {
        let huge = self.start + SMALL_PAGES..self.region.end();
        self.pager.get_or_insert_with(|| {
            self.region.prefer_huge_pages(huge.start, huge.end);
            Pager::start(huge)
        })
    }

    /// Has another core back these ranges before the heap, given as distances from the base, and a small heap.
    pub fn populate(&mut self, tables: &[std::ops::Range<usize>]) {
        let (base, small) = (self.base, self.block_address(self.blocks.len())..self.start + SMALL_HEAP);
        let tables = tables.iter().map(|table| base + table.start..base + table.end);
        tables.chain([small]).for_each(|range| self.pager().populate(range));
    }

    #[inline(always)]
    pub fn base(&self) -> usize {
        self.base
    }

    pub fn limit(&self) -> usize {
        self.block_limit * BLOCK
    }

    /// Bytes that survived the last collection, and bytes allocated since.
    pub fn usage(&self) -> (usize, usize) {
        (self.live, self.allocated)
    }

    #[inline(always)]
    pub fn contains(&self, address: usize) -> bool {
        address.wrapping_sub(self.start) < self.blocks.len() * BLOCK
    }

    #[inline(always)]
    pub fn compress(&self, address: usize) -> u32 {
        ((address - self.base) / WORD) as u32
    }

    /// The address that a compressed pointer names; the base for zero.
    #[inline(always)]
    pub fn address_of(&self, compressed: u32) -> usize {
        self.base + compressed as usize * WORD
    }

    /// # Safety
    /// `compressed` must be zero or name a live cell.
    #[inline(always)]
    pub unsafe fn expand(&self, compressed: u32) -> Option<Cell> {
        // SAFETY: the caller's promise.
        (compressed != 0).then(|| unsafe { Cell::at(self.address_of(compressed)) })
    }

    #[inline(always)]
    pub(crate) fn card(&self, address: usize) -> *mut u8 {
        (self.base + Self::CARDS + (address as u32 >> Self::CARD_SHIFT) as usize) as *mut u8
    }

    /// Notes that a reference was written at `address`.
    #[inline(always)]
    pub fn barrier(&self, address: usize) {
        // SAFETY: the table has a card for every 32-bit address.
        unsafe { self.card(address).write(1) }
    }

    /// `memmove` with a barrier.
    ///
    /// # Safety
    /// A cell of the heap must have room for the values at `address`.
    #[inline]
    pub unsafe fn copy_values(&self, address: usize, values: &[Value]) {
        // SAFETY: the caller's promise.
        unsafe { std::ptr::copy(values.as_ptr(), address as *mut Value, values.len()) };
        let cards = address >> Self::CARD_SHIFT..=(address + size_of_val(values)) >> Self::CARD_SHIFT;
        cards.for_each(|card| self.barrier(card << Self::CARD_SHIFT));
    }

    /// The fast path of allocation.
    #[inline(always)]
    pub fn bump(&mut self, size: usize) -> Option<Cell> {
        let class = SizeClass::of(size)?;
        let bump = &mut self.bumps[class.index()];
        let address = bump.cursor;
        (address < bump.limit).then(|| {
            bump.cursor += class.size();
            // SAFETY: the run is free and zeroed.
            unsafe { Cell::at(address) }
        })
    }

    /// The slow path of allocation. `None` means that the heap is full.
    pub fn allocate(&mut self, size: usize) -> Option<Cell> {
        let Some(class) = SizeClass::of(size) else { return self.allocate_large(size) };
        loop {
            if let Some(cell) = self.bump(size) {
                return Some(cell);
            }
            if !self.advance_to_next_gap(class) {
                self.take_block(class)?;
            }
        }
    }

    /// Leaves at most `cells` in each run, so that the slow path comes soon. A collection must follow that.
    pub fn shorten_runs(&mut self, cells: usize) {
        for (bump, size) in self.bumps.iter_mut().zip(crate::size_class::SIZES) {
            bump.limit = bump.limit.min(bump.cursor + cells * usize::from(size));
        }
    }

    pub(crate) fn block_address(&self, index: usize) -> usize {
        self.start + index * BLOCK
    }

    /// The word and the bit that mark the cell at `address`.
    #[inline(always)]
    pub(crate) fn mark_bit(&self, address: usize) -> (usize, u64) {
        let granule = (address - self.start) / GRANULE;
        (granule / 64, 1 << (granule % 64))
    }

    #[inline(always)]
    pub(crate) fn is_marked(&self, address: usize) -> bool {
        let (word, bit) = self.mark_bit(address);
        self.marks.get(word).is_some_and(|marks| marks & bit != 0)
    }

    /// The first marked cell that starts in the range.
    #[inline]
    pub(crate) fn next_marked(&self, range: std::ops::Range<usize>) -> Option<usize> {
        let mut address = range.start;
        while address < range.end {
            let (word, bit) = self.mark_bit(address);
            let (marks, first) = (self.marks.get(word)? & !(bit - 1), self.start + word * 64 * GRANULE);
            address = first + marks.trailing_zeros() as usize * GRANULE;
            if marks != 0 {
                return (address < range.end).then_some(address);
            }
        }
        None
    }

    /// The first run of unmarked cells from `from` on, in the block at `block`.
    fn gap(&self, class: SizeClass, block: usize, from: usize) -> Option<Bump> {
        let end = block + BLOCK / class.size() * class.size();
        let cursor = (from..end).step_by(class.size()).find(|&cell| !self.is_marked(cell))?;
        Some(Bump { cursor, limit: self.next_marked(cursor..end).unwrap_or(end) })
    }

    fn advance_to_next_gap(&mut self, class: SizeClass) -> bool {
        let from = self.bumps[class.index()].limit;
        let gap = (from != 0).then(|| self.gap(class, (from - 1) & !(BLOCK - 1), from)).flatten();
        gap.map(|gap| self.bumps[class.index()] = gap).is_some()
    }

    fn take_block(&mut self, class: SizeClass) -> Option<()> {
        if let Some(index) = self.with_gaps[class.index()].pop() {
            let address = self.block_address(index as usize);
            let first = self.gap(class, address, address);
            for gap in std::iter::successors(first, |gap| self.gap(class, address, gap.limit)) {
                // SAFETY: the cells of a gap are dead.
                unsafe { std::ptr::write_bytes(gap.cursor as *mut u8, 0, gap.limit - gap.cursor) };
            }
            self.blocks[index as usize].young = true;
            self.allocated += BLOCK - self.blocks[index as usize].live as usize;
            self.bumps[class.index()] = first?;
        } else {
            let index = self.claim(1)?;
            self.blocks[index].usage = Use::Small { class, reciprocal: u32::MAX / class.size() as u32 + 1 };
            let cursor = self.block_address(index);
            self.bumps[class.index()] = Bump { cursor, limit: cursor + BLOCK / class.size() * class.size() };
        }
        Some(())
    }

    fn allocate_large(&mut self, size: usize) -> Option<Cell> {
        let count = size.div_ceil(BLOCK);
        let head = self.claim(count)?;
        self.blocks[head..head + count].iter_mut().for_each(|block| block.usage = Use::Tail { head: head as u32 });
        self.blocks[head].usage = Use::Large { blocks: count as u32 };
        // SAFETY: the blocks are ours and zeroed.
        Some(unsafe { Cell::at(self.block_address(head)) })
    }

    /// Finds `count` free blocks in a row, and zeroes them.
    fn claim(&mut self, count: usize) -> Option<usize> {
        let is_free = |block: &Block| matches!(block.usage, Use::Free { .. });
        self.first_free += self.blocks[self.first_free..].iter().take_while(|block| !is_free(block)).count();
        if self.first_free == self.blocks.len() && (SMALL_HEAP..SMALL_PAGES).contains(&(self.first_free * BLOCK)) {
            self.leave_small_pages();
        }
        let mut first = self.first_free;
        // From the far end, so that a block in use skips all the runs that it spoils.
        while let Some(used) =
            self.blocks[first..(first + count).min(self.blocks.len())].iter().rposition(|b| !is_free(b))
        {
            first += used + 1;
        }
        if first + count > self.blocks.len() {
            self.grow_to(first + count)?;
        }
        for index in first..first + count {
            if self.blocks[index].usage == (Use::Free { zeroed: false }) {
                // SAFETY: the block is free.
                unsafe { std::ptr::write_bytes(self.block_address(index) as *mut u8, 0, BLOCK) };
            }
            self.blocks[index].young = true;
        }
        self.allocated += count * BLOCK;
        Some(first)
    }

    /// The blocks that are passed over stay free, and are used after the first collection.
    fn leave_small_pages(&mut self) {
        let is_worth_it = self.pager.as_ref().is_some_and(|pager| !pager.is_behind());
        if is_worth_it && self.block_limit * BLOCK >= NURSERY && self.grow_to(SMALL_PAGES / BLOCK).is_some() {
            self.first_free = self.blocks.len();
        }
    }

    fn grow_to(&mut self, count: usize) -> Option<()> {
        if count > self.block_limit {
            return None;
        }
        if count * BLOCK >= SMALL_HEAP {
            let reached = self.block_address(count);
            self.pager().heap_has_reached(reached);
        }
        self.blocks.resize(count, Block { usage: Use::Free { zeroed: true }, young: false, live: 0 });
        Some(())
    }

    /// The start and the size of the place for a cell that `address` is in, whether that is in use or not.
    #[inline(always)]
    pub(crate) fn extent(&self, address: usize) -> Option<(usize, usize)> {
        let offset = address.wrapping_sub(self.start);
        let mut index = offset / BLOCK;
        loop {
            match self.blocks.get(index)?.usage {
                Use::Small { class, reciprocal } => {
                    let start = (((offset % BLOCK) * reciprocal as usize) >> 32) * class.size();
                    return (start + class.size() <= BLOCK).then(|| (self.block_address(index) + start, class.size()));
                }
                Use::Large { blocks } => return Some((self.block_address(index), blocks as usize * BLOCK)),
                Use::Tail { head } => index = head as usize,
                Use::Free { .. } => return None,
            }
        }
    }

    /// How many bytes a cell of the heap has room for.
    pub fn size_of(&self, cell: Cell) -> usize {
        self.extent(cell.address()).map_or(0, |(_, size)| size)
    }

    /// The cell that `address` points into, if it has not been found dead.
    pub fn cell_containing(&self, address: usize) -> Option<Cell> {
        let (start, _) = self.extent(address)?;
        // SAFETY: the place is in a block in use. Its first word is read only to see whether it is a cell.
        let cell = unsafe { Cell::at(start) };
        let is_new = || self.blocks[(start - self.start) / BLOCK].young && cell.first_word() != 0;
        (self.is_marked(start) || is_new()).then_some(cell)
    }

    /// Visits every small cell that has not been found dead.
    pub fn for_each_small_cell(&self, mut visit: impl FnMut(Cell)) {
        for (index, block) in self.blocks.iter().enumerate() {
            if let Use::Small { class, .. } = block.usage {
                let places = (self.block_address(index)..self.block_address(index + 1)).step_by(class.size());
                places.filter_map(|place| self.cell_containing(place)).for_each(&mut visit);
            }
        }
    }
}
