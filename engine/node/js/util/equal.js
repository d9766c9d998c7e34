// Deep equality, as `assert` and `util.isDeepStrictEqual` define it.
"use strict";
const { kindOf } = require("internal:native/engine");

/** @param {any} value */
const isObject = (value) => typeof value === "object" && value !== null;
/** @param {any} value @param {any} key */
const isEnumerable = (value, key) => Object.prototype.propertyIsEnumerable.call(value, key);
/** @param {any} value */
const bytesOf = (value) =>
  ArrayBuffer.isView(value) ? new Uint8Array(value.buffer, value.byteOffset, value.byteLength) : new Uint8Array(value);

/**
 * Whether the entries of two maps or sets pair off.
 * @param {any} a @param {any} b @param {Callback} same
 */
function haveSameEntries(a, b, same) {
  /** @param {any} collection @param {any} key */
  const valueOf = (collection, key) => (collection.get ? collection.get(key) : key);
  /** @param {any} key */
  const isShared = (key) => a.has(key) && b.has(key) && same(valueOf(a, key), valueOf(b, key));
  const others = [...b.entries()].filter(([key]) => !isShared(key));
  return [...a.entries()].every(([key, value]) => {
    if (isShared(key)) return true;
    const index = others.findIndex((other) => same(key, other[0]) && same(value, other[1]));
    return index >= 0 && others.splice(index, 1);
  });
}

/** @param {any} a @param {any} b @param {string} kind @param {Callback} same */
function haveSameContents(a, b, kind, same) {
  if (Array.isArray(a)) return a.length === b.length;
  if (kind === "Date" || /.Object$/.test(kind)) return Object.is(a.valueOf(), b.valueOf());
  if (kind === "RegExp") return String(a) === String(b) && a.lastIndex === b.lastIndex;
  if (kind === "Error") return ["name", "message", "cause", "errors"].every((key) => same(a[key], b[key]));
  if (kind === "Map" || kind === "Set") return a.size === b.size && haveSameEntries(a, b, same);
  if (/ArrayBuffer|DataView/.test(kind)) return require("internal:native/bytes").compare(bytesOf(a), bytesOf(b)) === 0;
  if (a[Symbol.toStringTag] === "URL") return a.href === b.href;
  return !/^Weak[MS]|Promise/.test(kind);
}

/** @param {any} first @param {any} second @param {boolean} isStrict */
function isDeepEqual(first, second, isStrict) {
  /** The pairs that are being compared, which count as equal if they are met again. @type {Map<object, object[]>} */
  const open = new Map();
  /** @param {any} value */
  const keysOf = (value) =>
    isStrict ? Reflect.ownKeys(value).filter((key) => isEnumerable(value, key)) : Object.keys(value);
  /** @param {any} a @param {any} b @returns {boolean} */
  function same(a, b) {
    if (Object.is(a, b)) return true;
    if (!isObject(a) || !isObject(b)) return !isStrict && !isObject(a) && !isObject(b) && a == b;
    if (isStrict && Object.getPrototypeOf(a) !== Object.getPrototypeOf(b)) return false;
    if (Object.prototype.toString.call(a) !== Object.prototype.toString.call(b)) return false;
    const partners = open.get(a) ?? [];
    if (partners.includes(b)) return true;
    open.set(a, [...partners, b]);
    const keys = keysOf(a);
    const isSame =
      keys.length === keysOf(b).length &&
      haveSameContents(a, b, kindOf(a), same) &&
      keys.every((key) => isEnumerable(b, key) && same(a[key], b[key]));
    open.set(a, partners);
    return isSame;
  }
  return same(first, second);
}

module.exports = {
  isDeepEqual,
  /** @param {any} a @param {any} b */
  isDeepStrictEqual: (a, b) => isDeepEqual(a, b, true),
};
