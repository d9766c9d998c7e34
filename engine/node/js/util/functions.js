// The functions of `node:util` that libraries call while they load.
"use strict";
const { checkType, coded } = require("internal:errors");

const custom = Symbol.for("nodejs.util.promisify.custom");

/** @param {any} original */
function promisify(original) {
  checkType(original, "function", "original");
  if (original[custom]) return original[custom];
  /** @this {any} @param {...any} values */
  function promised(...values) {
    return new Promise((resolve, reject) => {
      original.call(
        this,
        ...values,
        /** @type {Callback} */ (error, value) => (error ? reject(error) : resolve(value)),
      );
    });
  }
  Object.defineProperty(promised, custom, { value: promised, configurable: true });
  const descriptors = Object.getOwnPropertyDescriptors(original);
  for (const name of ["prototype", "arguments", "caller"]) delete descriptors[name];
  return Object.defineProperties(promised, descriptors);
}
promisify.custom = custom;

/** @param {any} original */
function callbackify(original) {
  checkType(original, "function", "original");
  /** @param {any} reason */
  const falsy = (reason) =>
    Object.assign(coded(Error, "ERR_FALSY_VALUE_REJECTION", "Promise was rejected with falsy value"), { reason });
  return /** @type {Callback} */ function (...values) {
    const callback = values.pop().bind(this);
    original.apply(this, values).then(
      (/** @type {any} */ value) => process.nextTick(callback, null, value),
      (/** @type {any} */ error) => process.nextTick(callback, error || falsy(error)),
    );
  };
}

const warnedCodes = new Set();

/** @param {any} original @param {any} message @param {any} code */
function deprecate(original, message, code) {
  let hasWarned = false;
  /** @this {any} @param {...any} values */
  function deprecated(...values) {
    if (!hasWarned && !warnedCodes.has(code)) process.emitWarning(message, "DeprecationWarning", code);
    if (code !== undefined) warnedCodes.add(code);
    hasWarned = true;
    return new.target ? Reflect.construct(original, values, new.target) : Reflect.apply(original, this, values);
  }
  if (original.prototype) deprecated.prototype = original.prototype;
  return Object.setPrototypeOf(deprecated, original);
}

/** @param {any} Class @param {any} Parent */
function inherits(Class, Parent) {
  checkType(Parent, "function", "superCtor");
  Object.defineProperty(Class, "super_", { value: Parent, writable: true, configurable: true });
  Object.setPrototypeOf(Class.prototype, Parent.prototype);
}

/** @param {string} section @param {Callback} [callback] */
function debuglog(section, callback) {
  /** @param {any} pattern */
  const matches = (pattern) =>
    new RegExp(
      `^${pattern
        .split("*")
        .map(/** @type {any} */ (RegExp).escape)
        .join(".*")}$`,
      "i",
    ).test(section);
  const enabled = process.env.NODE_DEBUG?.split(",").some(matches) ?? false;
  /** @param {...any} values */
  const log = (...values) => {
    if (enabled)
      process.stderr.write(`${section.toUpperCase()} ${process.pid}: ${require("internal:util").format(...values)}\n`);
    const first = callback;
    callback = undefined;
    first?.(log);
  };
  return Object.assign(log, { enabled });
}

module.exports = {
  callbackify,
  debug: debuglog,
  debuglog,
  deprecate,
  inherits,
  isArray: Array.isArray,
  promisify,
  _extend: Object.assign,
};
