//! What follows marking: which blocks are used again, and when the next collection is due.

use super::{BLOCK, Heap, MARK_WORDS, Use};
use crate::Collection;
use crate::pager::HUGE_PAGE;

/// How much may be allocated between two collections, unless very little or very much survives.
pub(super) const NURSERY: usize = 32 << 20;
/// Most short runs end before their first collection, which would find much of the heap alive.
pub(super) const FIRST_NURSERY: usize = 48 << 20;
/// If nearly all dies young, reusing this much memory keeps it in the CPU's caches.
const SMALLEST_NURSERY: usize = 8 << 20;

impl Heap {
    /// Counts memory that cells own outside the heap towards the next collection.
    pub fn charge(&mut self, bytes: usize) {
        self.allocated += bytes;
    }

    /// The collection that is due, if any.
    pub fn due(&self) -> Option<Collection> {
        let kind = if self.live >= self.full_at { Collection::Full } else { Collection::Young };
        (self.allocated >= self.budget).then_some(kind)
    }

    /// Sorts blocks by what marking found in them. It touches no cell.
    pub(crate) fn sweep(&mut self, collection: Collection, external: usize) {
        self.bumps = Default::default();
        self.with_gaps.iter_mut().for_each(Vec::clear);
        let (was_all_young, before) = (self.live == 0, self.live + self.allocated);
        self.live = external;
        // New cells among old ones have those scanned again, so gaps are used only if they are large or needed.
        let least_free = if self.blocks.len() > self.block_limit / 2 { BLOCK / 8 } else { BLOCK / 2 };
        // Backwards, so that low blocks are reused first.
        for index in (0..self.blocks.len()).rev() {
            let marks = &self.marks[index * MARK_WORDS..][..MARK_WORDS];
            let block = &mut self.blocks[index];
            let changed = std::mem::take(&mut block.young) || collection == Collection::Full;
            match block.usage {
                Use::Small { class, .. } => {
                    if changed {
                        block.live = marks.iter().map(|word| word.count_ones()).sum::<u32>() * class.size() as u32;
                    }
                    self.live += block.live as usize;
                    if block.live == 0 {
                        block.usage = Use::Free { zeroed: false };
                    } else if block.live as usize + class.size().max(least_free) <= BLOCK {
                        self.with_gaps[class.index()].push(index as u32);
                    }
                }
                Use::Large { blocks } if marks[0] != 0 => self.live += blocks as usize * BLOCK,
                Use::Large { blocks } => {
                    let dead = &mut self.blocks[index..index + blocks as usize];
                    dead.iter_mut().for_each(|block| block.usage = Use::Free { zeroed: false });
                }
                Use::Free { .. } | Use::Tail { .. } => {}
            }
        }
        (self.first_free, self.allocated) = (0, 0);
        self.budget = self.next_budget();
        // What is outside the heap may be freed only by a full collection.
        if collection == Collection::Full || was_all_young && external < self.live / 2 {
            self.before_last_full = before;
            self.discount(0);
            self.release_surplus();
        }
    }

    /// Plans the next collections after a full one, which has freed so much of what it counted outside the heap.
    pub fn discount(&mut self, freed: usize) {
        self.live -= freed;
        // While most survives, the program is building something, and the next look would find as little.
        let growth = if self.live > self.before_last_full / 2 { 3 } else { 2 };
        (self.budget, self.full_at) = (self.next_budget(), NURSERY.max(self.live * growth));
    }

    fn next_budget(&self) -> usize {
        (self.live * 4).clamp(SMALLEST_NURSERY, NURSERY).max(self.live / 2)
    }

    /// Gives back the free blocks that the next cycle will not need.
    fn release_surplus(&mut self) {
        const DIRTY: Use = Use::Free { zeroed: false };
        let (mut keep, mut address) = (2 * self.budget / BLOCK, self.start);
        for run in self.blocks.chunk_by_mut(|a, b| a.usage == b.usage) {
            let size = run.len() * BLOCK;
            if run[0].usage == DIRTY {
                let kept = keep.min(run.len());
                keep -= kept;
                let surplus = size - kept * BLOCK;
                // SAFETY: the blocks are free.
                if surplus >= HUGE_PAGE && unsafe { self.region.release(address + kept * BLOCK, surplus) } {
                    run[kept..].iter_mut().for_each(|block| block.usage = Use::Free { zeroed: true });
                }
            }
            address += size;
        }
    }
}
