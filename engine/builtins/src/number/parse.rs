//! `parseInt` and `parseFloat`.

use thermos_vm::bigint::bigint_to_f64;

use crate::support::*;

/// The first argument as text, without leading space or a sign, and the factor that the sign stands for.
fn signed_text<'a>(vm: &mut Vm, args: Args) -> JsResult<(Text<'a>, f64)> {
    let string = vm.to_string(args.get(0))?;
    let text = vm.text(string);
    let text = text.slice(text.trimmed_range(true, false));
    Ok(match byte_at(text, 0) {
        sign @ (b'-' | b'+') => (text.slice(1..text.len()), if sign == b'-' { -1.0 } else { 1.0 }),
        _ => (text, 1.0),
    })
}

/// Zero past the end, and for what is not Latin-1.
fn byte_at(text: Text, index: usize) -> u8 {
    text.get(index).and_then(|unit| u8::try_from(unit).ok()).unwrap_or(0)
}

fn digits_end(text: Text, start: usize, radix: u32) -> usize {
    (start..).find(|&index| !char::from(byte_at(text, index)).is_digit(radix)).expect("the text ends")
}

/// <https://tc39.es/ecma262/#sec-parseint-string-radix>
pub fn parse_int(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    if args.get(1).is_undefined() || args.get(1) == Value::int(10) {
        if args.get(0).is_int() {
            return Ok(args[0]);
        }
        // Such a number is written with no exponent.
        if let Some(number) = args.get(0).as_number().filter(|number| (1e-6..1e21).contains(&number.abs())) {
            return Ok(number.trunc().into());
        }
    }
    let ((text, sign), radix) = (signed_text(vm, args)?, vm.to_uint32(args.get(1))?);
    let (start, radix) = match radix {
        0 | 16 if byte_at(text, 0) == b'0' && byte_at(text, 1) | 0x20 == b'x' => (2, 16),
        0 => (0, 10),
        2..=36 => (0, radix),
        _ => return Ok(Value::NAN),
    };
    let digits = text.slice(start..digits_end(text, start, radix));
    if digits.is_empty() {
        return Ok(Value::NAN);
    }
    let values =
        digits.units().filter_map(|unit| char::from(unit as u8).to_digit(radix)).skip_while(|&digit| digit == 0);
    let exact =
        values.clone().try_fold(0u64, |total, digit| total.checked_mul(radix.into())?.checked_add(digit.into()));
    let magnitude = exact.map(|exact| exact as f64).unwrap_or_else(|| {
        // More digits than this are infinite in any radix.
        let values: Vec<u8> = values.take(1100).map(|digit| digit as u8).collect();
        let big = num_bigint::BigInt::from_radix_be(num_bigint::Sign::Plus, &values, radix);
        bigint_to_f64(&big.expect("the digits are of this radix"))
    });
    Ok((sign * magnitude).into())
}

/// <https://tc39.es/ecma262/#sec-parsefloat-string>
pub fn parse_float(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    if let Some(number) = args.get(0).as_number() {
        return Ok((number + 0.0).into());
    }
    let (text, sign) = signed_text(vm, args)?;
    if text.slice(0..text.len().min(8)) == Text::Latin1(b"Infinity") {
        return Ok((sign * f64::INFINITY).into());
    }
    let mut end = digits_end(text, 0, 10);
    if byte_at(text, end) == b'.' {
        end = digits_end(text, end + 1, 10);
    }
    let exponent = end + 1 + usize::from(matches!(byte_at(text, end + 1), b'+' | b'-'));
    if byte_at(text, end) | 0x20 == b'e' && byte_at(text, exponent).is_ascii_digit() {
        end = digits_end(text, exponent, 10);
    }
    let ascii: smallvec::SmallVec<[u8; 32]> = text.slice(0..end).units().map(|unit| unit as u8).collect();
    let magnitude = str::from_utf8(&ascii).ok().and_then(|ascii| ascii.parse::<f64>().ok());
    Ok(magnitude.map_or(Value::NAN, |magnitude| (sign * magnitude).into()))
}
