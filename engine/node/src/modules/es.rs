//! ES modules: what `import` finds, and the records that stand for built-in, JSON and CommonJS modules.
//!
//! An importer that names what it wants of such a module gets a record with just those names. So it makes no lazy
//! member that it does not use, and needs no scan of a CommonJS source.

use std::rc::Rc;

use oxc_resolver::ResolveError;
use percent_encoding::percent_decode_str;
use rustc_hash::FxHashMap;
use thermos_vm::{FunctionId, Goal, Module, ModuleHost, ModuleRequest, Origin, PromiseState, Source};

use super::{Content, Format, RequestKind, Resolution, commonjs, export_names, load_file, resolve};
use crate::host::{self, Program};
use crate::support::*;
use crate::url::{file_path, file_url};
use crate::{builtin, path};

pub(crate) const HOST: ModuleHost = ModuleHost { load, fill_import_meta };

/// A module that is not an ES module.
#[derive(Clone)]
enum Foreign {
    Builtin(String),
    File(Resolution, Content),
}

#[derive(Default)]
struct Records {
    /// By path and the query or fragment of the URL.
    modules: FxHashMap<(String, String), Module>,
    suffixes: FxHashMap<FunctionId, String>,
    main: Option<FunctionId>,
    foreign: FxHashMap<String, Foreign>,
    /// The records of foreign modules that have all their names.
    whole: FxHashMap<(String, String), Module>,
    /// What the records of foreign modules export.
    views: Vec<Rc<View>>,
    /// The number of each foreign module, by its path or name.
    origins: FxHashMap<String, u32>,
    /// By those numbers, a Map of what each exported when it was first imported. All its views agree with that.
    snapshots: FxHashMap<u32, Object>,
}

struct View {
    foreign: Foreign,
    origin: u32,
    names: Vec<String>,
    /// Whether the names came from an importer.
    is_partial: bool,
}

impl External for Records {
    fn trace(&self, marker: &mut Marker) {
        self.snapshots.values().for_each(|&snapshot| marker.mark(snapshot));
    }
}

/// The file that a function came from, or whose code generated it.
fn file_of(vm: &mut Vm, function: FunctionId) -> JsResult<String> {
    let source = vm.source_of(function).clone();
    match source.origin {
        Origin::Generated(Some(parent)) => file_of(vm, parent),
        _ => path::resolve(vm, &[&source.name]),
    }
}

enum Target {
    Builtin(String),
    /// With the query and the fragment.
    File(Resolution, String),
    Missing(String),
}

fn locate(vm: &mut Vm, importer: &str, specifier: &str) -> JsResult<Target> {
    if builtin::is_builtin(specifier) {
        let name = builtin::public_name(specifier).ok_or_else(|| commonjs::unknown_builtin(vm, specifier))?;
        return Ok(Target::Builtin(name.into()));
    }
    let is_path = specifier.starts_with(['.', '/']) || specifier.starts_with("file:");
    let (request, suffix) =
        specifier.split_at(specifier.find(['?', '#']).filter(|_| is_path).unwrap_or(specifier.len()));
    let request =
        match request.split_once(':').filter(|(scheme, _)| scheme.bytes().all(|byte| byte.is_ascii_alphabetic())) {
            Some(("file", _)) => file_path(vm, request)?,
            Some((scheme, _)) => {
                let message = format!(
                    "Only URLs with a scheme in: file, data, and node are supported. Received protocol '{scheme}:'"
                );
                return Err(vm.coded(Intrinsic::ErrorPrototype, "ERR_UNSUPPORTED_ESM_URL_SCHEME", &message));
            }
            None => percent_decode_str(request).decode_utf8_lossy().into_owned(),
        };
    match resolve::find(vm, path::dirname(importer), &request, RequestKind::Import) {
        Ok(found) => Ok(Target::File(found, suffix.into())),
        Err(ResolveError::Builtin { resolved, .. }) => locate(vm, importer, &resolved),
        Err(error) => {
            resolve::explain(vm, &error).map_or(Ok(()), Err)?;
            Ok(Target::Missing(if is_path {
                path::resolve(vm, &[path::dirname(importer), &request])?
            } else {
                request
            }))
        }
    }
}

