//! Runs test262 against the `thermos` command, and compares the failures with a list of known ones.

mod case;
mod run;
mod suite;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;
use std::{fs, io};

use clap::Parser;
use rayon::prelude::*;

use run::{Failure, Runner};
use suite::Suite;

/// Runs test262, and fails on any difference from the list of known failures.
#[derive(Parser)]
struct Options {
    /// A checkout of tc39/test262, or a tar archive of one
    suite: PathBuf,
    /// Run only the tests whose paths below test/ start with one of these
    filters: Vec<String>,
    /// The command to test; by default, the one beside this program
    #[arg(long)]
    thermos: Option<PathBuf>,
    /// Compile each test with thermosc, and run the image
    #[arg(long)]
    from_image: bool,
    /// Run one test in N
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    sample: u32,
    /// Seconds after which a run is stopped
    #[arg(long, default_value_t = 20)]
    timeout: u64,
    /// The list of known failures
    #[arg(long, default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/known-failures.txt"))]
    known: PathBuf,
    /// Rewrite the list's entries for the tests that ran
    #[arg(long)]
    bless: bool,
    /// Show known failures too
    #[arg(long, short)]
    verbose: bool,
    /// Options for thermos, such as `-- --stress gc`
    #[arg(last = true)]
    flags: Vec<String>,
}

fn main() -> ExitCode {
    match run_suite(Options::parse()) {
        Ok(as_expected) => ExitCode::from(u8::from(!as_expected)),
        Err(error) => {
            eprintln!("test262: {error}");
            ExitCode::from(2)
        }
    }
}

fn run_suite(options: Options) -> io::Result<bool> {
    let suite = Suite::open(&options.suite)?;
    let tests: Vec<String> = suite.tests(&options.filters)?.into_iter().step_by(options.sample as usize).collect();
    let runner = Runner {
        suite: &suite,
        thermos: options
            .thermos
            .map_or_else(|| std::env::current_exe().map(|exe| exe.with_file_name("thermos")), Ok)?,
        flags: options.flags,
        from_image: options.from_image,
        timeout: Duration::from_secs(options.timeout),
    };
    let results: Vec<Option<Failure>> = tests.par_iter().map(|test| runner.run(test)).collect::<io::Result<_>>()?;

    let mut known: BTreeSet<String> = fs::read_to_string(&options.known)?.lines().map(String::from).collect();
    let mut differences = 0;
    for (test, failure) in tests.iter().zip(&results) {
        let was_known = if failure.is_some() { !known.insert(test.clone()) } else { known.remove(test) };
        differences += usize::from(was_known != failure.is_some());
        match failure {
            Some(failure) if !was_known || options.verbose => println!("{test}: {failure}"),
            None if was_known => println!("{test}: passes, but is listed as a known failure"),
            _ => {}
        }
    }
    let count = |is_kind: fn(&Failure) -> bool| results.iter().flatten().filter(|&failure| is_kind(failure)).count();
    let failed = count(|_| true);
    println!(
        "{} passed, {failed} failed ({} crashed, {} timed out); {differences} differ from the known failures",
        tests.len() - failed,
        count(|failure| matches!(failure, Failure::Crashed(_))),
        count(|failure| matches!(failure, Failure::TimedOut)),
    );
    if options.bless {
        fs::write(&options.known, known.iter().flat_map(|test| [test, "\n"]).collect::<String>())?;
    }
    Ok(options.bless || differences == 0)
}
