//! `node:os`. The executable is linked statically, so it reads `/proc` and `/etc/passwd` itself.

use crate::errors::SYSTEM_ERRORS;
use crate::support::*;

const SIGNALS: &[(&str, i32)] = constants!(
    SIGHUP SIGINT SIGQUIT SIGILL SIGTRAP SIGABRT SIGIOT SIGBUS SIGFPE SIGKILL SIGUSR1 SIGSEGV SIGUSR2 SIGPIPE SIGALRM
    SIGTERM SIGCHLD SIGSTKFLT SIGCONT SIGSTOP SIGTSTP SIGTTIN SIGTTOU SIGURG SIGXCPU SIGXFSZ SIGVTALRM SIGPROF
    SIGWINCH SIGIO SIGPOLL SIGPWR SIGSYS
);

const PRIORITIES: &[(&str, i32)] = &[
    ("PRIORITY_LOW", 19),
    ("PRIORITY_BELOW_NORMAL", 10),
    ("PRIORITY_NORMAL", 0),
    ("PRIORITY_ABOVE_NORMAL", -7),
    ("PRIORITY_HIGH", -14),
    ("PRIORITY_HIGHEST", -20),
];

/// `None` for this process.
fn process_argument(vm: &mut Vm, value: Value) -> JsResult<Option<rustix::process::Pid>> {
    let number = if value.is_undefined() { 0 } else { vm.integer_argument(value, "pid", 0..=i32::MAX.into())? };
    Ok(rustix::process::Pid::from_raw(number as i32))
}

fn contents(path: &str) -> String {
    String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).into_owned()
}

fn numbers(text: &str) -> impl Iterator<Item = f64> {
    text.split_ascii_whitespace().filter_map(|word| word.parse().ok())
}

/// What follows the colon, in each line that starts with `name`.
fn fields<'a>(text: &'a str, name: &str) -> impl Iterator<Item = &'a str> {
    text.lines().filter(move |line| line.starts_with(name)).filter_map(|line| Some(line.split_once(':')?.1.trim()))
}

fn memory(name: &str) -> JsResult {
    Ok((fields(&contents("/proc/meminfo"), name).flat_map(numbers).next().unwrap_or(0.0) * 1024.0).into())
}

fn kernel(vm: &mut Vm, name: &str) -> JsResult {
    Ok(vm.string(contents(&format!("/proc/sys/kernel/{name}")).trim_end()))
}

/// The seven fields of the user's line in `/etc/passwd`.
fn account(vm: &mut Vm, call: &str) -> JsResult<Vec<String>> {
    let (accounts, id) = (contents("/etc/passwd"), rustix::process::geteuid().as_raw().to_string());
    let mut accounts = accounts.lines().map(|line| line.split(':').map(String::from).collect::<Vec<_>>());
    accounts
        .find(|fields| fields.len() == 7 && fields[2] == id)
        .ok_or_else(|| vm.system_error(rustix::io::Errno::NOENT, call, &[]))
}

fn processors(vm: &mut Vm, _: Value, _: Args) -> JsResult {
    let (details, usage, processors) = (contents("/proc/cpuinfo"), contents("/proc/stat"), vm.new_array(&[]));
    for ((model, speed), line) in
        fields(&details, "model name").zip(fields(&details, "cpu MHz")).zip(usage.lines().skip(1))
    {
        let times = vm.new_object();
        let kinds = ["user", "nice", "sys", "idle", "", "irq"].into_iter().zip(numbers(line));
        kinds.filter(|kind| !kind.0.is_empty()).for_each(|(name, ticks)| _ = vm.on(times).data(name, ticks * 10.0));
        let speed = numbers(speed).next().unwrap_or(0.0).trunc();
        let processor =
            build(vm, |processor| _ = processor.text("model", model).data("speed", speed).data("times", times))?;
        vm.push_element(processors, processor);
    }
    Ok(processors.into())
}

pub(crate) fn parallelism(_: &mut Vm, _: Value, _: Args) -> JsResult {
    Ok(std::thread::available_parallelism().map_or(1, usize::from).into())
}

