//! Things that can be read and written: variables and properties, with their object and key already evaluated.

use oxc_ast::ast::{self, AssignmentOperator, Expression, MemberExpression, SimpleAssignmentTarget, Span};
use oxc_span::GetSpan;
use thermos_bytecode::{Atom, Op, Out, Reg, Routine, Test};

use super::variables::Variable;
use super::{Destination, Emitter};
use crate::scopes::{BindingId, BindingKind};
use crate::text::{Text, next_token};

#[derive(Clone, Copy)]
pub enum Place<'e, 'a> {
    Variable(Variable<'e, 'a>),
    /// A variable that `object` may have, unless that is undefined.
    Dynamic {
        variable: Variable<'e, 'a>,
        object: Reg,
        this: Reg,
    },
    Named {
        object: Reg,
        name: Atom,
        is_length: bool,
        position: u32,
    },
    Keyed {
        object: Reg,
        key: Reg,
        position: u32,
    },
    /// A private method or accessor. `name` is the binding with its brand.
    Branded {
        object: Reg,
        name: BindingId,
        position: u32,
    },
    Super {
        base: Reg,
        key: Reg,
        this: Reg,
    },
}

impl Place<'_, '_> {
    /// The receiver if the place is called.
    pub fn this(self) -> Reg {
        match self {
            Place::Variable(_) => Reg::UNDEFINED,
            Place::Dynamic { this, .. } | Place::Super { this, .. } => this,
            Place::Named { object, .. } | Place::Keyed { object, .. } | Place::Branded { object, .. } => object,
        }
    }
}

/// Whether the value is sure to be a primitive, whose conversion to a key runs no user code.
fn is_primitive(expression: &Expression<'_>) -> bool {
    use Expression::{
        BinaryExpression, NumericLiteral, StringLiteral, TemplateLiteral, UnaryExpression, UpdateExpression,
    };
    matches!(
        expression,
        NumericLiteral(_)
            | StringLiteral(_)
            | TemplateLiteral(_)
            | BinaryExpression(_)
            | UnaryExpression(_)
            | UpdateExpression(_)
    )
}

impl<'e, 'a> Emitter<'e, 'a> {
    pub(super) fn variable_place(&mut self, variable: Variable<'e, 'a>) -> Place<'e, 'a> {
        if self.hiding_scopes(variable).next().is_none() {
            return Place::Variable(variable);
        }
        let (object, this) = self.find_binding_object(variable);
        Place::Dynamic { variable, object, this }
    }

    /// The place stays the same while the code up to `end` runs.
    pub(super) fn target_place(&mut self, target: &'e SimpleAssignmentTarget<'a>, end: u32) -> Place<'e, 'a> {
        if let Some(call) = crate::call_targets::marked_target(target) {
            self.effect(call);
            self.throw_new(Routine::NewReferenceError, "Invalid left-hand side in assignment");
        }
        match target {
            SimpleAssignmentTarget::AssignmentTargetIdentifier(name) => self.variable_place(self.variable(name)),
            _ => self.member_place(target.to_member_expression(), end),
        }
    }

    pub(super) fn named_place(&mut self, object: Reg, name: &Text<'_>, position: u32) -> Place<'e, 'a> {
        match name.as_index() {
            Some(index) => Place::Keyed { object, key: self.number(f64::from(index), None), position },
            None => Place::Named { object, name: name.intern(self.names), is_length: name.text == "length", position },
        }
    }

