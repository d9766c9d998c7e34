//! Expressions: evaluating one for its value or for its effect.

use oxc_ast::ast::{self, Expression, LogicalOperator, Span, UnaryOperator};
use oxc_span::GetSpan;
use smallvec::SmallVec;
use thermos_bytecode::{Label, Op, Reg, Routine, Test};

use super::places::Place;
use super::{Destination, Emitter};
use crate::scopes::number_of;

/// The operands of `a || b || c`, in order. Such a chain can be too long for recursion.
pub fn logical_operands<'e, 'a>(first: &'e ast::LogicalExpression<'a>) -> SmallVec<[&'e Expression<'a>; 8]> {
    let (mut operands, mut node) = (SmallVec::new(), first);
    loop {
        operands.push(&node.right);
        match &node.left {
            Expression::LogicalExpression(left) if left.operator == first.operator => node = left,
            _ => break,
        }
    }
    operands.push(&node.left);
    operands.reverse();
    operands
}

impl<'e, 'a> Emitter<'e, 'a> {
    /// Gives `dst`, if there is one. Only the result's register stays taken.
    pub(super) fn evaluate(&mut self, expression: &'e Expression<'a>, dst: Destination) -> Reg {
        let mark = self.mark();
        let result = match self.constant(expression) {
            Some(constant) => self.load_constant(constant, dst),
            None => self.compute(expression, dst),
        };
        let Some(dst) = dst else {
            self.release(mark.max(result.index() + 1));
            return result;
        };
        self.release(mark);
        self.copy(dst, result);
        dst
    }

    pub(super) fn value(&mut self, expression: &'e Expression<'a>) -> Reg {
        self.evaluate(expression, None)
    }

    pub(super) fn value_to(&mut self, expression: &'e Expression<'a>, dst: Reg) {
        self.evaluate(expression, Some(dst));
    }

    pub(super) fn value_in_temporary(&mut self, expression: &'e Expression<'a>) -> Reg {
        let dst = self.temporary();
        self.evaluate(expression, Some(dst))
    }

    /// A register that keeps the value while the code up to `end` runs.
    pub(super) fn value_until(&mut self, expression: &'e Expression<'a>, end: u32) -> Reg {
        let value = self.value(expression);
        self.stable(value, Span::new(expression.span().end, end))
    }

    pub(super) fn effect(&mut self, expression: &'e Expression<'a>) {
        let mark = self.mark();
        match expression {
            Expression::ParenthesizedExpression(it) => self.effect(&it.expression),
            Expression::UpdateExpression(it) => _ = self.update(it, false, None),
            Expression::SequenceExpression(it) => it.expressions.iter().for_each(|part| self.effect(part)),
            Expression::UnaryExpression(it)
                if matches!(it.operator, UnaryOperator::Void | UnaryOperator::LogicalNot) =>
            {
                self.effect(&it.argument);
            }
            Expression::LogicalExpression(it) => {
                let (done, operands) = (self.code.label(), logical_operands(it));
                for operand in &operands[..operands.len() - 1] {
                    match it.operator {
                        LogicalOperator::Coalesce => self.scoped(|this| {
                            let value = this.value(operand);
                            this.short_circuit(it.operator, value, done);
                        }),
                        operator => self.branch(operand, operator.is_or(), done),
                    }
                }
                self.effect(&it.right);
                self.code.bind(done);
            }
            Expression::ConditionalExpression(it) => {
                self.either(&it.test, |this| this.effect(&it.consequent), |this| this.effect(&it.alternate));
            }
            _ if self.constant(expression).is_some() => {}
            _ => _ = self.compute(expression, None),
        }
        self.release(mark);
    }

