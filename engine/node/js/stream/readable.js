// `stream.Readable`.
"use strict";
/** @type {Record<string, any> & { defineClass: DefineClass }} */
const { coded, defineClass } = require("internal:errors");
const { nextTick } = require("internal:process");
const {
  Stream,
  commonState,
  fail,
  notImplemented,
  setUp,
  sharedMethods,
  stateGetters,
  toBytes,
} = require("internal:stream/state");

const base = Stream.prototype;

/** @param {any} [options] */
function Readable(options) {
  if (!(this instanceof Readable)) return Reflect.construct(Readable, [options]);
  this._readableState = {
    ...commonState(options, "readable"),
    // The chunks before `head` have been read.
    buffer: [],
    head: 0,
    pipes: [],
    // For each of `pipes`, the function that disconnects it.
    unpipers: new Map(),
    awaitingDrain: new Set(),
    flowing: null,
    reading: false,
    readingMore: false,
    needReadable: false,
    emittedReadable: false,
    resumeScheduled: false,
    dataEmitted: false,
    endEmitted: false,
    decoder: null,
    encoding: null,
  };
  if (options?.encoding) Readable.prototype.setEncoding.call(this, options.encoding);
  setUp(this, options, ["read"], () => this._readableState.needReadable && readMore(this));
}

