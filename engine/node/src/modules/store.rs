//! What the module system asks of whoever keeps modules between runs.

use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use thermos_vm::{Source, StoredSource};

/// How a file is to be read, as far as its name and its package say.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    CommonJs,
    Module,
    /// CommonJS, unless only a module's syntax fits.
    Detect,
    Json,
    Script,
}

impl Format {
    /// In an order that images rely on: add only at the end.
    pub const ALL: [Format; 5] = [Format::CommonJs, Format::Module, Format::Detect, Format::Json, Format::Script];
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Resolution {
    /// Absolute, with no symbolic link in it.
    pub path: PathBuf,
    pub format: Format,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RequestKind {
    Require,
    Import,
}

/// A specifier that is not a built-in module's.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    /// Of the module that asks.
    pub directory: &'a Path,
    pub specifier: &'a str,
    pub kind: RequestKind,
}

#[derive(Clone)]
pub enum Content {
    Code(Rc<Source>),
    Json(String),
}

/// A module as a store has it.
pub enum Kept {
    Code(StoredSource),
    /// As it was in the file, when only that is of use.
    Text(String),
    /// Only the store had it, and it is lost.
    Damaged,
}

/// Every resolution and every read of a module goes through this, so that it sees all that a run depended on.
pub trait Store {
    /// The program has dealt with files or other processes, so it may have changed any file, or learnt of a change.
    fn note_contact(&self) {}

    /// The answer to a request, if it is known and still holds.
    fn resolution(&self, request: Request) -> Option<Resolution>;

    /// `consulted` are the paths, existing or not, whose state decided the answer.
    fn note_resolution(&self, request: Request, answer: &Resolution, consulted: &[PathBuf]);

    /// The module, if it is kept and its file has not changed.
    fn module(&self, module: &Resolution, as_text: bool) -> Option<Kept>;

    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// The module has been loaded, from the store or from what `read` gave.
    fn note_module(&self, module: &Resolution, content: &Content);
}
