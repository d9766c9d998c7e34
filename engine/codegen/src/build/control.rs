//! The walk over a function's instructions, and the instructions that decide where it goes on.

use thermos_bytecode::{Label, Op as Instruction, Out, Reg, RegisterSet, SwitchKind};
use thermos_vm::feedback::{NOT_TAKEN, TAKEN};
use thermos_vm::{Coroutine, Storage, Value};

use super::{Builder, Ended, Flow, State};
use crate::ir::{End, NodeId, Op, Rep, Width};
use crate::types::Types;

impl Builder<'_, '_> {
    /// Translates the innermost frame, which the current path enters at `entry`.
    pub(super) fn translate_frame(&mut self, entry: u32) {
        let function = self.function();
        self.jump(Label(entry));
        let (mut pc, mut is_live, mut just_peeled) = (0, false, false);
        while let Some(&instruction) = function.body.ops.get(pc as usize) {
            self.frame_mut().pc = pc;
            if let Some(mut paths) = self.frame_mut().pending.remove(&pc) {
                paths.extend(is_live.then(|| self.state.clone()));
                is_live = self.arrive(paths, instruction).is_ok();
            }
            let starts_loop = (is_live || self.is_entered_inside(pc)) && function.loop_ends.contains_key(&pc);
            if starts_loop && (just_peeled || !self.begin_peeling()) {
                self.begin_loop(std::mem::replace(&mut is_live, true));
            }
            is_live = is_live && self.step(instruction).is_ok();
            (pc, just_peeled) = (pc + 1, false);
            if let Some(peeled) = self.frame_mut().peeled.take_if(|peeled| peeled.range.end == pc) {
                (pc, just_peeled, self.inlined_ops) = (peeled.range.start, true, peeled.inlined_ops);
                self.frame_mut().pending.insert(pc, peeled.again);
            }
        }
    }

    fn step(&mut self, instruction: Instruction) -> Flow {
        if self.state.objects.len() > 4 {
            self.drop_dead_registers();
            self.tidy_objects();
        }
        // Taking the exception is the first thing that a handler does, and it cannot be done twice.
        if !matches!(instruction, Instruction::Catch { .. } | Instruction::Resumed { .. }) {
            self.ensure_checkpoint();
        }
        self.translate_instruction(instruction)
    }

    /// Merges the paths to the current instruction. One that the instruction sends on for certain skips the merge,
    /// so that a test's result is never turned into a value only to be tested again.
    fn arrive(&mut self, mut paths: Vec<State>, instruction: Instruction) -> Flow {
        let (function, pc) = (self.function(), self.frame().pc);
        paths.iter_mut().for_each(|path| self.on_path(path, Self::drop_dead_registers));
        let may_split = paths.len() > 1 && !function.loop_ends.contains_key(&pc);
        let mut rest = Vec::new();
        for mut path in paths {
            let goes_alone = may_split
                && self.on_path(&mut path, |b| match instruction {
                    Instruction::Return { .. } | Instruction::Jump { .. } => true,
                    Instruction::JumpIfTruthy { src, .. } => {
                        let value = b.get(src);
                        b.rep(value) == Rep::Boolean || b.as_constant(value).is_some()
                    }
                    _ => false,
                });
            if goes_alone {
                self.state = path;
                let _ = self.step(instruction).map(|()| self.jump(Label(pc + 1)));
            } else {
                rest.push(path);
            }
        }
        self.merge(rest)
    }

    /// Also drops what an instruction has pushed after its frame's slots.
    pub(super) fn keep_only(&mut self, live: &RegisterSet) {
        let (base, count) = (self.frame().base, usize::from(self.frame().function.body.register_count));
        self.state.slots.truncate(base + count + 1);
        (0..)
            .zip(&mut self.state.slots[base..base + count])
            .filter(|(register, _)| !live.contains(Reg(*register)))
            .for_each(|(_, slot)| *slot = None);
    }

    pub(super) fn drop_dead_registers(&mut self) {
        self.keep_only(self.function().liveness.before(self.frame().pc));
    }

    pub(super) fn jump(&mut self, to: Label) -> Ended {
        let path = self.state.clone();
        self.frame_mut().pending.entry(to.0).or_default().push(path);
        Ended
    }

    /// Jumps if the test's outcome is `when`. A direction that has never been taken is left to the interpreter.
    pub(super) fn branch(&mut self, test: NodeId, when: bool, to: Label) -> Flow {
        let test = if when { test } else { self.not(test) };
        if let Some(jumps) = self.outcome(test) {
            return if jumps { Err(self.jump(to)) } else { Ok(()) };
        }
        // A test that may have run user code cannot be made again.
        match if self.state.checkpoint.is_some() { self.observe()?.bits & (TAKEN | NOT_TAKEN) } else { 0 } {
            TAKEN => self.guard(test).and_then(|()| Err(self.jump(to))),
            NOT_TAKEN => self.guard_not(test),
            _ => {
                let stays = self.not(test);
                let (staying, jumping) = self.fork(stays, false);
                self.frame_mut().pending.entry(to.0).or_default().extend(jumping);
                self.merge(staying.into_iter().collect())
            }
        }
    }

