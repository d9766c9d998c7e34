// `stream.Writable`.
"use strict";
const { callable, coded } = require("internal:errors");
const { nextTick } = require("internal:process");
const {
  Base,
  State,
  Stream,
  addAbortSignal,
  calledTwice,
  fail,
  guard,
  mixIn,
  noteError,
  notImplemented,
  setUp,
  takeHooks,
  toBytes,
} = require("internal:stream/state");

/**
 * @typedef {import("./state.js").Options} Options
 * @typedef {BufferEncoding | "buffer"} Encoding
 * @typedef {{ chunk: unknown, encoding: Encoding, size: number, callback?: Done }} Write
 */

class WritableState extends State {
  /** The writes before `head` have started. @type {Write[]} */
  buffered = [];
  head = 0;
  /** @type {Done[]} */
  endCallbacks = [];
  corked = 0;
  pendingcb = 0;
  writing = false;
  needDrain = false;
  ending = false;
  finalCalled = false;
  prefinished = false;
  finished = false;
  /** False once a program has said that it is not. */
  writable = true;
  /** @param {Options} [options] */
  constructor(options) {
    super(options, "writable");
    this.decodeStrings = options?.decodeStrings !== false;
  }
  getBuffer() {
    return this.buffered.slice(this.head);
  }
  get bufferedRequestCount() {
    return this.buffered.length - this.head;
  }
}

/** @param {string} call */
const destroyedError = (call) =>
  coded(Error, "ERR_STREAM_DESTROYED", `Cannot call ${call} after a stream was destroyed`);

/** @param {WritableState} state */
const canWrite = (state) => !state.writing && !state.corked && !state.errored && !state.destroyed && state.constructed;

/** @param {Writable} stream @param {Write[]} writes */
function start(stream, writes) {
  const state = stream._writableState;
  let isDone = false;
  /** @type {Done} */
  const done = (error) => {
    if (isDone) return fail(stream, calledTwice());
    isDone = true;
    endWrites(stream, writes, error);
  };
  state.writing = state.sync = true;
  if (writes.length > 1)
    stream._writev?.(
      writes.map(({ chunk, encoding }) => ({ chunk, encoding })),
      done,
    );
  else stream._write(writes[0].chunk, writes[0].encoding, done);
  state.sync = false;
}

/** Starts the writes that wait, for as long as each ends at once. @param {Writable} stream */
function flush(stream) {
  const state = stream._writableState;
  while (state.head < state.buffered.length && canWrite(state)) {
    const writes = state.buffered.slice(state.head, stream._writev ? undefined : state.head + 1);
    state.head += writes.length;
    if (state.head * 2 >= state.buffered.length) [state.buffered, state.head] = [state.getBuffer(), 0];
    start(stream, writes);
  }
}

/** @param {Writable} stream @param {Write[]} writes @param {Error | null | undefined} error */
function endWrites(stream, writes, error) {
  const state = stream._writableState;
  state.writing = false;
  for (const { size } of writes) state.length -= size;
  noteError(stream, error);
  if (!state.sync) {
    flush(stream);
    report(stream, writes, error);
  } else if (
    error ||
    state.destroyed ||
    (state.needDrain && state.length === 0) ||
    writes.some((write) => write.callback)
  ) {
    nextTick(report, stream, writes, error);
  } else {
    state.pendingcb -= writes.length;
    finishIfDue(stream, true);
  }
}

/** @param {Writable} stream @param {Write[]} writes @param {Error | null | undefined} error */
function report(stream, writes, error) {
  const state = stream._writableState;
  if (state.needDrain && state.length === 0 && !state.ending && !state.destroyed && !error) {
    state.needDrain = false;
    stream.emit("drain");
  }
  state.pendingcb -= writes.length;
  for (const { callback } of writes) callback?.(error ?? null);
  if (error || state.destroyed) dropWaiting(stream);
  if (error) fail(stream, error);
  else finishIfDue(stream, true);
}

/** Tells those who wait that the stream has failed. @param {Writable} stream */
function dropWaiting(stream) {
  const state = stream._writableState;
  if (state.writing) return;
  for (const { size, callback } of state.buffered.splice(state.head)) {
    state.length -= size;
    callback?.(state.errored ?? destroyedError("write"));
  }
  for (const callback of state.endCallbacks.splice(0)) callback(state.errored ?? destroyedError("end"));
}

