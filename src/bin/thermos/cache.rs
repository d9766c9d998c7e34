//! `thermos cache`.

use std::process::ExitCode;

use clap::Parser;
use serde_json::json;
use thermos_loader::{Folder, Listed, Settings};
use thermos_vm::show;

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
    let freed = |bytes| show!("Freed {}.", thermos::megabytes(bytes));
    let about_folder = |error| format!("{}: {error}", folder.path.display());
    match command {
        Command::Dir => show!("{}", folder.path.display()),
        Command::List { json: true } => {
            show!("{:#}", json!(folder.list(settings).iter().map(as_json).collect::<Vec<_>>()))
        }
        Command::List { json: false } => {
            folder.list(settings).iter().for_each(|entry| show!("{}", as_line(entry, settings.now())))
        }
        Command::Wait => folder.wait().map_err(about_folder)?,
        Command::Prune => folder.prune(settings).map(freed).map_err(about_folder)?,
        Command::Clear => folder.clear(settings).map(freed).map_err(about_folder)?,
    }
    Ok(ExitCode::SUCCESS)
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
