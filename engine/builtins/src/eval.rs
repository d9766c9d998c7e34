//! The global `eval`, as it is called indirectly.

use thermos_vm::{Intrinsic, Vm};

pub fn build(vm: &mut Vm) {
    vm.define_function(Intrinsic::Eval, "eval", 1, |vm, _, args| vm.indirect_eval(args.get(0)));
}
