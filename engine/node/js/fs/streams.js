// The streams of files, and of pipes and terminals.
"use strict";
const { Buffer } = require("internal:buffer");
/** @type {Record<string, any> & { defineClass: DefineClass }} */
const { defineClass } = require("internal:errors");
const fs = require("internal:fs");
const loop = require("internal:native/loop");
const { Duplex, Readable, Writable } = require("internal:stream");

/** @param {any} stream @param {any} Parent @param {any} path @param {any} options @param {any} flags */
function setUp(stream, Parent, path, options, flags) {
  options = typeof options === "string" ? { encoding: options } : (options ?? {});
  const { fd = null, mode, start, end = Infinity, autoClose = true } = options;
  Object.assign(
    stream,
    {
      path: path ?? undefined,
      fd: fd?.fd ?? fd,
      flags: options.flags ?? flags,
      mode,
      start,
      pos: start,
      _handle: fd?.close && fd,
    },
    Parent === Readable && { end },
  );
  Parent.call(stream, { ...options, autoDestroy: autoClose, defaultEncoding: options.encoding ?? undefined });
}

/** @type {Methods} */
const shared = {
  _construct(callback) {
    if (this.fd !== null) return callback();
    fs.open(
      this.path,
      this.flags,
      this.mode,
      /** @type {Callback} */ (error, fd) => {
        if (error) return callback(error);
        this.fd = fd;
        callback();
        this.emit("open", fd);
        this.emit("ready");
      },
    );
  },
  _destroy(error, callback) {
    const { fd } = this;
    this.fd = null;
    if (this._handle) this._handle.close().then(() => callback(error), callback);
    else if (fd === null) callback(error);
    else fs.close(fd, (/** @type {any} */ failure) => callback(failure ?? error));
  },
  close(callback) {
    if (callback) this.once("close", callback);
    if (this._writableState) this.once("finish", this.destroy).end();
    else this.destroy();
  },
};
/** @type {Methods} */
const getters = {
  pending() {
    return this.fd === null;
  },
};

/** @param {any} path @param {any} [options] */
function ReadStream(path, options) {
  if (!(this instanceof ReadStream)) return Reflect.construct(ReadStream, [path, options]);
  this.bytesRead = 0;
  setUp(this, Readable, path, options, "r");
}

defineClass(
  ReadStream,
  Readable,
  {
    ...shared,
    /** @param {number} size */
    _read(size) {
      const buffer = Buffer.alloc(Math.max(Math.min(size, this.end + 1 - (this.pos ?? this.bytesRead)), 0));
      fs.read(
        this.fd,
        buffer,
        0,
        buffer.length,
        this.pos,
        /** @type {Callback} */ (error, count) => {
          if (error) return this.destroy(error);
          this.bytesRead += count;
          if (this.pos !== undefined) this.pos += count;
          this.push(count > 0 ? buffer.subarray(0, count) : null);
        },
      );
    },
  },
  getters,
);

/** @param {any} path @param {any} [options] */
function WriteStream(path, options) {
  if (!(this instanceof WriteStream)) return Reflect.construct(WriteStream, [path, options]);
  this.bytesWritten = 0;
  setUp(this, Writable, path, options, "w");
}

defineClass(
  WriteStream,
  Writable,
  {
    ...shared,
    /** @param {any} chunk @param {any} encoding @param {Callback} callback */
    _write(chunk, encoding, callback) {
      fs.write(
        this.fd,
        chunk,
        0,
        chunk.length,
        this.pos,
        /** @type {Callback} */ (error, count) => {
          if (error) return callback(error);
          this.bytesWritten += count;
          if (this.pos !== undefined) this.pos += count;
          if (count < chunk.length) this._write(chunk.subarray(count), encoding, callback);
          else callback();
        },
      );
    },
    /** @param {any[]} writes @param {Callback} callback */
    _writev(writes, callback) {
      this._write(Buffer.concat(writes.map((write) => write.chunk)), "buffer", callback);
    },
  },
  getters,
);

const scratch = Buffer.alloc(65536);

/**
 * A stream of a descriptor that may have to be waited for. Only while it is being read does it keep the loop alive.
 * @this {any} @param {any} fd @param {any} [options]
 */
function Pipe(fd, options) {
  const self = /** @type {any} */ (this);
  Duplex.call(self, { allowHalfOpen: false, ...options });
  Object.assign(self, { fd, _reader: 0, _writer: 0, _isReferenced: true });
  const update = () =>
    loop.keepAlive(self._reader, self._isReferenced && (!self.isPaused() || self.listenerCount("readable") > 0));
  self._update = update;
  self.on("pause", update).on("resume", update);
}

defineClass(Pipe, Duplex, {
  _read() {
    this._reader = loop.whenReadable(() => {
      let count = 0;
      try {
        count = fs.readSync(this.fd, scratch);
      } catch (/** @type {any} */ error) {
        if (error.code === "EAGAIN") return this._read();
        if (error.code !== "ECONNRESET") return this.destroy(error);
      }
      this.push(count > 0 ? Buffer.from(scratch.subarray(0, count)) : null);
    }, this.fd);
    this._update();
  },
  /** @param {any} chunk @param {any} encoding @param {Callback} callback */
  _write(chunk, encoding, callback) {
    try {
      chunk = chunk.subarray(fs.writeSync(this.fd, chunk));
    } catch (/** @type {any} */ error) {
      if (error.code !== "EAGAIN") return callback(error);
    }
    if (chunk.length === 0) callback();
    else this._writer = loop.whenWritable(() => this._write(chunk, encoding, callback), this.fd);
  },
  /** @param {Callback} callback */
  _final(callback) {
    require("internal:native/system").endWriting(this.fd);
    callback();
  },
  /** @param {any} error @param {Callback} callback */
  _destroy(error, callback) {
    [this._reader, this._writer].forEach((id) => loop.cancel(id));
    if (this.fd > 2) fs.closeSync(this.fd);
    callback(error);
  },
  ref() {
    this._isReferenced = true;
    return (this._update(), this);
  },
  unref() {
    this._isReferenced = false;
    return (this._update(), this);
  },
});

module.exports = {
  Pipe,
  ReadStream,
  WriteStream,
  /** @param {any} path @param {any} [options] */
  createReadStream: (path, options) => Reflect.construct(ReadStream, [path, options]),
  /** @param {any} path @param {any} [options] */
  createWriteStream: (path, options) => Reflect.construct(WriteStream, [path, options]),
};
