//! Making nodes: constants, conversions, tests, guards, loads, stores and calls to helpers.

use thermos_vm::machine::Effect;
use thermos_vm::{Atom, Fuse, Helper, Kind, Value};

use super::facts::{Change, Place};
use super::{Builder, Flow};
use crate::ir::{Address, Block, BlockId, End, ExitId, Node, NodeId, Op, Order, Rep, ShapeSet, Test, Width};
use crate::types::Types;

/// How far back in a block an earlier node may still be changed.
const RECENT: usize = 32;

pub(super) fn at(offset: usize, width: Width) -> Address {
    Address { offset: offset as i32, width, indexed: false }
}

/// The offset of an object's internal field.
pub(super) const fn field(index: usize) -> usize {
    thermos_vm::Object::FIELDS + index * thermos_vm::WORD
}

impl Builder<'_, '_> {
    pub(super) fn new_block(&mut self, is_cold: bool) -> BlockId {
        self.graph.blocks.push(Block {
            parameters: Vec::new(),
            nodes: Vec::new(),
            end: End::Exit(ExitId::THROW),
            is_cold,
        });
        BlockId(self.graph.blocks.len() as u32 - 1)
    }

    pub(super) fn end_block(&mut self, end: End) -> super::Ended {
        self.graph.blocks[self.state.block.0 as usize].end = end;
        super::Ended
    }

    pub(super) fn new_node(&mut self, op: Op, inputs: &[NodeId], rep: Rep, types: Types) -> NodeId {
        debug_assert!(inputs.iter().all(|&input| self.graph[input].op != Op::Virtual), "{op:?} takes a virtual object");
        self.graph.nodes.push(Node { op, inputs: inputs.into(), rep, types });
        NodeId(self.graph.nodes.len() as u32 - 1)
    }

    pub(super) fn add_parameter(&mut self, block: BlockId, rep: Rep, types: Types) -> NodeId {
        let node = self.new_node(Op::Parameter, &[], rep, types);
        self.graph.blocks[block.0 as usize].parameters.push(node);
        node
    }

    pub(super) fn add(&mut self, op: Op, inputs: &[NodeId], rep: Rep, types: Types) -> NodeId {
        if !op.floats() {
            let node = self.new_node(op, inputs, rep, types);
            self.graph.blocks[self.state.block.0 as usize].nodes.push(node);
            return node;
        }
        let key = (op, inputs.into(), rep);
        self.floating.get(&key).copied().unwrap_or_else(|| {
            let node = self.new_node(key.0.clone(), inputs, rep, types);
            self.floating.insert(key, node);
            node
        })
    }

    pub(super) fn add_int(&mut self, op: Op, inputs: &[NodeId]) -> NodeId {
        self.add(op, inputs, Rep::Int, Types::INT)
    }

    pub(super) fn add_double(&mut self, op: Op, inputs: &[NodeId]) -> NodeId {
        self.add(op, inputs, Rep::Double, Types::NUMBER)
    }

    pub(super) fn add_effect(&mut self, op: Op, inputs: &[NodeId]) -> NodeId {
        self.add(op, inputs, Rep::Nothing, Types::empty())
    }

    pub(super) fn vm_node(&mut self) -> NodeId {
        self.add(Op::Vm, &[], Rep::Word, Types::empty())
    }

    pub(super) fn int(&mut self, number: i32) -> NodeId {
        self.add_int(Op::Constant(u64::from(number as u32)), &[])
    }

    pub(super) fn word(&mut self, bits: u64) -> NodeId {
        self.add(Op::Constant(bits), &[], Rep::Word, Types::empty())
    }

    pub(super) fn boolean(&mut self, flag: bool) -> NodeId {
        self.add(Op::Constant(flag.into()), &[], Rep::Boolean, Types::BOOLEAN)
    }

    /// A value that is no cell, in its best representation.
    pub(super) fn constant(&mut self, value: Value) -> NodeId {
        match (value.as_int(), value.as_number(), value.as_bool()) {
            (Some(int), ..) => self.int(int),
            (_, Some(number), _) => self.add_double(Op::Constant(number.to_bits()), &[]),
            (.., Some(flag)) => self.boolean(flag),
            _ => self.tagged_constant(value),
        }
    }

