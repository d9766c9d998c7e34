//! What `thermos` and `thermosc` share. It is no part of the library's interface.

pub mod executable;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub fn size(bytes: u64) -> String {
    match bytes {
        ..1000 => format!("{bytes} B"),
        1000..999_950 => format!("{:.1} kB", bytes as f64 / 1e3),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}

pub fn duration(seconds: u64) -> String {
    match seconds {
        ..120 => format!("{seconds} s"),
        120..7200 => format!("{} min", seconds / 60),
        _ => format!("{} h", seconds / 3600),
    }
}

/// It shows only on a terminal, and is gone once it is dropped.
pub fn progress_bar(steps: u64) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{msg:24!} {wide_bar} {pos}/{len}, {eta} left").expect("it is well formed");
    ProgressBar::new(steps).with_style(style).with_finish(ProgressFinish::AndClear)
}

pub fn completions(shell: clap_complete::Shell, mut command: clap::Command) -> String {
    let (name, mut script) = (command.get_name().to_owned(), Vec::new());
    clap_complete::generate(shell, &mut command, name, &mut script);
    String::from_utf8_lossy(&script).trim_end().into()
}
