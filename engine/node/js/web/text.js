// `TextEncoder` and `TextDecoder`.
"use strict";
const { coded } = require("internal:errors");
const native = require("internal:native/bytes");

class TextEncoder {
  get encoding() {
    return "utf-8";
  }
  encode(text = "") {
    return native.encode(`${text}`);
  }
  /** @param {any} text @param {any} target */
  encodeInto(text, target) {
    const written = native.write(target, text);
    return { read: native.decode(target, "utf8", 0, written).length, written };
  }
}

class TextDecoder {
  /** Set while a stream is being decoded. @type {object | undefined} */
  #state;
  /** @param {any} [label] @param {any} [options] */
  constructor(label = "utf-8", options) {
    this.encoding = native.labelName(label);
    if (!this.encoding)
      throw coded(RangeError, "ERR_ENCODING_NOT_SUPPORTED", `The "${label}" encoding is not supported`);
    this.fatal = Boolean(options?.fatal);
    this.ignoreBOM = Boolean(options?.ignoreBOM);
  }
  /** @param {any} [input] @param {any} [options] */
  decode(input = new Uint8Array(), options) {
    const state = this.#state ?? native.newDecoder(this.encoding, this.ignoreBOM);
    const text = native.decodeMore(
      state,
      ArrayBuffer.isView(input) ? input : new DataView(input),
      !options?.stream,
      this.fatal,
    );
    this.#state = options?.stream && text !== undefined ? state : undefined;
    if (text !== undefined) return text;
    throw coded(
      TypeError,
      "ERR_ENCODING_INVALID_ENCODED_DATA",
      `The encoded data was not valid for encoding ${this.encoding}`,
    );
  }
}

module.exports = { TextDecoder, TextEncoder };
