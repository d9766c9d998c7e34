// `node:stream`.
"use strict";
const { aborted } = require("internal:errors");
const { absent } = require("internal:native/engine");
const { Duplex, PassThrough, Transform } = require("internal:stream/duplex");
const { finished, hasReadableSide, hasWritableSide, isStream } = require("internal:stream/finished");
const { pipeline, promises } = require("internal:stream/pipeline");
const Readable = require("internal:stream/readable");
const {
  Stream,
  addAbortSignal,
  getDefaultHighWaterMark,
  setDefaultHighWaterMark,
  toBytes,
} = require("internal:stream/state");
const Writable = require("internal:stream/writable");

/** @typedef {import("./stream/finished.js").AnyStream} AnyStream */

const composing = () => require("internal:stream/compose");

for (const Class of [Readable, Writable]) {
  const refusals = absent(`stream.${Class.name}.`, "fromWeb toWeb");
  for (const name of ["fromWeb", "toWeb"])
    Reflect.set(Class, name, (/** @type {unknown} */ stream) => refusals[name](stream));
}
Object.assign(Duplex, { from: (/** @type {unknown} */ source) => composing().from(source) });

/** @param {AnyStream} stream */
const isErrored = (stream) => Boolean(stream._readableState?.errored ?? stream._writableState?.errored);
/** @param {AnyStream} stream */
const isDisturbed = (stream) => Boolean(stream._readableState?.dataEmitted || Reflect.get(stream, "readableAborted"));
Object.assign(Readable, { isDisturbed });

module.exports = Object.assign(Stream, {
  Stream,
  Readable,
  Writable,
  Duplex,
  Transform,
  PassThrough,
  addAbortSignal,
  /** @param {unknown[]} stages */
  compose: (...stages) => composing().compose(...stages),
  /** @param {AnyStream} stream @param {unknown} [error] */
  destroy: (stream, error) => void stream.destroy?.(error ?? aborted()),
  /** @param {import("./stream/state.js").Options} [options] */
  duplexPair: (options) => composing().duplexPair(options),
  finished,
  pipeline,
  promises,
  getDefaultHighWaterMark,
  setDefaultHighWaterMark,
  /** @param {unknown} stream */
  isDestroyed: (stream) => (isStream(stream) ? Boolean(stream.destroyed) : null),
  isDisturbed,
  isErrored,
  /** @param {AnyStream} stream */
  isReadable: (stream) => (typeof stream?.readable === "boolean" ? hasReadableSide(stream) && stream.readable : null),
  /** @param {AnyStream} stream */
  isWritable: (stream) => (typeof stream?.writable === "boolean" ? hasWritableSide(stream) && stream.writable : null),
  _isArrayBufferView: ArrayBuffer.isView,
  /** @param {unknown} value */
  _isUint8Array: (value) => require("internal:util").types.isUint8Array(value),
  _uint8ArrayToBuffer: toBytes,
});
