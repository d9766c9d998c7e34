//! The names that a CommonJS source seems to export, by the patterns that Node's lexer knows.

use std::collections::BTreeSet;
use std::rc::Rc;

use oxc_allocator::Allocator;
use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_span::SourceType;
use thermos_vm::frontend::{with_room, with_stack_for};
use thermos_vm::{Source, Vm};

use super::{Content, RequestKind, load_file, resolve};

#[derive(Default)]
struct Scan {
    names: BTreeSet<String>,
    /// The specifiers of modules whose exports are passed on.
    reexports: Vec<String>,
    /// Variables that hold what a `require` gave.
    required: Vec<(String, String)>,
}

fn is_exports(expression: &Expression) -> bool {
    expression.is_specific_id("exports") || expression.is_specific_member_access("module", "exports")
}

fn required(expression: &Expression) -> Option<String> {
    let Expression::CallExpression(call) = expression else { return None };
    match call.arguments.first()? {
        Argument::StringLiteral(specifier) if call.callee.is_specific_id("require") => {
            Some(specifier.value.to_string())
        }
        argument => {
            required(argument.as_expression()?).filter(|_| call.callee.is_specific_id("_interopRequireWildcard"))
        }
    }
}

impl<'a> Visit<'a> for Scan {
    fn visit_expression(&mut self, expression: &Expression<'a>) {
        with_room(|| walk::walk_expression(self, expression));
    }

    fn visit_assignment_expression(&mut self, assignment: &AssignmentExpression<'a>) {
        if let Some(target) = assignment.left.as_member_expression() {
            if is_exports(target.object()) {
                self.names.extend(target.static_property_name().map(String::from));
            } else if target.is_specific_member_access("module", "exports") {
                self.reexports.extend(required(&assignment.right));
                if let Expression::ObjectExpression(object) = &assignment.right {
                    for property in &object.properties {
                        match property {
                            ObjectPropertyKind::ObjectProperty(property) => {
                                self.names.extend(property.key.static_name().map(String::from))
                            }
                            ObjectPropertyKind::SpreadProperty(spread) => {
                                self.reexports.extend(required(&spread.argument))
                            }
                        }
                    }
                }
            }
        }
        walk::walk_assignment_expression(self, assignment);
    }

    fn visit_variable_declarator(&mut self, declarator: &VariableDeclarator<'a>) {
        let name = declarator.id.get_identifier_name().map(|name| name.to_string());
        self.required.extend(name.zip(declarator.init.as_ref().and_then(required)));
        walk::walk_variable_declarator(self, declarator);
    }

    fn visit_call_expression(&mut self, call: &CallExpression<'a>) {
        let argument = |index: usize| call.arguments.get(index).and_then(Argument::as_expression);
        match (argument(0), argument(1)) {
            (Some(target), Some(Expression::StringLiteral(name)))
                if is_exports(target) && call.callee.is_specific_member_access("Object", "defineProperty") =>
            {
                self.names.insert(name.value.to_string());
            }
            (Some(first), _) if matches!(call.callee_name(), Some("__exportStar" | "__export")) => {
                self.reexports.extend(required(first))
            }
            _ => {}
        }
        // Babel writes `export *` as `Object.keys(_x).forEach(...)`.
        if let Some(member) =
            call.callee.as_member_expression().filter(|member| member.static_property_name() == Some("forEach"))
            && let Expression::CallExpression(keys) = member.object()
            && keys.callee.is_specific_member_access("Object", "keys")
            && let Some(Argument::Identifier(variable)) = keys.arguments.first()
        {
            self.reexports.extend(
                self.required.iter().find(|known| known.0 == variable.name.as_str()).map(|known| known.1.clone()),
            );
        }
        walk::walk_call_expression(self, call);
    }
}

pub(super) fn of(vm: &mut Vm, source: &Rc<Source>) -> impl Iterator<Item = String> + use<> {
    let (mut scan, mut waiting, mut seen) = (Scan::default(), vec![source.clone()], BTreeSet::new());
    while let Some(source) = waiting.pop() {
        let (allocator, text) = (Allocator::default(), vm.source_text(&source));
        // The source has been parsed before, so it is not nested too deeply.
        _ = with_stack_for(&text, || {
            scan.visit_program(&oxc_parser::Parser::new(&allocator, &text, SourceType::cjs()).parse().program)
        });
        for specifier in std::mem::take(&mut scan.reexports) {
            let found = resolve::find(vm, crate::path::dirname(&source.name), &specifier, RequestKind::Require).ok();
            // A module that does not load fails again when it is required.
            let content = found.filter(|found| seen.insert(found.path.clone())).map(|found| load_file(vm, &found));
            if let Some(Ok(Content::Code(source))) = content.map(|content| content.map_err(|pending| vm.catch(pending)))
            {
                waiting.push(source);
            }
        }
    }
    scan.names.into_iter()
}
