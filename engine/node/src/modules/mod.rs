//! Finding and loading modules.

mod commonjs;
pub(crate) mod es;
mod resolve;
mod store;

use std::rc::Rc;

pub(crate) use commonjs::expose_as_globals;
pub use resolve::{is_builtin, resolve, resolve_entry};
pub use store::{Content, Format, Kept, Request, RequestKind, Resolution, Store};
use thermos_vm::{External, Goal, Intrinsic, JsResult, Origin, Source, Value, Vm};

#[derive(Default)]
struct SharedStore(Option<Rc<dyn Store>>);

impl External for SharedStore {}

pub fn set_store(vm: &mut Vm, store: Rc<dyn Store>) {
    vm.state::<SharedStore>().0 = Some(store);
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
        _ => match store.read(&module.path) {
            Ok(bytes) => encoding_rs::UTF_8.decode(&bytes).0.into_owned(),
            Err(error) => {
                return Err(vm.throw_error(Intrinsic::ErrorPrototype, &format!("Cannot read {name}: {error}")));
            }
        },
    };
    let content = compile(vm, &name, module.format, text)?;
    store.note_module(module, &content);
    Ok(content)
}

fn compile(vm: &mut Vm, name: &str, format: Format, text: String) -> JsResult<Content> {
    let goal = match format {
        Format::Json => return Ok(Content::Json(text)),
        Format::Detect => return detect(vm, name, text),
        Format::CommonJs => Goal::CommonJs,
        Format::Module => Goal::Module,
        Format::Script => Goal::Script,
    };
    vm.load_source(name, Origin::File, text, goal).map(Content::Code)
}

/// CommonJS, unless only a module's syntax fits.
fn detect(vm: &mut Vm, name: &str, text: String) -> JsResult<Content> {
    let error = match compile(vm, name, Format::CommonJs, text.clone()) {
        Ok(content) => return Ok(content),
        Err(pending) => vm.catch(pending),
    };
    let summary = vm.describe(error);
    let is_module = ["outside a module", "token 'export'"].iter().any(|sign| summary.contains(sign));
    compile(vm, name, Format::Module, text).map_err(|pending| if is_module { pending } else { vm.throw(error) })
}

pub(crate) fn run_script(vm: &mut Vm, source: &Source) -> JsResult {
    let script = vm.top_level(source, Value::UNDEFINED);
    vm.call(script, vm.global().into(), &[])
}

/// Gives whether the file came to its end, which a module that awaits may not.
pub(crate) fn run_main(vm: &mut Vm, module: &Resolution) -> JsResult<bool> {
    match load_file(vm, module)? {
        Content::Code(source) if source.goal == Goal::Script => run_script(vm, &source).map(|_| true),
        Content::Code(source) if source.goal == Goal::Module => es::run_main(vm, &module.path, &source),
        content => commonjs::run(vm, &module.path, content).map(|_| true),
    }
}
