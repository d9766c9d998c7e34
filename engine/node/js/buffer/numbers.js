// The methods of `Buffer` that read and write numbers.
"use strict";
const { checkInteger, checkType, coded, outOfRange } = require("internal:errors");

const scratch = /** @type {any} */ (new DataView(new ArrayBuffer(8)));
const scratchBytes = new Uint8Array(scratch.buffer);

/** @param {any} buffer @param {any} offset @param {number} size */
function checkOffset(buffer, offset, size) {
  if (Number.isInteger(offset) && offset >= 0 && offset + size <= buffer.length) return;
  checkType(offset, "number", "offset");
  if (buffer.length < size)
    throw coded(RangeError, "ERR_BUFFER_OUT_OF_BOUNDS", "Attempt to access memory outside buffer bounds");
  throw outOfRange("offset", Number.isInteger(offset) ? `>= 0 and <= ${buffer.length - size}` : "an integer", offset);
}

/** @param {any} value @param {number | bigint} least @param {number | bigint} most */
function checkValue(value, least, most) {
  if (value < least || value > most) throw outOfRange("value", `>= ${least} and <= ${most}`, value);
}

/**
 * With no `fixedSize`, the methods take the size as their last argument.
 * @param {boolean} isSigned @param {boolean} isLittle @param {any} [fixedSize] @returns {Callback[]}
 */
function integers(isSigned, isLittle, fixedSize) {
  return [
    function (offset = 0, size) {
      if (fixedSize) size = fixedSize;
      else checkInteger(size, "byteLength", 1, 6);
      checkOffset(this, offset, size);
      let value = 0;
      for (let index = 0; index < size; index++)
        value = value * 256 + this[offset + (isLittle ? size - 1 - index : index)];
      return isSigned && value >= 256 ** size / 2 ? value - 256 ** size : value;
    },
    function (value, offset = 0, size) {
      if (fixedSize) size = fixedSize;
      else checkInteger(size, "byteLength", 1, 6);
      const least = isSigned ? -(256 ** size) / 2 : 0;
      checkValue(value, least, least + 256 ** size - 1);
      checkOffset(this, offset, size);
      value = Math.trunc(value);
      for (let index = 0; index < size; index++, value = Math.floor(value / 256)) {
        this[offset + (isLittle ? index : size - 1 - index)] = value;
      }
      return offset + size;
    },
  ];
}

/** @param {any} type @param {number} size @param {boolean} isLittle @returns {Callback[]} */
function throughDataView(type, size, isLittle) {
  return [
    function (offset = 0) {
      checkOffset(this, offset, size);
      for (let index = 0; index < size; index++) scratchBytes[index] = this[offset + index];
      return scratch[`get${type}`](0, isLittle);
    },
    function (value, offset = 0) {
      if (type === "BigInt64") checkValue(value, -(2n ** 63n), 2n ** 63n - 1n);
      if (type === "BigUint64") checkValue(value, 0n, 2n ** 64n - 1n);
      checkOffset(this, offset, size);
      scratch[`set${type}`](0, value, isLittle);
      for (let index = 0; index < size; index++) this[offset + index] = scratchBytes[index];
      return offset + size;
    },
  ];
}

/** @param {any} prototype */
exports.addTo = (prototype) => {
  /** @param {any} name @param {any} methods */
  const add = (name, methods) => {
    for (const spelling of [name, name.replace("UInt", "Uint")])
      [prototype[`read${spelling}`], prototype[`write${spelling}`]] = methods;
  };
  add("Int8", integers(true, true, 1));
  add("UInt8", integers(false, true, 1));
  for (const order of ["LE", "BE"]) {
    const isLittle = order === "LE";
    for (const size of [0, 2, 4]) {
      add(`Int${size * 8 || ""}${order}`, integers(true, isLittle, size));
      add(`UInt${size * 8 || ""}${order}`, integers(false, isLittle, size));
    }
    add(`Float${order}`, throughDataView("Float32", 4, isLittle));
    add(`Double${order}`, throughDataView("Float64", 8, isLittle));
    add(`BigInt64${order}`, throughDataView("BigInt64", 8, isLittle));
    add(`BigUInt64${order}`, throughDataView("BigUint64", 8, isLittle));
  }
  for (const size of [2, 4, 8]) {
    prototype[`swap${size * 8}`] = function () {
      if (this.length % size)
        throw coded(RangeError, "ERR_INVALID_BUFFER_SIZE", `Buffer size must be a multiple of ${size * 8}-bits`);
      for (let offset = 0; offset < this.length; offset += size) this.subarray(offset, offset + size).reverse();
      return this;
    };
  }
};
