//! `thermos inspect`.

use std::cmp::Reverse;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::rc::Rc;

use clap::Parser;
use serde_json::json;
use thermos::commands::{duration, size};
use thermos_cache_format::is_image;
use thermos_loader::{Contents, Folder, Format, FunctionContents, ModuleContents, Program, Settings};

use crate::columns::align;

/// How many modules and functions the text lists by default.
const SHOWN: usize = 15;

/// Show what an image, or a script's cache entry, holds
#[derive(Parser)]
#[command(name = "inspect", bin_name = "thermos inspect", arg_required_else_help = true)]
#[command(after_help = "Examples:
  thermos inspect cli.thc
  thermos inspect cli.js --all | less")]
pub struct Arguments {
    /// An image, an executable that `thermosc` has built, or a script that has run
    file: PathBuf,
    /// List every module and function
    #[arg(long)]
    all: bool,
    /// List every module and function, as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(settings: &Settings) -> Result<ExitCode, String> {
    let arguments = Arguments::parse_from(std::env::args_os().skip(1));
    let program = open(&arguments.file, settings)?;
    if let Some(section) = program.image.find_damage() {
        return Err(format!("{} is damaged, in the section {section:?}; build it again", arguments.file.display()));
    }
    let (mut contents, limit) = (program.contents(settings), if arguments.all { usize::MAX } else { SHOWN });
    if let Some(folder) = Folder::of(settings).filter(|_| contents.created.is_some()) {
        contents.load = folder.next_load(&program, settings).name();
    }
    let text =
        if arguments.json { format!("{:#}", json!(contents)) } else { as_text(&contents, settings.now(), limit) };
    thermos_vm::show!("{text}");
    Ok(ExitCode::SUCCESS)
}

fn open(path: &Path, settings: &Settings) -> Result<Rc<Program>, String> {
    let (name, about) = (path.display(), |error| format!("{}: {error}", path.display()));
    if !path.is_file() {
        return Err(format!("there is no file {name}; give the path of an image or a script"));
    }
    let file = File::open(path).map_err(about)?;
    if is_image(&file) {
        return Program::open(path, &file, None);
    }
    if let Some(range) = thermos::commands::executable::image_in(&file) {
        return Program::open(path, &file, Some(range));
    }
    let (script, folder) = (Folder::script_named(path).map_err(about)?, Folder::of(settings));
    let variants: [&[u8]; 3] = [&[], &[Format::Module as u8], &[Format::Script as u8]];
    let entry = |folder: Folder| {
        variants.iter().find_map(|it| folder.open(&folder.entry_for(&script, it), settings).transpose())
    };
    match folder.and_then(entry) {
        Some(Ok(program)) => Ok(program),
        Some(Err(reason)) => Err(format!("the cache entry of {name} is unusable ({}); run it again", reason.name())),
        None => Err(format!("{name} is not an image, and has no cache entry; run it, and then `thermos cache wait`")),
    }
}

fn table(headings: &[&str], left: &[usize], rows: impl Iterator<Item = Vec<String>>) -> String {
    let headings = headings.iter().map(|heading| heading.to_string()).collect();
    align(&Vec::from_iter(std::iter::once(headings).chain(rows)), left).join("\n")
}

fn facts(contents: &Contents, now: u64) -> String {
    let engine = if contents.is_this_engine { "this one" } else { "another, so it runs from its sources" };
    let cpu = if contents.cpu.is_empty() { "any x86-64".into() } else { contents.cpu.join(" ") };
    let expires = contents.expires.map_or("never".into(), |time| format!("in {}", duration(time.saturating_sub(now))));
    let facts = [
        ("entry", Some(contents.entry.clone())),
        ("load", Some(contents.load.into())),
        ("size", Some(size(contents.bytes as u64))),
        ("hash", Some(contents.hash.clone())),
        ("engine", Some(format!("{} ({engine})", &contents.engine[..16]))),
        ("cpu", Some(cpu)),
        ("age", contents.created.map(|created| duration(now.saturating_sub(created)))),
        ("expires", Some(expires)),
    ];
    align(&Vec::from_iter(facts.into_iter().filter_map(|(name, fact)| Some(vec![name.into(), fact?]))), &[0, 1])
        .join("\n")
}

fn as_text(contents: &Contents, now: u64, limit: usize) -> String {
    let some = |noun: &str, best: &str, count: usize| match count > limit {
        true => format!("{noun} (the {limit} {best} of {count}; --all lists the rest)"),
        false => noun.into(),
    };
    let mut sections = Vec::from_iter(contents.sections.iter().filter(|(_, bytes)| **bytes > 0));
    sections.sort_by_key(|(_, bytes)| Reverse(**bytes));
    let section = |(name, bytes): (&String, &usize)| vec![size(*bytes as u64), name.clone()];

    let mut modules = Vec::from_iter(&contents.modules);
    modules.sort_by_key(|module| Reverse(module.bytes));
    let has_profile = contents.functions.iter().any(|function| function.calls > 0);
    let module = |module: &ModuleContents| {
        let share = 100.0 * f64::from(module.bytes_never_run) / f64::from(module.bytes.max(1));
        vec![
            size(module.bytes.into()),
            if has_profile { format!("{share:.0}%") } else { "-".into() },
            module.path.clone(),
        ]
    };
    let module_headings = ["source", "never ran", &some("module", "largest", modules.len())];

    let mut functions = Vec::from_iter(&contents.functions);
    functions.sort_by_key(|function| Reverse(function.calls));
    let function = |function: &FunctionContents| {
        let name = if function.name.is_empty() { "<anonymous>" } else { &function.name };
        let place = format!("{name} ({}:{})", contents.modules[function.module].path, function.line);
        vec![function.calls.to_string(), function.tier.into(), size(function.code_bytes as u64), place]
    };
    let function_headings = ["calls", "tier", "code", &some("function", "most called", functions.len())];

    let paragraphs = [
        facts(contents, now),
        table(&["size", "section"], &[1], sections.into_iter().map(section)),
        table(&module_headings, &[2], modules.into_iter().take(limit).map(module)),
        table(&function_headings, &[1, 3], functions.into_iter().take(limit).map(function)),
    ];
    paragraphs[..if contents.is_this_engine { 4 } else { 3 }].join("\n\n")
}
