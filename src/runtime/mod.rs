//! A program that another has loaded, from its start to its end.

mod builder;
mod error;
mod escape;
mod values;

use std::rc::{Rc, Weak};

pub use builder::{Builder, Cache};
pub use error::{Error, Exception, HostError};
use escape::Stop;
use serde::Serialize;
use serde::de::DeserializeOwned;
use thermos_loader::{Report, Run, Session};
use thermos_node::{Ending, Store, embedded};
use thermos_vm::{External, OwnedVm, Vm};

/// A loaded program, with a heap and an event loop of its own. JavaScript runs only during a call of a method.
///
/// Dropping it leaves a cache entry if one is due, and frees its memory. Timers that are pending never fire.
pub struct Runtime(State);

enum State {
    Live(OwnedVm, Weak<dyn Store>, Rc<Session>),
    Ended(Error, Report),
}

#[derive(Default)]
struct Current(Option<Rc<Session>>);

impl External for Current {}

fn session(vm: &mut Vm) -> Rc<Session> {
    vm.state::<Current>().0.clone().expect("`start` has set it")
}

fn exit(vm: &mut Vm, ending: Ending) -> ! {
    session(vm).close(vm);
    let why = embedded::last_words(vm).map_or(Error::Exited(ending.code()), Error::Uncaught);
    escape::stop(vm, Stop::Ended(why))
}

impl Runtime {
    /// Starts setting one up.
    pub fn builder() -> Builder {
        Builder::default()
    }

    fn start(run: Run, is_main: bool, functions: Vec<(String, values::HostFunction)>) -> Result<Runtime, Error> {
        let (session, mut vm, launch) = Session::open(run, exit).map_err(Error::Open)?;
        let session = Rc::new(session);
        vm.state::<Current>().0 = Some(session.clone());
        vm.on_fatal(|vm, message| escape::stop(vm, Stop::Ended(Error::Fatal(message.into()))));
        let mut runtime = Runtime(State::Live(vm, Rc::downgrade(&launch.store), session));
        let loaded = runtime.enter(|vm| {
            let exports =
                embedded::load(vm, launch, is_main, |vm| values::connect(vm, functions)).ok_or(Error::Unsettled)?;
            exports.map(|exports| values::set_exports(vm, exports)).map_err(|pending| values::thrown(vm, pending))
        });
        match loaded {
            // A command may do all its work at the top level.
            Ok(()) | Err(Error::Exited(_)) => Ok(runtime),
            Err(error) => Err(error),
        }
    }

    fn enter<R>(&mut self, work: impl FnOnce(&mut Vm) -> Result<R, Error>) -> Result<R, Error> {
        let (vm, store) = match &mut self.0 {
            State::Live(vm, store, _) => (vm, store.clone()),
            State::Ended(why, _) => return Err(why.clone()),
        };
        let (why, panic) = match escape::attempt(vm, work) {
            Ok(outcome) => return outcome,
            Err(Stop::Ended(why)) => (why, None),
            Err(Stop::Panicked(panic)) => (Error::Fatal("a panic has ended the runtime".into()), Some(panic)),
        };
        let sources: Vec<_> = vm.sources().map(Rc::downgrade).collect();
        self.0 = State::Ended(why.clone(), self.report());
        // SAFETY: the VM has just been dropped, and it alone handed these out. The store owns sources, so it is first.
        unsafe {
            escape::release(&store);
            sources.iter().for_each(|source| escape::release(source));
        }
        panic.map_or(Err(why), |panic| std::panic::resume_unwind(panic))
    }

    /// The embedder may have changed any file since the program last ran.
    fn resume<R>(&mut self, work: impl FnOnce(&mut Vm) -> Result<R, Error>) -> Result<R, Error> {
        self.enter(|vm| (embedded::note_contact(vm), work(vm)).1)
    }

    /// Calls a function that the program exports, with a tuple of arguments. If that gives a promise, the event loop
    /// runs until it is settled. `"default"` also names a CommonJS module that is itself a function.
    ///
    /// Values cross as `JSON.stringify` writes them, and `undefined` as `null`. [`Value`](crate::Value) takes any.
    ///
    /// ```
    /// # let folder = tempfile::tempdir()?;
    /// # let script = folder.path().join("handler.mjs");
    /// use thermos::{Cache, Runtime, Value, json};
    ///
    /// std::fs::write(&script, r#"
    ///     import { setTimeout } from "node:timers/promises";
    ///     export async function handler(event, delay) {
    ///         await setTimeout(delay);
    ///         return { status: 200, body: event.path.split("/") };
    ///     }"#)?;
    /// let mut runtime = Runtime::builder().cache(Cache::Off).load(&script)?;
    /// let response: Value = runtime.call("handler", (json!({ "path": "a/b" }), 5))?;
    /// assert_eq!(response, json!({ "status": 200, "body": ["a", "b"] }));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn call<R: DeserializeOwned>(&mut self, name: &str, arguments: impl Serialize) -> Result<R, Error> {
        let arguments = match serde_json::to_string(&arguments) {
            Ok(unit) if unit == "null" => Ok("[]".into()),
            Ok(array) if array.starts_with('[') => Ok(array),
            Ok(_) => Err("they must be a tuple, such as `(value,)`".into()),
            Err(error) => Err(error.to_string()),
        };
        let arguments =
            arguments.map_err(|error: String| Error::Conversion(format!("the arguments of '{name}': {error}")))?;
        let result = self.resume(|vm| values::call(vm, name, &arguments))?;
        serde_json::from_str(&result).map_err(|error| Error::Conversion(format!("the result of '{name}': {error}")))
    }

    /// Runs the event loop until the program ends, as `thermos` would, and gives the exit code.
    ///
    /// ```
    /// # let folder = tempfile::tempdir()?;
    /// # let script = folder.path().join("cli.js");
    /// use thermos::{Cache, Runtime};
    ///
    /// std::fs::write(&script, "setTimeout(() => process.exit(Number(process.argv[2])))")?;
    /// let mut runtime = Runtime::builder().cache(Cache::Off).as_main(["3"]).load(&script)?;
    /// assert_eq!(runtime.finish(), Ok(3));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn finish(&mut self) -> Result<i32, Error> {
        match self.resume(|vm| embedded::finish(vm)) {
            Err(Error::Exited(code)) => Ok(code),
            outcome => outcome,
        }
    }

    /// What has been loaded and done so far.
    pub fn report(&self) -> Report {
        match &self.0 {
            State::Live(vm, _, session) => session.report(vm.counters),
            State::Ended(_, report) => *report,
        }
    }
}

impl std::fmt::Debug for Runtime {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Runtime").field("report", &self.report()).finish_non_exhaustive()
    }
}

impl Drop for Runtime {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            let _ = self.enter(|vm| (session(vm).close(vm), Ok(())).1);
        }
        thermos_node::forget_disk();
    }
}
