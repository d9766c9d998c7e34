//! Runs a program from its entry to its exit.

use std::path::PathBuf;
use std::rc::Rc;

use thermos_vm::{Attributes, External, Goal, JsResult, Origin, PromiseState, Value, Vm};

use crate::modules::{self, Format, Resolution, Store};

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
    /// What follows the script in `process.argv`.
    pub arguments: Vec<String>,
    /// Classic scripts to run first.
    pub includes: Vec<PathBuf>,
    pub expose_test262: bool,
    pub store: Rc<dyn Store>,
    /// Ends the process, once all output is written.
    pub exit: fn(&mut Vm, Ending) -> !,
}

#[derive(Default)]
pub(crate) struct Host {
    pub(crate) argv: Vec<String>,
    exit: Option<fn(&mut Vm, Ending) -> !>,
}

impl External for Host {}

pub(crate) fn exit(vm: &mut Vm, ending: Ending) -> ! {
    let exit = vm.state::<Host>().exit.expect("`run` has set it");
    exit(vm, ending)
}

/// Runs the program, and then [`Launch::exit`].
pub fn run(vm: &mut Vm, launch: Launch) -> ! {
    let executable = std::env::args_os().next().unwrap_or_default().to_string_lossy().into_owned();
    let script =
        if let Entry::File(file) = &launch.entry { Some(file.path.to_string_lossy().into_owned()) } else { None };
    let argv = std::iter::once(executable).chain(script).chain(launch.arguments.iter().cloned()).collect();
    *vm.state::<Host>() = Host { argv, exit: Some(launch.exit) };
    modules::set_store(vm, launch.store.clone());
    vm.set_module_host(modules::es::HOST);
    define_globals(vm);
    if launch.expose_test262 {
        thermos_builtins::test262::install(vm);
        vm.state::<modules::es::ImportsAreModules>().0 = true;
    }
    let ending = match run_to_end(vm, launch) {
        Ok(code) => Ending::Exit(code),
        Err(pending) => {
            let error = vm.catch(pending);
            report_uncaught(vm, error);
            Ending::UncaughtError
        }
    };
    exit(vm, ending)
}

fn define_globals(vm: &mut Vm) {
    let global = vm.global();
    vm.on(global)
        .property("global", global, Attributes::DATA)
        .lazy("console", crate::console::make, Attributes::METHOD)
        .lazy("process", crate::process::make, Attributes::METHOD);
}

fn run_to_end(vm: &mut Vm, launch: Launch) -> JsResult<i32> {
    for path in launch.includes {
        modules::run_main(vm, &Resolution { path, format: Format::Script })?;
    }
    let has_ended = match launch.entry {
        Entry::File(file) => modules::run_main(vm, &file)?,
        Entry::Code(code) => {
            modules::expose_as_globals(vm)?;
            let source = vm.load_source("[eval]", Origin::File, code, Goal::Script)?;
            modules::run_script(vm, &source).map(|_| true)?
        }
    };
    vm.run_jobs()?;
    let unhandled = vm.take_unhandled_rejection().filter(|_| !launch.expose_test262);
    if let Some(PromiseState::Rejected(reason)) = unhandled.map(PromiseState::of) {
        return Err(vm.throw(reason));
    }
    if !has_ended {
        eprintln!("Warning: Detected unsettled top-level await");
        return Ok(UNSETTLED_AWAIT);
    }
    Ok(0)
}

fn report_uncaught(vm: &mut Vm, error: Value) {
    let stack =
        error.as_object().and_then(|error| vm.get(error, thermos_vm::names::STACK).ok()).and_then(Value::as_string);
    let captured = error.as_object().and_then(|error| vm.captured_stack(error));
    let thrown_at =
        captured.into_iter().flat_map(|captured| captured.frames).find_map(|frame| match frame.activation {
            thermos_vm::Activation::Script { function, position } => Some((function, position)),
            thermos_vm::Activation::Native(_) => None,
        });
    if let Some((function, position)) = thrown_at {
        eprintln!("{}", vm.excerpt_at(&vm.source_of(function).clone(), position));
    }
    match (stack, error.as_object()) {
        (Some(stack), _) => eprintln!("{}", vm.rust_string(stack)),
        (None, Some(object)) => {
            let name = vm.constructor_name(object).unwrap_or("Object".into());
            let message = vm.peek(object, thermos_vm::names::MESSAGE).map(|message| vm.describe(message));
            eprintln!("{name}: {}", message.unwrap_or_default());
        }
        (None, None) => eprintln!("Uncaught {}", vm.describe(error)),
    }
}
