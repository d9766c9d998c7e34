// `stream.Readable`.
"use strict";
const { callable, coded, wrongType } = require("internal:errors");
const { nextTick } = require("internal:process");
const {
  Base,
  State,
  Stream,
  addAbortSignal,
  fail,
  mixIn,
  notImplemented,
  setUp,
  takeHooks,
  toBytes,
} = require("internal:stream/state");

/**
 * @typedef {import("./state.js").Options} Options
 * @typedef {import("./state.js").Target} Target
 * @typedef {string | Bytes} Chunk In object mode it is anything, and only passed on.
 */

const base = Stream.prototype;

class ReadableState extends State {
  /** The chunks before `head` have been read. @type {Chunk[]} */
  buffer = [];
  head = 0;
  /** @type {Target[]} */
  pipes = [];
  /** For each of `pipes`, the function that disconnects it. @type {(() => void)[]} */
  unpipers = [];
  /** @type {Target[]} */
  awaitingDrain = [];
  /** @type {boolean | null} */
  flowing = null;
  /** Whether the program has called `pause`, and not `resume` since. */
  paused = false;
  reading = false;
  readingMore = false;
  needReadable = false;
  emittedReadable = false;
  readableListening = false;
  resumeScheduled = false;
  dataEmitted = false;
  endEmitted = false;
  /** False once a program has said that it is not. */
  readable = true;
  /** @type {import("node:string_decoder").StringDecoder | null} */
  decoder = null;
  /** @type {BufferEncoding | null} */
  encoding = null;
  /** @param {Options} [options] */
  constructor(options) {
    super(options, "readable");
  }
  get pipesCount() {
    return this.pipes.length;
  }
}

/** @param {ReadableState} state @param {unknown} chunk @param {BufferEncoding} encoding @param {boolean} isFirst @returns {Chunk} */
function convert(state, chunk, encoding, isFirst) {
  if (chunk === undefined) return "";
  if (typeof chunk === "string" && encoding === state.encoding) return chunk;
  const bytes = toBytes(chunk, encoding);
  if (!state.decoder) return bytes;
  return isFirst ? bytes.toString(state.encoding ?? undefined) : state.decoder.write(bytes);
}

/** @param {Readable} stream @param {unknown} given @param {BufferEncoding | undefined} encoding @param {boolean} isFirst */
function addChunk(stream, given, encoding, isFirst) {
  const state = stream._readableState;
  if (!isFirst || given === null) state.reading = false;
  if (given === null) return (endInput(stream), false);
  let chunk = /** @type {Chunk} */ (given);
  try {
    if (!state.objectMode) chunk = convert(state, given, encoding || state.defaultEncoding, isFirst);
  } catch (error) {
    return (fail(stream, error), false);
  }
  if (state.objectMode || chunk.length > 0) {
    if (isFirst && state.endEmitted)
      return (
        fail(stream, coded(Error, "ERR_STREAM_UNSHIFT_AFTER_END_EVENT", "stream.unshift() after end event")),
        false
      );
    if (!isFirst && state.ended)
      return (fail(stream, coded(Error, "ERR_STREAM_PUSH_AFTER_EOF", "stream.push() after EOF")), false);
    if (state.destroyed || state.errored) return false;
    if (state.flowing && state.length === 0 && !state.sync && stream.listenerCount("data") > 0) emitData(stream, chunk);
    else {
      store(state, chunk, isFirst);
      if (state.needReadable) announce(stream);
    }
  }
  readMore(stream);
  return !state.ended && (state.length < state.highWaterMark || state.length === 0);
}

/** @param {ReadableState} state @param {Chunk} chunk @param {boolean} isFirst */
function store(state, chunk, isFirst) {
  state.length += state.objectMode ? 1 : chunk.length;
  if (isFirst) state.buffer.splice(state.head, 0, chunk);
  else state.buffer.push(chunk);
}

/**
 * Removes `count` units from the buffer, which has them.
 * @param {ReadableState} state @param {number} count @returns {Chunk}
 */
