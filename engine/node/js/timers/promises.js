// `node:timers/promises`.
"use strict";
const { aborted, checkType, onAbort } = require("internal:errors");
const timers = require("internal:timers");

/** @typedef {WithSignal & { ref?: boolean }} Options */

/** @param {(callback: () => void) => NodeJS.Timeout | NodeJS.Immediate} start @param {unknown} value @param {Options} options */
const wait = (start, value, options) =>
  new Promise((resolve, reject) => {
    checkType(options, "object", "options");
    const timer = start(() => (stopAborting(), resolve(value)));
    const stopAborting = onAbort(options.signal, () => (timer[Symbol.dispose](), reject(aborted(options.signal))));
    if (options.ref === false) timer.unref();
  });

/** @param {number} [delay] @param {unknown} [value] @param {Options} [options] */
const setTimeout = (delay, value, options = {}) =>
  wait((callback) => timers.setTimeout(callback, delay), value, options);

/** @param {unknown} [value] @param {Options} [options] */
const setImmediate = (value, options = {}) => wait(timers.setImmediate, value, options);

/** @param {number} [delay] @param {unknown} [value] @param {Options} [options] */
async function* setInterval(delay, value, options = {}) {
  let [due, wake] = [0, () => {}];
  const timer = timers.setInterval(() => (due++, wake()), delay);
  const stopAborting = onAbort(options.signal, () => wake());
  if (options.ref === false) timer.unref();
  try {
    while (!options.signal?.aborted) {
      if (due === 0) await new Promise((resolve) => (wake = () => resolve(undefined)));
      for (; due > 0; due--) yield value;
    }
    throw aborted(options.signal);
  } finally {
    timer.close();
    stopAborting();
  }
}

const scheduler = {
  /** @param {number} delay @param {Options} [options] */
  wait: (delay, options) => setTimeout(delay, undefined, options),
  yield: () => setImmediate(),
};

module.exports = { setTimeout, setImmediate, setInterval, scheduler };
