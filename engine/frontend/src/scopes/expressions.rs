//! The pass over expressions. oxc's visitor walks the nodes that have no rules of their own.

use oxc_ast::ast::{self, AssignmentOperator, AssignmentTarget, Expression, IdentifierReference, ObjectPropertyKind};
use oxc_ast::ast::{PropertyKind, SimpleAssignmentTarget, UnaryOperator};
use oxc_ast_visit::{VisitJs, walk_js};
use oxc_span::GetSpan;
use smallvec::SmallVec;

use super::builder::{ARGUMENTS, Builder, NAMELESS};
use super::functions::{Role, Special};
use super::{Access, BindingKind, Owner, ScopeKind, set_number};
use crate::call_targets::marked_target;
use crate::text::Text;
use crate::{RequestKind, RequestedModule};

fn is_arguments(expression: &Expression<'_>) -> bool {
    matches!(expression, Expression::Identifier(name) if name.name == "arguments")
}

impl<'a> Builder<'a> {
    /// Visits a value that, if it is an anonymous function, takes this name.
    pub fn named_value(&mut self, value: &Expression<'a>, name: Text<'a>) {
        if value.is_anonymous_function_definition() {
            self.naming = (name, Owner::None);
        }
        self.visit_expression(value);
    }

    pub fn awaits(&mut self, position: u32) {
        if self.at.in_parameters || self.at.in_static_block {
            self.fail(position, "await is not allowed here");
        }
        self.out.functions[self.at.function as usize].awaits = true;
    }

    pub fn use_name(&mut self, identifier: &IdentifierReference<'a>, access: Access) {
        if self.use_without_escape(identifier, access) == ARGUMENTS {
            let runs_once = !self.at.in_loop && self.out.function(self.at.function).owns_receiver;
            self.arguments_escape(if runs_once { identifier.span.start } else { 0 });
        }
    }

    #[inline]
    fn use_without_escape(&mut self, identifier: &IdentifierReference<'a>, access: Access) -> u32 {
        let position = identifier.span.start;
        let name = self.identifier(identifier.name, position, access != Access::Read);
        if name == ARGUMENTS && self.receiver().in_initializer {
            self.fail(position, "'arguments' is not allowed in class field initializer or static initialization block");
        }
        set_number(&identifier.node_id, self.refer(name, position, access));
        name
    }

    fn read_arguments(&mut self, object: &Expression<'a>) {
        if let Expression::Identifier(identifier) = object {
            self.use_without_escape(identifier, Access::Read);
        }
    }

    fn request(&mut self, specifier: &Expression<'a>, kind: RequestKind) {
        if let Some(text) = Text::of_expression(specifier) {
            let offset = specifier.span().start;
            self.out.requested.push(RequestedModule { specifier: text.text.into_owned(), kind, offset });
        }
    }

