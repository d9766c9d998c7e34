//! What `Buffer` and `TextDecoder` do to bytes.

use encoding_rs::{Decoder, DecoderResult};
use thermos_vm::Text;

use crate::encoding::{self, Encoding};
use crate::support::*;

/// `decode(view, encoding, start, end)`
fn decode(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let (view, encoding) = (vm.bytes_argument(args.get(0), "buffer")?, Encoding::of(vm, args.get(1))?);
    let start = vm.to_length(args.get(2))? as usize;
    let end = if args.get(3).is_undefined() { usize::MAX } else { vm.to_length(args.get(3))? as usize };
    encoding.decode(vm, view.bytes().get(start..end.min(view.bytes().len())).unwrap_or_default())
}

/// `write(view, text, encoding)`. It writes no part of a character.
fn write(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let (view, encoding) = (vm.bytes_argument(args.get(0), "buffer")?, Encoding::of(vm, args.get(2))?);
    let bytes = encoding::bytes_of(vm, args.get(1), args.get(2), "string")?;
    let mut length = bytes.len().min(view.bytes().len());
    while encoding == Encoding::Utf8 && bytes.get(length).is_some_and(|byte| byte & 0xc0 == 0x80) {
        length -= 1;
    }
    length -= if encoding == Encoding::Utf16 { length % 2 } else { 0 };
    view.write(0, &bytes[..length]);
    Ok(length.into())
}

/// `find(view, needle, start, isBackward)`
fn find(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let start = vm.to_length(args.get(2))? as usize;
    let (bytes, needle) =
        (vm.bytes_argument(args.get(0), "buffer")?.bytes(), vm.bytes_argument(args.get(1), "value")?.bytes());
    let start = start.min(bytes.len());
    let found = match args.get(3).is_truthy() {
        true => memchr::memmem::rfind(&bytes[..bytes.len().min(start + needle.len())], needle),
        false => memchr::memmem::find(&bytes[start..], needle).map(|at| at + start),
    };
    Ok(found.map_or((-1).into(), Value::from))
}

struct Decoding(Decoder);

impl External for Decoding {}

fn labelled(vm: &mut Vm, label: Value) -> JsResult<Option<&'static encoding_rs::Encoding>> {
    Ok(encoding_rs::Encoding::for_label_no_replacement(vm.to_rust_string(label)?.as_bytes()))
}

/// `decodeMore(decoder, view, isLast, isFatal)`. Undefined if it is fatal and the bytes are malformed.
fn decode_more(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let (owner, bytes) =
        (vm.require_kind(args.get(0), Kind::Host, "decode")?, vm.bytes_argument(args.get(1), "input")?.bytes());
    let Some(Decoding(decoder)) = vm.attached(owner, 0) else { return DONE };
    let (mut units, is_last) =
        (vec![0; decoder.max_utf16_buffer_length(bytes.len()).unwrap_or(0)], args.get(2).is_truthy());
    let length = match args.get(3).is_truthy() {
        false => decoder.decode_to_utf16(bytes, &mut units, is_last).2,
        true => match decoder.decode_to_utf16_without_replacement(bytes, &mut units, is_last) {
            (DecoderResult::InputEmpty, _, length) => length,
            _ => return DONE,
        },
    };
    vm.check_string_length(length)?;
    Ok(vm.string_from(Text::Utf16(&units[..length])).into())
}

pub(crate) fn make(vm: &mut Vm) -> JsResult {
    build(vm, |binding| {
        binding
            .export("decode", 4, decode)
            .export("write", 3, write)
            .export("find", 4, find)
            .export("encode", 3, |vm, _, args| {
                let bytes = encoding::bytes_of(vm, args.get(0), args.get(1), "string")?;
                Ok(vm.new_byte_array(args.get(2).as_object(), &bytes)?.object().into())
            })
            .export("byteLength", 2, |vm, _, args| {
                Ok(encoding::bytes_of(vm, args.get(0), args.get(1), "string")?.len().into())
            })
            .export("compare", 2, |vm, _, args| {
                let (a, b) = (vm.bytes_argument(args.get(0), "buf1")?, vm.bytes_argument(args.get(1), "buf2")?);
                Ok((a.bytes().cmp(b.bytes()) as i32).into())
            })
            .export("isUtf8", 1, |vm, _, args| {
                Ok(str::from_utf8(vm.bytes_argument(args.get(0), "input")?.bytes()).is_ok().into())
            })
            .export("encodingName", 1, |vm, _, args| {
                let name = vm.to_rust_string(args.get(0))?;
                Ok(Encoding::named(&name).map_or(Value::UNDEFINED, |known| vm.string(known.1)))
            })
            .export("labelName", 1, |vm, _, args| {
                Ok(labelled(vm, args.get(0))?.map_or(Value::UNDEFINED, |known| vm.string(&known.name().to_lowercase())))
            })
            .export("newDecoder", 2, |vm, _, args| {
                let (encoding, owner) =
                    (labelled(vm, args.get(0))?.unwrap_or(encoding_rs::UTF_8), vm.new_object_of(Kind::Host, None));
                let decoder = match args.get(1).is_truthy() {
                    true => encoding.new_decoder_without_bom_handling(),
                    false => encoding.new_decoder_with_bom_removal(),
                };
                vm.attach(owner, 0, Decoding(decoder));
                Ok(owner.into())
            })
            .export("decodeMore", 4, decode_more);
    })
}
