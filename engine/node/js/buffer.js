// `node:buffer`.
"use strict";
const native = require("internal:native/bytes");
/** @type {Record<string, any> & { defineClass: DefineClass }} */
const { checkInteger, checkType, defineClass, outOfRange, wrongType } = require("internal:errors");

const MAX_LENGTH = 2 ** 31 - 2;
const MAX_STRING_LENGTH = 2 ** 29 - 24;

class Bytes extends Uint8Array {}

/** @param {any} value @param {any} [encodingOrOffset] @param {any} [length] */
function Buffer(value, encodingOrOffset, length) {
  return typeof value === "number" ? alloc(value) : from(value, encodingOrOffset, length);
}
Buffer.prototype = Bytes.prototype;
Object.defineProperty(Bytes.prototype, "constructor", { value: Buffer });
Object.defineProperty(Buffer, Symbol.species, { value: Bytes, configurable: true });

/** @param {number} size @param {any} [fill] @param {any} [encoding] @returns {any} */
function alloc(size, fill, encoding) {
  checkType(size, "number", "size");
  if (!(size >= 0 && size <= MAX_LENGTH)) throw outOfRange("size", `>= 0 && <= ${MAX_LENGTH}`, size);
  const buffer = /** @type {any} */ (new Bytes(size));
  return fill === undefined || size === 0 ? buffer : buffer.fill(fill, encoding);
}

/** @param {any} value */
const isArrayBuffer = (value) => value instanceof ArrayBuffer || /ArrayBuffer$/.test(value[Symbol.toStringTag]);

/** @param {any} value @param {any} [encodingOrOffset] @param {any} [length] @returns {any} */
function from(value, encodingOrOffset, length) {
  if (typeof value === "string") {
    return native.encode(value, typeof encodingOrOffset === "string" ? encodingOrOffset : undefined, Bytes.prototype);
  }
  if (typeof value === "object" && value !== null) {
    if (isArrayBuffer(value)) return new Bytes(value, encodingOrOffset, length);
    const primitive = value.valueOf?.() ?? value;
    if (primitive !== value && typeof primitive !== "number") return from(primitive, encodingOrOffset, length);
    const items = value.type === "Buffer" && Array.isArray(value.data) ? value.data : value;
    if (items.length !== undefined || ArrayBuffer.isView(items)) return new Bytes(items);
    if (value[Symbol.toPrimitive]) return from(value[Symbol.toPrimitive]("string"), encodingOrOffset);
  }
  const expected = "of type string or an instance of Buffer, ArrayBuffer, or Array or an Array-like Object";
  throw wrongType("first argument", expected, value);
}

/** @param {any} list @param {any} [length] */
function concat(list, length) {
  if (!Array.isArray(list)) throw wrongType("list", "an instance of Array", list);
  const wrong = list.findIndex((part) => !ArrayBuffer.isView(part));
  if (wrong >= 0) throw wrongType(`list[${wrong}]`, "an instance of Buffer or Uint8Array", list[wrong]);
  const whole = alloc(length ?? list.reduce((sum, part) => sum + part.length, 0));
  let offset = 0;
  for (const part of list) offset += copy(part, whole, offset, 0, part.length);
  return whole;
}

/** @param {any} source @param {any} target @param {any} offset @param {any} start @param {any} end */
function copy(source, target, offset, start, end) {
  const count = Math.min(Math.min(end, source.length) - start, target.length - offset);
  if (count > 0) target.set(count === source.length ? source : source.subarray(start, start + count), offset);
  return Math.max(count, 0);
}

/** @param {any} value @param {any} [encoding] */
const needleOf = (value, encoding) =>
  typeof value === "string" ? from(value, encoding) : typeof value === "number" ? Bytes.of(value) : value;

/** @param {any} buffer @param {any} value @param {any} offset @param {any} encoding @param {boolean} isBackward */
function find(buffer, value, offset, encoding, isBackward) {
  if (typeof offset === "string") [offset, encoding] = [undefined, offset];
  offset = Number.isNaN(+offset) ? (isBackward ? buffer.length : 0) : offset < 0 ? offset + buffer.length : offset;
  return offset < 0 && isBackward ? -1 : native.find(buffer, needleOf(value, encoding), offset, isBackward);
}

