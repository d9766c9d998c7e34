//! Concatenation. A long result is a rope until its characters are needed.

use std::ops::Range;

use smallvec::SmallVec;
use thermos_heap::{Bytes, JsString, SizeClass, StringFlags, Value};

use super::COPY_LIMIT;
use crate::{JsResult, Text, Vm};

/// Fills a range of addresses with the end of a string, from the right, which needs no stack for the ropes that
/// appending makes.
///
/// # Safety
/// The range must be writable, and as long as some last parts of the string are in that width, which must fit them.
#[inline]
pub(super) unsafe fn copy_parts(mut part: JsString, mut range: Range<usize>, wide: bool) {
    let mut lefts = SmallVec::<[JsString; 16]>::new();
    while !range.is_empty() {
        let (flat, next) = match part.halves() {
            Some((left, right)) if right.is_rope() => {
                lefts.push(left);
                part = right;
                continue;
            }
            Some((left, right)) => (right, left),
            None => (part, lefts.pop().unwrap_or(part)),
        };
        (range.end, part) = (range.end - (flat.len() << usize::from(wide)), next);
        // SAFETY: the caller's promise.
        unsafe { Text::of_flat(flat).copy_to(range.end, wide) };
    }
}

impl Vm {
    #[inline(always)]
    pub fn concat(&mut self, left: JsString, right: JsString) -> JsResult<JsString> {
        if left.is_empty() || right.is_empty() {
            return Ok(if left.is_empty() { right } else { left });
        }
        let length = left.len() + right.len();
        if length <= COPY_LIMIT {
            return Ok(self.join_short(&[left, right], length));
        }
        self.check_string_length(length)?;
        let cell = self.allocate(JsString::LINKED_SIZE);
        let flags = StringFlags::ROPE | (left.flags() | right.flags()) & StringFlags::WIDE;
        // SAFETY: the cell is fresh, and has the size of a rope.
        unsafe {
            cell.write(JsString::LEFT, [left, right]);
            Ok(JsString::initialize(cell, flags, length))
        }
    }

    /// `first + second`, and so on for the rest. Short neighbours are copied together. `None` if it is too long.
    #[inline]
    pub(crate) fn concat_in_turn(
        &mut self,
        first: JsString,
        second: JsString,
        rest: [Option<JsString>; 2],
    ) -> Option<JsString> {
        match rest {
            [None, None] if first.len() + second.len() <= JsString::MAX_LENGTH => self.concat(first, second).ok(),
            _ => self.concat_several(first, second, rest),
        }
    }

    #[inline(never)]
    fn concat_several(&mut self, first: JsString, second: JsString, rest: [Option<JsString>; 2]) -> Option<JsString> {
        let parts = [first, second, rest[0].unwrap_or(first), rest[1].unwrap_or(first)];
        let mut parts = &parts[..2 + rest.iter().flatten().count()];
        match parts.iter().map(|part| part.len()).sum() {
            length @ 2..=COPY_LIMIT => return Some(self.join_short(parts, length)),
            length => (length <= JsString::MAX_LENGTH).then_some(())?,
        }
        let mut joined = self.empty_string();
        while !parts.is_empty() {
            let (mut count, mut length) = (1, parts[0].len());
            while let Some(next) = parts.get(count).filter(|next| length + next.len() <= COPY_LIMIT) {
                (count, length) = (count + 1, length + next.len());
            }
            let run = parts.split_off(..count)?;
            let next = match run.iter().find(|part| part.len() == length) {
                Some(&only) => only,
                None => self.join_short(run, length),
            };
            joined = self.concat(joined, next).ok()?;
        }
        Some(joined)
    }

    /// `length` is that of all the parts, and at most [`COPY_LIMIT`].
    #[inline(always)]
    fn join_short(&mut self, parts: &[JsString], length: usize) -> JsString {
        let wide = parts.iter().any(|part| part.is_wide());
        let string = self.allocate_string(length, wide);
        let mut address = string.characters();
        for &part in parts {
            // SAFETY: strings this short are flat, and the new one has room for all.
            unsafe { Text::of_flat(part).copy_to(address, wide) };
            address += part.len() << usize::from(wide);
        }
        string
    }

    /// Turns a rope into a slice of a buffer. A program that appends and reads in turn gets a buffer with room to
    /// spare, which later appends fill in place, so that the whole stays linear.
    #[inline(never)]
    pub(super) fn flatten(&mut self, rope: JsString) {
        let (wide, shift) = (rope.is_wide(), usize::from(rope.is_wide()));
        let size = rope.len() << shift;
        let mut first = rope;
        // Once this much is new, copying it all costs no more than walking on would.
        while let Some((left, _)) = first.halves().filter(|_| rope.len() - first.len() <= rope.len() / 8) {
            first = left;
        }
        let first_size = first.len() << shift;
        let buffer = Bytes::from_value(Value::from(first.owner())).filter(|_| first.is_wide() == wide);
        let ends_buffer =
            |buffer: &Bytes| first.characters() + first_size == buffer.as_ptr() as usize + buffer.length();
        let buffer = buffer.filter(ends_buffer);
        let grown = |buffer: Bytes| buffer.length() + size - first_size;
        let (buffer, kept) = match buffer {
            Some(buffer) if Bytes::size_for(grown(buffer)) <= self.heap.size_of(buffer.cell()) => {
                // SAFETY: the cell has room for the new length.
                (unsafe { Bytes::initialize(buffer.cell(), grown(buffer) as u32) }, first_size)
            }
            _ => {
                let spare = if buffer.is_some() { size / 2 } else { 0 };
                let cell = self.allocate(SizeClass::round_up(Bytes::size_for(size + spare)));
                // SAFETY: the cell is fresh and large enough.
                (unsafe { Bytes::initialize(cell, size as u32) }, 0)
            }
        };
        let start = buffer.as_ptr() as usize + buffer.length() - size;
        // SAFETY: the buffer has room for the rope, which is wide if any part of it is.
        unsafe { copy_parts(rope, start + kept..start + size, wide) };
        // SAFETY: a rope has the size of a slice, and the buffer now holds its characters.
        unsafe { self.point_into(rope, buffer.cell(), start) };
    }
}