    /// Goes down the left side of `a + b + c` or `a || b || c` in a loop, as the emitter does.
    fn chain<'e>(
        &mut self,
        mut left: &'e Expression<'a>,
        split: impl Fn(&'e Expression<'a>) -> Option<[&'e Expression<'a>; 2]>,
    ) {
        let mut rights: SmallVec<[&Expression<'a>; 8]> = SmallVec::new();
        while let Some([next, right]) = split(left) {
            rights.push(right);
            left = next;
        }
        self.visit_expression(left);
        rights.iter().rev().for_each(|right| self.visit_expression(right));
    }

    fn expression(&mut self, expression: &Expression<'a>) {
        match expression {
            Expression::BinaryExpression(it) if !it.operator.is_equality() => {
                self.chain(expression, |next| match next {
                    Expression::BinaryExpression(it) if !it.operator.is_equality() => Some([&it.left, &it.right]),
                    _ => None,
                })
            }
            Expression::LogicalExpression(first) => self.chain(expression, |next| match next {
                Expression::LogicalExpression(it) if it.operator == first.operator => Some([&it.left, &it.right]),
                _ => None,
            }),
            Expression::StaticMemberExpression(it)
                if is_arguments(&it.object) && it.property.name == "length" && it.span != self.acted_on =>
            {
                self.read_arguments(&it.object);
            }
            Expression::ComputedMemberExpression(it) if is_arguments(&it.object) && it.span != self.acted_on => {
                self.receiver().reads_elements = true;
                self.read_arguments(&it.object);
                self.visit_expression(&it.expression);
            }
            Expression::FunctionExpression(it) => _ = self.function(it, Role::Expression),
            Expression::ArrowFunctionExpression(it) => self.arrow(it),
            Expression::ClassExpression(it) => self.class(it),
            _ => walk_js::walk_expression(self, expression),
        }
    }

    /// The left side of `=`, or of `for`-`in` or `for`-`of`.
    pub fn whole_target(&mut self, target: &AssignmentTarget<'a>) {
        match target.as_simple_assignment_target() {
            Some(target) => self.target(target, Access::Write, true),
            None => self.visit_assignment_target(target),
        }
    }

    fn target(&mut self, target: &SimpleAssignmentTarget<'a>, access: Access, may_be_call: bool) {
        let is_call = |it: &Expression<'a>| it.is_call_expression() && !it.is_super_call_expression();
        if marked_target(target).is_some_and(|marked| self.at.strict || !may_be_call || !is_call(marked)) {
            self.fail(target.span().start, "Invalid left-hand side in assignment");
        }
        match target {
            SimpleAssignmentTarget::AssignmentTargetIdentifier(name) => self.use_name(name, access),
            _ => walk_js::walk_simple_assignment_target(self, target),
        }
    }

    fn count_this_property(&mut self, name: ast::Ident<'a>) {
        let (name, function) = (self.name_id(name), self.at.function);
        if std::mem::replace(&mut self.names[name as usize].assigned_by, function) != function {
            let count = &mut self.out.functions[function as usize].this_property_count;
            *count = count.saturating_add(1);
        }
    }

    /// `start` is where the assignment starts: a name in parentheses names no function.
    fn assigned_value(&mut self, target: &AssignmentTarget<'a>, start: u32, value: &Expression<'a>) {
        match target {
            AssignmentTarget::AssignmentTargetIdentifier(name) if name.span.start == start => {
                return self.named_value(value, name.name.as_str().into());
            }
            AssignmentTarget::StaticMemberExpression(member) => {
                if matches!(member.object, Expression::ThisExpression(_)) {
                    self.count_this_property(member.property.name);
                }
                if value.is_function() {
                    self.naming = (Text::default(), Owner::Member(self.alloc(member)));
                }
            }
            _ => {}
        }
        self.visit_expression(value);
    }
}

