//! Conditions, which become jumps and make no boolean.

use oxc_ast::ast::{self, Expression, LogicalOperator, UnaryOperator};
use thermos_bytecode::{Label, Oddball, Op, Reg, Relation, Test};

use super::Emitter;
use super::expressions::logical_operands;
use super::operators::{Constant, relation_of};

fn typeof_test(name: &str) -> Option<Test> {
    Some(match name {
        "undefined" => Test::Undefined,
        "object" => Test::TypeofObject,
        "function" => Test::Function,
        "string" => Test::String,
        "number" => Test::Number,
        "boolean" => Test::Boolean,
        "symbol" => Test::Symbol,
        "bigint" => Test::BigInt,
        _ => return None,
    })
}

fn identity_test(value: Oddball) -> Test {
    match value {
        Oddball::Undefined => Test::Undefined,
        Oddball::Null => Test::Null,
        Oddball::False => Test::False,
        Oddball::True => Test::True,
        Oddball::Empty => Test::Empty,
    }
}

impl<'e, 'a> Emitter<'e, 'a> {
    /// Jumps if the truth of `condition` equals `when`.
    pub(super) fn branch(&mut self, condition: &'e Expression<'a>, when: bool, to: Label) {
        if let Some(constant) = self.constant(condition) {
            if constant.is_truthy() == when {
                self.jump(to);
            }
            return;
        }
        let mark = self.mark();
        match condition {
            Expression::ParenthesizedExpression(it) => self.branch(&it.expression, when, to),
            Expression::UnaryExpression(it) if it.operator == UnaryOperator::LogicalNot => {
                self.branch(&it.argument, !when, to)
            }
            Expression::LogicalExpression(it) if it.operator != LogicalOperator::Coalesce => {
                let (decides, skip, operands) = (it.operator.is_or(), self.code.label(), logical_operands(it));
                for operand in &operands[..operands.len() - 1] {
                    self.branch(operand, decides, if decides == when { to } else { skip });
                }
                self.branch(&it.right, when, to);
                self.code.bind(skip);
            }
            Expression::SequenceExpression(it) if !it.expressions.is_empty() => {
                let (others, last) = it.expressions.split_at(it.expressions.len() - 1);
                others.iter().for_each(|part| self.effect(part));
                self.branch(&last[0], when, to);
            }
            Expression::ConditionalExpression(it) => {
                self.either(
                    &it.test,
                    |this| this.branch(&it.consequent, when, to),
                    |this| this.branch(&it.alternate, when, to),
                );
            }
            Expression::BinaryExpression(it) if relation_of(it.operator).is_some() => {
                self.branch_on_relation(it, when, to)
            }
            Expression::ChainExpression(it) => {
                let skip = self.code.label();
                let outer = self.chain_exit.replace(if when { skip } else { to });
                let src = self.chain_links(it, None);
                self.chain_exit = outer;
                self.emit(Op::JumpIfTruthy { when, src, to });
                self.code.bind(skip);
            }
            _ => {
                let src = self.value(condition);
                self.emit(Op::JumpIfTruthy { when, src, to });
            }
        }
        self.release(mark);
    }

    pub(super) fn either(&mut self, test: &'e Expression<'a>, yes: impl FnOnce(&mut Self), no: impl FnOnce(&mut Self)) {
        let (otherwise, done) = (self.code.label(), self.code.label());
        self.branch(test, false, otherwise);
        yes(self);
        self.jump(done);
        self.code.bind(otherwise);
        no(self);
        self.code.bind(done);
    }

    /// An equality's operand and the constant that it is compared with, on whichever side.
    fn against_constant(&self, it: &'e ast::BinaryExpression<'a>) -> Option<(&'e Expression<'a>, Constant<'a>)> {
        let reversed = || Some((&it.right, self.constant(&it.left)?));
        self.constant(&it.right).map(|constant| (&it.left, constant)).or_else(reversed)
    }

    /// If the comparison is a [`Test`], evaluates its operand. Also gives whether it is negated.
    pub(super) fn test_operand(&mut self, it: &'e ast::BinaryExpression<'a>) -> Option<(Test, bool, Reg)> {
        let (relation, negate) = relation_of(it.operator)?;
        let (operand, constant) = self.against_constant(it)?;
        match (operand.without_parentheses(), constant, relation) {
            (Expression::UnaryExpression(unary), Constant::String(name), _) if unary.operator.is_typeof() => {
                let (test, negate) = match relation {
                    Relation::StrictEqual | Relation::LooseEqual => (typeof_test(&name.text)?, negate),
                    // Minifiers write `typeof x < "u"`: only "undefined" sorts after "u".
                    Relation::Less | Relation::Greater if name.text == "u" && std::ptr::eq(operand, &it.left) => {
                        (Test::Undefined, relation == Relation::Less)
                    }
                    _ => return None,
                };
                Some((test, negate, self.typeof_operand(&unary.argument)))
            }
            (_, Constant::Oddball(value), Relation::StrictEqual) => {
                Some((identity_test(value), negate, self.value(operand)))
            }
            (_, Constant::Oddball(Oddball::Null | Oddball::Undefined), Relation::LooseEqual) => {
                Some((Test::Nullish, negate, self.value(operand)))
            }
            _ => None,
        }
    }

    fn branch_on_relation(&mut self, it: &'e ast::BinaryExpression<'a>, when: bool, to: Label) {
        if let Some((test, negate, src)) = self.test_operand(it) {
            return self.jump_if(src, test, when != negate, to);
        }
        let Some((relation, negate)) = relation_of(it.operator) else { return };
        let when = when != negate;
        if relation == Relation::StrictEqual {
            let swap = self.constant(&it.left).is_some();
            let (left, right) = if swap { (&it.right, &it.left) } else { (&it.left, &it.right) };
            let a = self.value_until(left, it.span.end);
            return self.branch_on_identity(a, right, when, to);
        }
        let (a, b) = (self.value_until(&it.left, it.span.end), self.value(&it.right));
        let op = match relation {
            Relation::Less => Op::JumpIfLess { when, a, b, to },
            Relation::LessOrEqual => Op::JumpIfLessOrEqual { when, a, b, to },
            Relation::Greater => Op::JumpIfGreater { when, a, b, to },
            Relation::GreaterOrEqual => Op::JumpIfGreaterOrEqual { when, a, b, to },
            Relation::StrictEqual | Relation::LooseEqual => Op::JumpIfLooseEqual { when, a, b, to },
        };
        self.emit_at(self.operator_position(it), op);
    }

    /// Jumps if `a === other` equals `when`.
    pub(super) fn branch_on_identity(&mut self, a: Reg, other: &'e Expression<'a>, when: bool, to: Label) {
        let op = match (self.int32_constant(other), self.constant(other)) {
            (Some(b), _) => Op::JumpIfInt { when, a, b, to },
            (_, Some(Constant::String(text))) => Op::JumpIfString { when, a, b: text.intern(self.names), to },
            (_, Some(Constant::Oddball(value))) => Op::JumpIfIs { when, test: identity_test(value), src: a, to },
            _ => Op::JumpIfStrictEqual { when, a, b: self.scoped(|this| this.value(other)), to },
        };
        self.emit(op);
    }
}
