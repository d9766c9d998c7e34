//! `thermos compare`: times cold, warm and hot loads of a script as real processes, taking turns.

mod measure;
mod page;
mod table;

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use measure::{Column, measure};
use serde_json::{Value, json};

/// Times cold, warm and hot loads of a script, in a cache folder of its own.
#[derive(Parser)]
#[command(name = "thermos compare", bin_name = "thermos compare")]
#[command(after_help = "Example:\n  thermos compare cli.js --against node --against bun -- typical arguments")]
struct Arguments {
    file: PathBuf,
    /// Also time this command, which gets FILE and ARGS
    #[arg(long, value_name = "CMD")]
    against: Vec<String>,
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

pub fn run() -> Result<ExitCode, String> {
    let arguments = Arguments::parse_from(std::env::args_os().skip(1));
    if !arguments.file.is_file() {
        return Err(format!("there is no file {}", arguments.file.display()));
    }
    let program: Vec<OsString> = std::iter::once(arguments.file.clone().into()).chain(arguments.arguments).collect();
    let Some(columns) = measure(&program, &arguments.against, arguments.runs)? else {
        return Ok(ExitCode::from(128 + libc::SIGINT as u8));
    };
    let title = program.iter().map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
    _ = write!(std::io::stdout(), "{}", table::render(&title, &columns));
    let outputs = [
        arguments.json.map(|path| (path, format!("{:#}\n", to_json(&columns)))),
        arguments.html.map(|path| (path, page::render(&title, &columns))),
    ];
    for (path, text) in outputs.into_iter().flatten() {
        std::fs::write(&path, text).map_err(|error| format!("{}: {error}", path.display()))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn to_json(columns: &[Column]) -> Value {
    let figures = |column: &Column| {
        let mut figures = json!({
            "median_ms": column.median(),
            "min_ms": column.ms[0],
            "max_ms": column.ms[column.ms.len() - 1],
            "peak_bytes": column.peak_bytes,
            "same_output": column.same_output,
        });
        match &column.load {
            Some(load) => {
                (figures["phases_ms"], figures["entry_bytes"], figures["build_ms"]) = (
                    json!(serde_json::Map::from_iter(load.phases.iter().map(|&(name, ms)| (name.into(), json!(ms))))),
                    json!(load.entry_bytes),
                    json!(load.build_ms),
                )
            }
            None => figures["command"] = json!(column.name),
        }
        figures
    };
    let (loads, peers): (Vec<_>, Vec<_>) = columns.iter().partition(|column| column.load.is_some());
    let loads = serde_json::Map::from_iter(loads.into_iter().map(|column| (column.name.clone(), figures(column))));
    json!({ "loads": loads, "against": peers.into_iter().map(figures).collect::<Vec<_>>() })
}
