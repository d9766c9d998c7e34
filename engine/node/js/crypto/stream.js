// Makes hashes streams. It is loaded when a program first uses one so, and each gets its state at its first use.
"use strict";
const { digestSoFar, standIn } = require("internal:crypto/hash");
const { Transform } = require("internal:stream/duplex");

for (const name of Object.getOwnPropertyNames(standIn)) Reflect.deleteProperty(standIn, name);
Object.setPrototypeOf(standIn, Transform.prototype);

const STATES = ["_readableState", "_writableState"];
for (const name of STATES) {
  Object.defineProperty(standIn, name, {
    /** @this {object} */
    get() {
      for (const state of STATES)
        Object.defineProperty(this, state, { value: undefined, writable: true, enumerable: true });
      Transform.call(this);
      return Reflect.get(this, name);
    },
  });
}

Object.assign(standIn, {
  /** @this {import("node:crypto").Hash} @param {Bytes} chunk @param {string} _ @param {Done} callback */
  _transform(chunk, _, callback) {
    this.update(chunk);
    callback();
  },
  /** @this {object} @param {import("../stream/duplex.js").Transformed} callback */
  _flush(callback) {
    callback(null, digestSoFar.call(this));
  },
});
