//! The constructors and prototypes of generators and async functions, and the async iterators.
//!
//! <https://tc39.es/ecma262/#sec-control-abstraction-objects>

use thermos_vm::{Args, Attributes, Capability, Intrinsic, IteratorRecord, JsResult, Kind, Known, NativeFn, Object};
use thermos_vm::{ResumeMode, Value, Vm, names};

/// Makes a constructor like `GeneratorFunction`, and gives the prototype of its functions.
fn define_function_class(vm: &mut Vm, class: Intrinsic, name: &str, construct: NativeFn) -> Object {
    let (constructor, prototype) = vm.define_class(class, Some(Intrinsic::Function), name, 1, construct);
    vm.on(prototype).property(names::CONSTRUCTOR, constructor, Attributes::CONFIGURABLE).tag(name);
    prototype
}

/// Makes the prototype of a kind of generator, linked with that of its functions.
fn define_generator_prototype(vm: &mut Vm, functions: Object, intrinsic: Intrinsic, parent: Intrinsic) -> Object {
    let prototype =
        vm.define_object(intrinsic, parent).property(names::CONSTRUCTOR, functions, Attributes::CONFIGURABLE).object;
    vm.put(functions, names::PROTOTYPE, prototype, Attributes::CONFIGURABLE);
    prototype
}

pub fn build_generator(vm: &mut Vm) {
    let functions = define_function_class(vm, Intrinsic::GeneratorFunction, "GeneratorFunction", |vm, _, args| {
        vm.create_dynamic_function(&args, args.new_target(), Intrinsic::GeneratorFunctionPrototype)
    });
    let prototype =
        define_generator_prototype(vm, functions, Intrinsic::GeneratorPrototype, Intrinsic::IteratorPrototype);
    vm.register_stepper(Known::GeneratorNext, Kind::Generator, Vm::step_generator);
    vm.on(prototype)
        .known_method("next", 1, |vm, this, args| resume(vm, this, args, ResumeMode::Next), Known::GeneratorNext)
        .method("return", 1, |vm, this, args| resume(vm, this, args, ResumeMode::Return))
        .method("throw", 1, |vm, this, args| resume(vm, this, args, ResumeMode::Throw))
        .tag("Generator");
}

fn method_name(mode: ResumeMode) -> &'static str {
    ["next", "throw", "return"][mode as usize]
}

fn resume(vm: &mut Vm, this: Value, args: Args, mode: ResumeMode) -> JsResult {
    match this.as_kind(Kind::Generator) {
        Some(generator) => vm.resume_generator(generator, args.get(0), mode),
        None => Err(vm.incompatible_receiver(this, &format!("[Generator].prototype.{}", method_name(mode)))),
    }
}

pub fn build_async_function(vm: &mut Vm) {
    define_function_class(vm, Intrinsic::AsyncFunction, "AsyncFunction", |vm, _, args| {
        vm.create_dynamic_function(&args, args.new_target(), Intrinsic::AsyncFunctionPrototype)
    });
}

pub fn build_async_generator(vm: &mut Vm) {
    let functions =
        define_function_class(vm, Intrinsic::AsyncGeneratorFunction, "AsyncGeneratorFunction", |vm, _, args| {
            vm.create_dynamic_function(&args, args.new_target(), Intrinsic::AsyncGeneratorFunctionPrototype)
        });
    let prototype = define_generator_prototype(
        vm,
        functions,
        Intrinsic::AsyncGeneratorPrototype,
        Intrinsic::AsyncIteratorPrototype,
    );
    vm.on(prototype)
        .method("next", 1, |vm, this, args| request(vm, this, args, ResumeMode::Next))
        .method("return", 1, |vm, this, args| request(vm, this, args, ResumeMode::Return))
        .method("throw", 1, |vm, this, args| request(vm, this, args, ResumeMode::Throw))
        .tag("AsyncGenerator");
}

/// Gives a new promise, which `start` settles sooner or later. It is rejected if `start` throws.
fn promising(vm: &mut Vm, start: impl FnOnce(&mut Vm, Object) -> JsResult<()>) -> JsResult {
    let promise = vm.new_promise();
    if let Err(throw) = start(vm, promise) {
        vm.complete_promise(promise, Err(throw));
    }
    Ok(promise.into())
}

