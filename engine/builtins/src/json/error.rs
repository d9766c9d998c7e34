//! V8's messages for text that is not JSON.

use thermos_vm::Text;

/// What is wrong at some position.
#[derive(Clone, Copy)]
pub(super) enum Problem {
    Unexpected,
    /// The start of a message that goes on to give the position.
    Described(&'static str),
    Trailing,
}

/// How much text is quoted on each side of an unexpected character.
const CONTEXT: usize = 10;

pub(super) fn message(text: Text, at: usize, problem: Problem) -> String {
    let start = match (problem, text.get(at).map(|unit| u8::try_from(unit).unwrap_or(0))) {
        (Problem::Described(problem), _) => format!("{problem} in JSON"),
        (Problem::Trailing, _) => "Unexpected non-whitespace character after JSON".into(),
        (_, None) => return "Unexpected end of JSON input".into(),
        (_, Some(b'-' | b'0'..=b'9')) => "Unexpected number in JSON".into(),
        (_, Some(b'"')) => "Unexpected string in JSON".into(),
        _ => return unexpected_token(text, at),
    };
    let ends_line =
        |&index: &usize| text.at(index) == 0x0a || text.at(index) == 0x0d && text.get(index + 1) != Some(0x0a);
    let (line, line_start) = (0..at).filter(ends_line).fold((1, 0), |(line, _), index| (line + 1, index + 1));
    format!("{start} at position {at} (line {line} column {})", at - line_start + 1)
}

fn unexpected_token(text: Text, at: usize) -> String {
    if ["undefined", "NaN", "Infinity", "[object Object]"].iter().any(|name| text == Text::Latin1(name.as_bytes())) {
        return format!("\"{text}\" is not valid JSON");
    }
    let is_long = text.len() > 2 * CONTEXT;
    let (before, from) = if is_long && at >= CONTEXT { ("...", at - CONTEXT) } else { ("", 0) };
    let (after, to) = if is_long && at + CONTEXT < text.len() { ("...", at + CONTEXT) } else { ("", text.len()) };
    let (token, quoted) = (text.slice(at..at + 1), text.slice(from..to));
    format!("Unexpected token '{token}', {before}\"{quoted}\"{after} is not valid JSON")
}