function take(state, count) {
  const parts = [];
  state.length -= count;
  for (let wanted = count; wanted > 0;) {
    const chunk = state.buffer[state.head];
    const size = state.objectMode ? 1 : chunk.length;
    parts.push(size <= wanted ? chunk : chunk.slice(0, wanted));
    if (size <= wanted) state.head++;
    else state.buffer[state.head] = chunk.slice(wanted);
    wanted -= size;
  }
  if (state.head * 2 >= state.buffer.length) [state.buffer, state.head] = [state.buffer.slice(state.head), 0];
  if (parts.length === 1) return parts[0];
  return state.decoder ? parts.join("") : require("internal:buffer").Buffer.concat(/** @type {Bytes[]} */ (parts));
}

/** @param {Readable} stream @param {Chunk} chunk */
function emitData(stream, chunk) {
  stream._readableState.dataEmitted = true;
  stream._readableState.awaitingDrain.length = 0;
  stream.emit("data", chunk);
}

/** @param {Readable} stream */
function endInput(stream) {
  const state = stream._readableState;
  if (state.ended) return;
  const rest = state.decoder?.end();
  if (rest) store(state, rest, false);
  state.ended = true;
  if (state.sync) return announce(stream);
  state.needReadable = false;
  state.emittedReadable = true;
  emitReadable(stream);
}

/** @param {Readable} stream */
function announce(stream) {
  const state = stream._readableState;
  state.needReadable = false;
  if (!state.emittedReadable) nextTick(emitReadable, stream);
  state.emittedReadable = true;
}

/** @param {Readable} stream */
function emitReadable(stream) {
  const state = stream._readableState;
  if (!state.destroyed && !state.errored && (state.length > 0 || state.ended)) stream.emit("readable");
  state.emittedReadable = false;
  state.needReadable ||= !state.flowing && !state.ended && state.length <= state.highWaterMark;
  flow(stream);
}

/** @param {Readable} stream */
function flow(stream) {
  while (stream._readableState.flowing && stream.read() !== null);
}

/** Fills the buffer in a later tick. @param {Readable} stream */
function readMore(stream) {
  const state = stream._readableState;
  if (state.readingMore || state.reading || !state.constructed) return;
  state.readingMore = true;
  nextTick(() => {
    const hasRoom = () => state.length < state.highWaterMark || (state.flowing && state.length === 0);
    for (let before = -1; before !== state.length && !state.ended && !state.reading && hasRoom(); stream.read(0))
      before = state.length;
    state.readingMore = false;
  });
}

/** `size` is NaN if any will do. @param {ReadableState} state @param {number} size */
function available(state, size) {
  if (size <= 0 || state.length === 0) return 0;
  if (state.objectMode) return 1;
  if (Number.isNaN(size)) return state.flowing || !state.decoder ? state.buffer[state.head].length : state.length;
  return size <= state.length ? size : state.ended ? state.length : 0;
}

/** @param {Readable} stream */
function emitEnd(stream) {
  const state = stream._readableState;
  if (state.endEmitted || state.errored || state.closeEmitted || state.length > 0) return;
  state.endEmitted = true;
  stream.emit("end");
  const [writing, duplex] = [
    stream._writableState,
    /** @type {Partial<Target> & { allowHalfOpen?: boolean }} */ (Object(stream)),
  ];
  if (duplex.writable && duplex.allowHalfOpen === false) nextTick(() => duplex.writable && duplex.end?.());
  else if (state.autoDestroy && (!writing || writing.finished || Reflect.get(writing, "writable") === false))
    stream.destroy();
}

/** Follows a change in who listens for `readable`. @param {Readable} stream */
function updateListening(stream) {
  const state = stream._readableState;
  state.readableListening = stream.listenerCount("readable") > 0;
  if (state.resumeScheduled && !state.paused) state.flowing = true;
  else if (stream.listenerCount("data") > 0) stream.resume();
  else if (!state.readableListening) state.flowing = null;
}

