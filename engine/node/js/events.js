// `node:events`.
"use strict";
/** @type {Record<string, any> & { defineClass: DefineClass }} */
const { aborted, checkType, coded, defineClass, onAbort, outOfRange } = require("internal:errors");
const { ifLoaded } = require("internal:native/engine");

const errorMonitor = Symbol("events.errorMonitor");
const captureRejectionSymbol = Symbol.for("nodejs.rejection");
const CAPTURES = Symbol("kCapture");

/** @param {any} [options] */
function EventEmitter(options) {
  if (this._events === undefined || this._events === Object.getPrototypeOf(this)._events) {
    this._events = { __proto__: null };
    this._eventsCount = 0;
  }
  this._maxListeners = /** @type {any} */ (this)._maxListeners || undefined;
  if (options?.captureRejections ?? module.exports.captureRejections) this[CAPTURES] = true;
}

/**
 * As in Node, `_events` holds a lone listener bare. A list is replaced when it shrinks, so `emit` need not copy it.
 * @param {any} emitter @param {any} type
 */
function listOf(emitter, type) {
  const found = emitter._events?.[type];
  return typeof found === "function" ? [found] : (found ?? []);
}

/** @param {any} emitter @param {any} type @param {any} list */
function store(emitter, type, list) {
  const events = (emitter._events ??= { __proto__: null });
  emitter._eventsCount = (emitter._eventsCount ?? 0) + Number(list.length > 0) - Number(type in events);
  if (list.length === 0) delete events[type];
  else events[type] = list.length === 1 ? list[0] : list;
  if (typeof type === "string" && type.startsWith("SIG") && emitter === ifLoaded("process")) {
    require("internal:process/extras").watchSignal(type, list.length > 0);
  }
}

/** @param {any} emitter @param {any} type @param {any} listener @param {boolean} isFirst */
function add(emitter, type, listener, isFirst) {
  checkType(listener, "function", "listener");
  if (emitter._events?.newListener) emitter.emit("newListener", type, listener.listener ?? listener);
  let list = listOf(emitter, type);
  if (isFirst) list = [listener, ...list];
  else list.push(listener);
  store(emitter, type, list);
  const limit = emitter._maxListeners ?? module.exports.defaultMaxListeners;
  if (limit > 0 && list.length === limit + 1) {
    const found = `${list.length} ${String(type)} listeners added to [${emitter.constructor?.name}]`;
    const advice = `MaxListeners is ${limit}. Use emitter.setMaxListeners() to increase limit`;
    process.emitWarning(
      `Possible EventEmitter memory leak detected. ${found}. ${advice}`,
      "MaxListenersExceededWarning",
    );
  }
  return emitter;
}

/** @param {any} emitter @param {any} type @param {any} listener */
function wrapOnce(emitter, type, listener) {
  checkType(listener, "function", "listener");
  let hasFired = false;
  /** @param {...any} values */
  const wrapper = (...values) => {
    if (hasFired) return undefined;
    hasFired = true;
    emitter.removeListener(type, wrapper);
    return listener.apply(emitter, values);
  };
  return Object.assign(wrapper, { listener });
}

/** @param {any} emitter @param {any} result @param {any} type @param {any} values */
function capture(emitter, result, type, values) {
  /** @param {any} error */
  const report = (error) =>
    emitter[captureRejectionSymbol]
      ? emitter[captureRejectionSymbol](error, type, ...values)
      : emitter.emit("error", error);
  if (type !== "error") result?.then?.(undefined, (/** @type {any} */ error) => process.nextTick(report, error));
}

