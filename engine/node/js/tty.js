// `node:tty`.
"use strict";
const { setRawMode, windowSize } = require("internal:native/terminal");

/** @this {{ fd: number, columns?: number, rows?: number, isTTY: boolean }} @param {number} fd @returns {unknown} */
function WriteStream(fd) {
  if (!(this instanceof WriteStream)) return Reflect.construct(WriteStream, [fd]);
  const [columns, rows] = windowSize(fd) ?? [];
  Object.assign(this, { fd, columns, rows, isTTY: true });
}
WriteStream.prototype = require("internal:process/terminal");
Object.defineProperty(WriteStream.prototype, "constructor", { value: WriteStream, writable: true, configurable: true });

/** Most programs want only `isatty`, and need not load streams. */
function makeReadStream() {
  const Pipe = require("internal:pipe");
  class Terminal extends Pipe {
    isRaw = false;
    /** @param {unknown} isRaw */
    setRawMode(isRaw) {
      setRawMode(this.fd, (this.isRaw = Boolean(isRaw)));
      return this;
    }
  }
  return require("internal:errors").callable(Terminal, function ReadStream(/** @type {number} */ fd) {
    if (!(this instanceof ReadStream)) return Reflect.construct(ReadStream, [fd]);
    Pipe.call(this, fd, { writable: false });
    Object.assign(this, { isTTY: true, isRaw: false });
  });
}

/** @type {ReturnType<typeof makeReadStream> | undefined} */
let ReadStream;

module.exports = {
  /** @param {number} fd */
  isatty: (fd) => Number.isInteger(fd) && fd >= 0 && fd < 2 ** 31 && windowSize(fd) !== undefined,
  get ReadStream() {
    return (ReadStream ??= makeReadStream());
  },
  set ReadStream(Class) {
    ReadStream = Class;
  },
  WriteStream,
};
