//! Percent-encoding: `encodeURI` and its kin, `escape` and `unescape`.

use thermos_vm::{Intrinsic, JsResult, NativeFn, StringBuilder, Text, Throw, Value, Vm};

const UNRESERVED: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte.is_ascii() {
        table[byte as usize] =
            byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.' | b'!' | b'~' | b'\''..=b'*');
        byte += 1;
    }
    table
};
const RESERVED: &[u8] = b";/?:@&=+$,#";

pub(crate) fn build(vm: &mut Vm, intrinsic: Intrinsic) {
    let (name, function): (&str, NativeFn) = match intrinsic {
        Intrinsic::DecodeUri => ("decodeURI", |vm, _, args| decode(vm, args.get(0), RESERVED)),
        Intrinsic::DecodeUriComponent => ("decodeURIComponent", |vm, _, args| decode(vm, args.get(0), b"")),
        Intrinsic::EncodeUri => ("encodeURI", |vm, _, args| encode(vm, args.get(0), RESERVED)),
        Intrinsic::EncodeUriComponent => ("encodeURIComponent", |vm, _, args| encode(vm, args.get(0), b"")),
        Intrinsic::Escape => ("escape", |vm, _, args| escape(vm, args.get(0))),
        _ => ("unescape", |vm, _, args| unescape(vm, args.get(0))),
    };
    vm.define_function(intrinsic, name, 1, function);
}

fn malformed(vm: &mut Vm) -> Throw {
    vm.throw_error(Intrinsic::UriErrorPrototype, "URI malformed")
}

#[inline]
fn push_hex(out: &mut StringBuilder, prefix: &str, bytes: &[u8]) {
    out.push_str(prefix);
    for digit in bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]) {
        out.push(b"0123456789ABCDEF"[usize::from(digit)].into());
    }
}

/// It may also say so of a wide text that has none.
fn has_escape(text: Text) -> bool {
    memchr::memchr(b'%', text.bytes()).is_some()
}

/// The number that `digits` hexadecimal digits spell after `prefix`, if that is what the text has at `at`.
fn read_hex(text: Text, at: usize, prefix: &[u8], digits: usize) -> Option<u16> {
    prefix.iter().enumerate().all(|(index, &byte)| text.get(at + index) == Some(byte.into())).then_some(())?;
    let digit = |index: usize| char::from_u32(text.get(at + prefix.len() + index)?.into())?.to_digit(16);
    (0..digits).try_fold(0, |number, index| Some(number << 4 | digit(index)? as u16))
}

/// <https://tc39.es/ecma262/#sec-encode>
fn encode(vm: &mut Vm, value: Value, kept: &[u8]) -> JsResult {
    let string = vm.to_string(value)?;
    let mut out = StringBuilder::with_capacity(string.len());
    let mut is_kept = UNRESERVED;
    kept.iter().for_each(|&byte| is_kept[usize::from(byte)] = true);
    let mut text = vm.text(string);
    while let Text::Latin1(bytes) = text {
        let plain = bytes.iter().take_while(|&&byte| is_kept[usize::from(byte)]).count();
        out.push_text(text.slice(0..plain));
        let Some(&byte) = bytes.get(plain) else { return Ok(out.finish(vm)?.into()) };
        char::from(byte).encode_utf8(&mut [0; 2]).bytes().for_each(|byte| push_hex(&mut out, "%", &[byte]));
        text = Text::Latin1(&bytes[plain + 1..]);
    }
    for character in char::decode_utf16(text.units()) {
        for byte in character.map_err(|_| malformed(vm))?.encode_utf8(&mut [0; 4]).bytes() {
            if is_kept[usize::from(byte)] {
                out.push(byte.into());
            } else {
                push_hex(&mut out, "%", &[byte]);
            }
        }
    }
    Ok(out.finish(vm)?.into())
}

/// The character whose escaped UTF-8 starts at `at`.
fn read_character(text: Text, at: usize) -> Option<char> {
    let byte = |index: usize| read_hex(text, at + index * 3, b"%", 2).map(|byte| byte as u8);
    let (mut bytes, length) = ([0; 4], byte(0)?.leading_ones().clamp(1, 4) as usize);
    for (index, slot) in bytes[..length].iter_mut().enumerate() {
        *slot = byte(index)?;
    }
    str::from_utf8(&bytes[..length]).ok()?.chars().next()
}

/// <https://tc39.es/ecma262/#sec-decode>
fn decode(vm: &mut Vm, value: Value, kept: &[u8]) -> JsResult {
    let string = vm.to_string(value)?;
    if !has_escape(vm.text(string)) {
        return Ok(string.into());
    }
    let (text, mut out, mut at) = (vm.text(string), StringBuilder::with_capacity(string.len()), 0);
    while let Some(unit) = text.get(at) {
        let escaped = (unit == b'%'.into()).then(|| read_character(text, at).ok_or_else(|| malformed(vm)));
        match escaped.transpose()?.filter(|&character| !u8::try_from(character).is_ok_and(|byte| kept.contains(&byte)))
        {
            Some(character) => {
                out.push_code_point(character.into());
                at += character.len_utf8() * 3;
            }
            None => {
                out.push(unit);
                at += 1;
            }
        }
    }
    Ok(out.finish(vm)?.into())
}

/// <https://tc39.es/ecma262/#sec-escape-string>
fn escape(vm: &mut Vm, value: Value) -> JsResult {
    let string = vm.to_string(value)?;
    let mut out = StringBuilder::with_capacity(string.len());
    for unit in vm.text(string).units() {
        match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii_alphanumeric() || b"@*_+-./".contains(&byte) => out.push(unit),
            Ok(byte) => push_hex(&mut out, "%", &[byte]),
            Err(_) => push_hex(&mut out, "%u", &unit.to_be_bytes()),
        }
    }
    Ok(out.finish(vm)?.into())
}

/// <https://tc39.es/ecma262/#sec-unescape-string>
fn unescape(vm: &mut Vm, value: Value) -> JsResult {
    let string = vm.to_string(value)?;
    if !has_escape(vm.text(string)) {
        return Ok(string.into());
    }
    let (text, mut out, mut at) = (vm.text(string), StringBuilder::with_capacity(string.len()), 0);
    while let Some(unit) = text.get(at) {
        let escaped = |prefix: &[u8], digits: usize| Some((read_hex(text, at, prefix, digits)?, prefix.len() + digits));
        let escaped = (unit == b'%'.into()).then(|| escaped(b"%u", 4).or_else(|| escaped(b"%", 2)));
        let (unit, length) = escaped.flatten().unwrap_or((unit, 1));
        out.push(unit);
        at += length;
    }
    Ok(out.finish(vm)?.into())
}
