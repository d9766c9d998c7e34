//! Finds the tests, and keeps a scratch folder for the variants of them that a run needs.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use tempfile::TempDir;
use walkdir::WalkDir;

/// The folders below `test/` that hold the standard's own tests.
const FOLDERS: [&str; 3] = ["annexB", "built-ins", "language"];

pub struct Suite {
    pub root: PathBuf,
    scratch: TempDir,
}

impl Suite {
    pub fn open(path: &Path) -> io::Result<Suite> {
        let scratch = tempfile::tempdir()?;
        let mut root = std::path::absolute(path)?;
        if root.is_file() {
            let unpacked = scratch.path().join("suite");
            fs::create_dir(&unpacked)?;
            let mut tar = Command::new("tar");
            if !tar.arg("-xf").arg(&root).arg("-C").arg(&unpacked).arg("--strip-components=1").status()?.success() {
                return Err(io::Error::other(format!("cannot unpack {}", path.display())));
            }
            root = unpacked;
        }
        if !root.join("harness/assert.js").is_file() {
            return Err(io::Error::other(format!("{} is not a checkout of test262", path.display())));
        }
        Ok(Suite { root, scratch })
    }

    /// The sorted paths below `test/`. Fixtures are copied to where the variants will look for them.
    pub fn tests(&self, filters: &[String]) -> io::Result<Vec<String>> {
        let (base, mut tests) = (self.root.join("test"), Vec::new());
        for entry in FOLDERS.iter().flat_map(|folder| WalkDir::new(base.join(folder))) {
            let path = entry?.into_path();
            let name = path.strip_prefix(&base).map_err(io::Error::other)?.to_string_lossy().into_owned();
            let is_wanted = |filter: &String| name.starts_with(filter.trim_start_matches("test/"));
            if name.contains("_FIXTURE") {
                self.write_variant(&name, &fs::read(&path)?)?;
                self.copy_imports(&base, &name)?;
            } else if name.ends_with(".js") && (filters.is_empty() || filters.iter().any(is_wanted)) {
                self.copy_imports(&base, &name)?;
                tests.push(name);
            }
        }
        if tests.is_empty() {
            return Err(io::Error::other("no test matches"));
        }
        tests.sort();
        Ok(tests)
    }

    /// A file may import a test, which must then be beside its variant.
    fn copy_imports(&self, base: &Path, name: &str) -> io::Result<()> {
        let (text, folder) = (fs::read(base.join(name))?, name.rsplit_once('/').unwrap_or_default().0);
        for import in String::from_utf8_lossy(&text).split(['"', '\'']).filter_map(|part| part.strip_prefix("./")) {
            let imported = format!("{folder}/{import}");
            if base.join(&imported).is_file() {
                self.write_variant(&imported, &fs::read(base.join(&imported))?)?;
            }
        }
        Ok(())
    }

    /// A file that already has this text is left alone, since another test may be reading it.
    pub fn write_variant(&self, name: &str, text: &[u8]) -> io::Result<PathBuf> {
        let path = self.scratch.path().join("variants").join(name);
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        if !fs::read(&path).is_ok_and(|old| old == text) {
            fs::write(&path, text)?;
        }
        Ok(path)
    }
}
