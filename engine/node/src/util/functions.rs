//! The functions of `node:util` that wrap other functions. Libraries call them while they load.

use rustc_hash::FxHashSet;
use thermos_vm::Descriptor;

use super::PROMISIFIED;
use crate::event_loop;
use crate::inspect::{Options, format::format};
use crate::support::*;

fn copy_properties(vm: &mut Vm, from: Object, to: Object) -> JsResult<()> {
    for &key in vm.own_keys(from)?.iter() {
        let key = vm.to_key(key)?;
        if let Some(property) = vm.get_own_property(from, key)? {
            vm.define_own_property(to, key, &property.into())?;
        }
    }
    Ok(())
}

fn call_promisified(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let promise = vm.new_promise();
    let [resolve, reject] = vm.resolving_functions(promise);
    let settle: NativeFn = |vm, _, args| match args.get(0) {
        error if error.is_truthy() => vm.call(args.record().get(1), Value::UNDEFINED, &[error]),
        _ => vm.call(args.record().get(0), Value::UNDEFINED, &[args.get(1)]),
    };
    let (mut arguments, functions) = (List::from_slice(vm, &args), vm.storage_from(&[resolve, reject]));
    let callback = vm.new_callback(settle, functions);
    arguments.push(vm, callback);
    if let Err(pending) = vm.call(args.data(), this, &arguments) {
        let error = vm.catch(pending);
        vm.call(reject, Value::UNDEFINED, &[error])?;
    }
    Ok(promise.into())
}

pub(super) fn promisify(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let original = vm.function_argument(args.get(0), "original").and_then(|function| vm.to_object(function))?;
    let name = vm.registered(PROMISIFIED);
    let promisified = match vm.get(original, name)? {
        own if own.is_truthy() => {
            vm.function_argument(own, "util.promisify.custom").and_then(|own| vm.to_object(own))?
        }
        _ => {
            let wrapper = vm.new_native_with(names::EMPTY, 0, call_promisified, original).object();
            let prototype = vm.get_prototype_of(original)?;
            vm.set_prototype_of(wrapper, prototype)?;
            copy_properties(vm, original, wrapper).and(Ok(wrapper))?
        }
    };
    vm.define_own_property(promisified, name.into(), &Descriptor::data(promisified, Attributes::CONFIGURABLE))?;
    Ok(promisified.into())
}

fn call_callbackified(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (last, arguments) = args.split_last().unwrap_or((&Value::UNDEFINED, &[]));
    let callback = vm.function_argument(*last, "last argument").and_then(|callback| vm.require_callable(callback))?;
    let (callback, promise) = (vm.new_bound_function(callback, this, &[])?, vm.call(args.data(), this, arguments)?);
    let fulfilled: NativeFn = |vm, _, args| {
        event_loop::add_tick(vm, &[args.data(), Value::NULL, args.get(0)]);
        DONE
    };
    let rejected: NativeFn = |vm, _, args| {
        let mut error = args.get(0);
        if !error.is_truthy() {
            let pending = vm.coded(
                Intrinsic::ErrorPrototype,
                "ERR_FALSY_VALUE_REJECTION",
                "Promise was rejected with falsy value",
            );
            error = vm.catch(pending);
            vm.to_object(error).and_then(|error| vm.assign(error, "reason", args.get(0)))?;
        }
        event_loop::add_tick(vm, &[args.data(), error]);
        DONE
    };
    let handlers = [vm.new_callback(fulfilled, callback), vm.new_callback(rejected, callback)];
    vm.invoke(promise, names::THEN, &handlers).and(DONE)
}

pub(super) fn callbackify(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let original = vm.function_argument(args.get(0), "original").and_then(|function| vm.to_object(function))?;
    let wrapper = vm.new_native_with(names::EMPTY, 0, call_callbackified, original).object();
    copy_properties(vm, original, wrapper)?;
    let (name, length) = (vm.get(original, names::NAME)?, vm.length_of(original)?);
    let name = vm.describe(name) + "Callbackified";
    for (key, value) in [(names::NAME, vm.string(&name)), (names::LENGTH, (length + 1).into())] {
        vm.define_own_property(wrapper, key.into(), &Descriptor::value_only(value))?;
    }
    Ok(wrapper.into())
}

