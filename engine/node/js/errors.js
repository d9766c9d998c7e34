// Errors with Node's codes and wording, and the checks that throw them.
"use strict";

/** @param {any} Class @param {any} code @param {any} message */
function coded(Class, code, message) {
  const error = Object.assign(new Class(message), { code });
  Error.captureStackTrace(error, coded);
  return error;
}

/** @param {any} value @param {any} [options] */
const inspect = (value, options) => require("internal:util/inspect").inspect(value, options);

/** @param {any} value */
function received(value) {
  if (value === null || value === undefined) return String(value);
  if (typeof value === "function") return `function ${value.name}`;
  if (typeof value === "object") {
    return value.constructor?.name ? `an instance of ${value.constructor.name}` : inspect(value, { depth: -1 });
  }
  return `type ${typeof value} (${inspect(typeof value === "string" && value.length > 28 ? `${value.slice(0, 25)}...` : value)})`;
}

/** @param {any} name */
const role = (name) => (name.includes(".") ? "property" : "argument");

/** @param {any} name @param {any} expected @param {any} value */
function wrongType(name, expected, value) {
  const subject = name.endsWith(" argument") ? name : `"${name}" ${role(name)}`;
  return coded(TypeError, "ERR_INVALID_ARG_TYPE", `The ${subject} must be ${expected}. Received ${received(value)}`);
}

/** @param {any} name @param {any} reason @param {any} value */
function wrongValue(name, reason, value) {
  return coded(TypeError, "ERR_INVALID_ARG_VALUE", `The ${role(name)} '${name}' ${reason}. Received ${inspect(value)}`);
}

/** @param {any} name @param {string} range @param {any} value */
function outOfRange(name, range, value) {
  const message = `The value of "${name}" is out of range. It must be ${range}. Received ${inspect(value)}`;
  return coded(RangeError, "ERR_OUT_OF_RANGE", message);
}

/** @param {any} value @param {any} type @param {any} name */
function checkType(value, type, name) {
  if (typeof value !== type || value === null) throw wrongType(name, `of type ${type}`, value);
}

/** @param {any} value @param {any} name @param {number} least @param {number} most */
function checkInteger(value, name, least, most) {
  checkType(value, "number", name);
  if (!Number.isInteger(value)) throw outOfRange(name, "an integer", value);
  if (value < least || value > most) throw outOfRange(name, `>= ${least} && <= ${most}`, value);
}

/** @param {any} signal */
function aborted(signal) {
  const error = new Error("The operation was aborted", { cause: signal?.reason });
  return Object.assign(error, { code: "ABORT_ERR", name: "AbortError" });
}

/**
 * Calls `listener` when the signal aborts, or now if it has. It gives a function that stops listening.
 * @param {any} signal @param {any} listener
 */
function onAbort(signal, listener) {
  if (signal?.aborted) listener();
  else signal?.addEventListener("abort", listener, { once: true });
  return () => signal?.removeEventListener("abort", listener);
}

/**
 * The error for a negative error number.
 * @param {number} errno @param {string} syscall
 */
function systemError(errno, syscall) {
  const code = require("internal:native/system").errors()[errno]?.[0] ?? "UNKNOWN";
  return Object.assign(new Error(`${syscall} ${code}`), { errno, code, syscall });
}

/** @param {string} what */
const missing = (what) => coded(Error, "ERR_FEATURE_UNAVAILABLE_ON_PLATFORM", `Thermos does not implement ${what}`);

/**
 * Makes a function a class. Programs call Node's classes as `Parent.call(this)`, which `class` forbids.
 * @param {any} Class
 * @param {any} Parent
 * @param {Methods} methods
 * @param {Methods} [getters]
 * @returns {any}
 */
function defineClass(Class, Parent, methods, getters = {}) {
  if (Parent) {
    Object.setPrototypeOf(Class, Parent);
    Object.setPrototypeOf(Class.prototype, Parent.prototype);
  }
  Object.assign(Class.prototype, methods);
  for (const [name, get] of Object.entries(getters)) {
    // A subclass may assign what is computed here.
    const set = /** @type {Callback} */ function (value) {
      Object.defineProperty(this, name, { value, writable: true, enumerable: true, configurable: true });
    };
    Object.defineProperty(Class.prototype, name, { get, set, configurable: true });
  }
  return Class;
}

module.exports = {
  aborted,
  checkInteger,
  checkType,
  coded,
  defineClass,
  missing,
  onAbort,
  outOfRange,
  systemError,
  wrongType,
  wrongValue,
};
