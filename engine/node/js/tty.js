// `node:tty`.
"use strict";
const { setRawMode, windowSize } = require("internal:native/system");

/** @param {any} fd */
function ReadStream(fd) {
  const input = new (require("internal:fs/streams").Pipe)(fd, { writable: false });
  return Object.assign(input, {
    isTTY: true,
    isRaw: false,
    /** @param {boolean} isRaw */
    setRawMode(isRaw) {
      setRawMode(fd, isRaw);
      return Object.assign(input, { isRaw: Boolean(isRaw) });
    },
  });
}

/** @this {any} @param {any} fd */
function WriteStream(fd) {
  const [columns, rows] = windowSize(fd) ?? [];
  Object.assign(this, { fd, columns, rows });
}

const {
  clearLine,
  clearScreenDown,
  cursorTo,
  getColorDepth,
  getWindowSize,
  hasColors,
  moveCursor,
} = require("internal:process/stdio");
Object.assign(WriteStream.prototype, {
  isTTY: true,
  clearLine,
  clearScreenDown,
  cursorTo,
  getColorDepth,
  getWindowSize,
  hasColors,
  moveCursor,
});
Object.setPrototypeOf(WriteStream.prototype, require("internal:process/output"));

module.exports = {
  ReadStream,
  WriteStream,
  /** @param {any} fd */
  isatty: (fd) => Number.isInteger(fd) && windowSize(fd) !== undefined,
};
