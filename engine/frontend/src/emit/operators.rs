//! Constants, and the unary and binary operators.

use oxc_ast::ast::{self, BinaryOperator, Expression, Span, UnaryOperator};
use oxc_span::GetSpan;
use smallvec::SmallVec;
use thermos_bytecode::{Oddball, Op, Reg, Relation};

use super::{Destination, Emitter};
use crate::text::{Text, next_token};

#[derive(Clone)]
pub enum Constant<'a> {
    Oddball(Oddball),
    Number(f64),
    String(Text<'a>),
}

impl Constant<'_> {
    pub fn is_truthy(&self) -> bool {
        match self {
            Constant::Oddball(value) => *value == Oddball::True,
            Constant::Number(value) => *value != 0.0 && !value.is_nan(),
            Constant::String(value) => !value.text.is_empty(),
        }
    }

    fn boolean(value: bool) -> Self {
        Constant::Oddball(if value { Oddball::True } else { Oddball::False })
    }
}

fn as_int32(value: f64) -> Option<i32> {
    Some(value as i32).filter(|&int| f64::from(int).to_bits() == value.to_bits())
}

/// The relation, and whether the operator is its negation.
pub fn relation_of(operator: BinaryOperator) -> Option<(Relation, bool)> {
    Some(match operator {
        BinaryOperator::Equality => (Relation::LooseEqual, false),
        BinaryOperator::Inequality => (Relation::LooseEqual, true),
        BinaryOperator::StrictEquality => (Relation::StrictEqual, false),
        BinaryOperator::StrictInequality => (Relation::StrictEqual, true),
        BinaryOperator::LessThan => (Relation::Less, false),
        BinaryOperator::LessEqualThan => (Relation::LessOrEqual, false),
        BinaryOperator::GreaterThan => (Relation::Greater, false),
        BinaryOperator::GreaterEqualThan => (Relation::GreaterOrEqual, false),
        _ => return None,
    })
}

