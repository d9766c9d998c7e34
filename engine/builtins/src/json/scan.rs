//! Finds the characters of a JSON string that are not simply copied.

use std::arch::x86_64::*;

use thermos_vm::Text;

/// A code unit of either width.
pub(super) trait Unit: Copy + Into<u16> {
    fn text(units: &[Self]) -> Text<'_>;

    /// How many units there are before a quote, a backslash, a control character or a surrogate.
    fn plain_length(units: &[Self]) -> usize;
}

#[inline]
fn is_special(unit: u16) -> bool {
    matches!(unit, ..0x20 | 0x22 | 0x5c | 0xd800..0xe000)
}

/// `special` gives a mask of the bytes that belong to special units, for sixteen bytes at a time.
#[inline(always)]
fn count_plain<U: Unit, const LANES: usize>(units: &[U], special: impl Fn(__m128i) -> i32) -> usize {
    const { assert!(size_of::<[U; LANES]>() == size_of::<__m128i>()) };
    let (vectors, rest) = units.as_chunks::<LANES>();
    for (index, vector) in vectors.iter().enumerate() {
        // SAFETY: the chunk has the size of a vector.
        let found = special(unsafe { _mm_loadu_si128(vector.as_ptr().cast()) });
        if found != 0 {
            return index * LANES + found.trailing_zeros() as usize / size_of::<U>();
        }
    }
    vectors.len() * LANES + rest.iter().take_while(|&&unit| !is_special(unit.into())).count()
}

impl Unit for u8 {
    #[inline(always)]
    fn text(units: &[u8]) -> Text<'_> {
        Text::Latin1(units)
    }

    #[inline(always)]
    fn plain_length(units: &[u8]) -> usize {
        // SAFETY: every x86-64 processor has SSE2.
        count_plain::<u8, 16>(units, |bytes| unsafe {
            let is = |bytes, byte: u8| _mm_cmpeq_epi8(bytes, _mm_set1_epi8(byte as i8));
            let controls = is(_mm_and_si128(bytes, _mm_set1_epi8(!0x1f)), 0);
            _mm_movemask_epi8(_mm_or_si128(controls, _mm_or_si128(is(bytes, b'"'), is(bytes, b'\\'))))
        })
    }
}

impl Unit for u16 {
    #[inline(always)]
    fn text(units: &[u16]) -> Text<'_> {
        Text::Utf16(units)
    }

    #[inline(always)]
    fn plain_length(units: &[u16]) -> usize {
        // SAFETY: every x86-64 processor has SSE2.
        count_plain::<u16, 8>(units, |units| unsafe {
            let is = |mask: i16, unit: u16| {
                _mm_cmpeq_epi16(_mm_and_si128(units, _mm_set1_epi16(mask)), _mm_set1_epi16(unit as i16))
            };
            let ranges = _mm_or_si128(is(!0x1f, 0), is(!0x7ff, 0xd800));
            _mm_movemask_epi8(_mm_or_si128(ranges, _mm_or_si128(is(!0, 0x22), is(!0, 0x5c))))
        })
    }
}
