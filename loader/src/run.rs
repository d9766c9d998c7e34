//! One run, from choosing its stored code to the report at its end.

use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Instant;

use thermos_cache_format::profile::Loaded;
use thermos_cache_format::{Image, Profile, is_image, write_atomically};
use thermos_compiler::paths::Base;
use thermos_node::{Ending, Entry, Format, Launch, Resolution};
use thermos_vm::{External, Options, OwnedVm, Stored, Tier, Vm};

use crate::builder::{Destination, Moment, leave_entry};
use crate::store::Modules;
use crate::{CacheMode, Folder, Load, Program, Rejection, Settings};

pub enum Input {
    /// A script or an image. The format overrides what a script's name and package say.
    File(PathBuf, Option<Format>),
    /// An image that is open already.
    Image(Rc<Program>),
    Code(String),
}

pub struct Run {
    pub input: Input,
    pub arguments: Vec<String>,
    pub includes: Vec<PathBuf>,
    pub expose_test262: bool,
    pub enable_source_maps: bool,
    pub record_profile: Option<PathBuf>,
    /// A run that dies of an uncaught error writes no profile.
    pub is_training: bool,
    pub options: Options,
    pub settings: Settings,
}

impl Run {
    pub fn new(input: Input, arguments: Vec<String>, settings: Settings) -> Run {
        let options = Options::default();
        Run {
            input,
            arguments,
            includes: Vec::new(),
            expose_test262: false,
            enable_source_maps: false,
            record_profile: None,
            is_training: false,
            options,
            settings,
        }
    }
}

struct Session {
    modules: Rc<Modules>,
    destination: Option<Destination>,
    /// What the load is, unless the entry module turns out to have changed.
    load: Load,
    entry: Option<PathBuf>,
    record_profile: Option<PathBuf>,
    is_training: bool,
    started: Instant,
}

#[derive(Default)]
struct Current(Option<Session>);

impl External for Current {}

impl Program {
    /// The image that fills a file from `start` to `end`, or to the file's own end.
    pub fn open(path: &Path, file: &File, range: Option<std::ops::Range<u64>>) -> Result<Rc<Program>, String> {
        let explain = |error: &dyn std::fmt::Display| format!("Cannot run {}: {error}", path.display());
        let range = range
            .map_or_else(|| file.metadata().map(|metadata| 0..metadata.len()), Ok)
            .map_err(|error| explain(&error))?;
        let image = Image::open(file, range).map_err(|error| explain(&error))?;
        let folder = std::fs::canonicalize(path).map_err(|error| explain(&error))?.parent().map(Path::to_owned);
        let base = Base(folder.filter(|_| image.directory.kept.is_none()));
        Ok(Program::new(image, base))
    }

    pub fn entry(&self) -> Option<Resolution> {
        let modules = self.image.modules();
        let entry = modules.modules.get(modules.entry.to_native() as usize)?;
        Some(Resolution { path: self.base.restore(&entry.path), format: *Format::ALL.get(usize::from(entry.format))? })
    }
}

/// Runs a program and ends the process. It returns only if the program could not be started, and then says why.
pub fn run(run: Run) -> String {
    match start(run) {
        Ok((mut vm, launch)) => vm.run(|vm| thermos_node::run(vm, launch)),
        Err(error) => error,
    }
}

