//! Dates as American English writes them: `Intl.DateTimeFormat` and the `toLocale*` methods of `Date`.

use jiff::tz::TimeZone;
use thermos_vm::{External, NativeFn};

use super::options::Options;
use super::parts::{Parts, put_text};
use super::{bound_method, missing, new_instance, state_of};
use crate::date::calendar::{clip, split};
use crate::date::zone;
use crate::support::*;

const MONTHS: &str = "January February March April May June July August September October November December";
const WEEKDAYS: &str = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday";
const NUMERIC: Width = Some("numeric");
const TWO_DIGITS: Width = Some("2-digit");

/// The value of an option that says how to show a field, if at all.
type Width = Option<&'static str>;

/// Who formats, which decides the fields that are shown unasked.
#[derive(Clone, Copy, PartialEq)]
pub enum Formatter {
    Class,
    Date,
    Time,
    DateAndTime,
}

pub(super) fn install(intl: &mut Builder) {
    let construct: NativeFn = |vm, _, args| {
        let format = DateFormat::new(vm, args, Formatter::Class)?;
        new_instance(vm, args, format)
    };
    super::define_class(intl, "DateTimeFormat", construct)
        .method("resolvedOptions", 0, |vm, this, args| Ok(state_of::<DateFormat>(vm, this, args)?.clone().resolved(vm)))
        .method("formatToParts", 1, |vm, this, args| Ok(parts_of_argument(vm, this, args)?.into_array(vm)))
        .getter("format", |vm, this, args| {
            let format: NativeFn = |vm, _, args| Ok(parts_of_argument(vm, args.data(), args)?.into_text(vm));
            bound_method::<DateFormat>(vm, this, args, 1, format)
        });
}

fn parts_of_argument(vm: &mut Vm, instance: Value, args: Args) -> JsResult<Parts> {
    let time = if args.get(0).is_undefined() { crate::date::now() } else { clip(vm.to_number(args.get(0))?) };
    if time.is_nan() {
        return Err(vm.range_error("Invalid time value"));
    }
    Ok(state_of::<DateFormat>(vm, instance, args)?.parts(time))
}

