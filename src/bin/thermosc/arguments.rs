//! The command line of `thermosc`.

use std::path::PathBuf;

use clap::{Parser, ValueEnum};
use thermos_compiler::Cpu;
use thermos_loader::Format;

#[derive(Clone, Copy, ValueEnum)]
enum CpuLevel {
    Baseline,
    V3,
    Native,
}

/// Builds an image of a JavaScript program, which `thermos` runs with no parsing and no warm-up.
#[derive(Parser)]
#[command(name = "thermosc", version, arg_required_else_help = true)]
#[command(override_usage = "thermosc [OPTIONS] ENTRY [--train [-- ARGS...]]")]
#[command(after_help = "Examples:
  thermosc cli.js --train -- typical arguments    write cli.thc, which loads hot
  thermos cli.thc other arguments                 run it
  thermosc cli.js --exe -o cli --train            write one executable
  thermos --record-profile a.profile cli.js a     record a run, and then
  thermosc cli.js --profile a.profile             compile from it")]
pub struct Arguments {
    /// The program's first module
    #[arg(required_unless_present = "completions")]
    pub entry: Option<PathBuf>,
    /// Where to write the image; by default, ENTRY with the ending .thc, or with none for --exe
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// Run the program once with ARGS, and compile what that run showed
    #[arg(long)]
    pub train: bool,
    /// Compile from a profile that `thermos --record-profile` wrote; several are merged
    #[arg(long, value_name = "F")]
    pub profile: Vec<PathBuf>,
    /// Read ENTRY as a classic script
    #[arg(long, conflicts_with = "module")]
    script: bool,
    /// Read ENTRY as an ES module
    #[arg(long)]
    module: bool,
    /// Also take in these modules, which the program loads by computed names
    #[arg(long, value_name = "GLOB")]
    pub embed: Vec<String>,
    /// Write one executable: the loader with the image in it
    #[arg(long)]
    pub exe: bool,
    /// Also write the machine code as an ELF object, with a symbol for each function
    #[arg(long, value_name = "F")]
    pub emit_object: Option<PathBuf>,
    /// The x86-64 features that the code may use
    #[arg(long, default_value = "v3")]
    cpu: CpuLevel,
    /// List the files read, for Make, Ninja and other build tools
    #[arg(long, value_name = "F")]
    pub depfile: Option<PathBuf>,
    /// Print nothing but errors and warnings
    #[arg(short, long)]
    pub quiet: bool,
    /// Print a completion script
    #[arg(long, value_name = "SHELL", exclusive = true)]
    pub completions: Option<clap_complete::Shell>,
    /// The arguments of the training run
    #[arg(last = true, requires = "train", value_name = "ARGS")]
    pub arguments: Vec<String>,
}

impl Arguments {
    pub fn format(&self) -> Option<Format> {
        self.script.then_some(Format::Script).or(self.module.then_some(Format::Module))
    }

    pub fn cpu(&self) -> Cpu {
        match self.cpu {
            CpuLevel::Baseline => Cpu::BASELINE,
            CpuLevel::V3 => Cpu::V3,
            CpuLevel::Native => Cpu::native(),
        }
    }
}
