//! The list of an image's modules, and of the specifiers that lead to them.
//!
//! Paths are bytes. In an image to ship they are relative to the image; in the cache folder they are absolute.

use rkyv::rancor::Failure;
use rkyv::{Archive, Deserialize, Serialize};

use crate::{Fingerprint, Hash};

/// Identifies a text together with the way that it is read.
pub fn source_hash(text: &str, goal: &[u8]) -> Hash {
    blake3::Hasher::new()
        .update(&(goal.len() as u64).to_le_bytes())
        .update(goal)
        .update(text.as_bytes())
        .finalize()
        .into()
}

/// The start of a part of a text that is compressed by itself.
#[derive(Archive, Serialize, Deserialize, Clone, Copy, Debug)]
pub struct Checkpoint {
    pub offset: u32,
    pub line: u32,
    pub column: u32,
    /// The part's frame in the section of texts.
    pub frame: [u32; 2],
}

#[derive(Archive, Serialize, Deserialize, Clone, Debug)]
pub struct Module {
    /// Empty for generated code.
    pub path: Vec<u8>,
    /// 0 CommonJS, 1 ES module, 2 either, 3 JSON, 4 classic script.
    pub format: u8,
    /// How the front end read it. Empty for JSON.
    pub goal: Vec<u8>,
    /// See [`source_hash`].
    pub hash: Hash,
    pub text_length: u32,
    pub checkpoints: Vec<Checkpoint>,
    pub first_function: u32,
    pub function_count: u32,
    /// In the cache folder: the hash of the file's bytes, and its fingerprint if that can be relied on.
    pub file: Option<(Hash, Option<Fingerprint>)>,
}

#[derive(Archive, Serialize, Deserialize, Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Resolved {
    /// Of the module that asks.
    pub directory: Vec<u8>,
    pub specifier: String,
    pub is_import: bool,
    pub path: Vec<u8>,
    pub format: u8,
    /// It holds for as long as these of the [`Modules::consulted`] are as they were.
    pub consulted: Vec<u32>,
}

#[derive(Archive, Serialize, Deserialize, Clone, Debug)]
pub struct Consulted {
    pub path: Vec<u8>,
    pub fingerprint: Fingerprint,
}

#[derive(Archive, Serialize, Deserialize, Clone, Debug, Default)]
pub struct Modules {
    /// By path, and then by hash.
    pub modules: Vec<Module>,
    pub entry: u32,
    /// In their own order.
    pub resolved: Vec<Resolved>,
    pub consulted: Vec<Consulted>,
}

impl Modules {
    pub fn to_bytes(&self) -> Vec<u8> {
        rkyv::to_bytes::<Failure>(self).expect("a list of modules is smaller than 2 GiB").to_vec()
    }
}

impl ArchivedModules {
    /// The number of a file's module.
    pub fn find(&self, path: &[u8], format: u8) -> Option<usize> {
        let first = self.modules.partition_point(|module| module.path.as_slice() < path);
        (first..self.modules.len())
            .take_while(|&index| self.modules[index].path == *path)
            .find(|&index| self.modules[index].format == format)
    }

    pub fn has_generated(&self) -> bool {
        self.modules.first().is_some_and(|module| module.path.is_empty())
    }

    /// The number of generated code.
    pub fn find_generated(&self, hash: &Hash) -> Option<usize> {
        self.modules.binary_search_by(|module| (module.path.len(), &module.hash).cmp(&(0, hash))).ok()
    }

    pub fn find_resolved(&self, directory: &[u8], specifier: &str, is_import: bool) -> Option<&ArchivedResolved> {
        let order = |known: &ArchivedResolved| {
            (known.directory.as_slice(), known.specifier.as_str(), known.is_import)
                .cmp(&(directory, specifier, is_import))
        };
        self.resolved.binary_search_by(order).ok().map(|index| &self.resolved[index])
    }
}

impl ArchivedModule {
    pub fn file(&self) -> Option<(Hash, Option<Fingerprint>)> {
        rkyv::deserialize::<_, Failure>(&self.file).ok()?
    }
}

impl ArchivedConsulted {
    pub fn fingerprint(&self) -> Fingerprint {
        rkyv::deserialize::<_, Failure>(&self.fingerprint).unwrap_or(Fingerprint::Missing)
    }
}
