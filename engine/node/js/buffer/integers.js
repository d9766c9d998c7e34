// The methods of `Buffer` for integers of up to four bytes. Parsers call them in loops, where a call into Rust would
// cost ten times as much as the inlined loads. What is wrong or unusual goes to the methods of any size.
"use strict";
const { Buffer } = require("internal:buffer");

const { readUIntLE, writeIntLE, writeUIntLE, writeIntBE, writeUIntBE } = Buffer.prototype;

/** Throws Node's error unless the integer is in the buffer. @param {Bytes} bytes @param {number} offset @param {number} size */
function check(bytes, offset, size) {
  if (typeof offset !== "number" || (offset | 0) !== offset || offset < 0 || bytes[offset + size - 1] === undefined)
    readUIntLE.call(bytes, offset, size);
}

/** @param {Bytes} bytes @param {number} at */
const little = (bytes, at) => bytes[at] | (bytes[at + 1] << 8);
/** @param {Bytes} bytes @param {number} at */
const big = (bytes, at) => (bytes[at] << 8) | bytes[at + 1];

/** @param {Bytes} bytes @param {number} at @param {number} value */
function putLittle(bytes, at, value) {
  bytes[at] = value;
  bytes[at + 1] = value >> 8;
  return at + 2;
}

/** @param {Bytes} bytes @param {number} at @param {number} value */
function putBig(bytes, at, value) {
  bytes[at] = value >> 8;
  bytes[at + 1] = value;
  return at + 2;
}

/** @satisfies {ThisType<Bytes>} */
const methods = {
  readUInt8(offset = 0) {
    return (check(this, offset, 1), this[offset]);
  },
  readInt8(offset = 0) {
    return (check(this, offset, 1), (this[offset] << 24) >> 24);
  },
  readUInt16LE(offset = 0) {
    return (check(this, offset, 2), little(this, offset));
  },
  readUInt16BE(offset = 0) {
    return (check(this, offset, 2), big(this, offset));
  },
  readInt16LE(offset = 0) {
    return (check(this, offset, 2), (little(this, offset) << 16) >> 16);
  },
  readInt16BE(offset = 0) {
    return (check(this, offset, 2), (big(this, offset) << 16) >> 16);
  },
  readUInt32LE(offset = 0) {
    return (check(this, offset, 4), (little(this, offset) | (little(this, offset + 2) << 16)) >>> 0);
  },
  readUInt32BE(offset = 0) {
    return (check(this, offset, 4), ((big(this, offset) << 16) | big(this, offset + 2)) >>> 0);
  },
  readInt32LE(offset = 0) {
    return (check(this, offset, 4), little(this, offset) | (little(this, offset + 2) << 16));
  },
  readInt32BE(offset = 0) {
    return (check(this, offset, 4), (big(this, offset) << 16) | big(this, offset + 2));
  },
  /** @param {number} value */
  writeUInt8(value, offset = 0) {
    if (typeof value !== "number" || (value & 0xff) !== value) return writeUIntLE.call(this, value, offset, 1);
    return (check(this, offset, 1), (this[offset] = value), offset + 1);
  },
  /** @param {number} value */
  writeInt8(value, offset = 0) {
    if (typeof value !== "number" || (value << 24) >> 24 !== value) return writeIntLE.call(this, value, offset, 1);
    return (check(this, offset, 1), (this[offset] = value), offset + 1);
  },
  /** @param {number} value */
  writeUInt16LE(value, offset = 0) {
    if (typeof value !== "number" || (value & 0xffff) !== value) return writeUIntLE.call(this, value, offset, 2);
    return (check(this, offset, 2), putLittle(this, offset, value));
  },
  /** @param {number} value */
  writeUInt16BE(value, offset = 0) {
    if (typeof value !== "number" || (value & 0xffff) !== value) return writeUIntBE.call(this, value, offset, 2);
    return (check(this, offset, 2), putBig(this, offset, value));
  },
  /** @param {number} value */
  writeInt16LE(value, offset = 0) {
    if (typeof value !== "number" || (value << 16) >> 16 !== value) return writeIntLE.call(this, value, offset, 2);
    return (check(this, offset, 2), putLittle(this, offset, value));
  },
  /** @param {number} value */
  writeInt16BE(value, offset = 0) {
    if (typeof value !== "number" || (value << 16) >> 16 !== value) return writeIntBE.call(this, value, offset, 2);
    return (check(this, offset, 2), putBig(this, offset, value));
  },
  /** @param {number} value */
  writeUInt32LE(value, offset = 0) {
    if (typeof value !== "number" || value >>> 0 !== value) return writeUIntLE.call(this, value, offset, 4);
    return (check(this, offset, 4), putLittle(this, putLittle(this, offset, value), value >> 16));
  },
  /** @param {number} value */
  writeUInt32BE(value, offset = 0) {
    if (typeof value !== "number" || value >>> 0 !== value) return writeUIntBE.call(this, value, offset, 4);
    return (check(this, offset, 4), putBig(this, putBig(this, offset, value >> 16), value));
  },
  /** @param {number} value */
  writeInt32LE(value, offset = 0) {
    if (typeof value !== "number" || (value | 0) !== value) return writeIntLE.call(this, value, offset, 4);
    return (check(this, offset, 4), putLittle(this, putLittle(this, offset, value), value >> 16));
  },
  /** @param {number} value */
  writeInt32BE(value, offset = 0) {
    if (typeof value !== "number" || (value | 0) !== value) return writeIntBE.call(this, value, offset, 4);
    return (check(this, offset, 4), putBig(this, putBig(this, offset, value >> 16), value));
  },
};

module.exports = methods;
for (const [name, method] of Object.entries(methods)) Reflect.set(methods, name.replace("UInt", "Uint"), method);
