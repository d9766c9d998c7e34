//! Node's encodings between strings and bytes.

use std::borrow::Cow;

use thermos_vm::Text;

use crate::builtin;
use crate::support::*;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Encoding {
    Utf8,
    Utf16,
    Latin1,
    Ascii,
    Base64,
    Base64Url,
    Hex,
}

const BASE64: &[u8; 62] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";

pub(crate) fn utf8_of(text: Text<'_>) -> Cow<'_, [u8]> {
    match text {
        Text::Latin1(bytes) if bytes.is_ascii() => Cow::Borrowed(bytes),
        Text::Latin1(bytes) => encoding_rs::mem::decode_latin1(bytes).into_owned().into_bytes().into(),
        Text::Utf16(units) => {
            let mut bytes = vec![0; units.len() * 3];
            let length = encoding_rs::mem::convert_utf16_to_utf8(units, &mut bytes);
            bytes.truncate(length);
            bytes.into()
        }
    }
}

impl Encoding {
    /// With its usual name.
    pub(crate) fn named(name: &str) -> Option<(Encoding, &'static str)> {
        Some(match &*name.to_ascii_lowercase() {
            "" | "utf8" | "utf-8" => (Encoding::Utf8, "utf8"),
            "utf16le" | "utf-16le" | "ucs2" | "ucs-2" => (Encoding::Utf16, "utf16le"),
            "latin1" | "binary" => (Encoding::Latin1, "latin1"),
            "ascii" => (Encoding::Ascii, "ascii"),
            "base64" => (Encoding::Base64, "base64"),
            "base64url" => (Encoding::Base64Url, "base64url"),
            "hex" => (Encoding::Hex, "hex"),
            _ => return None,
        })
    }

    /// UTF-8 if there is none.
    pub(crate) fn of(vm: &mut Vm, name: Value) -> JsResult<Encoding> {
        if name.is_nullish() {
            return Ok(Encoding::Utf8);
        }
        let name = vm.to_rust_string(name)?;
        Encoding::named(&name).map(|known| known.0).ok_or_else(|| {
            vm.coded(Intrinsic::TypeErrorPrototype, "ERR_UNKNOWN_ENCODING", &format!("Unknown encoding: {name}"))
        })
    }

    pub(crate) fn encode(self, text: Text<'_>) -> Cow<'_, [u8]> {
        match (self, text) {
            (Encoding::Utf8, _) => utf8_of(text),
            (Encoding::Latin1 | Encoding::Ascii, Text::Latin1(bytes)) => bytes.into(),
            (Encoding::Latin1 | Encoding::Ascii, _) => text.units().map(|unit| unit as u8).collect(),
            (Encoding::Utf16, _) => text.units().flat_map(u16::to_le_bytes).collect(),
            (Encoding::Hex, _) => {
                let digit = |index| char::from(text.at(index) as u8).to_digit(16);
                (0..text.len() / 2)
                    .map_while(|pair| Some((digit(pair * 2)? * 16 + digit(pair * 2 + 1)?) as u8))
                    .collect()
            }
            (Encoding::Base64 | Encoding::Base64Url, _) => read_base64(text).into(),
        }
    }

    pub(crate) fn decode(self, vm: &mut Vm, bytes: &[u8]) -> JsResult {
        let narrow: Cow<[u8]> = match self {
            Encoding::Latin1 => bytes.into(),
            Encoding::Utf8 if bytes.is_ascii() => bytes.into(),
            Encoding::Utf8 => {
                let mut units = vec![0; bytes.len() + 1];
                let length = encoding_rs::mem::convert_utf8_to_utf16(bytes, &mut units);
                return checked_string(vm, Text::Utf16(&units[..length]));
            }
            Encoding::Utf16 => {
                let units: Vec<u16> = bytes.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair)).collect();
                return checked_string(vm, Text::Utf16(&units));
            }
            Encoding::Ascii => bytes.iter().map(|byte| byte & 0x7f).collect(),
            Encoding::Hex => bytes
                .iter()
                .flat_map(|byte| [byte >> 4, byte & 15])
                .map(|digit| b"0123456789abcdef"[usize::from(digit)])
                .collect(),
            Encoding::Base64 => write_base64(bytes, *b"+/", true).into(),
            Encoding::Base64Url => write_base64(bytes, *b"-_", false).into(),
        };
        checked_string(vm, Text::Latin1(&narrow))
    }
}

fn checked_string(vm: &mut Vm, text: Text) -> JsResult {
    vm.check_string_length(text.len())?;
    Ok(vm.string_from(text).into())
}

/// Node takes both alphabets, skips other characters, and stops at the first `=`.
fn read_base64(text: Text) -> Vec<u8> {
    let (mut bytes, mut bits, mut count) = (Vec::with_capacity(text.len() * 3 / 4), 0u32, 0);
    for character in text.units().map(|unit| unit as u8).take_while(|&character| character != b'=') {
        let digit = match character {
            b'A'..=b'Z' => character - b'A',
            b'a'..=b'z' => character - b'a' + 26,
            b'0'..=b'9' => character - b'0' + 52,
            b'+' | b'-' => 62,
            b'/' | b'_' => 63,
            _ => continue,
        };
        (bits, count) = (bits << 6 | u32::from(digit), count + 6);
        if count >= 8 {
            count -= 8;
            bytes.push((bits >> count) as u8);
        }
    }
    bytes
}

fn write_base64(bytes: &[u8], last_digits: [u8; 2], is_padded: bool) -> Vec<u8> {
    let mut text = Vec::with_capacity(bytes.len().div_ceil(3) * 4);
    for group in bytes.chunks(3) {
        let bits = group.iter().zip([16, 8, 0]).fold(0, |bits, (&byte, shift)| bits | usize::from(byte) << shift);
        let digits = [18, 12, 6, 0].into_iter().take(group.len() + 1).map(|shift| bits >> shift & 63);
        text.extend(digits.map(|digit| BASE64.get(digit).copied().unwrap_or(last_digits[digit % 2])));
        text.extend(std::iter::repeat_n(b'=', if is_padded { 3 - group.len() } else { 0 }));
    }
    text
}

/// The bytes of a view, or of a string in an encoding. They must be used before any user code runs.
pub(crate) fn bytes_of<'a>(vm: &mut Vm, data: Value, encoding: Value, name: &str) -> JsResult<Cow<'a, [u8]>> {
    match (data.as_string(), View::from_value(data)) {
        (Some(text), _) => Ok(Encoding::of(vm, encoding)?.encode(vm.text(text))),
        (_, Some(view)) => Ok(view.bytes().into()),
        _ => Err(vm.wrong_type(name, "of type string or an instance of Buffer, TypedArray, or DataView", data)),
    }
}

/// A `Buffer` with a copy of the bytes.
pub(crate) fn new_buffer(vm: &mut Vm, bytes: &[u8]) -> JsResult {
    let module = builtin::load(vm, "buffer")?;
    let class = vm.member(module, "Buffer")?;
    let prototype = vm.member(class, "prototype")?.as_object();
    Ok(vm.new_byte_array(prototype, bytes)?.object().into())
}

/// A string, or with no encoding a `Buffer`.
pub(crate) fn string_or_buffer(vm: &mut Vm, bytes: &[u8], encoding: Option<Encoding>) -> JsResult {
    match encoding {
        Some(encoding) => encoding.decode(vm, bytes),
        None => new_buffer(vm, bytes),
    }
}
