//! Where machine code hands over to the interpreter, and where an exception goes.
//!
//! All guards between two changes share one exit: the interpreter simply does again what lay between.

use thermos_bytecode::{Op as Instruction, Reg};
use thermos_vm::machine::metadata::{Recipe, Step};

use super::facts::Change;
use super::{Builder, Ended, Flow};
use crate::ir::{End, ExitId, ExitState, FrameState, NodeId, Op, Rep, TraceId, Virtual};
use crate::types::Types;

impl Builder<'_, '_> {
    pub(super) fn exit(&self) -> ExitId {
        self.state.checkpoint.expect("an instruction guards before it changes anything")
    }

    pub(super) fn leave(&mut self) -> Ended {
        self.end_block(End::Exit(self.exit()))
    }

    /// Makes sure that the interpreter can take over at or before the current instruction.
    pub(super) fn ensure_checkpoint(&mut self) {
        if self.state.checkpoint.is_none() {
            let exit = self.exit_at(self.frames.len() - 1, self.frame().pc);
            self.state.checkpoint = Some(exit);
            if self.context.vm.options.stress.deopt {
                self.add_effect(Op::StressGuard(exit), &[]);
            }
        }
    }

    /// An exit to `pc` of the frame at `depth`.
    fn exit_at(&mut self, depth: usize, pc: u32) -> ExitId {
        let mut state = ExitState { frames: Vec::new(), objects: Vec::new() };
        let mut visited = Vec::new();
        for (index, frame) in self.frames[..=depth].iter().enumerate() {
            let (count, live) = (
                frame.function.body.register_count,
                frame.function.liveness.before(pc.min(frame.function.body.ops.len() as u32)),
            );
            let mut save = |slot: usize| {
                self.state.slots[frame.base + slot].map(|node| self.save(node, &mut visited, &mut state.objects))
            };
            // An outer frame has dropped what is dead already.
            let registers = (1..count).map(Reg).filter(|&register| index < depth || live.contains(register));
            let registers = registers.filter_map(|register| Some((register, save(register.index())?))).collect();
            let (pc, constructed) = (if index < depth { frame.pc } else { pc }, save(count.into()));
            state.frames.push(FrameState {
                function: frame.function.id,
                pc,
                result: frame.result,
                constructed,
                registers,
            });
        }
        *self.exit_ids.entry(state).or_insert_with_key(|state| {
            self.graph.exits.push(state.clone());
            ExitId(self.graph.exits.len() as u32 - 1)
        })
    }

    /// The node that an exit saves for a value, after listing the objects that it would have to allocate.
    fn save(&self, node: NodeId, visited: &mut Vec<NodeId>, objects: &mut Vec<(NodeId, Virtual)>) -> NodeId {
        let node = self.resolve(node);
        if let Some(object) = self.pending(node).filter(|_| !visited.contains(&node)) {
            visited.push(node);
            let values = object.values.iter().map(|&value| self.save(value, visited, objects)).collect();
            objects.push((node, Virtual { values, ..*object }));
            // A cycle goes through a scope, which is made first. Else an object is younger than what it holds.
            objects.sort_by_key(|(id, object)| (object.recipe != Recipe::Storage, *id));
        }
        match self.graph[node].op {
            Op::Box => self.graph[node].inputs[0],
            _ => node,
        }
    }

    pub(super) fn trace(&mut self) -> TraceId {
        let steps = self.frames.iter().rev().map(|frame| {
            let (body, pc) = (&frame.function.body, frame.pc as usize);
            Step {
                function: frame.function.id,
                position: body.positions[pc],
                constructs: matches!(body.ops[pc], Instruction::Construct { .. }),
            }
        });
        *self.trace_ids.entry(steps.collect()).or_insert_with_key(|steps| {
            self.graph.traces.push(steps.clone());
            TraceId(self.graph.traces.len() as u32 - 1)
        })
    }

    /// Adds a node that may run any code, and gives zero for an exception.
    pub(super) fn may_throw(&mut self, op: Op, inputs: &[NodeId], types: Types) -> Flow<NodeId> {
        let result = self.add(op, inputs, if types.is_empty() { Rep::Word } else { Rep::Tagged }, types);
        self.change(Change::Anything);
        let returned = self.is_nonzero(result);
        match self.exception_exit() {
            Some(exit) => drop(self.add_effect(Op::Guard(exit), &[returned])),
            None => {
                let (normal, thrown) = self.fork(returned, true);
                self.state = thrown.expect("the outcome is not known");
                self.throw();
                self.state = normal.expect("the outcome is not known");
            }
        }
        Ok(result)
    }

    /// The depth and the first instruction of the handler that an exception goes to.
    fn handler(&self) -> Option<(usize, u32)> {
        self.frames
            .iter()
            .enumerate()
            .rev()
            .find_map(|(depth, frame)| Some((depth, frame.function.body.handler_at(frame.pc)?.0)))
    }

    /// Where an exception leaves the code, unless its handler has run before and so is part of the code.
    fn exception_exit(&mut self) -> Option<ExitId> {
        let Some((depth, pc)) = self.handler() else { return Some(ExitId::THROW) };
        (self.guesses && self.frames[depth].function.feedback.at(pc).is_none()).then(|| self.exit_at(depth, pc))
    }

    /// Ends the path with the pending exception.
    pub(super) fn throw(&mut self) -> Ended {
        if let Some(exit) = self.exception_exit() {
            return self.end_block(End::Exit(exit));
        }
        let (depth, pc) = self.handler().expect("there is no exit only if there is a handler");
        let mut state = self.state.clone();
        state.slots.truncate(self.frames.get(depth + 1).map_or(usize::MAX, |inner| inner.base));
        state.checkpoint = None;
        self.frames[depth].pending.entry(pc).or_default().push(state);
        Ended
    }
}
