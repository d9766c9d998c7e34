//! Parses a pattern with oxc, and turns its syntax into a [`Tree`].

mod class;
mod source;

use oxc_allocator::Allocator;
use oxc_regular_expression::ast::{self, BoundaryAssertionKind, LookAroundAssertionKind, Modifier, Term};
use oxc_regular_expression::{LiteralParser, Options};
use rustc_hash::FxHashMap;

use crate::charset::{CharSet, END};
use crate::sets::Sets;
use crate::tree::{Node, Repeat, Tree};
use crate::{Flags, Item, Mode, SyntaxError, UNBOUNDED};
use class::Class;
use source::MAX_COUNT;
pub use source::Source;

/// Words in oxc's messages, and what V8 says instead. The first that fits is taken.
const MESSAGES: &[(&str, &str)] = &[
    ("Unterminated character class", "Unterminated character class"),
    ("Unterminated nested", "Unterminated character class"),
    ("Unterminated class string", "Invalid escape"),
    ("with strings", "Negated character class may contain strings"),
    ("class operands", "Negated character class may contain strings"),
    ("roperty", "Invalid property name"),
    ("Unterminated", "Unterminated group"),
    ("Numbers out of order", "numbers out of order in {} quantifier"),
    ("quantifier", "Nothing to repeat"),
    ("out of order", "Range out of order in character class"),
    ("range with invalid atom", "Invalid character class"),
    ("named reference", "Invalid named capture referenced"),
    ("unicode escape", "Invalid Unicode escape"),
    ("hex digits", "Invalid Unicode escape"),
    ("Duplicated modifier", "Repeated flag in flag group"),
    ("Invalid modifiers", "Repeated flag in flag group"),
    ("Empty modifiers", "Invalid flag group"),
    ("modifiers", "Invalid group"),
    ("class set", "Invalid character in character class"),
    ("inside of", "Invalid set operation in character class"),
    ("entire pattern", "Lone quantifier brackets"),
];

pub fn parse(source: &Source, flags: Flags) -> Result<Tree, SyntaxError> {
    let allocator = Allocator::new();
    let mode = if flags.contains(Flags::UNICODE_SETS) { Some("v") } else { flags.either_unicode().then_some("u") };
    let pattern = LiteralParser::new(&allocator, &source.text, mode, Options::default()).parse().map_err(|error| {
        MESSAGES.iter().find(|(words, _)| error.message.contains(words)).map_or("Invalid escape", |entry| entry.1)
    })?;
    let mut by_name: FxHashMap<&str, Vec<u32>> = FxHashMap::default();
    for (name, group) in &source.group_names {
        by_name.entry(name).or_default().push(*group);
    }
    let mut builder = Builder {
        flags,
        backward: false,
        sets: Sets::default(),
        next_group: 1,
        open_groups: Vec::new(),
        earlier_branches: Vec::new(),
        names: &source.group_names,
        by_name,
        references: source.references.iter(),
        has_back_references: false,
        classes: source.classes.iter(),
        long_classes: Vec::new(),
    };
    let root = builder.disjunction(&pattern.body)?;
    let Builder { sets, next_group: capture_count, has_back_references, .. } = builder;
    Ok(Tree { root, sets, capture_count, has_back_references })
}

struct Builder<'s> {
    /// With the modifiers of the enclosing groups applied.
    flags: Flags,
    backward: bool,
    sets: Sets,
    next_group: u32,
    open_groups: Vec<u32>,
    /// For each enclosing disjunction, the groups in its finished branches. Only those may share a name with a new one.
    earlier_branches: Vec<std::ops::Range<u32>>,
    names: &'s [(String, u32)],
    by_name: FxHashMap<&'s str, Vec<u32>>,
    references: std::slice::Iter<'s, String>,
    has_back_references: bool,
    classes: std::slice::Iter<'s, Option<usize>>,
    long_classes: Vec<Class>,
}

