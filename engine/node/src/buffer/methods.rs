//! The methods of a `Buffer`, but for those that read and write numbers.

use std::borrow::Cow;
use std::ops::Range;

use thermos_vm::MAX_SAFE_INTEGER;

use super::{byte_array, out_of_bounds, share};
use crate::encoding::Encoding;
use crate::inspect::{self, Options};
use crate::support::*;

pub(super) const SHOWN_BYTES: usize = 50;

#[inline]
pub(super) fn receiver(vm: &mut Vm, this: Value) -> JsResult<View> {
    View::from_value(this).ok_or_else(|| vm.invalid("ERR_INVALID_ARG_TYPE", "argument must be a buffer"))
}

/// An offset that must be valid.
#[inline]
fn offset(vm: &mut Vm, value: Value, name: &str, default: usize, most: usize) -> JsResult<usize> {
    if value.is_undefined() { Ok(default) } else { Ok(vm.integer_argument(value, name, 0..=most as i64)? as usize) }
}

/// An offset of which only the nearest valid one counts.
#[inline]
fn clamped(vm: &mut Vm, value: Value, default: usize) -> JsResult<usize> {
    if value.is_undefined() { Ok(default) } else { Ok(vm.to_length(value)? as usize) }
}

fn part<'a>(view: View, start: usize, end: usize) -> &'a [u8] {
    let bytes = view.bytes();
    bytes.get(start..end.min(bytes.len())).unwrap_or_default()
}

fn decode(vm: &mut Vm, this: Value, encoding: Encoding, start: Value, end: Value) -> JsResult {
    let (view, start, end) = (receiver(vm, this)?, clamped(vm, start, 0)?, clamped(vm, end, usize::MAX)?);
    encoding.decode(vm, part(view, start, end))
}

fn to_string(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let encoding = Encoding::of(vm, args.get(0))?;
    decode(vm, this, encoding, args.get(1), args.get(2))
}

/// It writes no part of a character.
fn encode(vm: &mut Vm, this: Value, encoding: Encoding, text: Value, start: Value, length: Value) -> JsResult {
    let view = receiver(vm, this)?;
    let size = view.bytes().len();
    let start = offset(vm, start, "offset", 0, size)?;
    let room = offset(vm, length, "length", size, size)?.min(size - start);
    let text = text.as_string().ok_or_else(|| vm.invalid("ERR_INVALID_ARG_TYPE", "argument must be a string"))?;
    let bytes = encoding.encode(vm.text(text));
    let mut count = bytes.len().min(room);
    while encoding == Encoding::Utf8 && bytes.get(count).is_some_and(|byte| byte & 0xc0 == 0x80) {
        count -= 1;
    }
    count -= if encoding == Encoding::Utf16 { count % 2 } else { 0 };
    view.bytes_mut(vm)[start..start + count].copy_from_slice(&bytes[..count]);
    Ok(count.into())
}

/// `write(text, offset, length, encoding)`. The encoding may come earlier.
fn write(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (start, length, encoding) = match (args.get(1), args.get(2)) {
        (encoding, Value::UNDEFINED) if encoding.is_string() => (Value::UNDEFINED, Value::UNDEFINED, encoding),
        (start, encoding) if encoding.is_string() => (start, Value::UNDEFINED, encoding),
        (start, length) => (start, length, args.get(3)),
    };
    let encoding = Encoding::of(vm, encoding)?;
    encode(vm, this, encoding, args.get(0), start, length)
}

pub(super) fn fill_range(vm: &mut Vm, view: View, range: Range<usize>, value: Value, encoding: Value) -> JsResult<()> {
    let pattern: Cow<[u8]> = match (value.as_string(), View::from_value(value)) {
        (Some(_), _) if !encoding.is_nullish() && !encoding.is_string() => {
            return Err(vm.wrong_type("encoding", "of type string", encoding));
        }
        (Some(text), _) if text.is_empty() => Encoding::of(vm, encoding).map(|_| Cow::from(&[0][..]))?,
        (Some(text), _) => Encoding::of(vm, encoding)?.encode(vm.text(text)),
        (_, Some(pattern)) => pattern.bytes().to_vec().into(),
        _ => {
            let byte = vm.to_int32(value)? as u8;
            view.bytes_mut(vm).get_mut(range).unwrap_or_default().fill(byte);
            return Ok(());
        }
    };
    if pattern.is_empty() && !range.is_empty() {
        return Err(vm.wrong_value("value", "is invalid", value));
    }
    let target = view.bytes_mut(vm).get_mut(range).unwrap_or_default();
    let mut filled = pattern.len().min(target.len());
    target[..filled].copy_from_slice(&pattern[..filled]);
    while filled < target.len() {
        let count = filled.min(target.len() - filled);
        target.copy_within(..count, filled);
        filled += count;
    }
    Ok(())
}