    /// May leave the value in another register than `dst`.
    fn compute(&mut self, expression: &'e Expression<'a>, dst: Destination) -> Reg {
        let mark = self.mark();
        match expression {
            Expression::Identifier(name) => {
                let place = self.variable_place(self.variable(name));
                self.load(place, mark, dst)
            }
            Expression::StaticMemberExpression(_)
            | Expression::ComputedMemberExpression(_)
            | Expression::PrivateFieldExpression(_) => {
                let place = self.member_place(expression.to_member_expression(), expression.span().end);
                self.load(place, mark, dst)
            }
            Expression::ThisExpression(it) => self.this(it.span.start, dst),
            Expression::CallExpression(it) => self.call(it, dst),
            Expression::NewExpression(it) => self.construct(it, dst),
            Expression::ParenthesizedExpression(it) => self.evaluate(&it.expression, dst),
            Expression::AssignmentExpression(it) => self.assignment(it, dst),
            Expression::UpdateExpression(it) => self.update(it, true, dst),
            Expression::BinaryExpression(it) => self.binary(it, dst),
            Expression::UnaryExpression(it) => self.unary(it, dst),
            Expression::LogicalExpression(it) => self.logical(it, dst),
            Expression::ConditionalExpression(it) => {
                let dst = self.target(dst);
                self.either(
                    &it.test,
                    |this| this.value_to(&it.consequent, dst),
                    |this| this.value_to(&it.alternate, dst),
                );
                dst
            }
            Expression::SequenceExpression(it) => {
                let Some((last, others)) = it.expressions.split_last() else { return Reg::UNDEFINED };
                others.iter().for_each(|part| self.effect(part));
                self.evaluate(last, dst)
            }
            Expression::ChainExpression(it) => self.optional_chain(it, dst),
            Expression::FunctionExpression(it) => self.closure(number_of(&it.node_id), dst),
            Expression::ArrowFunctionExpression(it) => self.closure(number_of(&it.node_id), dst),
            Expression::ClassExpression(it) => self.class(it, None, dst),
            Expression::ArrayExpression(it) => self.array(it, dst),
            Expression::ObjectExpression(it) => self.object(it, dst),
            Expression::TemplateLiteral(it) => self.template(it, dst),
            Expression::TaggedTemplateExpression(it) => self.tagged_template(it, dst),
            Expression::YieldExpression(it) => self.yield_expression(it, dst),
            Expression::AwaitExpression(it) => {
                let result = self.scratch(dst);
                let value = self.value(&it.argument);
                self.code.position = it.span.start;
                self.await_value(value, result);
                result
            }
            _ => self.compute_rare(expression, dst),
        }
    }

    fn compute_rare(&mut self, expression: &'e Expression<'a>, dst: Destination) -> Reg {
        self.code.position = expression.span().start;
        match expression {
            Expression::RegExpLiteral(it) => {
                let (flags, source) = (
                    crate::text::regexp_flags(it).unwrap_or_default().bits(),
                    self.names.intern_utf16(&self.analysis.pattern_text(it)),
                );
                self.produce(self.mark(), dst, |dst| Op::NewRegExp { flags, dst, source })
            }
            Expression::BigIntLiteral(it) => {
                let digits = self.scoped(|this| this.string(&it.value, None));
                self.runtime(Routine::BigIntLiteral, &[digits], dst)
            }
            Expression::NewTarget(_) => self.load_unchecked(self.receiver.new_target.unwrap_or_default(), dst),
            Expression::ImportMeta(_) => self.runtime(Routine::ImportMeta, &[Reg::CALLEE], dst),
            Expression::ImportExpression(it) => {
                let specifier = self.value_in_temporary(&it.source);
                let options = it.options.as_ref().map_or(Reg::UNDEFINED, |options| self.value(options));
                self.code.position = it.span.start;
                self.runtime(Routine::Import, &[specifier, options, Reg::CALLEE], dst)
            }
            Expression::PrivateInExpression(it) => {
                let (object, name) = (self.value(&it.right), self.load_unchecked(self.private_binding(&it.left), None));
                self.runtime(Routine::HasPrivate, &[name, object], dst)
            }
            Expression::V8IntrinsicExpression(it) => self.call_native(it, dst),
            // Literals are constants, and the parser makes no other kind of expression from JavaScript.
            _ => {
                self.throw_new(Routine::NewTypeError, "This kind of expression is not supported");
                Reg::UNDEFINED
            }
        }
    }

