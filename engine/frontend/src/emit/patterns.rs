//! Destructuring. Declarations and assignments have different syntax trees, which are first given one shape.

use oxc_ast::ast::{self, AssignmentTarget, AssignmentTargetMaybeDefault, AssignmentTargetPattern};
use oxc_ast::ast::{AssignmentTargetProperty, BindingPattern, Expression, PropertyKey, SimpleAssignmentTarget};
use oxc_span::GetSpan;
use thermos_bytecode::{Arguments, InOut, Label, Op, Out, Reg, Routine, Test};

use super::Emitter;
use super::control::OpenIterator;
use super::places::Place;
use super::variables::Variable;
use crate::describe_operand;
use crate::text::Text;

#[derive(Clone, Copy)]
pub enum Target<'e, 'a> {
    Variable(Variable<'e, 'a>),
    Member(&'e SimpleAssignmentTarget<'a>),
    Binding(&'e BindingPattern<'a>),
    Assignment(&'e AssignmentTargetPattern<'a>),
}

/// A target with its default value.
#[derive(Clone, Copy)]
struct Part<'e, 'a>(Target<'e, 'a>, Option<&'e Expression<'a>>);

enum Key<'e, 'a> {
    Named(Text<'a>, u32),
    Computed(&'e PropertyKey<'a>),
}

fn key_of<'e, 'a>(key: &'e PropertyKey<'a>, computed: bool) -> Key<'e, 'a> {
    Text::of_key(key, computed).map_or(Key::Computed(key), |name| Key::Named(name, key.span().start))
}

impl<'e, 'a> Emitter<'e, 'a> {
    pub(super) fn binding_target(&self, pattern: &'e BindingPattern<'a>) -> Target<'e, 'a> {
        match pattern {
            BindingPattern::BindingIdentifier(name) => Target::Variable(self.declared(name)),
            _ => Target::Binding(pattern),
        }
    }

    pub(super) fn assignment_target(&self, target: &'e AssignmentTarget<'a>) -> Target<'e, 'a> {
        match (target, target.as_simple_assignment_target()) {
            (AssignmentTarget::AssignmentTargetIdentifier(name), _) => Target::Variable(self.variable(name)),
            (_, Some(member)) => Target::Member(member),
            (_, None) => Target::Assignment(target.to_assignment_target_pattern()),
        }
    }

    fn binding_part(&self, pattern: &'e BindingPattern<'a>) -> Part<'e, 'a> {
        match pattern {
            BindingPattern::AssignmentPattern(it) => Part(self.binding_target(&it.left), Some(&it.right)),
            _ => Part(self.binding_target(pattern), None),
        }
    }

    fn assignment_part(&self, target: &'e AssignmentTargetMaybeDefault<'a>) -> Part<'e, 'a> {
        match target {
            AssignmentTargetMaybeDefault::AssignmentTargetWithDefault(it) => {
                Part(self.assignment_target(&it.binding), Some(&it.init))
            }
            _ => Part(self.assignment_target(target.to_assignment_target()), None),
        }
    }

    pub(super) fn bind_value(&mut self, pattern: &'e BindingPattern<'a>, value: Reg) {
        self.assign_value(self.binding_target(pattern), value);
    }

    pub(super) fn assign_value(&mut self, target: Target<'e, 'a>, value: Reg) {
        self.scoped(|this| {
            let place = this.prepare(Part(target, None));
            this.complete(target, place, value);
        });
    }

    /// The register of a variable that can take a value before it is sure to keep it.
    pub(super) fn fresh_target(&self, target: Target<'e, 'a>) -> Option<Reg> {
        if let Target::Variable(variable) = target { self.fresh_register(variable) } else { None }
    }

    /// Evaluates a target that is no pattern, which happens before its value is fetched.
    fn prepare(&mut self, Part(target, default): Part<'e, 'a>) -> Option<Place<'e, 'a>> {
        match target {
            Target::Variable(variable) => Some(self.variable_place(variable)),
            Target::Member(member) => Some(self.target_place(member, default.map_or(member.span(), GetSpan::span).end)),
            Target::Binding(_) | Target::Assignment(_) => None,
        }
    }

    fn complete(&mut self, target: Target<'e, 'a>, place: Option<Place<'e, 'a>>, value: Reg) {
        match (target, place) {
            (_, Some(place)) => self.store(place, value),
            (Target::Binding(pattern), _) => self.bind_pattern(pattern, value),
            (Target::Assignment(pattern), _) => self.assign_pattern(pattern, value),
            _ => {}
        }
    }