    pub(super) fn member_place(&mut self, member: &'e MemberExpression<'a>, end: u32) -> Place<'e, 'a> {
        if member.object().is_super() {
            return self.super_place(member);
        }
        let object = self.value_until(member.object(), end);
        if let (true, Some(exit)) = (member.optional(), self.chain_exit) {
            self.jump_if(object, Test::Nullish, true, exit);
        }
        match member {
            MemberExpression::StaticMemberExpression(it) => {
                let (name, is_length) = (self.atom(&it.property.name), it.property.name == "length");
                Place::Named { object, name, is_length, position: it.property.span.start }
            }
            MemberExpression::ComputedMemberExpression(it) => {
                let position = it.object.span().end;
                match Text::of_expression(&it.expression) {
                    Some(name) => self.named_place(object, &name, position),
                    None => Place::Keyed { object, key: self.value_until(&it.expression, end), position },
                }
            }
            MemberExpression::PrivateFieldExpression(it) => {
                let (name, position) = (self.private_binding(&it.field), it.field.span.start);
                match self.analysis.binding(name).kind {
                    BindingKind::PrivateField => {
                        Place::Keyed { object, key: self.load_unchecked(name, None), position }
                    }
                    _ => Place::Branded { object, name, position },
                }
            }
        }
    }

    pub(super) fn private_binding(&self, identifier: &ast::PrivateIdentifier<'a>) -> BindingId {
        self.analysis.reference(&identifier.node_id).binding.unwrap_or_default()
    }

    fn super_place(&mut self, member: &'e MemberExpression<'a>) -> Place<'e, 'a> {
        let (base, key, this) = (self.temporary(), self.temporary(), self.temporary());
        self.scoped(|emitter| {
            let receiver = emitter.this(member.span().start, Some(this));
            emitter.copy(this, receiver);
            match member {
                MemberExpression::ComputedMemberExpression(it) => emitter.value_to(&it.expression, key),
                _ => _ = emitter.string(member.static_property_name().unwrap_or_default(), Some(key)),
            }
            let home = emitter.load_unchecked(emitter.receiver.home.unwrap_or_default(), Some(base));
            emitter.code.position = member.span().start;
            emitter.runtime(Routine::PrototypeOf, &[home], Some(base));
        });
        Place::Super { base, key, this }
    }

    /// A place that is read and then written converts its key only once.
    fn updated_place(&mut self, target: &'e SimpleAssignmentTarget<'a>, end: u32) -> Place<'e, 'a> {
        let (mark, mut place) = (self.mark(), self.target_place(target, end));
        if let SimpleAssignmentTarget::ComputedMemberExpression(member) = target
            && let Place::Keyed { object, key, .. } | Place::Super { base: object, key, .. } = &mut place
            && !is_primitive(&member.expression)
        {
            if key.index() < mark {
                *key = self.copy_to_temporary(*key);
            }
            let (object, key) = (*object, *key);
            self.only_if(key, Test::Object, true, |this| _ = this.runtime(Routine::ToKeyOf, &[object, key], Some(key)));
        }
        place
    }

    /// Frees the registers taken since `mark` if one instruction does the read.
    pub(super) fn load(&mut self, place: Place<'e, 'a>, mark: usize, dst: Destination) -> Reg {
        match place {
            Place::Variable(variable) => self.load_variable(variable, false, dst),
            Place::Dynamic { variable, object, .. } => self.load_dynamic(variable, object, false),
            Place::Named { object, name, is_length, position } => {
                self.code.position = position;
                self.produce(mark, dst, |dst| {
                    if is_length { Op::GetLength { dst, object } } else { Op::GetNamed { dst, object, name } }
                })
            }
            Place::Keyed { object, key, position } => {
                self.code.position = position;
                self.produce(mark, dst, |dst| Op::GetKeyed { dst, object, key })
            }
            Place::Branded { object, name, position } => {
                self.check_brand(object, name, position);
                if self.analysis.binding(name).kind == BindingKind::PrivateMethod {
                    return self.load_unchecked(name + 1, dst);
                }
                self.call_accessor(object, name, None, dst)
            }
            Place::Super { base, key, this } => self.runtime(Routine::GetSuper, &[base, key, this], dst),
        }
    }

    pub(super) fn load_dynamic(&mut self, variable: Variable<'e, 'a>, object: Reg, or_undefined: bool) -> Reg {
        let result = self.temporary();
        self.dynamically(
            object,
            |this| {
                let arguments = [object, this.string(variable.name, None), this.boolean(this.strict, None)];
                this.runtime(Routine::GetBinding, &arguments, Some(result));
            },
            |this| {
                let value = this.load_variable(variable, or_undefined, Some(result));
                this.copy(result, value);
            },
        );
        result
    }

