// The streams that are both readable and writable.
"use strict";
const { callable } = require("internal:errors");
const Readable = require("internal:stream/readable");
const { addAbortSignal, mixIn, notImplemented, takeHooks } = require("internal:stream/state");
const Writable = require("internal:stream/writable");

/**
 * @typedef {import("./state.js").Options} Options
 * @typedef {InstanceType<typeof Readable> & InstanceType<typeof Writable>} BothSides
 * @typedef {(error?: Error | null, output?: unknown) => void} Transformed
 */

/** Its types say that a duplex stream is writable, which it becomes by `mixIn`. */
const Parent = /** @type {new () => BothSides} */ (/** @type {unknown} */ (Readable));

class DuplexMembers extends Parent {
  allowHalfOpen = true;
}
mixIn(DuplexMembers, Writable, Readable);
Reflect.deleteProperty(DuplexMembers.prototype, "pipe");

const Duplex = callable(DuplexMembers, function Duplex(/** @type {Options | undefined} */ options = undefined) {
  if (!(this instanceof Duplex)) return Reflect.construct(Duplex, [options]);
  Readable.call(this, options);
  Writable.call(this, options);
  this.allowHalfOpen = options?.allowHalfOpen !== false;
  if (options?.readable === false)
    Object.assign(this._readableState, { readable: false, ended: true, endEmitted: true });
  if (options?.writable === false)
    Object.assign(this._writableState, { writable: false, ending: true, ended: true, finished: true });
  if (options?.signal) addAbortSignal(options.signal, this);
});

/** @this {TransformMembers} @param {Done} callback */
function flush(callback) {
  /** @type {Transformed} */
  const flushed = (error, rest) => {
    if (error) return callback(error);
    if (rest !== undefined && rest !== null) this.push(rest);
    this.push(null);
    callback();
  };
  if (typeof this._flush === "function" && !this.destroyed) this._flush(flushed);
  else flushed();
}

class TransformMembers extends Duplex {
  /** The callback of the write that waits for room on the readable side. @type {Done | undefined} */
  _heldWrite;
  /** @type {((done: Transformed) => void) | undefined} */
  _flush;

  /** @param {[chunk: unknown, encoding: string, callback: Transformed]} unused @returns {void} */
  _transform(...unused) {
    throw (void unused, notImplemented("_transform"));
  }
  /** @param {unknown} chunk @param {string} encoding @param {Done} callback */
  _write(chunk, encoding, callback) {
    const state = this._readableState;
    const before = state.length;
    this._transform(chunk, encoding, (error, output) => {
      if (error) return callback(error);
      if (output !== undefined && output !== null) this.push(output);
      // Once the readable side has ended, its `end` comes before the write's callback.
      if (state.ended) process.nextTick(callback);
      else if (this._writableState.ended || state.length === before || state.length < state.highWaterMark) callback();
      else this._heldWrite = callback;
    });
  }
  _read() {
    const callback = this._heldWrite;
    this._heldWrite = undefined;
    callback?.();
  }
}
TransformMembers.prototype._final = flush;

const Transform = callable(
  TransformMembers,
  function Transform(/** @type {Options | undefined} */ options = undefined) {
    if (!(this instanceof Transform)) return Reflect.construct(Transform, [options]);
    Duplex.call(this, options);
    this._readableState.sync = false;
    takeHooks(this, options, ["transform", "flush"]);
    // A subclass with a `_final` of its own is flushed after that.
    this.on("prefinish", () => this._final === flush || flush.call(this, (error) => error && this.destroy(error)));
  },
);

class PassThroughMembers extends Transform {
  /** @param {unknown} chunk @param {string} _ @param {Transformed} callback */
  _transform(chunk, _, callback) {
    callback(null, chunk);
  }
}

const PassThrough = callable(
  PassThroughMembers,
  function PassThrough(/** @type {Options | undefined} */ options = undefined) {
    if (!(this instanceof PassThrough)) return Reflect.construct(PassThrough, [options]);
    Transform.call(this, options);
  },
);

module.exports = { Duplex, PassThrough, Transform };