/** @param {Readable} source @param {Target} target @param {boolean} ends */
function pipe(source, target, ends) {
  const state = source._readableState;
  const release = () => {
    state.awaitingDrain = state.awaitingDrain.filter((other) => other !== target);
    if (state.awaitingDrain.length === 0 && source.listenerCount("data") > 0) source.resume();
  };
  const hold = () => state.pipes.includes(target) && (state.awaitingDrain.push(target), source.pause());
  const unpipe = () => source.unpipe(target);
  /** @param {unknown} chunk */
  const onData = (chunk) => {
    try {
      if (target.write(chunk) === false) hold();
    } catch (error) {
      if (!target.destroy) throw error;
      target.destroy(error);
    }
  };
  const onEnd = ends ? () => target.end() : unpipe;
  /** @param {unknown} error */
  const onError = (error) => {
    unpipe();
    if (target.listenerCount("error") === 0) target.emit("error", error);
  };
  const listeners = Object.entries({ drain: release, close: unpipe, finish: unpipe, error: onError });
  for (const [type, listener] of listeners)
    target[type === "error" && "prependListener" in target ? "prependListener" : "on"](type, listener);
  state.pipes.push(target);
  state.unpipers.push(() => {
    for (const [type, listener] of listeners) target.removeListener(type, listener);
    source.removeListener("data", onData);
    source.removeListener("end", onEnd);
    if (state.awaitingDrain.includes(target)) release();
  });
  if (state.endEmitted) nextTick(onEnd);
  else source.once("end", onEnd);
  source.on("data", onData);
  target.emit("pipe", source);
  if (target.writableNeedDrain) hold();
  else if (!state.flowing) source.resume();
}

/** @param {Readable} stream @param {{ destroyOnReturn?: boolean }} [options] @returns {AsyncGenerator<unknown>} */
async function* iterate(stream, options) {
  /** @type {((value?: unknown) => void) | undefined} */
  let wake;
  /** @type {{ error: unknown } | undefined} */
  let ending;
  const onReadable = () => wake?.();
  stream.on("readable", onReadable);
  const stop = require("internal:stream/finished").finished(
    stream,
    { writable: false },
    (error) => ((ending = { error }), wake?.()),
  );
  try {
    for (;;) {
      const chunk = stream.destroyed ? null : stream.read();
      if (chunk !== null) yield chunk;
      else if (ending?.error) throw ending.error;
      else if (ending) return;
      else await new Promise((resolve) => (wake = resolve));
    }
  } finally {
    if (!ending && options?.destroyOnReturn !== false) stream.destroy(require("internal:errors").aborted());
    else if (!ending?.error) (stream.removeListener("readable", onReadable), stop());
  }
}

class Readable extends Base {
  _readableState = new ReadableState();

