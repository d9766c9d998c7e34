//! Keeps recursion over a source from overflowing the stack.
//!
//! oxc's parser has no depth limit, so a quick scan of the tokens bounds how deep it can go, and it gets a stack of
//! that size. Our own passes count their depth.

use crate::SyntaxError;

/// How deep statements, expressions and patterns may nest. A chain like `a + b + c` is one level.
pub const MAX_DEPTH: u32 = 12_000;
pub const TOO_DEEP: &str = "The code is nested too deeply";

/// The stack that one level takes at most in our passes.
const LEVEL_BYTES: usize = 2 << 10;
/// Up to this depth, a pass runs on its caller's stack.
const SHALLOW: u32 = 24;
/// The stack that the parser takes at most for a prefix, such as `!`, `a =` or `if (a)`.
const PREFIX_BYTES: usize = 1 << 10;
/// What an open bracket costs, in prefixes.
const BRACKET: u32 = 4;
const MAX_PREFIXES: u32 = 150_000;
/// A caller is taken to have this much stack left.
const SPARE_BYTES: usize = 256 << 10;

/// Runs a pass over code that nests `depth` levels.
pub fn with_stack_for_depth<T>(depth: u32, pass: impl FnOnce() -> T) -> T {
    if depth <= SHALLOW { pass() } else { stacker::grow(SPARE_BYTES + depth as usize * LEVEL_BYTES, pass) }
}

/// Runs one level of a pass that does not count its depth. It works only inside [`with_stack_for`].
pub fn with_room(level: impl FnOnce()) {
    stacker::maybe_grow(SPARE_BYTES / 2, MAX_DEPTH as usize * LEVEL_BYTES, level);
}

