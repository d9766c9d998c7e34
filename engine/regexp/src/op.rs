//! The instructions of a program and their encoding.
//!
//! A match has a position, 32-bit registers and a stack of frames. Registers come in pairs: first the start and end of
//! each group, then the pairs that loops and lookarounds use. To backtrack is to pop a frame and resume the instruction
//! that pushed it: [`Op::Split`], [`Op::Keep`] or [`Op::Span`]. Targets are indices into the program's words.

/// As a target: backtrack instead of jumping. No instruction lies there, since the header does.
pub const BACKTRACK: u32 = 0;

/// As a count or a length: no limit.
pub const UNBOUNDED: u32 = u32::MAX;

/// A test of one character.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Item(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemKind {
    /// Matches `c` if `c | mask == value`. The mask is 0, or 0x20 for both cases of a letter.
    Literal {
        value: u16,
        mask: u16,
    },
    /// The index of one of the program's sets.
    Set(u32),
    Any,
}

impl Item {
    pub const ANY: Item = Item(u32::MAX);
    const SET: u32 = 1 << 31;

    pub(crate) fn literal(value: u32, mask: u32) -> Item {
        Item(value | mask << 16)
    }

    pub(crate) fn set(index: usize) -> Item {
        Item(Item::SET | index as u32)
    }

    #[inline(always)]
    pub fn kind(self) -> ItemKind {
        match self.0 {
            ..Item::SET => ItemKind::Literal { value: self.0 as u16, mask: (self.0 >> 16) as u16 },
            u32::MAX => ItemKind::Any,
            _ => ItemKind::Set(self.0 & !Item::SET),
        }
    }
}

bitflags::bitflags! {
    /// How an instruction reads the text.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Mode: u8 {
        /// What lies before the position.
        const BACKWARD = 1 << 0;
        /// Without moving.
        const PEEK = 1 << 1;
        /// Succeeding only on a mismatch; always with `PEEK`.
        const NEGATE = 1 << 2;
        /// A surrogate pair as one character; always with a single item.
        const CODE_POINT = 1 << 3;
        /// For a back reference: ignoring case.
        const IGNORE_CASE = 1 << 4;
        /// For a span: never giving anything back.
        const POSSESSIVE = 1 << 5;
    }
}

/// A greedy loop over one item. Unless possessive, it pushes one frame for all that it can give back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub mode: Mode,
    pub item: Item,
    /// In units. With `CODE_POINT`, `min` is at most 1 and `max` is unbounded.
    pub min: u32,
    pub max: u32,
    /// Giving back stops only before a unit that matches this.
    pub follow: Item,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op<'a> {
    /// Matches consecutive [`Item`]s, or goes to `otherwise` without moving.
    Test {
        mode: Mode,
        otherwise: u32,
        items: &'a [u32],
    },
    Span(Span),
    /// If the next unit is below 256, goes to `targets[i]`, where `i` is that byte of the table at word `table`.
    Switch {
        table: u32,
        targets: &'a [u32],
    },
    /// Moves over units that a test has peeked at.
    Advance(i32),
    /// Pushes a frame that resumes at the target, which lies ahead.
    Split(u32),
    Jump(u32),
    /// Pushes a frame that restores this register and the next, then backtracks further.
    Keep(u32),
    /// Stores the position in a register.
    Save(u32),
    /// Sets this register and the next to [`UNSET`](crate::UNSET).
    Clear(u32),
    /// Adds one to a register, wrapping.
    Increment(u32),
    /// Jumps if `(register < limit) == below`.
    JumpIfCount {
        register: u32,
        below: bool,
        limit: u32,
        target: u32,
    },
    /// Backtracks if the position equals the register.
    Progress(u32),
    /// Stores the stack's height and the position in a pair of registers.
    Mark(u32),
    /// Returns to the stack height and position of a mark.
    Cut(u32),
    BackReference {
        mode: Mode,
        group: u32,
    },
    Match,
}

