// `node:string_decoder`.
"use strict";
const { Buffer } = require("internal:buffer");
/** @type {Record<string, any> & { defineClass: DefineClass }} */
const { coded, defineClass } = require("internal:errors");
const { decode, encodingName } = require("internal:native/bytes");

/** @param {any} [encoding] */
function StringDecoder(encoding) {
  this.encoding = encodingName(encoding ?? "");
  if (!this.encoding) throw coded(TypeError, "ERR_UNKNOWN_ENCODING", `Unknown encoding: ${encoding}`);
  Object.defineProperty(this, "_held", { value: Buffer.alloc(0), writable: true });
}

/**
 * How many bytes at the end are only part of a character.
 * @param {any} bytes @param {any} [encoding]
 */
function incomplete(bytes, encoding) {
  const { length } = bytes;
  if (encoding.startsWith("base64")) return length % 3;
  if (encoding === "utf16le") return (length % 2) + ((bytes[length - (length % 2) - 1] & 0xfc) === 0xd8 ? 2 : 0);
  for (let count = 1; encoding === "utf8" && count <= Math.min(3, length); count++) {
    const ones = Math.clz32(~(bytes[length - count] << 24));
    if (ones !== 1) return ones > count && ones <= 4 ? count : 0;
  }
  return 0;
}

exports.StringDecoder = defineClass(StringDecoder, null, {
  /** @param {any} chunk */
  write(chunk) {
    if (typeof chunk === "string") return chunk;
    chunk = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength);
    const bytes = this._held.length > 0 ? Buffer.concat([this._held, chunk]) : chunk;
    const end = bytes.length - incomplete(bytes, this.encoding);
    this._held = Buffer.from(bytes.subarray(end));
    return decode(bytes, this.encoding, 0, end);
  },
  /** @param {any} chunk */
  end(chunk) {
    const text = (chunk === undefined ? "" : this.write(chunk)) + decode(this._held, this.encoding);
    this._held = Buffer.alloc(0);
    return text;
  },
});
