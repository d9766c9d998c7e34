//! `node:module`, which is the class of the `module` objects.

use super::commonjs::{self, Registry};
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
    let directory = std::path::PathBuf::from(path::resolve(vm, &[directory])?);
    let parents = directory.ancestors().filter(|parent| !parent.ends_with("node_modules"));
    Ok(vm.strings(parents.map(|parent| parent.join("node_modules").to_string_lossy().into_owned())))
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
        file = crate::bindings::url::file_path(vm, &file)?;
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

pub(crate) fn make_class(vm: &mut Vm) -> JsResult {
    let (parent, [cache, extensions]) =
        (vm.intrinsic(Intrinsic::ObjectPrototype), [(); 2].map(|()| vm.new_object_of(Kind::Object, None)));
    let prototype = vm.new_prototype(Kind::Object, parent);
    let (class, compile) =
        (vm.new_class("Module", 2, construct, prototype), vm.new_native("_compile", 2, commonjs::compile));
    vm.state::<Registry>().compile = Some(compile.into());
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
        .borrow(
            "absent",
            "findPackageJSON findSourceMap register registerHooks syncBuiltinESMExports wrap",
            Attributes::DATA,
        );
    Ok(class.into())
}
