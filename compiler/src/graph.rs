//! Finds the modules that an image takes in, without running any.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use thermos_cache_format::{Profile, source_hash};
use thermos_node::{Content, Format, Kept, Request, RequestKind, Resolution, Store};
use thermos_vm::{Vm, frontend};

use crate::paths::Base;
use crate::{Code, File};

pub struct Graph {
    /// The entry comes first.
    pub files: Vec<File>,
    /// By directory, specifier, and whether it is an import.
    pub resolved: BTreeMap<(PathBuf, String, bool), Resolution>,
}

impl Graph {
    /// Whether the profile's run loaded the entry, with the text that it has now.
    pub fn entry_ran_in(&self, vm: &mut Vm, profile: &Profile) -> bool {
        let Some(Code::Loaded(entry)) = self.files.first().map(|file| &file.code) else { return true };
        let hash = source_hash(&vm.source_text(entry), &entry.goal.to_bytes());
        profile.sources.iter().any(|source| source.hash == hash)
    }
}

/// It keeps nothing, and notes what was read.
#[derive(Default)]
struct Disk(RefCell<BTreeSet<PathBuf>>);

impl Store for Disk {
    fn resolution(&self, _: Request) -> Option<Resolution> {
        None
    }

    fn note_resolution(&self, _: Request, _: &Resolution, consulted: &[PathBuf]) {
        self.0
            .borrow_mut()
            .extend(consulted.iter().filter(|path| path.ends_with("package.json") && path.is_file()).cloned());
    }

    fn module(&self, _: &Resolution, _: bool) -> Option<Kept> {
        None
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0.borrow_mut().insert(path.to_owned());
        std::fs::read(path)
    }

    fn note_module(&self, _: &Resolution, _: &Content) {}
}

struct Search<'v> {
    vm: &'v mut Vm,
    disk: Rc<Disk>,
    graph: Graph,
    seen: rustc_hash::FxHashSet<Resolution>,
}

/// The entry, the modules that it names, `embedded`, and the modules of installed packages that the profiles' runs
/// loaded. Also gives every file that was read.
pub fn discover(
    vm: &mut Vm,
    (entry, format): (&Path, Option<Format>),
    embedded: &[PathBuf],
    profiles: &[Profile],
) -> Result<(Graph, BTreeSet<PathBuf>), String> {
    let disk = Rc::new(Disk::default());
    thermos_node::set_store(vm, disk.clone());
    let graph = Graph { files: Vec::new(), resolved: BTreeMap::new() };
    let mut search = Search { vm, disk: disk.clone(), graph, seen: Default::default() };
    for (path, format) in std::iter::once((entry, format)).chain(embedded.iter().map(|path| (path.as_path(), None))) {
        let module = thermos_node::resolve_entry(&*disk, path, format)
            .ok_or_else(|| format!("cannot find {}; give the path of a script", path.display()))?;
        search.take_in(module, true)?;
    }
    let is_installed = |path: &Path| path.components().any(|part| part.as_os_str() == "node_modules");
    let loaded = || profiles.iter().flat_map(|profile| &profile.loaded);
    for module in loaded() {
        let (path, format) = (Base(None).restore(&module.path), Format::ALL.get(usize::from(module.format)));
        if let Some(&format) = format.filter(|_| is_installed(&path)) {
            search.take_in(Resolution { path, format }, false)?;
        }
    }
    // A computed request is resolved for good only between modules of the image.
    let directories: BTreeSet<PathBuf> =
        search.graph.files.iter().filter_map(|file| file.module.path.parent()).map(Path::to_owned).collect();
    for (directory, specifier, is_import) in loaded().flat_map(|module| &module.requests) {
        let directory = Base(None).restore(directory);
        let is_portable =
            directories.contains(&directory) && !specifier.starts_with('/') && !specifier.starts_with("file:");
        if is_portable
            && let Some(module) =
                search.resolve(&directory, specifier, *is_import).filter(|module| search.seen.contains(module))
        {
            search.graph.resolved.insert((directory, specifier.clone(), *is_import), module);
        }
    }
    Ok((search.graph, disk.0.take()))
}

impl Search<'_> {
    fn resolve(&self, directory: &Path, specifier: &str, is_import: bool) -> Option<Resolution> {
        let kind = if is_import { RequestKind::Import } else { RequestKind::Require };
        (!thermos_node::is_builtin(specifier))
            .then(|| thermos_node::resolve(&*self.disk, Request { directory, specifier, kind }).ok())?
    }

    /// A module that the program may never ask for does not fail the build: if it does ask, it gets the error then.
    fn take_in(&mut self, root: Resolution, is_certain: bool) -> Result<(), String> {
        let mut pending = vec![(root, is_certain)];
        while let Some((module, is_certain)) = pending.pop() {
            if self.seen.contains(&module) {
                continue;
            }
            let source =
                match thermos_node::load_file(self.vm, &module).map_err(|pending| crate::explain(self.vm, pending)) {
                    Ok(Content::Code(source)) => Some(source),
                    Ok(Content::Json(text)) => (self.add(&module, Code::Json(text)), None).1,
                    Err(error) if is_certain => return Err(error),
                    Err(_) => None,
                };
            let Some(source) = source else { continue };
            self.add(&module, Code::Loaded(source.clone()));
            let directory = module.path.parent().unwrap_or(&module.path);
            for request in self.vm.unit_of(&source).requested_modules().into_iter().rev() {
                let is_import = request.kind != frontend::RequestKind::Require;
                let is_needed = is_certain && request.kind == frontend::RequestKind::Import;
                match self.resolve(directory, &request.specifier, is_import) {
                    Some(found) => {
                        self.graph
                            .resolved
                            .insert((directory.to_owned(), request.specifier.clone(), is_import), found.clone());
                        // The program's own files are surely meant to work.
                        let is_own = is_certain
                            && request.specifier.starts_with('.')
                            && !found.path.to_string_lossy().contains("/node_modules/");
                        pending.push((found, is_needed || is_own));
                    }
                    None if is_needed && !thermos_node::is_builtin(&request.specifier) => {
                        let (place, specifier) = (self.vm.place_in(&source, request.offset), &request.specifier);
                        let advice = match specifier.starts_with(['.', '/']) {
                            true => "an import needs the file's whole name, with its ending",
                            false => "install the package",
                        };
                        let excerpt = self.vm.excerpt_at(&source, request.offset);
                        return Err(format!(
                            "{excerpt}\nError: cannot find module '{specifier}'; {advice}\n    at {}:{}:{}",
                            source.name, place.line, place.column
                        ));
                    }
                    None => {}
                }
            }
        }
        Ok(())
    }

    fn add(&mut self, module: &Resolution, code: Code) {
        self.seen.insert(module.clone());
        self.graph.files.push(File { module: module.clone(), code, identity: None });
    }
}
