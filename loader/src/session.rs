//! One run of a program: choosing its stored code, making its VM, and what it has to show for itself.

use std::cell::Cell;
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Instant;

use thermos_cache_format::profile::Loaded;
use thermos_cache_format::{is_executable, is_image, write_atomically};
use thermos_node::{Ending, Entry, Format, Launch};
use thermos_vm::{Counters, Options, OwnedVm, Stored, Tier, Vm};

use crate::builder::{Destination, Moment, leave_entry};
use crate::paths::Paths;
use crate::store::Modules;
use crate::{CacheMode, Folder, Load, Program, Rejection, Report, Settings};

pub enum Input {
    /// A script or an image.
    File(PathBuf, Option<Format>),
    /// Never an image, whatever it holds. In both, the format overrides what a script's name and package say.
    Script(PathBuf, Option<Format>),
    Image(Rc<Program>),
    Code(String),
}

pub struct Run {
    pub input: Input,
    pub arguments: Vec<String>,
    pub includes: Vec<PathBuf>,
    pub expose_test262: bool,
    pub enable_source_maps: bool,
    pub node_options: Vec<String>,
    pub record_profile: Option<PathBuf>,
    /// A run that dies of an uncaught error writes no profile.
    pub is_training: bool,
    /// `process.execPath`, if that is not this process's own.
    pub executable: Option<PathBuf>,
    /// The image of the program that has forked this one. Its modules come before those on disk.
    pub forked_from: Option<Rc<Program>>,
    pub options: Options,
    pub settings: Settings,
}

impl Run {
    pub fn new(input: Input, arguments: Vec<String>, settings: Settings) -> Run {
        Run {
            input,
            arguments,
            includes: Vec::new(),
            expose_test262: false,
            enable_source_maps: false,
            node_options: Vec::new(),
            record_profile: None,
            is_training: false,
            executable: None,
            forked_from: None,
            options: Options::default(),
            settings,
        }
    }
}

pub struct Session {
    pub(crate) modules: Rc<Modules>,
    pub(crate) destination: Option<Destination>,
    /// What the load is, if the entry module turns out to be as it was stored.
    best_load: Load,
    pub(crate) started: Instant,
    /// How many functions and modules had been used when an entry was last left.
    pub(crate) left_at: Cell<Option<(usize, usize)>>,
}

/// What names a cache entry: a script, and all else that changes its code. Or why there is to be no entry.
type CacheKey = Result<(PathBuf, Vec<u8>), &'static str>;

fn cache_key(run: &Run) -> CacheKey {
    match &run.input {
        _ if run.settings.mode == CacheMode::Off => Err("the cache is off"),
        _ if run.options.allow_natives_syntax => Err("--allow-natives-syntax changes how sources are read"),
        Input::File(path, _) | Input::Script(path, _) if thermos_node::is_irregular(path) => {
            Err("the script is not a regular file with a name in UTF-8")
        }
        Input::File(path, format) | Input::Script(path, format) => Folder::script_named(path)
            .map(|path| (path, format.map(|format| vec![format as u8]).unwrap_or_default()))
            .map_err(|_| "the script's path is not known"),
        Input::Image(program) => {
            program.entry().map(|entry| (entry.path, program.image.hash.to_vec())).ok_or("the image is damaged")
        }
        Input::Code(_) => Err("code from the command line is never cached"),
    }
}

impl Session {
    /// Prepares a run, of which nothing runs yet. `exit` is called when the program ends.
    pub fn open(mut run: Run, exit: fn(&mut Vm, Ending) -> !) -> Result<(Session, OwnedVm, Launch), String> {
        let started = Instant::now();
        if let Input::File(path, _) = &run.input
            && path.is_file()
            && let Some(file) = File::open(path).ok()
        {
            if is_image(&file) {
                run.input = Input::Image(Program::open(path, &file, None)?);
            } else if is_executable(&file) {
                return Err(format!("{} is an executable; run it by itself", path.display()));
            }
        }
        if run.record_profile.is_some() {
            // Only the interpreter records, so a profile is whole only if nothing else runs.
            (run.options.max_tier, run.settings.mode) = (Tier::Interpreter, CacheMode::Off);
        }
        let (key, shipped) =
            (cache_key(&run), if let Input::Image(it) = &run.input { Some(it.clone()) } else { run.forked_from });
        let mut modules = Modules::new(run.settings, shipped);
        let (code, destination) = choose_code(&mut modules, key);
        let (stored, best_load) = code.unzip();
        modules.takes_notes = destination.is_some() || run.record_profile.is_some();
        modules.time_validating.set(started.elapsed().saturating_sub(modules.time_hashing()));
        for program in modules.programs().filter(|_| run.options.perf_map) {
            program.image.detach().map_err(|error| format!("Cannot copy the image for perf: {error}"))?;
        }
        let (entry, named) = match run.input {
            Input::Code(code) => (Entry::Code(code), None),
            Input::Image(program) => (Entry::File(program.entry().ok_or("The image is damaged")?), None),
            Input::File(path, format) | Input::Script(path, format) => {
                let found = thermos_node::resolve_entry(&modules, &path, format);
                (
                    Entry::File(found.ok_or_else(|| {
                        format!("Cannot find module '{}'; give the path of a script or an image", path.display())
                    })?),
                    Some(path),
                )
            }
        };
        if let Entry::File(file) = &entry {
            modules.entry = Some(file.path.clone());
        }
        let mut vm = OwnedVm::new(run.options, thermos_builtins::LIBRARY, stored)
            .map_err(|error| format!("Cannot reserve memory: {error}"))?;
        vm.set_jit(Box::new(thermos_codegen::Jit::default()));
        let Run { arguments, includes, expose_test262, enable_source_maps, node_options, executable, .. } = run;
        let image = modules.shipped.as_ref().and_then(|shipped| shipped.path.get().cloned());
        let modules = Rc::new(modules);
        let (store, best_load) = (modules.clone(), best_load.unwrap_or(Load::Cold));
        let launch = Launch {
            entry,
            named,
            arguments,
            includes,
            expose_test262,
            enable_source_maps,
            node_options,
            executable,
            image,
            store,
            exit,
        };
        Ok((Session { modules, destination, best_load, started, left_at: Cell::new(None) }, vm, launch))
    }

