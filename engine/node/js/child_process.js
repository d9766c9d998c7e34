// `node:child_process`.
"use strict";
/** @type {Record<string, any> & { defineClass: DefineClass }} */
const { aborted, checkType, coded, defineClass, missing, onAbort, systemError } = require("internal:errors");
const EventEmitter = require("internal:events");
const fs = require("internal:fs");
const loop = require("internal:native/loop");
const system = require("internal:native/system");

const MAX_BUFFER = 1024 * 1024;
const extras = () => require("internal:process/extras");

/**
 * Fills in `(file, args, options, callback)`, of which the last three may each be left out.
 * @param {any} file @param {...any} rest
 */
function normalize(file, ...rest) {
  checkType(file, "string", "file");
  const args = (rest.find(Array.isArray) ?? []).map(String);
  const options = rest.find((value) => value && typeof value === "object" && !Array.isArray(value)) ?? {};
  const [command, callback] = [[file, ...args].join(" "), rest.find((value) => typeof value === "function")];
  const program = options.shell ? (options.shell === true ? "/bin/sh" : options.shell) : file;
  return { file: program, args: options.shell ? ["-c", command] : args, options, command, callback };
}

/** @param {any} command @param {...any} rest */
function withShell(command, ...rest) {
  const { options, callback } = normalize(command, ...rest);
  return normalize(command, { ...options, shell: options.shell || true }, callback);
}

/**
 * Gives the child's number and pipes, or an error.
 * @param {any} parts @param {string} call @returns {any}
 */
function start({ file, args, options }, call) {
  if (options.uid !== undefined || options.gid !== undefined)
    throw missing("the options uid and gid of child processes");
  const given = Array.isArray(options.stdio) ? options.stdio : new Array(3).fill(options.stdio);
  const stdio = Array.from({ length: Math.max(given.length, 3) }, (_, index) => {
    const wanted = given[index] ?? (index < 3 ? "pipe" : "ignore");
    if (wanted === "ipc") throw missing("IPC channels to child processes");
    return wanted === "inherit" ? index : typeof wanted === "string" ? wanted !== "ignore" : (wanted.fd ?? wanted);
  });
  if (options.input !== undefined) stdio[0] = true;
  const variables = options.env ?? process.env;
  const environment = [];
  for (const name in variables) if (variables[name] !== undefined) environment.push(`${name}=${variables[name]}`);
  const directory = options.cwd?.href ? require("internal:url").fileURLToPath(options.cwd) : options.cwd;
  const started = system.spawn(file, [options.argv0 ?? file, ...args], environment, directory, stdio, options.detached);
  if (typeof started === "number")
    return { error: Object.assign(systemError(started, `${call} ${file}`), { path: file, spawnargs: args }), stdio };
  return { pid: started[0], pipes: started.slice(1), watcher: system.watchProcess(started[0]), stdio };
}

/** @this {any} */
function ChildProcess() {
  EventEmitter.call(this);
  Object.assign(this, { connected: false, exitCode: null, signalCode: null, killed: false, _watch: 0 });
}

defineClass(ChildProcess, EventEmitter, {
  kill(signal = "SIGTERM") {
    const isSent = this._watch !== 0 && system.kill(this.pid, extras().signalNumber(signal)) === 0;
    this.killed ||= isSent;
    return isSent;
  },
  ref() {
    loop.keepAlive(this._watch, true);
  },
  unref() {
    loop.keepAlive(this._watch, false);
  },
});

