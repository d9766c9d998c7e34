//! Calls, `new`, `super(...)` and direct eval.

use oxc_ast::ast::{self, Argument, Expression};
use oxc_span::GetSpan;
use smallvec::SmallVec;
use thermos_bytecode::{Arguments, Op, Reg, Routine, Test};

use super::literals::Element;
use super::{CROWDED, Destination, Emitter};
use crate::scopes::number_of;
use crate::tables::TemplateStrings;
use crate::text::{Text, next_token};

/// More arguments than this travel in an array.
const MAX_LISTED_ARGUMENTS: usize = 128;

enum Passed {
    Listed(Arguments),
    InArray(Reg),
}

fn element<'e, 'a>(argument: &'e Argument<'a>) -> Element<'e, 'a> {
    match argument {
        Argument::SpreadElement(spread) => Element::Spread(spread),
        _ => Element::Value(argument.to_expression()),
    }
}

impl<'e, 'a> Emitter<'e, 'a> {
    /// Evaluates a callee, and gives it and its receiver. Both last until `end`.
    fn callee(&mut self, callee: &'e Expression<'a>, end: u32) -> (Reg, Reg) {
        let place = match callee.without_parentheses() {
            Expression::Identifier(name) if self.analysis.scope(self.scope).dynamic.is_some() => {
                self.variable_place(self.variable(name))
            }
            Expression::ChainExpression(chain) if chain.expression.is_member_expression() => {
                let (function, this) = (self.temporary(), self.copy_to_temporary(Reg::UNDEFINED));
                let links = |emitter: &mut Self| {
                    let place = emitter.member_place(chain.expression.to_member_expression(), end);
                    let value = emitter.load(place, emitter.mark(), Some(function));
                    emitter.copy(function, value);
                    emitter.copy(this, place.this());
                };
                self.chain(links, |emitter| emitter.copy(function, Reg::UNDEFINED));
                return (function, this);
            }
            member if member.is_member_expression() => self.member_place(member.to_member_expression(), end),
            _ => return (self.value_until(callee, end), Reg::UNDEFINED),
        };
        let function = self.load(place, self.mark(), None);
        (self.stable(function, ast::Span::new(callee.span().end, end)), place.this())
    }

    /// Where an error about a value points. For a variable or a property, the VM reads its name from there.
    pub(super) fn operand_position(operand: &Expression<'a>) -> u32 {
        match operand {
            Expression::StaticMemberExpression(member) => member.property.span.start,
            _ => operand.span().start,
        }
    }

    /// V8 shows a call at the name of its callee, or else at its parenthesis.
    fn call_position(&self, callee: &Expression<'a>) -> u32 {
        match callee {
            Expression::Identifier(_) | Expression::Super(_) => callee.span().start,
            Expression::StaticMemberExpression(member) => member.property.span.start,
            Expression::PrivateFieldExpression(member) => member.field.span.start,
            _ => next_token(self.analysis.source, callee.span().end),
        }
    }

    fn pass(&mut self, elements: &[Element<'e, 'a>], end: u32) -> Passed {
        if elements.len() > MAX_LISTED_ARGUMENTS
            || elements.len() > 2 && self.mark() > CROWDED
            || elements.iter().any(|element| matches!(element, Element::Spread(_)))
        {
            return Passed::InArray(self.array_of(elements, end, None));
        }
        Passed::Listed(self.listed(elements, end))
    }

