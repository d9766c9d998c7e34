// `process.stdin`, and what `process.stdout` and `process.stderr` can do besides `write`.
"use strict";
const { windowSize } = require("internal:native/system");

/** @returns {number} */
function getColorDepth(env = process.env) {
  if (env.FORCE_COLOR !== undefined) return { "": 4, 1: 4, true: 4, 2: 8, 3: 24 }[env.FORCE_COLOR] ?? 1;
  if (env.NO_COLOR || env.NODE_DISABLE_COLORS || env.TERM === "dumb") return 1;
  if (/^(truecolor|24bit)$/.test(env.COLORTERM ?? "")) return 24;
  return /256/.test(env.TERM ?? "") ? 8 : env.TERM || env.COLORTERM ? 4 : 1;
}

/** @type {Methods} */
const methods = {
  getColorDepth,
  hasColors: (count = 16, env) =>
    typeof count === "object" ? getColorDepth(count) >= 4 : count <= 2 ** getColorDepth(env),
  wantsColors: (stream) => Boolean(stream.isTTY || process.env.FORCE_COLOR !== undefined) && getColorDepth() > 2,
  getWindowSize() {
    return windowSize(this.fd);
  },
  _write(chunk, encoding, callback) {
    this.write(chunk, encoding, callback);
  },
  // Nothing is buffered, and as in Node the descriptor is never closed.
  cork() {},
  uncork() {},
  setDefaultEncoding() {
    return this;
  },
  destroy() {
    process.nextTick(() => this.emit("close"));
    return this;
  },
  destroySoon() {
    this.end();
  },
  end(...values) {
    if (typeof values.at(-1) === "function") this.once("finish", values.pop());
    if (values[0]) this.write(...values);
    process.nextTick(() => this.emit("finish"));
    return this.destroy();
  },
  pipe(...values) {
    return require("internal:stream").prototype.pipe.apply(this, values);
  },
  makeInput() {
    const { ReadStream, isatty } = require("internal:tty");
    return isatty(0) ? new ReadStream(0) : new (require("internal:fs/streams").Pipe)(0, { writable: false });
  },
};
for (const name of ["clearLine", "clearScreenDown", "cursorTo", "moveCursor"]) {
  methods[name] = function (...values) {
    return require("internal:readline")[name](this, ...values);
  };
}

module.exports = methods;
