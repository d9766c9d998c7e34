//! Collects characters outside the heap, as Latin-1 for as long as that will do.

use thermos_heap::JsString;

use super::text::copy_bytes;
use crate::{JsResult, Text, Vm};

/// Past [`JsString::MAX_LENGTH`] it stops growing, and `finish` throws.
#[derive(Default)]
pub struct StringBuilder {
    narrow: Vec<u8>,
    /// Once this is not empty, it holds everything.
    wide: Vec<u16>,
    too_long: bool,
}

impl StringBuilder {
    pub fn with_capacity(capacity: usize) -> Self {
        Self { narrow: Vec::with_capacity(capacity.min(JsString::MAX_LENGTH)), ..Self::default() }
    }

    #[inline]
    pub fn text(&self) -> Text<'_> {
        if self.wide.is_empty() { Text::Latin1(&self.narrow) } else { Text::Utf16(&self.wide) }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.narrow.len() + self.wide.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether `finish` will throw, so that a long loop can stop early.
    #[inline]
    pub fn is_too_long(&self) -> bool {
        self.too_long
    }

    pub fn truncate(&mut self, length: usize) {
        self.narrow.truncate(length);
        self.wide.truncate(length);
    }

    #[inline(always)]
    pub fn push(&mut self, unit: u16) {
        match u8::try_from(unit) {
            Ok(byte) if self.wide.is_empty() && self.narrow.len() < JsString::MAX_LENGTH => self.narrow.push(byte),
            _ if (1..JsString::MAX_LENGTH).contains(&self.wide.len()) => self.wide.push(unit),
            _ => self.grow_with(Text::Utf16(&[unit])),
        }
    }

    pub fn push_code_point(&mut self, code_point: u32) {
        match char::from_u32(code_point) {
            Some(character) => self.push_text(Text::Utf16(character.encode_utf16(&mut [0; 2]))),
            None => self.push(code_point as u16),
        }
    }

    #[inline]
    pub fn push_str(&mut self, text: &str) {
        Text::with_str(text, |text| self.push_text(text));
    }

    #[inline(always)]
    pub fn push_text(&mut self, text: Text) {
        let length = self.narrow.len() + text.len();
        match text {
            // A wide builder has no narrow capacity.
            Text::Latin1(bytes) if length <= self.narrow.capacity().min(JsString::MAX_LENGTH) => {
                // SAFETY: the spare capacity has room for the bytes, which then fill the new length.
                unsafe {
                    copy_bytes(bytes, self.narrow.spare_capacity_mut().as_mut_ptr().cast());
                    self.narrow.set_len(length);
                }
            }
            _ => self.grow_with(text),
        }
    }

    fn grow_with(&mut self, text: Text) {
        if self.len() + text.len() > JsString::MAX_LENGTH {
            self.too_long = true;
            return;
        }
        match (text, self.wide.is_empty()) {
            (Text::Latin1(bytes), true) => self.narrow.extend_from_slice(bytes),
            (Text::Latin1(bytes), false) => self.wide.extend(bytes.iter().map(|&byte| u16::from(byte))),
            (Text::Utf16(units), true) if text.fits_latin1() => {
                self.narrow.extend(units.iter().map(|&unit| unit as u8))
            }
            (Text::Utf16(units), _) => {
                self.wide.extend(std::mem::take(&mut self.narrow).into_iter().map(u16::from));
                self.wide.extend_from_slice(units);
            }
        }
    }

    pub fn finish(&self, vm: &mut Vm) -> JsResult<JsString> {
        if self.too_long { Err(vm.string_too_long()) } else { Ok(vm.string_from(self.text())) }
    }
}