  /** @param {number} size @returns {void} */
  _read(size) {
    throw (void size, notImplemented("_read"));
  }
  /** @param {unknown} chunk @param {BufferEncoding} [encoding] */
  push(chunk, encoding) {
    return addChunk(this, chunk, encoding, false);
  }
  /** @param {unknown} chunk @param {BufferEncoding} [encoding] */
  unshift(chunk, encoding) {
    return addChunk(this, chunk, encoding, true);
  }
  /** @param {number} [wanted] */
  read(wanted) {
    const state = this._readableState;
    const size = wanted === undefined ? NaN : Number.parseInt(`${wanted}`, 10);
    if (size > state.highWaterMark) state.highWaterMark = 2 ** Math.ceil(Math.log2(size));
    if (size !== 0) state.emittedReadable = false;
    if (
      size === 0 &&
      state.needReadable &&
      (state.ended || (state.length > 0 && state.length >= state.highWaterMark))
    ) {
      if (state.length === 0) nextTick(emitEnd, this);
      else announce(this);
      return null;
    }
    const isLow =
      state.needReadable || state.length === 0 || state.length - available(state, size) < state.highWaterMark;
    if (isLow && !state.ended && !state.reading && !state.destroyed && !state.errored && state.constructed) {
      state.reading = state.sync = true;
      state.needReadable ||= state.length === 0;
      try {
        this._read(state.highWaterMark);
      } catch (error) {
        fail(this, error);
      }
      state.sync = false;
    }
    const count = available(state, size);
    const chunk = count > 0 ? take(state, count) : null;
    if (!state.ended)
      state.needReadable ||= state.length === 0 || (chunk === null && state.length <= state.highWaterMark);
    else if (state.length === 0 && !state.endEmitted && (size !== count || count === 0)) nextTick(emitEnd, this);
    if (chunk !== null && !state.errorEmitted && !state.closeEmitted) emitData(this, chunk);
    return chunk;
  }
  /** @param {BufferEncoding} encoding */
  setEncoding(encoding) {
    const state = this._readableState;
    const decoder = new (require("internal:string_decoder").StringDecoder)(encoding);
    Object.assign(state, { decoder, encoding: Reflect.get(decoder, "encoding") });
    if (state.objectMode) return this;
    const text = state.buffer
      .slice(state.head)
      .map((chunk) => decoder.write(chunk))
      .join("");
    Object.assign(state, { buffer: text ? [text] : [], head: 0, length: text.length });
    return this;
  }
  /** @param {string | symbol} type @param {Listener} listener */
  on(type, listener) {
    base.on.call(this, type, listener);
    const state = this._readableState;
    if (type === "data" && state.flowing !== false) this.resume();
    if (type === "readable" && !state.endEmitted && !state.readableListening) {
      Object.assign(state, { readableListening: true, needReadable: true, flowing: false, emittedReadable: false });
      if (state.length > 0) announce(this);
      else if (!state.reading) nextTick(() => this.read(0));
    }
    return this;
  }
  /** @param {string | symbol} type @param {Listener} listener */
  removeListener(type, listener) {
    base.removeListener.call(this, type, listener);
    if (type === "readable") nextTick(updateListening, this);
    return this;
  }
  /** @param {(string | symbol)[]} types */
  removeAllListeners(...types) {
    base.removeAllListeners.apply(this, types);
    if (types[0] === "readable" || types[0] === undefined) nextTick(updateListening, this);
    return this;
  }
  resume() {
    const state = this._readableState;
    state.paused = false;
    if (state.flowing) return this;
    state.flowing = !state.readableListening;
    if (state.resumeScheduled) return this;
    state.resumeScheduled = true;
    nextTick(() => {
      if (!state.reading) this.read(0);
      state.resumeScheduled = false;
      this.emit("resume");
      flow(this);
      if (state.flowing && !state.reading) this.read(0);
    });
    return this;
  }
  pause() {
    const state = this._readableState;
    state.paused = true;
    if (state.flowing === false || state.destroyed) return this;
    state.flowing = false;
    this.emit("pause");
    return this;
  }
  isPaused() {
    return this._readableState.paused || this._readableState.flowing === false;
  }
  /** @template {Target} Sink @param {Sink} target @param {{ end?: boolean }} [options] */
  pipe(target, options) {
    pipe(this, target, options?.end !== false && !target._isStdio);
    return target;
  }
  /** @param {Target} [only] */
  unpipe(only) {
    const { pipes, unpipers } = this._readableState;
    for (const target of only ? [only] : [...pipes]) {
      const index = pipes.indexOf(target);
      if (index < 0) continue;
      pipes.splice(index, 1);
      if (pipes.length === 0) this.pause();
      target.emit("unpipe", this, { hasUnpiped: false });
      unpipers.splice(index, 1)[0]();
    }
    return this;
  }
  /** @param {InstanceType<typeof Stream> & { pause?(): void, resume?(): void }} old */
  wrap(old) {
    old.on("data", (/** @type {unknown} */ chunk) => this.push(chunk) || old.pause?.());
    old.on("end", () => this.push(null));
    old.on("error", (/** @type {unknown} */ error) => fail(this, error));
    old.on("close", () => this._readableState.ended || this.destroy());
    this._read = () => old.resume?.();
    return this;
  }
  /** @param {{ destroyOnReturn?: boolean }} [options] */
  iterator(options) {
    return iterate(this, options);
  }
  [Symbol.asyncIterator]() {
    return iterate(this);
  }
  get readable() {
    const state = this._readableState;
    return Boolean(state?.readable) && !state.destroyed && !state.errorEmitted && !state.endEmitted;
  }
  set readable(isReadable) {
    if (this._readableState) this._readableState.readable = Boolean(isReadable);
  }
  get readableAborted() {
    return this._readableState.readable && Boolean(this.destroyed || this.errored) && !this.readableEnded;
  }
  get readableBuffer() {
    return this._readableState?.buffer.slice(this._readableState.head);
  }
  get readableDidRead() {
    return this._readableState.dataEmitted;
  }
  get readableEncoding() {
    return this._readableState?.encoding ?? null;
  }
  get readableEnded() {
    return this._readableState?.endEmitted ?? false;
  }
  get readableFlowing() {
    return this._readableState.flowing;
  }
  set readableFlowing(flowing) {
    if (this._readableState) this._readableState.flowing = flowing;
  }
  get readableHighWaterMark() {
    return this._readableState.highWaterMark;
  }
  get readableLength() {
    return this._readableState.length;
  }
  get readableObjectMode() {
    return this._readableState?.objectMode ?? false;
  }
}

