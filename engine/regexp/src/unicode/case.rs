//! Which characters are equal under the `i` flag.

use std::sync::LazyLock;

use icu_casemap::CaseMapper;
use icu_properties::{CodePointSetData, props::ChangesWhenCasemapped};

use crate::charset::CharSet;

const LONG_S: u32 = 0x17f;
const KELVIN: u32 = 0x212a;

/// <https://tc39.es/ecma262/#sec-runtime-semantics-canonicalize-ch>
pub fn canonicalize(c: u32, unicode: bool) -> u32 {
    let Some(letter) = char::from_u32(c) else { return c };
    if letter.is_ascii() {
        return if unicode { letter.to_ascii_lowercase() } else { letter.to_ascii_uppercase() }.into();
    }
    if unicode {
        return CaseMapper::new().simple_fold(letter).into();
    }
    let mut upper = letter.to_uppercase().map(u32::from);
    match (upper.next(), upper.next()) {
        (Some(upper @ 0x80..=0xffff), None) => upper,
        _ => c,
    }
}

/// Every pair of different characters that are equal but for case, in both orders and sorted.
fn equal_pairs(unicode: bool) -> Vec<(u32, u32)> {
    let cased = CodePointSetData::new::<ChangesWhenCasemapped>().iter_ranges().flatten();
    let mut by_canonical: Vec<(u32, u32)> = cased.map(|c| (canonicalize(c, unicode), c)).collect();
    by_canonical.sort_unstable();
    let mut pairs = Vec::new();
    for equal in by_canonical.chunk_by(|a, b| a.0 == b.0) {
        for &(_, a) in equal {
            pairs.extend(equal.iter().map(|&(_, b)| (a, b)).filter(|&(a, b)| a != b));
        }
    }
    pairs.sort_unstable();
    pairs
}

static CASED: LazyLock<CharSet> = LazyLock::new(|| {
    let ranges = CodePointSetData::new::<ChangesWhenCasemapped>().iter_ranges();
    CharSet::from_ranges(ranges.map(|range| range.into_inner()).collect())
});

static PAIRS: [LazyLock<Vec<(u32, u32)>>; 2] =
    [LazyLock::new(|| equal_pairs(false)), LazyLock::new(|| equal_pairs(true))];

/// Adds every character that equals a member but for case.
pub fn close(set: &CharSet, unicode: bool) -> CharSet {
    let mut added = Vec::new();
    for (first, last) in set.ranges() {
        for (from, to) in [(0x41, 0x61), (0x61, 0x41)] {
            let (first, last) = (first.max(from), last.min(from + 25));
            if first <= last {
                added.push((first - from + to, last - from + to));
            }
        }
        // Sets such as `\s` and `\W` are common, and need no table.
        if last < 0x80 || (first < 0x80 && last >= 0x10_ffff) || !CASED.overlaps(first, last) {
            continue;
        }
        let pairs = &PAIRS[usize::from(unicode)];
        let inside = pairs[pairs.partition_point(|pair| pair.0 < first)..].iter().take_while(|pair| pair.0 <= last);
        added.extend(inside.filter(|pair| !(first..=last).contains(&pair.1)).map(|pair| (pair.1, pair.1)));
    }
    if unicode {
        for equal in [[0x53, 0x73, LONG_S], [0x4b, 0x6b, KELVIN]] {
            if equal.iter().any(|&c| set.overlaps(c, c)) {
                added.extend(equal.map(|c| (c, c)));
            }
        }
    }
    set.union(&CharSet::from_ranges(added))
}
