//! Sources and profiles to an image.

mod graph;
mod image;
mod machine_code;
pub mod paths;
pub mod profile;
pub mod tables;
mod vocabulary;
mod witness;

pub use graph::{Graph, discover};
pub use image::{Build, Built, Code, File, Input, Purpose, Summary, build};
pub use thermos_codegen::Cpu;
use thermos_vm::{Options, OwnedVm, Tier, Vm};
pub use witness::Witness;

/// Bytecode and machine code are valid only for the engine with this identity.
pub fn engine() -> thermos_cache_format::Hash {
    static IDENTITY: thermos_cache_format::Hash = *include_bytes!(concat!(env!("OUT_DIR"), "/identity"));
    // So an executable holds it once and whole, where tools and tests can find it.
    *std::hint::black_box(&IDENTITY)
}

/// Runs `work` in a VM that holds nothing of any program's run. An error is text for the user.
pub fn with_vm<R>(work: impl FnOnce(&mut Vm) -> Result<R, String>) -> Result<R, String> {
    let options = Options { max_tier: Tier::Interpreter, ..Options::default() };
    OwnedVm::new(options, thermos_builtins::LIBRARY, None)
        .map_err(|error| format!("cannot reserve memory: {error}"))?
        .run(work)
}

/// The pending exception as text. That of a syntax error names file, line and column.
fn explain(vm: &mut Vm, pending: thermos_vm::Throw) -> String {
    let error = vm.catch(pending);
    let stack = error.as_object().and_then(|error| vm.peek(error, thermos_vm::names::STACK));
    vm.describe(stack.unwrap_or(error))
}
