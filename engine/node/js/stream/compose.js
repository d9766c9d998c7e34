// Following streams to their end, joining them, and reading them whole.
"use strict";
const { aborted, coded, onAbort } = require("internal:errors");
const { nextTick } = require("internal:process");

/** @param {any} value */
const isStream = (value) =>
  typeof value?.on === "function" && (typeof value.pipe === "function" || typeof value.write === "function");

/** @param {any} stream @param {any} options @param {Callback} [callback] */
function finished(stream, options, callback) {
  if (typeof options === "function") [options, callback] = [{}, options];
  const [reading, writing] = [stream._readableState, stream._writableState];
  const state = writing ?? reading;
  let awaitsEnd = (options?.readable ?? Boolean(reading ?? stream.readable)) && !reading?.endEmitted;
  let awaitsFinish = (options?.writable ?? Boolean(writing ?? stream.writable)) && !writing?.finished;
  // A stream that closes itself is done only when it has, unless a side that nobody waits for keeps it open.
  const willClose = () =>
    state?.autoDestroy && state.emitClose && !state.closeEmitted && !stream.readable && (!writing || writing.finished);
  /** @param {...any} error */
  const done = (...error) => {
    const first = callback;
    callback = undefined;
    stopAborting();
    first?.call(stream, ...error);
  };
  const check = () => awaitsEnd || awaitsFinish || willClose() || done();
  const close = () => {
    if (state?.errored) done(state.errored);
    else if (awaitsEnd || awaitsFinish) done(coded(Error, "ERR_STREAM_PREMATURE_CLOSE", "Premature close"));
    else done();
  };
  const listeners = Object.entries({
    end: () => ((awaitsEnd = false), check()),
    finish: () => ((awaitsFinish = false), check()),
    error: done,
    close,
  });
  for (const [type, listener] of listeners) stream.on(type, listener);
  const stopAborting = onAbort(options?.signal, () => nextTick(done, aborted(options.signal)));
  nextTick(state?.closeEmitted || state?.errorEmitted ? close : check);
  return () => {
    callback = undefined;
    for (const [type, listener] of listeners) stream.removeListener(type, listener);
  };
}

/** @param {any[]} stages @param {any} options @param {Callback} callback */
function join(stages, options, callback) {
  const { Readable } = require("internal:stream");
  /** @type {any[]} */
  const streams = [];
  let [waiting, failure, result] = /** @type {[number, any, unknown]} */ ([0, undefined, undefined]);
  /** @param {any} error */
  const abort = (error) => {
    if (!failure || failure.code === "ERR_STREAM_PREMATURE_CLOSE") failure = error;
    for (const stream of streams) if (!stream._isStdio) stream.destroy?.(error);
  };
  const stopAborting = onAbort(options.signal, () => nextTick(abort, aborted(options.signal)));
  /** @param {any} error */
  const done = (error) => {
    if (error) abort(error);
    if (--waiting === 0) (stopAborting(), nextTick(callback, failure, result));
  };
  return stages.reduce((source, stage, index) => {
    const isLast = index === stages.length - 1;
    const isFed = index > 0 && isStream(stage);
    if (typeof stage === "function")
      stage = index === 0 ? stage({ signal: options.signal }) : stage(source, { signal: options.signal });
    waiting++;
    if (isLast && typeof stage?.then === "function")
      return void stage.then((/** @type {any} */ value) => done(void (result = value)), done);
    if (!isStream(stage)) stage = Readable.from(stage);
    streams.push(stage);
    const staysOpen = stage._isStdio || (isLast && options.end === false);
    finished(
      staysOpen ? source : stage,
      { readable: staysOpen || !isLast || !isFed, writable: isFed && !staysOpen },
      done,
    );
    if (isFed) source.pipe(stage, { end: !staysOpen });
    else if (isLast) stage.resume();
    return stage;
  }, undefined);
}

/** @param {...any} stages */
function pipeline(...stages) {
  const callback = stages.pop();
  require("internal:errors").checkType(callback, "function", "streams[stream.length - 1]");
  return join(stages.length === 1 && Array.isArray(stages[0]) ? stages[0] : stages, {}, callback);
}

/** @type {Methods} */
const promises = {
  finished: (stream, options) =>
    new Promise((resolve, reject) =>
      finished(stream, options ?? {}, (error) => (error ? reject(error) : resolve(undefined))),
    ),
  pipeline(...stages) {
    const last = stages.at(-1);
    const options = typeof last === "object" && !isStream(last) && !Array.isArray(last) ? stages.pop() : {};
    return new Promise((resolve, reject) =>
      join(stages.length === 1 ? stages[0] : stages, options, (error, value) =>
        error ? reject(error) : resolve(value),
      ),
    );
  },
};
Object.defineProperty(finished, Symbol.for("nodejs.util.promisify.custom"), { value: promises.finished });
Object.defineProperty(pipeline, Symbol.for("nodejs.util.promisify.custom"), { value: promises.pipeline });

/** @type {Methods} */
const consumers = {
  async buffer(stream) {
    const { Buffer } = require("internal:buffer");
    return Buffer.concat(await Array.fromAsync(stream, (chunk) => Buffer.from(chunk)));
  },
  arrayBuffer: async (stream) => (await consumers.buffer(stream)).buffer,
  text: async (stream) => new (require("internal:web/text").TextDecoder)().decode(await consumers.buffer(stream)),
  json: async (stream) => JSON.parse(await consumers.text(stream)),
};

module.exports = { consumers, finished, pipeline, promises };
