//! `node:module`, which is the class of the `module` objects.

use super::commonjs::{self, Registry};
use super::resolve;
use crate::support::*;
use crate::{builtin, path};

fn construct(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let module = match this.as_object() {
        Some(module) => module,
        None => vm.new_from_constructor(args.new_target(), Kind::Object, Intrinsic::ObjectPrototype)?,
    };
    commonjs::initialize(vm, module, args.get(0), args.get(1)).and(Ok(module.into()))
}

fn package_folders(vm: &mut Vm, directory: Value) -> JsResult {
    let directory = vm.to_rust_string(directory)?;
    path::resolve(vm, &[directory]).map(|directory| vm.strings(commonjs::package_folders(&directory)))
}

/// The getter and the setter of `module.paths`. Either leaves a plain property.
fn paths(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (module, key, directory) = (vm.to_object(this)?, vm.key("paths"), vm.member(this, "path")?);
    if directory.is_undefined() && args.is_empty() {
        return DONE;
    }
    let paths = args.first().copied().map_or_else(|| package_folders(vm, directory), Ok)?;
    vm.create_data_property(module, key, paths).and(Ok(paths))
}

fn create_require(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let mut file = vm.to_rust_string(args.get(0))?;
    if file.starts_with("file:") {
        file = crate::url::file_path(vm, &file)?;
    }
    if !file.starts_with('/') {
        return Err(vm.wrong_value(
            "filename",
            "must be a file URL object, file URL string, or absolute path string",
            args.get(0),
        ));
    }
    let file = vm.string(&if file.ends_with('/') { file + "noop.js" } else { file });
    let module = commonjs::new_module(vm, file, Value::UNDEFINED)?;
    commonjs::new_require(vm, module.into())
}

/// `Module._findPath(request, folders)`. False if no folder has it.
fn find_path(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let request = vm.string_argument(args.get(0), "request")?;
    let folders = if request.starts_with('/') { vec![String::new()] } else { vm.string_list(args.get(1))? };
    Ok(resolve::find_in(vm, &folders, &request)?.map_or(Value::FALSE, |found| vm.string(&found.path.to_string_lossy())))
}

/// `findPackageJSON(specifier, base)`
fn find_package_json(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let mut location = |value: Value| match if value.is_undefined() { String::new() } else { vm.to_rust_string(value)? }
    {
        url if url.starts_with("file:") => crate::url::file_path(vm, &url),
        path => Ok(path),
    };
    let (specifier, base) = (location(args.get(0))?, location(args.get(1))?);
    let is_path = specifier.starts_with(['.', '/']);
    let start = path::resolve(vm, &[path::dirname(&base), if is_path { &specifier } else { "" }])?;
    let name: Vec<&str> = specifier.split('/').take(if specifier.starts_with('@') { 2 } else { 1 }).collect();
    let file = if is_path { "package.json".into() } else { format!("node_modules/{}/package.json", name.join("/")) };
    let found = std::path::Path::new(&start).ancestors().map(|folder| folder.join(&file)).find(|file| file.is_file());
    super::note_contact(vm);
    Ok(found.map_or(Value::UNDEFINED, |found| vm.string(&found.to_string_lossy())))
}

