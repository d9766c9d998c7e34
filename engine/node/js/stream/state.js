// What readable and writable streams share: their base class, and how they start and are destroyed.
"use strict";
const { aborted, callable, checkInteger, coded, onAbort, wrongType } = require("internal:errors");
const EventEmitter = require("internal:events");
const { nextTick } = require("internal:process");

/**
 * @typedef {WithSignal & Partial<Record<"objectMode" | `${Side}ObjectMode` | "autoDestroy" | "emitClose" |
 *   "decodeStrings" | "allowHalfOpen" | Side | "captureRejections", boolean>> &
 *   Partial<Record<"highWaterMark" | `${Side}HighWaterMark`, number>> &
 *   Partial<Record<"encoding" | "defaultEncoding", BufferEncoding>> &
 *   Partial<Record<Hook, Function>>} Options
 * @typedef {"readable" | "writable"} Side
 * @typedef {"read" | "write" | "writev" | "final" | "destroy" | "construct" | "transform" | "flush"} Hook
 * @typedef {State & { endEmitted: boolean, dataEmitted: boolean }} ReadingState
 * @typedef {State & { finished: boolean, ending: boolean }} WritingState
 * @typedef {InstanceType<typeof EventEmitter> & { writable?: boolean, writableNeedDrain?: boolean, _isStdio?: boolean,
 *   write(chunk: unknown, done?: Done): boolean, end(): unknown, destroy?(error?: unknown): unknown }} Target
 */

const defaultMarks = { bytes: 65536, objects: 16 };
const CONSTRUCTED = Symbol("constructed");

/** What one side of a stream knows. */
class State {
  length = 0;
  sync = true;
  constructed = true;
  ended = false;
  destroyed = false;
  closed = false;
  closeEmitted = false;
  errorEmitted = false;
  /** @type {Error | null} */
  errored = null;
  /** @param {Options | undefined} options @param {Side} side */
  constructor(options, side) {
    const own = side === "readable" ? options?.readableObjectMode : options?.writableObjectMode;
    const mark =
      options?.highWaterMark ?? (side === "readable" ? options?.readableHighWaterMark : options?.writableHighWaterMark);
    if (mark !== undefined && mark !== null && !(Number.isInteger(mark) && mark >= 0))
      throw require("internal:errors").wrongValue("options.highWaterMark", "is invalid", mark);
    this.objectMode = Boolean(options?.objectMode || own);
    this.highWaterMark = mark ?? (this.objectMode ? defaultMarks.objects : defaultMarks.bytes);
    this.defaultEncoding = options?.defaultEncoding ?? "utf8";
    this.autoDestroy = options?.autoDestroy !== false;
    this.emitClose = options?.emitClose !== false;
  }
}

/** The oldest kind of stream, which only emits events. */
class Legacy extends EventEmitter {
  /** @template {Target} Sink @param {Sink} target @param {{ end?: boolean }} [options] */
  pipe(target, options) {
    const source = /** @type {this & { readable?: boolean, pause?(): void, resume?(): void }} */ (this);
    const ends = !target._isStdio && options?.end !== false;
    /** @param {unknown} error @this {Legacy} */
    function onError(error) {
      disconnect();
      if (this.listenerCount("error") === 0) this.emit("error", error);
    }
    /** @type {[InstanceType<typeof EventEmitter>, string, Listener][]} */
    const listeners = [
      [source, "data", (/** @type {unknown} */ chunk) => target.writable && !target.write(chunk) && source.pause?.()],
      [target, "drain", () => source.readable && source.resume?.()],
      [source, "end", () => (disconnect(), ends && target.end())],
      [source, "close", () => (disconnect(), ends && target.destroy?.())],
      [target, "close", () => disconnect()],
      [source, "error", onError],
      [target, "error", onError],
    ];
    const disconnect = () => listeners.forEach(([emitter, type, listener]) => emitter.removeListener(type, listener));
    for (const [emitter, type, listener] of listeners)
      emitter[type === "error" ? "prependListener" : "on"](type, listener);
    target.emit("pipe", this);
    return target;
  }
}