/** @param {WritableState} state */
const isDue = (state) =>
  state.ending && !state.finished && state.length === 0 && state.head === state.buffered.length && canWrite(state);

/** @param {Writable} stream @param {boolean} waits Whether `finish` must wait for a tick. */
function finishIfDue(stream, waits) {
  const state = stream._writableState;
  if (!isDue(state)) return;
  if (!state.finalCalled) {
    state.finalCalled = true;
    if (typeof stream._final === "function") return callFinal(stream);
    state.prefinished = true;
    stream.emit("prefinish");
  }
  if (state.pendingcb > 0) return;
  state.pendingcb++;
  if (waits) nextTick(() => (isDue(state) ? finish(stream) : state.pendingcb--));
  else finish(stream);
}

/** @param {Writable} stream */
function callFinal(stream) {
  const state = stream._writableState;
  state.sync = true;
  state.pendingcb++;
  guard(
    (done) => stream._final?.(done),
    (error) => {
      if (error) {
        for (const callback of state.endCallbacks.splice(0)) callback(error);
        fail(stream, error, state.sync);
      } else if (isDue(state)) {
        state.prefinished = true;
        stream.emit("prefinish");
        nextTick(finish, stream);
      }
    },
  );
  state.sync = false;
}

/** @param {Writable} stream */
function finish(stream) {
  const state = stream._writableState;
  state.pendingcb--;
  state.finished = true;
  for (const callback of state.endCallbacks.splice(0)) callback(null);
  stream.emit("finish");
  const reading = stream._readableState;
  if (state.autoDestroy && (!reading || reading.endEmitted || Reflect.get(reading, "readable") === false))
    stream.destroy();
}

/** @param {unknown} encoding */
function checkEncoding(encoding) {
  if (encoding !== "buffer" && !require("internal:buffer").Buffer.isEncoding(/** @type {string} */ (encoding)))
    throw coded(TypeError, "ERR_UNKNOWN_ENCODING", `Unknown encoding: ${encoding}`);
}

/**
 * Gives whether there is room for more, or the error that refused the chunk.
 * @param {Writable} stream @param {unknown} chunk @param {Encoding | undefined} encoding @param {Done} [callback]
 */
function write(stream, chunk, encoding, callback) {
  const state = stream._writableState;
  if (chunk === null) throw coded(TypeError, "ERR_STREAM_NULL_VALUES", "May not write null values to stream");
  if (encoding && !state.objectMode) checkEncoding(encoding);
  encoding ||= state.defaultEncoding;
  if (!state.objectMode && (state.decodeStrings || typeof chunk !== "string"))
    [chunk, encoding] = [toBytes(chunk, encoding === "buffer" ? undefined : encoding), "buffer"];
  if (state.ending || state.destroyed) {
    const error = state.ending
      ? coded(Error, "ERR_STREAM_WRITE_AFTER_END", "write after end")
      : destroyedError("write");
    if (callback) nextTick(callback, error);
    fail(stream, error, true);
    return error;
  }
  const request = {
    chunk,
    encoding,
    size: state.objectMode ? 1 : /** @type {Bytes | string} */ (chunk).length,
    callback,
  };
  state.length += request.size;
  state.pendingcb++;
  if (state.head === state.buffered.length && canWrite(state)) start(stream, [request]);
  else state.buffered.push(request);
  flush(stream);
  const hasRoom = state.length < state.highWaterMark || state.length === 0;
  state.needDrain ||= !hasRoom;
  return hasRoom && !state.errored && !state.destroyed;
}

class Writable extends Base {
  _writableState = new WritableState();
  /** @type {((writes: { chunk: unknown, encoding: Encoding }[], done: Done) => void) | undefined} */
  _writev;
  /** @type {((done: Done) => void) | undefined} */
  _final;