    fn pass_arguments(&mut self, arguments: &'e [Argument<'a>], end: u32) -> Passed {
        let elements: SmallVec<[Element<'e, 'a>; 8]> = arguments.iter().map(element).collect();
        self.pass(&elements, end)
    }

    fn finish_call(&mut self, mark: usize, callee: Reg, this: Reg, passed: Passed, dst: Destination) -> Reg {
        match passed {
            Passed::Listed(arguments) => self.produce(mark, dst, |dst| Op::Call { dst, callee, this, arguments }),
            Passed::InArray(array) => self.runtime(Routine::CallSpread, &[callee, this, array], dst),
        }
    }

    fn finish_construct(&mut self, mark: usize, callee: Reg, new_target: Reg, passed: Passed, dst: Destination) -> Reg {
        match passed {
            Passed::Listed(arguments) => {
                self.produce(mark, dst, |dst| Op::Construct { dst, callee, new_target, arguments })
            }
            Passed::InArray(array) => self.runtime(Routine::ConstructSpread, &[callee, new_target, array], dst),
        }
    }

    pub(super) fn call(&mut self, it: &'e ast::CallExpression<'a>, dst: Destination) -> Reg {
        if it.callee.is_super() {
            return self.super_call(it);
        }
        let mark = self.mark();
        let (callee, this) = self.callee(&it.callee, it.span.end);
        if let (true, Some(exit)) = (it.optional, self.chain_exit) {
            self.jump_if(callee, Test::Nullish, true, exit);
        }
        if !it.optional
            && matches!(it.callee.without_parentheses(), Expression::Identifier(name) if name.name == "eval")
        {
            return self.call_eval(it, callee, this, dst);
        }
        let passed = self.pass_arguments(&it.arguments, it.span.end);
        self.code.position = self.call_position(&it.callee);
        self.finish_call(mark, callee, this, passed, dst)
    }

    fn call_eval(&mut self, it: &'e ast::CallExpression<'a>, callee: Reg, this: Reg, dst: Destination) -> Reg {
        let elements: Vec<Element<'e, 'a>> = it.arguments.iter().map(element).collect();
        let array = self.array_of(&elements, it.span.end, None);
        let table = self.table(&self.analysis.describe_caller(self.scope, self.receiver, self.strict));
        self.code.position = it.span.start;
        self.runtime(Routine::CallEval, &[callee, this, array, self.current_cell(), table, Reg::CALLEE], dst)
    }

    pub(super) fn call_native(&mut self, it: &'e ast::V8IntrinsicExpression<'a>, dst: Destination) -> Reg {
        let (mark, name) = (self.mark(), self.atom(&format!("%{}", it.name.name)));
        let callee = self.produce(mark, None, |dst| Op::GetGlobal { or_undefined: false, dst, name });
        let passed = self.pass_arguments(&it.arguments, it.span.end);
        self.finish_call(mark, callee, Reg::UNDEFINED, passed, dst)
    }

    pub(super) fn construct(&mut self, it: &'e ast::NewExpression<'a>, dst: Destination) -> Reg {
        let mark = self.mark();
        let callee = self.value_until(&it.callee, it.span.end);
        let passed = self.pass_arguments(&it.arguments, it.span.end);
        self.code.position = it.span.start;
        self.finish_construct(mark, callee, callee, passed, dst)
    }

    fn super_call(&mut self, it: &'e ast::CallExpression<'a>) -> Reg {
        let mark = self.mark();
        let constructor = self.scoped(|this| this.load_unchecked(this.receiver.callee.unwrap_or_default(), None));
        let parent = self.runtime(Routine::PrototypeOf, &[constructor], None);
        let new_target = self.load_unchecked(self.receiver.new_target.unwrap_or_default(), None);
        let passed = self.pass_arguments(&it.arguments, it.span.end);
        self.code.position = it.span.start;
        let instance = self.finish_construct(mark, parent, new_target, passed, None);
        self.bind_this(instance);
        self.define_fields(instance);
        instance
    }

    /// Calls a function with no arguments for its effect.
    pub(super) fn invoke(&mut self, callee: Reg, this: Reg) {
        self.scoped(|emitter| emitter.finish_call(emitter.mark(), callee, this, Passed::Listed(Arguments::NONE), None));
    }

    pub(super) fn tagged_template(&mut self, it: &'e ast::TaggedTemplateExpression<'a>, dst: Destination) -> Reg {
        let mark = self.mark();
        let (callee, this) = self.callee(&it.tag, it.span.end);
        let quasis = it.quasi.quasis.iter();
        let strings = TemplateStrings {
            cooked: quasis.clone().map(|quasi| Some(Text::of_template(quasi)?.units())).collect(),
            raw: quasis.map(|quasi| self.analysis.raw_text(quasi)).collect(),
        };
        let cache = number_of(&it.node_id);
        let object = self.load_unchecked(cache, None);
        self.only_if(object, Test::Empty, true, |this| {
            let table = this.table(&strings);
            this.runtime(Routine::TemplateObject, &[table], Some(object));
            this.initialize(cache, object);
        });
        let values = it.quasi.expressions.iter().map(Element::Value);
        let passed = self.pass(&[Element::Ready(object)].into_iter().chain(values).collect::<Vec<_>>(), it.span.end);
        self.code.position = it.quasi.span.start;
        self.finish_call(mark, callee, this, passed, dst)
    }
}
