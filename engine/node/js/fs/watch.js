// `fs.watch`, on inotify, and `fs.watchFile`, which polls.
"use strict";
const { checkType, onAbort } = require("internal:errors");
const EventEmitter = require("internal:events");
const fs = require("internal:fs");
const { toPath } = require("internal:fs/copy");
const loop = require("internal:native/loop");
const native = require("internal:native/watch");
const path = require("internal:path");

/**
 * @typedef {import("node:fs").PathLike} Path
 * @typedef {WithSignal & { persistent?: boolean, recursive?: boolean, encoding?: BufferEncoding | "buffer" }} Options
 * @typedef {import("node:fs").Stats | import("node:fs").BigIntStats} Stats
 */

/** A user may have only a few inotify descriptors, so all watchers share one. @type {number | undefined} */
let descriptor;
let handle = 0;
/** By inotify's number: each watcher, and where the watched folder is in its tree. @type {Map<number, Map<FSWatcher, string>>} */
const watches = new Map();
/** Those that keep the loop alive. @type {Set<FSWatcher>} */
const referenced = new Set();

/** @param {number} source */
function awaitEvents(source) {
  handle = loop.whenReadable(() => {
    awaitEvents(source);
    for (const [number, isChange, name] of native.read(source))
      for (const [watcher, folder] of watches.get(number) ?? []) watcher._report(folder, isChange, name);
  }, source);
  loop.keepAlive(handle, referenced.size > 0);
}

class FSWatcher extends EventEmitter {
  #root;
  #options;
  /** Empty once it is closed. @type {Set<number>} */
  #numbers = new Set();
  /** @param {string} root @param {Options} options */
  constructor(root, options) {
    super();
    this.#root = root;
    this.#options = options;
    this.#add("");
    if (options.persistent !== false) this.ref();
    this.once(
      "close",
      onAbort(options.signal, () => process.nextTick(() => this.close())),
    );
  }
  /** Gives the files that are in the folder already. @param {string} folder @returns {string[]} */
  #add(folder) {
    if (descriptor === undefined) awaitEvents((descriptor = native.open()));
    const whole = folder ? path.join(this.#root, folder) : this.#root;
    const number = native.add(descriptor, whole);
    watches.set(number, (watches.get(number) ?? new Map()).set(this, folder));
    this.#numbers.add(number);
    if (!this.#options.recursive || !fs.statSync(whole).isDirectory()) return [];
    return fs.readdirSync(whole, { withFileTypes: true }).flatMap((entry) => {
      const inner = path.join(folder, entry.name);
      return [inner, ...(entry.isDirectory() ? this.#addIfThere(inner) : [])];
    });
  }
  /** @param {string} folder */
  #addIfThere(folder) {
    try {
      return fs.lstatSync(path.join(this.#root, folder)).isDirectory() ? this.#add(folder) : [];
    } catch (error) {
      if (!["ENOENT", "ENOTDIR"].includes(`${/** @type {Failure} */ (error).code}`))
        process.nextTick(() => this.emit("error", error));
      return [];
    }
  }
  /** With no name, the event is about the watched file itself. @param {string} folder @param {boolean} isChange @param {Bytes | null} name */
  _report(folder, isChange, name) {
    if (folder && !name) return;
    const { encoding = "utf8", recursive } = this.#options;
    const bytes = name && !folder ? name : Buffer.from(name ? `${folder}/${name}` : path.basename(this.#root));
    const inside = recursive && name && !isChange ? this.#addIfThere(`${bytes}`) : [];
    for (const file of [bytes, ...inside.map((inner) => Buffer.from(inner))])
      if (this.#numbers.size > 0)
        this.emit("change", isChange ? "change" : "rename", encoding === "buffer" ? file : file.toString(encoding));
  }
  close() {
    if (this.#numbers.size === 0) return;
    for (const number of this.#numbers) {
      watches.get(number)?.delete(this);
      if (watches.get(number)?.size === 0 && watches.delete(number)) native.remove(Number(descriptor), number);
    }
    this.#numbers.clear();
    this.unref();
    process.nextTick(() => this.emit("close"));
  }
  ref() {
    if (this.#numbers.size > 0) loop.keepAlive(handle, referenced.add(this).size > 0);
    return this;
  }
  unref() {
    referenced.delete(this);
    loop.keepAlive(handle, referenced.size > 0);
    return this;
  }
}

/** @param {Path} file @param {(Options | BufferEncoding | Function | undefined)[]} rest */
function watch(file, ...rest) {
  const listener = rest.find((value) => typeof value === "function");
  const options = typeof rest[0] === "string" ? { encoding: rest[0] } : typeof rest[0] === "object" ? rest[0] : null;
  const watcher = new FSWatcher(toPath(file), options ?? {});
  return listener ? watcher.on("change", listener) : watcher;
}

/** `fs.promises.watch` @param {Path} file @param {Options} [options] */
async function* changes(file, options) {
  const watcher = watch(file, { ...options, signal: undefined });
  try {
    for await (const [eventType, filename] of EventEmitter.on(watcher, "change", { signal: options?.signal }))
      yield { __proto__: null, eventType, filename };
  } finally {
    watcher.close();
  }
}

/** @type {Map<string, StatWatcher>} */
const polled = new Map();
const COMPARED = /** @type {const} */ (["ctimeMs", "mtimeMs", "size", "mode", "uid", "gid", "ino", "dev"]);

/** A file that is not there has zeroes. @param {string} file @param {boolean} bigint @returns {Stats} */
function look(file, bigint) {
  try {
    return fs.statSync(file, { bigint });
  } catch {
    const stats = fs.statSync("/", { bigint });
    for (const name in stats) if (Object.hasOwn(stats, name)) Reflect.set(stats, name, bigint ? 0n : 0);
    return stats;
  }
}

class StatWatcher extends EventEmitter {
  #timer;
  /** @param {string} file @param {import("node:fs").WatchFileOptions} options */
  constructor(file, { interval = 5007, persistent = true, bigint = false }) {
    super();
    let last = look(file, bigint);
    if (!last.ino) loop.complete(() => this.emit("change", last, last));
    this.#timer = require("internal:timers").setInterval(() => {
      const before = last;
      last = look(file, bigint);
      if (COMPARED.some((name) => last[name] !== before[name])) this.emit("change", last, before);
    }, interval);
    if (!persistent) this.unref();
  }
  stop() {
    this.#timer.close();
    process.nextTick(() => this.emit("stop"));
  }
  ref() {
    return (this.#timer.ref(), this);
  }
  unref() {
    return (this.#timer.unref(), this);
  }
}

/** @param {Path} file @param {[Function] | [import("node:fs").WatchFileOptions, Function]} rest */
function watchFile(file, ...rest) {
  const [whole, [options, listener]] = [path.resolve(toPath(file)), rest.length === 1 ? [{}, rest[0]] : rest];
  checkType(listener, "function", "listener");
  const watcher = polled.get(whole) ?? new StatWatcher(whole, options ?? {});
  polled.set(whole, watcher);
  return watcher.on("change", listener);
}

/** @param {Path} file @param {Function} [listener] */
function unwatchFile(file, listener) {
  const whole = path.resolve(toPath(file));
  const watcher = polled.get(whole);
  if (listener) watcher?.removeListener("change", listener);
  else watcher?.removeAllListeners("change");
  if (watcher?.listenerCount("change") === 0 && polled.delete(whole)) watcher.stop();
}

module.exports = { changes, unwatchFile, watch, watchFile };
