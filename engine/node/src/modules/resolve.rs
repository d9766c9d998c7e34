//! Specifiers to files, by Node's rules.

use std::path::{Path, PathBuf};

use oxc_resolver::{ModuleType, ResolveContext, ResolveError, ResolveOptions, Resolver};

use super::{Format, Request, RequestKind, Resolution, Store};

fn resolver(kind: RequestKind) -> Resolver {
    let condition = if kind == RequestKind::Import { "import" } else { "require" };
    Resolver::new(ResolveOptions {
        condition_names: vec!["node".into(), condition.into()],
        extensions: vec![".js".into(), ".json".into()],
        module_type: true,
        ..ResolveOptions::default()
    })
}

/// Asks the store first, and tells it what had to be looked up.
pub fn resolve(store: &dyn Store, request: Request) -> Result<Resolution, ResolveError> {
    if let Some(known) = store.resolution(request) {
        return Ok(known);
    }
    let mut context = ResolveContext::default();
    let found =
        resolver(request.kind).resolve_with_context(request.directory, request.specifier, None, &mut context)?;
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

pub fn is_builtin(specifier: &str) -> bool {
    specifier.starts_with("node:") || specifier == "fs"
}
