//! `Date`. Field 0 of a date is its time value.
//!
//! <https://tc39.es/ecma262/#sec-date-objects>

pub(crate) mod calendar;
mod format;
mod parse;
pub(crate) mod zone;

use std::time::{SystemTime, UNIX_EPOCH};

use calendar::*;
use thermos_vm::{Hint, truncate};

use crate::intl::{Formatter, format_date};
use crate::support::*;

pub fn build(vm: &mut Vm) {
    let (class, prototype) = vm.define_class(Intrinsic::Date, None, "Date", 7, construct);
    vm.on(class)
        .method("now", 0, |_, _, _| Ok(now().into()))
        .method("parse", 1, |vm, _, args| {
            let string = vm.to_string(args.get(0))?;
            Ok(parse::parse(vm, string).into())
        })
        .method("UTC", 7, |vm, _, args| Ok(clip(from_fields(vm, args)?).into()));
    let to_primitive = vm.new_native("[Symbol.toPrimitive]", 1, to_primitive);
    let mut prototype = vm.on(prototype);
    prototype
        .method(names::TO_STRING, 0, |vm, this, _| to_text(vm, this, |vm, time| Ok(format::full_text(vm, time))))
        .method("toDateString", 0, |vm, this, _| to_text(vm, this, |vm, time| Ok(format::date_text(vm, time))))
        .method("toTimeString", 0, |vm, this, _| to_text(vm, this, |vm, time| Ok(format::time_text(vm, time))))
        .method("toISOString", 0, to_iso_string)
        .method("toUTCString", 0, |vm, this, _| to_text(vm, this, |_, time| Ok(format::utc_text(time))))
        .alias("toGMTString", "toUTCString");
    macro_rules! fields {
        ($($name:literal $field:ident $length:literal)*) => {$(
            prototype
                .method(concat!("get", $name), 0, |vm, this, _| get_field(vm, this, $field, true))
                .method(concat!("set", $name), $length, |vm, this, args| set_fields(vm, this, &args, $field, true))
                .method(concat!("getUTC", $name), 0, |vm, this, _| get_field(vm, this, $field, false))
                .method(concat!("setUTC", $name), $length, |vm, this, args| set_fields(vm, this, &args, $field, false));
        )*};
    }
    fields! {
        "FullYear" YEAR 3 "Month" MONTH 2 "Date" DAY 1
        "Hours" HOUR 4 "Minutes" MINUTE 3 "Seconds" SECOND 2 "Milliseconds" MILLISECOND 1
    }
    prototype
        .method("getDay", 0, |vm, this, _| get_field(vm, this, WEEKDAY, true))
        .method("getUTCDay", 0, |vm, this, _| get_field(vm, this, WEEKDAY, false))
        .method("getTime", 0, |vm, this, _| Ok(this_date(vm, this)?.0.field(0)))
        .method("setTime", 1, |vm, this, args| {
            let ((date, _), time) = (this_date(vm, this)?, vm.to_number(args.get(0))?);
            Ok(store(vm, date, time))
        })
        .method("getTimezoneOffset", 0, |vm, this, _| {
            let (_, time) = this_date(vm, this)?;
            Ok((((time - zone::to_local(vm, time)) / MS_PER_MINUTE as f64).trunc() + 0.0).into())
        })
        .method(names::VALUE_OF, 0, |vm, this, _| Ok(this_date(vm, this)?.0.field(0)))
        .method("getYear", 0, |vm, this, _| {
            let year = get_field(vm, this, YEAR, true)?;
            Ok((vm.to_number(year)? - 1900.0).into())
        })
        .method("setYear", 1, |vm, this, args| {
            let ((date, time), year) = (this_date(vm, this)?, vm.to_number(args.get(0))?);
            Ok(replace_fields(vm, date, time, YEAR, &[full_year(year)], true))
        })
        .method(names::TO_JSON, 1, to_json)
        .method("toLocaleString", 0, |vm, this, args| to_locale_text(vm, this, args, Formatter::DateAndTime))
        .method("toLocaleDateString", 0, |vm, this, args| to_locale_text(vm, this, args, Formatter::Date))
        .method("toLocaleTimeString", 0, |vm, this, args| to_locale_text(vm, this, args, Formatter::Time))
        .property(names::TO_PRIMITIVE, to_primitive, Attributes::CONFIGURABLE);
}

pub(crate) fn now() -> f64 {
    let since_epoch = SystemTime::now().duration_since(UNIX_EPOCH);
    since_epoch.map_or_else(|before| -(before.duration().as_millis() as f64), |after| after.as_millis() as f64)
}

/// <https://tc39.es/ecma262/#sec-makefullyear>
fn full_year(year: f64) -> f64 {
    if (0.0..=99.0).contains(&truncate(year)) { 1900.0 + truncate(year) } else { year }
}

