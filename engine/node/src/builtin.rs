//! The table of built-in modules. Each is made when it is first asked for, and kept.

use rustc_hash::FxHashMap;
use thermos_vm::{Goal, Origin};

use crate::support::*;
use crate::{bindings, crypto, fs, inspect, modules, os, path, process, url, util};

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
        "assert" "assert/error" "async_hooks" "buffer/integers" "child_process" "child_process/channel" "child_process/start"
        "child_process/sync" "crypto/stream" "diagnostics_channel" "domain" "errors" "events" "events/consumers" "fs/copy"
        "fs/glob" "fs/handles" "fs/streams" "fs/watch" "http/tables" "perf_hooks" "pipe" "process/extras" "process/signals"
        "process/stdio" "readline" "readline/cursor" "readline/editor" "readline/keys" "source_maps" "stream"
        "stream/compose" "stream/consumers" "stream/duplex" "stream/finished" "stream/operators" "stream/pipeline"
        "stream/readable" "stream/state" "stream/writable" "timers/promises" "tty" "url/legacy" "util/arguments"
        "util/extras" "vm" "web/blob" "web/channel" "web/events" "zlib"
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
    match name {
        "assert/strict" => vm.builtin_member("assert", "strict"),
        "path/win32" => vm.builtin_member("path", "win32"),
        "readline/promises" => vm.builtin_member("readline", "promises"),
        "stream/promises" => vm.builtin_member("stream/pipeline", "promises"),
        "process/emitter/methods" => vm.builtin_member("events", "prototype"),
        "path/posix" => load(vm, "path"),
        "sys" => load(vm, "util"),
        "buffer" => crate::buffer::make(vm),
        "console" => crate::console::make(vm),
        "constants" => os::make_flat_constants(vm),
        "crypto" => crypto::make(vm),
        "crypto/hash" => crypto::hash::make(vm),
        "fs" => fs::make(vm),
        "fs/promises" => fs::make_promises(vm),
        "module" => modules::make_class(vm),
        "os" => os::make(vm),
        "path" => path::make(vm),
        "process" => process::make(vm),
        "process/emitter" => process::make_emitter(vm),
        "process/output" => process::make_output_prototype(vm),
        "process/terminal" => process::make_terminal_prototype(vm),
        "punycode" => url::punycode::make(vm),
        "querystring" => url::query_string::make(vm),
        "string_decoder" => crate::string_decoder::make(vm),
        "timers" => crate::timers::make(vm),
        "url" => url::make(vm),
        "util" => util::make(vm),
        "util/inspect" => inspect::make(vm),
        "util/inspect/colors" => inspect::colors::make_colors(vm),
        "util/inspect/defaults" => inspect::Options::make_defaults(vm),
        "util/inspect/styles" => inspect::colors::make_styles(vm),
        "util/types" => util::types::make(vm),
        "web/crypto" => crypto::make_web(vm),
        "web/text" => crate::text_coding::make(vm),
        "native/engine" => bindings::engine::make(vm),
        "native/errors" => crate::errors::make(vm),
        "native/loop" => crate::event_loop::make(vm),
        "native/children" => bindings::children::make(vm),
        "native/signals" => bindings::signals::make(vm),
        "native/terminal" => bindings::terminal::make(vm),
        "native/watch" => bindings::watch::make(vm),
        "native/zlib" => bindings::zlib::make(vm),
        _ => crate::absent::make(vm, name),
    }
}
