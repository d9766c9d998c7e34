//! What the interpreter has seen at each instruction, and that as plain data for compilers and profiles.

use std::cell::Cell;
use std::rc::Rc;

use smallvec::SmallVec;
use thermos_bytecode::wire::Wire;
use thermos_bytecode::{Atom, FunctionId, Op, Routine, wire_struct};
use thermos_heap::{Kind, ShapeWord, Value};

use crate::{Code, ElementType, Known, Vm};

/// A site that has seen more shapes than this is megamorphic.
pub const MAX_SHAPES: usize = 4;
/// How many functions a call remembers.
const MAX_CALLEES: usize = 8;
const LOW_BITS: u32 = 10;
const LOW_MASK: u32 = (1 << LOW_BITS) - 1;

bitflags::bitflags! {
    /// The types that an operand has had.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Types: u32 {
        const INT = 1;
        const DOUBLE = 1 << 1;
        const STRING = 1 << 2;
        const BOOLEAN = 1 << 3;
        const NULLISH = 1 << 4;
        const OBJECT = 1 << 5;
        const SYMBOL = 1 << 6;
        const BIGINT = 1 << 7;
        const NUMBER = 3;
    }

    /// What a named access has found.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Access: u32 {
        const INLINE = 1;
        const OUTLINE = 1 << 1;
        /// A prototype's value, or nothing, for a name that some prototype has.
        const INHERITED = 1 << 2;
        /// Nothing, for a name that no prototype has.
        const ABSENT = 1 << 3;
        const ACCESSOR = 1 << 4;
        const ADD = 1 << 5;
        /// A method of a string.
        const STRING = 1 << 6;
        /// A value that no cache could hold, but that took no user code.
        const UNCACHED = 1 << 7;
        const GENERIC = 1 << 8;
        const MEGAMORPHIC = 1 << 9;
        const MANY_KEYS = 1 << 10;
        /// More than one header, which objects of one shape have if their prototypes differ.
        const MANY_HEADERS = 1 << 11;
        /// One bit for each type of element that a keyed site has met in a typed array.
        const ELEMENT_TYPES = 0xfff << 16;
    }

    /// What a keyed access, a `length` or an iteration has met.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Elements: u32 {
        const ARRAY = 1;
        /// Dense elements of what is no array.
        const OBJECT = 1 << 1;
        const STRING = 1 << 2;
        const TYPED_ARRAY = 1 << 3;
        /// A hole, or an index at or past the end.
        const MISSING = 1 << 4;
        /// The site's one name.
        const NAME = 1 << 5;
        const UNCACHED = 1 << 6;
        const GENERIC = 1 << 7;
    }

    /// The iterators that a step has met, other than plain arrays, and what they gave.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Steps: u32 {
        const ARRAY_ITERATOR = 1 << 10;
        const MAP_ITERATOR = 1 << 11;
        const SET_ITERATOR = 1 << 12;
        const OTHER = 1 << 13;
        /// At a character that is no surrogate, or at the end.
        const STRING_ITERATOR = 1 << 16;
        const ENTRIES = 1 << 14;
        const KEYS_OR_VALUES = 1 << 15;
    }
}

pub const TAKEN: u32 = 1 << 8;
pub const NOT_TAKEN: u32 = 1 << 9;
/// A keyed store has filled a hole within an array.
pub const FILLED_HOLE: u32 = 1 << 8;
/// Where the types of the second operand are.
pub const SECOND: u32 = LOW_BITS;
/// The result was no int32.
pub const OVERFLOW: u32 = 1 << 18;
/// For an instruction that records nothing else.
pub const RAN: u32 = 1;