fn from_fields(vm: &mut Vm, args: Args) -> JsResult<f64> {
    let mut fields = [f64::NAN, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0];
    for (field, &value) in fields.iter_mut().zip(args.iter()) {
        *field = vm.to_number(value)?;
    }
    fields[YEAR] = full_year(fields[YEAR]);
    Ok(join(fields))
}

fn construct(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    if args.new_target().is_none() {
        let text = format::full_text(vm, now());
        return Ok(vm.new_string(&text).into());
    }
    let time = match *args {
        [] => now(),
        [value] => {
            let primitive = vm.to_primitive(unwrap_primitive(value, Kind::Date), Hint::Default)?;
            match primitive.as_string() {
                Some(string) => parse::parse(vm, string),
                None => vm.to_number(primitive)?,
            }
        }
        _ => from_fields(vm, args).map(|local| zone::from_local(vm, local))?,
    };
    wrap_if_new(vm, args, clip(time).into(), Kind::Date, Intrinsic::DatePrototype)
}

#[inline]
fn this_date(vm: &mut Vm, this: Value) -> JsResult<(Object, f64)> {
    let date = this.as_kind(Kind::Date).ok_or_else(|| vm.type_error("this is not a Date object."))?;
    Ok((date, date.field(0).as_number().unwrap_or(f64::NAN)))
}

fn store(vm: &Vm, date: Object, time: f64) -> Value {
    date.set_field(&vm.heap, 0, clip(time));
    date.field(0)
}

fn get_field(vm: &mut Vm, this: Value, field: usize, is_local: bool) -> JsResult {
    let (_, time) = this_date(vm, this)?;
    Ok(if time.is_nan() {
        Value::NAN
    } else {
        if is_local { zone::local_fields(vm, time)[field] } else { split(time)[field] }.into()
    })
}

/// Sets the field `first`, and as many of the smaller fields of the date or of the time as there are arguments.
fn set_fields(vm: &mut Vm, this: Value, arguments: &[Value], first: usize, is_local: bool) -> JsResult {
    let ((date, time), mut values) = (this_date(vm, this)?, [f64::NAN; 4]);
    let values = &mut values[..arguments.len().clamp(1, if first < HOUR { HOUR } else { WEEKDAY } - first)];
    for (value, &argument) in values.iter_mut().zip(arguments) {
        *value = vm.to_number(argument)?;
    }
    Ok(replace_fields(vm, date, time, first, values, is_local))
}

fn replace_fields(vm: &mut Vm, date: Object, time: f64, first: usize, values: &[f64], is_local: bool) -> Value {
    let old = match time.is_nan() {
        true if first != YEAR => return Value::NAN,
        true => split(0.0),
        false if is_local => *zone::local_fields(vm, time),
        false => split(time),
    };
    let mut fields: [f64; 7] = std::array::from_fn(|field| old[field] as f64);
    fields[first..][..values.len()].copy_from_slice(values);
    let time = if is_local { zone::from_local(vm, join(fields)) } else { join(fields) };
    store(vm, date, time)
}

fn to_text(vm: &mut Vm, this: Value, format: impl FnOnce(&mut Vm, f64) -> JsResult<String>) -> JsResult {
    let (_, time) = this_date(vm, this)?;
    let text = if time.is_nan() { "Invalid Date".into() } else { format(vm, time)? };
    Ok(vm.new_string(&text).into())
}

fn to_locale_text(vm: &mut Vm, this: Value, args: Args, formatter: Formatter) -> JsResult {
    let (_, time) = this_date(vm, this)?;
    if time.is_nan() { Ok(vm.new_string("Invalid Date").into()) } else { format_date(vm, time, args, formatter) }
}

fn to_iso_string(vm: &mut Vm, this: Value, _: Args) -> JsResult {
    let (_, time) = this_date(vm, this)?;
    if time.is_nan() {
        Err(vm.range_error("Invalid time value"))
    } else {
        Ok(vm.new_string(&format::iso_text(time)).into())
    }
}

fn to_json(vm: &mut Vm, this: Value, _: Args) -> JsResult {
    let (object, method) = (vm.to_object(this)?.into(), vm.name("toISOString"));
    match vm.to_primitive(object, Hint::Number)?.as_number() {
        Some(time) if !time.is_finite() => Ok(Value::NULL),
        _ => vm.invoke(object, method, &[]),
    }
}

fn to_primitive(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let object = this.as_object().ok_or_else(|| vm.incompatible_receiver(this, "Date.prototype [ @@toPrimitive ]"))?;
    match args.get(0).as_string().map(|hint| vm.string_key(hint)) {
        Some(Key::Name(names::STRING | names::DEFAULT)) => vm.ordinary_to_primitive(object, Hint::String),
        Some(Key::Name(names::NUMBER)) => vm.ordinary_to_primitive(object, Hint::Number),
        _ => Err(type_error_with(vm, "Invalid hint: {}", args.get(0))),
    }
}