    fn check_brand(&mut self, object: Reg, name: BindingId, position: u32) {
        let key = self.scoped(|this| this.load_unchecked(name, None));
        self.emit_at(position, Op::GetKeyed { dst: Out(key), object, key });
    }

    /// Calls a private getter, or with a value the setter.
    fn call_accessor(&mut self, object: Reg, name: BindingId, value: Option<Reg>, dst: Destination) -> Reg {
        let (mark, half) = (self.mark(), if value.is_some() { "setter" } else { "getter" });
        let callee = self.load_unchecked(name + 1 + u32::from(value.is_some()), None);
        let message = format!("'{}' was defined without a {half}", self.analysis.binding(name).name);
        self.only_if(callee, Test::Undefined, true, |this| this.throw_new(Routine::NewTypeError, &message));
        let arguments = self.list(value.as_slice());
        self.produce(mark, dst, |dst| Op::Call { dst, callee, this: object, arguments })
    }

    /// A stack trace shows the current position.
    pub(super) fn store(&mut self, place: Place<'e, 'a>, src: Reg) {
        let (strict, mark) = (self.strict, self.mark());
        match place {
            Place::Variable(variable) => self.store_variable(variable, src),
            Place::Dynamic { variable, object, .. } => self.dynamically(
                object,
                |this| {
                    let arguments = [object, this.string(variable.name, None), src, this.boolean(strict, None)];
                    this.perform(Routine::SetBinding, &arguments);
                },
                |this| this.store_variable(variable, src),
            ),
            Place::Named { object, name, .. } => self.emit(Op::SetNamed { strict, object, src, name }),
            Place::Keyed { object, key, .. } => self.emit(Op::SetKeyed { strict, object, key, src }),
            Place::Branded { object, name, position } => {
                self.check_brand(object, name, position);
                let binding = self.analysis.binding(name);
                if binding.kind == BindingKind::PrivateMethod {
                    self.throw_new(
                        Routine::NewTypeError,
                        &format!("Private method '{}' is not writable", binding.name),
                    );
                } else {
                    self.call_accessor(object, name, Some(src), None);
                }
            }
            Place::Super { base, key, this } => {
                let strict = self.boolean(strict, None);
                self.perform(Routine::SetSuper, &[base, key, this, src, strict]);
            }
        }
        self.release(mark);
    }

    /// The register of the variable, if a value can be computed straight into it.
    pub(super) fn direct_register(&self, place: Place<'e, 'a>) -> Option<Reg> {
        if let Place::Variable(variable) = place { self.writable_register(variable) } else { None }
    }

    /// Where to compute a value that is then stored in `place` and given to `dst`.
    fn staging(&self, place: Place<'e, 'a>, dst: Destination) -> Destination {
        self.direct_register(place).or(dst.filter(|&dst| self.variable_in(dst).is_none()))
    }

    pub(super) fn assignment(&mut self, it: &'e ast::AssignmentExpression<'a>, dst: Destination) -> Reg {
        let Some(target) = it.left.as_simple_assignment_target() else {
            let value = self.value(&it.right);
            let value = self.stable(value, it.left.span());
            self.destructured = Some(&it.right);
            self.assign_pattern(it.left.to_assignment_target_pattern(), value);
            return value;
        };
        let place = match it.operator {
            AssignmentOperator::Assign => self.target_place(target, it.span.end),
            _ => self.updated_place(target, it.span.end),
        };
        let (staging, position) = (self.staging(place, dst), next_token(self.analysis.source, target.span().end));
        if let Some(operator) = it.operator.to_logical_operator() {
            let (result, done) = (self.target(staging), self.code.label());
            let old = self.load(place, self.mark(), Some(result));
            self.copy(result, old);
            self.short_circuit(operator, result, done);
            self.value_to(&it.right, result);
            self.code.position = position;
            self.store(place, result);
            self.code.bind(done);
            return result;
        }
        let value = match it.operator.to_binary_operator() {
            Some(operator) => {
                let mark = self.mark();
                let old = self.load(place, mark, None);
                self.binary_step(operator, old, &it.right, position, mark, staging)
            }
            None => match place {
                Place::Variable(variable) if self.strict && variable.reference.binding.is_none() => {
                    self.value_for_global(variable, &it.right, staging)
                }
                _ => self.evaluate(&it.right, staging),
            },
        };
        self.code.position = position;
        self.store(place, value);
        value
    }

