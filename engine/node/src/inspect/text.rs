//! Quoting strings, writing numbers, and measuring text as a terminal shows it.

use std::borrow::Cow;
use std::fmt::Write;
use std::ops::Range;

use crate::support::*;

/// In the quotes that need the least escaping.
pub(crate) fn quote(text: Text) -> String {
    let has = |byte: u8| text.units().any(|unit| unit == u16::from(byte));
    let has_placeholder = || text.units().zip(text.units().skip(1)).any(|pair| pair == (b'$'.into(), b'{'.into()));
    let mark = match () {
        () if !has(b'\'') => '\'',
        () if !has(b'"') => '"',
        () if !has(b'`') && !has_placeholder() => '`',
        () => '\'',
    };
    let mut quoted = String::with_capacity(text.len() + 2);
    quoted.push(mark);
    escape(text, mark, &mut quoted);
    quoted.push(mark);
    quoted
}

pub(super) fn escape(text: Text, mark: char, escaped: &mut String) {
    for character in char::decode_utf16(text.units()) {
        match character {
            Ok(character) if character == mark || character == '\\' => escaped.extend(['\\', character]),
            Ok('\u{8}') => escaped.push_str("\\b"),
            Ok('\t') => escaped.push_str("\\t"),
            Ok('\n') => escaped.push_str("\\n"),
            Ok('\u{c}') => escaped.push_str("\\f"),
            Ok('\r') => escaped.push_str("\\r"),
            Ok(control @ ('\0'..' ' | '\u{7f}'..='\u{9f}')) => _ = write!(escaped, "\\x{:02X}", u32::from(control)),
            Ok(character) => escaped.push(character),
            Err(lone) => _ = write!(escaped, "\\u{:x}", lone.unpaired_surrogate()),
        }
    }
}

/// A number or a BigInt.
pub(super) fn number(vm: &mut Vm, value: Value, has_separators: bool) -> JsResult<String> {
    let mut digits = if value == Value::NEGATIVE_ZERO { "-0".into() } else { vm.to_rust_string(value)? };
    if has_separators && !digits.contains(['e', 'N', 'I']) {
        let (sign, point) = (usize::from(digits.starts_with('-')), digits.find('.').unwrap_or(digits.len()));
        let starts_group = |at: usize| match at.checked_sub(point + 1) {
            Some(decimals) => decimals > 0 && decimals.is_multiple_of(3),
            None => at > sign && at < point && (point - at).is_multiple_of(3),
        };
        digits = digits
            .char_indices()
            .flat_map(|(at, digit)| starts_group(at).then_some('_').into_iter().chain([digit]))
            .collect();
    }
    Ok(if value.is_number() { digits } else { digits + "n" })
}

/// Where the first control sequence of a terminal is. <https://en.wikipedia.org/wiki/ANSI_escape_code>
fn find_control(text: &str) -> Option<Range<usize>> {
    text.match_indices(['\x1b', '\u{9b}']).find_map(|(start, mark)| {
        let rest = &text[start + mark.len()..];
        let ended = |rest: &str, middle: Range<u8>| {
            let length = rest.bytes().take_while(|byte| middle.contains(byte)).count();
            rest.as_bytes().get(length).filter(|&&last| (middle.end..0x7f).contains(&last)).map(|_| length + 1)
        };
        let length = match (mark, rest.as_bytes().first()?) {
            ("\u{9b}", _) => ended(rest, 0x20..0x40)?,
            (_, b'[') => ended(&rest[1..], 0x20..0x40)? + 1,
            (_, b']') => {
                let (end, terminator) = rest.match_indices(['\x07', '\x1b', '\u{9c}']).next()?;
                let is_escape = terminator == "\x1b";
                (!is_escape || rest[end + 1..].starts_with('\\'))
                    .then(|| end + if is_escape { 2 } else { terminator.len() })?
            }
            _ => ended(rest, 0x20..0x30)?,
        };
        Some(start..start + mark.len() + length)
    })
}

pub(crate) fn without_controls(mut text: &str) -> Cow<'_, str> {
    let mut plain = Cow::Borrowed("");
    while let Some(control) = find_control(text) {
        plain += &text[..control.start];
        text = &text[control.end..];
    }
    plain + text
}

/// In columns.
pub(crate) fn width(text: &str) -> usize {
    let plain = without_controls(text);
    let controls = plain.chars().filter(|character| character.is_control()).count();
    unicode_width::UnicodeWidthStr::width(&*plain).saturating_sub(controls)
}

/// In UTF-16 units, as a program would count.
pub(super) fn length(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.encode_utf16().count() }
}
