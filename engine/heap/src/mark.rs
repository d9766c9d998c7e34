//! Marking: which words of a cell are references, and the work list that follows them.

use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
use std::ops::Range;

use crate::space::{BLOCK, MARK_WORDS, Use};
use crate::{Cell, Heap, JsString, Kind, Object, StringFlags, Value, WORD};

const CARD: usize = 1 << Heap::CARD_SHIFT;
const FETCH_AHEAD: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collection {
    /// Only cells made since the last collection can die.
    Young,
    Full,
}

pub struct Marker<'h> {
    heap: &'h mut Heap,
    collection: Collection,
    pending: Vec<Cell>,
}

#[inline(always)]
fn prefetch(address: usize) {
    // SAFETY: it reads nothing that a program can see, and x86-64 has the instruction.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(address as *const i8) }
}

impl<'h> Marker<'h> {
    /// Starts a collection. Any of the `stack` words may point into a cell, or hold compressed pointers that do.
    pub fn begin(heap: &'h mut Heap, collection: Collection, stack: impl Iterator<Item = u64>) -> Self {
        let guesses = stack.flat_map(|word| {
            // A loop may keep only the end of a slice, which is just past its cell.
            let just_before = word.wrapping_sub(1) as usize;
            [word as usize, just_before, heap.address_of(word as u32), heap.address_of((word >> 32) as u32)]
        });
        let roots: Vec<Cell> = guesses.filter_map(|address| heap.cell_containing(address)).collect();
        if collection == Collection::Full {
            heap.marks.clear();
        }
        heap.marks.resize(heap.blocks.len() * MARK_WORDS, 0);
        let mut marker = Marker { heap, collection, pending: Vec::new() };
        marker.scan_cards();
        roots.into_iter().for_each(|cell| marker.mark(cell));
        marker
    }

    /// Old cells that were written to may hold the only reference to a young one.
    fn scan_cards(&mut self) {
        let blocks = 0..self.heap.blocks.len();
        let cards_of = |heap: &Heap, block| heap.card(heap.block_address(block)).cast::<[u8; BLOCK / CARD]>();
        // SAFETY: blocks are aligned, so the cards of one are together in the table.
        let dirty = blocks.map(|block| (block, unsafe { cards_of(self.heap, block).read() }));
        let dirty: Vec<_> = dirty.filter(|(_, cards)| *cards != [0; BLOCK / CARD]).collect();
        // Finding the old cells first keeps those that this pass marks from being scanned twice.
        let mut parts = Vec::new();
        for (block, cards) in dirty {
            // SAFETY: as above.
            unsafe { cards_of(self.heap, block).write([0; BLOCK / CARD]) };
            let is_small = matches!(self.heap.blocks[block].usage, Use::Small { .. });
            if is_small && self.heap.marks[block * MARK_WORDS..][..MARK_WORDS] == [0; MARK_WORDS] {
                continue;
            }
            for card in (0..cards.len()).filter(|&card| cards[card] != 0) {
                let start = self.heap.block_address(block) + card * CARD;
                // The cell that the card starts in may be marked before it.
                let mut next = self.heap.extent(start).map(|(cell, _)| cell).filter(|&cell| self.heap.is_marked(cell));
                next = next.or_else(|| self.heap.next_marked(start..start + CARD));
                while let Some((cell, size)) = next.and_then(|cell| self.heap.extent(cell)) {
                    parts.push((cell, start.max(cell) - cell..(start + CARD - cell).min(size)));
                    next = self.heap.next_marked(cell + size..start + CARD);
                }
            }
        }
        for (index, (cell, part)) in parts.iter().cloned().enumerate() {
            parts.get(index + FETCH_AHEAD).inspect(|(cell, part)| prefetch(cell + part.start));
            // SAFETY: a marked cell is alive.
            self.trace(unsafe { Cell::at(cell) }, Some(part));
        }
    }

    #[inline(always)]
    pub fn mark(&mut self, value: impl Into<Value>) {
        self.mark_address(value.into().bits() as usize);
    }

    /// No value but a cell has bits that lie in the heap.
    #[inline(always)]
    fn mark_address(&mut self, address: usize) {
        if self.heap.contains(address) {
            let (word, bit) = self.heap.mark_bit(address);
            if self.heap.marks[word] & bit == 0 {
                self.heap.marks[word] |= bit;
                // SAFETY: a live cell or a root refers to it.
                self.pending.push(unsafe { Cell::at(address) });
            }
        }
    }

    /// Whether a value has survived so far. What is not a cell of the heap always has.
    #[inline]
    pub fn is_live(&self, value: impl Into<Value>) -> bool {
        let address = value.into().bits() as usize;
        !self.heap.contains(address) || self.heap.is_marked(address)
    }

    /// Follows all that is marked, showing each newly marked cell to `visit`. Says whether there was any.
    pub fn drain(&mut self, mut visit: impl FnMut(&mut Self, Cell)) -> bool {
        let any = !self.pending.is_empty();
        // A cell waits here while it is fetched, so that the cache misses of several overlap.
        let (mut fetching, mut turn, mut waiting) = ([None; FETCH_AHEAD], 0, 0);
        while waiting > 0 || !self.pending.is_empty() {
            let next = self.pending.pop().inspect(|cell| {
                waiting += 1;
                prefetch(cell.address());
            });
            turn = (turn + 1) % FETCH_AHEAD;
            if let Some(cell) = std::mem::replace(&mut fetching[turn], next) {
                waiting -= 1;
                self.trace(cell, None);
                visit(self, cell);
            }
        }
        any
    }

    /// Marks what a cell refers to, or at least what the bytes `part` of it do.
    #[inline(always)]
    fn trace(&mut self, cell: Cell, part: Option<Range<usize>>) {
        let values = match cell.kind() {
            Kind::Free | Kind::Bytes | Kind::BigInt => return,
            Kind::String => match StringFlags::from_bits_retain(cell.flags()) {
                flags if flags.contains(StringFlags::ROPE) => JsString::LEFT..JsString::LINKED_SIZE,
                flags if flags.contains(StringFlags::SLICE) => JsString::OWNER..JsString::LINKED_SIZE,
                _ => return,
            },
            Kind::Symbol => 2 * WORD..3 * WORD,
            Kind::Storage => WORD..(cell.length() as usize + 1) * WORD,
            // SAFETY: that is how a table says where its values end.
            Kind::Table => 4 * WORD..unsafe { cell.read::<usize>(WORD) },
            kind => {
                // SAFETY: every object has these three compressed pointers.
                let [prototype, slots, elements] = unsafe { cell.read::<[u32; 3]>(Object::PROTOTYPE) };
                self.mark_address(self.heap.address_of(prototype));
                self.mark_address(self.heap.address_of(slots));
                if let Some((owner, _)) = self.heap.extent(self.heap.address_of(elements)) {
                    self.mark_address(owner);
                }
                Object::FIELDS + usize::from(kind.has_raw_field()) * WORD..self.heap.size_of(cell)
            }
        };
        let part = part.unwrap_or(0..usize::MAX);
        for offset in (values.start.max(part.start)..values.end.min(part.end)).step_by(WORD) {
            // SAFETY: the values lie in the cell.
            self.mark_address(unsafe { cell.read(offset) });
        }
    }

    /// Ends the collection. `external` is how much memory the survivors own outside the heap.
    #[inline]
    pub fn finish(self, external: usize) {
        self.heap.sweep(self.collection, external);
    }
}
