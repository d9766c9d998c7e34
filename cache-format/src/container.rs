//! The file of an image: a header, sections, and a directory with a hash for each chunk of each section.
//!
//! No byte is handed out before the hash of its chunk has been checked, and no chunk is checked before it is needed.

use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::atomic::{AtomicU8, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use memmap2::{Mmap, MmapMut, MmapOptions};
use rkyv::rancor::Failure;
use rkyv::{Archive, Deserialize, Serialize};
use rustix::process::{Resource, getrlimit};

use crate::{ArchivedModules, Hash, hash};

const MAGIC: [u8; 8] = *b"\x7fTHERMOS";
const VERSION: u32 = 1;
/// The magic, the version, the directory's length, and its hash. The directory follows.
const HEADER: usize = 48;
const CHUNK: usize = 4 << 10;
/// So many chunks are read forwards at a time, which is the way that memory is fastest.
const STRETCH: usize = 32;
const ALIGNMENT: usize = 64;
const PAGE: usize = 4 << 10;

/// Every hot load hashes megabytes, and only to notice damage, so this is not the cryptographic hash.
pub(crate) fn chunk_hash(chunk: &[u8]) -> u64 {
    twox_hash::XxHash3_64::oneshot(chunk)
}

macro_rules! sections {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// The first three are the envelope, which every engine reads. The rest mean something only to the one that
        /// wrote them. Add only at the end.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Section {
            $($(#[$doc])* $name,)*
        }

        impl Section {
            pub const ALL: [Section; [$(Section::$name),*].len()] = [$(Section::$name),*];
        }
    };
}

sections! {
    Modules,
    Texts,
    Profile,
    AtomCells,
    AtomOffsets,
    AtomIndex,
    Shapes,
    ShapeEntries,
    ShapeIndex,
    /// Where each function's header and bytecode are.
    Functions,
    Bytecode,
    Feedback,
    /// For each function and each pattern, its row among the compiled ones.
    CodeIndex,
    CodeRows,
    Metadata,
    Patterns,
    Programs,
    Code,
}

/// What only an entry of the cache folder has.
#[derive(Archive, Serialize, Deserialize, Clone, Debug, PartialEq)]
pub struct Kept {
    /// The path that was run.
    pub script: Vec<u8>,
    /// Unix seconds of the cold load that began the entry.
    pub created: u64,
    /// How often it has been built again because it fitted badly.
    pub rebuilds: u32,
}

#[derive(Archive, Serialize, Deserialize, Clone, Debug, Default)]
pub struct Directory {
    /// Derived from the sources of the engine that wrote the image.
    pub engine: Hash,
    /// The features that the machine code needs.
    pub cpu: u32,
    /// Machine code was compiled from a profile.
    pub is_trained: bool,
    pub function_end: u32,
    pub cell_count: u32,
    pub column_count: u32,
    pub kept: Option<Kept>,
    /// For each section, its distance from the first, its length, and its first hash.
    sections: Vec<[u64; 3]>,
    hashes: Vec<u64>,
}

pub struct ImageWriter {
    directory: Directory,
    sections: [Vec<u8>; Section::ALL.len()],
}

impl ImageWriter {
    pub fn new(describe: impl FnOnce(&mut Directory)) -> ImageWriter {
        let mut directory = Directory::default();
        describe(&mut directory);
        ImageWriter { directory, sections: Default::default() }
    }

    pub fn set(&mut self, section: Section, bytes: impl Into<Vec<u8>>) {
        self.sections[section as usize] = bytes.into();
    }

    pub fn finish(mut self) -> Vec<u8> {
        // What a hot load reads comes first and together, and the envelope's bulk last.
        let mut order = Section::ALL;
        order.sort_by_key(|section| {
            matches!(section, Section::Texts | Section::Profile | Section::Feedback | Section::Bytecode)
        });
        self.directory.sections = vec![[0; 3]; order.len()];
        let mut end = 0usize;
        for section in order {
            let (bytes, start) = (&self.sections[section as usize], end.next_multiple_of(ALIGNMENT));
            self.directory.sections[section as usize] =
                [start, bytes.len(), self.directory.hashes.len()].map(|number| number as u64);
            self.directory.hashes.extend(bytes.chunks(CHUNK).map(chunk_hash));
            end = start + bytes.len();
        }
        let directory = rkyv::to_bytes::<Failure>(&self.directory).expect("a directory is small");
        let mut file = [
            &MAGIC[..],
            &VERSION.to_le_bytes(),
            &(directory.len() as u32).to_le_bytes(),
            &hash(&directory),
            &directory,
        ]
        .concat();
        let body = file.len().next_multiple_of(ALIGNMENT);
        file.resize(body + end, 0);
        for (bytes, [start, ..]) in self.sections.iter().zip(&self.directory.sections) {
            file[body + *start as usize..][..bytes.len()].copy_from_slice(bytes);
        }
        file
    }
}

/// Readers never see a part of the file, and one that has mapped the old file keeps it.
pub fn write_atomically(path: &Path, bytes: &[u8], mode: u32) -> io::Result<()> {
    if std::fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
        return Err(io::Error::other("it exists, and is not a regular file"));
    }
    // A write past this limit would raise a signal that ends the process.
    if getrlimit(Resource::Fsize).current.is_some_and(|limit| bytes.len() as u64 > limit) {
        return Err(rustix::io::Errno::FBIG.into());
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let permissions = std::os::unix::fs::PermissionsExt::from_mode(mode);
    let mut file =
        tempfile::Builder::new().prefix(".thermos-").suffix(".tmp").permissions(permissions).tempfile_in(folder)?;
    // In one call, so that the page cache holds it in large pieces that map with few faults.
    file.write_all(bytes)?;
    file.persist(path).map(drop).map_err(|error| error.error)
}

pub fn is_image(file: &File) -> bool {
    let mut magic = [0; MAGIC.len()];
    file.read_exact_at(&mut magic, 0).is_ok() && magic == MAGIC
}

pub fn is_executable(file: &File) -> bool {
    let mut magic = [0; 4];
    file.read_exact_at(&mut magic, 0).is_ok() && magic == *b"\x7fELF"
}

#[derive(Debug)]
pub enum OpenError {
    Io(io::Error),
    Damaged,
    /// A later release wrote it.
    Version(u32),
}

impl std::fmt::Display for OpenError {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            OpenError::Io(error) => error.fmt(out),
            OpenError::Damaged => out.write_str("the image is damaged; build it again, or fetch a new copy"),
            OpenError::Version(version) => write!(out, "the image has format {version}, which needs a later Thermos"),
        }
    }
}

