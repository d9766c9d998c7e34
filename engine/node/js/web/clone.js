// `structuredClone`.
"use strict";
const { kindOf } = require("internal:native/engine");

const classes = /** @type {any} */ (globalThis);

/** @param {any} value */
function refuse(value) {
  const shown = typeof value === "object" ? `#<${value.constructor?.name}>` : String(value);
  return new (require("internal:web/events").DOMException)(`${shown} could not be cloned.`, "DataCloneError");
}

/**
 * A copy of what the object has besides the values in it.
 * @param {any} value @param {string} kind @param {any} copies
 */
function shell(value, kind, copies) {
  if (kind === "Object" || kind === "HostExotic" || kind === "Arguments") return {};
  if (kind === "Array" || kind === "SlowArray") return new Array(value.length);
  if (kind === "Map" || kind === "Set") return new classes[kind]();
  if (kind === "Date" || kind === "RegExp") return new classes[kind](value);
  if (kind === "ArrayBuffer") return value.slice();
  if (kind === "SharedArrayBuffer") return value;
  if (ArrayBuffer.isView(value)) {
    const view = /** @type {any} */ (value);
    return new classes[view[Symbol.toStringTag]](
      clone(view.buffer, copies),
      view.byteOffset,
      view.length ?? view.byteLength,
    );
  }
  if (kind === "Error") {
    const Class = /^(Eval|Range|Reference|Syntax|Type|URI)Error$/.test(value.name) ? classes[value.name] : Error;
    return Object.assign(new Class(value.message, "cause" in value ? { cause: undefined } : {}), {
      stack: value.stack,
    });
  }
  if (/^(BigInt|Boolean|Number|String)Object$/.test(kind)) return Object(value.valueOf());
  throw refuse(value);
}

/** @param {any} value @param {any} copies @returns {any} */
function clone(value, copies) {
  if (typeof value === "symbol" || typeof value === "function") throw refuse(value);
  if (typeof value !== "object" || value === null) return value;
  if (copies.has(value)) return copies.get(value);
  const kind = kindOf(value);
  const copy = shell(value, kind, copies);
  copies.set(value, copy);
  if (kind === "Map") for (const [key, item] of [...value]) copy.set(clone(key, copies), clone(item, copies));
  else if (kind === "Set") for (const item of [...value]) copy.add(clone(item, copies));
  else if (kind === "Error" && "cause" in value) copy.cause = clone(value.cause, copies);
  else if (Array.isArray(copy) || copy.constructor === Object) {
    for (const key of Object.keys(value)) {
      if (key !== "__proto__") copy[key] = clone(value[key], copies);
      else
        Object.defineProperty(copy, key, {
          value: clone(value[key], copies),
          writable: true,
          enumerable: true,
          configurable: true,
        });
    }
  }
  return copy;
}

/** @param {any} value @param {any} [options] */
exports.structuredClone = function structuredClone(value, options) {
  const copy = clone(value, new Map());
  for (const buffer of options?.transfer ?? []) buffer.transfer();
  return copy;
};
