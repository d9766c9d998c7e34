// How `inspect` colours text, quotes strings, and breaks a list of entries into lines.
"use strict";
const { width } = require("internal:native/engine");

/** @type {Record<string, number[]>} */
const colors = Object.setPrototypeOf(
  {
    reset: [0, 0],
    bold: [1, 22],
    dim: [2, 22],
    italic: [3, 23],
    underline: [4, 24],
    blink: [5, 25],
    inverse: [7, 27],
    hidden: [8, 28],
    strikethrough: [9, 29],
    doubleunderline: [21, 24],
    framed: [51, 54],
    overlined: [53, 55],
    gray: [90, 39],
    grey: [90, 39],
    bgGray: [100, 49],
  },
  null,
);
["Black", "Red", "Green", "Yellow", "Blue", "Magenta", "Cyan", "White"].forEach((name, index) => {
  colors[name.toLowerCase()] = [30 + index, 39];
  colors[`${name.toLowerCase()}Bright`] = [90 + index, 39];
  colors[`bg${name}`] = [40 + index, 49];
  colors[`bg${name}Bright`] = [100 + index, 49];
});

const CONTROL_SEQUENCE =
  // eslint-disable-next-line no-control-regex
  /\u001b\][^\u0007\u001b]*(?:\u0007|\u001b\\)|(?:\u001b\[|\u009b)[0-?]*[ -/]*[@-~]|\u001b[ -/]*[0-~]/g;
/** @param {any} text */
const plain = (text) => text.replace(CONTROL_SEQUENCE, "");
/** @param {any} text */
const widthOf = (text) => width(plain(text));

/** @type {Record<string, string>} */
const ESCAPES = { "\b": "\\b", "\t": "\\t", "\n": "\\n", "\f": "\\f", "\r": "\\r", "\\": "\\\\" };

/** @param {any} text */
function quote(text) {
  const mark = !text.includes("'")
    ? "'"
    : !text.includes('"')
      ? '"'
      : text.includes("`") || text.includes("${")
        ? "'"
        : "`";
  /** @param {string} character */
  const escape = (character) => {
    if (character === "'") return mark === "'" ? "\\'" : character;
    const digits = character.charCodeAt(0).toString(16);
    return ESCAPES[character] ?? (digits.length > 2 ? `\\u${digits}` : `\\x${digits.toUpperCase().padStart(2, "0")}`);
  };
  // eslint-disable-next-line no-control-regex
  return mark + text.replace(/[\x00-\x1f'\\\x7f-\x9f\ud800-\udfff]/gu, escape) + mark;
}

/**
 * Puts the short items of a long list in columns that make it roughly square.
 * @param {any} context @param {any} entries @param {any} list @param {boolean} hasTail
 */
function tabulate(context, entries, list, hasTail) {
  const items = hasTail ? entries.slice(0, -1) : entries;
  const widths = items.map(widthOf);
  const total = widths.reduce(/** @type {Callback} */ (sum, each) => sum + each + 2, 0);
  const widest = widths.reduce(/** @type {Callback} */ (most, each) => Math.max(most, each), 0) + 2;
  if (widest * 3 + context.indent >= context.breakLength || (total / widest <= 5 && widest > 8)) return entries;
  const biased = Math.max(widest - 3 - Math.sqrt(widest - total / entries.length), 1);
  const fitting = Math.floor((context.breakLength - context.indent) / widest);
  const count = Math.min(Math.round(Math.sqrt(2.5 * biased * items.length) / biased), fitting, context.compact * 4, 15);
  if (count <= 1) return entries;
  const columns = new Array(count).fill(0);
  widths.forEach(
    /** @type {Callback} */ (each, index) => (columns[index % count] = Math.max(columns[index % count], each)),
  );
  const isNumeric = entries.every(
    /** @type {Callback} */ (_, index) => typeof list[index] === "number" || typeof list[index] === "bigint",
  );
  const rows = [];
  for (let start = 0; start < items.length; start += count) {
    const cells = items.slice(start, start + count).map(
      /** @type {Callback} */ (item, column, row) => {
        const padding = " ".repeat(columns[column] - widths[start + column]);
        if (column === row.length - 1) return isNumeric ? padding + item : item;
        return isNumeric ? `${padding}${item}, ` : `${item}, ${padding}`;
      },
    );
    rows.push(cells.join(""));
  }
  return hasTail ? [...rows, entries.at(-1)] : rows;
}

/**
 * `height` is how many levels of objects the last entry has in it. `list` is the value, if it is shown as an array.
 * @param {any} context @param {any} entries @param {any} parts @param {number} height
 */
function arrange(context, entries, { base, open, close, list, hasTail }, height) {
  const lead = base ? `${base} ` : "";
  const length = () =>
    entries.reduce(/** @type {Callback} */ (sum, entry) => sum + (context.colors ? plain(entry) : entry).length + 1, 0);
  const newLine = `\n${" ".repeat(context.indent)}`;
  if (context.compact === true) {
    if (length() <= context.breakLength && !base.includes("\n")) return `${lead}${open} ${entries.join(", ")} ${close}`;
    return `${lead}${open}${lead || open.length > 1 ? `${newLine}  ` : " "}${entries.join(`,${newLine}  `)} ${close}`;
  }
  if (context.compact >= 1) {
    const rows = list && entries.length > 6 ? tabulate(context, entries, list, hasTail) : entries;
    const room = context.breakLength - entries.length - context.indent - open.length - base.length - 10;
    if (rows === entries && height < context.compact && length() <= room) {
      const line = `${lead}${open} ${entries.join(", ")} ${close}`;
      if (!line.includes("\n")) return line;
    }
    entries = rows;
  }
  return `${lead}${open}${newLine}  ${entries.join(`,${newLine}  `)}${newLine}${close}`;
}

module.exports = { arrange, colors, plain, quote, widthOf };
