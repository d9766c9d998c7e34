//! Specifiers to files, by Node's rules.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use oxc_resolver::{ModuleType, ResolveContext, ResolveError, ResolveOptions, Resolver};
use rustc_hash::FxHashMap;

use super::{Format, Request, RequestKind, Resolution, Store};
use crate::support::*;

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

/// Asks the store first, and tells it what had to be looked up.
pub fn resolve(store: &dyn Store, request: Request) -> Result<Resolution, ResolveError> {
    if let Some(known) = store.resolution(request) {
        return Ok(known);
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
        // What its cache answers is left out of the context, and may predate a file that the program wrote.
        resolver.clear_cache();
        resolver.resolve_with_context(&directory, &specifier, None, &mut context)
    })?;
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
    let path = std::path::absolute(path).ok()?;
    let request = Request { directory: Path::new("/"), specifier: &path.to_string_lossy(), kind: RequestKind::Require };
    resolve(store, request).ok().map(|found| Resolution { format: format.unwrap_or(found.format), ..found })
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
