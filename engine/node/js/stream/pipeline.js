// `stream.pipeline`, and `node:stream/promises`.
"use strict";
const { aborted, checkType, coded, onAbort, promisifiedAs } = require("internal:errors");
const { nextTick } = require("internal:process");
const { finished, isStream } = require("internal:stream/finished");

/**
 * @typedef {import("./finished.js").AnyStream} AnyStream
 * @typedef {WithSignal & { end?: boolean }} Options
 * @typedef {(error: Failure | undefined, result: unknown) => void} Ended
 */

/** Writes what an iterable gives, as fast as the stream takes it. @param {AsyncIterable<unknown>} source @param {AnyStream} target @param {boolean} ends */
async function pump(source, target, ends) {
  /** @type {{ error: unknown } | undefined} */
  let ending;
  /** @type {((value?: unknown) => void) | undefined} */
  let wake;
  const onDrain = () => wake?.();
  const wait = () => ending ?? new Promise((resolve) => (wake = resolve));
  const stop = finished(target.on("drain", onDrain), { readable: false }, (error) => ((ending = { error }), wake?.()));
  try {
    for await (const chunk of source) {
      if (!target.write?.(chunk)) await wait();
      if (ending) break;
    }
    if (ends && !ending) target.end?.();
    while (ends && !ending) await wait();
    if (ending?.error) throw ending.error;
  } finally {
    stop();
    target.removeListener("drain", onDrain);
  }
}

/** @param {unknown} source @returns {AsyncIterable<unknown>} */
function iterableOf(source) {
  const given = Object(source);
  if (Symbol.asyncIterator in given || Symbol.iterator in given) return /** @type {AsyncIterable<unknown>} */ (source);
  if (isStream(source)) return require("internal:stream/readable").wrap(/** @type {never} */ (source));
  const expected = "an instance of Readable, Iterable, AsyncIterable, ReadableStream, or TransformStream";
  throw require("internal:errors").wrongType("val", expected, source);
}

/** Gives the last stage. @param {unknown[]} stages @param {Options} options @param {Ended} callback @returns {AnyStream} */
function join(stages, options, callback) {
  if (stages.length === 1 && Array.isArray(stages[0])) stages = stages[0];
  if (stages.length < 2) throw coded(TypeError, "ERR_MISSING_ARGS", 'The "streams" argument must be specified');
  /** The streams that have not ended. @type {Set<AnyStream>} */
  const open = new Set();
  /** @type {AbortController | undefined} */
  let controller;
  /** @type {Failure | undefined} */
  let failure;
  /** @type {unknown} */
  let result;
  let waiting = 0;
  /** @param {Failure} error */
  const abort = (error) => {
    if (!failure || failure.code === "ERR_STREAM_PREMATURE_CLOSE" || failure.name === "AbortError") failure = error;
    for (const stream of open) if (open.delete(stream)) stream.destroy?.(failure);
    controller?.abort();
  };
  const stopAborting = onAbort(options.signal, () => nextTick(abort, aborted(options.signal)));
  /** Counts one more thing to wait for. @returns {Done} */
  const expect = () => {
    waiting++;
    return (error) => {
      if (error) abort(error);
      if (--waiting === 0) (stopAborting(), nextTick(callback, failure, result));
    };
  };
  /** @param {Promise<unknown>} promise */
  const follow = (promise) => {
    const done = expect();
    promise.then((value) => done(void (result ??= value)), done);
  };
  /** @type {unknown} */
  let source;
  stages.forEach((stage, index) => {
    const isLast = index === stages.length - 1;
    const ends = !isLast || options.end !== false;
    if (typeof stage === "function") {
      const context = { signal: (controller ??= new AbortController()).signal };
      source = index === 0 ? stage(context) : stage(iterableOf(source), context);
      if (!isLast) return;
      const rest = new (require("internal:stream/duplex").PassThrough)({ objectMode: true });
      const promise = /** @type {Promise<unknown>} */ (source);
      if (typeof promise?.then !== "function") follow(pump(iterableOf(source), rest, ends));
      else follow(promise.then((value) => (rest.end(value), value)));
      open.add((source = rest.on("error", () => {})));
    } else if (isStream(stage)) {
      if (ends) open.add(stage);
      finished(stage, { readable: !isLast, writable: index > 0 }, () => open.delete(stage));
      stage.on("error", (/** @type {Failure} */ error) => error?.name === "AbortError" || abort(error));
      if (index > 0 && isStream(source)) {
        const from = source;
        from.pipe?.(stage, { end: false });
        if (ends && from._readableState?.endEmitted) nextTick(() => stage.end?.());
        else if (ends) from.once("end", () => stage.end?.());
        finished(from, { readable: true, writable: false }, expect());
        if (ends) finished(stage, { readable: false, writable: true }, expect());
      } else if (index > 0) follow(pump(iterableOf(source), stage, ends));
      source = stage;
    } else source = index === 0 ? iterableOf(stage) : require("internal:stream/compose").from(stage);
  });
  return /** @type {AnyStream} */ (source);
}

/** @param {unknown[]} stages */
function pipeline(...stages) {
  const callback = stages.pop();
  checkType(callback, "function", "streams[stream.length - 1]");
  return join(stages, {}, /** @type {Ended} */ (callback));
}

const promises = {
  /** @param {AnyStream} stream @param {import("./finished.js").Options} [options] */
  finished: (stream, options) =>
    new Promise((resolve, reject) => {
      const stop = finished(stream, options ?? null, (error) => {
        if (options?.cleanup) stop();
        if (error) reject(error);
        else resolve(undefined);
      });
    }),
  /** @param {unknown[]} stages */
  pipeline: (...stages) =>
    new Promise((resolve, reject) => {
      const last = stages.at(-1);
      const hasOptions =
        typeof last === "object" &&
        last &&
        !isStream(last) &&
        !(Symbol.iterator in last || Symbol.asyncIterator in last);
      join(stages, hasOptions ? Object(stages.pop()) : {}, (error, value) => (error ? reject(error) : resolve(value)));
    }),
};
promisifiedAs(finished, promises.finished);
promisifiedAs(pipeline, promises.pipeline);

module.exports = { pipeline, promises };
