//! `node:string_decoder`.

use std::borrow::Cow;

use crate::class::{self, Hidden};
use crate::encoding::Encoding;
use crate::support::*;

/// The slots of its record: the number of its encoding, and the bytes that wait for more, as a Latin-1 string.
const ENCODING: usize = 0;
const HELD: usize = 1;

/// How many bytes at the end are only part of a character, and how many that character has.
fn incomplete(encoding: Encoding, bytes: &[u8]) -> (usize, usize) {
    let (count, whole) = match encoding {
        Encoding::Base64 | Encoding::Base64Url => (bytes.len() % 3, 3),
        Encoding::Utf16 => match bytes.as_chunks().0.last() {
            Some([_, 0xd8..0xdc]) => (bytes.len() % 2 + 2, 4),
            _ => (bytes.len() % 2, 2),
        },
        Encoding::Utf8 => {
            let lead = bytes.iter().rev().take(3).enumerate().find(|(_, byte)| byte.leading_ones() != 1);
            lead.map_or((0, 0), |(after, byte)| (after + 1, byte.leading_ones() as usize))
        }
        _ => (0, 0),
    };
    if count > 0 && count < whole && whole <= 4 { (count, whole) } else { (0, 0) }
}

fn state<'a>(vm: &mut Vm, this: Value) -> JsResult<(Storage, Encoding, &'a [u8])> {
    let record = Hidden::StringDecoder.of(vm, this)?;
    let held = record.get(HELD).as_string().map_or(&[][..], |held| vm.text(held).bytes());
    Ok((record, Encoding::ALL[record.get(ENCODING).as_int().unwrap_or(0) as usize], held))
}

fn decode(vm: &mut Vm, this: Value, chunk: Value, is_last: bool) -> JsResult {
    let (record, encoding, held) = state(vm, this)?;
    if chunk.is_string() && !is_last {
        return Ok(chunk);
    }
    let is_absent = is_last && (chunk.is_undefined() || chunk.is_string());
    let bytes = if is_absent { &[] } else { vm.bytes_argument(chunk, "buf")?.bytes() };
    let bytes: Cow<[u8]> = if held.is_empty() { bytes.into() } else { [held, bytes].concat().into() };
    let (ready, rest) = bytes.split_at(bytes.len() - if is_last { 0 } else { incomplete(encoding, &bytes).0 });
    let (text, rest) = (encoding.decode(vm, ready)?, vm.string_from(Text::Latin1(rest)));
    record.set(&vm.heap, HELD, rest);
    if chunk.is_string() { vm.join_strings(&[chunk, text], vm.empty_string()).map(Value::from) } else { Ok(text) }
}

fn construct(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let decoder = this.as_object().map_or_else(|| class::receiver(vm, this, args), Ok)?;
    let encoding = Encoding::of(vm, args.get(0))?;
    vm.on(decoder).text("encoding", encoding.name());
    Hidden::StringDecoder.give(vm, decoder, &[(encoding as i32).into(), Value::UNDEFINED]);
    Ok(decoder.into())
}

pub(crate) fn make(vm: &mut Vm) -> JsResult {
    fn progress(vm: &mut Vm, this: Value) -> JsResult<(usize, usize)> {
        state(vm, this).map(|(_, encoding, held)| incomplete(encoding, held))
    }
    let (class, prototype) = class::define(vm, "StringDecoder", 1, construct);
    vm.on(prototype)
        .export("write", 1, |vm, this, args| decode(vm, this, args.get(0), false))
        .export("end", 1, |vm, this, args| decode(vm, this, args.get(0), true))
        .getter("lastNeed", |vm, this, _| progress(vm, this).map(|(count, whole)| (whole - count).into()))
        .getter("lastTotal", |vm, this, _| progress(vm, this).map(|(_, whole)| whole.into()))
        .getter("lastChar", |vm, this, _| {
            let mut bytes = state(vm, this)?.2.to_vec();
            bytes.resize(4, 0);
            crate::buffer::new_buffer(vm, &bytes)
        });
    Ok(vm.record(&[("StringDecoder", class.into())]).into())
}
