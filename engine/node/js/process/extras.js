// The members of `process` that few programs use, and signals.
"use strict";
const { absent } = require("internal:absent");
const { coded, systemError } = require("internal:errors");
const fs = require("internal:fs");
const loop = require("internal:native/loop");
const system = require("internal:native/system");
const { errno, signals } = require("internal:os").constants;

/** @param {any} signal */
function signalNumber(signal) {
  const number = typeof signal === "number" ? signal : signals[signal];
  if (number === undefined) throw coded(TypeError, "ERR_UNKNOWN_SIGNAL", `Unknown signal: ${signal}`);
  return number;
}

/** @param {any} number */
const signalName = (number) => Object.keys(signals).find((name) => signals[name] === number) ?? null;

/** @type {number | undefined} */
let signalPipe;

function awaitSignal() {
  const deliver = () => {
    const number = new Uint8Array(1);
    fs.readSync(signalPipe, number);
    awaitSignal();
    for (const name in signals)
      if (signals[name] === number[0]) /** @type {any} */ (process).emit(name, name, number[0]);
  };
  loop.keepAlive(loop.whenReadable(deliver, signalPipe), false);
}

/** @param {any} name @param {boolean} isWanted */
function watchSignal(name, isWanted) {
  if (!Object.hasOwn(signals, name) || (!isWanted && signalPipe === undefined)) return;
  if (signalPipe === undefined) {
    signalPipe = system.openSignalPipe();
    awaitSignal();
  }
  system.catchSignal(signals[name], isWanted);
}

/** @param {any} warning @param {any} type @param {any} code */
function emitWarning(warning, type, code) {
  const options = typeof type === "object" ? type : { type, code };
  if (typeof warning === "string") {
    warning = Object.assign(new Error(warning), { name: typeof options?.type === "string" ? options.type : "Warning" });
    for (const key of ["code", "detail"]) if (typeof options?.[key] === "string") warning[key] = options[key];
  }
  if (warning.name === "DeprecationWarning" && process.noDeprecation) return;
  process.nextTick(() => {
    const line = `(node:${process.pid}) ${warning.code ? `[${warning.code}] ` : ""}${warning}\n${warning.detail ? `${warning.detail}\n` : ""}`;
    if (process.env.NODE_NO_WARNINGS !== "1") process.stderr.write(line);
    process.emit("warning", warning);
  });
}

const rss = () => Number(/VmRSS:\s*(\d+)/.exec(fs.readFileSync("/proc/self/status", "latin1"))?.[1]) * 1024;

function memoryUsage() {
  const [heapUsed, heapTotal] = require("internal:native/engine").heapUsage();
  // Array buffers live in the heap.
  return { rss: rss(), heapTotal, heapUsed, external: 0, arrayBuffers: 0 };
}

module.exports = {
  ...absent("process.", "binding dlopen getActiveResourcesInfo"),
  abort: () => system.kill(process.pid, signals.SIGABRT),
  allowedNodeEnvironmentFlags: new Set(["--enable-source-maps"]),
  config: { target_defaults: {}, variables: {} },
  constants: { ...errno, ...signals, ...fs.constants },
  /** @param {any} before */
  cpuUsage(before) {
    const { userCPUTime, systemCPUTime } = system.usage();
    return { user: userCPUTime - (before?.user ?? 0), system: systemCPUTime - (before?.system ?? 0) };
  },
  emitWarning,
  features: { inspector: false, require_module: true, tls: false, typescript: "strip" },
  hasUncaughtExceptionCaptureCallback: () => false,
  /** @param {number} pid @param {any} [signal] */
  kill(pid, signal = "SIGTERM") {
    const outcome = system.kill(pid, signalNumber(signal));
    if (outcome < 0) throw systemError(outcome, "kill");
    return true;
  },
  loadEnvFile(file = ".env") {
    const variables = require("internal:util/extras").parseEnv(fs.readFileSync(file, "utf8"));
    for (const name in variables) process.env[name] ??= variables[name];
  },
  memoryUsage: Object.assign(memoryUsage, { rss }),
  release: { name: "node" },
  resourceUsage: system.usage,
  /** @param {boolean} isWanted */
  setSourceMapsEnabled: (isWanted) => require("internal:source_maps").enable(isWanted),
  signalName,
  signalNumber,
  watchSignal,
};