impl Types {
    #[inline(always)]
    pub fn of(value: Value) -> Types {
        match value.as_cell().map(|cell| cell.kind()) {
            Some(Kind::String) => Types::STRING,
            Some(Kind::Symbol) => Types::SYMBOL,
            Some(Kind::BigInt) => Types::BIGINT,
            Some(_) => Types::OBJECT,
            None if value.is_int() => Types::INT,
            None if value.is_number() => Types::DOUBLE,
            None if value.is_bool() => Types::BOOLEAN,
            None => Types::NULLISH,
        }
    }

    #[inline(always)]
    pub(crate) fn of_both(a: Value, b: Value) -> u32 {
        Types::of(a).bits() | Types::of(b).bits() << SECOND
    }
}

/// What a site has called: a function's number, two flags, and a count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct Target(u32);

impl Target {
    /// The count stops here.
    pub const MAX_COUNT: u32 = (1 << 9) - 1;
    const LOOSE: u32 = 1 << 9;
    const THROUGH_CALL: u32 = 1 << 10;
    const SHIFT: u32 = 11;
    const MANY: u32 = u32::MAX >> Self::SHIFT;

    /// `function` is `None` for more than one.
    #[inline(always)]
    pub fn new(function: Option<FunctionId>, count: u32) -> Target {
        Target(function.map_or(Self::MANY, |function| function.0) << Self::SHIFT | count.clamp(1, Self::MAX_COUNT))
    }

    #[inline(always)]
    pub fn with_flags(self, is_through_call: bool, is_loose: bool) -> Target {
        Target(self.0 | (Self::THROUGH_CALL * u32::from(is_through_call)) | (Self::LOOSE * u32::from(is_loose)))
    }

    /// The function, if there was only one.
    pub fn function(self) -> Option<FunctionId> {
        Some(FunctionId(self.0 >> Self::SHIFT)).filter(|function| !matches!(function.0, 0 | Self::MANY))
    }

    /// The callee was always `Function.prototype.call`, and the rest is about what that called.
    pub fn is_through_call(self) -> bool {
        self.0 & Self::THROUGH_CALL != 0
    }

    /// A built-in needed the wider of its fast paths, or `new` had no ordinary target.
    pub fn is_loose(self) -> bool {
        self.0 & Self::LOOSE != 0
    }

    #[inline(always)]
    pub fn count(self) -> u32 {
        self.0 & Self::MAX_COUNT
    }

    #[inline(always)]
    fn is_many(self) -> bool {
        self.0 >> Self::SHIFT == Self::MANY
    }

    /// Adds its count to that of the same function in a list, if it is one in JavaScript.
    fn add_to(self, callees: &mut Vec<Target>) {
        match callees.iter().position(|known| known.function() == self.function()) {
            Some(index) => callees[index] = Target::new(self.function(), callees[index].count() + self.count()),
            None if self.function() >= Some(crate::FIRST_FUNCTION) && callees.len() < MAX_CALLEES => {
                callees.push(Target::new(self.function(), self.count()))
            }
            None => {}
        }
    }

    #[inline(always)]
    pub(crate) fn merge(self, other: Target) -> Target {
        let (count, loose) = ((self.count() + other.count()).min(Self::MAX_COUNT), (self.0 | other.0) & Self::LOOSE);
        let callee = if (self.0 ^ other.0) < Self::THROUGH_CALL || self.0 == 0 || other.0 == 0 {
            (self.0 | other.0) & !(Self::THROUGH_CALL - 1)
        } else {
            Self::MANY << Self::SHIFT | self.0 & other.0 & Self::THROUGH_CALL
        };
        Target(callee | loose | count)
    }
}

/// An instruction as the interpreter runs it.
#[repr(C)]
pub struct Instruction {
    pub op: Op,
    /// Bits; or a site's number above ten bits; or a [`Target`]. See [`Recording`].
    pub(crate) feedback: Cell<u32>,
}

impl Instruction {
    #[inline(always)]
    pub(crate) fn note(&self, bits: u32) {
        self.feedback.set(self.feedback.get() | bits);
    }