/** @param {any} request */
function launch(request) {
  const { options } = request;
  const { error, pid, pipes, watcher, stdio: wanted } = start(request, "spawn");
  /** @param {number} index */
  const open = (index) => {
    if (error) return new (require("internal:stream").PassThrough)({ writable: index === 0 });
    return new (require("internal:fs/streams").Pipe)(pipes[index], {
      readable: index > 0,
      writable: index === 0 || index > 2,
    });
  };
  const stdio = wanted.map(/** @type {Callback} */ (each, index) => (each === true ? open(index) : null));
  const child = Object.assign(Reflect.construct(ChildProcess, []), {
    pid,
    stdio,
    stdin: stdio[0],
    stdout: stdio[1],
    stderr: stdio[2],
    spawnfile: request.file,
    spawnargs: [request.file, ...request.args],
  });
  const outputs = stdio.slice(1).filter(Boolean);
  let waiting = outputs.length + 1;
  const close = () => --waiting === 0 && child.emit("close", child.exitCode, child.signalCode);
  for (const output of outputs) output.once("close", close);
  /** @param {any} code @param {any} signal */
  const end = (code, signal) => {
    Object.assign(child, { exitCode: code, signalCode: signal, _watch: 0 });
    child.stdin?.destroy();
    if (error) child.emit("error", error);
    else child.emit("exit", code, signal);
    // Output that nobody reads is dropped, so that the pipes close.
    process.nextTick(() =>
      outputs.forEach(
        (/** @type {any} */ output) => (error && output.push(null), output.readableFlowing === null && output.resume()),
      ),
    );
    close();
  };
  if (error) return (process.nextTick(end, error.errno, null), child);
  process.nextTick(() => child.emit("spawn"));
  const timer =
    options.timeout > 0
      ? require("internal:timers").setTimeout(() => child.kill(options.killSignal), options.timeout)
      : undefined;
  const stopAborting = onAbort(options.signal, () =>
    process.nextTick(() => child.kill(options.killSignal) && child.emit("error", aborted(options.signal))),
  );
  child._watch = loop.whenReadable(() => {
    const [code, signal] = system.reap(pid);
    fs.closeSync(watcher);
    timer?.close();
    stopAborting();
    end(code, signal && extras().signalName(signal));
  }, watcher);
  return child;
}

/** @param {any[]} chunks @param {any} [encoding] */
function joined(chunks, encoding) {
  const { Buffer } = require("internal:buffer");
  const whole = Buffer.concat(chunks.map((chunk) => Buffer.from(chunk)));
  return Buffer.isEncoding(encoding) ? whole.toString(encoding) : whole;
}

/** @param {any} request */
function collect(request) {
  const { encoding = "utf8", maxBuffer = MAX_BUFFER, killSignal } = request.options;
  const child = launch({ ...request, options: { ...request.options, stdio: undefined } });
  /** @type {Error | null} */
  let failure = null;
  const outputs = ["stdout", "stderr"].map((name) => {
    /** @type {unknown[]} */
    const chunks = [];
    let room = maxBuffer;
    child[name].on("data", (/** @type {any} */ chunk) => {
      chunks.push(chunk.slice(0, Math.max(room, 0)));
      if ((room -= chunk.length) >= 0) return;
      failure ??= coded(RangeError, "ERR_CHILD_PROCESS_STDIO_MAXBUFFER", `${name} maxBuffer length exceeded`);
      child[name].destroy();
      child.kill(killSignal);
    });
    if (require("internal:buffer").Buffer.isEncoding(encoding)) child[name].setEncoding(encoding);
    return chunks;
  });
  child.on("error", (/** @type {any} */ error) => (failure ??= error));
  return child.on(
    "close",
    /** @type {Callback} */ (code, signal) => {
      const [stdout, stderr] = outputs.map((chunks) =>
        child.stdout.readableEncoding ? chunks.join("") : joined(chunks, null),
      );
      if (code !== 0)
        failure ??= Object.assign(new Error(`Command failed: ${request.command}\n${stderr}`), {
          code,
          killed: child.killed,
          signal,
        });
      request.callback?.(failure && Object.assign(failure, { cmd: request.command }), stdout, stderr);
    },
  );
}

/**
 * Feeds a child and reads it until it ends. It gives the chunks of each pipe, and why it killed the child if it did.
 * @param {any} parts @param {any} [options]
 */