fn mapped_copy(bytes: &[u8]) -> io::Result<MmapMut> {
    let mut copy = MmapMut::map_anon(bytes.len())?;
    copy.copy_from_slice(bytes);
    Ok(copy)
}

/// What is known of a chunk. The bytes never change, so no order is needed between threads.
const UNCHECKED: u8 = 0;
const SOUND: u8 = 1;
const DAMAGED: u8 = 2;

pub struct Image {
    map: Mmap,
    body: usize,
    pub directory: Directory,
    /// Of the directory, and so of everything.
    pub hash: Hash,
    checks: Vec<AtomicU8>,
    /// By readers that had to wait for it.
    nanoseconds_checking: AtomicU64,
}

impl Image {
    /// Maps the image that fills `range` of a file, and checks its directory and its list of modules.
    pub fn open(file: &File, range: Range<u64>) -> Result<Image, OpenError> {
        let mut options = MmapOptions::new();
        // SAFETY: images are only ever renamed into place, so the file does not change while it is mapped.
        let map =
            unsafe { options.offset(range.start).len((range.end - range.start) as usize).map_copy_read_only(file) }
                .map_err(OpenError::Io)?;
        Image::of_map(map)
    }

    /// As [`Image::open`], with a copy of the bytes.
    pub fn from_bytes(bytes: &[u8]) -> Result<Image, OpenError> {
        Image::of_map(mapped_copy(bytes).and_then(MmapMut::make_read_only).map_err(OpenError::Io)?)
    }

    fn of_map(map: Mmap) -> Result<Image, OpenError> {
        let header = map.first_chunk::<HEADER>().filter(|header| header[..8] == MAGIC).ok_or(OpenError::Damaged)?;
        let number = |at: usize| u32::from_le_bytes([header[at], header[at + 1], header[at + 2], header[at + 3]]);
        let bytes = map.get(HEADER..HEADER + number(12) as usize).ok_or(OpenError::Damaged)?;
        let hash = hash(bytes);
        if hash != header[16..] {
            return Err(OpenError::Damaged);
        }
        if number(8) != VERSION {
            return Err(OpenError::Version(number(8)));
        }
        let directory = rkyv::from_bytes::<Directory, Failure>(bytes).map_err(|_| OpenError::Damaged)?;
        let (body, checks) = (
            (HEADER + bytes.len()).next_multiple_of(ALIGNMENT),
            directory.hashes.iter().map(|_| AtomicU8::new(UNCHECKED)).collect(),
        );
        let image = Image { map, body, directory, hash, checks, nanoseconds_checking: AtomicU64::new(0) };
        let modules = image.section(Section::Modules).ok_or(OpenError::Damaged)?;
        rkyv::access::<ArchivedModules, Failure>(modules).map_err(|_| OpenError::Damaged)?;
        Ok(image)
    }

    pub fn modules(&self) -> &ArchivedModules {
        let (bytes, _) = self.unchecked(Section::Modules).expect("`open` has checked it");
        // SAFETY: `open` has validated these bytes as this type.
        unsafe { rkyv::access_unchecked(bytes) }
    }

    pub fn size(&self) -> usize {
        self.map.len()
    }

    pub fn size_of(&self, section: Section) -> usize {
        self.directory.sections.get(section as usize).map_or(0, |&[_, length, _]| length as usize)
    }

    pub fn section(&self, section: Section) -> Option<&[u8]> {
        self.part(section, 0..self.size_of(section))
    }

