//! Keeps a training run's data out of an image that will be shipped.
//!
//! A name, a pattern or generated code may hold a secret from the run's input. It is kept only if each of its words
//! occurs in the program's own sources or names something built in.

use rustc_hash::FxHashSet;
use thermos_vm::{Atom, Intrinsic};

/// Counters in generated names are short, and a number this short identifies nothing by itself.
const FREE_DIGITS: usize = 3;

#[derive(Default)]
pub(crate) struct Vocabulary {
    words: FxHashSet<Box<str>>,
    /// See [`number_pairs`].
    pairs: FxHashSet<[Box<str>; 2]>,
    texts: Vec<String>,
}

/// Runs of ASCII letters and digits, of other letters, and of other digits. An escape such as `\b` or `%24` is a word by itself.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let class = |character: char| (!character.is_ascii()).then(|| character.is_numeric());
    let mut rest = text;
    std::iter::from_fn(move || {
        let start = rest.find(char::is_alphanumeric)?;
        let first = rest[start..].chars().next()?;
        let is_escape = rest[..start].ends_with('\\');
        let is_part = |next: char| !is_escape && next.is_alphanumeric() && class(next) == class(first);
        let after_first = start + first.len_utf8();
        let end = rest[after_first..].find(|next| !is_part(next)).map_or(rest.len(), |length| after_first + length);
        let is_encoded = rest[..start].ends_with('%') && first.is_ascii_digit();
        let end = if is_encoded { end.min(start + 2) } else { end };
        let word = &rest[start..end];
        rest = &rest[end..];
        Some(word)
    })
}

fn is_number(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit())
}

/// Numbers of several digits that follow each other with no letter between, as in an address or a list of bytes. Each
/// alone occurs in any large program.
fn number_pairs(text: &str) -> impl Iterator<Item = [Box<str>; 2]> {
    let mut last = None;
    words(text).filter(|word| word.len() > 1 || !is_number(word)).filter_map(move |word| {
        let number = is_number(word).then_some(word);
        Some([std::mem::replace(&mut last, number)?.into(), number?.into()])
    })
}

impl Vocabulary {
    pub(crate) fn of_builtins() -> Result<Vocabulary, String> {
        let mut vocabulary = Vocabulary::default();
        crate::with_vm(|vm| {
            Intrinsic::ALL.iter().for_each(|&intrinsic| _ = vm.intrinsic(intrinsic));
            (1..vm.atoms.export().offsets.len() as u32)
                .filter_map(|atom| vm.atoms.identity(Atom(atom)))
                .for_each(|(text, _)| vocabulary.add(&text.to_string()));
            Ok(())
        })?;
        // What the `Function` constructors wrap their text in.
        vocabulary.add("async function anonymous");
        Ok(vocabulary)
    }

    pub(crate) fn add(&mut self, text: &str) {
        let unescaped = text.contains("\\u").then(|| without_escapes(text));
        let whole = words(text).chain(unescaped.iter().flat_map(|text| words(text)));
        for word in whole.flat_map(|word| [word, word.trim_end_matches(|last: char| last.is_ascii_digit())]) {
            if !self.words.contains(word) {
                self.words.insert(word.into());
            }
        }
        self.pairs.extend(number_pairs(text));
        self.texts.push(text.into());
    }

    pub(crate) fn admits(&self, text: &str) -> bool {
        // Digits and signs make no words to go by.
        if text.len() > FREE_DIGITS && !text.contains(char::is_alphabetic) {
            return self.texts.iter().any(|source| source.contains(text));
        }
        let has_counter = |word: &str| {
            let stem = word.trim_end_matches(|last: char| last.is_ascii_digit());
            word.len() - stem.len() <= FREE_DIGITS && (stem.is_empty() || self.words.contains(stem))
        };
        words(text).all(|word| self.words.contains(word) || has_counter(word))
            && number_pairs(text).all(|pair| self.pairs.contains(&pair))
    }
}

/// The text with the characters that its `\uXXXX` escapes stand for.
fn without_escapes(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for part in text.split("\\u") {
        let escape = part
            .split_at_checked(4)
            .and_then(|(digits, rest)| Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, rest)));
        plain.extend(escape.map(|(character, _)| character));
        plain.push_str(escape.map_or(part, |(_, rest)| rest));
    }
    plain
}
