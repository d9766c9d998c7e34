//! Calls to functions and helpers, and side exits.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, I32, I64};
use cranelift_codegen::ir::{Block, ExtFuncData, ExternalName, Inst, InstBuilder, SourceLoc, UserExternalName, Value};
use cranelift_codegen::isa::CallConv;
use thermos_vm::machine::STACK_WORDS;
use thermos_vm::machine::metadata::{Record, Saved, SavedFrame, SavedObject, SideExit};
use thermos_vm::{Closure, Core, FunctionId, Helper, Value as Js, WORD, layout};

use super::{Lowering, signature};
use crate::ir::{ExitId, ExitState, NodeId, Op, Rep, TraceId};

/// Under stress, one guard in this many fails.
const STRESS_PERIOD: u64 = 16;

impl Lowering<'_> {
    fn add_record(&mut self, record: Record) -> usize {
        self.records.push(record.to_bytes());
        self.records.len() - 1
    }

    pub(super) fn trace_record(&mut self, trace: TraceId) -> usize {
        self.trace_records.get(&trace.0).copied().unwrap_or_else(|| {
            let record = self.add_record(Record::Call(self.graph.traces[trace.0 as usize].clone()));
            self.trace_records.insert(trace.0, record);
            record
        })
    }

    fn recorded(&mut self, record: Option<usize>, call: impl FnOnce(&mut Self) -> Inst) -> Inst {
        self.b.set_srcloc(record.map_or(SourceLoc::default(), |record| SourceLoc::new(record as u32)));
        let call = call(self);
        self.b.set_srcloc(SourceLoc::default());
        call
    }

    /// Calls what the VM has the address of at `offset`.
    fn call_through(&mut self, offset: usize, call_conv: CallConv, arguments: &[Value], record: Option<usize>) -> Inst {
        let as_word = |lowering: &mut Self, value| {
            if lowering.b.func.dfg.value_type(value) == F64 { lowering.bits_of(value) } else { value }
        };
        let arguments: Vec<Value> = arguments.iter().map(|&value| as_word(self, value)).collect();
        let types = arguments.iter().map(|&value| self.b.func.dfg.value_type(value)).collect();
        let callee = *self.helpers.entry((offset as u32, types)).or_insert_with_key(|(offset, types)| {
            let signature = self.b.import_signature(signature(types.iter().copied(), call_conv));
            let name =
                ExternalName::User(self.b.func.declare_imported_user_function(UserExternalName::new(0, *offset)));
            self.b.import_function(ExtFuncData { name, signature, colocated: true, patchable: false })
        });
        self.recorded(record, |lowering| lowering.b.ins().call(callee, &arguments))
    }

    pub(super) fn call_helper(&mut self, helper: Helper, arguments: &[Value], record: Option<usize>) -> Value {
        let call = self.call_through(
            offset_of!(Core, helpers) + helper as usize * 2 * WORD,
            CallConv::SystemV,
            arguments,
            record,
        );
        self.b.inst_results(call)[0]
    }

    /// For a call on a cold path, which should not make the hot path keep its values out of registers.
    pub(super) fn call_preserving(&mut self, helper: Helper, arguments: &[Value]) -> Value {
        if self.uses_doubles {
            return self.call_helper(helper, arguments, None);
        }
        assert!(arguments.len() <= STACK_WORDS);
        arguments.iter().enumerate().for_each(|(index, &value)| self.store_in_frame(index, value));
        self.call_through(
            offset_of!(Core, helpers) + (helper as usize * 2 + 1) * WORD,
            CallConv::PreserveAll,
            &[],
            None,
        );
        let words = self.frame_words(STACK_WORDS);
        self.load(I64, words, 0)
    }

    pub(super) fn call_function(&mut self, id: NodeId, function: Option<FunctionId>, trace: TraceId) -> Value {
        let (arguments, record) = (self.values_of(&self.graph[id].inputs), self.trace_record(trace));
        let vm = self.vm();
        let distance = match function {
            Some(function) => self.load(I64, vm, layout::ENTRIES + function.0 as usize * WORD),
            None => {
                let identity = self.load(I32, arguments[0], Closure::IDENTITY);
                let number = self.shift_right(identity, 8);
                let row = self.indexed(vm, number, WORD.ilog2());
                self.load(I64, row, layout::ENTRIES)
            }
        };
        let stub = self.load(I64, vm, offset_of!(Core, link_stub));
        let entry = self.b.ins().iadd(distance, stub);
        let import = || self.b.import_signature(signature(arguments.iter().map(|_| I64), CallConv::SystemV));
        let signature = *self.call_signatures.entry(arguments.len()).or_insert_with(import);
        let call = self.recorded(Some(record), |lowering| lowering.b.ins().call_indirect(signature, entry, &arguments));
        self.b.inst_results(call)[0]
    }

    pub(super) fn check_stack(&mut self, trace: TraceId) -> Option<Value> {
        let (overflow, next) = (self.new_block(true), self.next_block());
        let (pointer, limit) = (self.b.ins().get_stack_pointer(I64), self.load_vm(I64, offset_of!(Core, stack_limit)));
        self.branch_if(IntCC::UnsignedGreaterThanOrEqual, pointer, limit, next, overflow);
        self.enter(overflow);
        let record = self.trace_record(trace);
        let thrown = self.call_helper(Helper::StackOverflow, &[], Some(record));
        self.jump(self.epilogue, &[thrown]);
        self.enter(next);
        None
    }

    pub(super) fn stress_guard(&mut self, exit: ExitId) -> Option<Value> {
        let (vm, exit) = (self.vm(), self.exit(exit));
        let count = self.load(I32, vm, offset_of!(Core, stress_count));
        let next = self.plus(count, 1);
        self.store(next, vm, offset_of!(Core, stress_count));
        let phase = self.masked(next, STRESS_PERIOD - 1);
        self.require_bits(IntCC::NotEqual, phase, 0, exit);
        None
    }

    pub(super) fn exit(&mut self, exit: ExitId) -> Block {
        self.exits.get(&exit).copied().unwrap_or_else(|| {
            let block = self.new_block(true);
            self.exits.insert(exit, block);
            self.unfilled_exits.push(exit);
            block
        })
    }

    pub(super) fn fill_exit(&mut self, exit: ExitId) {
        self.enter(self.exits[&exit]);
        let result = match self.graph.exits.get(exit.0 as usize) {
            None => self.word(Js::EMPTY.bits()),
            Some(state) => {
                let (record, passed) = self.describe_exit(state);
                let record = self.add_record(Record::Exit(record));
                self.store_all_in_frame(&passed);
                self.call_helper(Helper::Exit, &[], Some(record))
            }
        };
        self.jump(self.epilogue, &[result]);
    }

    /// The record of an exit, and the values without a home that it passes.
    fn describe_exit(&self, state: &ExitState) -> (SideExit, Vec<NodeId>) {
        let mut passed: Vec<NodeId> = Vec::new();
        let mut save = |id: NodeId| {
            let node = &self.graph[id];
            let mut position = || {
                let home = self.homes.get(&id).copied();
                home.unwrap_or_else(|| {
                    let position = passed.iter().position(|&known| known == id);
                    passed.extend(position.is_none().then_some(id));
                    self.homes.len() + position.unwrap_or(passed.len() - 1)
                }) as u32
            };
            match (&node.op, node.rep) {
                (Op::Virtual, _) => Saved::Object(
                    state.objects.iter().position(|object| object.0 == id).expect("the exit lists it") as u32,
                ),
                (&Op::String { atom, .. }, _) => Saved::String(atom),
                (&Op::Constant(bits), Rep::Int) => Saved::Constant(Js::int(bits as i32).bits()),
                (&Op::Constant(bits), Rep::Double) => Saved::Constant(Js::number(f64::from_bits(bits)).bits()),
                (&Op::Constant(bits), Rep::Boolean) => Saved::Constant(Js::bool(bits != 0).bits()),
                (&Op::Constant(bits), _) => Saved::Constant(bits),
                (_, Rep::Int) => Saved::Int(position()),
                (_, Rep::Double) => Saved::Double(position()),
                (_, Rep::Boolean) => Saved::Boolean(position()),
                _ => Saved::Tagged(position()),
            }
        };
        let frames = state.frames.iter().map(|frame| SavedFrame {
            function: frame.function,
            pc: frame.pc,
            result: frame.result,
            registers: frame.registers.iter().map(|&(register, value)| (register, save(value))).collect(),
            constructed: frame.constructed.map_or(Saved::Constant(Js::EMPTY.bits()), &mut save),
        });
        let frames = frames.collect();
        let objects = state.objects.iter().map(|(_, object)| SavedObject {
            recipe: object.recipe,
            detail: object.detail,
            values: object.values.iter().map(|&value| save(value)).collect(),
        });
        (SideExit { objects: objects.collect(), frames }, passed)
    }
}
