//! Evaluates character classes. Under `i`, every result is closed over case, so matching needs no folding.

use std::collections::BTreeSet;

use oxc_regular_expression::ast::{
    CharacterClass, CharacterClassContents as Contents, CharacterClassContentsKind as Operation,
    CharacterClassEscapeKind as Escape, UnicodePropertyEscape,
};

use crate::charset::CharSet;
use crate::unicode::{case, properties};
use crate::{Flags, SyntaxError};

#[derive(Clone, Default)]
pub struct Class {
    pub set: CharSet,
    /// The members that are not one code point long, folded under `i`.
    pub strings: BTreeSet<Vec<u32>>,
}

impl From<CharSet> for Class {
    fn from(set: CharSet) -> Self {
        Self { set, strings: BTreeSet::new() }
    }
}

pub fn close(set: CharSet, flags: Flags) -> CharSet {
    if flags.contains(Flags::IGNORE_CASE) { case::close(&set, flags.either_unicode()) } else { set }
}

pub fn line_terminators() -> CharSet {
    CharSet::from_ranges(vec![(0x0a, 0x0a), (0x0d, 0x0d), (0x2028, 0x2029)])
}

const SPACES: [(u32, u32); 10] = [
    (0x09, 0x0d),
    (0x20, 0x20),
    (0xa0, 0xa0),
    (0x1680, 0x1680),
    (0x2000, 0x200a),
    (0x2028, 0x2029),
    (0x202f, 0x202f),
    (0x205f, 0x205f),
    (0x3000, 0x3000),
    (0xfeff, 0xfeff),
];

pub fn escape(escape: Escape, flags: Flags) -> CharSet {
    let set = match escape {
        Escape::D | Escape::NegativeD => CharSet::range(0x30, 0x39),
        Escape::S | Escape::NegativeS => CharSet::from_ranges(SPACES.to_vec()),
        Escape::W | Escape::NegativeW => {
            close(CharSet::from_ranges(vec![(0x30, 0x39), (0x41, 0x5a), (0x5f, 0x5f), (0x61, 0x7a)]), flags)
        }
    };
    if matches!(escape, Escape::D | Escape::S | Escape::W) { set } else { set.complement() }
}

fn from_strings(members: impl IntoIterator<Item = Vec<u32>>, flags: Flags) -> Class {
    let (mut ranges, mut strings) = (Vec::new(), BTreeSet::new());
    for mut member in members {
        if let [c] = member[..] {
            ranges.push((c, c));
            continue;
        }
        if flags.contains(Flags::IGNORE_CASE) {
            member.iter_mut().for_each(|c| *c = case::canonicalize(*c, true));
        }
        strings.insert(member);
    }
    Class { set: close(CharSet::from_ranges(ranges), flags), strings }
}

pub fn property(property: &UnicodePropertyEscape, flags: Flags) -> Result<Class, SyntaxError> {
    if property.strings {
        return Ok(from_strings(properties::strings(&property.name), flags));
    }
    let set = properties::code_points(&property.name, property.value.as_deref()).ok_or("Invalid property name")?;
    // `v` folds before it complements, and `u` after.
    Ok(Class::from(match (property.negative, flags.contains(Flags::UNICODE_SETS)) {
        (false, _) => close(set, flags),
        (true, true) => close(set, flags).complement(),
        (true, false) => close(set.complement(), flags),
    }))
}

fn operand(contents: &Contents, flags: Flags) -> Result<Class, SyntaxError> {
    Ok(match contents {
        Contents::Character(c) => close(CharSet::range(c.value, c.value), flags).into(),
        Contents::CharacterClassRange(range) => close(CharSet::range(range.min.value, range.max.value), flags).into(),
        Contents::CharacterClassEscape(class) => escape(class.kind, flags).into(),
        Contents::UnicodePropertyEscape(class) => property(class, flags)?,
        Contents::NestedCharacterClass(class) => brackets(class, flags)?,
        Contents::ClassStringDisjunction(strings) => {
            from_strings(strings.body.iter().map(|string| string.body.iter().map(|c| c.value).collect()), flags)
        }
    })
}

fn union(body: &[Contents], flags: Flags) -> Result<Class, SyntaxError> {
    let (mut class, mut ranges) = (Class::default(), Vec::with_capacity(body.len()));
    for contents in body {
        match contents {
            Contents::Character(c) => ranges.push((c.value, c.value)),
            Contents::CharacterClassRange(range) => ranges.push((range.min.value, range.max.value)),
            _ => {
                let other = operand(contents, flags)?;
                class.set = class.set.union(&other.set);
                class.strings.extend(other.strings);
            }
        }
    }
    class.set = class.set.union(&close(CharSet::from_ranges(ranges), flags));
    Ok(class)
}

pub fn brackets(brackets: &CharacterClass, flags: Flags) -> Result<Class, SyntaxError> {
    let split = if brackets.kind == Operation::Union { brackets.body.len() } else { 1 };
    let mut class = union(&brackets.body[..split], flags)?;
    let intersect = brackets.kind == Operation::Intersection;
    for contents in &brackets.body[split..] {
        let other = operand(contents, flags)?;
        class.set = if intersect { class.set.intersection(&other.set) } else { class.set.difference(&other.set) };
        class.strings.retain(|string| other.strings.contains(string) == intersect);
    }
    if brackets.negative {
        class.set = class.set.complement();
    }
    Ok(class)
}
