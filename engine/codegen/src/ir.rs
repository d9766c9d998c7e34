//! A small SSA form between bytecode and Cranelift. It holds no reference to the VM, so another thread can lower it.
//!
//! A node is either placed in a block, or floats: a floating node is cheap and depends on nothing that can change,
//! and is computed afresh at each use. Equal floating nodes are one node.

use std::ops::Index;

use smallvec::SmallVec;
use thermos_bytecode::{Atom, FunctionId, Reg, Relation};
use thermos_vm::machine::metadata::{Recipe, Step};
use thermos_vm::{Arithmetic, Helper, Kind, ShapeWord};

use crate::types::Types;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlockId(pub u32);

/// Where a failed guard goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ExitId(pub u32);

impl ExitId {
    /// Returns to the caller with the pending exception.
    pub const THROW: ExitId = ExitId(u32::MAX);
}

/// The functions that a call shows in a stack trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TraceId(pub u32);

/// How a node's value is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rep {
    Tagged,
    Int,
    Double,
    Boolean,
    /// An address or other raw bits.
    Word,
    Nothing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Order {
    Equal,
    Less,
    LessOrEqual,
    /// Less, as unsigned numbers.
    Below,
}

pub type ShapeSet = SmallVec<[ShapeWord; 4]>;

/// A question about the inputs of a node. Those that read the heap are used at once, or through [`Op::Evaluate`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Test {
    Types {
        known: Types,
        wanted: Types,
    },
    /// A cell's kind is in this inclusive range.
    Kinds(Kind, Kind),
    Shapes(ShapeSet),
    /// A callable has this function's code, whose flags these are.
    Function(FunctionId, u8),
    /// Of integers, words or the bits of values.
    Bits(Order),
    Doubles(Relation),
    /// With an exit, the value must be of the types.
    Truthy {
        types: Types,
        otherwise: Option<ExitId>,
    },
    StrictEqual {
        both_strings: bool,
    },
    /// A value is a string with the text of an atom. The second input is that atom's string.
    HasText {
        known: Types,
        atom: Atom,
        length: u32,
    },
    /// A value is either zero.
    IsZero,
    /// The low bit of a byte of the VM is set.
    Flag(u32),
    /// An object has this compressed prototype in its chain. It leaves if the object is a proxy.
    Inherits(ExitId),
}

/// A cache cell, by its distance from the first. Nodes get theirs once the graph is complete.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct CellId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Width {
    Byte,
    Half,
    Int,
    Word,
}

/// A load or store takes a base, then an index that counts in its width if it is `indexed`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub offset: i32,
    pub width: Width,
    pub indexed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DoubleUnary {
    Negate,
    Abs,
    Sqrt,
    Floor,
    Ceil,
    Trunc,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    // These float.
    Constant(u64),
    /// A string, at a distance from the base atoms or else from the VM.
    String {
        atom: Atom,
        offset: u64,
        is_base: bool,
    },
    Vm,
    Test(Test),
    Not,
    Box,
    /// The low half of a value or a word.
    Narrow,
    IntToDouble {
        signed: bool,
    },
    /// What `typeof` gives.
    TypeName,
    /// The address that a compressed pointer names.
    Expand,
    /// A load of what never changes.
    Fixed(Address),

    /// An object that has not been allocated. It is in no block, and only exits refer to it.
    Virtual,
    Parameter,
    Evaluate,
    /// Leaves unless its input is true.
    Guard(ExitId),
    /// Leaves now and then.
    StressGuard(ExitId),
    CheckStack(TraceId),
    /// With an exit, it leaves unless the result is an int32; without, it wraps.
    IntArithmetic(Arithmetic, Option<ExitId>),
    DoubleArithmetic(Arithmetic),
    DoubleUnary(DoubleUnary),
    DoubleExtreme {
        is_max: bool,
    },
    CountLeadingZeros,
    /// Reverses the low bytes of an int32, or those of a double.
    SwapBytes(Width),
    NumberToDouble,
    /// With an exit, it leaves unless the double is an int32; without, it is ToInt32.
    DoubleToInt(Option<ExitId>),
    /// The bits of a 32-bit float, to and from a double.
    SingleToDouble,
    DoubleToSingle,
    Select,
    /// An address plus an int32 that is not negative.
    Offset,

    Load(Address),
    /// The value is the last input.
    Store {
        address: Address,
        barrier: bool,
    },
    /// A cell with its inputs at these offsets. `compact` asks for a call in place of inline code.
    Allocate {
        size: u32,
        offsets: Vec<u32>,
        compact: bool,
        elements_inside: bool,
    },
    /// The address of a copy of the inputs, valid until the next one.
    Spill,
    Flatten,
    /// Of a flat string, at an index that is within it.
    CharCode,
    CharacterString,
    /// Of up to four strings. It leaves if the result is too long, unless a later one has taken over its inputs.
    Concat {
        exit: ExitId,
        is_taken_over: bool,
    },
    /// Makes room for one more element in an array of the given length.
    ReserveElement(ExitId),
    /// The atom of a string, or zero if it has none.
    SwitchAtom,

    /// Reads through the table of own properties. The flags say which cases are worth code of their own.
    GetOwn {
        name: Atom,
        column: u32,
        is_cell: bool,
        outline: bool,
        absent: bool,
        exit: ExitId,
    },
    SetOwn {
        name: Atom,
        column: u32,
        outline: bool,
        exit: ExitId,
    },
    /// Looks up an object and a key in the table of reads. It gives the value or, with `only_asks`, whether there
    /// is an own property. If the table does not know, it gives the empty value.
    LookUp {
        only_asks: bool,
    },
    /// What a cell holds for the input's header, or for the input itself if that is a compressed prototype.
    /// Without a `shape`, the header picks among [`Op::WAYS`] cells.
    /// Unless `identity` is zero, it leaves for any value but a closure with that identity, at no further cost.
    ByHeader {
        refill: Helper,
        name: Atom,
        shape: Option<ShapeWord>,
        identity: u32,
        cell: CellId,
        exit: ExitId,
    },
    StringMethod {
        name: Atom,
        identity: u32,
        cell: CellId,
        exit: ExitId,
    },
    GlobalAddress {
        name: Atom,
        cell: CellId,
        for_write: bool,
        exit: ExitId,
    },
    /// Leaves if a compressed prototype would intercept the properties of `last` from `first` on.
    CheckAdditions {
        last: ShapeWord,
        first: u32,
        cell: CellId,
        exit: ExitId,
    },
    InstancePrototype(ExitId),

    /// Only one that may throw or run user code has a trace.
    Helper(Helper, Option<TraceId>),
    /// The inputs are the callee, the receiver, and the arguments in registers.
    Call(Option<FunctionId>, TraceId),
}

