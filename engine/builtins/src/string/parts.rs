//! The methods that take strings apart by position, and those that put them together.

use thermos_vm::{Args, JsResult, JsString, Text, Value, Vm, names};

use super::{this_string, to_position};

/// The receiver's text, and the first argument if it is an index into that.
#[inline(always)]
fn text_and_index<'a>(vm: &mut Vm, this: Value, args: Args) -> JsResult<Option<(Text<'a>, usize)>> {
    let string = this_string(vm, this, args)?;
    let index = match args.get(0).as_int() {
        Some(index) => index.into(),
        None => vm.to_integer(args.get(0))? as i64,
    };
    Ok(((index as usize) < string.len()).then(|| (vm.text(string), index as usize)))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.at>
pub(super) fn at(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (string, relative) = (this_string(vm, this, args)?, vm.to_integer(args.get(0))? as i64);
    let index = if relative < 0 { relative + string.len() as i64 } else { relative };
    Ok(vm.text(string).get(index as usize).map_or(Value::UNDEFINED, |unit| vm.character_string(unit).into()))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.charat>
pub(super) fn char_at(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let found = text_and_index(vm, this, args)?;
    Ok(found.map_or(vm.empty_string(), |(text, index)| vm.character_string(text.at(index))).into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.charcodeat>
pub(super) fn char_code_at(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    Ok(text_and_index(vm, this, args)?.map_or(Value::NAN, |(text, index)| Value::int(text.at(index).into())))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.codepointat>
pub(super) fn code_point_at(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    Ok(text_and_index(vm, this, args)?.map_or(Value::UNDEFINED, |(text, index)| text.code_point_at(index).into()))
}

#[inline(always)]
fn relative_position(vm: &mut Vm, value: Value, length: usize, default: usize) -> JsResult<usize> {
    Ok(vm.to_relative_index(value, length as u64, default as u64)? as usize)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.slice>
pub(super) fn slice(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let string = this_string(vm, this, args)?;
    let from = relative_position(vm, args.get(0), string.len(), 0)?;
    let to = relative_position(vm, args.get(1), string.len(), string.len())?;
    Ok(vm.substring(string, from..to.max(from)).into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.substring>
pub(super) fn substring(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let string = this_string(vm, this, args)?;
    let start = to_position(vm, args.get(0), string.len(), 0)?;
    let end = to_position(vm, args.get(1), string.len(), string.len())?;
    Ok(vm.substring(string, start.min(end)..start.max(end)).into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.substr>
pub(super) fn substr(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let string = this_string(vm, this, args)?;
    let from = relative_position(vm, args.get(0), string.len(), 0)?;
    let length = to_position(vm, args.get(1), string.len() - from, string.len() - from)?;
    Ok(vm.substring(string, from..from + length).into())
}

/// <https://tc39.es/ecma262/#sec-trimstring>
pub(super) fn trim<const START: bool, const END: bool>(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let string = this_string(vm, this, args)?;
    let range = vm.text(string).trimmed_range(START, END);
    Ok(vm.substring(string, range).into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.concat>
pub(super) fn concat(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let mut string = this_string(vm, this, args)?;
    for &next in args.iter() {
        let next = vm.to_string(next)?;
        string = vm.concat(string, next)?;
    }
    Ok(string.into())
}

/// Indentation and padding are mostly no longer.
const SHORT_FILL: usize = 64;

/// Copies of `string`, which is not empty, cut to `length`.
fn fill(vm: &mut Vm, string: JsString, length: usize) -> JsResult<JsString> {
    vm.check_string_length(length)?;
    if let (Text::Latin1(&[byte]), ..=SHORT_FILL) = (vm.text(string), length) {
        return Ok(vm.string_from(Text::Latin1(&[byte; SHORT_FILL][..length])));
    }
    let count = length.div_ceil(string.len());
    Ok(match vm.text(string) {
        Text::Latin1(bytes) => vm.string_from(Text::Latin1(&bytes.repeat(count)[..length])),
        Text::Utf16(units) => vm.string_from(Text::Utf16(&units.repeat(count)[..length])),
    })
}

/// <https://tc39.es/ecma262/#sec-string.prototype.repeat>
pub(super) fn repeat(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (string, count) = (this_string(vm, this, args)?, vm.to_integer(args.get(0))?);
    if count < 0.0 || count.is_infinite() {
        let count = vm.describe(args.get(0));
        return Err(vm.range_error(&format!("Invalid count value: {count}")));
    }
    if string.is_empty() || count == 1.0 {
        return Ok(string.into());
    }
    Ok(fill(vm, string, string.len().saturating_mul(count as usize))?.into())
}

/// <https://tc39.es/ecma262/#sec-stringpaddingbuiltinsimpl>
pub(super) fn pad<const AT_START: bool>(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (string, length) = (this_string(vm, this, args)?, vm.to_length(args.get(0))? as usize);
    if length <= string.len() {
        return Ok(string.into());
    }
    let filler = match args.get(1) {
        Value::UNDEFINED => vm.atoms.string(names::character(b' ')),
        filler => vm.to_string(filler)?,
    };
    if filler.is_empty() {
        return Ok(string.into());
    }
    let padding = fill(vm, filler, length - string.len())?;
    Ok(if AT_START { vm.concat(padding, string) } else { vm.concat(string, padding) }?.into())
}
