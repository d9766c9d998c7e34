//! The front end's stages as text, for `--print-tokens`, `--print-ast` and `--print-scopes`.

use std::fmt::Write;

use oxc_allocator::Allocator;
use oxc_ast::AstKind;
use oxc_ast_visit::Visit;
use oxc_parser::config::TokensParserConfig;
use oxc_span::GetSpan;

use crate::scopes::{Analysis, Storage};
use crate::{Goal, SyntaxError, nesting, parse};

/// Deeper lines are indented no further, so that the output is linear in the source.
const MAX_INDENT: usize = 80;

/// One line a token: its offsets, its kind and its text.
pub fn describe_tokens(text: &str, goal: &Goal) -> Result<String, SyntaxError> {
    nesting::with_stack_for(text, || {
        let arena = Allocator::new();
        let parsed = parse::checked(parse::parser(&arena, text, goal).with_config(TokensParserConfig))?;
        let mut out = String::new();
        for token in &parsed.tokens {
            let (span, kind) = (token.span(), token.kind());
            let _ = writeln!(out, "{}..{} {kind:?} {:?}", span.start, span.end, span.source_text(text));
        }
        Ok(out)
    })?
}

/// One line a node, indented below its parent.
pub fn describe_ast(text: &str, goal: &Goal) -> Result<String, SyntaxError> {
    nesting::with_stack_for(text, || {
        let arena = Allocator::new();
        let parsed = parse::checked(parse::parser(&arena, text, goal))?;
        let mut printer = TreePrinter::default();
        printer.visit_program(&parsed.program);
        Ok(printer.out)
    })?
}

#[derive(Default)]
struct TreePrinter {
    out: String,
    depth: usize,
}

impl<'a> Visit<'a> for TreePrinter {
    fn enter_node(&mut self, node: AstKind<'a>) {
        let (indent, span) = (MAX_INDENT.min(2 * self.depth), node.span());
        let _ = writeln!(self.out, "{:indent$}{} {}..{}", "", node.debug_name(), span.start, span.end);
        self.depth += 1;
    }

    fn leave_node(&mut self, _: AstKind<'a>) {
        self.depth -= 1;
    }

    fn visit_expression(&mut self, expression: &oxc_ast::ast::Expression<'a>) {
        nesting::with_room(|| oxc_ast_visit::walk::walk_expression(self, expression));
    }
}

pub fn describe_scopes(analysis: &Analysis<'_>) -> String {
    let mut out = String::new();
    let mut indents: Vec<usize> = Vec::new();
    for (id, scope) in analysis.scopes.iter().enumerate() {
        let indent = scope.parent.map_or(0, |parent| MAX_INDENT.min(indents[parent as usize] + 2));
        indents.push(indent);
        let _ = write!(out, "{:indent$}{}", "", format!("{:?}", scope.kind).to_lowercase());
        if let Some(function) = analysis.functions.get(scope.function as usize).filter(|f| f.scope == id as u32) {
            let _ = write!(out, " f{} {:?}", scope.function, function.name.text);
        }
        if scope.cell == Some(id as u32) {
            let _ = write!(out, ", {} slots on the heap", scope.slot_count);
        }
        out.push('\n');
        for binding in scope.bindings.iter().map(|&binding| analysis.binding(binding)) {
            let place = match binding.storage {
                Storage::Register => "register".to_string(),
                Storage::Slot(slot) => format!("slot {slot}"),
                Storage::Global => "global".to_string(),
                Storage::Caller => "the caller's variables".to_string(),
            };
            let kind = format!("{:?}", binding.kind).to_lowercase();
            let reassigned = if binding.reassigned { ", reassigned" } else { "" };
            let _ = writeln!(out, "{:indent$}  - {} ({kind}): {place}{reassigned}", "", binding.name);
        }
    }
    out
}
