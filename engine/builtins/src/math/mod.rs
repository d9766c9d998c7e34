//! `Math`. Each transcendental function comes from whichever source rounds as V8 does.
//!
//! <https://tc39.es/ecma262/#sec-math-object>

mod classic;

use std::f64::consts;

use num_bigint::BigInt as Big;
use thermos_vm::{Arithmetic, ElementType, External};

use crate::support::*;

/// A native function that applies a function of one number.
macro_rules! unary {
    ($function:expr) => {
        |vm, _, args| Ok(Value::number($function(vm.to_number(args.get(0))?)))
    };
}

/// The same for one that leaves an integer as it is.
macro_rules! rounding {
    ($function:expr) => {
        |vm, _, args| {
            Ok(if args.get(0).is_int() { args[0] } else { Value::number($function(vm.to_number(args.get(0))?)) })
        }
    };
}

pub fn build(vm: &mut Vm) {
    vm.define_object(Intrinsic::Math, Intrinsic::ObjectPrototype)
        .known_method("abs", 1, unary!(f64::abs), Known::MathAbs)
        .method("acos", 1, unary!(libm::acos))
        .method("acosh", 1, unary!(classic::acosh))
        .method("asin", 1, unary!(libm::asin))
        .method("asinh", 1, unary!(classic::asinh))
        .method("atan", 1, unary!(libm::atan))
        .method("atanh", 1, unary!(classic::atanh))
        .method(
            "atan2",
            2,
            |vm, _, args| Ok(libm::atan2(vm.to_number(args.get(0))?, vm.to_number(args.get(1))?).into()),
        )
        .known_method("ceil", 1, rounding!(f64::ceil), Known::MathCeil)
        .method("cbrt", 1, unary!(classic::cbrt))
        .method("expm1", 1, unary!(libm::expm1))
        .known_method("clz32", 1, |vm, _, args| Ok(vm.to_uint32(args.get(0))?.leading_zeros().into()), Known::MathClz32)
        .method("cos", 1, unary!(classic::cos))
        .method("cosh", 1, unary!(classic::cosh))
        .method("exp", 1, unary!(classic::exp))
        .known_method("floor", 1, rounding!(f64::floor), Known::MathFloor)
        .method("f16round", 1, |vm, _, args| {
            ElementType::Float16.encode(vm, args.get(0)).map(|bits| ElementType::Float16.decode_number(bits))
        })
        .method("fround", 1, unary!(|number| f64::from(number as f32)))
        .method("hypot", 2, hypot)
        .known_method("imul", 2, imul, Known::MathImul)
        .method("log", 1, unary!(classic::log))
        .method("log1p", 1, unary!(libm::log1p))
        .method("log2", 1, unary!(libm::log2))
        .method("log10", 1, unary!(classic::log10))
        .known_method("max", 2, extreme::<true>, Known::MathMax)
        .known_method("min", 2, extreme::<false>, Known::MathMin)
        .known_method(
            "pow",
            2,
            |vm, _, args| {
                Ok(Arithmetic::Power.on_numbers(vm.to_number(args.get(0))?, vm.to_number(args.get(1))?).into())
            },
            Known::MathPow,
        )
        .method("random", 0, |vm, _, _| Ok(vm.state::<Random>().0.f64().into()))
        .known_method("round", 1, rounding!(round), Known::MathRound)
        .method("sign", 1, unary!(|number: f64| if number == 0.0 { number } else { number.signum() }))
        .method("sin", 1, unary!(classic::sin))
        .method("sinh", 1, unary!(classic::sinh))
        .known_method("sqrt", 1, unary!(f64::sqrt), Known::MathSqrt)
        .method("sumPrecise", 1, sum_precise)
        .method("tan", 1, unary!(libm::tan))
        .method("tanh", 1, unary!(classic::tanh))
        .known_method("trunc", 1, rounding!(f64::trunc), Known::MathTrunc)
        .constant("E", consts::E)
        .constant("LN10", consts::LN_10)
        .constant("LN2", consts::LN_2)
        .constant("LOG10E", consts::LOG10_E)
        .constant("LOG2E", consts::LOG2_E)
        .constant("PI", consts::PI)
        .constant("SQRT1_2", consts::FRAC_1_SQRT_2)
        .constant("SQRT2", consts::SQRT_2)
        .tag("Math");
}

