//! Finds the characters of a JSON string that are not simply copied.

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

impl Unit for u8 {
    #[inline(always)]
    fn text(units: &[u8]) -> Text<'_> {
        Text::Latin1(units)
    }

    #[inline]
    fn plain_length(units: &[u8]) -> usize {
        const ONES: u64 = u64::MAX / 255;
        // Sets the top bit of the first byte that is below `limit`, and of no byte before it.
        let below = |word: u64, limit: u64| word.wrapping_sub(ONES * limit) & !word & (ONES << 7);
        let (words, rest) = units.as_chunks::<8>();
        for (index, &word) in words.iter().enumerate() {
            let word = u64::from_le_bytes(word);
            let found = below(word, 0x20) | below(word ^ (ONES * 0x22), 1) | below(word ^ (ONES * 0x5c), 1);
            if found != 0 {
                return index * 8 + found.trailing_zeros() as usize / 8;
            }
        }
        words.len() * 8 + rest.iter().take_while(|&&byte| !is_special(byte.into())).count()
    }
}

impl Unit for u16 {
    #[inline(always)]
    fn text(units: &[u16]) -> Text<'_> {
        Text::Utf16(units)
    }

    #[inline]
    fn plain_length(units: &[u16]) -> usize {
        units.iter().position(|&unit| is_special(unit)).unwrap_or(units.len())
    }
}
