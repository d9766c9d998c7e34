//! The event loop. A turn runs timers, then I/O, then immediates. After each callback come the `nextTick` queue, the
//! promise jobs, and the report of unhandled rejections.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::{Duration, Instant};

use thermos_vm::{PromiseState, Storage};

use crate::host;
use crate::support::*;

#[derive(Clone, Copy)]
enum Trigger {
    Time(Instant),
    Immediate,
    /// A descriptor, and the events of `poll` that are awaited.
    Ready(i32, i16),
}

/// A callback that runs once.
struct Handle {
    callback: Value,
    trigger: Trigger,
    keeps_alive: bool,
}

#[derive(Default)]
struct Loop {
    /// Each is a function and its arguments.
    ticks: VecDeque<Storage>,
    completions: VecDeque<Storage>,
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
        self.ticks.iter().chain(&self.completions).for_each(|&call| marker.mark(call));
        self.handles.values().for_each(|handle| marker.mark(handle.callback));
    }
}

impl Loop {
    fn add(&mut self, callback: Value, trigger: Trigger) -> JsResult {
        self.last_id += 1;
        match trigger {
            Trigger::Time(due) => _ = self.timers.insert((due, self.last_id)),
            Trigger::Immediate => _ = self.immediates.insert(self.last_id),
            Trigger::Ready(descriptor, events) => _ = self.watchers.insert(self.last_id, (descriptor, events)),
        }
        self.alive += 1;
        self.handles.insert(self.last_id, Handle { callback, trigger, keeps_alive: true });
        Ok(self.last_id.into())
    }

    fn remove(&mut self, id: u64) -> Option<Value> {
        let handle = self.handles.remove(&id)?;
        match handle.trigger {
            Trigger::Time(due) => _ = self.timers.remove(&(due, id)),
            Trigger::Immediate => _ = self.immediates.remove(&id),
            Trigger::Ready(..) => _ = self.watchers.remove(&id),
        }
        self.alive -= usize::from(handle.keeps_alive);
        Some(handle.callback)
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
        self.watchers.keys().zip(watched).filter(|(_, watched)| watched.revents != 0).map(|(&id, _)| id).collect()
    }
}

pub(crate) fn callback_argument(vm: &mut Vm, value: Value) -> JsResult {
    if value.is_callable() { Ok(value) } else { Err(vm.wrong_type("callback", "of type function", value)) }
}

pub(crate) fn next_tick(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    callback_argument(vm, args.get(0))?;
    add_tick(vm, &args);
    DONE
}

/// `call` is a function and its arguments.
pub(crate) fn add_tick(vm: &mut Vm, call: &[Value]) {
    let call = vm.storage_from(call);
    vm.state::<Loop>().ticks.push_back(call);
}

/// Makes a call in the I/O phase of the next turn.
pub(crate) fn add_completion(vm: &mut Vm, call: &[Value]) {
    let call = vm.storage_from(call);
    vm.state::<Loop>().completions.push_back(call);
}

fn call_stored(vm: &mut Vm, call: Storage) {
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
        let Some(promise) = vm.take_unhandled_rejection() else { return };
        if let PromiseState::Rejected(reason) = PromiseState::of(promise) {
            host::handle_rejection(vm, promise, reason);
        }
    }
}

fn fire(vm: &mut Vm, ids: Vec<u64>) {
    for id in ids {
        if let Some(callback) = vm.state::<Loop>().remove(id) {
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
        vm.state::<Loop>().add(args.get(0), Trigger::Ready(descriptor, events))
    }
    build(vm, |binding| {
        binding
            .export("after", 2, |vm, _, args| {
                let due = Instant::now() + Duration::from_millis(vm.to_uint32(args.get(1))?.into());
                vm.state::<Loop>().add(args.get(0), Trigger::Time(due))
            })
            .export("immediately", 1, |vm, _, args| vm.state::<Loop>().add(args.get(0), Trigger::Immediate))
            .export("whenReadable", 2, |vm, _, args| watch(vm, args, libc::POLLIN))
            .export("whenWritable", 2, |vm, _, args| watch(vm, args, libc::POLLOUT))
            .export("complete", 1, |vm, _, args| {
                add_completion(vm, &args);
                DONE
            })
            .export("cancel", 1, |vm, _, args| {
                let id = vm.to_length(args.get(0))?;
                Ok(vm.state::<Loop>().remove(id).is_some().into())
            })
            .export("keepAlive", 2, |vm, _, args| {
                let (id, wanted) = (vm.to_length(args.get(0))?, args.get(1).is_truthy());
                let state = vm.state::<Loop>();
                if let Some(handle) = state.handles.get_mut(&id) {
                    let before = std::mem::replace(&mut handle.keeps_alive, wanted);
                    state.alive = state.alive + usize::from(wanted) - usize::from(before);
                }
                DONE
            });
    })
}