const TEST: u8 = 0;
const SPAN: u8 = 1;
const SWITCH: u8 = 2;
const ADVANCE: u8 = 3;
const SPLIT: u8 = 4;
const JUMP: u8 = 5;
const KEEP: u8 = 6;
const SAVE: u8 = 7;
const CLEAR: u8 = 8;
const INCREMENT: u8 = 9;
const JUMP_IF_COUNT: u8 = 10;
const PROGRESS: u8 = 11;
const MARK: u8 = 12;
const CUT: u8 = 13;
const BACK_REFERENCE: u8 = 14;
const MATCH: u8 = 15;

impl<'a> Op<'a> {
    /// Appends the instruction. Its second word is its target, if it has one; a switch's targets start at its fourth.
    pub(crate) fn encode(self, words: &mut Vec<u32>) {
        let mut put = |opcode: u8, mode: u8, operands: &[u32], list: &[u32]| {
            words.push(u32::from(opcode) | u32::from(mode) << 8);
            words.extend(operands);
            words.extend(list);
        };
        match self {
            Op::Test { mode, otherwise, items } => put(TEST, mode.bits(), &[otherwise, items.len() as u32], items),
            Op::Span(Span { mode, item, min, max, follow }) => {
                put(SPAN, mode.bits(), &[item.0, min, max, follow.0], &[])
            }
            Op::Switch { table, targets } => put(SWITCH, 0, &[table, targets.len() as u32], targets),
            Op::Advance(by) => put(ADVANCE, 0, &[by as u32], &[]),
            Op::Split(target) => put(SPLIT, 0, &[target], &[]),
            Op::Jump(target) => put(JUMP, 0, &[target], &[]),
            Op::Keep(register) => put(KEEP, 0, &[register], &[]),
            Op::Save(register) => put(SAVE, 0, &[register], &[]),
            Op::Clear(register) => put(CLEAR, 0, &[register], &[]),
            Op::Increment(register) => put(INCREMENT, 0, &[register], &[]),
            Op::JumpIfCount { register, below, limit, target } => {
                put(JUMP_IF_COUNT, below.into(), &[target, register, limit], &[]);
            }
            Op::Progress(register) => put(PROGRESS, 0, &[register], &[]),
            Op::Mark(register) => put(MARK, 0, &[register], &[]),
            Op::Cut(register) => put(CUT, 0, &[register], &[]),
            Op::BackReference { mode, group } => put(BACK_REFERENCE, mode.bits(), &[group], &[]),
            Op::Match => put(MATCH, 0, &[0], &[]),
        }
    }

    /// The instruction at `pc`, and where the next one starts.
    #[inline(always)]
    pub(crate) fn decode(words: &'a [u32], pc: usize) -> (Op<'a>, usize) {
        let (first, head) = (words[pc + 1], words[pc]);
        let mode = Mode::from_bits_retain((head >> 8) as u8);
        let short = |op: Op<'a>| (op, pc + 2);
        let list = || &words[pc + 3..pc + 3 + words[pc + 2] as usize];
        match head as u8 {
            TEST => (Op::Test { mode, otherwise: first, items: list() }, pc + 3 + list().len()),
            SPAN => {
                let (follow, max, min) = (Item(words[pc + 4]), words[pc + 3], words[pc + 2]);
                (Op::Span(Span { mode, item: Item(first), min, max, follow }), pc + 5)
            }
            SWITCH => (Op::Switch { table: first, targets: list() }, pc + 3 + list().len()),
            ADVANCE => short(Op::Advance(first as i32)),
            SPLIT => short(Op::Split(first)),
            JUMP => short(Op::Jump(first)),
            KEEP => short(Op::Keep(first)),
            SAVE => short(Op::Save(first)),
            CLEAR => short(Op::Clear(first)),
            INCREMENT => short(Op::Increment(first)),
            JUMP_IF_COUNT => {
                let (limit, register) = (words[pc + 3], words[pc + 2]);
                (Op::JumpIfCount { register, below: !mode.is_empty(), limit, target: first }, pc + 4)
            }
            PROGRESS => short(Op::Progress(first)),
            MARK => short(Op::Mark(first)),
            CUT => short(Op::Cut(first)),
            BACK_REFERENCE => short(Op::BackReference { mode, group: first }),
            _ => short(Op::Match),
        }
    }
}
