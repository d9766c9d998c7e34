//! Runs a program step by step, in a process that belongs to another.

use thermos_vm::PromiseState;

use crate::host::{self, Entry, Launch, Program};
pub use crate::host::{explain, finish};
pub use crate::modules::note_contact;
use crate::support::*;
use crate::{event_loop, modules};

/// Runs the entry to its end, through any top-level `await`, and gives its exports. `None` if it never ends.
pub fn load(
    vm: &mut Vm,
    launch: Launch,
    is_main: bool,
    prepare: impl FnOnce(&mut Vm) -> JsResult<()>,
) -> Option<JsResult> {
    let program = vm.state::<Program>();
    (program.is_embedded, program.is_library) = (true, !is_main);
    let entry = if let Entry::File(entry) = &launch.entry { Some(entry.clone()) } else { None };
    host::start(vm, launch, prepare);
    let has_ended = |vm: &mut Vm| !vm.state::<Program>().is_awaiting;
    event_loop::run(vm, &has_ended);
    has_ended(vm).then(|| entry.map_or(DONE, |entry| modules::exports_of_entry(vm, &entry)))
}

/// Runs what a call has left to do at once. If it gave a promise, turns the event loop until that is settled.
/// `None` if nothing is left that could settle it.
pub fn settle(vm: &mut Vm, outcome: JsResult) -> Option<JsResult> {
    let promise = vm.new_promise();
    vm.mark_handled(promise);
    vm.complete_promise(promise, outcome);
    event_loop::drain(vm);
    event_loop::run(vm, &|_| PromiseState::of(promise) != PromiseState::Pending);
    match PromiseState::of(promise) {
        PromiseState::Pending => None,
        PromiseState::Fulfilled(value) => Some(Ok(value)),
        PromiseState::Rejected(error) => Some(Err(vm.throw(error))),
    }
}

/// The report of the uncaught error that has ended the program, if one has.
pub fn last_words(vm: &mut Vm) -> Option<String> {
    vm.state::<Program>().last_words.take()
}
