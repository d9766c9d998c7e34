// `Blob` and `File`.
"use strict";
const { Buffer } = require("internal:buffer");
const { missing, wrongType } = require("internal:native/errors");
const { show, tag } = require("internal:web/events");

const INSPECT = Symbol.for("nodejs.util.inspect.custom");

class Blob {
  #bytes;
  #type;
  /** @param {Iterable<unknown>} [parts] @param {{ type?: string }} [options] */
  constructor(parts = [], options) {
    if (typeof parts !== "object" || !parts?.[Symbol.iterator]) throw wrongType("sources", "a sequence", parts);
    /** @param {unknown} part @returns {Bytes} */
    const bytesOf = (part) => {
      if (part instanceof Blob) return part.#bytes;
      if (ArrayBuffer.isView(part)) return Buffer.from(part.buffer, part.byteOffset, part.byteLength);
      return require("internal:util").types.isAnyArrayBuffer(part) ? Buffer.from(part) : Buffer.from(`${part}`);
    };
    const type = `${options?.type ?? ""}`;
    this.#bytes = Buffer.concat(Array.from(parts, bytesOf));
    this.#type = /[^ -~]/.test(type) ? "" : type.toLowerCase();
  }
  get size() {
    return this.#bytes.length;
  }
  get type() {
    return this.#type;
  }
  /** @param {number} [start] @param {number} [end] @param {string} [type] */
  slice(start, end, type) {
    return new Blob([this.#bytes.subarray(start, end)], { type });
  }
  async arrayBuffer() {
    return new Uint8Array(this.#bytes).buffer;
  }
  async bytes() {
    return new Uint8Array(this.#bytes);
  }
  async text() {
    return new TextDecoder().decode(this.#bytes);
  }
  stream() {
    throw missing("web streams");
  }
  /** @param {number} _ @param {object} options */
  [INSPECT](_, options) {
    return show(this, this instanceof File ? ["size", "type", "name", "lastModified"] : ["size", "type"], options);
  }
}

class File extends Blob {
  #name;
  #lastModified;
  /** @param {Iterable<unknown>} parts @param {string} name @param {{ type?: string, lastModified?: number }} [options] */
  constructor(parts, name, options) {
    super(parts, options);
    this.#name = `${name}`;
    this.#lastModified = Number(options?.lastModified ?? Date.now()) || 0;
  }
  get name() {
    return this.#name;
  }
  get lastModified() {
    return this.#lastModified;
  }
}

tag(Blob, File);
module.exports = { Blob, File };