    /// Assigns what `fetch` puts in the register that it is given, or the default.
    fn assign_part(&mut self, part: Part<'e, 'a>, fetch: impl FnOnce(&mut Self, Reg)) {
        self.scoped(|this| {
            let place = this.prepare(part);
            let value = this.target(this.fresh_target(part.0));
            this.scoped(|this| fetch(this, value));
            if let Some(default) = part.1 {
                this.only_if(value, Test::Undefined, true, |this| this.value_to(default, value));
            }
            this.complete(part.0, place, value);
        });
    }

    fn bind_pattern(&mut self, pattern: &'e BindingPattern<'a>, value: Reg) {
        match pattern {
            BindingPattern::ObjectPattern(it) => {
                let part =
                    |it: &'e ast::BindingProperty<'a>| (key_of(&it.key, it.computed), self.binding_part(&it.value));
                let parts = it.properties.iter().map(part).collect();
                self.object_pattern(
                    parts,
                    it.rest.as_ref().map(|rest| self.binding_target(&rest.argument)),
                    value,
                    it.span,
                );
            }
            BindingPattern::ArrayPattern(it) => {
                let parts =
                    it.elements.iter().map(|element| element.as_ref().map(|it| self.binding_part(it))).collect();
                self.array_pattern(
                    parts,
                    it.rest.as_ref().map(|rest| self.binding_target(&rest.argument)),
                    value,
                    it.span,
                );
            }
            BindingPattern::BindingIdentifier(_) | BindingPattern::AssignmentPattern(_) => {}
        }
    }

    pub(super) fn assign_pattern(&mut self, pattern: &'e AssignmentTargetPattern<'a>, value: Reg) {
        match pattern {
            AssignmentTargetPattern::ObjectAssignmentTarget(it) => {
                let part = |property: &'e AssignmentTargetProperty<'a>| match property {
                    AssignmentTargetProperty::AssignmentTargetPropertyIdentifier(it) => {
                        let key = Key::Named(it.binding.name.as_str().into(), it.span.start);
                        (key, Part(Target::Variable(self.variable(&it.binding)), it.init.as_ref()))
                    }
                    AssignmentTargetProperty::AssignmentTargetPropertyProperty(it) => {
                        (key_of(&it.name, it.computed), self.assignment_part(&it.binding))
                    }
                };
                let parts = it.properties.iter().map(part).collect();
                self.object_pattern(
                    parts,
                    it.rest.as_ref().map(|rest| self.assignment_target(&rest.target)),
                    value,
                    it.span,
                );
            }
            AssignmentTargetPattern::ArrayAssignmentTarget(it) => {
                let parts =
                    it.elements.iter().map(|element| element.as_ref().map(|it| self.assignment_part(it))).collect();
                self.array_pattern(
                    parts,
                    it.rest.as_ref().map(|rest| self.assignment_target(&rest.target)),
                    value,
                    it.span,
                );
            }
        }
    }

    fn object_pattern(
        &mut self,
        parts: Vec<(Key<'e, 'a>, Part<'e, 'a>)>,
        rest: Option<Target<'e, 'a>>,
        source: Reg,
        span: ast::Span,
    ) {
        let mark = self.mark();
        let source = self.stable(source, span);
        let before = &self.analysis.source[..span.start as usize];
        let is_nested = self.destructured.is_none() && before.trim_end().ends_with([':', '[']);
        let described = self
            .destructured
            .take()
            .and_then(|value| describe_operand(self.analysis.source, Self::operand_position(value)));
        self.code.position =
            if let Some((Key::Named(_, position), _)) = parts.first() { *position } else { span.start };
        self.only_if(source, Test::Nullish, true, |this| {
            let described = described.as_deref().unwrap_or_default();
            let what = match parts.first() {
                Some((Key::Named(name, _), _)) if is_nested => format!("(reading '{}')", name.text),
                Some((Key::Named(name, _), _)) => format!("property '{}' of '{described}", name.text),
                _ => format!("'{described}"),
            };
            let what = this.string(&what, None);
            this.throw_made(Routine::NewDestructuringError, &[source, what]);
        });
        let taken = rest.map(|_| self.empty_array());
        for (key, part) in parts {
            let mark = self.mark();
            let (place, key) = match key {
                Key::Named(name, position) => {
                    (self.named_place(source, &name, position), taken.map(|_| self.text(&name, None)))
                }
                Key::Computed(computed) => {
                    let key = self.key(computed, true, None);
                    (Place::Keyed { object: source, key, position: computed.span().start }, Some(key))
                }
            };
            if let Some((taken, key)) = taken.zip(key) {
                self.perform(Routine::ArrayAppend, &[taken, key]);
            }
            self.assign_part(part, |this, value| _ = this.load(place, this.mark(), Some(value)));
            self.release(mark);
        }
        if let Some((rest, taken)) = rest.zip(taken) {
            self.assign_part(Part(rest, None), |this, value| {
                _ = this.runtime(Routine::RestProperties, &[source, taken], Some(value))
            });
        }
        self.release(mark);
    }

