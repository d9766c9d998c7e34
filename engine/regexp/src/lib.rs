//! ECMAScript regular expressions: patterns to a matching program, and its interpreter.
//!
//! [`compile`] turns a pattern into a flat array of words that needs no set-up and holds no address. A [`Matcher`] runs
//! it, either by interpreting it or through machine code that `thermos-codegen` lowered from the same words.

mod charset;
mod emit;
mod flags;
mod interpreter;
mod matcher;
mod op;
mod parse;
mod program;
mod sets;
mod text;
mod tree;
mod unicode;

pub use flags::Flags;
pub use matcher::{Frame, MachineCode, Matcher, Outcome, State, TooComplex, UNSET};
pub use op::{BACKTRACK, Item, ItemKind, Mode, Op, Span, UNBOUNDED};
pub use program::Program;
pub use text::Text;

/// Why a pattern is not valid.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    /// The part of V8's message that follows `Invalid regular expression: /source/flags: `.
    pub message: &'static str,
}

impl SyntaxError {
    const TOO_LARGE: Self = Self { message: "Regular expression too large" };
}

impl From<&'static str> for SyntaxError {
    fn from(message: &'static str) -> Self {
        Self { message }
    }
}

impl std::fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.message)
    }
}

impl std::error::Error for SyntaxError {}

/// Nesting up to this depth is compiled on the caller's stack.
const SHALLOW: usize = 12;
const STACK_PER_LEVEL: usize = 16 << 10;

/// Compiles a pattern into the words of a [`Program`]. Equal input gives equal words.
pub fn compile(source: Text, flags: Flags) -> Result<Vec<u32>, SyntaxError> {
    let source = parse::Source::normalize(source, flags)?;
    with_stack_for(&source, || emit::emit(parse::parse(&source, flags)?, &source.group_names, flags))
}

/// Finds a pattern's syntax errors, without making its program.
pub fn check(source: Text, flags: Flags) -> Result<(), SyntaxError> {
    let source = parse::Source::normalize(source, flags)?;
    with_stack_for(&source, || parse::parse(&source, flags).map(drop))
}

fn with_stack_for<T>(source: &parse::Source, run: impl FnOnce() -> T) -> T {
    if source.depth <= SHALLOW { run() } else { stacker::grow((source.depth + SHALLOW) * STACK_PER_LEVEL, run) }
}
