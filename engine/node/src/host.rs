//! Runs a program from its entry to its exit.

use std::path::PathBuf;
use std::rc::Rc;
use std::time::Instant;

use thermos_vm::{Activation, Goal, Origin, PromiseState};

use crate::modules::{self, Format, Resolution, Store};
use crate::support::*;
use crate::{builtin, event_loop, inspect, process};

/// Node's exit code for a top-level `await` that never ends.
const UNSETTLED_AWAIT: i32 = 13;

pub enum Entry {
    File(Resolution),
    Code(String),
}

/// Why a program has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exit(i32),
    UncaughtError,
}

impl Ending {
    pub fn code(self) -> i32 {
        match self {
            Ending::Exit(code) => code,
            Ending::UncaughtError => 1,
        }
    }
}

pub struct Launch {
    pub entry: Entry,
    /// The script as the command line names it. `process.argv` shows it with its links unresolved.
    pub named: Option<PathBuf>,
    /// What follows the script in `process.argv`.
    pub arguments: Vec<String>,
    /// Classic scripts to run first.
    pub includes: Vec<PathBuf>,
    pub expose_test262: bool,
    pub enable_source_maps: bool,
    /// What [`crate::leading_node_options`] found.
    pub node_options: Vec<String>,
    /// `process.execPath`, if that is not this process's own.
    pub executable: Option<PathBuf>,
    /// The image that is run. A process that the program forks needs it too.
    pub image: Option<PathBuf>,
    pub store: Rc<dyn Store>,
    /// Ends the process, or the embedded runtime, once all output is written.
    pub exit: fn(&mut Vm, Ending) -> !,
}

#[derive(Default)]
pub(crate) struct Program {
    /// `process.argv` without the executable.
    pub(crate) arguments: Vec<String>,
    /// `process.execArgv`
    pub(crate) node_options: Vec<String>,
    pub(crate) executable: Option<PathBuf>,
    pub(crate) image: Option<PathBuf>,
    pub(crate) started: Option<Instant>,
    pub(crate) exit_code: Option<i32>,
    /// Whether the entry is a module that has not come to its end.
    pub(crate) is_awaiting: bool,
    /// An imported file that no package speaks for is then a module, and unhandled rejections are ignored.
    pub(crate) is_test262: bool,
    /// The process is another program's, which keeps its signals, its directory and its environment.
    pub(crate) is_embedded: bool,
    /// The entry is not the main module.
    pub(crate) is_library: bool,
    /// In an embedded runtime, what would be printed of an uncaught error.
    pub(crate) last_words: Option<String>,
    is_exiting: bool,
    exit: Option<fn(&mut Vm, Ending) -> !>,
}

impl External for Program {}

/// Emits `exit`, whose listeners may change the code, and ends the process.
pub(crate) fn exit(vm: &mut Vm) -> ! {
    let program = vm.state::<Program>();
    let code = program.exit_code.unwrap_or(0);
    if !std::mem::replace(&mut program.is_exiting, true) {
        let outcome = process::emit(vm, "exit", &[code.into()]);
        handle_uncaught(vm, outcome);
    }
    let code = vm.state::<Program>().exit_code.unwrap_or(0);
    end(vm, Ending::Exit(code))
}

pub(crate) fn end(vm: &mut Vm, ending: Ending) -> ! {
    crate::bindings::terminal::restore_terminal();
    let exit = vm.state::<Program>().exit.expect("`run` has set it");
    exit(vm, ending)
}

/// Runs the program, and then [`Launch::exit`].
pub fn run(vm: &mut Vm, launch: Launch) -> ! {
    start(vm, launch, |_| Ok(()));
    finish(vm)
}

