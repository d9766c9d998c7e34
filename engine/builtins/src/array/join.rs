//! Arrays as text. As in browsers, an array that is met again while it is being joined gives an empty string.

use thermos_vm::External;

use super::access::{holes_are_absent, next_present, to_receiver};
use super::visit::ArrayLike;
use crate::support::*;

/// The arrays that are being joined. Each is also on the stack, which keeps it alive.
#[derive(Default)]
struct Joining(Vec<Object>);

impl External for Joining {}

pub fn join<A: ArrayLike>(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (object, length) = A::open(vm, this, args)?;
    let separator = if args.get(0).is_undefined() { vm.character_string(b','.into()) } else { vm.to_string(args[0])? };
    if let Some(elements) = vm.readable_elements(this).filter(|elements| elements.len() as u64 == length)
        && elements.iter().all(|element| element.is_string())
    {
        return vm.join_strings(elements, separator).map(Value::from);
    }
    join_with(vm, object, length, separator, |vm, element| vm.to_string(element))
}

pub fn to_locale_string<A: ArrayLike>(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (object, length) = A::open(vm, this, args)?;
    let (separator, method) = (vm.character_string(b','.into()), vm.name("toLocaleString"));
    join_with(vm, object, length, separator, |vm, element| {
        let text = vm.invoke(element, method, &[args.get(0), args.get(1)])?;
        vm.to_string(text)
    })
}

fn join_with(
    vm: &mut Vm,
    object: Object,
    length: u64,
    separator: JsString,
    convert: impl Fn(&mut Vm, Value) -> JsResult<JsString>,
) -> JsResult {
    let joining = &mut vm.state::<Joining>().0;
    if length == 0 || joining.contains(&object) {
        return Ok(vm.empty_string().into());
    }
    joining.push(object);
    let result = join_elements(vm, object, length, separator, convert);
    vm.state::<Joining>().0.pop();
    result.map(Value::from)
}

fn join_elements(
    vm: &mut Vm,
    object: Object,
    length: u64,
    separator: JsString,
    convert: impl Fn(&mut Vm, Value) -> JsResult<JsString>,
) -> JsResult<JsString> {
    vm.check_string_length(separator.len().saturating_mul(length as usize - 1))?;
    let (separator, mut text) = (vm.text(separator), StringBuilder::with_capacity(64));
    let (mut rest, mut separated) = (0..length, 0);
    let mut separate_up_to = |text: &mut StringBuilder, index: u64| {
        if !separator.is_empty() {
            (std::mem::replace(&mut separated, index)..index).for_each(|_| text.push_text(separator));
        }
    };
    while !text.is_too_long() {
        let next = match holes_are_absent(vm, object) {
            true => next_present::<false>(vm, object, &mut rest)?,
            false => rest.next().map(|index| Ok((index, vm.get_index(object, index)?))).transpose()?,
        };
        let Some((index, element)) = next else { break };
        separate_up_to(&mut text, index);
        if !element.is_nullish() {
            let string = convert(vm, element)?;
            text.push_text(vm.text(string));
        }
    }
    separate_up_to(&mut text, length - 1);
    text.finish(vm)
}

pub fn to_string(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let object = to_receiver(vm, this, args)?;
    let join = vm.get(object, names::JOIN)?;
    let method = if join.is_callable() { join } else { vm.intrinsic(Intrinsic::ObjectPrototypeToString).into() };
    vm.call(method, object.into(), &[])
}
