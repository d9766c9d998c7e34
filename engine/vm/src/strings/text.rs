//! Borrowed characters of either width.

use std::cmp::Ordering;
use std::fmt;
use std::hash::Hasher;
use std::ops::Range;

use smallvec::SmallVec;
use thermos_heap::JsString;

/// Equality and order are by code units, whatever the widths.
#[derive(Clone, Copy, Debug)]
pub enum Text<'a> {
    Latin1(&'a [u8]),
    Utf16(&'a [u16]),
}

impl<'a> Text<'a> {
    #[inline(always)]
    pub(crate) fn of_flat(string: JsString) -> Text<'a> {
        debug_assert!(!string.is_rope());
        // SAFETY: the characters never change, and a pointer into a cell keeps it alive.
        unsafe {
            if string.is_wide() {
                Text::Utf16(std::slice::from_raw_parts(string.characters() as *const u16, string.len()))
            } else {
                Text::Latin1(std::slice::from_raw_parts(string.characters() as *const u8, string.len()))
            }
        }
    }

    #[inline]
    pub fn with_str<R>(text: &str, using: impl FnOnce(Text) -> R) -> R {
        if text.is_ascii() {
            return using(Text::Latin1(text.as_bytes()));
        }
        let mut units = vec![0; text.len()];
        let length = encoding_rs::mem::convert_str_to_utf16(text, &mut units);
        using(Text::Utf16(&units[..length]))
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        match self {
            Text::Latin1(bytes) => bytes.len(),
            Text::Utf16(units) => units.len(),
        }
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> Option<u16> {
        match self {
            Text::Latin1(bytes) => bytes.get(index).map(|&byte| u16::from(byte)),
            Text::Utf16(units) => units.get(index).copied(),
        }
    }

    #[inline(always)]
    pub fn at(self, index: usize) -> u16 {
        match self {
            Text::Latin1(bytes) => u16::from(bytes[index]),
            Text::Utf16(units) => units[index],
        }
    }

    /// The code point that starts at `index`, which may be a lone surrogate.
    #[inline]
    pub fn code_point_at(self, index: usize) -> u32 {
        match (self.at(index), self.get(index + 1)) {
            (lead @ 0xd800..0xdc00, Some(trail @ 0xdc00..0xe000)) => {
                0x10000 + (u32::from(lead - 0xd800) << 10 | u32::from(trail - 0xdc00))
            }
            (unit, _) => u32::from(unit),
        }
    }

    #[inline(always)]
    pub fn slice(self, range: Range<usize>) -> Text<'a> {
        match self {
            Text::Latin1(bytes) => Text::Latin1(&bytes[range]),
            Text::Utf16(units) => Text::Utf16(&units[range]),
        }
    }

    #[inline]
    pub fn units(self) -> impl DoubleEndedIterator<Item = u16> + ExactSizeIterator + Clone + 'a {
        (0..self.len()).map(move |index| self.at(index))
    }

    /// The memory that holds the characters.
    #[inline(always)]
    pub fn bytes(self) -> &'a [u8] {
        match self {
            Text::Latin1(bytes) => bytes,
            Text::Utf16(units) => bytemuck::cast_slice(units),
        }
    }

    #[inline]
    pub fn fits_latin1(self) -> bool {
        match self {
            Text::Latin1(_) => true,
            Text::Utf16(units) => units.chunks(64).all(|chunk| chunk.iter().fold(0, |all, unit| all | unit) < 0x100),
        }
    }

    /// # Safety
    /// There must be room at `address` for the text in that width, and a narrow width must fit it.
    #[inline(always)]
    pub(crate) unsafe fn copy_to(self, address: usize, wide: bool) {
        // SAFETY: the caller's promise.
        unsafe {
            match (self, wide) {
                (Text::Latin1(bytes), true) => {
                    bytes.iter().enumerate().for_each(|(i, &byte)| (address as *mut u16).add(i).write(byte.into()));
                }
                (Text::Utf16(units), false) => {
                    units.iter().enumerate().for_each(|(i, &unit)| (address as *mut u8).add(i).write(unit as u8));
                }
                _ => copy_bytes(self.bytes(), address as *mut u8),
            }
        }
    }

    /// Never zero, and the same for either width and in every process.
    #[inline]
    pub fn hash(self) -> u32 {
        let mut hasher = rustc_hash::FxHasher::default();
        match self {
            Text::Utf16(units) if self.fits_latin1() => {
                hasher.write(&units.iter().map(|&unit| unit as u8).collect::<SmallVec<[u8; 128]>>());
            }
            _ => hasher.write(self.bytes()),
        }
        (hasher.finish() as u32).max(1)
    }

    /// The number that this spells, if it is the canonical form of one below 2^32 - 1.
    #[inline]
    pub fn array_index(self) -> Option<u32> {
        let digit = |unit: u16| Some(u32::from(unit.wrapping_sub(b'0'.into()))).filter(|&digit| digit < 10);
        if digit(self.get(0)?)? == 0 {
            return (self.len() == 1).then_some(0);
        }
        let number = self.units().try_fold(0u32, |number, unit| number.checked_mul(10)?.checked_add(digit(unit)?))?;
        (number != u32::MAX).then_some(number)
    }

    /// WhiteSpace or LineTerminator.
    #[inline]
    pub fn is_space(unit: u16) -> bool {
        match unit {
            ..0xa0 => matches!(unit, 9..=13 | 32),
            _ => matches!(unit, 0xa0 | 0x1680 | 0x2000..=0x200a | 0x2028 | 0x2029 | 0x202f | 0x205f | 0x3000 | 0xfeff),
        }
    }

    /// What is left without the space at the start, at the end, or both.
    #[inline]
    pub fn trimmed_range(self, start: bool, end: bool) -> Range<usize> {
        let mut range = 0..self.len();
        while start && !range.is_empty() && Self::is_space(self.at(range.start)) {
            range.start += 1;
        }
        while end && !range.is_empty() && Self::is_space(self.at(range.end - 1)) {
            range.end -= 1;
        }
        range
    }
}

