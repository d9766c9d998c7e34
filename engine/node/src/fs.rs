//! `node:fs`.

use thermos_vm::{Args, Intrinsic, JsResult, Value, Vm};

fn read_file_sync(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let path = vm.to_rust_string(args.get(0))?;
    match std::fs::read(&path) {
        Ok(bytes) => Ok(vm.new_string(&String::from_utf8_lossy(&bytes)).into()),
        Err(error) => Err(vm.throw_error(Intrinsic::ErrorPrototype, &format!("{error}, open '{path}'"))),
    }
}

pub(crate) fn make(vm: &mut Vm) -> Value {
    let fs = vm.new_object();
    vm.on(fs).method("readFileSync", 2, read_file_sync);
    fs.into()
}
