//! Catching and sending signals.

use std::io;
use std::os::fd::IntoRawFd;
use std::os::unix::net::UnixStream;
use std::sync::atomic::{AtomicI32, Ordering};

use super::children::checked;
use crate::errors::identify;
use crate::fs::borrow;
use crate::host::{self, Ending, Program};
use crate::support::*;

/// Where the signal handler writes the number of each signal.
static SIGNAL_PIPE: AtomicI32 = AtomicI32::new(-1);

extern "C" fn note_signal(signal: i32) {
    _ = rustix::io::write(borrow(SIGNAL_PIPE.load(Ordering::Relaxed)), &[signal as u8]);
}

fn open_signal_pipe(vm: &mut Vm, _: Value, _: Args) -> JsResult {
    let pair = UnixStream::pair()
        .and_then(|pair| pair.0.set_nonblocking(true).and(pair.1.set_nonblocking(true)).and(Ok(pair)));
    let (reader, writer) = pair.map_err(|error| vm.system_error(error, "socketpair", &[]))?;
    SIGNAL_PIPE.store(writer.into_raw_fd(), Ordering::Relaxed);
    Ok(reader.into_raw_fd().into())
}

/// The handlers that those of the program have replaced, by signal.
#[derive(Default)]
struct Replaced(rustc_hash::FxHashMap<i32, libc::sighandler_t>);

impl External for Replaced {}

/// `catchSignal(number, isWanted)`
fn catch_signal(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let (signal, is_wanted) = (vm.to_int32(args.get(0))?, args.get(1).is_truthy());
    if vm.state::<Program>().is_embedded || is_wanted == vm.state::<Replaced>().0.contains_key(&signal) {
        return DONE;
    }
    let handler = vm.state::<Replaced>().0.remove(&signal).unwrap_or(note_signal as *const () as libc::sighandler_t);
    // SAFETY: the handler is one that was there before, or makes one system call and leaves `errno` alone.
    let before = match unsafe { libc::signal(signal, handler) } {
        libc::SIG_ERR => return Err(vm.system_error(io::Error::last_os_error(), "uv_signal_start", &[])),
        libc::SIG_IGN if signal != libc::SIGPIPE => libc::SIG_DFL,
        before => before,
    };
    vm.state::<Replaced>().0.extend(is_wanted.then_some((signal, before)));
    DONE
}

/// `kill(pid, signal)` gives zero or a negative error number.
fn kill(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let (process, signal) = (vm.to_int32(args.get(0))?, vm.to_int32(args.get(1))?);
    if vm.state::<Program>().is_embedded && signal != 0 && [0, std::process::id() as i32].contains(&process) {
        host::end(vm, Ending::Exit(signal.wrapping_add(128)))
    }
    // SAFETY: the call takes no pointer.
    Ok(checked(unsafe { libc::kill(process, signal) }).unwrap_or_else(|error| -identify(&error).0).into())
}

pub(crate) fn make(vm: &mut Vm) -> JsResult {
    build(vm, |binding| {
        binding
            .export("openSignalPipe", 0, open_signal_pipe)
            .export("catchSignal", 2, catch_signal)
            .export("kill", 2, kill);
    })
}
