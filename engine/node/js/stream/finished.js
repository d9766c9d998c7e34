// Following a stream to its end.
"use strict";
const { aborted, checkType, coded, onAbort, wrongType } = require("internal:errors");
const { nextTick } = require("internal:process");

/**
 * A stream of this module's classes or of a library's.
 * @typedef {InstanceType<typeof import("../events.js")> & Partial<Pick<InstanceType<typeof import("./duplex.js").Duplex>,
 *   "readable" | "writable" | "destroyed" | "readableEnded" | "writableFinished">> & {
 *   _readableState?: import("./state.js").ReadingState, _writableState?: import("./state.js").WritingState,
 *   pipe?: Function, write?: Function, end?: Function, resume?: Function, destroy?: Function, _isStdio?: boolean }} AnyStream
 * @typedef {WithSignal & { readable?: boolean, writable?: boolean, error?: boolean, cleanup?: boolean }} Options
 */

/** @param {unknown} value @returns {value is AnyStream} */
function isStream(value) {
  const stream = /** @type {AnyStream | undefined} */ (value);
  return typeof stream?.on === "function" && (typeof stream.pipe === "function" || typeof stream.write === "function");
}

/** @param {AnyStream} stream */
const hasReadableSide = (stream) =>
  typeof stream.pipe === "function" &&
  (stream._readableState ? Reflect.get(stream._readableState, "readable") !== false : !stream._writableState);

/** @param {AnyStream} stream */
const hasWritableSide = (stream) =>
  typeof stream.write === "function" &&
  (stream._writableState ? Reflect.get(stream._writableState, "writable") !== false : !stream._readableState);

/** Gives a function that stops listening. @param {AnyStream} stream @param {Options | Done | null} options @param {Done} [callback] @returns {() => void} */
function finished(stream, options, callback) {
  if (typeof options === "function") return finished(stream, null, options);
  checkType(callback, "function", "callback");
  if (!isStream(stream)) throw wrongType("stream", "an instance of ReadableStream, WritableStream, or Stream", stream);
  const [reading, writing] = [stream._readableState, stream._writableState];
  const state = writing ?? reading;
  const [readable, writable] = [
    options?.readable ?? hasReadableSide(stream),
    options?.writable ?? hasWritableSide(stream),
  ];
  let awaitsEnd = readable && !(reading?.endEmitted ?? stream.readableEnded);
  let awaitsFinish = writable && !(writing?.finished ?? stream.writableFinished);
  // A stream that closes itself is done only when it has, unless a side that nobody waits for keeps it open.
  const closesItself =
    state?.autoDestroy &&
    state.emitClose &&
    readable === hasReadableSide(stream) &&
    writable === hasWritableSide(stream);
  /** @param {Error[]} error */
  const done = (...error) => {
    const first = callback;
    callback = undefined;
    stopAborting();
    first?.call(stream, ...error);
  };
  const check = () => awaitsEnd || awaitsFinish || closesItself || done();
  const close = () => {
    const error = writing?.errored ?? reading?.errored;
    if (error instanceof Object) done(error);
    else if (
      (awaitsEnd && !(reading?.ended && reading.length === 0)) ||
      (awaitsFinish && !(writing?.ended && writing.length === 0))
    )
      done(coded(Error, "ERR_STREAM_PREMATURE_CLOSE", "Premature close"));
    else done();
  };
  const listeners = Object.entries({
    end: () => ((awaitsEnd = false), (awaitsFinish &&= Boolean(writing) || stream.writable !== false), check()),
    finish: () => ((awaitsFinish = false), check()),
    close,
    ...(options?.error !== false && { error: done }),
  });
  for (const [type, listener] of listeners) stream.on(type, listener);
  const stopAborting = onAbort(options?.signal, () => nextTick(done, aborted(options?.signal)));
  if (state?.closed || (state?.errorEmitted && !closesItself)) nextTick(close);
  else if (!awaitsEnd && !awaitsFinish && !closesItself) nextTick(check);
  return () => {
    callback = undefined;
    stopAborting();
    for (const [type, listener] of listeners) stream.removeListener(type, listener);
  };
}

module.exports = { finished, hasReadableSide, hasWritableSide, isStream };
