// `node:stream/consumers`.
"use strict";
const { Buffer } = require("internal:buffer");

/** @typedef {AsyncIterable<string | NodeJS.ArrayBufferView>} Source */

/** @param {Source} source */
async function buffer(source) {
  const { toBytes } = require("internal:stream/state");
  return Buffer.concat(
    await Array.fromAsync(source, (chunk) => toBytes(ArrayBuffer.isView(chunk) ? chunk : `${chunk}`)),
  );
}

/** @param {Source} source */
const text = async (source) => new TextDecoder().decode(await buffer(source));

module.exports = {
  /** @param {Source} source */
  arrayBuffer: async (source) => (await buffer(source)).buffer,
  /** @param {Source} source */
  blob: async (source) => new (require("internal:web/blob").Blob)([await buffer(source)]),
  buffer,
  /** @param {Source} source */
  bytes: async (source) => new Uint8Array((await buffer(source)).buffer),
  /** @param {Source} source @returns {Promise<unknown>} */
  json: async (source) => JSON.parse(await text(source)),
  text,
};
