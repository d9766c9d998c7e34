//! Dates as text. Every time here is valid.

use super::calendar::*;
use super::zone;
use crate::support::*;

pub const MONTHS: &str = "JanFebMarAprMayJunJulAugSepOctNovDec";
const WEEKDAYS: &str = "SunMonTueWedThuFriSat";

/// The names of the weekday and of the month, and the year.
fn words(fields: [i64; 8]) -> (&'static str, &'static str, String) {
    let year = format!("{}{:04}", if fields[YEAR] < 0 { "-" } else { "" }, fields[YEAR].abs());
    (&WEEKDAYS[fields[WEEKDAY] as usize * 3..][..3], &MONTHS[fields[MONTH] as usize * 3..][..3], year)
}

fn clock(fields: [i64; 8]) -> String {
    format!("{:02}:{:02}:{:02}", fields[HOUR], fields[MINUTE], fields[SECOND])
}

pub fn date_text(vm: &mut Vm, time: f64) -> String {
    let fields = split(zone::to_local(vm, time));
    let (weekday, month, year) = words(fields);
    format!("{weekday} {month} {:02} {year}", fields[DAY])
}

pub fn time_text(vm: &mut Vm, time: f64) -> String {
    let local = zone::to_local(vm, time);
    let (sign, offset) = (if local < time { '-' } else { '+' }, (local - time).abs() as i64 / MS_PER_MINUTE);
    let (hours, minutes) = (offset / 60, offset % 60);
    let name = zone::long_name(vm, time).map_or_else(|| format!("GMT{sign}{hours:02}:{minutes:02}"), String::from);
    format!("{} GMT{sign}{hours:02}{minutes:02} ({name})", clock(split(local)))
}

pub fn full_text(vm: &mut Vm, time: f64) -> String {
    format!("{} {}", date_text(vm, time), time_text(vm, time))
}

pub fn utc_text(time: f64) -> String {
    let fields = split(time);
    let (weekday, month, year) = words(fields);
    format!("{weekday}, {:02} {month} {year} {} GMT", fields[DAY], clock(fields))
}

pub fn iso_text(time: f64) -> String {
    let fields @ [year, month, day, .., ms, _] = split(time);
    let year = if (0..10_000).contains(&year) { format!("{year:04}") } else { format!("{year:+07}") };
    format!("{year}-{:02}-{day:02}T{}.{ms:03}Z", month + 1, clock(fields))
}

/// What the `toLocale*` methods give. Of their options, they take `timeZone` and `hour12`.
pub fn locale_text(vm: &mut Vm, time: f64, args: Args, with_date: bool, with_time: bool) -> JsResult<String> {
    let unsupported = "calendar numberingSystem hourCycle weekday era year month day dayPeriod hour minute second \
                       fractionalSecondDigits timeZoneName dateStyle timeStyle";
    let options = crate::intl::english_options(vm, args, unsupported)?;
    let hour12 = get_by_name(vm, options, "hour12")?;
    let local = match get_by_name(vm, options, "timeZone")? {
        Value::UNDEFINED => zone::to_local(vm, time),
        name => {
            let found = jiff::tz::TimeZone::get(&vm.to_rust_string(name)?);
            time + zone::offset_in(
                &found.map_err(|_| range_error_with(vm, "Invalid time zone specified: {}", name))?,
                time,
            )
        }
    };
    let fields @ [year, month, day, hour, minute, second, ..] = split(local);
    let date = with_date.then(|| format!("{}/{day}/{}", month + 1, if year > 0 { year } else { 1 - year }));
    let time = with_time.then(|| match hour12.is_undefined() || hour12.is_truthy() {
        true => format!("{}:{minute:02}:{second:02} {}", (hour + 11) % 12 + 1, if hour < 12 { "AM" } else { "PM" }),
        false => clock(fields),
    });
    Ok(Vec::from_iter(date.into_iter().chain(time)).join(", "))
}