/// The codes of the deprecations that have been reported.
#[derive(Default)]
struct Warned(FxHashSet<String>);

impl External for Warned {}

/// Its record is the function, the message until it has warned, and the code.
fn call_deprecated(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let &[function, message, code] = args.record().values() else { unreachable!("`deprecate` made it") };
    if !message.is_empty() {
        args.record().set(&vm.heap, 1, Value::EMPTY);
        if code.as_string().map(|code| vm.rust_string(code)).is_none_or(|code| vm.state::<Warned>().0.insert(code)) {
            let kind = vm.string("DeprecationWarning");
            vm.call_builtin("process", "emitWarning", &[message, kind, code])?;
        }
    }
    match args.new_target() {
        Some(target) => vm.construct_as(function, &args, target.into()).map(Value::from),
        None => vm.call(function, this, &args),
    }
}

pub(super) fn deprecate(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let original = vm.function_argument(args.get(0), "fn").and_then(|function| vm.to_object(function))?;
    if !args.get(2).is_undefined() {
        vm.string_argument(args.get(2), "code")?;
    }
    let (name, record) = (vm.name("deprecated"), vm.storage_from(&[args.get(0), args.get(1), args.get(2)]));
    let length = vm.length_of(original)?.min(255) as u8;
    let wrapper = vm.new_native_with(name, length, call_deprecated, record);
    vm.make_constructor(wrapper);
    vm.set_prototype_of(wrapper.object(), Some(original))?;
    let prototype = vm.get(original, names::PROTOTYPE)?;
    if prototype.is_object() {
        vm.put(wrapper.object(), names::PROTOTYPE, prototype, Attributes::WRITABLE);
    }
    Ok(wrapper.into())
}

pub(super) fn inherits(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let [class, parent] = [args.get(0), args.get(1)];
    for (value, name) in [(class, "ctor"), (parent, "superCtor")] {
        if value.is_nullish() {
            return Err(vm.wrong_type(name, "of type function", value));
        }
    }
    let inherited = vm.get_value(parent, names::PROTOTYPE)?;
    if inherited.is_undefined() {
        return Err(vm.wrong_type("superCtor.prototype", "of type object", inherited));
    }
    let (class, key, objects) = (vm.to_object(class)?, vm.key("super_"), vm.intrinsic(Intrinsic::Object));
    vm.define_or_throw(class, key, &Descriptor::data(parent, Attributes::METHOD))?;
    let prototype = vm.get(class, names::PROTOTYPE)?;
    vm.send(objects, "setPrototypeOf", &[prototype, inherited]).and(DONE)
}

/// Whether the name fits a pattern in which `*` stands for anything.
fn fits(name: &str, pattern: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return name == pattern };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = name.strip_prefix(start).and_then(|name| name.strip_suffix(end));
    inner.and_then(|inner| middle.split('*').try_fold(inner, |rest, part| Some(rest.split_once(part)?.1))).is_some()
}

/// Its record is what starts each line if it is enabled, and the callback until that has been called.
fn log_for_debugging(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let &[lead, callback] = args.record().values() else { unreachable!("`debuglog` made it") };
    if callback.is_callable() {
        args.record().set(&vm.heap, 1, Value::UNDEFINED);
        vm.call(callback, Value::UNDEFINED, &[args.callee().into()])?;
    }
    if lead.is_string() {
        let line = format!("{}{}\n", vm.describe(lead), format(vm, &args, Options::current)?.text());
        let (stream, line) = (vm.builtin_member("process", "stderr")?, vm.checked_string(&line)?);
        vm.send(stream, "write", &[line])?;
    }
    DONE
}

pub(super) fn debuglog(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let (section, wanted) = (vm.to_rust_string(args.get(0))?.to_uppercase(), std::env::var("NODE_DEBUG"));
    let is_enabled = wanted.is_ok_and(|wanted| wanted.to_uppercase().split(',').any(|pattern| fits(&section, pattern)));
    let lead = if is_enabled { vm.string(&format!("{section} {}: ", std::process::id())) } else { Value::UNDEFINED };
    let record = vm.storage_from(&[lead, args.get(1)]);
    let logger = vm.new_native_with(names::EMPTY, 0, log_for_debugging, record);
    vm.on(logger.object()).data("enabled", is_enabled);
    Ok(logger.into())
}
