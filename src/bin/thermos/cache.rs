//! `thermos cache`.

use std::io::{Write, stdout};
use std::process::ExitCode;

use clap::Parser;
use serde_json::json;
use thermos_loader::{Folder, Listed, Settings};

/// Shows and tidies the cache folder.
#[derive(Parser)]
#[command(name = "thermos cache", bin_name = "thermos cache")]
enum Command {
    /// Print the folder's path
    Dir,
    /// List the entries, with the load that each would give
    List {
        #[arg(long)]
        json: bool,
    },
    /// Return once no entry is being built
    Wait,
    /// Delete what is expired, damaged or over the size limit
    Prune,
    /// Delete every entry
    Clear,
}

pub fn run(settings: &Settings) -> Result<ExitCode, String> {
    let command = Command::parse_from(std::env::args_os().skip(1));
    let folder = Folder::of(settings).ok_or("there is no home folder; set THERMOS_CACHE_DIR")?;
    let freed = |bytes| println!("Freed {}.", thermos::megabytes(bytes));
    let outcome = match command {
        Command::Dir => writeln!(stdout(), "{}", folder.path.display()),
        Command::List { json: true } => {
            writeln!(stdout(), "{:#}", json!(folder.list(settings).iter().map(as_json).collect::<Vec<_>>()))
        }
        Command::List { json: false } => {
            folder.list(settings).iter().try_for_each(|entry| writeln!(stdout(), "{}", as_line(entry, settings.now)))
        }
        Command::Wait => folder.wait(),
        Command::Prune => folder.prune(settings).map(freed),
        Command::Clear => folder.clear(settings).map(freed),
    };
    outcome.map(|()| ExitCode::SUCCESS).map_err(|error| format!("{}: {error}", folder.path.display()))
}

fn as_json(entry: &Listed) -> serde_json::Value {
    json!({
        "script": entry.script.to_string_lossy(),
        "file": entry.file.to_string_lossy(),
        "load": entry.load.name(),
        "bytes": entry.bytes,
        "created": entry.created,
        "expires": (entry.expires != u64::MAX).then_some(entry.expires),
    })
}

fn as_line(entry: &Listed, now: u64) -> String {
    let life = match entry.expires.checked_sub(now) {
        _ if entry.expires == u64::MAX => "kept".into(),
        Some(left @ 1..) => format!("{} h left", left / 3600),
        _ => "expired".into(),
    };
    format!("{:<4}  {:>9}  {life:>10}  {}", entry.load.name(), thermos::megabytes(entry.bytes), entry.script.display())
}