/// `fill(value, offset, end, encoding)`. The encoding of a string may come earlier.
fn fill(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (view, value) = (receiver(vm, this)?, args.get(0));
    let (start, end, encoding) = match (args.get(1), args.get(2)) {
        (encoding, _) if value.is_string() && encoding.is_string() => (Value::UNDEFINED, Value::UNDEFINED, encoding),
        (Value::UNDEFINED, _) => (Value::UNDEFINED, Value::UNDEFINED, Value::UNDEFINED),
        (start, encoding) if value.is_string() && encoding.is_string() => (start, Value::UNDEFINED, encoding),
        (start, end) => (start, end, args.get(3)),
    };
    let size = view.bytes().len();
    let range = offset(vm, start, "offset", 0, MAX_SAFE_INTEGER as usize)?..offset(vm, end, "end", size, size)?;
    fill_range(vm, view, range, value, encoding).and(Ok(this))
}

fn copy(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (source, target) = (receiver(vm, this)?, args.get(0));
    let target = View::from_value(target).map_or_else(|| byte_array(vm, target, "target"), Ok)?;
    let mut place = |index: usize, name, default: usize, most: usize| {
        let value = args.get(index);
        let number = if value.is_undefined() { default as f64 } else { vm.to_integer(value)? };
        match most {
            _ if number >= 0.0 && number as usize <= most => Ok(number as usize),
            usize::MAX => Err(vm.out_of_range(name, ">= 0", value)),
            _ => Err(vm.out_of_range(name, &format!(">= 0 && <= {most}"), value)),
        }
    };
    let size = source.bytes().len();
    let at = place(1, "targetStart", 0, usize::MAX)?;
    let (start, end) = (place(2, "sourceStart", 0, size)?, place(3, "sourceEnd", size, usize::MAX)?);
    let bytes = part(source, start, end);
    let count = bytes.len().min(target.bytes().len().saturating_sub(at));
    if count > 0 {
        target.buffer().write(target.offset() + at, &bytes[..count]);
    }
    Ok(count.into())
}

fn subarray(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let view = receiver(vm, this)?;
    let size = view.bytes().len() as u64;
    let (start, end) = (vm.to_relative_index(args.get(0), size, 0)?, vm.to_relative_index(args.get(1), size, size)?);
    Ok(share(vm, view.buffer(), view.offset() + start as usize, Some(end.saturating_sub(start) as usize)))
}

fn compare(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (source, target) = (receiver(vm, this)?, byte_array(vm, args.get(0), "target")?);
    let mut range = |view: View, first: usize, [start, end]: [&str; 2]| {
        let start = offset(vm, args.get(first), start, 0, MAX_SAFE_INTEGER as usize)?;
        Ok(part(view, start, offset(vm, args.get(first + 1), end, view.length(), view.length())?))
    };
    let theirs = range(target, 1, ["targetStart", "targetEnd"])?;
    Ok((range(source, 3, ["sourceStart", "sourceEnd"])?.cmp(theirs) as i32).into())
}

/// `indexOf(value, offset, end, encoding)`, and `lastIndexOf`. The encoding may come earlier.
fn find(vm: &mut Vm, this: Value, args: Args, is_backward: bool) -> JsResult<Option<usize>> {
    let (view, value) = (receiver(vm, this)?, args.get(0));
    let name = args.from(1).iter().copied().find(|argument| argument.is_string());
    let start = if args.get(1).is_string() { f64::NAN } else { vm.to_number(args.get(1))?.trunc() };
    let end = args.get(2).as_number().map_or(usize::MAX, |end| end as usize);
    let encoding = if value.is_number() { Encoding::Utf8 } else { Encoding::of(vm, name.unwrap_or(Value::UNDEFINED))? };
    let byte = [value.as_number().map_or(0, thermos_vm::wrap_to_i32) as u8];
    let needle: Cow<[u8]> = match (value.as_string(), View::typed_array(value)) {
        (Some(text), _) => encoding.encode(vm.text(text)),
        (_, Some(needle)) => needle.bytes().into(),
        _ if value.is_number() => byte[..].into(),
        _ => {
            return Err(vm.wrong_type(
                "value",
                "one of type number or string or an instance of Buffer or Uint8Array",
                value,
            ));
        }
    };
    let (size, bytes) = (view.bytes().len() as f64, part(view, 0, end));
    let start = match start {
        _ if start.is_nan() => f64::from(u8::from(is_backward)) * size,
        ..0.0 => start + size,
        _ => start,
    };
    let from = (start as usize).min(bytes.len());
    let is_aligned = |at: &usize| encoding != Encoding::Utf16 || at.is_multiple_of(2);
    Ok(match (is_backward, &*needle) {
        (true, [_, ..]) if start < 0.0 => None,
        (true, _) => {
            memchr::memmem::rfind_iter(&bytes[..bytes.len().min(from + needle.len())], &needle).find(is_aligned)
        }
        (false, &[byte]) => memchr::memchr(byte, &bytes[from..]).map(|at| at + from),
        (false, _) if encoding == Encoding::Utf16 => {
            (from..=bytes.len()).filter(is_aligned).find(|&at| bytes[at..].starts_with(&needle))
        }
        (false, _) => memchr::memmem::find(&bytes[from..], &needle).map(|at| at + from),
    })
}

fn position(found: Option<usize>) -> Value {
    found.map_or(Value::int(-1), Value::from)
}

