//! Sets of code points, as inversion lists.

/// One past the last code point.
pub const END: u32 = 0x11_0000;

/// Ascending boundaries: a range starts at each even index and ends before the boundary that follows.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct CharSet(Vec<u32>);

/// Whether an inversion list holds `c`.
#[inline]
pub fn list_contains(boundaries: &[u32], c: u32) -> bool {
    boundaries.partition_point(|&boundary| boundary <= c) % 2 == 1
}

impl CharSet {
    pub fn range(first: u32, last: u32) -> Self {
        Self(vec![first, last + 1])
    }

    /// Takes inclusive ranges in any order.
    pub fn from_ranges(mut ranges: Vec<(u32, u32)>) -> Self {
        ranges.sort();
        let mut boundaries: Vec<u32> = Vec::with_capacity(ranges.len() * 2);
        for (first, last) in ranges {
            match boundaries.last_mut() {
                Some(end) if first <= *end => *end = (*end).max(last + 1),
                _ => boundaries.extend([first, last + 1]),
            }
        }
        Self(boundaries)
    }

    pub fn boundaries(&self) -> &[u32] {
        &self.0
    }

    /// The inclusive ranges, ascending.
    pub fn ranges(&self) -> impl Iterator<Item = (u32, u32)> {
        self.0.chunks_exact(2).map(|pair| (pair[0], pair[1] - 1))
    }

    pub fn overlaps(&self, first: u32, last: u32) -> bool {
        let index = self.0.partition_point(|&boundary| boundary <= first);
        index % 2 == 1 || self.0.get(index).is_some_and(|&start| start <= last)
    }

    pub fn complement(&self) -> Self {
        Self::range(0, END - 1).difference(self)
    }

    pub fn union(&self, other: &Self) -> Self {
        self.merge(other, |a, b| a || b)
    }

    pub fn intersection(&self, other: &Self) -> Self {
        self.merge(other, |a, b| a && b)
    }

    pub fn difference(&self, other: &Self) -> Self {
        self.merge(other, |a, b| a && !b)
    }

    fn merge(&self, other: &Self, keep: impl Fn(bool, bool) -> bool) -> Self {
        let mut merged = Vec::with_capacity(self.0.len() + other.0.len());
        let (mut i, mut j) = (0, 0);
        while i < self.0.len() || j < other.0.len() {
            let a = self.0.get(i).copied().unwrap_or(u32::MAX);
            let b = other.0.get(j).copied().unwrap_or(u32::MAX);
            i += usize::from(a <= b);
            j += usize::from(b <= a);
            if keep(i % 2 == 1, j % 2 == 1) != (merged.len() % 2 == 1) {
                merged.push(a.min(b));
            }
        }
        Self(merged)
    }
}
