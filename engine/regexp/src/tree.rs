//! A pattern with flags and classes resolved. Each node is simplified, and its facts are worked out, as it is made.

use std::ops::Range;

use crate::charset::{CharSet, END};
use crate::sets::{Next, Sets};
use crate::{Item, ItemKind, Mode, UNBOUNDED};

pub struct Tree {
    pub root: Node,
    pub sets: Sets,
    pub capture_count: u32,
    pub has_back_references: bool,
}

pub struct Node {
    pub kind: Kind,
    pub facts: Facts,
}

pub enum Kind {
    /// Consecutive code units, as [`Item`]s. An empty run matches the empty string.
    Run(Vec<u32>),
    /// One code point from a set that holds surrogates or astral characters.
    CodePoint(Item),
    Sequence(Vec<Node>),
    Alternatives(Vec<Node>),
    Capture {
        group: u32,
        body: Box<Node>,
    },
    Repeat(Repeat),
    /// `groups` are those inside the body.
    Look {
        behind: bool,
        negate: bool,
        groups: Range<u32>,
        body: Box<Node>,
    },
    Boundary {
        word: Item,
        negate: bool,
    },
    BackReference {
        group: u32,
        mode: Mode,
    },
}

pub struct Repeat {
    pub min: u32,
    pub max: u32,
    pub greedy: bool,
    pub groups: Range<u32>,
    pub body: Box<Node>,
}

/// What holds for every forward match of a node.
#[derive(Clone, Copy)]
pub struct Facts {
    /// The first unit, if it consumes any.
    pub first: Next,
    /// What comes next, if it consumes none.
    pub through: Next,
    /// Bounds on its length in units.
    pub min: u32,
    pub max: u32,
    /// It matches at every position.
    pub total: bool,
    /// The last unit that it consumes, if any, is an ASCII word character.
    ends_in_word: bool,
}

impl Facts {
    const EMPTY: Facts =
        Facts { first: Next::NONE, through: Next::ALL, min: 0, max: 0, total: true, ends_in_word: true };
    const ASSERTION: Facts = Facts { total: false, ..Facts::EMPTY };

    /// What can come next where the node starts, given what can where it ends.
    pub fn before(&self, follow: Next) -> Next {
        self.first | (self.through & follow)
    }

    fn then(self, next: &Facts) -> Facts {
        Facts {
            first: self.before(next.first),
            through: self.through & next.through,
            min: self.min.saturating_add(next.min),
            max: self.max.saturating_add(next.max),
            total: self.total && next.total,
            ends_in_word: next.ends_in_word && (next.min > 0 || self.ends_in_word),
        }
    }

    fn or(self, other: Facts) -> Facts {
        Facts {
            first: self.first | other.first,
            through: self.through | other.through,
            min: self.min.min(other.min),
            max: self.max.max(other.max),
            total: self.total || other.total,
            ends_in_word: self.ends_in_word && other.ends_in_word,
        }
    }
}

/// Alternatives are merged into a trie up to this depth.
const TRIE_DEPTH: u32 = 6;
/// Up to this many repeats of one unit become a run.
const MAX_UNROLLED: u32 = 8;

impl Node {
    pub fn empty() -> Node {
        Node { kind: Kind::Run(Vec::new()), facts: Facts::EMPTY }
    }

    pub fn run(items: Vec<u32>, sets: &Sets) -> Node {
        let (Some(&first), Some(&last)) = (items.first(), items.last()) else { return Node::empty() };
        let (first, length) = (sets.summary(Item(first)), items.len() as u32);
        let ends_in_word = sets.summary(Item(last)).is_within(Next::WORD);
        let facts = Facts { first, through: Next::NONE, min: length, max: length, total: false, ends_in_word };
        Node { kind: Kind::Run(items), facts }
    }

    /// One character from `set`.
    pub fn set(set: CharSet, unicode: bool, sets: &mut Sets) -> Node {
        let pairs = unicode && (set.overlaps(0xd800, 0xdfff) || set.overlaps(0x10000, END));
        if let [c @ 0x10000..END, end] = *set.boundaries()
            && unicode
            && end == c + 1
        {
            return Node::run(vec![0xd7c0 + (c >> 10), 0xdc00 + (c & 0x3ff)], sets);
        }
        let item = sets.item(set);
        let unit = Node::run(vec![item.0], sets);
        if pairs { Node { kind: Kind::CodePoint(item), facts: Facts { max: 2, ..unit.facts } } } else { unit }
    }

