//! The local time zone, which is read from the system when a program first needs it.

use jiff::Timestamp;
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};
use thermos_vm::{External, Vm};

use super::calendar::{DAYS_PER_CYCLE, MAX_TIME, MS_PER_DAY, split};

const UNIVERSAL: &str = "Coordinated Universal Time";

/// With the last time that was split into local fields, since a program mostly asks for several.
struct LocalZone(TimeZone, Option<(f64, [i64; 8])>);

impl External for LocalZone {}

impl Default for LocalZone {
    fn default() -> Self {
        LocalZone(TimeZone::system(), None)
    }
}

/// For a program that has changed `TZ`. The library would keep its earlier answer for minutes.
pub fn reread_time_zone(vm: &mut Vm) {
    let named = std::env::var("TZ").ok().map(|name| {
        TimeZone::get(name.trim_start_matches(':')).or_else(|_| TimeZone::posix(&name)).unwrap_or(TimeZone::UTC)
    });
    *vm.state() = LocalZone(named.unwrap_or_else(TimeZone::system), None);
}

/// The time, or one at the same place of a 400-year cycle that has the same rules and that `jiff` covers.
fn timestamp(time: f64) -> Timestamp {
    const CYCLE: i64 = DAYS_PER_CYCLE * MS_PER_DAY;
    let time = time as i64;
    let near = if time.abs() < 10 * CYCLE { time } else { time.signum() * 10 * CYCLE + time % CYCLE };
    Timestamp::from_second(near.div_euclid(1000)).expect("eleven cycles are within the range of a timestamp")
}

/// In milliseconds, for a time that is not NaN.
pub fn offset_in(zone: &TimeZone, time: f64) -> f64 {
    f64::from(zone.to_offset(timestamp(time)).seconds()) * 1000.0
}

pub fn local_zone(vm: &mut Vm) -> &TimeZone {
    &vm.state::<LocalZone>().0
}

pub fn to_local(vm: &mut Vm, time: f64) -> f64 {
    time + offset_in(local_zone(vm), time)
}

/// [`split`] in local time.
#[inline]
pub fn local_fields(vm: &mut Vm, time: f64) -> &[i64; 8] {
    let LocalZone(zone, last) = vm.state::<LocalZone>();
    last.take_if(|last| last.0 != time);
    &last.get_or_insert_with(|| (time, split(time + offset_in(zone, time)))).1
}

/// A local time that is skipped or repeated has the offset from before the change.
pub fn from_local(vm: &mut Vm, local: f64) -> f64 {
    if local.is_nan() || local.abs() > MAX_TIME + MS_PER_DAY as f64 {
        return f64::NAN;
    }
    let (AmbiguousOffset::Unambiguous { offset }
    | AmbiguousOffset::Gap { before: offset, .. }
    | AmbiguousOffset::Fold { before: offset, .. }) =
        local_zone(vm).to_ambiguous_timestamp(Offset::UTC.to_datetime(timestamp(local))).offset();
    local - f64::from(offset.seconds()) * 1000.0
}

/// A zone of the IANA database, or an offset such as `+05:30`.
pub fn named(name: &str) -> Option<TimeZone> {
    let zone = jiff::fmt::temporal::DateTimeParser::new().parse_time_zone(name).ok()?;
    (zone.iana_name().is_some() || name.starts_with(['+', '-'])).then_some(zone)
}

pub fn identifier(zone: &TimeZone) -> String {
    match zone.iana_name() {
        Some("Etc/UTC" | "Etc/GMT" | "GMT") => "UTC".into(),
        Some(name) => name.into(),
        None if long_name(zone, 0.0) == Some(UNIVERSAL) || zone.is_unknown() => "UTC".into(),
        None => offset_text(offset_in(zone, 0.0), true),
    }
}

/// `+05:00` if it is padded, or else `+5`.
pub fn offset_text(offset: f64, is_padded: bool) -> String {
    let (sign, seconds) = (if offset < 0.0 { '-' } else { '+' }, offset.abs() as i64 / 1000);
    let width = if is_padded { 2 } else { 1 };
    let text = format!("{sign}{:0width$}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    (if is_padded { text.strip_suffix(":00").unwrap_or(&text) } else { text.trim_end_matches(":00") }).into()
}

/// The abbreviations that Americans know.
pub fn short_name(zone: &TimeZone, time: f64) -> Option<&'static str> {
    let info = zone.to_offset_info(timestamp(time));
    let is_american = (-10..=-3).contains(&(info.offset().seconds() / 3600)) && time >= 0.0;
    let known = if is_american { "AST ADT EST EDT CST CDT MST MDT PST PDT AKST AKDT HST" } else { "UTC GMT" };
    known.split(' ').find(|&name| name == info.abbreviation())
}

/// The English name of a zone at a time, for the abbreviations that have just one meaning at their offset.
pub fn long_name(zone: &TimeZone, time: f64) -> Option<&'static str> {
    // V8 gives today's names to the times before there were zones.
    let info = zone.to_offset_info(timestamp(time.max(0.0)));
    Some(match (info.abbreviation(), info.offset().seconds() / 60) {
        ("UTC", 0) => UNIVERSAL,
        ("GMT", 0) => "Greenwich Mean Time",
        ("BST", 60) => "British Summer Time",
        ("WET", 0) => "Western European Standard Time",
        ("WEST", 60) => "Western European Summer Time",
        ("CET", 60) => "Central European Standard Time",
        ("CEST", 120) => "Central European Summer Time",
        ("EET", 120) => "Eastern European Standard Time",
        ("EEST", 180) => "Eastern European Summer Time",
        ("MSK", 180) => "Moscow Standard Time",
        ("IST", 330) => "India Standard Time",
        ("CST", 480) => "China Standard Time",
        ("JST", 540) => "Japan Standard Time",
        ("KST", 540) => "Korean Standard Time",
        ("AEST", 600) => "Australian Eastern Standard Time",
        ("AEDT", 660) => "Australian Eastern Daylight Time",
        ("NZST", 720) => "New Zealand Standard Time",
        ("NZDT", 780) => "New Zealand Daylight Time",
        ("EST", -300) => "Eastern Standard Time",
        ("EDT", -240) => "Eastern Daylight Time",
        ("CST", -360) => "Central Standard Time",
        ("CDT", -300) => "Central Daylight Time",
        ("MST", -420) => "Mountain Standard Time",
        ("MDT", -360) => "Mountain Daylight Time",
        ("PST", -480) => "Pacific Standard Time",
        ("PDT", -420) => "Pacific Daylight Time",
        _ => return None,
    })
}
