//! Source texts, in zstd frames that are small enough for a stack trace to read one.

use std::ops::Range;

use crate::{ArchivedModule, Checkpoint, Image, Section};

pub(crate) const LEVEL: i32 = 3;

/// The section that is being written.
#[derive(Default)]
pub struct Texts(pub Vec<u8>);

impl Texts {
    /// `starts` are the offset, line and column at which each frame begins.
    pub fn add(&mut self, text: &str, starts: &[[u32; 3]]) -> Vec<Checkpoint> {
        let mut compressor = zstd::bulk::Compressor::new(LEVEL).expect("the level is valid");
        let ends = starts.iter().skip(1).map(|next| next[0] as usize).chain([text.len()]);
        let frame = |(&[offset, line, column], end): (&[u32; 3], usize)| {
            let start = self.0.len() as u32;
            self.0.extend(
                compressor.compress(&text.as_bytes()[offset as usize..end]).expect("any bytes can be compressed"),
            );
            Checkpoint { offset, line, column, frame: [start, self.0.len() as u32] }
        };
        starts.iter().zip(ends).map(frame).collect()
    }
}

/// The first and the last frame of a module's text that `range` touches.
pub fn frames_of(module: &ArchivedModule, range: Range<u32>) -> Option<(usize, usize)> {
    let first = module.checkpoints.partition_point(|checkpoint| checkpoint.offset <= range.start).checked_sub(1)?;
    Some((first, module.checkpoints.partition_point(|checkpoint| checkpoint.offset < range.end).max(first + 1) - 1))
}

/// The text of those frames, and the offset, line and column where it begins.
pub fn read_text(image: &Image, module: &ArchivedModule, (first, last): (usize, usize)) -> Option<([u32; 3], String)> {
    let checkpoints = module.checkpoints.as_slice();
    let (start, end) = (&checkpoints[first], checkpoints.get(last + 1).map_or(module.text_length, |next| next.offset));
    let frames = image
        .part(Section::Texts, start.frame[0].to_native() as usize..checkpoints[last].frame[1].to_native() as usize)?;
    let bytes = zstd::bulk::decompress(frames, end.to_native().checked_sub(start.offset.to_native())? as usize).ok()?;
    Some(([start.offset, start.line, start.column].map(|number| number.to_native()), String::from_utf8(bytes).ok()?))
}
