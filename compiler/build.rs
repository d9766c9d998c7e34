//! Derives the engine's identity from its sources, so that no change to them can leave stale code in use.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs};

fn collect(path: &Path, files: &mut Vec<PathBuf>) {
    match fs::read_dir(path) {
        Ok(entries) => entries.for_each(|entry| collect(&entry.expect("the sources can be listed").path(), files)),
        Err(_) => files.push(path.to_owned()),
    }
}

fn main() {
    let crates =
        fs::read_dir("../engine").expect("the engine is beside the compiler").flatten().map(|entry| entry.path());
    let mut files = Vec::new();
    for root in crates
        .chain(["../cache-format", "."].map(PathBuf::from))
        .map(|root| root.join("src"))
        .chain(["../Cargo.lock".into()])
    {
        println!("cargo::rerun-if-changed={}", root.display());
        collect(&root, &mut files);
    }
    files.sort();
    let mut hasher = DefaultHasher::new();
    files.iter().for_each(|file| (file, fs::read(file).ok()).hash(&mut hasher));
    let identity = (0..4).flat_map(|_| (hasher.write_u8(0), hasher.finish().to_le_bytes()).1).collect::<Vec<u8>>();
    fs::write(Path::new(&env::var_os("OUT_DIR").expect("Cargo sets it")).join("identity"), identity)
        .expect("the folder can be written");
}
