//! `DataView`.
//!
//! <https://tc39.es/ecma262/#sec-dataview-objects>

use std::ops::Range;

use thermos_vm::{Buffer, ElementType, View};

use super::{detached, valid_length};
use crate::support::*;

pub fn build(vm: &mut Vm) {
    let (_, prototype) = vm.define_class(Intrinsic::DataView, None, "DataView", 1, construct);
    let mut prototype = vm.on(prototype);
    prototype
        .getter("buffer", |vm, this, args| Ok(this_view(vm, this, args)?.buffer().object().into()))
        .getter("byteLength", |vm, this, args| {
            let view = this_view(vm, this, args)?;
            valid_length(vm, view, args).map(Value::from)
        })
        .getter("byteOffset", |vm, this, args| {
            let view = this_view(vm, this, args)?;
            valid_length(vm, view, args).map(|_| view.offset().into())
        });
    macro_rules! accessors {
        ($($type:ident)*) => {$(
            prototype
                .known_method(concat!("get", stringify!($type)), 1, |vm, this, args| get(vm, this, args, ElementType::$type), Known::of_data_view(ElementType::$type, false))
                .known_method(concat!("set", stringify!($type)), 2, |vm, this, args| set(vm, this, args, ElementType::$type), Known::of_data_view(ElementType::$type, true));
        )*};
    }
    accessors!(Int8 Uint8 Int16 Uint16 Int32 Uint32 Float16 Float32 Float64 BigInt64 BigUint64);
    prototype.tag("DataView");
}

fn construct(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let new_target = require_new(vm, args)?;
    let buffer = Buffer::from_value(args.get(0));
    let buffer =
        buffer.ok_or_else(|| vm.type_error("First argument to DataView constructor must be an ArrayBuffer"))?;
    let offset = vm.to_index(args.get(1), "DataView offset")?;
    let room = |vm: &mut Vm| match (buffer.length() as u64).checked_sub(offset) {
        _ if buffer.is_detached() => Err(detached(vm, args)),
        None => Err(range_error_with(vm, "Start offset {} is outside the bounds of the buffer", offset)),
        Some(room) => Ok(room),
    };
    let check = |vm: &mut Vm, length: Option<u64>, room: u64| match length {
        Some(length) if length > room => Err(range_error_with(vm, "Invalid DataView length {}", length)),
        _ => Ok(()),
    };
    let first_room = room(vm)?;
    let length = match args.get(2) {
        Value::UNDEFINED => buffer.max_length().is_none().then_some(first_room),
        length => Some(vm.to_index(length, "DataView length")?),
    };
    check(vm, length, first_room)?;
    let (prototype, room) = (vm.prototype_from_constructor(new_target, Intrinsic::DataViewPrototype)?, room(vm)?);
    check(vm, length, room)?;
    let length = length.map(|length| length as usize);
    Ok(vm.new_view((Kind::DataView, prototype), ElementType::Uint8, buffer, offset as usize, length).object().into())
}

#[inline]
fn this_view(vm: &mut Vm, this: Value, args: Args) -> JsResult<View> {
    receiver(vm, this, args, Kind::DataView, "DataView").map(|_| View::from_value(this).expect("it is a DataView"))
}

#[inline(always)]
fn byte_range(vm: &mut Vm, view: View, args: Args, offset: u64, element_type: ElementType) -> JsResult<Range<usize>> {
    let range = offset as usize..offset as usize + element_type.size();
    if range.end <= valid_length(vm, view, args)? {
        Ok(range)
    } else {
        Err(vm.range_error("Offset is outside the bounds of the DataView"))
    }
}

/// The same bits in the byte order that the argument asks for, or back again.
#[inline]
fn in_byte_order(bits: u64, element_type: ElementType, little_endian: Value) -> u64 {
    if little_endian.is_truthy() { bits } else { bits.swap_bytes() >> (64 - 8 * element_type.size()) }
}

#[inline(always)]
fn get(vm: &mut Vm, this: Value, args: Args, element_type: ElementType) -> JsResult {
    let (view, offset) = (this_view(vm, this, args)?, vm.to_index(args.get(0), "DataView offset")?);
    let (range, mut bytes) = (byte_range(vm, view, args, offset, element_type)?, [0; 8]);
    bytes[..element_type.size()].copy_from_slice(&view.bytes()[range]);
    Ok(element_type.decode(vm, in_byte_order(u64::from_le_bytes(bytes), element_type, args.get(1))))
}

#[inline(always)]
fn set(vm: &mut Vm, this: Value, args: Args, element_type: ElementType) -> JsResult {
    let (view, offset) = (this_view(vm, this, args)?, vm.to_index(args.get(0), "DataView offset")?);
    let bits = in_byte_order(element_type.encode(vm, args.get(1))?, element_type, args.get(2));
    view.write(byte_range(vm, view, args, offset, element_type)?.start, &bits.to_le_bytes()[..element_type.size()]);
    Ok(Value::UNDEFINED)
}
