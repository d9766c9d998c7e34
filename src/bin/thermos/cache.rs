//! `thermos cache`.

use std::io::IsTerminal;
use std::process::ExitCode;

use clap::Parser;
use serde_json::json;
use thermos::commands::{duration, size};
use thermos_loader::{Folder, Listed, Settings};
use thermos_vm::show;

/// Show and tidy the cache folder
#[derive(Parser)]
#[command(name = "cache", bin_name = "thermos cache", disable_help_subcommand = true)]
#[command(after_help = "Examples:
  thermos cache list
  THERMOS_CACHE_MAX_SIZE=100MiB thermos cache prune")]
pub enum Command {
    /// Print the folder's path
    Dir,
    /// List the entries, with the load that each would give
    List {
        /// Print a list of {script, file, load, bytes, created, expires}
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
    let freed = |bytes| show!("Freed {}.", size(bytes));
    let about_folder = |error| format!("{}: {error}", folder.path.display());
    match command {
        Command::Dir => show!("{}", folder.path.display()),
        Command::List { json: true } => {
            show!("{:#}", json!(folder.list(settings).iter().map(as_json).collect::<Vec<_>>()))
        }
        Command::List { json: false } => list(&folder.list(settings), settings),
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

fn list(entries: &[Listed], settings: &Settings) {
    let row = |entry: &Listed| {
        let life = match entry.expires.checked_sub(settings.now()) {
            _ if entry.expires == u64::MAX => "kept".into(),
            Some(left @ 1..) => format!("{} left", duration(left)),
            _ => "expired".into(),
        };
        vec![entry.load.name().into(), size(entry.bytes), life, entry.script.display().to_string()]
    };
    crate::columns::align(&Vec::from_iter(entries.iter().map(row)), &[0, 3]).iter().for_each(|line| show!("{line}"));
    // A program that reads the list wants a line for each entry, and no other.
    if std::io::stdout().is_terminal() {
        show!("{} of {} used.", size(entries.iter().map(|entry| entry.bytes).sum()), size(settings.max_size));
    }
}
