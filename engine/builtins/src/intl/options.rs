//! The `locales` and `options` arguments.

use icu_locale_core::Locale;

use super::missing;
use crate::support::*;

/// The first of the requested locales, if there is one.
pub fn requested_locale(vm: &mut Vm, mut locales: Value) -> JsResult<Option<Locale>> {
    if !locales.is_string() && !locales.is_undefined() {
        let list = vm.to_object(locales)?;
        locales = vm.get_index(list, 0)?;
    }
    if locales.is_undefined() {
        return Ok(None);
    }
    let tag = vm.to_rust_string(locales)?;
    // A language of five to eight letters, such as "default", is well formed but unknown.
    if (5..=8).contains(&tag.len()) && tag.bytes().all(|byte| byte.is_ascii_alphabetic()) {
        return Ok(None);
    }
    Locale::try_from_str(&tag).map(Some).map_err(|_| vm.range_error(&format!("Invalid language tag: {tag}")))
}

pub(super) fn is_american(locale: &Locale) -> bool {
    locale.normalizing_eq("en") || locale.normalizing_eq("en-US")
}

#[derive(Clone, Copy)]
pub(super) struct Options {
    object: Option<Object>,
    /// The class or method that errors name.
    owner: &'static str,
}

impl Options {
    pub fn new(vm: &mut Vm, options: Value, owner: &'static str) -> JsResult<Options> {
        Ok(Options { object: if options.is_undefined() { None } else { Some(vm.to_object(options)?) }, owner })
    }

    /// The options of a format, and the name of its locale, which must be American English.
    pub fn in_english(vm: &mut Vm, args: Args, owner: &'static str) -> JsResult<(Options, &'static str)> {
        let locale = match requested_locale(vm, args.get(0))? {
            Some(other) if !is_american(&other) => {
                return Err(missing(vm, Intrinsic::RangeErrorPrototype, &format!("formatting for the locale {other}")));
            }
            Some(locale) if locale.id.region.is_none() => "en",
            _ => "en-US",
        };
        let options = Options::new(vm, args.get(1), owner)?;
        options.word(vm, "numberingSystem", "latn", "*")?;
        Ok((options, locale))
    }

    pub fn get(self, vm: &mut Vm, name: &str) -> JsResult<Option<Value>> {
        let Some(object) = self.object else { return Ok(None) };
        Ok(Some(get_by_name(vm, object, name)?).filter(|value| !value.is_undefined()))
    }

    pub fn text(self, vm: &mut Vm, name: &str) -> JsResult<Option<String>> {
        self.get(vm, name)?.map(|value| vm.to_rust_string(value)).transpose()
    }

    pub fn flag(self, vm: &mut Vm, name: &str) -> JsResult<Option<bool>> {
        Ok(self.get(vm, name)?.map(Value::is_truthy))
    }

    pub fn count(self, vm: &mut Vm, name: &str, least: u8, most: u8) -> JsResult<Option<i32>> {
        match self.get(vm, name)?.map(|value| vm.to_number(value)).transpose()? {
            Some(count) if !(least.into()..=most.into()).contains(&count) => Err(out_of_range(vm, name)),
            count => Ok(count.map(|count| count as i32)),
        }
    }

    /// The meaning of an option that is one of a few strings.
    pub fn meaning<T: Copy>(self, vm: &mut Vm, name: &str, choices: &[(&str, T)]) -> JsResult<Option<T>> {
        let Some(value) = self.text(vm, name)? else { return Ok(None) };
        let chosen = choices.iter().find(|choice| choice.0 == value);
        chosen.map(|choice| Some(choice.1)).ok_or_else(|| self.no_choice(vm, name, &value))
    }

    /// One of the `known` words. Those in `unbuilt` are valid too, and `*` there stands for any.
    pub fn word(self, vm: &mut Vm, name: &str, known: &'static str, unbuilt: &str) -> JsResult<Option<&'static str>> {
        let Some(value) = self.text(vm, name)? else { return Ok(None) };
        match known.split_whitespace().find(|&word| word == value) {
            None if unbuilt.split_whitespace().any(|word| word == value || word == "*") => {
                Err(missing(vm, Intrinsic::RangeErrorPrototype, &format!("the formatting option {name}: {value}")))
            }
            None => Err(self.no_choice(vm, name, &value)),
            word => Ok(word),
        }
    }

    fn no_choice(self, vm: &mut Vm, name: &str, value: &str) -> Throw {
        vm.range_error(&format!("Value {value} out of range for {} options property {name}", self.owner))
    }
}

pub(super) fn out_of_range(vm: &mut Vm, name: &str) -> Throw {
    vm.range_error(&format!("{name} value is out of range."))
}
