//! Lowers the IR to Cranelift's. The code holds no address: it reaches everything through the pinned register.

mod caches;
mod calls;
mod conditions;
mod homes;
mod memory;
mod numbers;

use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::types::{F64, I8, I32, I64};
use cranelift_codegen::ir::{
    AbiParam, Block, BlockArg, FuncRef, Function, InstBuilder, MemFlagsData, Signature, StackSlot, Type, UserFuncName,
    Value,
};
use cranelift_codegen::isa::{CallConv, TargetIsa};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Switch};
use rustc_hash::FxHashMap;

use crate::ir::{BlockId, End, ExitId, Graph, NodeId, Op, Rep};
use crate::prune::reachable;

const TRUSTED: MemFlagsData = MemFlagsData::new().with_notrap();

pub struct Lowered {
    /// The source location of a call is the index of its record, and its callee the offset of a helper in the VM.
    pub function: Function,
    pub records: Vec<Vec<u8>>,
}

struct Lowering<'a> {
    b: FunctionBuilder<'a>,
    graph: &'a Graph,
    values: Vec<Option<Value>>,
    blocks: Vec<Option<Block>>,
    exits: FxHashMap<ExitId, Block>,
    unfilled_exits: Vec<ExitId>,
    homes: FxHashMap<NodeId, usize>,
    /// Its parameter is the function's result.
    epilogue: Block,
    is_cold: bool,
    /// Calls that preserve registers leave out the floating-point ones.
    uses_doubles: bool,
    frame_slot: Option<StackSlot>,
    helpers: FxHashMap<(u32, Vec<Type>), FuncRef>,
    call_signatures: FxHashMap<usize, cranelift_codegen::ir::SigRef>,
    records: Vec<Vec<u8>>,
    trace_records: FxHashMap<u32, usize>,
}

fn type_of(rep: Rep) -> Type {
    match rep {
        Rep::Int => I32,
        Rep::Double => F64,
        Rep::Boolean => I8,
        Rep::Tagged | Rep::Word | Rep::Nothing => I64,
    }
}

fn signature(parameters: impl IntoIterator<Item = Type>, call_conv: CallConv) -> Signature {
    let returns = if call_conv == CallConv::PreserveAll { vec![] } else { vec![AbiParam::new(I64)] };
    Signature { params: parameters.into_iter().map(AbiParam::new).collect(), returns, call_conv }
}

pub fn lower(graph: &Graph, isa: &dyn TargetIsa) -> Lowered {
    let parameters = graph.blocks[0].parameters.iter().map(|_| I64);
    let mut function = Function::with_name_signature(UserFuncName::default(), signature(parameters, CallConv::SystemV));
    let mut context = FunctionBuilderContext::new();
    let mut b = FunctionBuilder::new(&mut function, &mut context);
    let epilogue = b.create_block();
    let result = b.append_block_param(epilogue, I64);
    let order = reachable(graph);
    let mut lowering = Lowering {
        b,
        graph,
        values: vec![None; graph.nodes.len()],
        blocks: vec![None; graph.blocks.len()],
        exits: FxHashMap::default(),
        unfilled_exits: Vec::new(),
        homes: homes::assign(graph, &order),
        epilogue,
        is_cold: false,
        uses_doubles: graph.nodes.iter().any(|node| node.rep == Rep::Double),
        frame_slot: None,
        helpers: FxHashMap::default(),
        call_signatures: FxHashMap::default(),
        records: Vec::new(),
        trace_records: FxHashMap::default(),
    };
    lowering.block(BlockId(0));
    for id in order {
        // A block that only passes on has been skipped by those that lead to it.
        if let Some(block) = lowering.blocks[id.0 as usize] {
            lowering.fill(id, block);
        }
    }
    while let Some(exit) = lowering.unfilled_exits.pop() {
        lowering.fill_exit(exit);
    }
    let Lowering { mut b, records, .. } = lowering;
    b.switch_to_block(epilogue);
    b.ins().return_(&[result]);
    b.seal_all_blocks();
    b.finalize(isa.frontend_config());
    Lowered { function, records }
}