fn not_found(vm: &mut Vm, name: &str, importer: &str) -> Throw {
    let (code, problem) = match name.starts_with('/') {
        true if std::path::Path::new(name).is_dir() => {
            ("ERR_UNSUPPORTED_DIR_IMPORT", format!("Directory import '{name}' is not supported resolving ES modules"))
        }
        true => ("ERR_MODULE_NOT_FOUND", format!("Cannot find module '{name}'")),
        false => ("ERR_MODULE_NOT_FOUND", format!("Cannot find package '{name}'")),
    };
    vm.coded(Intrinsic::ErrorPrototype, code, &format!("{problem} imported from {importer}"))
}

fn load_data(vm: &mut Vm, url: &str) -> JsResult<Module> {
    if let Some(known) = known_record(vm, url) {
        return Ok(known);
    }
    let Some((kind, data)) =
        url.split_once(',').filter(|(kind, _)| kind.contains("/javascript") || kind.contains("/json"))
    else {
        return Err(vm.coded(
            Intrinsic::RangeErrorPrototype,
            "ERR_UNKNOWN_MODULE_FORMAT",
            &format!("Unknown module format for URL {url}"),
        ));
    };
    let mut bytes: Vec<u8> = percent_decode_str(data).collect();
    if kind.ends_with(";base64") {
        bytes = crate::encoding::Encoding::Base64.encode(thermos_vm::Text::Latin1(&bytes)).into_owned();
    }
    let mut text = String::from_utf8_lossy(&bytes).into_owned();
    if kind.contains("/json") {
        let (json, given) = (vm.intrinsic(Intrinsic::Json), vm.checked_string(&text)?);
        let literal = vm.send(json, "stringify", &[given]).and_then(|literal| vm.to_rust_string(literal))?;
        text = format!("export default JSON.parse({literal});");
    }
    let source = vm.load_source(url, Origin::Generated(None), text, Goal::Module)?;
    new_record(vm, &source, "")
}

fn load(vm: &mut Vm, referrer: FunctionId, request: &ModuleRequest) -> JsResult<Module> {
    if request.specifier.starts_with("data:") {
        return load_data(vm, &request.specifier);
    }
    let importer = file_of(vm, referrer)?;
    let (mut found, suffix) = match locate(vm, &importer, &request.specifier)? {
        Target::File(found, suffix) => (found, suffix),
        Target::Builtin(name) => {
            return view(vm, referrer, request, (name.clone(), String::new()), Foreign::Builtin(name));
        }
        Target::Missing(name) => return Err(not_found(vm, &name, &importer)),
    };
    check_attributes(vm, request, found.format)?;
    let key = (found.path.to_string_lossy().into_owned(), suffix);
    let records = vm.state::<Records>();
    if let Some(&known) = records.modules.get(&key) {
        return Ok(known);
    }
    if let Some(foreign) = records.foreign.get(&key.0).cloned() {
        return view(vm, referrer, request, key, foreign);
    }
    let extension = path::extname(&key.0);
    if !matches!(extension, "" | ".js" | ".mjs" | ".cjs" | ".json" | ".ts" | ".mts" | ".cts" | ".node" | ".wasm") {
        let message = format!("Unknown file extension \"{extension}\" for {}", key.0);
        return Err(vm.coded(Intrinsic::TypeErrorPrototype, "ERR_UNKNOWN_FILE_EXTENSION", &message));
    }
    if found.format == Format::Detect && vm.state::<Program>().is_test262 {
        found.format = Format::Module;
    }
    match load_file(vm, &found)? {
        Content::Code(source) if source.goal == Goal::Module => new_record(vm, &source, &key.1),
        content => {
            let foreign = Foreign::File(found, content);
            vm.state::<Records>().foreign.insert(key.0.clone(), foreign.clone());
            view(vm, referrer, request, key, foreign)
        }
    }
}

fn check_attributes(vm: &mut Vm, request: &ModuleRequest, format: Format) -> JsResult<()> {
    let specifier = &request.specifier;
    if let Some((key, value)) = request.attributes.iter().find(|(key, _)| key != "type") {
        return Err(vm.syntax_error(&format!("Import attribute \"{key}\" with value \"{value}\" is not supported")));
    }
    let (code, problem) = match (request.attributes.first().map(|(_, value)| value.as_str()), format) {
        (None, Format::Json) => ("ERR_IMPORT_ATTRIBUTE_MISSING", "needs an import attribute of \"type: json\"".into()),
        (Some("json"), Format::Json) | (None, _) => return Ok(()),
        (Some(kind), _) => ("ERR_IMPORT_ATTRIBUTE_TYPE_INCOMPATIBLE", format!("is not of type \"{kind}\"")),
    };
    Err(vm.coded(Intrinsic::TypeErrorPrototype, code, &format!("Module \"{specifier}\" {problem}")))
}

