// `process.stdin`, and what `process.stdout` and `process.stderr` can do besides `write`.
"use strict";
const { colorDepth } = require("internal:native/engine");
const { windowSize } = require("internal:native/terminal");

/** @typedef {NodeJS.WriteStream & { fd: number }} Output */

const cursor = () => require("internal:readline/cursor");

/** @param {object} [environment] */
const getColorDepth = (environment = process.env) => colorDepth(environment);

/** The terminals whose `resize` has a listener. @type {Set<Output>} */
const followed = new Set();

function updateSizes() {
  for (const output of followed) {
    const [columns, rows] = windowSize(output.fd) ?? [output.columns, output.rows];
    if (columns !== output.columns || rows !== output.rows) Object.assign(output, { columns, rows }).emit("resize");
  }
}

/** @satisfies {ThisType<Output>} */
const members = {
  getColorDepth,
  /** @param {number | object} [count] @param {object} [environment] */
  hasColors: (count = 16, environment) =>
    typeof count === "object" ? getColorDepth(count) >= 4 : count <= 2 ** getColorDepth(environment),
  getWindowSize() {
    return windowSize(this.fd) ?? [this.columns, this.rows];
  },
  /** @param {number} side @param {Done} [callback] */
  clearLine(side, callback) {
    return cursor().clearLine(this, side, callback);
  },
  /** @param {Done} [callback] */
  clearScreenDown(callback) {
    return cursor().clearScreenDown(this, callback);
  },
  /** @param {number} x @param {number | Done} [y] @param {Done} [callback] */
  cursorTo(x, y, callback) {
    return cursor().cursorTo(this, x, y, callback);
  },
  /** @param {number} x @param {number} y @param {Done} [callback] */
  moveCursor(x, y, callback) {
    return cursor().moveCursor(this, x, y, callback);
  },
  // Nothing is buffered, and as in Node the descriptor is never closed.
  _writableState: {
    length: 0,
    corked: 0,
    needDrain: false,
    ended: false,
    finished: false,
    errored: null,
    getBuffer: () => [],
  },
  /** @param {string} chunk @param {BufferEncoding} encoding @param {Done} callback */
  _write(chunk, encoding, callback) {
    this.write(chunk, encoding, callback);
  },
  cork() {},
  uncork() {},
  /** @param {BufferEncoding} usual */
  setDefaultEncoding(usual) {
    const { write } = Object.getPrototypeOf(this);
    /** @param {unknown} chunk @param {unknown[]} rest */
    const encoding = (chunk, ...rest) =>
      write.call(this, chunk, ...(typeof rest[0] === "string" ? rest : [usual, ...rest]));
    return Object.assign(this, { write: encoding });
  },
  /** @param {unknown} [error] */
  destroy(error) {
    process.nextTick(() => (error && this.emit("error", error), this.emit("close")));
    return this;
  },
  destroySoon() {
    this.end();
  },
  /** @param {(string | Function | undefined)[]} values */
  end(...values) {
    const callback = values.find((value) => typeof value === "function");
    if (values[0] && values[0] !== callback)
      Reflect.apply(
        this.write,
        this,
        values.filter((value) => value !== callback),
      );
    process.nextTick(() => (callback?.(null), this.emit("finish"), this.destroy()));
    return this;
  },
  /** @param {import("../stream/state.js").Target} target */
  pipe(target) {
    return require("internal:stream/state").Stream.prototype.pipe.call(this, target);
  },
  /** @param {object} output @param {boolean} isWanted */
  followSize(output, isWanted) {
    followed[isWanted ? "add" : "delete"](/** @type {Output} */ (output));
    process.removeListener("SIGWINCH", updateSizes);
    if (followed.size > 0) process.on("SIGWINCH", updateSizes);
  },
  makeInput() {
    const tty = require("internal:tty");
    return tty.isatty(0) ? new tty.ReadStream(0) : new (require("internal:pipe"))(0, { writable: false });
  },
};

module.exports = members;