const Stream = callable(Legacy, function Stream(/** @type {Options | undefined} */ options = undefined) {
  EventEmitter.call(this, options);
});

/** @param {Base} stream */
const stateOf = (stream) => /** @type {State} */ (stream._writableState ?? stream._readableState);

/** @param {Base} stream @param {Partial<State>} changes */
function update(stream, changes) {
  if (stream._readableState) Object.assign(stream._readableState, changes);
  if (stream._writableState) Object.assign(stream._writableState, changes);
}

/** @param {Base} stream @param {Error | null | undefined} error */
function noteError(stream, error) {
  if (error) for (const state of [stream._readableState, stream._writableState]) if (state) state.errored ??= error;
}

const calledTwice = () => coded(Error, "ERR_MULTIPLE_CALLBACK", "Callback called multiple times");

/**
 * Calls a method that takes a callback, which also gets what the method throws. It is called once.
 * @param {(done: Done) => void} method @param {Done} callback
 */
function guard(method, callback) {
  let isDone = false;
  /** @type {Done} */
  const done = (error) => void (isDone || ((isDone = true), callback(error)));
  try {
    method(done);
  } catch (error) {
    if (isDone) throw error;
    done(/** @type {Error} */ (error));
  }
}

/** @param {Base} stream @param {unknown} error */
function emitError(stream, error) {
  if (stateOf(stream).errorEmitted) return;
  update(stream, { errorEmitted: true });
  stream.emit("error", error);
}

/** @param {Base} stream @param {unknown} error @param {boolean} [waits] Whether the event waits for a tick. */
function fail(stream, error, waits) {
  const state = stateOf(stream);
  if (state.destroyed) return;
  if (state.autoDestroy) return void stream.destroy(error);
  noteError(stream, /** @type {Error} */ (error));
  if (waits) nextTick(emitError, stream, error);
  else emitError(stream, error);
}

/** The members of both `Readable` and `Writable`, which copy them: their common parent has none. */
class Base extends Stream {
  /** @type {ReadingState | undefined} */
  _readableState;
  /** @type {WritingState | undefined} */
  _writableState;
  /** @type {((done: Done) => void) | undefined} */
  _construct;

  /** @param {unknown} [reason] @param {Done} [callback] */
  destroy(reason, callback) {
    const [state, error] = [stateOf(this), /** @type {Error | undefined} */ (reason)];
    if (state.destroyed) return (callback?.(), this);
    noteError(this, error);
    update(this, { destroyed: true });
    /** @type {Done} */
    const close = (error) => {
      noteError(this, error);
      update(this, { closed: true });
      callback?.(error);
      nextTick(() => {
        if (error) emitError(this, error);
        update(this, { closeEmitted: true });
        if (state.emitClose) this.emit("close");
      });
    };
    const release = () => guard((done) => this._destroy(error || state.errored, done), close);
    if (state.constructed) guard((done) => this._destroy(error || null, done), close);
    else this.once(CONSTRUCTED, release);
    return this;
  }
  /** @param {Error | null} error @param {Done} callback */
  _destroy(error, callback) {
    callback(error);
  }
  _undestroy() {
    const fresh = { closed: false, closeEmitted: false, destroyed: false, errored: null, errorEmitted: false };
    update(this, { ...fresh, constructed: true, ended: false });
    if (this._readableState) Object.assign(this._readableState, { reading: false, endEmitted: false });
    if (this._writableState)
      Object.assign(this._writableState, { ending: false, finalCalled: false, prefinished: false, finished: false });
  }
  /** @param {unknown} error */
  [Symbol.for("nodejs.rejection")](error) {
    this.destroy(error);
  }
  async [Symbol.asyncDispose]() {
    const isDone = this._readableState?.endEmitted ?? this._writableState?.finished;
    const reason = isDone || this.destroyed ? null : aborted();
    this.destroy(reason);
    const error = await new Promise((resolve) => require("internal:stream/finished").finished(this, resolve));
    if (error && error !== reason) throw error;
  }
  get destroyed() {
    return stateOf(this)?.destroyed ?? false;
  }
  set destroyed(destroyed) {
    update(this, { destroyed });
  }
  get closed() {
    return stateOf(this)?.closed ?? false;
  }
  get errored() {
    return stateOf(this)?.errored ?? null;
  }
}

