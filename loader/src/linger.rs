//! Leaves entries for a program that lives long, since SIGKILL may end it.
//!
//! Machine code has no polls, and a program may never turn its event loop. So a timer interrupts it, and the handler
//! acts only where the engine is at rest: in generated code, or in a system call that waits. Anywhere else it tries
//! again a moment later.

use std::ffi::c_void;
use std::ops::Range;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use crate::builder::{Moment, leave_entry};
use crate::run::with_private_umask;
use crate::signals::{Running, handle, running};

/// The age at which a program that waits leaves an entry, and that at which a busy one does.
const WAITING: Duration = Duration::from_secs(1);
const BUSY: Duration = Duration::from_secs(3);
/// After that it is looked at again each time that its age has doubled, but at least this often.
const LONGEST_PAUSE: Duration = Duration::from_secs(600);
const RETRY: Duration = Duration::from_millis(5);
const SYSCALL: [u8; 2] = [0x0f, 0x05];

struct Timer {
    id: usize,
    started: Instant,
    /// The code of this executable and of its libraries. Any other code is generated.
    linked: Vec<Range<usize>>,
}

static TIMER: OnceLock<Timer> = OnceLock::new();

fn linked_code() -> Vec<Range<usize>> {
    extern "C" fn add(object: *mut libc::dl_phdr_info, _: usize, ranges: *mut c_void) -> i32 {
        // SAFETY: the C library passes a valid description, and the vector that it was given.
        let (object, ranges) = unsafe { (&*object, &mut *ranges.cast::<Vec<Range<usize>>>()) };
        // SAFETY: the description has that many headers.
        let headers = unsafe { std::slice::from_raw_parts(object.dlpi_phdr, object.dlpi_phnum.into()) };
        for header in headers.iter().filter(|header| header.p_type == libc::PT_LOAD) {
            let start = object.dlpi_addr.wrapping_add(header.p_vaddr) as usize;
            ranges.push(start..start + header.p_memsz as usize);
        }
        0
    }
    let mut ranges = Vec::new();
    // SAFETY: the callback gets the vector, as it expects.
    unsafe { libc::dl_iterate_phdr(Some(add), (&raw mut ranges).cast()) };
    ranges
}

pub(crate) fn start_timer() {
    let Some(Running { thread_id, .. }) = running() else { return };
    let mut id = std::ptr::null_mut();
    // SAFETY: zeroes are a valid `sigevent`. The handler does nothing where it would be unsound: see `interrupted`.
    let is_made = unsafe {
        let mut event = std::mem::zeroed::<libc::sigevent>();
        (event.sigev_notify, event.sigev_notify_thread_id) = (libc::SIGEV_THREAD_ID, thread_id);
        // Programs cannot name a real-time signal, and valgrind keeps the last for itself.
        event.sigev_signo = libc::SIGRTMAX() - 1;
        handle(event.sigev_signo, tick);
        libc::timer_create(libc::CLOCK_MONOTONIC, &raw mut event, &raw mut id) == 0
    };
    if is_made {
        TIMER.get_or_init(|| Timer { id: id as usize, started: Instant::now(), linked: linked_code() }).set(WAITING);
    }
}

#[derive(PartialEq)]
enum Activity {
    Generated,
    Waiting,
    /// It may be halfway through a change to anything, the allocator included.
    Engine,
}

impl Timer {
    fn set(&self, pause: Duration) {
        let it_value = libc::timespec { tv_sec: pause.as_secs() as i64, tv_nsec: pause.subsec_nanos().into() };
        let once = libc::itimerspec { it_value, it_interval: libc::timespec { tv_sec: 0, tv_nsec: 0 } };
        // SAFETY: the timer exists, and the call reads one `itimerspec`.
        unsafe { libc::timer_settime(self.id as libc::timer_t, 0, &raw const once, std::ptr::null_mut()) };
    }

    fn interrupted(&self, registers: &[i64]) -> Activity {
        let [address, result, argument] =
            [libc::REG_RIP, libc::REG_RAX, libc::REG_RDI].map(|at| registers[at as usize]);
        let address = address as usize;
        let Some(code) = self.linked.iter().find(|code| code.contains(&address)) else { return Activity::Generated };
        let is_syscall = |at: usize| {
            // SAFETY: both bytes are in a segment that is mapped and readable.
            code.start <= at && at + SYSCALL.len() <= code.end && unsafe { *(at as *const [u8; 2]) } == SYSCALL
        };
        // A poll or a sleep has failed with EINTR. A read is about to start again, and the engine itself reads files.
        let was_waiting = is_syscall(address - SYSCALL.len()) && result == -i64::from(libc::EINTR);
        let is_reading = is_syscall(address) && result == libc::SYS_read && !is_regular_file(argument as i32);
        if was_waiting || is_reading { Activity::Waiting } else { Activity::Engine }
    }
}

fn is_regular_file(descriptor: i32) -> bool {
    // SAFETY: zeroes are a valid `stat`, which the call fills.
    unsafe {
        let mut status = std::mem::zeroed::<libc::stat>();
        libc::fstat(descriptor, &raw mut status) == 0 && status.st_mode & libc::S_IFMT == libc::S_IFREG
    }
}

extern "C" fn tick(_: i32, _: *mut libc::siginfo_t, context: *mut c_void) {
    let Some((timer, Running { process, vm, .. })) = TIMER.get().zip(running()) else { return };
    // SAFETY: the kernel passes the context of the interrupted code, and `errno` is this thread's.
    let (registers, errno) =
        unsafe { (&(*context.cast::<libc::ucontext_t>()).uc_mcontext.gregs, *libc::__errno_location()) };
    let (activity, age) = (timer.interrupted(registers), timer.started.elapsed());
    if activity == Activity::Waiting || activity == Activity::Generated && age >= BUSY {
        // SAFETY: the engine is as it would be for a call from the program, and this process only reads the VM.
        let vm = unsafe { &mut *vm };
        with_private_umask(|| leave_entry(vm, &process.session, Moment::WhileRunning));
        timer.set(age.clamp(WAITING, LONGEST_PAUSE));
    } else {
        timer.set(if age < BUSY { WAITING / 4 } else { RETRY });
    }
    // SAFETY: as above.
    unsafe { *libc::__errno_location() = errno };
}
