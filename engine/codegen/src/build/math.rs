//! The functions of `Math` and `Number` that have code of their own.

use thermos_bytecode::Relation;
use thermos_vm::{Arithmetic, Known, Value};

use super::{Builder, Flow};
use crate::ir::{DoubleUnary, NodeId, Op, Order, Rep, Test};
use crate::types::Types;

impl Builder<'_, '_> {
    /// `arguments` are as many as [`Known::fit`] allows. Without `has_doubles`, all have been int32s.
    pub(super) fn math(&mut self, known: Known, arguments: &[NodeId], has_doubles: bool) -> Flow<NodeId> {
        let undefined = self.constant(Value::UNDEFINED);
        let [a, b] = [0, 1].map(|index| arguments.get(index).copied().unwrap_or(undefined));
        let types = if has_doubles { Types::NUMBER } else { Types::INT };
        match known {
            Known::NumberIsNaN => {
                let value = self.tagged(a);
                Ok(self.equals_bits(value, Value::NAN.bits()))
            }
            Known::NumberIsInteger => self.is_integer(a, has_doubles),
            Known::MathImul => {
                let inputs = [self.truncate(a, types)?, self.truncate(b, types)?];
                Ok(self.add_int(Op::IntArithmetic(Arithmetic::Multiply, None), &inputs))
            }
            Known::MathClz32 => self.truncate(a, types).map(|a| self.add_int(Op::CountLeadingZeros, &[a])),
            Known::MathMax | Known::MathMin => {
                let (is_max, rest) = (known == Known::MathMax, arguments.get(2..).unwrap_or_default());
                [b].iter().chain(rest).try_fold(a, |a, &b| self.extreme(is_max, a, b, has_doubles))
            }
            Known::MathPow => self.numeric(Arithmetic::Power, (a, types), (b, types), true),
            Known::MathSqrt => self.on_double(DoubleUnary::Sqrt, a),
            Known::MathAbs if has_doubles => self.on_double(DoubleUnary::Abs, a),
            Known::MathAbs => {
                let (a, zero) = (self.expect_int(a)?, self.int(0));
                let inputs = [
                    self.compare_bits(Order::Less, a, zero),
                    self.add_int(Op::IntArithmetic(Arithmetic::Subtract, Some(self.exit())), &[zero, a]),
                    a,
                ];
                Ok(self.add_int(Op::Select, &inputs))
            }
            _ if !has_doubles && self.rep(a) != Rep::Double => self.expect_int(a),
            Known::MathFloor => self.on_double(DoubleUnary::Floor, a),
            Known::MathCeil => self.on_double(DoubleUnary::Ceil, a),
            Known::MathRound => self.round(a),
            _ => self.on_double(DoubleUnary::Trunc, a),
        }
    }

    fn on_double(&mut self, operation: DoubleUnary, value: NodeId) -> Flow<NodeId> {
        self.expect_double(value).map(|double| self.add_double(Op::DoubleUnary(operation), &[double]))
    }

    fn extreme(&mut self, is_max: bool, a: NodeId, b: NodeId, has_doubles: bool) -> Flow<NodeId> {
        if has_doubles {
            let inputs = [self.expect_double(a)?, self.expect_double(b)?];
            return Ok(self.add_double(Op::DoubleExtreme { is_max }, &inputs));
        }
        let (a, b) = (self.expect_int(a)?, self.expect_int(b)?);
        let is_less = self.compare_bits(Order::Less, a, b);
        Ok(self.add_int(Op::Select, &if is_max { [is_less, b, a] } else { [is_less, a, b] }))
    }

    /// Adding a half first would round twice.
    fn round(&mut self, value: NodeId) -> Flow<NodeId> {
        let (double, above) = (self.expect_double(value)?, self.on_double(DoubleUnary::Ceil, value)?);
        let [halfway, below] = [0.5, 1.0].map(|step: f64| {
            let step = self.add_double(Op::Constant(step.to_bits()), &[]);
            self.add_double(Op::DoubleArithmetic(Arithmetic::Subtract), &[above, step])
        });
        let is_too_high = self.test(Test::Doubles(Relation::Greater), &[halfway, double]);
        Ok(self.add_double(Op::Select, &[is_too_high, below, above]))
    }

    fn is_integer(&mut self, value: NodeId, has_doubles: bool) -> Flow<NodeId> {
        let is_double = self.is(value, Types::DOUBLE);
        if !has_doubles && self.rep(value) != Rep::Double {
            return self.guard_not(is_double).map(|()| self.is(value, Types::INT));
        }
        let of_number = |builder: &mut Self| {
            // What is not finite leaves NaN.
            let inputs = [builder.expect_double(value)?, builder.on_double(DoubleUnary::Trunc, value)?];
            let fraction = builder.add_double(Op::DoubleArithmetic(Arithmetic::Subtract), &inputs);
            builder.equals_int(fraction, 0)
        };
        let is_number = self.is(value, Types::NUMBER);
        self.choose(is_number, of_number, |builder| Ok(builder.boolean(false)))
    }
}