/// `time` is valid.
pub fn format_date(vm: &mut Vm, time: f64, args: Args, formatter: Formatter) -> JsResult {
    Ok(DateFormat::new(vm, args, formatter)?.parts(time).into_text(vm))
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Fields {
    weekday: Width,
    era: Width,
    year: Width,
    month: Width,
    day: Width,
    hour: Width,
    minute: Width,
    second: Width,
    fraction: Option<i32>,
    zone: Width,
}

impl Fields {
    fn read(vm: &mut Vm, options: Options) -> JsResult<Fields> {
        let (names, numbers) = ("narrow short long", "numeric 2-digit");
        options.word(vm, "dayPeriod", "", names)?;
        Ok(Fields {
            weekday: options.word(vm, "weekday", names, "")?,
            era: options.word(vm, "era", names, "")?,
            year: options.word(vm, "year", numbers, "")?,
            month: options.word(vm, "month", "numeric 2-digit narrow short long", "")?,
            day: options.word(vm, "day", numbers, "")?,
            hour: options.word(vm, "hour", numbers, "")?,
            minute: options.word(vm, "minute", numbers, "")?,
            second: options.word(vm, "second", numbers, "")?,
            fraction: options.count(vm, "fractionalSecondDigits", 1, 3)?,
            zone: options.word(vm, "timeZoneName", "short long shortOffset longOffset", "shortGeneric longGeneric")?,
        })
    }

    fn of_styles(date: Width, time: Width) -> Fields {
        Fields {
            weekday: (date == Some("full")).then_some("long"),
            year: date.and(if date == Some("short") { TWO_DIGITS } else { NUMERIC }),
            month: date.map(|style| match style {
                "short" => "numeric",
                "medium" => "short",
                _ => "long",
            }),
            day: date.and(NUMERIC),
            hour: time.and(NUMERIC),
            minute: time.and(NUMERIC),
            second: time.filter(|&style| style != "short").and(NUMERIC),
            zone: (time == Some("full")).then_some("long").or((time == Some("long")).then_some("short")),
            ..Fields::default()
        }
    }

    fn add_defaults(&mut self, formatter: Formatter) {
        let has_date = self.weekday.or(self.year).or(self.month).or(self.day).is_some();
        let has_time = self.hour.or(self.minute).or(self.second).is_some() || self.fraction.is_some();
        if (!has_date || formatter == Formatter::Time) && (!has_time || formatter == Formatter::Date) {
            if formatter != Formatter::Time {
                [self.year, self.month, self.day] = [NUMERIC; 3];
            }
            if matches!(formatter, Formatter::Time | Formatter::DateAndTime) {
                [self.hour, self.minute, self.second] = [NUMERIC; 3];
            }
        }
    }

    /// Whether a field is left out that another one needs to make sense.
    fn has_gap(&self) -> bool {
        let [weekday, era, year, month, day, hour, minute, second] =
            [self.weekday, self.era, self.year, self.month, self.day, self.hour, self.minute, self.second]
                .map(|width| width.is_some());
        let needs = [
            (year && day, month),
            (weekday && (year || month), day),
            (era, year),
            (hour && second, minute),
            (self.fraction.is_some(), minute && second),
        ];
        needs.contains(&(true, false))
    }
}

#[derive(Clone)]
struct DateFormat {
    locale: &'static str,
    zone: TimeZone,
    cycle: &'static str,
    fields: Fields,
    /// Of the date and of the time.
    styles: [Width; 2],
}

impl External for DateFormat {}

impl DateFormat {
    /// <https://tc39.es/ecma402/#sec-createdatetimeformat>
    fn new(vm: &mut Vm, args: Args, formatter: Formatter) -> JsResult<DateFormat> {
        let owner = match formatter {
            Formatter::Class => "Intl.DateTimeFormat",
            Formatter::Date => "Date.prototype.toLocaleDateString",
            Formatter::Time => "Date.prototype.toLocaleTimeString",
            Formatter::DateAndTime => "Date.prototype.toLocaleString",
        };
        let (options, locale) = Options::in_english(vm, args, owner)?;
        options.word(vm, "calendar", "gregory", "*")?;
        let by_flag = options.flag(vm, "hour12")?.map(|is_twelve| if is_twelve { "h12" } else { "h23" });
        let cycle = by_flag.or(options.word(vm, "hourCycle", "h11 h12 h23 h24", "")?).unwrap_or("h12");
        let zone = match options.text(vm, "timeZone")? {
            None => zone::local_zone(vm).clone(),
            Some(name) => {
                zone::named(&name).ok_or_else(|| vm.range_error(&format!("Invalid time zone specified: {name}")))?
            }
        };
        let (mut fields, known) = (Fields::read(vm, options)?, "full long medium short");
        let styles = [options.word(vm, "dateStyle", known, "")?, options.word(vm, "timeStyle", known, "")?];
        match (styles, formatter) {
            ([None, None], _) => fields.add_defaults(formatter),
            _ if fields != Fields::default() => return Err(vm.type_error("Invalid option : option")),
            ([_, Some(_)], Formatter::Date) => return Err(vm.type_error("Invalid option : timeStyle")),
            ([Some(_), _], Formatter::Time) => return Err(vm.type_error("Invalid option : dateStyle")),
            ([date, time], _) => fields = Fields::of_styles(date, time),
        }
        if fields.has_gap() {
            return Err(missing(vm, Intrinsic::RangeErrorPrototype, "formatting for this choice of date fields"));
        }
        // A field that is shown alone has one digit, if that is enough.
        let count = [fields.hour, fields.minute, fields.second].iter().flatten().count();
        let padded = |width: Width| width.and(if count > 1 { TWO_DIGITS } else { NUMERIC });
        (fields.minute, fields.second) = (padded(fields.minute), padded(fields.second));
        let mut format = DateFormat { locale, zone, cycle, fields, styles };
        if !format.has_half_days() {
            format.fields.hour = fields.hour.and(TWO_DIGITS);
        }
        Ok(format)
    }

    fn has_half_days(&self) -> bool {
        matches!(self.cycle, "h11" | "h12")
    }

    fn parts(&self, time: f64) -> Parts {
        let (shown, values) = (&self.fields, split(time + zone::offset_in(&self.zone, time)));
        let (mut date, mut clock) = (self.date_parts(values), self.clock_parts(values));
        clock.join(" ", "timeZoneName", shown.zone.map(|width| self.zone_name(time, width)));
        let follows_weekday = (shown.minute.is_some() || self.has_half_days()) && shown.zone.is_none();
        let separator = match (shown.month, shown.day) {
            (Some("long"), _) => " at ",
            (None, None) if shown.weekday.and(shown.hour).is_some() && follows_weekday => " ",
            _ => ", ",
        };
        date.append(separator, clock);
        date
    }

    fn date_parts(&self, [year, month, day, .., weekday]: [i64; 8]) -> Parts {
        let (shown, mut parts, mut date) = (&self.fields, Parts::default(), Parts::default());
        let weekday = shown.weekday.map(|width| field_text(WEEKDAYS, weekday, width));
        let (day, year_of_era) = (number_text(day, shown.day), if year > 0 { year } else { 1 - year });
        if shown.month.is_none() && day.is_some() {
            parts.join("", "day", day);
            parts.join(" ", "weekday", weekday);
            return parts;
        }
        let separators = match shown.month {
            NUMERIC | TWO_DIGITS => ["/", "/"],
            _ => [" ", if day.is_some() { ", " } else { " " }],
        };
        date.join("", "month", shown.month.map(|width| field_text(MONTHS, month, width)));
        date.join(separators[0], "day", day);
        date.join(separators[1], "year", number_text(year_of_era, shown.year));
        let eras = if year > 0 { ["A", "AD", "Anno Domini"] } else { ["B", "BC", "Before Christ"] };
        let era = shown.era.map(|width| eras[["narrow", "short"].iter().position(|&it| it == width).unwrap_or(2)]);
        date.join(" ", "era", era.map(String::from));
        parts.join("", "weekday", weekday);
        parts.append(", ", date);
        parts
    }

    fn clock_parts(&self, [.., hour, minute, second, ms, _]: [i64; 8]) -> Parts {
        let (shown, mut parts) = (&self.fields, Parts::default());
        let hour_in_cycle = match self.cycle {
            "h11" => hour % 12,
            "h12" => (hour + 11) % 12 + 1,
            "h23" => hour,
            _ => (hour + 23) % 24 + 1,
        };
        parts.join("", "hour", number_text(hour_in_cycle, shown.hour));
        parts.join(":", "minute", number_text(minute, shown.minute));
        parts.join(":", "second", number_text(second, shown.second));
        parts.join(".", "fractionalSecond", shown.fraction.map(|count| format!("{ms:03}")[..count as usize].into()));
        let half = shown.hour.filter(|_| self.has_half_days()).map(|_| if hour < 12 { "AM" } else { "PM" });
        parts.join(" ", "dayPeriod", half.map(String::from));
        parts
    }

    fn zone_name(&self, time: f64, width: &str) -> String {
        let name = match width {
            "short" => zone::short_name(&self.zone, time),
            "long" => zone::long_name(&self.zone, time),
            _ => None,
        };
        let offset = || zone::offset_text(zone::offset_in(&self.zone, time), width.starts_with("long"));
        name.map_or_else(|| format!("GMT{}", offset()), String::from)
    }

    fn resolved(self, vm: &mut Vm) -> Value {
        let (object, zone) = (vm.new_object(), zone::identifier(&self.zone));
        let put = |vm: &mut Vm, names: &str, values: &[Option<&str>]| {
            for (name, value) in names.split(' ').zip(values) {
                value.inspect(|value| put_text(vm, object, name, value));
            }
        };
        put(vm, "locale calendar numberingSystem timeZone", &[self.locale, "gregory", "latn", &zone].map(Some));
        if self.fields.hour.is_some() {
            put_text(vm, object, "hourCycle", self.cycle);
            vm.on(object).property("hour12", self.has_half_days(), Attributes::DATA);
        }
        let Fields { weekday, era, year, month, day, hour, minute, second, fraction, zone } =
            if self.styles == [None; 2] { self.fields } else { Fields::default() };
        put(vm, "weekday era year month day", &[weekday, era, year, month, day]);
        put(vm, "hour minute second", &[hour, minute, second]);
        if let Some(count) = fraction {
            vm.on(object).property("fractionalSecondDigits", count, Attributes::DATA);
        }
        put(vm, "timeZoneName dateStyle timeStyle", &[zone, self.styles[0], self.styles[1]]);
        object.into()
    }
}

fn number_text(number: i64, width: Width) -> Option<String> {
    width.map(|_| if width == TWO_DIGITS { format!("{:02}", number % 100) } else { number.to_string() })
}

/// A month or a weekday, counted from zero.
fn field_text(names: &str, index: i64, width: &'static str) -> String {
    let name = names.split(' ').nth(index as usize).unwrap_or_default();
    match width {
        "long" => name.into(),
        "short" => name[..3].into(),
        "narrow" => name[..1].into(),
        _ => number_text(index + 1, Some(width)).unwrap_or_default(),
    }
}
