//! Loops. Their start is translated before their body is known, on assumptions that the jumps back then check.
//!
//! A hot, small loop gets its first iteration translated apart. What that checks and loads is then known in the loop
//! proper, unless the body changes it, which hoists it with no pass of its own.

use std::ops::Range;

use rustc_hash::FxHashMap;
use thermos_bytecode::Reg;
use thermos_vm::feedback::Target;

use super::facts::{Change, Facts};
use super::merge::common_rep;
use super::objects::Birth;
use super::{Allocation, Builder, Ended, Flow, State};
use crate::ir::{BlockId, End, NodeId, Op, Rep};
use crate::types::Types;

/// A loop is peeled if it has run so many iterations, and so many for each call.
const HOT_ITERATIONS: u32 = 400;
const ITERATIONS_PER_CALL: u32 = 4;
const MAX_PEELED_NODES: usize = 400;
/// Peeling must take at least one in so many nodes out of the loop.
const HOISTED_SHARE: usize = 10;

/// What holds a value from one iteration to the next.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder<Object> {
    Register(Reg),
    /// Of an object that is put off.
    Field(Object, usize),
}

#[derive(Clone, Default)]
struct Assumption {
    /// What the body has been seen to put in each holder.
    values: FxHashMap<Holder<Birth>, (Rep, Types)>,
    changes: Vec<Change>,
    /// Objects that were put off before the loop, and that its body allocates or reshapes.
    escaping: Vec<Birth>,
    is_peeled: bool,
}

/// What earlier attempts have learned of each loop.
#[derive(Default)]
pub(super) struct Assumptions {
    loops: FxHashMap<(u64, u32), Assumption>,
    are_broken: bool,
    assume_nothing: bool,
    /// How many loops have begun, which tells a loop whether it holds another.
    begun: usize,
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
    parameters: Vec<(Holder<NodeId>, NodeId)>,
    objects: Vec<(NodeId, Allocation)>,
    /// Where its body starts in the log of changes, unless it has assumed that anything may change.
    first_change: Option<usize>,
    first_node: usize,
    serial: usize,
}

/// The first iteration of a loop, while it is being translated.
pub(super) struct Peeled {
    pub(super) range: Range<u32>,
    /// The paths that go on to the second iteration.
    pub(super) again: Vec<State>,
    pub(super) inlined_ops: usize,
}

impl Builder<'_, '_> {
    /// Whether code from outside jumps into the middle of the loop at `pc`.
    pub(super) fn is_entered_inside(&self, pc: u32) -> bool {
        let function = &self.frame().function;
        let has_entries =
            self.frames.len() == 1 && !self.side_entries.is_empty() && function.loop_ends.contains_key(&pc);
        has_entries && self.side_entries.iter().any(|&entry| entry > pc && function.loop_range(pc).contains(&entry))
    }

    /// Starts the first iteration of the loop at the current instruction, if that is to be translated apart.
    pub(super) fn begin_peeling(&mut self) -> bool {
        let (pc, assumption) = (self.frame().pc, self.assumptions.loops.get(&(self.frame().path, self.frame().pc)));
        let is_peeled = assumption.is_some_and(|it| it.is_peeled && !it.changes.contains(&Change::Anything));
        if !is_peeled || self.assumptions.assume_nothing || self.is_entered_inside(pc) || self.frame().peeled.is_some()
        {
            return false;
        }
        let range = self.frame().function.loop_range(pc);
        self.frame_mut().peeled = Some(Peeled { range, again: Vec::new(), inlined_ops: self.inlined_ops });
        true
    }

    /// `None` for a field of an object that has been allocated.
    fn held_by(&mut self, holder: Holder<NodeId>) -> Option<NodeId> {
        match holder {
            Holder::Register(register) => Some(self.get(register)),
            Holder::Field(object, index) => Some(self.resolve(*self.pending(object)?.values.get(index)?)),
        }
    }

