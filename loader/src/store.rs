//! Serves modules and resolutions from images, after checking that they still hold, and notes all that a run used.

use std::cell::{Cell, RefCell};
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use thermos_cache_format::{ArchivedResolved, Fingerprint, Hash, hash};
use thermos_compiler::paths::Base;
use thermos_node::{Content, Format, Kept, Request, RequestKind, Resolution, Store};

use crate::paths::Paths;
use crate::{Program, Rejection, Rejections, Settings};

pub(crate) type FileIdentity = (Hash, Option<Fingerprint>);
/// A directory, a specifier, and whether it is an import.
pub(crate) type RequestKey = (PathBuf, String, bool);

/// What this run has read and found out, for the entry that it leaves.
#[derive(Default)]
pub(crate) struct Notes {
    /// In order of loading.
    pub(crate) loaded: Vec<(Resolution, Content)>,
    pub(crate) files: FxHashMap<PathBuf, FileIdentity>,
    /// The requests that no image could answer, in order.
    pub(crate) resolved: Vec<(RequestKey, Resolution)>,
    /// Modules of the cache entry whose files have changed.
    pub(crate) stale: Vec<PathBuf>,
    /// Files hashed and specifiers looked up that a new entry would spare the next run.
    pub(crate) avoidable_checks: usize,
}

pub(crate) struct Modules {
    pub(crate) settings: Settings,
    /// The image that was run. Its modules are never looked for on disk.
    pub(crate) shipped: Option<Rc<Program>>,
    pub(crate) cached: Option<Rc<Program>>,
    /// Those that `cached` depends on.
    pub(crate) paths: Option<Paths>,
    /// Which of them is the answer to the last request. That is the module that is loaded next, as a rule.
    last_answer: Cell<Option<usize>>,
    /// Whether the VM has the code of `shipped`, as opposed to that of `cached` or none.
    pub(crate) runs_shipped: bool,
    /// Whether an entry or a profile may be written.
    pub(crate) takes_notes: bool,
    pub(crate) notes: RefCell<Notes>,
    pub(crate) entry: Option<PathBuf>,
    pub(crate) entry_is_stored: Cell<bool>,
    pub(crate) rejected: Cell<Rejections>,
    pub(crate) time_validating: Cell<Duration>,
}

