// `node:perf_hooks`.
"use strict";
const { uptime } = require("internal:process");

const now = () => uptime() * 1000;
/** @type {{ name: string, entryType: string, startTime: number, duration: number, detail: unknown }[]} */
let entries = [];

/** @param {any} name @param {any} entryType @param {any} startTime @param {any} duration @param {any} [detail] */
function record(name, entryType, startTime, duration, detail = null) {
  entries.push({ name, entryType, startTime, duration, detail });
  return entries.at(-1);
}

/** @param {any} mark */
function timeOf(mark) {
  if (typeof mark !== "string") return mark;
  const found = entries.findLast((entry) => entry.entryType === "mark" && entry.name === mark);
  if (found) return found.startTime;
  throw new (require("internal:web/events").DOMException)(
    `The "${mark}" performance mark has not been set`,
    "SyntaxError",
  );
}

/** @param {any} type @param {any} name */
function clear(type, name) {
  entries = entries.filter((entry) => entry.entryType !== type || (name !== undefined && entry.name !== name));
}

const performance = {
  timeOrigin: Date.now() - now(),
  now,
  /** @param {any} name @param {any} [options] */
  mark: (name, options) => record(name, "mark", options?.startTime ?? now(), 0, options?.detail),
  /** @param {any} name @param {any} start @param {any} end */
  measure(name, start, end) {
    const options = typeof start === "object" ? start : { start, end };
    const [from, to] = [timeOf(options.start), timeOf(options.end)];
    const startTime = from ?? (to - options.duration || 0);
    return record(name, "measure", startTime, options.duration ?? (to ?? now()) - startTime, options.detail);
  },
  /** @param {any} name */
  clearMarks: (name) => clear("mark", name),
  /** @param {any} name */
  clearMeasures: (name) => clear("measure", name),
  getEntries: () => entries.toSorted((a, b) => a.startTime - b.startTime),
  /** @param {any} type */
  getEntriesByType: (type) => performance.getEntries().filter((entry) => entry.entryType === type),
  /** @param {any} name @param {any} type */
  getEntriesByName: (name, type) =>
    performance.getEntries().filter((entry) => entry.name === name && entry.entryType === (type ?? entry.entryType)),
};

module.exports = {
  performance,
  ...require("internal:absent").absent("perf_hooks.", "PerformanceObserver createHistogram monitorEventLoopDelay"),
};
