//! Elements of typed arrays and DataViews whose length is fixed. See `thermos_vm::View` for their layout.

use thermos_vm::{Arithmetic, Buffer, Bytes, ElementType, Kind, View};

use super::effects::{at, field};
use super::facts::Place;
use super::{Builder, Flow};
use crate::ir::{Address, NodeId, Op, Order, Rep, Width};
use crate::types::Types;

fn address(element: ElementType) -> Address {
    let width = [Width::Byte, Width::Half, Width::Int, Width::Word][element.shift()];
    Address { indexed: true, ..at(Bytes::size_for(0), width) }
}

impl Builder<'_, '_> {
    fn view_field(&mut self, view: NodeId, index: usize) -> NodeId {
        self.add_int(Op::Fixed(at(field(index), Width::Int)), &[view])
    }

    /// Where the elements are, less the size of a cell's first word. It leaves unless the buffer holds them all.
    fn view_data(&mut self, view: NodeId) -> Flow<NodeId> {
        if let Some(known) = self.state.facts.value(view, Place::ViewData) {
            return Ok(known);
        }
        let (buffer, length) =
            (self.load(view, field(View::BUFFER), Types::PLAIN), self.view_field(view, View::LENGTH));
        let tracks_length = self.equals_bits(length, i32::MAX as u64);
        self.guard_not(tracks_length)?;
        let (end, size) = (self.view_field(view, View::END), self.load_int(buffer, field(Buffer::LENGTH), Width::Int));
        let fits = self.compare_bits(Order::LessOrEqual, end, size);
        self.guard(fits)?;
        let inputs = [self.load(buffer, field(Buffer::BYTES), Types::PLAIN), self.view_field(view, View::OFFSET)];
        Ok(self.remember(view, Place::ViewData, |builder| builder.add(Op::Offset, &inputs, Rep::Word, Types::empty())))
    }

    pub(super) fn typed_length(&mut self, receiver: NodeId) -> Flow<NodeId> {
        let view = self.expect_kind(receiver, Kind::TypedArray)?;
        self.view_data(view).map(|_| self.view_field(view, View::LENGTH))
    }

    /// The data and the index, and whether that is within the array.
    fn typed_element(&mut self, receiver: NodeId, key: NodeId, element: ElementType) -> Flow<([NodeId; 2], NodeId)> {
        let (view, index) = (self.expect_kind(receiver, Kind::TypedArray)?, self.expect_int(key)?);
        let actual = self.view_field(view, View::TYPE);
        let is_expected = self.equals_bits(actual, element as u64);
        self.guard(is_expected)?;
        let (data, length) = (self.view_data(view)?, self.view_field(view, View::LENGTH));
        Ok(([data, index], self.compare_bits(Order::Below, index, length)))
    }

    pub(super) fn get_typed(
        &mut self,
        receiver: NodeId,
        key: NodeId,
        element: ElementType,
        may_miss: bool,
    ) -> Flow<NodeId> {
        let (place, is_within) = self.typed_element(receiver, key, element)?;
        let read = |builder: &mut Self| {
            let bits = builder.load_bits(element, address(element), &place);
            Ok(builder.decode(element, bits))
        };
        if may_miss {
            return self.choose(is_within, read, |builder| Ok(builder.constant(thermos_vm::Value::UNDEFINED)));
        }
        self.guard(is_within).and_then(|()| read(self))
    }

    pub(super) fn set_typed(&mut self, target: NodeId, key: NodeId, value: NodeId, element: ElementType) -> Flow {
        let ([data, index], is_within) = self.typed_element(target, key, element)?;
        self.guard(is_within)?;
        let bits = self.encode(element, value)?;
        self.add_effect(Op::Store { address: address(element), barrier: false }, &[data, index, bits]);
        self.state.checkpoint = None;
        Ok(())
    }

    /// The arguments are the offset, the value if it `writes`, and whether the bytes are in little-endian order.
    pub(super) fn access_data_view(
        &mut self,
        element: ElementType,
        writes: bool,
        this: NodeId,
        arguments: &[NodeId],
    ) -> Flow<NodeId> {
        let undefined = self.constant(thermos_vm::Value::UNDEFINED);
        let [offset, value, order] =
            [0, 1, 1 + usize::from(writes)].map(|at| arguments.get(at).copied().unwrap_or(undefined));
        let (view, offset) = (self.expect_kind(this, Kind::DataView)?, self.expect_int(offset)?);
        let (data, length, size) =
            (self.view_data(view)?, self.view_field(view, View::LENGTH), self.int(element.size() as i32 - 1));
        let last = self.add_int(Op::IntArithmetic(Arithmetic::Add, None), &[offset, size]);
        for end in [offset, last] {
            let is_within = self.compare_bits(Order::Below, end, length);
            self.guard(is_within)?;
        }
        self.expect(order, Types::BOOLEAN | Types::UNDEFINED)?;
        let (place, address) = (
            self.add(Op::Offset, &[data, offset], Rep::Word, Types::empty()),
            Address { indexed: false, ..address(element) },
        );
        let bits = if writes { self.encode(element, value)? } else { self.load_bits(element, address, &[place]) };
        let is_little_endian = self.passes(thermos_bytecode::Test::True, order);
        let swap = |builder: &mut Self| {
            Ok(builder.add(Op::SwapBytes(address.width), &[bits], builder.rep(bits), builder.graph[bits].types))
        };
        let bits = self.choose(is_little_endian, |_| Ok(bits), swap)?;
        if !writes {
            return Ok(self.decode(element, bits));
        }
        self.add_effect(Op::Store { address, barrier: false }, &[place, bits]);
        self.state.checkpoint = None;
        Ok(undefined)
    }

    fn load_bits(&mut self, element: ElementType, address: Address, place: &[NodeId]) -> NodeId {
        match element {
            ElementType::Float64 => self.add_double(Op::Load(address), place),
            _ => self.add_int(Op::Load(address), place),
        }
    }

    fn decode(&mut self, element: ElementType, bits: NodeId) -> NodeId {
        match element {
            ElementType::Float32 => self.add_double(Op::SingleToDouble, &[bits]),
            ElementType::Uint32 => self.add_double(Op::IntToDouble { signed: false }, &[bits]),
            ElementType::Int8 | ElementType::Int16 => {
                let unused = self.int(32 - 8 * element.size() as i32);
                let high = self.add_int(Op::IntArithmetic(Arithmetic::ShiftLeft, None), &[bits, unused]);
                self.add_int(Op::IntArithmetic(Arithmetic::ShiftRight, None), &[high, unused])
            }
            _ => bits,
        }
    }

    fn encode(&mut self, element: ElementType, value: NodeId) -> Flow<NodeId> {
        match element {
            ElementType::Float64 => self.expect_double(value),
            ElementType::Float32 => self.expect_double(value).map(|double| self.add_int(Op::DoubleToSingle, &[double])),
            _ if self.rep(value) != Rep::Tagged => self.truncate(value, self.types(value) & Types::NUMBER | Types::INT),
            _ => {
                let is_int = self.is(value, Types::INT);
                self.choose(
                    is_int,
                    |builder| builder.expect_int(value),
                    |builder| builder.truncate(value, Types::NUMBER),
                )
            }
        }
    }
}
