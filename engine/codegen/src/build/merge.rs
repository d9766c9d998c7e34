//! Paths that part and meet again.

use std::rc::Rc;

use super::{Allocation, Builder, Ended, Flow, State};
use crate::ir::{BlockId, End, NodeId, Rep, Virtual};
use crate::types::Types;

/// The representation that can hold both.
pub(super) fn common_rep(a: Rep, b: Rep) -> Rep {
    match (a, b) {
        _ if a == b => a,
        (Rep::Int, Rep::Double) | (Rep::Double, Rep::Int) => Rep::Double,
        _ => Rep::Tagged,
    }
}

impl Builder<'_, '_> {
    /// Ends the current path with a branch, and gives the paths on which the test holds and fails.
    pub(super) fn fork(&mut self, test: NodeId, failure_is_cold: bool) -> (Option<State>, Option<State>) {
        if let Some(holds) = self.outcome(test) {
            return (holds.then(|| self.state.clone()), (!holds).then(|| self.state.clone()));
        }
        let is_cold = self.graph[self.state.block].is_cold;
        let (yes, no) = (self.new_block(is_cold), self.new_block(is_cold || failure_is_cold));
        self.end_block(End::Branch(test, yes, no));
        let before = self.state.clone();
        self.state.block = yes;
        self.learn(test, true);
        let holding = std::mem::replace(&mut self.state, State { block: no, ..before });
        self.learn(test, false);
        (Some(holding), Some(self.state.clone()))
    }

    /// Goes on where the test holds. The path on which it fails is added to `others`.
    pub(super) fn go_on_if(&mut self, test: NodeId, others: &mut Vec<State>, failure_is_cold: bool) -> Flow {
        let (holding, failing) = self.fork(test, failure_is_cold);
        others.extend(failing);
        self.merge(holding.into_iter().collect())
    }

    /// The value of one branch or the other.
    pub(super) fn choose(
        &mut self,
        test: NodeId,
        yes: impl FnOnce(&mut Self) -> Flow<NodeId>,
        no: impl FnOnce(&mut Self) -> Flow<NodeId>,
    ) -> Flow<NodeId> {
        if let Some(holds) = self.outcome(test) {
            return if holds { yes(self) } else { no(self) };
        }
        // The caller may hold any of these, so each gets a slot that follows it through the merge.
        let held: Vec<NodeId> = self.state.objects.iter().map(|object| object.0).collect();
        self.state.slots.extend(held.iter().copied().map(Some));
        let (holding, failing) = self.fork(test, false);
        let paths = [holding.and_then(|path| self.follow(path, yes)), failing.and_then(|path| self.follow(path, no))];
        self.merge(paths.into_iter().flatten().collect())?;
        let value = self.state.slots.pop().flatten().expect("each path has pushed its value");
        for node in held.into_iter().rev() {
            let now = self.state.slots.pop().flatten().expect("it was pushed above");
            if now != node && self.state.objects.iter().all(|object| object.0 != node) {
                self.state.objects.push((node, Allocation::Done(now)));
            }
        }
        Ok(self.resolve(value))
    }

    /// Runs `build` on a path, and pushes its value as one more slot.
    fn follow(&mut self, path: State, build: impl FnOnce(&mut Self) -> Flow<NodeId>) -> Option<State> {
        self.state = path;
        let value = build(self).ok()?;
        self.state.slots.push(Some(value));
        Some(self.state.clone())
    }

    /// Runs `build` with `path` as the current one.
    pub(super) fn on_path<R>(&mut self, path: &mut State, build: impl FnOnce(&mut Self) -> R) -> R {
        std::mem::swap(&mut self.state, path);
        let result = build(self);
        std::mem::swap(&mut self.state, path);
        result
    }