struct Random(fastrand::Rng);

impl External for Random {}

impl Default for Random {
    /// The keys of a `RandomState` come from the kernel, so processes that start together still differ.
    fn default() -> Self {
        Random(fastrand::Rng::with_seed(std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), ())))
    }
}

fn imul(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    Ok(vm.to_int32(args.get(0))?.wrapping_mul(vm.to_int32(args.get(1))?).into())
}

/// A half goes up.
fn round(number: f64) -> f64 {
    // Here the sum is exact enough, and a cast is quicker than the call that `ceil` is.
    if (0.5..f64::from(i32::MAX)).contains(&number) {
        return f64::from((number + 0.5) as i32);
    }
    let above = number.ceil();
    if above - 0.5 > number { above - 1.0 } else { above }
}

fn extreme<const MAX: bool>(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    if !args.is_empty() && args.iter().all(|value| value.is_int()) {
        let ints = args.iter().map(|value| value.bits() as i32);
        return Ok(if MAX { ints.fold(i32::MIN, i32::max) } else { ints.fold(i32::MAX, i32::min) }.into());
    }
    let mut best = if MAX { f64::NEG_INFINITY } else { f64::INFINITY };
    for &value in args.iter() {
        let number = vm.to_number(value)?;
        if number.is_nan() || !best.is_nan() && number.total_cmp(&best).is_gt() == MAX {
            best = number;
        }
    }
    Ok(best.into())
}

/// Scaled by the largest, and summed with compensation.
fn hypot(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let numbers = args.iter().map(|&value| vm.to_number(value).map(f64::abs));
    let numbers = numbers.collect::<JsResult<smallvec::SmallVec<[f64; 4]>>>()?;
    let largest = numbers.iter().copied().fold(0.0, f64::max);
    if largest.is_infinite() || largest == 0.0 && !numbers.iter().any(|number| number.is_nan()) {
        return Ok(largest.into());
    }
    let (sum, _) =
        numbers.iter().map(|number| number / largest).fold((0.0, 0.0), |(sum, excess): (f64, f64), scaled| {
            let term = scaled * scaled - excess;
            (sum + term, (sum + term - sum) - term)
        });
    Ok((sum.sqrt() * largest).into())
}

/// <https://tc39.es/ecma262/#sec-math.sumprecise>. The finite numbers are summed as multiples of the least double.
fn sum_precise(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    const LEAST_EXPONENT: i32 = -1074;
    let (mut total, mut special) = (Big::ZERO, -0.0);
    vm.iterate(args.get(0), |vm, value| {
        let number = value.as_number().ok_or_else(|| type_error_with(vm, "{} is not a number", value))?;
        if number.is_finite() && number != 0.0 {
            let (mantissa, exponent, sign) = num_traits::Float::integer_decode(number);
            total += (Big::from(mantissa as i64 * i64::from(sign)) << (i32::from(exponent) + 1 - LEAST_EXPONENT)) >> 1;
        }
        special += if number.is_finite() && number != 0.0 { 0.0 } else { number };
        Ok(())
    })?;
    if !special.is_finite() || total == Big::ZERO {
        return Ok(special.into());
    }
    // The top 64 bits, with the last set if any below is, round as the whole would.
    let dropped = total.bits().saturating_sub(64);
    let top = (total.magnitude() >> dropped).iter_u64_digits().sum::<u64>()
        | u64::from(total.trailing_zeros() < Some(dropped));
    let magnitude = libm::scalbn(top as f64, dropped as i32 + LEAST_EXPONENT);
    Ok(if total < Big::ZERO { -magnitude } else { magnitude }.into())
}
