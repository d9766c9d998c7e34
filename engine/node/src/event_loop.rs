//! The event loop. A turn runs timers, then I/O, then immediates. After each callback come the `nextTick` queue, the
//! promise jobs, and the report of unhandled rejections.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::{Duration, Instant};

use thermos_vm::PromiseState;

use crate::host;
use crate::support::*;

#[derive(Clone, Copy)]
pub(crate) enum Trigger {
    Time(Instant),
    Immediate,
    /// A descriptor, and the events of `poll` that are awaited.
    Ready(i32, i16),
}

impl Trigger {
    pub(crate) fn after(delay: Duration) -> Trigger {
        Trigger::Time(Instant::now() + delay)
    }
}

/// A function and its arguments, and the async context in which to call it.
#[derive(Clone, Copy)]
struct Call(Storage, Value);

/// A callback that runs once.
struct Handle {
    callback: Value,
    context: Value,
    trigger: Trigger,
    keeps_alive: bool,
}

#[derive(Default)]
struct Loop {
    ticks: VecDeque<Call>,
    completions: VecDeque<Call>,
    handles: BTreeMap<u64, Handle>,
    timers: BTreeSet<(Instant, u64)>,
    immediates: BTreeSet<u64>,
    watchers: BTreeMap<u64, (i32, i16)>,
    /// How many handles keep the loop alive.
    alive: usize,
    last_id: u64,
}

impl External for Loop {
    fn trace(&self, marker: &mut Marker) {
        let calls = self.ticks.iter().chain(&self.completions).flat_map(|&Call(call, context)| [call.into(), context]);
        let handles = self.handles.values().flat_map(|handle| [handle.callback, handle.context]);
        calls.chain(handles).for_each(|value: Value| marker.mark(value));
    }
}

impl Loop {
    fn add(&mut self, handle: Handle) -> u64 {
        self.last_id += 1;
        match handle.trigger {
            Trigger::Time(due) => _ = self.timers.insert((due, self.last_id)),
            Trigger::Immediate => _ = self.immediates.insert(self.last_id),
            Trigger::Ready(descriptor, events) => _ = self.watchers.insert(self.last_id, (descriptor, events)),
        }
        self.alive += usize::from(handle.keeps_alive);
        self.handles.insert(self.last_id, handle);
        self.last_id
    }

    fn remove(&mut self, id: u64) -> Option<Handle> {
        let handle = self.handles.remove(&id)?;
        match handle.trigger {
            Trigger::Time(due) => _ = self.timers.remove(&(due, id)),
            Trigger::Immediate => _ = self.immediates.remove(&id),
            Trigger::Ready(..) => _ = self.watchers.remove(&id),
        }
        self.alive -= usize::from(handle.keeps_alive);
        Some(handle)
    }

    /// Waits for the next thing to do, and gives the watchers that are ready.
    fn poll(&self, deadline: Option<Instant>) -> Vec<u64> {
        let timeout = match self.timers.first().map(|timer| timer.0).into_iter().chain(deadline).min() {
            _ if self.alive == 0 || !self.completions.is_empty() || !self.immediates.is_empty() => 0,
            Some(due) => {
                due.saturating_duration_since(Instant::now()).as_micros().div_ceil(1000).min(i32::MAX as u128) as i32
            }
            None => -1,
        };
        let mut watched: Vec<_> =
            self.watchers.values().map(|&(fd, events)| libc::pollfd { fd, events, revents: 0 }).collect();
        if timeout != 0 || !watched.is_empty() {
            // SAFETY: the pointer and the length are those of the vector.
            unsafe { libc::poll(watched.as_mut_ptr(), watched.len() as libc::nfds_t, timeout) };
        }
        crate::modules::disk::forget();
        self.watchers.keys().zip(watched).filter(|(_, watched)| watched.revents != 0).map(|(&id, _)| id).collect()
    }
}

/// Gives the number of the handle, which is never zero.
pub(crate) fn add(vm: &mut Vm, callback: Value, trigger: Trigger, keeps_alive: bool) -> u64 {
    let context = vm.async_context();
    vm.state::<Loop>().add(Handle { callback, context, trigger, keeps_alive })
}

pub(crate) fn cancel(vm: &mut Vm, id: u64) {
    vm.state::<Loop>().remove(id);
}

pub(crate) fn keep_alive(vm: &mut Vm, id: u64, is_wanted: bool) {
    let state = vm.state::<Loop>();
    if let Some(handle) = state.handles.get_mut(&id) {
        let before = std::mem::replace(&mut handle.keeps_alive, is_wanted);
        state.alive = state.alive + usize::from(is_wanted) - usize::from(before);
    }
}

pub(crate) fn next_tick(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    vm.function_argument(args.get(0), "callback")?;
    add_tick(vm, &args);
    DONE
}

