//! `process`. Whatever costs more than a function is made at its first use.

mod environment;
mod output;

use std::time::Duration;

pub(crate) use output::{
    is_output_untouched, is_terminal, make_output_prototype, make_terminal_prototype, note_progress, print,
};

use crate::host::{self, Program};
use crate::support::*;
use crate::{builtin, event_loop};

/// The release of Node whose behaviour this host follows.
const NODE_VERSION: &str = "26.0.0";
/// That release's. Libraries read it to learn which of the language's features they can count on.
const V8_VERSION: &str = "14.6.0";

/// Emits an event on `process`, and says whether it had a listener.
pub(crate) fn emit(vm: &mut Vm, event: &str, arguments: &[Value]) -> JsResult<bool> {
    // Without `events`, nothing can have been added.
    let Some(process) = builtin::loaded(vm, "events").and_then(|_| builtin::loaded(vm, "process")) else {
        return Ok(false);
    };
    let mut all = List::from_slice(vm, &[Value::UNDEFINED]);
    let event = vm.string(event);
    all.set(vm, 0, event);
    all.extend(vm, arguments);
    Ok(vm.send(process, "emit", &all)?.is_truthy())
}

pub(crate) fn has_listener(vm: &mut Vm, event: &str) -> bool {
    let (table, event) = (vm.name("_events"), vm.name(event));
    let table = builtin::loaded(vm, "process").and_then(|process| vm.peek(process.as_object()?, table)?.as_object());
    table.is_some_and(|table| vm.peek(table, event).is_some())
}

/// A prototype that stands in for `EventEmitter.prototype`. When `events` loads, it links the two.
pub(crate) fn make_emitter(vm: &mut Vm) -> JsResult {
    const METHODS: &str = "addListener emit eventNames getMaxListeners listenerCount listeners off on once \
        prependListener prependOnceListener rawListeners removeAllListeners removeListener setMaxListeners";
    let parent = vm.intrinsic(Intrinsic::ObjectPrototype);
    let emitter = vm.new_prototype(Kind::Object, parent);
    vm.on(emitter).borrow("process/emitter/methods", METHODS, Attributes::METHOD);
    if let Some(events) = builtin::loaded(vm, "events") {
        let prototype = vm.member(events, "prototype")?.as_object();
        vm.set_prototype_of(emitter, prototype)?;
    }
    Ok(emitter.into())
}

pub(crate) fn current_directory(vm: &mut Vm) -> JsResult<String> {
    let directory = std::env::current_dir().map_err(|error| vm.system_error(error, "uv_cwd", &[]))?;
    Ok(directory.to_string_lossy().into_owned())
}

/// The working directory as a string, from when it is asked for until the program changes it.
#[derive(Default)]
struct Directory(Option<Value>);

impl External for Directory {
    fn trace(&self, marker: &mut Marker) {
        self.0.into_iter().for_each(|directory| marker.mark(directory));
    }
}

pub(crate) fn directory_string(vm: &mut Vm) -> JsResult {
    // The program that embeds a runtime may change it at any time.
    if let Some(known) = vm.state::<Directory>().0
        && !vm.state::<Program>().is_embedded
    {
        return Ok(known);
    }
    let directory = current_directory(vm).map(|directory| vm.string(&directory))?;
    Ok(*vm.state::<Directory>().0.insert(directory))
}

fn executable(vm: &mut Vm) -> String {
    let path = vm.state::<Program>().executable.clone().or_else(|| std::env::current_exe().ok());
    path.unwrap_or_default().to_string_lossy().into_owned()
}

fn set_exit_code(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let code = args.get(0);
    let number = if code.is_string() { vm.to_number(code)? } else { code.as_number().unwrap_or(f64::NAN) };
    if !code.is_nullish() && number.fract() != 0.0 {
        vm.integer_argument(if number.is_nan() { code } else { number.into() }, "code", i64::MIN..=i64::MAX)?;
    }
    vm.state::<Program>().exit_code = (!code.is_nullish()).then(|| thermos_vm::wrap_to_i32(number));
    DONE
}

fn exit(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    if !args.get(0).is_undefined() {
        set_exit_code(vm, this, args)?;
    }
    host::exit(vm)
}

/// In seconds.
pub(crate) fn uptime(vm: &mut Vm) -> f64 {
    vm.state::<Program>().started.map_or(0.0, |at| at.elapsed().as_secs_f64())
}

fn monotonic_time() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer is to a `timespec`.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

fn usage(vm: &mut Vm, _: Value, _: Args) -> JsResult {
    // SAFETY: zeroes are a valid `rusage`, which the call fills.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage
    };
    let [user, system] =
        [usage.ru_utime, usage.ru_stime].map(|time| Value::from(time.tv_sec * 1_000_000 + time.tv_usec));
    Ok(vm.record(&[("userCPUTime", user), ("systemCPUTime", system), ("maxRSS", usage.ru_maxrss.into())]).into())
}

fn make_hrtime(vm: &mut Vm, _: Value, _: Args) -> JsResult {
    let hrtime = vm.new_native("hrtime", 1, |vm, _, args| {
        let mut time = monotonic_time().as_nanos() as i64;
        if !args.get(0).is_undefined() && !vm.is_array(args.get(0))? {
            return Err(vm.wrong_type("time", "an instance of Array", args.get(0)));
        }
        if let Some(since) = args.get(0).as_object() {
            let (seconds, nanoseconds) = (vm.get_index(since, 0)?, vm.get_index(since, 1)?);
            let seconds = (vm.to_number(seconds)? as i64).saturating_mul(1_000_000_000);
            time = time.saturating_sub(seconds).saturating_sub(vm.to_number(nanoseconds)? as i64);
        }
        Ok(vm.new_array(&[time.div_euclid(1_000_000_000).into(), time.rem_euclid(1_000_000_000).into()]).into())
    });
    vm.on(hrtime.object()).export("bigint", 0, |vm, _, _| Ok(vm.big(monotonic_time().as_nanos() as i128)));
    Ok(hrtime.into())
}