    /// The item, if the node is exactly one character, and how to read that character.
    pub fn single(&self) -> Option<(Item, Mode)> {
        match &self.kind {
            Kind::Run(items) if items.len() == 1 => Some((Item(items[0]), Mode::empty())),
            Kind::CodePoint(item) => Some((*item, Mode::CODE_POINT)),
            _ => None,
        }
    }

    pub fn sequence(parts: Vec<Node>, sets: &Sets) -> Node {
        let mut nodes: Vec<Node> = Vec::with_capacity(parts.len());
        let mut facts = Facts::EMPTY;
        let mut add = |mut node: Node| {
            // After a word character, a boundary only says what comes next, which later steps can use.
            if let Kind::Boundary { word, negate } = node.kind
                && facts.min > 0
                && facts.ends_in_word
            {
                node = Node::look(false, !negate, 0..0, Node::run(vec![word.0], sets));
            }
            facts = facts.then(&node.facts);
            match (nodes.last_mut(), &node.kind) {
                (_, Kind::Run(items)) if items.is_empty() => {}
                (Some(Node { kind: Kind::Run(run), facts }), Kind::Run(items)) => {
                    run.extend(items);
                    *facts = facts.then(&node.facts);
                }
                _ => nodes.push(node),
            }
        };
        for part in parts {
            match part.kind {
                Kind::Sequence(inner) => inner.into_iter().for_each(&mut add),
                _ => add(part),
            }
        }
        if nodes.len() > 1 {
            Node { kind: Kind::Sequence(nodes), facts }
        } else {
            nodes.pop().unwrap_or_else(Node::empty)
        }
    }

    /// Takes at least one branch.
    pub fn alternatives(branches: Vec<Node>, backward: bool, unicode: bool, sets: &mut Sets) -> Node {
        if branches.len() == 1 {
            return Node::choice(branches);
        }
        let mut merged = Vec::with_capacity(branches.len());
        let mut branches = branches.into_iter().peekable();
        while let Some(branch) = branches.next() {
            let Some((item, _)) =
                branch.single().filter(|_| branches.peek().is_some_and(|next| next.single().is_some()))
            else {
                merged.push(branch);
                continue;
            };
            let mut ranges = Vec::new();
            sets.add_ranges(item, &mut ranges);
            while let Some((item, _)) = branches.peek().and_then(Node::single) {
                sets.add_ranges(item, &mut ranges);
                branches.next();
            }
            merged.push(Node::set(CharSet::from_ranges(ranges), unicode, sets));
        }
        Node::trie(merged, if backward { 0 } else { TRIE_DEPTH }, sets)
    }

    fn choice(mut branches: Vec<Node>) -> Node {
        if branches.len() == 1 {
            return branches.remove(0);
        }
        let facts = branches.iter().map(|branch| branch.facts).reduce(Facts::or).unwrap_or(Facts::EMPTY);
        Node { kind: Kind::Alternatives(branches), facts }
    }

    /// The run that the node opens with.
    fn head(&self) -> &[u32] {
        match &self.kind {
            Kind::Run(items) => items,
            Kind::Sequence(nodes) => nodes[0].head(),
            _ => &[],
        }
    }

    fn without_head(self, count: usize, sets: &Sets) -> Node {
        match self.kind {
            Kind::Run(items) => Node::run(items[count..].to_vec(), sets),
            Kind::Sequence(mut nodes) => {
                nodes[0] = std::mem::replace(&mut nodes[0], Node::empty()).without_head(count, sets);
                Node::sequence(nodes, sets)
            }
            _ => self,
        }
    }

