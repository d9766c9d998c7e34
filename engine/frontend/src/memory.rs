//! Room for a source's tree and tables. It is sized by the source, since a program may evaluate many tiny ones, and
//! a large one spends more time on page faults than on parsing unless it gets huge pages.

use oxc_allocator::Allocator;
use rustix::mm::{Advice, madvise};

const HUGE_PAGE: usize = 2 << 20;
/// Bytes of tree for a byte of a typical bundle. The arena grows if that is too few.
const TREE_RATIO: usize = 6;
const SMALLEST_TREE: usize = 512;
/// Past this, room is taken only as it is needed.
const LARGEST_GUESS: usize = 128 << 20;

#[allow(unsafe_code)]
fn prefer_huge_pages(start: usize, length: usize) {
    let first = start.next_multiple_of(HUGE_PAGE);
    let length = (start + length).saturating_sub(first) / HUGE_PAGE * HUGE_PAGE;
    if length > HUGE_PAGE {
        // SAFETY: this advice changes how memory is backed, never what it holds. Failing only costs time.
        let _ = unsafe { madvise(std::ptr::without_provenance_mut(first), length, Advice::LinuxHugepage) };
    }
}

pub fn arena_for(text: &str) -> Allocator {
    let capacity = (text.len() * TREE_RATIO).min(LARGEST_GUESS) + SMALLEST_TREE;
    let arena = Allocator::with_capacity(capacity);
    // The arena fills from its end.
    let end = std::ptr::from_mut(arena.alloc(0u8)).addr();
    prefer_huge_pages(end.saturating_sub(capacity), capacity);
    arena
}

/// A table that gets about one row for every `spacing` bytes of the text.
pub fn table_for<T>(text: &str, spacing: usize) -> Vec<T> {
    let table: Vec<T> = Vec::with_capacity((text.len() / spacing).min(LARGEST_GUESS / size_of::<T>()));
    prefer_huge_pages(table.as_ptr().addr(), table.capacity() * size_of::<T>());
    table
}