    pub(super) fn tagged_constant(&mut self, value: Value) -> NodeId {
        self.add(Op::Constant(value.bits()), &[], Rep::Tagged, Types::of_constant(value))
    }

    pub(super) fn string(&mut self, atom: Atom) -> NodeId {
        let vm = &*self.context.vm;
        let base = self
            .context
            .string_offsets
            .map_or_else(|| vm.atoms.base_offset(atom), |offsets| Some(offsets[atom.0 as usize]));
        let offset = base.map_or_else(|| (vm.atoms.string(atom).cell().address() - vm.heap.base()) as u64, u64::from);
        self.add(Op::String { atom, offset, is_base: base.is_some() }, &[], Rep::Tagged, Types::STRING)
    }

    pub(super) fn as_constant(&self, node: NodeId) -> Option<Value> {
        let Op::Constant(bits) = self.graph[node].op else {
            return self.state.facts.outcome(node).filter(|_| self.graph[node].rep == Rep::Boolean).map(Value::bool);
        };
        match self.graph[node].rep {
            // SAFETY: a constant is no cell.
            Rep::Tagged => Some(unsafe { Value::from_bits(bits) }),
            Rep::Int => Some(Value::int(bits as i32)),
            Rep::Double => Some(Value::number(f64::from_bits(bits))),
            Rep::Boolean => Some(Value::bool(bits != 0)),
            Rep::Word | Rep::Nothing => None,
        }
    }

    pub(super) fn as_int(&self, node: NodeId) -> Option<i32> {
        self.as_constant(node)?.as_int()
    }

    pub(super) fn as_atom(&self, node: NodeId) -> Option<Atom> {
        if let Op::String { atom, .. } = self.graph[node].op { Some(atom) } else { None }
    }

    /// The last nodes of the current block, latest first.
    fn recent(&self) -> impl Iterator<Item = NodeId> {
        self.graph[self.state.block].nodes.iter().rev().take(RECENT).copied()
    }

    pub(super) fn is_recent(&self, node: NodeId) -> bool {
        self.recent().any(|recent| recent == node)
    }

    pub(super) fn rep(&self, node: NodeId) -> Rep {
        self.graph[node].rep
    }

    pub(super) fn types(&self, node: NodeId) -> Types {
        self.state.facts.types(node).unwrap_or(Types::all()) & self.graph[node].types
    }

    /// The node as a value. An object that was put off is allocated now.
    pub(super) fn tagged(&mut self, node: NodeId) -> NodeId {
        let node = self.materialize(node);
        match (&self.graph[node].op, self.rep(node), self.as_constant(node)) {
            (_, Rep::Tagged, _) => node,
            (_, _, Some(constant)) => self.tagged_constant(constant),
            (Op::Narrow | Op::NumberToDouble, ..) if self.rep(self.graph[node].inputs[0]) == Rep::Tagged => {
                self.graph[node].inputs[0]
            }
            _ => self.add(Op::Box, &[node], Rep::Tagged, self.graph[node].types),
        }
    }

    /// The node as an int32, or else the code leaves.
    pub(super) fn expect_int(&mut self, node: NodeId) -> Flow<NodeId> {
        match (self.rep(node), self.as_int(node)) {
            (_, Some(int)) => Ok(self.int(int)),
            (Rep::Int, _) => Ok(node),
            (Rep::Double, _) => {
                Ok(self.add_int(Op::DoubleToInt((self.types(node) != Types::INT).then(|| self.exit())), &[node]))
            }
            _ if self.graph[node].op == Op::Box => self.expect_int(self.graph[node].inputs[0]),
            _ => self.expect(node, Types::INT).map(|node| self.add_int(Op::Narrow, &[node])),
        }
    }

    /// The node as a double, or else the code leaves.
    pub(super) fn expect_double(&mut self, node: NodeId) -> Flow<NodeId> {
        if let Some(number) = self.as_constant(node).and_then(Value::as_number) {
            return Ok(self.add_double(Op::Constant(number.to_bits()), &[]));
        }
        match self.rep(node) {
            Rep::Double => Ok(node),
            _ if self.types(node) == Types::INT => {
                self.expect_int(node).map(|int| self.add_double(Op::IntToDouble { signed: true }, &[int]))
            }
            _ => {
                let number = self.expect(node, Types::NUMBER)?;
                Ok(self.remember(number, Place::AsDouble, |b| b.add_double(Op::NumberToDouble, &[number])))
            }
        }
    }