/// Most strings are so short that two overlapping moves are quicker than a call.
///
/// # Safety
/// There must be room for the bytes at `to`, apart from where they are.
#[inline(always)]
pub(super) unsafe fn copy_bytes(bytes: &[u8], to: *mut u8) {
    let (from, length) = (bytes.as_ptr(), bytes.len());
    // SAFETY: the caller's promise, and each move lies within the length.
    unsafe {
        macro_rules! both_ends {
            ($size:literal) => {{
                to.copy_from_nonoverlapping(from, $size);
                to.add(length - $size).copy_from_nonoverlapping(from.add(length - $size), $size);
            }};
        }
        match length {
            33.. => to.copy_from_nonoverlapping(from, length),
            16.. => both_ends!(16),
            8.. => both_ends!(8),
            4.. => both_ends!(4),
            2.. => both_ends!(2),
            1 => to.write(*from),
            0 => {}
        }
    }
}

/// As with copying, two overlapping loads are quicker than a call.
#[inline(always)]
fn bytes_equal(a: &[u8], b: &[u8]) -> bool {
    #[inline(always)]
    fn same_ends<const SIZE: usize>(a: &[u8], b: &[u8]) -> bool {
        a.first_chunk::<SIZE>() == b.first_chunk() && a.last_chunk::<SIZE>() == b.last_chunk()
    }
    a.len() == b.len()
        && match a.len() {
            17.. => same_ends::<8>(a, b) && a == b,
            8.. => same_ends::<8>(a, b),
            4.. => same_ends::<4>(a, b),
            2.. => same_ends::<2>(a, b),
            _ => a.first() == b.first(),
        }
}

fn widths_agree(bytes: &[u8], units: &[u16]) -> bool {
    bytes.len() == units.len() && bytes.iter().zip(units).all(|(&byte, &unit)| u16::from(byte) == unit)
}

impl<'a> From<&'a [u8]> for Text<'a> {
    fn from(bytes: &'a [u8]) -> Self {
        Text::Latin1(bytes)
    }
}

impl PartialEq for Text<'_> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Text::Latin1(a), Text::Latin1(b)) => bytes_equal(a, b),
            (Text::Utf16(a), Text::Utf16(b)) => a == b,
            (Text::Latin1(a), Text::Utf16(b)) | (Text::Utf16(b), Text::Latin1(a)) => widths_agree(a, b),
        }
    }
}

impl Eq for Text<'_> {}

impl Ord for Text<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        match (*self, *other) {
            (Text::Latin1(a), Text::Latin1(b)) => a.cmp(b),
            (a, b) => a.units().cmp(b.units()),
        }
    }
}

impl PartialOrd for Text<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Lone surrogates become U+FFFD.
impl fmt::Display for Text<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Text::Latin1(bytes) => out.write_str(&encoding_rs::mem::decode_latin1(bytes)),
            Text::Utf16(units) => out.write_str(&String::from_utf16_lossy(units)),
        }
    }
}
