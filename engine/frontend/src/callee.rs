//! Names the callee of a failed call, from the source alone: code from an image has no syntax tree.

const UNNAMED: &str = "(intermediate value)";

fn is_name(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$' | '#')
}

/// The callee of the call or `new` at `position`, as V8 writes it in errors: `a.b.c`, `a[i]`, `f(...).g`.
pub fn describe_callee(source: &str, position: u32) -> String {
    let Some((before, after)) = source.split_at_checked(position as usize) else { return UNNAMED.into() };
    let name = after.find(|character| !is_name(character)).unwrap_or(after.len());
    if &after[..name] == "new" && !before.trim_end().ends_with('.') {
        let callee = after[name..].trim_start();
        let end = callee.find(|character| !is_name(character) && character != '.').unwrap_or(callee.len());
        return if end == 0 { UNNAMED.into() } else { callee[..end].into() };
    }
    chain_ending(source[..before.len() + name].trim_end().trim_end_matches("?."))
}

/// The operand that starts at `position`, or whose last name does, if it is only a chain of members and calls.
pub fn describe_operand(source: &str, position: u32) -> Option<String> {
    let start = source.get(position as usize..)?;
    let mut rest = start.strip_prefix("{}").unwrap_or_else(|| start.trim_start_matches(is_name));
    while rest.len() < start.len() {
        let next = rest.trim_start();
        rest = match next.strip_prefix("?.").or(next.strip_prefix('.')) {
            Some(member) => member.trim_start_matches(is_name),
            None if next.starts_with(['(', '[']) => &next[closing(next)? + 1..],
            None => break,
        };
    }
    let after = rest.trim_start_matches(' ');
    let is_whole = after.is_empty() || after.starts_with([')', ']', '}', ',', ';', '\r', '\n']);
    (is_whole && rest.len() < start.len()).then(|| chain_ending(&source[..source.len() - rest.len()]))
}

/// Describes the member and call chain that `text` ends with.
fn chain_ending(mut text: &str) -> String {
    let mut parts = Vec::new();
    loop {
        text = text.trim_end();
        if text.ends_with("{}") || text.ends_with("({})") && !text[..text.len() - 4].ends_with(is_name) {
            return finish("{}".into(), parts);
        }
        if text.ends_with([')', ']', '"', '\'']) {
            let Some(open) = opening(text) else { break };
            let (head, group) = text.split_at(open);
            let inside = &group[1..group.len() - 1];
            let is_suffix = head.ends_with(|last| is_name(last) || matches!(last, ')' | ']' | '.'));
            match group.as_bytes()[0] {
                b'(' if is_suffix => parts.push("(...)".to_string()),
                b'[' if is_suffix && inside.starts_with(['"', '\'']) => {
                    parts.push(format!(".{}", inside.trim_matches(['"', '\''])));
                }
                b'[' if is_suffix => parts.push(group.to_string()),
                b'(' if inside.starts_with("0,") => return finish(format!("(0 , {})", inside[2..].trim()), parts),
                b'(' if inside.chars().all(|c| is_name(c) || c == '.') => return finish(inside.into(), parts),
                b'"' | b'\'' => return finish(format!("\"{inside}\""), parts),
                b'[' if !inside.contains(['(', '{']) => return finish(group.replace(", ", ","), parts),
                _ => break,
            }
            text = head.trim_end_matches("?.");
            continue;
        }
        let (head, name) = text.split_at(text.trim_end_matches(is_name).len());
        if name.is_empty() {
            break;
        }
        let Some(object) = head.trim_end().strip_suffix('.').filter(|object| !object.ends_with("..")) else {
            return finish(name.into(), parts);
        };
        parts.push(format!("{}.{name}", if object.ends_with('?') { "?" } else { "" }));
        text = object.trim_end_matches('?');
    }
    finish(UNNAMED.into(), parts)
}

fn finish(first: String, parts: Vec<String>) -> String {
    parts.iter().rev().fold(first, |text, part| text + part)
}

/// Where the bracket or string that ends `text` opens.
fn opening(text: &str) -> Option<usize> {
    first_balance(text.bytes().enumerate().rev())
}

/// Where the bracket that starts `text` closes.
fn closing(text: &str) -> Option<usize> {
    first_balance(text.bytes().enumerate().take(1024))
}

fn first_balance(bytes: impl Iterator<Item = (usize, u8)>) -> Option<usize> {
    let (mut depth, mut quote) = (0, None);
    for (at, byte) in bytes {
        match byte {
            _ if quote == Some(byte) => quote = None,
            _ if quote.is_some() => {}
            b'"' | b'\'' => quote = Some(byte),
            b')' | b']' => depth += 1,
            b'(' | b'[' => depth -= 1,
            _ => {}
        }
        if depth == 0 && quote.is_none() {
            return Some(at);
        }
    }
    None
}
