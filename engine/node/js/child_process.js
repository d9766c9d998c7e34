// `node:child_process`.
"use strict";
const { MAX_BUFFER, normalize, start, withShell } = require("internal:child_process/start");
const { aborted, callable, coded, onAbort, promisifiedAs } = require("internal:errors");
const EventEmitter = require("internal:events");
const loop = require("internal:native/loop");
const system = require("internal:native/children");

/**
 * @typedef {import("./child_process/start.js").Request} Request
 * @typedef {InstanceType<typeof import("./stream/duplex.js").Duplex>} Stream
 */

const signals = () => require("internal:process/signals");
const sync = () => require("internal:child_process/sync");

class Child extends EventEmitter {
  /** @type {number | undefined} */
  pid;
  /** @type {number | null} */
  exitCode = null;
  /** @type {string | null} */
  signalCode = null;
  killed = false;
  connected = false;
  /** @type {(Stream | null)[]} */
  stdio = [];
  /** Its handle in the event loop, or zero once it has ended. */
  _watch = 0;

  /** @param {string | number} [signal] */
  kill(signal = "SIGTERM") {
    const number = signals().numberOf(signal);
    const isSent = this._watch !== 0 && this.pid !== undefined && signals().send(this.pid, number) === 0;
    this.killed ||= isSent && number !== 0;
    return isSent;
  }
  ref() {
    loop.keepAlive(this._watch, true);
  }
  unref() {
    loop.keepAlive(this._watch, false);
  }
  [Symbol.dispose]() {
    if (!this.killed) this.kill();
  }
}

const ChildProcess = callable(Child, function ChildProcess() {
  EventEmitter.call(this);
  Object.assign(this, { connected: false, exitCode: null, signalCode: null, killed: false, _watch: 0 });
});

/** @param {Request} request */
function launch(request) {
  const { file, args, options } = request;
  const { error, child: started, stdio: wanted, channel } = start(request, "spawn");
  const stdio = wanted.map((each, index) => {
    const [pipe, sides] = [started?.pipes[index], { readable: index > 0, writable: index === 0 || index > 2 }];
    if (each !== true || index === channel) return null;
    return typeof pipe === "number"
      ? new (require("internal:pipe"))(pipe, sides)
      : new (require("internal:stream/duplex").PassThrough)(sides);
  });
  const [stdin, stdout, stderr] = stdio;
  const child = Object.assign(new ChildProcess(), { spawnfile: file, spawnargs: [options.argv0 ?? file, ...args] });
  Object.assign(child, { pid: started?.pid, stdin, stdout, stderr, stdio });
  const outputs = stdio.slice(1).filter((output) => output !== null);
  const toChild = started?.pipes[channel];
  if (typeof toChild === "number")
    outputs.push(
      Object.assign(child, require("internal:child_process/channel").connect(child, toChild, options.serialization))
        .channel,
    );
  let waiting = outputs.length + 1;
  const close = () => --waiting === 0 && child.emit("close", child.exitCode, child.signalCode);
  for (const output of outputs) output.once("close", close);
  /** @param {number | null} code @param {string | null} signal */
  const end = (code, signal) => {
    Object.assign(child, { exitCode: code, signalCode: signal, _watch: 0 });
    stdin?.destroy();
    if (error) child.emit("error", error);
    else child.emit("exit", code, signal);
    // Output that nobody reads is dropped, so that the pipes close.
    process.nextTick(() =>
      outputs.forEach((output) => (error && output.push(null), output.readableFlowing === null && output.resume())),
    );
    close();
  };
  if (!started) return (process.nextTick(end, error.errno, null), child);
  process.nextTick(() => child.emit("spawn"));
  const timer = options.timeout
    ? require("internal:timers").setTimeout(() => child.kill(options.killSignal), options.timeout)
    : undefined;
  const abort = () => child.kill(options.killSignal) && child.emit("error", aborted(options.signal));
  const stopAborting = onAbort(options.signal, () => process.nextTick(abort));
  child._watch = loop.whenReadable(() => {
    const [code, signal] = system.reap(started.pid) ?? [null, null];
    require("internal:fs").closeSync(started.watcher);
    timer?.close();
    stopAborting();
    end(code, signal ? signals().nameOf(signal) : null);
  }, started.watcher);
  return child;
}

