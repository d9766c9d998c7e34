//! The command line of `thermos`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Parser, ValueEnum};
use thermos_loader::{CacheMode, Format, Input, Run, Settings, parse_size};
use thermos_vm::{Options, Stress, Tier, Trace};

#[derive(Clone, Copy, ValueEnum)]
enum MaxTier {
    Interpreter,
    Baseline,
    Optimized,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum StressMode {
    Gc,
    TierUp,
    Deopt,
}

/// Runs JavaScript, and keeps it hot between runs.
#[derive(Parser)]
#[command(name = "thermos", version, arg_required_else_help = true)]
#[command(override_usage = "thermos [OPTIONS] FILE [ARGS]...
       thermos [OPTIONS] -e CODE [ARGS]...
       thermos compare FILE    time cold, warm and hot loads
       thermos inspect FILE    show what an image, or a script's cache entry, holds
       thermos cache COMMAND   show and tidy the cache folder")]
#[command(after_help = "Environment:
  THERMOS_CACHE           background (default), sync, read-only or off
  THERMOS_CACHE_DIR       the cache folder; ~/.cache/thermos by default
  THERMOS_CACHE_MAX_AGE   72h by default; also like 90s, 30d or never
  THERMOS_CACHE_MAX_SIZE  1GiB by default
  THERMOS_REPORT          a file that gets the load report when the program ends

Examples:
  thermos node_modules/.bin/eslint src    cold, then warm, and hot from the third run
  thermos cli.thc its arguments           run an image that thermosc has built
  thermos --trace-cache cli.js            see why a load is not hot
  thermos --print-bytecode --print-filter add main.js")]
pub struct Arguments {
    /// Run CODE, which is never cached
    #[arg(short, long, value_name = "CODE", allow_hyphen_values = true)]
    eval: Option<String>,
    /// Run CODE, and print its value
    #[arg(short, long, value_name = "CODE", allow_hyphen_values = true, conflicts_with = "eval")]
    print: Option<String>,
    /// Run FILE as a classic script in global scope
    #[arg(long, conflicts_with = "module")]
    script: bool,
    /// Run FILE as an ES module
    #[arg(long)]
    module: bool,
    /// Run F as a classic script first
    #[arg(long, value_name = "F", help_heading = "Testing the engine")]
    include: Vec<PathBuf>,
    /// Define `print` and `$262`, and ignore unhandled rejections
    #[arg(long, help_heading = "Testing the engine")]
    expose_test262: bool,
    /// Make stack traces follow source maps
    #[arg(long)]
    enable_source_maps: bool,
    /// Write this run's profile to F, for `thermosc --profile`
    #[arg(long, value_name = "F")]
    record_profile: Option<PathBuf>,
    /// Limit the heap
    #[arg(long, value_name = "SIZE", default_value = "4GiB", value_parser = |text: &str| parse_size(text).ok_or("write it like 512MiB or 2GiB"))]
    max_heap: u64,
    /// Print a completion script
    #[arg(long, value_name = "SHELL", exclusive = true)]
    pub completions: Option<clap_complete::Shell>,
    /// List the options of V8, of which there are none. Tools ask Node for them before they start it again
    #[arg(long, hide = true, exclusive = true)]
    pub v8_options: bool,
    /// Use no tier above this, cached or not
    #[arg(long, value_name = "TIER", default_value = "optimized", help_heading = "Testing the engine")]
    max_tier: MaxTier,
    /// Collect very often, compile at once, or make guards fail
    #[arg(long, value_name = "MODES", value_delimiter = ',', help_heading = "Testing the engine")]
    stress: Vec<StressMode>,
    /// Show the tokens of each file
    #[arg(long, help_heading = "Showing a stage, on standard output")]
    print_tokens: bool,
    /// Show the syntax tree of each file
    #[arg(long, help_heading = "Showing a stage, on standard output")]
    print_ast: bool,
    /// Show the scopes of each file, and where each variable lives
    #[arg(long, help_heading = "Showing a stage, on standard output")]
    print_scopes: bool,
    /// Show each function's bytecode when it is first interpreted
    #[arg(long, help_heading = "Showing a stage, on standard output")]
    print_bytecode: bool,
    /// Show the optimizer's IR and the machine code
    #[arg(long, help_heading = "Showing a stage, on standard output")]
    print_opt_code: bool,
    /// Show only functions of this name
    #[arg(long, value_name = "NAME", help_heading = "Showing a stage, on standard output")]
    print_filter: Option<String>,
    /// Let `%DebugPrint(x)` show an object's shape, slots and elements
    #[arg(long, help_heading = "Showing a stage, on standard output")]
    allow_natives_syntax: bool,
    /// Say what the cache does, and why
    #[arg(long, help_heading = "Tracing, on standard error")]
    trace_cache: bool,
    /// Say what is compiled, and why
    #[arg(long, help_heading = "Tracing, on standard error")]
    trace_opt: bool,
    /// Say where machine code hands over to the interpreter
    #[arg(long, help_heading = "Tracing, on standard error")]
    trace_deopt: bool,
    /// Say when a property access sees a new shape
    #[arg(long, help_heading = "Tracing, on standard error")]
    trace_ic: bool,
    /// Say what each collection frees
    #[arg(long, help_heading = "Tracing, on standard error")]
    trace_gc: bool,
    /// Name machine code for `perf`, in /tmp/perf-PID.map
    #[arg(long, help_heading = "Testing the engine")]
    perf_map: bool,
    /// A script or an image, and the program's own arguments
    #[arg(value_name = "FILE", trailing_var_arg = true, value_hint = clap::ValueHint::FilePath)]
    #[arg(required_unless_present_any = ["eval", "print", "completions", "v8_options"])]
    program: Vec<OsString>,
}

impl Arguments {
    pub fn into_run(self, settings: Settings) -> Run {
        let mut program = self.program.into_iter();
        let format = self.script.then_some(Format::Script).or(self.module.then_some(Format::Module));
        let printing = self.print.map(|code| format!("console.log((0, eval)({}))", serde_json::json!(code)));
        let input = self
            .eval
            .or(printing)
            .map_or_else(|| Input::File(program.next().unwrap_or_default().into(), format), Input::Code);
        let stressed = |mode| self.stress.contains(&mode);
        let options = Options {
            max_tier: [Tier::Interpreter, Tier::Baseline, Tier::Optimized][self.max_tier as usize],
            stress: Stress {
                gc: stressed(StressMode::Gc),
                tier_up: stressed(StressMode::TierUp),
                deopt: stressed(StressMode::Deopt),
            },
            trace: Trace { opt: self.trace_opt, deopt: self.trace_deopt, ic: self.trace_ic, gc: self.trace_gc },
            max_heap: self.max_heap as usize,
            perf_map: self.perf_map,
            allow_natives_syntax: self.allow_natives_syntax,
            print_tokens: self.print_tokens,
            print_ast: self.print_ast,
            print_scopes: self.print_scopes,
            print_bytecode: self.print_bytecode,
            print_opt_code: self.print_opt_code,
            print_filter: self.print_filter,
        };
        let arguments = program.map(|argument| argument.to_string_lossy().into_owned()).collect();
        // A stage can be shown only if the run goes through it.
        let shows_stage =
            self.print_tokens || self.print_ast || self.print_scopes || self.print_bytecode || self.print_opt_code;
        let mode = if shows_stage { CacheMode::Off } else { settings.mode };
        let settings = Settings { trace: self.trace_cache, mode, ..settings };
        let Arguments { include: includes, expose_test262, enable_source_maps, record_profile, .. } = self;
        Run {
            includes,
            expose_test262,
            enable_source_maps,
            record_profile,
            options,
            ..Run::new(input, arguments, settings)
        }
    }
}
