//! `BigInt`.
//!
//! <https://tc39.es/ecma262/#sec-bigint-objects>

use num_bigint::BigInt as Big;
use num_traits::{FromPrimitive, Signed};
use thermos_vm::bigint::{MAX_BITS, load_bigint, small_bigint};
use thermos_vm::{BigInt, Hint};

use crate::support::*;

pub fn build(vm: &mut Vm) {
    let (class, prototype) = vm.define_class(Intrinsic::BigInt, None, "BigInt", 1, construct);
    vm.on(class).method("asUintN", 2, truncate::<false>).method("asIntN", 2, truncate::<true>);
    vm.on(prototype)
        .method("toLocaleString", 0, |vm, this, args| {
            let bigint = this_bigint(vm, this, args)?;
            crate::intl::format_number(vm, &load_bigint(bigint).to_string(), args)
        })
        .method(names::TO_STRING, 0, |vm, this, args| {
            let (big, radix) = (load_bigint(this_bigint(vm, this, args)?), crate::number::to_radix(vm, args.get(0))?);
            vm.check_string_length(big.bits() as usize / radix.ilog2() as usize + 2)?;
            Ok(vm.new_string(&big.to_str_radix(radix)).into())
        })
        .method(names::VALUE_OF, 0, |vm, this, args| this_bigint(vm, this, args).map(Value::from))
        .tag("BigInt");
}

fn construct(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    if args.new_target().is_some() {
        return Err(vm.type_error("BigInt is not a constructor"));
    }
    if let Some(int) = args.get(0).as_int() {
        return Ok(vm.new_small_bigint(int.into()).into());
    }
    let primitive = vm.to_primitive(args.get(0), Hint::Number)?;
    let Some(number) = primitive.as_number() else { return vm.to_bigint(primitive).map(Value::from) };
    match Big::from_f64(number).filter(|_| crate::number::is_integer(number)) {
        Some(big) => Ok(vm.new_bigint(&big).into()),
        None => Err(range_error_with(
            vm,
            "The number {} cannot be converted to a BigInt because it is not an integer",
            number,
        )),
    }
}

fn this_bigint(vm: &mut Vm, this: Value, args: Args) -> JsResult<BigInt> {
    let bigint = unwrap_primitive(this, Kind::BigIntObject).as_bigint();
    bigint.ok_or_else(|| type_error_in(vm, "BigInt.prototype.{} requires that 'this' be a BigInt", args))
}

fn truncate<const SIGNED: bool>(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let (bits, bigint) =
        (vm.to_index(args.get(0), "value: not (convertible to) a safe integer")?, vm.to_bigint(args.get(1))?);
    if let (Some(small), 1..=64) = (small_bigint(bigint), bits) {
        let (raised, spare) = (small << (128 - bits), 128 - bits);
        return Ok(vm
            .new_small_bigint(if SIGNED { raised >> spare } else { (raised as u128 >> spare) as i128 })
            .into());
    }
    let big = load_bigint(bigint);
    if big.bits() < bits && (SIGNED || !big.is_negative()) {
        return Ok(bigint.into());
    } else if bits > MAX_BITS {
        return Err(vm.bigint_too_big());
    }
    let modulus = Big::from(1) << bits;
    let low = big & (&modulus - 1u8);
    Ok(vm.new_bigint(&if SIGNED && bits > 0 && low.bits() == bits { low - modulus } else { low }).into())
}