pub(crate) fn make(vm: &mut Vm) -> JsResult {
    build(vm, |os| {
        os.text("EOL", "\n")
            .text("devNull", "/dev/null")
            .export("arch", 0, |vm, _, _| Ok(vm.string("x64")))
            .export("machine", 0, |vm, _, _| Ok(vm.string("x86_64")))
            .export("platform", 0, |vm, _, _| Ok(vm.string("linux")))
            .export("endianness", 0, |vm, _, _| Ok(vm.string("LE")))
            .export("type", 0, |vm, _, _| kernel(vm, "ostype"))
            .export("release", 0, |vm, _, _| kernel(vm, "osrelease"))
            .export("version", 0, |vm, _, _| kernel(vm, "version"))
            .export("hostname", 0, |vm, _, _| kernel(vm, "hostname"))
            .export("totalmem", 0, |_, _, _| memory("MemTotal"))
            .export("freemem", 0, |_, _, _| memory("MemAvailable"))
            .export("uptime", 0, |_, _, _| Ok(numbers(&contents("/proc/uptime")).next().unwrap_or(0.0).into()))
            .export("loadavg", 0, |vm, _, _| {
                let averages: Vec<Value> = numbers(&contents("/proc/loadavg")).take(3).map(Value::from).collect();
                Ok(vm.new_array(&averages).into())
            })
            .export("cpus", 0, processors)
            .export("availableParallelism", 0, parallelism)
            .export("homedir", 0, |vm, _, _| {
                let home = std::env::var("HOME").or_else(|_| Ok(account(vm, "uv_os_homedir")?.swap_remove(5)))?;
                Ok(vm.string(&home))
            })
            .export("tmpdir", 0, |vm, _, _| {
                let set = ["TMPDIR", "TMP", "TEMP"].into_iter().flat_map(std::env::var).find(|path| !path.is_empty());
                let path = set.as_deref().unwrap_or("/tmp");
                Ok(vm.string(path.strip_suffix('/').filter(|path| !path.is_empty()).unwrap_or(path)))
            })
            .export("userInfo", 1, |vm, _, _| {
                let account = account(vm, "uv_os_get_passwd")?;
                build(vm, |user| {
                    user.data("uid", account[2].parse().unwrap_or(-1)).data("gid", account[3].parse().unwrap_or(-1));
                    user.text("username", &account[0]).text("homedir", &account[5]).text("shell", &account[6]);
                })
            })
            .later("constants", |vm, _, _| {
                let signals = build(vm, |signals| _ = signals.numbers(SIGNALS))?;
                let errors =
                    build(vm, |errors| SYSTEM_ERRORS.iter().for_each(|error| _ = errors.data(error.0, error.1)))?;
                let priorities = build(vm, |priorities| _ = priorities.numbers(PRIORITIES))?;
                let modes =
                    build(vm, |modes| _ = modes.numbers(constants!(RTLD_LAZY RTLD_NOW RTLD_GLOBAL RTLD_LOCAL)))?;
                Ok(vm
                    .record(&[("dlopen", modes), ("errno", errors), ("signals", signals), ("priority", priorities)])
                    .into())
            })
            .export("getPriority", 1, |vm, _, args| {
                let outcome = rustix::process::getpriority_process(process_argument(vm, args.get(0))?);
                outcome.map(Value::from).map_err(|error| vm.system_error(error, "uv_os_getpriority", &[]))
            })
            .export("setPriority", 2, |vm, _, args| {
                let (process, priority) = if args.len() > 1 { (args[0], args[1]) } else { (0.into(), args.get(0)) };
                let (process, priority) =
                    (process_argument(vm, process)?, vm.integer_argument(priority, "priority", -20..=19)?);
                let outcome = rustix::process::setpriority_process(process, priority as i32);
                outcome.map_err(|error| vm.system_error(error, "uv_os_setpriority", &[])).and(DONE)
            })
            .export("networkInterfaces", 0, crate::network_interfaces::list);
    })
}

/// `node:constants`
pub(crate) fn make_flat_constants(vm: &mut Vm) -> JsResult {
    let (system, class) = (vm.builtin_member("os", "constants")?, vm.intrinsic(Intrinsic::Object));
    let mut tables = [vm.new_object().into(); 6];
    for (table, name) in tables[1..].iter_mut().zip(["dlopen", "errno", "priority", "signals"]) {
        *table = vm.member(system, name)?;
    }
    tables[5] = vm.builtin_member("fs", "constants")?;
    vm.send(class, "assign", &tables)
}
