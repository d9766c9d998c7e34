//! What is known of a function: its header from parsing, and its body once it has bytecode.

use crate::operand::byte_enum;
use crate::wire::wire_struct;
use crate::{Atom, FunctionId, Label, Op, Reg};

bitflags::bitflags! {
    /// What a caller must know of a function. Every closure carries a copy.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    #[repr(transparent)]
    pub struct FunctionFlags: u8 {
        const CONSTRUCTOR = 1;
        /// A class constructor. Its own bytecode throws if it is called without `new`.
        const CLASS = 1 << 1;
        /// Its caller makes no `this`, and its own bytecode makes sure that it returns an object.
        const DERIVED = 1 << 2;
        const GENERATOR = 1 << 3;
        const ASYNC = 1 << 4;
        const STRICT = 1 << 5;
        /// The call fills [`Reg::NEW_TARGET`]. Classes, generators and async functions all have this.
        const TAKES_NEW_TARGET = 1 << 6;
        /// Written in Rust.
        const NATIVE = 1 << 7;
    }
}

wire_struct! {
    /// Offsets are in bytes of the source as UTF-8.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct FunctionHeader {
        /// The `name` property.
        pub name: Atom,
        /// What a stack trace calls it, such as `Parser.next`. Empty for an anonymous function.
        pub trace_name: Atom,
        /// The text that `toString` gives.
        pub start: u32,
        pub end: u32,
        /// The `length` property.
        pub length: u32,
        pub flags: FunctionFlags,
    }
}

byte_enum! {
    /// What the call puts in the register after the last parameter.
    pub enum Collect {
        Nothing,
        /// An array of the arguments past the parameters.
        Rest,
        /// An unmapped arguments object whose `callee` throws.
        StrictArguments,
        /// An unmapped arguments object whose `callee` is the function.
        SloppyArguments,
    }
}

wire_struct! {
    /// Exceptions from the instructions `start..end` go to `target`.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Handler {
        pub start: Label,
        pub end: Label,
        pub target: Label,
    }
}

byte_enum! {
    pub enum SwitchKind { Int, String }
}

wire_struct! {
    #[derive(Clone, Debug, PartialEq)]
    pub struct SwitchTable {
        pub kind: SwitchKind,
        /// Distinct integers or atoms, in ascending order.
        pub cases: Vec<(i32, Label)>,
    }
}

wire_struct! {
    #[derive(Clone, Debug, PartialEq)]
    pub struct FunctionBody {
        pub register_count: u16,
        pub parameter_count: u16,
        pub collect: Collect,
        /// How many properties the function's own text gives to `this`, to size its instances.
        pub this_property_count: u16,
        pub ops: Vec<Op>,
        /// For each instruction, the offset in the source that a stack trace shows.
        pub positions: Vec<u32>,
        /// In order, and with no overlap: each range names its innermost handler.
        pub handlers: Vec<Handler>,
        pub switches: Vec<SwitchTable>,
        pub templates: Vec<Vec<Atom>>,
        pub declarations: Vec<Vec<(FunctionId, FunctionFlags)>>,
    }
}

impl FunctionBody {
    pub fn handler_at(&self, pc: u32) -> Option<Label> {
        let index = self.handlers.partition_point(|handler| handler.end.0 <= pc);
        self.handlers.get(index).filter(|handler| handler.start.0 <= pc).map(|handler| handler.target)
    }

    /// The register that [`Collect`] fills.
    #[inline]
    pub fn collect_register(&self) -> Reg {
        Reg(Reg::FIRST_PARAMETER.0 + self.parameter_count)
    }

    /// Visits each instruction that the one at `pc` may jump to, not counting its handler.
    pub fn for_each_target(&self, pc: usize, mut visit: impl FnMut(Label)) {
        match self.ops[pc] {
            Op::Switch { table, .. } => self.switches[table as usize].cases.iter().for_each(|case| visit(case.1)),
            op => op.target().into_iter().for_each(visit),
        }
    }
}
