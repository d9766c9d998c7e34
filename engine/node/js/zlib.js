// `node:zlib`.
"use strict";
const { Buffer, kMaxLength } = require("internal:buffer");
const { callable, checkType, coded, outOfRange, wrongType } = require("internal:errors");
const { complete } = require("internal:native/loop");
const native = require("internal:native/zlib");
const { Transform } = require("internal:stream/duplex");
const { toBytes } = require("internal:stream/state");

/** @typedef {import("node:zlib").ZlibOptions & import("./stream/state.js").Options} Options */

/** @param {string} names @param {number} first */
const counted = (names, first) => names.split(" ").map((name, index) => /** @type {const} */ ([name, first + index]));
const CODES = counted(
  "Z_VERSION_ERROR Z_BUF_ERROR Z_MEM_ERROR Z_DATA_ERROR Z_STREAM_ERROR Z_ERRNO Z_OK Z_STREAM_END Z_NEED_DICT",
  -6,
);
/** The least, the default and the greatest value of each option. */
const RANGES = { windowBits: [8, 15, 15], level: [-1, -1, 9], memLevel: [1, 8, 9], chunkSize: [64, 16384, Infinity] };

/** @type {Record<string, number>} */
const constants = Object.setPrototypeOf(
  Object.fromEntries([
    ...CODES,
    ...counted("Z_NO_FLUSH Z_PARTIAL_FLUSH Z_SYNC_FLUSH Z_FULL_FLUSH Z_FINISH Z_BLOCK", 0),
    ...counted("Z_DEFAULT_COMPRESSION Z_NO_COMPRESSION Z_BEST_SPEED", -1),
    ["Z_BEST_COMPRESSION", 9],
    ...counted("Z_DEFAULT_STRATEGY Z_FILTERED Z_HUFFMAN_ONLY Z_RLE Z_FIXED", 0),
    ...counted("DEFLATE INFLATE GZIP GUNZIP DEFLATERAW INFLATERAW UNZIP", 1),
    ...counted("BROTLI_OPERATION_PROCESS BROTLI_OPERATION_FLUSH BROTLI_OPERATION_FINISH", 0),
    ...Object.entries(RANGES).flatMap(([option, values]) =>
      ["MIN", "DEFAULT", "MAX"].map((word, index) => [
        `Z_${word}_${option.replace("Size", "").toUpperCase()}`,
        values[index],
      ]),
    ),
  ]),
  null,
);
const { Z_NO_FLUSH, Z_FULL_FLUSH, Z_FINISH, Z_BLOCK } = constants;

/** @param {Options} options @param {keyof Options} name @param {number[]} range */
function setting(options, name, [least, usual, most]) {
  const value = options[name];
  if (value === undefined || Number.isNaN(value)) return usual;
  checkType(value, "number", `options.${name}`);
  if (!(Number(value) >= least && Number(value) <= most))
    throw outOfRange(`options.${name}`, most === Infinity ? `>= ${least}` : `>= ${least} and <= ${most}`, value);
  return Math.trunc(Number(value));
}

/** @param {string} kind @param {Options} options */
function open(kind, options) {
  const isDeflate = kind.startsWith("Deflate") || kind === "Gzip";
  const bits = Math.max(
    !isDeflate && options.windowBits === 0 ? 15 : setting(options, "windowBits", RANGES.windowBits),
    9,
  );
  const framed = kind.endsWith("Raw") ? -bits : kind === "Unzip" ? bits + 32 : kind.endsWith("zip") ? bits + 16 : bits;
  const [level, memLevel] = [setting(options, "level", RANGES.level), setting(options, "memLevel", RANGES.memLevel)];
  return native.open(isDeflate, framed, level, memLevel, setting(options, "strategy", [0, 0, 4]), options.dictionary);
}

/** Empty chunks that stand for a flush among the writes. @type {Map<unknown, number>} */
const FLUSHES = new Map([0, 1, 2, 3, 4, 5].map((kind) => [Buffer.alloc(0), kind]));

class ZlibMembers extends Transform {
  /** The native stream. Libraries replace its `close`, and look for null. @type {object | null} */
  _handle = null;
  _kind = "";
  /** @type {Options} */
  _options = {};
  _defaultFlushFlag = 0;
  _finishFlushFlag = 0;
  _chunkSize = 0;
  _maxOutputLength = 0;
  bytesWritten = 0;
  /** What goes on once the reader has made room. @type {(() => void) | undefined} */
  _paused;

