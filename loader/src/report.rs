//! The load report.

use std::ffi::CStr;
use std::fs::File;
use std::io::{self, Write};
use std::time::Duration;

use rustix::fs::{Mode, OFlags};
use serde::{Serialize, Serializer};
use thermos_vm::Counters;

/// How much of a program came ready-made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Load {
    /// It was parsed.
    Cold,
    /// Its bytecode was mapped.
    Warm,
    /// Its machine code was mapped.
    Hot,
}

impl Load {
    /// As the report writes it.
    pub fn name(self) -> &'static str {
        ["cold", "warm", "hot"][self as usize]
    }
}

/// Why an entry or a part of one went unused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rejection {
    /// The entry is too old, or from the future.
    Expired,
    /// A module's file has other bytes.
    SourceChanged,
    /// Another build of the engine wrote the image.
    EngineChanged,
    /// The machine code needs a feature that this CPU lacks.
    Cpu,
    /// A hash does not match.
    Damaged,
    /// Another user could have written the entry.
    UntrustedDirectory,
    /// The system does not let mapped code run.
    NoExecutableMemory,
}

impl Rejection {
    const ALL: [Rejection; 7] = {
        use Rejection::*;
        [Expired, SourceChanged, EngineChanged, Cpu, Damaged, UntrustedDirectory, NoExecutableMemory]
    };

    /// As the report writes it.
    pub fn name(self) -> &'static str {
        ["expired", "source-changed", "engine-changed", "cpu", "damaged", "untrusted-directory", "no-executable-memory"]
            [self as usize]
    }
}

/// A set of [`Rejection`]s.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Rejections(u8);

impl Rejections {
    pub(crate) fn with(self, reason: Rejection) -> Rejections {
        Rejections(self.0 | 1 << reason as u8)
    }

    /// Whether this was one of the reasons.
    pub fn contains(self, reason: Rejection) -> bool {
        self.with(reason) == self
    }

    /// Each reason once.
    pub fn iter(self) -> impl Iterator<Item = Rejection> {
        Rejection::ALL.into_iter().filter(move |&reason| self.contains(reason))
    }
}

impl std::fmt::Debug for Rejections {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_set().entries(self.iter()).finish()
    }
}

impl Serialize for Rejections {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter().map(Rejection::name))
    }
}

/// Milliseconds that the program's thread has spent.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Phases {
    /// Opening stored code, and checking its hashes and the files that it came from.
    pub validate: f64,
    /// Parsing.
    pub parse: f64,
    /// Making and decoding bytecode.
    pub bytecode: f64,
    /// Preparing work for the JIT's thread.
    pub jit: f64,
    /// Collecting garbage.
    pub gc: f64,
    /// All the rest, since the load began.
    pub execute: f64,
}

/// What a run has loaded and done. It serializes to what `THERMOS_REPORT` gets.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// How much of the entry module came ready-made.
    pub load: Load,
    /// Why an entry or a part of one went unused.
    pub rejected: Rejections,
    /// Files that went through the parser.
    pub modules_parsed: u64,
    /// Functions and patterns whose machine code came from the file and ran.
    pub functions_mapped: u64,
    /// Functions and patterns compiled to machine code in this process.
    pub functions_jitted: u64,
    /// Side exits taken.
    pub deopts: u64,
    /// Garbage collections.
    pub collections: u64,
    /// Where the time went.
    pub phases_ms: Phases,
}

impl Report {
    pub(crate) fn new(
        load: Load,
        rejected: Rejections,
        counters: Counters,
        validate: Duration,
        total: Duration,
    ) -> Report {
        let Counters { modules_parsed, functions_mapped, functions_jitted, deopts, collections, .. } = counters;
        let known = [validate, counters.parse, counters.bytecode, counters.jit, counters.gc];
        let ms = |time: Duration| time.as_micros() as f64 / 1e3;
        let ([validate, parse, bytecode, jit, gc], execute) =
            (known.map(ms), ms(total.saturating_sub(known.iter().sum())));
        let phases_ms = Phases { validate, parse, bytecode, jit, gc, execute };
        Report { load, rejected, modules_parsed, functions_mapped, functions_jitted, deopts, collections, phases_ms }
    }

    /// It allocates nothing and takes no lock, so a signal handler may call it.
    pub(crate) fn write_to(&self, path: &CStr) -> io::Result<()> {
        let mut text = io::Cursor::new([0; 1024]);
        serde_json::to_writer(&mut text, self)?;
        text.write_all(b"\n")?;
        let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::TRUNC | OFlags::CLOEXEC;
        let mut file = File::from(rustix::fs::open(path, flags, Mode::from_raw_mode(0o666))?);
        file.write_all(&text.get_ref()[..text.position() as usize])
    }
}
