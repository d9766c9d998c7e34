// The streams of files.
"use strict";
const { Buffer } = require("internal:buffer");
const { callable, checkInteger, outOfRange, wrongType } = require("internal:errors");
const fs = require("internal:fs");
const Readable = require("internal:stream/readable");
const Writable = require("internal:stream/writable");

/**
 * @typedef {{ fd: number, close(): Promise<void> }} Handle
 * @typedef {import("../stream/state.js").Options & { fd?: number | Handle | null, flags?: string, mode?: number,
 *   start?: number, end?: number, autoClose?: boolean, flush?: boolean, fs?: typeof fs }} Options
 * @typedef {Emitter & { path: import("node:fs").PathLike, fd: number | null,
 *   flags: string, mode: number, pos: number | undefined, _fs: typeof fs, _handle: Handle | undefined, _flushes: boolean,
 *   open?(): void }} FileStream
 */

/** Sets the members that both classes have, and gives the options of the parent. @param {FileStream} stream @param {unknown} path @param {Options | BufferEncoding | null | undefined} given @param {string} flags */
function setUp(stream, path, given, flags) {
  const options = typeof given === "string" ? { encoding: given } : (given ?? {});
  const { fd = null, mode = 0o666, start, autoClose = true } = options;
  if (start !== undefined) checkInteger(start, "start", 0, Number.MAX_SAFE_INTEGER);
  if (typeof path === "object" && path && "href" in path) path = require("internal:url").fileURLToPath(`${path.href}`);
  if (fd === null && typeof path !== "string" && !ArrayBuffer.isView(path) && !options.fs && !stream.open)
    throw wrongType("path", "of type string or an instance of Buffer or URL", path);
  const handle = typeof fd === "object" && fd ? fd : undefined;
  Object.assign(stream, {
    fd: handle?.fd ?? fd,
    path: path ?? undefined,
    flags: options.flags ?? flags,
    mode,
    start,
    pos: start,
  });
  Object.assign(stream, { _fs: options.fs ?? fs, _handle: handle, _flushes: Boolean(options.flush) });
  return { ...options, autoDestroy: autoClose, flush: undefined };
}

/** @this {FileStream} @param {Done} callback */
function construct(callback) {
  if (this.fd !== null) return callback();
  // A subclass of the old kind, as graceful-fs makes, opens the file itself and emits the outcome.
  if (typeof this.open === "function") {
    const { emit } = this;
    this.emit = (/** @type {string | symbol} */ type, /** @type {unknown[]} */ ...values) => {
      if (type !== "open" && type !== "error") return emit.call(this, type, ...values);
      this.emit = emit;
      callback(type === "error" ? /** @type {Error} */ (values[0]) : undefined);
      return type === "open" && emit.call(this, type, ...values);
    };
    return this.open();
  }
  this._fs.open(this.path, this.flags, this.mode, (error, fd) => {
    if (error) return callback(error);
    this.fd = fd;
    callback();
    this.emit("open", fd);
    this.emit("ready");
  });
}

/** @this {FileStream} @param {Error | null} error @param {Done} callback */
function destroy(error, callback) {
  const { fd, _fs: system, _handle: handle } = this;
  /** @type {Done} */
  const done = (failure) => callback(failure ?? error);
  this.fd = null;
  if (fd === null) return done();
  /** @param {Error | null} [failure] */
  const close = (failure) => {
    error ??= failure ?? null;
    if (handle) handle.close().then(() => done(), done);
    else system.close(fd, done);
  };
  if (this._flushes) system.fsync(fd, close);
  else close();
}

const Source = /** @type {new () => InstanceType<typeof Readable> & FileStream} */ (/** @type {unknown} */ (Readable));

class ReadMembers extends Source {
  bytesRead = 0;
  end = Infinity;

