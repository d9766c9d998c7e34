//! Node's encodings between strings and bytes.

use std::borrow::Cow;

use base64_simd::{STANDARD, URL_SAFE_NO_PAD};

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
    pub(crate) const ALL: [Encoding; 7] = [
        Encoding::Utf8,
        Encoding::Utf16,
        Encoding::Latin1,
        Encoding::Ascii,
        Encoding::Base64,
        Encoding::Base64Url,
        Encoding::Hex,
    ];

    pub(crate) fn name(self) -> &'static str {
        ["utf8", "utf16le", "latin1", "ascii", "base64", "base64url", "hex"][self as usize]
    }

    /// `None` unless the value is a string that names one.
    pub(crate) fn named(vm: &mut Vm, name: Value) -> Option<Encoding> {
        let (text, mut lower) = (vm.text(name.as_string()?), [0; "base64url".len()]);
        let lower = lower.get_mut(..text.len())?;
        lower.iter_mut().zip(text.units()).for_each(|(byte, unit)| *byte = (unit.min(255) as u8).to_ascii_lowercase());
        Some(match &*lower {
            b"" | b"utf8" | b"utf-8" => Encoding::Utf8,
            b"utf16le" | b"utf-16le" | b"ucs2" | b"ucs-2" => Encoding::Utf16,
            b"latin1" | b"binary" => Encoding::Latin1,
            b"ascii" => Encoding::Ascii,
            b"base64" => Encoding::Base64,
            b"base64url" => Encoding::Base64Url,
            b"hex" => Encoding::Hex,
            _ => return None,
        })
    }

    /// UTF-8 if there is none.
    #[inline]
    pub(crate) fn of(vm: &mut Vm, name: Value) -> JsResult<Encoding> {
        if name.is_nullish() {
            return Ok(Encoding::Utf8);
        }
        let name = vm.to_string(name)?.into();
        Encoding::named(vm, name).ok_or_else(|| {
            let message = format!("Unknown encoding: {}", vm.describe(name));
            vm.invalid("ERR_UNKNOWN_ENCODING", &message)
        })
    }

    /// As `Buffer.byteLength` counts: it takes hex and base64 to be well formed.
    pub(crate) fn byte_length(self, text: Text) -> usize {
        match (self, text) {
            (Encoding::Utf8, Text::Latin1(bytes)) if bytes.is_ascii() => bytes.len(),
            (Encoding::Utf8, Text::Latin1(bytes)) => bytes.len() + bytes.iter().filter(|&&byte| byte >= 0x80).count(),
            (Encoding::Utf8, Text::Utf16(units)) => utf8_length(units),
            (Encoding::Utf16, _) => text.len() * 2,
            (Encoding::Latin1 | Encoding::Ascii, _) => text.len(),
            (Encoding::Hex, _) => text.len() / 2,
            (Encoding::Base64 | Encoding::Base64Url, _) => {
                (text.len() - text.units().rev().take(2).take_while(|&unit| unit == u16::from(b'=')).count()) * 3 / 4
            }
        }
    }

    pub(crate) fn encode(self, text: Text<'_>) -> Cow<'_, [u8]> {
        match (self, text) {
            (Encoding::Utf8, _) => utf8_of(text),
            (Encoding::Latin1 | Encoding::Ascii, Text::Latin1(bytes)) => bytes.into(),
            (Encoding::Latin1 | Encoding::Ascii, _) => text.units().map(|unit| unit as u8).collect(),
            (Encoding::Utf16, _) => text.units().flat_map(u16::to_le_bytes).collect(),
            (Encoding::Hex, _) => read_hex(&Encoding::Latin1.encode(text)).into(),
            (Encoding::Base64 | Encoding::Base64Url, _) => read_base64(&Encoding::Latin1.encode(text)).into(),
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
            Encoding::Hex => hex_simd::encode_type::<Vec<u8>>(bytes, hex_simd::AsciiCase::Lower).into(),
            Encoding::Base64 => STANDARD.encode_type::<Vec<u8>>(bytes).into(),
            Encoding::Base64Url => URL_SAFE_NO_PAD.encode_type::<Vec<u8>>(bytes).into(),
        };
        checked_string(vm, Text::Latin1(&narrow))
    }
}

fn checked_string(vm: &mut Vm, text: Text) -> JsResult {
    vm.check_string_length(text.len())?;
    Ok(vm.string_from(text).into())
}

/// It stops at the first pair that is not two digits.
fn read_hex(text: &[u8]) -> Vec<u8> {
    hex_simd::decode_to_vec(text).unwrap_or_else(|_| {
        let digits = text.iter().take_while(|byte| byte.is_ascii_hexdigit()).count();
        hex_simd::decode_to_vec(&text[..digits / 2 * 2]).unwrap_or_default()
    })
}

fn utf8_length(units: &[u16]) -> usize {
    // Narrow sums let the compiler use vectors.
    const CHUNK: usize = 1 << 14;
    let extra = |chunk: &[u16]| {
        chunk.iter().fold(0, |sum: u16, &unit| sum + u16::from(unit >= 0x80) + u16::from(unit >= 0x800))
    };
    let pairs = |(leads, trails): (&[u16], &[u16])| {
        leads
            .iter()
            .zip(trails)
            .fold(0, |sum: u16, (lead, trail)| sum + u16::from((lead >> 10 == 0x36) & (trail >> 10 == 0x37)))
    };
    let pairs = units.chunks(CHUNK).zip(units.get(1..).unwrap_or_default().chunks(CHUNK)).map(pairs);
    units.len() + units.chunks(CHUNK).map(extra).map(usize::from).sum::<usize>()
        - 2 * pairs.map(usize::from).sum::<usize>()
}

/// Node takes both alphabets, skips other characters, and stops at the first `=`.
fn read_base64(text: &[u8]) -> Vec<u8> {
    if let Ok(bytes) = STANDARD.decode_to_vec(text) {
        return bytes;
    }
    let (mut bytes, mut bits, mut count) = (Vec::with_capacity(text.len() * 3 / 4), 0u32, 0);
    for &character in text.iter().take_while(|&&character| character != b'=') {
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

/// The bytes of a view, or of a string in an encoding. They must be used before any user code runs.
pub(crate) fn bytes_of<'a>(vm: &mut Vm, data: Value, encoding: Value, name: &str) -> JsResult<Cow<'a, [u8]>> {
    match (data.as_string(), View::from_value(data)) {
        (Some(text), _) => Ok(Encoding::of(vm, encoding)?.encode(vm.text(text))),
        (_, Some(view)) => Ok(view.bytes().into()),
        _ => Err(vm.wrong_type(name, "of type string or an instance of Buffer, TypedArray, or DataView", data)),
    }
}

/// A string, or with no encoding a `Buffer`.
pub(crate) fn string_or_buffer(vm: &mut Vm, bytes: &[u8], encoding: Option<Encoding>) -> JsResult {
    match encoding {
        Some(encoding) => encoding.decode(vm, bytes),
        None => crate::buffer::new_buffer(vm, bytes),
    }
}