pub(super) fn known_record(vm: &mut Vm, file: &str) -> Option<Module> {
    vm.state::<Records>().modules.get(&(file.into(), String::new())).copied()
}

pub(super) fn new_record(vm: &mut Vm, source: &Source, suffix: &str) -> JsResult<Module> {
    let top_level = vm.top_level(source, Value::UNDEFINED);
    let (module, records) = (vm.new_module(top_level)?, vm.state::<Records>());
    records.modules.insert((source.name.to_string(), suffix.into()), module);
    records.suffixes.insert(source.first, suffix.into());
    Ok(module)
}

fn all_names(vm: &mut Vm, foreign: &Foreign) -> JsResult<Vec<String>> {
    let mut names = vec!["default".to_owned()];
    match foreign {
        Foreign::Builtin(name) => {
            let (exports, class) = (builtin::load(vm, name)?, vm.intrinsic(Intrinsic::Object));
            let keys = vm.send(class, "keys", &[exports])?;
            names.extend(vm.string_list(keys)?);
        }
        Foreign::File(_, Content::Code(source)) => {
            names.extend(export_names::of(vm, source).chain(["module.exports".into()]))
        }
        Foreign::File(_, Content::Json(_)) => {}
    }
    names.sort();
    names.dedup();
    Ok(names)
}

/// The record through which `referrer` sees a foreign module.
fn view(
    vm: &mut Vm,
    referrer: FunctionId,
    request: &ModuleRequest,
    key: (String, String),
    foreign: Foreign,
) -> JsResult<Module> {
    let wanted =
        vm.imported_names(referrer, request).filter(|_| !matches!(foreign, Foreign::File(_, Content::Json(_))));
    let is_partial = wanted.is_some();
    if let Some(&whole) = vm.state::<Records>().whole.get(&key).filter(|_| !is_partial) {
        return Ok(whole);
    }
    let names = wanted.map_or_else(|| all_names(vm, &foreign), Ok)?;
    let Records { views, origins, .. } = vm.state();
    let (number, next) = (views.len(), origins.len() as u32);
    let origin = *origins.entry(key.0.clone()).or_insert(next);
    views.push(Rc::new(View { foreign, origin, names: names.clone(), is_partial }));
    let evaluate = vm.new_callback(evaluate_view, number);
    let module = vm.new_synthetic_module(names, evaluate, origin);
    vm.state::<Records>().whole.extend((!is_partial).then_some((key, module)));
    Ok(module)
}

/// It starts with the plain values. A getter or a lazy member is added when a view first names it.
fn snapshot(vm: &mut Vm, origin: u32, exports: Value) -> JsResult<Object> {
    if let Some(&known) = vm.state::<Records>().snapshots.get(&origin) {
        return Ok(known);
    }
    let snapshot = vm.new_object_of(Kind::Map, None);
    for (name, slot) in exports.as_object().map(|exports| vm.named_slots(exports)).unwrap_or_default() {
        if !slot.attributes.intersects(Attributes::ACCESSOR | Attributes::LAZY) && !vm.atoms.is_symbol(name) {
            let key = vm.atom_value(name);
            vm.collection_set(snapshot, key, slot.value())?;
        }
    }
    vm.state::<Records>().snapshots.insert(origin, snapshot);
    Ok(snapshot)
}

fn evaluate_view(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let View { foreign, origin, names, is_partial } = &*vm.state::<Records>().views[own_number(args)].clone();
    let (exports, title) = match foreign {
        Foreign::Builtin(name) => (builtin::load(vm, name)?, format!("node:{name}")),
        Foreign::File(found, content) => {
            (commonjs::import(vm, found, content.clone(), false)?, found.path.display().to_string())
        }
    };
    let (values, snapshot) = (vm.new_array(&[]), snapshot(vm, *origin, exports)?);
    for name in names {
        let value = match &**name {
            "default" | "module.exports" => exports,
            name => {
                let key = vm.string(name);
                let known = vm.collection_find(snapshot, key).map(|(table, index)| table.entry(index).value);
                let value = known.map_or_else(|| vm.member(exports, name), Ok);
                // Node too ignores a getter that throws.
                let value = value.unwrap_or_else(|pending| (vm.catch(pending), Value::UNDEFINED).1);
                vm.collection_set(snapshot, key, value).and(Ok(value))?
            }
        };
        if *is_partial && value.is_undefined() && !all_names(vm, foreign)?.contains(name) {
            return Err(
                vm.syntax_error(&format!("The requested module '{title}' does not provide an export named '{name}'"))
            );
        }
        vm.push_element(values, value);
    }
    Ok(values.into())
}

