//! Finding one string in another, in time that is linear in their lengths.

use memchr::memmem;
use smallvec::SmallVec;
use thermos_vm::{Args, JsResult, JsString, Text, Value, Vm};

use super::{this_string, to_position};
use crate::regexp::is_regexp;
use crate::support::type_error_in;

/// Up to this length, a search is not worth a call.
const SHORT: usize = 16;

/// Gives `search` the memory of both texts in the width of the haystack. A needle that cannot have it is not found.
#[inline]
fn in_same_width(haystack: Text, needle: Text, search: impl FnOnce(&[u8], &[u8]) -> Option<usize>) -> Option<usize> {
    match (haystack, needle) {
        _ if needle.len() > haystack.len() => None,
        (Text::Latin1(bytes), Text::Utf16(units)) => {
            let narrow: Option<SmallVec<[u8; 64]>> = units.iter().map(|&unit| u8::try_from(unit).ok()).collect();
            search(bytes, &narrow?)
        }
        (Text::Utf16(_), Text::Latin1(_)) => {
            search(haystack.bytes(), Text::Utf16(&needle.units().collect::<SmallVec<[u16; 32]>>()).bytes())
        }
        _ => search(haystack.bytes(), needle.bytes()),
    }
}

#[inline(always)]
fn find_byte(byte: u8, bytes: &[u8]) -> Option<usize> {
    const ONES: u64 = u64::MAX / 255;
    let in_word = |word: u64| {
        let differences = word ^ (ONES * u64::from(byte));
        // This sets the top bit of the first byte that is zero, and of none before it.
        let zeros = differences.wrapping_sub(ONES) & !differences & (ONES << 7);
        (zeros != 0).then(|| zeros.trailing_zeros() as usize / 8)
    };
    match (bytes.first_chunk(), bytes.last_chunk()) {
        _ if bytes.len() > SHORT => memchr::memchr(byte, bytes),
        (Some(&first), Some(&last)) => {
            in_word(u64::from_le_bytes(first)).or_else(|| Some(bytes.len() - 8 + in_word(u64::from_le_bytes(last))?))
        }
        _ => bytes.iter().position(|&other| other == byte),
    }
}

fn find_unit(unit: u16, units: &[u16]) -> Option<usize> {
    // With no early exit, a chunk is compared in vectors.
    let has_unit = |chunk: &&[u16; SHORT]| chunk.iter().fold(false, |any, &other| any | (other == unit));
    let passed = units.as_chunks().0.iter().take_while(|chunk| !has_unit(chunk)).count() * SHORT;
    Some(passed + units[passed..].iter().position(|&other| other == unit)?)
}

/// The first few places that start right are tried before a search is prepared.
fn find_bytes(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    let (Some(&first), mut from) = (needle.first(), 0) else { return Some(0) };
    for _ in 0..4 {
        let at = from + find_byte(first, &haystack[from..])?;
        if Text::Latin1(haystack.get(at..at + needle.len())?) == Text::Latin1(needle) {
            return Some(at);
        }
        from = at + 1;
    }
    Some(from + memmem::find(&haystack[from..], needle)?)
}

/// The first index of `needle` that is at least `from`.
#[inline(always)]
pub(super) fn find(haystack: Text, needle: Text, from: usize) -> Option<usize> {
    match (haystack, needle) {
        (Text::Latin1(bytes), Text::Latin1(&[byte])) => Some(from + find_byte(byte, bytes.get(from..)?)?),
        _ => find_text(haystack, needle, from),
    }
}

#[inline(never)]
fn find_text(haystack: Text, needle: Text, from: usize) -> Option<usize> {
    let rest = (from <= haystack.len()).then(|| haystack.slice(from..haystack.len()))?;
    let found = match (rest, needle.len()) {
        (Text::Latin1(_), _) => in_same_width(rest, needle, find_bytes),
        (Text::Utf16(units), 1) => find_unit(needle.at(0), units),
        (Text::Utf16(_), _) => in_same_width(rest, needle, |bytes, needle| {
            // Bytes can match across the halves of units.
            let after = |offset: usize| Some(offset + find_bytes(bytes.get(offset..)?, needle)?);
            std::iter::successors(after(0), |&found| (found % 2 == 1).then(|| after(found + 1))?)
                .find(|found| found % 2 == 0)
                .map(|found| found / 2)
        }),
    };
    Some(from + found?)
}

/// The last index of `needle`.
fn find_last(haystack: Text, needle: Text) -> Option<usize> {
    let width = if matches!(haystack, Text::Utf16(_)) { 2 } else { 1 };
    in_same_width(haystack, needle, |mut bytes, needle| {
        loop {
            let found = if let [byte] = *needle { memchr::memrchr(byte, bytes) } else { memmem::rfind(bytes, needle) }?;
            if found % width == 0 {
                return Some(found / width);
            }
            bytes = &bytes[..found + needle.len() - 1];
        }
    })
}

fn index_value(index: Option<usize>) -> Value {
    Value::int(index.map_or(-1, |index| index as i32))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.indexof>
pub(super) fn index_of(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (string, needle) = (this_string(vm, this, args)?, vm.to_string(args.get(0))?);
    let from = to_position(vm, args.get(1), string.len(), 0)?;
    Ok(index_value(find(vm.text(string), vm.text(needle), from)))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.lastindexof>
pub(super) fn last_index_of(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (string, needle) = (this_string(vm, this, args)?, vm.to_string(args.get(0))?);
    let position = vm.to_number(args.get(1))?;
    let last_start = if position.is_nan() { usize::MAX } else { position as usize };
    let end = last_start.saturating_add(needle.len()).min(string.len());
    Ok(index_value(find_last(vm.text(string).slice(0..end), vm.text(needle))))
}

/// The receiver and the first argument, which may not be a RegExp.
#[inline(always)]
fn string_and_needle(vm: &mut Vm, this: Value, args: Args) -> JsResult<(JsString, JsString)> {
    let string = this_string(vm, this, args)?;
    if args.get(0).is_object() && is_regexp(vm, args.get(0))? {
        return Err(type_error_in(vm, "First argument to String.prototype.{} must not be a regular expression", args));
    }
    Ok((string, vm.to_string(args.get(0))?))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.includes>
pub(super) fn includes(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (string, needle) = string_and_needle(vm, this, args)?;
    let from = to_position(vm, args.get(1), string.len(), 0)?;
    Ok(find(vm.text(string), vm.text(needle), from).is_some().into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.startswith>
pub(super) fn starts_with(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (string, needle) = string_and_needle(vm, this, args)?;
    let start = to_position(vm, args.get(1), string.len(), 0)?;
    let end = start + needle.len();
    Ok((end <= string.len() && vm.text(string).slice(start..end) == vm.text(needle)).into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.endswith>
pub(super) fn ends_with(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (string, needle) = string_and_needle(vm, this, args)?;
    let end = to_position(vm, args.get(1), string.len(), string.len())?;
    Ok((needle.len() <= end && vm.text(string).slice(end - needle.len()..end) == vm.text(needle)).into())
}
