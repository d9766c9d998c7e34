//! The cache folder: where entries are, who may have written them, and keeping it within its limits.

use std::fs::{self, File, Metadata};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use thermos_cache_format::{Image, OpenError, hash};
use thermos_compiler::engine;
use thermos_compiler::paths::Base;

use crate::{Load, Program, Rejection, Settings};

const ENDING: &str = "thc";
const NAME_BYTES: usize = 16;
/// Builders that are waiting or at work share this lock.
const PENDING: &str = "thermos-pending.lock";
/// The one builder that is at work holds this lock.
const BUILDING: &str = "thermos-building.lock";

/// Each builder that waits keeps a program's memory, so a busy machine must not collect them without end.
const QUEUE_LENGTH: i64 = 64;
/// In the first lock, the bytes before this stand for entries, and those from here on for places in the queue.
const QUEUE_START: i64 = 1 << 32;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Search {
    /// It opens only the entries whose files are old enough to have expired.
    Quick,
    Thorough,
}

#[derive(Clone, Debug)]
pub struct Folder {
    pub path: PathBuf,
}

/// An entry, as `thermos cache list` shows it.
pub struct Listed {
    pub script: PathBuf,
    pub file: PathBuf,
    /// What the next load would be.
    pub load: Load,
    pub bytes: u64,
    pub created: u64,
    pub expires: u64,
}

/// Nobody but this user can have written it.
fn is_private(metadata: &Metadata) -> bool {
    metadata.uid() == rustix::process::geteuid().as_raw() && metadata.mode() & 0o022 == 0
}

fn is_entry_name(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().as_bytes();
    path.extension().is_some_and(|ending| ending == ENDING)
        && stem.len() == 2 * NAME_BYTES
        && stem.iter().all(u8::is_ascii_hexdigit)
}

/// What a builder that was killed may have left.
fn is_litter_name(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().as_bytes();
    name.starts_with(b".thermos-") && name.ends_with(b".tmp")
}

