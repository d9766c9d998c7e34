//! `Atomics`, for a program with one thread: no operation can be interrupted, and only `waitAsync` can be notified.
//!
//! <https://tc39.es/ecma262/#sec-atomics-object>

use std::time::{Duration, Instant};

use thermos_vm::{Buffer, ElementType, External, Marker, View};

use super::valid_length;
use crate::support::*;

pub fn build(vm: &mut Vm) {
    vm.after_jobs(time_out);
    vm.define_object(Intrinsic::Atomics, Intrinsic::ObjectPrototype)
        .method("load", 2, |vm, _, args| {
            let (array, index) = locate(vm, args, false)?;
            current(vm, args, array, index).map(|bits| array.element_type().decode(vm, bits))
        })
        .method("store", 3, store)
        .method(names::ADD, 3, |vm, _, args| modify(vm, args, u64::wrapping_add))
        .method("sub", 3, |vm, _, args| modify(vm, args, u64::wrapping_sub))
        .method("and", 3, |vm, _, args| modify(vm, args, |old, bits| old & bits))
        .method("or", 3, |vm, _, args| modify(vm, args, |old, bits| old | bits))
        .method("xor", 3, |vm, _, args| modify(vm, args, |old, bits| old ^ bits))
        .method("exchange", 3, |vm, _, args| modify(vm, args, |_, bits| bits))
        .method("compareExchange", 4, compare_exchange)
        .method("isLockFree", 1, |vm, _, args| Ok([1.0, 2.0, 4.0, 8.0].contains(&vm.to_integer(args.get(0))?).into()))
        .method("wait", 4, wait)
        .method("waitAsync", 4, wait_async)
        .method("notify", 3, notify)
        .method("pause", 0, |vm, _, args| {
            if !args.get(0).is_undefined() && !args[0].as_number().is_some_and(crate::number::is_integer) {
                return Err(vm.type_error("Atomics.pause argument must be undefined or an integer"));
            }
            std::hint::spin_loop();
            Ok(Value::UNDEFINED)
        })
        .tag("Atomics");
}

/// The array and the index that the first two arguments give.
fn locate(vm: &mut Vm, args: Args, for_waiting: bool) -> JsResult<(View, usize)> {
    let complaint =
        if for_waiting { "{} is not an int32 or BigInt64 typed array." } else { "{} is not an integer typed array." };
    let array = View::typed_array(args.get(0)).filter(|array| match array.element_type() {
        ElementType::Int32 | ElementType::BigInt64 => true,
        other => !for_waiting && !other.is_float() && other != ElementType::Uint8Clamped,
    });
    let array = array.ok_or_else(|| type_error_with(vm, complaint, args.get(0)))?;
    let (length, index) = (valid_length(vm, array, args)?, vm.to_index(args.get(1), "atomic access index")? as usize);
    if index < length { Ok((array, index)) } else { Err(vm.range_error("Invalid atomic access index")) }
}

/// The element, which converting an argument may have taken away.
fn current(vm: &mut Vm, args: Args, array: View, index: usize) -> JsResult<u64> {
    valid_length(vm, array, args)?;
    array.load(index).ok_or_else(|| vm.range_error("Invalid atomic access index"))
}

/// A value as the bits that loading it from the array would give.
fn operand(vm: &mut Vm, array: View, value: Value) -> JsResult<u64> {
    Ok(array.element_type().encode(vm, value)? & u64::MAX >> (64 - 8 * array.element_type().size()))
}

fn store(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let (array, index) = locate(vm, args, false)?;
    let value = if array.element_type().is_bigint() {
        vm.to_bigint(args.get(2))?.into()
    } else {
        vm.to_integer(args.get(2))?.into()
    };
    current(vm, args, array, index)?;
    array.set(vm, index, value).map(|()| value)
}

fn replace(vm: &mut Vm, args: Args, array: View, index: usize, new: impl FnOnce(u64) -> u64) -> JsResult {
    let old = current(vm, args, array, index)?;
    array.store(index, new(old));
    Ok(array.element_type().decode(vm, old))
}

fn modify(vm: &mut Vm, args: Args, combine: fn(u64, u64) -> u64) -> JsResult {
    let (array, index) = locate(vm, args, false)?;
    let bits = operand(vm, array, args.get(2))?;
    replace(vm, args, array, index, |old| combine(old, bits))
}

