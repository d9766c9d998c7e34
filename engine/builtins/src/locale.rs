//! What the `toLocale*` methods do without `Intl`: American English, with few options. Anything else throws.

use crate::number::format::increment_digits;
use crate::support::*;

/// Checks the `locales` and `options` arguments, and gives the options. `unsupported` are names with spaces between.
pub fn english_options(vm: &mut Vm, args: Args, unsupported: &str) -> JsResult<Object> {
    let mut locale = args.get(0);
    if let Some(list) = locale.as_object() {
        locale = vm.get(list, Key::Index(0))?;
    }
    if !locale.is_undefined() && !matches!(&*vm.to_rust_string(locale)?.to_lowercase(), "en" | "en-us" | "default") {
        return Err(range_error_with(vm, "The locale {} needs Intl, which Thermos does not have", locale));
    }
    let options =
        if args.get(1).is_undefined() { vm.new_object_of(Kind::Object, None) } else { vm.to_object(args[1])? };
    for name in unsupported.split(' ') {
        if !get_by_name(vm, options, name)?.is_undefined() {
            return Err(vm.range_error(&format!("The option {name} needs Intl, which Thermos does not have")));
        }
    }
    Ok(options)
}

fn digit_count(vm: &mut Vm, options: Object, name: &str) -> JsResult<Option<usize>> {
    match get_by_name(vm, options, name)? {
        Value::UNDEFINED => Ok(None),
        value => match vm.to_number(value)? {
            count @ 0.0..=100.0 => Ok(Some(count as usize)),
            _ => Err(vm.range_error(&format!("{name} value is out of range."))),
        },
    }
}

/// `decimal` is a number or a BigInt as Rust displays it.
pub fn format_number(vm: &mut Vm, decimal: &str, args: Args) -> JsResult {
    let unsupported = "style notation signDisplay numberingSystem roundingMode roundingIncrement roundingPriority \
                       trailingZeroDisplay minimumSignificantDigits maximumSignificantDigits";
    let options = english_options(vm, args, unsupported)?;
    let width = digit_count(vm, options, "minimumIntegerDigits")?.unwrap_or(1);
    let least = digit_count(vm, options, "minimumFractionDigits")?.unwrap_or(0);
    let most = digit_count(vm, options, "maximumFractionDigits")?.unwrap_or(least.max(3));
    if most < least {
        return Err(vm.range_error("maximumFractionDigits value is out of range."));
    }
    let grouping = get_by_name(vm, options, "useGrouping")?;
    let magnitude = decimal.trim_start_matches('-');
    let mut text = decimal[..decimal.len() - magnitude.len()].to_owned();
    if !magnitude.starts_with(|first: char| first.is_ascii_digit()) {
        return Ok(vm.new_string(&decimal.replace("inf", "∞")).into());
    }
    let (whole, fraction) = magnitude.split_once('.').unwrap_or((magnitude, ""));
    let mut digits = format!("{whole:0>width$}{fraction:0<most$.most$}");
    if fraction.as_bytes().get(most).is_some_and(|&next| next >= b'5') {
        increment_digits(&mut digits);
    }
    let (whole, fraction) = digits.split_at(digits.len() - most);
    for (index, digit) in whole.char_indices() {
        let starts_group = index > 0 && (whole.len() - index) % 3 == 0;
        text.extend((starts_group && (grouping.is_undefined() || grouping.is_truthy())).then_some(','));
        text.push(digit);
    }
    let fraction = &fraction[..fraction.trim_end_matches('0').len().max(least)];
    text.extend((!fraction.is_empty()).then_some('.'));
    Ok(vm.new_string(&(text + fraction)).into())
}