impl Folder {
    /// `None` if the user has no home.
    pub fn of(settings: &Settings) -> Option<Folder> {
        // Not from the password database: in a static executable, looking for a user who is not there can crash.
        let variable = |name| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
        let default =
            || Some(variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")))?.join("thermos"));
        settings.folder.clone().or_else(default).map(|path| Folder { path })
    }

    /// One spelling for all that lead to a script without a link.
    pub fn script_named(path: &Path) -> io::Result<PathBuf> {
        std::path::absolute(path).map(|path| Base(Some("/".into())).restore(path.as_os_str().as_bytes()))
    }

    /// `variant` is all else that changes the code.
    pub fn entry_for(&self, script: &Path, variant: &[u8]) -> PathBuf {
        let key = hash(&[&engine(), script.as_os_str().as_bytes(), &[0], variant].concat());
        let name = u128::from_le_bytes(*key.first_chunk::<NAME_BYTES>().expect("a hash is longer"));
        self.path.join(format!("{name:032x}.{ENDING}"))
    }

    /// One that does not exist yet will be made private.
    pub(crate) fn is_trusted(&self) -> bool {
        fs::metadata(&self.path).ok().is_none_or(|metadata| is_private(&metadata))
    }

    /// `Ok(None)` if there is no such entry.
    pub fn open(&self, entry: &Path, settings: &Settings) -> Result<Option<Rc<Program>>, Rejection> {
        // A FIFO under that name must not hang the run.
        let Ok(file) = File::options().read(true).custom_flags(libc::O_NONBLOCK).open(entry) else { return Ok(None) };
        let metadata = file.metadata().ok().filter(is_private).ok_or(Rejection::UntrustedDirectory)?;
        let image = Image::open(&file, 0..metadata.len()).map_err(|error| match error {
            OpenError::Io(_) | OpenError::Damaged | OpenError::Version(_) => Rejection::Damaged,
        })?;
        match &image.directory.kept {
            Some(kept) if settings.has_expired(kept.created) => Err(Rejection::Expired),
            Some(_) => Ok(Some(Program::new(image, Base(None)))),
            None => Err(Rejection::Damaged),
        }
    }

    /// Makes the folder too, if it is missing.
    fn lock_file(&self, name: &str) -> io::Result<File> {
        let path = self.path.join(name);
        let open = || File::options().create(true).truncate(false).read(true).write(true).mode(0o600).open(&path);
        open().or_else(|_| fs::DirBuilder::new().recursive(true).mode(0o700).create(&self.path).and_then(|()| open()))
    }

    /// Says that an entry is about to be built, for as long as the file is open in any process. It fails if that
    /// entry is being built already, on the same kind of occasion.
    pub(crate) fn announce_build(&self, entry: &Path, occasion: u8) -> io::Result<File> {
        let (file, key) =
            (self.lock_file(PENDING)?, [entry.file_name().unwrap_or_default().as_bytes(), &[occasion]].concat());
        let byte = i64::from(u32::from_le_bytes(*hash(&key).first_chunk().expect("a hash is longer")));
        match lock_range(&file, byte, 1, libc::F_OFD_SETLK) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                Err(io::Error::other("it is being built already"))
            }
            outcome => outcome.map(|()| file),
        }
    }

    /// Takes a place among the builders that wait, if there is one.
    pub(crate) fn join_queue(announcement: &File) -> bool {
        (0..QUEUE_LENGTH).any(|place| lock_range(announcement, QUEUE_START + place, 1, libc::F_OFD_SETLK).is_ok())
    }

    /// Waits for the other builders of this folder.
    pub(crate) fn take_turn(&self) -> io::Result<File> {
        let file = self.lock_file(BUILDING)?;
        file.lock().map(|()| file)
    }

    /// Returns once no entry is being built.
    pub fn wait(&self) -> io::Result<()> {
        if !self.path.join(PENDING).exists() {
            return Ok(());
        }
        lock_range(&self.lock_file(PENDING)?, 0, 0, libc::F_OFD_SETLKW)
    }

    fn files(&self, is_wanted: fn(&Path) -> bool) -> Vec<PathBuf> {
        let mut files: Vec<_> = fs::read_dir(&self.path)
            .into_iter()
            .flatten()
            .flatten()
            .map(|file| file.path())
            .filter(|path| is_wanted(path))
            .collect();
        files.sort();
        files
    }

    /// What the next load of an entry's script would be.
    pub fn next_load(&self, entry: &Rc<Program>, settings: &Settings) -> Load {
        let modules = entry.image.modules();
        let is_unchanged = |module: &thermos_cache_format::ArchivedModule| {
            module.file().is_none_or(|(known, _)| {
                fs::read(Base(None).restore(&module.path)).is_ok_and(|bytes| hash(&bytes) == known)
            })
        };
        let is_usable = entry.image.directory.kept.as_ref().is_some_and(|kept| !settings.has_expired(kept.created))
            && self.is_trusted()
            && entry.stored().is_ok()
            && modules.modules.get(modules.entry.to_native() as usize).is_some_and(is_unchanged);
        if is_usable { entry.load() } else { Load::Cold }
    }

    /// The entries that can be read.
    pub fn list(&self, settings: &Settings) -> Vec<Listed> {
        let forever = Settings { max_age: u64::MAX, ..settings.clone() };
        let describe = |file: PathBuf| {
            let program = self.open(&file, &forever).ok()??;
            let kept = program.image.directory.kept.as_ref()?;
            let (load, bytes) = (self.next_load(&program, settings), program.image.size() as u64);
            let expires = kept.created.saturating_add(settings.max_age);
            Some(Listed { script: Base(None).restore(&kept.script), file, load, bytes, created: kept.created, expires })
        };
        self.files(is_entry_name).into_iter().filter_map(describe).collect()
    }

    /// Deletes what is expired, damaged or left over, then the oldest entries until the rest fit. Gives the bytes freed.
    pub fn prune(&self, settings: &Settings) -> io::Result<u64> {
        if !self.path.exists() {
            return Ok(0);
        }
        self.take_turn().map(|_turn| self.prune_in_turn(settings, Search::Thorough))
    }

    pub(crate) fn prune_in_turn(&self, settings: &Settings, search: Search) -> u64 {
        let mut entries: Vec<(PathBuf, Metadata)> = self
            .files(is_entry_name)
            .into_iter()
            .filter_map(|path| fs::metadata(&path).ok().map(|data| (path, data)))
            .collect();
        entries.sort_by_key(|(_, metadata)| std::cmp::Reverse(metadata.modified().ok()));
        let mut room = settings.max_size;
        let doomed = entries.into_iter().filter(|(path, metadata)| {
            let is_young = search == Search::Quick && !settings.has_expired(metadata.mtime() as u64);
            let is_sound = || matches!(self.open(path, settings), Ok(Some(it)) if it.image.find_damage().is_none());
            let stays = metadata.len() <= room && (is_young || is_sound());
            room -= if stays { metadata.len() } else { 0 };
            !stays
        });
        remove(doomed.map(|(path, _)| path).chain(self.files(is_litter_name)))
    }

    /// Deletes every entry, and nothing that is not Thermos's own. Gives the bytes freed.
    pub fn clear(&self, settings: &Settings) -> io::Result<u64> {
        // Or a builder that waits for its turn would put an entry back.
        self.wait()?;
        self.prune(&Settings { max_size: 0, max_age: 0, ..settings.clone() })
    }
}

fn remove(files: impl Iterator<Item = PathBuf>) -> u64 {
    files
        .filter_map(|path| fs::metadata(&path).ok().filter(|_| fs::remove_file(&path).is_ok()))
        .map(|metadata| metadata.len())
        .sum()
}

/// A lock that belongs to the open file, and so passes to a forked child. A length of zero is the whole file.
fn lock_range(file: &File, start: i64, length: i64, command: i32) -> io::Result<()> {
    let range = libc::flock {
        l_type: libc::F_WRLCK as i16,
        l_whence: libc::SEEK_SET as i16,
        l_start: start,
        l_len: length,
        l_pid: 0,
    };
    // SAFETY: the descriptor is open, and these commands read one `flock`.
    let status = unsafe { libc::fcntl(std::os::fd::AsRawFd::as_raw_fd(file), command, &raw const range) };
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}
