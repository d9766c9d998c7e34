//! Paths as images store them.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Component, Path, PathBuf};

/// What the paths in an image are relative to: its folder, or nothing if they are absolute.
#[derive(Clone, Debug, Default)]
pub struct Base(pub Option<PathBuf>);

impl Base {
    pub fn store<'p>(&self, path: &'p Path) -> Cow<'p, [u8]> {
        match self.0.as_ref().and_then(|base| pathdiff::diff_paths(path, base)) {
            Some(relative) => Cow::Owned(relative.into_os_string().into_vec()),
            None => Cow::Borrowed(path.as_os_str().as_bytes()),
        }
    }

    /// The base has no symbolic link in it, so `..` can simply drop a part.
    pub fn restore(&self, stored: &[u8]) -> PathBuf {
        let stored = Path::new(OsStr::from_bytes(stored));
        let Some(mut path) = self.0.clone() else { return stored.to_owned() };
        for part in stored.components() {
            match part {
                Component::ParentDir => _ = path.pop(),
                Component::CurDir => {}
                _ => path.push(part),
            }
        }
        path
    }
}