fn compare_exchange(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let (array, index) = locate(vm, args, false)?;
    let (expected, replacement) = (operand(vm, array, args.get(2))?, operand(vm, array, args.get(3))?);
    replace(vm, args, array, index, |old| if old == expected { replacement } else { old })
}

/// A buffer, and an offset in it.
type Address = (Buffer, usize);

fn address(array: View, index: usize) -> Address {
    (array.buffer(), array.offset() + index * array.element_type().size())
}

struct Waiter {
    address: Address,
    promise: Object,
    deadline: Option<Instant>,
}

/// Those of `waitAsync`, oldest first.
#[derive(Default)]
struct Waiters(Vec<Waiter>);

impl External for Waiters {
    fn trace(&self, marker: &mut Marker) {
        self.0
            .iter()
            .flat_map(|waiter| [waiter.address.0.object(), waiter.promise])
            .for_each(|object| marker.mark(object));
    }
}

/// Where to wait and for how long, unless the element is not the expected one.
fn wanted_wait(vm: &mut Vm, args: Args) -> JsResult<Option<(Address, Duration)>> {
    if View::typed_array(args.get(0)).is_some_and(|array| !array.buffer().is_shared()) {
        return Err(type_error_with(vm, "{} is not a shared typed array.", args[0]));
    }
    let (array, index) = locate(vm, args, true)?;
    let (expected, timeout) = (operand(vm, array, args.get(2))?, vm.to_number(args.get(3))?);
    let timeout = Duration::try_from_secs_f64(timeout.clamp(0.0, f64::INFINITY) / 1000.0).unwrap_or(Duration::MAX);
    Ok((array.load(index) == Some(expected)).then_some((address(array, index), timeout)))
}

fn wait(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let Some((_, timeout)) = wanted_wait(vm, args)? else { return Ok(vm.new_string("not-equal").into()) };
    std::thread::sleep(timeout);
    Ok(vm.new_string("timed-out").into())
}

fn wait_async(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let value: Value = match wanted_wait(vm, args)? {
        None => vm.new_string("not-equal").into(),
        Some((_, Duration::ZERO)) => vm.new_string("timed-out").into(),
        Some((address, timeout)) => {
            let promise = vm.new_promise();
            vm.state::<Waiters>().0.push(Waiter { address, promise, deadline: Instant::now().checked_add(timeout) });
            promise.into()
        }
    };
    let result = vm.new_object();
    vm.on(result).property("async", value.is_object(), Attributes::DATA).property(
        names::VALUE,
        value,
        Attributes::DATA,
    );
    Ok(result.into())
}

/// When the next `waitAsync` times out, which takes a run of the jobs. Like Node's, a wait keeps no process alive.
pub fn next_wait_deadline(vm: &mut Vm) -> Option<Instant> {
    vm.built_intrinsic(Intrinsic::Atomics)?;
    vm.state::<Waiters>().0.iter().filter_map(|waiter| waiter.deadline).min()
}

fn time_out(vm: &mut Vm) {
    wake(vm, usize::MAX, "timed-out", |waiter| waiter.deadline.is_some_and(|deadline| deadline <= Instant::now()));
}

/// Resolves the first `limit` waiters that are `chosen`, and says how many there were.
fn wake(vm: &mut Vm, limit: usize, outcome: &str, chosen: impl Fn(&Waiter) -> bool) -> usize {
    let waiters = vm.state::<Waiters>().0.iter().filter(|waiter| chosen(waiter));
    let promises: Vec<Object> = waiters.take(limit).map(|waiter| waiter.promise).collect();
    for &promise in &promises {
        let outcome = vm.new_string(outcome);
        vm.resolve_promise(promise, outcome.into());
    }
    let mut woken = promises.iter().peekable();
    vm.state::<Waiters>().0.retain(|waiter| woken.next_if_eq(&&waiter.promise).is_none());
    promises.len()
}

fn notify(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let (array, index) = locate(vm, args, true)?;
    let limit = if args.get(2).is_undefined() { usize::MAX } else { vm.to_integer(args[2])? as usize };
    time_out(vm);
    Ok(wake(vm, limit, "ok", |waiter| waiter.address == address(array, index)).into())
}
