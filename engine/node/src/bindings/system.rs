//! Child processes, signals and the terminal.

use std::io;
use std::os::fd::{AsRawFd, IntoRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicI32, Ordering};

use rustix::termios::{self, OptionalActions, Termios};

use crate::errors::identify;
use crate::fs::borrow;
use crate::host::{self, Ending, Program};
use crate::support::*;

fn checked(result: i32) -> io::Result<i32> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}

/// The descriptor that the child gets, and the parent's end if it is a pipe.
fn connect(wanted: Value, count: usize) -> io::Result<(OwnedFd, Option<OwnedFd>)> {
    let (child, parent): (OwnedFd, _) = match wanted.as_int() {
        Some(descriptor) => (borrow(descriptor).try_clone_to_owned()?, None),
        None if wanted.is_truthy() => {
            let (child, parent) = UnixStream::pair()?;
            parent.set_nonblocking(true)?;
            (child.into(), Some(parent.into()))
        }
        None => (std::fs::File::options().read(true).write(true).open("/dev/null")?.into(), None),
    };
    // It goes above the numbers that the child's will have, so that moving one overwrites no other.
    Ok((rustix::io::fcntl_dupfd_cloexec(child, count as i32)?, parent))
}

/// `spawn(file, argv, environment, directory, stdio, isDetached, uid, gid)`. In `stdio`, a number is a descriptor to share, true
/// asks for a pipe, and false for nothing. It gives the process's number and the pipes, or a negative error number.
fn spawn(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let mut command = std::process::Command::new(vm.to_rust_string(args.get(0))?);
    let (arguments, environment, stdio) =
        (vm.string_list(args.get(1))?, vm.string_list(args.get(2))?, vm.list_from_array_like(args.get(4))?);
    command.arg0(arguments.first().map_or("", String::as_str)).args(arguments.iter().skip(1));
    command.env_clear().envs(environment.iter().filter_map(|entry| entry.split_once('=')));
    if args.get(3).is_truthy() {
        command.current_dir(vm.to_rust_string(args.get(3))?);
    }
    args.get(6).as_int().inspect(|&user| _ = command.uid(user as u32));
    args.get(7).as_int().inspect(|&group| _ = command.gid(group as u32));
    let is_detached = args.get(5).is_truthy();
    let started =
        stdio.iter().map(|&wanted| connect(wanted, stdio.len())).collect::<io::Result<Vec<_>>>().and_then(|ends| {
            let sources: Vec<i32> = ends.iter().map(|end| end.0.as_raw_fd()).collect();
            // SAFETY: the closure makes only calls that are safe after a fork.
            unsafe {
                command.pre_exec(move || {
                    if is_detached {
                        libc::setsid();
                    }
                    sources
                        .iter()
                        .zip(0..)
                        .try_for_each(|(&source, target)| checked(libc::dup2(source, target)).map(drop))
                })
            };
            let id = Value::from(command.spawn()?.id());
            let pipes = ends.into_iter().map(|end| end.1.map_or(Value::NULL, |pipe| pipe.into_raw_fd().into()));
            Ok(std::iter::once(id).chain(pipes).collect::<Vec<_>>())
        });
    Ok(started.map_or_else(|error| (-identify(&error).0).into(), |numbers| vm.new_array(&numbers).into()))
}

/// `reap(pid)` gives the exit code and the signal of a child that has ended.
fn reap(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let child = rustix::process::Pid::from_raw(vm.to_int32(args.get(0))?.max(1));
    let Ok(Some((_, status))) = rustix::process::waitpid(child, rustix::process::WaitOptions::NOHANG) else {
        return DONE;
    };
    crate::modules::note_contact(vm);
    let pair =
        [status.exit_status(), status.terminating_signal()].map(|number| number.map_or(Value::NULL, Value::from));
    Ok(vm.new_array(&pair).into())
}

