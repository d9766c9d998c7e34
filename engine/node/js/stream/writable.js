// `stream.Writable`.
"use strict";
/** @type {Record<string, any> & { defineClass: DefineClass }} */
const { coded, defineClass } = require("internal:errors");
const { nextTick } = require("internal:process");
const {
  Stream,
  commonState,
  fail,
  guard,
  notImplemented,
  setUp,
  sharedMethods,
  stateGetters,
  toBytes,
} = require("internal:stream/state");

/** @param {any} [options] */
function Writable(options) {
  if (!(this instanceof Writable)) return Reflect.construct(Writable, [options]);
  this._writableState = {
    ...commonState(options, "writable"),
    decodeStrings: options?.decodeStrings !== false,
    // The writes before `head` have started.
    buffered: [],
    head: 0,
    endCallbacks: [],
    corked: 0,
    pendingcb: 0,
    writing: false,
    needDrain: false,
    ending: false,
    finalCalled: false,
    finished: false,
  };
  setUp(this, options, ["write", "writev", "final"], () => proceed(this));
}

/** @param {string} call */
const destroyedError = (call) =>
  coded(Error, "ERR_STREAM_DESTROYED", `Cannot call ${call} after a stream was destroyed`);

/**
 * Starts the writes that wait, for as long as each ends at once.
 * @param {any} stream
 */
function flush(stream) {
  const state = stream._writableState;
  while (
    state.head < state.buffered.length &&
    !state.writing &&
    !state.corked &&
    !state.errored &&
    !state.destroyed &&
    state.constructed
  ) {
    const start = state.head;
    state.head = stream._writev ? state.buffered.length : start + 1;
    const writes = state.buffered.slice(start, state.head);
    if (state.head * 2 >= state.buffered.length) [state.buffered, state.head] = [state.buffered.slice(state.head), 0];
    let isDone = false;
    /** @param {any} error */
    const done = (error) => {
      if (isDone) return fail(stream, coded(Error, "ERR_MULTIPLE_CALLBACK", "Callback called multiple times"));
      isDone = true;
      endWrites(stream, writes, error);
    };
    state.writing = state.sync = true;
    if (writes.length > 1)
      stream._writev(
        writes.map((/** @type {any} */ { chunk, encoding }) => ({ chunk, encoding })),
        done,
      );
    else stream._write(writes[0].chunk, writes[0].encoding, done);
    state.sync = false;
  }
}

/** @param {any} stream @param {any[]} writes @param {any} error */
function endWrites(stream, writes, error) {
  const state = stream._writableState;
  state.writing = false;
  for (const { size } of writes) state.length -= size;
  if (error) state.errored ??= error;
  const report = () => {
    if (state.needDrain && state.length === 0 && !state.ending && !state.destroyed && !error) {
      state.needDrain = false;
      stream.emit("drain");
    }
    state.pendingcb -= writes.length;
    for (const { callback } of writes) callback?.(error ?? null);
    if (error) fail(stream, error);
    proceed(stream);
  };
  if (state.sync) return nextTick(report);
  flush(stream);
  report();
}

/**
 * Does whatever is due: more writes, the final step, or telling those who wait that the stream has failed.
 * @param {any} stream
 */
function proceed(stream) {
  const state = stream._writableState;
  flush(stream);
  if ((state.destroyed || state.errored) && !state.writing) {
    const dropped = state.buffered.splice(state.head);
    for (const { size, callback } of dropped) {
      state.length -= size;
      callback?.(state.errored ?? destroyedError("write"));
    }
    for (const callback of state.endCallbacks.splice(0)) callback(state.errored ?? destroyedError("end"));
  } else if (state.ending && state.constructed && state.pendingcb === 0 && !state.finalCalled) {
    state.finalCalled = true;
    /** @param {any} error */
    const finalized = (error) => {
      if (error) return fail(stream, error);
      stream.emit("prefinish");
      nextTick(finish, stream);
    };
    guard((/** @type {any} */ done) => (stream._final ? stream._final(done) : done()), finalized);
  }
}

