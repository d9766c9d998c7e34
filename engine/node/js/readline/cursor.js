// Moving a terminal's cursor, and clearing around it.
"use strict";
const { checkType, coded, wrongValue } = require("internal:errors");

/** @typedef {{ write(text: string, callback?: Done): boolean }} Output */

/** @param {Output | null | undefined} stream @param {string} text @param {Done} [callback] */
function control(stream, text, callback) {
  if (callback !== undefined) checkType(callback, "function", "callback");
  if (stream && text) return stream.write(text, callback);
  if (callback) process.nextTick(callback, null);
  return true;
}

/** @param {number} count @param {string} back @param {string} forth */
const step = (count, back, forth) => (count ? `\u001b[${Math.abs(count)}${count < 0 ? back : forth}` : "");

module.exports = {
  /** @param {Output | undefined} stream @param {number} side @param {Done} [callback] */
  clearLine: (stream, side, callback) => control(stream, `\u001b[${side < 0 ? 1 : side > 0 ? 0 : 2}K`, callback),
  /** @param {Output | undefined} stream @param {Done} [callback] */
  clearScreenDown: (stream, callback) => control(stream, "\u001b[0J", callback),
  /** @param {Output | undefined} stream @param {number} x @param {number | Done} [y] @param {Done} [callback] */
  cursorTo(stream, x, y, callback) {
    for (const [name, value] of Object.entries({ x, y }))
      if (Number.isNaN(value)) throw wrongValue(name, "is invalid", value);
    if (typeof y !== "number")
      return control(stream, typeof x === "number" ? `\u001b[${x + 1}G` : "", callback ?? y ?? undefined);
    if (typeof x !== "number")
      throw coded(TypeError, "ERR_INVALID_CURSOR_POS", "Cannot set cursor row without setting its column");
    return control(stream, `\u001b[${y + 1};${x + 1}H`, callback);
  },
  /** @param {Output | undefined} stream @param {number} x @param {number} y @param {Done} [callback] */
  moveCursor: (stream, x, y, callback) => control(stream, step(x, "D", "C") + step(y, "A", "B"), callback),
};
