//! What `stat` says of a file, to tell without reading it that it has not changed.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rkyv::{Archive, Deserialize, Serialize};

use crate::container::chunk_hash;

/// A file system's clock may be coarse, so a younger file could change again with the same times.
const SETTLING: Duration = Duration::from_secs(2);

#[derive(Archive, Serialize, Deserialize, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[rkyv(compare(PartialEq))]
pub enum Fingerprint {
    Missing,
    Directory { device: u64, inode: u64 },
    File { device: u64, inode: u64, size: u64, modified: [i64; 2], changed: [i64; 2] },
}

impl Fingerprint {
    /// Of what a path leads to. A link differs from its target in the device's number.
    pub fn of_path(path: &Path) -> Fingerprint {
        let found = std::fs::symlink_metadata(path).and_then(|own| match own.is_symlink() {
            true => Fingerprint::of_link(path),
            false => Ok(Fingerprint::of(&own)),
        });
        found.unwrap_or(Fingerprint::Missing)
    }

    fn of_link(path: &Path) -> std::io::Result<Fingerprint> {
        let target = std::fs::metadata(path)?;
        // A file may have several names, and which one the link leads to decides where its requests start.
        let name = if target.is_dir() { 0 } else { chunk_hash(path.canonicalize()?.as_os_str().as_encoded_bytes()) };
        Ok(Fingerprint::on_device(&target, !target.dev() ^ name))
    }

    pub fn of(metadata: &Metadata) -> Fingerprint {
        Fingerprint::on_device(metadata, metadata.dev())
    }

    fn on_device(metadata: &Metadata, device: u64) -> Fingerprint {
        let inode = metadata.ino();
        if metadata.is_dir() {
            return Fingerprint::Directory { device, inode };
        }
        let (modified, changed) =
            ([metadata.mtime(), metadata.mtime_nsec()], [metadata.ctime(), metadata.ctime_nsec()]);
        Fingerprint::File { device, inode, size: metadata.size(), modified, changed }
    }

    /// The fingerprint, if any later change to the file is sure to change it.
    pub fn if_settled(self) -> Option<Fingerprint> {
        let Fingerprint::File { changed: [seconds, nanoseconds], .. } = self else { return Some(self) };
        let changed = UNIX_EPOCH + Duration::new(u64::try_from(seconds).ok()?, nanoseconds as u32);
        SystemTime::now().duration_since(changed).is_ok_and(|age| age >= SETTLING).then_some(self)
    }
}
