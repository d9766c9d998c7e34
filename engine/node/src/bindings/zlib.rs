//! Deflate streams. `js/zlib.js` makes Node's classes of them.

use zlib_rs::{Deflate, DeflateConfig, DeflateFlush, Inflate, InflateError, InflateFlush, Status};

use crate::buffer::new_buffer;
use crate::encoding::bytes_of;
use crate::support::*;

const DATA_ERROR: (i32, &str) = (-3, "Z_DATA_ERROR");

enum Codec {
    Deflate(Deflate),
    Inflate(Inflate),
}

struct Stream {
    codec: Codec,
    /// As zlib takes them: negative for a raw stream, 16 more for gzip, and 32 more to tell gzip from zlib.
    window_bits: i32,
    dictionary: Vec<u8>,
    /// Another gzip member may follow the end of this one.
    is_gzip: Option<bool>,
    has_ended: bool,
}

impl External for Stream {
    fn size(&self) -> usize {
        1 << if matches!(self.codec, Codec::Deflate(_)) { 18 } else { 15 }
    }
}

/// zlib's number and name for what went wrong, and its message.
type Failure = ((i32, &'static str), &'static str);

impl Stream {
    fn totals(&self) -> (usize, usize) {
        match &self.codec {
            Codec::Deflate(codec) => (codec.total_in() as usize, codec.total_out() as usize),
            Codec::Inflate(codec) => (codec.total_in() as usize, codec.total_out() as usize),
        }
    }

    fn step(&mut self, input: &[u8], output: &mut [u8], flush: DeflateFlush) -> Result<Status, Failure> {
        match &mut self.codec {
            Codec::Deflate(codec) => {
                codec.compress(input, output, flush).map_err(|error| ((-2, "Z_STREAM_ERROR"), error.as_str()))
            }
            Codec::Inflate(codec) => match codec.decompress(input, output, InflateFlush::NoFlush) {
                Err(InflateError::NeedDict { .. }) if self.dictionary.is_empty() => {
                    Err(((2, "Z_NEED_DICT"), "Missing dictionary"))
                }
                Err(InflateError::NeedDict { .. }) => codec
                    .set_dictionary(&self.dictionary)
                    .and(Ok(Status::Ok))
                    .or(Err(((2, "Z_NEED_DICT"), "Bad dictionary"))),
                outcome => outcome.map_err(|error| (DATA_ERROR, codec.error_message().unwrap_or(error.as_str()))),
            },
        }
    }

    /// Stops when the output has `room` bytes, or there is no more to make. It gives the output, and the input used.
    fn process(&mut self, input: &[u8], flush: DeflateFlush, room: usize) -> Result<(Vec<u8>, usize), Failure> {
        let (mut output, mut used) = (Vec::new(), 0);
        self.is_gzip = self.is_gzip.or(input.first().map(|&first| self.window_bits > 15 && first == 0x1f));
        while output.len() < room {
            if self.has_ended {
                // What follows the last member is ignored if it starts with a zero.
                if !matches!((&self.codec, self.is_gzip, input.get(used)), (Codec::Inflate(_), Some(true), Some(1..))) {
                    break;
                }
                (self.codec, self.has_ended) = (Codec::Inflate(Inflate::new(true, 31)), false);
            }
            let (filled, before) = (output.len(), self.totals());
            output.resize((filled * 2).max(input.len()).max(1024).min(room), 0);
            let status = self.step(&input[used..], &mut output[filled..], flush)?;
            let (read, written) = (self.totals().0 - before.0, self.totals().1 - before.1);
            let is_full = filled + written == output.len();
            output.truncate(filled + written);
            (used, self.has_ended) = (used + read, status == Status::StreamEnd);
            if !self.has_ended && !is_full && used == input.len() {
                return match flush {
                    DeflateFlush::Finish if output.is_empty() => Err(((-5, "Z_BUF_ERROR"), "unexpected end of file")),
                    _ => Ok((output, used)),
                };
            }
        }
        Ok((output, used))
    }
}

/// `open(isDeflate, windowBits, level, memLevel, strategy, dictionary)`. The caller has checked the ranges.
fn open(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let [window_bits, level, mem_level, strategy] = [1, 2, 3, 4].map(|index| args.get(index).as_int().unwrap_or(0));
    let dictionary = source_bytes(args.get(5)).unwrap_or_default().to_vec();
    let mut codec = match args.get(0).is_truthy() {
        true => {
            let strategy = strategy.try_into().unwrap_or_default();
            Codec::Deflate(Deflate::new_with_config(DeflateConfig {
                level,
                window_bits,
                mem_level,
                strategy,
                ..Default::default()
            }))
        }
        false => Codec::Inflate(Inflate::new(window_bits >= 0, window_bits.unsigned_abs() as u8)),
    };
    // Gzip has no dictionaries, and a zlib stream asks for its own.
    match &mut codec {
        Codec::Deflate(codec) if !dictionary.is_empty() && window_bits < 16 => _ = codec.set_dictionary(&dictionary),
        Codec::Inflate(codec) if !dictionary.is_empty() && window_bits < 0 => _ = codec.set_dictionary(&dictionary),
        _ => {}
    }
    let owner = vm.new_object_of(Kind::Host, None);
    vm.attach(owner, 0, Stream { codec, window_bits, dictionary, is_gzip: None, has_ended: false });
    Ok(owner.into())
}

/// `process(stream, bytes, flush, room)` gives the output, the input used, and whether the stream has ended.
fn process(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let (flush, room) = (vm.to_int32(args.get(2))?.try_into().unwrap_or_default(), vm.to_length(args.get(3))?);
    let (owner, input) =
        (vm.require_kind(args.get(0), Kind::Host, "process")?, vm.bytes_argument(args.get(1), "buffer")?.bytes());
    let Some(stream) = vm.attached::<Stream>(owner, 0) else { return DONE };
    match (stream.process(input, flush, room as usize), stream.has_ended) {
        (Ok((output, used)), has_ended) => {
            new_buffer(vm, &output).map(|output| vm.new_array(&[output, used.into(), has_ended.into()]).into())
        }
        (Err(((number, code), message)), _) => {
            let error = vm.new_error(Intrinsic::ErrorPrototype, message);
            vm.on(error).data("errno", number).text("code", code);
            Err(vm.throw(error))
        }
    }
}

pub(crate) fn make(vm: &mut Vm) -> JsResult {
    build(vm, |binding| {
        binding.export("open", 6, open).export("process", 4, process).export("crc32", 2, |vm, _, args| {
            let start = if args.get(1).is_undefined() {
                0
            } else {
                vm.integer_argument(args.get(1), "value", 0..=u32::MAX.into())?
            };
            Ok(zlib_rs::crc32::crc32(start as u32, &bytes_of(vm, args.get(0), Value::UNDEFINED, "data")?).into())
        });
    })
}
