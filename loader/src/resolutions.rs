//! The resolutions that an entry stores, with the paths that decide each.
//!
//! They are looked up again when the entry is built, so a run spends nothing on them.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use thermos_cache_format::{Consulted, Fingerprint, Resolved};
use thermos_compiler::Witness;
use thermos_node::{Request, RequestKind, Resolution};

use crate::store::{Modules, RequestKey};

/// `None` if there is no answer now, or if one of the fingerprints could not be relied on.
fn look_up((directory, specifier, is_import): &RequestKey) -> Option<(Resolution, Vec<(PathBuf, Fingerprint)>)> {
    let kind = if *is_import { RequestKind::Import } else { RequestKind::Require };
    let (witness, request) = (Witness::default(), Request { directory, specifier, kind });
    let resolve_afresh = || (thermos_node::forget_disk(), thermos_node::resolve(&witness, request).ok()).1;
    let answer = resolve_afresh()?;
    let mut paths = witness.consulted.take();
    // A folder tells apart two copies of a package whose files are hard links to the same ones.
    let folders: Vec<PathBuf> =
        paths.iter().filter(|path| path.is_file()).filter_map(|path| Some(path.parent()?.into())).collect();
    // The answer is a real path only while no part of it has become a link.
    paths.extend(
        folders.into_iter().chain(answer.path.ancestors().filter(|path| path.parent().is_some()).map(PathBuf::from)),
    );
    let fact = |path: PathBuf| Fingerprint::of_path(&path).if_settled().map(|fingerprint| (path, fingerprint));
    let facts = paths.into_iter().map(fact).collect::<Option<_>>()?;
    // Else a path has changed between the resolver's look at it and ours.
    (resolve_afresh()? == answer).then_some((answer, facts))
}

/// The requests of the old entry and then those of this run, each in order of first use.
fn requests(modules: &Modules) -> Vec<RequestKey> {
    let mut all = Vec::new();
    if let Some(cached) = &modules.cached {
        let mut known: Vec<_> = cached.image.modules().resolved.iter().collect();
        known.sort_by_cached_key(|known| known.consulted.iter().map(|index| index.to_native()).max());
        all.extend(known.iter().map(|it| (cached.base.restore(&it.directory), it.specifier.to_string(), it.is_import)));
    }
    all.extend(modules.notes.borrow().resolved.iter().map(|(request, _)| request.clone()));
    let mut seen = FxHashSet::default();
    all.retain(|request| seen.insert(request.clone()));
    all
}

pub(crate) fn resolutions(modules: &Modules) -> (Vec<Resolved>, Vec<Consulted>) {
    let bytes = |path: &Path| path.as_os_str().as_bytes().to_vec();
    let (mut consulted, mut numbers) = (Vec::<Consulted>::new(), FxHashMap::default());
    let resolved = requests(modules).into_iter().filter_map(|request| {
        let ((answer, facts), (directory, specifier, is_import)) = (look_up(&request)?, request);
        let number = |fact: (PathBuf, Fingerprint)| {
            *numbers.entry(fact).or_insert_with_key(|(path, fingerprint)| {
                consulted.push(Consulted { path: bytes(path), fingerprint: *fingerprint });
                consulted.len() as u32 - 1
            })
        };
        let (directory, path, format) = (bytes(&directory), bytes(&answer.path), answer.format as u8);
        Some(Resolved {
            directory,
            specifier,
            is_import,
            path,
            format,
            consulted: facts.into_iter().map(number).collect(),
        })
    });
    (resolved.collect(), consulted)
}