/// `poll(readers, writers, milliseconds)` waits until one of the descriptors is ready.
fn poll(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let mut watched = Vec::new();
    for (list, events) in [(args.get(0), libc::POLLIN), (args.get(1), libc::POLLOUT)] {
        let descriptors = vm.list_from_array_like(list)?;
        watched.extend(descriptors.iter().filter_map(|fd| Some(libc::pollfd { fd: fd.as_int()?, events, revents: 0 })));
    }
    let timeout = vm.to_int32(args.get(2))?;
    // SAFETY: the pointer and the length are those of the vector.
    unsafe { libc::poll(watched.as_mut_ptr(), watched.len() as libc::nfds_t, timeout) };
    DONE
}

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

/// The terminal that was put in raw mode, and its settings before that.
static COOKED: OnceLock<(i32, Termios)> = OnceLock::new();

pub(crate) fn restore_terminal() {
    COOKED
        .get()
        .map(|(descriptor, settings)| termios::tcsetattr(borrow(*descriptor), OptionalActions::Drain, settings));
}

fn set_raw_mode(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let descriptor = vm.to_int32(args.get(0))?;
    let changed = termios::tcgetattr(borrow(descriptor)).and_then(|current| {
        let mut settings = COOKED.get_or_init(|| (descriptor, current)).1.clone();
        if args.get(1).is_truthy() {
            // Node still turns a line feed into a new line.
            let output = settings.output_modes;
            settings.make_raw();
            settings.output_modes = output;
        }
        termios::tcsetattr(borrow(descriptor), OptionalActions::Drain, &settings)
    });
    changed.map_err(|error| vm.system_error(error, "setRawMode", &[])).and(DONE)
}

fn usage(vm: &mut Vm, _: Value, _: Args) -> JsResult {
    // SAFETY: zeroes are a valid `rusage`, which the call fills.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage
    };
    let [user, system] =
        [usage.ru_utime, usage.ru_stime].map(|time| Value::from(time.tv_sec * 1_000_000 + time.tv_usec));
    Ok(vm.record(&[("userCPUTime", user), ("systemCPUTime", system), ("maxRSS", usage.ru_maxrss.into())]).into())
}

pub(crate) fn make(vm: &mut Vm) -> JsResult {
    build(vm, |binding| {
        binding
            .export("spawn", 8, spawn)
            .export("reap", 1, reap)
            .export("poll", 3, poll)
            .export("openSignalPipe", 0, open_signal_pipe)
            .export("catchSignal", 2, catch_signal)
            .export("setRawMode", 2, set_raw_mode)
            .export("usage", 0, usage)
            .export("watchProcess", 1, |vm, _, args| {
                let child = vm.to_int32(args.get(0))?;
                // SAFETY: the call takes no pointer.
                let watcher = checked(unsafe { libc::syscall(libc::SYS_pidfd_open, child, 0) } as i32);
                watcher.map(Value::from).map_err(|error| vm.system_error(error, "pidfd_open", &[]))
            })
            .export("kill", 2, kill)
            .export("takeOver", 1, |vm, _, args| {
                // An inherited descriptor must not block the loop, nor pass to this process's own children.
                let descriptor = borrow(vm.to_int32(args.get(0))?);
                let flagged = rustix::io::fcntl_setfd(descriptor, rustix::io::FdFlags::CLOEXEC);
                flagged
                    .and(rustix::io::ioctl_fionbio(descriptor, true))
                    .map_err(|error| vm.system_error(error, "open", &[]))
                    .and(DONE)
            })
            .export("endWriting", 1, |vm, _, args| {
                let socket = vm.to_int32(args.get(0))?;
                // SAFETY: the call takes no pointer.
                Ok(unsafe { libc::shutdown(socket, libc::SHUT_WR) }.into())
            })
            .export("windowSize", 1, |vm, _, args| {
                let size = termios::tcgetwinsize(borrow(vm.to_int32(args.get(0))?));
                Ok(size.map_or(Value::UNDEFINED, |size| {
                    vm.new_array(&[size.ws_col, size.ws_row].map(|count| i32::from(count).into())).into()
                }))
            });
    })
}
