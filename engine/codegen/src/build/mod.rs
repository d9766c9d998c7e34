//! Translates bytecode and feedback to the IR, in one pass over each function and those that it inlines.
//!
//! It interprets the bytecode on nodes in place of values. Along each path it tracks what is known, so a repeated
//! guard or load is never emitted, and an object is allocated only once it escapes. What a loop does is assumed at
//! its start; if that turns out wrong, the translation is done again with what was learned.

mod arithmetic;
mod calls;
mod checkpoints;
mod comparisons;
mod control;
mod effects;
mod elements;
mod enumeration;
mod facts;
mod function;
mod guards;
mod inlining;
mod instructions;
mod iteration;
mod loops;
mod math;
mod merge;
mod natives;
mod numbers;
mod objects;
mod properties;
mod routines;
mod scopes;
mod typed_arrays;
mod values;

use std::collections::BTreeMap;
use std::rc::Rc;

use facts::Facts;
use function::Function;
pub use function::Functions;
use loops::{Assumptions, Loop, Peeled};
use rustc_hash::FxHashMap;
use thermos_bytecode::{Collect, FunctionFlags, FunctionId, Out, Reg};
use thermos_vm::machine::REGISTER_ARGUMENTS;
use thermos_vm::machine::metadata::Step;
use thermos_vm::{Core, Helper, Observation, Tier, Value, Vm, WORD, layout};

use crate::ir::{BlockId, ExitId, ExitState, Graph, Inputs, NodeId, Op, Order, Rep, TraceId, Virtual, Width};
use crate::links::Links;
use crate::types::Types;

/// In calls of the outermost function.
const OFTEN: u32 = 200;
const MAX_ATTEMPTS: usize = 8;

/// What to translate, and how.
#[derive(Clone, Copy)]
pub struct Request {
    pub function: FunctionId,
    /// Start at this loop, with the registers of an interpreter's frame.
    pub loop_pc: Option<u32>,
    pub tier: Tier,
}

/// What all the translations for one process or one image share.
pub struct Context<'a> {
    pub vm: &'a mut Vm,
    pub links: &'a mut Links,
    pub functions: &'a mut Functions,
    /// For an image: where each atom's string will be among its base atoms.
    pub string_offsets: Option<&'a [u32]>,
}

#[derive(Clone, PartialEq)]
enum Allocation {
    Pending(Rc<Virtual>),
    Done(NodeId),
}

/// The end of one path through the code so far.
#[derive(Clone)]
struct State {
    block: BlockId,
    /// The registers of every frame, each followed by its receiver under `new`. A dead one is `None`.
    slots: Vec<Option<NodeId>>,
    objects: Vec<(NodeId, Allocation)>,
    facts: Facts,
    /// Where the interpreter can take over, since nothing that it would notice has happened after that.
    checkpoint: Option<ExitId>,
}

impl State {
    fn pending(&self, node: NodeId) -> Option<&Rc<Virtual>> {
        match self.objects.iter().find(|object| object.0 == node) {
            Some((_, Allocation::Pending(object))) => Some(object),
            _ => None,
        }
    }
}

/// A function that is being translated, the outermost or an inlined one.
struct Frame {
    function: Rc<Function>,
    pc: u32,
    /// Where its registers start among the slots.
    base: usize,
    /// Tells this inlining from others, in the same way in every attempt.
    path: u64,
    /// The caller's register for the result.
    result: Reg,
    /// How often the least used of the calls that led here was made.
    heat: u32,
    /// Paths that jump forward, by their target.
    pending: BTreeMap<u32, Vec<State>>,
    loops: FxHashMap<u32, Loop>,
    peeled: Option<Peeled>,
    /// Paths that have returned, with the caller's registers.
    returned: Vec<State>,
}

/// The current path cannot go on: it has returned, jumped, or left for the interpreter.
struct Ended;

type Flow<T = ()> = Result<T, Ended>;