impl Lowering<'_> {
    fn block(&mut self, id: BlockId) -> Block {
        self.blocks[id.0 as usize].unwrap_or_else(|| {
            let block = self.new_block(self.graph[id].is_cold);
            for &parameter in &self.graph[id].parameters {
                self.values[parameter.0 as usize] =
                    Some(self.b.append_block_param(block, type_of(self.graph[parameter].rep)));
            }
            *self.blocks[id.0 as usize].insert(block)
        })
    }

    /// Where a branch to a block leads in the end.
    fn target(&mut self, id: BlockId) -> Block {
        let block = &self.graph[id];
        match &block.end {
            _ if !block.nodes.is_empty() => self.block(id),
            End::Exit(exit) => self.exit(*exit),
            End::Jump(next, arguments) if arguments.is_empty() => self.block(*next),
            _ => self.block(id),
        }
    }

    fn new_block(&mut self, is_cold: bool) -> Block {
        let block = self.b.create_block();
        if is_cold {
            self.b.set_cold_block(block);
        }
        block
    }

    /// A block that is as warm as the current one.
    fn next_block(&mut self) -> Block {
        self.new_block(self.is_cold)
    }

    fn enter(&mut self, block: Block) {
        self.b.switch_to_block(block);
        self.is_cold = self.b.func.layout.is_cold(block);
    }

    /// A block that takes one value, and that value.
    fn join(&mut self, value_type: Type) -> (Block, Value) {
        let block = self.next_block();
        (block, self.b.append_block_param(block, value_type))
    }

    fn jump(&mut self, block: Block, arguments: &[Value]) {
        self.b.ins().jump(block, &arguments.iter().map(|&value| BlockArg::Value(value)).collect::<Vec<_>>());
    }

    /// Cranelift makes much less code when a cold target is the second.
    fn branch_if(&mut self, condition: IntCC, a: Value, b: Value, yes: Block, no: Block) {
        let is_inverted = self.b.func.layout.is_cold(yes) && !self.b.func.layout.is_cold(no);
        let (condition, yes, no) = if is_inverted { (condition.complement(), no, yes) } else { (condition, yes, no) };
        let holds = self.b.ins().icmp(condition, a, b);
        self.b.ins().brif(holds, yes, &[], no, &[]);
    }

    fn branch_if_bits(&mut self, condition: IntCC, a: Value, bits: u64, yes: Block, no: Block) {
        let constant = self.like(a, bits);
        self.branch_if(condition, a, constant, yes, no);
    }

    /// Goes on if the condition holds.
    fn require(&mut self, condition: IntCC, a: Value, b: Value, otherwise: Block) {
        let next = self.next_block();
        self.branch_if(condition, a, b, next, otherwise);
        self.enter(next);
    }

    fn require_bits(&mut self, condition: IntCC, a: Value, bits: u64, otherwise: Block) {
        let constant = self.like(a, bits);
        self.require(condition, a, constant, otherwise);
    }

    /// A constant of the same type as `other`.
    fn like(&mut self, other: Value, bits: u64) -> Value {
        let value_type = self.b.func.dfg.value_type(other);
        self.b.ins().iconst(value_type, (bits & (u64::MAX >> (64 - value_type.bits()))) as i64)
    }

    fn int(&mut self, number: u32) -> Value {
        self.b.ins().iconst(I32, i64::from(number))
    }

    fn word(&mut self, bits: u64) -> Value {
        self.b.ins().iconst(I64, bits as i64)
    }

    fn plus(&mut self, value: Value, amount: u64) -> Value {
        let amount = self.like(value, amount);
        self.b.ins().iadd(value, amount)
    }

    fn shift_left(&mut self, value: Value, by: u32) -> Value {
        let by = self.int(by);
        self.b.ins().ishl(value, by)
    }

    fn shift_right(&mut self, value: Value, by: u32) -> Value {
        let by = self.int(by);
        self.b.ins().ushr(value, by)
    }

    fn masked(&mut self, value: Value, mask: u64) -> Value {
        let mask = self.like(value, mask);
        self.b.ins().band(value, mask)
    }

    fn vm(&mut self) -> Value {
        self.b.ins().get_pinned_reg(I64)
    }

    fn load(&mut self, value_type: Type, base: Value, offset: usize) -> Value {
        self.b.ins().load(value_type, TRUSTED, base, offset as i32)
    }

    fn load_vm(&mut self, value_type: Type, offset: usize) -> Value {
        let vm = self.vm();
        self.load(value_type, vm, offset)
    }

    fn store(&mut self, value: Value, base: Value, offset: usize) {
        self.b.ins().store(TRUSTED, value, base, offset as i32);
    }

    fn fill(&mut self, id: BlockId, block: Block) {
        let graph = self.graph;
        self.enter(block);
        graph[id].parameters.iter().for_each(|&parameter| self.store_at_home(parameter));
        for &node in &graph[id].nodes {
            self.values[node.0 as usize] = self.compute(node);
            self.store_at_home(node);
        }
        match &graph[id].end {
            End::Jump(target, arguments) => {
                let (target, arguments) = (self.block(*target), self.values_of(arguments));
                self.jump(target, &arguments);
            }
            End::Branch(test, yes, no) => {
                let (yes, no) = (self.target(*yes), self.target(*no));
                self.branch(*test, yes, no);
            }
            End::Switch(value, cases, default) => {
                let (value, default, mut switch) = (self.value(*value), self.target(*default), Switch::new());
                cases.iter().for_each(|&(case, target)| switch.set_entry(u128::from(case as u32), self.target(target)));
                switch.emit(&mut self.b, value, default);
            }
            End::Return(value) => {
                let value = self.value(*value);
                self.jump(self.epilogue, &[value]);
            }
            End::Exit(exit) => {
                let exit = self.exit(*exit);
                self.jump(exit, &[]);
            }
        }
    }

    fn value(&mut self, node: NodeId) -> Value {
        let value = if self.graph[node].op.floats() { self.compute(node) } else { self.values[node.0 as usize] };
        value.unwrap_or_else(|| panic!("{:?} is used where it has no value", self.graph[node]))
    }

    fn values_of(&mut self, nodes: &[NodeId]) -> Vec<Value> {
        nodes.iter().map(|&node| self.value(node)).collect()
    }

    fn input(&mut self, node: NodeId, index: usize) -> Value {
        self.value(self.graph[node].inputs[index])
    }

    fn compute(&mut self, id: NodeId) -> Option<Value> {
        let node = &self.graph[id];
        Some(match node.op {
            Op::Constant(bits) if node.rep == Rep::Double => self.b.ins().f64const(f64::from_bits(bits)),
            Op::Constant(bits) => self.b.ins().iconst(type_of(node.rep), bits as i64),
            Op::String { offset, is_base, .. } => {
                let base = if is_base {
                    self.load_vm(I64, std::mem::offset_of!(thermos_vm::Core, strings))
                } else {
                    self.vm()
                };
                self.plus(base, offset)
            }
            Op::Vm => self.vm(),
            Op::Test(_) | Op::Not => self.test_value(id),
            Op::Evaluate => self.input(id, 0),
            Op::Virtual | Op::Parameter => unreachable!("{node:?} is in no block"),
            Op::Guard(exit) => {
                let (next, exit) = (self.next_block(), self.exit(exit));
                self.branch(node.inputs[0], next, exit);
                self.enter(next);
                return None;
            }
            Op::Select => {
                let inputs = self.values_of(&node.inputs);
                self.b.ins().select(inputs[0], inputs[1], inputs[2])
            }

            Op::Box => self.boxed(node.inputs[0]),
            Op::Narrow => {
                let wide = self.input(id, 0);
                self.b.ins().ireduce(I32, wide)
            }
            Op::IntToDouble { signed } => self.int_to_double(id, signed),
            Op::NumberToDouble => self.number_to_double(id),
            Op::DoubleToInt(exit) => self.double_to_int(id, exit),
            Op::IntArithmetic(operation, exit) => self.int_arithmetic(id, operation, exit),
            Op::DoubleArithmetic(operation) => self.double_arithmetic(id, operation),
            Op::DoubleUnary(operation) => self.double_unary(id, operation),
            Op::DoubleExtreme { is_max } => {
                let (a, b) = (self.input(id, 0), self.input(id, 1));
                if is_max { self.b.ins().fmax(a, b) } else { self.b.ins().fmin(a, b) }
            }
            Op::SwapBytes(width) => self.swap_bytes(id, width),
            Op::CountLeadingZeros => {
                let int = self.input(id, 0);
                self.b.ins().clz(int)
            }

            Op::SingleToDouble | Op::DoubleToSingle => self.change_precision(id),
            Op::TypeName => {
                let value = self.input(id, 0);
                self.call_helper(thermos_vm::Helper::TypeOf, &[value], None)
            }

            Op::Offset => {
                let (base, distance) = (self.input(id, 0), self.input(id, 1));
                self.indexed(base, distance, 0)
            }
            Op::Expand => {
                let compressed = self.input(id, 0);
                self.expand(compressed)
            }
            Op::Load(address) | Op::Fixed(address) => self.load_at(id, address),
            Op::Store { address, barrier } => return self.store_at(id, address, barrier),
            Op::Allocate { size, ref offsets, compact, elements_inside } => {
                self.allocate(id, size as usize, offsets, compact, elements_inside)
            }
            Op::Spill => self.spill(&node.inputs),
            Op::Flatten => return self.flatten(id),
            Op::CharCode => self.char_code(id),
            Op::CharacterString => self.character_string(id),
            Op::Concat { exit, .. } => self.concat(id, exit),
            Op::ReserveElement(exit) => return self.reserve_element(id, exit),
            Op::SwitchAtom => self.switch_atom(id),

            Op::GetOwn { name, column, is_cell, outline, absent, exit } => {
                self.get_own(id, (name, column), [is_cell, outline, absent], exit)
            }
            Op::SetOwn { name, column, outline, exit } => return self.set_own(id, (name, column), outline, exit),
            Op::LookUp { only_asks } => self.look_up(id, only_asks),
            Op::ByHeader { refill, name, shape, identity, cell, exit } => {
                self.by_header(id, refill, (name, identity), (cell, shape.map_or(Op::WAYS, |_| 1)), exit)
            }
            Op::StringMethod { name, identity, cell, exit } => self.string_method(id, (name, identity), cell, exit),
            Op::GlobalAddress { name, cell, for_write, exit } => self.global_address(name, cell, for_write, exit),
            Op::CheckAdditions { last, first, cell, exit } => {
                return self.check_additions(id, (last, first), cell, exit);
            }
            Op::InstancePrototype(exit) => self.instance_prototype(id, exit),

            Op::StressGuard(exit) => return self.stress_guard(exit),
            Op::CheckStack(trace) => return self.check_stack(trace),
            Op::Helper(helper, trace) => {
                let (arguments, record) = (self.values_of(&node.inputs), trace.map(|trace| self.trace_record(trace)));
                self.call_helper(helper, &arguments, record)
            }
            Op::Call(function, trace) => self.call_function(id, function, trace),
        })
    }
}
