//! What a run leaves in the cache folder: whether to build an entry, and from what.

use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::time::{Duration, UNIX_EPOCH};

use rustc_hash::FxHashSet;
use thermos_cache_format::{Kept, write_atomically};
use thermos_compiler::{Build, Code, Cpu, File as Module, Input, Purpose};
use thermos_node::{Content, Format, Resolution};
use thermos_vm::{Goal, Tier, Vm};

use crate::background::{give_up_when_stuck, in_background};
use crate::folder::Search;
use crate::resolutions::resolutions;
use crate::store::Modules;
use crate::{CacheMode, Folder, Load, Rejection, Session};

/// A hot entry fits badly if more functions than this ran without machine code, if code left this often, or if this
/// many of its fingerprints are out of date. Each doubles with each rebuild.
const TOLERATED_FUNCTIONS: usize = 40;
const TOLERATED_EXITS: u64 = 20_000;
const TOLERATED_CHECKS: usize = 64;
/// An entry with an edited module is always built again. Past this many rebuilds, nothing else counts.
const MAX_REBUILDS: u32 = 8;

/// Where a run's entry is.
pub(crate) struct Destination {
    pub(crate) folder: Folder,
    pub(crate) file: PathBuf,
    pub(crate) script: PathBuf,
    /// When the load began, in Unix seconds.
    pub(crate) began: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Moment {
    AtExit,
    WhileRunning,
}

/// What the entry that a run leaves says of itself, and why it should be built, if it should.
fn plan(vm: &Vm, session: &Session, destination: &Destination) -> Option<(Kept, &'static str)> {
    let (modules, load, rejected) = (&session.modules, session.load(), session.rejected());
    let notes = modules.notes.borrow();
    let earlier = modules.cached.as_ref().and_then(|cached| cached.image.directory.kept.as_ref());
    let (created, rebuilds) =
        earlier.filter(|_| load != Load::Cold).map_or((destination.began, 0), |kept| (kept.created, kept.rebuilds));
    // What a program writes and then loads is likely to be another file next time.
    let is_older_than_run = |path: &PathBuf| {
        let changed = path.metadata().map(|found| Duration::new(found.ctime() as u64, found.ctime_nsec() as u32));
        changed.is_ok_and(|changed| UNIX_EPOCH.elapsed().is_ok_and(|now| changed + session.started.elapsed() <= now))
    };
    let has_new_module = || {
        let is_parsed = |content: &Content| matches!(content, Content::Code(source) if source.stored.is_none());
        notes.loaded.iter().any(|(module, content)| is_parsed(content) && is_older_than_run(&module.path))
    };
    let is_edited = notes.stale.iter().any(is_older_than_run);
    let fits_badly = || {
        vm.untrained_functions() > TOLERATED_FUNCTIONS << rebuilds || vm.counters.deopts > TOLERATED_EXITS << rebuilds
    };
    let reason = match load {
        _ if notes.loaded.is_empty() || modules.settings.has_expired(created) => return None,
        Load::Cold => "the load was cold",
        _ if is_edited => "a module has changed",
        _ if rebuilds < MAX_REBUILDS && has_new_module() => "a module is new",
        Load::Warm if rejected.contains(Rejection::NoExecutableMemory) => return None,
        Load::Warm => "the load was warm",
        Load::Hot if rejected.contains(Rejection::Damaged) => "a part is damaged",
        Load::Hot if rebuilds >= MAX_REBUILDS || vm.options.max_tier != Tier::Optimized || vm.options.stress.deopt => {
            return None;
        }
        Load::Hot if fits_badly() => "the run went where the profile had not",
        Load::Hot if notes.avoidable_checks > TOLERATED_CHECKS << rebuilds => "many files have new times",
        Load::Hot => return None,
    };
    let rebuilds = (rebuilds + u32::from(load == Load::Hot && !is_edited)).min(MAX_REBUILDS);
    Some((Kept { script: destination.script.as_os_str().as_bytes().to_vec(), created, rebuilds }, reason))
}

/// A cache problem is never the program's: at most it is traced.
pub(crate) fn leave_entry(vm: &mut Vm, session: &Session, moment: Moment) {
    let Some(destination) = &session.destination else { return };
    let Some((kept, reason)) = plan(vm, session, destination) else { return };
    let (settings, folder) = (&session.modules.settings, &destination.folder);
    let used = || (vm.interpreted_functions().len(), session.modules.notes.borrow().loaded.len());
    let used = (moment == Moment::WhileRunning).then(used);
    if used
        .zip(session.left_at.get())
        .is_some_and(|(now, then)| now.0 <= then.0 + TOLERATED_FUNCTIONS && now.1 == then.1)
    {
        return;
    }
    settings.trace(|| format!("building {}: {reason}", destination.file.display()));
    let announced = folder.announce_build(&destination.file, moment as u8).map_err(|error| error.to_string());
    let outcome = announced.and_then(|announcement| match settings.mode {
        CacheMode::Sync => build(vm, session, destination, kept),
        _ => in_background(&announcement, moment, settings.trace, || {
            if Folder::join_queue(&announcement) {
                let _ = build(vm, session, destination, kept);
            }
        })
        .map_err(|error| error.to_string()),
    });
    match outcome {
        Ok(()) => session.left_at.set(used),
        Err(error) => settings.trace(|| format!("not built: {error}")),
    }
}

fn build(vm: &mut Vm, session: &Session, destination: &Destination, kept: Kept) -> Result<(), String> {
    let (modules, _turn) = (&session.modules, destination.folder.take_turn().map_err(|error| error.to_string())?);
    if modules.settings.mode == CacheMode::Background {
        give_up_when_stuck();
    }
    // The text of a damaged entry may be lost, so the next run starts over.
    let Some(files) = files(vm, modules) else {
        return std::fs::remove_file(&destination.file).map_err(|error| error.to_string());
    };
    let (resolved, consulted) = resolutions(modules);
    let earlier = modules.programs().filter_map(|program| program.profile());
    let profiles = earlier.chain([thermos_compiler::profile::record(vm)]).collect();
    let build = Build {
        purpose: Purpose::Cache(kept),
        cpu: (session.load() != Load::Cold).then(Cpu::native),
        wants_object: false,
        progress: &|_, _| {},
    };
    let input = Input { files, resolved, consulted, profiles };
    let image = thermos_compiler::with_vm(|vm| thermos_compiler::build(vm, input, build))?.image;
    let written = match image.len() as u64 <= modules.settings.max_size {
        true => write_atomically(&destination.file, &image, 0o600).map_err(|error| error.to_string()),
        false => Err("the entry alone is larger than THERMOS_CACHE_MAX_SIZE".into()),
    };
    // If the disk is full, this may make room for the next try.
    destination.folder.prune_in_turn(&modules.settings, Search::Quick);
    written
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
