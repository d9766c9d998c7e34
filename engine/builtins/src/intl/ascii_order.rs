//! The root collation of printable ASCII, which needs no collator.

use std::cmp::Ordering;

const ORDER: &[u8] = b" _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$0123456789abcdefghijklmnopqrstuvwxyz";

/// The same for both cases of a letter, and zero for what is not printable ASCII.
const WEIGHTS: [u8; 256] = {
    let (mut weights, mut rank) = ([0; 256], 0);
    while rank < ORDER.len() {
        weights[ORDER[rank] as usize] = rank as u8 + 1;
        weights[ORDER[rank].to_ascii_uppercase() as usize] = rank as u8 + 1;
        rank += 1;
    }
    weights
};

/// The order of two Latin-1 texts, unless it depends on a character that is not printable ASCII.
pub(super) fn compare(a: &[u8], b: &[u8]) -> Option<Ordering> {
    let weight = |byte: u8| Some(WEIGHTS[usize::from(byte)]).filter(|&weight| weight != 0);
    let mut by_case = Ordering::Equal;
    for (&left, &right) in a.iter().zip(b) {
        match weight(left)?.cmp(&weight(right)?) {
            // Small letters come first, and have the greater codes.
            Ordering::Equal => by_case = by_case.then(right.cmp(&left)),
            order => return Some(order),
        }
    }
    match a.get(b.len()).or(b.get(a.len())) {
        Some(&extra) => weight(extra).map(|_| a.len().cmp(&b.len())),
        None => Some(by_case),
    }
}