    fn empty_array(&mut self) -> Reg {
        self.produce(self.mark(), None, |dst| Op::NewArray { dst, values: Arguments::NONE })
    }

    fn array_pattern(
        &mut self,
        parts: Vec<Option<Part<'e, 'a>>>,
        rest: Option<Target<'e, 'a>>,
        src: Reg,
        span: ast::Span,
    ) {
        let (mark, iterator, next) = (self.mark(), self.temporary(), self.temporary());
        let position = self.destructured.take().map_or(span.start, Self::operand_position);
        self.emit_at(position, Op::IteratorOpen { iterator: Out(iterator), next: Out(next), src });
        let step = |value: Reg, done: Label| Op::IteratorStep { dst: Out(value), iterator, next: InOut(next), done };
        if rest.is_none() && parts.len() <= 16 && parts.iter().flatten().all(|part| self.is_quiet(*part)) {
            self.quiet_array_pattern(&parts, iterator, next);
            return self.release(mark);
        }
        // A step that throws leaves the iterator done.
        let done = self.boolean(false, None);
        let open = OpenIterator { iterator, next, is_async: false, done: Some(done) };
        self.with_iterator(open, |this| {
            let fetch = |this: &mut Self, value: Reg| {
                let finished = this.code.label();
                this.copy(value, Reg::UNDEFINED);
                this.jump_if(done, Test::True, true, finished);
                this.boolean(true, Some(done));
                this.emit(step(value, finished));
                this.boolean(false, Some(done));
                this.code.bind(finished);
            };
            for part in parts {
                match part {
                    Some(part) => this.assign_part(part, fetch),
                    None => this.scoped(|this| {
                        let ignored = this.temporary();
                        fetch(this, ignored);
                    }),
                }
            }
            let Some(rest) = rest else { return };
            this.assign_part(Part(rest, None), |this, array| {
                let (value, finished) = (this.temporary(), this.code.label());
                this.emit(Op::NewArray { dst: Out(array), values: Arguments::NONE });
                this.jump_if(done, Test::True, true, finished);
                this.boolean(true, Some(done));
                let head = this.code.loop_head();
                this.emit(step(value, finished));
                this.perform(Routine::ArrayAppend, &[array, value]);
                this.emit(Op::JumpBack { to: head });
                this.code.bind(finished);
            });
        });
        self.close_iterator(open);
        self.release(mark);
    }

    /// Whether assigning to the part can neither throw nor be seen by the iterator.
    fn is_quiet(&self, Part(target, default): Part<'e, 'a>) -> bool {
        let Target::Variable(variable) = target else { return false };
        let is_unseen = variable.reference.access == crate::scopes::Access::Initialize
            && self.local(variable).is_some_and(|(_, binding)| !binding.used_early);
        default.is_none() && is_unseen
    }

    /// `const [a, b] = pair` needs no handler and no flag.
    fn quiet_array_pattern(&mut self, parts: &[Option<Part<'e, 'a>>], iterator: Reg, next: Reg) {
        let (mut steps, end) = (Vec::new(), self.code.label());
        for part in parts {
            let (value, done) = (self.target(part.and_then(|part| self.fresh_target(part.0))), self.code.label());
            self.emit(Op::IteratorStep { dst: Out(value), iterator, next: InOut(next), done });
            steps.push((value, done));
        }
        self.emit(Op::IteratorClose { quiet: false, iterator, next });
        self.jump(end);
        for (index, &(_, done)) in steps.iter().enumerate() {
            self.code.bind(done);
            steps.get(index + 1).inspect(|following| self.copy(following.0, Reg::UNDEFINED));
        }
        self.code.bind(end);
        for (part, (value, _)) in parts.iter().zip(steps) {
            part.inspect(|part| self.assign_value(part.0, value));
        }
    }
}
