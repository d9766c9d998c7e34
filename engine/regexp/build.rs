//! Lists the emoji sequences, which ICU4X lacks, as plain text. The `emojis` crate's own tables are full of pointers
//! that the loader would relocate at every process start.

use std::{env, fs, path::Path};

fn main() {
    let mut list = String::new();
    for emoji in emojis::iter() {
        let tones = emoji.skin_tones().map_or_else(|| vec![emoji], Iterator::collect);
        for sequence in tones {
            list.push_str(sequence.as_str());
            list.push('\n');
        }
    }
    let folder = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(Path::new(&folder).join("emoji.txt"), list).expect("OUT_DIR is writable");
    println!("cargo::rerun-if-changed=build.rs");
}
