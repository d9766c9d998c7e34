//! `Boolean`.
//!
//! <https://tc39.es/ecma262/#sec-boolean-objects>

use crate::support::*;

pub fn build(vm: &mut Vm) {
    define_wrapper_prototype(vm, Intrinsic::BooleanPrototype, Kind::BooleanObject, Value::FALSE);
    let (_, prototype) = vm.define_class(Intrinsic::Boolean, None, "Boolean", 1, |vm, _, args| {
        wrap_if_new(vm, args, args.get(0).is_truthy().into(), Kind::BooleanObject, Intrinsic::BooleanPrototype)
    });
    vm.on(prototype)
        .method(names::TO_STRING, 0, |vm, this, args| {
            let flag = value_of(vm, this, args)?;
            vm.to_string(flag).map(Value::from)
        })
        .method(names::VALUE_OF, 0, value_of);
}

fn value_of(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let flag = Some(unwrap_primitive(this, Kind::BooleanObject)).filter(|value| value.is_bool());
    flag.ok_or_else(|| type_error_in(vm, "Boolean.prototype.{} requires that 'this' be a Boolean", args))
}