fn start(mut run: Run) -> Result<(OwnedVm, Launch), String> {
    let started = Instant::now();
    if let Input::File(path, _) = &run.input
        && path.is_file()
        && let Some(file) = File::open(path).ok().filter(is_image)
    {
        run.input = Input::Image(Program::open(path, &file, None)?);
    }
    if let Some(path) = &run.record_profile {
        if !Profile::may_replace(path) {
            return Err(format!("{} exists and is not a profile; choose another name", path.display()));
        }
        // Only the interpreter records, so a profile is whole only if nothing else runs.
        (run.options.max_tier, run.settings.mode) = (Tier::Interpreter, CacheMode::Off);
    }
    let shipped = if let Input::Image(program) = &run.input { Some(program.clone()) } else { None };
    let (notes, confirmed, time_validating) = Default::default();
    let mut modules = Modules {
        settings: run.settings,
        shipped,
        cached: None,
        runs_shipped: false,
        takes_notes: false,
        notes,
        confirmed,
        time_validating,
    };
    let cache_key = match &run.input {
        Input::File(path, format) => std::path::absolute(path)
            .ok()
            .map(|path| (path, format.map(|format| vec![format as u8]).unwrap_or_default())),
        Input::Image(program) => program.entry().map(|entry| (entry.path, program.image.hash.to_vec())),
        Input::Code(_) => None,
    };
    let (stored, load, destination) =
        choose_code(&mut modules, cache_key.filter(|_| !run.options.allow_natives_syntax));
    modules.takes_notes = destination.is_some() || run.record_profile.is_some();
    modules.time_validating.set(started.elapsed().saturating_sub(modules.time_hashing()));
    for program in [&modules.shipped, &modules.cached].into_iter().flatten().filter(|_| run.options.perf_map) {
        program.image.detach().map_err(|error| format!("Cannot copy the image for perf: {error}"))?;
    }
    let modules = Rc::new(modules);
    let named = if let Input::File(path, _) = &run.input { Some(path.clone()) } else { None };
    let entry = match run.input {
        Input::Code(code) => Entry::Code(code),
        Input::Image(program) => Entry::File(program.entry().ok_or("The image is damaged")?),
        Input::File(path, format) => Entry::File(
            thermos_node::resolve_entry(&*modules, &path, format)
                .ok_or_else(|| format!("Cannot find module '{}'", path.display()))?,
        ),
    };
    let mut vm = OwnedVm::new(run.options, thermos_builtins::LIBRARY, stored)
        .map_err(|error| format!("Cannot reserve memory: {error}"))?;
    vm.set_jit(Box::new(thermos_codegen::Jit::default()));
    vm.on_fatal(|vm| vm.state::<Current>().0.take().into_iter().for_each(|session| session.report(vm)));
    let path = if let Entry::File(entry) = &entry { Some(entry.path.clone()) } else { None };
    let (record_profile, is_training) =
        (run.record_profile.and_then(|path| std::path::absolute(path).ok()), run.is_training);
    vm.state::<Current>().0 = Some(Session {
        modules: modules.clone(),
        destination,
        load,
        entry: path,
        record_profile,
        is_training,
        started,
    });
    let Run { arguments, includes, expose_test262, enable_source_maps, .. } = run;
    Ok((
        vm,
        Launch { entry, named, arguments, includes, expose_test262, enable_source_maps, store: modules, exit, linger },
    ))
}

/// The image's own code if this engine can run it, or else the cache entry's.
fn choose_code(
    modules: &mut Modules,
    cache_key: Option<(PathBuf, Vec<u8>)>,
) -> (Option<Stored>, Load, Option<Destination>) {
    let name = cache_key.as_ref().map_or(Path::new(""), |key| &key.0);
    if let Some((stored, load)) = modules.shipped.as_ref().and_then(|shipped| usable(modules, shipped, name)) {
        modules.runs_shipped = true;
        return (Some(stored), load, None);
    }
    let folder = (modules.settings.mode != CacheMode::Off).then(|| Folder::of(&modules.settings)).flatten();
    let Some((folder, (script, variant))) = folder.zip(cache_key) else { return (None, Load::Cold, None) };
    if !folder.is_trusted() {
        modules.reject(Rejection::UntrustedDirectory, &folder.path);
        return (None, Load::Cold, None);
    }
    let file = folder.entry_for(&script, &variant);
    let cached = folder.open(&file, &modules.settings).unwrap_or_else(|reason| (modules.reject(reason, &file), None).1);
    let code = cached.as_ref().and_then(|cached| usable(modules, cached, &file));
    modules.settings.trace(|| {
        format!(
            "{} entry for {}: {}",
            code.as_ref().map_or("no", |code| code.1.name()),
            script.display(),
            file.display()
        )
    });
    modules.cached = cached.filter(|_| code.is_some());
    let destination = (modules.settings.mode != CacheMode::ReadOnly).then_some(Destination { folder, file, script });
    let (stored, load) = code.unzip();
    (stored, load.unwrap_or(Load::Cold), destination)
}

