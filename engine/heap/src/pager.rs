//! Has another core take the page faults of a heap that is growing. Zeroing a huge page takes a long time, and on a
//! virtual machine much longer.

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

pub(crate) struct Pager {
    thread: Option<(Sender<usize>, JoinHandle<()>)>,
    /// The first page that has not been asked for.
    next: usize,
    end: usize,
}

impl Pager {
    /// For the huge pages from `start` to `end`, which must stay mapped until this is dropped.
    pub(crate) fn start(start: usize, end: usize) -> Pager {
        let (sender, pages) = channel::<usize>();
        let serve = move || {
            for page in pages {
                // SAFETY: this advice changes no content.
                let _ = unsafe { madvise(page as *mut _, HUGE_PAGE, Advice::LinuxPopulateWrite) };
            }
        };
        let spawn = || std::thread::Builder::new().name("pages".into()).stack_size(64 << 10).spawn(serve).ok();
        Pager { thread: has_another_core().then(spawn).flatten().map(|thread| (sender, thread)), next: start, end }
    }

    /// A large cell may never be written in full, so the pages that it has jumped over are left alone.
    pub(crate) fn heap_has_reached(&mut self, address: usize) {
        self.next = self.next.max(address.next_multiple_of(HUGE_PAGE));
        while self.next + HUGE_PAGE <= self.end && self.next < address + LEAD {
            self.thread.iter().for_each(|(pages, _)| _ = pages.send(self.next));
            self.next += HUGE_PAGE;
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
