// The arguments of the functions of `child_process`, and starting a child from them.
"use strict";
const { checkInteger, checkType, coded, systemError, wrongType, wrongValue } = require("internal:errors");
const system = require("internal:native/children");

/**
 * @typedef {Omit<import("node:child_process").SpawnSyncOptions & import("node:child_process").ForkOptions, "stdio"> &
 *   { stdio?: string | (string | number | { fd?: unknown } | null | undefined)[] }} Options
 * @typedef {{ file: string, args: string[], options: Options, command: string, callback?: Function }} Request
 */

const MAX_BUFFER = 1024 * 1024;

/** @param {string} text @param {string} name */
function checkText(text, name) {
  if (text.includes("\0")) throw wrongValue(name, "must be a string without null bytes", text);
  return text;
}

/**
 * Fills in `(file, args, options, callback)`, of which the last three may each be left out.
 * @param {string} file @param {unknown[]} rest @returns {Request}
 */
function normalize(file, rest) {
  checkType(file, "string", "file");
  if (checkText(file, "file") === "") throw wrongValue("file", "cannot be empty", file);
  if (rest[0] && Object(rest[0]) !== rest[0]) throw wrongType("args", "of type object", rest[0]);
  const args = (rest.find(Array.isArray) ?? []).map((word, index) => checkText(String(word), `args[${index}]`));
  /** @type {Options} */
  const options = rest.find((value) => value && typeof value === "object" && !Array.isArray(value)) ?? {};
  for (const name of /** @type {const} */ (["uid", "gid", "timeout"]))
    if (options[name] !== undefined && options[name] !== null) checkInteger(options[name], name, 0, 2 ** 31 - 1);
  if (![undefined, "json", "advanced"].includes(options.serialization))
    throw wrongValue("options.serialization", "must be one of: undefined, 'json', 'advanced'", options.serialization);
  const [command, callback] = [[file, ...args].join(" "), rest.find((value) => typeof value === "function")];
  const program = options.shell ? (options.shell === true ? "/bin/sh" : options.shell) : file;
  return { file: program, args: options.shell ? ["-c", command] : args, options, command, callback };
}

/** @param {string} command @param {unknown[]} rest */
function withShell(command, rest) {
  checkType(command, "string", "command");
  const { options, callback } = normalize(command, rest);
  return normalize(command, [{ ...options, shell: options.shell || true }, callback]);
}

/** For each descriptor of the child: one to share, true for a pipe, or false for nothing. @param {Options} options */
function connections(options) {
  const given = Array.isArray(options.stdio) ? options.stdio : new Array(3).fill(options.stdio);
  const stdio = Array.from({ length: Math.max(given.length, 3) }, (_, index) => {
    const wanted = given[index] ?? (index < 3 ? "pipe" : "ignore");
    if (["pipe", "overlapped", "ipc", "ignore"].includes(wanted)) return wanted !== "ignore";
    const descriptor = wanted === "inherit" ? index : (wanted.fd ?? wanted);
    if (typeof descriptor !== "number") throw wrongValue("stdio", "is invalid", wanted);
    if (index === 0) wanted._handOver?.();
    return descriptor;
  });
  if (options.input !== undefined && options.input !== null) stdio[0] = true;
  const channel = given.indexOf("ipc");
  if (channel !== given.lastIndexOf("ipc"))
    throw coded(Error, "ERR_IPC_ONE_PIPE", "Child process can have only one IPC pipe");
  return { stdio, channel };
}

/** Gives the child's number and pipes, or an error. @param {Request} request @param {string} call */
function start({ file, args, options }, call) {
  const { stdio, channel } = connections(options);
  const variables = options.env ?? process.env;
  const environment = [];
  for (const name in variables) {
    const entry = `${name}=${variables[name]}`;
    if (variables[name] !== undefined && name !== "NODE_CHANNEL_FD")
      environment.push(checkText(entry, `options.env['${name}']`));
  }
  if (channel >= 0)
    environment.push(
      `NODE_CHANNEL_FD=${channel}`,
      `NODE_CHANNEL_SERIALIZATION_MODE=${options.serialization ?? "json"}`,
    );
  const directory =
    typeof options.cwd === "object" && options.cwd ? require("internal:url").fileURLToPath(options.cwd) : options.cwd;
  const words = [options.argv0 ?? file, ...args];
  const started = system.spawn(file, words, environment, directory, stdio, options.detached, options.uid, options.gid);
  if (typeof started === "number")
    return {
      error: Object.assign(systemError(started, `${call} ${file}`), { path: file, spawnargs: args }),
      stdio,
      channel,
    };
  const [pid, ...pipes] = started;
  return { child: { pid, pipes, watcher: system.watchProcess(pid) }, stdio, channel };
}

module.exports = { MAX_BUFFER, normalize, start, withShell };
