//! The methods that need Unicode data: case and normalization. The default locale is `en-US`.

use std::borrow::Cow;

use icu_casemap::CaseMapper;
use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};
use smallvec::SmallVec;
use thermos_vm::{Args, JsResult, StringBuilder, Text, Value, Vm};

use super::this_string;
use crate::intl::requested_locale;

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
        text => match convert_units::<UPPER>(text) {
            Some(units) => Ok(vm.string_from(Text::Utf16(&units)).into()),
            None => convert_stretches(vm, text, if UPPER { str::to_uppercase } else { str::to_lowercase }),
        },
    }
}

/// `None` unless each unit becomes one unit, whatever is around it.
fn convert_units<const UPPER: bool>(text: Text) -> Option<SmallVec<[u16; 64]>> {
    fn sole(mut characters: impl ExactSizeIterator<Item = char>) -> Option<u16> {
        u16::try_from((characters.len() == 1).then(|| characters.next())??).ok()
    }
    let mut units = SmallVec::from_elem(0, text.len());
    for (converted, unit) in units.iter_mut().zip(text.units()) {
        *converted = match char::from_u32(unit.into())? {
            ascii @ ..='\x7f' => (if UPPER { ascii.to_ascii_uppercase() } else { ascii.to_ascii_lowercase() }) as u16,
            'À'..='Ö' | 'Ø'..='Þ' => {
                if UPPER {
                    unit
                } else {
                    unit + 32
                }
            }
            'à'..='ö' | 'ø'..='þ' => {
                if UPPER {
                    unit - 32
                } else {
                    unit
                }
            }
            other if UPPER => sole(other.to_uppercase())?,
            'Σ' => return None,
            other => sole(other.to_lowercase())?,
        };
    }
    Some(units)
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
    let form = if args.get(0).is_undefined() { None } else { Some(vm.to_string(args.get(0))?) };
    let form = form.map_or(Text::Latin1(b"NFC"), |form| vm.text(form));
    let normalize: fn(&[u16]) -> Cow<[u16]> =
        match ["NFC", "NFKC", "NFD", "NFKD"].map(|name| form == name.as_bytes().into()) {
            [true, ..] => |units| ComposingNormalizerBorrowed::new_nfc().normalize_utf16(units),
            [_, true, ..] => |units| ComposingNormalizerBorrowed::new_nfkc().normalize_utf16(units),
            [.., true, _] => |units| DecomposingNormalizerBorrowed::new_nfd().normalize_utf16(units),
            [.., true] => |units| DecomposingNormalizerBorrowed::new_nfkd().normalize_utf16(units),
            _ => return Err(vm.range_error("The normalization form should be one of NFC, NFD, NFKC, NFKD.")),
        };
    match vm.text(string) {
        Text::Latin1(bytes) if bytes.is_ascii() => Ok(string.into()),
        text if has_lone_surrogate(text) => convert_stretches(vm, text, |stretch| {
            String::from_utf16_lossy(&normalize(&stretch.encode_utf16().collect::<Vec<_>>()))
        }),
        text => match normalize(&text.units().collect::<SmallVec<[u16; 64]>>()) {
            Cow::Borrowed(_) => Ok(string.into()),
            Cow::Owned(units) => {
                vm.check_string_length(units.len()).map(|()| vm.string_from(Text::Utf16(&units)).into())
            }
        },
    }
}

fn has_lone_surrogate(text: Text) -> bool {
    let Text::Utf16(units) = text else { return false };
    // With no early exit, this first pass runs in vectors.
    let has_surrogate = units.iter().fold(false, |any, unit| any | (unit & 0xf800 == 0xd800));
    has_surrogate && char::decode_utf16(units.iter().copied()).any(|character| character.is_err())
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

pub(super) fn locale_compare(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let string = this_string(vm, this, args)?;
    crate::intl::locale_compare(vm, string, args)
}
