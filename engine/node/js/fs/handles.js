// The parts of `fs` that keep a file or a directory open, or whose callbacks get two values.
"use strict";
const { aborted, checkType, coded, promisifiedAs } = require("internal:errors");
const fs = require("internal:fs");
const { complete } = require("internal:native/loop");
const { promisify } = require("internal:util");

/**
 * @typedef {import("node:fs").PathLike} Path
 * @typedef {Extract<import("node:fs").WriteFileOptions, object>} WriteOptions
 * @typedef {NodeJS.ArrayBufferView} View
 */

// Programs replace the members of `fs`, which must not change what handles do.
const { close, closeSync, open, openSync, readSync, readdirSync, writeFileSync, writeSync } = fs;

/**
 * The callback form of a read or a write. `prepare` fills in its arguments.
 * @param {Function} operation @param {string} countName @param {string} dataName @param {(values: unknown[]) => unknown[]} [prepare]
 */
function transfer(operation, countName, dataName, prepare = (values) => values) {
  /** @param {unknown[]} values */
  const start = (...values) => {
    const callback = /** @type {Function} */ (values.pop());
    checkType(callback, "function", "cb");
    values = prepare(values);
    try {
      complete(callback, null, operation(...values), values[1]);
    } catch (error) {
      if (/** @type {Failure} */ (error).errno === undefined) throw error;
      complete(callback, error, 0, values[1]);
    }
  };
  /** @param {unknown[]} values */
  const promised = (...values) =>
    new Promise((resolve, reject) => {
      /** @param {Error | null} error @param {number} count @param {unknown} data */
      const settle = (error, count, data) =>
        error ? reject(error) : resolve({ __proto__: null, [countName]: count, [dataName]: data });
      start(...values, settle);
    });
  return promisifiedAs(start, promised);
}

/** @param {unknown[]} values */
function withBuffer(values) {
  const [fd, options] = values;
  if (ArrayBuffer.isView(options) || values.length > 2) return values;
  return [fd, Object(options).buffer ?? require("internal:buffer").Buffer.alloc(16384), options];
}

/** @param {(fd: number, view: View, offset: number, length: number, position: number | null) => number} operation */
const vectored =
  (operation) => (/** @type {number} */ fd, /** @type {View[]} */ views, /** @type {unknown} */ position) => {
    let total = 0;
    for (const view of views) {
      const count = operation(
        fd,
        view,
        0,
        view.byteLength,
        typeof position === "number" && position >= 0 ? position + total : null,
      );
      total += count;
      if (count < view.byteLength) break;
    }
    return total;
  };

const [readvSync, writevSync] = [vectored(readSync), vectored(writeSync)];
const transfers = {
  read: transfer(readSync, "bytesRead", "buffer", withBuffer),
  write: transfer(writeSync, "bytesWritten", "buffer"),
  readv: transfer(readvSync, "bytesRead", "buffers"),
  writev: transfer(writevSync, "bytesWritten", "buffers"),
};

/** @param {string} flag @param {Path | FileHandle} file @param {unknown} data @param {WriteOptions} [options] */
async function writeAll(flag, file, data, options) {
  const isWhole =
    typeof data !== "object" ||
    ArrayBuffer.isView(data) ||
    !(data && (Symbol.iterator in data || Symbol.asyncIterator in data));
  if (isWhole) return Reflect.apply(promisify(flag === "w" ? fs.writeFile : fs.appendFile), fs, [file, data, options]);
  const fd = file instanceof FileHandle ? file.fd : openSync(file, options?.flag ?? flag, options?.mode);
  try {
    for await (const chunk of /** @type {AsyncIterable<string>} */ (data)) {
      if (options?.signal?.aborted) throw aborted(options.signal);
      writeFileSync(fd, chunk, options);
    }
  } finally {
    if (!(file instanceof FileHandle)) closeSync(fd);
  }
}

class FileHandle {
  /** @param {number} fd */
  constructor(fd) {
    this.fd = fd;
  }
  async close() {
    const { fd } = this;
    this.fd = -1;
    if (fd >= 0) await promisify(close)(fd);
  }
  [Symbol.asyncDispose]() {
    return this.close();
  }
  /** @param {unknown} data @param {WriteOptions} [options] */
  writeFile(data, options) {
    return writeAll("w", this, data, options);
  }
  /** @param {unknown} data @param {WriteOptions} [options] */
  appendFile(data, options) {
    return writeAll("a", this, data, options);
  }
  /** @param {import("./streams.js").Options} [options] */
  createReadStream(options) {
    return require("internal:fs/streams").createReadStream(undefined, { ...options, fd: this });
  }
  /** @param {import("./streams.js").Options} [options] */
  createWriteStream(options) {
    return require("internal:fs/streams").createWriteStream(undefined, { ...options, fd: this });
  }
  /** @param {import("./streams.js").Options} [options] */
  readLines(options) {
    return require("internal:readline").createInterface({ input: this.createReadStream(options) });
  }
}

