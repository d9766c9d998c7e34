// `node:events`.
"use strict";
const { callable, checkType, coded, onAbort, outOfRange, wrongType } = require("internal:errors");
const { ifLoaded } = require("internal:native/engine");

/** @typedef {string | symbol} Type */
/** @typedef {Listener[] & { warned?: boolean }} Listeners */

const errorMonitor = Symbol("events.errorMonitor");
const captureRejectionSymbol = Symbol.for("nodejs.rejection");
const CAPTURES = Symbol("kCapture");

/** @param {Emitter} emitter @param {Type} type @returns {Listeners} */
function listOf(emitter, type) {
  const found = emitter._events?.[type];
  return typeof found === "function" ? [found] : (found ?? []);
}

/**
 * As in Node, `_events` holds a lone listener bare. A list is replaced when it shrinks, so `emit` need not copy it.
 * @param {Emitter} emitter @param {Type} type @param {Listeners} list
 */
function store(emitter, type, list) {
  const events = (emitter._events ??= Object.create(null));
  const change = Number(list.length > 0) - Number(events[type] !== undefined);
  emitter._eventsCount = (emitter._eventsCount ?? 0) + change;
  if (list.length === 0) delete events[type];
  else events[type] = list.length === 1 ? list[0] : list;
  if (change === 0 || typeof type !== "string") return;
  const isSignal = type.startsWith("SIG");
  if (type === "resize" && Reflect.get(emitter, "_isStdio"))
    require("internal:process/stdio").followSize(emitter, change > 0);
  if (!(isSignal || type === "message" || type === "disconnect") || emitter !== ifLoaded("process")) return;
  if (isSignal) require("internal:process/signals").watch(type, change > 0);
  else if (process.connected) require("internal:child_process/channel").noteListeners();
}

/** @param {Emitter} emitter @param {Type} type @param {number} count @param {number} limit */
function warnOfLeak(emitter, type, count, limit) {
  const found = `${count} ${String(type)} listeners added to [${emitter.constructor?.name}]`;
  const advice = `MaxListeners is ${limit}. Use emitter.setMaxListeners() to increase limit`;
  const warning = new Error(`Possible EventEmitter memory leak detected. ${found}. ${advice}`);
  process.emitWarning(Object.assign(warning, { name: "MaxListenersExceededWarning", emitter, type, count }));
}

/** @param {Emitter} emitter @param {Type} type @param {Listener} listener @param {boolean} isFirst */
function add(emitter, type, listener, isFirst) {
  checkType(listener, "function", "listener");
  if (emitter._events?.newListener) emitter.emit("newListener", type, listener.listener ?? listener);
  let list = listOf(emitter, type);
  const { warned } = list;
  if (isFirst) list = [listener, ...list];
  else list.push(listener);
  store(emitter, type, list);
  const limit = emitter._maxListeners ?? module.exports.defaultMaxListeners;
  if (limit <= 0 || list.length <= limit) return;
  list.warned = true;
  if (!warned) warnOfLeak(emitter, type, list.length, limit);
}

/** @param {Emitter} emitter @param {Type} type @param {Listener} listener */
function wrapOnce(emitter, type, listener) {
  checkType(listener, "function", "listener");
  let hasFired = false;
  /** @param {unknown[]} values */
  const wrapper = (...values) => {
    if (hasFired) return undefined;
    hasFired = true;
    emitter.removeListener(type, wrapper);
    return listener.apply(emitter, values);
  };
  wrapper.listener = listener;
  return wrapper;
}

/** @param {Emitter} emitter @param {Partial<PromiseLike<unknown>> | null} result @param {Type} type @param {unknown[]} values */
function capture(emitter, result, type, values) {
  /** @param {unknown} error */
  const report = (error) => {
    const own = Reflect.get(emitter, captureRejectionSymbol);
    if (typeof own === "function") own.call(emitter, error, type, ...values);
    else emitter.emit("error", error);
  };
  if (type !== "error") result?.then?.(undefined, (error) => process.nextTick(report, error));
}

/** @param {unknown} error */
function unhandled(error) {
  if (error instanceof Error) return error;
  const message = `Unhandled error. (${require("internal:util").inspect(error)})`;
  return Object.assign(coded(Error, "ERR_UNHANDLED_ERROR", message), { context: error });
}

/** @param {unknown} count @param {string} name */
function checkLimit(count, name) {
  checkType(count, "number", name);
  if (!(Number(count) >= 0)) throw outOfRange(name, ">= 0", count);
}

class Emitter {
  /** @type {Record<Type, Listener | Listeners | undefined> | undefined} */
  _events;
  /** @type {number | undefined} */
  _eventsCount;
  /** @type {number | undefined} */
  _maxListeners;
  /** @type {boolean | undefined} */
  [CAPTURES];

