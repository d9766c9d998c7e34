//! Turns a [`Tree`] into a program.
//!
//! Each node is emitted knowing what can follow it. A choice looks at the next unit first, and pushes a frame only if
//! both of its sides could take that unit.

mod assembler;
mod repeat;

use std::ops::Range;

use crate::program::{Field, push_bytes};
use crate::sets::{Next, Sets};
use crate::tree::{Kind, Node, Tree};
use crate::{BACKTRACK, Flags, Item, Mode, Op, SyntaxError, UNBOUNDED};
use assembler::{Assembler, Label};

const MAX_WORDS: usize = 1 << 26;
/// With this many branches, a table beats testing each in turn.
const MIN_SWITCH_BRANCHES: usize = 6;

pub fn emit(tree: Tree, names: &[(String, u32)], flags: Flags) -> Result<Vec<u32>, SyntaxError> {
    let Tree { root, sets, capture_count, has_back_references } = tree;
    let mut emitter = Emitter { code: Assembler::new(), sets, registers: capture_count * 2, has_back_references };
    emitter.node(&root, Context { follow: Next::ALL, certain: true, backward: false, undo: has_back_references });
    if emitter.code.size() > MAX_WORDS {
        return Err(SyntaxError::TOO_LARGE);
    }
    emitter.code.put(Op::Match);

    let Emitter { code, mut sets, registers, .. } = emitter;
    let anchored = flags.contains(Flags::STICKY) || root.is_anchored(true);
    let first = root.facts.before(Next::ALL);
    let leading_span = match &root.opening().kind {
        Kind::Repeat(repeat) if repeat.max == UNBOUNDED && !has_back_references => {
            repeat.body.single().filter(|(_, mode)| mode.is_empty())
        }
        _ => None,
    };
    let ends_at_end = !anchored && root.is_anchored(false);
    let mut words = code.finish();
    for (field, value) in [
        (Field::Flags, flags.bits().into()),
        (Field::CaptureCount, capture_count),
        (Field::RegisterCount, registers),
        (Field::MinLength, root.facts.min.max((!first.end).into())),
        (Field::MaxFromEnd, if ends_at_end { root.facts.max } else { UNBOUNDED }),
        (Field::Anchored, anchored.into()),
        (Field::First, if first.end { Item::ANY } else { sets.item_for(first) }.0),
        (Field::LeadingSpan, leading_span.map_or(Item::ANY, |(item, _)| item).0),
    ] {
        words[field as usize] = value;
    }
    sets.write(&mut words);
    words[Field::Names as usize] = words.len() as u32;
    for (name, group) in names {
        words.extend([*group, name.len() as u32]);
        push_bytes(&mut words, name.as_bytes());
    }
    Ok(words)
}

#[derive(Clone, Copy)]
struct Context {
    /// What must come next for the rest of the pattern to match.
    follow: Next,
    /// The rest matches whatever comes next.
    certain: bool,
    backward: bool,
    /// A group set here can be seen after backtracking, so its old value must be kept.
    undo: bool,
}

impl Context {
    /// What must come next where `node` starts.
    fn next_before(self, node: &Node) -> Next {
        if self.backward { Next::ALL } else { node.facts.before(self.follow) }
    }

    fn direction(self) -> Mode {
        if self.backward { Mode::BACKWARD } else { Mode::empty() }
    }
}

struct Emitter {
    code: Assembler,
    sets: Sets,
    registers: u32,
    has_back_references: bool,
}

impl Emitter {
    fn register_pair(&mut self) -> u32 {
        self.registers += 2;
        self.registers - 2
    }

    fn node(&mut self, node: &Node, context: Context) {
        if self.code.size() > MAX_WORDS {
            return;
        }
        match &node.kind {
            Kind::Run(items) if items.is_empty() => {}
            Kind::Run(items) => self.code.test(items, context.direction()),
            Kind::CodePoint(item) => self.code.test(&[item.0], context.direction() | Mode::CODE_POINT),
            Kind::Sequence(nodes) => self.sequence(nodes, context),
            Kind::Alternatives(branches) => self.alternatives(branches, Context { undo: true, ..context }),
            Kind::Capture { group, body } => {
                if context.undo {
                    self.code.defer(Op::Keep(group * 2));
                }
                self.code.defer(Op::Save(group * 2 + u32::from(context.backward)));
                self.node(body, context);
                self.code.defer(Op::Save(group * 2 + u32::from(!context.backward)));
            }
            Kind::Repeat(repeat) => self.repeat(repeat, context),
            Kind::Look { behind, negate, groups, body } => self.look(*behind, *negate, groups.clone(), body),
            Kind::Boundary { word, negate } => self.boundary(*word, *negate, context.follow),
            Kind::BackReference { group, mode } => {
                self.code.put(Op::BackReference { mode: *mode | context.direction(), group: *group });
            }
        }
    }

