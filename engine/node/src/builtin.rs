//! The table of built-in modules. Each is made when it is first asked for, and kept.

use rustc_hash::FxHashMap;
use thermos_vm::{Goal, Origin};

use crate::support::*;
use crate::{bindings, fs, modules, os, path, process};

/// The modules that programs can name.
pub(crate) const PUBLIC: &str = "assert assert/strict async_hooks buffer child_process cluster console constants \
    crypto dgram diagnostics_channel dns dns/promises domain events fs fs/promises http http2 https inspector \
    inspector/promises module net os path path/posix path/win32 perf_hooks process punycode querystring readline \
    readline/promises repl stream stream/consumers stream/promises stream/web string_decoder sys timers \
    timers/promises tls trace_events tty url util util/types v8 vm wasi worker_threads zlib \
    node:sea node:sqlite node:test node:test/reporters";

/// Whether the specifier is one that no file can answer.
pub fn is_builtin(specifier: &str) -> bool {
    specifier.starts_with("node:") || public_name(specifier).is_some()
}

pub(crate) fn public_name(specifier: &str) -> Option<&str> {
    let name = specifier.strip_prefix("node:").unwrap_or(specifier);
    let is_listed = || PUBLIC.split(' ').any(|known| known == name || known == specifier);
    (!name.starts_with(['.', '/']) && !name.starts_with("node:") && is_listed()).then_some(name)
}

macro_rules! scripts {
    ($name:expr, $($known:literal)*) => {
        match $name {
            $($known => Some(include_str!(concat!("../js/", $known, ".js"))),)*
            _ => None,
        }
    };
}

fn script(name: &str) -> Option<&'static str> {
    scripts!(name,
        "absent" "assert" "async_hooks" "buffer" "buffer/numbers" "child_process" "console/class" "crypto"
        "diagnostics_channel" "errors" "events" "fs/copy" "fs/handles" "fs/streams" "perf_hooks" "process/extras"
        "process/stdio" "querystring" "readline" "source_maps" "stream" "stream/compose" "stream/readable"
        "stream/state" "stream/writable" "string_decoder" "timers" "tty" "url" "url/legacy" "util/arguments"
        "util/equal" "util/extras" "util/functions" "util/inspect" "util/layout" "util/types" "vm" "web/clone"
        "web/events" "web/text" "web/url" "zlib"
    )
}

/// The `module` object of each.
#[derive(Default)]
struct Loaded(FxHashMap<Box<str>, Object>);

impl External for Loaded {
    fn trace(&self, marker: &mut Marker) {
        self.0.values().for_each(|&module| marker.mark(module));
    }
}

/// The exports of a module that has been made already.
pub(crate) fn loaded(vm: &mut Vm, name: &str) -> Option<Value> {
    let module = *vm.state::<Loaded>().0.get(name)?;
    vm.peek(module, names::EXPORTS)
}

/// The exports of a public or an internal module.
pub(crate) fn load(vm: &mut Vm, name: &str) -> JsResult {
    if let Some(exports) = loaded(vm, name) {
        return Ok(exports);
    }
    vm.in_realm(Default::default(), |vm| {
        let text = script(name);
        let exports = if text.is_some() { vm.new_object().into() } else { make(vm, name)? };
        let module = vm.record(&[("exports", exports)]);
        vm.state::<Loaded>().0.insert(name.into(), module);
        if let Some(text) = text {
            run(vm, name, text, exports, module).inspect_err(|_| _ = vm.state::<Loaded>().0.remove(name))?;
        }
        vm.get(module, names::EXPORTS)
    })
}

fn run(vm: &mut Vm, name: &str, text: &str, exports: Value, module: Object) -> JsResult {
    let source = vm.load_source(&format!("node:{name}"), Origin::Internal, text.into(), Goal::CommonJs)?;
    let require = vm.new_native("require", 1, |vm, _, args| {
        let name = vm.to_rust_string(args.get(0))?;
        load(vm, name.trim_start_matches("internal:"))
    });
    let wrapper = vm.top_level(&source, Value::UNDEFINED);
    vm.call(wrapper, exports, &[exports, require.into(), module.into()])
}

fn make(vm: &mut Vm, name: &str) -> JsResult {
    let mut part = |module: &str, name: &str| load(vm, module).and_then(|module| vm.member(module, name));
    match name {
        "assert/strict" => part("assert", "strict"),
        "path/win32" => part("path", "win32"),
        "readline/promises" => part("readline", "promises"),
        "stream/consumers" => part("stream/compose", "consumers"),
        "stream/promises" => part("stream", "promises"),
        "timers/promises" => part("timers", "promises"),
        "process/emitter/methods" => part("events", "prototype"),
        "constants" => part("process/extras", "constants"),
        "path/posix" => load(vm, "path"),
        "sys" => load(vm, "util"),
        "console" => crate::console::make(vm),
        "fs" => fs::make(vm),
        "fs/promises" => fs::make_promises(vm),
        "module" => modules::make_class(vm),
        "os" => os::make(vm),
        "path" => path::make(vm),
        "process" => process::make(vm),
        "process/emitter" => process::make_emitter(vm),
        "process/output" => process::make_output_prototype(vm),
        "util" => make_util(vm),
        "native/bytes" => bindings::bytes::make(vm),
        "native/crypto" => bindings::crypto::make(vm),
        "native/engine" => bindings::engine::make(vm),
        "native/loop" => crate::event_loop::make(vm),
        "native/system" => bindings::system::make(vm),
        "native/url" => bindings::url::make(vm),
        "native/zlib" => bindings::zlib::make(vm),
        _ => {
            let name = vm.string(name);
            vm.call_builtin("absent", "make", &[name])
        }
    }
}

fn make_util(vm: &mut Vm) -> JsResult {
    const EXTRAS: &str = "aborted getCallSites getSystemErrorMap getSystemErrorName parseEnv \
        stripVTControlCharacters styleText toUSVString";
    build(vm, |util| {
        util.borrow(
            "util/functions",
            "callbackify debug debuglog deprecate inherits isArray promisify _extend",
            Attributes::DATA,
        )
        .borrow("util/inspect", "format formatWithOptions inspect", Attributes::DATA)
        .borrow("util/equal", "isDeepStrictEqual", Attributes::DATA)
        .borrow("util/arguments", "parseArgs", Attributes::DATA)
        .borrow("util/extras", EXTRAS, Attributes::DATA)
        .borrow("web/text", "TextDecoder TextEncoder", Attributes::DATA)
        .later("types", |vm, _, _| load(vm, "util/types"));
    })
}
