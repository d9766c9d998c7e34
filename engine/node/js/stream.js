// `node:stream`, with the classes that are both readable and writable.
"use strict";
/** @type {Record<string, any> & { defineClass: DefineClass }} */
const { defineClass } = require("internal:errors");
const { finished, pipeline, promises } = require("internal:stream/compose");
const Readable = require("internal:stream/readable");
const { Stream, addAbortSignal, defaultMarks, notImplemented } = require("internal:stream/state");
const Writable = require("internal:stream/writable");

/** @this {any} @param {any} [options] */
function Duplex(options) {
  if (!(this instanceof Duplex)) return Reflect.construct(Duplex, [options]);
  Readable.call(this, options);
  Writable.call(this, options);
  const self = /** @type {any} */ (this);
  self.allowHalfOpen = options?.allowHalfOpen !== false;
  if (options?.readable === false) Object.assign(self._readableState, { ended: true, endEmitted: true });
  if (options?.writable === false)
    Object.assign(self._writableState, { ending: true, ended: true, finalCalled: true, finished: true });
}
defineClass(Duplex, Readable, {});
Object.defineProperties(Duplex.prototype, Object.getOwnPropertyDescriptors(Writable.prototype));
Object.assign(Duplex.prototype, { constructor: Duplex });

/** The callback of the write that waits for room on the readable side. */
const HELD = Symbol("held");

/** @this {any} @param {any} [options] */
function Transform(options) {
  if (!(this instanceof Transform)) return Reflect.construct(Transform, [options]);
  const self = /** @type {any} */ (this);
  Duplex.call(self, options);
  self._readableState.sync = false;
  for (const name of ["transform", "flush"])
    if (typeof options?.[name] === "function") self[`_${name}`] = options[name];
  // A subclass with a `_final` of its own is flushed after that.
  self.on("prefinish", () => self._final === flush || flush.call(self, (error) => error && self.destroy(error)));
}

/** @this {any} @param {Callback} callback */
function flush(callback) {
  /** @param {any} error @param {any} [rest] */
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
  /** @param {any} chunk @param {any} encoding @param {Callback} callback */
  _write(chunk, encoding, callback) {
    const state = this._readableState;
    const before = state.length;
    this._transform(
      chunk,
      encoding,
      /** @type {Callback} */ (error, output) => {
        if (error) return callback(error);
        if (output !== undefined && output !== null) this.push(output);
        if (this._writableState.ended || state.ended || state.length === before || state.length < state.highWaterMark)
          callback();
        else this[HELD] = callback;
      },
    );
  },
  _read() {
    const callback = this[HELD];
    this[HELD] = undefined;
    callback?.();
  },
});

/** @this {any} @param {any} [options] */
function PassThrough(options) {
  if (!(this instanceof PassThrough)) return Reflect.construct(PassThrough, [options]);
  Transform.call(/** @type {any} */ (this), options);
}
defineClass(PassThrough, Transform, {
  /** @param {any} chunk @param {any} _ @param {Callback} callback */
  /** @param {any} chunk @param {any} _ @param {Callback} callback */
  _transform: (chunk, _, callback) => callback(null, chunk),
});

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
  /** @param {any} argument */
  Readable.prototype[name] = function (argument) {
    return Readable.from(generators[name].call(this, argument));
  };
}
defineClass(Readable, null, {
  toArray() {
    return Array.fromAsync(this);
  },
  /** @param {Callback} action */
  async forEach(action) {
    for await (const chunk of this) await action(chunk);
  },
  /** @param {Callback} test */
  async find(test) {
    return (await this.filter(test).take(1).toArray())[0];
  },
  /** @param {Callback} test */
  async some(test) {
    return (await this.filter(test).take(1).toArray()).length > 0;
  },
  /** @param {Callback} test */
  async every(test) {
    return !(await this.some(async (/** @type {any} */ chunk) => !(await test(chunk))));
  },
  /** @param {Callback} combine @param {...any} total */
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
  /** @param {boolean} isObjectMode */
  getDefaultHighWaterMark: (isObjectMode) => defaultMarks[isObjectMode ? "objects" : "bytes"],
  /** @param {boolean} isObjectMode @param {any} mark */
  setDefaultHighWaterMark: (isObjectMode, mark) => void (defaultMarks[isObjectMode ? "objects" : "bytes"] = mark),
  /** @param {any} stream */
  isErrored: (stream) => Boolean(stream.errored),
  /** @param {any} stream */
  isReadable: (stream) => Boolean(stream.readable),
  /** @param {any} stream */
  isWritable: (stream) => Boolean(stream.writable),
  ...require("internal:absent").absent("stream.", "compose duplexPair"),
});
