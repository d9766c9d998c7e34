// `EventTarget`, `AbortController` and the classes that they need.
"use strict";

/** @type {Record<string, number>} */
const CODES = {
  InvalidCharacterError: 5,
  NotFoundError: 8,
  NotSupportedError: 9,
  InvalidStateError: 11,
  SyntaxError: 12,
  AbortError: 20,
  TimeoutError: 23,
  DataCloneError: 25,
};

class DOMException extends Error {
  constructor(message = "", name = /** @type {any} */ ("Error")) {
    super(message, typeof name === "object" ? name : undefined);
    const value = typeof name === "object" ? (name.name ?? "Error") : name;
    Object.defineProperty(this, "name", { value, writable: true, configurable: true });
  }
  get code() {
    return CODES[this.name] ?? 0;
  }
}

const stopped = new WeakSet();

class Event {
  defaultPrevented = false;
  timeStamp = process.uptime() * 1000;
  target = null;
  currentTarget = null;
  /** @param {any} type @param {any} [options] */
  constructor(type, options) {
    this.type = `${type}`;
    this.bubbles = Boolean(options?.bubbles);
    this.cancelable = Boolean(options?.cancelable);
  }
  preventDefault() {
    this.defaultPrevented = this.cancelable;
  }
  // Targets have no parents, so an event has nowhere else to go.
  stopPropagation() {}
  stopImmediatePropagation() {
    stopped.add(this);
  }
}

class CustomEvent extends Event {
  /** @param {any} type @param {any} [options] */
  constructor(type, options) {
    super(type, options);
    this.detail = options?.detail ?? null;
  }
}

class EventTarget {
  /** For each type, its listeners and whether each is called only once. @type {Map<string, Map<any, boolean>>} */
  #listeners = new Map();
  /** @param {any} type @param {any} listener @param {any} [options] */
  addEventListener(type, listener, options) {
    const listeners = this.#listeners.get(type) ?? new Map();
    if (!listener || listeners.has(listener) || options?.signal?.aborted) return;
    this.#listeners.set(type, listeners.set(listener, Boolean(options?.once)));
    options?.signal?.addEventListener("abort", () => listeners.delete(listener));
  }
  /** @param {any} type @param {any} listener */
  removeEventListener(type, listener) {
    this.#listeners.get(type)?.delete(listener);
  }
  /** @param {any} event */
  dispatchEvent(event) {
    const listeners = this.#listeners.get(event.type) ?? new Map();
    event.target = event.currentTarget = this;
    for (const [listener, isOnce] of [...listeners]) {
      if (stopped.has(event) || !listeners.has(listener)) continue;
      if (isOnce) listeners.delete(listener);
      try {
        if (typeof listener === "function") listener.call(this, event);
        else listener.handleEvent(event);
      } catch (error) {
        process.nextTick(() => {
          throw error;
        });
      }
    }
    event.currentTarget = null;
    stopped.delete(event);
    return !event.defaultPrevented;
  }
}

/** @type {Callback} */
let abort;

class AbortSignal extends EventTarget {
  /** Empty until the signal aborts. @type {unknown[]} */
  #reason = [];
  /** @type {Callback | null} */
  onabort = null;
  static {
    abort = (signal, reason = new DOMException("This operation was aborted", "AbortError")) => {
      if (signal.aborted) return signal;
      signal.#reason = [reason];
      signal.addEventListener("abort", signal.onabort);
      signal.dispatchEvent(new Event("abort"));
      return signal;
    };
  }
  get aborted() {
    return this.#reason.length > 0;
  }
  get reason() {
    return this.#reason[0];
  }
  throwIfAborted() {
    if (this.aborted) throw this.reason;
  }
  /** @param {any} reason */
  static abort(reason) {
    return abort(new AbortSignal(), reason);
  }
  /** @param {any} delay */
  static timeout(delay) {
    const signal = new AbortSignal();
    const expire = () => abort(signal, new DOMException("The operation was aborted due to timeout", "TimeoutError"));
    require("internal:timers").setTimeout(expire, delay).unref();
    return signal;
  }
  /** @param {any} sources */
  static any(sources) {
    const signal = new AbortSignal();
    for (const source of sources) require("internal:errors").onAbort(source, () => abort(signal, source.reason));
    return signal;
  }
}

class AbortController {
  signal = new AbortSignal();
  /** @param {any} reason */
  abort(reason) {
    abort(this.signal, reason);
  }
}

module.exports = { AbortController, AbortSignal, CustomEvent, DOMException, Event, EventTarget };
for (const [value, Class] of Object.entries(module.exports))
  Object.defineProperty(Class.prototype, Symbol.toStringTag, { value, configurable: true });
