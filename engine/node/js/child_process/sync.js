// Running a child to its end, while the event loop waits.
"use strict";
const { Buffer } = require("internal:buffer");
const { MAX_BUFFER, start } = require("internal:child_process/start");
const { coded, systemError, wrongType } = require("internal:errors");
const fs = require("internal:fs");
const system = require("internal:native/children");
const { nameOf, send } = require("internal:process/signals");

/** @typedef {import("./start.js").Request} Request */

/** @param {Request["options"]} options */
function inputOf({ input, encoding }) {
  if (ArrayBuffer.isView(input)) return Buffer.from(input.buffer, input.byteOffset, input.byteLength);
  if (typeof (input ?? "") === "string")
    return Buffer.from(input ?? "", encoding === "buffer" ? undefined : (encoding ?? undefined));
  throw wrongType("options.stdio[0]", "of type string or an instance of Buffer, TypedArray, or DataView", input);
}

/**
 * Feeds a child and reads it until it ends. It gives the chunks of each pipe, and why it killed the child if it did.
 * @param {{ pid: number, pipes: (number | null)[], watcher: number }} child @param {Bytes} input @param {Request["options"]} options
 */
function communicate({ pid, pipes, watcher }, input, options) {
  const { errno } = require("internal:os").constants;
  /** @type {(Bytes[] | null)[]} */
  const chunks = pipes.map((pipe, index) => (pipe === null || index === 0 ? null : []));
  const deadline = options.timeout ? process.uptime() * 1000 + options.timeout : Infinity;
  const scratch = Buffer.alloc(65536);
  let [room, problem] = [options.maxBuffer ?? MAX_BUFFER, 0];
  /** @type {ReturnType<typeof system.reap>} */
  let status;
  /** @param {number} index */
  const close = (index) => pipes[index] !== null && (fs.closeSync(pipes[index]), (pipes[index] = null));
  /** @param {number} pipe @param {number} index */
  const move = (pipe, index) => {
    const count = index === 0 ? fs.writeSync(pipe, input) : fs.readSync(pipe, scratch);
    if (index === 0) input = input.subarray(count);
    else (chunks[index]?.push(Buffer.from(scratch.subarray(0, count))), (room -= count));
    if (index === 0 ? input.length === 0 : count === 0) close(index);
  };
  while (!status || pipes.some((pipe) => pipe !== null)) {
    const remaining = deadline - process.uptime() * 1000;
    const patience = problem || remaining === Infinity ? -1 : Math.max(Math.ceil(remaining), 0);
    system.poll([...pipes.slice(1), status ? null : watcher], [pipes[0]], patience);
    pipes.forEach((pipe, index) => {
      try {
        if (pipe !== null) move(pipe, index);
      } catch (error) {
        if (/** @type {Failure} */ (error).code !== "EAGAIN") close(index);
      }
    });
    status ??= system.reap(pid);
    if (!problem && (room < 0 || remaining <= 0)) {
      problem = room < 0 ? -errno.ENOBUFS : -errno.ETIMEDOUT;
      if (!status) send(pid, options.killSignal ?? "SIGTERM");
      pipes.forEach((_, index) => close(index));
    }
  }
  fs.closeSync(watcher);
  return { chunks, problem, status };
}

/** @param {Request} request */
function run(request) {
  const { file, args, options } = request;
  if (Array.isArray(options.stdio) && options.stdio.includes("ipc"))
    throw coded(Error, "ERR_IPC_SYNC_FORK", "IPC cannot be used with synchronous forks");
  const input = inputOf(options);
  const { child, error } = start(request, "spawnSync");
  if (!child) return { error, status: null, signal: null, output: null, pid: 0, stdout: undefined, stderr: undefined };
  const { chunks, problem, status } = communicate(child, input, options);
  const encoding = options.encoding === "buffer" ? null : options.encoding;
  const output = chunks.map(
    (parts) => parts && (encoding ? Buffer.concat(parts).toString(encoding) : Buffer.concat(parts)),
  );
  const failure = problem
    ? { error: Object.assign(systemError(problem, `spawnSync ${file}`), { path: file, spawnargs: args }) }
    : {};
  return {
    ...failure,
    status: status[0],
    signal: nameOf(status[1]),
    output,
    pid: child.pid,
    stdout: output[1],
    stderr: output[2],
  };
}

/** @param {Request} request */
function outputOf(request) {
  const result = run(request);
  if (!request.options.stdio && result.stderr) process.stderr.write(result.stderr);
  if (!result.error && result.status === 0) return result.stdout;
  const message = `Command failed: ${request.command}${result.stderr?.length ? `\n${result.stderr}` : ""}`;
  throw Object.assign(result.error ?? new Error(message), result);
}

module.exports = { outputOf, run };
