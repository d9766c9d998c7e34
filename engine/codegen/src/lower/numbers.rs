//! Boxing, conversions and arithmetic.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, F64, I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, Value};
use thermos_vm::{Arithmetic, Helper, Value as Js};

use super::Lowering;
use crate::ir::{DoubleUnary, ExitId, NodeId, Op, Rep, Width};

/// Adding 1.5 * 2^52 leaves a double's nearest integer in the low bits of the sum.
const ROUNDER: f64 = 6_755_399_441_055_744.0;

impl Lowering<'_> {
    pub(super) fn bits_of(&mut self, double: Value) -> Value {
        self.b.ins().bitcast(I64, MemFlagsData::new(), double)
    }

    fn double_from(&mut self, bits: Value) -> Value {
        self.b.ins().bitcast(F64, MemFlagsData::new(), bits)
    }

    fn tag(&mut self, narrow: Value, tag: u64) -> Value {
        let (wide, tag) = (self.b.ins().uextend(I64, narrow), self.word(tag));
        self.b.ins().bor(wide, tag)
    }

    /// The int32 that a double is. It goes to `otherwise` if there is none, as for -0.
    fn exact_int(&mut self, double: Value, otherwise: Block) -> Value {
        let rounder = self.b.ins().f64const(ROUNDER);
        let sum = self.b.ins().fadd(double, rounder);
        let sum = self.bits_of(sum);
        let int = self.b.ins().ireduce(I32, sum);
        let back = self.b.ins().fcvt_from_sint(F64, int);
        let (back, original) = (self.bits_of(back), self.bits_of(double));
        self.require(IntCC::Equal, back, original, otherwise);
        int
    }

    pub(super) fn boxed(&mut self, node: NodeId) -> Value {
        let value = self.value(node);
        match self.graph[node].rep {
            Rep::Int => self.tag(value, Js::INT_TAG),
            Rep::Boolean => self.tag(value, Js::FALSE.bits()),
            _ => {
                let (fraction, (done, result)) = (self.next_block(), self.join(I64));
                let int = self.exact_int(value, fraction);
                let int = self.tag(int, Js::INT_TAG);
                self.jump(done, &[int]);
                self.enter(fraction);
                let (bits, nan) = (self.bits_of(value), self.word(Js::NAN.bits()));
                let (offset, is_nan) =
                    (self.plus(bits, Js::DOUBLE_OFFSET), self.b.ins().fcmp(FloatCC::Unordered, value, value));
                let double = self.b.ins().select(is_nan, nan, offset);
                self.jump(done, &[double]);
                self.enter(done);
                result
            }
        }
    }

    pub(super) fn int_to_double(&mut self, id: NodeId, signed: bool) -> Value {
        let int = self.input(id, 0);
        let int = if signed { int } else { self.b.ins().uextend(I64, int) };
        self.b.ins().fcvt_from_sint(F64, int)
    }

    pub(super) fn number_to_double(&mut self, id: NodeId) -> Value {
        let (number, is_int, (done, result)) = (self.input(id, 0), self.next_block(), self.join(F64));
        self.require_bits(IntCC::UnsignedLessThan, number, Js::INT_TAG, is_int);
        let bits = self.plus(number, Js::DOUBLE_OFFSET.wrapping_neg());
        let double = self.double_from(bits);
        self.jump(done, &[double]);
        self.enter(is_int);
        let int = self.b.ins().ireduce(I32, number);
        let double = self.b.ins().fcvt_from_sint(F64, int);
        self.jump(done, &[double]);
        self.enter(done);
        result
    }

    pub(super) fn double_to_int(&mut self, id: NodeId, exit: Option<ExitId>) -> Value {
        let double = self.input(id, 0);
        if let Some(exit) = exit.map(|exit| self.exit(exit)) {
            return self.exact_int(double, exit);
        }
        let wide = self.b.ins().fcvt_to_sint_sat(I64, double);
        let wide = self.or_slowly(
            |lowering, slow| {
                // Saturation gives one of the two extremes, which this makes the two smallest.
                let shifted = lowering.plus(wide, 1);
                lowering.require_bits(IntCC::SignedGreaterThan, shifted, i64::MIN as u64 + 1, slow);
                wide
            },
            |lowering| lowering.call_helper(Helper::DoubleToInt, &[double], None),
        );
        self.b.ins().ireduce(I32, wide)
    }

    pub(super) fn int_arithmetic(&mut self, id: NodeId, operation: Arithmetic, exit: Option<ExitId>) -> Value {
        let (a, b) = (self.input(id, 0), self.input(id, 1));
        let constant =
            if let Op::Constant(bits) = self.graph[self.graph[id].inputs[1]].op { Some(bits as i32) } else { None };
        let exit = exit.map(|exit| self.exit(exit));
        match (operation, exit) {
            (Arithmetic::Add, Some(exit)) => self.checked_add(a, b, constant.map(i64::from), false, exit),
            (Arithmetic::Subtract, Some(exit)) => {
                self.checked_add(a, b, constant.map(|int| -i64::from(int)), true, exit)
            }
            (Arithmetic::Multiply, Some(exit)) => {
                let (product, overflows) = self.b.ins().smul_overflow(a, b);
                self.require_bits(IntCC::Equal, overflows, 0, exit);
                if constant.is_none_or(|factor| factor <= 0) {
                    let (done, signs) = (self.next_block(), self.b.ins().bor(a, b));
                    self.require_bits(IntCC::Equal, product, 0, done);
                    self.branch_if_bits(IntCC::SignedGreaterThanOrEqual, signs, 0, done, exit);
                    self.enter(done);
                }
                product
            }
            (Arithmetic::Remainder, Some(exit)) => {
                self.require_bits(IntCC::SignedGreaterThanOrEqual, a, 0, exit);
                match constant.filter(|&divisor| divisor > 0) {
                    Some(divisor) if (divisor as u32).is_power_of_two() => return self.masked(a, divisor as u64 - 1),
                    Some(_) => {}
                    None => self.require_bits(IntCC::SignedGreaterThan, b, 0, exit),
                }
                self.b.ins().urem(a, b)
            }
            (Arithmetic::ShiftRightUnsigned, _) => {
                let shifted = self.b.ins().ushr(a, b);
                exit.inspect(|&exit| self.require_bits(IntCC::SignedGreaterThanOrEqual, shifted, 0, exit));
                shifted
            }
            (Arithmetic::Add, None) => self.b.ins().iadd(a, b),
            (Arithmetic::Subtract, None) => self.b.ins().isub(a, b),
            (Arithmetic::Multiply, None) => self.b.ins().imul(a, b),
            (Arithmetic::BitAnd, _) => self.b.ins().band(a, b),
            (Arithmetic::BitOr, _) => self.b.ins().bor(a, b),
            (Arithmetic::BitXor, _) => self.b.ins().bxor(a, b),
            (Arithmetic::ShiftLeft, _) => self.b.ins().ishl(a, b),
            (Arithmetic::ShiftRight, _) => self.b.ins().sshr(a, b),
            (Arithmetic::Divide | Arithmetic::Power | Arithmetic::Remainder, _) => {
                unreachable!("{operation:?} needs doubles")
            }
        }
    }

    /// With a known `change`, one comparison beforehand is shorter than Cranelift's test of the flag.
    fn checked_add(&mut self, a: Value, b: Value, change: Option<i64>, subtracts: bool, exit: Block) -> Value {
        match change {
            Some(change @ 0..) => {
                self.require_bits(IntCC::SignedLessThanOrEqual, a, (i64::from(i32::MAX) - change) as u64, exit)
            }
            Some(change) => {
                self.require_bits(IntCC::SignedGreaterThanOrEqual, a, (i64::from(i32::MIN) - change) as u64, exit)
            }
            None => {
                let (result, overflows) =
                    if subtracts { self.b.ins().ssub_overflow(a, b) } else { self.b.ins().sadd_overflow(a, b) };
                self.require_bits(IntCC::Equal, overflows, 0, exit);
                return result;
            }
        }
        if subtracts { self.b.ins().isub(a, b) } else { self.b.ins().iadd(a, b) }
    }

    pub(super) fn double_arithmetic(&mut self, id: NodeId, operation: Arithmetic) -> Value {
        let (a, b) = (self.input(id, 0), self.input(id, 1));
        match operation {
            Arithmetic::Add => self.b.ins().fadd(a, b),
            Arithmetic::Subtract => self.b.ins().fsub(a, b),
            Arithmetic::Multiply => self.b.ins().fmul(a, b),
            Arithmetic::Divide => self.b.ins().fdiv(a, b),
            _ => {
                let operation = self.int(operation as u32);
                let bits = self.call_helper(Helper::DoubleArithmetic, &[operation, a, b], None);
                self.double_from(bits)
            }
        }
    }

    pub(super) fn swap_bytes(&mut self, id: NodeId, width: Width) -> Value {
        let value = self.input(id, 0);
        if width == Width::Word {
            let bits = self.bits_of(value);
            let swapped = self.b.ins().bswap(bits);
            return self.double_from(swapped);
        }
        let swapped = self.b.ins().bswap(value);
        self.shift_right(swapped, 32 - (8 << width as u32))
    }

    pub(super) fn change_precision(&mut self, id: NodeId) -> Value {
        let from = self.input(id, 0);
        if self.graph[id].rep == Rep::Double {
            let single = self.b.ins().bitcast(F32, MemFlagsData::new(), from);
            return self.b.ins().fpromote(F64, single);
        }
        let single = self.b.ins().fdemote(F32, from);
        self.b.ins().bitcast(I32, MemFlagsData::new(), single)
    }

    pub(super) fn double_unary(&mut self, id: NodeId, operation: DoubleUnary) -> Value {
        let double = self.input(id, 0);
        match operation {
            DoubleUnary::Negate => self.b.ins().fneg(double),
            DoubleUnary::Abs => self.b.ins().fabs(double),
            DoubleUnary::Sqrt => self.b.ins().sqrt(double),
            DoubleUnary::Floor => self.b.ins().floor(double),
            DoubleUnary::Ceil => self.b.ins().ceil(double),
            DoubleUnary::Trunc => self.b.ins().trunc(double),
        }
    }
}
