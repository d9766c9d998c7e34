//! `node:timers`. Its promise forms are in `js/timers/promises.js`.

use std::time::Duration;

use rustc_hash::FxHashMap;

use crate::class::{self, Hidden};
use crate::event_loop::{self, Trigger};
use crate::support::*;

/// The slots of a timer's record. `HANDLE` is its number in the event loop.
const HANDLE: usize = 0;
const KEEPS_ALIVE: usize = 1;
/// Undefined once the timer is cleared.
const CALLBACK: usize = 2;
const ARGUMENTS: usize = 3;
const DELAY: usize = 4;
const REPEATS: usize = 5;
/// The number by which the program knows it, if it has asked for one.
const NUMBER: usize = 6;
/// Of `AsyncLocalStorage`.
const CONTEXT: usize = 7;

#[derive(Default)]
struct Timers {
    numbered: FxHashMap<u64, Object>,
}

impl External for Timers {
    fn trace(&self, marker: &mut Marker) {
        self.numbered.values().for_each(|&timer| marker.mark(timer));
    }
}

fn number_in(record: Storage, slot: usize) -> u64 {
    record.get(slot).as_number().unwrap_or(0.0) as u64
}

fn record_of(vm: &mut Vm, timer: Value) -> JsResult<Storage> {
    Hidden::Immediate.find(vm, timer).map_or_else(|| Hidden::Timeout.of(vm, timer), Ok)
}

fn schedule(vm: &mut Vm, timer: Value, record: Storage) {
    let trigger = record
        .get(DELAY)
        .as_number()
        .map_or(Trigger::Immediate, |delay| Trigger::after(Duration::from_millis(delay as u64)));
    let callback = vm.new_callback(fire, timer);
    let handle = event_loop::add(vm, callback, trigger, record.get(KEEPS_ALIVE).is_truthy());
    record.set(&vm.heap, HANDLE, handle);
}

/// Takes the timer out of the loop, until it is scheduled again.
fn stop(vm: &mut Vm, record: Storage) {
    event_loop::cancel(vm, number_in(record, HANDLE));
    record.set(&vm.heap, HANDLE, 0);
    if record.get(NUMBER).is_number() {
        vm.state::<Timers>().numbered.remove(&number_in(record, NUMBER));
    }
}

fn fire(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let (timer, record) = (args.data(), record_of(vm, args.data())?);
    if record.get(REPEATS).is_truthy() {
        schedule(vm, timer, record)
    } else {
        stop(vm, record)
    }
    let arguments = Storage::from_value(record.get(ARGUMENTS));
    vm.set_async_context(record.get(CONTEXT));
    vm.call(record.get(CALLBACK), timer, arguments.map_or(&[], Storage::values))
}

fn close(vm: &mut Vm, this: Value, _: Args) -> JsResult {
    record_of(vm, this).map(|record| clear(vm, record)).and(Ok(this))
}

fn clear(vm: &mut Vm, record: Storage) {
    stop(vm, record);
    record.copy_from(&vm.heap, CALLBACK, &[Value::UNDEFINED; 2]);
}

fn keep_alive<const IS_WANTED: bool>(vm: &mut Vm, this: Value, _: Args) -> JsResult {
    let record = record_of(vm, this)?;
    record.set(&vm.heap, KEEPS_ALIVE, IS_WANTED);
    event_loop::keep_alive(vm, number_in(record, HANDLE), IS_WANTED);
    Ok(this)
}

fn refresh(vm: &mut Vm, this: Value, _: Args) -> JsResult {
    let record = Hidden::Timeout.of(vm, this)?;
    if record.get(CALLBACK).is_callable() {
        event_loop::cancel(vm, number_in(record, HANDLE));
        schedule(vm, this, record);
    }
    Ok(this)
}

fn to_number(vm: &mut Vm, this: Value, _: Args) -> JsResult {
    let (record, timer) = (Hidden::Timeout.of(vm, this)?, vm.to_object(this)?);
    if record.get(NUMBER).is_undefined() {
        record.set(&vm.heap, NUMBER, record.get(HANDLE));
    }
    if number_in(record, HANDLE) != 0 {
        vm.state::<Timers>().numbered.insert(number_in(record, NUMBER), timer);
    }
    Ok(record.get(NUMBER))
}

fn slot_getter(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    Ok(record_of(vm, this)?.get(own_number(args)))
}