fn fill_import_meta(vm: &mut Vm, function: FunctionId, meta: Object) -> JsResult<()> {
    let (file, first) = (file_of(vm, function)?, vm.source_of(function).first);
    let records = vm.state::<Records>();
    let url = file_url(&file) + records.suffixes.get(&first).map_or("", String::as_str);
    let (is_main, name, importer) = (records.main == Some(first), vm.name("resolve"), vm.string(&file));
    let resolve = vm.new_native_with(name, 1, resolve_to_url, importer);
    vm.on(meta).text("dirname", path::dirname(&file)).text("filename", &file).data("main", is_main);
    vm.on(meta).data("resolve", resolve).text("url", &url);
    Ok(())
}

fn resolve_to_url(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let (importer, specifier) = (vm.to_rust_string(args.data())?, vm.to_rust_string(args.get(0))?);
    let url = match locate(vm, &importer, &specifier)? {
        Target::Builtin(name) => format!("node:{name}"),
        Target::File(found, suffix) => file_url(&found.path.to_string_lossy()) + &suffix,
        Target::Missing(name) if name.starts_with('/') => {
            file_url(&name) + if specifier.ends_with('/') { "/" } else { "" }
        }
        Target::Missing(name) => return Err(not_found(vm, &name, &importer)),
    };
    Ok(vm.string(&url))
}

/// What `require` gives for an ES module.
pub(super) fn require(vm: &mut Vm, module: Module, file: &str) -> JsResult {
    if vm.is_module_evaluating(module) {
        let message = format!("Cannot require() ES Module {file} in a cycle.");
        return Err(vm.coded(Intrinsic::ErrorPrototype, "ERR_REQUIRE_CYCLE_MODULE", &message));
    }
    vm.link_module(module)?;
    if vm.is_module_graph_async(module) {
        let message = format!(
            "require() cannot be used on an ESM graph with top-level await. Use import() instead.\n  Requiring {file}"
        );
        return Err(vm.coded(Intrinsic::ErrorPrototype, "ERR_REQUIRE_ASYNC_MODULE", &message));
    }
    evaluate(vm, module)?;
    let namespace = vm.module_namespace(module)?;
    let [own, default, marker] = ["module.exports", "default", "__esModule"].map(|name| vm.key(name));
    if vm.has_property(namespace, own)? {
        return vm.get(namespace, own);
    }
    if vm.has_property(namespace, default)? && !vm.has_property(namespace, marker)? {
        // Transpiled importers look for the marker. Node too makes a module that adds it.
        let text = format!(
            "export * from {0:?}; export {{ default }} from {0:?}; export const __esModule = true;",
            file_url(file)
        );
        let source = vm.load_source(&format!("{file}?facade"), Origin::Generated(None), text, Goal::Module)?;
        let facade = known_record(vm, &source.name).map_or_else(|| new_record(vm, &source, ""), Ok)?;
        return require(vm, facade, &source.name);
    }
    Ok(namespace.into())
}

/// Starts a linked module. It throws what the module throws before its first `await`.
fn evaluate(vm: &mut Vm, module: Module) -> JsResult<Object> {
    let evaluated = vm.evaluate_module(module);
    vm.mark_handled(evaluated);
    if let PromiseState::Rejected(error) = PromiseState::of(evaluated) { Err(vm.throw(error)) } else { Ok(evaluated) }
}

pub(super) fn run_main(vm: &mut Vm, source: &Source) -> JsResult<()> {
    fn ended(vm: &mut Vm, _: Value, _: Args) -> JsResult {
        vm.state::<Program>().is_awaiting = false;
        DONE
    }
    fn failed(vm: &mut Vm, this: Value, args: Args) -> JsResult {
        host::raise(vm, args.get(0), "unhandledRejection");
        ended(vm, this, args)
    }
    vm.state::<Records>().main = (!vm.state::<Program>().is_library).then_some(source.first);
    let module = new_record(vm, source, "")?;
    vm.link_module(module)?;
    let evaluated = evaluate(vm, module)?;
    vm.state::<Program>().is_awaiting = true;
    vm.then_natively(evaluated, [ended, failed], Value::UNDEFINED, None);
    // Node runs a graph that may await from a promise job, so its jobs come before its ticks.
    if vm.is_module_graph_async(module) { vm.run_jobs() } else { Ok(()) }
}