  /** @param {number} count */
  setMaxListeners(count) {
    checkLimit(count, "setMaxListeners");
    this._maxListeners = count;
    return this;
  }
  /** @returns {number} */
  getMaxListeners() {
    return this._maxListeners ?? module.exports.defaultMaxListeners;
  }
  /** @param {Type} type @param {unknown[]} values @returns {boolean} */
  emit(type, ...values) {
    if (type === "error" && this._events?.[errorMonitor]) this.emit(errorMonitor, ...values);
    const found = this._events?.[type];
    if (found === undefined) {
      if (type === "error") throw unhandled(values[0]);
      return false;
    }
    const isLone = typeof found === "function";
    for (let index = 0, count = isLone ? 1 : found.length; index < count; index++) {
      const result = (isLone ? found : found[index]).apply(this, values);
      if (result !== undefined && this[CAPTURES]) capture(this, result, type, values);
    }
    return true;
  }
  /** @param {Type} type @param {Listener} listener */
  on(type, listener) {
    add(this, type, listener, false);
    return this;
  }
  /** @param {Type} type @param {Listener} listener */
  prependListener(type, listener) {
    add(this, type, listener, true);
    return this;
  }
  /** @param {Type} type @param {Listener} listener */
  once(type, listener) {
    this.on(type, wrapOnce(this, type, listener));
    return this;
  }
  /** @param {Type} type @param {Listener} listener */
  prependOnceListener(type, listener) {
    this.prependListener(type, wrapOnce(this, type, listener));
    return this;
  }
  /** @param {Type} type @param {Listener} listener */
  removeListener(type, listener) {
    checkType(listener, "function", "listener");
    const list = listOf(this, type);
    const index = list.findLastIndex((known) => known === listener || known.listener === listener);
    if (index < 0) return this;
    /** @type {Listeners} */
    const rest = list.toSpliced(index, 1);
    if (list.warned) rest.warned = true;
    store(this, type, rest);
    if (this._events?.removeListener) this.emit("removeListener", type, list[index].listener ?? listener);
    return this;
  }
  /** @param {Type[]} types */
  removeAllListeners(...types) {
    if ((types[0] ?? "warning") === "warning" && this === ifLoaded("process"))
      require("internal:process/extras")._silence();
    const others = () => Reflect.ownKeys(this._events ?? {}).filter((type) => type !== "removeListener");
    for (const type of types.length > 0 ? [types[0]] : [...others(), "removeListener"]) {
      if (!this._events?.removeListener) store(this, type, []);
      for (const listener of listOf(this, type).toReversed()) this.removeListener(type, listener);
    }
    return this;
  }
  /** @param {Type} type */
  listeners(type) {
    return listOf(this, type).map((listener) => listener.listener ?? listener);
  }
  /** @param {Type} type */
  rawListeners(type) {
    return [...listOf(this, type)];
  }
  /** @param {Type} type @param {Listener} [listener] */
  listenerCount(type, listener) {
    const found = this._events?.[type];
    if (listener) return listOf(this, type).filter((known) => known === listener || known.listener === listener).length;
    return typeof found === "function" ? 1 : (found?.length ?? 0);
  }
  eventNames() {
    return Reflect.ownKeys(this._events ?? {});
  }
}

const { prototype } = Emitter;
Object.assign(prototype, { addListener: prototype.on, off: prototype.removeListener });

/** @this {Emitter} @param {{ captureRejections?: boolean }} [options] */
function EventEmitter(options) {
  if (this._events === undefined || this._events === Object.getPrototypeOf(this)._events) {
    this._events = Object.setPrototypeOf({}, null);
    this._eventsCount = 0;
  }
  this._maxListeners ||= undefined;
  if (options?.captureRejections ?? module.exports.captureRejections) this[CAPTURES] = true;
}

const consumers = () => require("internal:events/consumers");

module.exports = Object.assign(callable(Emitter, EventEmitter), {
  EventEmitter,
  captureRejectionSymbol,
  captureRejections: false,
  defaultMaxListeners: 10,
  errorMonitor,
  init: EventEmitter,
  usingDomains: false,
  /** @param {Emitter | EventTarget} source @param {Type} type @param {WithSignal & { close?: Type[] }} [options] @returns {AsyncIterableIterator<unknown[]>} */
  on: (source, type, options) => consumers().on(source, type, options),
  /** @param {Emitter | EventTarget} source @param {Type} type @param {WithSignal} [options] @returns {Promise<unknown[]>} */
  once: (source, type, options) => consumers().once(source, type, options),
  /** @param {AbortSignal} signal @param {() => void} listener */
  addAbortListener(signal, listener) {
    checkType(listener, "function", "listener");
    if (signal.aborted) queueMicrotask(listener);
    return { [Symbol.dispose]: onAbort(signal.aborted ? undefined : signal, listener) };
  },
  /** @param {Emitter | EventTarget} source @param {string} type @returns {unknown[]} */
  getEventListeners(source, type) {
    if ("listeners" in source) return source.listeners(type);
    if (source instanceof EventTarget) return require("internal:web/events").listenersOf(source, type);
    throw wrongType("emitter", "an instance of EventEmitter or EventTarget", source);
  },
  /** An `EventTarget` has no limit. @param {Partial<Emitter>} emitter */
  getMaxListeners: (emitter) => emitter.getMaxListeners?.() ?? 0,
  /** @param {Emitter} emitter @param {Type} type */
  listenerCount: (emitter, type) => emitter.listenerCount(type),
  /** @param {number} count @param {Partial<Emitter>[]} emitters */
  setMaxListeners(count = 10, ...emitters) {
    checkLimit(count, "setMaxListeners");
    if (emitters.length === 0) module.exports.defaultMaxListeners = count;
    for (const emitter of emitters) emitter.setMaxListeners?.(count);
  },
});

Object.defineProperty(EventEmitter, "EventEmitterAsyncResource", {
  get: () => consumers().EventEmitterAsyncResource,
  configurable: true,
});

const standIn = ifLoaded("process/emitter");
if (standIn) Object.setPrototypeOf(standIn, prototype);
