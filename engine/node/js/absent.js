// What Thermos does not implement. It can be imported, and a call throws an error that names it.
"use strict";
const { missing } = require("internal:errors");

/**
 * An object with a function for each name. They can be extended, as classes are at import time.
 * @param {string} owner @param {string} names
 */
function absent(owner, names) {
  const entries = names.split(" ").map((/** @type {any} */ name) => {
    const refuse = function () {
      throw missing(owner + name);
    };
    return [name, Object.defineProperty(refuse, "name", { value: name })];
  });
  return Object.fromEntries(entries);
}

const HTTP = "Agent Server createServer get request";
const DNS = "Resolver lookup resolve resolve4 resolve6 reverse setDefaultResultOrder setServers";
/** @type {Record<string, string>} */
const MEMBERS = {
  cluster: "fork setupPrimary",
  dgram: "Socket createSocket",
  dns: DNS,
  "dns/promises": DNS,
  domain: "Domain create",
  http: `${HTTP} ClientRequest IncomingMessage OutgoingMessage ServerResponse validateHeaderName validateHeaderValue`,
  http2: "connect createSecureServer createServer Http2ServerRequest Http2ServerResponse",
  https: HTTP,
  inspector: "Session close open",
  "inspector/promises": "Session close open",
  net: "BlockList Server Socket connect createConnection createServer isIP isIPv4 isIPv6",
  punycode: "decode encode toASCII toUnicode",
  repl: "REPLServer start",
  sea: "getAsset isSea",
  sqlite: "DatabaseSync",
  "stream/web": "ReadableStream TextDecoderStream TextEncoderStream TransformStream WritableStream",
  test: "after afterEach before beforeEach describe it run suite test",
  "test/reporters": "dot junit spec tap",
  tls: "Server TLSSocket connect createSecureContext createServer",
  trace_events: "createTracing",
  v8: "Deserializer Serializer deserialize getHeapSnapshot serialize setFlagsFromString writeHeapSnapshot",
  wasi: "WASI",
  worker_threads: "BroadcastChannel MessageChannel MessagePort Worker receiveMessageOnPort",
};

/** What is true of a process with one thread and no debugger. @type {Record<string, object>} */
const FACTS = {
  cluster: { isPrimary: true, isMaster: true, isWorker: false },
  inspector: { url: () => undefined },
  v8: {
    startupSnapshot: { isBuildingSnapshot: () => false },
    getHeapStatistics() {
      const [used, total, limit] = require("internal:native/engine").heapUsage();
      return {
        total_heap_size: total,
        total_available_size: limit - used,
        used_heap_size: used,
        heap_size_limit: limit,
      };
    },
  },
  worker_threads: {
    isMainThread: true,
    parentPort: null,
    threadId: 0,
    workerData: null,
    SHARE_ENV: Symbol.for("nodejs.worker_threads.SHARE_ENV"),
  },
};

module.exports = {
  absent,
  /** @param {any} name */
  make: (name) => ({ ...absent(`${name}.`, MEMBERS[name]), ...FACTS[name] }),
  ...absent("", "fetch"),
  ...absent("fs.", "watch watchFile unwatchFile"),
  ...absent("os.", "getPriority networkInterfaces setPriority"),
  ...absent("module.", "findPackageJSON findSourceMap register registerHooks syncBuiltinESMExports wrap"),
};