struct Builder<'a, 'c> {
    context: &'a mut Context<'c>,
    assumptions: &'a mut Assumptions,
    /// Baseline code guesses nothing.
    guesses: bool,
    graph: Graph,
    floating: FxHashMap<(Op, Inputs, Rep), NodeId>,
    exit_ids: FxHashMap<ExitState, ExitId>,
    trace_ids: FxHashMap<Vec<Step>, TraceId>,
    /// Closures whose code and scope are certain.
    closures: FxHashMap<NodeId, (FunctionId, NodeId)>,
    births: FxHashMap<NodeId, objects::Birth>,
    /// The keys that `for`-`in` loops have given.
    enumerated: FxHashMap<NodeId, enumeration::Enumerated>,
    /// Every change so far, so that a loop can see what its body has made.
    changes: Vec<facts::Change>,
    state: State,
    frames: Vec<Frame>,
    /// The instructions of the outermost function that are entered from outside.
    side_entries: Vec<u32>,
    inlined_ops: usize,
}

/// `None` if the function is too large.
pub fn translate(context: &mut Context, request: Request) -> Option<Graph> {
    let function = context.functions.get(context.vm, request.function).filter(|_| context.links.has_room())?;
    let mut assumptions = Assumptions::default();
    for attempt in 1.. {
        assumptions.begin(attempt >= MAX_ATTEMPTS);
        let mut graph = Builder::new(context, &mut assumptions, request.tier).run(function.clone(), request.loop_pc);
        if assumptions.held() {
            crate::prune::prune(&mut graph);
            for block in crate::prune::reachable(&graph) {
                let Graph { nodes, blocks, .. } = &mut graph;
                blocks[block.0 as usize]
                    .nodes
                    .iter()
                    .for_each(|node| context.links.assign_cells(&mut nodes[node.0 as usize].op));
            }
            return Some(graph);
        }
    }
    None
}

impl<'a, 'c> Builder<'a, 'c> {
    fn new(context: &'a mut Context<'c>, assumptions: &'a mut Assumptions, tier: Tier) -> Self {
        Builder {
            context,
            assumptions,
            guesses: tier == Tier::Optimized,
            graph: Graph::default(),
            floating: FxHashMap::default(),
            exit_ids: FxHashMap::default(),
            trace_ids: FxHashMap::default(),
            closures: FxHashMap::default(),
            births: FxHashMap::default(),
            enumerated: FxHashMap::default(),
            changes: Vec::new(),
            state: State {
                block: BlockId(0),
                slots: Vec::new(),
                objects: Vec::new(),
                facts: Facts::default(),
                checkpoint: None,
            },
            frames: Vec::new(),
            side_entries: Vec::new(),
            inlined_ops: 0,
        }
    }

    fn run(mut self, function: Rc<Function>, loop_pc: Option<u32>) -> Graph {
        self.new_block(false);
        self.push_frame(function, Reg::UNDEFINED, u32::MAX);
        match loop_pc {
            Some(pc) => self.enter_at_loop(pc),
            None => self.enter(),
        }
        let end_of_prologue = self.graph.blocks[0].nodes.len();
        self.translate_frame(loop_pc.unwrap_or(0));
        self.check_stack_if_needed(end_of_prologue);
        self.graph
    }

    fn enter(&mut self) {
        let function = self.function();
        let types = [Types::FUNCTION, Types::all(), Types::VALUE, Types::VALUE, Types::VALUE, Types::VALUE];
        let [callee, this, passed @ ..] = types.map(|types| self.add_parameter(BlockId(0), Rep::Tagged, types));
        let (vm, undefined) = (self.vm_node(), self.constant(Value::UNDEFINED));
        self.define(Reg::CALLEE, callee);
        self.define(Reg::THIS, this);
        let scope = self.closure_scope(callee);
        self.define(Reg::SCOPE, scope);
        if function.flags.contains(FunctionFlags::TAKES_NEW_TARGET) {
            let new_target = self.load(vm, std::mem::offset_of!(Core, new_target), Types::VALUE);
            self.store_in_vm(std::mem::offset_of!(Core, new_target), undefined);
            self.define(Reg::NEW_TARGET, new_target);
        }
        let parameters = usize::from(function.body.parameter_count);
        let count = self.load_int(vm, std::mem::offset_of!(Core, argument_count), Width::Int);
        for index in 0..parameters {
            let value = passed.get(index).copied().unwrap_or_else(|| {
                let (position, value) =
                    (self.int(index as i32), self.load(vm, layout::ARGUMENTS + index * WORD, Types::VALUE));
                let is_passed = self.compare_bits(Order::Below, position, count);
                self.add(Op::Select, &[is_passed, value, undefined], Rep::Tagged, Types::VALUE)
            });
            self.define(Reg(Reg::FIRST_PARAMETER.0 + index as u16), value);
        }
        if function.body.collect != Collect::Nothing {
            let (collect, parameters) = (self.int(function.body.collect as i32), self.int(parameters as i32));
            let first = self.spill(&passed[..REGISTER_ARGUMENTS]);
            let collected = self.quiet(Helper::Collect, &[collect, callee, parameters, first], Types::PLAIN);
            self.define(function.body.collect_register(), collected);
        }
    }

