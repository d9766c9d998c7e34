//! CommonJS modules and `require`.
//!
//! As in Node, a `require` goes through `module.require`, `Module._load`, `Module._resolveFilename`, `module.load`,
//! `require.extensions` and `module._compile`, since tools replace each of them.

use oxc_resolver::ResolveError;
use rustc_hash::FxHashMap;
use thermos_vm::{Goal, Origin, Source};

use super::{Content, Format, RequestKind, Resolution, es, load_file, resolve};
use crate::support::*;
use crate::{builtin, path};

pub(super) const WRAPPER: [&str; 2] = ["(function (exports, require, module, __filename, __dirname) { ", "\n});"];

#[derive(Default)]
pub(super) struct Registry {
    main: Option<Object>,
    /// The built-in `_compile`.
    pub(super) compile: Option<Value>,
    /// The built-in `Module.wrap`.
    pub(super) wrap: Option<Value>,
    /// Of the files that have been resolved.
    formats: FxHashMap<String, Format>,
    /// Files that have been read, and wait for their turn to run.
    waiting: FxHashMap<String, Content>,
}

impl External for Registry {
    fn trace(&self, marker: &mut Marker) {
        self.main
            .map(Value::from)
            .into_iter()
            .chain(self.compile)
            .chain(self.wrap)
            .for_each(|value| marker.mark(value));
    }
}

pub(crate) fn main_module(vm: &mut Vm) -> Value {
    vm.state::<Registry>().main.map_or(Value::UNDEFINED, Value::from)
}

fn class_member(vm: &mut Vm, name: &str) -> JsResult<Object> {
    let class = builtin::load(vm, "module")?;
    let member = vm.member(class, name)?;
    vm.to_object(member)
}

pub(super) fn initialize(vm: &mut Vm, module: Object, id: Value, parent: Value) -> JsResult<()> {
    let name = if id.is_undefined() { String::new() } else { vm.to_rust_string(id)? };
    let (exports, children) = (vm.new_object(), vm.new_array(&[]));
    vm.on(module).text("id", &name).text("path", path::dirname(&name)).data("exports", exports);
    vm.on(module).data("filename", Value::NULL).data("loaded", false).data("children", children);
    vm.on(module).property("parent", parent, Attributes::METHOD);
    adopt(vm, parent, module.into())
}

fn adopt(vm: &mut Vm, parent: Value, child: Value) -> JsResult<()> {
    let children = vm.member(parent, "children")?;
    if let Some(children) = vm.plain_array(children).filter(|&children| !vm.dense_elements(children).contains(&child)) {
        vm.push_element(children, child);
    }
    Ok(())
}

pub(super) fn new_module(vm: &mut Vm, file: Value, parent: Value) -> JsResult<Object> {
    let prototype = class_member(vm, "prototype")?;
    let module = vm.new_object_of(Kind::Object, Some(prototype));
    initialize(vm, module, file, parent)?;
    vm.assign(module, "filename", file).and(Ok(module))
}

pub(super) fn new_require(vm: &mut Vm, module: Value) -> JsResult {
    let [require, resolve, paths] = ["require", "resolve", "paths"].map(|name| vm.name(name));
    let require = vm.new_native_with(require, 1, |vm, _, args| vm.send(args.data(), "require", &[args.get(0)]), module);
    let find: NativeFn = |vm, _, args| {
        vm.string_argument(args.get(0), "request")?;
        vm.call_builtin("module", "_resolveFilename", &[args.get(0), args.data(), Value::FALSE, args.get(1)])
    };
    let resolve = vm.new_native_with(resolve, 2, find, module);
    let list: NativeFn = |vm, _, args| vm.call_builtin("module", "_resolveLookupPaths", &[args.get(0), args.data()]);
    let paths = vm.new_native_with(paths, 1, list, module);
    vm.on(resolve.object()).data("paths", paths);
    let (main, extensions, cache) = (main_module(vm), class_member(vm, "_extensions")?, class_member(vm, "_cache")?);
    vm.on(require.object())
        .data("resolve", resolve)
        .data("main", main)
        .data("extensions", extensions)
        .data("cache", cache);
    Ok(require.into())
}

