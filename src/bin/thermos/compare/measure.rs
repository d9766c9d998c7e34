//! Prepares each load, and times the processes in turns.

use std::ffi::OsString;
use std::fs;
use std::io::Read;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};

use serde_json::Value;
use thermos::commands::progress_bar;
use thermos_loader::Load;

use super::process::{Failure, Sample, catch_interruptions, sample};

pub const PHASES: [&str; 6] = ["validate", "parse", "bytecode", "jit", "gc", "execute"];
const LOADS: [Load; 3] = [Load::Cold, Load::Warm, Load::Hot];
/// Writing a report takes time, so the phases come from this many runs that are not timed.
const REPORTED_RUNS: u32 = 3;
/// How much of standard error is kept, to explain a failure.
const ERROR_BYTES: u64 = 8 << 10;

pub struct LoadDetails {
    pub phases: [f64; PHASES.len()],
    pub entry_bytes: u64,
    /// How much longer the run that left the entry took for it.
    pub build_ms: f64,
}

pub struct Column {
    pub name: String,
    /// In the order of the runs.
    pub ms: Vec<f64>,
    pub peak_bytes: u64,
    /// Standard output and exit status were always those of the first cold run.
    pub same_output: bool,
    pub load: Option<LoadDetails>,
}

pub struct Comparison {
    /// The three loads, and then the peers.
    pub columns: Vec<Column>,
    /// Of the first cold run.
    pub status: ExitStatus,
    pub stderr: String,
}

fn median(values: &[f64]) -> f64 {
    let mut values = values.to_vec();
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}

impl Column {
    pub fn median(&self) -> f64 {
        median(&self.ms)
    }

    pub fn range(&self) -> (f64, f64) {
        self.ms.iter().fold((f64::INFINITY, 0.0), |(least, most), &ms| (ms.min(least), ms.max(most)))
    }
}

fn thermos(program: &[OsString], cache: &Path, mode: &str) -> Result<Command, String> {
    let mut command = Command::new(std::env::current_exe().map_err(|error| error.to_string())?);
    command.arg("--").args(program).env("THERMOS_CACHE_DIR", cache).env("THERMOS_CACHE", mode).stderr(Stdio::null());
    for variable in ["THERMOS_CACHE_MAX_AGE", "THERMOS_CACHE_MAX_SIZE", "THERMOS_REPORT"] {
        command.env_remove(variable);
    }
    Ok(command)
}

/// Runs a load that the cache is ready for, and gives its usual time and the time in each phase.
fn observe(load: Load, program: &[OsString], cache: &Path, runs: u32) -> Result<(f64, [f64; PHASES.len()]), Failure> {
    let (path, mut times, mut reports) = (cache.with_extension("json"), Vec::new(), Vec::<Value>::new());
    for _ in 0..runs.min(REPORTED_RUNS) {
        times.push(sample(thermos(program, cache, "read-only")?.env("THERMOS_REPORT", &path))?.ms);
        reports.push(fs::read(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default());
    }
    if reports.iter().any(|report| report["load"] != load.name()) {
        let (name, load) = (program[0].display(), load.name());
        return Err(format!("{name} does not load {load}; run it by itself with --trace-cache to see why").into());
    }
    let phase =
        |phase| median(&Vec::from_iter(reports.iter().map(|it| it["phases_ms"][phase].as_f64().unwrap_or(0.0))));
    Ok((median(&times), PHASES.map(phase)))
}

/// Copies the entries to a new folder by linking them, and gives their size.
fn keep_entries(from: &Path, to: &Path) -> std::io::Result<u64> {
    std::os::unix::fs::DirBuilderExt::mode(&mut fs::DirBuilder::new(), 0o700).create(to)?;
    let link =
        |file: fs::DirEntry| fs::hard_link(file.path(), to.join(file.file_name())).and(Ok(file.metadata()?.len()));
    fs::read_dir(from).into_iter().flatten().map(|file| link(file?)).sum()
}

/// `peers` are the words of commands, each with a name.
pub fn measure(program: &[OsString], peers: &[(String, Vec<String>)], runs: u32) -> Result<Comparison, Failure> {
    catch_interruptions();
    let in_folder = |error: std::io::Error| format!("cannot use a temporary folder: {error}");
    let folder = tempfile::tempdir().map_err(in_folder)?;
    let (growing, errors) = (folder.path().join("growing"), folder.path().join("stderr"));
    let bar = progress_bar((LOADS.len() + peers.len()) as u64 * (u64::from(runs) + 1));
    let column =
        |name: &str, load| Column { name: name.into(), ms: Vec::new(), peak_bytes: 0, same_output: true, load };

    let mut timed_peers = Vec::new();
    for (name, words) in peers {
        bar.set_message(format!("Preparing {name}"));
        let mut command = Command::new(&words[0]);
        // Once, so that it can fill its own caches.
        sample(command.args(&words[1..]).args(program).stderr(Stdio::null()))?;
        timed_peers.push((command, column(name, None)));
        bar.inc(1);
    }
    bar.set_message("Preparing the cold load");
    let first = sample(thermos(program, &growing, "off")?.stderr(fs::File::create(&errors).map_err(in_folder)?))?;
    let mut stderr = Vec::new();
    fs::File::open(&errors).and_then(|file| file.take(ERROR_BYTES).read_to_end(&mut stderr)).map_err(in_folder)?;
    let stderr = String::from_utf8_lossy(&stderr).into_owned();
    let (mut timed, mut earlier_ms) = (Vec::new(), None);
    for load in LOADS {
        bar.set_message(format!("Preparing the {} load", load.name()));
        let build_ms = match earlier_ms {
            Some(plain_ms) => f64::max(sample(&mut thermos(program, &growing, "sync")?)?.ms - plain_ms, 0.0),
            None => 0.0,
        };
        let cache = folder.path().join(load.name());
        let entry_bytes = keep_entries(&growing, &cache).map_err(in_folder)?;
        let (ms, phases) = observe(load, program, &cache, runs).map_err(|failure| match failure {
            // A program that cannot be loaded has said why.
            Failure::Error(error) if !first.status.success() => {
                format!("{error}\n\nIt ended with {}.\n{}", first.status, stderr.trim_end()).into()
            }
            failure => failure,
        })?;
        earlier_ms = Some(ms);
        let details = LoadDetails { phases, entry_bytes, build_ms };
        timed.push((thermos(program, &cache, "read-only")?, column(load.name(), Some(details))));
        bar.inc(1);
    }
    timed.extend(timed_peers);

    bar.reset_eta();
    for round in 1..=runs {
        bar.set_message(format!("Round {round} of {runs}"));
        for (command, column) in &mut timed {
            let Sample { stdout_hash, status, ms, peak_bytes } = sample(command)?;
            column.same_output &= (stdout_hash, status) == (first.stdout_hash, first.status);
            column.ms.push(ms);
            column.peak_bytes = column.peak_bytes.max(peak_bytes);
            bar.inc(1);
        }
    }
    Ok(Comparison { columns: timed.into_iter().map(|(_, column)| column).collect(), status: first.status, stderr })
}
