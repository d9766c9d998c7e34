//! Starting child processes, and waiting for them and their pipes.

use std::io;
use std::os::fd::{AsRawFd, IntoRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;

use crate::errors::identify;
use crate::fs::borrow;
use crate::support::*;

pub(super) fn checked(result: i32) -> io::Result<i32> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}

/// The descriptor that the child gets, and the parent's end if it is a pipe.
fn connect(wanted: Value, is_standard: bool, count: usize) -> io::Result<(OwnedFd, Option<OwnedFd>)> {
    let (child, parent): (OwnedFd, _) = match wanted.as_int() {
        Some(descriptor) => {
            // Few programs expect a standard stream that does not block. This process's own pipes poll before a read.
            _ = is_standard.then(|| rustix::io::ioctl_fionbio(borrow(descriptor), false));
            (borrow(descriptor).try_clone_to_owned()?, None)
        }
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
    let started = stdio
        .iter()
        .enumerate()
        .map(|(index, &wanted)| connect(wanted, index < 3, stdio.len()))
        .collect::<io::Result<Vec<_>>>()
        .and_then(|ends| {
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

pub(crate) fn make(vm: &mut Vm) -> JsResult {
    build(vm, |binding| {
        binding
            .export("spawn", 8, spawn)
            .export("reap", 1, reap)
            .export("poll", 3, poll)
            .export("watchProcess", 1, |vm, _, args| {
                let child = vm.to_int32(args.get(0))?;
                // SAFETY: the call takes no pointer.
                let watcher = checked(unsafe { libc::syscall(libc::SYS_pidfd_open, child, 0) } as i32);
                watcher.map(Value::from).map_err(|error| vm.system_error(error, "pidfd_open", &[]))
            })
            .export("imageForFork", 0, |vm, _, _| {
                if vm.state::<crate::host::Program>().is_embedded {
                    return Err(vm.type_error("In an embedded runtime, fork() needs the option execPath"));
                }
                vm.state::<crate::host::Program>()
                    .image
                    .clone()
                    .map_or(DONE, |image| Ok(vm.string(&image.to_string_lossy())))
            })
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
            });
    })
}
