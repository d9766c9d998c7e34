//! Specifiers to files, by Node's rules.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use oxc_resolver::{FileSystem, ModuleType, ResolveContext, ResolveError, ResolveOptions, ResolverGeneric};
use rustc_hash::FxHashMap;

use super::disk::{self, Disk};
use super::{Format, Request, RequestKind, Resolution, Store};
use crate::support::*;

type Resolver = ResolverGeneric<Disk>;

fn new_resolver(kind: RequestKind) -> Resolver {
    let is_import = kind == RequestKind::Import;
    let conditions = ["node", "module-sync", if is_import { "import" } else { "require" }];
    Resolver::new(ResolveOptions {
        condition_names: conditions.map(String::from).into(),
        extensions: [".js", ".json", ".node"].map(String::from).into(),
        fully_specified: is_import,
        module_type: true,
        builtin_modules: true,
        // An answer that is kept must not depend on the environment.
        node_path: false,
        ..ResolveOptions::default()
    })
}

thread_local! {
    static FOR_REQUIRE: LazyCell<Resolver> = LazyCell::new(|| new_resolver(RequestKind::Require));
    static FOR_IMPORT: LazyCell<Resolver> = LazyCell::new(|| new_resolver(RequestKind::Import));
}

/// Node prefers `node_modules/name.js` to the folder `node_modules/name`, and the resolver the folder.
fn file_beside_package(request: Request, context: &mut ResolveContext) -> Option<PathBuf> {
    let name = request.specifier;
    if name.starts_with(['.', '/', '#']) || name.matches('/').count() != usize::from(name.starts_with('@')) {
        return None;
    }
    for folder in request.directory.ancestors().map(|parent| parent.join("node_modules")) {
        if Disk.metadata(&folder).is_err() {
            continue;
        }
        for file in [".js", ".json"].map(|extension| folder.join([name, extension].concat())) {
            if Disk.metadata(&file).is_ok_and(|found| found.is_file()) {
                return Some(file);
            }
            context.missing_dependencies.insert(file);
        }
        if Disk.metadata(&folder.join(name)).is_ok() {
            break;
        }
    }
    None
}

/// For a file that the resolver cannot be asked about.
fn by_name_alone(path: &Path) -> Resolution {
    let format = match path.extension().and_then(|extension| extension.to_str()) {
        Some("mjs" | "mts") => Format::Module,
        Some("cjs" | "cts") => Format::CommonJs,
        Some("json") => Format::Json,
        _ => Format::Detect,
    };
    Resolution { path: path.canonicalize().unwrap_or(path.into()), format }
}

/// The resolver has no way to take `?` as part of a file's name. This gives the paths that were tried too.
fn file_with_question_mark(request: Request) -> Option<(Resolution, Vec<PathBuf>)> {
    let name = request.specifier.rsplit('/').next().filter(|_| request.specifier.starts_with(['/', '.']))?;
    let extensions = ["", ".js", ".json"].iter().take(if request.kind == RequestKind::Require { 3 } else { 1 });
    let files = extensions.map(|extension| request.directory.join([request.specifier, extension].concat()));
    let files: Vec<PathBuf> = name.contains('?').then(|| files.collect())?;
    Some((by_name_alone(files.iter().find(|file| file.is_file())?), files))
}

/// Asks the store first, and tells it what had to be looked up.
pub fn resolve(store: &dyn Store, request: Request) -> Result<Resolution, ResolveError> {
    if let Some(known) = store.resolution(request) {
        return Ok(known);
    }
    if let Some((answer, consulted)) = file_with_question_mark(request) {
        store.note_resolution(request, &answer, &consulted);
        return Ok(answer);
    }
    // The resolver reads `?` and `#` in a specifier as a URL's, so a path goes in as the directory to start from.
    let is_path = request.specifier.starts_with(['/', '.']) && request.specifier.contains(['?', '#']);
    let (directory, specifier) = match request.specifier.rsplit_once('/').filter(|_| is_path) {
        Some((folder, name)) => {
            (request.directory.join(format!("{folder}/")), format!("./{}", name.replace('#', "\0#")))
        }
        None => (request.directory.to_owned(), request.specifier.to_owned()),
    };
    let mut context = ResolveContext::default();
    let found = if request.kind == RequestKind::Import { &FOR_IMPORT } else { &FOR_REQUIRE }.with(|resolver| {
        // What its own cache answers is left out of the context. `Disk` makes asking again cheap.
        resolver.clear_cache();
        let found = resolver.resolve_with_context(&directory, &specifier, None, &mut context);
        let has_exports = found.as_ref().map_or_else(
            |error| !matches!(error, ResolveError::NotFound(_)),
            |found| {
                found
                    .package_json()
                    .is_some_and(|package| package.exports().is_some() && package.name() == Some(&specifier))
            },
        );
        match (request.kind == RequestKind::Require && !has_exports)
            .then(|| file_beside_package(request, &mut context))
            .flatten()
        {
            Some(file) => resolver.resolve_with_context(&directory, &file.to_string_lossy(), None, &mut context),
            None => found,
        }
    });
    // A program may try again until another process has made the file.
    let found = found.inspect_err(|_| disk::forget())?;
    let format = match found.module_type() {
        Some(ModuleType::CommonJs) => Format::CommonJs,
        Some(ModuleType::Module) => Format::Module,
        Some(ModuleType::Json) => Format::Json,
        _ => Format::Detect,
    };
    let answer = Resolution { path: found.into_path_buf(), format };
    let consulted: Vec<PathBuf> = context.file_dependencies.into_iter().chain(context.missing_dependencies).collect();
    store.note_resolution(request, &answer, &consulted);
    Ok(answer)
}

