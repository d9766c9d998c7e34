//! Feedback between a VM's own numbers and the portable terms of a profile.

mod export;
mod import;

use std::rc::Rc;

pub use export::{export, record};
pub(crate) use import::import;
use rustc_hash::FxHashMap;
use thermos_bytecode::FunctionBody;
use thermos_vm::{Feedback, FunctionId, Source, Vm};

/// Ends the operation of a profile's site that stands for one of the functions that a call has reached.
const CALLEE: &str = ".callee";

/// What runs have seen, in the numbers of one VM.
#[derive(Default)]
pub struct Training {
    /// The functions that ran, in order of first use.
    pub order: Vec<FunctionId>,
    pub feedback: FxHashMap<FunctionId, Rc<Feedback>>,
    /// The number of each pattern and whether it ran, in order of source and flags.
    pub patterns: Vec<(u32, bool)>,
    /// For a constructor, how many properties its instances should have room for, if that has been measured.
    pub instance_sizes: FxHashMap<FunctionId, u8>,
}

/// For each function of a source: the start and end of its text, and its rank among those with the same.
fn function_places(vm: &mut Vm, source: &Source) -> Vec<(u32, u32, u32)> {
    let mut counts = FxHashMap::default();
    let place = |function| {
        let header = vm.function_header(function);
        let count = counts.entry((header.start, header.end)).or_insert(0);
        (header.start, header.end, std::mem::replace(count, *count + 1))
    };
    source.functions().map(place).collect()
}

/// For each instruction: its offset, its kind, and its rank among those with the same.
fn site_places(body: &FunctionBody) -> impl Iterator<Item = (u32, &'static str, u32)> {
    let mut counts = FxHashMap::default();
    body.ops.iter().zip(&body.positions).map(move |(op, &offset)| {
        let count = counts.entry((offset, op.name())).or_insert(0);
        (offset, op.name(), std::mem::replace(count, *count + 1))
    })
}