defineClass(Buffer, Uint8Array, {
  /** @param {any} encoding @param {any} start @param {any} end */
  toString(encoding, start, end) {
    return native.decode(this, encoding, start, end);
  },
  /** @param {any} encoding @param {any} start @param {any} end */
  toLocaleString(encoding, start, end) {
    return native.decode(this, encoding, start, end);
  },
  /** @param {any} text @param {...any} rest */
  write(text, ...rest) {
    checkType(text, "string", "string");
    const encoding = typeof rest.at(-1) === "string" ? rest.pop() : undefined;
    const [offset = 0, length = this.length] = rest;
    checkInteger(offset, "offset", 0, this.length);
    return native.write(this.subarray(offset, offset + length), text, encoding);
  },
  /** @param {any} value @param {...any} rest */
  fill(value, ...rest) {
    const encoding = typeof rest.at(-1) === "string" ? rest.pop() : undefined;
    const part = this.subarray(...rest);
    const pattern = needleOf(typeof value === "string" || ArrayBuffer.isView(value) ? value : Number(value), encoding);
    if (pattern.length <= 1) Uint8Array.prototype.fill.call(part, pattern[0] ?? 0);
    else for (let offset = 0; offset < part.length;) offset += copy(pattern, part, offset, 0, pattern.length);
    return this;
  },
  /** @param {any} target @param {any} [offset] @param {any} [start] @param {any} [end] */
  copy(target, offset = 0, start = 0, end = Infinity) {
    if (offset < 0 || start < 0)
      throw outOfRange(offset < 0 ? "targetStart" : "sourceStart", ">= 0", Math.min(offset, start));
    return copy(this, target, offset, start, end);
  },
  /** @param {any} start @param {any} end */
  slice(start, end) {
    return this.subarray(start, end);
  },
  /** @param {any} other */
  equals(other) {
    return native.compare(this, other) === 0;
  },
  /** @param {any} other @param {any} otherStart @param {any} otherEnd @param {any} start @param {any} end */
  compare(other, otherStart, otherEnd, start, end) {
    return native.compare(this.subarray(start, end), other.subarray(otherStart, otherEnd));
  },
  /** @param {any} value @param {any} offset @param {any} [encoding] */
  indexOf(value, offset, encoding) {
    return find(this, value, offset, encoding, false);
  },
  /** @param {any} value @param {any} offset @param {any} [encoding] */
  lastIndexOf(value, offset, encoding) {
    return find(this, value, offset, encoding, true);
  },
  /** @param {any} value @param {any} offset @param {any} [encoding] */
  includes(value, offset, encoding) {
    return find(this, value, offset, encoding, false) >= 0;
  },
  toJSON() {
    return { type: "Buffer", data: [...this] };
  },
  [Symbol.for("nodejs.util.inspect.custom")]() {
    const hidden = this.length - module.exports.INSPECT_MAX_BYTES;
    const shown = native.decode(this, "hex", 0, module.exports.INSPECT_MAX_BYTES).replace(/..(?!$)/g, "$& ");
    return `<Buffer ${shown}${hidden > 0 ? ` ... ${hidden} more byte${hidden > 1 ? "s" : ""}` : ""}>`;
  },
});
require("internal:buffer/numbers").addTo(Buffer.prototype);

Object.assign(Buffer, {
  poolSize: 8192,
  from,
  /** @param {...any} bytes */
  of: (...bytes) => from(bytes),
  alloc,
  /** @param {number} size */
  allocUnsafe: (size) => alloc(size),
  /** @param {number} size */
  allocUnsafeSlow: (size) => alloc(size),
  concat,
  compare: native.compare,
  /** @param {any} value */
  isBuffer: (value) => value instanceof Buffer,
  /** @param {any} name */
  isEncoding: (name) => typeof name === "string" && name !== "" && native.encodingName(name) !== undefined,
  /** @param {any} value @param {any} [encoding] */
  byteLength(value, encoding) {
    return value?.byteLength ?? native.byteLength(value, native.encodingName(encoding));
  },
  /** @param {any} view @param {any} [offset] @param {any} [length] */
  copyBytesFrom(view, offset = 0, length = view.length) {
    return from(view.slice(offset, offset + length).buffer);
  },
});

function invalidCharacter() {
  return new (require("internal:web/events").DOMException)("Invalid character", "InvalidCharacterError");
}

module.exports = {
  Buffer,
  INSPECT_MAX_BYTES: 50,
  constants: { MAX_LENGTH, MAX_STRING_LENGTH },
  kMaxLength: MAX_LENGTH,
  kStringMaxLength: MAX_STRING_LENGTH,
  /** @param {any} input */
  isUtf8: (input) => native.isUtf8(ArrayBuffer.isView(input) ? input : from(input)),
  /** @param {any} input */
  isAscii: (input) => from(input).every((/** @type {number} */ byte) => byte < 128),
  /** @param {any} source @param {any} before @param {any} after */
  transcode: (source, before, after) => from(native.decode(source, before), after),
  /** @param {any} text */
  atob(text) {
    text = String(text).replace(/[\t\n\f\r ]/g, "");
    if (text.length % 4 === 0) text = text.replace(/==?$/, "");
    if (text.length % 4 === 1 || /[^A-Za-z0-9+/]/.test(text)) throw invalidCharacter();
    return from(text, "base64").toString("latin1");
  },
  /** @param {any} text */
  btoa(text) {
    if (/[\u0100-\uffff]/.test(text)) throw invalidCharacter();
    return from(String(text), "latin1").toString("base64");
  },
};