    /// The same holder in any attempt.
    fn lasting(&self, holder: Holder<NodeId>) -> Holder<Birth> {
        match holder {
            Holder::Register(register) => Holder::Register(register),
            Holder::Field(object, index) => Holder::Field(self.births[&object], index),
        }
    }

    /// A parameter of a block cannot be an object that is put off.
    fn materialize_held(&mut self, holders: impl IntoIterator<Item = Holder<NodeId>>) {
        holders.into_iter().for_each(|holder| _ = self.held_by(holder).map(|value| self.materialize(value)));
    }

    fn best_rep(&self, value: NodeId) -> (Rep, Types) {
        (if self.types(value) == Types::INT { Rep::Int } else { self.rep(value) }, self.types(value))
    }

    /// Starts the loop at the current instruction. Only one that is entered inside can do without a path to it.
    pub(super) fn begin_loop(&mut self, is_reached: bool) {
        let (function, pc, key) = (self.function(), self.frame().pc, (self.frame().path, self.frame().pc));
        let (range, is_open) = (function.loop_range(pc), self.is_entered_inside(pc));
        let mut assumption = self.assumptions.loops.get(&key).cloned().unwrap_or_default();
        let assume_nothing = is_open || self.assumptions.assume_nothing;
        if assume_nothing {
            assumption.changes = vec![Change::Anything];
        }
        if !is_reached {
            let (block, slots) = (self.new_block(false), vec![None; usize::from(function.body.register_count) + 1]);
            self.state = State { block, slots, objects: Vec::new(), facts: Facts::default(), checkpoint: None };
        }
        self.drop_dead_registers();
        self.tidy_objects();
        let written = function.written_in(range.clone());
        let live = function.liveness.before(pc).iter();
        let changing = live.filter(|&register| register != Reg::UNDEFINED && (is_open || written.contains(register)));
        let mut holders: Vec<_> = changing.map(Holder::Register).collect();
        for (node, _) in self.state.objects.clone() {
            if assume_nothing || assumption.escaping.contains(&self.births[&node]) {
                self.materialize(node);
            }
            let fields =
                (0..self.pending(node).map_or(0, |object| object.values.len())).map(|at| Holder::Field(node, at));
            holders.extend(fields.filter(|&field| assumption.values.contains_key(&self.lasting(field))));
        }
        self.materialize_held(holders.iter().copied());

        let (block, first_node) = (self.new_block(false), self.graph.nodes.len());
        let (mut parameters, mut arguments) = (Vec::new(), Vec::new());
        for holder in holders {
            let Some(value) = self.held_by(holder) else { continue };
            let first = self.best_rep(value);
            let (rep, types) = match assumption.values.get(&self.lasting(holder)) {
                _ if assume_nothing => (Rep::Tagged, Types::all()),
                Some(&(rep, types)) => (common_rep(rep, first.0), types | first.1),
                None => first,
            };
            arguments.push(self.convert(value, rep));
            let types = if rep == Rep::Double { Types::NUMBER } else { types };
            parameters.push((holder, self.add_parameter(block, rep, types)));
        }
        self.end_block(End::Jump(block, arguments));
        for &(holder, parameter) in &parameters {
            match holder {
                Holder::Register(register) => self.define(register, parameter),
                Holder::Field(object, index) => self.update_pending(object, |object| object.values[index] = parameter),
            }
        }
        self.tidy_objects();
        (self.state.block, self.state.checkpoint) = (block, None);
        assumption.changes.iter().for_each(|&change| self.state.facts.forget(change));
        if is_open {
            self.state.facts = Facts::default();
        }
        let first_change = (!assumption.changes.contains(&Change::Anything)).then_some(self.changes.len());
        self.assumptions.begun += 1;
        let (objects, serial) = (self.state.objects.clone(), self.assumptions.begun);
        self.frame_mut().loops.insert(pc, Loop { range, block, parameters, objects, first_change, first_node, serial });
    }

