//! How a VM is set up, and what it counts.

use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Tier {
    Interpreter,
    /// Machine code that guesses nothing.
    Baseline,
    Optimized,
}

/// Makes rare events constant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stress {
    pub gc: bool,
    pub tier_up: bool,
    pub deopt: bool,
}

/// What to report on standard error.
#[derive(Clone, Copy, Debug, Default)]
pub struct Trace {
    pub opt: bool,
    pub deopt: bool,
    pub ic: bool,
    pub gc: bool,
}

#[derive(Clone, Debug)]
pub struct Options {
    pub max_tier: Tier,
    /// In bytes.
    pub max_heap: usize,
    pub stress: Stress,
    pub trace: Trace,
    pub allow_natives_syntax: bool,
    /// Name machine code for `perf`, in the file where that looks for names.
    pub perf_map: bool,
    pub print_tokens: bool,
    pub print_ast: bool,
    pub print_scopes: bool,
    pub print_bytecode: bool,
    pub print_opt_code: bool,
    /// Print only for functions of this name.
    pub print_filter: Option<String>,
}

impl Default for Options {
    fn default() -> Self {
        Options {
            max_tier: Tier::Optimized,
            max_heap: 4 << 30,
            stress: Stress::default(),
            trace: Trace::default(),
            allow_natives_syntax: false,
            perf_map: false,
            print_tokens: false,
            print_ast: false,
            print_scopes: false,
            print_bytecode: false,
            print_opt_code: false,
            print_filter: None,
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Counters {
    /// Files that went through the parser.
    pub modules_parsed: u64,
    /// Functions and patterns whose stored machine code ran.
    pub functions_mapped: u64,
    pub functions_jitted: u64,
    pub deopts: u64,
    pub collections: u64,
    pub parse: Duration,
    pub bytecode: Duration,
    /// On the main thread.
    pub jit: Duration,
    pub gc: Duration,
}
