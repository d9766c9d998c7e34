//! `Intl.Collator`, and the order that `localeCompare` gives.

use std::cmp::Ordering;

use icu_collator::options::{AlternateHandling, CaseLevel, CollatorOptions, Strength};
use icu_collator::preferences::{CollationCaseFirst, CollationNumericOrdering};
use icu_collator::{CollatorBorrowed, CollatorPreferences};
use thermos_vm::External;

use super::options::{Options, is_american, requested_locale};
use super::{bound_method, new_instance, state_of};
use crate::support::*;

/// `None` is the order of American English with no option.
struct Collator(Option<CollatorBorrowed<'static>>);

impl External for Collator {}

pub(super) fn install(intl: &mut Builder) {
    let construct: thermos_vm::NativeFn = |vm, _, args| {
        let collator = Collator::new(vm, args.get(0), args.get(1))?;
        new_instance(vm, args, collator)
    };
    super::define_class(intl, "Collator", construct).getter("compare", |vm, this, args| {
        bound_method::<Collator>(vm, this, args, 2, |vm, _, args| {
            let (a, b) = (vm.to_string(args.get(0))?, vm.to_string(args.get(1))?);
            let (a, b) = (vm.text(a), vm.text(b));
            Ok(Value::int(state_of::<Collator>(vm, args.data(), args)?.compare(a, b) as i32))
        })
    });
}

/// <https://tc39.es/ecma402/#sup-String.prototype.localeCompare>
#[inline]
pub fn locale_compare(vm: &mut Vm, a: JsString, args: Args) -> JsResult {
    let b = vm.to_string(args.get(0))?;
    let (a, b) = (vm.text(a), vm.text(b));
    let order = match (args.get(1), args.get(2)) {
        (Value::UNDEFINED, Value::UNDEFINED) => const { &Collator(None) }.compare(a, b),
        (locales, options) => Collator::new(vm, locales, options)?.compare(a, b),
    };
    Ok(Value::int(order as i32))
}

impl Collator {
    /// <https://tc39.es/ecma402/#sec-intl.collator>
    fn new(vm: &mut Vm, locales: Value, options: Value) -> JsResult<Collator> {
        let locale = requested_locale(vm, locales)?.filter(|locale| !is_american(locale));
        if locale.is_none() && options.is_undefined() {
            return Ok(Collator(None));
        }
        let mut preferences = locale.map(CollatorPreferences::from).unwrap_or_default();
        let (mut settings, options) = (CollatorOptions::default(), Options::new(vm, options, "Intl.Collator")?);
        options.meaning(vm, "usage", &[("sort", ()), ("search", ())])?;
        if let Some(is_numeric) = options.flag(vm, "numeric")? {
            let ordering = if is_numeric { CollationNumericOrdering::True } else { CollationNumericOrdering::False };
            preferences.numeric_ordering = Some(ordering);
        }
        let case_orders = [
            ("upper", CollationCaseFirst::Upper),
            ("lower", CollationCaseFirst::Lower),
            ("false", CollationCaseFirst::False),
        ];
        preferences.case_first = options.meaning(vm, "caseFirst", &case_orders)?.or(preferences.case_first);
        let sensitivities = [
            ("base", (Strength::Primary, CaseLevel::Off)),
            ("accent", (Strength::Secondary, CaseLevel::Off)),
            ("case", (Strength::Primary, CaseLevel::On)),
            ("variant", (Strength::Tertiary, CaseLevel::Off)),
        ];
        (settings.strength, settings.case_level) = options.meaning(vm, "sensitivity", &sensitivities)?.unzip();
        settings.alternate_handling =
            (options.flag(vm, "ignorePunctuation")? == Some(true)).then_some(AlternateHandling::Shifted);
        let collator = CollatorBorrowed::try_new(preferences, settings);
        Ok(Collator(Some(collator.map_err(|error| vm.range_error(&error.to_string()))?)))
    }

    #[inline]
    fn compare(&self, a: Text, b: Text) -> Ordering {
        if let (None, Text::Latin1(a), Text::Latin1(b)) = (&self.0, a, b)
            && let Some(order) = super::ascii_order::compare(a, b)
        {
            return order;
        }
        let collator = self.0.as_ref().unwrap_or(&const { CollatorBorrowed::new_root(CollatorOptions::default()) });
        match (a, b) {
            (Text::Latin1(a), Text::Latin1(b)) => collator.compare_latin1(a, b),
            (Text::Latin1(a), Text::Utf16(b)) => collator.compare_latin1_utf16(a, b),
            (Text::Utf16(a), Text::Latin1(b)) => collator.compare_latin1_utf16(b, a).reverse(),
            (Text::Utf16(a), Text::Utf16(b)) => collator.compare_utf16(a, b),
        }
    }
}
