//! `thermosc`: builds an image.

use std::collections::BTreeSet;
use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::Instant;

use clap::{Parser, ValueEnum};
use thermos::megabytes;
use thermos_cache_format::{Profile, Resolved, write_atomically};
use thermos_compiler::paths::Base;
use thermos_compiler::{Build, Built, Cpu, Input, Purpose};
use thermos_loader::{CacheMode, Format, Run, Settings};

#[derive(Clone, Copy, ValueEnum)]
enum CpuLevel {
    Baseline,
    V3,
    Native,
}

/// Builds an image of a JavaScript program, which `thermos` runs with no parsing and no warm-up.
#[derive(Parser)]
#[command(
    name = "thermosc",
    version,
    after_help = "Example:\n  thermosc cli.js -o cli.thc --train -- typical arguments\n  thermos cli.thc other arguments"
)]
struct Arguments {
    /// The program's first module
    entry: PathBuf,
    /// Where to write the image; by default, ENTRY with the ending .thc, or with none for --exe
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Run the program once with ARGS, and compile what that run showed
    #[arg(long)]
    train: bool,
    /// Compile from a profile that `thermos --record-profile` wrote; several are merged
    #[arg(long, value_name = "F")]
    profile: Vec<PathBuf>,
    /// Read ENTRY as a classic script
    #[arg(long, conflicts_with = "module")]
    script: bool,
    /// Read ENTRY as an ES module
    #[arg(long)]
    module: bool,
    /// Also take in these modules, which the program loads by computed names
    #[arg(long, value_name = "GLOB")]
    embed: Vec<String>,
    /// Write one executable: the loader with the image in it
    #[arg(long)]
    exe: bool,
    /// Also write the machine code as an ELF object, with a symbol for each function
    #[arg(long, value_name = "F")]
    emit_object: Option<PathBuf>,
    /// The x86-64 features that the code may use
    #[arg(long, default_value = "v3")]
    cpu: CpuLevel,
    /// List the files read, for Make, Ninja and other build tools
    #[arg(long, value_name = "F")]
    depfile: Option<PathBuf>,
    /// Be the training run, and write its profile here
    #[arg(long, hide = true)]
    training_run: Option<PathBuf>,
    /// The arguments of the training run
    #[arg(last = true, requires = "train", value_name = "ARGS")]
    arguments: Vec<String>,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let outcome = if arguments.training_run.is_some() { be_training_run(arguments) } else { compile(&arguments) };
    outcome.map_or_else(|error| (thermos_vm::tell!("thermosc: {error}"), ExitCode::FAILURE).1, |()| ExitCode::SUCCESS)
}

impl Arguments {
    fn format(&self) -> Option<Format> {
        self.script.then_some(Format::Script).or(self.module.then_some(Format::Module))
    }
}

fn be_training_run(arguments: Arguments) -> Result<(), String> {
    let settings = Settings { mode: CacheMode::Off, report: None, ..Settings::from_environment()? };
    let input = thermos_loader::Input::File(arguments.entry.clone(), arguments.format());
    let run = Run {
        record_profile: arguments.training_run,
        is_training: true,
        ..Run::new(input, arguments.arguments, settings)
    };
    Err(thermos_loader::run(run))
}

fn about(path: &Path) -> impl Fn(std::io::Error) -> String {
    move |error| format!("{}: {error}", path.display())
}

fn read_profile(path: &Path) -> Result<Profile, String> {
    Profile::from_bytes(&std::fs::read(path).map_err(about(path))?)
        .map_err(|error| format!("{}: {error}", path.display()))
}

/// In a process of its own, which the program is free to end.
fn train() -> Result<Profile, String> {
    let failed = |error| format!("cannot start the training run: {error}");
    let (folder, this) = (tempfile::tempdir().map_err(failed)?, std::env::current_exe().map_err(failed)?);
    let path = folder.path().join("profile");
    let status = Command::new(this)
        .arg("--training-run")
        .arg(&path)
        .args(std::env::args_os().skip(1))
        .status()
        .map_err(failed)?;
    if path.exists() { read_profile(&path) } else { Err(format!("the training run failed ({status})")) }
}