const {
  fchmod: chmod,
  fchown: chown,
  fdatasync: datasync,
  readFile,
  fstat: stat,
  fsync: sync,
  ftruncate: truncate,
  futimes: utimes,
} = fs;
for (const [name, operation] of Object.entries({
  chmod,
  chown,
  datasync,
  readFile,
  stat,
  sync,
  truncate,
  utimes,
  ...transfers,
})) {
  /** @this {FileHandle} @param {unknown[]} values */
  const value = async function (...values) {
    if (this.fd < 0) throw Object.assign(new Error("file closed"), { code: "EBADF", syscall: name });
    return Reflect.apply(promisify(operation), fs, [this.fd, ...values]);
  };
  Object.defineProperty(FileHandle.prototype, name, { value, writable: true, configurable: true });
}

/** Gives a promise of the action's result, or passes that to the callback. @param {() => unknown} action @param {Function} [callback] */
function later(action, callback) {
  if (callback) return complete(callback, null, action());
  return new Promise((resolve) => complete(resolve, action()));
}

class Dir {
  /** @type {import("node:fs").Dirent[] | undefined} */
  #entries;
  #path;
  /** @param {Path} path @param {import("node:fs").OpenDirOptions} [options] */
  constructor(path, options) {
    this.#path = path;
    try {
      this.#entries = readdirSync(path, { ...options, withFileTypes: true }).reverse();
    } catch (thrown) {
      const error = /** @type {Failure} */ (thrown);
      if (error.syscall)
        Object.assign(error, { syscall: "opendir", message: error.message.replace("scandir", "opendir") });
      throw error;
    }
  }
  get path() {
    return this.#path;
  }
  #rest() {
    if (!this.#entries) throw coded(Error, "ERR_DIR_CLOSED", "Directory handle was closed");
    return this.#entries;
  }
  readSync() {
    return this.#rest().pop() ?? null;
  }
  /** @param {Function} [callback] */
  read(callback) {
    return later(() => this.readSync(), callback);
  }
  closeSync() {
    this.#rest();
    this.#entries = undefined;
  }
  /** @param {Function} [callback] */
  close(callback) {
    return later(() => this.closeSync(), callback);
  }
  async *entries() {
    try {
      for (let entry; (entry = this.readSync());) yield entry;
    } finally {
      this.#entries = undefined;
    }
  }
  [Symbol.asyncIterator]() {
    return this.entries();
  }
  [Symbol.dispose]() {
    this.#entries = undefined;
  }
  async [Symbol.asyncDispose]() {
    this.#entries = undefined;
  }
}

/** @param {Path} path @param {import("node:fs").OpenDirOptions} [options] */
const opendirSync = (path, options) => new Dir(path, options);

/** @param {Path} path @param {Function} callback */
function exists(path, callback) {
  checkType(callback, "function", "cb");
  complete(callback, fs.existsSync(path));
}

/** @param {string} prefix @param {import("node:fs").EncodingOption} [options] */
function mkdtempDisposableSync(prefix, options) {
  const path = fs.mkdtempSync(prefix, options);
  const whole = require("internal:path").resolve(path);
  const remove = () => fs.rmSync(whole, { recursive: true, force: true });
  return { path, remove, [Symbol.dispose]: remove };
}

const promises = {
  /** @param {Path} file @param {unknown} data @param {WriteOptions} [options] */
  appendFile: (file, data, options) => writeAll("a", file, data, options),
  /** @param {Path} file @param {unknown} data @param {WriteOptions} [options] */
  writeFile: (file, data, options) => writeAll("w", file, data, options),
  /** @param {Path} path @param {string} flags @param {number} [mode] */
  open: async (path, flags, mode) => new FileHandle(await promisify(open)(path, flags, mode)),
  /** @param {Parameters<typeof opendirSync>} values */
  opendir: (...values) => later(() => opendirSync(...values)),
  /** @param {Parameters<typeof import("./copy.js").copy>} values */
  cp: (...values) => require("internal:fs/copy").copy(...values),
  /** @param {Parameters<typeof import("./glob.js").globSync>} values */
  async *glob(...values) {
    yield* require("internal:fs/glob").globSync(...values);
  },
  /** @param {Parameters<typeof mkdtempDisposableSync>} values */
  async mkdtempDisposable(...values) {
    const folder = mkdtempDisposableSync(...values);
    const remove = async () => folder.remove();
    return { path: folder.path, remove, [Symbol.asyncDispose]: remove };
  },
  /** @param {Parameters<typeof import("./watch.js").changes>} values */
  watch: (...values) => require("internal:fs/watch").changes(...values),
};

module.exports = {
  ...transfers,
  Dir,
  exists: promisifiedAs(exists, async (/** @type {Path} */ path) => fs.existsSync(path)),
  mkdtempDisposableSync,
  /** @param {Path} path @param {{ type?: string }} [options] */
  openAsBlob: async (path, options) => new (require("internal:web/blob").Blob)([fs.readFileSync(path)], options),
  opendir: require("internal:util").callbackify(async (/** @type {Parameters<typeof opendirSync>} */ ...values) =>
    opendirSync(...values),
  ),
  opendirSync,
  promises,
  readvSync,
  writevSync,
};
