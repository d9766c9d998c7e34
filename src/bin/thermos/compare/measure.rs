//! Prepares each load, and times the processes.

use std::ffi::OsString;
use std::io::Write;
use std::io::{self, IsTerminal, Read};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use thermos_loader::Load;

pub const PHASES: [&str; 6] = ["validate", "parse", "bytecode", "jit", "gc", "execute"];

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub struct LoadDetails {
    pub phases: Vec<(&'static str, f64)>,
    pub entry_bytes: u64,
    /// How much longer the run that left the entry took for it.
    pub build_ms: f64,
}

pub struct Column {
    pub name: String,
    /// Ascending.
    pub ms: Vec<f64>,
    pub peak_bytes: u64,
    /// Standard output and exit status were always those of the cold load.
    pub same_output: bool,
    pub load: Option<LoadDetails>,
}

impl Column {
    pub fn median(&self) -> f64 {
        (self.ms[(self.ms.len() - 1) / 2] + self.ms[self.ms.len() / 2]) / 2.0
    }
}

struct Sample {
    output: (Vec<u8>, i32),
    ms: f64,
    peak_bytes: u64,
}

fn sample(command: &mut Command) -> Result<Sample, String> {
    let explain =
        |command: &Command, error: io::Error| format!("cannot run {}: {error}", command.get_program().display());
    let (started, mut output) = (Instant::now(), Vec::new());
    let mut child = command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .map_err(|error| explain(command, error))?;
    child.stdout.take().expect("it is piped").read_to_end(&mut output).map_err(|error| explain(command, error))?;
    let mut status = 0;
    // SAFETY: zeroes are a valid `rusage`, and the process is our child. Only this call gives its peak memory.
    let usage = unsafe {
        let mut usage = std::mem::zeroed::<libc::rusage>();
        libc::wait4(child.id() as i32, &raw mut status, 0, &raw mut usage);
        usage
    };
    Ok(Sample {
        output: (output, status),
        ms: started.elapsed().as_secs_f64() * 1e3,
        peak_bytes: usage.ru_maxrss as u64 * 1024,
    })
}

/// A command for the load that follows `load as usize` earlier runs, and what a run of it reports.
fn prepare(load: Load, program: &[OsString], folder: &Path) -> Result<(Command, LoadDetails), String> {
    let (cache, report) = (folder.join(load.name()), folder.join("report"));
    let mut command = Command::new(std::env::current_exe().map_err(|error| error.to_string())?);
    command
        .arg("--")
        .args(program)
        .env("THERMOS_CACHE_DIR", &cache)
        .env("THERMOS_REPORT", &report)
        .env_remove("THERMOS_CACHE_MAX_AGE");
    let mut build_ms = 0.0;
    for _ in 0..load as usize {
        let plain = sample(command.env("THERMOS_CACHE", "read-only"))?.ms;
        build_ms = (sample(command.env("THERMOS_CACHE", "sync"))?.ms - plain).max(0.0);
    }
    sample(command.env("THERMOS_CACHE", "read-only"))?;
    let report: serde_json::Value =
        std::fs::read(&report).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
    if report["load"] != load.name() && !IS_INTERRUPTED.load(Ordering::Relaxed) {
        return Err(format!(
            "{} does not load {}; run it by itself with --trace-cache to see why",
            program[0].display(),
            load.name()
        ));
    }
    command.env_remove("THERMOS_REPORT");
    let entry_bytes = std::fs::read_dir(&cache)
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|file| file.metadata().ok())
        .map(|file| file.len())
        .sum();
    let phases = PHASES.map(|phase| (phase, report["phases_ms"][phase].as_f64().unwrap_or(0.0))).into();
    Ok((command, LoadDetails { phases, entry_bytes, build_ms }))
}

extern "C" fn note_interrupt(_: i32) {
    IS_INTERRUPTED.store(true, Ordering::Relaxed);
}

/// Shows what comes next, and says whether to go on.
fn progress(step: &str) -> bool {
    if io::stderr().is_terminal() {
        _ = write!(std::io::stderr(), "\r\x1b[K{step}");
    }
    !IS_INTERRUPTED.load(Ordering::Relaxed)
}

/// `None` if the user has interrupted it.
pub fn measure(program: &[OsString], against: &[String], runs: u32) -> Result<Option<Vec<Column>>, String> {
    // SAFETY: the handler only stores to an atomic. Stopping in the loop lets the folder be removed.
    unsafe { libc::signal(libc::SIGINT, note_interrupt as *const () as usize) };
    let folder = tempfile::tempdir().map_err(|error| format!("cannot make a folder: {error}"))?;
    let column =
        |name: &str, load| Column { name: name.into(), ms: Vec::new(), peak_bytes: 0, same_output: true, load };
    let mut columns = Vec::new();
    for load in [Load::Cold, Load::Warm, Load::Hot]
        .into_iter()
        .take_while(|load| progress(&format!("Preparing the {} load", load.name())))
    {
        let (command, details) = prepare(load, program, folder.path())?;
        columns.push((command, column(load.name(), Some(details))));
    }
    for peer in against {
        let mut words = peer.split_whitespace();
        let mut command = Command::new(words.next().ok_or("--against needs a command")?);
        // Once, so that it can fill its own caches.
        sample(command.args(words).args(program))?;
        columns.push((command, column(peer, None)));
    }
    let mut expected = None;
    for _ in (1..=runs).take_while(|round| progress(&format!("Round {round} of {runs}"))) {
        for (command, column) in &mut columns {
            let Sample { output, ms, peak_bytes } = sample(command)?;
            column.same_output &= *expected.get_or_insert_with(|| output.clone()) == output;
            column.ms.insert(column.ms.partition_point(|&shorter| shorter < ms), ms);
            column.peak_bytes = column.peak_bytes.max(peak_bytes);
        }
    }
    Ok(progress("").then(|| columns.into_iter().map(|(_, column)| column).collect()))
}
