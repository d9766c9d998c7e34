// The parts of `fs` that keep a file or a directory open, or whose callbacks get two values.
"use strict";
const { checkType, missing } = require("internal:errors");
const fs = require("internal:fs");
const { complete } = require("internal:native/loop");

const PROMISIFIED = Symbol.for("nodejs.util.promisify.custom");

/**
 * The callback form of a read or a write. `prepare` fills in its arguments.
 * @param {Callback} operation
 * @param {string} countName
 * @param {string} dataName
 * @param {any} [prepare]
 * @returns {any}
 */
function transfer(operation, countName, dataName, prepare = (/** @type {any} */ values) => values) {
  /** @param {...any} values */
  const start = (...values) => {
    const callback = values.pop();
    checkType(callback, "function", "cb");
    values = prepare(values);
    try {
      complete(callback, null, operation(...values), values[1]);
    } catch (/** @type {any} */ error) {
      if (error.errno === undefined) throw error;
      complete(callback, error, 0, values[1]);
    }
  };
  /** @param {...any} values */
  const promised = (...values) =>
    new Promise((resolve, reject) => {
      start(
        ...values,
        /** @type {Callback} */ (error, count, data) =>
          error ? reject(error) : resolve({ __proto__: null, [countName]: count, [dataName]: data }),
      );
    });
  return Object.defineProperty(start, PROMISIFIED, { value: promised });
}

/** @param {any} values */
function withBuffer(values) {
  const [fd, options] = values;
  return ArrayBuffer.isView(options)
    ? values
    : [fd, options?.buffer ?? require("internal:buffer").Buffer.alloc(16384), options];
}

/** @param {Callback} operation */
const vectored = (operation) => /** @type {Callback} */ (fd, views, position) => {
  let total = 0;
  for (const view of views) {
    const count = operation(fd, view, 0, view.byteLength, typeof position === "number" ? position + total : null);
    total += count;
    if (count < view.byteLength) break;
  }
  return total;
};

const [readvSync, writevSync] = [vectored(fs.readSync), vectored(fs.writeSync)];
const transfers = {
  read: transfer(fs.readSync, "bytesRead", "buffer", withBuffer),
  write: transfer(fs.writeSync, "bytesWritten", "buffer"),
  readv: transfer(readvSync, "bytesRead", "buffers"),
  writev: transfer(writevSync, "bytesWritten", "buffers"),
};

/** @param {Callback} operation */
const promisify = (operation) => require("internal:util/functions").promisify(operation);

/** @param {string} flag @param {any} file @param {any} data @param {any} [options] */
async function writeAll(flag, file, data, options) {
  if (typeof data !== "object" || ArrayBuffer.isView(data))
    return promisify(fs[flag === "w" ? "writeFile" : "appendFile"])(file, data, options);
  if (!data?.[Symbol.iterator] && !data?.[Symbol.asyncIterator]) fs.writeFileSync(file, data);
  const fd = file.fd ?? fs.openSync(file, options?.flag ?? flag, options?.mode);
  try {
    for await (const chunk of data) fs.writeFileSync(fd, chunk, options);
  } finally {
    if (file.fd === undefined) fs.closeSync(fd);
  }
}

class FileHandle {
  /** @param {any} fd */
  constructor(fd) {
    this.fd = fd;
  }
  async close() {
    const { fd } = this;
    this.fd = -1;
    if (fd >= 0) await promisify(fs.close)(fd);
  }
  [Symbol.asyncDispose]() {
    return this.close();
  }
  /** @param {any} data @param {any} [options] */
  writeFile(data, options) {
    return writeAll("w", this, data, options);
  }
  /** @param {any} data @param {any} [options] */
  appendFile(data, options) {
    return writeAll("a", this, data, options);
  }
  /** @param {any} [options] */
  createReadStream(options) {
    return fs.createReadStream(undefined, { ...options, fd: this });
  }
  /** @param {any} [options] */
  createWriteStream(options) {
    return fs.createWriteStream(undefined, { ...options, fd: this });
  }
  /** @param {any} [options] */
  readLines(options) {
    return require("internal:readline").createInterface({ input: this.createReadStream(options) });
  }
}

const ON_DESCRIPTOR = {
  chmod: fs.fchmod,
  chown: fs.fchown,
  datasync: fs.fdatasync,
  readFile: fs.readFile,
  stat: fs.fstat,
  sync: fs.fsync,
  truncate: fs.ftruncate,
  utimes: fs.futimes,
  ...transfers,
};
for (const [name, operation] of Object.entries(ON_DESCRIPTOR)) {
  /** @type {any} */ /** @param {...any} values */
  const prototype = /** @type {Methods} */ (/** @type {unknown} */ (FileHandle.prototype));
  prototype[name] = async function (...values) {
    if (this.fd < 0) throw Object.assign(new Error("file closed"), { code: "EBADF", syscall: name });
    return promisify(operation)(this.fd, ...values);
  };
}

/**
 * Gives a promise of the value, or passes it to the callback.
 * @param {any} value @param {Callback} callback
 */
const later = (value, callback) => (callback ? complete(callback, null, value) : Promise.resolve(value));

class Dir {
  #entries;
  /** @param {any} path @param {any} [options] */
  constructor(path, options) {
    this.path = path;
    this.#entries = fs.readdirSync(path, { ...options, withFileTypes: true }).reverse();
  }
  readSync() {
    return this.#entries.pop() ?? null;
  }
  /** @param {Callback} callback */
  read(callback) {
    return later(this.readSync(), callback);
  }
  closeSync() {
    this.#entries = [];
  }
  /** @param {Callback} callback */
  close(callback) {
    return later(this.closeSync(), callback);
  }
  async *[Symbol.asyncIterator]() {
    while (this.#entries.length > 0) yield this.readSync();
  }
}

/** @param {any} path @param {any} [options] */
const opendirSync = (path, options) => new Dir(path, options);
/** @param {any} path @param {Callback} callback */
const exists = (path, callback) => complete(callback, fs.existsSync(path));
Object.defineProperty(exists, PROMISIFIED, {
  /** @param {any} path */
  /** @param {any} path */
  value: async (path) => fs.existsSync(path),
});

/** @type {Methods} */
const promises = {
  appendFile: (file, data, options) => writeAll("a", file, data, options),
  writeFile: (file, data, options) => writeAll("w", file, data, options),
  open: async (...values) => new FileHandle(await promisify(fs.open)(...values)),
  opendir: async (path, options) => opendirSync(path, options),
  cp: async (...values) => require("internal:fs/copy").copy(...values),
  async *glob(pattern, options) {
    yield* fs.globSync(pattern, options);
  },
  watch() {
    throw missing("fs.promises.watch");
  },
};

module.exports = {
  ...transfers,
  Dir,
  exists,
  opendir: require("internal:util/functions").callbackify(promises.opendir),
  opendirSync,
  promises,
  readvSync,
  writevSync,
};
