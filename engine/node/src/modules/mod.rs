//! Finding and loading modules.

mod class;
mod commonjs;
pub(crate) mod disk;
pub(crate) mod es;
mod export_names;
mod resolve;
mod store;
mod typescript;

use std::rc::Rc;

pub(crate) use class::make_class;
pub(crate) use commonjs::{expose_as_globals, main_module};
pub use resolve::{is_irregular, resolve, resolve_entry};
pub use store::{Content, Format, Kept, Request, RequestKind, Resolution, Store};
use thermos_vm::{Goal, Origin, Source};

use crate::support::*;

#[derive(Default)]
struct SharedStore(Option<Rc<dyn Store>>);

impl External for SharedStore {}

pub fn set_store(vm: &mut Vm, store: Rc<dyn Store>) {
    vm.state::<SharedStore>().0 = Some(store);
}

/// The program may have changed any file, or learnt of a change.
pub fn note_contact(vm: &mut Vm) {
    disk::forget();
    crate::process::note_progress(vm);
    store(vm).note_contact();
}

fn store(vm: &mut Vm) -> Rc<dyn Store> {
    vm.state::<SharedStore>().0.clone().expect("a store is set before any module is loaded")
}

/// Reads and parses a module, or takes it from the store. It runs none of it.
pub fn load_file(vm: &mut Vm, module: &Resolution) -> JsResult<Content> {
    let (store, name) = (store(vm), module.path.to_string_lossy());
    let mut kept = store.module(module, false);
    if let Some(Kept::Code(stored)) = kept {
        if let Some(source) = vm.load_stored(&name, Origin::File, stored) {
            let content = Content::Code(source);
            store.note_module(module, &content);
            return Ok(content);
        }
        kept = store.module(module, true);
    }
    let text = match kept {
        Some(Kept::Text(text)) => text,
        Some(Kept::Damaged) => vm.fatal(&format!("the stored source of {name} is damaged")),
        _ => read_text(vm, &module.path, &name)?,
    };
    let content = compile(vm, &name, module.format, text)?;
    store.note_module(module, &content);
    Ok(content)
}

/// The text of a module, as JavaScript or JSON.
fn read_text(vm: &mut Vm, path: &std::path::Path, name: &str) -> JsResult<String> {
    let extension = crate::path::extname(name);
    if matches!(extension, ".node" | ".wasm") {
        let message = format!("Cannot load {name}: Thermos has no native add-ons and no WebAssembly");
        return Err(vm.coded(Intrinsic::ErrorPrototype, "ERR_DLOPEN_DISABLED", &message));
    }
    let bytes = store(vm).read(path).map_err(|error| vm.system_error(error, "open", &[name.as_bytes()]))?;
    let text = encoding_rs::UTF_8.decode(&bytes).0.into_owned();
    if matches!(extension, ".ts" | ".mts" | ".cts") { typescript::strip(vm, name, &text) } else { Ok(text) }
}

fn compile(vm: &mut Vm, name: &str, format: Format, text: String) -> JsResult<Content> {
    let goal = match format {
        Format::Json => return Ok(Content::Json(text)),
        Format::Detect => return detect(vm, name, text, Goal::CommonJs).map(Content::Code),
        Format::CommonJs => Goal::CommonJs,
        Format::Module => Goal::Module,
        Format::Script => Goal::Script,
    };
    vm.load_source(name, Origin::File, text, goal).map(Content::Code)
}

/// Reads a text as `usual`, unless only a module's syntax fits.
pub(crate) fn detect(vm: &mut Vm, name: &str, text: String, usual: Goal) -> JsResult<Rc<Source>> {
    let error = match vm.load_source(name, Origin::File, text.clone(), usual) {
        Ok(source) => return Ok(source),
        Err(pending) => vm.catch(pending),
    };
    let summary = vm.describe(error);
    let is_module = ["outside a module", "token 'export'"].iter().any(|sign| summary.contains(sign));
    vm.load_source(name, Origin::File, text, Goal::Module)
        .map_err(|pending| if is_module { pending } else { vm.throw(error) })
}

/// Runs a classic script, or an ES module as the program's entry.
pub(crate) fn run_source(vm: &mut Vm, source: &Source) -> JsResult<()> {
    if source.goal == Goal::Module {
        return es::run_main(vm, source);
    }
    let script = vm.top_level(source, Value::UNDEFINED);
    vm.call(script, vm.global().into(), &[]).map(drop)
}

pub(crate) fn run_main(vm: &mut Vm, module: &Resolution) -> JsResult<()> {
    match load_file(vm, module)? {
        Content::Code(source) if source.goal != Goal::CommonJs => run_source(vm, &source),
        content => commonjs::run_main(vm, module, content),
    }
}

/// What the module that [`run_main`] has run exports. For a classic script, that is the global object.
pub(crate) fn exports_of_entry(vm: &mut Vm, module: &Resolution) -> JsResult {
    let file = module.path.to_string_lossy();
    match es::known_record(vm, &file) {
        Some(record) => vm.module_namespace(record).map(Value::from),
        None if module.format == Format::Script => Ok(vm.global().into()),
        None => {
            let class = crate::builtin::load(vm, "module")?;
            ["_cache", &file, "exports"].into_iter().try_fold(class, |holder, name| vm.member(holder, name))
        }
    }
}