    /// The node as a value of these types, or else the code leaves.
    pub(super) fn expect(&mut self, node: NodeId, wanted: Types) -> Flow<NodeId> {
        let test = self.is(node, wanted);
        self.guard(test)?;
        Ok(self.tagged(node))
    }

    pub(super) fn test(&mut self, test: Test, inputs: &[NodeId]) -> NodeId {
        self.add(Op::Test(test), inputs, Rep::Boolean, Types::BOOLEAN)
    }

    /// Fixes the outcome of a test that reads the heap, so that it can be used as a value.
    pub(super) fn evaluate(&mut self, test: NodeId) -> NodeId {
        self.as_constant(test)
            .map(|known| self.constant(known))
            .unwrap_or_else(|| self.add(Op::Evaluate, &[test], Rep::Boolean, Types::BOOLEAN))
    }

    pub(super) fn is(&mut self, node: NodeId, wanted: Types) -> NodeId {
        // Nothing but a test for it ever meets the empty value.
        let known = self.types(node) & if wanted.contains(Types::EMPTY) { Types::all() } else { Types::VALUE };
        if known.is_within(wanted) && !known.is_empty() || !known.intersects(wanted) {
            return self.boolean(known.intersects(wanted));
        }
        let value = self.tagged(node);
        self.test(Test::Types { known, wanted }, &[value])
    }

    pub(super) fn not(&mut self, test: NodeId) -> NodeId {
        match self.as_constant(test) {
            Some(known) => self.boolean(!known.is_truthy()),
            None if self.graph[test].op == Op::Not => self.graph[test].inputs[0],
            None => self.add(Op::Not, &[test], Rep::Boolean, Types::BOOLEAN),
        }
    }

    /// The two must have the same width.
    pub(super) fn compare_bits(&mut self, order: Order, a: NodeId, b: NodeId) -> NodeId {
        let (Op::Constant(x), Op::Constant(y)) = (&self.graph[a].op, &self.graph[b].op) else {
            return self.test(Test::Bits(order), &[a, b]);
        };
        self.boolean(match order {
            Order::Equal => x == y,
            Order::Below => x < y,
            Order::Less => (*x as i32) < *y as i32,
            Order::LessOrEqual => *x as i32 <= *y as i32,
        })
    }

    pub(super) fn equals_bits(&mut self, node: NodeId, bits: u64) -> NodeId {
        let constant = if self.rep(node) == Rep::Int { self.int(bits as i32) } else { self.word(bits) };
        self.compare_bits(Order::Equal, node, constant)
    }

    pub(super) fn is_nonzero(&mut self, node: NodeId) -> NodeId {
        let is_zero = self.equals_bits(node, 0);
        self.not(is_zero)
    }

    /// `cell` must be known to be one.
    pub(super) fn has_kind(&mut self, cell: NodeId, kinds: std::ops::RangeInclusive<Kind>) -> NodeId {
        match self.state.facts.shapes(cell) {
            Some(shapes) if shapes.iter().all(|shape| kinds.contains(&shape.kind())) => self.boolean(true),
            _ => self.test(Test::Kinds(*kinds.start(), *kinds.end()), &[cell]),
        }
    }

    pub(super) fn expect_kind(&mut self, node: NodeId, kind: Kind) -> Flow<NodeId> {
        let cell = self.expect(node, Types::CELL)?;
        let test = self.has_kind(cell, kind..=kind);
        self.guard(test).map(|()| cell)
    }

    /// `cell` must be known to be one.
    pub(super) fn has_shape(&mut self, cell: NodeId, shapes: &[thermos_vm::ShapeWord]) -> NodeId {
        let Some(known) = self.known_shapes(cell) else { return self.test(Test::Shapes(shapes.into()), &[cell]) };
        let possible: ShapeSet = known.iter().copied().filter(|shape| shapes.contains(shape)).collect();
        if possible.is_empty() || possible.len() == known.len() {
            self.boolean(!possible.is_empty())
        } else {
            self.test(Test::Shapes(possible), &[cell])
        }
    }

