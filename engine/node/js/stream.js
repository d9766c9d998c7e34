// `node:stream`, with the classes that are both readable and writable.
"use strict";
const { defineClass } = require("internal:errors");
const { finished, pipeline, promises } = require("internal:stream/compose");
const Readable = require("internal:stream/readable");
const { Stream, addAbortSignal, defaultMarks, notImplemented } = require("internal:stream/state");
const Writable = require("internal:stream/writable");

function Duplex(options) {
  if (!(this instanceof Duplex)) return Reflect.construct(Duplex, [options]);
  Readable.call(this, options);
  Writable.call(this, options);
  const self = /** @type {any} */ (this);
  self.allowHalfOpen = options?.allowHalfOpen !== false;
  if (options?.readable === false) Object.assign(self._readableState, { ended: true, endEmitted: true });
  if (options?.writable === false) Object.assign(self._writableState, { ending: true, ended: true, finalCalled: true, finished: true });
}
defineClass(Duplex, Readable, {});
Object.defineProperties(Duplex.prototype, Object.getOwnPropertyDescriptors(Writable.prototype));
Object.assign(Duplex.prototype, { constructor: Duplex });

/** The callback of the write that waits for room on the readable side. */
const HELD = Symbol("held");

function Transform(options) {
  if (!(this instanceof Transform)) return Reflect.construct(Transform, [options]);
  const self = /** @type {any} */ (this);
  Duplex.call(self, options);
  self._readableState.sync = false;
  for (const name of ["transform", "flush"]) if (typeof options?.[name] === "function") self[`_${name}`] = options[name];
  // A subclass with a `_final` of its own is flushed after that.
  self.on("prefinish", () => self._final === flush || flush.call(self, (error) => error && self.destroy(error)));
}

function flush(callback) {
  const flushed = (error, rest) => {
    if (error) return callback(error);
    if (rest !== undefined && rest !== null) this.push(rest);
    this.push(null);
    callback();
  };
  if (typeof this._flush === "function" && !this.destroyed) this._flush(flushed);
  else flushed(null, null);
}

defineClass(Transform, Duplex, {
  _final: flush,
  _transform() {
    throw notImplemented("_transform");
  },
  _write(chunk, encoding, callback) {
    const state = this._readableState;
    const before = state.length;
    this._transform(chunk, encoding, (error, output) => {
      if (error) return callback(error);
      if (output !== undefined && output !== null) this.push(output);
      if (this._writableState.ended || state.ended || state.length === before || state.length < state.highWaterMark) callback();
      else this[HELD] = callback;
    });
  },
  _read() {
    const callback = this[HELD];
    this[HELD] = undefined;
    callback?.();
  },
});

function PassThrough(options) {
  if (!(this instanceof PassThrough)) return Reflect.construct(PassThrough, [options]);
  Transform.call(/** @type {any} */ (this), options);
}
defineClass(PassThrough, Transform, { _transform: (chunk, _, callback) => callback(null, chunk) });

/** The operators that give a new stream. @type {Methods} */
const generators = {
  async *map(action) {
    for await (const chunk of this) yield action(chunk);
  },
  async *filter(test) {
    for await (const chunk of this) if (await test(chunk)) yield chunk;
  },
  async *flatMap(action) {
    for await (const chunk of this) yield* await action(chunk);
  },
  async *drop(count) {
    for await (const chunk of this) if (count-- <= 0) yield chunk;
  },
  async *take(count) {
    for await (const chunk of count > 0 ? this : []) {
      yield chunk;
      if (--count === 0) return;
    }
  },
};
for (const name in generators) {
  Readable.prototype[name] = function (argument) {
    return Readable.from(generators[name].call(this, argument));
  };
}
defineClass(Readable, null, {
  toArray() {
    return Array.fromAsync(this);
  },
  async forEach(action) {
    for await (const chunk of this) await action(chunk);
  },
  async find(test) {
    return (await this.filter(test).take(1).toArray())[0];
  },
  async some(test) {
    return (await this.filter(test).take(1).toArray()).length > 0;
  },
  async every(test) {
    return !(await this.some(async (chunk) => !(await test(chunk))));
  },
  async reduce(combine, ...total) {
    for await (const chunk of this) total = [total.length > 0 ? await combine(total[0], chunk) : chunk];
    return total[0];
  },
});

module.exports = Object.assign(Stream, {
  Stream,
  Readable,
  Writable,
  Duplex,
  Transform,
  PassThrough,
  addAbortSignal,
  finished,
  pipeline,
  promises,
  getDefaultHighWaterMark: (isObjectMode) => defaultMarks[isObjectMode ? "objects" : "bytes"],
  setDefaultHighWaterMark: (isObjectMode, mark) => void (defaultMarks[isObjectMode ? "objects" : "bytes"] = mark),
  isErrored: (stream) => Boolean(stream.errored),
  isReadable: (stream) => Boolean(stream.readable),
  isWritable: (stream) => Boolean(stream.writable),
  ...require("internal:absent").absent("stream.", "compose duplexPair"),
});
