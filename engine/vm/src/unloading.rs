//! Frees generated code that can no longer run, so that a program may evaluate new texts without end.
//!
//! A full collection finds the functions that have a closure or a frame. Their sources stay, with those that their
//! machine code relies on and those that Rust code holds. The numbers of all other generated functions are reused.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use thermos_bytecode::FunctionId;

use crate::{Source, Vm};

/// Which functions a collection has met. It is empty if there is nothing to unload.
#[derive(Default)]
pub(crate) struct MetFunctions(Vec<bool>);

impl MetFunctions {
    #[inline(always)]
    pub(crate) fn add(&mut self, function: FunctionId) {
        if let Some(is_met) = self.0.get_mut(function.0 as usize) {
            *is_met = true;
        }
    }
}

impl Vm {
    pub(crate) fn has_generated_code(&self) -> bool {
        self.sources.generated_bytes > 0
    }

    /// Those that are running or being compiled. Marking adds the rest.
    pub(crate) fn busy_functions(&self) -> MetFunctions {
        if !self.has_generated_code() {
            return MetFunctions::default();
        }
        let mut met = MetFunctions(vec![false; self.sources.next_function as usize]);
        // SAFETY: the list holds only frames that are still running.
        let frames =
            std::iter::successors(unsafe { self.core.frame.as_ref() }, |frame| unsafe { frame.previous.as_ref() });
        let interpreted = frames.map(|frame| frame.code().function);
        interpreted.chain(self.busy_machine_functions()).for_each(|function| met.add(function));
        met
    }

    /// No cache cell may be watched, as after a collection.
    pub(crate) fn unload_unless_met(&mut self, MetFunctions(met): MetFunctions) {
        if met.is_empty() {
            return;
        }
        let is_root = |source: &&Rc<Source>| {
            !source.may_unload()
                || Rc::strong_count(source) > 1
                || source.functions().any(|function| met[function.0 as usize])
        };
        let mut reached: Vec<FunctionId> = self.sources().filter(is_root).map(|source| source.first).collect();
        let mut kept = FxHashSet::default();
        while let Some(first) = reached.pop() {
            if kept.insert(first) {
                reached.extend(self.source_of(first).relied_on.borrow().iter());
            }
        }
        let mut is_gone = vec![false; met.len()];
        for source in self.sources.remove_all_but(&kept) {
            source.functions().for_each(|function| is_gone[function.0 as usize] = true);
            source.names.take().into_iter().for_each(|name| self.atoms.release(name));
        }
        let is_gone = |function: FunctionId| is_gone.get(function.0 as usize) == Some(&true);
        self.drop_codes(is_gone);
        self.drop_machine_code(is_gone);
    }
}