/// Runs the entry, and all that follows it before the event loop's first turn. `prepare` may change the globals.
pub(crate) fn start(vm: &mut Vm, launch: Launch, prepare: impl FnOnce(&mut Vm) -> JsResult<()>) {
    let script = match (&launch.named, &launch.entry) {
        (Some(named), _) => {
            crate::path::resolve(vm, &[named.to_string_lossy()]).map_err(|pending| vm.catch(pending)).ok()
        }
        (None, Entry::File(file)) => Some(file.path.to_string_lossy().into_owned()),
        (None, Entry::Code(_)) => None,
    };
    let program = vm.state::<Program>();
    (program.executable, program.image) = (launch.executable.clone(), launch.image.clone());
    program.arguments = script.into_iter().chain(launch.arguments.iter().cloned()).collect();
    (program.started, program.is_test262, program.exit) =
        (Some(Instant::now()), launch.expose_test262, Some(launch.exit));
    program.node_options.clone_from(&launch.node_options);
    modules::set_store(vm, launch.store.clone());
    vm.set_module_host(modules::es::HOST);
    crate::globals::define(vm);
    if launch.expose_test262 {
        thermos_builtins::test262::install(vm);
    }
    let outcome = prepare(vm).and_then(|()| run_entry(vm, launch));
    handle_uncaught(vm, outcome);
    event_loop::drain(vm);
}

/// Runs the event loop to its end, and then [`Launch::exit`].
pub fn finish(vm: &mut Vm) -> ! {
    loop {
        event_loop::run(vm, &|_| false);
        let code = vm.state::<Program>().exit_code.unwrap_or(0);
        let outcome = process::emit(vm, "beforeExit", &[code.into()]);
        handle_uncaught(vm, outcome);
        event_loop::drain(vm);
        if !event_loop::is_alive(vm) {
            break;
        }
    }
    let program = vm.state::<Program>();
    if program.is_awaiting && program.exit_code.is_none() {
        program.exit_code = Some(UNSETTLED_AWAIT);
        print_error("Warning: Detected unsettled top-level await");
    }
    exit(vm)
}

fn run_entry(vm: &mut Vm, launch: Launch) -> JsResult<()> {
    if launch.enable_source_maps {
        vm.call_builtin("source_maps", "enable", &[Value::TRUE])?;
    }
    crate::options::apply(vm)?;
    for path in launch.includes {
        modules::run_main(vm, &Resolution { path, format: Format::Script })?;
    }
    match launch.entry {
        Entry::File(file) => modules::run_main(vm, &file),
        Entry::Code(code) => {
            modules::expose_as_globals(vm)?;
            let source = modules::detect(vm, "[eval]", code, Goal::Script)?;
            modules::run_source(vm, &source)
        }
    }
}

/// Gives an exception to the program's listeners, or else reports it and ends the process.
pub(crate) fn handle_uncaught<T>(vm: &mut Vm, outcome: JsResult<T>) {
    if let Err(pending) = outcome {
        let error = vm.catch(pending);
        raise(vm, error, "uncaughtException");
    }
}

/// The promises that were reported as unhandled, for as long as they live.
#[derive(Default)]
struct Reported(Vec<Object>);

impl External for Reported {
    fn trace(&self, marker: &mut Marker) {
        self.0.iter().filter(|&&promise| PromiseState::is_handled(promise)).for_each(|&promise| marker.mark(promise));
    }

    fn sweep(&mut self, marker: &Marker) {
        self.0.retain(|&promise| marker.is_live(promise));
    }
}

/// Emits `rejectionHandled` for one of those that has a handler now, if there is any.
pub(crate) fn report_late_handling(vm: &mut Vm) -> bool {
    let Reported(promises) = vm.state();
    let Some(index) = promises.iter().position(|&promise| PromiseState::is_handled(promise)) else { return false };
    let promise = promises.remove(index);
    let outcome = process::emit(vm, "rejectionHandled", &[promise.into()]);
    handle_uncaught(vm, outcome);
    true
}

pub(crate) fn handle_rejection(vm: &mut Vm, promise: Object, reason: Value) {
    if vm.state::<Program>().is_test262 {
        return;
    }
    // Watching costs time in every turn, so it is done only for a program that listens.
    if process::has_listener(vm, "rejectionHandled") {
        vm.state::<Reported>().0.push(promise);
    }
    match process::emit(vm, "unhandledRejection", &[reason, promise.into()]) {
        Ok(false) if reason.is_object() => raise(vm, reason, "unhandledRejection"),
        Ok(false) => {
            let message =
                format!("A promise was rejected with the reason \"{}\", and nothing handled it.", vm.describe(reason));
            let pending = vm.coded(Intrinsic::ErrorPrototype, "ERR_UNHANDLED_REJECTION", &message);
            let error = vm.catch(pending);
            raise(vm, error, "unhandledRejection");
        }
        outcome => handle_uncaught(vm, outcome),
    }
}