defineClass(EventEmitter, null, {
  /** @param {number} count */
  setMaxListeners(count) {
    if (!(count >= 0)) throw outOfRange("setMaxListeners", ">= 0", count);
    this._maxListeners = count;
    return this;
  },
  getMaxListeners() {
    return this._maxListeners ?? module.exports.defaultMaxListeners;
  },
  /** @param {any} type @param {...any} values */
  emit(type, ...values) {
    if (type === "error" && this._events?.[errorMonitor]) this.emit(errorMonitor, ...values);
    const list = listOf(this, type);
    const count = list.length;
    if (count === 0 && type === "error") {
      if (values[0] instanceof Error) throw values[0];
      const message = `Unhandled error. (${require("internal:util/inspect").inspect(values[0])})`;
      throw Object.assign(coded(Error, "ERR_UNHANDLED_ERROR", message), { context: values[0] });
    }
    for (let index = 0; index < count; index++) {
      const result = list[index].apply(this, values);
      if (result !== undefined && this[CAPTURES]) capture(this, result, type, values);
    }
    return count > 0;
  },
  /** @param {any} type @param {any} listener */
  addListener(type, listener) {
    return add(this, type, listener, false);
  },
  /** @param {any} type @param {any} listener */
  prependListener(type, listener) {
    return add(this, type, listener, true);
  },
  /** @param {any} type @param {any} listener */
  once(type, listener) {
    this.on(type, wrapOnce(this, type, listener));
    return this;
  },
  /** @param {any} type @param {any} listener */
  prependOnceListener(type, listener) {
    this.prependListener(type, wrapOnce(this, type, listener));
    return this;
  },
  /** @param {any} type @param {any} listener */
  removeListener(type, listener) {
    checkType(listener, "function", "listener");
    const list = listOf(this, type);
    const index = list.findLastIndex((/** @type {any} */ known) => known === listener || known.listener === listener);
    if (index < 0) return this;
    store(this, type, list.toSpliced(index, 1));
    if (this._events.removeListener) this.emit("removeListener", type, list[index].listener ?? listener);
    return this;
  },
  /** @param {...any} types */
  removeAllListeners(...types) {
    const all = () => [
      ...this.eventNames().filter((/** @type {any} */ type) => type !== "removeListener"),
      "removeListener",
    ];
    for (const type of types.length > 0 ? types : all()) {
      if (!this._events?.removeListener) store(this, type, []);
      for (const listener of listOf(this, type).toReversed()) this.removeListener(type, listener);
    }
    return this;
  },
  /** @param {any} type */
  listeners(type) {
    return listOf(this, type).map((/** @type {any} */ listener) => listener.listener ?? listener);
  },
  /** @param {any} type */
  rawListeners(type) {
    return [...listOf(this, type)];
  },
  /** @param {any} type @param {any} listener */
  listenerCount(type, listener) {
    const list = listOf(this, type);
    return (
      listener ? list.filter((/** @type {any} */ known) => known === listener || known.listener === listener) : list
    ).length;
  },
  eventNames() {
    return Reflect.ownKeys(this._events ?? {});
  },
});
const prototype = /** @type {any} */ (EventEmitter.prototype);
Object.assign(prototype, { on: prototype.addListener, off: prototype.removeListener });

/**
 * Listens to an emitter or an `EventTarget`, and gives a function that stops.
 * @param {any} source @param {any} type @param {any} listener
 */
function listen(source, type, listener) {
  const isEmitter = typeof source.on === "function";
  if (isEmitter) source.on(type, listener);
  else if (type !== "error") source.addEventListener(type, listener);
  return () => source[isEmitter ? "removeListener" : "removeEventListener"](type, listener);
}

/** @param {any} source @param {any} type @param {any} [options] */
function once(source, type, options) {
  return new Promise((resolve, reject) => {
    /** @type {Callback[]} */
    const stops = [];
    /** @param {Callback} settle @param {any} value */
    const finish = (settle, value) => (stops.forEach((stop) => stop()), settle(value));
    stops.push(listen(source, type, (/** @type {any[]} */ ...values) => finish(resolve, values)));
    if (type !== "error") stops.push(listen(source, "error", (/** @type {any} */ error) => finish(reject, error)));
    stops.push(onAbort(options?.signal, () => finish(reject, aborted(options.signal))));
  });
}

/** @param {any} source @param {any} type @param {any} [options] */
function on(source, type, options) {
  /** @type {any[]} */
  let events = [];
  /** @type {{ error?: unknown } | undefined} */
  let ending;
  /** @type {Callback | undefined} */
  let wake;
  /** @param {any} how */
  const end = (how) => ((ending ??= how), wake?.());
  const stops = [
    listen(source, type, (/** @type {any[]} */ ...values) => ending || (events.push(values), wake?.())),
    ...(type === "error" ? [] : [listen(source, "error", (/** @type {any} */ error) => end({ error }))]),
    ...(options?.close ?? []).map((/** @type {any} */ name) => listen(source, name, () => end({}))),
    onAbort(options?.signal, () => end({ error: aborted(options.signal) })),
  ];
  async function* iterate() {
    try {
      while (events.length > 0 || !ending) {
        if (events.length === 0) await new Promise((resolve) => (wake = resolve));
        const ready = events;
        events = [];
        yield* ready;
      }
      if ("error" in ending) throw ending.error;
    } finally {
      stops.forEach((stop) => stop());
    }
  }
  return iterate();
}

module.exports = Object.assign(EventEmitter, {
  EventEmitter,
  captureRejectionSymbol,
  captureRejections: false,
  defaultMaxListeners: 10,
  errorMonitor,
  on,
  once,
  /** @param {any} signal @param {any} listener */
  addAbortListener: (signal, listener) => ({ [Symbol.dispose]: onAbort(signal, listener) }),
  /** @param {any} emitter @param {any} type */
  getEventListeners: (emitter, type) => emitter.listeners(type),
  /** @param {any} emitter */
  getMaxListeners: (emitter) => emitter.getMaxListeners?.() ?? 0,
  /** @param {any} emitter @param {any} type */
  listenerCount: (emitter, type) => emitter.listenerCount(type),
  /** @param {number} count @param {...any} emitters */
  setMaxListeners(count, ...emitters) {
    if (emitters.length === 0) module.exports.defaultMaxListeners = count;
    for (const emitter of emitters) emitter.setMaxListeners?.(count);
  },
});

const standIn = ifLoaded("process/emitter");
if (standIn) Object.setPrototypeOf(standIn, prototype);
