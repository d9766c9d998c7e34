//! An executable that is the loader with an image after it.
//!
//! The loader has a slot that says where its image is, so a plain `thermos` reads no file to learn that it has none.

use std::fs::File;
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

fn find_slot(executable: &[u8]) -> Option<usize> {
    memchr::memmem::find(executable, SLOT[..2].as_flattened())
        .map(|mark| mark + 16)
        .filter(|slot| slot + 16 <= executable.len())
}

/// Where the image is, if these are the bytes of an executable that holds one.
pub fn image_in(executable: &[u8]) -> Option<std::ops::Range<u64>> {
    let (numbers, _) = executable[find_slot(executable)?..].as_chunks();
    let [start, end] = [numbers[0], numbers[1]].map(u64::from_le_bytes);
    (start < end).then_some(start..end)
}

/// A copy of the `thermos` that is installed beside this command, with `image` in it.
pub fn pack(image: &[u8]) -> Result<Vec<u8>, String> {
    let path = std::env::current_exe().map_err(|error| error.to_string())?.with_file_name("thermos");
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
