//! Tests, as branches wherever that is how they are used.

use cranelift_codegen::ir::condcodes::{CondCode, FloatCC, IntCC};
use cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use thermos_bytecode::Relation;
use thermos_vm::{Cell, Closure, FunctionFlags, Helper, JsString, Kind, Object, Value as Js};

use super::Lowering;
use crate::ir::{ExitId, NodeId, Op, Order, Test};
use crate::types::Types;

type Comparison = (IntCC, Value, Value);

/// The sets of types that one comparison recognises, largest first. Those of cells need to know that it is one.
const CLASSES: [Types; 13] = [
    Types::NUMBER,
    Types::NULLISH,
    Types::INT,
    Types::UNDEFINED,
    Types::NULL,
    Types::BOOLEAN,
    Types::EMPTY,
    Types::CELL,
    Types::OBJECT,
    Types::FUNCTION,
    Types::STRING,
    Types::SYMBOL,
    Types::BIGINT,
];

impl Lowering<'_> {
    fn against(&mut self, condition: IntCC, value: Value, bits: u64) -> Comparison {
        (condition, value, self.like(value, bits))
    }

    pub(super) fn is_cell(&mut self, value: Value) -> Comparison {
        let tag = self.masked(value, Js::NOT_CELL);
        self.against(IntCC::Equal, tag, 0)
    }

    fn has_kind(&mut self, cell: Value, first: Kind, last: Kind) -> Comparison {
        let kind = self.load(I8, cell, 0);
        match last {
            _ if first == last => self.against(IntCC::Equal, kind, first as u64),
            Kind::CallableProxy => self.against(IntCC::UnsignedGreaterThanOrEqual, kind, first as u64),
            _ => {
                let distance = self.plus(kind, (first as u64).wrapping_neg());
                self.against(IntCC::UnsignedLessThanOrEqual, distance, last as u64 - first as u64)
            }
        }
    }

    fn is_in_class(&mut self, value: Value, class: Types) -> Comparison {
        let mut equals = |mask: u64, constant: Js| {
            let kept = if mask == 0 { value } else { self.masked(value, !mask) };
            self.against(IntCC::Equal, kept, constant.bits())
        };
        match class {
            Types::NULLISH => equals(Js::NULL.bits() ^ Js::UNDEFINED.bits(), Js::NULL),
            Types::BOOLEAN => equals(1, Js::FALSE),
            Types::UNDEFINED => equals(0, Js::UNDEFINED),
            Types::NULL => equals(0, Js::NULL),
            Types::EMPTY => equals(0, Js::EMPTY),
            Types::NUMBER => self.against(IntCC::UnsignedGreaterThanOrEqual, value, Js::DOUBLE_OFFSET),
            Types::INT => self.against(IntCC::UnsignedGreaterThanOrEqual, value, Js::INT_TAG),
            Types::CELL => self.is_cell(value),
            Types::OBJECT => self.has_kind(value, Kind::Object, Kind::CallableProxy),
            Types::FUNCTION => self.has_kind(value, Kind::Function, Kind::CallableProxy),
            Types::STRING => self.has_kind(value, Kind::String, Kind::String),
            Types::SYMBOL => self.has_kind(value, Kind::Symbol, Kind::Symbol),
            _ => self.has_kind(value, Kind::BigInt, Kind::BigInt),
        }
    }

    fn decide(&mut self, (condition, a, b): Comparison, yes: Block, no: Block) {
        self.branch_if(condition, a, b, yes, no);
    }

    /// Goes to `target` if the comparison holds, and else goes on.
    fn divert(&mut self, (condition, a, b): Comparison, target: Block) {
        self.require(condition.complement(), a, b, target);
    }

    pub(super) fn insist(&mut self, (condition, a, b): Comparison, otherwise: Block) {
        self.require(condition, a, b, otherwise);
    }

    /// The class whose comparison answers the question, and whether that says yes.
    fn deciding_class(known: Types, wanted: Types) -> Option<(Types, bool)> {
        let is_usable =
            |class: &Types| !class.is_within(Types::CELL) || *class == Types::CELL || known.is_within(Types::CELL);
        let matching =
            |side: Types| CLASSES.into_iter().filter(is_usable).rfind(|&class| class & known == side & known);
        matching(wanted).map(|class| (class, true)).or_else(|| matching(!wanted).map(|class| (class, false)))
    }

    /// Rules out one class after another, until one comparison decides.
    fn branch_on_types(&mut self, value: Value, mut known: Types, wanted: Types, yes: Block, no: Block) {
        loop {
            if known.is_within(wanted) || !known.intersects(wanted) {
                return self.jump(if known.intersects(wanted) { yes } else { no }, &[]);
            }
            if let Some((class, says_yes)) = Self::deciding_class(known, wanted) {
                let comparison = self.is_in_class(value, class);
                return if says_yes { self.decide(comparison, yes, no) } else { self.decide(comparison, no, yes) };
            }
            let side_of = |types: Types| {
                if types.is_within(wanted) { Some(yes) } else { (!types.intersects(wanted)).then_some(no) }
            };
            let others = known - Types::CELL;
            if let Some(target) = side_of(others).filter(|_| !others.is_empty()) {
                let is_cell = self.is_cell(value);
                self.insist(is_cell, target);
                known &= Types::CELL;
                continue;
            }
            // The rarer side is peeled off.
            let rarer =
                if (known & wanted).bits().count_ones() * 2 <= known.bits().count_ones() { wanted } else { !wanted };
            let candidates = || {
                CLASSES
                    .into_iter()
                    .filter(|class| class.intersects(known) && (others.is_empty() || !class.intersects(Types::CELL)))
            };
            let class = candidates()
                .find(|&class| (class & known).is_within(rarer))
                .or_else(|| candidates().find(|&class| side_of(class & known).is_some()));
            let class = class.expect("the smallest classes hold one type each, but for the last of a kind");
            let comparison = self.is_in_class(value, class);
            self.divert(comparison, side_of(class & known).expect("the class is on one side"));
            known -= class;
        }
    }

    /// The test as one comparison of integers, if it is that simple.
    fn comparison(&mut self, id: NodeId) -> Option<Comparison> {
        let node = &self.graph[id];
        let test = match &node.op {
            Op::Test(test) => test,
            Op::Not => return self.comparison(node.inputs[0]).map(|(condition, a, b)| (condition.complement(), a, b)),
            _ => {
                let flag = self.value(id);
                return Some(self.against(IntCC::NotEqual, flag, 0));
            }
        };
        Some(match *test {
            Test::Types { known, wanted } => {
                let (class, says_yes) = Self::deciding_class(known, wanted)?;
                let value = self.input(id, 0);
                let (condition, a, b) = self.is_in_class(value, class);
                (if says_yes { condition } else { condition.complement() }, a, b)
            }
            Test::Kinds(first, last) => {
                let cell = self.input(id, 0);
                self.has_kind(cell, first, last)
            }
            Test::Shapes(ref shapes) if shapes.len() == 1 => {
                let cell = self.input(id, 0);
                let word = self.load(I32, cell, 0);
                self.against(IntCC::Equal, word, shapes[0].0.into())
            }
            Test::Function(function, flags) => {
                let closure = self.input(id, 0);
                let identity = self.load(I32, closure, Closure::IDENTITY);
                self.against(
                    IntCC::Equal,
                    identity,
                    Closure::pack_identity(function, FunctionFlags::from_bits_retain(flags)).into(),
                )
            }
            Test::Bits(order) => {
                let conditions =
                    [IntCC::Equal, IntCC::SignedLessThan, IntCC::SignedLessThanOrEqual, IntCC::UnsignedLessThan];
                const { assert!(Order::Below as usize == 3) };
                (conditions[order as usize], self.input(id, 0), self.input(id, 1))
            }
            Test::Flag(offset) => {
                let byte = self.load_vm(I8, offset as usize);
                let bit = self.masked(byte, 1);
                self.against(IntCC::NotEqual, bit, 0)
            }
            _ => return None,
        })
    }

    fn compare_doubles(&mut self, id: NodeId, relation: Relation) -> Value {
        let condition = match relation {
            Relation::Less => FloatCC::LessThan,
            Relation::LessOrEqual => FloatCC::LessThanOrEqual,
            Relation::Greater => FloatCC::GreaterThan,
            Relation::GreaterOrEqual => FloatCC::GreaterThanOrEqual,
            Relation::StrictEqual | Relation::LooseEqual => FloatCC::Equal,
        };
        let (a, b) = (self.input(id, 0), self.input(id, 1));
        self.b.ins().fcmp(condition, a, b)
    }

    /// Zero or one.
    pub(super) fn test_value(&mut self, id: NodeId) -> Value {
        if let Op::Test(Test::Doubles(relation)) = self.graph[id].op {
            return self.compare_doubles(id, relation);
        }
        if let Some((condition, a, b)) = self.comparison(id) {
            return self.b.ins().icmp(condition, a, b);
        }
        let (yes, no, (done, flag)) = (self.next_block(), self.next_block(), self.join(I8));
        self.branch(id, yes, no);
        for (block, outcome) in [(yes, 1), (no, 0)] {
            self.enter(block);
            let outcome = self.b.ins().iconst(I8, outcome);
            self.jump(done, &[outcome]);
        }
        self.enter(done);
        flag
    }

    pub(super) fn branch(&mut self, id: NodeId, yes: Block, no: Block) {
        if let Some(comparison) = self.comparison(id) {
            return self.decide(comparison, yes, no);
        }
        let node = &self.graph[id];
        let Op::Test(test) = &node.op else { return self.branch(node.inputs[0], no, yes) };
        if let Test::Doubles(relation) = *test {
            let holds = self.compare_doubles(id, relation);
            self.b.ins().brif(holds, yes, &[], no, &[]);
            return;
        }
        let value = self.input(id, 0);
        match *test {
            Test::Types { known, wanted } => self.branch_on_types(value, known, wanted, yes, no),
            Test::Shapes(ref shapes) => {
                let word = self.load(I32, value, 0);
                shapes[1..].iter().for_each(|shape| self.require_bits(IntCC::NotEqual, word, shape.0.into(), yes));
                self.branch_if_bits(IntCC::Equal, word, shapes[0].0.into(), yes, no);
            }
            Test::IsZero => {
                self.require_bits(IntCC::NotEqual, value, Js::int(0).bits(), yes);
                self.branch_if_bits(IntCC::Equal, value, Js::NEGATIVE_ZERO.bits(), yes, no);
            }
            Test::Truthy { types, otherwise } => self.truthy(value, types, otherwise, yes, no),
            Test::StrictEqual { both_strings } => {
                let other = self.input(id, 1);
                self.strict_equal([value, other], both_strings, yes, no);
            }
            Test::HasText { known, atom, length } => self.has_text(id, value, known, (atom.0, length), yes, no),
            Test::Inherits(exit) => {
                let (prototype, exit) = (self.input(id, 1), self.exit(exit));
                self.inherits(value, prototype, exit, yes, no);
            }
            Test::Kinds(..) | Test::Function(..) | Test::Bits(_) | Test::Flag(_) | Test::Doubles(_) => {
                unreachable!("handled above")
            }
        }
    }

    fn truthy(&mut self, value: Value, types: Types, otherwise: Option<ExitId>, yes: Block, no: Block) {
        let exit = otherwise.map(|exit| self.exit(exit));
        let groups = [Types::BOOLEAN | Types::NULLISH, Types::CELL, Types::NUMBER];
        let groups: Vec<Types> = groups.into_iter().filter(|group| group.intersects(types)).collect();
        for (index, &group) in groups.iter().enumerate() {
            let next = if index + 1 < groups.len() { Some(self.next_block()) } else { exit };
            if let Some(next) = next {
                let is_in_group = match group {
                    Types::CELL => self.is_cell(value),
                    Types::NUMBER => {
                        self.is_in_class(value, if types.contains(Types::DOUBLE) { Types::NUMBER } else { Types::INT })
                    }
                    _ => self.against(IntCC::UnsignedLessThanOrEqual, value, Js::UNDEFINED.bits()),
                };
                self.insist(is_in_group, next);
            }
            match group {
                // Only an empty string and a BigInt zero have no shape and no length in their first word.
                Types::CELL => {
                    let first_word = self.load(I64, value, 0);
                    self.branch_if_bits(IntCC::UnsignedGreaterThan, first_word, 0xffff, yes, no);
                }
                Types::NUMBER => {
                    for falsy in [Js::NAN, Js::NEGATIVE_ZERO].into_iter().filter(|_| types.contains(Types::DOUBLE)) {
                        self.require_bits(IntCC::NotEqual, value, falsy.bits(), no);
                    }
                    self.branch_if_bits(IntCC::NotEqual, value, Js::int(0).bits(), yes, no);
                }
                _ => self.branch_if_bits(IntCC::Equal, value, Js::TRUE.bits(), yes, no),
            }
            next.filter(|_| index + 1 < groups.len()).inspect(|&next| self.enter(next));
        }
    }

    fn ask_if_equal(&mut self, values: [Value; 2], yes: Block, no: Block) {
        let equal = self.call_preserving(Helper::StrictEquals, &values);
        self.branch_if_bits(IntCC::NotEqual, equal, 0, yes, no);
    }

    fn strict_equal(&mut self, [a, b]: [Value; 2], both_strings: bool, yes: Block, no: Block) {
        let slow = self.new_block(true);
        if both_strings {
            self.require(IntCC::NotEqual, a, b, yes);
        } else {
            let (same, not_cells) = (self.next_block(), self.next_block());
            self.require(IntCC::NotEqual, a, b, same);
            let either = self.b.ins().bor(a, b);
            let (are_cells, cells) = (self.is_cell(either), self.next_block());
            self.decide(are_cells, cells, not_cells);
            self.enter(same);
            self.branch_if_bits(IntCC::NotEqual, a, Js::NAN.bits(), yes, no);
            // Of all numbers with different bits, only the two zeros are equal.
            self.enter(not_cells);
            let difference = self.b.ins().bxor(a, b);
            self.branch_if_bits(IntCC::Equal, difference, Js::int(0).bits() ^ Js::NEGATIVE_ZERO.bits(), slow, no);
            self.enter(cells);
            let has_content = self.has_kind(a, Kind::String, Kind::BigInt);
            self.insist(has_content, no);
        }
        let lengths = [a, b].map(|cell| self.load(I32, cell, Cell::LENGTH));
        self.require(IntCC::Equal, lengths[0], lengths[1], no);
        if both_strings {
            let atoms = [a, b].map(|string| self.load(I32, string, JsString::ATOM));
            atoms.iter().for_each(|&atom| self.require_bits(IntCC::NotEqual, atom, 0, slow));
            self.branch_if(IntCC::Equal, atoms[0], atoms[1], yes, no);
        } else {
            self.jump(slow, &[]);
        }
        self.enter(slow);
        self.ask_if_equal([a, b], yes, no);
    }

    fn has_text(&mut self, id: NodeId, value: Value, known: Types, (atom, length): (u32, u32), yes: Block, no: Block) {
        if known != Types::STRING {
            let is_string = self.next_block();
            self.branch_on_types(value, known, Types::STRING, is_string, no);
            self.enter(is_string);
        }
        if length == 0 {
            let actual = self.load(I32, value, Cell::LENGTH);
            return self.branch_if_bits(IntCC::Equal, actual, 0, yes, no);
        }
        let (actual, slow) = (self.load(I32, value, JsString::ATOM), self.new_block(true));
        self.require_bits(IntCC::NotEqual, actual, atom.into(), yes);
        self.branch_if_bits(IntCC::NotEqual, actual, 0, no, slow);
        self.enter(slow);
        let actual = self.load(I32, value, Cell::LENGTH);
        self.require_bits(IntCC::Equal, actual, length.into(), no);
        let expected = self.input(id, 1);
        self.ask_if_equal([value, expected], yes, no);
    }

    fn inherits(&mut self, object: Value, wanted: Value, exit: Block, yes: Block, no: Block) {
        let ((step, link), orphan) = (self.join(I32), self.new_block(true));
        let first = self.load(I32, object, Object::PROTOTYPE);
        self.require_bits(IntCC::NotEqual, first, 0, orphan);
        self.jump(step, &[first]);
        self.enter(orphan);
        let is_exotic = self.has_kind(object, Kind::StringObject, Kind::CallableProxy);
        self.decide(is_exotic, exit, no);
        self.enter(step);
        self.require(IntCC::NotEqual, link, wanted, yes);
        let prototype = self.expand(link);
        let next = self.load(I32, prototype, Object::PROTOTYPE);
        self.require_bits(IntCC::NotEqual, next, 0, no);
        self.jump(step, &[next]);
    }
}
