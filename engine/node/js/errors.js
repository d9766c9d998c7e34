// What the other modules share: checks and errors with Node's wording, abort signals, and the old kind of class.
"use strict";
const { checkInteger, coded, missing, outOfRange, wrongType, wrongValue } = require("internal:native/errors");

/** @param {unknown} value @param {string} type @param {string} name */
function checkType(value, type, name) {
  if (typeof value !== type || value === null) throw wrongType(name, `of type ${type}`, value);
}

/** @param {AbortSignal} [signal] @returns {Failure} */
function aborted(signal) {
  const error = new Error("The operation was aborted", signal && { cause: signal.reason });
  return Object.assign(error, { code: "ABORT_ERR", name: "AbortError" });
}

/**
 * Calls `listener` when the signal aborts, or now if it has. It gives a function that stops listening.
 * @param {AbortSignal | undefined} signal @param {() => unknown} listener
 */
function onAbort(signal, listener) {
  if (signal && !("aborted" in Object(signal))) throw wrongType("options.signal", "an instance of AbortSignal", signal);
  if (signal?.aborted) listener();
  else signal?.addEventListener("abort", listener, { once: true });
  return () => signal?.removeEventListener("abort", listener);
}

/**
 * The error for a negative error number.
 * @param {number} errno @param {string} syscall @returns {Failure}
 */
function systemError(errno, syscall) {
  const code = require("internal:util").getSystemErrorName(errno);
  return Object.assign(new Error(`${syscall} ${code}`), { errno, code, syscall });
}

/**
 * Makes `construct` the constructor of a class, whose fields then only declare types. Programs call Node's classes as
 * `Parent.call(this)`, which `class` forbids, and mix their methods into objects, which needs them enumerable.
 * @template {object} Instance @template {unknown[]} Parameters
 * @param {new (...unused: never[]) => Instance} Class
 * @param {(this: Instance, ...parameters: Parameters) => unknown} construct
 * @returns {Callable<Instance, Parameters>}
 */
function callable(Class, construct) {
  const { prototype } = Class;
  for (const name of Object.getOwnPropertyNames(prototype)) {
    const isMethod = name !== "constructor" && Object.getOwnPropertyDescriptor(prototype, name)?.writable;
    if (isMethod) Object.defineProperty(prototype, name, { enumerable: true });
  }
  prototype.constructor = construct;
  construct.prototype = prototype;
  return Object.setPrototypeOf(construct, Object.getPrototypeOf(Class));
}

/**
 * Gives a function the form that `util.promisify` returns for it.
 * @template {Function} Original @param {Original} original @param {Function} promised
 */
const promisifiedAs = (original, promised) =>
  Object.defineProperty(original, Symbol.for("nodejs.util.promisify.custom"), { value: promised, configurable: true });

module.exports = {
  aborted,
  callable,
  checkInteger,
  checkType,
  coded,
  missing,
  onAbort,
  outOfRange,
  promisifiedAs,
  systemError,
  wrongType,
  wrongValue,
};