    pub(super) fn switch(&mut self, src: Reg, table: u32) -> Flow {
        let (function, observation, value) = (self.function(), self.observe()?, self.get(src));
        let table = &function.body.switches[table as usize];
        let wanted = if table.kind == SwitchKind::Int { Types::INT } else { Types::STRING };
        if !Types::from(observation.first()).is_within(wanted) {
            if table.kind == SwitchKind::Int && self.types(value).contains(Types::DOUBLE) {
                let tagged = self.tagged(value);
                let is_negative_zero = self.equals_bits(tagged, Value::NEGATIVE_ZERO.bits());
                self.guard_not(is_negative_zero)?;
            }
            let may_match = self.is(value, wanted);
            let (matching, other) = self.fork(may_match, false);
            let next = self.frame().pc + 1;
            self.frame_mut().pending.entry(next).or_default().extend(other);
            self.merge(matching.into_iter().collect())?;
        }
        let case = match (table.kind, self.as_atom(value)) {
            (SwitchKind::Int, _) => self.expect_int(value)?,
            (_, Some(atom)) => self.int(atom.0 as i32),
            (_, None) => self.expect(value, Types::STRING).map(|string| self.add_int(Op::SwitchAtom, &[string]))?,
        };
        if let Some(known) = self.as_int(case) {
            return table.cases.iter().find(|case| case.0 == known).map_or(Ok(()), |case| Err(self.jump(case.1)));
        }
        let default = (observation.bits & NOT_TAKEN != 0).then_some(Label(self.frame().pc + 1));
        let cases: Vec<_> =
            table.cases.iter().map(|&(case, to)| (case, self.observation_at(to.0).map(|_| to))).collect();
        Err(self.dispatch(case, &cases, default))
    }

    /// Ends the path with a switch. A target of `None` is left to the interpreter.
    fn dispatch(&mut self, value: NodeId, cases: &[(i32, Option<Label>)], default: Option<Label>) -> Ended {
        let from = self.state.block;
        let mut blocks = rustc_hash::FxHashMap::default();
        let mut block_for = |b: &mut Self, target: Option<Label>| {
            *blocks.entry(target.map(|label| label.0)).or_insert_with(|| {
                b.state.block = b.new_block(target.is_none());
                if let Some(to) = target {
                    b.jump(to)
                } else {
                    b.leave()
                };
                b.state.block
            })
        };
        let cases = cases
            .iter()
            .filter(|case| case.1 != default)
            .map(|&(case, target)| (case, block_for(self, target)))
            .collect();
        let default = block_for(self, default);
        self.state.block = from;
        self.end_block(End::Switch(value, cases, default))
    }

    pub(super) fn return_value(&mut self, mut value: NodeId) -> Flow {
        if self.frames.len() == 1 {
            let value = self.tagged(value);
            return Err(self.end_block(End::Return(value)));
        }
        if let Some(this) = self.state.slots.last().copied().flatten() {
            value = self.constructed(value, this)?;
        }
        let (mut path, outer) = (self.state.clone(), &self.frames[self.frames.len() - 2]);
        path.slots.truncate(self.frame().base);
        path.slots[outer.base + self.frame().result.index()] = Some(value);
        self.frame_mut().returned.push(path);
        Err(Ended)
    }

    /// The result of `new`, when the constructor has returned `value`.
    pub(super) fn constructed(&mut self, value: NodeId, this: NodeId) -> Flow<NodeId> {
        let is_object = self.is(value, Types::OBJECT);
        self.choose(is_object, |_| Ok(value), |_| Ok(this))
    }

    pub(super) fn resume(&mut self) -> Flow {
        let (function, coroutine) = (self.function(), self.get(Reg::NEW_TARGET));
        let is_first_call = self.is(coroutine, Types::UNDEFINED);
        let (first, later) = self.fork(is_first_call, false);
        if let Some(later) = later.filter(|_| self.side_entries.is_empty()) {
            self.state = later;
            let points = (0..).zip(&function.body.ops).filter(|(_, op)| matches!(op, Instruction::Resumed { .. }));
            let cases: Vec<_> =
                points.filter_map(|(pc, _)| self.observation_at(pc).map(|_| (pc as i32, Some(Label(pc))))).collect();
            self.side_entries.extend(cases.iter().map(|case| case.0 as u32));
            let pc = self.load_int(coroutine, Storage::size_for(Coroutine::PC), Width::Int);
            self.dispatch(pc, &cases, None);
        }
        self.merge(first.into_iter().collect())
    }

    pub(super) fn suspend(&mut self, coroutine: Reg, src: Reg) -> Flow {
        let (function, resumed, coroutine) = (self.function(), self.frame().pc + 1, self.get(coroutine));
        for register in function
            .liveness
            .before(resumed)
            .iter()
            .filter(|&register| ![Reg::UNDEFINED, Reg::NEW_TARGET].contains(&register))
        {
            let value = self.get(register);
            self.store(&[coroutine], Storage::size_for(Coroutine::REGISTERS + register.index()), value);
        }
        let (pc, value) = (self.int(resumed as i32), self.get(src));
        self.store(&[coroutine], Storage::size_for(Coroutine::PC), pc);
        self.return_value(value)
    }

    pub(super) fn resumed(&mut self, value: Out, mode: Out) {
        let (function, coroutine) = (self.function(), self.get(Reg::NEW_TARGET));
        let live = function.liveness.before(self.frame().pc);
        for register in live.iter().filter(|&register| ![Reg::UNDEFINED, Reg::NEW_TARGET].contains(&register)) {
            let saved = self.load(coroutine, Storage::size_for(Coroutine::REGISTERS + register.index()), Types::all());
            self.define(register, saved);
        }
        let sent = self.load(coroutine, Storage::size_for(Coroutine::VALUE), Types::VALUE);
        let how = self.load_int(coroutine, Storage::size_for(Coroutine::MODE), Width::Int);
        self.set(value, sent);
        self.set(mode, how);
    }
}
