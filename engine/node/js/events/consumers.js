// The events of an emitter as a promise or an async iterator, and an emitter that keeps its async context.
"use strict";
const { AsyncResource } = require("internal:async_hooks");
const { aborted, onAbort, wrongType } = require("internal:errors");
const EventEmitter = require("internal:events");

/** @typedef {InstanceType<typeof EventEmitter> | EventTarget} Source */

/**
 * Gives a function that stops listening.
 * @param {Source} source @param {string | symbol} type @param {(...values: unknown[]) => void} listener
 */
function listen(source, type, listener) {
  if ("on" in Object(source) && "on" in source) {
    source.on(type, listener);
    return () => void source.removeListener(type, listener);
  }
  if (!(source instanceof Object && "addEventListener" in source))
    throw wrongType("emitter", "an instance of EventEmitter", source);
  source.addEventListener(String(type), listener);
  return () => source.removeEventListener(String(type), listener);
}

/** @param {Source} source @param {string | symbol} type @param {(error: unknown) => void} listener */
const listenForErrors = (source, type, listener) =>
  type !== "error" && "on" in source ? [listen(source, "error", listener)] : [];

/** @param {Source} source @param {string | symbol} type @param {WithSignal} [options] @returns {Promise<unknown[]>} */
async function once(source, type, options) {
  /** @type {PromiseWithResolvers<unknown[]>} */
  const { promise, resolve, reject } = Promise.withResolvers();
  const stop = () => stops.forEach((each) => each());
  /** @param {unknown} error */
  const fail = (error) => (stop(), reject(error));
  const stops = [
    listen(source, type, (...values) => (stop(), resolve(values))),
    ...listenForErrors(source, type, fail),
  ];
  stops.push(onAbort(options?.signal, () => fail(aborted(options?.signal))));
  return promise;
}

/**
 * @param {Source} source @param {string | symbol} type
 * @param {WithSignal & { close?: (string | symbol)[], highWaterMark?: number }} [options]
 * @returns {AsyncIterableIterator<unknown[]>}
 */
function on(source, type, options) {
  if (options?.signal?.aborted) throw aborted(options.signal);
  /** @type {PromiseWithResolvers<IteratorResult<unknown[]>>[]} */
  const askers = [];
  /** The events before `head` have been taken. @type {unknown[][]} */
  let events = [];
  let [head, isPaused] = [0, false];
  /** @type {{ error?: unknown } | undefined} */
  let ending;
  const flow = /** @type {{ pause?(): void, resume?(): void }} */ (source);
  const answer = () => {
    while (askers.length > 0 && (head < events.length || ending)) {
      const asker = askers.shift();
      if (head < events.length) asker?.resolve({ value: events[head++], done: false });
      else if (ending && "error" in ending) (asker?.reject(ending.error), (ending = {}));
      else asker?.resolve({ value: undefined, done: true });
    }
    if (head * 2 >= events.length) [events, head] = [events.slice(head), 0];
    const isFull = events.length > (isPaused ? 0 : (options?.highWaterMark ?? Infinity));
    if (isFull === isPaused || ending) return;
    isPaused = isFull;
    flow[isFull ? "pause" : "resume"]?.();
  };
  /** @param {{ error?: unknown }} how */
  const end = (how) => {
    ending ??= how;
    stops.splice(0).forEach((stop) => stop());
    answer();
  };
  const stops = [
    listen(source, type, (...values) => (events.push(values), answer())),
    ...listenForErrors(source, type, (error) => end({ error })),
    ...(options?.close ?? []).map((name) => listen(source, name, () => end({}))),
    onAbort(options?.signal, () => end({ error: aborted(options?.signal) })),
  ];
  return {
    next() {
      const { promise } = askers[askers.push(Promise.withResolvers()) - 1];
      answer();
      return promise;
    },
    return: async () => (end({}), { value: undefined, done: true }),
    throw: async (error) => (end({ error }), { value: undefined, done: true }),
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}

class EventEmitterAsyncResource extends EventEmitter {
  asyncResource = new AsyncResource("EventEmitterAsyncResource");
  /** @param {string | symbol} type @param {unknown[]} values */
  emit(type, ...values) {
    return Boolean(this.asyncResource.runInAsyncScope(super.emit, this, type, ...values));
  }
  emitDestroy() {
    this.asyncResource.emitDestroy();
  }
}

module.exports = { EventEmitterAsyncResource, on, once };
