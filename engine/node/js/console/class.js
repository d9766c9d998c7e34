// `Console`, and the methods of the global console that need more than a write.
"use strict";
const { formatWithOptions, inspect } = require("internal:util/inspect");
const { widthOf } = require("internal:util/layout");

/** @param {any[]} rows */
function drawTable(rows) {
  const widths = rows[0].map(
    /** @type {Callback} */ (_, column) => rows.reduce((most, row) => Math.max(most, widthOf(row[column])), 0),
  );
  /** @param {string} left @param {string} middle @param {string} right */
  const rule = (left, middle, right) =>
    left + widths.map((/** @type {any} */ width) => "─".repeat(width + 2)).join(middle) + right;
  const [head, ...body] = rows.map(
    (row) =>
      `│ ${row.map(/** @type {Callback} */ (cell, column) => cell + " ".repeat(widths[column] - widthOf(cell))).join(" │ ")} │`,
  );
  return [rule("┌", "┬", "┐"), head, rule("├", "┼", "┤"), ...body, rule("└", "┴", "┘")].join("\n");
}

/** @param {any} data @param {any} wanted */
function tabulate(data, wanted) {
  /** @param {any} value */
  const cell = (value) => inspect(value, { depth: 0, maxArrayLength: 3, breakLength: Infinity });
  if (data instanceof Map)
    return [["(iteration index)", "Key", "Values"], ...[...data].map((pair, index) => [`${index}`, ...pair.map(cell)])];
  if (data instanceof Set)
    return [["(iteration index)", "Values"], ...[...data].map((value, index) => [`${index}`, cell(value)])];
  /** @param {any} value */
  const isObject = (value) => Object(value) === value;
  const values = Object.values(data);
  const keys = wanted ?? [...new Set(values.filter(isObject).flatMap(Object.keys))];
  const hasPrimitives = !values.every(isObject);
  const rows = Object.entries(data).map(([index, row]) => [
    index,
    ...keys.map((/** @type {any} */ key) => (isObject(row) && Object.hasOwn(row, key) ? cell(row[key]) : "")),
    ...(hasPrimitives ? [isObject(row) ? "" : cell(row)] : []),
  ]);
  return [["(index)", ...keys, ...(hasPrimitives ? ["Values"] : [])], ...rows];
}

/**
 * The methods of a console. They go through `self`, since programs replace `log`.
 * @param {any} [self] @param {any} [options] @returns {Methods}
 */
function methodsFor(self, options) {
  const [counts, timers] = [new Map(), new Map()];
  let indent = "";
  /** @param {any} stream */
  const optionsFor = (stream) => {
    const isAutomatic = (options.colorMode ?? "auto") === "auto";
    const mayHaveColors = stream.isTTY || process.env.FORCE_COLOR !== undefined;
    return {
      colors: isAutomatic ? mayHaveColors && require("internal:process/stdio").wantsColors(stream) : options.colorMode,
      ...options.inspectOptions,
    };
  };
  /** @param {any} stream @param {any} values */
  const print = (stream, values) => {
    const text = formatWithOptions(optionsFor(stream), ...values);
    stream.write(`${indent ? indent + text.replaceAll("\n", `\n${indent}`) : text}\n`);
  };
  /** @param {...any} values */
  const log = (...values) => print(options.stdout, values);
  /** @param {...any} values */
  const error = (...values) => print(options.stderr ?? options.stdout, values);
  /** @param {...any} label */
  const group = (...label) => {
    if (label.length > 0) self.log(...label);
    indent += " ".repeat(options.groupIndentation ?? 2);
  };
  /** @param {any} label @param {...any} values */
  const timeLog = (label = "default", ...values) => {
    if (!timers.has(label)) return process.emitWarning(`No such label '${label}' for console.timeEnd()`);
    const seconds = process.uptime() - timers.get(label);
    self.log(
      "%s: %s",
      label,
      seconds < 1 ? `${Number((seconds * 1000).toFixed(3))}ms` : `${seconds.toFixed(3)}s`,
      ...values,
    );
  };
  return {
    log,
    info: log,
    debug: log,
    dirxml: log,
    error,
    warn: error,
    group,
    groupCollapsed: group,
    groupEnd: () => void (indent = indent.slice(options.groupIndentation ?? 2)),
    isGrouped: () => indent !== "",
    dir: (value, given) => log(inspect(value, { customInspect: false, ...optionsFor(options.stdout), ...given })),
    table: (data, keys) => self.log(Object(data) === data ? drawTable(tabulate(data, keys)) : data),
    count: (label = "default") => self.log(`${label}: ${counts.set(label, (counts.get(label) ?? 0) + 1).get(label)}`),
    countReset: (label = "default") => void counts.delete(label),
    time: (label = "default") => void timers.set(label, timers.get(label) ?? process.uptime()),
    timeLog,
    timeEnd: (label = "default") => void (timeLog(label), timers.delete(label)),
    clear: () => void (options.stdout.isTTY && options.stdout.write("\u001b[1;1H\u001b[0J")),
    assert(holds, ...values) {
      if (!holds)
        self.warn(
          ...(typeof values[0] === "string" ? [`Assertion failed: ${values.shift()}`] : ["Assertion failed"]),
          ...values,
        );
    },
    trace: function trace(...values) {
      const holder = { name: "Trace", message: formatWithOptions({}, ...values), stack: "" };
      Error.captureStackTrace(holder, trace);
      self.error(holder.stack);
    },
  };
}

/** @this {any} @param {any} stdout @param {any} stderr */
function Console(stdout, stderr) {
  const self = this instanceof Console ? this : Object.create(Console.prototype);
  const methods = methodsFor(self, typeof stdout.write === "function" ? { stdout, stderr } : stdout);
  delete methods.isGrouped;
  // The methods of a subclass come first.
  for (const name in methods) self[name] = self[name]?.bind(self) ?? methods[name];
  return self;
}

module.exports = { ...methodsFor(require("internal:console"), require("internal:process")), Console };