fn request(vm: &mut Vm, this: Value, args: Args, mode: ResumeMode) -> JsResult {
    promising(vm, |vm, promise| match this.as_kind(Kind::AsyncGenerator) {
        Some(generator) => {
            vm.request_from_async_generator(generator, args.get(0), mode, promise);
            Ok(())
        }
        None => Err(vm.incompatible_receiver(this, &format!("[AsyncGenerator].prototype.{}", method_name(mode)))),
    })
}

pub fn build_async_iterator(vm: &mut Vm) {
    vm.define_object(Intrinsic::AsyncIteratorPrototype, Intrinsic::ObjectPrototype)
        .method(names::ASYNC_ITERATOR, 0, |_, this, _| Ok(this))
        .method(names::ASYNC_DISPOSE, 0, dispose_async_iterator);
}

fn dispose_async_iterator(vm: &mut Vm, this: Value, _: Args) -> JsResult {
    promising(vm, |vm, promise| {
        let Some(method) = vm.get_method(this, names::RETURN)? else {
            vm.resolve_promise(promise, Value::UNDEFINED);
            return Ok(());
        };
        let result = vm.call(method, this, &[])?;
        let (result, unwrap) =
            (vm.promise_resolve(result)?, vm.new_callback(|_, _, _| Ok(Value::UNDEFINED), Value::UNDEFINED));
        vm.then(result, unwrap, Value::UNDEFINED, Some(Capability::Direct(promise)));
        Ok(())
    })
}

pub fn build_async_from_sync_iterator(vm: &mut Vm) {
    vm.define_object(Intrinsic::AsyncFromSyncIteratorPrototype, Intrinsic::AsyncIteratorPrototype)
        .method("next", 1, |vm, this, args| forward(vm, this, args, ResumeMode::Next))
        .method("return", 1, |vm, this, args| forward(vm, this, args, ResumeMode::Return))
        .method("throw", 1, |vm, this, args| forward(vm, this, args, ResumeMode::Throw));
}

/// Closing needs no `next`.
fn closable(iterator: Value) -> IteratorRecord {
    IteratorRecord { iterator, next: Value::UNDEFINED }
}

/// <https://tc39.es/ecma262/#sec-%asyncfromsynciteratorprototype%-object>
fn forward(vm: &mut Vm, this: Value, args: Args, mode: ResumeMode) -> JsResult {
    let wrapper = vm.require_kind(this, Kind::AsyncFromSyncIterator, "[Async-from-Sync Iterator].prototype.next")?;
    let iterator = wrapper.field(0);
    promising(vm, |vm, promise| {
        let method = match mode {
            ResumeMode::Next => Some(wrapper.field(1)),
            ResumeMode::Return => vm.get_method(iterator, names::RETURN)?,
            ResumeMode::Throw => vm.get_method(iterator, names::THROW)?,
        };
        match method {
            Some(method) => {
                let result = vm.call(method, iterator, &args[..args.len().min(1)])?;
                continue_with(vm, result, promise, (mode != ResumeMode::Return).then_some(iterator))
            }
            None if mode == ResumeMode::Return => {
                let result = vm.new_iterator_result(args.get(0), true);
                vm.resolve_promise(promise, result.into());
                Ok(())
            }
            None => {
                vm.iterator_close(closable(iterator))?;
                Err(vm.type_error("The iterator does not provide a 'throw' method"))
            }
        }
    })
}

/// <https://tc39.es/ecma262/#sec-asyncfromsynciteratorcontinuation>. A rejected value closes `iterator`.
fn continue_with(vm: &mut Vm, result: Value, promise: Object, iterator: Option<Value>) -> JsResult<()> {
    let object = result.as_object().ok_or_else(|| vm.bad_iterator_result(result))?;
    let (done, value) = (vm.get(object, names::DONE)?.is_truthy(), vm.get(object, names::VALUE)?);
    let iterator = iterator.filter(|_| !done);
    let awaited = match (vm.promise_resolve(value), iterator) {
        (Err(throw), Some(iterator)) => Err(vm.iterator_abort(closable(iterator), throw)),
        (awaited, _) => awaited,
    }?;
    let unwrap =
        vm.new_callback(|vm, _, args| Ok(vm.new_iterator_result(args.get(0), args.data().is_truthy()).into()), done);
    let close: NativeFn = |vm, _, args| {
        let throw = vm.throw(args.get(0));
        Err(vm.iterator_abort(closable(args.data()), throw))
    };
    let close = iterator.map_or(Value::UNDEFINED, |iterator| vm.new_callback(close, iterator));
    vm.then(awaited, unwrap, close, Some(Capability::Direct(promise)));
    Ok(())
}