pub(crate) fn expose_as_globals(vm: &mut Vm) -> JsResult<()> {
    let file = path::resolve(vm, &["[eval]"])?;
    let (file, global) = (vm.string(&file), vm.global());
    let module = new_module(vm, file, Value::UNDEFINED)?;
    let (require, exports) = (new_require(vm, module.into())?, vm.get(module, names::EXPORTS)?);
    vm.on(global).data("require", require).data("module", module).data("exports", exports);
    vm.on(global).text("__filename", "[eval]").text("__dirname", ".");
    for name in builtin::PUBLIC.split(' ').filter(|name| !name.contains(['/', ':'])) {
        let key = vm.name(name);
        if vm.named_slot(global, key).is_none() {
            let load: NativeFn = |vm, _, args| {
                let name = own_name(vm, args);
                builtin::load(vm, &name)
            };
            vm.on(global).lazy(name, load, Attributes::METHOD);
        }
    }
    Ok(())
}

/// The directories from which a module's requests are looked up.
fn starting_points(vm: &mut Vm, parent: Value, options: Value) -> JsResult<Vec<String>> {
    let paths = vm.member(options, "paths")?;
    if paths.is_object() {
        return vm.string_list(paths)?.iter().map(|directory| path::resolve(vm, &[directory])).collect();
    }
    Ok(vec![match vm.member(parent, "filename")?.as_string().map(|file| vm.rust_string(file)) {
        Some(file) if file.starts_with('/') => path::dirname(&file).into(),
        file => path::resolve(vm, &[path::dirname(&file.unwrap_or_default())])?,
    }])
}

pub(super) fn package_folders(directory: &str) -> Vec<String> {
    let parents = std::path::Path::new(directory).ancestors().filter(|parent| !parent.ends_with("node_modules"));
    parents.map(|parent| parent.join("node_modules").to_string_lossy().into_owned()).collect()
}

/// `module.paths`, if the program has made them other than those of `directory`.
fn changed_paths(vm: &mut Vm, module: Value, directory: &str) -> JsResult<Vec<String>> {
    let name = vm.name("paths");
    let own = module.as_object().and_then(|module| vm.peek(module, name)).filter(|paths| paths.is_object());
    let folders = own.map(|paths| vm.string_list(paths)).transpose()?;
    Ok(folders.filter(|folders| *folders != package_folders(directory)).unwrap_or_default())
}

/// What to try when the usual rules find nothing: registered extensions and `NODE_PATH`.
fn fallbacks(vm: &mut Vm, request: &str) -> JsResult<Vec<String>> {
    let extensions = class_member(vm, "_extensions")?;
    let mut requests = Vec::new();
    for &extension in vm.own_keys(extensions)?.iter() {
        let extension = vm.describe(extension);
        if !matches!(&*extension, ".js" | ".json" | ".node") {
            requests.extend([format!("{request}{extension}"), format!("{request}/index{extension}")]);
        }
    }
    if !request.starts_with(['.', '/', '#']) {
        for folder in std::env::var("NODE_PATH").unwrap_or_default().split(':').filter(|folder| !folder.is_empty()) {
            requests.push(path::resolve(vm, &[folder, request])?);
        }
    }
    Ok(requests)
}

/// `Module._resolveFilename(request, parent, isMain, options)`
pub(super) fn resolve_filename(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let (request, parent) = (vm.string_argument(args.get(0), "request")?, args.get(1));
    if builtin::public_name(&request).is_some() {
        return Ok(args.get(0));
    }
    for directory in starting_points(vm, parent, args.get(3))? {
        if !request.starts_with(['.', '/', '#']) && !vm.flag(args.get(3), "paths")? {
            let folders = changed_paths(vm, parent, &directory)?;
            if let Some(found) = resolve::find_in(vm, &folders, &request)? {
                return Ok(note_format(vm, &found));
            }
        }
        let found = match resolve::find(vm, &directory, &request, RequestKind::Require) {
            Ok(found) => Some(found),
            Err(ResolveError::Builtin { resolved, .. }) if builtin::public_name(&resolved).is_some() => {
                return Ok(vm.string(&resolved));
            }
            Err(error) => {
                resolve::explain(vm, &error).map_or(Ok(()), Err)?;
                let others = fallbacks(vm, &request)?;
                others.iter().find_map(|other| resolve::find(vm, &directory, other, RequestKind::Require).ok())
            }
        };
        if let Some(found) = found {
            return Ok(note_format(vm, &found));
        }
    }
    Err(not_found(vm, &request, parent)?)
}

fn note_format(vm: &mut Vm, found: &Resolution) -> Value {
    let file = found.path.to_string_lossy();
    vm.state::<Registry>().formats.insert(file.to_string(), found.format);
    vm.string(&file)
}

