//! The `Promise` constructor and its prototype.
//!
//! <https://tc39.es/ecma262/#sec-promise-objects>

mod combinators;

use thermos_vm::{Args, Capability, Intrinsic, JsResult, Kind, NativeFn, Value, Vm, names};

use combinators::{Combinator, combine};

pub fn build(vm: &mut Vm) {
    let (constructor, prototype) = vm.define_class(Intrinsic::Promise, None, "Promise", 1, construct);
    vm.on(constructor)
        .method("all", 1, |vm, this, args| combine(vm, this, args.get(0), Combinator::All))
        .method("allSettled", 1, |vm, this, args| combine(vm, this, args.get(0), Combinator::AllSettled))
        .method("any", 1, |vm, this, args| combine(vm, this, args.get(0), Combinator::Any))
        .method("resolve", 1, resolve)
        .method("withResolvers", 0, with_resolvers)
        .method("race", 1, |vm, this, args| combine(vm, this, args.get(0), Combinator::Race))
        .method("reject", 1, reject)
        .method("try", 1, try_call)
        .species();
    vm.on(prototype).method("then", 2, then).method("catch", 1, catch).method("finally", 1, finally).tag("Promise");
}

fn construct(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    if args.new_target().is_none() {
        return Err(vm.type_error("Promise constructor cannot be invoked without 'new'"));
    }
    if !args.get(0).is_callable() {
        let message = format!("Promise resolver {} is not a function", vm.describe(args.get(0)));
        return Err(vm.type_error(&message));
    }
    let promise = vm.new_from_constructor(args.new_target(), Kind::Promise, Intrinsic::PromisePrototype)?;
    vm.run_executor(promise, args.get(0), Value::UNDEFINED)?;
    Ok(promise.into())
}

fn resolve(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    if !this.is_object() {
        return Err(vm.type_error("PromiseResolve called on non-object"));
    }
    vm.promise_resolve_as(this, args.get(0))
}

fn settled_with(vm: &mut Vm, constructor: Value, complete: impl FnOnce(&mut Vm) -> JsResult) -> JsResult {
    let capability = vm.new_capability(constructor)?;
    let completion = complete(vm);
    vm.complete_capability(capability, completion)?;
    Ok(capability.promise())
}

fn reject(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    settled_with(vm, this, |vm| Err(vm.throw(args.get(0))))
}

fn try_call(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    settled_with(vm, this, |vm| vm.call(args.get(0), Value::UNDEFINED, args.from(1)))
}

fn with_resolvers(vm: &mut Vm, this: Value, _: Args) -> JsResult {
    let record = vm.new_capability_record(this)?;
    let fields = [vm.name("promise"), names::RESOLVE, vm.name("reject")];
    let shape = vm.literal_shape(&fields);
    Ok(vm.new_literal(shape, record.values()).into())
}

fn species_of(vm: &mut Vm, promise: thermos_vm::Object) -> JsResult {
    match vm.plain_promise(promise.into()) {
        Some(_) => Ok(vm.intrinsic(Intrinsic::Promise).into()),
        None => vm.species_constructor(promise, Intrinsic::Promise),
    }
}

fn then(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let promise = vm.require_kind(this, Kind::Promise, "Promise.prototype.then")?;
    let constructor = species_of(vm, promise)?;
    let capability: Capability = vm.new_capability(constructor)?;
    vm.then(promise, args.get(0), args.get(1), Some(capability));
    Ok(capability.promise())
}

fn catch(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    vm.invoke(this, names::THEN, &[Value::UNDEFINED, args.get(0)])
}

fn finally(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    /// Runs the callback, waits for its result, and then goes on with `pass`.
    fn run(vm: &mut Vm, args: Args, pass: NativeFn) -> JsResult {
        let result = vm.call(args.record().get(0), Value::UNDEFINED, &[])?;
        let promise = vm.promise_resolve_as(args.record().get(1), result)?;
        let pass = vm.new_native_with(names::EMPTY, 0, pass, args.get(0));
        vm.invoke(promise, names::THEN, &[pass.into()])
    }
    let promise = this.as_object().ok_or_else(|| vm.incompatible_receiver(this, "Promise.prototype.finally"))?;
    let constructor = species_of(vm, promise)?;
    let mut handlers = [args.get(0); 2];
    if args.get(0).is_callable() {
        let record = vm.storage_from(&[args.get(0), constructor]);
        handlers = [
            vm.new_callback(|vm, _, args| run(vm, args, |_, _, args| Ok(args.data())), record),
            vm.new_callback(|vm, _, args| run(vm, args, |vm, _, args| Err(vm.throw(args.data()))), record),
        ];
    }
    vm.invoke(this, names::THEN, &handlers)
}
