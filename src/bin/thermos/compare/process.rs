//! Times one process, and stops when the user asks.

use std::io::{self, Read};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus, Stdio};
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
    pub stdout: Vec<u8>,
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

/// The process gets no input, and a group of its own, so that what it starts can be ended with it.
pub fn sample(command: &mut Command) -> Result<Sample, Failure> {
    let name = command.get_program().to_owned();
    let explain = |error: io::Error| format!("cannot run {}: {error}", name.display());
    std::os::unix::process::CommandExt::process_group(command, 0).stdin(Stdio::null()).stdout(Stdio::piped());
    let (started, mut stdout, mut status) = (Instant::now(), Vec::new(), 0);
    let mut child = command.spawn().map_err(explain)?;
    GROUP.store(child.id() as i32, SeqCst);
    end_group_if_interrupted();
    let read = child.stdout.take().expect("it is piped").read_to_end(&mut stdout);
    // SAFETY: zeroes are a valid `rusage`, and the process is our child. Only this call gives its peak memory.
    let usage = unsafe {
        let mut usage = std::mem::zeroed::<libc::rusage>();
        libc::wait4(child.id() as i32, &raw mut status, 0, &raw mut usage);
        usage
    };
    let ms = started.elapsed().as_secs_f64() * 1e3;
    GROUP.store(0, SeqCst);
    read.map_err(explain)?;
    match INTERRUPTION.load(SeqCst) {
        0 => Ok(Sample { stdout, status: ExitStatus::from_raw(status), ms, peak_bytes: usage.ru_maxrss as u64 * 1024 }),
        signal => Err(Failure::Interrupted(signal)),
    }
}
