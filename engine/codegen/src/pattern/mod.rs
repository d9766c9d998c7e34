//! Lowers a pattern's program to Cranelift IR with the signature of [`thermos_regexp::MachineCode`].
//!
//! The code has no relocations: tables, and the one helper that it calls, are reached through its [`State`].

mod frames;
mod items;
mod ops;
mod scan;

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{
    AbiParam, Block, Function, InstBuilder, JumpTableData, MemFlagsData, Signature, Type, UserFuncName, Value,
};
use cranelift_codegen::isa::{CallConv, TargetIsa};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};
use rustc_hash::FxHashMap;
use thermos_regexp::{BACKTRACK, Frame, Item, Op, Outcome, Program, State};

use frames::{Frames, Pusher, Top};

/// Larger programs take too long to compile for what they gain.
const MAX_INSTRUCTIONS: usize = 8000;
const MAX_ITEMS: usize = 40_000;

const FRAME: i64 = size_of::<Frame>() as i64;
const TRUSTED: MemFlagsData = MemFlagsData::trusted();
const UNALIGNED: MemFlagsData = MemFlagsData::new().with_notrap();

/// Lowers `program` for UTF-16 text if `wide`, or else for Latin-1. Returns `None` if it is too large.
///
/// The compiled bytes may hold vector constants, so they need the alignment that Cranelift reports.
pub fn lower(program: Program, wide: bool, isa: &dyn TargetIsa) -> Option<Function> {
    let ops: Vec<(u32, Op)> = program.ops().take(MAX_INSTRUCTIONS + 1).collect();
    let items: usize = ops.iter().map(|(_, op)| if let Op::Test { items, .. } = op { items.len() } else { 0 }).sum();
    if ops.len() > MAX_INSTRUCTIONS || items > MAX_ITEMS {
        return None;
    }
    let mut function = Function::with_name_signature(UserFuncName::default(), signature(&[I64], I32));
    let mut context = FunctionBuilderContext::new();
    let mut lowering = Lowering::new(FunctionBuilder::new(&mut function, &mut context), program, &ops, wide);
    lowering.search();
    lowering.b.seal_all_blocks();
    lowering.b.finalize(isa.frontend_config());
    Some(function)
}

fn signature(params: &[Type], result: Type) -> Signature {
    let params = params.iter().copied().map(AbiParam::new).collect();
    Signature { params, returns: vec![AbiParam::new(result)], call_conv: CallConv::SystemV }
}

struct Lowering<'a> {
    b: FunctionBuilder<'a>,
    program: Program<'a>,
    ops: &'a [(u32, Op<'a>)],
    wide: bool,
    frames: Frames,
    state: Value,
    text: Value,
    length: Value,
    words: Value,
    registers: Value,
    /// The position, in units.
    at: Variable,
    /// The address of the top frame.
    sp: Variable,
    /// For each instruction that is a target, its block.
    blocks: Vec<Option<Block>>,
    /// For each instruction that pushes, the block that resumes its frame, if anything leads there.
    resumes: Vec<Option<Block>>,
    /// What a frame's first word selects: the next attempt, then each named pusher so far.
    resume_table: Vec<Block>,
    /// Resumes whichever frame is on top.
    dispatch: Option<Block>,
    next_attempt: Block,
    stack_full: Block,
    members: FxHashMap<u32, items::Ranges>,
}

