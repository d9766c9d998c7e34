//! Arithmetic on values that are expected to be numbers: folded, simplified, and in integers wherever that is exact.

use thermos_vm::{Arithmetic, Value};

use super::{Builder, Flow};
use crate::ir::{ExitId, NodeId, Op, Rep};
use crate::types::Types;

/// Every integer of so many bits is a double.
const EXACT_BITS: u32 = 53;
/// How deep a truncation looks into a sum.
const MAX_TRUNCATED_DEPTH: u32 = 8;

impl Builder<'_, '_> {
    fn as_number(&self, node: NodeId) -> Option<f64> {
        self.as_constant(node)?.as_number()
    }

    pub(super) fn fold(&mut self, operation: Arithmetic, a: NodeId, b: NodeId) -> Option<NodeId> {
        Some(self.constant(operation.on_numbers(self.as_number(a)?, self.as_number(b)?).into()))
    }

    /// Each operand comes with the types to expect of it. `overflows` says that the result has not always been an int32.
    pub(super) fn numeric(
        &mut self,
        operation: Arithmetic,
        a: (NodeId, Types),
        b: (NodeId, Types),
        overflows: bool,
    ) -> Flow<NodeId> {
        if let Some(folded) = self.fold(operation, a.0, b.0) {
            return Ok(folded);
        }
        if operation.is_bitwise() {
            let (a, b) = (self.truncate(a.0, a.1)?, self.truncate(b.0, b.1)?);
            let is_unsigned =
                operation == Arithmetic::ShiftRightUnsigned && self.as_int(b).is_none_or(|by| by % 32 == 0);
            let result = self.on_ints(operation, a, b, (is_unsigned && !overflows).then(|| self.exit()));
            return Ok(if is_unsigned && overflows {
                self.add_double(Op::IntToDouble { signed: false }, &[result])
            } else {
                result
            });
        }
        if a.1 | b.1 == Types::INT && !overflows && !matches!(operation, Arithmetic::Divide | Arithmetic::Power) {
            let (a, b) = (self.expect_int(a.0)?, self.expect_int(b.0)?);
            return Ok(self.on_ints(operation, a, b, Some(self.exit())));
        }
        let inputs = [self.double_of(a)?, self.double_of(b)?];
        if operation == Arithmetic::Power && self.as_number(inputs[1]) == Some(2.0) {
            return Ok(self.add_double(Op::DoubleArithmetic(Arithmetic::Multiply), &[inputs[0]; 2]));
        }
        // The reciprocal of a power of two is exact.
        let is_power_of_two =
            |number: &f64| number.is_normal() && number.recip().is_normal() && number.to_bits() << 12 == 0;
        Ok(
            match self.as_number(inputs[1]).filter(|number| operation == Arithmetic::Divide && is_power_of_two(number))
            {
                Some(divisor) => {
                    let factor = self.add_double(Op::Constant(divisor.recip().to_bits()), &[]);
                    self.add_double(Op::DoubleArithmetic(Arithmetic::Multiply), &[inputs[0], factor])
                }
                None => self.add_double(Op::DoubleArithmetic(operation), &inputs),
            },
        )
    }

    /// An operand that has always been an int32 is taken as one, so that a truncation can undo the conversion.
    fn double_of(&mut self, (value, types): (NodeId, Types)) -> Flow<NodeId> {
        let value = if types == Types::INT && self.rep(value) == Rep::Tagged { self.expect_int(value)? } else { value };
        self.expect_double(value)
    }