pub(crate) fn make(vm: &mut Vm) -> JsResult {
    const EXTRAS: &str = "_rawDebug abort allowedNodeEnvironmentFlags availableMemory binding config constrainedMemory cpuUsage \
        emitWarning features hasUncaughtExceptionCaptureCallback kill loadEnvFile memoryUsage openStdin ref release \
        setSourceMapsEnabled setUncaughtExceptionCaptureCallback unref";
    const MISSING: &str = "dlopen execve initgroups setegid seteuid setgid setgroups setuid";
    let emitter = builtin::load(vm, "process/emitter")?.as_object();
    let process = vm.new_object_of(Kind::Object, emitter);
    vm.make_dictionary_for(process, 72);
    vm.on(process)
        .text("title", "thermos")
        .text("arch", "x64")
        .text("platform", "linux")
        .later("version", |vm, _, _| Ok(vm.string(&format!("v{NODE_VERSION}"))))
        .later("versions", |vm, _, _| {
            build(vm, |versions| {
                _ = versions
                    .text("node", NODE_VERSION)
                    .text("v8", V8_VERSION)
                    .text("thermos", env!("CARGO_PKG_VERSION"))
            })
        })
        .later("argv", |vm, _, _| {
            let arguments = vm.state::<Program>().arguments.clone();
            let executable = executable(vm);
            Ok(vm.strings(std::iter::once(executable).chain(arguments)))
        })
        .later("argv0", |vm, _, _| Ok(vm.string(&std::env::args_os().next().unwrap_or_default().to_string_lossy())))
        .later("execArgv", |vm, _, _| {
            let options = vm.state::<Program>().node_options.clone();
            Ok(vm.strings(options))
        })
        .later("execPath", |vm, _, _| {
            let path = executable(vm);
            Ok(vm.string(&path))
        })
        .later("env", environment::make)
        .later("pid", |_, _, _| Ok(std::process::id().into()))
        .later("ppid", |_, _, _| Ok(std::os::unix::process::parent_id().into()))
        .later("hrtime", make_hrtime)
        .later("stdout", |vm, _, _| output::make(vm, 1))
        .later("stderr", |vm, _, _| output::make(vm, 2))
        .later("stdin", output::make_input)
        .later("mainModule", |vm, _, _| Ok(crate::modules::main_module(vm)))
        .accessor(
            "exitCode",
            |vm, _, _| Ok(vm.state::<Program>().exit_code.map_or(Value::UNDEFINED, Value::from)),
            Some(set_exit_code),
        )
        .export("exit", 1, exit)
        .export("reallyExit", 1, |vm, _, args| {
            let code = vm.to_int32(args.get(0))?;
            host::end(vm, host::Ending::Exit(code))
        })
        .export("nextTick", 1, event_loop::next_tick)
        .export("getActiveResourcesInfo", 0, event_loop::active_resources)
        .export("resourceUsage", 0, usage)
        .export("cwd", 0, |vm, _, _| directory_string(vm))
        .export("chdir", 1, |vm, _, args| {
            if vm.state::<Program>().is_embedded {
                return Err(vm.type_error("process.chdir() is not supported in an embedded runtime"));
            }
            let (from, to) = (current_directory(vm).unwrap_or_default(), vm.string_argument(args.get(0), "directory")?);
            vm.state::<Directory>().0 = None;
            std::env::set_current_dir(&to)
                .map_err(|error| vm.system_error(error, "chdir", &[from.as_bytes(), to.as_bytes()]))?;
            DONE
        })
        .export("uptime", 0, |vm, _, _| Ok(uptime(vm).into()))
        .export("umask", 1, |vm, _, args| {
            let wanted = crate::fs::mode_argument(vm, args.get(0), "mask", 0o22)?;
            let before = rustix::process::umask(wanted);
            if args.get(0).is_undefined() {
                rustix::process::umask(before);
            }
            Ok(before.bits().into())
        })
        .export("getuid", 0, |_, _, _| Ok(rustix::process::getuid().as_raw().into()))
        .export("geteuid", 0, |_, _, _| Ok(rustix::process::geteuid().as_raw().into()))
        .export("getgid", 0, |_, _, _| Ok(rustix::process::getgid().as_raw().into()))
        .export("getegid", 0, |_, _, _| Ok(rustix::process::getegid().as_raw().into()))
        .export("getBuiltinModule", 1, |vm, _, args| {
            let name = vm.string_argument(args.get(0), "id")?;
            builtin::public_name(&name).map_or(DONE, |name| builtin::load(vm, name))
        })
        .borrow("process/extras", EXTRAS, Attributes::DATA)
        .export("getgroups", 0, |vm, _, _| {
            let mut groups = rustix::process::getgroups().unwrap_or_default();
            groups.extend(Some(rustix::process::getegid()).filter(|own| !groups.contains(own)));
            Ok(vm.new_array(&groups.iter().map(|group| group.as_raw().into()).collect::<Vec<_>>()).into())
        })
        .absent("process.", MISSING)
        .tag("process");
    if std::env::var_os("NODE_CHANNEL_FD").is_some() {
        vm.on(process).borrow("child_process/channel", "channel connected disconnect send", Attributes::DATA);
    }
    Ok(process.into())
}
