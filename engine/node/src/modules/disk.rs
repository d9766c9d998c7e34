//! The file system as the resolver sees it. It remembers its answers until the program could know of a change.

use std::cell::RefCell;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use oxc_resolver::{FileMetadata, FileSystem, FileSystemOs, ResolveError};
use rustc_hash::FxHashMap;

type Answers<T> = FxHashMap<OsString, Result<T, io::ErrorKind>>;

#[derive(Default)]
struct Known {
    followed: Answers<FileMetadata>,
    unfollowed: Answers<FileMetadata>,
    contents: Answers<Vec<u8>>,
    targets: Answers<PathBuf>,
}

thread_local! {
    static KNOWN: RefCell<Option<Known>> = const { RefCell::new(None) };
}

/// Makes this thread's next resolution look at the file system itself.
pub fn forget() {
    KNOWN.set(None);
}

fn recall<T: Clone>(
    table: fn(&mut Known) -> &mut Answers<T>,
    path: &Path,
    ask: fn(&Path) -> io::Result<T>,
) -> io::Result<T> {
    KNOWN.with_borrow_mut(|known| {
        let answers = table(known.get_or_insert_default());
        let answer = answers.get(path.as_os_str()).cloned().unwrap_or_else(|| {
            let answer = ask(path).map_err(|error| error.kind());
            answers.insert(path.into(), answer.clone());
            answer
        });
        answer.map_err(io::Error::from)
    })
}

pub(super) struct Disk;

impl FileSystem for Disk {
    fn new() -> Disk {
        Disk
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        recall(|known| &mut known.contents, path, |path| std::fs::read(path))
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        self.read(path).and_then(FileSystemOs::validate_string)
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        match self.symlink_metadata(path)? {
            link if link.is_symlink() => recall(|known| &mut known.followed, path, FileSystemOs::metadata),
            plain => Ok(plain),
        }
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        recall(|known| &mut known.unfollowed, path, FileSystemOs::symlink_metadata)
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf, ResolveError> {
        Ok(recall(|known| &mut known.targets, path, |path| path.read_link())?)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        FileSystemOs::canonicalize(path)
    }
}
