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
    let offset = zone::offset_text(((local - time) / MS_PER_MINUTE as f64).trunc() * MS_PER_MINUTE as f64, true);
    let name = zone::long_name(zone::local_zone(vm), time).map_or_else(|| format!("GMT{offset}"), String::from);
    format!("{} GMT{} ({name})", clock(split(local)), offset.replace(':', ""))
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
