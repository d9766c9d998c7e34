//! What signal handlers know of the running program, and the report of one that a signal ends.

use std::ffi::c_void;
use std::sync::OnceLock;

use thermos_vm::Vm;

use crate::run::Process;

/// Those that end a process by default, but for faults, after which nothing can be relied on, and for SIGPIPE.
const DEADLY: [i32; 13] = {
    use libc::*;
    [SIGHUP, SIGINT, SIGQUIT, SIGABRT, SIGUSR1, SIGUSR2, SIGALRM, SIGTERM, SIGXCPU, SIGXFSZ, SIGVTALRM, SIGPROF, SIGPWR]
};

#[derive(Clone, Copy)]
pub(crate) struct Running {
    pub(crate) process: &'static Process,
    pub(crate) vm: *mut Vm,
    process_id: i32,
    pub(crate) thread_id: i32,
}

struct OnOneThread(Running);

// SAFETY: other threads read only its numbers. `running` gives the rest to no thread but the one that stored it.
unsafe impl Sync for OnOneThread {}
// SAFETY: it is in a static, which is never dropped.
unsafe impl Send for OnOneThread {}

static RUNNING: OnceLock<OnOneThread> = OnceLock::new();

fn thread_id() -> i32 {
    // SAFETY: the call has no argument, and cannot fail.
    unsafe { libc::syscall(libc::SYS_gettid) as i32 }
}

/// # Safety
/// The VM must run on this thread, and live until the process ends.
pub(crate) unsafe fn set_running(process: &'static Process, vm: *mut Vm) {
    let (process_id, thread_id) = (std::process::id() as i32, thread_id());
    RUNNING.get_or_init(|| OnOneThread(Running { process, vm, process_id, thread_id }));
}

/// `None` on any thread but the program's, and so in a forked process too.
pub(crate) fn running() -> Option<Running> {
    RUNNING.get().map(|stored| stored.0).filter(|running| running.thread_id == thread_id())
}

pub(crate) type Handler = extern "C" fn(i32, *mut libc::siginfo_t, *mut c_void);

/// Handles a signal, unless the process was started with it ignored.
///
/// # Safety
/// The handler must be sound wherever it interrupts.
pub(crate) unsafe fn handle(signal: i32, handler: Handler) {
    // SAFETY: zeroes are a valid `sigaction`, and the caller answers for the handler.
    unsafe {
        let [mut action, mut before] = [std::mem::zeroed::<libc::sigaction>(); 2];
        (action.sa_sigaction, action.sa_flags) = (handler as usize, libc::SA_SIGINFO | libc::SA_RESTART);
        libc::sigaction(signal, &raw const action, &raw mut before);
        if before.sa_sigaction == libc::SIG_IGN {
            libc::signal(signal, libc::SIG_IGN);
        }
    }
}

pub(crate) fn report_before_dying() {
    // SAFETY: the handler reads plain numbers, and makes only calls that are safe in a handler.
    DEADLY.into_iter().for_each(|signal| unsafe { handle(signal, report_and_die) });
}

extern "C" fn report_and_die(signal: i32, _: *mut libc::siginfo_t, _: *mut c_void) {
    match (running(), RUNNING.get()) {
        (Some(Running { process, vm, .. }), _) => {
            // SAFETY: the VM is alive, and the only thread that changes it is this one.
            let counters = unsafe { (&raw const (*vm).counters).read_volatile() };
            process.report.iter().for_each(|path| _ = process.session.report(counters).write_to(path));
        }
        (None, Some(OnOneThread(owner))) if owner.process_id == std::process::id() as i32 => {
            // SAFETY: the call takes no pointer. It passes the signal on to the program's thread.
            unsafe { libc::syscall(libc::SYS_tgkill, owner.process_id, owner.thread_id, signal) };
            return;
        }
        (None, _) => {}
    }
    // SAFETY: the calls take no pointer. The signal is blocked until the handler returns, and then ends the process.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
}
