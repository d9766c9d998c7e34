//! Tests, what follows from their outcome, and the guards that leave the code if one fails.

use thermos_vm::{Fuse, Kind, Value};

use super::{Builder, Flow};
use crate::ir::{Node, NodeId, Op, Order, Rep, ShapeSet, Test};
use crate::types::Types;

impl Builder<'_, '_> {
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
}
