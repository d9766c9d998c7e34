//! Has another core take page faults. One costs as much as thousands of instructions, and on a virtual machine the
//! first for a huge page can take milliseconds.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Sender, channel};
use std::thread::JoinHandle;

use rustix::mm::{Advice, madvise};

pub(crate) const HUGE_PAGE: usize = 2 << 20;
/// How far ahead of the heap's end pages are made.
const LEAD: usize = 3 << 20;

/// Unlike `available_parallelism`, it reads no files.
pub fn has_another_core() -> bool {
    // SAFETY: zeroes are a valid set, and the call writes no more than its size.
    unsafe {
        let mut cores = std::mem::zeroed::<libc::cpu_set_t>();
        libc::sched_getaffinity(0, size_of_val(&cores), &raw mut cores) == 0 && libc::CPU_COUNT(&cores) > 1
    }
}

/// The pages that it is given must stay mapped until it is dropped.
pub(crate) struct Pager {
    thread: Option<(Sender<Range<usize>>, JoinHandle<()>)>,
    has_made_huge_page: Arc<AtomicBool>,
    /// The huge pages that have not been asked for.
    unasked: Range<usize>,
}

impl Pager {
    pub(crate) fn start(huge_pages: Range<usize>) -> Pager {
        let ((sender, ranges), has_made_huge_page) = (channel::<Range<usize>>(), Arc::new(AtomicBool::new(false)));
        let (done, first_huge) = (has_made_huge_page.clone(), huge_pages.start);
        let serve = move || {
            for range in ranges {
                // SAFETY: this advice changes no content.
                let _ = unsafe { madvise(range.start as *mut _, range.len(), Advice::LinuxPopulateWrite) };
                done.fetch_or(range.start >= first_huge, Ordering::Relaxed);
            }
        };
        let spawn = || std::thread::Builder::new().name("pages".into()).stack_size(64 << 10).spawn(serve).ok();
        let thread = has_another_core().then(spawn).flatten().map(|thread| (sender, thread));
        Pager { thread, has_made_huge_page, unasked: huge_pages }
    }

    pub(crate) fn populate(&self, range: Range<usize>) {
        self.thread.iter().filter(|_| !range.is_empty()).for_each(|(ranges, _)| _ = ranges.send(range.clone()));
    }

    /// Whether a huge page has been asked of the other core, and is not there yet.
    pub(crate) fn is_behind(&self) -> bool {
        self.thread.is_some() && !self.has_made_huge_page.load(Ordering::Relaxed)
    }

    /// A large cell may never be written in full, so the pages that it has jumped over are left alone.
    pub(crate) fn heap_has_reached(&mut self, address: usize) {
        self.unasked.start = self.unasked.start.max(address.next_multiple_of(HUGE_PAGE));
        while self.unasked.len() >= HUGE_PAGE && self.unasked.start < address + LEAD {
            self.populate(self.unasked.start..self.unasked.start + HUGE_PAGE);
            self.unasked.start += HUGE_PAGE;
        }
    }
}

impl Drop for Pager {
    fn drop(&mut self) {
        if let Some((pages, thread)) = self.thread.take() {
            drop(pages);
            let _ = thread.join();
        }
    }
}