pub(crate) fn make_class(vm: &mut Vm) -> JsResult {
    let (parent, [cache, extensions]) =
        (vm.intrinsic(Intrinsic::ObjectPrototype), [(); 2].map(|()| vm.new_object_of(Kind::Object, None)));
    let prototype = vm.new_prototype(Kind::Object, parent);
    let (class, compile) =
        (vm.new_class("Module", 2, construct, prototype), vm.new_native("_compile", 2, commonjs::compile));
    let wrap = vm.new_native("wrap", 1, |vm, _, args| {
        let (wrapper, text) = (vm.builtin_member("module", "wrapper")?, vm.to_string(args.get(0))?);
        vm.send(wrapper, "join", &[text.into()])
    });
    let registry = vm.state::<Registry>();
    (registry.compile, registry.wrap) = (Some(compile.into()), Some(wrap.into()));
    vm.on(prototype)
        .export("load", 1, commonjs::load)
        .export("require", 1, |vm, this, args| match vm.string_argument(args.get(0), "id")?.is_empty() {
            true => Err(vm.wrong_value("id", "must be a non-empty string", args.get(0))),
            false => vm.call_builtin("module", "_load", &[args.get(0), this, Value::FALSE]),
        })
        .data("_compile", compile)
        .accessor("paths", paths, Some(paths));
    for extension in [".js", ".json", ".node"] {
        let load = vm.new_callback(commonjs::load_by_extension, extension == ".json");
        vm.on(extensions).data(extension, load);
    }
    vm.on(class)
        .data("Module", class)
        .data("_cache", cache)
        .data("_extensions", extensions)
        .export("_load", 3, commonjs::load_request)
        .export("_resolveFilename", 4, commonjs::resolve_filename)
        .export("_nodeModulePaths", 1, |vm, _, args| package_folders(vm, args.get(0)))
        .export("_resolveLookupPaths", 2, |vm, _, args| match vm.to_rust_string(args.get(0))? {
            request if builtin::is_builtin(&request) => Ok(Value::NULL),
            request if request.starts_with('.') => {
                vm.member(args.get(1), "path").map(|path| vm.new_array(&[path]).into())
            }
            _ => vm.member(args.get(1), "paths"),
        })
        .export("createRequire", 1, create_require)
        .export("isBuiltin", 1, |vm, _, args| {
            Ok(builtin::public_name(&vm.to_rust_string(args.get(0))?).is_some().into())
        })
        // The status says that Node's cache is disabled. Thermos has its own, which programs do not control.
        .export("enableCompileCache", 1, |vm, _, _| Ok(vm.record(&[("status", 3.into())]).into()))
        .export("flushCompileCache", 0, |_, _, _| DONE)
        .export("getCompileCacheDir", 0, |_, _, _| DONE)
        .export("stripTypeScriptTypes", 1, |vm, _, args| {
            let text = vm.string_argument(args.get(0), "code")?;
            super::typescript::strip(vm, "<anonymous>", &text).map(|text| vm.string(&text))
        })
        .later("builtinModules", |vm, _, _| Ok(vm.strings(builtin::PUBLIC.split(' '))))
        .later("_pathCache", |vm, _, _| Ok(vm.new_object_of(Kind::Object, None).into()))
        .later("globalPaths", |vm, _, _| {
            Ok(vm.strings(std::env::var("NODE_PATH").unwrap_or_default().split(':').filter(|path| !path.is_empty())))
        })
        .later("wrapper", |vm, _, _| Ok(vm.strings(commonjs::WRAPPER)))
        .data("wrap", wrap)
        .export("_findPath", 3, find_path)
        // `NODE_PATH` is read at each lookup.
        .export("_initPaths", 0, |_, _, _| DONE)
        .export("_preloadModules", 1, |vm, _, args| {
            let file = path::resolve(vm, &["internal-preload"]).map(|file| vm.string(&file))?;
            let parent = commonjs::new_module(vm, file, Value::UNDEFINED)?;
            let requests =
                if args.get(0).is_object() { vm.list_from_array_like(args.get(0))? } else { List::default() };
            requests.iter().try_for_each(|&request| vm.send(parent, "require", &[request]).map(drop)).and(DONE)
        })
        .export("runMain", 0, |vm, _, args| {
            let named = vm.builtin_member("process", "argv").and_then(|all| vm.get_value(all, Key::Index(1)))?;
            vm.call_builtin("module", "_load", &[args.first().copied().unwrap_or(named), Value::NULL, Value::TRUE])
        })
        .export("findPackageJSON", 2, find_package_json)
        .later("constants", |vm, _, _| {
            let statuses = [("FAILED", 0), ("ENABLED", 1), ("ALREADY_ENABLED", 2), ("DISABLED", 3)];
            let statuses = build(vm, |table| _ = table.numbers(&statuses))?;
            Ok(vm.record(&[("compileCacheStatus", statuses)]).into())
        })
        .absent("module.", "SourceMap findSourceMap register registerHooks syncBuiltinESMExports");
    Ok(class.into())
}