    pub(crate) fn load(&self) -> Load {
        if self.modules.entry_is_stored.get() { self.best_load } else { Load::Cold }
    }

    pub(crate) fn rejected(&self) -> crate::Rejections {
        let is_damaged = self.modules.programs().any(|program| program.image.has_shown_damage());
        if is_damaged { self.modules.rejected.get().with(Rejection::Damaged) } else { self.modules.rejected.get() }
    }

    /// It allocates nothing and takes no lock, so a signal handler may call it.
    pub fn report(&self, counters: Counters) -> Report {
        let validate = self.modules.time_validating.get() + self.modules.time_hashing();
        Report::new(self.load(), self.rejected(), counters, validate, self.started.elapsed())
    }

    /// Leaves what the next run can use, if anything is to be gained.
    pub fn close(&self, vm: &mut Vm) {
        if self.rejected() != self.modules.rejected.get() {
            self.modules.reject(Rejection::Damaged, self.modules.entry.as_deref().unwrap_or(Path::new("")));
        }
        leave_entry(vm, self, Moment::AtExit);
    }

    pub(crate) fn write_profile(&self, vm: &mut Vm, path: &Path) -> std::io::Result<()> {
        let (mut profile, notes) = (thermos_compiler::profile::record(vm), self.modules.notes.borrow());
        let bytes = |path: &Path| path.as_os_str().as_bytes().to_vec();
        let mut requests = rustc_hash::FxHashMap::<_, Vec<_>>::default();
        for ((directory, specifier, is_import), answer) in &notes.resolved {
            requests.entry(answer).or_default().push((bytes(directory), specifier.clone(), *is_import));
        }
        let loaded = notes.loaded.iter().map(|(module, _)| Loaded {
            path: bytes(&module.path),
            format: module.format as u8,
            requests: requests.remove(module).unwrap_or_default(),
        });
        profile.loaded = loaded.collect();
        write_atomically(path, &profile.to_bytes(), 0o666)
    }
}

/// The image's own code if this engine can run it, or else the cache entry's.
fn choose_code(modules: &mut Modules, key: CacheKey) -> (Option<(Stored, Load)>, Option<Destination>) {
    if let Some(shipped) = &modules.shipped {
        let name = || shipped.entry().map(|entry| entry.path).unwrap_or_default();
        if let Some(code) = usable(modules, shipped, None, &name) {
            modules.settings.trace(|| format!("{} image of {}", code.1.name(), name().display()));
            modules.runs_shipped = true;
            return (Some(code), None);
        }
    }
    let folder = || Folder::of(&modules.settings).ok_or("there is no home folder, and no THERMOS_CACHE_DIR");
    let ((script, variant), folder) = match key.and_then(|key| Ok((key, folder()?))) {
        Ok(found) => found,
        Err(why) => return (modules.settings.trace(|| format!("no entry: {why}")), (None, None)).1,
    };
    if !folder.is_trusted() {
        modules.reject(Rejection::UntrustedDirectory, &folder.path);
        return (None, None);
    }
    let file = folder.entry_for(&script, &variant);
    let opened = folder.open(&file, &modules.settings).inspect_err(|&reason| modules.reject(reason, &file));
    let (is_missing, cached) = (matches!(opened, Ok(None)), opened.ok().flatten());
    let paths = cached.as_ref().map(|cached| Paths::new(cached.image.clone()));
    let code = cached.as_ref().and_then(|cached| usable(modules, cached, paths.as_ref(), &|| file.clone()));
    modules.settings.trace(|| match &code {
        Some((_, load)) => format!("{} entry for {}: {}", load.name(), script.display(), file.display()),
        None if is_missing => format!("no entry for {}: this build of Thermos has left none", script.display()),
        None => format!("no usable entry for {}", script.display()),
    });
    (modules.cached, modules.paths) = cached.zip(paths).filter(|_| code.is_some()).unzip();
    let began = modules.settings.now();
    (code, (modules.settings.mode != CacheMode::ReadOnly).then_some(Destination { folder, file, script, began }))
}

fn usable(
    modules: &Modules,
    program: &Rc<Program>,
    paths: Option<&Paths>,
    name: &dyn Fn() -> PathBuf,
) -> Option<(Stored, Load)> {
    let reject = |&reason: &Rejection| modules.reject(reason, &name());
    program.check_engine().inspect_err(reject).ok()?;
    // Before any other thread starts, which a change of protection would have to interrupt.
    let is_hot = program.load() == Load::Hot && program.enable_machine_code().inspect_err(reject).is_ok();
    program.check_ahead(paths.and_then(|paths| paths.rest(0)));
    Some((program.stored().inspect_err(reject).ok()?, if is_hot { Load::Hot } else { Load::Warm }))
}
