//! Loops. Their start is translated before their body is known, on assumptions that the jumps back then check.

use std::ops::Range;

use rustc_hash::FxHashMap;
use thermos_bytecode::Reg;

use super::facts::{Change, Facts};
use super::merge::common_rep;
use super::{Allocation, Builder, Ended, Flow, State};
use crate::ir::{BlockId, End, NodeId, Rep};
use crate::types::Types;

#[derive(Clone, Default)]
struct Assumption {
    /// What the body has been seen to put in a register.
    registers: FxHashMap<Reg, (Rep, Types)>,
    changes: Vec<Change>,
    /// The body changes or allocates an object that was put off before the loop.
    needs_objects: bool,
}

/// What earlier attempts have learned of each loop.
#[derive(Default)]
pub(super) struct Assumptions {
    loops: FxHashMap<(u64, u32), Assumption>,
    are_broken: bool,
    assume_nothing: bool,
}

impl Assumptions {
    pub(super) fn begin(&mut self, assume_nothing: bool) {
        (self.are_broken, self.assume_nothing) = (false, assume_nothing);
    }

    pub(super) fn held(&self) -> bool {
        !self.are_broken
    }
}

pub(super) struct Loop {
    pub(super) range: Range<u32>,
    block: BlockId,
    parameters: Vec<(Reg, NodeId)>,
    objects: Vec<(NodeId, Allocation)>,
    /// Where its body starts in the log of changes, unless it has assumed that anything may change.
    first_change: Option<usize>,
}

impl Builder<'_, '_> {
    /// Whether code from outside jumps into the middle of the loop at `pc`.
    pub(super) fn is_entered_inside(&self, pc: u32) -> bool {
        let function = &self.frame().function;
        let has_entries =
            self.frames.len() == 1 && !self.side_entries.is_empty() && function.loop_ends.contains_key(&pc);
        has_entries && self.side_entries.iter().any(|&entry| entry > pc && function.loop_range(pc).contains(&entry))
    }

    /// Starts the loop at the current instruction. Only one that is entered inside can do without a path to it.
    pub(super) fn begin_loop(&mut self, is_reached: bool) {
        let (function, pc, key) = (self.function(), self.frame().pc, (self.frame().path, self.frame().pc));
        let (range, is_open) = (function.loop_range(pc), self.is_entered_inside(pc));
        let mut assumption = self.assumptions.loops.get(&key).cloned().unwrap_or_default();
        let assume_nothing = is_open || self.assumptions.assume_nothing;
        if assume_nothing {
            (assumption.changes, assumption.needs_objects) = (vec![Change::Anything], true);
        }
        if !is_reached {
            let (block, slots) = (self.new_block(false), vec![None; usize::from(function.body.register_count) + 1]);
            self.state = State { block, slots, objects: Vec::new(), facts: Facts::default(), checkpoint: None };
        }
        self.tidy_objects();
        if assumption.needs_objects {
            self.state.objects.clone().into_iter().for_each(|(node, _)| _ = self.materialize(node));
        }
        let (written, block) = (function.written_in(range.clone()), self.new_block(false));
        let changing = function
            .liveness
            .before(pc)
            .iter()
            .filter(|&register| register != Reg::UNDEFINED && (is_open || written.contains(register)));
        let (mut parameters, mut arguments) = (Vec::new(), Vec::new());
        for register in changing {
            let value = self.get(register);
            let first = if self.types(value) == Types::INT {
                (Rep::Int, Types::INT)
            } else {
                (self.rep(value), self.types(value))
            };
            let (rep, types) = match assumption.registers.get(&register) {
                _ if assume_nothing => (Rep::Tagged, Types::all()),
                Some(&(rep, types)) => (common_rep(rep, first.0), types | first.1),
                None => first,
            };
            arguments.push(self.convert(value, rep));
            parameters.push((
                register,
                self.add_parameter(block, rep, if rep == Rep::Double { Types::NUMBER } else { types }),
            ));
        }
        self.end_block(End::Jump(block, arguments));
        parameters.iter().for_each(|&(register, parameter)| self.define(register, parameter));
        self.tidy_objects();
        (self.state.block, self.state.checkpoint) = (block, None);
        assumption.changes.iter().for_each(|&change| self.state.facts.forget(change));
        if is_open {
            self.state.facts = Facts::default();
        }
        let first_change = (!assumption.changes.contains(&Change::Anything)).then_some(self.changes.len());
        let objects = self.state.objects.clone();
        self.frame_mut().loops.insert(pc, Loop { range, block, parameters, objects, first_change });
    }

    pub(super) fn jump_back(&mut self, pc: u32) -> Flow {
        let Some(started) = self.frame_mut().loops.remove(&pc) else { return Err(self.leave()) };
        let key = (self.frame().path, pc);
        let mut learned = self.assumptions.loops.remove(&key).unwrap_or_default();
        let (mut holds, mut arguments) = (true, Vec::new());
        for &(register, parameter) in &started.parameters {
            let value = self.get(register);
            let (assumed, types) = ((self.rep(parameter), self.graph[parameter].types), self.types(value));
            let needed = (
                common_rep(assumed.0, if types == Types::INT { Rep::Int } else { self.rep(value) }),
                assumed.1 | types,
            );
            if needed != assumed {
                holds = false;
                learned.registers.insert(register, needed);
            }
            arguments.push(if needed == assumed { self.convert(value, assumed.0) } else { parameter });
        }
        for &change in started.first_change.map_or(&[][..], |first| &self.changes[first..]) {
            if !learned.changes.contains(&change) {
                holds = false;
                learned.changes.push(change);
            }
        }
        if !started.objects.iter().all(|object| self.state.objects.contains(object)) {
            (holds, learned.needs_objects) = (false, true);
        }
        self.assumptions.are_broken |= !holds;
        self.assumptions.loops.insert(key, learned);
        self.end_block(End::Jump(started.block, arguments));
        self.frame_mut().loops.insert(pc, started);
        Err(Ended)
    }
}
