//! Making strings, and getting at their characters.

mod builder;
mod rope;
mod text;

use std::ops::Range;

pub use builder::StringBuilder;
pub use text::Text;
use thermos_heap::{Cell, JsString, StringFlags, Value};

use crate::{JsResult, Throw, Vm, names};

/// Up to this many bytes are copied. A longer string is a rope or a slice of others.
const COPY_LIMIT: usize = 24;

impl Vm {
    /// The characters of a string, which is flattened if it is a rope. The text keeps them alive.
    #[inline(always)]
    pub fn text<'a>(&mut self, string: JsString) -> Text<'a> {
        if string.is_rope() {
            self.flatten(string);
        }
        Text::of_flat(string)
    }

    /// Lone surrogates become U+FFFD.
    pub fn rust_string(&mut self, string: JsString) -> String {
        self.text(string).to_string()
    }

    #[inline(always)]
    pub fn empty_string(&self) -> JsString {
        self.atoms.string(names::EMPTY)
    }

    /// For text that is known to be within [`JsString::MAX_LENGTH`]; else use a [`StringBuilder`].
    pub fn new_string(&mut self, text: &str) -> JsString {
        Text::with_str(text, |text| self.string_from(text))
    }

    #[inline(always)]
    pub fn string_from(&mut self, text: Text) -> JsString {
        match text.len() {
            0 => self.empty_string(),
            1 => self.character_string(text.at(0)),
            _ => self.copy_text(text),
        }
    }

    #[inline(always)]
    pub fn character_string(&mut self, unit: u16) -> JsString {
        match u8::try_from(unit) {
            Ok(code) => self.atoms.character(code),
            Err(_) => self.copy_text(Text::Utf16(&[unit])),
        }
    }

    /// A new flat string, narrow if its characters allow.
    #[inline]
    pub(crate) fn copy_text(&mut self, text: Text) -> JsString {
        if text.len() > JsString::MAX_LENGTH {
            self.fatal("a string is too long");
        }
        let wide = !text.fits_latin1();
        let string = self.allocate_string(text.len(), wide);
        // SAFETY: the string has room for the text, which fits its width.
        unsafe { text.copy_to(string.characters(), wide) };
        string
    }

    #[inline(always)]
    fn allocate_string(&mut self, length: usize, wide: bool) -> JsString {
        let cell = self.allocate(JsString::CHARACTERS + (length << usize::from(wide)));
        // SAFETY: the cell is fresh, with room for its characters.
        unsafe {
            cell.write(JsString::DISTANCE, JsString::CHARACTERS);
            JsString::initialize(cell, if wide { StringFlags::WIDE } else { StringFlags::empty() }, length)
        }
    }

    /// A new string whose Latin-1 characters `fill` writes, and what that gives.
    pub fn string_filled_by<R>(&mut self, length: usize, fill: impl FnOnce(&mut [u8]) -> R) -> (JsString, R) {
        assert!((2..=JsString::MAX_LENGTH).contains(&length));
        let string = self.allocate_string(length, false);
        // SAFETY: the string is fresh and zeroed, has this many bytes, and nothing else can reach it yet.
        (string, fill(unsafe { std::slice::from_raw_parts_mut(string.characters() as *mut u8, length) }))
    }

    /// One flat string of `parts`, which are all strings, with `separator` between them.
    pub fn join_strings(&mut self, parts: &[Value], separator: JsString) -> JsResult<JsString> {
        let mut strings = parts.iter().filter_map(|part| part.as_string());
        if parts.len() < 2 {
            return Ok(strings.next().unwrap_or(self.empty_string()));
        }
        let (mut length, mut has_wide) = (separator.len() * (parts.len() - 1), separator.is_wide());
        strings.clone().for_each(|part| (length, has_wide) = (length + part.len(), has_wide | part.is_wide()));
        self.check_string_length(length)?;
        let wide =
            has_wide && strings.clone().chain([separator]).any(|part| part.is_wide() && !self.text(part).fits_latin1());
        let (separator, joined) = (self.text(separator), self.allocate_string(length, wide));
        let (mut address, shift) = (joined.characters(), usize::from(wide));
        for (index, part) in strings.enumerate() {
            // SAFETY: the string has room for all the parts, in a width that fits each.
            unsafe {
                if index > 0 {
                    separator.copy_to(address, wide);
                    address += separator.len() << shift;
                }
                match part.is_rope() {
                    true => rope::copy_parts(part, address..address + (part.len() << shift), wide),
                    false => Text::of_flat(part).copy_to(address, wide),
                }
            }
            address += part.len() << shift;
        }
        Ok(joined)
    }

    #[inline]
    pub fn substring(&mut self, string: JsString, range: Range<usize>) -> JsString {
        if range.len() == string.len() {
            return string;
        }
        let text = self.text(string).slice(range);
        if text.len() <= COPY_LIMIT {
            return self.string_from(text);
        }
        let cell = self.allocate(JsString::LINKED_SIZE);
        // SAFETY: the cell is fresh, and the text lies in the owner.
        unsafe {
            let slice = JsString::initialize(cell, string.flags() & StringFlags::WIDE, text.len());
            self.point_into(slice, string.owner(), text.bytes().as_ptr() as usize);
            slice
        }
    }

    /// Makes `string` a slice.
    ///
    /// # Safety
    /// It must have the size of one, and `owner` must hold its characters at that address.
    #[inline]
    unsafe fn point_into(&self, string: JsString, owner: Cell, characters: usize) {
        let (cell, flags) = (string.cell(), (string.flags() | StringFlags::SLICE) - StringFlags::ROPE);
        // SAFETY: the caller's promise.
        unsafe {
            cell.write(JsString::FLAGS, flags.bits());
            cell.write(JsString::DISTANCE, characters.wrapping_sub(cell.address()));
            cell.store(&self.heap, JsString::OWNER, owner.into());
        }
    }

    /// Never zero, and the same for either width.
    #[inline]
    pub fn string_hash(&mut self, string: JsString) -> u32 {
        if string.known_hash() == 0 {
            let hash = self.text(string).hash();
            // SAFETY: a string with no hash is in the heap, and the field holds no reference.
            unsafe { string.cell().write(JsString::HASH, hash) };
        }
        string.known_hash()
    }

    #[inline(always)]
    pub fn strings_equal(&mut self, a: JsString, b: JsString) -> bool {
        a == b
            || a.len() == b.len()
                && match (a.known_atom(), b.known_atom()) {
                    (Some(a), Some(b)) => a == b,
                    _ => self.have_same_text(a, b),
                }
    }

    #[inline(never)]
    fn have_same_text(&mut self, a: JsString, b: JsString) -> bool {
        self.text(a) == self.text(b)
    }

    #[cold]
    pub fn string_too_long(&mut self) -> Throw {
        self.range_error("Invalid string length")
    }

    /// Throws if the result of an operation would be too long.
    #[inline]
    pub fn check_string_length(&mut self, length: usize) -> JsResult<()> {
        if length > JsString::MAX_LENGTH { Err(self.string_too_long()) } else { Ok(()) }
    }
}