    /// Makes the current path the continuation of all these, whose dead slots have been dropped.
    pub(super) fn merge(&mut self, mut paths: Vec<State>) -> Flow {
        if paths.len() <= 1 {
            self.state = paths.pop().ok_or(Ended)?;
            return Ok(());
        }
        while self.reconcile_objects(&mut paths) {}
        let block = self.new_block(paths.iter().all(|path| self.graph[path.block].is_cold));
        let mut merged = State { block, ..paths[0].clone() };
        let mut arguments = vec![Vec::new(); paths.len()];
        let undefined = self.constant(thermos_vm::Value::UNDEFINED);
        for slot in (0..merged.slots.len()).filter(|&slot| differs(&paths, slot)).collect::<Vec<_>>() {
            let values = paths.iter().map(|path| path.slots[slot].unwrap_or(undefined)).collect();
            merged.slots[slot] = Some(self.join(values, &mut paths, block, &mut arguments));
        }
        for (node, allocation) in &mut merged.objects {
            let Allocation::Pending(object) = allocation else { continue };
            for index in 0..object.values.len() {
                let values: Vec<NodeId> = versions(&paths, *node).map(|version| version.values[index]).collect();
                if values.iter().any(|&value| value != values[0]) {
                    Rc::make_mut(object).values[index] = self.join(values, &mut paths, block, &mut arguments);
                }
            }
        }
        for (path, arguments) in paths.iter().zip(arguments) {
            merged.facts.meet(&path.facts);
            merged.checkpoint = merged.checkpoint.filter(|_| merged.checkpoint == path.checkpoint);
            self.graph.blocks[path.block.0 as usize].end = End::Jump(block, arguments);
        }
        self.state = merged;
        Ok(())
    }

    /// A parameter of `block` that gets one of the values on each path.
    fn join(
        &mut self,
        values: Vec<NodeId>,
        paths: &mut [State],
        block: BlockId,
        arguments: &mut [Vec<NodeId>],
    ) -> NodeId {
        let rep = values.iter().map(|&value| self.rep(value)).reduce(common_rep).expect("there are paths");
        let mut types = Types::empty();
        for ((path, value), arguments) in paths.iter_mut().zip(values).zip(arguments) {
            self.on_path(path, |b| {
                types |= b.types(value);
                arguments.push(b.convert(value, rep));
            });
        }
        self.add_parameter(block, rep, if rep == Rep::Double { Types::NUMBER } else { types })
    }

    /// To a representation that can hold the value for certain.
    pub(super) fn convert(&mut self, value: NodeId, rep: Rep) -> NodeId {
        match rep {
            _ if rep == self.rep(value) && rep != Rep::Tagged => value,
            Rep::Double => self.expect_double(value).unwrap_or(value),
            Rep::Int => self.expect_int(value).unwrap_or(value),
            _ => self.tagged(value),
        }
    }

    /// Allocates the objects about which the paths disagree, and says whether there were any.
    fn reconcile_objects(&mut self, paths: &mut [State]) -> bool {
        paths.iter_mut().for_each(|path| self.on_path(path, Self::tidy_objects));
        let mut doomed: Vec<NodeId> = Vec::new();
        for path in paths.iter().filter(|path| !path.objects.is_empty()) {
            for &(node, _) in &path.objects {
                let Some(object) = path.pending(node) else { continue };
                if versions(paths, node).filter(|version| version.is_like(object)).count() < paths.len() {
                    doomed.push(node);
                    continue;
                }
                let fields = object.values.iter().enumerate().filter(|&(_, &value)| path.pending(value).is_some());
                let differing =
                    fields.filter(|&(index, &value)| versions(paths, node).any(|it| it.values[index] != value));
                doomed.extend(differing.map(|(_, &value)| value));
            }
            let in_differing_slots =
                path.slots.iter().enumerate().filter(|&(slot, _)| differs(paths, slot)).filter_map(|(_, node)| *node);
            doomed.extend(in_differing_slots.filter(|&node| path.objects.iter().any(|object| object.0 == node)));
        }
        for path in paths.iter_mut() {
            self.on_path(path, |b| doomed.iter().for_each(|&node| _ = b.pending(node).map(|_| b.materialize(node))));
        }
        !doomed.is_empty()
    }
}

/// What an object holds on each of the paths that put it off.
fn versions(paths: &[State], node: NodeId) -> impl Iterator<Item = &Rc<Virtual>> {
    paths.iter().filter_map(move |path| path.pending(node))
}

fn differs(paths: &[State], slot: usize) -> bool {
    paths.iter().any(|path| path.slots[slot] != paths[0].slots[slot])
}
