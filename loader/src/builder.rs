//! What a run leaves in the cache folder: whether to build an entry, from what, and in which process.

use std::collections::BTreeMap;
use std::fs::File;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use thermos_cache_format::{Consulted, Fingerprint, Kept, Resolved, write_atomically};
use thermos_compiler::{Build, Code, Cpu, File as Module, Input, Purpose};
use thermos_node::{Content, Format, Resolution};
use thermos_vm::{Goal, Vm};

use crate::store::{Answer, Modules, RequestKey};
use crate::{CacheMode, Folder, Load, Rejection};

/// A hot entry fits badly if more functions than this ran without machine code, or code left this often. Both double
/// with each rebuild.
const TOLERATED_FUNCTIONS: usize = 40;
const TOLERATED_EXITS: u64 = 20_000;
/// An entry with an edited or a new module is always built again. Past this many rebuilds, nothing else counts.
const MAX_REBUILDS: u32 = 8;

/// Where a run's entry is.
pub(crate) struct Destination {
    pub(crate) folder: Folder,
    pub(crate) file: PathBuf,
    pub(crate) script: PathBuf,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Moment {
    AtExit,
    WhileRunning,
}

/// Why the entry should be built, if it should.
fn reason(vm: &Vm, modules: &Modules, load: Load) -> Option<&'static str> {
    let notes = modules.notes.borrow();
    let rebuilds =
        modules.cached.as_ref().and_then(|cached| cached.image.directory.kept.as_ref()).map_or(0, |kept| kept.rebuilds);
    let has_new_module =
        notes.loaded.iter().any(|(_, content)| matches!(content, Content::Code(source) if source.stored.is_none()));
    let fits_badly = || {
        vm.untrained_functions() > TOLERATED_FUNCTIONS << rebuilds || vm.counters.deopts > TOLERATED_EXITS << rebuilds
    };
    match load {
        _ if notes.loaded.is_empty() => None,
        Load::Cold => Some("the load was cold"),
        Load::Warm if notes.rejected.contains(&Rejection::NoExecutableMemory) => None,
        Load::Warm => Some("the load was warm"),
        Load::Hot if has_new_module || !notes.stale.is_empty() => Some("a module is new or has changed"),
        Load::Hot if notes.rejected.contains(&Rejection::Damaged) => Some("a part is damaged"),
        Load::Hot
            if rebuilds >= MAX_REBUILDS
                || vm.options.max_tier != thermos_vm::Tier::Optimized
                || vm.options.stress.deopt =>
        {
            None
        }
        Load::Hot if fits_badly() => Some("the run went where the profile had not"),
        Load::Hot => None,
    }
}

/// A cache problem is never the program's: at most it is traced.
pub(crate) fn leave_entry(vm: &mut Vm, modules: &Modules, load: Load, destination: &Destination, moment: Moment) {
    let Some(reason) = reason(vm, modules, load) else { return };
    let settings = &modules.settings;
    if settings.mode == CacheMode::Sync && moment == Moment::WhileRunning {
        return;
    }
    settings.trace(|| format!("building {}: {reason}", destination.file.display()));
    let outcome = destination.folder.create().and_then(|()| destination.folder.announce_build(&destination.file));
    let outcome = outcome.map_err(|error| error.to_string()).and_then(|announcement| match settings.mode {
        CacheMode::Sync => build(vm, modules, load, destination),
        _ => in_background(&announcement, moment, || drop(build(vm, modules, load, destination))),
    });
    if let Err(error) = outcome {
        settings.trace(|| format!("not built: {error}"));
    }
}

/// Runs `work` in a copy of this process that has the lowest priority, and no descriptor of the program's.
fn in_background(keep: &File, moment: Moment, work: impl FnOnce()) -> Result<(), String> {
    // SAFETY: the child has only this thread, and takes no lock that the JIT's thread could hold but the allocator's,
    // which `fork` hands over. It never returns, so nothing uses the descriptors that it closes.
    unsafe {
        match libc::fork() {
            -1 => return Err(std::io::Error::last_os_error().to_string()),
            // A program that goes on must not be left with a child that it did not start.
            0 if moment == Moment::WhileRunning && libc::fork() != 0 => libc::_exit(0),
            0 => {}
            child => {
                if moment == Moment::WhileRunning {
                    libc::waitpid(child, std::ptr::null_mut(), 0);
                }
                return Ok(());
            }
        }
        libc::dup2(keep.as_raw_fd(), 3);
        if let Ok(null) = File::options().read(true).write(true).open("/dev/null") {
            (0..3).for_each(|standard| _ = libc::dup2(null.as_raw_fd(), standard));
        }
        libc::syscall(libc::SYS_close_range, 4, u32::MAX, 0);
        libc::setsid();
        libc::nice(19);
        libc::sched_setscheduler(0, libc::SCHED_IDLE, &std::mem::zeroed());
        let _ = std::env::set_current_dir("/");
        work();
        libc::_exit(0)
    }
}

