//! The host's global variables. Most are made at their first use.

use crate::support::*;
use crate::{buffer, builtin, url};

/// Node's globals that are left undefined, because programs test for them and then manage without.
const UNDEFINED: &str = "BroadcastChannel CompressionStream DecompressionStream FormData Headers ReadableStream Request \
    Response Temporal TextDecoderStream TextEncoderStream TransformStream URLPattern WebAssembly WebSocket WritableStream";

/// A line to add to the report of an uncaught error, if it came from using one of those.
pub(crate) fn note_on(vm: &mut Vm, error: Value) -> Option<String> {
    let summary = vm.error_summary(error.as_kind(Kind::Error)?);
    let name = summary.strip_prefix("ReferenceError: ")?.strip_suffix(" is not defined")?;
    UNDEFINED.split(' ').any(|known| known == name).then(|| format!("\n\nThermos does not implement {name}."))
}

pub(crate) fn define(vm: &mut Vm) {
    const TIMERS: &str = "clearImmediate setImmediate clearInterval clearTimeout setInterval setTimeout";
    let global = vm.global();
    if vm.options.allow_natives_syntax {
        vm.on(global).method("%DebugPrint", 1, crate::debug_print::debug_print);
    }
    vm.on(global)
        .data("global", global)
        .lazy("console", |vm, _, _| builtin::load(vm, "console"), Attributes::METHOD)
        .lazy("process", |vm, _, _| builtin::load(vm, "process"), Attributes::METHOD)
        .export("queueMicrotask", 1, queue_microtask)
        .borrow("timers", TIMERS, Attributes::DATA)
        .lazy("Buffer", buffer::class, Attributes::METHOD)
        .export("atob", 1, buffer::atob)
        .export("btoa", 1, buffer::btoa)
        .export("structuredClone", 1, crate::clone::structured_clone)
        .lazy("URL", url::class::class, Attributes::METHOD)
        .lazy("URLSearchParams", url::search_params::class, Attributes::METHOD)
        .borrow("perf_hooks", "performance", Attributes::DATA)
        .borrow(
            "perf_hooks",
            "PerformanceEntry PerformanceMark PerformanceMeasure PerformanceObserver",
            Attributes::METHOD,
        )
        .borrow("web/blob", "Blob File", Attributes::METHOD)
        .borrow("web/channel", "MessageChannel MessageEvent MessagePort", Attributes::METHOD)
        .borrow("web/text", "TextDecoder TextEncoder", Attributes::METHOD)
        .borrow(
            "web/events",
            "AbortController AbortSignal CustomEvent DOMException Event EventTarget",
            Attributes::METHOD,
        )
        .export("fetch", 1, fetch)
        .lazy("Intl", |vm, _, _| Ok(thermos_builtins::new_intl(vm).into()), Attributes::METHOD)
        .later("navigator", navigator)
        .later("crypto", |vm, _, _| builtin::load(vm, "web/crypto"))
        .tag("global");
}

fn queue_microtask(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let callback = vm.function_argument(args.get(0), "callback")?;
    vm.enqueue_call(callback);
    DONE
}

/// It fails as a request does with no network, by its promise, so a program that can do without goes on.
fn fetch(vm: &mut Vm, _: Value, _: Args) -> JsResult {
    let (promise, pending) = (vm.new_promise(), vm.missing("fetch"));
    vm.complete_promise(promise, Err(pending));
    Ok(promise.into())
}

fn navigator(vm: &mut Vm, _: Value, _: Args) -> JsResult {
    build(vm, |navigator| {
        navigator
            .later("hardwareConcurrency", crate::os::parallelism)
            .text("language", "en-US")
            .later("languages", |vm, _, _| Ok(vm.strings(["en-US"])))
            .text("platform", "linux x86_64")
            .text("userAgent", "Node.js/26");
    })
}