fn read_with_fingerprint(path: &Path) -> io::Result<(Vec<u8>, Option<Fingerprint>)> {
    let mut file = std::fs::File::open(path)?;
    // Taken first, so that a change during the read makes it differ.
    let (metadata, mut bytes) = (file.metadata()?, Vec::new());
    let fingerprint = Fingerprint::of(&metadata).if_settled();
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
    pub(crate) fn new(settings: Settings, shipped: Option<Rc<Program>>) -> Modules {
        Modules {
            settings,
            shipped,
            cached: None,
            paths: None,
            last_answer: Cell::new(None),
            runs_shipped: false,
            takes_notes: false,
            notes: RefCell::default(),
            entry: None,
            entry_is_stored: Cell::new(false),
            rejected: Cell::default(),
            time_validating: Cell::default(),
        }
    }

    pub(crate) fn programs(&self) -> impl Iterator<Item = &Rc<Program>> {
        [&self.shipped, &self.cached].into_iter().flatten()
    }

    pub(crate) fn time_hashing(&self) -> Duration {
        self.programs().map(|program| program.image.time_checking()).sum()
    }

    pub(crate) fn reject(&self, reason: Rejection, what: &Path) {
        self.settings.trace(|| format!("{}: {}", reason.name(), what.display()));
        self.rejected.set(self.rejected.get().with(reason));
    }

    fn timed<R>(&self, validate: impl FnOnce(Instant) -> R) -> R {
        let started = Instant::now();
        let result = validate(started);
        self.time_validating.set(self.time_validating.get() + started.elapsed());
        result
    }

    /// The fingerprint of a file, if checking the last resolution has shown it.
    fn confirmed_fingerprint(&self, path: &Path, now: Instant) -> Option<Fingerprint> {
        let index = self.last_answer.get()?;
        let known = &self.cached.as_ref()?.image.modules().consulted[index];
        (known.path == *path.as_os_str().as_bytes() && self.paths.as_ref()?.is_as_it_was(index, now))
            .then(|| known.fingerprint())
    }

    fn is_unchanged(&self, path: &Path, (known_hash, known_fingerprint): FileIdentity, now: Instant) -> bool {
        let fingerprint = || self.confirmed_fingerprint(path, now).unwrap_or_else(|| Fingerprint::of_path(path));
        if known_fingerprint.is_some_and(|known| known == fingerprint()) {
            return true;
        }
        let Ok((bytes, fingerprint)) = read_with_fingerprint(path) else { return false };
        let (is_same, mut notes) = (hash(&bytes) == known_hash, self.notes.borrow_mut());
        if is_same {
            notes.files.insert(path.to_owned(), (known_hash, fingerprint));
            notes.avoidable_checks += usize::from(fingerprint.is_some());
        }
        is_same
    }

    /// Whether a resolution of the cache entry still holds.
    fn holds(&self, known: &ArchivedResolved, now: Instant) -> bool {
        let Some((cached, paths)) = self.cached.as_ref().zip(self.paths.as_ref()) else { return false };
        let (consulted, mut indices) =
            (&cached.image.modules().consulted, known.consulted.iter().map(|it| it.to_native() as usize));
        let Some(changed) = indices.clone().find(|&index| !paths.is_as_it_was(index, now)) else {
            self.last_answer.set(indices.find(|&index| consulted[index].path == known.path));
            return true;
        };
        let path = consulted.get(changed).map(|changed| cached.base.restore(&changed.path)).unwrap_or_default();
        self.settings.trace(|| format!("resolving '{}' again: {} has changed", known.specifier, path.display()));
        self.notes.borrow_mut().avoidable_checks += usize::from(Fingerprint::of_path(&path).if_settled().is_some());
        false
    }

    fn cached_module(&self, module: &Resolution, shipped: Option<(&Program, usize)>) -> Option<(&Program, usize)> {
        let cached = self.cached.as_deref()?;
        let Some(number) = find(cached, module) else {
            self.settings.trace(|| format!("not in the entry: {}", module.path.display()));
            return None;
        };
        let record = &cached.image.modules().modules[number];
        let is_valid = match shipped {
            Some((shipped, number)) => shipped.image.modules().modules[number].hash == record.hash,
            None => {
                record.file().is_some_and(|identity| self.timed(|now| self.is_unchanged(&module.path, identity, now)))
            }
        };
        if !is_valid {
            self.reject(Rejection::SourceChanged, &module.path);
            self.notes.borrow_mut().stale.push(module.path.clone());
        }
        is_valid.then_some((cached, number))
    }
}

impl Store for Modules {
    fn note_contact(&self) {
        self.paths.iter().for_each(Paths::end_period);
    }

    fn resolution(&self, request: Request) -> Option<Resolution> {
        let answer = |program: &Option<Rc<Program>>, holds: &dyn Fn(&ArchivedResolved) -> bool| {
            let (program, is_import) = (program.as_ref()?, request.kind == RequestKind::Import);
            let known = program.image.modules().find_resolved(
                &program.base.store(request.directory),
                request.specifier,
                is_import,
            )?;
            let format = *Format::ALL.get(usize::from(known.format))?;
            holds(known).then(|| Resolution { path: program.base.restore(&known.path), format })
        };
        answer(&self.shipped, &|_| true)
            .or_else(|| answer(&self.cached, &|known| self.timed(|now| self.holds(known, now))))
            .or_else(|| find_by_path(self.shipped.as_ref()?, request))
    }

    fn note_resolution(&self, request: Request, answer: &Resolution, _: &[PathBuf]) {
        if self.takes_notes {
            let key = (request.directory.to_owned(), request.specifier.into(), request.kind == RequestKind::Import);
            self.notes.borrow_mut().resolved.push((key, answer.clone()));
        }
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
        if !self.entry_is_stored.get() && self.entry.as_ref() == Some(&module.path) {
            self.entry_is_stored.set(matches!(content, Content::Code(source) if source.stored.is_some()));
        }
        if self.takes_notes {
            self.notes.borrow_mut().loaded.push((module.clone(), content.clone()));
        }
    }
}
