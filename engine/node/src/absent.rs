//! The modules that Thermos does not implement. They can be imported, and a call throws an error that names it.
//!
//! What needs no socket, thread or debugger is real, since libraries use it while they load.

use std::net::{Ipv4Addr, Ipv6Addr};

use crate::support::*;

const HTTP: &str = "Server createServer get request";
const DNS: &str = "Resolver getDefaultResultOrder getServers lookup lookupService resolve resolve4 resolve6 reverse \
    setDefaultResultOrder setServers";

fn missing_members(module: &str) -> &'static str {
    match module {
        "cluster" => "disconnect fork setupPrimary",
        "dgram" => "Socket createSocket",
        "dns" | "dns/promises" => DNS,
        "http" => "ClientRequest IncomingMessage OutgoingMessage ServerResponse validateHeaderName validateHeaderValue",
        "http2" => "Http2ServerRequest Http2ServerResponse connect createSecureServer createServer",
        "inspector" | "inspector/promises" => "Session close open waitForDebugger",
        "net" => "BlockList Server Socket SocketAddress Stream connect createConnection createServer",
        "repl" => "REPLServer start",
        "sea" => "getAsset",
        "sqlite" => "DatabaseSync StatementSync",
        "stream/web" => {
            "ByteLengthQueuingStrategy CompressionStream CountQueuingStrategy DecompressionStream ReadableStream \
            TextDecoderStream TextEncoderStream TransformStream WritableStream"
        }
        "test" => "after afterEach before beforeEach describe it run suite test",
        "test/reporters" => "dot junit lcov spec tap",
        "tls" => "Server TLSSocket checkServerIdentity connect createSecureContext createServer",
        "trace_events" => "createTracing",
        "v8" => {
            "DefaultDeserializer DefaultSerializer Deserializer Serializer getHeapSnapshot \
            getHeapSpaceStatistics setFlagsFromString stopCoverage takeCoverage writeHeapSnapshot"
        }
        "wasi" => "WASI",
        "worker_threads" => "BroadcastChannel Worker",
        _ => "",
    }
}

/// 4, 6, or 0 for what is no address.
fn ip_version(vm: &mut Vm, args: Args) -> JsResult<i32> {
    let text = vm.to_rust_string(args.get(0))?;
    let unscoped = text.split_once('%').filter(|(_, zone)| !zone.is_empty()).map_or(&*text, |(address, _)| address);
    Ok(if text.parse::<Ipv4Addr>().is_ok() { 4 } else { unscoped.parse::<Ipv6Addr>().map_or(0, |_| 6) })
}

fn heap_statistics(vm: &mut Vm, _: Value, _: Args) -> JsResult {
    let ((used, total), limit) = (vm.heap.usage(), vm.heap.limit());
    build(vm, |heap| {
        heap.data("total_heap_size", total).data("total_available_size", limit.saturating_sub(used));
        heap.data("used_heap_size", used).data("heap_size_limit", limit);
    })
}

fn add_facts(module: &mut Builder, name: &str) {
    let no: NativeFn = |_, _, _| Ok(Value::FALSE);
    match name {
        "cluster" => module.data("isPrimary", true).data("isMaster", true).data("isWorker", false),
        "dns" => module.later("promises", |vm, _, _| crate::builtin::load(vm, "dns/promises")),
        "http" => module.absent("http.", HTTP).borrow(
            "http/tables",
            "Agent METHODS STATUS_CODES globalAgent",
            Attributes::DATA,
        ),
        "http2" => module.borrow("http/tables", "constants", Attributes::DATA),
        "https" => module.absent("https.", HTTP).borrow("http/tables", "Agent globalAgent", Attributes::DATA),
        "inspector" | "inspector/promises" => module.export("url", 0, |_, _, _| DONE),
        "net" => module
            .export("isIP", 1, |vm, _, args| ip_version(vm, args).map(Value::from))
            .export("isIPv4", 1, |vm, _, args| Ok((ip_version(vm, args)? == 4).into()))
            .export("isIPv6", 1, |vm, _, args| Ok((ip_version(vm, args)? == 6).into())),
        "sea" => module.export("isSea", 0, no),
        "v8" => {
            let snapshot = module.vm.new_object();
            module.vm.on(snapshot).export("isBuildingSnapshot", 0, no);
            module.export("serialize", 1, crate::clone::serialize).export("deserialize", 1, crate::clone::deserialize);
            module.data("startupSnapshot", snapshot).export("getHeapStatistics", 0, heap_statistics)
        }
        "worker_threads" => {
            let shared = module.vm.registered("nodejs.worker_threads.SHARE_ENV");
            let shared = module.vm.atom_value(shared);
            module
                .data("isMainThread", true)
                .data("isInternalThread", false)
                .data("threadId", 0)
                .data("SHARE_ENV", shared);
            module.data("parentPort", Value::NULL).data("workerData", Value::NULL);
            module.borrow("web/channel", "MessageChannel MessagePort receiveMessageOnPort", Attributes::DATA)
        }
        _ => module,
    };
}

pub(crate) fn make(vm: &mut Vm, name: &str) -> JsResult {
    let module = vm.new_object();
    let module = match name {
        // Its default export is a function too.
        "test" => {
            vm.on(module).absent("", "node:test");
            vm.member(module, "node:test").and_then(|function| vm.to_object(function))?
        }
        _ => module,
    };
    add_facts(vm.on(module).absent(&format!("{name}."), missing_members(name)), name);
    Ok(module.into())
}
