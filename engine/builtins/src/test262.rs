//! `print` and `$262`, which the conformance suite expects of a host.

use std::io::Write;

use thermos_vm::{Args, Attributes, Buffer, Collection, Goal, JsResult, Object, Origin, Value, Vm};

/// Defines both in the current realm, and gives `$262`.
pub fn install(vm: &mut Vm) -> Object {
    let (host, global) = (vm.new_object(), vm.global());
    vm.on(host)
        .property("global", global, Attributes::METHOD)
        .method("createRealm", 0, create_realm)
        .method("detachArrayBuffer", 1, detach)
        .method("evalScript", 1, eval_script)
        .method("gc", 0, collect);
    vm.on(global).method("print", 1, print).property("$262", host, Attributes::METHOD);
    host
}

fn print(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let text = vm.to_rust_string(args.get(0))?;
    writeln!(std::io::stdout(), "{text}").map_err(|error| vm.type_error(&format!("Cannot print: {error}")))?;
    Ok(Value::UNDEFINED)
}

fn create_realm(vm: &mut Vm, _: Value, _: Args) -> JsResult {
    let realm = vm.new_realm();
    Ok(vm.in_realm(realm, install).into())
}

fn detach(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let buffer = Buffer::from_value(args.get(0)).filter(|buffer| !buffer.is_shared());
    buffer.ok_or_else(|| vm.type_error_about(args.get(0), "is not an ArrayBuffer"))?.detach(vm);
    Ok(Value::UNDEFINED)
}

fn eval_script(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let text = vm.to_rust_string(args.get(0))?;
    let source = vm.load_source("<script>", Origin::Generated(None), text, Goal::Script)?;
    let script = vm.top_level(&source, Value::UNDEFINED);
    vm.call(script, vm.global().into(), &[])
}

fn collect(vm: &mut Vm, _: Value, _: Args) -> JsResult {
    vm.collect_garbage(Collection::Full);
    Ok(Value::UNDEFINED)
}