/** @param {any} stream */
function finish(stream) {
  const state = stream._writableState;
  if (state.errored || state.closeEmitted) return;
  state.finished = true;
  for (const callback of state.endCallbacks.splice(0)) callback(null);
  stream.emit("finish");
  if (state.autoDestroy && (stream._readableState?.endEmitted ?? true)) stream.destroy();
}

/** @type {Methods} */
const methods = {
  ...sharedMethods,
  destroy(error, callback) {
    nextTick(proceed, this);
    return sharedMethods.destroy.call(this, error, callback);
  },
  _write(chunk, encoding, callback) {
    if (!this._writev) throw notImplemented("_write");
    this._writev([{ chunk, encoding }], callback);
  },
  write(chunk, encoding, callback) {
    const state = this._writableState;
    if (typeof encoding === "function") [encoding, callback] = [undefined, encoding];
    if (typeof callback !== "function") callback = undefined;
    if (chunk === null) throw coded(TypeError, "ERR_STREAM_NULL_VALUES", "May not write null values to stream");
    encoding ||= state.defaultEncoding;
    if (!state.objectMode && (state.decodeStrings || typeof chunk !== "string"))
      [chunk, encoding] = [toBytes(chunk, encoding), "buffer"];
    if (state.ending || state.destroyed) {
      const error = state.ending
        ? coded(Error, "ERR_STREAM_WRITE_AFTER_END", "write after end")
        : destroyedError("write");
      if (callback) nextTick(callback, error);
      fail(this, error);
      return false;
    }
    const size = state.objectMode ? 1 : chunk.length;
    state.length += size;
    state.pendingcb++;
    state.buffered.push({ chunk, encoding, size, callback });
    flush(this);
    const hasRoom = state.length < state.highWaterMark || state.length === 0;
    state.needDrain ||= !hasRoom;
    return hasRoom && !state.errored && !state.destroyed;
  },
  end(...values) {
    const state = this._writableState;
    const index = values.findIndex((value) => typeof value === "function");
    const [callback] = index < 0 ? [] : values.splice(index);
    if (values[0] !== undefined && values[0] !== null) Writable.prototype.write.call(this, values[0], values[1]);
    if (state.finished || state.destroyed) {
      const error = state.finished
        ? coded(Error, "ERR_STREAM_ALREADY_FINISHED", "Cannot call end after a stream was finished")
        : destroyedError("end");
      if (callback) nextTick(callback, error);
      return this;
    }
    if (callback) state.endCallbacks.push(callback);
    Object.assign(state, { corked: 0, ending: true, ended: true });
    proceed(this);
    return this;
  },
  cork() {
    this._writableState.corked++;
  },
  uncork() {
    this._writableState.corked = Math.max(this._writableState.corked - 1, 0);
    flush(this);
  },
  setDefaultEncoding(encoding) {
    this._writableState.defaultEncoding = encoding;
    return this;
  },
};

module.exports = defineClass(Writable, Stream, methods, {
  ...stateGetters("writable", {
    writableEnded: "ending",
    writableFinished: "finished",
    writableCorked: "corked",
    writableNeedDrain: "needDrain",
  }),
  writable() {
    const state = this._writableState;
    return Boolean(state) && !state.destroyed && !state.errored && !state.ending;
  },
});

// A duplex stream inherits from `Readable`, and counts as writable too.
Object.defineProperty(Writable, Symbol.hasInstance, {
  /** @param {any} value */
  value(value) {
    /** @param {any} Class */
    const isInstance = (Class) => Function.prototype[Symbol.hasInstance].call(Class, value);
    return (
      isInstance(this) || (this === Writable && isInstance(Stream) && isInstance(require("internal:stream").Duplex))
    );
  },
});

const standIn = require("internal:native/engine").ifLoaded("process/output");
if (standIn) Object.setPrototypeOf(standIn, Writable.prototype);