    fn enter_at_loop(&mut self, pc: u32) {
        let (function, registers) = (self.function(), self.add_parameter(BlockId(0), Rep::Word, Types::empty()));
        for register in function.liveness.before(pc).iter().filter(|&register| register != Reg::UNDEFINED) {
            let value = self.load(registers, register.index() * WORD, Types::all());
            self.define(register, value);
        }
        self.side_entries.push(pc);
    }

    /// A function that calls no other cannot run away. The check follows the prologue, which must take `new.target`.
    fn check_stack_if_needed(&mut self, position: usize) {
        if self.graph.nodes.iter().any(|node| matches!(node.op, Op::Call(..))) {
            self.frame_mut().pc = 0;
            let trace = self.trace();
            let check = self.new_node(Op::CheckStack(trace), &[], Rep::Nothing, Types::empty());
            self.graph.blocks[0].nodes.insert(position, check);
        }
    }

    fn push_frame(&mut self, function: Rc<Function>, result: Reg, heat: u32) {
        let base = self.state.slots.len();
        let path = self.frames.last().map_or(0, |outer| {
            (outer.path ^ u64::from(outer.pc) << 24 ^ u64::from(function.id.0))
                .wrapping_mul(0x9e37_79b9_7f4a_7c15)
                .rotate_left(29)
        });
        self.state.slots.resize(base + usize::from(function.body.register_count) + 1, None);
        let (pending, loops, peeled, returned) = Default::default();
        self.frames.push(Frame { function, pc: 0, base, path, result, heat, pending, loops, peeled, returned });
    }

    fn frame(&self) -> &Frame {
        self.frames.last().expect("there is an outermost frame")
    }

    fn frame_mut(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("there is an outermost frame")
    }

    fn function(&self) -> Rc<Function> {
        self.frame().function.clone()
    }

    fn get(&mut self, register: Reg) -> NodeId {
        match self.state.slots[self.frame().base + register.index()] {
            Some(node) => self.resolve(node),
            None => self.constant(Value::UNDEFINED),
        }
    }

    fn define(&mut self, register: Reg, node: NodeId) {
        let slot = self.frame().base + register.index();
        self.state.slots[slot] = Some(node);
    }

    fn set(&mut self, Out(register): Out, node: NodeId) {
        self.define(register, node);
    }

    /// What the instruction at `pc` has seen. Baseline code takes it to have seen everything.
    fn observation_at(&self, pc: u32) -> Option<Observation> {
        if !self.guesses {
            let target = thermos_vm::feedback::Target::new(None, 1);
            return Some(Observation {
                bits: u32::MAX,
                access: thermos_vm::feedback::Access::all(),
                target,
                ..Observation::default()
            });
        }
        self.frame().function.feedback.at(pc).filter(|observation| observation.has_run()).cloned()
    }

    /// Code that has never run is left to the interpreter.
    fn observe(&mut self) -> Flow<Observation> {
        self.observation_at(self.frame().pc).ok_or_else(|| self.leave())
    }

    fn is_in_loop(&self) -> bool {
        let in_loop =
            |frame: &Frame| frame.peeled.is_some() || frame.loops.values().any(|known| known.range.contains(&frame.pc));
        self.frames.iter().any(in_loop)
    }

    /// Whether the current instruction ran so seldom that size matters more than speed.
    fn runs_seldom(&self) -> bool {
        self.guesses && self.frames[0].function.feedback.calls <= 2 && !self.runs_often()
    }

    fn runs_often(&self) -> bool {
        self.frames[0].function.feedback.calls >= OFTEN || self.is_in_loop() || self.context.vm.options.stress.tier_up
    }
}
