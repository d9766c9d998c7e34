//! A read-only hash index as a flat array of row numbers, so that it can lie in an image.

/// The bits of a place that repeat those of the hash, so that few rows are looked at in vain.
const TAG: u32 = !0 << 27;

/// Open addressing, at most half full. Zero is an empty place, so no row may have that number.
pub fn build_index(rows: impl ExactSizeIterator<Item = u32>, hash_of: impl Fn(u32) -> u32) -> Vec<u32> {
    let mut index = vec![0; (rows.len() * 2).next_power_of_two()];
    let mask = index.len() - 1;
    for row in rows {
        assert_eq!(row & TAG, 0);
        let hash = hash_of(row);
        let mut place = hash as usize & mask;
        while index[place] != 0 {
            place = (place + 1) & mask;
        }
        index[place] = row | hash & TAG;
    }
    index
}

#[inline(always)]
pub fn probe(index: &[u32], hash: u32, matches: impl Fn(u32) -> bool) -> Option<u32> {
    let mut place = hash as usize;
    loop {
        place &= index.len().wrapping_sub(1);
        match *index.get(place)? {
            0 => return None,
            found if (found ^ hash) & TAG == 0 && matches(found & !TAG) => return Some(found & !TAG),
            _ => place += 1,
        }
    }
}