fn swap<const SIZE: usize>(vm: &mut Vm, this: Value, _: Args) -> JsResult {
    let view = receiver(vm, this)?;
    if !view.bytes().len().is_multiple_of(SIZE) {
        let message = format!("Buffer size must be a multiple of {}-bits", SIZE * 8);
        return Err(vm.coded(Intrinsic::RangeErrorPrototype, "ERR_INVALID_BUFFER_SIZE", &message));
    }
    view.bytes_mut(vm).chunks_exact_mut(SIZE).for_each(<[u8]>::reverse);
    Ok(this)
}

fn to_json(vm: &mut Vm, this: Value, _: Args) -> JsResult {
    let bytes: Vec<Value> = receiver(vm, this)?.bytes().iter().map(|&byte| i32::from(byte).into()).collect();
    let data = vm.new_array(&bytes);
    build(vm, |json| _ = json.text("type", "Buffer").data("data", data))
}

/// Such as `00 ff ... 2 more bytes`.
pub(crate) fn spaced_hex(bytes: &[u8], most: usize) -> String {
    let shown = bytes.iter().take(most).map(|byte| format!("{byte:02x}"));
    shown.chain((bytes.len() > most).then(|| inspect::more(bytes.len() - most, "byte"))).collect::<Vec<_>>().join(" ")
}

fn show(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (view, module) = (receiver(vm, this)?, crate::builtin::loaded(vm, "buffer"));
    let most = vm.member(module.unwrap_or(Value::UNDEFINED), "INSPECT_MAX_BYTES")?.as_number();
    let mut parts = vec![spaced_hex(view.bytes(), most.map_or(SHOWN_BYTES, |most| most as usize))];
    let keys = vm.keys_of(view.object(), Keys { indices: false, symbols: true, hidden: false })?;
    if !keys.is_empty() {
        let own = vm.new_object();
        for &key in keys.iter() {
            let key = vm.to_key(key)?;
            vm.get(view.object(), key).and_then(|value| vm.create_data_property(own, key, value))?;
        }
        let options = Options { break_length: f64::INFINITY, compact: None, ..inspect::custom_options(vm, args)? };
        let shown = inspect::show(vm, own.into(), options)?;
        parts.extend(shown.strip_prefix("{ ").and_then(|shown| shown.strip_suffix(" }")).map(String::from));
        parts.retain(|part| !part.is_empty());
    }
    let class = vm.constructor_name(view.object()).unwrap_or("Buffer".into());
    vm.checked_string(&format!("<{class} {}>", parts.join(", ")))
}

/// `utf8Write` and its kin, whose offset is checked as Node's C++ checks it.
fn write_encoded(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (size, start) = (receiver(vm, this)?.bytes().len(), args.get(1).as_number().unwrap_or(0.0));
    if !(0.0..=size as f64).contains(&start) {
        return Err(out_of_bounds(vm, Some("offset")));
    }
    let length = args.get(2).as_number().map_or(size, |length| size.min(length as usize));
    encode(vm, this, Encoding::ALL[own_number(args)], args.get(0), (start as usize).into(), length.into())
}

pub(super) fn install(prototype: &mut Builder) {
    for (number, name) in ["utf8", "ucs2", "latin1", "ascii", "base64", "base64url", "hex"].into_iter().enumerate() {
        let slice: NativeFn =
            |vm, this, args| decode(vm, this, Encoding::ALL[own_number(args)], args.get(0), args.get(1));
        prototype.export_with(&[name, "Slice"].concat(), 0, slice, number);
        prototype.export_with(&[name, "Write"].concat(), 0, write_encoded, number);
    }
    prototype
        .export("copy", 4, copy)
        .export("toString", 3, to_string)
        .export("equals", 1, |vm, this, args| {
            Ok((receiver(vm, this)?.bytes() == byte_array(vm, args.get(0), "otherBuffer")?.bytes()).into())
        })
        .export("inspect", 2, show)
        .export("compare", 5, compare)
        .export("indexOf", 3, |vm, this, args| find(vm, this, args, false).map(position))
        .export("lastIndexOf", 3, |vm, this, args| find(vm, this, args, true).map(position))
        .export("includes", 3, |vm, this, args| Ok(find(vm, this, args, false)?.is_some().into()))
        .export("fill", 4, fill)
        .export("write", 4, write)
        .export("toJSON", 0, to_json)
        .export("subarray", 2, subarray)
        .export("slice", 2, subarray)
        .export("swap16", 0, swap::<2>)
        .export("swap32", 0, swap::<4>)
        .export("swap64", 0, swap::<8>)
        .export("toLocaleString", 3, to_string)
        .attribute(
            "parent",
            Value::UNDEFINED,
            |_, this, _| Ok(View::from_value(this).map_or(Value::UNDEFINED, |view| view.buffer().object().into())),
            None,
        )
        .attribute(
            "offset",
            Value::UNDEFINED,
            |_, this, _| Ok(View::from_value(this).map_or(Value::UNDEFINED, |view| view.offset().into())),
            None,
        )
        .inspected_by(show);
}
