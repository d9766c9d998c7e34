//! Times one process, and stops when the user asks.

use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Read};
use std::os::fd::AsRawFd;
use std::os::unix::process::ExitStatusExt;
use std::process::{ChildStdout, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};
use std::time::Instant;

pub enum Failure {
    /// By this signal.
    Interrupted(i32),
    Error(String),
}

impl From<String> for Failure {
    fn from(error: String) -> Failure {
        Failure::Error(error)
    }
}

pub struct Sample {
    /// The output itself would count towards the memory of each process that is started later.
    pub stdout_hash: u64,
    pub status: ExitStatus,
    pub ms: f64,
    pub peak_bytes: u64,
}

static INTERRUPTION: AtomicI32 = AtomicI32::new(0);
/// The process group that is being timed, or zero.
static GROUP: AtomicI32 = AtomicI32::new(0);

fn end_group_if_interrupted() {
    let group = GROUP.load(SeqCst);
    if group != 0 && INTERRUPTION.load(SeqCst) != 0 {
        // SAFETY: the call takes no pointer, and the group is that of our own child.
        unsafe { libc::kill(-group, libc::SIGKILL) };
    }
}

extern "C" fn interrupt(signal: i32) {
    INTERRUPTION.store(signal, SeqCst);
    end_group_if_interrupted();
}

/// From here on these signals make [`sample`] fail, so that its callers can tidy up.
pub fn catch_interruptions() {
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGQUIT] {
        // SAFETY: the handler uses only atomics and `kill`. A signal that was ignored, as under `nohup`, stays so.
        unsafe {
            if libc::signal(signal, interrupt as *const () as usize) == libc::SIG_IGN {
                libc::signal(signal, libc::SIG_IGN);
            }
        }
    }
}

/// Reads to the end, or until the user interrupts: a process that has left its group may keep the pipe open.
fn hash_output(mut pipe: ChildStdout) -> io::Result<u64> {
    const PATIENCE_MS: i32 = 100;
    let (mut hasher, mut buffer) = (DefaultHasher::new(), [0; 64 << 10]);
    while INTERRUPTION.load(SeqCst) == 0 {
        let mut readable = libc::pollfd { fd: pipe.as_raw_fd(), events: libc::POLLIN, revents: 0 };
        // SAFETY: the pointer is to one `pollfd`.
        if unsafe { libc::poll(&raw mut readable, 1, PATIENCE_MS) } > 0 {
            match pipe.read(&mut buffer)? {
                0 => break,
                count => hasher.write(&buffer[..count]),
            }
        }
    }
    Ok(hasher.finish())
}

/// The process gets no input, and a group of its own, so that what it starts can be ended with it.
pub fn sample(command: &mut Command) -> Result<Sample, Failure> {
    let name = command.get_program().to_owned();
    let explain = |error: io::Error| format!("cannot run {}: {error}", name.display());
    std::os::unix::process::CommandExt::process_group(command, 0).stdin(Stdio::null()).stdout(Stdio::piped());
    let (started, mut status) = (Instant::now(), 0);
    let mut child = command.spawn().map_err(explain)?;
    GROUP.store(child.id() as i32, SeqCst);
    end_group_if_interrupted();
    let read = hash_output(child.stdout.take().expect("it is piped"));
    // SAFETY: zeroes are a valid `rusage`, and the process is our child. Only this call gives its peak memory.
    let usage = unsafe {
        let mut usage = std::mem::zeroed::<libc::rusage>();
        libc::wait4(child.id() as i32, &raw mut status, 0, &raw mut usage);
        usage
    };
    let ms = started.elapsed().as_secs_f64() * 1e3;
    GROUP.store(0, SeqCst);
    let stdout_hash = read.map_err(explain)?;
    match INTERRUPTION.load(SeqCst) {
        0 => Ok(Sample {
            stdout_hash,
            status: ExitStatus::from_raw(status),
            ms,
            peak_bytes: usage.ru_maxrss as u64 * 1024,
        }),
        signal => Err(Failure::Interrupted(signal)),
    }
}
