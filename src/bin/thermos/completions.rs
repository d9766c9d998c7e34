//! `thermos --completions`.

use std::process::ExitCode;

use clap::CommandFactory;
use clap_complete::Shell;

use crate::{arguments, cache, compare, inspect};

/// The generator expects FILE and then a command, where `thermos` takes one or the other.
fn mend_for_zsh(script: &str) -> String {
    let lines = script.lines().filter(|line| !line.starts_with("'::program "));
    Vec::from_iter(lines)
        .join("\n")
        .replace("\":: :_thermos_commands\"", "\":: : _alternative commands::_thermos_commands files:file:_files\"")
        .replace("case $line[2] in", "case $line[2] in\n            (^(compare|inspect|cache)) _files ;;")
        .replace("$line[2]", "$line[1]")
}

pub fn run(shell: Shell) -> ExitCode {
    let commands = [compare::Arguments::command(), inspect::Arguments::command(), cache::Command::command()];
    let all = arguments::Arguments::command().subcommands(commands).disable_help_subcommand(true);
    let script = thermos::commands::completions(shell, all);
    let script = match shell {
        Shell::Zsh => mend_for_zsh(&script),
        // An option that still lacks its value makes `argparse` fail, which does not mean that a command has begun.
        Shell::Fish => script.replace("2>/dev/null\n    or return\n", "2>/dev/null\n    or return 0\n"),
        _ => script,
    };
    thermos_vm::show!("{script}");
    ExitCode::SUCCESS
}
