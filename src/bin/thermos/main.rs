//! `thermos`: runs a script or an image.

mod arguments;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    let error = thermos_loader::run(arguments::Arguments::parse().into_run());
    eprintln!("Error: {error}");
    ExitCode::FAILURE
}
