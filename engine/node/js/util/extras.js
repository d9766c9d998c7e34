// The rest of `node:util`.
"use strict";
const { checkType, onAbort, wrongValue } = require("internal:errors");
const { errors } = require("internal:native/system");
const { colors, plain } = require("internal:util/layout");

/** @param {any} format @param {any} text @param {any} [parts] */
function styleText(format, text, { validateStream = true, stream = process.stdout } = {}) {
  checkType(text, "string", "text");
  const names = [format].flat().filter((name) => name !== "none");
  const unknown = names.findIndex((name) => !colors[name]);
  if (unknown >= 0) throw wrongValue("format", "must be the name of a style", names[unknown]);
  if (validateStream && !require("internal:process/stdio").wantsColors(stream)) return text;
  const codes = names.map((name) => colors[name].map((/** @type {any} */ code) => `\u001b[${code}m`));
  // A style that ends inside the text is started again.
  return codes.reduceRight((inner, [open, close]) => {
    /** @param {any} found @param {number} at */
    const restart = (found, at) =>
      at + found.length === inner.length ? found : found === "\u001b[22m" ? found + open : open;
    return open + inner.replaceAll(close, restart) + close;
  }, text);
}

/** @param {any} text */
function parseEnv(text) {
  const lines = text.matchAll(
    /^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*=[ \t]*(?:"([^"]*)"|'([^']*)'|`([^`]*)`|([^#\r\n]*))/gm,
  );
  return Object.fromEntries(
    lines.map((/** @type {any} */ [, name, double, single, ticked, bare]) => [
      name,
      double?.replaceAll("\\n", "\n") ?? single ?? ticked ?? bare.trim(),
    ]),
  );
}

function getCallSites(count = 10) {
  const { prepareStackTrace, stackTraceLimit } = Error;
  const holder = { stack: /** @type {NodeJS.CallSite[]} */ ([]) };
  Object.assign(Error, {
    /** @param {any} _ @param {any} sites */
    /** @param {any} _ @param {any} sites */
    prepareStackTrace: (_, sites) => sites,
    stackTraceLimit: count,
  });
  Error.captureStackTrace(holder, getCallSites);
  const sites = holder.stack;
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  return sites.map((site) => ({
    functionName: site.getFunctionName() ?? "",
    scriptName: site.getFileName(),
    lineNumber: site.getLineNumber(),
    columnNumber: site.getColumnNumber(),
  }));
}

module.exports = {
  /** @param {any} signal */
  aborted: (signal) => new Promise((resolve) => onAbort(signal, resolve)),
  getCallSites,
  getSystemErrorMap: () => new Map(Object.entries(errors()).map(([number, texts]) => [Number(number), texts])),
  /** @param {number} errno */
  getSystemErrorName: (errno) => errors()[errno]?.[0] ?? `Unknown system error ${errno}`,
  parseEnv,
  /** @param {any} text */
  stripVTControlCharacters: (text) => (checkType(text, "string", "str"), plain(text)),
  styleText,
  /** @param {any} text */
  toUSVString: (text) => String(text).toWellFormed(),
};