/// Whether a domain or the program's capture callback has taken the error.
fn is_captured(vm: &mut Vm, error: Value) -> JsResult<bool> {
    for name in ["domain", "process/extras"] {
        if let Some(module) = builtin::loaded(vm, name)
            && vm.send(module, "_handle", &[error])?.is_truthy()
        {
            return Ok(true);
        }
    }
    Ok(false)
}

pub(crate) fn raise(vm: &mut Vm, error: Value, origin: &str) {
    /// Node's exit code for an exception in the listener of `uncaughtException`.
    const HANDLER_FAILED: i32 = 7;
    let arguments = [error, vm.string(origin)];
    let outcome = process::emit(vm, "uncaughtExceptionMonitor", &arguments);
    match outcome.and_then(|_| Ok(is_captured(vm, error)? || process::emit(vm, "uncaughtException", &arguments)?)) {
        Ok(true) => return,
        Ok(false) => {}
        Err(pending) => {
            let error = vm.catch(pending);
            report(vm, error);
            end(vm, Ending::Exit(HANDLER_FAILED))
        }
    }
    let program = vm.state::<Program>();
    program.exit_code = Some(1);
    if !std::mem::replace(&mut program.is_exiting, true) {
        _ = process::emit(vm, "exit", &[1.into()]).map_err(|pending| vm.catch(pending));
    }
    report(vm, error);
    let code = vm.state::<Program>().exit_code.filter(|&code| code != 1);
    end(vm, code.map_or(Ending::UncaughtError, Ending::Exit))
}

pub(crate) fn print_error(line: &str) {
    _ = crate::fs::write_all(2, format!("{line}\n").as_bytes());
}

fn report(vm: &mut Vm, error: Value) {
    let text = explain(vm, error);
    match vm.state::<Program>() {
        program if program.is_embedded => program.last_words = Some(text),
        _ => print_error(&text),
    }
}

/// The line that threw an error, and then the error with its stack.
pub fn explain(vm: &mut Vm, error: Value) -> String {
    let captured = error.as_object().and_then(|error| vm.captured_stack(error));
    let thrown_at =
        captured.into_iter().flat_map(|captured| captured.frames).find_map(|frame| match frame.activation {
            Activation::Script { function, position } if vm.source_of(function).origin != Origin::Internal => {
                Some((function, position))
            }
            _ => None,
        });
    let excerpt = thrown_at.map(|(function, position)| vm.excerpt_at(&vm.source_of(function).clone(), position) + "\n");
    excerpt.unwrap_or_default() + &show(vm, error) + &crate::globals::note_on(vm, error).unwrap_or_default()
}

fn show(vm: &mut Vm, error: Value) -> String {
    let Some(object) = error.as_object() else { return format!("Uncaught {}", vm.describe(error)) };
    if vm.named_slot(object, names::STACK).is_none() {
        let name = vm.constructor_name(object).unwrap_or("Object".into());
        if let Some(message) = vm.peek(object, names::MESSAGE) {
            return format!("{name}: {}", vm.describe(message));
        }
    }
    // An error with no property of its own to show needs no inspector.
    let slots = vm.named_slots(object);
    let has_details = slots.iter().any(|&(name, slot)| {
        name == names::CAUSE || slot.attributes.contains(Attributes::ENUMERABLE) && !vm.is_private(name)
    });
    let shown = match has_details || object.kind() != Kind::Error {
        true => inspect::show(vm, error, inspect::Options::DEFAULT).map(|shown| vm.string(&shown)),
        false => vm.get(object, names::STACK),
    };
    let shown = shown.map_err(|pending| vm.catch(pending)).ok().and_then(Value::as_string);
    if let Some(text) = shown { vm.rust_string(text) } else { vm.describe(error) }
}
