//! A run that has its process to itself, and ends it.

use std::ffi::CString;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use thermos_cache_format::Profile;
use thermos_node::Ending;
use thermos_vm::{External, Vm};

use crate::{CacheMode, Input, Run, Session, linger, signals};

pub(crate) struct Process {
    pub(crate) session: Session,
    pub(crate) report: Option<CString>,
    record_profile: Option<PathBuf>,
    is_training: bool,
}

#[derive(Default)]
struct Current(Option<&'static Process>);

impl External for Current {}

fn is_same_file(a: &Path, b: &Path) -> bool {
    let identity =
        |path: &Path| path.metadata().ok().filter(|found| found.is_file()).map(|found| (found.dev(), found.ino()));
    identity(a).is_some_and(|a| Some(a) == identity(b))
}

/// Runs a program and ends the process. It returns only if the program could not be started, and then says why.
pub fn run(run: Run) -> String {
    let (record_profile, is_training) =
        (run.record_profile.as_ref().and_then(|path| std::path::absolute(path).ok()), run.is_training);
    if let Some(path) = run.record_profile.as_ref().filter(|path| !Profile::may_replace(path)) {
        return format!("{} exists and is not a profile; choose another name", path.display());
    }
    if let (Some(report), Input::File(script, _)) = (&run.settings.report, &run.input)
        && is_same_file(report, script)
    {
        return format!("THERMOS_REPORT names {} itself; choose another name", script.display());
    }
    let report = run.settings.report.as_ref().and_then(|path| CString::new(path.as_os_str().as_bytes()).ok());
    let (session, mut vm, launch) = match Session::open(run, exit) {
        Ok(opened) => opened,
        Err(error) => return error,
    };
    let process: &'static Process = Box::leak(Box::new(Process { session, report, record_profile, is_training }));
    vm.state::<Current>().0 = Some(process);
    vm.on_fatal(|vm, _| process.write_report(vm));
    // SAFETY: the VM is never dropped, since the process ends first, and it runs on this thread.
    unsafe { signals::set_running(process, &raw mut *vm) };
    if process.report.is_some() {
        signals::report_before_dying();
    }
    if process.session.destination.is_some() && process.session.modules.settings.mode == CacheMode::Background {
        linger::start_timer();
    }
    vm.run(|vm| thermos_node::run(vm, launch))
}

impl Process {
    fn write_report(&self, vm: &Vm) {
        if let Some(path) = &self.report
            && let Err(error) = self.session.report(vm.counters).write_to(path)
        {
            thermos_vm::tell!("thermos: cannot write the report to {}: {error}", path.to_string_lossy());
        }
    }
}

/// The program may have set one under which its own cache would be unreadable.
pub(crate) fn with_private_umask(work: impl FnOnce()) {
    let before = rustix::process::umask(rustix::fs::Mode::from_raw_mode(0o077));
    work();
    rustix::process::umask(before);
}

fn exit(vm: &mut Vm, ending: Ending) -> ! {
    let (process, mut code) = (vm.state::<Current>().0.expect("`run` has set it"), ending.code());
    process.write_report(vm);
    if let Some(path) =
        process.record_profile.as_ref().filter(|_| !process.is_training || ending != Ending::UncaughtError)
        && let Err(error) = process.session.write_profile(vm, path)
    {
        thermos_vm::tell!("thermos: cannot write the profile to {}: {error}", path.display());
        code = 1;
    }
    let _ = std::io::Write::flush(&mut std::io::stdout());
    with_private_umask(|| process.session.close(vm));
    // SAFETY: all output is written, and nothing that `exit` would run matters. It might wait for the JIT's thread.
    unsafe { libc::_exit(code) }
}
