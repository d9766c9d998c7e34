//! Code that reads a cache, and has it refilled on a miss.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use thermos_vm::{
    Atom, CacheCell, Closure, Helper, JsString, Kind, Object, OwnTable, ReadTable, ShapeWord, Value as Js, WORD, layout,
};

use super::Lowering;
use crate::ir::{CellId, ExitId, NodeId};

const HEADER: usize = layout::CELLS + offset_of!(CacheCell, header);
const PAYLOAD: usize = layout::CELLS + offset_of!(CacheCell, payload);

impl Lowering<'_> {
    /// What `quickly` gives, unless it goes to the block that it is shown. Then it is what `slowly` gives.
    pub(super) fn or_slowly(
        &mut self,
        quickly: impl FnOnce(&mut Self, Block) -> Value,
        slowly: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let slow = self.new_block(true);
        let value = quickly(self, slow);
        let (done, result) = self.join(self.b.func.dfg.value_type(value));
        self.jump(done, &[value]);
        self.enter(slow);
        let value = slowly(self);
        self.jump(done, &[value]);
        self.enter(done);
        result
    }

    /// [`Self::or_slowly`] with no value.
    pub(super) fn unless(
        &mut self,
        quickly: impl FnOnce(&mut Self, Block),
        slowly: impl FnOnce(&mut Self),
    ) -> Option<Value> {
        let (slow, done) = (self.new_block(true), self.next_block());
        quickly(self, slow);
        self.jump(done, &[]);
        self.enter(slow);
        slowly(self);
        self.jump(done, &[]);
        self.enter(done);
        None
    }

    /// Calls a helper, and leaves if it declines.
    pub(super) fn refill(&mut self, helper: Helper, arguments: &[Value], exit: ExitId) -> Value {
        let (result, exit) = (self.call_preserving(helper, arguments), self.exit(exit));
        self.require_bits(IntCC::NotEqual, result, 0, exit);
        result
    }

    /// See [`OwnTable`].
    fn own_code(&mut self, cell: Value, column: u32) -> Value {
        let (number, vm) = (self.b.ins().uload16(I64, super::TRUSTED, cell, 1), self.vm());
        let row = self.indexed(vm, number, 2);
        let (word, entry) = (self.load(I32, cell, 0), self.load(I32, row, layout::OWN_TABLE + column as usize * 4));
        self.b.ins().bxor(word, entry)
    }

    /// The address of the property that `code` names. It goes to `other` for a code that it does not handle.
    fn own_slot(&mut self, object: Value, code: Value, outline: bool, other: Block) -> Value {
        if !outline {
            self.require_bits(IntCC::UnsignedLessThan, code, OwnTable::OUTLINE.into(), other);
            return self.indexed(object, code, WORD.ilog2());
        }
        let (not_inline, (found, base)) = (self.next_block(), self.join(I64));
        self.require_bits(IntCC::UnsignedLessThan, code, OwnTable::OUTLINE.into(), not_inline);
        self.jump(found, &[object]);
        self.enter(not_inline);
        self.require_bits(IntCC::UnsignedLessThan, code, OwnTable::ABSENT.into(), other);
        let slots = self.load(I32, object, Object::SLOTS);
        let slots = self.expand(slots);
        let shifted = self.plus(slots, (OwnTable::OUTLINE as u64 * WORD as u64).wrapping_neg());
        self.jump(found, &[shifted]);
        self.enter(found);
        self.indexed(base, code, WORD.ilog2())
    }

    pub(super) fn get_own(
        &mut self,
        id: NodeId,
        (name, column): (Atom, u32),
        [is_cell, outline, absent]: [bool; 3],
        exit: ExitId,
    ) -> Value {
        let receiver = self.input(id, 0);
        let quickly = |lowering: &mut Self, slow| {
            if !is_cell {
                let is_cell = lowering.is_cell(receiver);
                lowering.insist(is_cell, slow);
            }
            let (code, other) =
                (lowering.own_code(receiver, column), if absent { lowering.next_block() } else { slow });
            let slot = lowering.own_slot(receiver, code, outline, other);
            let value = lowering.load(I64, slot, 0);
            if !absent {
                return value;
            }
            let (done, result) = lowering.join(I64);
            lowering.jump(done, &[value]);
            lowering.enter(other);
            lowering.require_bits(IntCC::Equal, code, OwnTable::ABSENT.into(), slow);
            let undefined = lowering.word(Js::UNDEFINED.bits());
            lowering.jump(done, &[undefined]);
            lowering.enter(done);
            result
        };
        self.or_slowly(quickly, |lowering| {
            let arguments = [receiver, lowering.int(name.0), lowering.int(column)];
            lowering.refill(Helper::RefillOwn, &arguments, exit)
        })
    }

    pub(super) fn set_own(
        &mut self,
        id: NodeId,
        (name, column): (Atom, u32),
        outline: bool,
        exit: ExitId,
    ) -> Option<Value> {
        let (target, value) = (self.input(id, 0), self.input(id, 1));
        let quickly = |lowering: &mut Self, slow| {
            let code = lowering.own_code(target, column);
            let slot = lowering.own_slot(target, code, outline, slow);
            lowering.store(value, slot, 0);
            lowering.mark_card(slot, 0);
        };
        self.unless(quickly, |lowering| {
            let arguments = [target, lowering.int(name.0), value, lowering.int(column)];
            lowering.refill(Helper::StoreOwn, &arguments, exit);
        })
    }

    pub(super) fn look_up(&mut self, id: NodeId, only_asks: bool) -> Value {
        let (object, key, unknown, (done, result)) =
            (self.input(id, 0), self.input(id, 1), self.next_block(), self.join(I64));
        let either = self.b.ins().bor(object, key);
        let are_cells = self.is_cell(either);
        self.insist(are_cells, unknown);
        // Any other cell's word would be taken for a name. No entry has the header of what is no object.
        let kind = self.load(I8, key, 0);
        let is_symbol = self.next_block();
        let named = self.next_block();
        self.branch_if_bits(IntCC::Equal, kind, Kind::String as u64, named, is_symbol);
        self.enter(is_symbol);
        self.branch_if_bits(IntCC::Equal, kind, Kind::Symbol as u64, named, unknown);
        self.enter(named);

        let (header, name) = (self.load(I64, object, 0), self.load(I32, key, JsString::ATOM));
        let (wide, factor) = (self.b.ins().uextend(I64, name), self.word(ReadTable::FACTOR));
        let shifted = self.shift_left(wide, ReadTable::NAME_SHIFT);
        let mixed = self.b.ins().bxor(header, shifted);
        let hash = self.b.ins().imul(mixed, factor);
        let scaled = self.shift_right(hash, ReadTable::HASH_SHIFT - ReadTable::ENTRY_SIZE.ilog2());
        let (distance, vm) = (self.masked(scaled, ((ReadTable::LENGTH - 1) * ReadTable::ENTRY_SIZE) as u64), self.vm());
        let entry = self.b.ins().iadd(vm, distance);
        for (expected, field) in [(header, ReadTable::HEADER), (name, ReadTable::NAME)] {
            let known = self.load(self.b.func.dfg.value_type(expected), entry, field);
            self.require(IntCC::Equal, known, expected, unknown);
        }

        let (action, other) = (self.load(I8, entry, ReadTable::ACTION), self.next_block());
        const { assert!(ReadTable::INLINE == 0 && ReadTable::OUTLINE == 1) };
        self.require_bits(IntCC::UnsignedLessThanOrEqual, action, ReadTable::OUTLINE.into(), other);
        let found = if only_asks {
            self.word(Js::TRUE.bits())
        } else {
            let (slots, offset) = (self.load(I32, object, Object::SLOTS), self.load(I32, entry, ReadTable::OFFSET));
            let slots = self.expand(slots);
            let base = self.b.ins().select(action, slots, object);
            let slot = self.indexed(base, offset, 0);
            self.load(I64, slot, 0)
        };
        self.jump(done, &[found]);
        self.enter(other);
        self.require_bits(IntCC::Equal, action, ReadTable::ABSENT.into(), unknown);
        if !only_asks {
            let (index, vm) = (self.masked(name, layout::INHERITED_NAMES_SIZE as u64 - 1), self.vm());
            let row = self.indexed(vm, index, 0);
            let flags = self.load(I8, row, layout::INHERITED_NAMES);
            let is_inherited = self.masked(flags, 1);
            self.require_bits(IntCC::Equal, is_inherited, 0, unknown);
        }
        let missing = self.word(if only_asks { Js::FALSE } else { Js::UNDEFINED }.bits());
        self.jump(done, &[missing]);
        self.enter(unknown);
        let empty = self.word(Js::EMPTY.bits());
        self.jump(done, &[empty]);
        self.enter(done);
        result
    }

    pub(super) fn by_header(
        &mut self,
        id: NodeId,
        refill: Helper,
        (name, identity): (Atom, u32),
        (cell, ways): (CellId, u32),
        exit: ExitId,
    ) -> Value {
        let object = self.input(id, 0);
        let is_prototype = self.b.func.dfg.value_type(object) == I32;
        let header = if is_prototype { self.b.ins().uextend(I64, object) } else { self.load(I64, object, 0) };
        // In words, so that it can scale an address.
        let way = (ways > 1).then(|| {
            let factor = self.word(0x9e37_79b9_7f4a_7c15);
            let hash = self.b.ins().imul(header, factor);
            let way = self.shift_right(hash, 64 - ways.ilog2());
            const { assert!(size_of::<CacheCell>() == 3 * WORD) };
            self.indexed(way, way, 1)
        });
        let quickly = |lowering: &mut Self, slow| {
            let vm = lowering.vm();
            let base = way.map_or(vm, |way| lowering.indexed(vm, way, WORD.ilog2()));
            let known = lowering.load(I64, base, HEADER + cell.0 as usize);
            lowering.require(IntCC::Equal, header, known, slow);
            lowering.load(I64, base, PAYLOAD + cell.0 as usize)
        };
        self.or_slowly(quickly, |lowering| {
            let first = lowering.word(cell.0.into());
            let arguments = [
                object,
                lowering.int(name.0),
                way.map_or(first, |way| lowering.indexed(first, way, WORD.ilog2())),
                lowering.int(identity),
            ];
            lowering.refill(refill, &arguments, exit)
        })
    }

    /// A cell's payload, or what `slowly` gives while that is zero.
    fn payload(&mut self, cell: CellId, slowly: impl FnOnce(&mut Self) -> Value) -> Value {
        let quickly = |lowering: &mut Self, slow| {
            let payload = lowering.load_vm(I64, PAYLOAD + cell.0 as usize);
            lowering.require_bits(IntCC::NotEqual, payload, 0, slow);
            payload
        };
        self.or_slowly(quickly, slowly)
    }

    pub(super) fn string_method(
        &mut self,
        id: NodeId,
        (name, identity): (Atom, u32),
        cell: CellId,
        exit: ExitId,
    ) -> Value {
        self.payload(cell, |lowering| {
            let arguments = [lowering.input(id, 0), lowering.int(name.0), lowering.int(cell.0), lowering.int(identity)];
            lowering.refill(Helper::RefillStringMethod, &arguments, exit)
        })
    }

    pub(super) fn global_address(&mut self, name: Atom, cell: CellId, for_write: bool, exit: ExitId) -> Value {
        self.payload(cell, |lowering| {
            let arguments = [name.0, cell.0, for_write.into()].map(|number| lowering.int(number));
            lowering.refill(Helper::RefillGlobal, &arguments, exit)
        })
    }

    pub(super) fn check_additions(
        &mut self,
        id: NodeId,
        (last, first): (ShapeWord, u32),
        cell: CellId,
        exit: ExitId,
    ) -> Option<Value> {
        let prototype = self.input(id, 0);
        let checked = self.load_vm(I32, PAYLOAD + cell.0 as usize);
        self.unless(
            |lowering, slow| lowering.require(IntCC::Equal, prototype, checked, slow),
            |lowering| {
                let arguments = [prototype, lowering.int(last.0), lowering.int(first), lowering.int(cell.0)];
                lowering.refill(Helper::RefillAdditions, &arguments, exit);
            },
        )
    }

    pub(super) fn instance_prototype(&mut self, id: NodeId, exit: ExitId) -> Value {
        let closure = self.input(id, 0);
        let quickly = |lowering: &mut Self, slow| {
            let prototype = lowering.load(I32, closure, Closure::INSTANCE_PROTOTYPE);
            lowering.require_bits(IntCC::NotEqual, prototype, 0, slow);
            prototype
        };
        self.or_slowly(quickly, |lowering| {
            let prototype = lowering.refill(Helper::InstancePrototype, &[closure], exit);
            lowering.b.ins().ireduce(I32, prototype)
        })
    }
}
