//! What the translator reads of one function: its bytecode, loops, liveness and feedback.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use thermos_bytecode::{FunctionBody, FunctionFlags, FunctionId, Liveness, Op, Reg, RegisterSet};
use thermos_vm::feedback::{Access, NOT_TAKEN, TAKEN};
use thermos_vm::{Atom, Feedback, Known, Observation, Source, Vm};

/// Larger functions take too long to compile, and their liveness too much memory.
const MAX_OPS: usize = 150_000;
const MAX_LIVENESS_BITS: usize = 1 << 28;
/// Summed over the instructions, each of which may have an exit that lists them.
const MAX_LIVE_REGISTERS: usize = 1 << 23;
/// An entry at a loop holds all of the function that follows it.
const MAX_REENTERED_OPS: usize = 2000;
const REENTERED_ITERATIONS: u32 = 40;

pub struct Function {
    pub id: FunctionId,
    pub flags: FunctionFlags,
    /// `None` for the loop of an array method. Holding it keeps the function from being unloaded.
    source: Option<Rc<Source>>,
    pub body: FunctionBody,
    pub feedback: Rc<Feedback>,
    pub liveness: Liveness,
    /// For the first instruction of each loop, one past its last.
    pub loop_ends: FxHashMap<u32, u32>,
}

impl Function {
    fn read(vm: &mut Vm, id: FunctionId, trained: Option<&Rc<Feedback>>) -> Option<Function> {
        let source = vm.find_source(id).filter(|source| source.realm.0 == 0).cloned();
        let flags = match Known::from_function(id) {
            Some(_) => FunctionFlags::STRICT,
            None => source.as_ref().map(|_| vm.function_header(id).flags)?,
        };
        let body = vm.body(id);
        if body.ops.len() > MAX_OPS || body.ops.len() * usize::from(body.register_count) > MAX_LIVENESS_BITS {
            return None;
        }
        let back_jumps = (1..)
            .zip(&body.ops)
            .filter_map(|(end, op)| if let Op::JumpBack { to } = op { Some((to.0, end)) } else { None });
        let (loop_ends, liveness) = (back_jumps.collect(), Liveness::of(&body));
        if liveness.total() > MAX_LIVE_REGISTERS {
            return None;
        }
        Some(Function {
            id,
            flags,
            source,
            feedback: trained.cloned().unwrap_or_else(|| vm.feedback(id)),
            liveness,
            loop_ends,
            body,
        })
    }

    /// From a loop's first instruction to the last that can lead back to it. A `continue` in an inner loop may be
    /// the last jump back, and the rest of that inner loop can lead to it.
    pub fn loop_range(&self, start: u32) -> Range<u32> {
        let (mut end, mut pc) = (self.loop_ends[&start], start);
        while pc < end {
            end = end.max(self.loop_ends.get(&pc).copied().unwrap_or(0));
            pc += 1;
        }
        start..end
    }

    pub fn written_in(&self, range: Range<u32>) -> RegisterSet {
        let mut written = RegisterSet::empty(self.body.register_count);
        self.body.ops[range.start as usize..range.end as usize]
            .iter()
            .for_each(|op| op.for_each_write(|register| written.insert(register)));
        written
    }

    /// What must be kept while the call at `pc` runs, whose result goes to `result`.
    pub fn live_across(&self, pc: u32, result: Reg) -> RegisterSet {
        let mut live = self.liveness.before(pc + 1).clone();
        live.remove(result);
        self.body.handler_at(pc).inspect(|handler| live.add_all(self.liveness.before(handler.0)));
        live
    }
}

/// Functions that have been read. It must not outlive a change to their feedback.
#[derive(Default)]
pub struct Functions {
    read: FxHashMap<FunctionId, Option<Rc<Function>>>,
    trained: FxHashMap<FunctionId, Rc<Feedback>>,
    /// Names that some site has found in objects of many shapes.
    widespread: FxHashSet<Atom>,
}

impl Functions {
    /// For a VM that has not run the functions itself.
    pub fn trained(vm: &mut Vm, feedback: FxHashMap<FunctionId, Rc<Feedback>>) -> Functions {
        let mut functions = Functions { trained: feedback, ..Functions::default() };
        let is_wide = |seen: &Observation| seen.access.contains(Access::MEGAMORPHIC);
        let wide = functions
            .trained
            .iter()
            .filter(|(_, feedback)| feedback.observations.iter().any(|(_, seen)| is_wide(seen)));
        for function in wide
            .map(|(&id, _)| id)
            .collect::<Vec<_>>()
            .into_iter()
            .filter_map(|id| functions.get(vm, id))
            .collect::<Vec<_>>()
        {
            for (pc, _) in function.feedback.observations.iter().filter(|(_, seen)| is_wide(seen)) {
                if let Op::GetNamed { name, .. } = function.body.ops[*pc as usize] {
                    functions.widespread.insert(name);
                }
            }
        }
        functions
    }

    /// The outermost loops that often go round and hold code that has never run. Another input is likely to leave
    /// them, and should not have to stay in the interpreter.
    pub fn loops_to_reenter(&mut self, vm: &mut Vm, id: FunctionId) -> Vec<u32> {
        let Some(function) = self.get(vm, id).filter(|function| function.body.ops.len() <= MAX_REENTERED_OPS) else {
            return Vec::new();
        };
        let (mut starts, mut chosen, mut covered) = (Vec::from_iter(function.loop_ends.keys().copied()), Vec::new(), 0);
        starts.sort_unstable();
        for start in starts {
            let (range, mut iterations, mut has_unknown_code) = (function.loop_range(start), 0u32, false);
            for (pc, seen) in range.clone().filter_map(|pc| Some((pc, function.feedback.at(pc)?))) {
                match function.body.ops[pc as usize] {
                    Op::JumpBack { to } if to.0 == start => iterations = iterations.saturating_add(seen.bits),
                    Op::Switch { .. } => has_unknown_code = true,
                    op => {
                        has_unknown_code |=
                            op.target().is_some() && seen.bits & (TAKEN | NOT_TAKEN) != TAKEN | NOT_TAKEN
                    }
                }
            }
            if start >= covered
                && has_unknown_code
                && iterations >= REENTERED_ITERATIONS.max(function.feedback.calls.saturating_mul(2))
            {
                covered = range.end;
                chosen.push(start);
            }
        }
        chosen
    }

    /// The first function of each source that has been read.
    pub(crate) fn sources(&self) -> impl Iterator<Item = FunctionId> {
        self.read.values().filter_map(|function| Some(function.as_ref()?.source.as_ref()?.first))
    }

    pub(super) fn is_widespread(&self, name: Atom) -> bool {
        self.widespread.contains(&name)
    }

    /// `None` for a function that cannot be compiled, or whose source has not been loaded.
    pub(super) fn get(&mut self, vm: &mut Vm, id: FunctionId) -> Option<Rc<Function>> {
        self.read.entry(id).or_insert_with(|| Function::read(vm, id, self.trained.get(&id)).map(Rc::new)).clone()
    }
}