impl Op {
    pub const MAX_CONCAT: usize = 4;
    pub const WAYS: u32 = 64;

    pub fn floats(&self) -> bool {
        use Op::*;
        matches!(
            self,
            Constant(_)
                | String { .. }
                | Vm
                | Test(_)
                | Not
                | Box
                | Narrow
                | TypeName
                | IntToDouble { .. }
                | Expand
                | Fixed(_)
        )
    }

    /// Whether the translator, having done it once, does not do it again until something changes.
    pub fn is_remembered(&self) -> bool {
        use Op::*;
        matches!(
            self,
            Guard(_)
                | Load(_)
                | Flatten
                | NumberToDouble
                | GetOwn { .. }
                | ByHeader { .. }
                | StringMethod { .. }
                | GlobalAddress { .. }
        )
    }

    /// Whether it must run even if nothing uses its result.
    pub fn is_needed(&self) -> bool {
        use Op::*;
        match self {
            CheckStack(_) | Store { .. } | Flatten | Helper(..) | Call(..) => true,
            Concat { is_taken_over, .. } => !is_taken_over,
            // What follows may have been folded on the strength of the check, as of the type of a sum.
            _ => self.exit().is_some() && !self.floats(),
        }
    }

    pub fn exit(&self) -> Option<ExitId> {
        use Op::*;
        match *self {
            Guard(exit) | StressGuard(exit) | ReserveElement(exit) | InstancePrototype(exit) => Some(exit),
            GetOwn { exit, .. } | SetOwn { exit, .. } | ByHeader { exit, .. } | StringMethod { exit, .. } => Some(exit),
            GlobalAddress { exit, .. } | CheckAdditions { exit, .. } | Test(self::Test::Inherits(exit)) => Some(exit),
            Concat { exit, .. } => Some(exit),
            IntArithmetic(_, exit) | DoubleToInt(exit) | Test(self::Test::Truthy { otherwise: exit, .. }) => exit,
            _ => None,
        }
    }
}

pub type Inputs = SmallVec<[NodeId; 4]>;

#[derive(Clone, Debug)]
pub struct Node {
    pub op: Op,
    pub inputs: Inputs,
    pub rep: Rep,
    pub types: Types,
}

#[derive(Clone, Debug)]
pub enum End {
    Jump(BlockId, Vec<NodeId>),
    Branch(NodeId, BlockId, BlockId),
    Switch(NodeId, Vec<(i32, BlockId)>, BlockId),
    Return(NodeId),
    Exit(ExitId),
}

impl End {
    pub fn successors(&self) -> SmallVec<[BlockId; 2]> {
        match self {
            End::Jump(target, _) => [*target].into_iter().collect(),
            End::Branch(_, yes, no) => [*yes, *no].into(),
            End::Switch(_, cases, default) => cases.iter().map(|case| case.1).chain([*default]).collect(),
            End::Return(_) | End::Exit(_) => SmallVec::new(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Block {
    pub parameters: Vec<NodeId>,
    pub nodes: Vec<NodeId>,
    pub end: End,
    pub is_cold: bool,
}

/// What an object that has not been allocated would hold. See [`thermos_vm::machine::metadata::SavedObject`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Virtual {
    pub recipe: Recipe,
    pub detail: u32,
    pub values: Vec<NodeId>,
}

impl Virtual {
    /// Whether two states of one object differ in their values at most.
    pub fn is_like(&self, other: &Virtual) -> bool {
        self.detail == other.detail && self.values.len() == other.values.len()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FrameState {
    pub function: FunctionId,
    pub pc: u32,
    pub result: Reg,
    pub constructed: Option<NodeId>,
    pub registers: Vec<(Reg, NodeId)>,
}

/// All that the interpreter needs to take over.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ExitState {
    /// Outermost first.
    pub frames: Vec<FrameState>,
    /// But for scopes, each refers only to those before it.
    pub objects: Vec<(NodeId, Virtual)>,
}

impl ExitState {
    pub fn values(&self) -> impl Iterator<Item = NodeId> {
        let in_frames =
            self.frames.iter().flat_map(|frame| frame.registers.iter().map(|saved| saved.1).chain(frame.constructed));
        in_frames.chain(self.objects.iter().flat_map(|(_, object)| object.values.iter().copied()))
    }
}

/// The first block is the entry, and a block comes after those that dominate it.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub blocks: Vec<Block>,
    pub exits: Vec<ExitState>,
    pub traces: Vec<Vec<Step>>,
}

impl Index<NodeId> for Graph {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0 as usize]
    }
}

impl Index<BlockId> for Graph {
    type Output = Block;

    fn index(&self, id: BlockId) -> &Block {
        &self.blocks[id.0 as usize]
    }
}
