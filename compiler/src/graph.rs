//! Finds the modules that an image takes in, without running any.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use thermos_cache_format::profile::Loaded;
use thermos_cache_format::{Profile, source_hash};
use thermos_node::{Content, Format, Request, RequestKind, Resolution};
use thermos_vm::{Vm, frontend};

use crate::paths::Base;
use crate::{Code, File, Witness};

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

struct Search<'v> {
    vm: &'v mut Vm,
    disk: Rc<Witness>,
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
    let disk = Rc::new(Witness::default());
    thermos_node::set_store(vm, disk.clone());
    let graph = Graph { files: Vec::new(), resolved: BTreeMap::new() };
    let mut search = Search { vm, disk: disk.clone(), graph, seen: Default::default() };
    for (path, format) in std::iter::once((entry, format)).chain(embedded.iter().map(|path| (path.as_path(), None))) {
        let module = thermos_node::resolve_entry(&*disk, path, format)
            .ok_or_else(|| format!("cannot find {}; give the path of a script", path.display()))?;
        search.take_in(module, true)?;
    }
    let is_installed = |path: &Path| path.components().any(|part| part.as_os_str() == "node_modules");
    let entry = search.graph.files[0].module.path.clone();
    let loaded: Vec<Loaded> = profiles.iter().flat_map(|profile| moved_with_entry(&profile.loaded, &entry)).collect();
    for module in &loaded {
        let (path, format) = (Base(None).restore(&module.path), Format::ALL.get(usize::from(module.format)));
        if let Some(&format) = format.filter(|_| is_installed(&path)) {
            search.take_in(Resolution { path, format }, false)?;
        }
    }
    // A computed request is resolved for good only between modules of the image.
    let directories: BTreeSet<PathBuf> =
        search.graph.files.iter().filter_map(|file| file.module.path.parent()).map(Path::to_owned).collect();
    for (directory, specifier, is_import) in loaded.iter().flat_map(|module| &module.requests) {
        let directory = Base(None).restore(directory);
        if directories.contains(&directory)
            && let Some(module) = search.resolve(&directory, specifier, *is_import)
            && search.seen.contains(&module)
            && names_only(specifier, &directory, &module.path)
        {
            search.graph.resolved.insert((directory, specifier.clone(), *is_import), module);
        }
    }
    let packages = disk.consulted.take().into_iter().filter(|path| path.ends_with("package.json") && path.is_file());
    Ok((search.graph, packages.chain(disk.read.take()).collect()))
}

/// The paths of a profile as they would be now, if it was recorded from this entry in another folder.
fn moved_with_entry(loaded: &[Loaded], entry: &Path) -> Vec<Loaded> {
    let path_of = |module: &Loaded| Base(None).restore(&module.path);
    let has_moved = |first: &PathBuf| {
        first.file_name() == entry.file_name() && loaded.iter().all(|module| path_of(module) != entry)
    };
    let Some(first) = loaded.first().map(path_of).filter(has_moved) else { return loaded.to_vec() };
    let [from, to] = [&first, entry].map(|entry| Base(entry.parent().map(Path::to_owned)));
    let moved = |path: &[u8]| to.restore(&from.store(&Base(None).restore(path))).into_os_string().into_vec();
    let module = |module: &Loaded| {
        let requests = module
            .requests
            .iter()
            .map(|(directory, specifier, is_import)| (moved(directory), specifier.clone(), *is_import));
        Loaded { path: moved(&module.path), format: module.format, requests: requests.collect() }
    };
    loaded.iter().map(module).collect()
}

/// Whether a computed specifier says nothing but where its module is. A detour may hold data, or an absolute path.
fn names_only(specifier: &str, directory: &Path, module: &Path) -> bool {
    if !specifier.starts_with('.') {
        let is_name =
            !specifier.starts_with('/') && !specifier.contains([':', '?']) && specifier.rfind('#').unwrap_or(0) == 0;
        return is_name && !specifier.split('/').any(|part| part == "..");
    }
    let direct = Base(Some(directory.to_owned())).store(module);
    direct.starts_with(specifier.strip_prefix("./").unwrap_or(specifier).as_bytes()) || specifier == "."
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
