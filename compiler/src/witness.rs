//! A store that keeps no module, and notes the paths that were looked at.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use thermos_node::{Content, Kept, Request, Resolution, Store};

#[derive(Default)]
pub struct Witness {
    /// Those that decided a resolution, whether they exist or not.
    pub consulted: RefCell<BTreeSet<PathBuf>>,
    pub read: RefCell<BTreeSet<PathBuf>>,
}

impl Store for Witness {
    fn resolution(&self, _: Request) -> Option<Resolution> {
        None
    }

    fn note_resolution(&self, _: Request, _: &Resolution, consulted: &[PathBuf]) {
        self.consulted.borrow_mut().extend(consulted.iter().cloned());
    }

    fn module(&self, _: &Resolution, _: bool) -> Option<Kept> {
        None
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.read.borrow_mut().insert(path.to_owned());
        std::fs::read(path)
    }

    fn note_module(&self, _: &Resolution, _: &Content) {}
}