    /// The operand of `typeof`, for which a missing global is no error.
    pub(super) fn typeof_operand(&mut self, operand: &'e Expression<'a>) -> Reg {
        let Expression::Identifier(name) = operand.without_parentheses() else { return self.value(operand) };
        let variable = self.variable(name);
        match self.variable_place(variable) {
            Place::Dynamic { object, .. } => self.load_dynamic(variable, object, true),
            _ => self.load_variable(variable, true, None),
        }
    }

    /// Jumps if `src` is the result of the logical operator.
    pub(super) fn short_circuit(&mut self, operator: LogicalOperator, src: Reg, to: Label) {
        match operator {
            LogicalOperator::Coalesce => self.jump_if(src, Test::Nullish, false, to),
            _ => self.emit(Op::JumpIfTruthy { when: operator.is_or(), src, to }),
        }
    }

    fn logical(&mut self, it: &'e ast::LogicalExpression<'a>, dst: Destination) -> Reg {
        let (done, operands) = (self.code.label(), logical_operands(it));
        // In `x = x || y`, the variable can hold the first operand, since that is its own value.
        let keeps_own = matches!((&it.left, dst), (Expression::Identifier(name), Some(dst))
            if self.analysis.scope(self.scope).dynamic.is_none() && self.writable_register(self.variable(name)) == Some(dst));
        let result = if keeps_own { self.target(dst) } else { self.scratch(dst) };
        for operand in &operands[..operands.len() - 1] {
            self.value_to(operand, result);
            self.short_circuit(it.operator, result, done);
        }
        self.value_to(&it.right, result);
        self.code.bind(done);
        result
    }

    /// Runs the links of an optional chain, and `cut_short` if one of them finds a nullish value.
    pub(super) fn chain(&mut self, links: impl FnOnce(&mut Self), cut_short: impl FnOnce(&mut Self)) {
        let (exit, done) = (self.code.label(), self.code.label());
        let outer = self.chain_exit.replace(exit);
        self.scoped(links);
        self.chain_exit = outer;
        self.jump(done);
        self.code.bind(exit);
        cut_short(self);
        self.code.bind(done);
    }

    /// The value of a chain that is not cut short.
    pub(super) fn chain_links(&mut self, it: &'e ast::ChainExpression<'a>, dst: Destination) -> Reg {
        if let ast::ChainElement::CallExpression(call) = &it.expression {
            return self.call(call, dst);
        }
        let mark = self.mark();
        let place = self.member_place(it.expression.to_member_expression(), it.span.end);
        self.load(place, mark, dst)
    }

    fn optional_chain(&mut self, it: &'e ast::ChainExpression<'a>, dst: Destination) -> Reg {
        let dst = self.target(dst);
        let links = |this: &mut Self| {
            let value = this.chain_links(it, Some(dst));
            this.copy(dst, value);
        };
        self.chain(links, |this| this.copy(dst, Reg::UNDEFINED));
        dst
    }

    /// Evaluates a value that, if it is an anonymous function, is named by a computed key.
    pub(super) fn value_named_by(&mut self, value: &'e Expression<'a>, key: Option<Reg>) -> Reg {
        match (value.without_parentheses(), key.filter(|_| value.is_anonymous_function_definition())) {
            (Expression::ClassExpression(class), Some(key)) => self.class(class, Some(key), None),
            (_, Some(key)) => {
                let function = self.value(value);
                self.name_function(function, key, "");
                function
            }
            (_, None) => self.value(value),
        }
    }

    pub(super) fn name_function(&mut self, function: Reg, key: Reg, prefix: &str) {
        self.scoped(|this| {
            let prefix = this.string(prefix, None);
            this.perform(Routine::SetFunctionName, &[function, key, prefix]);
        });
    }
}