fn build(vm: &mut Vm, modules: &Modules, load: Load, destination: &Destination) -> Result<(), String> {
    let _turn = destination.folder.take_turn().map_err(|error| error.to_string())?;
    let earlier =
        modules.cached.as_ref().and_then(|cached| cached.image.directory.kept.clone()).filter(|_| load != Load::Cold);
    let kept = match earlier {
        Some(kept) => Kept { rebuilds: (kept.rebuilds + u32::from(load == Load::Hot)).min(MAX_REBUILDS), ..kept },
        None => Kept {
            script: destination.script.as_os_str().as_bytes().to_vec(),
            created: modules.settings.now,
            rebuilds: 0,
        },
    };
    // The text of a damaged entry may be lost, so the next run starts over.
    let Some(files) = files(vm, modules) else {
        return std::fs::remove_file(&destination.file).map_err(|error| error.to_string());
    };
    let (resolved, consulted) = resolutions(modules);
    let earlier = [&modules.shipped, &modules.cached].into_iter().flatten().filter_map(|program| program.profile());
    let input = Input {
        files,
        resolved,
        consulted,
        profiles: earlier.chain([thermos_compiler::profile::record(vm)]).collect(),
    };
    let build = Build {
        purpose: Purpose::Cache(kept),
        cpu: (load != Load::Cold).then(Cpu::native),
        wants_object: false,
        progress: &|_, _| {},
    };
    let image = thermos_compiler::with_vm(|vm| thermos_compiler::build(vm, input, build))?.image;
    write_atomically(&destination.file, &image, 0o600).map_err(|error| error.to_string())?;
    destination.folder.prune_in_turn(&modules.settings);
    Ok(())
}

/// The modules that this run loaded, then those of the old entry that it did not need.
fn files(vm: &mut Vm, modules: &Modules) -> Option<Vec<Module>> {
    let (notes, cached) = (modules.notes.borrow(), modules.cached.as_deref());
    let records = cached.map_or(&[][..], |cached| &cached.image.modules().modules);
    cached.is_none_or(|cached| cached.image.section(thermos_cache_format::Section::Texts).is_some()).then_some(())?;
    let (mut files, mut seen) = (Vec::<Module>::new(), FxHashSet::default());
    for (module, content) in &notes.loaded {
        let code = match content {
            Content::Code(source) => Code::Text(vm.source_text(source).to_string(), source.goal.clone()),
            Content::Json(text) => Code::Json(text.clone()),
        };
        let earlier =
            || records[cached?.image.modules().find(module.path.as_os_str().as_bytes(), module.format as u8)?].file();
        let file =
            Module { module: module.clone(), code, identity: notes.files.get(&module.path).copied().or_else(earlier) };
        // What the file's identity belongs to is its last load.
        match seen.insert(module.clone()) {
            true => files.push(file),
            false => *files.iter_mut().find(|known| known.module == *module)? = file,
        }
    }
    for (number, record) in records.iter().enumerate().filter(|(_, record)| !record.path.is_empty()) {
        let module = Resolution {
            path: cached?.base.restore(&record.path),
            format: *Format::ALL.get(usize::from(record.format))?,
        };
        if !notes.stale.contains(&module.path)
            && (record.file.is_none() || module.path.exists())
            && seen.insert(module.clone())
        {
            let text = cached?.whole_text(number)?;
            let code =
                if let Some(goal) = Goal::from_bytes(&record.goal) { Code::Text(text, goal) } else { Code::Json(text) };
            files.push(Module { module, code, identity: record.file() });
        }
    }
    Some(files)
}

/// Those of the old entry, which are checked at each use, and this run's in their place.
fn resolutions(modules: &Modules) -> (Vec<Resolved>, Vec<Consulted>) {
    let mut all = BTreeMap::<RequestKey, Answer>::new();
    if let Some(cached) = &modules.cached {
        let (listed, restore) = (cached.image.modules(), |path| cached.base.restore(path));
        for known in listed.resolved.iter() {
            let fact = |index: usize| {
                listed.consulted.get(index).map(|consulted| (restore(&consulted.path), consulted.fingerprint()))
            };
            let facts = known.consulted.iter().map(|index| fact(index.to_native() as usize)).collect();
            let answer = Format::ALL
                .get(usize::from(known.format))
                .map(|&format| (Resolution { path: restore(&known.path), format }, facts));
            all.extend(
                answer
                    .map(|answer| ((restore(&known.directory), known.specifier.to_string(), known.is_import), answer)),
            );
        }
    }
    all.extend(modules.notes.borrow().resolved.clone());
    let bytes = |path: &Path| path.as_os_str().as_bytes().to_vec();
    let (mut consulted, mut numbers) = (Vec::<Consulted>::new(), rustc_hash::FxHashMap::default());
    let resolved = all.into_iter().filter_map(|((directory, specifier, is_import), (answer, facts))| {
        let number = |fact: (PathBuf, Fingerprint)| {
            *numbers.entry(fact).or_insert_with_key(|(path, fingerprint)| {
                consulted.push(Consulted { path: bytes(path), fingerprint: *fingerprint });
                consulted.len() as u32 - 1
            })
        };
        let consulted = facts?.into_iter().map(number).collect();
        Some(Resolved {
            directory: bytes(&directory),
            specifier,
            is_import,
            path: bytes(&answer.path),
            format: answer.format as u8,
            consulted,
        })
    });
    (resolved.collect(), consulted)
}