  /** @template {import("./state.js").Target} Sink @param {Sink} target */
  pipe(target) {
    fail(this, coded(Error, "ERR_STREAM_CANNOT_PIPE", "Cannot pipe, not readable"));
    return target;
  }
  /** @param {unknown} chunk @param {Encoding | Done} [encoding] @param {Done} [callback] */
  write(chunk, encoding, callback) {
    if (typeof encoding === "function") return write(this, chunk, undefined, encoding) === true;
    return write(this, chunk, encoding, typeof callback === "function" ? callback : undefined) === true;
  }
  /** @param {unknown} chunk @param {Encoding} encoding @param {Done} callback */
  _write(chunk, encoding, callback) {
    if (!this._writev) throw notImplemented("_write");
    this._writev([{ chunk, encoding }], callback);
  }
  /** `end(chunk, encoding, callback)`, of which each may be left out. @param {unknown[]} values */
  end(...values) {
    const state = this._writableState;
    const index = values.findIndex((value) => typeof value === "function");
    const [callback] = /** @type {(Done | undefined)[]} */ (index < 0 ? [] : values.splice(index));
    const hasChunk = values[0] !== undefined && values[0] !== null;
    const outcome = hasChunk && write(this, values[0], /** @type {Encoding | undefined} */ (values[1]));
    let error = outcome instanceof Error ? outcome : null;
    state.corked = 0;
    flush(this);
    if (!error && !state.ending && !state.errored) {
      state.ending = true;
      finishIfDue(this, true);
      state.ended = true;
    } else if (!error && callback && state.finished) {
      error = coded(Error, "ERR_STREAM_ALREADY_FINISHED", "Cannot call end after a stream was finished");
    }
    if (!callback) return this;
    error ??= state.errored ?? (state.destroyed ? destroyedError("end") : null);
    if (error || state.finished) nextTick(callback, error);
    else state.endCallbacks.push(callback);
    return this;
  }
  /** @param {unknown} [error] @param {Done} [callback] @returns {this} */
  destroy(error, callback) {
    const state = this._writableState;
    if (!state.destroyed && (state.bufferedRequestCount > 0 || state.endCallbacks.length > 0))
      nextTick(dropWaiting, this);
    Base.prototype.destroy.call(this, error, callback);
    return this;
  }
  cork() {
    this._writableState.corked++;
  }
  uncork() {
    this._writableState.corked = Math.max(this._writableState.corked - 1, 0);
    flush(this);
  }
  /** @param {BufferEncoding} encoding */
  setDefaultEncoding(encoding) {
    checkEncoding(encoding);
    this._writableState.defaultEncoding = /** @type {BufferEncoding} */ (encoding.toLowerCase());
    return this;
  }
  get writable() {
    const state = this._writableState;
    return Boolean(state?.writable) && !state.destroyed && !state.errored && !state.ending;
  }
  set writable(isWritable) {
    if (this._writableState) this._writableState.writable = Boolean(isWritable);
  }
  get writableAborted() {
    return this._writableState.writable && Boolean(this.destroyed || this.errored) && !this.writableFinished;
  }
  get writableBuffer() {
    return this._writableState?.getBuffer();
  }
  get writableCorked() {
    return this._writableState?.corked ?? 0;
  }
  get writableEnded() {
    return this._writableState?.ending ?? false;
  }
  get writableFinished() {
    return this._writableState?.finished ?? false;
  }
  get writableHighWaterMark() {
    return this._writableState?.highWaterMark;
  }
  get writableLength() {
    return this._writableState?.length;
  }
  get writableNeedDrain() {
    return Boolean(this._writableState?.needDrain) && !this.destroyed && !this.writableEnded;
  }
  get writableObjectMode() {
    return this._writableState?.objectMode ?? false;
  }
}

mixIn(Writable, Base, Stream);
module.exports = callable(Writable, function Writable(/** @type {Options | undefined} */ options = undefined) {
  if (!(this instanceof Writable)) return Reflect.construct(Writable, [options]);
  this._writableState = new WritableState(options);
  takeHooks(this, options, ["write", "writev", "final"]);
  setUp(this, options, () => (flush(this), finishIfDue(this, false)));
  if (options?.signal && !this._readableState) addAbortSignal(options.signal, this);
});
Object.assign(module.exports, { WritableState });

// A duplex stream inherits from `Readable`, and counts as writable too.
Object.defineProperty(module.exports, Symbol.hasInstance, {
  /** @this {Function} @param {Partial<Writable> | undefined} value */
  value(value) {
    if (Function.prototype[Symbol.hasInstance].call(this, value)) return true;
    if (this !== module.exports || !(value instanceof Stream)) return false;
    return (
      Reflect.get(value, "_writableState") instanceof WritableState ||
      value instanceof require("internal:stream/duplex").Duplex
    );
  },
});

const standIn = require("internal:native/engine").ifLoaded("process/output");
if (standIn) Object.setPrototypeOf(standIn, Writable.prototype);
