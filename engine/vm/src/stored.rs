//! What the VM asks of code that an earlier process compiled. It does not know where that is kept.

use std::ops::Range;
use std::rc::Rc;

use thermos_bytecode::{Atom, FunctionBody, FunctionHeader, FunctionId};
use thermos_frontend::Goal;

use crate::{AtomRows, Feedback, MachineCode, Place, ShapeRows};

#[derive(Clone, Debug)]
pub struct StoredSource {
    pub number: u32,
    pub goal: Goal,
    pub first: FunctionId,
    pub function_count: u32,
}

/// A method gives `None` for what is missing or damaged, and the VM then makes it from the source.
///
/// # Safety
/// All of it must have been made by this build of the engine, with the rows that it is passed with in [`Stored`].
/// Bytecode and machine code are run with no further checks.
pub unsafe trait StoredCode {
    /// One more than the last function's number.
    fn function_end(&self) -> u32;

    /// The source with this text, if it is not a file's.
    fn find_text(&self, text: &str, goal: &Goal) -> Option<StoredSource>;

    /// A part of a source's text that covers `range` as far as the text goes, and the place where the part starts.
    fn text(&self, source: u32, range: Range<u32>) -> Option<(Place, Rc<String>)>;

    fn header(&self, function: FunctionId) -> Option<FunctionHeader>;

    fn body(&self, function: FunctionId) -> Option<FunctionBody>;

    fn feedback(&self, function: FunctionId) -> Option<Feedback>;

    fn machine_code(&self, function: FunctionId) -> Option<MachineCode>;

    /// Code that starts at a loop, for going back to machine code after a side exit.
    fn loop_code(&self, function: FunctionId, pc: u32) -> Option<MachineCode>;

    /// The number and the matching program of a pattern.
    fn pattern(&self, source: Atom, flags: u8) -> Option<(u32, &'static [u32])>;

    /// A pattern's machine code for one width of text.
    fn pattern_code(&self, number: u32, wide: bool) -> Option<MachineCode>;
}

/// Stored code, and the first rows of the tables that its numbers refer to.
pub struct Stored {
    pub code: Rc<dyn StoredCode>,
    pub atoms: AtomRows,
    pub shapes: ShapeRows,
    /// How many cache cells and columns its machine code has taken.
    pub cell_count: u32,
    pub column_count: u32,
}