/// Runs `parse` on a stack that suffices to parse and analyse `text`.
pub fn with_stack_for<T>(text: &str, parse: impl FnOnce() -> T) -> Result<T, SyntaxError> {
    if u32::try_from(text.len()).is_err() {
        return Err(SyntaxError { message: "The source is larger than 4 GiB".into(), offset: 0 });
    }
    let parser = Scanner::default().deepest(text.as_bytes())? as usize * PREFIX_BYTES;
    let analysis = text.len().min(MAX_DEPTH as usize) * LEVEL_BYTES;
    let needed = parser.max(analysis);
    Ok(if needed <= SPARE_BYTES { parse() } else { stacker::grow(SPARE_BYTES + needed, parse) })
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Bracket {
    #[default]
    Plain,
    /// The head of `if`, `for`, `while` or `with`, which a statement follows.
    Head,
    Substitution,
}

#[derive(Clone, Copy, Default)]
struct Level {
    bracket: Bracket,
    /// The depth just inside the bracket.
    base: u32,
    /// The depth now, and the greatest so far. An `else` goes back to that.
    depth: u32,
    peak: u32,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Previous {
    #[default]
    Operator,
    Operand,
    /// An operand before a line break, or a `}`: a name after it starts a statement.
    MayEndStatement,
    HeadKeyword,
    Dot,
}

#[derive(Default)]
struct Scanner {
    level: Level,
    outer: Vec<Level>,
    deepest: u32,
}

static IS_WORD: [bool; 256] = {
    let mut table = [true; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'\\' | b'#');
        byte += 1;
    }
    table
};

impl Scanner {
    fn prefix(&mut self) {
        self.level.depth += 1;
        self.level.peak = self.level.peak.max(self.level.depth);
        self.deepest = self.deepest.max(self.level.depth);
    }

    fn open(&mut self, bracket: Bracket) {
        let base = self.level.depth + BRACKET;
        self.outer.push(std::mem::replace(&mut self.level, Level { bracket, base, depth: base, peak: base }));
        self.deepest = self.deepest.max(base);
    }

    fn close(&mut self) -> Bracket {
        std::mem::replace(&mut self.level, self.outer.pop().unwrap_or_default()).bracket
    }

    fn word(&mut self, word: &[u8], previous: Previous) -> Previous {
        match word {
            _ if previous == Previous::Dot => return Previous::Operand,
            b"in" | b"instanceof" => return Previous::Operator,
            b"else" => self.level.depth = self.level.peak,
            _ if previous == Previous::MayEndStatement => self.level.depth = self.level.base,
            _ => {}
        }
        let next = match word {
            b"if" | b"for" | b"while" | b"with" => Previous::HeadKeyword,
            b"else" | b"do" | b"new" | b"typeof" | b"void" | b"delete" | b"yield" | b"await" | b"extends" => {
                Previous::Operator
            }
            b"return" | b"case" | b"throw" => return Previous::Operator,
            _ => return Previous::Operand,
        };
        self.prefix();
        next
    }

    /// Skips template text from `at`, through its end or the next `${`.
    fn template(&mut self, text: &[u8], at: &mut usize) -> Previous {
        while let Some(found) = text.get(*at..).and_then(|rest| memchr::memchr3(b'`', b'$', b'\\', rest)) {
            *at += found + 1;
            match text[*at - 1] {
                b'`' => return Previous::Operand,
                b'\\' => *at += 1,
                _ if text.get(*at) == Some(&b'{') => {
                    *at += 1;
                    self.open(Bracket::Substitution);
                    return Previous::Operator;
                }
                _ => {}
            }
        }
        *at = text.len();
        Previous::Operand
    }

    /// An upper bound of the parser's depth, in prefixes.
    fn deepest(mut self, text: &[u8]) -> Result<u32, SyntaxError> {
        let (mut at, mut previous) = (0, Previous::Operator);
        while let Some(&byte) = text.get(at) {
            let start = at;
            at += 1;
            if byte <= b' ' {
                if byte == b'\n' && previous == Previous::Operand {
                    previous = Previous::MayEndStatement;
                }
                at += text[at..].iter().take_while(|&&byte| byte == b' ').count();
                continue;
            }
            let next = text.get(at).copied().unwrap_or(0);
            let after_operand = matches!(previous, Previous::Operand | Previous::MayEndStatement);
            let before = std::mem::replace(&mut previous, Previous::Operator);
            match byte {
                _ if IS_WORD[usize::from(byte)] => {
                    at += text[at..].iter().take_while(|&&byte| IS_WORD[usize::from(byte)]).count();
                    previous = self.word(&text[start..at], before);
                }
                b'(' if before == Previous::HeadKeyword => self.open(Bracket::Head),
                b'(' | b'[' | b'{' => self.open(Bracket::Plain),
                b')' | b']' | b'}' => {
                    previous = match self.close() {
                        Bracket::Head => Previous::Operator,
                        Bracket::Substitution => self.template(text, &mut at),
                        Bracket::Plain if byte == b'}' => Previous::MayEndStatement,
                        Bracket::Plain => Previous::Operand,
                    }
                }
                b';' | b',' => self.level.depth = self.level.base,
                b'.' => previous = Previous::Dot,
                b'`' => previous = self.template(text, &mut at),
                b'"' | b'\'' => (at, previous) = (string_end(text, at, byte), Previous::Operand),
                b'/' if next == b'/' => {
                    at = memchr::memchr2(b'\n', b'\r', &text[at..]).map_or(text.len(), |end| at + end);
                    previous = before;
                }
                b'/' if next == b'*' => {
                    at = memchr::memmem::find(&text[at + 1..], b"*/").map_or(text.len(), |end| at + end + 3);
                    previous = before;
                }
                b'/' if !after_operand => (at, previous) = (pattern_end(text, at), Previous::Operand),
                b'+' | b'-' if next == byte && after_operand => (at, previous) = (at + 1, Previous::Operand),
                b'=' | b'!' if next == b'=' => at += 1 + usize::from(text.get(at + 1) == Some(&b'=')),
                b'?' if next == b'?' => at += 1,
                b'=' | b'!' | b'~' | b'?' | b':' => self.prefix(),
                b'+' | b'-' if !after_operand => self.prefix(),
                b'*' if next == b'*' => self.prefix(),
                _ => {}
            }
            if self.deepest > MAX_PREFIXES {
                return Err(SyntaxError { message: TOO_DEEP.into(), offset: start as u32 });
            }
        }
        Ok(self.deepest)
    }
}

fn string_end(text: &[u8], mut at: usize, quote: u8) -> usize {
    while let Some(found) = text.get(at..).and_then(|rest| memchr::memchr3(quote, b'\\', b'\n', rest)) {
        at += found + 1;
        if text[at - 1] != b'\\' {
            return at;
        }
        at += if text[at..].starts_with(b"\r\n") { 2 } else { 1 };
    }
    text.len()
}

fn pattern_end(text: &[u8], mut at: usize) -> usize {
    let mut in_class = false;
    while let Some(&byte) = text.get(at) {
        at += 1;
        match byte {
            b'\\' => at += 1,
            b'[' | b']' => in_class = byte == b'[',
            b'/' if !in_class => break,
            b'\n' => break,
            _ => {}
        }
    }
    at
}
