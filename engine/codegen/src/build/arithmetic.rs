//! Arithmetic and conversions: on unboxed integers or doubles where feedback allows, else through the VM.

use thermos_vm::feedback::OVERFLOW;
use thermos_vm::machine::Unary;
use thermos_vm::{Arithmetic, Helper, Vm};

use super::{Builder, Flow, Frame};
use crate::ir::{DoubleUnary, NodeId, Op, Rep};
use crate::types::Types;

/// These become text with no user code.
const PRINTABLE: Types = Types::NUMBER.union(Types::STRING).union(Types::BOOLEAN).union(Types::NULLISH);
/// `flags & MASK` often meets these.
const BITS: Types = Types::NUMBER.union(Types::BOOLEAN).union(Types::NULLISH);

impl Builder<'_, '_> {
    /// The types to expect of a node: those that were seen, as far as they are possible here.
    pub(super) fn likely(&self, node: NodeId, seen: thermos_vm::feedback::Types) -> Types {
        let (known, seen) = (self.types(node) & Types::VALUE, Types::from(seen));
        if known.intersects(seen) { known & seen } else { known }
    }

    pub(super) fn arithmetic(&mut self, operation: Arithmetic, a: NodeId, b: NodeId) -> Flow<NodeId> {
        if let Some(folded) = self.fold(operation, a, b) {
            return Ok(folded);
        }
        let seen = self.observe()?;
        let (first, second) = (self.likely(a, seen.first()), self.likely(b, seen.second()));
        if self.guesses && (first | second).is_within(if operation.is_bitwise() { BITS } else { Types::NUMBER }) {
            return self.numeric(operation, (a, first), (b, second), seen.bits & OVERFLOW != 0);
        }
        let has_string = first == Types::STRING || second == Types::STRING;
        if self.guesses && operation == Arithmetic::Add && has_string && (first | second).is_within(PRINTABLE) {
            let (left, right) = (self.printed(a, first)?, self.printed(b, second)?);
            return Ok(self.concat(left, right));
        }
        let general = |builder: &mut Self| {
            let inputs = [builder.int(operation as i32), builder.tagged(a), builder.tagged(b)];
            let text = if operation == Arithmetic::Add { Types::STRING } else { Types::empty() };
            builder.general(Helper::Arithmetic, &inputs, Types::NUMBER | Types::BIGINT | text)
        };
        if (first & second).contains(Types::INT) && operation != Arithmetic::Power {
            let both = self.both(a, b, Types::INT)?;
            return self.choose(
                both,
                |builder| builder.numeric(operation, (a, Types::INT), (b, Types::INT), true),
                general,
            );
        }
        general(self)
    }

    /// A chain of additions becomes one node, so that the strings in between are never made.
    fn concat(&mut self, left: NodeId, right: NodeId) -> NodeId {
        let (exit, mut inputs) = (self.exit(), smallvec::smallvec![left]);
        let is_chain = self.graph[left].op == Op::Concat { exit, is_taken_over: false };
        if is_chain && self.graph[left].inputs.len() < Op::MAX_CONCAT && self.dies_here(left) {
            let node = &mut self.graph.nodes[left.0 as usize];
            (node.op, inputs) = (Op::Concat { exit, is_taken_over: true }, node.inputs.clone());
        }
        inputs.push(right);
        self.add(Op::Concat { exit, is_taken_over: false }, &inputs, Rep::Tagged, Types::STRING)
    }

    /// Whether a node of this block is in no register after the current instruction.
    fn dies_here(&self, node: NodeId) -> bool {
        let Frame { function, pc, base, .. } = self.frame();
        let mut live = function.liveness.before(pc + 1).clone();
        function.body.ops[*pc as usize].for_each_write(|register| live.remove(register));
        self.is_recent(node)
            && !self.state.slots[..*base].contains(&Some(node))
            && live.iter().all(|register| self.state.slots[base + register.index()] != Some(node))
    }

    /// Whether two values are both of some types. Only the bits of the answer are known on the paths after it.
    pub(super) fn both(&mut self, a: NodeId, b: NodeId, types: Types) -> Flow<NodeId> {
        let first = self.is(a, types);
        self.choose(first, |builder| Ok(builder.is(b, types)), |builder| Ok(builder.boolean(false)))
    }

    fn printed(&mut self, value: NodeId, types: Types) -> Flow<NodeId> {
        if types == Types::STRING {
            return self.expect(value, Types::STRING);
        }
        let value = self.tagged(value);
        self.attempt(Helper::PrimitiveToString, &[value], Types::STRING)
    }

    pub(super) fn unary(&mut self, operation: Unary, value: NodeId) -> Flow<NodeId> {
        let (unchanged, result) = match operation {
            Unary::ToString => (Types::STRING, Types::STRING),
            Unary::BindThis => (Types::OBJECT, Types::OBJECT),
            Unary::ToNumber => (Types::NUMBER, Types::NUMBER),
            Unary::ToNumeric => (Types::NUMBER, Types::NUMBER | Types::BIGINT),
            _ => (Types::empty(), Types::NUMBER | Types::BIGINT),
        };
        if (self.types(value) & Types::VALUE).is_within(unchanged) {
            return Ok(value);
        }
        let seen = self.observe()?;
        let (types, overflows) = (self.likely(value, seen.first()), seen.bits & OVERFLOW != 0);
        let is_numeric = self.guesses && types.is_within(Types::NUMBER);
        let mut with = |operation, operand| {
            let operand = self.int(operand);
            self.numeric(operation, (value, types), (operand, Types::INT), overflows)
        };
        match operation {
            Unary::Increment if is_numeric => with(Arithmetic::Add, 1),
            Unary::Decrement if is_numeric => with(Arithmetic::Subtract, 1),
            Unary::BitNot if is_numeric => with(Arithmetic::BitXor, -1),
            Unary::Negate if is_numeric && types == Types::INT && !overflows => with(Arithmetic::Multiply, -1),
            Unary::Negate if is_numeric => {
                self.expect_double(value).map(|double| self.add_double(Op::DoubleUnary(DoubleUnary::Negate), &[double]))
            }
            Unary::ToNumber | Unary::ToNumeric if is_numeric && types == Types::INT => self.expect_int(value),
            _ if self.guesses && types.is_within(unchanged) => self.expect(value, unchanged),
            Unary::ToString if self.guesses && types.is_within(PRINTABLE) => self.printed(value, types),
            _ => {
                let is_unchanged = self.is(value, unchanged & types);
                self.choose(
                    is_unchanged,
                    |_| Ok(value),
                    |builder| {
                        let inputs = [builder.int(operation as i32), builder.tagged(value)];
                        builder.general(Helper::Unary, &inputs, result)
                    },
                )
            }
        }
    }

    pub(super) fn type_of(&mut self, value: NodeId) -> NodeId {
        if let Some(constant) = self.as_constant(value) {
            return self.string(Vm::type_name(constant));
        }
        let value = self.tagged(value);
        self.add(Op::TypeName, &[value], Rep::Tagged, Types::STRING)
    }
}
