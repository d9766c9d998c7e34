//! The training run. It is a copy of this command in a process of its own, which the program is free to end.

use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::process::Command;

use rustix::fs::inotify;
use thermos_cache_format::Profile;
use thermos_loader::{CacheMode, Input, Run, Settings};

use crate::arguments::Arguments;

/// The copy's first argument. Where to write the profile comes next, and then the usual arguments.
pub const MARK: &str = "--training-run";

/// It returns only if the program could not be started.
pub fn be_training_run(profile: PathBuf, entry: PathBuf, arguments: Arguments) -> Result<(), String> {
    let settings = Settings { mode: CacheMode::Off, report: None, ..Settings::from_environment()? };
    let run = Run::new(Input::Script(entry, arguments.format()), arguments.arguments, settings);
    Err(thermos_loader::run(Run {
        executable: Some(thermos::commands::executable::loader_path()?),
        record_profile: Some(profile),
        is_training: true,
        ..run
    }))
}

pub fn read_profile(path: &Path) -> Result<Profile, String> {
    Profile::from_bytes(&std::fs::read(path).map_err(crate::about(path))?)
        .map_err(|error| format!("{}: {error}; `thermos --record-profile F` writes one", path.display()))
}

extern "C" fn carry_on(_: i32) {}

/// Whether a file is of the kind that a build writes: an image, an executable, an object or a depfile.
fn is_earlier_output(path: &Path) -> bool {
    let bytes = std::fs::read(path).unwrap_or_default();
    let first_line = bytes.split(|&byte| byte == b'\n').next().unwrap_or_default();
    bytes.starts_with(b"\x7fTHERMOS") || bytes.starts_with(b"\x7fELF") || first_line.ends_with(b": \\")
}

/// It becomes readable once any process opens the file.
fn watch(path: &Path) -> Option<OwnedFd> {
    let events = inotify::init(inotify::CreateFlags::NONBLOCK | inotify::CreateFlags::CLOEXEC).ok()?;
    inotify::add_watch(&events, path, inotify::WatchFlags::OPEN).ok().and(Some(events))
}

/// It fails if the program has used a file that is to be replaced by one of `outputs`.
pub fn train(outputs: &[PathBuf]) -> Result<Profile, String> {
    let at_risk = outputs.iter().filter(|path| path.is_file() && !is_earlier_output(path));
    let watched: Vec<_> = at_risk.filter_map(|path| Some((path, watch(path)?))).collect();
    let failed = |error| format!("cannot start the training run: {error}");
    let (folder, this) = (tempfile::tempdir().map_err(failed)?, std::env::current_exe().map_err(failed)?);
    let path = folder.path().join("profile");
    // SAFETY: the handler does nothing. Ctrl-C is for the program, which may take it as its cue to end well.
    let before = unsafe { libc::signal(libc::SIGINT, carry_on as *const () as usize) };
    let status = Command::new(this).arg(MARK).arg(&path).args(std::env::args_os().skip(1)).status();
    // SAFETY: this was the signal's disposition before.
    unsafe { libc::signal(libc::SIGINT, before) };
    if let Some((path, _)) = watched.iter().find(|(_, events)| rustix::io::read(events, &mut [0; 512]).is_ok()) {
        return Err(format!(
            "{} is one of the inputs of the training run; choose another name for the output",
            path.display()
        ));
    }
    match status.map_err(failed)? {
        _ if path.exists() => read_profile(&path),
        status => Err(format!(
            "the training run failed ({status}); give the program arguments that work, as in `--train -- ARGS`"
        )),
    }
}
