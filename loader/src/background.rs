//! The process that builds an entry while nobody waits.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;

use crate::builder::Moment;

const LAST_SIGNAL: i32 = 64;

/// Puts `/dev/null` in place of the standard descriptors up to `last_standard`, and closes all others but `keep`.
///
/// # Safety
/// Nothing may use those descriptors afterwards.
unsafe fn close_descriptors(keep: &File, last_standard: i32) {
    let keep = keep.as_raw_fd();
    // SAFETY: the caller's promise. The path is a C string.
    unsafe {
        let null = libc::open(c"/dev/null".as_ptr(), libc::O_RDWR);
        for standard in (0..=last_standard).filter(|&standard| standard != keep) {
            _ = if null < 0 { libc::close(standard) } else { libc::dup2(null, standard) };
        }
        for (first, last) in [(3, keep - 1), (keep.max(2) + 1, i32::MAX)].into_iter().filter(|range| range.0 <= range.1)
        {
            libc::syscall(libc::SYS_close_range, first, last, 0);
        }
    }
}

/// Runs `work` in a copy of this process that has the lowest priority, and no descriptor but `keep`.
pub(crate) fn in_background(keep: &File, moment: Moment, is_traced: bool, work: impl FnOnce()) -> io::Result<()> {
    // SAFETY: the child has only this thread, and takes no lock that another could hold but the allocator's, which
    // `fork` hands over. It never returns, so nothing uses the descriptors that it closes. Nor does a parent at exit.
    unsafe {
        if moment == Moment::AtExit {
            // Else the reader of a pipe would wait until the child has had a turn on a core.
            close_descriptors(keep, if is_traced { 1 } else { 2 });
        }
        match libc::fork() {
            -1 => return Err(io::Error::last_os_error()),
            0 => {}
            child => {
                if moment == Moment::WhileRunning {
                    libc::waitpid(child, std::ptr::null_mut(), 0);
                }
                return Ok(());
            }
        }
        libc::setsid();
        close_descriptors(keep, 2);
        // A program that goes on must not be left with a child that it did not start.
        if moment == Moment::WhileRunning && libc::fork() != 0 {
            libc::_exit(0);
        }
        libc::setpriority(libc::PRIO_PROCESS, 0, 19);
        // Where the kernel shares time between sessions first, the new one has a priority of its own.
        let _ = std::fs::write("/proc/self/autogroup", "19");
        libc::sched_setscheduler(0, libc::SCHED_IDLE, &std::mem::zeroed());
        (1..=LAST_SIGNAL).for_each(|signal| _ = libc::signal(signal, libc::SIG_DFL));
        let _ = std::env::set_current_dir("/");
        // A panic must not unwind into the copy of the program.
        let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
        libc::_exit(0)
    }
}
