//! `thermos`: runs a script or an image.

mod arguments;
mod cache;
mod columns;
mod compare;
mod completions;
mod inspect;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::Parser;
use thermos::commands::executable;
use thermos_loader::{Input, Run, Settings};

const USAGE_ERROR: u8 = 2;

fn main() -> ExitCode {
    keep_freed_memory();
    let settings = match Settings::from_environment() {
        Ok(settings) => settings,
        Err(error) => return fail(&error, USAGE_ERROR),
    };
    let words = std::env::args_os().skip(1);
    let text = |word: OsString| word.to_string_lossy().into_owned();
    let forked_from = match executable::image_of_parent().transpose() {
        Ok(image) => image,
        Err(error) => return fail(&error, 1),
    };
    if let Some(program) = forked_from.is_none().then(executable::own_image).flatten() {
        let run = |program| thermos_loader::run(Run::new(Input::Image(program), words.map(text).collect(), settings));
        return fail(&program.map_or_else(|error| error, run), 1);
    }
    let node_options = thermos_loader::leading_node_options(std::env::args_os().skip(1).map(text));
    let mut words = words.skip(node_options.len());
    let run = match words.next() {
        Some(command) if command == "cache" => return cache::run(&settings).unwrap_or_else(|error| fail(&error, 1)),
        Some(command) if command == "compare" => return compare::run().unwrap_or_else(|error| fail(&error, 1)),
        Some(command) if command == "inspect" => {
            return inspect::run(&settings).unwrap_or_else(|error| fail(&error, 1));
        }
        // With no option there is nothing to parse, and a hot start is spared building the parser.
        Some(file) if !file.as_encoded_bytes().starts_with(b"-") => {
            Run::new(Input::File(file.into(), None), words.map(text).collect(), settings)
        }
        first => match arguments::Arguments::parse_from(std::env::args_os().take(1).chain(first).chain(words)) {
            arguments::Arguments { completions: Some(shell), .. } => return completions::run(shell),
            arguments::Arguments { v8_options: true, .. } => return ExitCode::SUCCESS,
            arguments => arguments.into_run(settings),
        },
    };
    fail(&thermos_loader::run(Run { node_options, forked_from, ..run }), 1)
}

fn fail(error: &str, code: u8) -> ExitCode {
    thermos_vm::tell!("Error: {error}");
    ExitCode::from(code)
}

/// Giving large buffers back to the kernel at once would cost a page fault for each 4 KiB of the next one.
fn keep_freed_memory() {
    #[cfg(target_env = "gnu")]
    for (setting, bytes) in
        [(libc::M_MMAP_THRESHOLD, 16 << 20), (libc::M_TRIM_THRESHOLD, 32 << 20), (libc::M_TOP_PAD, 1 << 20)]
    {
        // SAFETY: these settings only tune the allocator, and no other thread runs yet.
        unsafe { libc::mallopt(setting, bytes) };
    }
}