    /// Gives what the instruction had called before, if the call should be noted among its callees too.
    #[inline(always)]
    pub(crate) fn note_call(&self, target: Target) -> Option<Target> {
        let before = Target(self.feedback.get());
        self.feedback.set(before.merge(target).0);
        (before.count() < Target::MAX_COUNT && before.merge(target).is_many()).then_some(before)
    }

    pub(crate) fn has_site(&self) -> bool {
        matches!(recording(&self.op), Recording::Site)
    }

    #[inline(always)]
    pub(crate) fn site_number(&self) -> u32 {
        self.feedback.get() >> LOW_BITS
    }

    pub(crate) fn set_site_number(&self, number: u32) {
        self.note(number << LOW_BITS);
    }
}

impl Code {
    #[inline(never)]
    pub(crate) fn note_callees(&self, instruction: &Instruction, targets: &[Target]) {
        let mut by_instruction = self.callees.borrow_mut();
        let callees = by_instruction.entry(self.pc_of(instruction)).or_default();
        targets.iter().for_each(|target| target.add_to(callees));
    }

    /// Notes a call to a known function, and the function that it passes the call on to.
    #[inline(never)]
    pub(crate) fn note_known_call(&self, instruction: &Instruction, (target, inner): (Target, Option<FunctionId>)) {
        if inner.is_some() && Target(instruction.feedback.get()).count() < Target::MAX_COUNT {
            self.note_callees(instruction, &[Target::new(inner, 1)]);
        }
        if let Some(before) = instruction.note_call(target) {
            self.note_callees(instruction, &[before, target]);
        }
    }
}

/// How an instruction uses its feedback word.
enum Recording {
    Bits,
    Site,
    Call,
}

fn recording(op: &Op) -> Recording {
    match op {
        Op::GetNamed { .. } | Op::GetLength { .. } | Op::SetNamed { .. } | Op::DefineNamed { .. } => Recording::Site,
        Op::GetKeyed { .. } | Op::SetKeyed { .. } | Op::DefineKeyed { .. } => Recording::Site,
        Op::GetGlobal { .. } | Op::SetGlobal { .. } | Op::NewObject { .. } => Recording::Site,
        Op::Call { .. } | Op::Construct { .. } => Recording::Call,
        Op::Runtime { routine: Routine::CallSpread | Routine::ConstructSpread, .. } => Recording::Call,
        _ => Recording::Bits,
    }
}

/// All that one instruction has seen. The default is "never ran".
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Observation {
    pub bits: u32,
    pub access: Access,
    pub shapes: SmallVec<[ShapeWord; MAX_SHAPES]>,
    pub target: Target,
    /// A sample of what was called, if that was more than one function, or of what a known function called in turn.
    pub callees: Vec<Target>,
    pub key: Atom,
}

impl Observation {
    pub fn first(&self) -> Types {
        Types::from_bits_truncate(self.bits)
    }

    pub fn second(&self) -> Types {
        Types::from_bits_truncate(self.bits >> SECOND)
    }

    pub fn elements(&self) -> Elements {
        Elements::from_bits_truncate(self.bits)
    }

    /// The one type of element that a site has met, if it has met nothing but typed arrays.
    pub fn element_type(&self) -> Option<ElementType> {
        let types = (self.access & Access::ELEMENT_TYPES).bits() >> 16;
        let is_alone = types.is_power_of_two() && self.elements() - Elements::MISSING == Elements::TYPED_ARRAY;
        is_alone.then(|| ElementType::ALL[types.ilog2() as usize])
    }

    pub fn has_run(&self) -> bool {
        self.bits != 0 || !self.access.is_empty() || self.target.count() > 0
    }