    /// Shares the common prefixes of branches. Those that open with different literals cannot both match, so their
    /// order is free.
    fn trie(mut branches: Vec<Node>, depth: u32, sets: &Sets) -> Node {
        if depth == 0 || branches.len() < 3 {
            return Node::choice(branches);
        }
        // The key is the same for the two cases of a letter, which keeps branches that may overlap in order.
        let key = |node: &Node| match Item(*node.head().first()?).kind() {
            ItemKind::Literal { value, .. } => Some(value | 0x20),
            _ => None,
        };
        for stretch in branches.chunk_by_mut(|a, b| key(a).is_some() && key(b).is_some()) {
            stretch.sort_by_cached_key(key);
        }
        let mut shared = Vec::new();
        let mut branches = branches.into_iter().peekable();
        while let Some(branch) = branches.next() {
            let (mut common, mut group) = (branch.head().len(), vec![branch]);
            while let Some(next) = branches.next_if(|next| common > 0 && next.head().first() == group[0].head().first())
            {
                common = group[0].head()[..common].iter().zip(next.head()).take_while(|(a, b)| a == b).count();
                group.push(next);
            }
            if group.len() == 1 {
                shared.append(&mut group);
                continue;
            }
            let prefix = Node::run(group[0].head()[..common].to_vec(), sets);
            let rests = group.into_iter().map(|branch| branch.without_head(common, sets)).collect();
            shared.push(Node::sequence(vec![prefix, Node::trie(rests, depth - 1, sets)], sets));
        }
        Node::choice(shared)
    }

    pub fn capture(group: u32, body: Node) -> Node {
        Node { facts: body.facts, kind: Kind::Capture { group, body: Box::new(body) } }
    }

    pub fn repeat(repeat: Repeat, sets: &Sets) -> Node {
        let Repeat { min, max, .. } = repeat;
        let body = repeat.body.facts;
        // An optional iteration that consumes nothing is rejected.
        if max == 0 || (min == 0 && body.max == 0) {
            return Node::empty();
        }
        if max == 1 && min == 1 || body.max == 0 {
            return *repeat.body;
        }
        if let Kind::Run(items) = &repeat.body.kind
            && min == max
            && min.saturating_mul(body.min) <= MAX_UNROLLED
        {
            return Node::run(items.repeat(min as usize), sets);
        }
        let facts = Facts {
            through: if min == 0 { Next::ALL } else { body.through },
            min: body.min.saturating_mul(min),
            max: body.max.saturating_mul(max),
            total: min == 0 || body.total,
            ..body
        };
        Node { kind: Kind::Repeat(repeat), facts }
    }

    pub fn look(behind: bool, negate: bool, groups: Range<u32>, body: Node) -> Node {
        let through = match body.single() {
            _ if behind => Next::ALL,
            _ if !negate => body.facts.before(Next::ALL),
            Some((Item::ANY, _)) => Next::END,
            Some(_) => {
                let mut others = body.facts.first.complement();
                others.wide = true;
                others
            }
            None => Next::ALL,
        };
        let kind = Kind::Look { behind, negate, groups, body: Box::new(body) };
        Node { kind, facts: Facts { through, ..Facts::ASSERTION } }
    }

    pub fn boundary(word: Item, negate: bool) -> Node {
        Node { kind: Kind::Boundary { word, negate }, facts: Facts::ASSERTION }
    }

    pub fn back_reference(group: u32, mode: Mode) -> Node {
        let facts = Facts { first: Next::END.complement(), max: UNBOUNDED, ends_in_word: false, ..Facts::ASSERTION };
        Node { kind: Kind::BackReference { group, mode }, facts }
    }

    /// Whether every match starts at the start of the text (`at_start`), or else ends at its end.
    pub fn is_anchored(&self, at_start: bool) -> bool {
        match &self.kind {
            Kind::Look { behind, negate: true, body, .. } => {
                *behind == at_start && body.single().is_some_and(|(item, _)| item == Item::ANY)
            }
            Kind::Sequence(nodes) => nodes.iter().any(|node| node.is_anchored(at_start)),
            Kind::Alternatives(nodes) => nodes.iter().all(|node| node.is_anchored(at_start)),
            Kind::Capture { body, .. } => body.is_anchored(at_start),
            Kind::Repeat(repeat) => repeat.min > 0 && repeat.body.is_anchored(at_start),
            _ => false,
        }
    }

    /// The first thing that the node does, apart from opening groups.
    pub fn opening(&self) -> &Node {
        match &self.kind {
            Kind::Sequence(nodes) => nodes[0].opening(),
            Kind::Capture { body, .. } => body.opening(),
            _ => self,
        }
    }

    /// Lists, in ascending order, the groups that every match of the node sets.
    pub fn certain_groups(&self, groups: &mut Vec<u32>) {
        match &self.kind {
            Kind::Sequence(nodes) => nodes.iter().for_each(|node| node.certain_groups(groups)),
            Kind::Capture { group, body } => {
                groups.push(*group);
                body.certain_groups(groups);
            }
            _ => {}
        }
    }
}
