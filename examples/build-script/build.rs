//! Compiles `js/` to an image, which `src/main.rs` includes.
//!
//! `thermosc` should be built from the same version of Thermos as the library. If not, the image runs from its sources.

use std::env;
use std::path::Path;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=js");
    let image = Path::new(&env::var_os("OUT_DIR").expect("Cargo sets it")).join("slug.thc");
    let status = Command::new("thermosc")
        .args(["js/slug.js", "--quiet", "--train", "-o"])
        .arg(image)
        .status()
        .expect("thermosc is installed");
    assert!(status.success(), "thermosc has failed");
}
