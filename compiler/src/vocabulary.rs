//! Keeps a training run's data out of an image that will be shipped.
//!
//! A name, a pattern or generated code may hold a secret from the run's input. It is kept only if each of its words
//! occurs in the program's own sources or names something built in.

use rustc_hash::FxHashSet;
use thermos_vm::{Atom, Intrinsic};

/// Counters in generated names are short, and a number this short identifies nothing.
const FREE_DIGITS: usize = 3;

pub(crate) struct Vocabulary(FxHashSet<Box<str>>);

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
        let mut vocabulary = Vocabulary(FxHashSet::default());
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
        for word in words(text) {
            if !self.0.contains(word) {
                self.0.insert(word.into());
            }
        }
    }

    pub(crate) fn admits(&self, text: &str) -> bool {
        words(text).all(|word| self.0.contains(word) || word.len() <= FREE_DIGITS && word.starts_with(char::is_numeric))
    }
}
