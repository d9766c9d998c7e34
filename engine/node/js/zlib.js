// `node:zlib`. A stream gathers its whole input before it gives any output.
"use strict";
const { Buffer } = require("internal:buffer");
const { missing } = require("internal:errors");
const native = require("internal:native/zlib");

const constants = {
  Z_NO_FLUSH: 0,
  Z_PARTIAL_FLUSH: 1,
  Z_SYNC_FLUSH: 2,
  Z_FULL_FLUSH: 3,
  Z_FINISH: 4,
  Z_OK: 0,
  Z_STREAM_END: 1,
  Z_DATA_ERROR: -3,
  Z_BUF_ERROR: -5,
  Z_NO_COMPRESSION: 0,
  Z_BEST_SPEED: 1,
  Z_BEST_COMPRESSION: 9,
  Z_DEFAULT_COMPRESSION: -1,
  Z_DEFAULT_STRATEGY: 0,
};

/** @param {any} message */
const damaged = (message) => Object.assign(new Error(message), { errno: constants.Z_DATA_ERROR, code: "Z_DATA_ERROR" });
const truncated = () =>
  Object.assign(new Error("unexpected end of file"), { errno: constants.Z_BUF_ERROR, code: "Z_BUF_ERROR" });
/** @param {any} bytes */
const isGzip = (bytes) => bytes[0] === 0x1f && bytes[1] === 0x8b;

/** @param {any} bytes @param {boolean} hasHeader @param {number} [limit] */
function inflate(bytes, hasHeader, limit = Infinity) {
  const result = native.inflate(bytes, hasHeader, limit);
  if (typeof result === "number")
    throw result === constants.Z_BUF_ERROR ? truncated() : damaged("invalid compressed data");
  return result;
}

/** @param {any} bytes @param {number} level */
function gzip(bytes, level) {
  const trailer = Uint32Array.of(native.crc32(bytes), bytes.length);
  const header = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, level === 9 ? 2 : level === 0 || level === 1 ? 4 : 0, 3];
  return Buffer.concat([Buffer.from(header), native.deflate(bytes, false, level), Buffer.from(trailer.buffer)]);
}

/**
 * https://www.rfc-editor.org/rfc/rfc1952#section-2.3
 * @param {any} bytes @param {number} [limit]
 */
function gunzip(bytes, limit = Infinity) {
  if (bytes.length > 1 && !isGzip(bytes)) throw damaged("incorrect header check");
  const members = [];
  do {
    const flags = bytes[3];
    let start = 10 + (flags & 4 ? 2 + bytes[10] + bytes[11] * 256 : 0);
    for (const textFlag of [8, 16]) if (flags & textFlag) start = bytes.indexOf(0, start) + 1 || bytes.length;
    start += flags & 2;
    const [member, used] = inflate(bytes.subarray(start || bytes.length), false, limit);
    bytes = bytes.subarray(start + used);
    if (bytes.length < 8) throw truncated();
    if (bytes.readUInt32LE(0) !== native.crc32(member)) throw damaged("incorrect data check");
    if (bytes.readUInt32LE(4) !== member.length) throw damaged("incorrect length check");
    members.push(member);
    [bytes, limit] = [bytes.subarray(8), limit - member.length];
  } while (isGzip(bytes));
  return Buffer.concat(members);
}

/** @type {Methods} */
const CODECS = {
  Deflate: (bytes, { level = -1 }) => native.deflate(bytes, true, level),
  DeflateRaw: (bytes, { level = -1 }) => native.deflate(bytes, false, level),
  Gzip: (bytes, { level = -1 }) => gzip(bytes, level),
  Inflate: (bytes, options) => inflate(bytes, true, options.maxOutputLength)[0],
  InflateRaw: (bytes, options) => inflate(bytes, false, options.maxOutputLength)[0],
  Gunzip: (bytes, options) => gunzip(bytes, options.maxOutputLength),
  Unzip: (bytes, options) => CODECS[isGzip(bytes) ? "Gunzip" : "Inflate"](bytes, options),
};

for (const [name, codec] of Object.entries(CODECS)) {
  /** @param {any} data @param {any} [options] */
  const run = (data, options) => {
    if (options?.dictionary) throw missing("the option dictionary of zlib");
    return codec(
      ArrayBuffer.isView(data) ? Buffer.from(data.buffer, data.byteOffset, data.byteLength) : Buffer.from(data),
      options ?? {},
    );
  };
  const deferred = require("internal:util/functions").callbackify(
    async (/** @type {any} */ data, /** @type {any} */ options) => run(data, options),
  );
  /** @param {any} [options] */
  const create = function (options) {
    /** @type {unknown[]} */
    const chunks = [];
    return new (require("internal:stream").Transform)({
      /** @param {any} chunk @param {any} _ @param {Callback} callback */
      transform: (chunk, _, callback) => (chunks.push(Buffer.from(chunk)), callback()),
      /** @param {Callback} callback */
      flush: (callback) => deferred(Buffer.concat(chunks), options, callback),
    });
  };
  const lower = name[0].toLowerCase() + name.slice(1);
  Object.assign(exports, { [name]: create, [`create${name}`]: create, [lower]: deferred, [`${lower}Sync`]: run });
}

const OTHERS =
  "brotliCompress brotliCompressSync brotliDecompress brotliDecompressSync createBrotliCompress createBrotliDecompress createZstdCompress createZstdDecompress zstdCompress zstdCompressSync zstdDecompress zstdDecompressSync";
Object.assign(
  exports,
  { constants, crc32: native.crc32 },
  constants,
  require("internal:absent").absent("zlib.", OTHERS),
);
