// The stream of a descriptor that may have to be waited for: a pipe, a socket or a terminal.
"use strict";
const { Buffer } = require("internal:buffer");
const { callable } = require("internal:errors");
const fs = require("internal:fs");
const loop = require("internal:native/loop");
const { Duplex } = require("internal:stream/duplex");

const scratch = Buffer.alloc(65536);

/** Only while it is being read does it keep the loop alive. */
class Pipe extends Duplex {
  fd = 0;
  bytesRead = 0;
  _reader = 0;
  _writer = 0;
  _isReferenced = true;

  _update() {
    loop.keepAlive(this._reader, this._isReferenced && (!this.isPaused() || this.listenerCount("readable") > 0));
  }
  _read() {
    this._reader = loop.whenReadable(() => {
      let count = 0;
      try {
        count = fs.readSync(this.fd, scratch);
      } catch (error) {
        const { code } = /** @type {Failure} */ (error);
        if (code === "EAGAIN") return this._read();
        if (code !== "ECONNRESET") return void this.destroy(error);
      }
      this.bytesRead += count;
      this.push(count > 0 ? Buffer.from(scratch.subarray(0, count)) : null);
    }, this.fd);
    this._update();
  }
  /** @param {unknown} chunk @param {string} encoding @param {Done} callback */
  _write(chunk, encoding, callback) {
    let rest = /** @type {Bytes} */ (chunk);
    try {
      rest = rest.subarray(fs.writeSync(this.fd, rest));
    } catch (error) {
      if (/** @type {Failure} */ (error).code !== "EAGAIN") return callback(/** @type {Failure} */ (error));
    }
    if (rest.length === 0) callback();
    else this._writer = loop.whenWritable(() => this._write(rest, encoding, callback), this.fd);
  }
  /** @param {Error | null} error @param {Done} callback */
  _destroy(error, callback) {
    [this._reader, this._writer].forEach((handle) => loop.cancel(handle));
    if (this.fd > 2) fs.closeSync(this.fd);
    callback(error);
  }
  /** A child reads the descriptor from now on. */
  _handOver() {
    loop.cancel(this._reader);
    this.pause();
    this._readableState.reading = false;
  }
  ref() {
    this._isReferenced = true;
    return (this._update(), this);
  }
  unref() {
    this._isReferenced = false;
    return (this._update(), this);
  }
}

Object.assign(Pipe.prototype, {
  /** @this {Pipe} @param {Done} callback */
  _final(callback) {
    require("internal:native/children").endWriting(this.fd);
    callback();
  },
});

module.exports = callable(
  Pipe,
  function Socket(/** @type {number} */ fd, /** @type {import("./stream/state.js").Options} */ options) {
    Duplex.call(this, { allowHalfOpen: false, ...options });
    Object.assign(this, { fd, bytesRead: 0, _reader: 0, _writer: 0, _isReferenced: true });
    this.on("pause", this._update).on("resume", this._update);
  },
);