    /// Strict code may not assign to a global that came to be only while the value was computed.
    fn value_for_global(&mut self, variable: Variable<'e, 'a>, value: &'e Expression<'a>, dst: Destination) -> Reg {
        let name = self.string(variable.name, None);
        let (existed, value) = (self.runtime(Routine::HasGlobal, &[name], Some(name)), self.evaluate(value, dst));
        self.code.position = variable.position;
        let message = format!("{} is not defined", variable.name);
        self.only_if(existed, Test::True, false, |this| this.throw_new(Routine::NewReferenceError, &message));
        value
    }

    /// `is_used` says whether the value matters.
    pub(super) fn update(&mut self, it: &'e ast::UpdateExpression<'a>, is_used: bool, dst: Destination) -> Reg {
        let by = if it.operator == ast::UpdateOperator::Increment { 1 } else { -1 };
        let old = (is_used && !it.prefix).then(|| self.scratch(dst));
        let place = self.updated_place(&it.argument, it.span.end);
        let mark = self.mark();
        let mut src = self.load(place, mark, None);
        self.code.position = it.span.start;
        if let Some(old) = old {
            self.emit(Op::ToNumeric { dst: Out(old), src });
            src = old;
        }
        let staging = self.staging(place, dst.filter(|_| old.is_none()));
        let new = self.produce(mark, staging, |dst| Op::Increment { dst, src, by });
        self.store(place, new);
        old.unwrap_or(new)
    }

    pub(super) fn delete(&mut self, operand: &'e Expression<'a>, span: Span, dst: Destination) -> Reg {
        match operand.without_parentheses() {
            Expression::Identifier(name) => self.delete_variable(self.variable(name)),
            Expression::ChainExpression(chain) if chain.expression.is_member_expression() => {
                let result = self.temporary();
                let delete =
                    |this: &mut Self| this.delete_member(chain.expression.to_member_expression(), span, Some(result));
                self.chain(|this| _ = delete(this), |this| _ = this.boolean(true, Some(result)));
                result
            }
            other if other.is_member_expression() => self.delete_member(other.to_member_expression(), span, dst),
            other => {
                self.effect(other);
                self.boolean(true, dst)
            }
        }
    }

    fn delete_member(&mut self, member: &'e MemberExpression<'a>, span: Span, dst: Destination) -> Reg {
        let arguments = match self.member_place(member, span.end) {
            Place::Named { object, name, .. } => {
                [object, self.produce(self.mark(), None, |dst| Op::LoadString { dst, text: name })]
            }
            Place::Keyed { object, key, .. } => [object, key],
            _ => {
                self.throw_new(Routine::NewReferenceError, "Unsupported reference to 'super'");
                return self.target(dst);
            }
        };
        self.code.position = span.start;
        self.runtime(if self.strict { Routine::DeleteStrict } else { Routine::Delete }, &arguments, dst)
    }

    fn delete_variable(&mut self, variable: Variable<'e, 'a>) -> Reg {
        let (name, place) = (self.string(variable.name, None), self.variable_place(variable));
        let delete_static = |this: &mut Self| match this.local(variable) {
            Some(_) => _ = this.boolean(false, Some(name)),
            None => _ = this.runtime(Routine::DeleteGlobal, &[name], Some(name)),
        };
        match place {
            Place::Dynamic { object, .. } => {
                self.dynamically(
                    object,
                    |this| _ = this.runtime(Routine::Delete, &[object, name], Some(name)),
                    delete_static,
                );
            }
            _ => delete_static(self),
        }
        name
    }
}