fn not_found(vm: &mut Vm, request: &str, mut parent: Value) -> JsResult<Throw> {
    let mut files = Vec::new();
    while let Some(file) = vm.member(parent, "filename")?.as_string().filter(|_| files.len() < 1000) {
        files.push(vm.rust_string(file));
        parent = vm.member(parent, "parent")?;
    }
    let stack = if files.is_empty() { String::new() } else { format!("\nRequire stack:\n- {}", files.join("\n- ")) };
    let (error, files) =
        (vm.new_error(Intrinsic::ErrorPrototype, &format!("Cannot find module '{request}'{stack}")), vm.strings(files));
    vm.on(error).text("code", "MODULE_NOT_FOUND").data("requireStack", files);
    Ok(vm.throw(error))
}

pub(super) fn unknown_builtin(vm: &mut Vm, specifier: &str) -> Throw {
    vm.coded(Intrinsic::ErrorPrototype, "ERR_UNKNOWN_BUILTIN_MODULE", &format!("No such built-in module: {specifier}"))
}

/// `Module._load(request, parent, isMain)`
pub(super) fn load_request(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let mut name = vm.string_argument(args.get(0), "id")?;
    if !name.starts_with("node:") {
        let file =
            vm.call_builtin("module", "_resolveFilename", &[args.get(0), args.get(1), args.get(2).is_truthy().into()])?;
        name = vm.to_rust_string(file)?;
        let cache = class_member(vm, "_cache")?;
        if !builtin::is_builtin(&name) || vm.flag(cache.into(), &name)? {
            return exports_of(vm, file, args.get(1), args.get(2).is_truthy());
        }
    }
    match builtin::public_name(&name) {
        Some(name) => builtin::load(vm, name),
        None => Err(unknown_builtin(vm, &name)),
    }
}

/// Runs a file, unless `require.cache` has it.
fn exports_of(vm: &mut Vm, file: Value, parent: Value, is_main: bool) -> JsResult {
    let (cache, key) = (class_member(vm, "_cache")?, vm.to_key(file)?);
    if let Some(known) = vm.get(cache, key)?.as_object() {
        adopt(vm, parent, known.into())?;
        return vm.get(known, names::EXPORTS);
    }
    let module = new_module(vm, file, parent)?;
    if is_main {
        vm.state::<Registry>().main = Some(module);
        vm.on(module).text("id", ".");
    }
    vm.set(cache, key, module)?;
    if let Err(pending) = vm.send(module, "load", &[file]) {
        let error = vm.catch(pending);
        vm.delete(cache, key)?;
        return Err(vm.throw(error));
    }
    vm.get(module, names::EXPORTS)
}

/// The exports of a file that [`load_file`] has read, unless it has run already.
pub(super) fn import(vm: &mut Vm, found: &Resolution, content: Content, is_main: bool) -> JsResult {
    let (file, name) = (note_format(vm, found), found.path.to_string_lossy());
    vm.state::<Registry>().waiting.insert(name.to_string(), content);
    let exports = exports_of(vm, file, if is_main { Value::NULL } else { Value::UNDEFINED }, is_main);
    vm.state::<Registry>().waiting.remove(&*name);
    exports
}

pub(super) fn run_main(vm: &mut Vm, found: &Resolution, content: Content) -> JsResult<()> {
    let is_main = !vm.state::<crate::host::Program>().is_library;
    import(vm, found, content, is_main).map(drop)
}

/// `module.load(filename)`
pub(super) fn load(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (module, file) = (vm.to_object(this)?, vm.string_argument(args.get(0), "filename")?);
    vm.assign(module, "filename", args.get(0))?;
    let (extensions, name) = (class_member(vm, "_extensions")?, file.rsplit('/').next().unwrap_or_default());
    // The longest registered extension counts, as in `a.test.js`.
    for extension in name.match_indices('.').filter(|dot| dot.0 > 0).map(|dot| &name[dot.0..]).chain([".js"]) {
        if vm.member(extensions, extension)?.is_truthy() {
            vm.send(extensions, extension, &[this, args.get(0)])?;
            break;
        }
    }
    vm.assign(module, "loaded", true).and(DONE)
}

