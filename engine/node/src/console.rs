//! `console`. Primitives are formatted here, and anything else by `js/console/class.js`.

use crate::support::*;
use crate::{builtin, process};

/// The line for arguments that need no inspector, no colours and no format string.
fn plain_line(vm: &mut Vm, values: &[Value], descriptor: i32) -> Option<Vec<u8>> {
    let mut line = Vec::new();
    for (index, &value) in values.iter().enumerate() {
        let is_simple = value.is_nullish() || value.is_bool() || value.is_number() && value != Value::NEGATIVE_ZERO;
        if !(value.is_string() || is_simple && !process::may_have_colors(descriptor)) {
            return None;
        }
        line.extend((index > 0).then_some(b' '));
        let text = vm.to_string(value).ok()?;
        line.extend_from_slice(&crate::encoding::utf8_of(vm.text(text)));
        if index == 0 && values.len() > 1 && line.contains(&b'%') {
            return None;
        }
    }
    line.push(b'\n');
    Some(line)
}

fn print(vm: &mut Vm, args: Args, descriptor: i32) -> JsResult {
    let is_grouped = match builtin::loaded(vm, "console/class") {
        Some(class) => vm.send(class, "isGrouped", &[])?.is_truthy(),
        None => false,
    };
    if !is_grouped
        && process::is_output_untouched(vm, descriptor)
        && let Some(line) = plain_line(vm, &args, descriptor)
    {
        // As in Node, the console ignores a failed write, but a program need not go on for a reader that has left.
        if crate::fs::write_all(descriptor, &line) == Err(rustix::io::Errno::PIPE) && descriptor == 1 {
            process::end_quietly(vm);
        }
        return DONE;
    }
    vm.call_builtin("console/class", if descriptor == 1 { "log" } else { "error" }, &args)
}

pub(crate) fn make(vm: &mut Vm) -> JsResult {
    const OTHERS: &str = "dir time timeEnd timeLog trace assert clear count countReset group groupCollapsed \
        groupEnd table dirxml Console";
    build(vm, |console| {
        for name in ["log", "info", "debug"] {
            console.export(name, 0, |vm, _, args| print(vm, args, 1));
        }
        for name in ["warn", "error"] {
            console.export(name, 0, |vm, _, args| print(vm, args, 2));
        }
        console.borrow("console/class", OTHERS, Attributes::DATA).tag("console");
    })
}