    /// Making a built-in or a function's own properties can change a function's shape unannounced.
    pub(super) fn known_shapes(&self, node: NodeId) -> Option<ShapeSet> {
        self.state.facts.shapes(node).filter(|shapes| shapes.iter().all(|shape| shape.kind() != Kind::Function))
    }

    /// Notes what follows from a test's outcome on the current path.
    pub(super) fn learn(&mut self, test: NodeId, holds: bool) {
        let Node { op, inputs, .. } = self.graph[test].clone();
        let narrow = |b: &mut Self, types: Types| b.state.facts.set_types(inputs[0], b.types(inputs[0]) & types);
        match op {
            Op::Not => self.learn(inputs[0], !holds),
            Op::Test(Test::Types { wanted, .. }) => narrow(self, if holds { wanted } else { !wanted }),
            Op::Test(Test::Shapes(shapes)) => {
                let others = self
                    .known_shapes(inputs[0])
                    .map(|known| known.into_iter().filter(|shape| !shapes.contains(shape)).collect());
                if let Some(shapes) = if holds { Some(shapes) } else { others } {
                    narrow(
                        self,
                        shapes
                            .iter()
                            .map(|shape| if shape.kind() >= Kind::Function { Types::FUNCTION } else { Types::PLAIN })
                            .collect(),
                    );
                    self.state.facts.set_shapes(inputs[0], shapes);
                }
            }
            Op::Test(Test::Function(function, _)) if holds => self.state.facts.set_function(inputs[0], function),
            Op::Test(Test::Truthy { types, .. }) => {
                narrow(self, types - if holds { Types::NULLISH } else { Types::OBJECT | Types::SYMBOL });
            }
            Op::Test(Test::Kinds(first, last)) => {
                if holds && first >= Kind::Object && last < Kind::Function {
                    narrow(self, Types::PLAIN);
                }
                self.state.facts.set_outcome(test, holds, first > Kind::SlowArray);
            }
            Op::Test(Test::Flag(_) | Test::Inherits(_)) => self.state.facts.set_outcome(test, holds, false),
            _ => self.state.facts.set_outcome(test, holds, true),
        }
    }

    /// The outcome of a test, if it is certain here.
    pub(super) fn outcome(&self, test: NodeId) -> Option<bool> {
        match &self.graph[test].op {
            Op::Not => self.outcome(self.graph[test].inputs[0]).map(|holds| !holds),
            _ => self.as_constant(test).map(Value::is_truthy),
        }
    }

    pub(super) fn guard(&mut self, test: NodeId) -> Flow {
        match self.outcome(test) {
            Some(true) => {}
            Some(false) => return Err(self.leave()),
            None => {
                match self.implied_guard(test) {
                    Some(weaker) => self.graph.nodes[weaker.0 as usize].inputs[0] = test,
                    None => drop(self.add_effect(Op::Guard(self.exit()), &[test])),
                }
                self.learn(test, true);
            }
        }
        Ok(())
    }

    /// The recent guard against the empty value that a test for a number could replace.
    fn implied_guard(&self, test: NodeId) -> Option<NodeId> {
        let Op::Test(Test::Types { known: Types::VALUE, wanted: Types::INT | Types::NUMBER }) = self.graph[test].op
        else {
            return None;
        };
        let is_empty_test = |node: &Node| {
            matches!(node.op, Op::Test(Test::Types { wanted: Types::EMPTY, .. }))
                && node.inputs == self.graph[test].inputs
        };
        let operand = |node: &Node| &self.graph[node.inputs[0]];
        self.recent().find(|&guard| {
            let guard = &self.graph[guard];
            guard.op == Op::Guard(self.exit()) && operand(guard).op == Op::Not && is_empty_test(operand(operand(guard)))
        })
    }

    pub(super) fn guard_not(&mut self, test: NodeId) -> Flow {
        let opposite = self.not(test);
        self.guard(opposite)
    }

