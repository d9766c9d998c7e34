//! `process`.

use thermos_vm::{Args, Attributes, JsResult, Value, Vm};

use crate::Ending;
use crate::host::{self, Host};

fn exit(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let code = vm.to_int32(args.get(0))?;
    host::exit(vm, Ending::Exit(code))
}

pub(crate) fn make(vm: &mut Vm, _: Value, _: Args) -> JsResult {
    let (process, argv, env) = (vm.new_object(), vm.new_array(&[]), vm.new_object());
    for argument in vm.state::<Host>().argv.clone() {
        let argument = vm.new_string(&argument);
        vm.push_element(argv, argument.into());
    }
    vm.on(process)
        .property("argv", argv, Attributes::DATA)
        .property("env", env, Attributes::DATA)
        .method("exit", 1, exit);
    Ok(process.into())
}