/// The file that a command line names. `format` overrides what its name and package say.
pub fn resolve_entry(store: &dyn Store, path: &Path, format: Option<Format>) -> Option<Resolution> {
    disk::forget();
    let path = std::path::absolute(path).ok()?;
    let request = Request { directory: Path::new("/"), specifier: &path.to_string_lossy(), kind: RequestKind::Require };
    let found = path
        .to_str()
        .and_then(|_| resolve(store, request).ok())
        .or_else(|| is_irregular(&path).then(|| by_name_alone(&path)));
    found.map(|found| Resolution { format: format.unwrap_or(found.format), ..found })
}

/// Whether it can be read as a script, but not named as a module: a pipe, say, or a file whose path is not UTF-8.
pub fn is_irregular(path: &Path) -> bool {
    let is_text = || std::path::absolute(path).is_ok_and(|path| path.to_str().is_some());
    path.metadata().is_ok_and(|found| !(found.is_dir() || found.is_file() && is_text()))
}

/// The answers of this run. As in Node, a request that has been answered is not looked up again.
#[derive(Default)]
struct Answers(FxHashMap<(String, String, RequestKind), Resolution>);

impl External for Answers {}

pub(super) fn find(
    vm: &mut Vm,
    directory: &str,
    specifier: &str,
    kind: RequestKind,
) -> Result<Resolution, ResolveError> {
    let key = (directory.to_owned(), specifier.to_owned(), kind);
    if let Some(known) = vm.state::<Answers>().0.get(&key) {
        return Ok(known.clone());
    }
    let found = resolve(&*super::store(vm), Request { directory: Path::new(directory), specifier, kind })?;
    vm.state::<Answers>().0.insert(key, found.clone());
    Ok(found)
}

/// Looks for a package, or a file of one, in just these folders.
pub(super) fn find_in(vm: &mut Vm, folders: &[String], specifier: &str) -> JsResult<Option<Resolution>> {
    let package: Vec<&str> = specifier.split('/').take(if specifier.starts_with('@') { 2 } else { 1 }).collect();
    for folder in folders {
        let [whole, root] = [specifier, &package.join("/")].map(|rest| crate::path::resolve(vm, &[folder, rest]));
        // Only a lookup by name goes through the package's `exports`.
        let is_package = !specifier.starts_with(['.', '/']) && Path::new(&root?).is_dir();
        let found = match folder.strip_suffix("/node_modules").filter(|_| is_package) {
            Some(parent) => find(vm, parent, specifier, RequestKind::Require),
            None => find(vm, "/", &whole?, RequestKind::Require),
        };
        match found {
            Ok(found) => return Ok(Some(found)),
            Err(error) => explain(vm, &error).map_or(Ok(()), Err)?,
        }
    }
    Ok(None)
}

/// Node's error for any failure but a module that is not there.
pub(super) fn explain(vm: &mut Vm, error: &ResolveError) -> Option<Throw> {
    let (code, message) = match error {
        ResolveError::PackagePathNotExported { subpath, package_json_path, .. } => {
            let (code, file) = ("ERR_PACKAGE_PATH_NOT_EXPORTED", package_json_path.display());
            match subpath.as_str() {
                "." => (code, format!("No \"exports\" main defined in {file}")),
                _ => (code, format!("Package subpath '{subpath}' is not defined by \"exports\" in {file}")),
            }
        }
        ResolveError::PackageImportNotDefined(..) => ("ERR_PACKAGE_IMPORT_NOT_DEFINED", error.to_string()),
        ResolveError::InvalidModuleSpecifier(..) => ("ERR_INVALID_MODULE_SPECIFIER", error.to_string()),
        ResolveError::InvalidPackageTarget(..) => ("ERR_INVALID_PACKAGE_TARGET", error.to_string()),
        ResolveError::Json(error) => (
            "ERR_INVALID_PACKAGE_CONFIG",
            format!("Invalid package config {}: {}", error.path.display(), error.message),
        ),
        ResolveError::InvalidPackageConfig(_)
        | ResolveError::InvalidPackageConfigDefault(_)
        | ResolveError::InvalidPackageConfigDirectory(_) => ("ERR_INVALID_PACKAGE_CONFIG", error.to_string()),
        _ => return None,
    };
    Some(vm.coded(Intrinsic::ErrorPrototype, code, &message))
}
