//! Loads, stores, allocation, and the insides of strings and arrays.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, I8, I16, I32, I64};
use cranelift_codegen::ir::{InstBuilder, StackSlotData, StackSlotKind, Type, Value};
use thermos_vm::machine::STACK_WORDS;
use thermos_vm::{Bump, Core, Heap, Helper, JsString, Object, SizeClass, StringFlags, Vm, WORD};

use super::{Lowering, TRUSTED};
use crate::ir::{Address, ExitId, NodeId, Op, Rep, Width};

fn type_of(width: Width) -> Type {
    [I8, I16, I32, I64][width as usize]
}

impl Lowering<'_> {
    /// `base + index * 2^shift`, which Cranelift folds into the access.
    pub(super) fn indexed(&mut self, base: Value, index: Value, shift: u32) -> Value {
        let index = if self.b.func.dfg.value_type(index) == I64 { index } else { self.b.ins().uextend(I64, index) };
        let scaled = if shift == 0 { index } else { self.shift_left(index, shift) };
        self.b.ins().iadd(base, scaled)
    }

    pub(super) fn expand(&mut self, compressed: Value) -> Value {
        let vm = self.vm();
        self.indexed(vm, compressed, WORD.ilog2())
    }

    fn locate(&mut self, id: NodeId, address: Address) -> (Value, usize) {
        let (base, offset) = (self.input(id, 0), address.offset as usize);
        if !address.indexed {
            return (base, offset);
        }
        match self.graph[self.graph[id].inputs[1]].op {
            Op::Constant(index @ ..0x10_0000) => (base, offset + ((index as usize) << address.width as u32)),
            _ => {
                let index = self.input(id, 1);
                (self.indexed(base, index, address.width as u32), offset)
            }
        }
    }

    pub(super) fn load_at(&mut self, id: NodeId, address: Address) -> Value {
        let (base, offset) = self.locate(id, address);
        if self.graph[id].rep == Rep::Double {
            self.load(F64, base, offset)
        } else {
            self.load_unsigned(address.width, base, offset)
        }
    }

    fn load_unsigned(&mut self, width: Width, base: Value, offset: usize) -> Value {
        match width {
            Width::Byte => self.b.ins().uload8(I32, TRUSTED, base, offset as i32),
            Width::Half => self.b.ins().uload16(I32, TRUSTED, base, offset as i32),
            _ => self.load(type_of(width), base, offset),
        }
    }

    pub(super) fn store_at(&mut self, id: NodeId, address: Address, barrier: bool) -> Option<Value> {
        let mut value = self.input(id, self.graph[id].inputs.len() - 1);
        if matches!(address.width, Width::Byte | Width::Half) {
            value = self.b.ins().ireduce(type_of(address.width), value);
        }
        let (base, offset) = self.locate(id, address);
        self.store(value, base, offset);
        barrier.then(|| self.mark_card(base, offset));
        None
    }

    pub(super) fn mark_card(&mut self, base: Value, offset: usize) {
        let low = self.b.ins().ireduce(I32, base);
        let slot = if offset == 0 { low } else { self.plus(low, offset as u64) };
        let (card, vm, dirty) = (self.shift_right(slot, Heap::CARD_SHIFT), self.vm(), self.b.ins().iconst(I8, 1));
        let address = self.indexed(vm, card, 0);
        self.store(dirty, address, Heap::CARDS);
    }

    pub(super) fn allocate(
        &mut self,
        id: NodeId,
        size: usize,
        offsets: &[u32],
        compact: bool,
        elements_inside: bool,
    ) -> Value {
        let slowly = |lowering: &mut Self| {
            let size = lowering.int(size as u32);
            lowering.call_preserving(Helper::Allocate, &[size])
        };
        let cell = match SizeClass::of(size).filter(|_| !compact) {
            None => {
                let size = self.int(size as u32);
                self.call_helper(Helper::Allocate, &[size], None)
            }
            Some(class) => self.or_slowly(
                |lowering, slow| {
                    let (vm, bump) =
                        (lowering.vm(), offset_of!(Vm, heap) + Heap::BUMPS + class.index() * size_of::<Bump>());
                    let cursor = lowering.load(I64, vm, bump + offset_of!(Bump, cursor));
                    let limit = lowering.load(I64, vm, bump + offset_of!(Bump, limit));
                    lowering.require(IntCC::UnsignedLessThan, cursor, limit, slow);
                    let next = lowering.plus(cursor, class.size() as u64);
                    lowering.store(next, vm, bump + offset_of!(Bump, cursor));
                    cursor
                },
                slowly,
            ),
        };
        let has_split_header = offsets.get(1) == Some(&(Object::PROTOTYPE as u32));
        if has_split_header {
            // One store, so that a load of the whole header need not wait for two.
            let [shape, prototype] = [0, 1].map(|index| self.input(id, index));
            let [shape, prototype] = [shape, prototype].map(|half| self.b.ins().uextend(I64, half));
            let high = self.shift_left(prototype, 32);
            let header = self.b.ins().bor(high, shape);
            self.store(header, cell, 0);
        }
        for (index, &offset) in offsets.iter().enumerate().skip(if has_split_header { 2 } else { 0 }) {
            let value = self.input(id, index);
            self.store(value, cell, offset as usize);
        }
        if elements_inside {
            let (before_first, vm) = (self.plus(cell, (Vm::INLINE_ELEMENTS - WORD) as u64), self.vm());
            let distance = self.b.ins().isub(before_first, vm);
            let words = self.shift_right(distance, WORD.ilog2());
            let compressed = self.b.ins().ireduce(I32, words);
            self.store(compressed, cell, Object::ELEMENTS);
        }
        cell
    }

    /// The address of at least this many words. They are the only stack slot, and no call passes arguments on the
    /// stack, so they are at the bottom of the frame.
    pub(super) fn frame_words(&mut self, count: usize) -> Value {
        let create = || self.b.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, 0, 3));
        let slot = *self.frame_slot.get_or_insert_with(create);
        let size = &mut self.b.func.sized_stack_slots[slot].size;
        *size = (*size).max((count.max(STACK_WORDS) * WORD) as u32);
        self.b.ins().stack_addr(I64, slot, 0)
    }

    pub(super) fn store_in_frame(&mut self, index: usize, value: Value) {
        let words = self.frame_words(index + 1);
        self.store(value, words, index * WORD);
    }

    /// Homes follow the words for calls on cold paths, which computing a value may make.
    pub(super) fn store_at_home(&mut self, node: NodeId) {
        if let Some(&home) = self.homes.get(&node) {
            let value = self.value(node);
            self.store_in_frame(STACK_WORDS + home, value);
        }
    }

    /// After the homes.
    pub(super) fn store_all_in_frame(&mut self, nodes: &[NodeId]) {
        for (index, &node) in (STACK_WORDS + self.homes.len()..).zip(nodes) {
            let value = self.value(node);
            self.store_in_frame(index, value);
        }
    }

    pub(super) fn spill(&mut self, nodes: &[NodeId]) -> Value {
        self.store_all_in_frame(nodes);
        let first = STACK_WORDS + self.homes.len();
        let words = self.frame_words(first + 1);
        self.plus(words, (first * WORD) as u64)
    }

    fn string_flag(&mut self, string: Value, flag: StringFlags) -> Value {
        let flags = self.load(I8, string, JsString::FLAGS);
        self.masked(flags, flag.bits().into())
    }

    pub(super) fn flatten(&mut self, id: NodeId) -> Option<Value> {
        let string = self.input(id, 0);
        let is_rope = self.string_flag(string, StringFlags::ROPE);
        self.unless(
            |lowering, slow| lowering.require_bits(IntCC::Equal, is_rope, 0, slow),
            |lowering| _ = lowering.call_preserving(Helper::Flatten, &[string]),
        )
    }

    pub(super) fn char_code(&mut self, id: NodeId) -> Value {
        let (string, index) = (self.input(id, 0), self.input(id, 1));
        let distance = self.load(I64, string, JsString::DISTANCE);
        let (characters, is_wide) = (self.b.ins().iadd(string, distance), self.string_flag(string, StringFlags::WIDE));
        let (narrow, wide, (done, code)) = (self.next_block(), self.next_block(), self.join(I32));
        self.branch_if_bits(IntCC::Equal, is_wide, 0, narrow, wide);
        for (block, width) in [(narrow, Width::Byte), (wide, Width::Half)] {
            self.enter(block);
            let address = self.indexed(characters, index, width as u32);
            let unit = self.load_unsigned(width, address, 0);
            self.jump(done, &[unit]);
        }
        self.enter(done);
        code
    }

    pub(super) fn character_string(&mut self, id: NodeId) -> Value {
        let code = self.input(id, 0);
        self.or_slowly(
            |lowering, slow| {
                lowering.require_bits(IntCC::UnsignedLessThanOrEqual, code, u8::MAX.into(), slow);
                let first = lowering.load_vm(I64, offset_of!(Core, strings));
                lowering.indexed(first, code, (JsString::CHARACTERS + WORD).ilog2())
            },
            |lowering| lowering.call_preserving(Helper::CharacterString, &[code]),
        )
    }

    pub(super) fn concat(&mut self, id: NodeId, exit: ExitId) -> Value {
        let mut strings = self.values_of(&self.graph[id].inputs);
        strings.resize_with(Op::MAX_CONCAT, || self.word(0));
        let (result, exit) = (self.call_helper(Helper::Concat, &strings, None), self.exit(exit));
        self.require_bits(IntCC::NotEqual, result, 0, exit);
        result
    }

    pub(super) fn reserve_element(&mut self, id: NodeId, exit: ExitId) -> Option<Value> {
        let (array, length) = (self.input(id, 0), self.input(id, 1));
        let capacity = self.load(I32, array, Object::ARRAY_CAPACITY);
        self.unless(
            |lowering, slow| lowering.require(IntCC::UnsignedLessThan, length, capacity, slow),
            |lowering| _ = lowering.refill(Helper::GrowArray, &[array], exit),
        )
    }

    pub(super) fn switch_atom(&mut self, id: NodeId) -> Value {
        let string = self.input(id, 0);
        self.or_slowly(
            |lowering, slow| {
                let atom = lowering.load(I32, string, JsString::ATOM);
                lowering.require_bits(IntCC::NotEqual, atom, 0, slow);
                atom
            },
            |lowering| {
                let atom = lowering.call_preserving(Helper::SwitchAtom, &[string]);
                lowering.b.ins().ireduce(I32, atom)
            },
        )
    }
}
