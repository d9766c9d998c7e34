// Signals: their names and numbers, and their events on `process`.
"use strict";
const { coded } = require("internal:errors");
const fs = require("internal:fs");
const loop = require("internal:native/loop");
const system = require("internal:native/signals");

/** @type {Record<string, number>} */
const signals = require("internal:os").constants.signals;

/** @param {string | number} signal */
function numberOf(signal) {
  const number = typeof signal === "number" ? signal : signals[String(signal).toUpperCase()];
  if (number === undefined) throw coded(TypeError, "ERR_UNKNOWN_SIGNAL", `Unknown signal: ${signal}`);
  return number;
}

/** @param {number | null} number */
const nameOf = (number) => Object.keys(signals).find((name) => signals[name] === number) ?? null;

/** @type {number | undefined} */
let pipe;

/** @param {number} descriptor */
function awaitSignal(descriptor) {
  const deliver = () => {
    const number = new Uint8Array(1);
    fs.readSync(descriptor, number);
    awaitSignal(descriptor);
    for (const name in signals)
      if (signals[name] === number[0]) Reflect.apply(process.emit, process, [name, name, number[0]]);
  };
  loop.keepAlive(loop.whenReadable(deliver, descriptor), false);
}

/** @param {string} name @param {boolean} isWanted */
function watch(name, isWanted) {
  if (!Object.hasOwn(signals, name) || (!isWanted && pipe === undefined)) return;
  if (pipe === undefined) awaitSignal((pipe = system.openSignalPipe()));
  system.catchSignal(signals[name], isWanted);
}

/** Gives zero or a negative error number. @param {number} pid @param {string | number} signal */
const send = (pid, signal) => system.kill(pid, numberOf(signal));

module.exports = { nameOf, numberOf, send, watch };
