//! Making nodes: constants, and conversions between representations.

use thermos_vm::{Atom, Value};

use super::facts::Place;
use super::{Builder, Flow};
use crate::ir::{Block, BlockId, End, ExitId, Node, NodeId, Op, Rep};
use crate::types::Types;

/// How far back in a block an earlier node may still be changed.
const RECENT: usize = 32;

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
    pub(super) fn recent(&self) -> impl Iterator<Item = NodeId> {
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
}
