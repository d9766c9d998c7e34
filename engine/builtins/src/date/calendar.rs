//! Time values as dates of the proleptic Gregorian calendar.
//!
//! <https://tc39.es/ecma262/#sec-overview-of-date-objects-and-definitions-of-abstract-operations>

use jiff::Timestamp;
use jiff::tz::Offset;
use thermos_vm::truncate;

const SECONDS_PER_DAY: i64 = 86_400;
pub const MS_PER_MINUTE: i64 = 60_000;
pub const MS_PER_DAY: i64 = 86_400_000;
pub const MAX_TIME: f64 = 8.64e15;
/// The calendar, weekdays too, repeats every 400 years. `jiff` covers only some of the cycles that dates can be in.
pub const DAYS_PER_CYCLE: i64 = 146_097;

pub const YEAR: usize = 0;
/// From zero.
pub const MONTH: usize = 1;
pub const DAY: usize = 2;
pub const HOUR: usize = 3;
pub const MINUTE: usize = 4;
pub const SECOND: usize = 5;
pub const MILLISECOND: usize = 6;
/// From Sunday. Only [`split`] gives it.
pub const WEEKDAY: usize = 7;

/// The fields of a time that is not NaN.
pub fn split(time: f64) -> [i64; 8] {
    let (days, ms) = ((time as i64).div_euclid(MS_PER_DAY), (time as i64).rem_euclid(MS_PER_DAY));
    let midnight = Timestamp::from_second(days.rem_euclid(DAYS_PER_CYCLE) * SECONDS_PER_DAY);
    let date = Offset::UTC.to_datetime(midnight.expect("the first cycle is in range"));
    let year = i64::from(date.year()) + days.div_euclid(DAYS_PER_CYCLE) * 400;
    let (month, day) = (i64::from(date.month()) - 1, i64::from(date.day()));
    [year, month, day, ms / 3_600_000, ms / MS_PER_MINUTE % 60, ms / 1000 % 60, ms % 1000, (days + 4).rem_euclid(7)]
}

/// MakeDay, MakeTime and MakeDate. Any field may be out of its range.
pub fn join(fields: [f64; 7]) -> f64 {
    let [year, month, day, hour, minute, second, ms] = fields.map(truncate);
    let year = year + (month as i64).div_euclid(12) as f64;
    if !fields.iter().all(|field| field.is_finite()) || year.abs() > 1e9 || month.abs() > 1e15 {
        return f64::NAN;
    }
    let (cycles, year_in_cycle) = ((year as i64).div_euclid(400), (year as i64).rem_euclid(400));
    let first = jiff::civil::date(year_in_cycle as i16, (month as i64).rem_euclid(12) as i8 + 1, 1);
    let first = Offset::UTC.to_timestamp(first.into()).expect("the cycle from year zero is in range");
    let days = (first.as_second() / SECONDS_PER_DAY + cycles * DAYS_PER_CYCLE) as f64 + day - 1.0;
    days * MS_PER_DAY as f64 + (hour * 3_600_000.0 + minute * 60_000.0 + second * 1000.0 + ms)
}

/// <https://tc39.es/ecma262/#sec-timeclip>
pub fn clip(time: f64) -> f64 {
    if time.abs() <= MAX_TIME { truncate(time) } else { f64::NAN }
}
