//! `node:punycode`, which is deprecated, and which many libraries still load.

use idna::punycode;
use thermos_vm::StringBuilder;

use crate::support::*;

fn convert(vm: &mut Vm, args: Args, function: impl Fn(&str) -> Option<String>) -> JsResult {
    let converted = function(&vm.to_rust_string(args.get(0))?).ok_or_else(|| vm.range_error("Invalid input"))?;
    vm.checked_string(&converted)
}

/// Converts each label of a domain, or of the domain in an e-mail address.
fn by_label(address: &str, function: fn(&str) -> Option<String>) -> Option<String> {
    let (user, domain) = address.split_at(address.find('@').map_or(0, |at| at + 1));
    let labels = domain.split(['.', '\u{3002}', '\u{ff0e}', '\u{ff61}']).map(function).collect::<Option<Vec<_>>>()?;
    Some(user.to_owned() + &labels.join("."))
}

fn label_to_ascii(label: &str) -> Option<String> {
    if label.is_ascii() {
        Some(label.into())
    } else {
        punycode::encode_str(label).map(|encoded| format!("xn--{encoded}"))
    }
}

fn label_to_unicode(label: &str) -> Option<String> {
    label.strip_prefix("xn--").map_or(Some(label.into()), |encoded| punycode::decode_to_string(&encoded.to_lowercase()))
}

fn code_points(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let units = vm.to_string(args.get(0)).map(|string| vm.text(string).units())?;
    let points = char::decode_utf16(units).map(|it| it.map_or_else(|lone| lone.unpaired_surrogate().into(), u32::from));
    Ok(vm.new_array(&points.map(Value::from).collect::<Vec<_>>()).into())
}

fn from_code_points(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let mut text = StringBuilder::default();
    for &point in vm.list_from_array_like(args.get(0))?.iter() {
        text.push_code_point(vm.integer_argument(point, "codePoint", 0..=0x10ffff)? as u32);
    }
    text.finish(vm).map(Value::from)
}

pub(crate) fn make(vm: &mut Vm) -> JsResult {
    let ucs2 = build(vm, |ucs2| _ = ucs2.export("decode", 1, code_points).export("encode", 1, from_code_points))?;
    build(vm, |module| {
        module
            .data("ucs2", ucs2)
            .export("decode", 1, |vm, _, args| convert(vm, args, punycode::decode_to_string))
            .export("encode", 1, |vm, _, args| convert(vm, args, punycode::encode_str))
            .export("toASCII", 1, |vm, _, args| convert(vm, args, |text| by_label(text, label_to_ascii)))
            .export("toUnicode", 1, |vm, _, args| convert(vm, args, |text| by_label(text, label_to_unicode)));
    })
}
