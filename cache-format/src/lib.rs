//! The bytes of images and profiles. It knows no VM. `docs/format.md` describes both.

mod container;
mod fingerprint;
mod modules;
pub mod profile;
mod texts;

pub use container::{
    Directory, Image, ImageWriter, Kept, OpenError, Section, is_executable, is_image, write_atomically,
};
pub use fingerprint::Fingerprint;
pub use modules::{
    ArchivedModule, ArchivedModules, ArchivedResolved, Checkpoint, Consulted, Module, Modules, Resolved, source_hash,
};
pub use profile::Profile;
pub use texts::{Texts, frames_of, read_text};

pub type Hash = [u8; 32];

pub fn hash(bytes: &[u8]) -> Hash {
    blake3::hash(bytes).into()
}
