//! Reads the text, and tests characters against items with the cheapest code for each.

use std::rc::Rc;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I16, I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, Type, Value};
use thermos_regexp::{Item, ItemKind, Mode};

use super::{Lowering, TRUSTED, UNALIGNED};

/// Inclusive and ascending.
pub type Ranges = Rc<[(u32, u32)]>;

const LAST_CODE_POINT: u32 = 0x10_ffff;
const LEADS: (u32, u32) = (0xd800, 0xdbff);
const TRAILS: (u32, u32) = (0xdc00, 0xdfff);

/// The parts of `ranges` within `first..=last`, or the gaps between them there.
fn within(ranges: &[(u32, u32)], first: u32, last: u32, inside: bool) -> Vec<(u32, u32)> {
    let parts = ranges.iter().map(|range| (range.0.max(first), range.1.min(last))).filter(|part| part.0 <= part.1);
    if inside {
        return parts.collect();
    }
    let mut from = first;
    let gaps = parts.chain([(last + 1, last + 1)]).map(|part| (std::mem::replace(&mut from, part.1 + 1), part.0));
    gaps.filter(|gap| gap.0 < gap.1).map(|gap| (gap.0, gap.1 - 1)).collect()
}

impl Lowering<'_> {
    fn last_unit(&self) -> u32 {
        if self.wide { 0xffff } else { 0xff }
    }

    /// The ranges of units that match `item`, or that do not.
    pub(super) fn unit_ranges(&mut self, item: Item, matching: bool) -> Vec<(u32, u32)> {
        within(&self.ranges(item), 0, self.last_unit(), matching)
    }

    fn ranges(&mut self, item: Item) -> Ranges {
        let program = self.program;
        let set = match item.kind() {
            ItemKind::Any => return Rc::new([(0, LAST_CODE_POINT)]),
            ItemKind::Literal { value, mask: 0 } => return Rc::new([(value.into(), value.into())]),
            ItemKind::Literal { value, mask } => return Rc::new([value & !mask, value].map(|c| (c.into(), c.into()))),
            ItemKind::Set(set) => set,
        };
        let find = || {
            let list = program.words()[program.set_list(set)].chunks(2);
            let high = list.map(|pair| (pair[0], pair.get(1).map_or(LAST_CODE_POINT, |end| end - 1)));
            let mut ranges: Vec<(u32, u32)> = Vec::new();
            for range in (0..256).filter(|&c| program.matches(item, c)).map(|c| (c, c)).chain(high) {
                match ranges.last_mut() {
                    Some(last) if last.1 + 1 == range.0 => last.1 = range.1,
                    _ => ranges.push(range),
                }
            }
            ranges.into()
        };
        self.members.entry(set).or_insert_with(find).clone()
    }

    /// Loads from `offset` units past `at`.
    pub(super) fn load_text(&mut self, ty: Type, at: Value, offset: i32) -> Value {
        let bytes = if self.wide { self.b.ins().ishl_imm_u(at, 1) } else { at };
        let address = self.b.ins().iadd(self.text, bytes);
        self.b.ins().load(ty, UNALIGNED, address, offset << u8::from(self.wide))
    }

    pub(super) fn unit(&mut self, at: Value, offset: i32) -> Value {
        let unit = self.load_text(if self.wide { I16 } else { I8 }, at, offset);
        self.b.ins().uextend(I64, unit)
    }

    /// The byte for a unit below 256, in the program's table at byte `table`.
    pub(super) fn table_byte(&mut self, table: usize, unit: Value) -> Value {
        let address = self.b.ins().iadd(self.words, unit);
        self.b.ins().load(I8, TRUSTED, address, table as i32)
    }

    fn require_range(&mut self, c: Value, (first, last): (u32, u32), inside: bool, otherwise: Block) {
        if first == last {
            return self.require_imm(if inside { IntCC::Equal } else { IntCC::NotEqual }, c, first.into(), otherwise);
        }
        let offset = self.b.ins().iadd_imm_s(c, -i64::from(first));
        let cc = if inside { IntCC::UnsignedLessThanOrEqual } else { IntCC::UnsignedGreaterThan };
        self.require_imm(cc, offset, (last - first).into(), otherwise);
    }

    /// Tests `c`, which is in `first..=last`, with at most `limit` comparisons. Returns false if those are too few.
    fn try_ranges(
        &mut self,
        ranges: &[(u32, u32)],
        c: Value,
        (first, last): (u32, u32),
        limit: usize,
        otherwise: Block,
    ) -> bool {
        let (inside, gaps) = (within(ranges, first, last, true), within(ranges, first, last, false));
        match inside[..] {
            [] => self.leave(otherwise),
            [range] if gaps.len() > 1 => self.require_range(c, range, true, otherwise),
            _ if gaps.len() <= limit => gaps.into_iter().for_each(|gap| self.require_range(c, gap, false, otherwise)),
            _ => return false,
        }
        true
    }

    /// Goes to `otherwise` unless `c`, a unit or else a code point, matches `item`.
    pub(super) fn require_item(&mut self, item: Item, c: Value, code_point: bool, otherwise: Block) {
        let set = match item.kind() {
            ItemKind::Any => return,
            ItemKind::Literal { value, mask } => {
                let folded = self.b.ins().bor_imm_u(c, i64::from(mask));
                return self.require_imm(IntCC::Equal, folded, value.into(), otherwise);
            }
            ItemKind::Set(set) => set,
        };
        let (ranges, last) = (self.ranges(item), if code_point { LAST_CODE_POINT } else { self.last_unit() });
        if self.try_ranges(&ranges, c, (0, last), 1, otherwise) {
            return;
        }
        let high = self.wide.then(|| {
            let has_high = !within(&ranges, 256, last, true).is_empty();
            let high = has_high.then(|| self.b.create_block());
            self.require_imm(IntCC::UnsignedLessThan, c, 256, high.unwrap_or(otherwise));
            high
        });
        let (table, bit) = self.program.set_table(set);
        let byte = self.table_byte(table, c);
        let member = self.b.ins().band_imm_u(byte, i64::from(bit));
        self.require(member, otherwise);
        if let Some(Some(high)) = high {
            let passed = self.b.create_block();
            self.b.ins().jump(passed, &[]);
            self.b.set_cold_block(high);
            self.carry_on(high);
            if !self.try_ranges(&ranges, c, (256, last), 2, otherwise) {
                self.search_list(set, c, otherwise);
            }
            self.b.ins().jump(passed, &[]);
            self.carry_on(passed);
        }
    }

    /// A binary search for the last boundary that is at most `c`, which starts a range if its index is even.
    fn search_list(&mut self, set: u32, c: Value, otherwise: Block) {
        let list = self.program.set_list(set);
        self.require_imm(IntCC::UnsignedGreaterThanOrEqual, c, self.program.words()[list.start].into(), otherwise);
        let (again, done) = (self.b.create_block(), self.b.create_block());
        let [base, size] = [(); 2].map(|()| self.b.append_block_param(again, I64));
        let initial = [0, list.len() as i64].map(|value| self.b.ins().iconst(I64, value).into());
        self.b.ins().jump(again, &initial);
        self.b.switch_to_block(again);
        let half = self.b.ins().ushr_imm_u(size, 1);
        let (middle, rest) = (self.b.ins().iadd(base, half), self.b.ins().isub(size, half));
        let offset = self.b.ins().ishl_imm_u(middle, 2);
        let address = self.b.ins().iadd(self.words, offset);
        let boundary = self.b.ins().uload32(TRUSTED, address, list.start as i32 * 4);
        let upper = self.b.ins().icmp(IntCC::UnsignedLessThanOrEqual, boundary, c);
        let found = self.b.ins().select(upper, middle, base);
        let more = self.b.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, rest, 1);
        self.b.ins().brif(more, again, &[found.into(), rest.into()], done, &[]);
        self.b.seal_block(again);
        self.carry_on(done);
        [again, done].into_iter().for_each(|block| self.b.set_cold_block(block));
        let parity = self.b.ins().band_imm_u(found, 1);
        self.require_imm(IntCC::Equal, parity, 0, otherwise);
    }

    /// Goes to `otherwise` unless `at` lies between the halves of a surrogate pair. Returns the halves.
    fn require_inside_pair(&mut self, at: Value, otherwise: Block) -> (Value, Value) {
        self.require_cmp(IntCC::UnsignedLessThan, at, self.length, otherwise);
        let trail = self.unit(at, 0);
        self.require_range(trail, TRAILS, true, otherwise);
        self.require(at, otherwise);
        let lead = self.unit(at, -1);
        self.require_range(lead, LEADS, true, otherwise);
        (lead, trail)
    }

    pub(super) fn leave_if_inside_pair(&mut self, at: Value, block: Block) {
        let outside = self.b.create_block();
        self.require_inside_pair(at, outside);
        self.b.ins().jump(block, &[]);
        self.carry_on(outside);
    }

    /// Lowers [`Op::Test`](thermos_regexp::Op::Test).
    pub(super) fn test(&mut self, items: &[u32], mode: Mode, otherwise: Block) {
        if mode.contains(Mode::NEGATE) {
            let passed = self.b.create_block();
            self.test(items, mode - Mode::NEGATE, passed);
            self.b.ins().jump(otherwise, &[]);
            return self.carry_on(passed);
        }
        let (at, count, backward) = (self.at(), items.len() as i32, mode.contains(Mode::BACKWARD));
        let step = if backward { -count } else { count };
        let mut end = self.b.ins().iadd_imm_s(at, i64::from(step));
        match (backward, count) {
            (true, _) => self.require_imm(IntCC::UnsignedGreaterThanOrEqual, at, count.into(), otherwise),
            (false, 1) => self.require_cmp(IntCC::UnsignedLessThan, at, self.length, otherwise),
            (false, _) => self.require_cmp(IntCC::UnsignedLessThanOrEqual, end, self.length, otherwise),
        }
        if self.wide && mode.contains(Mode::CODE_POINT) {
            let unit = self.unit(at, step.min(0));
            let c;
            (c, end) = self.code_point(unit, end, backward);
            self.require_item(Item(items[0]), c, true, otherwise);
        } else {
            self.require_units(items, at, step.min(0), otherwise);
        }
        if !mode.contains(Mode::PEEK) {
            self.b.def_var(self.at, end);
        }
    }

    /// Given a unit and the position past it, returns its code point and the position past that.
    fn code_point(&mut self, unit: Value, past: Value, backward: bool) -> (Value, Value) {
        let [single, surrogate, done] = [(); 3].map(|()| self.b.create_block());
        let [c, end] = [(); 2].map(|()| self.b.append_block_param(done, I64));
        self.require_range(unit, if backward { TRAILS } else { LEADS }, false, surrogate);
        self.enter(single);
        self.b.ins().jump(done, &[unit.into(), past.into()]);
        self.b.set_cold_block(surrogate);
        self.carry_on(surrogate);
        let (lead, trail) = self.require_inside_pair(past, single);
        let high = self.b.ins().ishl_imm_u(lead, 10);
        let sum = self.b.ins().iadd(high, trail);
        let combined = self.b.ins().iadd_imm_s(sum, 0x10000 - i64::from((LEADS.0 << 10) + TRAILS.0));
        let further = self.b.ins().iadd_imm_s(past, if backward { -1 } else { 1 });
        self.b.ins().jump(done, &[combined.into(), further.into()]);
        self.b.seal_block(single);
        self.carry_on(done);
        (c, end)
    }

    /// Tests consecutive units, with one comparison for up to four bytes of literals.
    fn require_units(&mut self, mut items: &[u32], at: Value, mut offset: i32, otherwise: Block) {
        let (bits, last_unit) = (if self.wide { 16 } else { 8 }, self.last_unit());
        while let Some(&first) = items.first() {
            let literal = |&item: &u32| match Item(item).kind() {
                ItemKind::Literal { value, mask } if u32::from(value) <= last_unit => Some((value, mask)),
                _ => None,
            };
            let literals = items.iter().take(32 / bits).map_while(literal);
            let count = 1 << literals.clone().count().max(1).ilog2();
            if count == 1 {
                let unit = self.unit(at, offset);
                self.require_item(Item(first), unit, false, otherwise);
            } else {
                let (value, mask) = literals.take(count).enumerate().fold((0, 0), |all, (index, (value, mask))| {
                    (all.0 | i64::from(value) << (index * bits), all.1 | i64::from(mask) << (index * bits))
                });
                let mut units = self.load_text(if count * bits == 32 { I32 } else { I16 }, at, offset);
                if count * bits < 32 {
                    units = self.b.ins().uextend(I32, units);
                }
                let folded = self.b.ins().bor_imm_u(units, mask);
                self.require_imm(IntCC::Equal, folded, value, otherwise);
            }
            (items, offset) = (&items[count..], offset + count as i32);
        }
    }
}
