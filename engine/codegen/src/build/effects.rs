//! Loads, stores and calls to helpers, and what they make the translator remember or forget.

use thermos_vm::Helper;
use thermos_vm::machine::Effect;

use super::facts::{Change, Place};
use super::{Builder, Flow};
use crate::ir::{Address, NodeId, Op, Rep, Width};
use crate::types::Types;

pub(super) fn at(offset: usize, width: Width) -> Address {
    Address { offset: offset as i32, width, indexed: false }
}

/// The offset of an object's internal field.
pub(super) const fn field(index: usize) -> usize {
    thermos_vm::Object::FIELDS + index * thermos_vm::WORD
}

impl Builder<'_, '_> {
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