fn make_base(vm: &mut Vm, name: &str) -> Object {
    let (_, prototype) = class::define(vm, name, 0, |vm, _, args| class::instance(vm, args).map(Value::from));
    vm.on(prototype)
        .method("ref", 0, keep_alive::<true>)
        .method("unref", 0, keep_alive::<false>)
        .export_with("hasRef", 0, slot_getter, KEEPS_ALIVE)
        .method(names::DISPOSE, 0, |vm, this, args| close(vm, this, args).and(DONE))
        .getter("_destroyed", |vm, this, _| Ok((number_in(record_of(vm, this)?, HANDLE) == 0).into()));
    prototype
}

fn make_timeout(vm: &mut Vm) -> Object {
    let prototype = make_base(vm, "Timeout");
    vm.on(prototype)
        .method("refresh", 0, refresh)
        .method("close", 0, close)
        .method(names::TO_PRIMITIVE, 0, to_number)
        .attribute("_idleTimeout", DELAY, slot_getter, None)
        .attribute("_onTimeout", CALLBACK, slot_getter, None)
        .getter("_repeat", |vm, this, _| {
            record_of(vm, this)
                .map(|record| if record.get(REPEATS).is_truthy() { record.get(DELAY) } else { Value::NULL })
        });
    prototype
}

/// An immediate has no `delay`.
fn start(vm: &mut Vm, callback: Value, arguments: &[Value], delay: Value, repeats: bool) -> JsResult {
    vm.function_argument(callback, "callback")?;
    let (kind, prototype) = match delay {
        Value::UNDEFINED => (Hidden::Immediate, Hidden::Immediate.prototype(vm, |vm| make_base(vm, "Immediate"))),
        _ => (Hidden::Timeout, Hidden::Timeout.prototype(vm, make_timeout)),
    };
    let arguments = if arguments.is_empty() { Value::UNDEFINED } else { vm.storage_from(arguments).into() };
    let (timer, context) = (vm.new_object_of(Kind::Object, Some(prototype)), vm.async_context());
    let record = kind.give(
        vm,
        timer,
        &[0.into(), Value::TRUE, callback, arguments, delay, repeats.into(), Value::UNDEFINED, context],
    );
    schedule(vm, timer.into(), record);
    Ok(timer.into())
}

fn set_timer<const REPEATS: bool>(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let delay = Some(vm.to_number(args.get(1))?).filter(|delay| (1.0..=f64::from(i32::MAX)).contains(delay));
    start(vm, args.get(0), args.from(2), delay.unwrap_or(1.0).into(), REPEATS)
}

fn clear_timer(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let mut timer = args.get(0);
    if timer.is_number() || timer.is_string() {
        let number = vm.to_number(timer)? as u64;
        timer = vm.state::<Timers>().numbered.get(&number).map_or(Value::UNDEFINED, |&timer| timer.into());
    }
    Hidden::Timeout.find(vm, timer).inspect(|&record| clear(vm, record));
    DONE
}

pub(crate) fn make(vm: &mut Vm) -> JsResult {
    let module = build(vm, |timers| {
        timers
            .export("setTimeout", 2, set_timer::<false>)
            .export("clearTimeout", 1, clear_timer)
            .export("setImmediate", 1, |vm, _, args| start(vm, args.get(0), args.from(1), Value::UNDEFINED, false))
            .export("clearImmediate", 1, |vm, _, args| {
                Hidden::Immediate.find(vm, args.get(0)).inspect(|&record| clear(vm, record));
                DONE
            })
            .export("setInterval", 2, set_timer::<true>)
            .export("clearInterval", 1, clear_timer)
            .later("promises", |vm, _, _| crate::builtin::load(vm, "timers/promises"));
    })?;
    let promisified = vm.registered(crate::util::PROMISIFIED);
    for name in ["setTimeout", "setImmediate"] {
        let (function, name) = (vm.member(module, name).and_then(|function| vm.to_object(function))?, vm.name(name));
        let fetch: NativeFn = |vm, _, args| {
            let name = own_name(vm, args);
            vm.builtin_member("timers/promises", &name)
        };
        let fetch = vm.new_native_with(name, 0, fetch, Value::UNDEFINED);
        let property = thermos_vm::Property::accessor(vm, fetch.into(), Value::UNDEFINED, Attributes::ENUMERABLE);
        vm.put_property(function, promisified.into(), property);
    }
    Ok(module)
}
