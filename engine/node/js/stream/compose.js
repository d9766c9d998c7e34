// Duplex streams that are made of others: `Duplex.from`, `compose` and `duplexPair`.
"use strict";
const { aborted, coded, wrongType } = require("internal:errors");
const { Duplex, PassThrough } = require("internal:stream/duplex");
const { finished, hasReadableSide, hasWritableSide, isStream } = require("internal:stream/finished");
const { pipeline } = require("internal:stream/pipeline");
const Readable = require("internal:stream/readable");

/**
 * @typedef {import("./finished.js").AnyStream & { writableObjectMode?: boolean, readableObjectMode?: boolean, pause?: Function }} Part
 * @typedef {InstanceType<typeof Duplex>} Whole
 */

/** One stream that writes to `head` and reads from `tail`. @param {Part} [head] @param {Part} [tail] @param {Promise<unknown>} [ending] */
function wrap(head, tail, ending) {
  const whole = new Duplex({
    writable: Boolean(head),
    readable: Boolean(tail),
    writableObjectMode: head?.writableObjectMode,
    readableObjectMode: tail?.readableObjectMode,
  });
  whole._write = (chunk, encoding, callback) =>
    head?.write?.(chunk, encoding) ? callback() : head?.once("drain", callback);
  whole._final = (callback) => head?.end?.(() => (ending ? ending.then(() => callback(), callback) : callback()));
  whole._read = () => tail?.resume?.();
  whole._destroy = (error, callback) => {
    const isCut = !(whole.writableFinished && whole.readableEnded);
    if (isCut) for (const part of [head, tail]) part?.destroy?.(error ?? aborted());
    callback(error);
  };
  tail?.pause?.();
  tail
    ?.on("data", (/** @type {unknown} */ chunk) => whole.push(chunk) || tail.pause?.())
    .on("end", () => whole.push(null));
  /** @type {Done} */
  const fail = (error) => void (error && whole.destroy(error));
  for (const part of [head, tail]) if (part) finished(part, fail);
  ending?.catch(fail);
  return whole;
}

/** @param {unknown} source @returns {Whole} */
function from(source) {
  if (source instanceof Duplex) return source;
  if (isStream(source))
    return wrap(hasWritableSide(source) ? source : undefined, hasReadableSide(source) ? source : undefined);
  if (typeof source === "function") {
    const [input, controller] = [new PassThrough({ objectMode: true }), new AbortController()];
    const output = source(input[Symbol.asyncIterator](), { signal: controller.signal });
    input.on("error", () => controller.abort());
    return typeof output?.then === "function" ? wrap(input, undefined, output) : wrap(input, Readable.from(output));
  }
  const given = Object(source);
  if (Symbol.asyncIterator in given || Symbol.iterator in given) return wrap(undefined, Readable.from(source));
  if (typeof given.then === "function") return wrap(undefined, Readable.from([source]));
  if (typeof given.readable === "object" || typeof given.writable === "object")
    return wrap(given.writable, given.readable);
  throw wrongType("body", "of type function or an instance of Stream, Iterable, AsyncIterable, or Promise", source);
}

/** @param {unknown[]} stages */
function compose(...stages) {
  if (stages.length === 0) throw coded(TypeError, "ERR_MISSING_ARGS", 'The "streams" argument must be specified');
  const parts = stages.map((stage) => (isStream(stage) ? stage : from(stage)));
  if (parts.length === 1) return from(parts[0]);
  const [head, tail] = [parts[0], parts[parts.length - 1]];
  const ended = new Promise((resolve, reject) =>
    pipeline(parts, (/** @type {unknown} */ error) => (error ? reject(error) : resolve(null))),
  );
  const output = hasReadableSide(tail) ? tail : undefined;
  const whole = wrap(hasWritableSide(head) ? head : undefined, output, output ? undefined : ended);
  ended.catch((error) => whole.destroy(error));
  return whole;
}

/** @param {import("./state.js").Options} [options] */
function duplexPair(options) {
  const sides = [new Duplex(options), new Duplex(options)];
  sides.forEach((side, index) => {
    const other = sides[1 - index];
    /** @type {Done | undefined} */
    let held;
    side._write = (chunk, _, callback) => (other.push(chunk) ? process.nextTick(callback) : (held = callback));
    side._final = (callback) => (other.once("end", callback), other.push(null));
    other._read = () => {
      const callback = held;
      held = undefined;
      callback?.();
    };
  });
  return sides;
}

module.exports = { compose, duplexPair, from };