fn embedded(patterns: &[String]) -> Result<Vec<PathBuf>, String> {
    let mut files = Vec::new();
    for pattern in patterns {
        let (before, matches) =
            (files.len(), glob::glob(pattern).map_err(|error| format!("--embed {pattern}: {error}"))?);
        files.extend(matches.flatten().filter(|path| path.is_file()));
        if files.len() == before {
            return Err(format!("--embed {pattern} matches no file"));
        }
    }
    Ok(files)
}

fn show_progress(done: usize, total: usize) {
    if done == total {
        _ = write!(std::io::stderr(), "\r\x1b[K");
    } else if done.is_multiple_of(16) {
        _ = write!(std::io::stderr(), "\rCompiling {done} of {total}");
    }
}

fn compile(arguments: &Arguments) -> Result<(), String> {
    let (started, output) = (
        Instant::now(),
        arguments
            .output
            .clone()
            .unwrap_or_else(|| arguments.entry.with_extension(if arguments.exe { "" } else { "thc" })),
    );
    let folder =
        std::path::absolute(&output).and_then(|path| path.with_file_name("").canonicalize()).map_err(about(&output))?;
    if std::fs::File::open(&arguments.entry).is_ok_and(|file| thermos_cache_format::is_image(&file)) {
        return Err(format!("{} is an image already; ENTRY is a script", arguments.entry.display()));
    }
    let mut profiles = arguments.profile.iter().map(|path| read_profile(path)).collect::<Result<Vec<_>, _>>()?;
    let embedded = embedded(&arguments.embed)?;
    if arguments.train {
        profiles.push(train()?);
    }
    let (Built { image, object, summary }, read) = thermos_compiler::with_vm(|vm| {
        let (graph, mut read) =
            thermos_compiler::discover(vm, (&arguments.entry, arguments.format()), &embedded, &profiles)?;
        read.extend(arguments.profile.iter().filter_map(|path| path.canonicalize().ok()));
        let mut outputs =
            [Some(&output), arguments.emit_object.as_ref(), arguments.depfile.as_ref()].into_iter().flatten();
        if let Some(path) = outputs.find(|path| path.canonicalize().is_ok_and(|path| read.contains(&path))) {
            return Err(format!("{} is one of the inputs; choose another name for the output", path.display()));
        }
        let base = Base(Some(folder));
        let resolved = graph.resolved.into_iter().map(|((directory, specifier, is_import), answer)| {
            let [directory, path] = [&directory, &answer.path].map(|path| base.store(path).into_owned());
            Resolved { directory, specifier, is_import, path, format: answer.format as u8, consulted: Vec::new() }
        });
        let input = Input { files: graph.files, resolved: resolved.collect(), consulted: Vec::new(), profiles };
        let cpu = Some([Cpu::BASELINE, Cpu::V3, Cpu::native()][arguments.cpu as usize]);
        let progress = if std::io::stderr().is_terminal() { show_progress } else { |_, _| {} };
        let build = Build {
            purpose: Purpose::Ship(base),
            cpu,
            wants_object: arguments.emit_object.is_some(),
            progress: &progress,
        };
        Ok((thermos_compiler::build(vm, input, build)?, read))
    })?;
    let depfile = arguments.depfile.as_ref().map(|path| (path, depfile(&output, &read).into_bytes()));
    let (image, mode) = if arguments.exe { (thermos::executable::pack(&image)?, 0o777) } else { (image, 0o666) };
    let size = megabytes(image.len() as u64);
    for (path, bytes) in [arguments.emit_object.as_ref().zip(object), depfile].into_iter().flatten() {
        write_atomically(path, &bytes, 0o666).map_err(about(path))?;
    }
    write_atomically(&output, &image, mode).map_err(about(&output))?;
    thermos_vm::tell!(
        "{}: {size} in {:.1} s; {} modules, {} functions, {} compiled to {}",
        output.display(),
        started.elapsed().as_secs_f64(),
        summary.modules,
        summary.functions,
        summary.compiled,
        megabytes(summary.code_bytes as u64),
    );
    Ok(())
}

fn depfile(output: &Path, inputs: &BTreeSet<PathBuf>) -> String {
    let escape = |path: &Path| path.to_string_lossy().replace(' ', "\\ ").replace('#', "\\#").replace('$', "$$");
    format!(
        "{}:{}\n",
        escape(output),
        inputs.iter().map(|input| format!(" \\\n  {}", escape(input))).collect::<String>()
    )
}
