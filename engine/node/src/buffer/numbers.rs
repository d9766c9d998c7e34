//! The methods of a `Buffer` that read and write numbers. Each is compiled for its own size and byte order.

use super::methods::receiver;
use super::out_of_bounds;
use crate::support::*;

const UNSIGNED: u8 = 0;
const SIGNED: u8 = 1;
const FLOAT: u8 = 2;
/// The size of the methods that take it as an argument.
const GIVEN: usize = 0;

#[cold]
fn bad_offset(vm: &mut Vm, offset: Value, last: Option<usize>) -> Throw {
    match (offset.as_number(), last) {
        (None, _) => vm.wrong_type("offset", "of type number", offset),
        (Some(number), _) if number.floor() != number => vm.out_of_range("offset", "an integer", offset),
        (_, None) => out_of_bounds(vm, None),
        (_, Some(last)) => vm.out_of_range("offset", &format!(">= 0 and <= {last}"), offset),
    }
}

#[inline(always)]
fn size_of<const SIZE: usize>(vm: &mut Vm, given: Value) -> JsResult<usize> {
    match given.as_int() {
        _ if SIZE != GIVEN => Ok(SIZE),
        Some(size @ 1..=6) => Ok(size as usize),
        _ if given.is_number() => Err(vm.out_of_range("byteLength", ">= 1 and <= 6", given)),
        _ => Err(vm.wrong_type("byteLength", "of type number", given)),
    }
}

#[inline(always)]
fn place<const SIZE: usize>(vm: &mut Vm, length: usize, offset: Value, size: usize) -> JsResult<usize> {
    let is_zero = offset.is_undefined() && SIZE != GIVEN || offset == Value::NEGATIVE_ZERO;
    match offset.as_int().or(is_zero.then_some(0)) {
        Some(at) if at >= 0 && at as usize + size <= length => Ok(at as usize),
        _ => Err(bad_offset(vm, if is_zero { 0.into() } else { offset }, length.checked_sub(size))),
    }
}

fn read<const SIZE: usize, const TYPE: u8, const IS_LITTLE: bool>(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (bytes, size, mut word) = (receiver(vm, this)?.bytes(), size_of::<SIZE>(vm, args.get(1))?, [0; 8]);
    let at = place::<SIZE>(vm, bytes.len(), args.get(0), size)?;
    word[..size].copy_from_slice(&bytes[at..at + size]);
    let spare = 64 - 8 * size;
    let bits = if IS_LITTLE { u64::from_le_bytes(word) } else { u64::from_be_bytes(word) >> spare };
    let signed = (bits << spare) as i64 >> spare;
    Ok(match (TYPE, SIZE) {
        (FLOAT, 4) => f64::from(f32::from_bits(bits as u32)).into(),
        (FLOAT, _) => f64::from_bits(bits).into(),
        (SIGNED, 8) => vm.big(signed.into()),
        (UNSIGNED, 8) => vm.big(bits.into()),
        (SIGNED, _) => signed.into(),
        _ => bits.into(),
    })
}

#[cold]
fn bad_value(vm: &mut Vm, value: Value, size: usize, is_signed: bool) -> Throw {
    let (bits, n) = (size * 8 - usize::from(is_signed), if size == 8 { "n" } else { "" });
    let range = match (size > 4, is_signed) {
        (true, true) => format!(">= -(2{n} ** {bits}{n}) and < 2{n} ** {bits}{n}"),
        (true, false) => format!(">= 0{n} and < 2{n} ** {bits}{n}"),
        (false, _) => format!(">= {} and <= {}", if is_signed { -1i64 << bits } else { 0 }, (1i64 << bits) - 1),
    };
    vm.out_of_range("value", &range, value)
}

#[inline(always)]
fn integer_bits(vm: &mut Vm, value: Value, size: usize, is_signed: bool) -> JsResult<u64> {
    if size == 8 {
        let big = value
            .as_bigint()
            .ok_or_else(|| vm.type_error("Cannot mix BigInt and other types, use explicit conversions"))?;
        let big = thermos_vm::bigint::load_bigint(big);
        let bits = if is_signed { i64::try_from(&big).ok().map(|it| it as u64) } else { u64::try_from(&big).ok() };
        return bits.ok_or_else(|| bad_value(vm, value, size, is_signed));
    }
    let (number, count) = (vm.to_number(value)?, (1u64 << (8 * size)) as f64);
    let least = if is_signed { -count / 2.0 } else { 0.0 };
    if number < least || number > least + count - 1.0 {
        return Err(bad_value(vm, number.into(), size, is_signed));
    }
    Ok(number as i64 as u64)
}

fn write<const SIZE: usize, const TYPE: u8, const IS_LITTLE: bool>(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (view, size) = (receiver(vm, this)?, size_of::<SIZE>(vm, args.get(2))?);
    let bits = match (TYPE, SIZE) {
        (FLOAT, 4) => (vm.to_number(args.get(0))? as f32).to_bits().into(),
        (FLOAT, _) => vm.to_number(args.get(0))?.to_bits(),
        _ => integer_bits(vm, args.get(0), size, TYPE == SIGNED)?,
    };
    let at = place::<SIZE>(vm, view.bytes().len(), args.get(1), size)?;
    let word = if IS_LITTLE { bits.to_le_bytes() } else { (bits << (64 - 8 * size)).to_be_bytes() };
    view.bytes_mut(vm)[at..at + size].copy_from_slice(&word[..size]);
    Ok((at + size).into())
}

#[inline(never)]
fn add(prototype: &mut Builder, name: &str, order: &str, [read, write]: [NativeFn; 2]) {
    for (verb, length, function) in [("read", 0, read), ("write", 1, write)] {
        let name = [verb, name, order].concat();
        let function = prototype.vm.new_native(&name, length, function);
        prototype.data(&name, function);
        if name.contains("UInt") {
            prototype.data(&name.replace("UInt", "Uint"), function);
        }
    }
}

fn add_orders<const SIZE: usize, const TYPE: u8>(prototype: &mut Builder, name: &str) {
    add(prototype, name, "LE", [read::<SIZE, TYPE, true>, write::<SIZE, TYPE, true>]);
    add(prototype, name, "BE", [read::<SIZE, TYPE, false>, write::<SIZE, TYPE, false>]);
}

/// The methods that `js/buffer/integers.js` has, so that compiled code can inline them.
const INLINED: &str = "readInt8 readInt16BE readInt16LE readInt32BE readInt32LE \
    readUInt8 readUInt16BE readUInt16LE readUInt32BE readUInt32LE \
    readUint8 readUint16BE readUint16LE readUint32BE readUint32LE";

pub(super) fn install(prototype: &mut Builder) {
    prototype.borrow("buffer/integers", INLINED, Attributes::DATA);
    prototype.borrow("buffer/integers", &INLINED.replace("read", "write"), Attributes::DATA);
    add_orders::<GIVEN, UNSIGNED>(prototype, "UInt");
    add_orders::<8, UNSIGNED>(prototype, "BigUInt64");
    add_orders::<GIVEN, SIGNED>(prototype, "Int");
    add_orders::<8, SIGNED>(prototype, "BigInt64");
    add_orders::<4, FLOAT>(prototype, "Float");
    add_orders::<8, FLOAT>(prototype, "Double");
}
