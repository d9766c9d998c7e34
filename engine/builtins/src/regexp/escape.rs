//! Writing text so that it can stand in a pattern, and a pattern so that it can stand in a literal.

use thermos_vm::{Args, JsResult, JsString, StringBuilder, Text, Value, Vm};

/// <https://tc39.es/ecma262/#sec-regexp.escape>
pub(super) fn escape(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let Some(string) = args.get(0).as_string() else {
        return Err(vm.type_error("input argument must be a string"));
    };
    let mut out = StringBuilder::with_capacity(string.len());
    for (index, character) in char::decode_utf16(vm.text(string).units()).enumerate() {
        match character {
            Ok(c) if "^$\\.*+?()[]{}|/".contains(c) => out.push_text(Text::Latin1(&[b'\\', c as u8])),
            Ok(c @ '\t'..='\r') => out.push_text(Text::Latin1(&[b'\\', b"tnvfr"[c as usize - 9]])),
            Ok(c) if ",-=<>#&!%:;@~'`\" \u{a0}".contains(c) || index == 0 && c.is_ascii_alphanumeric() => {
                out.push_str(&format!("\\x{:02x}", u32::from(c)));
            }
            Ok(c) if u16::try_from(c).is_ok_and(Text::is_space) => out.push_str(&format!("\\u{:04x}", u32::from(c))),
            Ok(c) => out.push_code_point(c.into()),
            Err(lone) => out.push_str(&format!("\\u{:04x}", lone.unpaired_surrogate())),
        }
    }
    Ok(out.finish(vm)?.into())
}

/// <https://tc39.es/ecma262/#sec-escaperegexppattern>
pub(super) fn escape_pattern(vm: &mut Vm, source: JsString) -> JsResult<JsString> {
    match vm.text(source) {
        Text::Latin1(units) => escape_units(vm, source, units),
        Text::Utf16(units) => escape_units(vm, source, units),
    }
}

fn escape_units<U: Copy + Into<u16>>(vm: &mut Vm, source: JsString, units: &[U]) -> JsResult<JsString> {
    let (text, mut out) = (vm.text(source), StringBuilder::default());
    let (mut copied, mut in_class) = (0, false);
    let matters = |unit: u16| (unit == 0x2f) | (unit == 0x5b) | (unit == 0x5d) | (unit < 0x0e) | (unit | 1 == 0x2029);
    for (index, unit) in units.iter().map(|&unit| unit.into()).enumerate().filter(|&(_, unit)| matters(unit)) {
        let backslashes = units[..index].iter().rev().take_while(|&&unit| unit.into() == 0x5c).count();
        let after_backslash = backslashes % 2 == 1;
        let replacement = match unit {
            0x0a => "n",
            0x0d => "r",
            0x2028 => "u2028",
            0x2029 => "u2029",
            _ if after_backslash => continue,
            0x2f if !in_class => "/",
            _ => {
                in_class = unit == b'['.into() || in_class && unit != b']'.into();
                continue;
            }
        };
        out.push_text(text.slice(copied..index));
        out.push_str(if after_backslash { "" } else { "\\" });
        out.push_str(replacement);
        copied = index + 1;
    }
    if copied == 0 {
        return Ok(source);
    }
    out.push_text(text.slice(copied..text.len()));
    out.finish(vm)
}
