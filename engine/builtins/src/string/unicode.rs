//! The methods that need Unicode data: case, normalization and collation. Every locale is treated as `en-US`.

use icu_collator::CollatorBorrowed;
use icu_collator::options::{AlternateHandling, CaseLevel, CollatorOptions, Strength};
use icu_collator::preferences::{CollationCaseFirst, CollationNumericOrdering};
use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};
use smallvec::SmallVec;
use thermos_vm::{Args, JsResult, Object, StringBuilder, Text, Value, Vm};

use super::this_string;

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
    let collator = if args.get(2).is_undefined() {
        &const { CollatorBorrowed::new_root(CollatorOptions::default()) }
    } else {
        let options = vm.to_object(args.get(2))?;
        configured = configure(vm, options)?;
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

fn option(vm: &mut Vm, options: Object, name: &str) -> JsResult {
    let name = vm.name(name);
    vm.get(options, name)
}

/// The meaning of an option that is one of a few strings.
fn choice<T: Copy>(vm: &mut Vm, options: Object, name: &str, choices: &[(&str, T)]) -> JsResult<Option<T>> {
    let value = option(vm, options, name)?;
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
fn configure(vm: &mut Vm, options: Object) -> JsResult<CollatorBorrowed<'static>> {
    let (mut preferences, mut settings) = (icu_collator::CollatorPreferences::default(), CollatorOptions::default());
    preferences.numeric_ordering =
        option(vm, options, "numeric")?.is_truthy().then_some(CollationNumericOrdering::True);
    let case_orders = [
        ("upper", CollationCaseFirst::Upper),
        ("lower", CollationCaseFirst::Lower),
        ("false", CollationCaseFirst::False),
    ];
    preferences.case_first = choice(vm, options, "caseFirst", &case_orders)?;
    let sensitivities = [
        ("base", (Strength::Primary, CaseLevel::Off)),
        ("accent", (Strength::Secondary, CaseLevel::Off)),
        ("case", (Strength::Primary, CaseLevel::On)),
        ("variant", (Strength::Tertiary, CaseLevel::Off)),
    ];
    (settings.strength, settings.case_level) = choice(vm, options, "sensitivity", &sensitivities)?.unzip();
    settings.alternate_handling =
        option(vm, options, "ignorePunctuation")?.is_truthy().then_some(AlternateHandling::Shifted);
    CollatorBorrowed::try_new(preferences, settings).map_err(|error| vm.range_error(&error.to_string()))
}
