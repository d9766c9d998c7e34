//! TypeScript with its types replaced by spaces, so that every position stays as it was.

use oxc_allocator::Allocator;
use oxc_ast::AstKind;
use oxc_ast::ast::*;
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, SourceType, Span};
use thermos_vm::frontend::{with_room, with_stack_for};
use thermos_vm::{Intrinsic, JsResult, Place, Vm};

use crate::errors::Errors;

const LEAST_STACK: usize = 512 << 10;
const MAX_STACK_FOR_TYPES: usize = 1 << 30;
const MODIFIERS: [&str; 6] = ["public", "private", "protected", "readonly", "override", "abstract"];

struct Stripper {
    text: Vec<u8>,
    /// The first construct that would need new code.
    unsupported: Option<(&'static str, u32)>,
    /// Nothing before this offset needs a look: it is part of a declaration that is gone.
    erased_until: u32,
}

impl Stripper {
    fn blank(&mut self, start: u32, end: u32) {
        let bytes = self.text[start as usize..end as usize].iter_mut();
        bytes.filter(|byte| !matches!(byte, b'\n' | b'\r')).for_each(|byte| *byte = b' ');
    }

    /// The semicolon keeps the neighbours of a statement or a member apart.
    fn erase(&mut self, span: Span) {
        self.blank(span.start, span.end);
        self.text[span.start as usize] = b';';
        self.erased_until = span.end;
    }

    /// The offset of the next character that is not a space or in a comment.
    fn next_token(&self, mut at: u32) -> u32 {
        loop {
            let rest = &self.text[at as usize..];
            let past = |end: &[u8]| memchr::memmem::find(&rest[2..], end).map_or(rest.len(), |at| at + 2 + end.len());
            at += match rest {
                [b'/', b'/', ..] => past(b"\n"),
                [b'/', b'*', ..] => past(b"*/"),
                [byte, ..] if byte.is_ascii_whitespace() => 1,
                _ => return at,
            } as u32;
        }
    }

    /// Blanks the first character from `at` on that is one of `marks`, if only brackets are before it.
    fn blank_mark(&mut self, at: u32, marks: &[u8]) {
        let at = self.next_token(at);
        match self.text.get(at as usize) {
            Some(b']') if !marks.contains(&b',') => self.blank_mark(at + 1, marks),
            Some(mark) if marks.contains(mark) => self.blank(at, at + 1),
            _ => {}
        }
    }

    fn blank_item(&mut self, span: Span) {
        self.blank(span.start, span.end);
        self.blank_mark(span.end, b",");
    }

    fn blank_modifiers(&mut self, mut at: u32, end: u32) {
        while at < end {
            let length =
                self.text[at as usize..end as usize].iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
            if MODIFIERS.iter().any(|word| word.as_bytes() == &self.text[at as usize..][..length]) {
                self.blank(at, at + length as u32);
            }
            at = self.next_token(at + length.max(1) as u32);
        }
    }

    /// Blanks `as T` or `satisfies T`. A statement that ended with the type must still end there.
    fn blank_suffix(&mut self, operand: Span, whole: Span) {
        self.blank(operand.end, whole.end);
        if matches!(self.text.get(self.next_token(whole.end) as usize), Some(b'(' | b'[' | b'`')) {
            self.text[operand.end as usize] = b';';
        }
    }

    fn strip_class(&mut self, class: &Class) {
        if class.r#abstract {
            let start = class.decorators.last().map_or(class.span.start, |last| last.span.end);
            self.blank_modifiers(start, self.next_token(start) + "abstract".len() as u32);
        }
        if let (Some(first), Some(last)) = (class.implements.first(), class.implements.last()) {
            let keyword = memchr::memmem::rfind(&self.text[..first.span.start as usize], b"implements");
            self.blank(keyword.map_or(first.span.start, |at| at as u32), last.span.end);
        }
    }

    fn strip_arrow(&mut self, arrow: &ArrowFunctionExpression) {
        // No line may break between `return` and `(`, nor between `)` and `=>`.
        let parameters = arrow.params.span;
        if let Some(types) =
            arrow.type_parameters.as_ref().filter(|types| self.has_break(types.span.start, parameters.start))
        {
            self.blank(types.span.start, parameters.start + 1);
            self.text[types.span.start as usize] = b'(';
            self.erased_until = types.span.end;
        }
    }

