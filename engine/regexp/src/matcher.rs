//! Finds a match, in the interpreter or in machine code, and defines what machine code is given.

use crate::interpreter::{Interpreter, back_reference};
use crate::program::Field;
use crate::text::{Unit, splits_pair};
use crate::{Mode, Program, Text};

/// The start and end of a group that took no part in the match.
pub const UNSET: u32 = u32::MAX;

/// 768 MiB.
pub(crate) const MAX_FRAMES: usize = 1 << 26;
const FIRST_FRAMES: usize = 1 << 10;
/// A larger stack is freed after the match that needed it.
const KEPT_FRAMES: usize = 1 << 16;

/// The match needed more backtracking state than the limit allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooComplex;

/// An entry of the backtracking stack.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Frame {
    /// Identifies the instruction that pushed it.
    pub resume: u32,
    pub a: u32,
    pub b: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Outcome {
    NoMatch,
    Match,
    /// From machine code: register 0 holds the position that was being tried.
    StackFull,
}

/// All that machine code can reach. Positions count code units.
#[repr(C)]
pub struct State {
    pub text: *const u8,
    pub length: usize,
    /// The first and last positions to try: `start <= last_start <= length`.
    pub start: usize,
    pub last_start: usize,
    pub program: *const u32,
    pub registers: *mut u32,
    /// Uninitialised frames, up to `stack_end`.
    pub stack: *mut Frame,
    pub stack_end: *mut Frame,
    /// Takes the state, the group's start and end, the position and a [`Mode`]. Returns the new position, or -1.
    pub back_reference: unsafe extern "C" fn(*const State, u32, u32, usize, u32) -> isize,
}

/// A program lowered for one width of text.
pub type MachineCode = unsafe extern "C" fn(*const State) -> Outcome;

/// # Safety
/// `state` is the one that [`Matcher::find`] passed for a text of `U`s.
unsafe extern "C" fn back_reference_in<U: Unit>(
    state: *const State,
    from: u32,
    to: u32,
    at: usize,
    mode: u32,
) -> isize {
    // SAFETY: the state outlives the call, and its text and length come from a slice of `U`.
    let text = unsafe { std::slice::from_raw_parts((*state).text.cast::<U>(), (*state).length) };
    back_reference(text, from, to, at, Mode::from_bits_retain(mode as u8)).map_or(-1, |end| end as isize)
}

/// Scratch space that any number of matches can share.
#[derive(Debug, Default)]
pub struct Matcher {
    registers: Vec<u32>,
    stack: Vec<Frame>,
    /// The registers of the latest search that succeeded, and how many of them are for groups.
    matched: Vec<u32>,
    group_registers: usize,
    steps: usize,
}

impl Matcher {
    pub fn new() -> Self {
        Self::default()
    }

    /// Searches from `start`, or tries only there if the pattern is sticky. Returns the start and end of each group.
    ///
    /// `code` must have been lowered from this program for this text's width. The text must be shorter than 2³¹ units.
    #[inline(always)]
    pub fn find(
        &mut self,
        program: Program,
        code: Option<MachineCode>,
        text: Text,
        start: usize,
    ) -> Result<Option<&[u32]>, TooComplex> {
        let outcome = match text {
            Text::Latin1(text) => self.search(program, code, text, start),
            Text::Utf16(text) => self.search(program, code, text, start),
        };
        match outcome {
            Outcome::NoMatch => Ok(None),
            Outcome::Match => {
                std::mem::swap(&mut self.registers, &mut self.matched);
                self.group_registers = program.capture_count() * 2;
                Ok(Some(self.last_groups()))
            }
            Outcome::StackFull => Err(TooComplex),
        }
    }

    /// How many instructions have been interpreted since this was last asked.
    pub fn take_steps(&mut self) -> usize {
        std::mem::take(&mut self.steps)
    }

    /// The start and end of each group of the latest match, or [`UNSET`].
    #[inline(always)]
    pub fn last_groups(&self) -> &[u32] {
        &self.matched[..self.group_registers]
    }

    #[inline(always)]
    fn search<U: Unit>(
        &mut self,
        program: Program,
        code: Option<MachineCode>,
        text: &[U],
        mut start: usize,
    ) -> Outcome {
        // The pattern sees code points, and a position inside one stands for its start.
        start -= usize::from(program.flags().either_unicode() && splits_pair(text, start));
        start = start.max(text.len().saturating_sub(program.field(Field::MaxFromEnd) as usize));
        let last = match text.len().checked_sub(program.field(Field::MinLength) as usize) {
            Some(last) if start <= last => {
                if program.is_anchored() {
                    start
                } else {
                    last
                }
            }
            _ => return Outcome::NoMatch,
        };
        self.stack.clear();
        self.reset_registers(program);
        let outcome = match code {
            Some(code) => self.run(program, code, text, start, last),
            None => Interpreter {
                program,
                text,
                registers: &mut self.registers,
                stack: &mut self.stack,
                steps: &mut self.steps,
            }
            .search(start, last),
        };
        if self.stack.capacity() > KEPT_FRAMES {
            self.stack = Vec::new();
        }
        outcome
    }

    #[inline(always)]
    fn reset_registers(&mut self, program: Program) {
        const FEW: usize = 16;
        let count = (program.field(Field::RegisterCount) as usize).max(FEW);
        if self.registers.len() < count {
            self.registers.resize(count, UNSET);
        }
        // A fixed number needs no call.
        self.registers[..FEW].fill(UNSET);
        if program.capture_count() * 2 > FEW {
            self.registers[FEW..program.capture_count() * 2].fill(UNSET);
        }
    }

    /// Machine code cannot grow its stack, so an attempt that fills it starts over with a larger one.
    #[inline(always)]
    fn run<U: Unit>(
        &mut self,
        program: Program,
        code: MachineCode,
        text: &[U],
        mut start: usize,
        last: usize,
    ) -> Outcome {
        loop {
            let stack = self.stack.spare_capacity_mut().as_mut_ptr_range();
            let state = State {
                text: text.as_ptr().cast(),
                length: text.len(),
                start,
                last_start: last,
                program: program.words().as_ptr(),
                registers: self.registers.as_mut_ptr(),
                stack: stack.start.cast(),
                stack_end: stack.end.cast(),
                back_reference: back_reference_in::<U>,
            };
            // SAFETY: the code was lowered from this program for this width, so it stays within the text, the program,
            // its registers and the stack, all of which are borrowed for the call.
            let outcome = unsafe { code(&state) };
            let frames = self.stack.capacity();
            if outcome != Outcome::StackFull || frames >= MAX_FRAMES {
                return outcome;
            }
            self.stack = Vec::new();
            if self.stack.try_reserve_exact((frames * 4).clamp(FIRST_FRAMES, MAX_FRAMES)).is_err() {
                return outcome;
            }
            start = self.registers[0] as usize;
            self.reset_registers(program);
        }
    }
}
