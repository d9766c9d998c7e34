//! CommonJS modules and `require`.

use std::path::Path;

use thermos_vm::{Args, Attributes, External, Intrinsic, JsResult, Marker, Object, Value, Vm, names};

use super::{Content, Request, RequestKind, load_file, resolve, store};

/// Modules by path, and built-in ones by name.
#[derive(Default)]
struct Cache(Option<Object>);

impl External for Cache {
    fn trace(&self, marker: &mut Marker) {
        marker.mark(self.0);
    }
}

fn cache(vm: &mut Vm) -> Object {
    vm.state::<Cache>().0.unwrap_or_else(|| {
        let cache = vm.new_object_of(thermos_vm::Kind::Object, None);
        *vm.state::<Cache>().0.insert(cache)
    })
}

fn new_require(vm: &mut Vm, directory: Value) -> Value {
    let name = vm.name("require");
    vm.new_native_with(name, 1, require, directory).into()
}

pub(crate) fn expose_as_globals(vm: &mut Vm) -> JsResult<()> {
    let directory = vm.new_string(&std::env::current_dir().unwrap_or_default().to_string_lossy());
    let (require, global) = (new_require(vm, directory.into()), vm.global());
    vm.on(global).property("require", require, Attributes::DATA);
    Ok(())
}

fn require(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let (specifier, directory) = (vm.to_rust_string(args.get(0))?, vm.to_rust_string(args.data())?);
    if specifier.strip_prefix("node:").unwrap_or(&specifier) == "fs" {
        return Ok(crate::fs::make(vm));
    }
    let request = Request { directory: Path::new(&directory), specifier: &specifier, kind: RequestKind::Require };
    let Ok(module) = resolve(&*store(vm), request) else {
        return Err(vm.throw_error(Intrinsic::ErrorPrototype, &format!("Cannot find module '{specifier}'")));
    };
    exports_of(vm, &module.path, |vm| load_file(vm, &module))
}

/// Runs the module that `load` gives, unless it has run before.
pub(super) fn exports_of(vm: &mut Vm, path: &Path, load: impl FnOnce(&mut Vm) -> JsResult<Content>) -> JsResult {
    let (cache, key) = (cache(vm), vm.key(&path.to_string_lossy()));
    match vm.get(cache, key)?.as_object() {
        Some(known) => vm.get(known, names::EXPORTS),
        None => load(vm).and_then(|content| run(vm, path, content)),
    }
}

/// Runs a module, and gives its exports.
pub(super) fn run(vm: &mut Vm, path: &Path, content: Content) -> JsResult {
    let (module, exports, cache) = (vm.new_object(), vm.new_object(), cache(vm));
    let [file, directory] =
        [path, path.parent().unwrap_or(path)].map(|path| Value::from(vm.new_string(&path.to_string_lossy())));
    vm.put(module, names::EXPORTS, exports, Attributes::DATA);
    let key = vm.to_key(file)?;
    vm.put(cache, key, module, Attributes::DATA);
    match content {
        Content::Code(source) if source.goal == thermos_vm::Goal::Module => {
            let message = format!("require() of the ES module {} is not supported", path.display());
            return Err(vm.throw_error(Intrinsic::ErrorPrototype, &message));
        }
        Content::Code(source) => {
            let (wrapper, require) = (vm.top_level(&source, Value::UNDEFINED), new_require(vm, directory));
            vm.call(wrapper, exports.into(), &[exports.into(), require, module.into(), file, directory])?;
        }
        Content::Json(text) => {
            let (json, parse, text) = (vm.intrinsic(Intrinsic::Json), vm.name("parse"), vm.new_string(&text));
            let value = vm.invoke(json.into(), parse, &[text.into()])?;
            vm.set(module, names::EXPORTS, value)?;
        }
    }
    vm.get(module, names::EXPORTS)
}