/**
 * Gives a prototype the members of another that it does not have itself, and makes it inherit from `parent`.
 * @param {Function} Class @param {Function} From @param {Function} Parent
 */
function mixIn(Class, From, Parent) {
  for (const key of Reflect.ownKeys(From.prototype)) {
    const descriptor = Object.getOwnPropertyDescriptor(From.prototype, key);
    if (descriptor && !Object.hasOwn(Class.prototype, key)) Object.defineProperty(Class.prototype, key, descriptor);
  }
  Object.setPrototypeOf(Class, Parent);
  Object.setPrototypeOf(Class.prototype, Parent.prototype);
}

/** Takes the methods that the options give. @param {Base} stream @param {Options | undefined} options @param {Hook[]} hooks */
function takeHooks(stream, options, hooks) {
  if (options)
    for (const name of hooks) if (typeof options[name] === "function") Reflect.set(stream, `_${name}`, options[name]);
}

/**
 * Finishes a constructor, and runs `_construct`. `proceed` is called when that is done.
 * @param {Base} stream @param {Options | undefined} options @param {() => void} proceed
 */
function setUp(stream, options, proceed) {
  if (stream._readableState && stream._writableState) {
    // This is the second side of a duplex stream.
    stream._writableState.constructed = stream._readableState.constructed;
    if (!stream._readableState.constructed) stream.once(CONSTRUCTED, proceed);
    return;
  }
  takeHooks(stream, options, ["destroy", "construct"]);
  Stream.call(stream, options);
  if (typeof stream._construct === "function") {
    update(stream, { constructed: false });
    stream.once(CONSTRUCTED, proceed);
    /** @type {Done} */
    const finish = (error) => {
      update(stream, { constructed: true });
      if (stream.destroyed) noteError(stream, error);
      else if (error) fail(stream, error, true);
      stream.emit(CONSTRUCTED);
    };
    nextTick(
      guard,
      (/** @type {Done} */ done) => stream._construct?.(done),
      (/** @type {Error} */ error) => nextTick(finish, error),
    );
  }
}

/** @template {Base} Kind @param {AbortSignal} signal @param {Kind} stream */
function addAbortSignal(signal, stream) {
  const stop = onAbort(signal, () => stream.destroy(aborted(signal)));
  require("internal:stream/finished").finished(stream, stop);
  return stream;
}

/**
 * A chunk of a stream of bytes, as a `Buffer`.
 * @param {unknown} chunk @param {BufferEncoding} [encoding] @returns {Bytes}
 */
function toBytes(chunk, encoding) {
  const { Buffer } = require("internal:buffer");
  if (typeof chunk === "string") return Buffer.from(chunk, encoding);
  if (Buffer.isBuffer(chunk)) return chunk;
  if (ArrayBuffer.isView(chunk)) return Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength);
  throw wrongType("chunk", "of type string or an instance of Buffer, TypedArray, or DataView", chunk);
}

/** @param {string} method */
const notImplemented = (method) =>
  coded(Error, "ERR_METHOD_NOT_IMPLEMENTED", `The ${method}() method is not implemented`);

/** @param {boolean} isObjectMode */
const getDefaultHighWaterMark = (isObjectMode) => defaultMarks[isObjectMode ? "objects" : "bytes"];

/** @param {boolean} isObjectMode @param {number} mark */
function setDefaultHighWaterMark(isObjectMode, mark) {
  checkInteger(mark, "value", 0, Number.MAX_SAFE_INTEGER);
  defaultMarks[isObjectMode ? "objects" : "bytes"] = mark;
}

module.exports = {
  Base,
  State,
  Stream,
  addAbortSignal,
  calledTwice,
  fail,
  getDefaultHighWaterMark,
  guard,
  mixIn,
  noteError,
  notImplemented,
  setDefaultHighWaterMark,
  setUp,
  takeHooks,
  toBytes,
};
