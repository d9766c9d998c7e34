// The methods of `Readable` that are named after those of arrays. Each takes the stream first.
"use strict";
const { aborted, checkInteger, checkType, coded } = require("internal:errors");
const Readable = require("internal:stream/readable");

/**
 * @typedef {InstanceType<typeof Readable>} Source
 * @typedef {WithSignal & { concurrency?: number }} Options
 * @typedef {(chunk: unknown, context: WithSignal) => unknown} Action
 */

/** @param {Source} source @param {WithSignal} [options] */
async function* chunksOf(source, options) {
  if (options?.signal?.aborted) throw aborted(options.signal);
  for await (const chunk of source) {
    if (options?.signal?.aborted) throw aborted(options.signal);
    yield chunk;
  }
}

/** Each chunk with what the action makes of it, in order. @param {Source} source @param {Action} action @param {Options} [options] */
function results(source, action, options) {
  const { concurrency = 1, signal = new AbortController().signal } = options ?? {};
  checkType(action, "function", "fn");
  checkInteger(concurrency, "options.concurrency", 1, Number.MAX_SAFE_INTEGER);
  return (async function* () {
    const running = [];
    for await (const chunk of chunksOf(source, options)) {
      const result = (async () => [chunk, await action(chunk, { signal })])();
      // Its failure is reported in its turn.
      result.catch(() => {});
      running.push(result);
      if (running.length >= concurrency) yield* running.splice(0, 1);
    }
    yield* running;
  })();
}

/** @param {(chunk: unknown, result: unknown) => Iterable<unknown> | AsyncIterable<unknown>} expand */
const transforming =
  (expand) => (/** @type {Source} */ source, /** @type {Action} */ action, /** @type {Options} */ options) => {
    const pairs = results(source, action, options);
    return Readable.from(
      (async function* () {
        for await (const [chunk, result] of pairs) yield* expand(chunk, result);
      })(),
    );
  };

/** @param {Source} source @param {Action} test @param {Options | undefined} options @param {boolean} wanted */
async function search(source, test, options, wanted) {
  for await (const [chunk, result] of results(source, test, options)) if (Boolean(result) === wanted) return [chunk];
  return [];
}

/** @param {Source} source @param {number} start @param {number} end @param {WithSignal} [options] */
function slice(source, start, end, options) {
  if (start < 0 || end < 0) throw require("internal:errors").outOfRange("number", ">= 0", Math.min(start, end));
  return Readable.from(
    (async function* () {
      let index = 0;
      for await (const chunk of end > 0 ? chunksOf(source, options) : []) {
        if (index++ >= start) yield chunk;
        if (index >= end) return;
      }
    })(),
  );
}

module.exports = {
  map: transforming((_, result) => [result]),
  filter: transforming((chunk, result) => (result ? [chunk] : [])),
  flatMap: transforming((_, result) => /** @type {AsyncIterable<unknown>} */ (result)),
  /** @param {Source} source @param {number} count @param {WithSignal} [options] */
  drop: (source, count, options) => slice(source, Number(count) || 0, Infinity, options),
  /** @param {Source} source @param {number} count @param {WithSignal} [options] */
  take: (source, count, options) => slice(source, 0, Number(count) || 0, options),
  /** @param {Source} source @param {unknown} next @returns {Source} */
  compose: (source, next) => require("internal:stream/compose").compose(source, next),
  /** @param {Source} source @param {WithSignal} [options] */
  toArray: (source, options) => Array.fromAsync(chunksOf(source, options)),
  /** @param {Source} source @param {Action} action @param {Options} [options] */
  async forEach(source, action, options) {
    for await (const pair of results(source, action, options)) void pair;
  },
  /** @param {Source} source @param {Action} test @param {Options} [options] */
  find: async (source, test, options) => (await search(source, test, options, true))[0],
  /** @param {Source} source @param {Action} test @param {Options} [options] */
  some: async (source, test, options) => (await search(source, test, options, true)).length > 0,
  /** @param {Source} source @param {Action} test @param {Options} [options] */
  every: async (source, test, options) => (await search(source, test, options, false)).length === 0,
  /** @param {Source} source @param {(total: unknown, chunk: unknown) => unknown} combine @param {[initial?: unknown, options?: WithSignal]} rest */
  async reduce(source, combine, ...rest) {
    checkType(combine, "function", "reducer");
    let total = rest.slice(0, 1);
    for await (const chunk of chunksOf(source, rest[1]))
      total = [total.length > 0 ? await combine(total[0], chunk) : chunk];
    if (total.length === 0)
      throw coded(TypeError, "ERR_MISSING_ARGS", "Reduce of an empty stream requires an initial value");
    return total[0];
  },
};