/** @param {any} stream @param {any} chunk @param {any} encoding @param {boolean} isFirst */
function addChunk(stream, chunk, encoding, isFirst) {
  const state = stream._readableState;
  if (!isFirst || chunk === null) state.reading = false;
  if (chunk === null) return (endInput(stream), false);
  if (chunk === undefined && !state.objectMode) chunk = "";
  else if (
    !state.objectMode &&
    !(typeof chunk === "string" && (encoding ?? state.defaultEncoding) === state.encoding)
  ) {
    chunk = toBytes(chunk, encoding ?? state.defaultEncoding);
    if (state.decoder) chunk = isFirst ? chunk.toString(state.encoding) : state.decoder.write(chunk);
  }
  if (state.objectMode || chunk.length > 0) {
    if (isFirst && state.endEmitted)
      fail(stream, coded(Error, "ERR_STREAM_UNSHIFT_AFTER_END_EVENT", "stream.unshift() after end event"));
    if (!isFirst && state.ended) fail(stream, coded(Error, "ERR_STREAM_PUSH_AFTER_EOF", "stream.push() after EOF"));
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

/** @param {any} state @param {any} chunk @param {boolean} isFirst */
function store(state, chunk, isFirst) {
  state.length += state.objectMode ? 1 : chunk.length;
  if (isFirst) state.buffer.splice(state.head, 0, chunk);
  else state.buffer.push(chunk);
}

/**
 * Removes `count` units from the buffer, which has them.
 * @param {any} state @param {number} count
 */
function take(state, count) {
  const parts = [];
  state.length -= count;
  for (let wanted = count; wanted > 0; wanted -= state.objectMode ? 1 : parts.at(-1).length) {
    const chunk = state.buffer[state.head];
    const isWhole = state.objectMode || chunk.length <= wanted;
    parts.push(isWhole ? chunk : chunk.slice(0, wanted));
    if (isWhole) state.head++;
    else state.buffer[state.head] = chunk.slice(wanted);
  }
  if (state.head * 2 >= state.buffer.length) [state.buffer, state.head] = [state.buffer.slice(state.head), 0];
  return parts.length === 1
    ? parts[0]
    : state.decoder
      ? parts.join("")
      : require("internal:buffer").Buffer.concat(parts);
}

/** @param {any} stream @param {any} chunk */
function emitData(stream, chunk) {
  stream._readableState.dataEmitted = true;
  stream.emit("data", chunk);
}

/** @param {any} stream */
function endInput(stream) {
  const state = stream._readableState;
  if (state.ended) return;
  const rest = state.decoder?.end();
  if (rest) store(state, rest, false);
  state.ended = true;
  if (state.sync) return announce(stream);
  state.needReadable = false;
  emitReadable(stream);
}

/** @param {any} stream */
function announce(stream) {
  const state = stream._readableState;
  state.needReadable = false;
  if (!state.emittedReadable) nextTick(emitReadable, stream);
  state.emittedReadable = true;
}

/** @param {any} stream */
function emitReadable(stream) {
  const state = stream._readableState;
  if (!state.destroyed && !state.errored && (state.length > 0 || state.ended)) stream.emit("readable");
  state.emittedReadable = false;
  state.needReadable ||= !state.flowing && !state.ended && state.length <= state.highWaterMark;
  flow(stream);
}

/** @param {any} stream */
function flow(stream) {
  while (stream._readableState.flowing && stream.read() !== null);
}

/**
 * Fills the buffer in a later tick.
 * @param {any} stream
 */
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

/** @param {any} state @param {number} size */
function available(state, size) {
  if (size <= 0 || state.length === 0) return 0;
  if (state.objectMode) return 1;
  if (size === undefined) return state.flowing || !state.decoder ? state.buffer[state.head].length : state.length;
  return size <= state.length ? size : state.ended ? state.length : 0;
}

/** @param {any} stream */
function emitEnd(stream) {
  const state = stream._readableState;
  if (state.endEmitted || state.errored || state.closeEmitted || state.length > 0) return;
  state.endEmitted = true;
  stream.emit("end");
  const writing = stream._writableState;
  if (stream.writable && stream.allowHalfOpen === false) nextTick(() => stream.writable && stream.end());
  else if (state.autoDestroy && (!writing || writing.finished)) stream.destroy();
}

/** @param {any} source @param {any} target @param {any} [options] */
function pipe(source, target, options) {
  const state = source._readableState;
  const release = () =>
    state.awaitingDrain.delete(target) &&
    state.awaitingDrain.size === 0 &&
    source.listenerCount("data") > 0 &&
    source.resume();
  const hold = () => state.pipes.includes(target) && (state.awaitingDrain.add(target), source.pause());
  const unpipe = () => source.unpipe(target);
  /** @param {any} chunk */
  const onData = (chunk) => target.write(chunk) === false && hold();
  const onEnd = options?.end === false || target._isStdio ? unpipe : () => target.end();
  /** @param {any} error */
  const onError = (error) => {
    unpipe();
    if (target.listenerCount("error") === 0) target.emit("error", error);
  };
  const listeners = Object.entries({ drain: release, close: unpipe, finish: unpipe, error: onError });
  for (const [type, listener] of listeners) target.prependListener(type, listener);
  state.pipes.push(target);
  state.unpipers.set(target, () => {
    for (const [type, listener] of listeners) target.removeListener(type, listener);
    source.removeListener("data", onData);
    source.removeListener("end", onEnd);
    release();
  });
  if (state.endEmitted) nextTick(onEnd);
  else source.once("end", onEnd);
  source.on("data", onData);
  target.emit("pipe", source);
  if (target.writableNeedDrain) hold();
  else source.resume();
  return target;
}

/** @param {any} stream @param {any} [options] */
async function* iterate(stream, options) {
  /** @type {Callback | undefined} */
  let wake;
  /** @type {{ error: unknown } | undefined} */
  let ending;
  const onReadable = () => wake?.();
  stream.on("readable", onReadable);
  require("internal:stream/compose").finished(
    stream,
    { writable: false },
    (/** @type {any} */ error) => ((ending = { error }), wake?.()),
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
    if (!ending && options?.destroyOnReturn !== false) stream.destroy();
    else stream.removeListener("readable", onReadable);
  }
}

/** @type {Methods} */
const methods = {
  ...sharedMethods,
  _read() {
    throw notImplemented("_read");
  },
  push(chunk, encoding) {
    return addChunk(this, chunk, encoding, false);
  },
  unshift(chunk, encoding) {
    return addChunk(this, chunk, encoding, true);
  },
  read(size) {
    const state = this._readableState;
    size ??= undefined;
    if (size > state.highWaterMark) state.highWaterMark = size;
    if (size !== 0) state.emittedReadable = false;
    const isLow =
      state.needReadable || state.length === 0 || state.length - available(state, size) < state.highWaterMark;
    const isFull = size === 0 && state.length > 0 && state.length >= state.highWaterMark;
    if (isLow && !isFull && !state.ended && !state.reading && !state.destroyed && !state.errored && state.constructed) {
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
    else if (state.length === 0 && !state.endEmitted) nextTick(emitEnd, this);
    if (chunk !== null && !state.errorEmitted && !state.closeEmitted) emitData(this, chunk);
    return chunk;
  },
  setEncoding(encoding) {
    const state = this._readableState;
    const decoder = new (require("internal:string_decoder").StringDecoder)(encoding);
    Object.assign(state, { decoder, encoding: decoder.encoding });
    if (state.objectMode) return this;
    const text = state.buffer
      .slice(state.head)
      .map((/** @type {any} */ chunk) => decoder.write(chunk))
      .join("");
    Object.assign(state, { buffer: text ? [text] : [], head: 0, length: text.length });
    return this;
  },
  on(type, listener) {
    base.on.call(this, type, listener);
    const state = this._readableState;
    if (type === "data" && state.flowing !== false) this.resume();
    if (type === "readable" && !state.endEmitted && this.listenerCount(type) === 1) {
      Object.assign(state, { needReadable: true, flowing: false, emittedReadable: false });
      if (state.length > 0) announce(this);
      else if (!state.reading) nextTick(() => this.read(0));
    }
    return this;
  },
  removeListener(type, listener) {
    base.removeListener.call(this, type, listener);
    if (type !== "readable") return this;
    nextTick(() => {
      if (this.listenerCount("data") > 0) this.resume();
      else if (this.listenerCount(type) === 0) this._readableState.flowing ||= null;
    });
    return this;
  },
  resume() {
    const state = this._readableState;
    if (state.flowing) return this;
    state.flowing = this.listenerCount("readable") === 0;
    if (state.resumeScheduled) return this;
    state.resumeScheduled = true;
    nextTick(() => {
      if (!state.reading) this.read(0);
      state.resumeScheduled = false;
      this.emit("resume");
      flow(this);
    });
    return this;
  },
  pause() {
    if (this._readableState.flowing === false) return this;
    this._readableState.flowing = false;
    this.emit("pause");
    return this;
  },
  isPaused() {
    return this._readableState.flowing === false;
  },
  pipe(target, options) {
    return pipe(this, target, options);
  },
  unpipe(only) {
    const state = this._readableState;
    for (const target of state.pipes.filter((/** @type {any} */ each) => !only || each === only)) {
      state.pipes = state.pipes.filter((/** @type {any} */ each) => each !== target);
      state.unpipers.get(target)?.();
      state.unpipers.delete(target);
      if (state.pipes.length === 0) this.pause();
      target.emit("unpipe", this);
    }
    return this;
  },
  wrap(old) {
    old.on("data", (/** @type {any} */ chunk) => this.push(chunk) || old.pause?.());
    old.on("end", () => this.push(null));
    old.on("error", (/** @type {any} */ error) => this.destroy(error));
    this._read = () => old.resume?.();
    return this;
  },
  iterator(options) {
    return iterate(this, options);
  },
  [Symbol.asyncIterator]() {
    return iterate(this, {});
  },
};

module.exports = defineClass(
  Readable,
  Stream,
  { ...methods, addListener: methods.on, off: methods.removeListener },
  {
    ...stateGetters("readable", {
      readableEnded: "endEmitted",
      readableFlowing: "flowing",
      readableEncoding: "encoding",
      readableDidRead: "dataEmitted",
    }),
    readable() {
      const state = this._readableState;
      return Boolean(state) && !state.destroyed && !state.errorEmitted && !state.endEmitted;
    },
    readableAborted() {
      return this.destroyed && !this.readableEnded;
    },
  },
);

/** @param {any} items @param {any} [options] */
Readable.from = (items, options) => {
  if (typeof items === "string" || ArrayBuffer.isView(items)) items = [items];
  const iterator = items[Symbol.asyncIterator]?.() ?? items[Symbol.iterator]();
  /** @type {Methods} */
  const source = {
    async read() {
      try {
        const { value, done } = await iterator.next();
        if (value === null && !done)
          throw coded(TypeError, "ERR_STREAM_NULL_VALUES", "May not write null values to stream");
        this.push(done ? null : await value);
      } catch (error) {
        this.destroy(error);
      }
    },
    destroy: (error, callback) => Promise.resolve(iterator.return?.()).then(() => callback(error), callback),
  };
  return new module.exports({ objectMode: true, highWaterMark: 1, ...options, ...source });
};