    fn has_break(&self, start: u32, end: u32) -> bool {
        self.text[start as usize..end as usize].contains(&b'\n')
    }
}

fn is_only_types(declaration: &Declaration) -> bool {
    match declaration {
        Declaration::FunctionDeclaration(function) => function.body.is_none(),
        Declaration::TSNamespaceDeclaration(module) => module.declare || has_only_types(module),
        Declaration::TSImportEqualsDeclaration(import) => import.import_kind.is_type(),
        Declaration::TSTypeAliasDeclaration(_) | Declaration::TSInterfaceDeclaration(_) => true,
        other => other.declare(),
    }
}

fn has_only_types(module: &TSNamespaceDeclaration) -> bool {
    match &module.body {
        TSNamespaceDeclarationBody::TSModuleBlock(block) => block.body.iter().all(is_erased),
        TSNamespaceDeclarationBody::TSNamespaceDeclaration(inner) => has_only_types(inner),
    }
}

fn is_erased(statement: &Statement) -> bool {
    match statement {
        Statement::ImportDeclaration(import) => import.import_kind.is_type(),
        Statement::ExportAllDeclaration(export) => export.export_kind.is_type(),
        Statement::ExportNamedDeclaration(export) => export.export_kind.is_type(),
        Statement::ExportFromDeclaration(export) => export.export_kind.is_type(),
        Statement::ExportDeclaration(export) => is_only_types(&export.declaration),
        Statement::ExportDefaultDeclaration(export) => match &export.declaration {
            ExportDefaultDeclarationKind::FunctionDeclaration(function) => function.body.is_none(),
            other => matches!(other, ExportDefaultDeclarationKind::TSInterfaceDeclaration(_)),
        },
        Statement::TSNamespaceExportDeclaration(_) => true,
        other => other.as_declaration().is_some_and(is_only_types),
    }
}

impl<'a> Visit<'a> for Stripper {
    fn visit_expression(&mut self, expression: &Expression<'a>) {
        with_room(|| oxc_ast_visit::walk::walk_expression(self, expression));
    }