fn text_on_disk(file: &str) -> std::io::Result<String> {
    std::fs::read(file).map(|bytes| encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// What a replaced `fs.readFileSync` says is in the file, if that is not what is there.
fn substitute(vm: &mut Vm, path: Value, file: &str) -> JsResult<Option<String>> {
    let Some(fs) = builtin::loaded(vm, "fs") else { return Ok(None) };
    let (read, name) = (vm.member(fs, "readFileSync")?, vm.name("readFileSync"));
    if read.as_callable().is_none_or(|read| read.is_native() && vm.native_name(read) == vm.atom_value(name)) {
        return Ok(None);
    }
    // A module of an image has no file, so a failure is left to the usual way.
    let encoding = vm.string("utf8");
    let text =
        vm.call(read, fs, &[path, encoding]).map_err(|pending| vm.catch(pending)).ok().and_then(Value::as_string);
    let text = text.map(|text| vm.rust_string(text).trim_start_matches('\u{feff}').to_owned());
    Ok(text.filter(|text| text_on_disk(file).ok().as_ref() != Some(text)))
}

/// What `require.extensions` has at first.
pub(super) fn load_by_extension(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let (module, file) = (vm.to_object(args.get(0))?, vm.string_argument(args.get(1), "filename")?);
    let (compile, registry) = (vm.member(module, "_compile")?, vm.state::<Registry>());
    let is_json = args.data().is_truthy();
    let is_hooked = registry.compile != Some(compile) && !is_json;
    match substitute(vm, args.get(1), &file)? {
        Some(text) if is_json => return run(vm, module, &file, Content::Json(text)),
        None if !is_hooked => {}
        text => {
            let text = text.map_or_else(|| text_on_disk(&file), Ok);
            let text = text.map_err(|error| vm.system_error(error, "open", &[file.as_bytes()]))?;
            return vm.checked_string(&text).and_then(|text| vm.call(compile, module.into(), &[text, args.get(1)]));
        }
    }
    let registry = vm.state::<Registry>();
    let format = if is_json { Format::Json } else { registry.formats.get(&file).copied().unwrap_or(Format::Detect) };
    let (waiting, found) = (registry.waiting.remove(&file), Resolution { path: file.as_str().into(), format });
    if let Some(record) = es::known_record(vm, &file) {
        return es::require(vm, record, &file).and_then(|exports| vm.set(module, names::EXPORTS, exports)).and(DONE);
    }
    let content = waiting.map_or_else(|| load_file(vm, &found), Ok)?;
    run(vm, module, &file, content)
}

/// `module._compile(text, filename)`
pub(super) fn compile(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (module, text, file) =
        (vm.to_object(this)?, vm.string_argument(args.get(0), "content")?, vm.to_rust_string(args.get(1))?);
    let source = super::detect(vm, &file, text, Goal::CommonJs)?;
    run(vm, module, &file, Content::Code(source))
}

/// The function of a module. If the program has changed `Module.wrap` or `Module.wrapper`, they make it from the text.
fn wrapper_of(vm: &mut Vm, source: &Source) -> JsResult {
    let (class, name) = (builtin::load(vm, "module").and_then(|class| vm.to_object(class))?, vm.name("wrapper"));
    let parts = vm.peek(class, name).map(|parts| vm.string_list(parts)).transpose()?;
    if Some(vm.member(class, "wrap")?) == vm.state::<Registry>().wrap && parts.is_none_or(|parts| parts == WRAPPER) {
        return Ok(vm.top_level(source, Value::UNDEFINED).into());
    }
    let text = vm.source_text(source);
    let text = vm.string(&text.strip_prefix("#!").map_or(text.to_string(), |rest| format!("//{rest}")));
    let wrapped = vm.send(class, "wrap", &[text]).and_then(|wrapped| vm.to_rust_string(wrapped))?;
    let script = vm.load_source(&source.name, Origin::Generated(None), wrapped, Goal::Script)?;
    let script = vm.top_level(&script, Value::UNDEFINED);
    vm.call(script, vm.global().into(), &[])
}

fn run(vm: &mut Vm, module: Object, file: &str, content: Content) -> JsResult {
    let exports = match content {
        Content::Code(source) if source.goal == Goal::Module => {
            let record = es::new_record(vm, &source, "")?;
            es::require(vm, record, file)?
        }
        Content::Code(source) => {
            let (wrapper, exports) = (wrapper_of(vm, &source)?, vm.get(module, names::EXPORTS)?);
            let arguments = [
                exports,
                new_require(vm, module.into())?,
                module.into(),
                vm.string(file),
                vm.string(path::dirname(file)),
            ];
            return vm.call(wrapper, exports, &arguments);
        }
        Content::Json(text) => parse_json(vm, file, &text)?,
    };
    vm.set(module, names::EXPORTS, exports).and(DONE)
}

fn parse_json(vm: &mut Vm, file: &str, text: &str) -> JsResult {
    vm.check_string_length(text.len())?;
    let (json, text) = (vm.intrinsic(Intrinsic::Json), vm.string(text));
    vm.send(json, "parse", &[text]).or_else(|pending| {
        let error = vm.catch(pending);
        let message = vm.member(error, "message")?;
        let message = format!("{file}: {}", vm.describe(message));
        Err(vm.syntax_error(&message))
    })
}
