//! `thermos inspect`.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::rc::Rc;

use clap::Parser;
use serde_json::json;
use thermos::megabytes;
use thermos_cache_format::{Section, is_image};
use thermos_loader::{Contents, Folder, Program, Settings};

/// How many modules and functions the text lists.
const SHOWN: usize = 15;

/// Shows what an image, or a script's cache entry, holds.
#[derive(Parser)]
#[command(name = "thermos inspect", bin_name = "thermos inspect")]
struct Arguments {
    file: PathBuf,
    /// List every module and function, as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(settings: &Settings) -> Result<ExitCode, String> {
    let arguments = Arguments::parse_from(std::env::args_os().skip(1));
    let program = open(&arguments.file, settings)?;
    if let Some(section) = Section::ALL.into_iter().find(|&section| program.image.section(section).is_none()) {
        return Err(format!("{} is damaged, in the section {section:?}", arguments.file.display()));
    }
    let contents = program.contents(settings);
    let text = if arguments.json { format!("{:#}", json!(contents)) } else { as_text(contents, settings.now()) };
    thermos_vm::show!("{text}");
    Ok(ExitCode::SUCCESS)
}

fn open(path: &Path, settings: &Settings) -> Result<Rc<Program>, String> {
    let about = |error| format!("{}: {error}", path.display());
    let file = File::open(path).map_err(about)?;
    if is_image(&file) {
        return Program::open(path, &file, None);
    }
    let script = std::path::absolute(path).map_err(about)?;
    let entry = Folder::of(settings).map(|folder| folder.open(&folder.entry_for(&script, &[]), settings));
    match entry {
        Some(Ok(Some(program))) => Ok(program),
        Some(Err(reason)) => Err(format!("the cache entry of {} is unusable: {}", path.display(), reason.name())),
        _ => Err(format!("{} is not an image, and has no cache entry; run it first", path.display())),
    }
}

fn as_text(mut contents: Contents, now: u64) -> String {
    let Contents { load, hash, engine, is_this_engine, .. } = &contents;
    let mut lines = vec![
        format!("load     {load}"),
        format!("hash     {hash}"),
        format!("engine   {engine} ({})", if *is_this_engine { "this one" } else { "another: it runs from source" }),
        format!("cpu      {}", contents.cpu.join(" ")),
    ];
    lines.extend(contents.created.map(|created| format!("age      {} min", now.saturating_sub(created) / 60)));
    lines.extend(contents.expires.map(|expires| format!("expires  in {} min", expires.saturating_sub(now) / 60)));
    lines.push("\n     bytes  section".into());
    lines.extend(contents.sections.iter().map(|(name, bytes)| format!("{bytes:>10}  {name}")));
    contents.modules.sort_by_key(|module| std::cmp::Reverse(module.bytes));
    lines.push(format!("\n    source  never ran  module (the largest of {})", contents.modules.len()));
    lines.extend(contents.modules.iter().take(SHOWN).map(|module| {
        let share = 100.0 * f64::from(module.bytes_never_run) / f64::from(module.bytes.max(1));
        format!("{:>10}  {share:>8.0}%  {}", megabytes(module.bytes.into()), module.path)
    }));
    contents.functions.sort_by_key(|function| std::cmp::Reverse(function.calls));
    lines.push(format!("\n     calls  tier        code  function (the most called of {})", contents.functions.len()));
    lines.extend(contents.functions.iter().take(SHOWN).map(|function| {
        let name = if function.name.is_empty() { "(anonymous)" } else { &function.name };
        format!("{:>10}  {:<9}  {:>5}  {name}", function.calls, function.tier, function.code_bytes)
    }));
    lines.join("\n")
}
