//! ES modules: what `import` finds, and the records of JSON and CommonJS files.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, CONTROLS, percent_encode};
use rustc_hash::FxHashMap;
use thermos_vm::{Args, Attributes, External, FunctionId, Goal, Intrinsic, JsResult, Module, ModuleHost};
use thermos_vm::{ModuleRequest, Object, Origin, PromiseState, Source, Value, Vm};

use super::{Content, Format, Request, RequestKind, Resolution, commonjs, load_file, resolve, store};

pub(crate) const HOST: ModuleHost = ModuleHost { load, fill_import_meta };

/// What Node's `pathToFileURL` escapes.
const ESCAPED_IN_URLS: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'#')
    .add(b'%')
    .add(b'<')
    .add(b'>')
    .add(b'?')
    .add(b'[')
    .add(b'\\')
    .add(b']')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}')
    .add(b'~');

#[derive(Default)]
struct Records(FxHashMap<PathBuf, Module>);

impl External for Records {}

/// The file that a function came from, or whose code generated it.
fn file_of(vm: &Vm, function: FunctionId) -> PathBuf {
    match vm.source_of(function).origin {
        Origin::Generated(Some(parent)) => file_of(vm, parent),
        _ => std::path::absolute(&*vm.source_of(function).name).unwrap_or_default(),
    }
}

fn load(vm: &mut Vm, referrer: FunctionId, request: &ModuleRequest) -> JsResult<Module> {
    let (importer, specifier) = (file_of(vm, referrer), &request.specifier);
    let directory = importer.parent().unwrap_or(&importer);
    let Ok(mut found) = resolve(&*store(vm), Request { directory, specifier, kind: RequestKind::Import }) else {
        let message = format!("Cannot find module '{specifier}' imported from {}", importer.display());
        return Err(vm.throw_error(Intrinsic::ErrorPrototype, &message));
    };
    check_attributes(vm, request, found.format)?;
    if let Some(&known) = vm.state::<Records>().0.get(&found.path) {
        return Ok(known);
    }
    if found.format == Format::Detect && vm.state::<ImportsAreModules>().0 {
        found.format = Format::Module;
    }
    match load_file(vm, &found)? {
        Content::Code(source) if source.goal == Goal::Module => record_of(vm, &found.path, &source),
        content => Ok(wrap(vm, found, content)),
    }
}

/// Set where a file that no package speaks for is a module whenever it is imported, as test262 expects.
#[derive(Default)]
pub(crate) struct ImportsAreModules(pub bool);

impl External for ImportsAreModules {}

fn check_attributes(vm: &mut Vm, request: &ModuleRequest, format: Format) -> JsResult<()> {
    let specifier = &request.specifier;
    if let Some((key, value)) = request.attributes.iter().find(|(key, _)| key != "type") {
        return Err(vm.syntax_error(&format!("Import attribute \"{key}\" with value \"{value}\" is not supported")));
    }
    let message = match (request.attributes.first().map(|(_, value)| value.as_str()), format) {
        (Some("json"), Format::Json) => return Ok(()),
        (None, Format::Json) => format!("Module \"{specifier}\" needs an import attribute of \"type: json\""),
        (None, _) => return Ok(()),
        (Some(kind), _) => format!("Module \"{specifier}\" is not of type \"{kind}\""),
    };
    Err(vm.type_error(&message))
}

fn record_of(vm: &mut Vm, path: &Path, source: &Source) -> JsResult<Module> {
    let top_level = vm.top_level(source, Value::UNDEFINED);
    let module = vm.new_module(top_level)?;
    vm.state::<Records>().0.insert(path.into(), module);
    Ok(module)
}

/// Files that have been read for an `import`, and wait for their turn to run.
#[derive(Default)]
struct Waiting(Vec<Option<(PathBuf, Content)>>);

impl External for Waiting {}

/// A record whose default export is what `require` gives.
fn wrap(vm: &mut Vm, found: Resolution, content: Content) -> Module {
    fn evaluate(vm: &mut Vm, _: Value, args: Args) -> JsResult {
        let waiting = args.data().as_int().and_then(|index| vm.state::<Waiting>().0[index as usize].take());
        let (path, content) = waiting.expect("a module is evaluated once");
        let exports = commonjs::exports_of(vm, &path, |_| Ok(content))?;
        Ok(vm.new_array(&[exports]).into())
    }
    let waiting = &mut vm.state::<Waiting>().0;
    let index = waiting.len();
    waiting.push(Some((found.path.clone(), content)));
    let evaluate = vm.new_callback(evaluate, index);
    let module = vm.new_synthetic_module(vec!["default".into()], evaluate);
    vm.state::<Records>().0.insert(found.path, module);
    module
}

fn fill_import_meta(vm: &mut Vm, function: FunctionId, meta: Object) -> JsResult<()> {
    let file = file_of(vm, function);
    let url = format!("file://{}", percent_encode(file.as_os_str().as_encoded_bytes(), ESCAPED_IN_URLS));
    let directory = file.parent().unwrap_or(&file).to_string_lossy();
    for (name, text) in [("dirname", directory), ("filename", file.to_string_lossy()), ("url", url.into())] {
        let text = vm.new_string(&text);
        vm.on(meta).property(name, text, Attributes::DATA);
    }
    Ok(())
}

/// Runs a module and the jobs that it leaves. Gives whether it came to its end.
pub(super) fn run_main(vm: &mut Vm, path: &Path, source: &Source) -> JsResult<bool> {
    let module = record_of(vm, path, source)?;
    vm.link_module(module)?;
    let evaluated = vm.evaluate_module(module);
    vm.mark_handled(evaluated);
    if !matches!(PromiseState::of(evaluated), PromiseState::Rejected(_)) {
        vm.run_jobs()?;
    }
    match PromiseState::of(evaluated) {
        PromiseState::Rejected(error) => Err(vm.throw(error)),
        state => Ok(state != PromiseState::Pending),
    }
}
