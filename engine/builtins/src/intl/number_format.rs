//! Numbers as American English writes them: `Intl.NumberFormat` and `toLocaleString`.

use thermos_vm::External;
use thermos_vm::bigint::load_bigint;

use super::{bound_method, english_options, new_instance};
use crate::number::format::increment_digits;
use crate::support::*;

pub(super) fn install(intl: &mut Builder) {
    let construct: thermos_vm::NativeFn = |vm, _, args| {
        let format = NumberFormat::new(vm, args)?;
        new_instance(vm, args, format)
    };
    super::define_class(intl, "NumberFormat", construct).getter("format", |vm, this, args| {
        bound_method::<NumberFormat>(vm, this, args, 1, |vm, _, args| {
            let value = vm.to_numeric(args.get(0))?;
            let decimal = match value.as_bigint() {
                Some(bigint) => load_bigint(bigint).to_string(),
                None => vm.to_number(value)?.to_string(),
            };
            let text = super::state_of::<NumberFormat>(vm, args.data(), args)?.format(&decimal);
            Ok(vm.new_string(&text).into())
        })
    });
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
    let text = NumberFormat::new(vm, args)?.format(decimal);
    Ok(vm.new_string(&text).into())
}

#[derive(Clone, Copy)]
struct NumberFormat {
    /// The least number of digits before the point.
    width: usize,
    /// The least and the most after it.
    least: usize,
    most: usize,
    is_grouped: bool,
}

impl External for NumberFormat {}

impl NumberFormat {
    fn new(vm: &mut Vm, args: Args) -> JsResult<NumberFormat> {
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
        Ok(NumberFormat { width, least, most, is_grouped: grouping.is_undefined() || grouping.is_truthy() })
    }

    fn format(self, decimal: &str) -> String {
        let NumberFormat { width, least, most, is_grouped } = self;
        let magnitude = decimal.trim_start_matches('-');
        let mut text = decimal[..decimal.len() - magnitude.len()].to_owned();
        if !magnitude.starts_with(|first: char| first.is_ascii_digit()) {
            return decimal.replace("inf", "∞");
        }
        let (whole, fraction) = magnitude.split_once('.').unwrap_or((magnitude, ""));
        let mut digits = format!("{whole:0>width$}{fraction:0<most$.most$}");
        if fraction.as_bytes().get(most).is_some_and(|&next| next >= b'5') {
            increment_digits(&mut digits);
        }
        let (whole, fraction) = digits.split_at(digits.len() - most);
        for (index, digit) in whole.char_indices() {
            let starts_group = index > 0 && (whole.len() - index) % 3 == 0;
            text.extend((starts_group && is_grouped).then_some(','));
            text.push(digit);
        }
        let fraction = &fraction[..fraction.trim_end_matches('0').len().max(least)];
        text.extend((!fraction.is_empty()).then_some('.'));
        text + fraction
    }
}
