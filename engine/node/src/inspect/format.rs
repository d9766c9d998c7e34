//! `util.format`, which is also what the console prints.

use thermos_vm::StringBuilder;

use super::{Options, object, show, text};
use crate::support::*;

/// Whether the object's `toString` or `Symbol.toPrimitive` is not one of the language's.
fn has_own_text(vm: &mut Vm, mut object: Object) -> JsResult<bool> {
    while let Some(target) = object.kind().is_proxy().then(|| object.field(4).as_object()).flatten() {
        object = target;
    }
    let mut link = Some(object).filter(|object| !object.kind().is_proxy());
    while let Some(holder) = link {
        let is_method = |vm: &mut Vm, name| vm.named_slot(holder, name).is_some_and(|slot| slot.value().is_callable());
        if is_method(vm, names::TO_STRING) || is_method(vm, names::TO_PRIMITIVE) {
            let class = vm.named_slot(holder, names::CONSTRUCTOR).map(|slot| slot.value());
            return Ok(holder == object || !class.is_some_and(|class| object::is_built_in(vm, class)));
        }
        link = holder.prototype(&vm.heap);
    }
    Ok(false)
}

fn as_json(vm: &mut Vm, value: Value) -> JsResult {
    let json = vm.intrinsic(Intrinsic::Json);
    vm.send(json, "stringify", &[value]).or_else(|pending| {
        let error = vm.catch(pending);
        match vm.describe(error).starts_with("TypeError: Converting circular") {
            true => Ok(vm.string("[Circular]")),
            false => Err(vm.throw(error)),
        }
    })
}

fn as_number(vm: &mut Vm, letter: u8, value: Value) -> JsResult {
    let parser = match letter {
        _ if value.as_symbol().is_some() => return Ok(Value::NAN),
        b'd' | b'i' if value.as_bigint().is_some() => return Ok(value),
        b'd' => return vm.to_number(value).map(Value::from),
        b'i' => vm.intrinsic(Intrinsic::ParseInt),
        _ => vm.intrinsic(Intrinsic::ParseFloat),
    };
    vm.call(parser, Value::UNDEFINED, &[value])
}

/// Adds what `%` and the letter make of a value.
fn convert(vm: &mut Vm, letter: u8, value: Value, options: Options, line: &mut StringBuilder) -> JsResult<()> {
    let mut verbatim = |vm: &mut Vm, value| vm.to_string(value).map(|string| line.push_text(vm.text(string)));
    let shown = match (letter, value.as_object()) {
        (b's', _) if as_f64(value).is_some() => text::number(vm, value, options.has_separators)?,
        (b's', _) if value.as_symbol().is_some() => vm.describe(value),
        (b's', Some(object)) if !value.is_callable() && !has_own_text(vm, object)? => {
            show(vm, value, Options { depth: 0.0, has_colors: false, compact: Some(3), ..options })?
        }
        (b's', _) => return verbatim(vm, value),
        (b'j', _) => return as_json(vm, value).and_then(|json| verbatim(vm, json)),
        (b'o', _) => show(vm, value, Options { shows_hidden: true, shows_proxies: true, depth: 4.0, ..options })?,
        (b'O', _) => show(vm, value, options)?,
        (b'c', _) => return Ok(()),
        _ => as_number(vm, letter, value).and_then(|number| text::number(vm, number, options.has_separators))?,
    };
    line.push_str(&shown);
    Ok(())
}

/// `options` is asked for only if a value needs them.
pub(crate) fn format(
    vm: &mut Vm,
    values: &[Value],
    mut options: impl FnMut(&mut Vm) -> JsResult<Options>,
) -> JsResult<StringBuilder> {
    let (mut line, mut used, mut known) = (StringBuilder::with_capacity(64), 0, None);
    let mut options = |vm: &mut Vm| known.map_or_else(|| options(vm).inspect(|&found| known = Some(found)), Ok);
    if let [first, _, ..] = values
        && let Some(template) = first.as_string().map(|template| vm.text(template))
    {
        let (mut copied, mut at) = (0, 0);
        used = 1;
        while at + 1 < template.len() {
            let letter = template.at(at + 1).min(255) as u8;
            let is_filled = || used < values.len() && b"sdifjoOc".contains(&letter);
            if template.at(at) != u16::from(b'%') || letter != b'%' && !is_filled() {
                at += 1;
                continue;
            }
            line.push_text(template.slice(copied..at));
            match values.get(used).and_then(|value| value.as_string()) {
                _ if letter == b'%' => line.push(letter.into()),
                Some(string) if letter == b's' => line.push_text(vm.text(string)),
                _ => options(vm).and_then(|options| convert(vm, letter, values[used], options, &mut line))?,
            }
            used += if letter == b'%' { 0 } else { 1 };
            (at, copied) = (at + 2, at + 2);
        }
        line.push_text(template.slice(copied..template.len()));
    }
    for (index, &value) in values.iter().enumerate().skip(used) {
        if index > 0 {
            line.push(b' '.into());
        }
        match value.as_string() {
            Some(string) => line.push_text(vm.text(string)),
            None => line.push_str(&options(vm).and_then(|options| show(vm, value, options))?),
        }
    }
    Ok(line)
}
