//! `thermos compare`: times cold, warm and hot loads of a script as real processes, taking turns.

mod figures;
mod measure;
mod page;
mod process;
mod terminal;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use measure::{Column, Comparison, PHASES, measure};
use process::Failure;
use serde_json::{Map, Value, json};

/// Time cold, warm and hot loads of a script, in a cache folder of its own
#[derive(Parser)]
#[command(name = "compare", bin_name = "thermos compare", arg_required_else_help = true)]
#[command(after_help = "Examples:
  thermos compare cli.js -- typical arguments
  thermos compare cli.js --against node --against 'deno run -A' --html loads.html")]
pub struct Arguments {
    /// The script
    file: PathBuf,
    /// Also time this command, which gets FILE and ARGS; repeatable
    #[arg(long, value_name = "CMD", value_parser = parse_command, value_hint = clap::ValueHint::CommandString)]
    against: Vec<(String, Vec<String>)>,
    /// How often to time each
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// Also write the figures as JSON
    #[arg(long, value_name = "F")]
    json: Option<PathBuf>,
    /// Also write a page with charts, which needs no network
    #[arg(long, value_name = "F")]
    html: Option<PathBuf>,
    /// The script's arguments
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<OsString>,
}

fn parse_command(text: &str) -> Result<(String, Vec<String>), &'static str> {
    let words = shlex::split(text).filter(|words| !words.is_empty());
    Ok((text.into(), words.ok_or("write a command as a shell would take it, such as 'deno run -A'")?))
}

/// What can be known to fail before minutes are spent on measuring.
fn check_paths(arguments: &Arguments) -> Result<(), String> {
    let name = arguments.file.display();
    let script = arguments.file.canonicalize().ok().filter(|path| path.is_file());
    let script = script.ok_or_else(|| format!("there is no file {name}; give the path of a script"))?;
    if std::fs::File::open(&script).is_ok_and(|file| thermos_cache_format::is_image(&file)) {
        return Err(format!("{name} is an image, which has only one load; compare the script that it was built from"));
    }
    let [json, html] = [&arguments.json, &arguments.html].map(|path| std::path::absolute(path.as_ref()?).ok());
    if json.is_some() && json == html {
        return Err("--json and --html each need a name of their own".into());
    }
    for output in [&arguments.json, &arguments.html].into_iter().flatten() {
        if output.canonicalize().is_ok_and(|output| output == script) {
            return Err(format!("{} is the script; choose another name for the output", output.display()));
        }
        if output.is_dir() || !std::path::absolute(output).is_ok_and(|path| path.parent().is_some_and(|it| it.is_dir()))
        {
            return Err(format!("cannot write {}; name a file in a folder that exists", output.display()));
        }
    }
    Ok(())
}

pub fn run() -> Result<ExitCode, String> {
    let arguments = Arguments::parse_from(std::env::args_os().skip(1));
    check_paths(&arguments)?;
    let program: Vec<OsString> = std::iter::once(arguments.file.into()).chain(arguments.arguments).collect();
    let comparison = match measure(&program, &arguments.against, arguments.runs) {
        Ok(comparison) => comparison,
        Err(Failure::Interrupted(signal)) => return Ok(ExitCode::from(128 + signal as u8)),
        Err(Failure::Error(error)) => return Err(error),
    };
    let title = program.iter().map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
    thermos_vm::show!("{}", terminal::render(&title, &comparison));
    let outputs = [
        arguments.json.map(|path| (path, format!("{:#}\n", to_json(&comparison)))),
        arguments.html.map(|path| (path, page::render(&title, &comparison))),
    ];
    for (path, text) in outputs.into_iter().flatten() {
        std::fs::write(&path, text).map_err(|error| format!("{}: {error}", path.display()))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn to_json(comparison: &Comparison) -> Value {
    let figures = |column: &Column| {
        let mut figures = json!({
            "median_ms": column.median(),
            "min_ms": column.range().0,
            "max_ms": column.range().1,
            "times_ms": column.ms,
            "speed_up": comparison.speed_up(column),
            "peak_bytes": column.peak_bytes,
            "same_output": column.same_output,
        });
        match &column.load {
            Some(load) => {
                figures["phases_ms"] = Value::from_iter(PHASES.into_iter().zip(load.phases));
                (figures["entry_bytes"], figures["build_ms"]) = (json!(load.entry_bytes), json!(load.build_ms));
            }
            None => figures["command"] = json!(column.name),
        }
        figures
    };
    let loads = Map::from_iter(comparison.loads().map(|(column, _)| (column.name.clone(), figures(column))));
    json!({ "loads": loads, "against": Vec::from_iter(comparison.peers().map(figures)), "exit_code": comparison.status.code() })
}