/** @param {Request} request */
function collect(request) {
  const { Buffer } = require("internal:buffer");
  const { encoding = "utf8", maxBuffer = MAX_BUFFER, killSignal } = request.options;
  const child = launch({ ...request, options: { ...request.options, stdio: undefined } });
  /** @type {Error | null} */
  let failure = null;
  const outputs = ["stdout", "stderr"].map((name, index) => {
    const stream = /** @type {Stream} */ (child.stdio[index + 1]);
    /** @type {(string | Bytes)[]} */
    const chunks = [];
    let room = maxBuffer;
    if (encoding && Buffer.isEncoding(encoding)) stream.setEncoding(encoding);
    stream.on("data", (/** @type {string | Bytes} */ chunk) => {
      chunks.push(chunk.slice(0, Math.max(room, 0)));
      if ((room -= Buffer.byteLength(chunk)) >= 0) return;
      failure ??= coded(RangeError, "ERR_CHILD_PROCESS_STDIO_MAXBUFFER", `${name} maxBuffer length exceeded`);
      stream.destroy();
      child.kill(killSignal);
    });
    return () => (stream.readableEncoding ? chunks.join("") : Buffer.concat(/** @type {Bytes[]} */ (chunks)));
  });
  child.on("error", (/** @type {Error} */ error) => (failure ??= error));
  return child.on("close", () => {
    const [[stdout, stderr], { exitCode: code, signalCode: signal, killed }] = [outputs.map((whole) => whole()), child];
    if (code !== 0)
      failure ??= Object.assign(new Error(`Command failed: ${request.command}\n${stderr}`), { code, killed, signal });
    request.callback?.(failure && Object.assign(failure, { cmd: request.command }), stdout, stderr);
  });
}

/** @param {(file: string, ...rest: unknown[]) => Child} run */
const withPromise = (run) =>
  promisifiedAs(run, (/** @type {string} */ file, /** @type {unknown[]} */ ...rest) => {
    const { promise, resolve, reject } = Promise.withResolvers();
    /** @param {Error | null} error @param {unknown} stdout @param {unknown} stderr */
    const settle = (error, stdout, stderr) =>
      error ? reject(Object.assign(error, { stdout, stderr })) : resolve({ stdout, stderr });
    return Object.assign(promise, { child: run(file, ...rest, settle) });
  });

/** @param {string | URL} script @param {unknown[]} rest */
function fork(script, ...rest) {
  const file = typeof script === "object" ? require("internal:url").fileURLToPath(script) : script;
  const { args, options } = normalize(
    file,
    rest.map((value) => (Array.isArray(value) ? value : value && { ...value, shell: false })),
  );
  const given = options.stdio ?? (options.silent ? "pipe" : "inherit");
  const stdio = Array.isArray(given) ? given : [given, given, given, "ipc"];
  if (!stdio.includes("ipc")) {
    const message = "Forked processes must have an IPC channel, missing value 'ipc' in options.stdio";
    throw coded(Error, "ERR_CHILD_PROCESS_IPC_REQUIRED", message);
  }
  // A script with the name of a subcommand is still a script.
  const words = [...(options.execArgv ?? process.execArgv), file.includes("/") ? file : `./${file}`, ...args];
  const command = options.execPath ?? process.execPath;
  // The script may be in the image alone, and an executable must not run its own entry again.
  const image = command === process.execPath ? system.imageForFork() : undefined;
  const env = image ? { ...(options.env ?? process.env), THERMOS_FORKED_FROM: image } : options.env;
  return launch(normalize(command, [words, { ...options, env, stdio }]));
}

module.exports = {
  ChildProcess,
  exec: withPromise((command, ...rest) => collect(withShell(command, rest))),
  execFile: withPromise((file, ...rest) => collect(normalize(file, rest))),
  /** @param {string} file @param {unknown[]} rest */
  execFileSync: (file, ...rest) => sync().outputOf(normalize(file, rest)),
  /** @param {string} command @param {unknown[]} rest */
  execSync: (command, ...rest) => sync().outputOf(withShell(command, rest)),
  fork,
  /** @param {string} file @param {unknown[]} rest */
  spawn: (file, ...rest) => launch(normalize(file, rest)),
  /** @param {string} file @param {unknown[]} rest */
  spawnSync: (file, ...rest) => sync().run(normalize(file, rest)),
};