  /** Makes one piece of output, and says what is left of the input, or null when all is done. @param {Bytes} input @param {number} flush @param {number} room */
  _step(input, flush, room) {
    if (!this._handle) throw coded(Error, "ERR_INTERNAL_ASSERTION", "zlib binding closed");
    const [output, used, hasEnded] = native.process(this._handle, input, flush, room);
    this.bytesWritten += used;
    const hasMore = output.length === room || (flush === Z_FINISH && !hasEnded);
    return { output, rest: hasMore ? input.subarray(used) : null, hasEnded: hasEnded && used < input.length };
  }
  /** All the output for a chunk, at once. @param {Bytes} chunk @param {number} flush */
  _processChunk(chunk, flush) {
    const parts = [];
    let room = this._maxOutputLength;
    for (let rest = /** @type {Bytes | null} */ (chunk); rest;) {
      const step = this._step(rest, flush, Math.min(room + 1, 2 ** 24));
      [rest, room] = [step.rest, room - step.output.length];
      if (room < 0)
        throw coded(
          RangeError,
          "ERR_BUFFER_TOO_LARGE",
          `Cannot create a Buffer larger than ${this._maxOutputLength} bytes`,
        );
      parts.push(step.output);
    }
    return parts.length === 1 ? parts[0] : Buffer.concat(parts);
  }
  /** @param {Bytes} input @param {number} flush @param {Done} callback */
  _run(input, flush, callback) {
    if (this.destroyed) return callback();
    let step;
    try {
      step = this._step(input, flush, this._chunkSize);
    } catch (error) {
      return callback(/** @type {Error} */ (error));
    }
    const { output, rest, hasEnded } = step;
    const hasRoom = output.length === 0 || this.push(output);
    if (!rest) return (hasEnded && this.push(null), callback());
    const proceed = () => complete(() => this._run(rest, flush, callback));
    if (hasRoom) proceed();
    else this._paused = proceed;
  }
  /** @param {unknown} chunk @param {string} _ @param {Done} callback */
  _transform(chunk, _, callback) {
    complete(() => this._run(toBytes(chunk), FLUSHES.get(chunk) ?? this._defaultFlushFlag, callback));
  }
  _read() {
    const proceed = this._paused;
    this._paused = undefined;
    if (proceed) proceed();
    else super._read();
  }
  /** @param {number | Done} [kind] @param {Done} [callback] @returns {void} */
  flush(kind = Z_FULL_FLUSH, callback) {
    if (typeof kind === "function") return this.flush(undefined, kind);
    if (!this.writableEnded)
      this.write([...FLUSHES.keys()][setting({ level: kind }, "level", [0, 0, Z_BLOCK])], callback);
    else if (callback && this.writableFinished) process.nextTick(callback);
    else if (callback) this.once("end", callback);
  }
  reset() {
    this._handle = Object.assign(open(this._kind, this._options), { close() {} });
  }
  /** @param {Done} [callback] */
  close(callback) {
    if (callback) require("internal:stream/finished").finished(this, callback);
    this.destroy();
  }
  /** @param {Error | null} error @param {Done} callback */
  _destroy(error, callback) {
    this._handle = null;
    callback(error);
  }
}
Object.assign(ZlibMembers.prototype, {
  /** `Transform` then flushes at `prefinish`, so the writable side can finish before the output is read. @param {Done} callback */
  _final: (callback) => callback(),
  /** @this {ZlibMembers} @param {Done} callback */
  _flush(callback) {
    complete(() =>
      this.bytesWritten === 0 && !/^(Deflate|Gzip)/.test(this._kind)
        ? callback()
        : this._run(Buffer.alloc(0), this._finishFlushFlag, callback),
    );
  },
  ...require("internal:native/engine").absent("zlib's ", "params"),
});

const Zlib = callable(ZlibMembers, function Zlib(/** @type {string} */ kind, /** @type {Options} */ options) {
  this._kind = kind;
  this._options = options;
  this._defaultFlushFlag = setting(options, "flush", [Z_NO_FLUSH, Z_NO_FLUSH, Z_BLOCK]);
  this._finishFlushFlag = setting(options, "finishFlush", [Z_NO_FLUSH, Z_FINISH, Z_BLOCK]);
  this._chunkSize = setting(options, "chunkSize", RANGES.chunkSize);
  this._maxOutputLength = Math.min(setting(options, "maxOutputLength", [1, Infinity, Infinity]), kMaxLength);
  this.bytesWritten = 0;
  ZlibMembers.prototype.reset.call(this);
  Transform.call(this, { ...options, objectMode: false, encoding: undefined, flush: undefined });
});

/** @param {unknown} data */
function inputOf(data) {
  if (typeof data === "string" || ArrayBuffer.isView(data)) return toBytes(data);
  if (require("internal:util").types.isAnyArrayBuffer(data)) return Buffer.from(data);
  throw wrongType("buffer", "of type string or an instance of Buffer, TypedArray, DataView, or ArrayBuffer", data);
}

for (const kind of ["Deflate", "Inflate", "Gzip", "Gunzip", "DeflateRaw", "InflateRaw", "Unzip"]) {
  const Class = callable(class extends Zlib {}, function construct(/** @type {Options | null | undefined} */ options) {
    if (!(this instanceof construct)) return Reflect.construct(construct, [options]);
    Zlib.call(this, kind, options ?? {});
  });
  /** @param {ZlibMembers} engine @param {Bytes} input */
  const run = (engine, input) => {
    const buffer = engine._processChunk(input, engine._finishFlushFlag);
    return engine._options.info ? { buffer, engine } : buffer;
  };
  /** @param {unknown} data @param {[Function] | [Options | undefined, Function]} rest */
  const later = (data, ...rest) => {
    const [options, callback] = rest.length === 1 ? [undefined, rest[0]] : rest;
    checkType(callback, "function", "callback");
    const [engine, input] = [new Class(options), inputOf(data)];
    try {
      complete(callback, null, run(engine, input));
    } catch (error) {
      complete(callback, error);
    }
  };
  const lower = kind[0].toLowerCase() + kind.slice(1);
  Object.assign(exports, {
    [kind]: Object.defineProperty(Class, "name", { value: kind }),
    [`create${kind}`]: (/** @type {Options | undefined} */ options) => new Class(options),
    [lower]: later,
    [`${lower}Sync`]: (/** @type {unknown} */ data, /** @type {Options | undefined} */ options) =>
      run(new Class(options), inputOf(data)),
  });
}

const OTHERS = ["BrotliCompress", "BrotliDecompress", "ZstdCompress", "ZstdDecompress"].map((name) => {
  const lower = name[0].toLowerCase() + name.slice(1);
  return `${name} create${name} ${lower} ${lower}Sync`;
});
const codes = Object.fromEntries(
  CODES.flatMap(([name, number]) => [
    [name, number],
    [number, name],
  ]),
);
Object.assign(
  exports,
  { codes, constants, crc32: native.crc32 },
  constants,
  require("internal:native/engine").absent("zlib.", OTHERS.join(" ")),
);
