//! `TextEncoder` and `TextDecoder`. <https://encoding.spec.whatwg.org/#api>

use encoding_rs::{Decoder, DecoderResult, UTF_8};

use crate::class::{self, Hidden};
use crate::encoding::{Encoding, utf8_of};
use crate::inspect;
use crate::support::*;

/// A decoder's record starts with these.
const ATTRIBUTES: [&str; 3] = ["encoding", "fatal", "ignoreBOM"];
/// While it is in the middle of a stream, the owner of its [`Streaming`].
const STREAM: usize = 3;

struct Streaming(Option<Decoder>);

impl External for Streaming {}

fn encode_into(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let text = args.get(0).as_string().ok_or_else(|| vm.wrong_type("src", "of type string", args.get(0)))?;
    let target = View::typed_array(args.get(1)).filter(|view| view.element_type() == thermos_vm::ElementType::Uint8);
    let target = target.ok_or_else(|| vm.wrong_type("dest", "an instance of Uint8Array", args.get(1)))?;
    let (read, written) = match vm.text(text) {
        Text::Latin1(bytes) => encoding_rs::mem::convert_latin1_to_utf8_partial(bytes, target.bytes_mut(vm)),
        Text::Utf16(units) => encoding_rs::mem::convert_utf16_to_utf8_partial(units, target.bytes_mut(vm)),
    };
    Ok(vm.record(&[("read", read.into()), ("written", written.into())]).into())
}

/// Shows the attributes, after `title`.
fn show(vm: &mut Vm, this: Value, args: Args, title: &str, attributes: &[&str]) -> JsResult {
    let (options, members) = (inspect::custom_options(vm, args)?, vm.new_object());
    for name in attributes {
        let value = vm.member(this, name)?;
        vm.on(members).data(name, value);
    }
    inspect::show(vm, members.into(), options).map(|shown| vm.string(&[title, &shown].concat()))
}

fn make_encoder(vm: &mut Vm, _: Value, _: Args) -> JsResult {
    let (class, prototype) =
        class::define(vm, "TextEncoder", 0, |vm, _, args| class::instance(vm, args).map(Value::from));
    vm.on(prototype)
        .export("encode", 0, |vm, _, args| {
            let text = if args.get(0).is_undefined() { vm.empty_string() } else { vm.to_string(args.get(0))? };
            let bytes = utf8_of(vm.text(text));
            Ok(vm.new_byte_array(None, &bytes)?.object().into())
        })
        .export("encodeInto", 2, encode_into)
        .attribute("encoding", Value::UNDEFINED, |vm, _, _| Ok(vm.string("utf-8")), None)
        .inspected_by(|vm, this, args| show(vm, this, args, "", &ATTRIBUTES[..1]))
        .tag("TextEncoder");
    Ok(class.into())
}

fn labelled(vm: &mut Vm, label: Value) -> JsResult<&'static encoding_rs::Encoding> {
    let label = if label.is_undefined() { return Ok(UTF_8) } else { vm.to_string(label)? };
    let label = utf8_of(vm.text(label));
    if *label == *b"utf-8" {
        return Ok(UTF_8);
    }
    encoding_rs::Encoding::for_label_no_replacement(&label).ok_or_else(|| {
        let message = format!("The \"{}\" encoding is not supported", String::from_utf8_lossy(&label));
        vm.coded(Intrinsic::RangeErrorPrototype, "ERR_ENCODING_NOT_SUPPORTED", &message)
    })
}

fn construct_decoder(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let (decoder, name) = (class::instance(vm, args)?, labelled(vm, args.get(0))?.name().to_lowercase());
    let (is_fatal, keeps_mark) = (vm.flag(args.get(1), "fatal")?, vm.flag(args.get(1), "ignoreBOM")?);
    let record = [vm.string(&name), is_fatal.into(), keeps_mark.into(), Value::UNDEFINED];
    Hidden::TextDecoder.give(vm, decoder, &record);
    Ok(decoder.into())
}

fn decode(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (record, is_last) = (Hidden::TextDecoder.of(vm, this)?, !vm.flag(args.get(1), "stream")?);
    let (encoding, is_fatal, keeps_mark) =
        (labelled(vm, record.get(0))?, record.get(1).is_truthy(), record.get(2).is_truthy());
    let bytes = source_bytes(args.get(0)).or(args.get(0).is_undefined().then_some(&[]));
    let bytes = bytes.ok_or_else(|| {
        vm.invalid(
            "ERR_INVALID_ARG_TYPE",
            "The \"input\" argument must be an instance of SharedArrayBuffer, ArrayBuffer or ArrayBufferView.",
        )
    })?;
    let started = record.get(STREAM).as_object().and_then(|owner| vm.attached::<Streaming>(owner, 0)?.0.take());
    if started.is_none() && is_last && encoding == UTF_8 && (!is_fatal || str::from_utf8(bytes).is_ok()) {
        return Encoding::Utf8.decode(vm, bytes.strip_prefix(b"\xef\xbb\xbf").filter(|_| !keeps_mark).unwrap_or(bytes));
    }
    let fresh = || {
        if keeps_mark { encoding.new_decoder_without_bom_handling() } else { encoding.new_decoder_with_bom_removal() }
    };
    let mut decoder = started.unwrap_or_else(fresh);
    let mut units = vec![0; decoder.max_utf16_buffer_length(bytes.len()).unwrap_or(0)];
    let length = match is_fatal {
        false => decoder.decode_to_utf16(bytes, &mut units, is_last).2,
        true => match decoder.decode_to_utf16_without_replacement(bytes, &mut units, is_last) {
            (DecoderResult::InputEmpty, _, length) => length,
            _ => {
                let message = format!("The encoded data was not valid for encoding {}", encoding.name().to_lowercase());
                return Err(vm.invalid("ERR_ENCODING_INVALID_ENCODED_DATA", &message));
            }
        },
    };
    if !is_last {
        let owner = vm.new_object_of(Kind::Host, None);
        vm.attach(owner, 0, Streaming(Some(decoder)));
        record.set(&vm.heap, STREAM, owner);
    }
    vm.check_string_length(length).map(|()| vm.string_from(Text::Utf16(&units[..length])).into())
}

fn make_decoder(vm: &mut Vm, _: Value, _: Args) -> JsResult {
    let (class, prototype) = class::define(vm, "TextDecoder", 0, construct_decoder);
    vm.on(prototype).export("decode", 0, decode);
    for (slot, name) in ATTRIBUTES.into_iter().enumerate() {
        vm.on(prototype).attribute(
            name,
            slot,
            |vm, this, args| Ok(Hidden::TextDecoder.of(vm, this)?.get(own_number(args))),
            None,
        );
    }
    vm.on(prototype)
        .inspected_by(|vm, this, args| show(vm, this, args, "TextDecoder ", &ATTRIBUTES))
        .tag("TextDecoder");
    Ok(class.into())
}

pub(crate) fn make(vm: &mut Vm) -> JsResult {
    build(vm, |module| _ = module.later("TextEncoder", make_encoder).later("TextDecoder", make_decoder))
}