    /// Guards that a fuse is intact, unless it is not. Then this says so, and the caller takes the general path.
    pub(super) fn rely_on(&mut self, fuse: Fuse) -> Flow<bool> {
        if !self.context.vm.is_intact(fuse) {
            return Ok(false);
        }
        let is_blown =
            self.test(Test::Flag((std::mem::offset_of!(thermos_vm::Core, blown) + fuse as usize) as u32), &[]);
        self.guard_not(is_blown).map(|()| true)
    }

    pub(super) fn load(&mut self, base: NodeId, offset: usize, types: Types) -> NodeId {
        self.add(Op::Load(at(offset, Width::Word)), &[base], Rep::Tagged, types)
    }

    pub(super) fn load_int(&mut self, base: NodeId, offset: usize, width: Width) -> NodeId {
        self.add_int(Op::Load(at(offset, width)), &[base])
    }

    /// The address in a compressed field.
    pub(super) fn load_pointer(&mut self, base: NodeId, offset: usize, place: Place) -> NodeId {
        let compressed = self.remember(base, place, |b| b.load_int(base, offset, Width::Int));
        self.add(Op::Expand, &[compressed], Rep::Word, Types::empty())
    }

    /// What was last read from or written to a place, or else what `read` gives.
    pub(super) fn remember(&mut self, base: NodeId, place: Place, read: impl FnOnce(&mut Self) -> NodeId) -> NodeId {
        self.state.facts.value(base, place).unwrap_or_else(|| {
            let value = read(self);
            self.state.facts.set_value(base, place, value);
            value
        })
    }

    /// Stores a value, with a barrier if it needs one. The caller says what that changes.
    pub(super) fn store(&mut self, base: &[NodeId], offset: usize, value: NodeId) {
        let is_base_string = matches!(self.graph[value].op, Op::String { is_base: true, .. });
        let barrier = self.types(value).intersects(Types::CELL) && !is_base_string;
        let (address, value) = (Address { indexed: base.len() > 1, ..at(offset, Width::Word) }, self.tagged(value));
        self.add_effect(Op::Store { address, barrier }, &[base, &[value]].concat());
    }

    pub(super) fn store_int(&mut self, base: NodeId, offset: usize, value: NodeId) {
        self.add_effect(Op::Store { address: at(offset, Width::Int), barrier: false }, &[base, value]);
    }

    pub(super) fn store_in_vm(&mut self, offset: usize, value: NodeId) {
        let inputs = [self.vm_node(), self.tagged(value)];
        self.add_effect(Op::Store { address: at(offset, Width::Word), barrier: false }, &inputs);
    }

    /// Something has happened that the interpreter must not do again.
    pub(super) fn change(&mut self, change: Change) {
        self.forget(change);
        self.state.checkpoint = None;
    }

    pub(super) fn forget(&mut self, change: Change) {
        self.state.facts.forget(change);
        self.changes.push(change);
    }

    pub(super) fn spill(&mut self, values: &[NodeId]) -> NodeId {
        let values: Vec<NodeId> = values.iter().map(|&value| self.tagged(value)).collect();
        self.add(Op::Spill, &values, Rep::Word, Types::empty())
    }

    /// Calls a helper that cannot fail. With no types, its result is a raw word.
    pub(super) fn quiet(&mut self, helper: Helper, inputs: &[NodeId], types: Types) -> NodeId {
        debug_assert_eq!(helper.effect(), Effect::Quiet);
        self.add(Op::Helper(helper, None), inputs, if types.is_empty() { Rep::Word } else { Rep::Tagged }, types)
    }

    /// Calls a helper, and leaves if it declines.
    pub(super) fn attempt(&mut self, helper: Helper, inputs: &[NodeId], types: Types) -> Flow<NodeId> {
        let result = self.quiet(helper, inputs, types);
        let worked = self.is_nonzero(result);
        self.guard(worked).map(|()| result)
    }

    /// Calls a helper that may do anything. Its inputs are as they will be passed.
    pub(super) fn general(&mut self, helper: Helper, inputs: &[NodeId], types: Types) -> Flow<NodeId> {
        let trace = self.trace();
        self.may_throw(Op::Helper(helper, Some(trace)), inputs, types)
    }
}