    pub(super) fn jump_back(&mut self, pc: u32) -> Flow {
        if self.frame().peeled.as_ref().is_some_and(|peeled| peeled.range.start == pc) {
            let path = self.state.clone();
            self.frame_mut().peeled.iter_mut().zip([path]).for_each(|(peeled, path)| peeled.again.push(path));
            return Err(Ended);
        }
        let Some(started) = self.frame_mut().loops.remove(&pc) else { return Err(self.leave()) };
        let key = (self.frame().path, pc);
        let mut learned = self.assumptions.loops.remove(&key).unwrap_or_default();
        self.materialize_held(started.parameters.iter().map(|parameter| parameter.0));
        let (mut holds, mut arguments) = (self.check_objects(&started, &mut learned), Vec::new());
        for &(holder, parameter) in &started.parameters {
            let value = self.held_by(holder).unwrap_or(parameter);
            let (assumed, actual) = ((self.rep(parameter), self.graph[parameter].types), self.best_rep(value));
            let needed = (common_rep(assumed.0, actual.0), assumed.1 | actual.1);
            if needed != assumed {
                holds = false;
                learned.values.insert(self.lasting(holder), needed);
            }
            arguments.push(if needed == assumed { self.convert(value, assumed.0) } else { parameter });
        }
        for &change in started.first_change.map_or(&[][..], |first| &self.changes[first..]) {
            if !learned.changes.contains(&change) {
                holds = false;
                learned.changes.push(change);
            }
        }
        if !learned.is_peeled && !learned.changes.contains(&Change::Anything) && self.is_worth_peeling(&started) {
            (holds, learned.is_peeled) = (false, true);
        }
        self.assumptions.are_broken |= !holds;
        self.assumptions.loops.insert(key, learned);
        self.end_block(End::Jump(started.block, arguments));
        self.frame_mut().loops.insert(pc, started);
        Err(Ended)
    }

    /// Whether the objects that were put off before the loop still are, and differ only in its parameters.
    fn check_objects(&self, started: &Loop, learned: &mut Assumption) -> bool {
        let mut holds = true;
        for (node, before) in &started.objects {
            let Allocation::Pending(before) = before else { continue };
            let Some(now) = self.pending(*node).filter(|now| now.is_like(before)) else {
                holds = false;
                learned.escaping.push(self.births[node]);
                continue;
            };
            for (index, (&old, &new)) in before.values.iter().zip(&now.values).enumerate() {
                let (field, new) = (Holder::Field(*node, index), self.resolve(new));
                let has_escaped = self.graph[old].op == Op::Virtual && self.pending(old).is_none();
                if old != new && !has_escaped && started.parameters.iter().all(|parameter| parameter.0 != field) {
                    holds = false;
                    learned.values.insert(self.lasting(field), self.best_rep(new));
                }
            }
        }
        holds
    }

    fn is_worth_peeling(&self, started: &Loop) -> bool {
        let (frame, nodes) = (self.frame(), &self.graph.nodes[started.first_node..]);
        let feedback = &frame.function.feedback;
        let iterations = feedback.at(frame.pc).map_or(0, |seen| seen.bits);
        let is_hot = iterations >= HOT_ITERATIONS.max(feedback.calls.saturating_mul(ITERATIONS_PER_CALL))
            && frame.heat >= Target::MAX_COUNT
            || self.context.vm.options.stress.tier_up;
        if !self.guesses || !is_hot || started.serial != self.assumptions.begun || nodes.len() > MAX_PEELED_NODES {
            return false;
        }
        let (mut is_invariant, mut hoisted, mut placed) = (Vec::with_capacity(nodes.len()), 0, 0);
        for node in nodes {
            let is_fixed = |input: &NodeId| {
                (input.0 as usize).checked_sub(started.first_node).is_none_or(|at| is_invariant.get(at) == Some(&true))
            };
            let repeats = (node.op.floats() || node.op.is_remembered()) && node.inputs.iter().all(is_fixed);
            is_invariant.push(repeats);
            if !node.op.floats() {
                (hoisted, placed) = (hoisted + usize::from(repeats), placed + 1);
            }
        }
        hoisted >= 2 && hoisted * HOISTED_SHARE >= placed
    }
}
