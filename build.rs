//! Links the commands statically where the system has a static C library, which halves the time of a short run.
//!
//! Cargo has no setting for that which `cargo install` honours, and rustc asks the linker for shared libraries by
//! name. So this puts linker scripts of those names first in the search path. The commands work either way.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

fn compiler_has(library: &str) -> bool {
    let found = Command::new("cc").arg(format!("-print-file-name={library}")).output();
    found.is_ok_and(|found| Path::new(String::from_utf8_lossy(&found.stdout).trim()).is_absolute())
}

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is_native_gnu =
        env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu") && env::var("HOST") == Ok(target));
    let is_static = env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static"));
    if !is_native_gnu || is_static || !["libc.a", "libm.a", "libgcc_eh.a"].into_iter().all(compiler_has) {
        return;
    }
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets it"));
    for library in ["c", "m", "gcc_s", "util", "rt", "pthread", "dl"] {
        let script = format!(
            "GROUP({} -l:libc.a -l:libgcc_eh.a -l:libgcc.a)\n",
            if library == "c" || library == "gcc_s" { "".into() } else { format!("-l:lib{library}.a") }
        );
        fs::write(folder.join(format!("lib{library}.so")), script).expect("the folder can be written");
    }
    // A position-independent executable would relocate its tables at every start.
    for argument in [&format!("-L{}", folder.display()), "-static", "-no-pie"] {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
}
