//! The host's global variables. All but `global` are made at their first use.

use crate::builtin;
use crate::support::*;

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
        .borrow("buffer", "Buffer", Attributes::METHOD)
        .borrow("buffer", "atob btoa", Attributes::DATA)
        .borrow("perf_hooks", "performance", Attributes::DATA)
        .borrow("web/clone", "structuredClone", Attributes::DATA)
        .borrow("web/url", "URL URLSearchParams", Attributes::METHOD)
        .borrow("web/text", "TextDecoder TextEncoder", Attributes::METHOD)
        .borrow(
            "web/events",
            "AbortController AbortSignal CustomEvent DOMException Event EventTarget",
            Attributes::METHOD,
        )
        .borrow("absent", "fetch", Attributes::DATA)
        .lazy("Intl", |vm, _, _| Ok(thermos_builtins::new_intl(vm).into()), Attributes::METHOD)
        .later("navigator", navigator)
        .later("crypto", |vm, _, _| builtin::load(vm, "crypto").and_then(|crypto| vm.member(crypto, "webcrypto")));
}

fn queue_microtask(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let callback = crate::event_loop::callback_argument(vm, args.get(0))?;
    vm.enqueue_call(callback);
    DONE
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
