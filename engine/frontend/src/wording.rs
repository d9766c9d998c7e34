//! The parser's errors in V8's words, which programs show to their users and sometimes match.

/// `rest` is the source from the error on.
pub fn as_in_v8(message: &str, rest: &str) -> String {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| message.starts_with(prefix));
    let fixed = match () {
        () if starts(&["Unexpected token", "Expected `", "Expected a semicolon"]) => return unexpected(rest),
        () if starts(&["Unterminated regular"]) => "Invalid regular expression: missing /",
        () if starts(&["Unterminated", "Invalid Character"]) => "Invalid or unexpected token",
        () if starts(&["Cannot assign to this"]) => "Invalid left-hand side in assignment",
        () if starts(&["Invalid assignment in object"]) => "Invalid shorthand property initializer",
        () if starts(&["A 'return' statement"]) => "Illegal return statement",
        () if starts(&["`await` is only"]) => {
            "await is only valid in async functions and the top level bodies of modules"
        }
        () => message,
    };
    fixed.into()
}

fn unexpected(rest: &str) -> String {
    let rest = &rest[crate::text::next_token(rest, 0) as usize..];
    let word = &rest[..rest.find(|c: char| !c.is_alphanumeric() && c != '_' && c != '$').unwrap_or(rest.len())];
    match rest.chars().next() {
        None => "Unexpected end of input".into(),
        Some('0'..='9') => "Unexpected number".into(),
        Some('"' | '\'') => "Unexpected string".into(),
        Some('`') => "Unexpected template string".into(),
        Some(_) if oxc_syntax::keyword::is_reserved_keyword(word) => format!("Unexpected token '{word}'"),
        Some(_) if !word.is_empty() => format!("Unexpected identifier '{word}'"),
        Some(first) => {
            let operator = ["...", "===", "!==", "=>", "==", "!=", "&&", "||", "??", "?.", "++", "--", "<=", ">="];
            let long = operator.into_iter().find(|operator| rest.starts_with(operator));
            format!("Unexpected token '{}'", long.unwrap_or(&rest[..first.len_utf8()]))
        }
    }
}
