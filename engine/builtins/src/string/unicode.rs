//! The methods that need Unicode data: case, normalization and collation. The default locale is `en-US`.

use icu_casemap::CaseMapper;
use icu_collator::options::{AlternateHandling, CaseLevel, CollatorOptions, Strength};
use icu_collator::preferences::{CollationCaseFirst, CollationNumericOrdering};
use icu_collator::{CollatorBorrowed, CollatorPreferences};
use icu_locale_core::Locale;
use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};
use smallvec::SmallVec;
use thermos_vm::{Args, JsResult, Kind, Object, StringBuilder, Text, Value, Vm};

use super::this_string;
use crate::support::get_by_name;

/// Applies `convert` to each stretch between lone surrogates, which stay as they are.
fn convert_stretches(vm: &mut Vm, text: Text, convert: impl Fn(&str) -> String) -> JsResult {
    let (mut out, mut stretch) = (StringBuilder::with_capacity(text.len()), String::with_capacity(text.len()));
    for character in char::decode_utf16(text.units()) {
        match character {
            Ok(character) => stretch.push(character),
            Err(lone) => {
                out.push_str(&convert(&std::mem::take(&mut stretch)));
                out.push(lone.unpaired_surrogate());
            }
        }
    }
    out.push_str(&convert(&stretch));
    Ok(out.finish(vm)?.into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.tolowercase>
pub(super) fn convert_case<const UPPER: bool>(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let string = this_string(vm, this, args)?;
    match vm.text(string) {
        Text::Latin1(bytes) if bytes.is_ascii() => {
            if !bytes.iter().any(if UPPER { u8::is_ascii_lowercase } else { u8::is_ascii_uppercase }) {
                return Ok(string.into());
            }
            let mut converted = SmallVec::<[u8; 128]>::from_slice(bytes);
            if UPPER {
                converted.make_ascii_uppercase()
            } else {
                converted.make_ascii_lowercase()
            }
            Ok(vm.string_from(Text::Latin1(&converted)).into())
        }
        text => convert_stretches(vm, text, if UPPER { str::to_uppercase } else { str::to_lowercase }),
    }
}

/// <https://tc39.es/ecma402/#sec-transform-case>
pub(super) fn convert_locale_case<const UPPER: bool>(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let string = this_string(vm, this, args)?;
    let Some(locale) = requested_locale(vm, args.get(0))? else {
        return convert_case::<UPPER>(vm, string.into(), args);
    };
    let (text, mapper) = (vm.text(string), CaseMapper::new());
    convert_stretches(vm, text, |text| {
        if UPPER { mapper.uppercase_to_string(text, &locale.id) } else { mapper.lowercase_to_string(text, &locale.id) }
            .into()
    })
}

/// <https://tc39.es/ecma262/#sec-string.prototype.normalize>
pub(super) fn normalize(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let string = this_string(vm, this, args)?;
    let form = if args.get(0).is_undefined() { "NFC".into() } else { vm.to_rust_string(args.get(0))? };
    let normalize: fn(&str) -> String = match form.as_str() {
        "NFC" => |text| ComposingNormalizerBorrowed::new_nfc().normalize(text).into(),
        "NFKC" => |text| ComposingNormalizerBorrowed::new_nfkc().normalize(text).into(),
        "NFD" => |text| DecomposingNormalizerBorrowed::new_nfd().normalize(text).into(),
        "NFKD" => |text| DecomposingNormalizerBorrowed::new_nfkd().normalize(text).into(),
        _ => return Err(vm.range_error("The normalization form should be one of NFC, NFD, NFKC, NFKD.")),
    };
    match vm.text(string) {
        Text::Latin1(bytes) if bytes.is_ascii() => Ok(string.into()),
        text => convert_stretches(vm, text, normalize),
    }
}

fn has_lone_surrogate(text: Text) -> bool {
    matches!(text, Text::Utf16(_)) && char::decode_utf16(text.units()).any(|character| character.is_err())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.iswellformed>
pub(super) fn is_well_formed(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let string = this_string(vm, this, args)?;
    Ok((!has_lone_surrogate(vm.text(string))).into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.towellformed>
pub(super) fn to_well_formed(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let string = this_string(vm, this, args)?;
    let text = vm.text(string);
    Ok(if has_lone_surrogate(text) { vm.new_string(&text.to_string()) } else { string }.into())
}

/// <https://tc39.es/ecma402/#sup-String.prototype.localeCompare>
pub(super) fn locale_compare(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (a, b) = (this_string(vm, this, args)?, vm.to_string(args.get(0))?);
    let configured;
    let collator = if args.get(1).is_undefined() && args.get(2).is_undefined() {
        if let (Text::Latin1(a), Text::Latin1(b)) = (vm.text(a), vm.text(b))
            && let Some(order) = super::ascii_order::compare(a, b)
        {
            return Ok(Value::int(order as i32));
        }
        &const { CollatorBorrowed::new_root(CollatorOptions::default()) }
    } else {
        configured = configure(vm, args.get(1), args.get(2))?;
        &configured
    };
    let order = match (vm.text(a), vm.text(b)) {
        (Text::Latin1(a), Text::Latin1(b)) => collator.compare_latin1(a, b),
        (Text::Latin1(a), Text::Utf16(b)) => collator.compare_latin1_utf16(a, b),
        (Text::Utf16(a), Text::Latin1(b)) => collator.compare_latin1_utf16(b, a).reverse(),
        (Text::Utf16(a), Text::Utf16(b)) => collator.compare_utf16(a, b),
    };
    Ok(Value::int(order as i32))
}

/// The first of the requested locales, if there is one.
fn requested_locale(vm: &mut Vm, mut locales: Value) -> JsResult<Option<Locale>> {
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

/// The meaning of an option that is one of a few strings.
fn choice<T: Copy>(vm: &mut Vm, options: Object, name: &str, choices: &[(&str, T)]) -> JsResult<Option<T>> {
    let value = get_by_name(vm, options, name)?;
    if value.is_undefined() {
        return Ok(None);
    }
    let value = vm.to_rust_string(value)?;
    match choices.iter().find(|choice| choice.0 == value) {
        Some(choice) => Ok(Some(choice.1)),
        None => Err(vm.range_error(&format!("Value {value} out of range for Intl.Collator options property {name}"))),
    }
}

/// <https://tc39.es/ecma402/#sec-intl.collator>
fn configure(vm: &mut Vm, locales: Value, options: Value) -> JsResult<CollatorBorrowed<'static>> {
    let mut preferences = requested_locale(vm, locales)?.map(CollatorPreferences::from).unwrap_or_default();
    let mut settings = CollatorOptions::default();
    let options = if options.is_undefined() { vm.new_object_of(Kind::Object, None) } else { vm.to_object(options)? };
    let numeric = get_by_name(vm, options, "numeric")?;
    if !numeric.is_undefined() {
        let ordering =
            if numeric.is_truthy() { CollationNumericOrdering::True } else { CollationNumericOrdering::False };
        preferences.numeric_ordering = Some(ordering);
    }
    let case_orders = [
        ("upper", CollationCaseFirst::Upper),
        ("lower", CollationCaseFirst::Lower),
        ("false", CollationCaseFirst::False),
    ];
    preferences.case_first = choice(vm, options, "caseFirst", &case_orders)?.or(preferences.case_first);
    let sensitivities = [
        ("base", (Strength::Primary, CaseLevel::Off)),
        ("accent", (Strength::Secondary, CaseLevel::Off)),
        ("case", (Strength::Primary, CaseLevel::On)),
        ("variant", (Strength::Tertiary, CaseLevel::Off)),
    ];
    (settings.strength, settings.case_level) = choice(vm, options, "sensitivity", &sensitivities)?.unzip();
    settings.alternate_handling =
        get_by_name(vm, options, "ignorePunctuation")?.is_truthy().then_some(AlternateHandling::Shifted);
    CollatorBorrowed::try_new(preferences, settings).map_err(|error| vm.range_error(&error.to_string()))
}