  /** @param {number} size */
  _read(size) {
    const buffer = Buffer.alloc(Math.max(Math.min(size, this.end + 1 - (this.pos ?? this.bytesRead)), 0));
    if (buffer.length === 0) return void this.push(null);
    this._fs.read(Number(this.fd), buffer, 0, buffer.length, this.pos ?? null, (error, count) => {
      if (error) return this.destroy(error);
      this.bytesRead += count;
      if (this.pos !== undefined) this.pos += count;
      // A short chunk is copied, so that it does not keep the whole buffer alive.
      this.push(count === 0 ? null : count === buffer.length ? buffer : Buffer.from(buffer.subarray(0, count)));
    });
  }
  /** @param {Done} [callback] */
  close(callback) {
    if (callback) require("internal:stream/finished").finished(Object(this), callback);
    this.destroy();
  }
  get autoClose() {
    return this._readableState.autoDestroy;
  }
  set autoClose(isWanted) {
    this._readableState.autoDestroy = isWanted;
  }
  get pending() {
    return this.fd === null;
  }
}

const Sink = /** @type {new () => InstanceType<typeof Writable> & FileStream} */ (/** @type {unknown} */ (Writable));

class WriteMembers extends Sink {
  bytesWritten = 0;

  /** @param {unknown} chunk @param {string} encoding @param {Done} callback */
  _write(chunk, encoding, callback) {
    const bytes = /** @type {Bytes} */ (chunk);
    this._fs.write(Number(this.fd), bytes, 0, bytes.length, this.pos, (error, count) => {
      if (error) return callback(error);
      this.bytesWritten += count;
      if (this.pos !== undefined) this.pos += count;
      if (count < bytes.length && !this.destroyed) this._write(bytes.subarray(count), encoding, callback);
      else callback();
    });
  }
  /** @param {Done} [callback] */
  close(callback) {
    if (callback && this.closed) return process.nextTick(callback);
    if (callback) this.on("close", callback);
    if (!this.autoClose) this.on("finish", this.destroy);
    this.end();
  }
  destroySoon() {
    this.end();
  }
  get autoClose() {
    return this._writableState.autoDestroy;
  }
  set autoClose(isWanted) {
    this._writableState.autoDestroy = isWanted;
  }
  get pending() {
    return this.fd === null;
  }
}

Object.assign(WriteMembers.prototype, {
  /** @this {WriteMembers} @param {{ chunk: Bytes }[]} writes @param {Done} callback */
  _writev(writes, callback) {
    this._write(Buffer.concat(writes.map((write) => write.chunk)), "buffer", callback);
  },
});
for (const { prototype } of [ReadMembers, WriteMembers])
  Object.assign(prototype, { _construct: construct, _destroy: destroy });

const ReadStream = callable(
  ReadMembers,
  function ReadStream(/** @type {unknown} */ path, /** @type {Options | BufferEncoding | undefined} */ given) {
    if (!(this instanceof ReadStream)) return Reflect.construct(ReadStream, [path, given]);
    const options = setUp(this, path, given, "r");
    const { start = 0, end = Infinity } = options;
    if (end !== Infinity) checkInteger(end, "end", 0, Number.MAX_SAFE_INTEGER);
    if (start > end) throw outOfRange("start", `<= "end" (here: ${end})`, start);
    Object.assign(this, { end, bytesRead: 0 });
    Readable.call(this, options);
  },
);

const WriteStream = callable(
  WriteMembers,
  function WriteStream(/** @type {unknown} */ path, /** @type {Options | BufferEncoding | undefined} */ given) {
    if (!(this instanceof WriteStream)) return Reflect.construct(WriteStream, [path, given]);
    const options = setUp(this, path, given, "w");
    this.bytesWritten = 0;
    Writable.call(this, { ...options, decodeStrings: true, defaultEncoding: options.encoding ?? undefined });
  },
);

module.exports = {
  FileReadStream: ReadStream,
  FileWriteStream: WriteStream,
  ReadStream,
  WriteStream,
  /** @param {unknown} path @param {Options} [options] */
  createReadStream: (path, options) => new ReadStream(path, options),
  /** @param {unknown} path @param {Options} [options] */
  createWriteStream: (path, options) => new WriteStream(path, options),
};
