// `node:perf_hooks`.
"use strict";
const { coded } = require("internal:native/errors");
const { uptime } = require("internal:process");

const now = () => uptime() * 1000;

class PerformanceEntry {
  /** @param {string} name @param {string} entryType @param {number} startTime @param {number} duration @param {unknown} detail */
  constructor(name, entryType, startTime, duration, detail) {
    this.name = `${name}`;
    this.entryType = entryType;
    this.startTime = startTime;
    this.duration = duration;
    this.detail = detail ?? null;
  }
  toJSON() {
    return { ...this };
  }
}

class PerformanceMark extends PerformanceEntry {
  /** @param {string} name @param {{ startTime?: number, detail?: unknown }} [options] */
  constructor(name, options) {
    super(name, "mark", options?.startTime ?? now(), 0, structuredClone(options?.detail));
  }
}

class PerformanceMeasure extends PerformanceEntry {}

class PerformanceObserverEntryList {
  #entries;
  /** @param {PerformanceEntry[]} entries */
  constructor(entries) {
    this.#entries = entries;
  }
  getEntries() {
    return this.#entries.toSorted((a, b) => a.startTime - b.startTime);
  }
  /** @param {string} type */
  getEntriesByType(type) {
    return this.getEntries().filter((entry) => entry.entryType === type);
  }
  /** @param {string} name @param {string} [type] */
  getEntriesByName(name, type) {
    return this.getEntries().filter((entry) => entry.name === name && entry.entryType === (type ?? entry.entryType));
  }
}

/** @type {PerformanceEntry[]} */
let timeline = [];
/** The latest time of each mark. @type {Map<string, number>} */
const marks = new Map();
/** @type {Map<PerformanceObserver, (entry: PerformanceEntry) => void>} */
const observers = new Map();

class PerformanceObserver {
  static supportedEntryTypes = Object.freeze(["function", "mark", "measure"]);
  #callback;
  /** @type {string[]} */
  #types = [];
  /** @type {PerformanceEntry[]} */
  #waiting = [];
  /** @param {Function} callback */
  constructor(callback) {
    require("internal:errors").checkType(callback, "function", "callback");
    this.#callback = callback;
  }
  /** @param {PerformanceEntry} entry */
  #take(entry) {
    if (!this.#types.includes(entry.entryType) || this.#waiting.push(entry) > 1) return;
    setImmediate(
      () => this.#waiting.length > 0 && this.#callback(new PerformanceObserverEntryList(this.takeRecords()), this),
    );
  }
  /** @param {{ entryTypes?: string[], type?: string, buffered?: boolean }} options */
  observe({ entryTypes, type, buffered } = {}) {
    if (!entryTypes && !type)
      throw coded(
        TypeError,
        "ERR_MISSING_ARGS",
        'The "options.entryTypes" and "options.type" arguments must be specified',
      );
    this.#types = entryTypes ?? [...this.#types, `${type}`];
    observers.set(this, (entry) => this.#take(entry));
    if (buffered) for (const entry of timeline) if (entry.entryType === type) this.#take(entry);
  }
  disconnect() {
    observers.delete(this);
    [this.#types, this.#waiting] = [[], []];
  }
  takeRecords() {
    return this.#waiting.splice(0);
  }
}

/** @param {PerformanceEntry} entry */
function record(entry) {
  if (entry.entryType !== "function") timeline.push(entry);
  if (entry.entryType === "mark") marks.set(entry.name, entry.startTime);
  for (const take of observers.values()) take(entry);
  return entry;
}

/** @param {string | number | undefined} mark */
function timeOf(mark) {
  if (typeof mark !== "string") return mark;
  if (marks.has(mark)) return marks.get(mark);
  throw new DOMException(`The "${mark}" performance mark has not been set`, "SyntaxError");
}

/** @param {string} type @param {string} [name] */
function clear(type, name) {
  timeline = timeline.filter((entry) => entry.entryType !== type || (name !== undefined && entry.name !== name));
  if (type === "mark") void (name === undefined ? marks.clear() : marks.delete(name));
}

/** @param {Function} action */
function timerify(action) {
  /** @this {unknown} @param {unknown[]} values */
  function timerified(...values) {
    const start = now();
    const end = () => record(new PerformanceEntry(action.name, "function", start, now() - start, values));
    const result = new.target ? Reflect.construct(action, values) : action.apply(this, values);
    return typeof result?.finally === "function" ? result.finally(end) : (end(), result);
  }
  return Object.defineProperties(timerified, {
    name: { value: `timerified ${action.name}` },
    length: { value: action.length },
  });
}

const list = () => new PerformanceObserverEntryList(timeline);
const missing = require("internal:native/engine").absent(
  "perf_hooks.",
  "createHistogram eventLoopUtilization monitorEventLoopDelay",
);

const performance = {
  timeOrigin: Date.now() - now(),
  now,
  /** @param {ConstructorParameters<typeof PerformanceMark>} values */
  mark: (...values) => record(new PerformanceMark(...values)),
  /** @param {string} name @param {string | import("node:perf_hooks").MeasureOptions} [start] @param {string} [end] */
  measure(name, start, end) {
    const options = typeof start === "object" && start ? { end, ...start } : { start: start ?? undefined, end };
    const [from, to, { duration, detail }] = [timeOf(options.start), timeOf(options.end), Object(options)];
    const startTime = from ?? (to !== undefined && duration !== undefined ? to - duration : 0);
    const endTime = to ?? (from !== undefined && duration !== undefined ? from + duration : now());
    return record(new PerformanceMeasure(name, "measure", startTime, endTime - startTime, structuredClone(detail)));
  },
  /** @param {string} [name] */
  clearMarks: (name) => clear("mark", name),
  /** @param {string} [name] */
  clearMeasures: (name) => clear("measure", name),
  /** @param {string} [name] */
  clearResourceTimings: (name) => clear("resource", name),
  getEntries: () => list().getEntries(),
  /** @param {string} type */
  getEntriesByType: (type) => list().getEntriesByType(type),
  /** @param {string} name @param {string} [type] */
  getEntriesByName: (name, type) => list().getEntriesByName(name, type),
  timerify,
  [Symbol.toStringTag]: "Performance",
};

module.exports = {
  PerformanceEntry,
  PerformanceMark,
  PerformanceMeasure,
  PerformanceObserver,
  PerformanceObserverEntryList,
  performance,
  timerify,
};
Object.assign(module.exports, missing);
