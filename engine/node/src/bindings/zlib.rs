//! Raw deflate streams and their checksums. `js/zlib.js` adds the gzip wrapper.

use miniz_oxide::inflate::stream::{InflateState, inflate};
use miniz_oxide::{DataFormat, MZError, MZFlush, MZStatus, deflate};

use crate::encoding::{bytes_of, new_buffer};
use crate::support::*;

/// `inflate(bytes, hasZlibHeader, limit)` gives the output and how much input it used, or zlib's error number.
fn expand(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let limit = vm.to_length(args.get(2))?.min(thermos_vm::Buffer::LIMIT) as usize;
    let mut state = InflateState::new_boxed(if args.get(1).is_truthy() { DataFormat::Zlib } else { DataFormat::Raw });
    let (input, mut used, mut output, mut part) =
        (vm.bytes_argument(args.get(0), "buffer")?.bytes(), 0, Vec::new(), vec![0; 1 << 16]);
    loop {
        let step = inflate(&mut state, &input[used..], &mut part, MZFlush::None);
        used += step.bytes_consumed;
        output.extend_from_slice(&part[..step.bytes_written]);
        match step.status {
            _ if output.len() > limit => {
                let message = format!("Cannot create a Buffer larger than {limit} bytes");
                return Err(vm.coded(Intrinsic::RangeErrorPrototype, "ERR_BUFFER_TOO_LARGE", &message));
            }
            Ok(MZStatus::StreamEnd) => {
                return new_buffer(vm, &output).map(|output| vm.new_array(&[output, used.into()]).into());
            }
            Ok(_) if step.bytes_consumed + step.bytes_written > 0 => {}
            Ok(_) => return Ok((MZError::Buf as i32).into()),
            Err(error) => return Ok((error as i32).into()),
        }
    }
}

pub(crate) fn make(vm: &mut Vm) -> JsResult {
    build(vm, |binding| {
        binding
            .export("inflate", 3, expand)
            .export("deflate", 3, |vm, _, args| {
                let level = u8::try_from(vm.to_int32(args.get(2))?).unwrap_or(6);
                let compress =
                    if args.get(1).is_truthy() { deflate::compress_to_vec_zlib } else { deflate::compress_to_vec };
                let output = compress(vm.bytes_argument(args.get(0), "buffer")?.bytes(), level);
                new_buffer(vm, &output)
            })
            .export("crc32", 2, |vm, _, args| {
                let mut sum = crc32fast::Hasher::new_with_initial(vm.to_uint32(args.get(1))?);
                sum.update(&bytes_of(vm, args.get(0), Value::UNDEFINED, "data")?);
                Ok(sum.finalize().into())
            });
    })
}
