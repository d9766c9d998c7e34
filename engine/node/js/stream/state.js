// What readable and writable streams share: their base class, and how they start and are destroyed.
"use strict";
/** @type {Record<string, any> & { defineClass: DefineClass }} */
const { aborted, coded, defineClass, onAbort } = require("internal:errors");
const EventEmitter = require("internal:events");
const { nextTick } = require("internal:process");

const defaultMarks = { bytes: 65536, objects: 16 };

/** @this {any} @param {any} [options] */
function Stream(options) {
  EventEmitter.call(this, options);
}

defineClass(Stream, EventEmitter, {
  /**
   * For streams of the oldest kind, which only emit events.
   * @param {any} target @param {any} [options]
   */
  pipe(target, options) {
    this.on("data", (/** @type {any} */ chunk) => target.writable && target.write(chunk) === false && this.pause?.());
    target.on("drain", () => this.readable && this.resume?.());
    if (!target._isStdio && options?.end !== false) this.once("end", () => target.end());
    target.emit("pipe", this);
    return target;
  },
});

/**
 * `side` is "readable" or "writable".
 * @param {any} options @param {any} side
 */
function commonState(options, side) {
  const objectMode = Boolean(options?.objectMode || options?.[`${side}ObjectMode`]);
  return {
    objectMode,
    highWaterMark:
      options?.highWaterMark ?? options?.[`${side}HighWaterMark`] ?? defaultMarks[objectMode ? "objects" : "bytes"],
    defaultEncoding: options?.defaultEncoding ?? "utf8",
    autoDestroy: options?.autoDestroy !== false,
    emitClose: options?.emitClose !== false,
    length: 0,
    sync: true,
    constructed: true,
    ended: false,
    destroyed: false,
    closed: false,
    closeEmitted: false,
    errored: null,
    errorEmitted: false,
  };
}

/** @param {any} stream */
const stateOf = (stream) => stream._writableState ?? stream._readableState;

/** @param {any} stream @param {any} changes */
function update(stream, changes) {
  for (const state of [stream._readableState, stream._writableState]) if (state) Object.assign(state, changes);
}

/**
 * Takes the methods that the options give, and runs `_construct`. `proceed` is called when that is done.
 * @param {any} stream @param {any} options @param {any} methods @param {Callback} proceed
 */
function setUp(stream, options, methods, proceed) {
  for (const name of methods) if (typeof options?.[name] === "function") stream[`_${name}`] = options[name];
  if (stream._readableState && stream._writableState) {
    if (!stream._readableState.constructed) stream.once(CONSTRUCTED, proceed);
    stream._writableState.constructed = stream._readableState.constructed;
    return;
  }
  for (const name of ["destroy", "construct"])
    if (typeof options?.[name] === "function") stream[`_${name}`] = options[name];
  Stream.call(stream, options);
  if (options?.signal) addAbortSignal(options.signal, stream);
  if (!stream._construct) return;
  update(stream, { constructed: false });
  stream.once(CONSTRUCTED, proceed);
  /** @param {any} error */
  const finish = (error) => {
    update(stream, { constructed: true });
    if (error) fail(stream, error);
    stream.emit(CONSTRUCTED);
  };
  nextTick(() =>
    guard(
      (/** @type {any} */ done) => stream._construct(done),
      (error) => nextTick(finish, error),
    ),
  );
}

const CONSTRUCTED = Symbol("constructed");

/**
 * Calls a method that takes a callback, which also gets what the method throws. It is called once.
 * @param {any} method @param {Callback} callback
 */
function guard(method, callback) {
  let isDone = false;
  /** @param {any} error */
  const done = (error) => isDone || ((isDone = true), callback(error));
  try {
    method(done);
  } catch (error) {
    if (isDone) throw error;
    done(error);
  }
}

/** @param {any} stream @param {any} error */
function emitError(stream, error) {
  if (stateOf(stream).errorEmitted) return;
  update(stream, { errorEmitted: true });
  stream.emit("error", error);
}

/** @param {any} stream @param {any} error */
function fail(stream, error) {
  const state = stateOf(stream);
  if (state.destroyed) return;
  if (state.autoDestroy) return void stream.destroy(error);
  update(stream, { errored: state.errored ?? error });
  nextTick(emitError, stream, error);
}

/** @param {any} signal @param {any} stream */
function addAbortSignal(signal, stream) {
  stream.once(
    "close",
    onAbort(signal, () => stream.destroy(aborted(signal))),
  );
  return stream;
}

/** @type {Methods} */
const sharedMethods = {
  destroy(error, callback) {
    const state = stateOf(this);
    if (state.destroyed) return (callback?.(), this);
    update(this, { destroyed: true, errored: state.errored ?? error ?? null });
    /** @param {any} error */
    const close = (error) => {
      update(this, { closed: true, errored: state.errored ?? error ?? null });
      callback?.(error);
      nextTick(() => {
        if (error) emitError(this, error);
        update(this, { closeEmitted: true });
        if (state.emitClose) this.emit("close");
      });
    };
    const release = () => guard((/** @type {any} */ done) => this._destroy(error ?? null, done), close);
    if (state.constructed) release();
    else this.once(CONSTRUCTED, release);
    return this;
  },
  _destroy(error, callback) {
    callback(error);
  },
  async [Symbol.asyncDispose]() {
    this.destroy();
    await new Promise((resolve) => require("internal:stream/compose").finished(this, resolve));
  },
};

/**
 * Getters that read the state of one side, by the names that `fields` maps them to.
 * @param {any} side @param {any} fields
 */
function stateGetters(side, fields) {
  const all = {
    destroyed: "destroyed",
    closed: "closed",
    errored: "errored",
    [`${side}Length`]: "length",
    [`${side}ObjectMode`]: "objectMode",
    [`${side}HighWaterMark`]: "highWaterMark",
    ...fields,
  };
  /** @param {string} field */
  const getter = (field) =>
    /** @this {any} */ function () {
      return this[`_${side}State`]?.[field];
    };
  return Object.fromEntries(Object.entries(all).map(([name, field]) => [name, getter(field)]));
}

/**
 * A chunk of a stream of bytes, as a `Buffer`.
 * @param {any} chunk @param {any} [encoding]
 */
function toBytes(chunk, encoding) {
  const { Buffer } = require("internal:buffer");
  if (typeof chunk === "string") return Buffer.from(chunk, encoding);
  if (ArrayBuffer.isView(chunk))
    return Buffer.isBuffer(chunk) ? chunk : Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength);
  throw require("internal:errors").wrongType(
    "chunk",
    "of type string or an instance of Buffer, TypedArray, or DataView",
    chunk,
  );
}

/** @param {any} method */
const notImplemented = (method) =>
  coded(Error, "ERR_METHOD_NOT_IMPLEMENTED", `The ${method}() method is not implemented`);

module.exports = {
  Stream,
  addAbortSignal,
  commonState,
  defaultMarks,
  fail,
  guard,
  notImplemented,
  setUp,
  sharedMethods,
  stateGetters,
  toBytes,
};
