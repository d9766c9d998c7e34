//! The instruction set, declared once. Encoding, disassembly and liveness derive from the field types.
//!
//! Only [`Op::JumpBack`] jumps backwards, loops nest and are entered at their first instruction, and a handler
//! follows the range that it covers. The compiler relies on that to translate a function in one pass.

use crate::wire::Wire;
use crate::{Arguments, Atom, FunctionFlags, FunctionId, InOut, Label, Oddball, Operand, Out, Reg};
use crate::{Relation, Routine, Test};

macro_rules! opcodes {
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $type:ty),* };)*) => {
        /// One instruction. Fields are in order of size, so that each fits twelve bytes.
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[repr(u8)]
        pub enum Op { $($(#[$doc])* $name { $($field: $type),* }),* }

        crate::operand::byte_enum! { pub enum Opcode { $($name),* } }

        impl Op {
            pub fn name(&self) -> &'static str {
                match self { $(Op::$name { .. } => stringify!($name)),* }
            }

            #[inline(always)]
            pub fn for_each_operand(&self, mut visit: impl FnMut(Operand)) {
                match *self { $(Op::$name { $($field),* } => { $(visit($field.into());)* })* }
            }
        }

        impl Wire for Op {
            fn write(&self, out: &mut Vec<u8>) {
                match self { $(Op::$name { $($field),* } => { Opcode::$name.write(out); $($field.write(out);)* })* }
            }

            #[inline(always)]
            fn read(input: &mut &[u8]) -> Option<Self> {
                Some(match Opcode::read(input)? { $(Opcode::$name => Op::$name { $($field: Wire::read(input)?),* }),* })
            }
        }
    };
}

opcodes! {
    Move { dst: Out, src: Reg };
    LoadOddball { value: Oddball, dst: Out };
    LoadInt { dst: Out, value: i32 };
    /// A number that is no int32, as the halves of its bits.
    LoadDouble { dst: Out, low: u32, high: u32 };
    LoadString { dst: Out, text: Atom };

    Add { dst: Out, a: Reg, b: Reg };
    Subtract { dst: Out, a: Reg, b: Reg };
    Multiply { dst: Out, a: Reg, b: Reg };
    Divide { dst: Out, a: Reg, b: Reg };
    Remainder { dst: Out, a: Reg, b: Reg };
    Power { dst: Out, a: Reg, b: Reg };
    BitAnd { dst: Out, a: Reg, b: Reg };
    BitOr { dst: Out, a: Reg, b: Reg };
    BitXor { dst: Out, a: Reg, b: Reg };
    ShiftLeft { dst: Out, a: Reg, b: Reg };
    ShiftRight { dst: Out, a: Reg, b: Reg };
    ShiftRightUnsigned { dst: Out, a: Reg, b: Reg };
    /// `dst = a + b` for a literal `b`.
    AddInt { dst: Out, a: Reg, b: i32 };
    /// `dst = a - b` for a literal `b`.
    SubtractInt { dst: Out, a: Reg, b: i32 };
    /// `dst = a & b` for a literal `b`.
    BitAndInt { dst: Out, a: Reg, b: i32 };
    /// `dst = ToNumeric(src) + by`, where `by` is 1 or -1.
    Increment { dst: Out, src: Reg, by: i32 };
    Negate { dst: Out, src: Reg };
    BitNot { dst: Out, src: Reg };
    ToNumber { dst: Out, src: Reg };
    ToNumeric { dst: Out, src: Reg };
    ToString { dst: Out, src: Reg };
    Not { dst: Out, src: Reg };
    TypeOf { dst: Out, src: Reg };
    /// `dst = (a relation b) != negate`
    Compare { relation: Relation, negate: bool, dst: Out, a: Reg, b: Reg };
    /// `dst = test(src) != negate`
    Is { test: Test, negate: bool, dst: Out, src: Reg };
    /// `dst = key in object`
    In { dst: Out, key: Reg, object: Reg };
    InstanceOf { dst: Out, value: Reg, class: Reg };

    Jump { to: Label };
    /// Goes to the first instruction of a loop, and counts how often it has.
    JumpBack { to: Label };
    /// Like all conditional jumps, jumps if the condition equals `when`.
    JumpIfTruthy { when: bool, src: Reg, to: Label };
    JumpIfIs { when: bool, test: Test, src: Reg, to: Label };
    JumpIfLess { when: bool, a: Reg, b: Reg, to: Label };
    JumpIfLessOrEqual { when: bool, a: Reg, b: Reg, to: Label };
    JumpIfGreater { when: bool, a: Reg, b: Reg, to: Label };
    JumpIfGreaterOrEqual { when: bool, a: Reg, b: Reg, to: Label };
    JumpIfStrictEqual { when: bool, a: Reg, b: Reg, to: Label };
    JumpIfLooseEqual { when: bool, a: Reg, b: Reg, to: Label };
    /// `a === b` for a literal `b`.
    JumpIfInt { when: bool, a: Reg, b: i32, to: Label };
    /// `a === b` for a literal `b`.
    JumpIfString { when: bool, a: Reg, b: Atom, to: Label };
    /// Jumps to the case of `FunctionBody::switches[table]` that strictly equals `src`, or falls through.
    Switch { src: Reg, table: u32 };
    /// Records that it ran. It starts each target of a `Switch`, so that unused cases stay out of machine code.
    Reach {};
    Return { src: Reg };
    Throw { src: Reg };
    /// Starts every handler, and takes the pending exception.
    Catch { dst: Out };

    /// A scope of `length` empty slots.
    NewScope { dst: Out, parent: Reg, length: u32 };
    /// A copy of a scope of `length` slots, for the next iteration of a loop.
    CloneScope { dst: Out, src: Reg, length: u32 };
    /// Reads a slot of the scope `depth` parents above `scope`. `constant` promises that the slot is written
    /// once, and that this instruction or the `CheckInitialized` after it proves that it has been.
    GetScoped { constant: bool, dst: Out, scope: Reg, depth: u16, slot: u32 };
    /// `GetScoped` for a slot that is sure to hold a closure of `function` over that very scope.
    GetScopedFunction { depth: u8, dst: Out, scope: Reg, slot: u16, function: FunctionId };
    /// Reads through an import: `slot` holds the exporter's scope, and the next slot an index into that.
    GetImported { dst: Out, scope: Reg, depth: u16, slot: u32 };
    SetScoped { src: Reg, scope: Reg, depth: u16, slot: u32 };
    /// Throws a ReferenceError about `name` if `src` is empty.
    CheckInitialized { src: Reg, name: Atom };
    /// Reads a global binding. `or_undefined` is for `typeof`, which does not throw if there is none.
    GetGlobal { or_undefined: bool, dst: Out, name: Atom };
    SetGlobal { strict: bool, src: Reg, name: Atom };
    /// The receiver of a sloppy function: the global object for a nullish `src`, else `ToObject(src)`.
    BindThis { dst: Out, src: Reg };

    /// `name` is never an array index, here and in the other named instructions, and here it is never `length`.
    GetNamed { dst: Out, object: Reg, name: Atom };
    GetLength { dst: Out, object: Reg };
    SetNamed { strict: bool, object: Reg, src: Reg, name: Atom };
    /// CreateDataPropertyOrThrow.
    DefineNamed { object: Reg, src: Reg, name: Atom };
    /// `key` may be a private name, here and in the other keyed instructions. Those look at own properties only,
    /// and throw if the name is missing or, for `DefineKeyed`, present.
    GetKeyed { dst: Out, object: Reg, key: Reg };
    SetKeyed { strict: bool, object: Reg, key: Reg, src: Reg };
    DefineKeyed { object: Reg, key: Reg, src: Reg };

    /// An object with the distinct names of `FunctionBody::templates[template]`, set to `values`.
    NewObject { dst: Out, values: Arguments, template: u32 };
    /// An empty value makes a hole.
    NewArray { dst: Out, values: Arguments };
    NewRegExp { flags: u8, dst: Out, source: Atom };
    NewClosure { flags: FunctionFlags, dst: Out, scope: Reg, function: FunctionId };
    /// Fills slots of `scope`, from `slot` on, with closures over it of the `FunctionBody::declarations[list]`.
    DeclareFunctions { scope: Reg, slot: u32, list: u32 };

    Call { dst: Out, callee: Reg, this: Reg, arguments: Arguments };
    /// `new callee(...)` passes `callee` as `new_target`.
    Construct { dst: Out, callee: Reg, new_target: Reg, arguments: Arguments };
    /// An operation too rare or too large for an instruction of its own.
    Runtime { routine: Routine, dst: Out, arguments: Arguments };

    /// GetIterator. The two results mean something only to the other iterator instructions: an untouched array
    /// gives itself and an index.
    IteratorOpen { iterator: Out, next: Out, src: Reg };
    /// IteratorStepValue. Jumps to `done`, with `dst` undefined, if there is no more.
    IteratorStep { dst: Out, iterator: Reg, next: InOut, done: Label };
    /// IteratorClose. `quiet` is for a throw completion, which ignores whatever closing throws or returns.
    IteratorClose { quiet: bool, iterator: Reg, next: Reg };

    /// The first instruction of a generator or async function. If the call passed a coroutine as
    /// [`Reg::NEW_TARGET`], it goes on at the `Resumed` that the coroutine stopped before.
    Resume {};
    /// Saves the registers in `coroutine` and returns `src` to the caller. The next instruction is `Resumed`.
    Suspend { coroutine: Reg, src: Reg };
    /// Restores the registers, and gives the value and the mode that the coroutine was resumed with.
    Resumed { value: Out, mode: Out };
}

const _: () = assert!(size_of::<Op>() == 12);

impl Op {
    /// Whether the next instruction can follow this one.
    pub fn falls_through(&self) -> bool {
        !matches!(self, Op::Jump { .. } | Op::JumpBack { .. } | Op::Return { .. } | Op::Throw { .. })
    }

    /// Where this instruction may jump to. The cases of a `Switch` are in its table.
    pub fn target(&self) -> Option<Label> {
        let mut target = None;
        self.for_each_operand(|operand| {
            if let Operand::Label(label) = operand {
                target = Some(label);
            }
        });
        target
    }

    pub fn target_mut(&mut self) -> Option<&mut Label> {
        match self {
            Op::Jump { to }
            | Op::JumpBack { to }
            | Op::JumpIfTruthy { to, .. }
            | Op::JumpIfIs { to, .. }
            | Op::JumpIfLess { to, .. }
            | Op::JumpIfLessOrEqual { to, .. }
            | Op::JumpIfGreater { to, .. }
            | Op::JumpIfGreaterOrEqual { to, .. }
            | Op::JumpIfStrictEqual { to, .. }
            | Op::JumpIfLooseEqual { to, .. }
            | Op::JumpIfInt { to, .. }
            | Op::JumpIfString { to, .. }
            | Op::IteratorStep { done: to, .. } => Some(to),
            _ => None,
        }
    }

    pub fn for_each_read(&self, mut visit: impl FnMut(Reg)) {
        if matches!(self, Op::Resume {} | Op::Resumed { .. }) {
            visit(Reg::NEW_TARGET);
        }
        self.for_each_operand(|operand| match operand {
            Operand::In(register) | Operand::InOut(InOut(register)) => visit(register),
            Operand::Arguments(arguments) => arguments.iter().for_each(&mut visit),
            _ => {}
        });
    }

    pub fn for_each_write(&self, mut visit: impl FnMut(Reg)) {
        self.for_each_operand(|operand| {
            if let Operand::Out(Out(register)) | Operand::InOut(InOut(register)) = operand {
                visit(register);
            }
        });
    }
}