/// `process.getActiveResourcesInfo`
pub(crate) fn active_resources(vm: &mut Vm, _: Value, _: Args) -> JsResult {
    let state = vm.state::<Loop>();
    let handles = state.handles.values().filter(|handle| handle.keeps_alive).map(|handle| match handle.trigger {
        Trigger::Time(_) => "Timeout",
        Trigger::Immediate => "Immediate",
        Trigger::Ready(..) => "PipeWrap",
    });
    let names: Vec<&str> = state.completions.iter().map(|_| "FSReqCallback").chain(handles).collect();
    Ok(vm.strings(names))
}

/// `call` is a function and its arguments.
pub(crate) fn add_tick(vm: &mut Vm, call: &[Value]) {
    let call = Call(vm.storage_from(call), vm.async_context());
    vm.state::<Loop>().ticks.push_back(call);
}

/// Makes a call in the I/O phase of the next turn.
pub(crate) fn add_completion(vm: &mut Vm, call: &[Value]) {
    let call = Call(vm.storage_from(call), vm.async_context());
    vm.state::<Loop>().completions.push_back(call);
}

fn call_stored(vm: &mut Vm, Call(call, context): Call) {
    vm.set_async_context(context);
    let outcome = vm.call(call.get(0), Value::UNDEFINED, &call.values()[1..]);
    host::handle_uncaught(vm, outcome);
}

/// Runs all that comes between two callbacks.
pub(crate) fn drain(vm: &mut Vm) {
    loop {
        while let Some(tick) = vm.state::<Loop>().ticks.pop_front() {
            call_stored(vm, tick);
        }
        let outcome = vm.run_jobs();
        host::handle_uncaught(vm, outcome);
        if vm.has_jobs() || !vm.state::<Loop>().ticks.is_empty() {
            continue;
        }
        if host::report_late_handling(vm) {
            continue;
        }
        let Some(promise) = vm.take_unhandled_rejection() else { return };
        if let PromiseState::Rejected(reason) = PromiseState::of(promise) {
            host::handle_rejection(vm, promise, reason);
        }
    }
}

fn fire(vm: &mut Vm, ids: Vec<u64>) {
    for id in ids {
        if let Some(Handle { callback, context, .. }) = vm.state::<Loop>().remove(id) {
            vm.set_async_context(context);
            let outcome = vm.call(callback, Value::UNDEFINED, &[]);
            host::handle_uncaught(vm, outcome);
            drain(vm);
        }
    }
}

pub(crate) fn is_alive(vm: &mut Vm) -> bool {
    let state = vm.state::<Loop>();
    state.alive > 0 || !state.completions.is_empty()
}

/// Turns until nothing keeps the loop alive, or until the caller has what it waits for.
pub(crate) fn run(vm: &mut Vm, is_done: &dyn Fn(&mut Vm) -> bool) {
    while is_alive(vm) && !is_done(vm) {
        let due = vm.state::<Loop>().timers.range(..=(Instant::now(), u64::MAX)).map(|&(_, id)| id).collect();
        fire(vm, due);
        if is_done(vm) {
            return;
        }
        let deadline = thermos_builtins::next_wait_deadline(vm);
        let ready = vm.state::<Loop>().poll(deadline);
        if deadline.is_some() {
            drain(vm);
        }
        for _ in 0..vm.state::<Loop>().completions.len() {
            vm.state::<Loop>().completions.pop_front().into_iter().for_each(|call| call_stored(vm, call));
            drain(vm);
        }
        fire(vm, ready);
        let immediates = vm.state::<Loop>().immediates.iter().copied().collect();
        fire(vm, immediates);
    }
}

pub(crate) fn make(vm: &mut Vm) -> JsResult {
    fn watch(vm: &mut Vm, args: Args, events: i16) -> JsResult {
        let descriptor = vm.to_int32(args.get(1))?;
        Ok(add(vm, args.get(0), Trigger::Ready(descriptor, events), true).into())
    }
    build(vm, |binding| {
        binding
            .export("whenReadable", 2, |vm, _, args| watch(vm, args, libc::POLLIN))
            .export("whenWritable", 2, |vm, _, args| watch(vm, args, libc::POLLOUT))
            .export("complete", 1, |vm, _, args| {
                add_completion(vm, &args);
                DONE
            })
            .export("cancel", 1, |vm, _, args| vm.to_length(args.get(0)).map(|id| cancel(vm, id)).and(DONE))
            .export("keepAlive", 2, |vm, _, args| {
                vm.to_length(args.get(0)).map(|id| keep_alive(vm, id, args.get(1).is_truthy())).and(DONE)
            })
            .export("context", 0, |vm, _, _| Ok(vm.async_context()))
            .export("setContext", 1, |vm, _, args| {
                vm.set_async_context(args.get(0));
                DONE
            });
    })
}