fn usable(modules: &Modules, program: &Rc<Program>, name: &Path) -> Option<(Stored, Load)> {
    let stored = program.stored().inspect_err(|&reason| modules.reject(reason, name)).ok()?;
    let is_hot = program.load() == Load::Hot
        && program.enable_machine_code().inspect_err(|&reason| modules.reject(reason, name)).is_ok();
    Some((stored, if is_hot { Load::Hot } else { Load::Warm }))
}

impl Modules {
    fn time_hashing(&self) -> std::time::Duration {
        [&self.shipped, &self.cached].into_iter().flatten().map(|program| program.image.time_checking()).sum()
    }
}

impl Session {
    fn load(&self, vm: &Vm) -> Load {
        let is_stored = |entry: &PathBuf| {
            vm.sources().any(|source| source.stored.is_some() && *source.name == *entry.to_string_lossy())
        };
        if self.entry.as_ref().is_some_and(is_stored) { self.load } else { Load::Cold }
    }

    fn report(&self, vm: &Vm) {
        let modules = &self.modules;
        if [&modules.shipped, &modules.cached].into_iter().flatten().any(|program| program.image.has_shown_damage()) {
            modules.reject(Rejection::Damaged, self.entry.as_deref().unwrap_or(Path::new("")));
        }
        if let Some(path) = &modules.settings.report {
            let (rejected, validate) =
                (&modules.notes.borrow().rejected, modules.time_validating.get() + modules.time_hashing());
            let report =
                crate::report::to_json(self.load(vm), rejected, &vm.counters, validate, self.started.elapsed());
            if let Err(error) = std::fs::write(path, report) {
                thermos_vm::tell!("thermos: cannot write the report to {}: {error}", path.display());
            }
        }
    }

    fn write_profile(&self, vm: &mut Vm, path: &Path) -> std::io::Result<()> {
        let (mut profile, notes) = (thermos_compiler::profile::record(vm), self.modules.notes.borrow());
        let bytes = |path: &Path| path.as_os_str().as_bytes().to_vec();
        let loaded = notes.loaded.iter().map(|(module, _)| {
            let requests = notes.resolved.iter().filter(|(_, (answer, _))| answer == module);
            let requests = requests
                .map(|((directory, specifier, is_import), _)| (bytes(directory), specifier.clone(), *is_import));
            Loaded { path: bytes(&module.path), format: module.format as u8, requests: requests.collect() }
        });
        profile.loaded = loaded.collect();
        write_atomically(path, &profile.to_bytes(), 0o666)
    }
}

/// A program that lives long may end by a signal, so it leaves an entry now as well.
fn linger(vm: &mut Vm) {
    let session = vm.state::<Current>().0.take();
    if let Some((session, destination)) = session.as_ref().and_then(|it| Some((it, it.destination.as_ref()?))) {
        leave_entry(vm, &session.modules, session.load(vm), destination, Moment::WhileRunning);
    }
    vm.state::<Current>().0 = session;
}

fn exit(vm: &mut Vm, ending: Ending) -> ! {
    let mut code = ending.code();
    if let Some(session) = vm.state::<Current>().0.take() {
        session.report(vm);
        if let Some(path) =
            session.record_profile.as_ref().filter(|_| !session.is_training || ending != Ending::UncaughtError)
            && let Err(error) = session.write_profile(vm, path)
        {
            thermos_vm::tell!("thermos: cannot write the profile to {}: {error}", path.display());
            code = 1;
        }
        if let Some(destination) = &session.destination {
            leave_entry(vm, &session.modules, session.load(vm), destination, Moment::AtExit);
        }
    }
    let _ = std::io::Write::flush(&mut std::io::stdout());
    // SAFETY: all output is written, and nothing that `exit` would run matters. It might wait for the JIT's thread.
    unsafe { libc::_exit(code) }
}
