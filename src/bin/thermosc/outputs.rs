//! Where a build writes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use thermos_compiler::paths::Base;

use crate::about;

/// The path with no link in its folder, which need not exist yet.
fn real_path(output: &Path) -> Result<PathBuf, String> {
    let path = std::path::absolute(output).map_err(about(output))?;
    let in_real_folder = |folder: &Path| {
        let rest = path.strip_prefix(folder).ok()?.as_os_str().as_encoded_bytes();
        Some(Base(Some(folder.canonicalize().ok()?)).restore(rest))
    };
    path.ancestors().skip(1).find_map(in_real_folder).ok_or_else(|| format!("{} names no file", output.display()))
}

pub fn real_paths<'p>(outputs: impl Iterator<Item = &'p PathBuf>) -> Result<Vec<PathBuf>, String> {
    let paths = outputs.map(|path| real_path(path)).collect::<Result<Vec<_>, _>>()?;
    if BTreeSet::from_iter(&paths).len() < paths.len() {
        return Err("the image, --emit-object and --depfile each need a name of their own".into());
    }
    Ok(paths)
}

/// Makes the folder too.
pub fn write(path: &Path, bytes: &[u8], mode: u32) -> Result<(), String> {
    path.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(about(path))?;
    thermos_cache_format::write_atomically(path, bytes, mode).map_err(about(path))
}
