//! Finds, validates and maps images; cold, warm and hot loads.

use std::path::{Path, PathBuf};
use std::rc::Rc;

pub use thermos_node::Format;
use thermos_node::{Content, Ending, Entry, Kept, Launch, Request, RequestKind, Resolution, Store};
use thermos_vm::{Options, OwnedVm, Vm};

pub enum Input {
    /// A script or an image. The format overrides what a script's name and package say.
    File(PathBuf, Option<Format>),
    Code(String),
}

pub struct Run {
    pub input: Input,
    pub arguments: Vec<String>,
    pub includes: Vec<PathBuf>,
    pub expose_test262: bool,
    pub options: Options,
}

struct Disk;

impl Store for Disk {
    fn resolution(&self, _: Request) -> Option<Resolution> {
        None
    }
    fn note_resolution(&self, _: Request, _: &Resolution, _: &[PathBuf]) {}
    fn module(&self, _: &Resolution, _: bool) -> Option<Kept> {
        None
    }
    fn read(&self, path: &Path) -> std::io::Result<Vec<u8>> {
        std::fs::read(path)
    }
    fn note_module(&self, _: &Resolution, _: &Content) {}
}

fn exit(_: &mut Vm, ending: Ending) -> ! {
    std::process::exit(ending.code())
}

/// Runs a program and ends the process. It returns only if the program could not be started.
pub fn run(run: Run) -> String {
    let entry = match run.input {
        Input::Code(code) => Entry::Code(code),
        Input::File(path, format) => {
            let path = std::path::absolute(&path).unwrap_or(path);
            let request =
                Request { directory: Path::new("/"), specifier: &path.to_string_lossy(), kind: RequestKind::Require };
            match thermos_node::resolve(&Disk, request) {
                Ok(found) => Entry::File(Resolution { format: format.unwrap_or(found.format), ..found }),
                Err(_) => return format!("Cannot find module '{}'", path.display()),
            }
        }
    };
    let Run { arguments, includes, expose_test262, .. } = run;
    let launch = Launch { entry, arguments, includes, expose_test262, store: Rc::new(Disk), exit };
    match OwnedVm::new(run.options, thermos_builtins::LIBRARY, None) {
        Ok(mut vm) => vm.run(|vm| {
            vm.set_jit(Box::new(thermos_codegen::Jit::default()));
            thermos_node::run(vm, launch)
        }),
        Err(error) => format!("Cannot reserve memory: {error}"),
    }
}
