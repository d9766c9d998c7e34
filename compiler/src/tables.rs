//! The rows of the sections that belong to the engine. The compiler writes them, and the loader reads them in place.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

/// Bytes of a section.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Span {
    /// Covers what `write` appends.
    pub(crate) fn appended(section: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) -> Span {
        let start = section.len() as u32;
        write(section);
        Span { start, end: section.len() as u32 }
    }

    pub(crate) fn at(start: u32, length: usize) -> Span {
        Span { start, end: start + length as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct FunctionRow {
    /// The header, and then the body.
    pub bytecode: Span,
    pub feedback: Span,
}

/// The index of code has, for each function and then for each width of each pattern, its row plus one, or zero.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct CodeRow {
    pub code: Span,
    pub metadata: Span,
    /// For code that starts at a loop, one more than its instruction. Such rows follow their function's.
    pub loop_mark: u32,
}

/// In order of source and flags.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct PatternRow {
    pub source: u32,
    pub flags: u32,
    pub program: Span,
}
