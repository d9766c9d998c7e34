//! Keeps a training run's data out of an image that will be shipped.
//!
//! A name, a pattern or generated code may hold a secret from the run's input. It is kept only if each of its words
//! occurs in the program's own sources or names something built in.

use rustc_hash::FxHashSet;
use thermos_vm::{Atom, Intrinsic};

/// Counters in generated names are short, and a number this short identifies nothing.
const FREE_DIGITS: usize = 3;

#[derive(Default)]
pub(crate) struct Vocabulary {
    words: FxHashSet<Box<str>>,
    texts: Vec<String>,
}

/// Runs of ASCII letters, of other letters, and of digits. The letter of an escape such as `\b` is a word by itself.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let class = |character: char| (character.is_numeric(), character.is_ascii());
    let mut rest = text;
    std::iter::from_fn(move || {
        let start = rest.find(char::is_alphanumeric)?;
        let (is_escape, first) = (rest[..start].ends_with('\\'), rest[start..].chars().next()?);
        let is_part = |character: char| !is_escape && character.is_alphanumeric() && class(character) == class(first);
        let after_first = start + first.len_utf8();
        let end =
            rest[after_first..].find(|character| !is_part(character)).map_or(rest.len(), |length| after_first + length);
        let word = &rest[start..end];
        rest = &rest[end..];
        Some(word)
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
        for word in words(text).chain(unescaped.iter().flat_map(|text| words(text))) {
            if !self.words.contains(word) {
                self.words.insert(word.into());
            }
        }
        self.texts.push(text.into());
    }

    pub(crate) fn admits(&self, text: &str) -> bool {
        // Digits and signs make no words to go by.
        if text.len() > FREE_DIGITS && !text.contains(char::is_alphabetic) {
            return self.texts.iter().any(|source| source.contains(text));
        }
        let is_free = |word: &str| word.len() <= FREE_DIGITS && word.starts_with(char::is_numeric);
        words(text).all(|word| self.words.contains(word) || is_free(word))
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
