//! Address space that is reserved at once, and backed by zeroed pages as it is touched.

use std::io;

use rustix::mm::{self, Advice, MapFlags, ProtFlags};

pub struct Region {
    start: usize,
    size: usize,
}

impl Region {
    pub fn reserve(size: usize) -> io::Result<Region> {
        let flags = MapFlags::PRIVATE | MapFlags::NORESERVE;
        // SAFETY: a new anonymous mapping overlaps nothing.
        let start =
            unsafe { mm::mmap_anonymous(std::ptr::null_mut(), size, ProtFlags::READ | ProtFlags::WRITE, flags) }?;
        Ok(Region { start: start as usize, size })
    }

    #[inline(always)]
    pub fn start(&self) -> usize {
        self.start
    }

    pub fn end(&self) -> usize {
        self.start + self.size
    }

    pub fn forbid_page(&self, address: usize) -> io::Result<()> {
        assert!(self.start <= address && address < self.end());
        // SAFETY: the page is ours, and taking access away cannot corrupt it.
        Ok(unsafe { mm::mprotect(address as *mut _, 1, mm::MprotectFlags::empty()) }?)
    }

    /// Asks for huge pages, which a kernel without them ignores.
    pub fn prefer_huge_pages(&self, start: usize, end: usize) {
        assert!(self.start <= start && end <= self.end());
        // SAFETY: this advice changes no content.
        let _ = unsafe { mm::madvise(start as *mut _, end.saturating_sub(start), Advice::LinuxHugepage) };
    }

    /// Gives pages back, and says whether they now read as zero.
    ///
    /// # Safety
    /// Nothing may need their content.
    pub unsafe fn release(&self, start: usize, size: usize) -> bool {
        assert!(self.start <= start && start + size <= self.end());
        // SAFETY: the caller's promise.
        unsafe { mm::madvise(start as *mut _, size, Advice::LinuxDontNeed) }.is_ok()
    }
}

impl Drop for Region {
    fn drop(&mut self) {
        // SAFETY: the mapping is ours, and its owner is gone.
        let _ = unsafe { mm::munmap(self.start as *mut _, self.size) };
    }
}