impl<'a> VisitJs<'a> for Builder<'a> {
    fn visit_expression(&mut self, expression: &Expression<'a>) {
        match expression {
            Expression::Identifier(name) => self.use_name(name, Access::Read),
            _ => self.nested(|| expression.span().start, |this| this.expression(expression)),
        }
    }

    fn visit_this_expression(&mut self, _: &ast::ThisExpression) {
        self.use_special(Special::This);
    }

    fn visit_new_target(&mut self, it: &ast::NewTarget) {
        if !self.receiver().in_function {
            return self.fail(it.span.start, "new.target expression is not allowed here");
        }
        self.use_special(Special::NewTarget);
    }

    fn visit_super(&mut self, it: &ast::Super) {
        let Some(home) = self.receiver().home else {
            return self.fail(it.span.start, "'super' keyword unexpected here");
        };
        self.touch(home);
        self.use_special(Special::This);
    }

    fn visit_import_meta(&mut self, it: &ast::ImportMeta) {
        if !self.is_module {
            self.fail(it.span.start, "Cannot use 'import.meta' outside a module");
        }
    }

    fn visit_import_expression(&mut self, it: &ast::ImportExpression<'a>) {
        if it.phase.is_some() {
            self.fail(it.span.start, "import.source and import.defer are not supported");
        }
        self.request(&it.source, RequestKind::DynamicImport);
        walk_js::walk_import_expression(self, it);
    }

    fn visit_call_expression(&mut self, it: &ast::CallExpression<'a>) {
        let callee = it.callee.without_parentheses();
        match callee {
            Expression::Super(keyword) => self.super_call(keyword.span.start),
            Expression::Identifier(name) => {
                self.use_name(name, Access::Read);
                if name.name == "eval" && !it.optional {
                    self.direct_eval();
                } else if let ([specifier], "require") = (&it.arguments[..], name.name.as_str()) {
                    specifier.as_expression().inspect(|specifier| self.request(specifier, RequestKind::Require));
                }
            }
            _ => {
                self.acted_on = callee.span();
                self.visit_expression(&it.callee);
            }
        }
        self.visit_arguments(&it.arguments);
    }

    fn visit_new_expression(&mut self, it: &ast::NewExpression<'a>) {
        if it.callee.is_super() {
            self.fail(it.span.start, "'super' keyword unexpected here");
        }
        walk_js::walk_new_expression(self, it);
    }

    fn visit_tagged_template_expression(&mut self, it: &ast::TaggedTemplateExpression<'a>) {
        // Each evaluation of the source makes the site's array of strings once.
        let cache = self.add_binding(self.out.function(0).scope, "template strings", NAMELESS, BindingKind::Hidden);
        self.out.bindings[cache as usize].reassigned = true;
        set_number(&it.node_id, self.capture(cache));
        self.acted_on = it.tag.without_parentheses().span();
        walk_js::walk_tagged_template_expression(self, it);
    }

    fn visit_unary_expression(&mut self, it: &ast::UnaryExpression<'a>) {
        if it.operator == UnaryOperator::Delete {
            let operand = it.argument.without_parentheses();
            let is_private = match operand {
                Expression::ChainExpression(it) => {
                    matches!(it.expression, ast::ChainElement::PrivateFieldExpression(_))
                }
                _ => matches!(operand, Expression::PrivateFieldExpression(_)),
            };
            if is_private {
                self.fail(it.span.start, "Private fields can not be deleted");
            } else if self.at.strict && operand.is_identifier_reference() {
                self.fail(operand.span().start, "Delete of an unqualified identifier in strict mode.");
            }
            self.acted_on = operand.span();
        }
        self.visit_expression(&it.argument);
    }

    fn visit_update_expression(&mut self, it: &ast::UpdateExpression<'a>) {
        self.target(&it.argument, Access::ReadWrite, true);
    }

    fn visit_assignment_expression(&mut self, it: &ast::AssignmentExpression<'a>) {
        match it.left.as_simple_assignment_target() {
            Some(target) if it.operator != AssignmentOperator::Assign => {
                self.target(target, Access::ReadWrite, !it.operator.is_logical())
            }
            _ => self.whole_target(&it.left),
        }
        if it.operator == AssignmentOperator::Assign || it.operator.is_logical() {
            self.assigned_value(&it.left, it.span.start, &it.right);
        } else {
            self.visit_expression(&it.right);
        }
    }

    fn visit_simple_assignment_target(&mut self, it: &SimpleAssignmentTarget<'a>) {
        self.target(it, Access::Write, false);
    }

    fn visit_assignment_target_pattern(&mut self, it: &ast::AssignmentTargetPattern<'a>) {
        self.nested(|| it.span().start, |this| walk_js::walk_assignment_target_pattern(this, it));
    }

    fn visit_assignment_target_with_default(&mut self, it: &ast::AssignmentTargetWithDefault<'a>) {
        self.visit_assignment_target(&it.binding);
        self.assigned_value(&it.binding, it.span.start, &it.init);
    }

    fn visit_assignment_target_property_identifier(&mut self, it: &ast::AssignmentTargetPropertyIdentifier<'a>) {
        self.use_name(&it.binding, Access::Write);
        it.init.iter().for_each(|value| self.named_value(value, it.binding.name.as_str().into()));
    }

    /// An object with methods has a scope, whose first binding is their home object. Its number is that scope, or 0.
    fn visit_object_expression(&mut self, it: &ast::ObjectExpression<'a>) {
        let (mut home, mut has_prototype) = (None, false);
        let is_method = |property: &ast::ObjectProperty<'a>| property.method || property.kind != PropertyKind::Init;
        set_number(&it.node_id, 0);
        if it.properties.iter().any(|property| property.as_property().is_some_and(is_method)) {
            set_number(&it.node_id, self.open_scope(ScopeKind::Block, it.span.start));
            home = Some(self.add_hidden("home object"));
        }
        for property in &it.properties {
            let property = match property {
                ObjectPropertyKind::ObjectProperty(property) => property,
                ObjectPropertyKind::SpreadProperty(spread) => {
                    self.visit_expression(&spread.argument);
                    continue;
                }
            };
            self.visit_property_key(&property.key);
            let name = Text::of_key(&property.key, property.computed).unwrap_or_default();
            match (&property.value, home) {
                (Expression::FunctionExpression(method), Some(home)) if is_method(property) => {
                    self.naming = (accessor_name(name, property.kind), Owner::None);
                    self.function(method, Role::Method { home, start: property.span.start });
                }
                (value, _) if name.text == "__proto__" && !property.shorthand => {
                    if std::mem::replace(&mut has_prototype, true) {
                        self.fail(property.span.start, "Duplicate __proto__ fields are not allowed in object literals");
                    }
                    self.visit_expression(value);
                }
                (value, _) => self.named_value(value, name),
            }
        }
        if home.is_some() {
            self.close_scope();
        }
    }

    fn visit_private_identifier(&mut self, it: &ast::PrivateIdentifier<'a>) {
        let (name, id) = self.private_name(it);
        let reference = self.refer(id, it.span.start, Access::Read);
        set_number(&it.node_id, reference);
        self.private_uses.push((reference, name));
    }

    fn visit_await_expression(&mut self, it: &ast::AwaitExpression<'a>) {
        self.awaits(it.span.start);
        self.visit_expression(&it.argument);
    }

    fn visit_yield_expression(&mut self, it: &ast::YieldExpression<'a>) {
        if self.at.in_parameters {
            self.fail(it.span.start, "Yield expression not allowed in formal parameter");
        }
        walk_js::walk_yield_expression(self, it);
    }

    fn visit_reg_exp_literal(&mut self, it: &ast::RegExpLiteral<'a>) {
        let Some(flags) = crate::text::regexp_flags(it) else {
            return self.fail(it.span.start, "Invalid regular expression flags");
        };
        let units = self.out.pattern_text(it);
        if let Err(error) = thermos_regexp::check(thermos_regexp::Text::Utf16(&units), flags) {
            self.fail(it.span.start, format!("Invalid regular expression: {}: {error}", it.regex));
        }
    }

    fn visit_numeric_literal(&mut self, it: &ast::NumericLiteral<'a>) {
        if self.at.strict && matches!(it.span.source_text(self.out.source).as_bytes(), [b'0', b'0'..=b'9', ..]) {
            self.fail(it.span.start, "Octal literals are not allowed in strict mode.");
        }
    }

    fn visit_string_literal(&mut self, it: &ast::StringLiteral<'a>) {
        if !self.at.strict || it.span.size() as usize == it.value.len() + 2 {
            return;
        }
        let mut rest = it.span.source_text(self.out.source).as_bytes();
        while let Some(backslash) = memchr::memchr(b'\\', rest) {
            if matches!(rest[backslash + 1..], [b'1'..=b'9', ..] | [b'0', b'0'..=b'9', ..]) {
                return self.fail(it.span.start, "Octal escape sequences are not allowed in strict mode.");
            }
            rest = &rest[backslash + 2..];
        }
    }
}

pub fn accessor_name(name: Text<'_>, kind: PropertyKind) -> Text<'_> {
    match kind {
        PropertyKind::Init => name,
        PropertyKind::Get => name.with_prefix("get "),
        PropertyKind::Set => name.with_prefix("set "),
    }
}
