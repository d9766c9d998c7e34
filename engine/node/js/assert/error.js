// `AssertionError`, and the messages that show how two values differ.
"use strict";
const { checkType } = require("internal:errors");
const { inspect } = require("internal:util");

/** @typedef {Omit<import("node:assert").AssertionErrorOptions, "message"> & { message?: unknown }} Parts */

/** An error is shown without its stack, which would differ in any case. @param {unknown} value */
function show(value) {
  if (value instanceof Error) {
    const members = { ...Object.getOwnPropertyDescriptors(value), stack: { value: undefined } };
    value = Object.create(Object.getPrototypeOf(value), members);
  }
  const layout = { compact: false, depth: 1000, maxArrayLength: null, sorted: true };
  return inspect(value, { ...layout, customInspect: false, getters: true });
}

/** @type {Record<string, string>} */
const HEADINGS = {
  strictEqual: "Expected values to be strictly equal:",
  strictEqualObject: 'Expected "actual" to be reference-equal to "expected":',
  deepStrictEqual: "Expected values to be strictly deep-equal:",
  partialDeepStrictEqual: "Expected values to be partially and strictly deep-equal:",
  deepEqual: "Expected values to be loosely deep-equal:",
  notStrictEqual: 'Expected "actual" to be strictly unequal to:',
  notStrictEqualObject: 'Expected "actual" not to be reference-equal to "expected":',
  notDeepStrictEqual: 'Expected "actual" not to be strictly deep-equal to:',
  notDeepEqual: 'Expected "actual" not to be loosely deep-equal to:',
};
/** How many lines that both have are shown after a difference. */
const CONTEXT = 5;

/** @param {unknown} value */
const isObject = (value) => Object(value) === value;

/** @param {string[]} ours @param {string[]} theirs @param {boolean} ignoresCommas */
function markLines(ours, theirs, ignoresCommas) {
  /** @param {string} a @param {string} b */
  const same = (a, b) => a === b || (ignoresCommas && (`${a},` === b || a === `${b},`));
  const lines = [];
  /** The lines that both have, since the last difference. @type {string[]} */
  let shared = [];
  let isCut = false;
  for (const [side, line] of require("internal:util/extras").differences(ours, theirs, same, (a, b) =>
    a.endsWith(",") ? a : b,
  )) {
    if (side === 0) {
      if (shared.push(`  ${line}`) <= CONTEXT) lines.push(`  ${line}`);
      continue;
    }
    const hidden = shared.slice(CONTEXT);
    isCut ||= hidden.length > 2;
    lines.push(...(hidden.length > 2 ? ["...", hidden.at(-1)] : hidden), `${side > 0 ? "+" : "-"} ${line}`);
    shared = [];
  }
  return `${isCut ? "\n... Skipped lines" : ""}\n\n${lines.join("\n")}`;
}

/** @param {unknown} actual @param {unknown} expected @param {string} operator @param {string} [message] */
function difference(actual, expected, operator, message) {
  const [ours, theirs] = [show(actual), show(expected)];
  const heading =
    message ||
    HEADINGS[operator === "strictEqual" && isObject(actual) && isObject(expected) ? "strictEqualObject" : operator];
  const [ourLines, theirLines] = [ours.split("\n"), theirs.split("\n")];
  const strings = [actual, expected].filter((value) => typeof value === "string").length;
  if (
    ourLines.length + theirLines.length === 2 &&
    [actual, expected].some((value) => typeof value !== "object" || !value)
  ) {
    if (ours.length + theirs.length - 2 * strings <= 12) return `${heading}\n\n${ours} !== ${theirs}\n`;
    const place =
      strings === 2 && ours.length + theirs.length <= 80
        ? ours.split("").findIndex((unit, at) => unit !== theirs[at])
        : 0;
    return `${heading}\n+ actual - expected\n\n+ ${ours}\n- ${theirs}${place >= 3 ? `\n${" ".repeat(place + 2)}^` : ""}\n`;
  }
  if (ours !== theirs)
    return `${heading}\n+ actual - expected${markLines(ourLines, theirLines, typeof actual === "object")}\n`;
  const shown = ourLines.length > 50 ? `\n... Skipped lines\n${ourLines.slice(0, 50).join("\n")}\n...}` : `\n${ours}`;
  return `${message || "Values have same structure but are not reference-equal:"}\n${shown}\n`;
}

/** @param {unknown} value @param {number} most */
function brief(value, most) {
  const shown = show(value);
  return shown.length > most ? `${shown.slice(0, most - 3)}...` : shown;
}

/** @param {Parts} parts */
function describe({ message, actual, expected, operator = "" }) {
  const given = message === undefined || message === null ? undefined : String(message);
  if (["strictEqual", "deepStrictEqual", "partialDeepStrictEqual"].includes(operator))
    return difference(actual, expected, operator, given);
  if (given !== undefined) return given;
  if (operator === "notStrictEqual" || operator === "notDeepStrictEqual") {
    const heading = HEADINGS[operator === "notStrictEqual" && isObject(actual) ? "notStrictEqualObject" : operator];
    const lines = show(actual).split("\n");
    if (lines.length > 50) lines.splice(46, Infinity, "...");
    return lines.length === 1
      ? `${heading}${lines[0].length > 5 ? "\n\n" : " "}${lines[0]}`
      : `${heading}\n\n${lines.join("\n")}\n`;
  }
  const [ours, theirs] = [brief(actual, 512), brief(expected, 512)];
  if (operator === "deepEqual") return `${HEADINGS.deepEqual}\n\n${ours}\n\nshould loosely deep-equal\n\n${theirs}`;
  if (operator !== "notDeepEqual") return `${ours} ${operator} ${theirs}`;
  if (ours === theirs) return `${HEADINGS.notDeepEqual}\n\n${brief(actual, 1024)}`;
  return `Expected values not to be loosely deep-equal:\n\n${ours}\n\nshould not loosely deep-equal\n\n${theirs}`;
}

class AssertionError extends Error {
  /** @param {Parts} parts */
  constructor(parts) {
    checkType(parts, "object", "options");
    super(describe(parts));
    const { message, actual, expected, operator, stackStartFn } = parts;
    this.generatedMessage = !message;
    Object.defineProperty(this, "name", {
      value: "AssertionError [ERR_ASSERTION]",
      writable: true,
      configurable: true,
    });
    Object.assign(this, { code: "ERR_ASSERTION", actual, expected, operator, diff: "simple" });
    Error.captureStackTrace(this, stackStartFn ?? new.target);
    // The stack is written at its first read, with the name of that moment.
    void this.stack;
    this.name = "AssertionError";
  }
  toString() {
    return `${this.name} [ERR_ASSERTION]: ${this.message}`;
  }
  /** The message shows both values in full already. @param {number} _ @param {import("node:util").InspectOptions} options */
  [inspect.custom](_, options) {
    return inspect(this, { ...options, customInspect: false, depth: 0 });
  }
}

module.exports = { AssertionError, difference };