impl Builder<'_> {
    fn disjunction(&mut self, disjunction: &ast::Disjunction) -> Result<Node, SyntaxError> {
        let first_group = self.next_group;
        let mut branches = Vec::with_capacity(disjunction.body.len());
        for branch in &disjunction.body {
            self.earlier_branches.push(first_group..self.next_group);
            branches.push(self.sequence(&branch.body)?);
            self.earlier_branches.pop();
        }
        Ok(self.alternatives(branches))
    }

    fn alternatives(&mut self, branches: Vec<Node>) -> Node {
        Node::alternatives(branches, self.backward, self.flags.either_unicode(), &mut self.sets)
    }

    fn sequence(&mut self, terms: &[Term]) -> Result<Node, SyntaxError> {
        let (mut parts, mut run) = (Vec::new(), Vec::new());
        for term in terms {
            if let Term::Character(character) = term
                && let Some(item) = self.plain_literal(character.value)
            {
                run.push(item.0);
                continue;
            }
            if !run.is_empty() {
                parts.push(Node::run(std::mem::take(&mut run), &self.sets));
            }
            parts.push(self.term(term)?);
        }
        let last = Node::run(run, &self.sets);
        if parts.is_empty() {
            return Ok(last);
        }
        parts.push(last);
        Ok(Node::sequence(parts, &self.sets))
    }

    /// The item for a character, if no set is needed to work it out.
    fn plain_literal(&self, c: u32) -> Option<Item> {
        if !self.flags.contains(Flags::IGNORE_CASE) {
            return (c < 0xd800).then(|| Item::literal(c, 0));
        }
        match u8::try_from(c).ok().filter(u8::is_ascii)?.to_ascii_lowercase() {
            b'k' | b's' if self.flags.either_unicode() => None,
            letter @ b'a'..=b'z' => Some(Item::literal(letter.into(), 0x20)),
            _ => Some(Item::literal(c, 0)),
        }
    }

    fn set(&mut self, set: CharSet) -> Node {
        Node::set(set, self.flags.either_unicode(), &mut self.sets)
    }

    fn character(&mut self, c: u32) -> Node {
        self.set(class::close(CharSet::range(c, c), self.flags))
    }

    fn brackets(&mut self, brackets: &ast::CharacterClass) -> Result<Node, SyntaxError> {
        let number = self.classes.next().copied().flatten();
        let class = match number.and_then(|number| self.long_classes.get(number)) {
            Some(earlier) => earlier.clone(),
            None => {
                let class = class::brackets(brackets, self.flags)?;
                self.long_classes.extend(number.map(|_| class.clone()));
                class
            }
        };
        Ok(self.class(class))
    }

    /// Longer strings go first, and the empty string last.
    fn class(&mut self, class: Class) -> Node {
        let mut strings: Vec<_> = class.strings.into_iter().collect();
        strings.sort_by_key(|string| std::cmp::Reverse(string.len()));
        let mut branches = Vec::with_capacity(strings.len() + 1);
        for string in &strings {
            let characters = string.iter().map(|&c| self.character(c)).collect();
            branches.push(Node::sequence(characters, &self.sets));
        }
        branches.insert(strings.partition_point(|string| !string.is_empty()), self.set(class.set));
        self.alternatives(branches)
    }

    /// All characters but line terminators, or all of them if `everything`.
    fn line_characters(everything: bool) -> CharSet {
        if everything { CharSet::range(0, END - 1) } else { class::line_terminators().complement() }
    }

    fn term(&mut self, term: &Term) -> Result<Node, SyntaxError> {
        let first_group = self.next_group;
        Ok(match term {
            Term::Character(character) => self.character(character.value),
            Term::Dot(_) => self.set(Self::line_characters(self.flags.contains(Flags::DOT_ALL))),
            Term::CharacterClassEscape(escape) => self.set(class::escape(escape.kind, self.flags)),
            Term::UnicodePropertyEscape(property) => self.class(class::property(property, self.flags)?),
            Term::CharacterClass(brackets) => self.brackets(brackets)?,
            Term::BoundaryAssertion(assertion) => self.assertion(assertion.kind),
            Term::LookAroundAssertion(look) => {
                use LookAroundAssertionKind::{Lookbehind, NegativeLookahead, NegativeLookbehind};
                let behind = matches!(look.kind, Lookbehind | NegativeLookbehind);
                let outer = std::mem::replace(&mut self.backward, behind);
                let body = self.disjunction(&look.body)?;
                self.backward = outer;
                let negate = matches!(look.kind, NegativeLookahead | NegativeLookbehind);
                Node::look(behind, negate, first_group..self.next_group, body)
            }
            Term::Quantifier(quantifier) => {
                let body = Box::new(self.term(&quantifier.body)?);
                let max = quantifier.max.map(|max| max as u32).filter(|&max| max < MAX_COUNT).unwrap_or(UNBOUNDED);
                let (min, groups) = (quantifier.min as u32, first_group..self.next_group);
                Node::repeat(Repeat { min, max, greedy: quantifier.greedy || min == max, groups, body }, &self.sets)
            }
            Term::CapturingGroup(group) => {
                self.check_name(first_group)?;
                self.next_group += 1;
                self.open_groups.push(first_group);
                let body = self.disjunction(&group.body)?;
                self.open_groups.pop();
                Node::capture(first_group, body)
            }
            Term::IgnoreGroup(group) => {
                let outer = self.flags;
                if let Some(modifiers) = &group.modifiers {
                    self.flags = (outer | modifier_flags(modifiers.enabling)) - modifier_flags(modifiers.disabling);
                }
                let body = self.disjunction(&group.body)?;
                self.flags = outer;
                body
            }
            Term::IndexedReference(reference) => self.back_reference(reference.index),
            Term::NamedReference(_) => {
                let groups = self.references.next().and_then(|name| self.by_name.get(name.as_str())).cloned();
                // At most one of the groups is set, and the others match the empty string.
                let groups = groups.ok_or("Invalid named capture referenced")?;
                let references = groups.into_iter().map(|group| self.back_reference(group)).collect();
                Node::sequence(references, &self.sets)
            }
        })
    }

    fn assertion(&mut self, kind: BoundaryAssertionKind) -> Node {
        if matches!(kind, BoundaryAssertionKind::Start | BoundaryAssertionKind::End) {
            let inside = self.sets.item(Self::line_characters(!self.flags.contains(Flags::MULTILINE)));
            return Node::look(kind == BoundaryAssertionKind::Start, true, 0..0, Node::run(vec![inside.0], &self.sets));
        }
        let word = self.sets.item(class::escape(ast::CharacterClassEscapeKind::W, self.flags));
        Node::boundary(word, kind == BoundaryAssertionKind::NegativeBoundary)
    }

    fn back_reference(&mut self, group: u32) -> Node {
        // A group is unset for as long as it is open.
        if self.open_groups.contains(&group) {
            return Node::empty();
        }
        self.has_back_references = true;
        let mut mode = Mode::empty();
        mode.set(Mode::IGNORE_CASE, self.flags.contains(Flags::IGNORE_CASE));
        mode.set(Mode::CODE_POINT, self.flags.either_unicode());
        Node::back_reference(group, mode)
    }

    /// Rejects a group if it and the last one with its name could both take part in a match.
    fn check_name(&self, group: u32) -> Result<(), SyntaxError> {
        let Ok(index) = self.names.binary_search_by_key(&group, |entry| entry.1) else { return Ok(()) };
        let namesakes = &self.by_name[self.names[index].0.as_str()];
        match namesakes[..namesakes.partition_point(|&other| other < group)].last() {
            Some(last) if !self.earlier_branches.iter().any(|groups| groups.contains(last)) => {
                Err("Duplicate capture group name".into())
            }
            _ => Ok(()),
        }
    }
}

fn modifier_flags(modifier: Modifier) -> Flags {
    let mut flags = Flags::empty();
    flags.set(Flags::IGNORE_CASE, modifier.contains(Modifier::I));
    flags.set(Flags::MULTILINE, modifier.contains(Modifier::M));
    flags.set(Flags::DOT_ALL, modifier.contains(Modifier::S));
    flags
}
