//! The types of an instruction's fields. What an instruction reads, writes and jumps to follows from them.

use crate::{FunctionFlags, Routine};

/// A register that an instruction reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reg(pub u16);

/// The call fills the registers up to the last parameter. All others start with garbage.
impl Reg {
    /// Always `undefined`. Never written.
    pub const UNDEFINED: Reg = Reg(0);
    /// The running closure. Never written.
    pub const CALLEE: Reg = Reg(1);
    /// The receiver as it was passed, or empty in a derived constructor. Never written.
    pub const THIS: Reg = Reg(2);
    /// The scope that the running closure captured. Never written.
    pub const SCOPE: Reg = Reg(3);
    /// `new.target`, or the coroutine being resumed. Filled only under [`FunctionFlags::TAKES_NEW_TARGET`].
    pub const NEW_TARGET: Reg = Reg(4);
    pub const FIRST_PARAMETER: Reg = Reg(5);
    /// A frame has at most this many registers.
    pub const LIMIT: u16 = 1 << 14;

    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// A register that an instruction writes, after it has read all of its inputs and only if it does not throw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Out(pub Reg);

/// A register that an instruction reads and then writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InOut(pub Reg);

/// The index of an instruction in its function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Label(pub u32);

/// The number of an interned string or of a symbol. Zero is no atom.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Atom(pub u32);

/// The number of a function's code, which all of its closures share.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct FunctionId(pub u32);

/// Up to two registers anywhere in the frame, or any number of consecutive ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arguments(pub(crate) [u16; 2]);

impl Arguments {
    const RANGE: u16 = 3;
    pub const NONE: Arguments = Arguments([0, 0]);

    #[inline]
    pub const fn one(first: Reg) -> Self {
        Self([Reg::LIMIT | first.0, 0])
    }

    #[inline]
    pub const fn two(first: Reg, second: Reg) -> Self {
        Self([(2 * Reg::LIMIT) | first.0, second.0])
    }

    pub const fn range(first: Reg, count: u16) -> Self {
        match count {
            0 => Self::NONE,
            1 => Self::one(first),
            2 => Self::two(first, Reg(first.0 + 1)),
            _ => Self([(Self::RANGE * Reg::LIMIT) | first.0, count]),
        }
    }

    #[inline(always)]
    pub const fn is_range(self) -> bool {
        self.0[0] / Reg::LIMIT == Self::RANGE
    }

    #[inline(always)]
    pub const fn count(self) -> usize {
        (if self.is_range() { self.0[1] } else { self.0[0] / Reg::LIMIT }) as usize
    }

    /// The first register, or [`Reg::UNDEFINED`] if there is none.
    #[inline(always)]
    pub const fn first(self) -> Reg {
        Reg(self.0[0] % Reg::LIMIT)
    }

    /// The second register, or [`Reg::UNDEFINED`] if there is none.
    #[inline(always)]
    pub const fn second(self) -> Reg {
        if self.is_range() { Reg(self.first().0 + 1) } else { Reg(self.0[1]) }
    }

    #[inline(always)]
    pub fn iter(self) -> impl ExactSizeIterator<Item = Reg> {
        (0..self.count() as u16).map(move |i| if i == 1 { self.second() } else { Reg(self.first().0 + i) })
    }
}

/// Declares a one-byte operand with a list of its values, from which it is decoded.
#[macro_export]
macro_rules! byte_enum {
    ($(#[$doc:meta])* pub enum $name:ident { $($(#[$variant_doc:meta])* $variant:ident),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum $name { $($(#[$variant_doc])* $variant),* }

        impl $name {
            pub const ALL: &[$name] = &[$($name::$variant),*];
        }

        impl $crate::wire::Wire for $name {
            fn write(&self, out: &mut Vec<u8>) {
                out.push(*self as u8);
            }

            #[inline(always)]
            fn read(input: &mut &[u8]) -> Option<Self> {
                Self::ALL.get(usize::from(<u8 as $crate::wire::Wire>::read(input)?)).copied()
            }
        }
    };
}
pub use byte_enum;

byte_enum! {
    /// `Empty` is no JavaScript value: it marks a hole in an array, or a binding that is not initialised.
    pub enum Oddball { Undefined, Null, False, True, Empty }
}

byte_enum! {
    pub enum Relation { Less, LessOrEqual, Greater, GreaterOrEqual, StrictEqual, LooseEqual }
}

byte_enum! {
    /// A question about one value that runs no user code.
    pub enum Test {
        Undefined, Null, Nullish, True, False, Empty,
        /// Any object, callable or not.
        Object,
        /// `typeof x === "object"`
        TypeofObject,
        Function, String, Number, Boolean, Symbol, BigInt,
    }
}

/// One field of an instruction, for code that treats all instructions alike.
#[derive(Clone, Copy, Debug)]
pub enum Operand {
    In(Reg),
    Out(Out),
    InOut(InOut),
    Arguments(Arguments),
    Label(Label),
    Atom(Atom),
    Function(FunctionId),
    Flags(FunctionFlags),
    Oddball(Oddball),
    Relation(Relation),
    Test(Test),
    Routine(Routine),
    Flag(bool),
    Number(i64),
}

macro_rules! operands {
    ($($from:ty => $variant:ident),*) => {$(
        impl From<$from> for Operand {
            #[inline(always)]
            fn from(field: $from) -> Self {
                Operand::$variant(field.into())
            }
        }
    )*};
}

operands!(
    Reg => In, Out => Out, InOut => InOut, Arguments => Arguments, Label => Label, Atom => Atom,
    FunctionId => Function, FunctionFlags => Flags, Oddball => Oddball, Relation => Relation, Test => Test,
    Routine => Routine, bool => Flag, u8 => Number, u16 => Number, u32 => Number, i32 => Number
);
