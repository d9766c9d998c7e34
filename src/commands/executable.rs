//! An executable that is the loader with an image after it.
//!
//! The loader has a slot that says where its image is, so a plain `thermos` reads no file to learn that it has none.

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;
use std::rc::Rc;

use thermos_loader::Program;

const PAGE: usize = 4 << 10;
/// A mark, and then the start and the end of the image.
static SLOT: [[u8; 8]; 4] = [*b"\x7fthermos", *b"\x7fimage\x7f\x7f", [0; 8], [0; 8]];

/// `None` if this executable holds no image.
pub fn own_image() -> Option<Result<Rc<Program>, String>> {
    // SAFETY: it reads a static. The read is volatile because `pack` changes the slot behind the compiler's back.
    let [_, _, start, end] = unsafe { (&raw const SLOT).read_volatile() }.map(u64::from_le_bytes);
    (end != 0).then(|| {
        let failed = |error| format!("Cannot open this executable: {error}");
        let path = std::env::current_exe().map_err(failed)?;
        Program::open(&path, &File::open(&path).map_err(failed)?, Some(start..end))
    })
}

/// The image of the program that has forked this process, if one has. Call it before any thread starts.
pub fn image_of_parent() -> Option<Result<Rc<Program>, String>> {
    const VARIABLE: &str = "THERMOS_FORKED_FROM";
    let path = PathBuf::from(std::env::var_os(VARIABLE)?);
    // SAFETY: there is no other thread. What this process starts in its turn must not inherit the variable.
    unsafe { std::env::remove_var(VARIABLE) };
    own_image().or_else(|| {
        let file = File::open(&path).map_err(|error| format!("Cannot open {}: {error}", path.display()));
        Some(file.and_then(|file| Program::open(&path, &file, None)))
    })
}

/// The `thermos` that is installed beside this command.
pub fn loader_path() -> Result<PathBuf, String> {
    Ok(std::env::current_exe().map_err(|error| error.to_string())?.with_file_name("thermos"))
}

fn find_slot(executable: &[u8]) -> Option<usize> {
    memchr::memmem::find(executable, SLOT[..2].as_flattened())
        .map(|mark| mark + 16)
        .filter(|slot| slot + 16 <= executable.len())
}

/// Where the image is, if this is an executable that holds one.
pub fn image_in(file: &File) -> Option<std::ops::Range<u64>> {
    const LARGEST_LOADER: u64 = 128 << 20;
    let mut executable = Vec::new();
    thermos_cache_format::is_executable(file).then(|| file.take(LARGEST_LOADER).read_to_end(&mut executable))?.ok()?;
    let (numbers, _) = executable[find_slot(&executable)?..].as_chunks();
    let [start, end] = [numbers[0], numbers[1]].map(u64::from_le_bytes);
    (start < end).then_some(start..end)
}

/// A copy of the `thermos` that is installed beside this command, with `image` in it.
pub fn pack(image: &[u8]) -> Result<Vec<u8>, String> {
    let path = loader_path()?;
    let failed = |problem: &dyn std::fmt::Display| {
        format!("--exe copies {}: {problem}; install both commands together", path.display())
    };
    let mut bytes = std::fs::read(&path).map_err(|error| failed(&error))?;
    let slot = find_slot(&bytes).filter(|_| memchr::memmem::find(&bytes, &thermos_compiler::engine()).is_some());
    let (slot, start) = (slot.ok_or_else(|| failed(&"it is not of this build"))?, bytes.len().next_multiple_of(PAGE));
    let range = [start, start + image.len()].map(|offset| (offset as u64).to_le_bytes());
    bytes[slot..slot + 16].copy_from_slice(range.as_flattened());
    bytes.resize(start, 0);
    bytes.extend(image);
    Ok(bytes)
}
