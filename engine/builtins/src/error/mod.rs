//! `Error` and its subclasses.
//!
//! <https://tc39.es/ecma262/#sec-error-objects>

mod call_site;
mod frame;
mod stack;

pub use call_site::build as build_call_site;
pub use stack::build_accessors as build_stack_accessors;

use crate::support::*;

/// `intrinsic` is an error class, or its prototype.
pub fn build(vm: &mut Vm, intrinsic: Intrinsic) {
    use Intrinsic as I;
    let (class, name, length) = match intrinsic {
        I::TypeError | I::TypeErrorPrototype => (I::TypeError, "TypeError", 1),
        I::RangeError | I::RangeErrorPrototype => (I::RangeError, "RangeError", 1),
        I::ReferenceError | I::ReferenceErrorPrototype => (I::ReferenceError, "ReferenceError", 1),
        I::SyntaxError | I::SyntaxErrorPrototype => (I::SyntaxError, "SyntaxError", 1),
        I::EvalError | I::EvalErrorPrototype => (I::EvalError, "EvalError", 1),
        I::UriError | I::UriErrorPrototype => (I::UriError, "URIError", 1),
        I::AggregateError | I::AggregateErrorPrototype => (I::AggregateError, "AggregateError", 2),
        I::SuppressedError | I::SuppressedErrorPrototype => (I::SuppressedError, "SuppressedError", 3),
        _ => (I::Error, "Error", 1),
    };
    let (constructor, prototype) =
        vm.define_class(class, (class != I::Error).then_some(I::Error), name, length, construct);
    constructor.set_field(&vm.heap, NATIVE_DATA, class as i32 + 1);
    let (name, message) = (vm.new_string(name), vm.empty_string());
    vm.on(prototype).property(names::NAME, name, Attributes::METHOD).property(
        names::MESSAGE,
        message,
        Attributes::METHOD,
    );
    if class == I::Error {
        vm.on(prototype).method(names::TO_STRING, 0, |vm, this, _| to_string(vm, this).map(Value::from));
        let prepare = vm.new_native("ErrorPrepareStackTrace", 2, stack::prepare_by_default);
        vm.make_known(prepare, Known::PrepareStackTrace);
        vm.on(constructor)
            .method("captureStackTrace", 2, stack::capture_stack_trace)
            .property("prepareStackTrace", prepare, Attributes::METHOD)
            .method("isError", 1, |_, _, args| Ok(args.get(0).as_kind(Kind::Error).is_some().into()))
            .property(names::STACK_TRACE_LIMIT, 10, Attributes::DATA);
    }
}

/// The constructor's data is the number of its prototype among the intrinsics.
fn construct(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let prototype = Intrinsic::ALL[args.data().as_int().expect("the data is a number") as usize];
    let error = vm.new_from_constructor(args.new_target(), Kind::Error, prototype)?;
    vm.install_stack(error);
    let leading = match prototype {
        Intrinsic::AggregateErrorPrototype => 1,
        Intrinsic::SuppressedErrorPrototype => 2,
        _ => 0,
    };
    if !args.get(leading).is_undefined() {
        let message = vm.to_string(args[leading])?;
        vm.put(error, names::MESSAGE, message, Attributes::METHOD);
    }
    if prototype == Intrinsic::SuppressedErrorPrototype {
        vm.on(error).property("error", args.get(0), Attributes::METHOD).property(
            "suppressed",
            args.get(1),
            Attributes::METHOD,
        );
    } else if let Some(options) = args.get(leading + 1).as_object()
        && vm.has_property(options, names::CAUSE.into())?
    {
        let cause = vm.get(options, names::CAUSE)?;
        vm.put(error, names::CAUSE, cause, Attributes::METHOD);
    }
    if prototype == Intrinsic::AggregateErrorPrototype {
        let errors = vm.iterable_to_list(args.get(0))?;
        let errors = vm.new_array(&errors);
        vm.on(error).property("errors", errors, Attributes::METHOD);
    }
    // The trace starts where `new` was written, outside the constructors of subclasses.
    let outermost = args.new_target().filter(|class| class.kind() == Kind::Function);
    vm.capture_stack(error, Value::from(outermost).as_callable().or(Some(args.callee())));
    Ok(error.into())
}

/// <https://tc39.es/ecma262/#sec-error.prototype.tostring>
fn to_string(vm: &mut Vm, this: Value) -> JsResult<JsString> {
    let error = this.as_object().ok_or_else(|| vm.incompatible_receiver(this, "Error.prototype.toString"))?;
    let part = |vm: &mut Vm, name: Atom, default: &str| match vm.get(error, name)? {
        Value::UNDEFINED => Ok(vm.new_string(default)),
        value => vm.to_string(value),
    };
    let (name, message) = (part(vm, names::NAME, "Error")?, part(vm, names::MESSAGE, "")?);
    let separator = vm.new_string(if name.is_empty() || message.is_empty() { "" } else { ": " });
    let start = vm.concat(name, separator)?;
    vm.concat(start, message)
}
