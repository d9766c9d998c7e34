//! The process that builds an entry while nobody waits.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use crate::builder::Moment;

const LAST_SIGNAL: i32 = 64;
/// A builder is stuck if it has had less processor time than this in a period of so many seconds.
const LEAST_WORK_MS: i64 = 5;
const WATCH_SECONDS: u32 = 10;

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
    // SAFETY: `fork` hands over the allocator, and any other lock that a lost thread held only makes the child
    // wait. It never returns, so nothing uses the descriptors that it closes. Nor does a parent at exit.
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

/// Ends this process if it gets stuck, since it would keep every later builder of its folder waiting. Another thread
/// may have held a lock at the fork.
pub(crate) fn give_up_when_stuck() {
    static WORK_DONE: AtomicI64 = AtomicI64::new(-LEAST_WORK_MS);
    extern "C" fn watch(_: i32) {
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: the pointer is to a `timespec`, and all three calls are allowed in a handler.
        unsafe {
            libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &raw mut time);
            let done = time.tv_sec * 1000 + time.tv_nsec / 1_000_000;
            if done - WORK_DONE.swap(done, Relaxed) < LEAST_WORK_MS {
                libc::_exit(1);
            }
            libc::alarm(WATCH_SECONDS);
        }
    }
    // SAFETY: the handler uses only an atomic, and calls that are allowed in one.
    unsafe { libc::signal(libc::SIGALRM, watch as *const () as usize) };
    watch(0);
}

#[test]
fn a_process_that_is_stuck_gives_up() {
    let mut status = 0;
    // SAFETY: the child makes only calls that are allowed after a fork, and never returns.
    unsafe {
        let child = libc::fork();
        if child == 0 {
            give_up_when_stuck();
            (0..3).for_each(|_| _ = libc::pause());
            libc::_exit(0);
        }
        libc::waitpid(child, &raw mut status, 0);
    }
    assert!(libc::WIFEXITED(status) && libc::WEXITSTATUS(status) == 1);
}
