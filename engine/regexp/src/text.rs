//! Strings of either width, and reading code points from them.

/// The code units of a string.
#[derive(Clone, Copy, Debug)]
pub enum Text<'a> {
    Latin1(&'a [u8]),
    Utf16(&'a [u16]),
}

impl Text<'_> {
    pub fn len(self) -> usize {
        match self {
            Text::Latin1(units) => units.len(),
            Text::Utf16(units) => units.len(),
        }
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }
}

/// A code unit of either width.
pub(crate) trait Unit: Copy + Eq + Into<u32> {
    const WIDE: bool;

    /// The first index of a unit equal to `a` or `b`.
    fn find(units: &[Self], a: u16, b: u16) -> Option<usize>;
}

impl Unit for u8 {
    const WIDE: bool = false;

    fn find(units: &[u8], a: u16, b: u16) -> Option<usize> {
        memchr::memchr2(a.try_into().ok()?, b.try_into().ok()?, units)
    }
}

impl Unit for u16 {
    const WIDE: bool = true;

    fn find(units: &[u16], a: u16, b: u16) -> Option<usize> {
        units.iter().position(|&unit| unit == a || unit == b)
    }
}

pub(crate) fn is_lead(unit: u32) -> bool {
    unit & !0x3ff == 0xd800
}

pub(crate) fn is_trail(unit: u32) -> bool {
    unit & !0x3ff == 0xdc00
}

pub(crate) fn combine(lead: u32, trail: u32) -> u32 {
    0x10000 + ((lead & 0x3ff) << 10) + (trail & 0x3ff)
}

/// Whether `at` lies between the halves of a surrogate pair.
#[inline]
pub(crate) fn splits_pair<U: Unit>(text: &[U], at: usize) -> bool {
    U::WIDE && at > 0 && at < text.len() && is_trail(text[at].into()) && is_lead(text[at - 1].into())
}

/// The code point after `at`, or before it, and the position on its other side.
#[inline]
pub(crate) fn code_point<U: Unit>(text: &[U], at: usize, backward: bool) -> Option<(u32, usize)> {
    let (unit, next) = if backward { (text[at.checked_sub(1)?], at - 1) } else { (*text.get(at)?, at + 1) };
    if splits_pair(text, next) {
        return Some((combine(text[next - 1].into(), text[next].into()), if backward { next - 1 } else { next + 1 }));
    }
    Some((unit.into(), next))
}