impl<'a> Lowering<'a> {
    fn new(mut b: FunctionBuilder<'a>, program: Program<'a>, ops: &'a [(u32, Op<'a>)], wide: bool) -> Self {
        let entry = b.create_block();
        b.append_block_params_for_function_params(entry);
        b.switch_to_block(entry);
        let state = b.block_params(entry)[0];
        let [text, length, words, registers] = [
            offset_of!(State, text),
            offset_of!(State, length),
            offset_of!(State, program),
            offset_of!(State, registers),
        ]
        .map(|offset| b.ins().load(I64, TRUSTED, state, offset as i32));
        let (next_attempt, stack_full) = (b.create_block(), b.create_block());
        b.set_cold_block(stack_full);
        Self {
            program,
            ops,
            wide,
            frames: Frames::analyze(ops),
            state,
            text,
            length,
            words,
            registers,
            at: b.declare_var(I64),
            sp: b.declare_var(I64),
            blocks: vec![None; ops.len()],
            resumes: vec![None; ops.len()],
            resume_table: vec![next_attempt],
            dispatch: None,
            next_attempt,
            stack_full,
            members: FxHashMap::default(),
            b,
        }
    }

    /// The whole function: tries each start position in turn.
    fn search(&mut self) {
        let (attempt, no_match) = (self.b.create_block(), self.b.create_block());
        let (start, stack) = (self.field(offset_of!(State, start)), self.field(offset_of!(State, stack)));
        self.b.def_var(self.at, start);
        self.b.def_var(self.sp, stack);
        if self.frames.pushers > 0 {
            self.set_register(0, start);
            self.check_stack();
            let bottom = self.b.ins().iconst(I32, 0);
            self.b.ins().store(TRUSTED, bottom, stack, offset_of!(Frame, resume) as i32);
        }
        self.enter(attempt);
        let searches = !self.program.is_anchored();
        if searches && self.program.first() != Item::ANY {
            let last = self.field(offset_of!(State, last_start));
            let limit = self.b.ins().iadd_imm_s(last, 1);
            self.skip(self.program.first(), false, limit, Some(no_match), true);
        }
        let at = self.at();
        self.set_register(0, at);
        if self.wide && self.program.flags().either_unicode() {
            self.leave_if_inside_pair(at, self.next_attempt);
        }
        self.instructions();

        self.b.switch_to_block(self.next_attempt);
        if searches {
            self.advance_start(attempt, no_match);
        } else {
            self.b.ins().jump(no_match, &[]);
        }
        if let Some(dispatch) = self.dispatch {
            self.b.switch_to_block(dispatch);
            let sp = self.b.use_var(self.sp);
            let resume = self.b.ins().load(I32, TRUSTED, sp, offset_of!(Frame, resume) as i32);
            let table = std::mem::take(&mut self.resume_table);
            self.jump_table(resume, &table);
        }
        for (block, outcome) in [(no_match, Outcome::NoMatch), (self.stack_full, Outcome::StackFull)] {
            self.b.switch_to_block(block);
            self.finish(outcome);
        }
    }

    fn advance_start(&mut self, attempt: Block, no_match: Block) {
        let failed = self.register(0);
        let mut next = self.b.ins().iadd_imm_s(failed, 1);
        if let Some(item) = self.program.leading_span() {
            self.b.def_var(self.at, failed);
            self.skip(item, true, self.length, None, false);
            let end = self.at();
            next = self.b.ins().umax(next, end);
        }
        self.b.def_var(self.at, next);
        let last = self.field(offset_of!(State, last_start));
        let more = self.b.ins().icmp(IntCC::UnsignedLessThanOrEqual, next, last);
        self.b.ins().brif(more, attempt, &[], no_match, &[]);
    }

    fn finish(&mut self, outcome: Outcome) {
        let outcome = self.b.ins().iconst(I32, outcome as i64);
        self.b.ins().return_(&[outcome]);
    }

    fn at(&mut self) -> Value {
        self.b.use_var(self.at)
    }

    fn advance(&mut self, by: i64) -> Value {
        let at = self.at();
        let next = self.b.ins().iadd_imm_s(at, by);
        self.b.def_var(self.at, next);
        next
    }

    fn field(&mut self, offset: usize) -> Value {
        self.b.ins().load(I64, TRUSTED, self.state, offset as i32)
    }

    fn register(&mut self, register: u32) -> Value {
        self.b.ins().uload32(TRUSTED, self.registers, register as i32 * 4)
    }

    fn set_register(&mut self, register: u32, value: Value) {
        self.b.ins().istore32(TRUSTED, value, self.registers, register as i32 * 4);
    }

    /// Falls into `block`.
    fn enter(&mut self, block: Block) {
        self.b.ins().jump(block, &[]);
        self.b.switch_to_block(block);
    }

    /// Carries on in a new block that only the current one leads to.
    fn carry_on(&mut self, next: Block) {
        self.b.seal_block(next);
        self.b.switch_to_block(next);
    }

    /// Goes to `otherwise` unless `condition` is true.
    fn require(&mut self, condition: Value, otherwise: Block) {
        let next = self.b.create_block();
        self.b.ins().brif(condition, next, &[], otherwise, &[]);
        self.carry_on(next);
    }

    fn require_cmp(&mut self, cc: IntCC, a: Value, b: Value, otherwise: Block) {
        let condition = self.b.ins().icmp(cc, a, b);
        self.require(condition, otherwise);
    }

    fn require_imm(&mut self, cc: IntCC, a: Value, b: i64, otherwise: Block) {
        let condition = self.b.ins().icmp_imm_u(cc, a, b);
        self.require(condition, otherwise);
    }

    /// Goes to `block`. What is emitted next is unreachable.
    fn leave(&mut self, block: Block) {
        self.b.ins().jump(block, &[]);
        let dead = self.b.create_block();
        self.carry_on(dead);
    }

    /// Takes an index that is always in range.
    fn jump_table(&mut self, index: Value, blocks: &[Block]) {
        let calls: Vec<_> = blocks.iter().map(|&block| self.b.func.dfg.block_call(block, &[])).collect();
        let (last, rest) = calls.split_last().expect("a table has a target");
        let table = self.b.create_jump_table(JumpTableData::new(*last, rest));
        self.b.ins().br_table(index, table);
    }

    /// The block for a target of instruction `index`.
    fn target(&mut self, index: usize, target: u32) -> Block {
        let slot = match self.frames.top[index] {
            _ if target != BACKTRACK => &mut self.blocks[frames::index_of(self.ops, target)],
            Top::Bottom | Top::Unreached => return self.next_attempt,
            Top::Pushed(pusher) => &mut self.resumes[pusher],
            Top::Unknown => &mut self.dispatch,
        };
        *slot.get_or_insert_with(|| self.b.create_block())
    }

    /// Leaves room for every instruction to push once more, so that only those in loops need a check.
    fn check_stack(&mut self) {
        let (sp, end) = (self.b.use_var(self.sp), self.field(offset_of!(State, stack_end)));
        let needed = self.b.ins().iadd_imm_s(sp, (self.frames.pushers as i64 + 1) * FRAME);
        self.require_cmp(IntCC::UnsignedLessThanOrEqual, needed, end, self.stack_full);
    }

    /// Pushes a frame, and returns its address for the caller to fill in.
    fn push(&mut self, pusher: Pusher) -> Value {
        if self.frames.in_loop[pusher] {
            self.check_stack();
        }
        let sp = self.move_stack(FRAME);
        if self.frames.named[pusher] {
            let name = self.b.ins().iconst(I32, self.resume_table.len() as i64);
            self.b.ins().store(TRUSTED, name, sp, offset_of!(Frame, resume) as i32);
            self.resume_table.push(*self.resumes[pusher].get_or_insert_with(|| self.b.create_block()));
        }
        sp
    }

    fn move_stack(&mut self, by: i64) -> Value {
        let sp = self.b.use_var(self.sp);
        let moved = self.b.ins().iadd_imm_s(sp, by);
        self.b.def_var(self.sp, moved);
        moved
    }
}