    /// With an exit, the code leaves unless the result is an int32. Without, the result wraps.
    fn on_ints(&mut self, operation: Arithmetic, a: NodeId, b: NodeId, exit: Option<ExitId>) -> NodeId {
        use Arithmetic::*;
        let commutes = matches!(operation, Add | Multiply | BitAnd | BitOr | BitXor);
        let (a, b) = if commutes && self.as_int(a).is_some() { (b, a) } else { (a, b) };
        let (node, constant) = (self.graph[a].clone(), self.as_int(b));
        let inner = node.inputs.get(1).and_then(|&inner| self.as_int(inner));
        match (operation, constant, inner) {
            (Add | Subtract | BitOr | BitXor | ShiftLeft | ShiftRight, Some(0), _)
            | (Multiply, Some(1), _)
            | (BitAnd, Some(-1), _) => a,
            (ShiftRightUnsigned, Some(0), _) if exit.is_none() => a,
            (Multiply, Some(factor @ 1..), _) if exit.is_none() && factor.count_ones() == 1 => {
                let by = self.int(factor.ilog2() as i32);
                self.on_ints(ShiftLeft, a, by, None)
            }
            (Add | BitAnd | BitOr | BitXor, Some(outer), Some(inner))
                if exit.is_none() && node.op == Op::IntArithmetic(operation, None) =>
            {
                let both = self.int(thermos_vm::wrap_to_i32(operation.on_numbers(inner.into(), outer.into())));
                self.on_ints(operation, node.inputs[0], both, None)
            }
            _ => self.add_int(Op::IntArithmetic(operation, exit), &[a, b]),
        }
    }

    /// The most bits that a double's magnitude can have, if it is an integer that was computed exactly from int32s.
    fn integer_bits(&self, value: NodeId, depth: u32) -> Option<u32> {
        let node = &self.graph[value];
        let of_input = |index: usize| self.integer_bits(node.inputs[index], depth.checked_sub(1)?);
        let bits = match node.op {
            Op::IntToDouble { .. } => 32,
            Op::Constant(_) => {
                let number = self.as_number(value).filter(|number| number.fract() == 0.0)?;
                u64::BITS - (number.abs() as u64).leading_zeros()
            }
            Op::DoubleArithmetic(Arithmetic::Add | Arithmetic::Subtract) => of_input(0)?.max(of_input(1)?) + 1,
            Op::DoubleArithmetic(Arithmetic::Multiply) => of_input(0)? + of_input(1)?,
            _ => return None,
        };
        (bits <= EXACT_BITS).then_some(bits)
    }

    /// ToInt32 of a value of these types.
    pub(super) fn truncate(&mut self, value: NodeId, types: Types) -> Flow<NodeId> {
        let node = &self.graph[value];
        match (&node.op, node.rep) {
            (Op::IntToDouble { .. }, _) => Ok(node.inputs[0]),
            (&Op::DoubleArithmetic(operation), _) if self.integer_bits(value, MAX_TRUNCATED_DEPTH).is_some() => {
                let [a, b] = [node.inputs[0], node.inputs[1]];
                let (a, b) = (self.truncate(a, Types::NUMBER)?, self.truncate(b, Types::NUMBER)?);
                Ok(self.on_ints(operation, a, b, None))
            }
            (Op::Constant(bits), Rep::Double) => Ok(self.int(thermos_vm::wrap_to_i32(f64::from_bits(*bits)))),
            (_, Rep::Double) => Ok(self.add_int(Op::DoubleToInt(None), &[value])),
            _ if types == Types::INT => self.expect_int(value),
            _ if types.is_within(Types::NUMBER) => {
                self.expect_double(value).map(|double| self.add_int(Op::DoubleToInt(None), &[double]))
            }
            _ => {
                let is_number = self.is(value, if types.contains(Types::DOUBLE) { Types::NUMBER } else { Types::INT });
                let oddball = |builder: &mut Self| {
                    let tagged = builder.expect(value, Types::BOOLEAN | Types::NULLISH)?;
                    let inputs = [builder.equals_bits(tagged, Value::TRUE.bits()), builder.int(1), builder.int(0)];
                    Ok(builder.add_int(Op::Select, &inputs))
                };
                self.choose(is_number, |builder| builder.truncate(value, (types & Types::NUMBER) | Types::INT), oddball)
            }
        }
    }
}
