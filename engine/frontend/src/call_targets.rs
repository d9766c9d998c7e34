//! `f() = 1`, `f()++` and `for (f() of a)`, which sloppy code may hold, and which throw only when they run.
//!
//! oxc rejects them. So each such call gets a `.$` after it, the text is parsed again, and the spans are moved back.
//! That leaves a member expression whose name has an empty span.
//!
//! <https://tc39.es/ecma262/#sec-runtime-errors-for-function-call-assignment-targets>

use oxc_allocator::Allocator;
use oxc_ast::ast::{Expression, Program, SimpleAssignmentTarget, Span};
use oxc_ast_visit::{VisitJsMut, walk_js_mut};
use oxc_parser::ParserReturn;

const MARK: &str = ".$";
/// Each costs another parse.
const MAX_CALL_TARGETS: usize = 64;

/// The expression that a target stands for, if it is one of these.
pub fn marked_target<'e, 'a>(target: &'e SimpleAssignmentTarget<'a>) -> Option<&'e Expression<'a>> {
    match target {
        SimpleAssignmentTarget::StaticMemberExpression(it) if it.property.span.is_empty() => Some(&it.object),
        _ => None,
    }
}

/// The end of the target that the parser stopped at, if that may be a call.
fn rejected_call(parsed: &ParserReturn<'_>, text: &str) -> Option<usize> {
    let error = parsed.diagnostics.iter().find(|error| error.message == "Cannot assign to this expression")?;
    let end = error.labels.first().map(|label| (label.offset() + label.len()) as usize)?;
    text.get(..end)?.ends_with(')').then_some(end)
}

/// The tree of a text whose only errors are such targets.
pub fn reparse<'a>(
    arena: &'a Allocator,
    text: &'a str,
    parse: impl for<'p> Fn(&'p Allocator, &'p str) -> ParserReturn<'p>,
) -> Option<Program<'a>> {
    let (mut marked, mut marks) = (text.to_string(), Marks(Vec::new()));
    while let Some(end) = rejected_call(&parse(&Allocator::new(), &marked), &marked) {
        if marks.0.len() == MAX_CALL_TARGETS {
            return None;
        }
        marked.insert_str(end, MARK);
        marks.0.iter_mut().filter(|start| **start > end as u32).for_each(|start| *start += MARK.len() as u32);
        marks.0.push(end as u32);
    }
    let parsed = (!marks.0.is_empty()).then(|| parse(arena, arena.alloc_str(&marked)))?;
    let mut program = parsed.diagnostics.is_empty().then_some(parsed.program)?;
    marks.visit_program(&mut program);
    program.source_text = text;
    Some(program)
}

/// Where the marks start in the marked text.
struct Marks(Vec<u32>);

impl<'a> VisitJsMut<'a> for Marks {
    fn visit_span(&mut self, span: &mut Span) {
        let unmarked =
            |at: u32| at - self.0.iter().map(|&start| at.saturating_sub(start).min(MARK.len() as u32)).sum::<u32>();
        *span = Span::new(unmarked(span.start), unmarked(span.end));
    }

    fn visit_expression(&mut self, expression: &mut Expression<'a>) {
        crate::nesting::with_room(|| walk_js_mut::walk_expression(self, expression));
    }
}