    fn sequence(&mut self, nodes: &[Node], mut context: Context) {
        let mut steps: Vec<(&Node, Context)> = Vec::with_capacity(nodes.len());
        for index in 0..nodes.len() {
            let node = &nodes[if context.backward { index } else { nodes.len() - 1 - index }];
            steps.push((node, context));
            context =
                Context { follow: context.next_before(node), certain: context.certain && node.facts.total, ..context };
        }
        for (node, context) in steps.into_iter().rev() {
            self.node(node, context);
        }
    }

    /// Starts a choice between what is emitted next, which needs `this` to come next, and the code at `other`, which
    /// needs `that`. `ahead` is the node that is emitted next, if one is.
    fn choose(&mut self, this: Next, ahead: Option<&Node>, other: Label, that: Next) {
        self.code.choose(other, this.overlaps(that));
        let tests_itself = ahead.is_some_and(|node| matches!(&node.opening().kind, Kind::Run(run) if !run.is_empty()));
        if this == Next::ALL || tests_itself {
            return;
        }
        let (next, mode) = if this.end { (this.complement(), Mode::PEEK | Mode::NEGATE) } else { (this, Mode::PEEK) };
        let item = self.sets.item_for(next);
        self.code.test(&[item.0], mode);
    }

    fn alternatives(&mut self, branches: &[Node], context: Context) {
        let firsts: Vec<Next> = branches.iter().map(|branch| context.next_before(branch)).collect();
        let mut later = vec![Next::NONE; branches.len()];
        for index in (1..branches.len()).rev() {
            later[index - 1] = later[index] | firsts[index];
        }
        let labels: Vec<Label> = branches.iter().map(|_| self.code.label()).collect();
        let done = self.code.label();
        if branches.len() >= MIN_SWITCH_BRANCHES && firsts[0] != Next::ALL {
            self.switch(&firsts, &labels);
        }
        for (index, branch) in branches.iter().enumerate() {
            self.code.bind(labels[index]);
            let is_last = index + 1 == branches.len();
            if !is_last {
                self.choose(firsts[index], Some(branch), labels[index + 1], later[index]);
            }
            self.node(branch, context);
            if !is_last {
                self.code.put(Op::Jump(done));
            }
        }
        self.code.bind(done);
    }

    /// Jumps to the first branch that can take the next unit.
    fn switch(&mut self, firsts: &[Next], labels: &[Label]) {
        let (mut table, mut targets, mut left) = ([0; 256], Vec::new(), Next::ALL);
        for (&first, &label) in firsts.iter().zip(labels).chain([(&Next::ALL, &BACKTRACK)]) {
            if (first & left).units().next().is_some() {
                (first & left).units().for_each(|unit| table[unit] = targets.len() as u8);
                targets.push(label);
                left = left & first.complement();
            }
        }
        self.code.switch(table, &targets);
    }

    fn look(&mut self, behind: bool, negate: bool, groups: Range<u32>, body: &Node) {
        let context = Context { follow: Next::ALL, certain: true, backward: behind, undo: true };
        let mut peek = Mode::PEEK | context.direction();
        peek.set(Mode::NEGATE, negate);
        match &body.kind {
            Kind::Run(items) if !items.is_empty() => return self.code.test(items, peek),
            Kind::CodePoint(item) => return self.code.test(&[item.0], peek | Mode::CODE_POINT),
            _ => {}
        }
        let (mark, passed) = (self.register_pair(), self.code.label());
        if negate {
            // The body cannot match unless the next unit suits it.
            self.choose(context.next_before(body), None, passed, Next::NONE);
        }
        // The cut drops the frames that the body pushes, so its groups are kept here.
        groups.for_each(|group| self.code.put(Op::Keep(group * 2)));
        self.code.put(Op::Mark(mark));
        if negate {
            self.code.choose(passed, true);
        }
        self.node(body, context);
        self.code.put(Op::Cut(mark));
        if negate {
            self.code.put(Op::Jump(BACKTRACK));
            self.code.bind(passed);
        }
    }

    fn boundary(&mut self, word: Item, negate: bool, follow: Next) {
        let (word_units, items) = (self.sets.summary(word), &[word.0]);
        // The mode that tests one side, given whether the other is a word character.
        let opposite = |is_word: bool| if is_word != negate { Mode::PEEK | Mode::NEGATE } else { Mode::PEEK };
        if follow.is_within(Next::WORD) || !follow.overlaps(word_units) {
            return self.code.test(items, opposite(follow.is_within(Next::WORD)) | Mode::BACKWARD);
        }
        let (after_other, done) = (self.code.label(), self.code.label());
        self.code.put_now(Op::Test { mode: Mode::PEEK | Mode::BACKWARD, otherwise: after_other, items });
        self.code.test(items, opposite(true));
        self.code.put_now(Op::Jump(done));
        self.code.bind_between_peeks(after_other);
        self.code.test(items, opposite(false));
        self.code.bind_between_peeks(done);
    }
}
