//! Serves modules and resolutions from images, after checking that they still hold, and notes all that a run used.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use thermos_cache_format::{Fingerprint, Hash, hash};
use thermos_compiler::paths::Base;
use thermos_node::{Content, Format, Kept, Request, RequestKind, Resolution, Store};

use crate::{Program, Rejection, Settings};

pub(crate) type FileIdentity = (Hash, Option<Fingerprint>);
/// A directory, a specifier, and whether it is an import.
pub(crate) type RequestKey = (PathBuf, String, bool);
/// A resolution, and the paths that decided it unless one of their fingerprints could not be relied on.
pub(crate) type Answer = (Resolution, Option<Vec<(PathBuf, Fingerprint)>>);

/// What this run has read and found out, for the entry that it leaves.
#[derive(Default)]
pub(crate) struct Notes {
    /// In order of loading.
    pub(crate) loaded: Vec<(Resolution, Content)>,
    pub(crate) files: FxHashMap<PathBuf, FileIdentity>,
    pub(crate) resolved: BTreeMap<RequestKey, Answer>,
    /// Modules of the cache entry whose files have changed.
    pub(crate) stale: Vec<PathBuf>,
    pub(crate) rejected: Vec<Rejection>,
}

pub(crate) struct Modules {
    pub(crate) settings: Settings,
    /// The image that was run. Its modules are never looked for on disk.
    pub(crate) shipped: Option<Rc<Program>>,
    pub(crate) cached: Option<Rc<Program>>,
    /// Whether the VM has the code of `shipped`, as opposed to that of `cached` or none.
    pub(crate) runs_shipped: bool,
    /// Whether an entry or a profile may be written.
    pub(crate) takes_notes: bool,
    pub(crate) notes: RefCell<Notes>,
    /// The paths of the cache entry that have been seen to exist as they did, since the program last changed a file.
    pub(crate) confirmed: RefCell<Vec<bool>>,
    pub(crate) time_validating: Cell<Duration>,
}

pub(crate) fn fingerprint(path: &Path) -> Fingerprint {
    Fingerprint::of(std::fs::metadata(path).ok().as_ref())
}

fn read_with_fingerprint(path: &Path) -> io::Result<(Vec<u8>, Option<Fingerprint>)> {
    let mut file = std::fs::File::open(path)?;
    // Taken first, so that a change during the read makes it differ.
    let (metadata, mut bytes) = (file.metadata()?, Vec::new());
    let fingerprint = Fingerprint::of(Some(&metadata)).if_settled();
    file.read_to_end(&mut bytes)?;
    Ok((bytes, fingerprint))
}

fn find(program: &Program, module: &Resolution) -> Option<usize> {
    program.image.modules().find(&program.base.store(&module.path), module.format as u8)
}

/// A module of the image that a computed path names, which may have no file any more.
fn find_by_path(program: &Program, request: Request) -> Option<Resolution> {
    ["/", "./", "../"].iter().any(|start| request.specifier.starts_with(start)).then_some(())?;
    let endings: &[&str] = if request.kind == RequestKind::Import { &[""] } else { &["", ".js", ".json", "/index.js"] };
    let base = Base(Some(request.directory.to_owned()));
    for ending in endings {
        let path = base.restore(format!("{}{ending}", request.specifier).as_bytes());
        let mut held = Format::ALL.iter().map(|&format| Resolution { path: path.clone(), format });
        let found = held.find(|module| find(program, module).is_some());
        if found.is_some() || path.is_file() {
            return found;
        }
    }
    None
}

impl Modules {
    pub(crate) fn reject(&self, reason: Rejection, what: &Path) {
        self.settings.trace(|| format!("{}: {}", reason.name(), what.display()));
        let rejected = &mut self.notes.borrow_mut().rejected;
        if !rejected.contains(&reason) {
            rejected.push(reason);
        }
    }

    fn timed<R>(&self, validate: impl FnOnce() -> R) -> R {
        let (started, result) = (Instant::now(), validate());
        self.time_validating.set(self.time_validating.get() + started.elapsed());
        result
    }

    fn is_unchanged(&self, path: &Path, (known_hash, known_fingerprint): FileIdentity) -> bool {
        if known_fingerprint == Some(fingerprint(path)) {
            return true;
        }
        let Ok((bytes, fingerprint)) = read_with_fingerprint(path) else { return false };
        let (is_same, mut notes) = (hash(&bytes) == known_hash, self.notes.borrow_mut());
        if is_same {
            notes.files.insert(path.to_owned(), (known_hash, fingerprint));
        }
        is_same
    }

