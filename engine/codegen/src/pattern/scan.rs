//! Loops that move over many units: spans, and the search for a place to start.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8X16, I16X8, I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use thermos_regexp::Item;

use super::Lowering;

/// Vectors pay off when the units that stop a loop are few, so that it is likely to run long.
const MAX_VECTOR_RANGES: usize = 4;
const MAX_VECTOR_STOPS: u32 = 12;

impl Lowering<'_> {
    /// Moves forward while units match `item`, or while they do not. At `limit` it stops, or goes to `exhausted`.
    ///
    /// If `long`, it may use vectors, which heed only the end of the text and so may pass `limit`.
    pub(super) fn skip(&mut self, item: Item, matching: bool, limit: Value, exhausted: Option<Block>, long: bool) {
        let stops = self.unit_ranges(item, !matching);
        if stops.is_empty() {
            return match exhausted {
                Some(exhausted) => self.leave(exhausted),
                None => self.b.def_var(self.at, limit),
            };
        }
        let [body, step, done] = [(); 3].map(|()| self.b.create_block());
        let exhausted = exhausted.unwrap_or(done);
        let count: u32 = stops.iter().map(|(first, last)| (last + 1).min(256).saturating_sub(*first)).sum();
        if long && stops.len() <= MAX_VECTOR_RANGES && count <= MAX_VECTOR_STOPS {
            let tail = self.b.create_block();
            self.skip_vectors(&stops, tail);
            if exhausted != done {
                let at = self.at();
                self.require_cmp(IntCC::UnsignedLessThan, at, limit, exhausted);
            }
            self.b.ins().jump(done, &[]);
            self.b.switch_to_block(tail);
        }
        let at = self.at();
        let more = self.b.ins().icmp(IntCC::UnsignedLessThan, at, limit);
        self.b.ins().brif(more, body, &[], exhausted, &[]);

        self.b.switch_to_block(body);
        let at = self.at();
        let unit = self.unit(at, 0);
        self.require_item(item, unit, false, if matching { done } else { step });
        self.b.ins().jump(if matching { step } else { done }, &[]);

        self.b.switch_to_block(step);
        let at = self.advance(1);
        let more = self.b.ins().icmp(IntCC::UnsignedLessThan, at, limit);
        self.b.ins().brif(more, body, &[], exhausted, &[]);
        self.b.switch_to_block(done);
    }

    /// Moves to the first unit in `stops`, or goes to `tail` once less than a vector of text is left.
    fn skip_vectors(&mut self, stops: &[(u32, u32)], tail: Block) {
        let ty = if self.wide { I16X8 } else { I8X16 };
        let (again, found) = (self.b.create_block(), self.b.create_block());
        self.enter(again);
        let at = self.at();
        let next = self.b.ins().iadd_imm_u(at, i64::from(ty.lane_count()));
        self.require_cmp(IntCC::UnsignedLessThanOrEqual, next, self.length, tail);
        let units = self.load_text(ty, at, 0);
        let mut hits = None;
        for &(first, last) in stops {
            let mut splat = |unit: u32| {
                let lane = self.b.ins().iconst(ty.lane_type(), i64::from(unit));
                self.b.ins().splat(ty, lane)
            };
            let (first_lanes, width) = (splat(first), splat(last - first));
            let hit = if first == last {
                self.b.ins().icmp(IntCC::Equal, units, first_lanes)
            } else {
                let offsets = self.b.ins().isub(units, first_lanes);
                self.b.ins().icmp(IntCC::UnsignedLessThanOrEqual, offsets, width)
            };
            hits = Some(hits.map_or(hit, |others| self.b.ins().bor(others, hit)));
        }
        let bits = self.b.ins().vhigh_bits(I32, hits.expect("there is a range"));
        let none = self.b.ins().icmp_imm_u(IntCC::Equal, bits, 0);
        self.require(none, found);
        self.b.def_var(self.at, next);
        self.b.ins().jump(again, &[]);

        self.carry_on(found);
        let lane = self.b.ins().ctz(bits);
        let lane = self.b.ins().uextend(I64, lane);
        let stop = self.b.ins().iadd(at, lane);
        self.b.def_var(self.at, stop);
    }
}