function communicate({ pid, pipes, watcher }, options) {
  const { Buffer } = require("internal:buffer");
  const { errno } = require("internal:os").constants;
  const chunks = pipes.map(/** @type {Callback} */ (pipe, index) => (pipe === null || index === 0 ? null : []));
  const deadline = options.timeout > 0 ? process.uptime() * 1000 + options.timeout : Infinity;
  const scratch = Buffer.alloc(65536);
  let input = ArrayBuffer.isView(options.input)
    ? Buffer.from(options.input.buffer, options.input.byteOffset, options.input.byteLength)
    : Buffer.from(options.input ?? "");
  let [room, problem, status] = [options.maxBuffer ?? MAX_BUFFER, 0, /** @type {any} */ (undefined)];
  /** @param {number} index */
  const close = (index) => pipes[index] !== null && (fs.closeSync(pipes[index]), (pipes[index] = null));
  /** @param {number} index */
  const move = (index) => {
    const count = index === 0 ? fs.writeSync(pipes[0], input) : fs.readSync(pipes[index], scratch);
    if (index === 0) input = input.subarray(count);
    else (chunks[index].push(Buffer.from(scratch.subarray(0, count))), (room -= count));
    if (index === 0 ? input.length === 0 : count === 0) close(index);
  };
  while (!status || pipes.some((/** @type {any} */ pipe) => pipe !== null)) {
    const remaining = deadline - process.uptime() * 1000;
    system.poll(
      [...pipes.slice(1), status ? null : watcher],
      [pipes[0]],
      problem || remaining === Infinity ? -1 : Math.max(Math.ceil(remaining), 0),
    );
    for (const index of pipes.keys()) {
      try {
        if (pipes[index] !== null) move(index);
      } catch (/** @type {any} */ error) {
        if (error.code !== "EAGAIN") close(index);
      }
    }
    status ??= system.reap(pid);
    if (!problem && (room < 0 || remaining <= 0)) {
      problem = room < 0 ? -errno.ENOBUFS : -errno.ETIMEDOUT;
      if (!status) system.kill(pid, extras().signalNumber(options.killSignal ?? "SIGTERM"));
      pipes.forEach(/** @type {Callback} */ (_, index) => close(index));
    }
  }
  fs.closeSync(watcher);
  return { chunks, problem, status };
}

/** @param {any} request */
function runSync(request) {
  const child = start(request, "spawnSync");
  if (child.error)
    return {
      error: child.error,
      status: null,
      signal: null,
      output: null,
      pid: 0,
      stdout: undefined,
      stderr: undefined,
    };
  const { chunks, problem, status } = communicate(child, request.options);
  const output = chunks.map((/** @type {any} */ parts) => parts && joined(parts, request.options.encoding));
  const error = problem ? systemError(problem, `spawnSync ${request.file}`) : undefined;
  return {
    ...(error && { error }),
    status: status[0],
    signal: status[1] && extras().signalName(status[1]),
    output,
    pid: child.pid,
    stdout: output[1],
    stderr: output[2],
  };
}

/** @param {any} request */
function outputOf(request) {
  const result = runSync(request);
  if (!request.options.stdio && result.stderr) process.stderr.write(result.stderr);
  if (!result.error && result.status === 0) return result.stdout;
  throw Object.assign(
    result.error ?? new Error(`Command failed: ${request.command}${result.stderr?.length ? `\n${result.stderr}` : ""}`),
    result,
  );
}

/** @param {any} run */
function withPromise(run) {
  /** @param {...any} values */
  const value = (...values) => {
    const { promise, resolve, reject } = Promise.withResolvers();
    const child = run(
      ...values,
      /** @type {Callback} */ (error, stdout, stderr) =>
        error ? reject(Object.assign(error, { stdout, stderr })) : resolve({ stdout, stderr }),
    );
    return Object.assign(promise, { child });
  };
  return Object.defineProperty(run, Symbol.for("nodejs.util.promisify.custom"), { value });
}

module.exports = {
  ChildProcess,
  /** @param {any} file @param {...any} rest */
  spawn: (file, ...rest) => launch(normalize(file, ...rest)),
  exec: withPromise(/** @type {Callback} */ (command, ...rest) => collect(withShell(command, ...rest))),
  execFile: withPromise(/** @type {Callback} */ (file, ...rest) => collect(normalize(file, ...rest))),
  /** @param {any} file @param {...any} rest */
  spawnSync: (file, ...rest) => runSync(normalize(file, ...rest)),
  /** @param {any} command @param {...any} rest */
  execSync: (command, ...rest) => outputOf(withShell(command, ...rest)),
  /** @param {any} file @param {...any} rest */
  execFileSync: (file, ...rest) => outputOf(normalize(file, ...rest)),
  fork() {
    throw missing("child_process.fork, which needs an IPC channel");
  },
};