    /// A path that is missing is looked at each time, since a program may install what it then loads.
    fn is_as_it_was(&self, program: &Program, index: usize) -> bool {
        let (consulted, mut confirmed) = (&program.image.modules().consulted, self.confirmed.borrow_mut());
        confirmed.resize(consulted.len(), false);
        consulted.get(index).is_some_and(|known| {
            let is_same =
                confirmed[index] || known.fingerprint == fingerprint(Path::new(OsStr::from_bytes(&known.path)));
            confirmed[index] = is_same && known.fingerprint != Fingerprint::Missing;
            is_same
        })
    }

    fn cached_module(&self, module: &Resolution, shipped: Option<(&Program, usize)>) -> Option<(&Program, usize)> {
        let cached = self.cached.as_deref()?;
        let number = find(cached, module)?;
        let record = &cached.image.modules().modules[number];
        let is_valid = match shipped {
            Some((shipped, number)) => shipped.image.modules().modules[number].hash == record.hash,
            None => record.file().is_some_and(|identity| self.timed(|| self.is_unchanged(&module.path, identity))),
        };
        if !is_valid {
            self.reject(Rejection::SourceChanged, &module.path);
            self.notes.borrow_mut().stale.push(module.path.clone());
        }
        is_valid.then_some((cached, number))
    }
}

impl Store for Modules {
    fn note_change(&self) {
        self.confirmed.borrow_mut().clear();
    }

    fn resolution(&self, request: Request) -> Option<Resolution> {
        let known = [&self.shipped, &self.cached].into_iter().flatten().find_map(|program| {
            let (modules, is_import) = (program.image.modules(), request.kind == RequestKind::Import);
            let known = modules.find_resolved(&program.base.store(request.directory), request.specifier, is_import)?;
            let holds = self
                .timed(|| known.consulted.iter().all(|index| self.is_as_it_was(program, index.to_native() as usize)));
            Some(Resolution {
                path: program.base.restore(&known.path),
                format: *Format::ALL.get(usize::from(known.format)).filter(|_| holds)?,
            })
        });
        known.or_else(|| find_by_path(self.shipped.as_ref()?, request))
    }

    fn note_resolution(&self, request: Request, answer: &Resolution, consulted: &[PathBuf]) {
        if !self.takes_notes {
            return;
        }
        // A folder tells apart two copies of a package whose files are hard links to the same ones.
        let mut paths: Vec<&Path> = consulted.iter().map(PathBuf::as_path).chain([answer.path.as_path()]).collect();
        paths.extend(paths.clone().into_iter().filter(|path| path.is_file()).filter_map(Path::parent));
        paths.sort();
        paths.dedup();
        let facts = paths
            .into_iter()
            .map(|path| Some((path.to_owned(), fingerprint(path).if_settled()?)))
            .collect::<Option<Vec<_>>>();
        let mut notes = self.notes.borrow_mut();
        notes.resolved.insert(
            (request.directory.to_owned(), request.specifier.into(), request.kind == RequestKind::Import),
            (answer.clone(), facts),
        );
    }

    fn module(&self, module: &Resolution, as_text: bool) -> Option<Kept> {
        let shipped = self.shipped.as_deref().and_then(|shipped| Some((shipped, find(shipped, module)?)));
        let with_code = if self.runs_shipped { shipped } else { self.cached_module(module, shipped) };
        if let Some(source) = with_code.filter(|_| !as_text).and_then(|(program, number)| program.stored_source(number))
        {
            return Some(Kept::Code(source));
        }
        let text = shipped.or(with_code).map(|(program, number)| program.whole_text(number))?;
        Some(text.map_or(Kept::Damaged, Kept::Text)).filter(|kept| shipped.is_some() || !matches!(kept, Kept::Damaged))
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let (bytes, fingerprint) = read_with_fingerprint(path)?;
        if self.takes_notes {
            self.notes.borrow_mut().files.insert(path.to_owned(), (hash(&bytes), fingerprint));
        }
        Ok(bytes)
    }

    fn note_module(&self, module: &Resolution, content: &Content) {
        if self.takes_notes {
            self.notes.borrow_mut().loaded.push((module.clone(), content.clone()));
        }
    }
}
