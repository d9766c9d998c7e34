// Stack traces that follow source maps. A map is read when a trace first needs it.
"use strict";
const fs = require("internal:fs");

const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const original = Error.prepareStackTrace;
/** @type {Map<string, ReturnType<typeof readMap>>} */
const maps = new Map();

/**
 * For each generated line, its segments: a column, and the source, line and column that it came from.
 * @param {string} mappings
 */
function decode(mappings) {
  const totals = [0, 0, 0, 0, 0];
  /** @param {string} segment */
  const decodeSegment = (segment) => {
    let [field, value, scale] = [0, 0, 1];
    for (const character of segment) {
      const digit = DIGITS.indexOf(character);
      [value, scale] = [value + (digit % 32) * scale, scale * 32];
      if (digit >= 32) continue;
      totals[field++] += value % 2 ? (1 - value) / 2 : value / 2;
      [value, scale] = [0, 1];
    }
    return totals.slice(0, field);
  };
  return mappings.split(";").map((line) => ((totals[0] = 0), line.split(",").map(decodeSegment)));
}

/** @param {string} file */
function readMap(file) {
  const { URL, fileURLToPath, pathToFileURL } = require("internal:url");
  try {
    const base = pathToFileURL(file);
    const url = new URL(
      [...fs.readFileSync(file, "utf8").matchAll(/\/[/*]# sourceMappingURL=([^\s*]+)/g)].reverse()[0][1],
      base,
    );
    const isInline = url.protocol === "data:";
    const [kind, data] = url.pathname.split(/,(.*)/s);
    const inline = () => (kind.endsWith(";base64") ? Buffer.from(data, "base64").toString() : decodeURIComponent(data));
    const map = JSON.parse(isInline ? inline() : fs.readFileSync(url, "utf8"));
    const sources = map.sources.map(
      (/** @type {string} */ source) => new URL((map.sourceRoot ?? "") + source, isInline ? base : url),
    );
    return {
      sources: sources.map((/** @type {URL} */ source) =>
        source.protocol === "file:" ? fileURLToPath(source) : source.href,
      ),
      lines: decode(map.mappings),
    };
  } catch {
    // As in Node, a file with no usable map keeps its own positions.
    return undefined;
  }
}

/** @param {NodeJS.CallSite} site */
function describe(site) {
  const [file, line, column] = [site.getFileName() ?? "", site.getLineNumber() ?? 0, site.getColumnNumber() ?? 0];
  if (!maps.has(file)) maps.set(file, readMap(file));
  const map = maps.get(file);
  const found = map?.lines[line - 1]?.findLast((segment) => segment[0] < column);
  if (!map || !found || found.length < 4) return String(site);
  return String(site).replace(
    `${file}:${line}:${column}`,
    () => `${map.sources[found[1]]}:${found[2] + 1}:${found[3] + 1}`,
  );
}

/** @param {boolean} isWanted */
exports.enable = (isWanted) => {
  Error.prepareStackTrace = isWanted ? (error, sites) => original(error, Object(sites.map(describe))) : original;
};
