//! A Uint8Array to and from base64 and hexadecimal.
//!
//! <https://tc39.es/ecma262/#sec-uint8array>

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD, URL_SAFE, URL_SAFE_NO_PAD};
use thermos_vm::{ElementType, View};

use super::valid_length;
use crate::support::*;

pub fn install(vm: &mut Vm, class: Object, prototype: Object) {
    vm.on(class).method("fromBase64", 1, from_text::<true>).method("fromHex", 1, from_text::<false>);
    vm.on(prototype)
        .method("toBase64", 0, to_base64)
        .method("setFromBase64", 1, set_from_text::<true>)
        .method("toHex", 0, to_hex)
        .method("setFromHex", 1, set_from_text::<false>);
}

fn this_bytes(vm: &mut Vm, this: Value, args: Args) -> JsResult<View> {
    let array = View::typed_array(this).filter(|array| array.element_type() == ElementType::Uint8);
    array.ok_or_else(|| wrong_receiver(vm, this, args, "Uint8Array"))
}

fn is_url_safe(vm: &mut Vm, options: Object) -> JsResult<bool> {
    choice(vm, options, "alphabet", &[("base64", false), ("base64url", true)])
}

fn to_base64(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (array, options) = (this_bytes(vm, this, args)?, options_object(vm, args.get(0))?);
    let engine = match (is_url_safe(vm, options)?, get_by_name(vm, options, "omitPadding")?.is_truthy()) {
        (false, false) => STANDARD,
        (false, true) => STANDARD_NO_PAD,
        (true, false) => URL_SAFE,
        (true, true) => URL_SAFE_NO_PAD,
    };
    let length = valid_length(vm, array, args)?;
    vm.check_string_length(length.div_ceil(3) * 4)?;
    Ok(vm.new_string(&engine.encode(array.bytes())).into())
}

fn to_hex(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let array = this_bytes(vm, this, args)?;
    let length = valid_length(vm, array, args)?;
    vm.check_string_length(length * 2)?;
    let digits = array
        .bytes()
        .iter()
        .flat_map(|byte| [byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)]));
    Ok(vm.string_from(Text::Latin1(&Vec::from_iter(digits))).into())
}

#[derive(Clone, Copy, PartialEq)]
enum LastChunk {
    Loose,
    Strict,
    StopBeforePartial,
}

/// Decoding that may stop at a fault, with what came before it kept.
struct Decoder<'a> {
    text: Text<'a>,
    /// For base64: whether the alphabet is the one for URLs, and what to do with an incomplete end.
    base64: Option<(bool, LastChunk)>,
    bytes: Vec<u8>,
    /// How much of the text the bytes stand for.
    read: usize,
}

impl Decoder<'_> {
    fn new<const BASE64: bool>(vm: &mut Vm, args: Args) -> JsResult<Self> {
        let string = args.get(0).as_string().ok_or_else(|| vm.type_error("input argument must be a string"))?;
        let mut base64 = None;
        if BASE64 {
            use LastChunk::*;
            let options = options_object(vm, args.get(1))?;
            let endings = [("loose", Loose), ("strict", Strict), ("stop-before-partial", StopBeforePartial)];
            base64 = Some((is_url_safe(vm, options)?, choice(vm, options, "lastChunkHandling", &endings)?));
        }
        Ok(Decoder { text: vm.text(string), base64, bytes: Vec::new(), read: 0 })
    }

    fn decode(&mut self, vm: &mut Vm, limit: usize) -> JsResult<()> {
        let (outcome, message) = match self.base64 {
            Some((is_url_safe, last_chunk)) => (
                self.decode_base64(limit, is_url_safe, last_chunk),
                "Found a character that cannot be part of a valid base64 string.",
            ),
            None => (self.decode_hex(limit), "Input string must contain hex characters in even length"),
        };
        outcome.ok_or_else(|| vm.syntax_error(message))
    }

    fn decode_hex(&mut self, limit: usize) -> Option<()> {
        self.text.len().is_multiple_of(2).then_some(())?;
        let digit = |index: usize| char::from_u32(self.text.at(index).into())?.to_digit(16);
        while self.read < self.text.len() && self.bytes.len() < limit {
            self.bytes.push((digit(self.read)? << 4 | digit(self.read + 1)?) as u8);
            self.read += 2;
        }
        Some(())
    }

    /// <https://tc39.es/ecma262/#sec-frombase64>
    fn decode_base64(&mut self, limit: usize, is_url_safe: bool, last_chunk: LastChunk) -> Option<()> {
        let mut symbols = (1..).zip(self.text.units()).filter(|(_, unit)| !matches!(unit, 9 | 10 | 12 | 13 | 32));
        let (mut chunk, mut count) = (0u32, 0usize);
        while self.bytes.len() < limit {
            let symbol = symbols.next();
            let Some((position, unit)) = symbol.filter(|&(_, unit)| unit != b'='.into()) else {
                let is_padded = symbol.is_some();
                (!is_padded || count >= 2).then_some(())?;
                let padding = symbols
                    .try_fold(usize::from(is_padded), |total, (_, unit)| (unit == b'='.into()).then_some(total + 1))?;
                let is_partial = count > 0 && count + padding < 4;
                let is_valid = match last_chunk {
                    LastChunk::StopBeforePartial if is_partial => return Some(()),
                    LastChunk::Loose if is_partial => count > 1 && !is_padded,
                    LastChunk::Strict if chunk & ((1 << (6 * count % 8)) - 1) != 0 => false,
                    _ => !is_partial && count + padding <= 4,
                };
                return is_valid.then(|| self.add_chunk(chunk, count, self.text.len()));
            };
            let sextet = match (u8::try_from(unit).ok()?, is_url_safe) {
                (letter @ b'A'..=b'Z', _) => letter - b'A',
                (letter @ b'a'..=b'z', _) => letter - b'a' + 26,
                (digit @ b'0'..=b'9', _) => digit - b'0' + 52,
                (b'+', false) | (b'-', true) => 62,
                (b'/', false) | (b'_', true) => 63,
                _ => return None,
            };
            if count > limit - self.bytes.len() {
                break;
            }
            (chunk, count) = (chunk << 6 | u32::from(sextet), count + 1);
            if count == 4 {
                self.add_chunk(std::mem::take(&mut chunk), std::mem::take(&mut count), position);
            }
        }
        Some(())
    }

    /// Adds the whole bytes of `count` sextets, which end at `position`.
    fn add_chunk(&mut self, chunk: u32, count: usize, position: usize) {
        self.bytes.extend_from_slice(&(chunk << (6 * (4 - count))).to_be_bytes()[1..count.max(1)]);
        self.read = position;
    }
}

fn from_text<const BASE64: bool>(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let mut decoder = Decoder::new::<BASE64>(vm, args)?;
    decoder.decode(vm, usize::MAX)?;
    Ok(vm.new_byte_array(None, &decoder.bytes)?.object().into())
}

fn set_from_text<const BASE64: bool>(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (array, mut decoder) = (this_bytes(vm, this, args)?, Decoder::new::<BASE64>(vm, args)?);
    let length = valid_length(vm, array, args)?;
    let outcome = decoder.decode(vm, length);
    array.write(0, &decoder.bytes);
    outcome?;
    let result = vm.new_object();
    vm.on(result).property("read", decoder.read, Attributes::DATA).property(
        "written",
        decoder.bytes.len(),
        Attributes::DATA,
    );
    Ok(result.into())
}
