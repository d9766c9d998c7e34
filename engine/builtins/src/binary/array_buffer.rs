//! `ArrayBuffer` and `SharedArrayBuffer`.
//!
//! <https://tc39.es/ecma262/#sec-arraybuffer-objects>

use thermos_vm::{Buffer, View};

use super::detached;
use crate::support::*;

pub fn build(vm: &mut Vm) {
    let (class, prototype) = vm.define_class(Intrinsic::ArrayBuffer, None, "ArrayBuffer", 1, construct::<false>);
    vm.on(class).method("isView", 1, |_, _, args| Ok(View::from_value(args.get(0)).is_some().into())).species();
    vm.on(prototype)
        .getter("byteLength", byte_length::<false>)
        .method("slice", 2, slice::<false>)
        .getter("maxByteLength", max_byte_length::<false>)
        .getter("resizable", is_resizable::<false>)
        .method("resize", 1, resize::<false>)
        .method("transfer", 0, transfer::<true>)
        .method("transferToFixedLength", 0, transfer::<false>)
        .getter("detached", |vm, this, args| Ok(this_buffer::<false>(vm, this, args)?.is_detached().into()))
        .tag("ArrayBuffer");
}

pub fn build_shared(vm: &mut Vm) {
    let (class, prototype) =
        vm.define_class(Intrinsic::SharedArrayBuffer, None, "SharedArrayBuffer", 1, construct::<true>);
    vm.on(class).species();
    vm.on(prototype)
        .getter("byteLength", byte_length::<true>)
        .method("slice", 2, slice::<true>)
        .getter("maxByteLength", max_byte_length::<true>)
        .getter("growable", is_resizable::<true>)
        .method("grow", 1, resize::<true>)
        .tag("SharedArrayBuffer");
}

fn this_buffer<const SHARED: bool>(vm: &mut Vm, this: Value, args: Args) -> JsResult<Buffer> {
    let buffer = Buffer::from_value(this).filter(|buffer| buffer.is_shared() == SHARED);
    buffer.ok_or_else(|| wrong_receiver(vm, this, args, if SHARED { "SharedArrayBuffer" } else { "ArrayBuffer" }))
}

fn require_attached(vm: &mut Vm, buffer: Buffer, args: Args) -> JsResult<()> {
    if buffer.is_detached() { Err(detached(vm, args)) } else { Ok(()) }
}

fn construct<const SHARED: bool>(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let (new_target, length) = (require_new(vm, args)?, vm.to_index(args.get(0), "array buffer length")?);
    let option = args.get(1).as_object().map(|options| get_by_name(vm, options, "maxByteLength")).transpose()?;
    let option = option.filter(|value| !value.is_undefined());
    let max_length = option.map(|value| vm.to_index(value, "array buffer max length")).transpose()?;
    if max_length.is_some_and(|max_length| max_length < length) {
        return Err(vm.range_error("Invalid array buffer max length"));
    }
    let (kind, default) = match SHARED {
        true => (Kind::SharedArrayBuffer, Intrinsic::SharedArrayBufferPrototype),
        false => (Kind::ArrayBuffer, Intrinsic::ArrayBufferPrototype),
    };
    let prototype = vm.prototype_from_constructor(new_target, default)?;
    // Nothing is reserved for growing, so this only refuses what no address space could hold.
    if max_length > Some(1 << 46) {
        return Err(vm.range_error("Array buffer allocation failed"));
    }
    Ok(vm.new_buffer_of(kind, prototype, length, max_length)?.object().into())
}

fn byte_length<const SHARED: bool>(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    Ok(this_buffer::<SHARED>(vm, this, args)?.length().into())
}

fn max_byte_length<const SHARED: bool>(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let buffer = this_buffer::<SHARED>(vm, this, args)?;
    Ok(buffer.max_length().filter(|_| !buffer.is_detached()).unwrap_or(buffer.length() as u64).into())
}

fn is_resizable<const SHARED: bool>(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    Ok(this_buffer::<SHARED>(vm, this, args)?.max_length().is_some().into())
}

fn resize<const SHARED: bool>(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let buffer = this_buffer::<SHARED>(vm, this, args)?;
    let max_length =
        buffer.max_length().ok_or_else(|| wrong_receiver(vm, this, args, &format!("{:?}", buffer.object().kind())))?;
    let length = vm.to_index(args.get(0), "length parameter")?;
    require_attached(vm, buffer, args)?;
    if length > max_length || SHARED && length < buffer.length() as u64 {
        return Err(vm.range_error("Invalid length parameter"));
    }
    buffer.resize(vm, length).map(|()| Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-arraybuffercopyanddetach>
fn transfer<const STAYS_RESIZABLE: bool>(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let buffer = this_buffer::<false>(vm, this, args)?;
    let length =
        if args.get(0).is_undefined() { buffer.length() as u64 } else { vm.to_index(args[0], "array buffer length")? };
    require_attached(vm, buffer, args)?;
    let max_length = buffer.max_length().filter(|_| STAYS_RESIZABLE);
    if max_length.is_some_and(|max_length| max_length < length) {
        return Err(vm.range_error("Invalid array buffer length"));
    }
    Ok(buffer.transfer(vm, length, max_length)?.object().into())
}

fn slice<const SHARED: bool>(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let buffer = this_buffer::<SHARED>(vm, this, args)?;
    require_attached(vm, buffer, args)?;
    let length = buffer.length() as u64;
    let (start, end) =
        (vm.to_relative_index(args.get(0), length, 0)?, vm.to_relative_index(args.get(1), length, length)?);
    let class = vm.species_constructor(
        buffer.object(),
        if SHARED { Intrinsic::SharedArrayBuffer } else { Intrinsic::ArrayBuffer },
    )?;
    let count = end.saturating_sub(start) as usize;
    let result = vm.construct(class, &[count.into()])?.into();
    let copy = this_buffer::<SHARED>(vm, result, args)?;
    require_attached(vm, copy, args)?;
    if copy == buffer {
        return Err(vm.type_error("ArrayBuffer subclass returned this from species constructor"));
    } else if copy.length() < count {
        return Err(vm.type_error("ArrayBuffer subclass returned a buffer that is too small"));
    }
    require_attached(vm, buffer, args)?;
    let rest = buffer.bytes().get(start as usize..).unwrap_or_default();
    copy.write(0, &rest[..count.min(rest.len())]);
    Ok(result)
}