const { prototype } = Readable;
Object.assign(prototype, { addListener: prototype.on, off: prototype.removeListener });
for (const name of "compose drop every filter find flatMap forEach map reduce some take toArray".split(" ")) {
  /** @this {Readable} @param {unknown[]} values */
  const value = function (...values) {
    return Reflect.get(require("internal:stream/operators"), name)(this, ...values);
  };
  Object.defineProperty(prototype, name, { value, writable: true, configurable: true });
}
mixIn(Readable, Base, Stream);

const construct = callable(Readable, function Readable(/** @type {Options | undefined} */ options = undefined) {
  if (!(this instanceof Readable)) return Reflect.construct(Readable, [options]);
  this._readableState = new ReadableState(options);
  if (options?.encoding) prototype.setEncoding.call(this, options.encoding);
  takeHooks(this, options, ["read"]);
  setUp(this, options, () => this._readableState.needReadable && readMore(this));
  if (options?.signal && !("write" in this)) addAbortSignal(options.signal, this);
});

/** @param {unknown} items @param {Options} [options] @returns {Readable} */
function from(items, options) {
  const isWhole = typeof items === "string" || require("internal:buffer").Buffer.isBuffer(items);
  const source = Object(isWhole ? [items] : items);
  const isAsync = Symbol.asyncIterator in source;
  if (!isAsync && !(Symbol.iterator in source)) throw wrongType("iterable", "an instance of Iterable", items);
  /** @type {Iterator<unknown> | AsyncIterator<unknown>} */
  const iterator = source[isAsync ? Symbol.asyncIterator : Symbol.iterator]();
  let isReading = false;
  const read = async () => {
    if (isReading) return;
    isReading = true;
    try {
      for (let hasRoom = true; hasRoom;) {
        const step = /** @type {IteratorResult<unknown>} */ (isAsync ? await iterator.next() : iterator.next());
        const value = typeof Object(step.value).then === "function" ? await step.value : step.value;
        if (value === null && !step.done)
          throw coded(TypeError, "ERR_STREAM_NULL_VALUES", "May not write null values to stream");
        hasRoom = stream.push(step.done ? null : value);
      }
    } catch (error) {
      stream.destroy(error);
    }
    isReading = false;
  };
  /** @param {Error | null} error */
  const close = async (error) => {
    if (error && iterator.throw && (await iterator.throw(error)).done) return;
    await iterator.return?.();
  };
  /** @param {Error | null} error @param {Done} callback */
  const destroy = (error, callback) =>
    close(error).then(
      () => nextTick(callback, error),
      (other) => nextTick(callback, other || error),
    );
  const stream = new construct({ objectMode: true, highWaterMark: isWhole ? undefined : 1, ...options, read, destroy });
  return stream;
}

module.exports = Object.assign(construct, {
  ReadableState,
  from,
  /** @param {Parameters<Readable["wrap"]>[0]} old @param {Options} [options] */
  wrap: (old, options) => new construct({ objectMode: true, ...options }).wrap(old),
});
