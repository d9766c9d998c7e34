//! What the VM knows about each call that machine code makes, by its return address.
//!
//! The bytes are a count, that many pairs of return offset and record offset, and then the records.

use thermos_bytecode::wire::Wire;
use thermos_bytecode::{Atom, FunctionId, Reg, wire_struct};

/// Code that stays mapped until its function is unloaded.
#[derive(Clone, Copy)]
pub struct MachineCode {
    pub code: &'static [u8],
    pub metadata: &'static [u8],
}

wire_struct! {
    /// One function in a stack trace. A call has a list of them, innermost first.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Step {
        pub function: FunctionId,
        pub position: u32,
        /// It is in the middle of a `new`.
        pub constructs: bool,
    }
}

/// Where a side exit finds a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Saved {
    /// An argument of the exit's call, by its number.
    Tagged(u32),
    Int(u32),
    Double(u32),
    Boolean(u32),
    /// The bits of a value that is no cell.
    Constant(u64),
    String(Atom),
    /// One of the exit's `objects`.
    Object(u32),
}

impl Wire for Saved {
    fn write(&self, out: &mut Vec<u8>) {
        match *self {
            Saved::Tagged(number) => (number << 3).write(out),
            Saved::Int(number) => (number << 3 | 1).write(out),
            Saved::Double(number) => (number << 3 | 2).write(out),
            Saved::Boolean(number) => (number << 3 | 3).write(out),
            Saved::String(atom) => (atom.0 << 3 | 4).write(out),
            Saved::Object(number) => (number << 3 | 5).write(out),
            Saved::Constant(bits) => (6u32, (bits as u32, (bits >> 32) as u32)).write(out),
        }
    }

    fn read(input: &mut &[u8]) -> Option<Self> {
        let word = u32::read(input)?;
        Some(match (word & 7, word >> 3) {
            (0, number) => Saved::Tagged(number),
            (1, number) => Saved::Int(number),
            (2, number) => Saved::Double(number),
            (3, number) => Saved::Boolean(number),
            (4, number) => Saved::String(Atom(number)),
            (5, number) => Saved::Object(number),
            _ => {
                <(u32, u32)>::read(input).map(|(low, high)| Saved::Constant(u64::from(high) << 32 | u64::from(low)))?
            }
        })
    }
}

thermos_bytecode::byte_enum! {
    pub enum Recipe {
        /// The detail is the shape, and the first value the compressed prototype.
        Object,
        Array,
        Storage,
        /// The detail is the identity, and the one value the scope.
        Closure,
        /// The detail is the [`thermos_bytecode::Collect`], and the first value the callee.
        Arguments,
    }
}

wire_struct! {
    /// An object that machine code did not need to allocate, but the interpreter does.
    #[derive(Clone, Debug, PartialEq)]
    pub struct SavedObject {
        pub recipe: Recipe,
        pub detail: u32,
        /// Storages come first, and may refer to any object. The others refer only to earlier ones.
        pub values: Vec<Saved>,
    }
}

wire_struct! {
    #[derive(Clone, Debug, PartialEq)]
    pub struct SavedFrame {
        pub function: FunctionId,
        /// The instruction to run next in the innermost frame, and the call that is in progress in the others.
        pub pc: u32,
        /// The outer frame's register for the result.
        pub result: Reg,
        /// The receiver under `new`, or else empty.
        pub constructed: Saved,
        pub registers: Vec<(Reg, Saved)>,
    }
}

wire_struct! {
    #[derive(Clone, Debug, PartialEq)]
    pub struct SideExit {
        pub objects: Vec<SavedObject>,
        /// Outermost first.
        pub frames: Vec<SavedFrame>,
    }
}

pub enum Record {
    Call(Vec<Step>),
    Exit(SideExit),
}

impl Record {
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        matches!(self, Record::Exit(_)).write(&mut bytes);
        match self {
            Record::Call(steps) => steps.write(&mut bytes),
            Record::Exit(exit) => exit.write(&mut bytes),
        }
        bytes
    }
}

/// `calls` are return offsets, ascending, each with the index of its record.
pub fn encode(calls: &[(u32, usize)], records: &[Vec<u8>]) -> Vec<u8> {
    let mut starts = vec![None; records.len()];
    let (mut table, mut body) = (vec![calls.len() as u32], Vec::new());
    for &(offset, record) in calls {
        let start = starts[record].get_or_insert_with(|| {
            body.extend_from_slice(&records[record]);
            (body.len() - records[record].len()) as u32
        });
        table.extend([offset, *start]);
    }
    table.into_iter().flat_map(u32::to_le_bytes).chain(body).collect()
}

impl MachineCode {
    pub fn address(&self) -> usize {
        self.code.as_ptr() as usize
    }

    /// A call that can neither throw nor run user code has no record.
    pub(crate) fn record_at(&self, return_address: usize) -> Option<Record> {
        let (count, rest) = self.metadata.split_first_chunk()?;
        let (table, records) = rest.split_at_checked(u32::from_le_bytes(*count) as usize * 8)?;
        let table = table.as_chunks::<4>().0.as_chunks::<2>().0;
        let offset = (return_address - self.address()) as u32;
        let index = table.binary_search_by_key(&offset, |call| u32::from_le_bytes(call[0])).ok()?;
        let input = &mut records.get(u32::from_le_bytes(table[index][1]) as usize..)?;
        if bool::read(input)? { Wire::read(input).map(Record::Exit) } else { Wire::read(input).map(Record::Call) }
    }
}
