// `node:crypto`: hashes, HMAC and random values.
"use strict";
const { checkInteger, coded, missing } = require("internal:errors");
const native = require("internal:native/crypto");

/** @param {...any} values */
const toBuffer = (...values) => require("internal:buffer").Buffer.from(...values);

/** @param {any} algorithm */
function start(algorithm) {
  const state = native.newHash(
    String(algorithm)
      .toLowerCase()
      .replace(/^rsa|[-/]/g, ""),
  );
  if (state) return state;
  throw missing(`the digest ${algorithm}`);
}

class Hash {
  #state;
  /** @param {any} state */
  constructor(state) {
    this.#state = state;
  }
  /** @param {any} data @param {any} [encoding] */
  update(data, encoding) {
    native.update(this.#state, data, encoding);
    return this;
  }
  copy() {
    return new Hash(native.copy(this.#state));
  }
  /** @param {any} [encoding] */
  digest(encoding) {
    const state = this.#state;
    this.#state = undefined;
    return native.digest(state, encoding);
  }
}

// A hash is a stream too, but few programs use it so, and only those pay for loading streams.
/** @type {WeakMap<object, any>} */
const streams = new WeakMap();
/** @param {any} hash */
function streamOf(hash) {
  if (!streams.has(hash)) {
    const { Transform } = require("internal:stream");
    /** @param {any} chunk @param {string} _encoding @param {Callback} done */
    const transform = (chunk, _encoding, done) => done(void hash.update(chunk));
    streams.set(hash, new Transform({ transform, flush: (/** @type {Callback} */ done) => done(null, hash.copy().digest()) }));
  }
  return streams.get(hash);
}
const STREAM_MEMBERS = `on once off removeListener prependListener listenerCount emit pipe unpipe write end read pause resume
  setEncoding destroy destroyed readable writable writableNeedDrain _readableState _writableState`;
for (const name of STREAM_MEMBERS.split(/\s+/)) {
  Object.defineProperty(Hash.prototype, name, {
    configurable: true,
    get() {
      const stream = streamOf(this);
      if (typeof stream[name] !== "function") return stream[name];
      return (/** @type {any[]} */ ...values) => {
        const result = stream[name](...values);
        return result === stream ? this : result;
      };
    },
  });
}

/** @param {any} algorithm */
const createHash = (algorithm) => new Hash(start(algorithm));

class Hmac extends Hash {
  #outer;
  /** @param {any} algorithm @param {any} key */
  constructor(algorithm, key) {
    super(start(algorithm));
    const block = new Uint8Array(/384|512/.test(algorithm) ? 128 : 64);
    key = toBuffer(key);
    block.set(key.length > block.length ? createHash(algorithm).update(key).digest() : key);
    this.update(block.map((byte) => byte ^ 0x36));
    this.#outer = createHash(algorithm).update(block.map((byte) => byte ^ 0x5c));
  }
  /** Good only for its digest, which is all that a stream needs. */
  copy() {
    return this.#outer.copy().update(super.copy().digest());
  }
  /** @param {any} [encoding] */
  digest(encoding) {
    return this.#outer.update(super.digest()).digest(encoding);
  }
}

/**
 * Gives the value, or passes it to the callback if there is one.
 * @param {any} value @param {Callback} [callback]
 */
const answer = (value, callback) =>
  callback ? require("internal:native/loop").complete(callback, null, value) : value;
/** @param {number} size @param {Callback} [callback] */
const randomBytes = (size, callback) =>
  answer(native.fillRandomly(require("internal:buffer").Buffer.alloc(size)), callback);

/** @param {any} target @param {any} offset @param {number} size */
function randomFillSync(target, offset = 0, size) {
  const bytes = ArrayBuffer.isView(target)
    ? new Uint8Array(target.buffer, target.byteOffset, target.byteLength)
    : new Uint8Array(target);
  const unit = target.BYTES_PER_ELEMENT ?? 1;
  native.fillRandomly(bytes.subarray(offset * unit, size === undefined ? undefined : (offset + size) * unit));
  return target;
}

/** @param {...any} values */
function randomInt(...values) {
  const callback = typeof values.at(-1) === "function" ? values.pop() : undefined;
  const [least, end] = values.length > 1 ? values : [0, values[0]];
  checkInteger(least, "min", Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER);
  checkInteger(end, "max", least + 1, least + 2 ** 48 - 1);
  // Numbers past the last whole multiple of the range would favour the small results.
  for (const range = end - least; ;) {
    const number = randomBytes(6).readUIntBE(0, 6);
    if (number < 2 ** 48 - (2 ** 48 % range)) return answer(least + (number % range), callback);
  }
}

function randomUUID() {
  const bytes = randomBytes(16);
  bytes[6] = (bytes[6] & 0x0f) | 0x40;
  bytes[8] = (bytes[8] & 0x3f) | 0x80;
  return bytes.toString("hex").replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

/** @param {any} a @param {any} b */
function timingSafeEqual(a, b) {
  if (a.byteLength !== b.byteLength)
    throw coded(RangeError, "ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH", "Input buffers must have the same byte length");
  const [ours, theirs] = [a, b].map((data) => new Uint8Array(data.buffer ?? data, data.byteOffset, data.byteLength));
  return ours.reduce((bits, byte, index) => bits | (byte ^ theirs[index]), 0) === 0;
}

/** @param {any} view */
const getRandomValues = (view) => native.fillRandomly(view);
const subtle = {
  /** @param {any} algorithm @param {any} data */
  digest: async (algorithm, data) =>
    createHash(algorithm.name ?? algorithm)
      .update(ArrayBuffer.isView(data) ? data : toBuffer(data))
      .digest().buffer,
};

module.exports = {
  ...require("internal:absent").absent(
    "crypto.",
    "KeyObject createCipheriv createDecipheriv createPrivateKey createPublicKey createSign createVerify generateKeyPair generateKeyPairSync pbkdf2 pbkdf2Sync scrypt scryptSync sign verify",
  ),
  Hash,
  Hmac,
  createHash,
  /** @param {any} algorithm @param {any} key */
  createHmac: (algorithm, key) => new Hmac(algorithm, key),
  getHashes: () => ["md5", "sha1", "sha224", "sha256", "sha384", "sha512", "sha512-256"],
  getRandomValues,
  /** @param {any} algorithm @param {any} data @param {any} [encoding] */
  hash: (algorithm, data, encoding = "hex") => createHash(algorithm).update(data).digest(encoding),
  pseudoRandomBytes: randomBytes,
  randomBytes,
  /** @param {any} target @param {...any} rest */
  randomFill: (target, ...rest) =>
    answer(randomFillSync(target, rest.slice(0, -1)[0], rest.slice(0, -1)[1]), rest.at(-1)),
  randomFillSync,
  randomInt,
  randomUUID,
  subtle,
  timingSafeEqual,
  webcrypto: { getRandomValues, randomUUID, subtle },
};
