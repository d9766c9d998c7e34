//! `console`.

use std::io::Write;

use thermos_vm::{Args, JsResult, Value, Vm};

fn line(vm: &mut Vm, args: Args) -> JsResult<String> {
    let mut words = Vec::new();
    for &value in args.iter() {
        words.push(if value.as_symbol().is_some() { vm.describe(value) } else { vm.to_rust_string(value)? });
    }
    Ok(words.join(" ") + "\n")
}

fn log(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let _ = std::io::stdout().write_all(line(vm, args)?.as_bytes());
    Ok(Value::UNDEFINED)
}

fn error(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let _ = std::io::stderr().write_all(line(vm, args)?.as_bytes());
    Ok(Value::UNDEFINED)
}

pub(crate) fn make(vm: &mut Vm, _: Value, _: Args) -> JsResult {
    let console = vm.new_object();
    vm.on(console).method("log", 0, log).method("info", 0, log).method("error", 0, error).method("warn", 0, error);
    Ok(console.into())
}
