//! The `stack` of an error. Frames are saved when it is made. As in Node, they become text at the first read, which
//! is also when the name, the message and `Error.prepareStackTrace` are looked at.

use thermos_vm::{External, StackFrame};

use super::frame::Frame;
use crate::support::*;

/// Whether `Error.prepareStackTrace` is running. Errors that it reads get the default format.
#[derive(Default)]
struct Preparing(bool);

impl External for Preparing {}

pub fn build_accessors(vm: &mut Vm) {
    vm.define_function(Intrinsic::ErrorStackGetter, "", 0, get_stack);
    vm.define_function(Intrinsic::ErrorStackSetter, "", 1, |vm, this, args| {
        holder(vm, this).inspect(|&(error, _)| vm.put(error, names::CAPTURED_STACK, args.get(0), Attributes::DATA));
        Ok(Value::UNDEFINED)
    });
}

/// The receiver or the prototype that has a stack, and what it has saved.
fn holder(vm: &mut Vm, this: Value) -> Option<(Object, Value)> {
    let mut object = this.as_object()?;
    loop {
        if let Some(slot) = vm.named_slot(object, names::CAPTURED_STACK) {
            return Some((object, slot.value()));
        }
        object = object.prototype(&vm.heap)?;
    }
}

fn get_stack(vm: &mut Vm, this: Value, _: Args) -> JsResult {
    let Some((error, saved)) = holder(vm, this) else { return Ok(Value::UNDEFINED) };
    let Some(mut captured) = vm.captured_stack(error) else { return Ok(saved) };
    super::frame::mark_methods(vm, &mut captured.frames);
    let stack = format_stack(vm, error, &captured.frames)?;
    std::hint::black_box(saved);
    vm.put(error, names::CAPTURED_STACK, stack, Attributes::DATA);
    Ok(stack)
}

fn format_stack(vm: &mut Vm, error: Object, frames: &[StackFrame]) -> JsResult {
    let class = vm.intrinsic(Intrinsic::Error);
    let prepare = get_by_name(vm, class, "prepareStackTrace")?;
    if prepare.is_callable() && !Known::PrepareStackTrace.is(prepare) && !vm.state::<Preparing>().0 {
        let sites = super::call_site::new_array(vm, frames);
        vm.state::<Preparing>().0 = true;
        let stack = vm.call(prepare, class.into(), &[error.into(), sites.into()]);
        vm.state::<Preparing>().0 = false;
        return stack;
    }
    let mut lines = List::default();
    for &frame in frames {
        let line = Frame(frame).describe(vm);
        let line = vm.new_string(&line);
        lines.push(vm, line);
    }
    join_lines(vm, error.into(), &lines)
}

fn join_lines(vm: &mut Vm, error: Value, lines: &[Value]) -> JsResult {
    let (header, mut text) = (super::to_string(vm, error)?, StringBuilder::default());
    text.push_text(vm.text(header));
    for &line in lines {
        let line = vm.to_string(line)?;
        text.push_str("\n    at ");
        text.push_text(vm.text(line));
    }
    text.finish(vm).map(Value::from)
}

/// What `Error.prepareStackTrace` is at first, for programs that wrap it.
pub fn prepare_by_default(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let sites = vm.list_from_array_like(args.get(1))?;
    join_lines(vm, args.get(0), &sites)
}

pub fn capture_stack_trace(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let object = args.get(0).as_object().filter(|object| !object.kind().is_proxy());
    let object = object.ok_or_else(|| type_error_with(vm, "Invalid argument {}", args.get(0)))?;
    let (get, set) = (vm.intrinsic(Intrinsic::ErrorStackGetter), vm.intrinsic(Intrinsic::ErrorStackSetter));
    let accessor = Property::accessor(vm, get.into(), set.into(), Attributes::CONFIGURABLE);
    vm.define_or_throw(object, names::STACK.into(), &accessor.into())?;
    let below = args
        .get(1)
        .as_callable()
        .filter(|&below| below.object().kind() == Kind::Function && vm.bound_target(below).is_none());
    vm.capture_stack(object, below.or(Some(args.callee())));
    Ok(Value::UNDEFINED)
}
