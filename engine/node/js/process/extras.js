// The members of `process` that few programs use.
"use strict";
const { checkType, coded, missing, systemError, wrongType } = require("internal:errors");
const fs = require("internal:fs");

/** @param {string | Failure} warning @param {string | Function | NodeJS.EmitWarningOptions} [type] @param {string | Function} [code] */
function emitWarning(warning, type, code) {
  const options = typeof type === "object" && type ? type : { type, code, detail: undefined };
  if (typeof warning === "string") {
    warning = Object.assign(new Error(warning), {
      name: (typeof options.type === "string" && options.type) || "Warning",
    });
    if (typeof options.code === "string") warning.code = options.code;
    if (typeof options.detail === "string") Object.assign(warning, { detail: options.detail });
    Error.captureStackTrace(warning, emitWarning);
  } else if (!(warning instanceof Error)) throw wrongType("warning", "of type string or an instance of Error", warning);
  const error = /** @type {Failure & { detail?: string }} */ (warning);
  const isDeprecation = error.name === "DeprecationWarning";
  if (isDeprecation && process.noDeprecation) return;
  process.nextTick(() => {
    if (isDeprecation && process.throwDeprecation) throw error;
    if (lacksPrinter) process.prependListener("warning", printWarning);
    lacksPrinter = false;
    process.emit("warning", error);
  });
}

/** In Node a listener prints warnings, and programs remove it. Here it is added with the first warning. */
let lacksPrinter = process.env.NODE_NO_WARNINGS !== "1";
/** @type {Set<string | undefined>} */
const silenced = new Set();

/** @param {Failure & { detail?: string }} warning */
function printWarning(warning) {
  if (silenced.has(warning.code) || silenced.has(warning.name)) return;
  const line = `(node:${process.pid}) ${warning.code ? `[${warning.code}] ` : ""}${warning}\n`;
  process.stderr.write(warning.detail ? `${line}${warning.detail}\n` : line);
}

/** Old libraries ask it for constants, and for the names of the built-in modules. @param {string} name */
function binding(name) {
  if (name === "constants") return { os: require("internal:os").constants, fs: fs.constants };
  if (name !== "natives") throw missing(`process.binding("${name}")`);
  return Object.fromEntries(require("internal:module").builtinModules.map((module) => [module, ""]));
}

const rss = () => Number(/VmRSS:\s*(\d+)/.exec(fs.readFileSync("/proc/self/status", "latin1"))?.[1]) * 1024;

function memoryUsage() {
  const [heapUsed, heapTotal] = require("internal:native/engine").heapUsage();
  // Array buffers live in the heap.
  return { rss: rss(), heapTotal, heapUsed, external: 0, arrayBuffers: 0 };
}

/** @param {number} pid @param {string | number} [signal] */
function kill(pid, signal = "SIGTERM") {
  if (pid != (pid | 0)) throw wrongType("pid", "of type number", pid);
  const outcome = require("internal:process/signals").send(pid, signal);
  if (outcome < 0) throw systemError(outcome, "kill");
  return true;
}

/** @type {Function | null} */
let capture = null;

/** @param {"ref" | "unref"} name */
const referrer = (name) => (/** @type {Record<string | symbol, Function | undefined> | undefined} */ handle) =>
  void (handle?.[Symbol.for(`nodejs.${name}`)] ?? handle?.[name])?.call(handle);

module.exports = {
  /** The host asks this first about an uncaught error. @param {unknown} error */
  _handle: (error) => capture !== null && (capture(error), true),
  /** Stops printing the warnings of one code or name, or all. @param {string} [kind] */
  _silence: (kind) => void (kind ? silenced.add(kind) : (lacksPrinter = false)),
  /** @param {unknown[]} values */
  _rawDebug: (...values) => fs.writeFileSync(2, `${require("internal:util").format(...values)}\n`),
  abort: () => kill(process.pid, "SIGABRT"),
  allowedNodeEnvironmentFlags: new Set(["--enable-source-maps"]),
  availableMemory: () => require("internal:os").freemem(),
  binding,
  config: { target_defaults: {}, variables: {} },
  constrainedMemory() {
    const limit = "/sys/fs/cgroup/memory.max";
    return (fs.existsSync(limit) && Number(fs.readFileSync(limit, "latin1"))) || 0;
  },
  /** @param {NodeJS.CpuUsage} [before] */
  cpuUsage(before) {
    const { userCPUTime, systemCPUTime } = process.resourceUsage();
    return { user: userCPUTime - (before?.user ?? 0), system: systemCPUTime - (before?.system ?? 0) };
  },
  emitWarning,
  features: { debug: false, inspector: false, ipv6: false, require_module: true, tls: false, typescript: "strip" },
  hasUncaughtExceptionCaptureCallback: () => capture !== null,
  kill,
  loadEnvFile(file = ".env") {
    const variables = require("internal:util/extras").parseEnv(fs.readFileSync(file, "utf8"));
    for (const name in variables) process.env[name] ??= variables[name];
  },
  memoryUsage: Object.assign(memoryUsage, { rss }),
  openStdin: () => process.stdin.resume(),
  ref: referrer("ref"),
  release: { name: "node" },
  /** @param {boolean} isWanted */
  setSourceMapsEnabled: (isWanted) => require("internal:source_maps").enable(isWanted),
  /** @param {Function | null} callback */
  setUncaughtExceptionCaptureCallback(callback) {
    if (callback !== null) checkType(callback, "function", "fn");
    if (callback && capture) {
      const message =
        "`process.setupUncaughtExceptionCapture()` was called while a capture callback was already active";
      throw coded(Error, "ERR_UNCAUGHT_EXCEPTION_CAPTURE_ALREADY_SET", message);
    }
    capture = callback;
  },
  unref: referrer("unref"),
};