    pub fn merge(&mut self, other: &Observation) {
        self.bits |= other.bits;
        self.access |= other.access;
        let both = [self.target, other.target];
        self.target = self.target.merge(other.target);
        let apart = both.iter().filter(|_| self.target.is_many());
        apart.chain(&other.callees).for_each(|target| target.add_to(&mut self.callees));
        if self.key.0 == 0 {
            self.key = other.key;
        } else if other.key.0 != 0 && other.key != self.key {
            self.access |= Access::MANY_KEYS;
        }
        for &shape in &other.shapes {
            match self.shapes.len() {
                _ if self.shapes.contains(&shape) => {}
                MAX_SHAPES => self.access |= Access::MEGAMORPHIC,
                _ => self.shapes.push(shape),
            }
        }
    }
}

impl Wire for Observation {
    fn write(&self, out: &mut Vec<u8>) {
        [self.bits, self.access.bits(), self.target.0, self.key.0].iter().for_each(|number| number.write(out));
        self.shapes.iter().map(|shape| shape.0).collect::<Vec<_>>().write(out);
        self.callees.iter().map(|callee| callee.0).collect::<Vec<_>>().write(out);
    }

    fn read(input: &mut &[u8]) -> Option<Self> {
        let ((bits, access), (target, key)) = Wire::read(input)?;
        let shapes = Vec::<u32>::read(input)?.into_iter().map(ShapeWord).collect();
        let callees = Vec::<u32>::read(input)?.into_iter().map(Target).collect();
        Some(Observation {
            bits,
            access: Access::from_bits_retain(access),
            shapes,
            target: Target(target),
            callees,
            key,
        })
    }
}

wire_struct! {
    /// All that a function has seen.
    #[derive(Clone, Debug, Default)]
    pub struct Feedback {
        pub calls: u32,
        /// The instructions that recorded something, in order.
        pub observations: Vec<(u32, Observation)>,
    }
}

impl Feedback {
    pub fn at(&self, pc: u32) -> Option<&Observation> {
        self.observations.binary_search_by_key(&pc, |entry| entry.0).ok().map(|index| &self.observations[index].1)
    }

    pub fn merge(&mut self, other: &Feedback) {
        self.calls = self.calls.saturating_add(other.calls);
        self.observations.extend_from_slice(&other.observations);
        self.observations.sort_by_key(|entry| entry.0);
        self.observations.dedup_by(|later, kept| (later.0 == kept.0).then(|| kept.1.merge(&later.1)).is_some());
    }
}

impl Vm {
    /// What the function has seen in this process.
    pub fn own_feedback(&self, function: FunctionId) -> Feedback {
        let Some(code) = self.existing_code(function) else { return Feedback::default() };
        let observe = |instruction: &Instruction| match (recording(&instruction.op), instruction.feedback.get()) {
            (Recording::Bits, bits) => Observation { bits, ..Observation::default() },
            (Recording::Call, target) => {
                let callees = code.callees.borrow().get(&code.pc_of(instruction)).cloned().unwrap_or_default();
                Observation { target: Target(target), callees, ..Observation::default() }
            }
            (Recording::Site, word) => {
                let site = self.site_of(instruction);
                let shapes = site.shapes.into_iter().filter(|shape| shape.0 != 0).collect();
                let (bits, callees) = (word & LOW_MASK, Vec::new());
                Observation { bits, access: site.seen, shapes, target: site.target, callees, key: site.key }
            }
        };
        let recorded = (0..).zip(&code.instructions).filter(|(_, instruction)| instruction.feedback.get() != 0);
        let observations = recorded.map(|(pc, instruction)| (pc, observe(instruction))).collect();
        Feedback { calls: code.calls.get(), observations }
    }

    /// What the function has seen here and in training.
    pub fn feedback(&self, function: FunctionId) -> Rc<Feedback> {
        if let Some(method) = Known::from_function(function) {
            return Rc::new(crate::callback_loops::feedback(method));
        }
        let mut feedback = self.own_feedback(function);
        if let Some(stored) = self.stored_for(function).and_then(|stored| stored.feedback(function)) {
            feedback.merge(&stored);
        }
        Rc::new(feedback)
    }
}
