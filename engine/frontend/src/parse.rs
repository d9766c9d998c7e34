//! Runs oxc's parser, on a stack that is large enough, and then the scope analysis.

use oxc_allocator::Allocator;
use oxc_ast::ast::Program;
use oxc_parser::{ParseOptions, Parser, ParserReturn, config::ParserConfig};
use oxc_span::SourceType;

use crate::scopes::{self, Analysis};
use crate::{Goal, SyntaxError, call_targets, nesting};

pub fn analyze<'a>(
    arena: &'a Allocator,
    text: &'a str,
    goal: &Goal,
    natives: bool,
) -> Result<Analysis<'a>, SyntaxError> {
    nesting::with_stack_for(text, || {
        let options = ParseOptions { allow_v8_intrinsics: natives, ..ParseOptions::default() };
        let program =
            checked(parser(arena, text, goal).with_options(options)).map(|parsed| parsed.program).or_else(|error| {
                call_targets::reparse(arena, text, |arena, text| {
                    parser(arena, text, goal).with_options(options).parse()
                })
                .ok_or(error)
            })?;
        let program: &'a Program<'a> = arena.alloc(program);
        scopes::analyze(arena, program, goal)
    })?
}

pub fn parser<'a>(arena: &'a Allocator, text: &'a str, goal: &Goal) -> Parser<'a> {
    let source_type = match goal {
        Goal::Module => SourceType::mjs(),
        // This lets `new.target` and `return` through, and the analysis judges them.
        Goal::CommonJs | Goal::DirectEval(_) => SourceType::cjs(),
        Goal::Script | Goal::IndirectEval | Goal::Function { .. } => SourceType::script(),
        Goal::Escaped { goal, .. } => return parser(arena, text, goal),
    };
    Parser::new(arena, text, source_type)
}

pub fn checked<C: ParserConfig>(parser: Parser<'_, C>) -> Result<ParserReturn<'_>, SyntaxError> {
    let parsed = parser.parse();
    let errors = parsed.diagnostics.iter().map(|error| {
        let label = error.labels.iter().find(|label| label.primary()).or(error.labels.first());
        let offset = label.map_or(0, |label| label.offset());
        let rest = parsed.program.source_text.get(offset as usize..).unwrap_or_default();
        SyntaxError { message: crate::wording::as_in_v8(&error.message, rest), offset }
    });
    errors.min_by_key(|error| error.offset).map_or(Ok(parsed), Err)
}
