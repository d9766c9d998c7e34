//! Lines and columns in a text, and the excerpt that an error shows.

/// How far apart the checkpoints of a text are, in bytes.
const CHECKPOINT_SPACING: usize = 16 << 10;

/// A place in a text. Lines and columns count from 1, and columns count UTF-16 code units.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub offset: u32,
    pub line: u32,
    pub column: u32,
}

impl Place {
    pub const START: Place = Place { offset: 0, line: 1, column: 1 };

    /// The place after `text`, which starts here.
    pub fn after(self, text: &str) -> Place {
        let bytes = text.as_bytes();
        let line_ends = memchr::memchr3_iter(b'\n', b'\r', 0xe2, bytes).filter_map(|at| match &bytes[at..] {
            [b'\r', b'\n', ..] => None,
            [b'\n' | b'\r', ..] => Some(at + 1),
            [0xe2, 0x80, 0xa8 | 0xa9, ..] => Some(at + 3),
            _ => None,
        });
        let (lines, start) = line_ends.fold((0, 0), |(lines, _), end| (lines + 1, end));
        let width = if text[start..].is_ascii() { text.len() - start } else { text[start..].encode_utf16().count() };
        let column = width as u32 + if lines == 0 { self.column } else { 1 };
        Place { offset: self.offset + text.len() as u32, line: self.line + lines, column }
    }

    /// Places that divide a text into parts, each of which can be read without those before it.
    pub fn checkpoints(text: &str) -> Vec<Place> {
        let next = |place: &Place| {
            let rest = &text[place.offset as usize..];
            let length = rest.ceil_char_boundary(CHECKPOINT_SPACING);
            let length = length + usize::from(rest.as_bytes().get(length) == Some(&b'\n'));
            (length < rest.len()).then(|| place.after(&rest[..length]))
        };
        std::iter::successors(Some(Place::START), next).collect()
    }
}

/// How many characters of a long line are shown on each side of the caret.
pub(crate) const EXCERPT_REACH: usize = 80;

pub(crate) fn excerpt(name: &str, place: Place, text: &str, at: usize) -> String {
    let in_line = |character: &char| !matches!(character, '\n' | '\r' | '\u{2028}' | '\u{2029}');
    let mut before: Vec<char> = text[..at].chars().rev().take_while(in_line).take(EXCERPT_REACH).collect();
    before.reverse();
    let after: String = text[at..].chars().take_while(in_line).take(EXCERPT_REACH).collect();
    let indent: String = before.iter().map(|&character| if character == '\t' { '\t' } else { ' ' }).collect();
    format!("{name}:{}\n{}{after}\n{indent}^\n", place.line, String::from_iter(before))
}
