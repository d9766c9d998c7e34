//! A profile: what a run has seen, in terms that outlive any one engine's bytecode.
//!
//! Code is known by the hash of its source, its offset and its kind of operation; a shape by its list of names.
//! Numbers in these records are indices into the profile's own lists.

use rkyv::rancor::Failure;
use rkyv::util::AlignedVec;
use rkyv::{Archive, Deserialize, Serialize};

use crate::{Hash, hash};

const MAGIC: [u8; 8] = *b"\x7fTHERPRO";
const VERSION: u32 = 1;

#[derive(Archive, Serialize, Deserialize, Clone, Debug)]
pub struct Source {
    pub hash: Hash,
    /// Of code that no file holds: its goal, its text, and whether it is part of the host.
    pub generated: Option<(Vec<u8>, String, bool)>,
}

/// A module that the run loaded, and each request that led to it as a directory, a specifier, and "is an import".
#[derive(Archive, Serialize, Deserialize, Clone, Debug)]
pub struct Loaded {
    pub path: Vec<u8>,
    pub format: u8,
    pub requests: Vec<(Vec<u8>, String, bool)>,
}

#[derive(Archive, Serialize, Deserialize, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionKey {
    pub source: u32,
    pub start: u32,
    pub end: u32,
    /// Among the functions that have the same text.
    pub ordinal: u32,
}

#[derive(Archive, Serialize, Deserialize, Clone, Debug)]
pub struct Name {
    pub text: Vec<u16>,
    pub is_symbol: bool,
}

/// A shape comes after its parent.
#[derive(Archive, Serialize, Deserialize, Clone, Debug)]
pub enum Shape {
    /// `kind` is a word, and `origin` the constructor.
    Root {
        kind: u32,
        flags: u8,
        inline_capacity: u8,
        origin: Option<FunctionKey>,
    },
    Child {
        parent: u32,
        name: u32,
        attributes: u8,
    },
}

#[derive(Archive, Serialize, Deserialize, Clone, Copy, Debug)]
pub enum Callee {
    Many,
    Script(FunctionKey),
    /// A word.
    Native(u32),
}

#[derive(Archive, Serialize, Deserialize, Clone, Debug)]
pub struct Calls {
    pub callee: Callee,
    pub count: u32,
    pub is_through_call: bool,
    pub is_loose: bool,
}

#[derive(Archive, Serialize, Deserialize, Clone, Debug)]
pub struct Site {
    pub offset: u32,
    /// A word.
    pub operation: u32,
    /// Among the function's operations of this kind at this offset.
    pub ordinal: u32,
    pub bits: u32,
    pub access: u32,
    pub shapes: Vec<u32>,
    pub key: Option<u32>,
    pub calls: Option<Calls>,
}

#[derive(Archive, Serialize, Deserialize, Clone, Debug)]
pub struct Function {
    pub key: FunctionKey,
    pub calls: u32,
    pub sites: Vec<Site>,
}

#[derive(Archive, Serialize, Deserialize, Clone, Debug, Default)]
pub struct Profile {
    /// The names of operations, kinds of object and built-in functions. A reader skips what it does not know.
    pub words: Vec<String>,
    pub sources: Vec<Source>,
    pub loaded: Vec<Loaded>,
    pub names: Vec<Name>,
    pub shapes: Vec<Shape>,
    /// In order of first use.
    pub functions: Vec<Function>,
    /// A name and flags for each pattern, and whether it ran.
    pub patterns: Vec<(u32, String, bool)>,
    /// A word for each assumption about built-ins that the run has broken.
    pub broken: Vec<u32>,
}

impl Profile {
    /// Whether writing a profile there would lose nothing but an older one.
    pub fn may_replace(path: &std::path::Path) -> bool {
        !path.is_file() || std::fs::read(path).is_ok_and(|bytes| bytes.is_empty() || bytes.starts_with(&MAGIC))
    }

    /// The magic, the version, the hash of the rest, and the records as one zstd frame.
    pub fn to_bytes(&self) -> Vec<u8> {
        let records = rkyv::to_bytes::<Failure>(self).expect("a profile is smaller than 2 GiB");
        let frame = zstd::bulk::compress(&records, crate::texts::LEVEL).expect("any bytes can be compressed");
        [&MAGIC[..], &VERSION.to_le_bytes(), &hash(&frame), &frame].concat()
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Profile, &'static str> {
        const DAMAGED: &str = "the profile is damaged";
        let rest = bytes.strip_prefix(&MAGIC).ok_or("it is not a profile")?;
        let (version, rest) = rest.split_first_chunk().ok_or(DAMAGED)?;
        if u32::from_le_bytes(*version) != VERSION {
            return Err("the profile needs a later Thermos");
        }
        let (_, frame) =
            rest.split_first_chunk::<32>().filter(|(expected, frame)| hash(frame) == **expected).ok_or(DAMAGED)?;
        let mut records = AlignedVec::<16>::new();
        zstd::stream::copy_decode(frame, &mut records).map_err(|_| DAMAGED)?;
        rkyv::from_bytes::<Profile, Failure>(&records).map_err(|_| DAMAGED)
    }
}
