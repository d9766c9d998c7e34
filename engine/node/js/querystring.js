// `node:querystring`.
"use strict";
const { percentDecode } = require("internal:native/url");

/** @param {any} text @param {any} separator @param {any} equals @param {any} [options] */
function parse(text, separator, equals, options) {
  const result = Object.create(null);
  /** @param {any} part */
  const decode = (part) => (options?.decodeURIComponent ?? percentDecode)(part.replaceAll("+", " "));
  const pairs = typeof text === "string" ? text.split(separator || "&").filter(Boolean) : [];
  for (const pair of pairs.slice(0, (options?.maxKeys ?? 1000) || undefined)) {
    const [first, ...rest] = pair.split(equals || "=");
    const [name, value] = [decode(first), decode(rest.join(equals || "="))];
    if (Array.isArray(result[name])) result[name].push(value);
    else result[name] = name in result ? [result[name], value] : value;
  }
  return result;
}

/** @param {any} object @param {any} separator @param {any} equals @param {any} [options] */
function stringify(object, separator, equals, options) {
  /** @param {any} value */
  const isPrintable = (value) => ["string", "boolean", "bigint"].includes(typeof value) || Number.isFinite(value);
  /** @param {any} value */
  const encode = (value) =>
    (options?.encodeURIComponent ?? encodeURIComponent)(isPrintable(value) ? String(value) : "");
  /** @param {any} parts */
  const pairs = ([name, values]) => [values].flat().map((value) => encode(name) + (equals || "=") + encode(value));
  return Object.entries(typeof object === "object" ? (object ?? {}) : {})
    .flatMap(pairs)
    .join(separator || "&");
}

module.exports = {
  parse,
  decode: parse,
  stringify,
  encode: stringify,
  escape: encodeURIComponent,
  unescape: percentDecode,
};
