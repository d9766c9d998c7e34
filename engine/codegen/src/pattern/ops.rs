//! The code for each instruction, and for resuming the frames that instructions push.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder};
use thermos_regexp::{BACKTRACK, Frame, Mode, Op, Outcome, Span, State, UNBOUNDED};

use super::frames::Top;
use super::{FRAME, Lowering, TRUSTED, UNALIGNED, signature};

const A: i32 = offset_of!(Frame, a) as i32;
const B: i32 = offset_of!(Frame, b) as i32;

impl Lowering<'_> {
    pub(super) fn instructions(&mut self) {
        // Blocks for targets that lie behind their jumps, or that only a resumed frame leads to.
        for (index, &(pc, op)) in self.ops.iter().enumerate() {
            match op {
                _ if self.frames.top[index] == Top::Unreached => {}
                Op::Jump(target) | Op::JumpIfCount { target, .. } | Op::Split(target) => _ = self.target(index, target),
                Op::Span(span) if !span.mode.contains(Mode::POSSESSIVE) => _ = self.target(index, pc + 1),
                _ => {}
            }
        }
        for (index, &(_, op)) in self.ops.iter().enumerate() {
            if self.frames.top[index] != Top::Unreached {
                if let Some(block) = self.blocks[index] {
                    self.enter(block);
                }
                self.instruction(index, op);
            }
        }
        self.b.ins().jump(self.next_attempt, &[]);
        // A resumed frame can only lead to the frame under it, which an earlier instruction pushed.
        for (index, &(pc, op)) in self.ops.iter().enumerate().rev() {
            if let Some(block) = self.resumes[index] {
                self.b.switch_to_block(block);
                self.resume(index, pc, op);
            }
        }
    }

    fn instruction(&mut self, index: usize, op: Op) {
        match op {
            Op::Test { mode, otherwise, items } => {
                let otherwise = self.target(index, otherwise);
                self.test(items, mode, otherwise);
            }
            Op::Span(span) => self.span(index, span),
            Op::Switch { table, targets } => {
                let (at, next) = (self.at(), self.b.create_block());
                self.require_cmp(IntCC::UnsignedLessThan, at, self.length, next);
                let unit = self.unit(at, 0);
                if self.wide {
                    self.require_imm(IntCC::UnsignedLessThan, unit, 256, next);
                }
                let choice = self.table_byte(table as usize * 4, unit);
                let choice = self.b.ins().uextend(I32, choice);
                let blocks: Vec<Block> = targets.iter().map(|&target| self.target(index, target)).collect();
                self.jump_table(choice, &blocks);
                self.b.switch_to_block(next);
            }
            Op::Advance(by) => _ = self.advance(by.into()),
            Op::Split(_) => {
                let (frame, at) = (self.push(index), self.at());
                self.b.ins().istore32(TRUSTED, at, frame, A);
            }
            Op::Jump(target) => {
                let target = self.target(index, target);
                self.leave(target);
            }
            Op::Keep(register) => {
                let frame = self.push(index);
                // Two loads, since each half may have just been stored on its own.
                for (register, slot) in [(register, A), (register + 1, B)] {
                    let value = self.register(register);
                    self.b.ins().istore32(TRUSTED, value, frame, slot);
                }
            }
            Op::Save(register) => {
                let at = self.at();
                self.set_register(register, at);
            }
            Op::Clear(register) => {
                let unset = self.b.ins().iconst(I64, -1);
                self.b.ins().store(UNALIGNED, unset, self.registers, register as i32 * 4);
            }
            Op::Increment(register) => {
                let count = self.register(register);
                let count = self.b.ins().iadd_imm_s(count, 1);
                self.set_register(register, count);
            }
            Op::JumpIfCount { register, below, limit, target } => {
                let (count, target) = (self.register(register), self.target(index, target));
                let stay = if below { IntCC::UnsignedGreaterThanOrEqual } else { IntCC::UnsignedLessThan };
                self.require_imm(stay, count, limit.into(), target);
            }
            Op::Progress(register) => {
                let (before, at, fail) = (self.register(register), self.at(), self.target(index, BACKTRACK));
                self.require_cmp(IntCC::NotEqual, before, at, fail);
            }
            Op::Mark(register) => {
                let (sp, stack, at) = (self.b.use_var(self.sp), self.field(offset_of!(State, stack)), self.at());
                let height = self.b.ins().isub(sp, stack);
                self.set_register(register, height);
                self.set_register(register + 1, at);
            }
            Op::Cut(register) => {
                let (height, stack) = (self.register(register), self.field(offset_of!(State, stack)));
                let (sp, at) = (self.b.ins().iadd(stack, height), self.register(register + 1));
                self.b.def_var(self.sp, sp);
                self.b.def_var(self.at, at);
            }
            Op::BackReference { mode, group } => self.back_reference(index, mode, group),
            Op::Match => {
                let at = self.at();
                self.set_register(1, at);
                self.finish(Outcome::Match);
                let dead = self.b.create_block();
                self.carry_on(dead);
            }
        }
    }

    fn span(&mut self, index: usize, span: Span) {
        let start = self.at();
        if self.wide && span.mode.contains(Mode::CODE_POINT) {
            let (again, done) = (self.b.create_block(), self.b.create_block());
            self.enter(again);
            self.test(&[span.item.0], Mode::CODE_POINT, done);
            self.b.ins().jump(again, &[]);
            self.b.switch_to_block(done);
        } else if span.max == UNBOUNDED {
            self.skip(span.item, true, self.length, None, true);
        } else {
            let most = self.b.ins().iadd_imm_u(start, i64::from(span.max));
            let limit = self.b.ins().umin(most, self.length);
            self.skip(span.item, true, limit, None, false);
        }
        let (end, least) = (self.at(), self.b.ins().iadd_imm_u(start, i64::from(span.min)));
        if span.min > 0 {
            let fail = self.target(index, BACKTRACK);
            self.require_cmp(IntCC::UnsignedGreaterThanOrEqual, end, least, fail);
        }
        if !span.mode.contains(Mode::POSSESSIVE) {
            let frame = self.push(index);
            self.b.ins().istore32(TRUSTED, end, frame, A);
            self.b.ins().istore32(TRUSTED, least, frame, B);
        }
    }

    fn back_reference(&mut self, index: usize, mode: Mode, group: u32) {
        let [from, to] = [0, 4].map(|half| self.b.ins().load(I32, TRUSTED, self.registers, group as i32 * 8 + half));
        let (at, mode) = (self.at(), self.b.ins().iconst(I32, i64::from(mode.bits())));
        let helper = self.field(offset_of!(State, back_reference));
        let signature = self.b.import_signature(signature(&[I64, I32, I32, I64, I32], I64));
        let call = self.b.ins().call_indirect(signature, helper, &[self.state, from, to, at, mode]);
        let (end, fail) = (self.b.inst_results(call)[0], self.target(index, BACKTRACK));
        self.require_imm(IntCC::SignedGreaterThanOrEqual, end, 0, fail);
        self.b.def_var(self.at, end);
    }

    fn resume(&mut self, index: usize, pc: u32, op: Op) {
        let frame = self.b.use_var(self.sp);
        let a = self.b.ins().uload32(TRUSTED, frame, A);
        let mut next = BACKTRACK;
        match op {
            Op::Split(target) => {
                self.b.def_var(self.at, a);
                next = target;
            }
            Op::Keep(register) => {
                let b = self.b.ins().uload32(TRUSTED, frame, B);
                self.set_register(register, a);
                self.set_register(register + 1, b);
            }
            Op::Span(span) => {
                let least = self.b.ins().uload32(TRUSTED, frame, B);
                let (again, exhausted) = (self.b.create_block(), self.b.create_block());
                self.b.def_var(self.at, a);
                self.enter(again);
                let end = self.at();
                self.require_cmp(IntCC::UnsignedGreaterThan, end, least, exhausted);
                let end = self.advance(-1);
                let unit = self.unit(end, 0);
                self.require_item(span.follow, unit, false, again);
                if self.wide && span.mode.contains(Mode::CODE_POINT) {
                    self.leave_if_inside_pair(end, again);
                }
                self.b.ins().istore32(TRUSTED, end, frame, A);
                let after = self.target(index, pc + 1);
                self.b.ins().jump(after, &[]);
                self.b.switch_to_block(exhausted);
            }
            _ => unreachable!("only these push frames"),
        }
        self.move_stack(-FRAME);
        let next = self.target(index, next);
        self.b.ins().jump(next, &[]);
    }
}