impl<'e, 'a> Emitter<'e, 'a> {
    pub(super) fn constant(&self, expression: &Expression<'a>) -> Option<Constant<'a>> {
        self.constant_within(expression, 4)
    }

    /// Looks through at most `depth` operators, which keeps a long run of them linear.
    fn constant_within(&self, expression: &Expression<'a>, depth: u32) -> Option<Constant<'a>> {
        let inner = |operand| self.constant_within(operand, depth.checked_sub(1)?);
        Some(match expression {
            Expression::NumericLiteral(it) => Constant::Number(it.value),
            Expression::BooleanLiteral(it) => Constant::boolean(it.value),
            Expression::NullLiteral(_) => Constant::Oddball(Oddball::Null),
            Expression::StringLiteral(_) | Expression::TemplateLiteral(_) => {
                Constant::String(Text::of_expression(expression)?)
            }
            Expression::ParenthesizedExpression(it) => inner(&it.expression)?,
            Expression::Identifier(it) => {
                let value = match it.name.as_str() {
                    "undefined" => Constant::Oddball(Oddball::Undefined),
                    "NaN" => Constant::Number(f64::NAN),
                    "Infinity" => Constant::Number(f64::INFINITY),
                    _ => return None,
                };
                let variable = self.variable(it);
                (self.local(variable).is_none() && self.hiding_scopes(variable).next().is_none()).then_some(value)?
            }
            Expression::UnaryExpression(it) => match (it.operator, inner(&it.argument)?) {
                (UnaryOperator::Void, _) => Constant::Oddball(Oddball::Undefined),
                (UnaryOperator::LogicalNot, value) => Constant::boolean(!value.is_truthy()),
                (UnaryOperator::UnaryNegation, Constant::Number(value)) if !value.is_nan() => Constant::Number(-value),
                (UnaryOperator::BitwiseNot, Constant::Number(value)) => Constant::Number(f64::from(!as_int32(value)?)),
                _ => return None,
            },
            // Flags are written as `4 | 8`.
            Expression::BinaryExpression(it)
                if matches!(it.operator, BinaryOperator::BitwiseOR | BinaryOperator::ShiftLeft) =>
            {
                let int = |operand| if let Constant::Number(value) = inner(operand)? { as_int32(value) } else { None };
                let (b, a) = (int(&it.right)?, int(&it.left)?);
                let is_or = it.operator == BinaryOperator::BitwiseOR;
                Constant::Number(f64::from(if is_or { a | b } else { a.wrapping_shl(b as u32) }))
            }
            _ => return None,
        })
    }

    pub(super) fn int32_constant(&self, expression: &Expression<'a>) -> Option<i32> {
        if let Constant::Number(value) = self.constant(expression)? { as_int32(value) } else { None }
    }

    pub(super) fn load_constant(&mut self, constant: Constant<'a>, dst: Destination) -> Reg {
        match constant {
            Constant::Oddball(Oddball::Undefined) if dst.is_none() => Reg::UNDEFINED,
            Constant::Oddball(value) => self.oddball(value, dst),
            Constant::Number(value) => self.number(value, dst),
            Constant::String(text) => self.text(&text, dst),
        }
    }

    pub(super) fn number(&mut self, value: f64, dst: Destination) -> Reg {
        let (low, high) = (value.to_bits() as u32, (value.to_bits() >> 32) as u32);
        match as_int32(value) {
            Some(int) => self.integer(int, dst),
            None => self.produce(self.mark(), dst, |dst| Op::LoadDouble { dst, low, high }),
        }
    }

    pub(super) fn unary(&mut self, it: &'e ast::UnaryExpression<'a>, dst: Destination) -> Reg {
        let mark = self.mark();
        let src = match it.operator {
            UnaryOperator::Delete => return self.delete(&it.argument, it.span, dst),
            UnaryOperator::Void => {
                self.effect(&it.argument);
                return Reg::UNDEFINED;
            }
            UnaryOperator::Typeof => self.typeof_operand(&it.argument),
            _ => self.value(&it.argument),
        };
        self.code.position = it.span.start;
        self.produce(mark, dst, |dst| match it.operator {
            UnaryOperator::UnaryPlus => Op::ToNumber { dst, src },
            UnaryOperator::UnaryNegation => Op::Negate { dst, src },
            UnaryOperator::BitwiseNot => Op::BitNot { dst, src },
            UnaryOperator::Typeof => Op::TypeOf { dst, src },
            _ => Op::Not { dst, src },
        })
    }

    pub(super) fn operator_position(&self, it: &ast::BinaryExpression<'a>) -> u32 {
        next_token(self.analysis.source, it.left.span().end)
    }

    pub(super) fn binary(&mut self, it: &'e ast::BinaryExpression<'a>, dst: Destination) -> Reg {
        let mark = self.mark();
        if let Some((test, negate, src)) = self.test_operand(it) {
            return self.produce(mark, dst, |dst| Op::Is { test, negate, dst, src });
        }
        // A long sum nests to the left, too deeply for recursion.
        let (mut steps, mut first): (SmallVec<[&ast::BinaryExpression<'a>; 8]>, _) = (SmallVec::new(), it);
        while let Expression::BinaryExpression(left) = &first.left
            && !left.operator.is_equality()
            && self.constant(&first.left).is_none()
        {
            steps.push(std::mem::replace(&mut first, left));
        }
        let mut value = self.value(&first.left);
        for step in [first].into_iter().chain(steps.into_iter().rev()) {
            let dst = dst.filter(|_| std::ptr::eq(step, it));
            value = self.binary_step(step.operator, value, &step.right, self.operator_position(step), mark, dst);
        }
        value
    }

    /// `a operator right`. The registers from `mark` on are free afterwards.
    pub(super) fn binary_step(
        &mut self,
        operator: BinaryOperator,
        a: Reg,
        right: &'e Expression<'a>,
        position: u32,
        mark: usize,
        dst: Destination,
    ) -> Reg {
        use BinaryOperator as B;
        if matches!(operator, B::Addition | B::Subtraction | B::BitwiseAnd)
            && let Some(b) = self.int32_constant(right)
        {
            self.code.position = position;
            return self.produce(mark, dst, |dst| match operator {
                B::Addition => Op::AddInt { dst, a, b },
                B::Subtraction => Op::SubtractInt { dst, a, b },
                _ => Op::BitAndInt { dst, a, b },
            });
        }
        let a = self.stable(a, Span::new(position, right.span().end));
        let b = self.value(right);
        self.code.position = position;
        self.produce(mark, dst, |dst| match (operator, relation_of(operator)) {
            (_, Some((relation, negate))) => Op::Compare { relation, negate, dst, a, b },
            (B::Addition, _) => Op::Add { dst, a, b },
            (B::Subtraction, _) => Op::Subtract { dst, a, b },
            (B::Multiplication, _) => Op::Multiply { dst, a, b },
            (B::Division, _) => Op::Divide { dst, a, b },
            (B::Remainder, _) => Op::Remainder { dst, a, b },
            (B::Exponential, _) => Op::Power { dst, a, b },
            (B::BitwiseAnd, _) => Op::BitAnd { dst, a, b },
            (B::BitwiseOR, _) => Op::BitOr { dst, a, b },
            (B::BitwiseXOR, _) => Op::BitXor { dst, a, b },
            (B::ShiftLeft, _) => Op::ShiftLeft { dst, a, b },
            (B::ShiftRight, _) => Op::ShiftRight { dst, a, b },
            (B::ShiftRightZeroFill, _) => Op::ShiftRightUnsigned { dst, a, b },
            (B::In, _) => Op::In { dst, key: a, object: b },
            _ => Op::InstanceOf { dst, value: a, class: b },
        })
    }
}
