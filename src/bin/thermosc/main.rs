//! `thermosc`: builds an image.

mod arguments;
mod depfile;
mod outputs;
mod training;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use arguments::Arguments;
use clap::{CommandFactory, Parser};
use thermos::commands::{completions, executable, progress_bar, size};
use thermos_cache_format::{Profile, Resolved};
use thermos_compiler::paths::Base;
use thermos_compiler::{Build, Built, Input, Purpose};
use thermos_vm::{Vm, tell};

fn main() -> ExitCode {
    let mut words: Vec<_> = std::env::args_os().collect();
    let is_training_run = words.len() > 2 && words[1] == training::MARK;
    let profile = is_training_run.then(|| words.drain(1..3).next_back()).flatten();
    let mut arguments = Arguments::parse_from(words);
    let outcome = match (arguments.completions, arguments.entry.take().unwrap_or_default(), profile) {
        (Some(shell), ..) => {
            thermos_vm::show!("{}", completions(shell, Arguments::command()));
            Ok(())
        }
        (None, entry, Some(profile)) => training::be_training_run(profile.into(), entry, arguments),
        (None, entry, None) => compile(&entry, &arguments),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    tell!("thermosc: {error}");
    ExitCode::FAILURE
}

fn about(path: &Path) -> impl Fn(std::io::Error) -> String {
    move |error| format!("{}: {error}", path.display())
}

fn embedded(patterns: &[String]) -> Result<Vec<PathBuf>, String> {
    let mut files = Vec::new();
    for pattern in patterns {
        let (before, matches) =
            (files.len(), glob::glob(pattern).map_err(|error| format!("--embed {pattern}: {error}"))?);
        files.extend(matches.flatten().filter(|path| path.is_file()));
        if files.len() == before {
            return Err(format!("--embed {pattern} matches no file; it is relative to the current folder"));
        }
    }
    Ok(files)
}

fn compile(entry: &Path, arguments: &Arguments) -> Result<(), String> {
    let started = Instant::now();
    let output =
        arguments.output.clone().unwrap_or_else(|| entry.with_extension(if arguments.exe { "" } else { "thc" }));
    if entry.is_file() && std::fs::File::open(entry).is_ok_and(|file| thermos_cache_format::is_image(&file)) {
        return Err(format!("{} is an image already; give the script that it was built from", entry.display()));
    }
    let outputs = [Some(&output), arguments.emit_object.as_ref(), arguments.depfile.as_ref()].into_iter().flatten();
    let outputs = outputs::real_paths(outputs)?;
    let mut profiles =
        arguments.profile.iter().map(|path| training::read_profile(path)).collect::<Result<Vec<_>, _>>()?;
    let embedded = embedded(&arguments.embed)?;
    if arguments.train {
        profiles.push(training::train(&outputs)?);
    }
    let (Built { image, object, summary }, read) =
        thermos_compiler::with_vm(|vm| build(vm, entry, &embedded, profiles, &outputs, arguments))?;
    let depfile =
        arguments.depfile.as_ref().map(|_| depfile::text(&output, &read).map(String::into_bytes)).transpose()?;
    let (image, mode) = if arguments.exe { (executable::pack(&image)?, 0o777) } else { (image, 0o666) };
    for (path, bytes) in
        [arguments.emit_object.as_ref().zip(object), arguments.depfile.as_ref().zip(depfile)].into_iter().flatten()
    {
        outputs::write(path, &bytes, 0o666)?;
    }
    outputs::write(&output, &image, mode)?;
    let code = match arguments.train || !arguments.profile.is_empty() {
        true => format!("{} of machine code", size(summary.code_bytes as u64)),
        false => "no machine code (--train would make it hot)".into(),
    };
    if !arguments.quiet {
        let (bytes, seconds) = (size(image.len() as u64), started.elapsed().as_secs_f64());
        let count = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let (modules, functions) = (count(summary.modules, "module"), count(summary.functions, "function"));
        tell!("{}: {bytes} in {seconds:.1} s; {modules}, {functions}, {code}", output.display());
    }
    Ok(())
}

/// Also gives every file that was read. The image is the first of `outputs`.
fn build(
    vm: &mut Vm,
    entry: &Path,
    embedded: &[PathBuf],
    profiles: Vec<Profile>,
    outputs: &[PathBuf],
    arguments: &Arguments,
) -> Result<(Built, BTreeSet<PathBuf>), String> {
    let (graph, mut read) = thermos_compiler::discover(vm, (entry, arguments.format()), embedded, &profiles)?;
    read.extend(arguments.profile.iter().filter_map(|path| path.canonicalize().ok()));
    if let Some(path) = outputs.iter().find(|path| path.canonicalize().is_ok_and(|path| read.contains(&path))) {
        return Err(format!("{} is one of the inputs; choose another name for the output", path.display()));
    }
    for (path, _) in arguments.profile.iter().zip(&profiles).filter(|(_, profile)| !graph.entry_ran_in(vm, profile)) {
        tell!("thermosc: warning: {} is not of {} as it is now; record it again", path.display(), entry.display());
    }
    let base = Base(outputs[0].parent().map(Path::to_owned));
    let resolved = graph.resolved.into_iter().map(|((directory, specifier, is_import), answer)| {
        let [directory, path] = [&directory, &answer.path].map(|path| base.store(path).into_owned());
        Resolved { directory, specifier, is_import, path, format: answer.format as u8, consulted: Vec::new() }
    });
    let input = Input { files: graph.files, resolved: resolved.collect(), consulted: Vec::new(), profiles };
    let bar = (!arguments.quiet).then(|| progress_bar(0).with_message("Compiling"));
    let progress = |_, total: usize| {
        if let Some(bar) = &bar {
            bar.set_length(total as u64);
            bar.inc(1);
        }
    };
    let (cpu, wants_object) = (Some(arguments.cpu()), arguments.emit_object.is_some());
    let built = thermos_compiler::build(
        vm,
        input,
        Build { purpose: Purpose::Ship(base), cpu, wants_object, progress: &progress },
    )?;
    Ok((built, read))
}