    // A type is blanked as a whole by the node that holds it, so its depth does not matter.
    fn visit_ts_type(&mut self, _: &TSType<'a>) {}

    fn visit_ts_type_name(&mut self, _: &TSTypeName<'a>) {}

    fn visit_statement(&mut self, statement: &Statement<'a>) {
        if is_erased(statement) {
            self.erase(statement.span())
        } else {
            oxc_ast_visit::walk::walk_statement(self, statement)
        }
    }

    fn visit_class_element(&mut self, element: &ClassElement<'a>) {
        let is_erased = match element {
            ClassElement::MethodDefinition(method) => method.value.body.is_none(),
            ClassElement::PropertyDefinition(property) => property.declare || element.is_abstract(),
            other => other.is_abstract() || matches!(other, ClassElement::TSIndexSignature(_)),
        };
        if is_erased {
            return self.erase(element.span());
        }
        if let Some(key) = element.property_key().map(GetSpan::span) {
            let start = element.span().start;
            self.blank_modifiers(start, key.start);
            self.blank_mark(key.end, b"?!");
            if self.text[start as usize] == b' ' {
                self.text[start as usize] = b';';
            }
        }
        oxc_ast_visit::walk::walk_class_element(self, element);
    }

    fn enter_node(&mut self, node: AstKind<'a>) {
        let span = node.span();
        let mut refuse = |what| _ = self.unsupported.get_or_insert((what, span.start));
        match node {
            _ if span.start < self.erased_until => {}
            AstKind::TSEnumDeclaration(_) => refuse("enum"),
            AstKind::TSNamespaceDeclaration(_) => refuse("namespace declaration"),
            AstKind::TSImportEqualsDeclaration(_) => refuse("import equals declaration"),
            AstKind::TSExportAssignment(_) => refuse("export assignment"),
            AstKind::TSTypeAssertion(_) => refuse("angle-bracket type assertion"),
            AstKind::FormalParameter(parameter) if parameter.has_modifier() => refuse("parameter property"),
            AstKind::FormalParameter(parameter) if parameter.optional => {
                self.blank_mark(parameter.pattern.span().end, b"?")
            }
            AstKind::VariableDeclarator(variable) if variable.definite => self.blank_mark(variable.id.span().end, b"!"),
            AstKind::TSTypeAnnotation(_)
            | AstKind::TSTypeParameterDeclaration(_)
            | AstKind::TSTypeParameterInstantiation(_) => {
                self.blank(span.start, span.end);
                self.erased_until = span.end;
            }
            AstKind::TSThisParameter(_) => self.blank_item(span),
            AstKind::ImportSpecifier(item) if item.import_kind.is_type() => self.blank_item(span),
            AstKind::ExportSpecifier(item) if item.export_kind.is_type() => self.blank_item(span),
            AstKind::TSAsExpression(cast) => self.blank_suffix(cast.expression.span(), span),
            AstKind::TSSatisfiesExpression(cast) => self.blank_suffix(cast.expression.span(), span),
            AstKind::TSNonNullExpression(_) => self.blank(span.end - 1, span.end),
            AstKind::Class(class) => self.strip_class(class),
            AstKind::ArrowFunctionExpression(arrow) => self.strip_arrow(arrow),
            _ => {}
        }
    }

    fn leave_node(&mut self, node: AstKind<'a>) {
        if let AstKind::ArrowFunctionExpression(arrow) = node
            && let Some(result) =
                arrow.return_type.as_ref().filter(|result| self.has_break(arrow.params.span.end, result.span.end))
        {
            self.blank(arrow.params.span.end - 1, arrow.params.span.end);
            self.text[result.span.end as usize - 1] = b')';
        }
    }
}

/// An upper bound of the stack that the parser takes for types, which `with_stack_for` does not scan.
fn stack_for_types(text: &str) -> usize {
    let count = |mark: &str| memchr::memmem::find_iter(text.as_bytes(), mark).count();
    let operators: usize = ["?", ".", "=>", "keyof", "readonly", "unique", "infer"].map(count).iter().sum();
    (count("<") * 4 + operators) << 10
}

/// The JavaScript, or an error's code, message and offset.
fn try_to_strip(text: &str) -> Result<String, (&'static str, String, u32)> {
    let invalid = |message: String, offset: u32| ("ERR_INVALID_TYPESCRIPT_SYNTAX", message, offset);
    let for_types = stack_for_types(text);
    if for_types > MAX_STACK_FOR_TYPES {
        return Err(invalid("The TypeScript is too large or nested too deeply".into(), 0));
    }
    let parse_and_strip = || {
        let allocator = Allocator::default();
        let parsed = oxc_parser::Parser::new(&allocator, text, SourceType::ts()).parse();
        if let Some(error) = parsed.diagnostics.first() {
            return Err(invalid(error.message.to_string(), error.labels.first().map_or(0, |label| label.offset())));
        }
        let mut stripper = Stripper { text: text.into(), unsupported: None, erased_until: 0 };
        stripper.visit_program(&parsed.program);
        let Some((what, offset)) = stripper.unsupported else {
            return Ok(String::from_utf8_lossy(&stripper.text).into());
        };
        Err((
            "ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX",
            format!("TypeScript {what} is not supported in strip-only mode"),
            offset,
        ))
    };
    // Only on a stack of its own does stacker know how much is left.
    let with_more = || stacker::grow(stacker::remaining_stack().unwrap_or_default() + for_types, parse_and_strip);
    let stripped = stacker::grow(LEAST_STACK, || with_stack_for(text, with_more));
    stripped.map_err(|error| invalid(error.message, error.offset))?
}

pub(super) fn strip(vm: &mut Vm, name: &str, text: &str) -> JsResult<String> {
    try_to_strip(text).map_err(|(code, message, offset)| {
        let Place { line, column, .. } = Place::START.after(&text[..text.floor_char_boundary(offset as usize)]);
        vm.coded(Intrinsic::SyntaxErrorPrototype, code, &format!("{message} ({name}:{line}:{column})"))
    })
}