    /// What the file has of a section, and the number of its first chunk.
    #[inline]
    fn unchecked(&self, section: Section) -> Option<(&[u8], usize)> {
        let [start, length, first_chunk] = self.directory.sections.get(section as usize)?.map(|number| number as usize);
        let rest = self.map.get(self.body.checked_add(start)?..).unwrap_or_default();
        Some((&rest[..length.min(rest.len())], first_chunk))
    }

    /// `None` if those bytes are damaged or missing.
    #[inline]
    pub fn part(&self, section: Section, range: Range<usize>) -> Option<&[u8]> {
        let (bytes, first_chunk) = self.unchecked(section).filter(|_| range.end <= self.size_of(section))?;
        let chunks = range.start / CHUNK..range.end.div_ceil(CHUNK);
        let states = self.checks.get(first_chunk..)?.get(chunks.clone())?;
        let is_sound =
            states.iter().all(|state| state.load(Relaxed) == SOUND) || self.check_now(bytes, first_chunk, chunks);
        bytes.get(range).filter(|_| is_sound)
    }

    /// From the last stretch to the first, to meet a thread that works ahead halfway instead of repeating its work.
    #[cold]
    fn check_now(&self, section: &[u8], first_chunk: usize, chunks: Range<usize>) -> bool {
        let started = Instant::now();
        let stretches = chunks.clone().step_by(STRETCH).rev().flat_map(|start| start..chunks.end.min(start + STRETCH));
        let is_sound = { stretches }.all(|chunk| self.check(section, first_chunk, chunk));
        self.nanoseconds_checking.fetch_add(started.elapsed().as_nanos() as u64, Relaxed);
        is_sound
    }

    #[inline(never)]
    fn check(&self, section: &[u8], first_chunk: usize, chunk: usize) -> bool {
        let index = first_chunk.saturating_add(chunk);
        let Some(state) = self.checks.get(index) else { return false };
        if state.load(Relaxed) == UNCHECKED {
            let is_sound = section.chunks(CHUNK).nth(chunk).map(chunk_hash) == Some(self.directory.hashes[index]);
            state.store(if is_sound { SOUND } else { DAMAGED }, Relaxed);
        }
        state.load(Relaxed) == SOUND
    }

    /// Checks sections from front to back and in step, for a thread that works ahead of the reader.
    pub fn check_ahead(&self, sections: &[Section]) {
        let sections: Vec<_> = sections
            .iter()
            .filter_map(|&section| self.unchecked(section))
            .filter(|(bytes, _)| !bytes.is_empty())
            .collect();
        let steps = sections.iter().map(|(bytes, _)| bytes.len().div_ceil(CHUNK)).max().unwrap_or(0);
        for (step, (bytes, first_chunk)) in
            (0..steps).flat_map(|step| sections.iter().map(move |section| (step, *section)))
        {
            self.check(bytes, first_chunk, bytes.len().div_ceil(CHUNK) * step / steps);
        }
    }

    /// Checks every byte, and gives a section that is not as it was written.
    pub fn find_damage(&self) -> Option<Section> {
        Section::ALL.into_iter().find(|&section| self.size_of(section) > 0 && self.section(section).is_none())
    }

    pub fn has_shown_damage(&self) -> bool {
        self.checks.iter().any(|state| state.load(Relaxed) == DAMAGED)
    }

    pub fn time_checking(&self) -> Duration {
        Duration::from_nanos(self.nanoseconds_checking.load(Relaxed))
    }

    /// Replaces the mapping of the file with a copy, since `perf` takes names only for code that is in no file.
    pub fn detach(&self) -> io::Result<()> {
        use rustix::mm::{MremapFlags, mremap_fixed};
        let (copy, length) = (std::mem::ManuallyDrop::new(mapped_copy(&self.map)?.make_read_only()?), self.map.len());
        // SAFETY: the same bytes take the place of our own mapping, which goes on owning that range.
        unsafe {
            mremap_fixed(copy.as_ptr() as *mut _, length, length, MremapFlags::MAYMOVE, self.map.as_ptr() as *mut _)
        }?;
        // This is also the event from which `perf` learns of the new mapping.
        if self.make_executable() { Ok(()) } else { Err(io::ErrorKind::PermissionDenied.into()) }
    }

    /// Lets the pages of the code run, and says whether the system allows that.
    pub fn make_executable(&self) -> bool {
        let Some(&[start, length, _]) = self.directory.sections.get(Section::Code as usize) else { return false };
        let clamp =
            |offset: u64| self.map.as_ptr() as usize + self.body.saturating_add(offset as usize).min(self.map.len());
        let (start, end) = (clamp(start) / PAGE * PAGE, clamp(start.saturating_add(length)));
        let flags = rustix::mm::MprotectFlags::READ | rustix::mm::MprotectFlags::EXEC;
        // SAFETY: the pages are part of our own mapping, and stay readable.
        length == 0 || unsafe { rustix::mm::mprotect(start as *mut _, end - start, flags) }.is_ok()
    }
}
