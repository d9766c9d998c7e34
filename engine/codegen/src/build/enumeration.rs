//! `for`-`in`, and reading by the key that it has just given, which needs no lookup.

use thermos_bytecode::Routine;
use thermos_vm::{Arithmetic, Cell, Object, Storage, Value, WORD, for_in};

use super::effects::at;
use super::facts::Place;
use super::{Builder, Flow};
use crate::ir::{Address, NodeId, Op, Order, Rep, Width};
use crate::types::Types;

/// Where a key came from: the loop's state, and the position after the key's.
#[derive(Clone, Copy)]
pub(super) struct Enumerated {
    state: NodeId,
    next_position: NodeId,
}

impl Builder<'_, '_> {
    fn state_int(&mut self, state: NodeId, slot: usize) -> NodeId {
        self.load_int(state, Storage::size_for(slot), Width::Int)
    }

    fn load_indexed(&mut self, base: NodeId, offset: usize, index: NodeId) -> NodeId {
        self.add(
            Op::Load(Address { indexed: true, ..at(offset, Width::Word) }),
            &[base, index],
            Rep::Tagged,
            Types::VALUE,
        )
    }

    fn has_shape_in(&mut self, object: NodeId, state: NodeId, slot: usize) -> NodeId {
        let shapes = [self.load_int(object, 0, Width::Int), self.state_int(state, slot)];
        self.compare_bits(Order::Equal, shapes[0], shapes[1])
    }

    /// While the object keeps its shape, the next key is simply the next in the list.
    pub(super) fn next_key(&mut self, state: NodeId) -> Flow<NodeId> {
        let keys = self.load(state, Storage::size_for(for_in::KEYS), Types::PLAIN);
        let (position, count) =
            (self.state_int(state, for_in::POSITION), self.load_int(keys, Cell::LENGTH, Width::Int));
        let listed = |builder: &mut Self| {
            let following = builder.successor(position);
            builder.store(&[state], Storage::size_for(for_in::POSITION), following);
            builder.state.checkpoint = None;
            Ok(builder.load_indexed(keys, Storage::size_for(0), position))
        };
        let next = |builder: &mut Self| {
            let object = builder.load(state, Storage::size_for(for_in::OBJECT), Types::OBJECT);
            let is_same = builder.has_shape_in(object, state, for_in::SHAPE);
            builder.choose(is_same, listed, |builder| builder.call_routine(Routine::ForInNext, &[state]))
        };
        let has_more = self.compare_bits(Order::Below, position, count);
        let key = self.choose(has_more, next, |builder| Ok(builder.constant(Value::UNDEFINED)))?;
        if !self.graph[key].op.floats() {
            let next_position = self.state_int(state, for_in::POSITION);
            self.enumerated.insert(key, Enumerated { state, next_position });
        }
        Ok(key)
    }

    /// What `listed` gives if the key is one that a loop has just given, and the object has it as data at that very
    /// position. Else what `otherwise` gives.
    pub(super) fn if_enumerated(
        &mut self,
        (object, key): (NodeId, NodeId),
        listed: impl FnOnce(&mut Self, Enumerated) -> Flow<NodeId>,
        otherwise: impl FnOnce(&mut Self) -> Flow<NodeId>,
    ) -> Flow<NodeId> {
        let Some(&origin) = self.enumerated.get(&key) else { return otherwise(self) };
        let subject = self.load(origin.state, Storage::size_for(for_in::OBJECT), Types::OBJECT);
        let is_subject = self.compare_bits(Order::Equal, object, subject);
        let of_subject = |builder: &mut Self| Ok(builder.has_shape_in(subject, origin.state, for_in::LISTED_SHAPE));
        let is_listed = self.choose(is_subject, of_subject, |builder| Ok(builder.boolean(false)))?;
        self.choose(is_listed, |builder| listed(builder, origin), otherwise)
    }

    pub(super) fn enumerated_value(&mut self, object: NodeId, origin: Enumerated) -> Flow<NodeId> {
        let (position, capacity) = (origin.next_position, self.state_int(origin.state, for_in::INLINE_CAPACITY));
        let outline = |builder: &mut Self| {
            let index = builder.add_int(Op::IntArithmetic(Arithmetic::Subtract, None), &[position, capacity]);
            let slots = builder.load_pointer(object, Object::SLOTS, Place::Slots);
            Ok(builder.load_indexed(slots, 0, index))
        };
        let is_inline = self.compare_bits(Order::LessOrEqual, position, capacity);
        self.choose(is_inline, |builder| Ok(builder.load_indexed(object, Object::FIELDS - WORD, position)), outline)
    }
}
