// `EventTarget`, `AbortController` and the classes that they need.
"use strict";
const { checkInteger, coded, wrongType } = require("internal:native/errors");

const INSPECT = Symbol.for("nodejs.util.inspect.custom");

// https://webidl.spec.whatwg.org/#dfn-error-names-table, in the order of their codes.
const NAMES =
  `IndexSize DOMStringSize HierarchyRequest WrongDocument InvalidCharacter NoDataAllowed NoModificationAllowed
  NotFound NotSupported InUseAttribute InvalidState Syntax InvalidModification Namespace InvalidAccess Validation
  TypeMismatch Security Network Abort URLMismatch QuotaExceeded Timeout InvalidNodeType DataClone`.split(/\s+/);

class DOMException extends Error {
  #name;
  /** @param {string | { name?: string, cause?: unknown }} [name] */
  constructor(message = "", name = "Error") {
    super(`${message}`, typeof name === "object" ? name : undefined);
    this.#name = typeof name === "object" ? `${name?.name ?? "Error"}` : `${name}`;
    Object.defineProperty(this, "name", { value: this.#name, writable: true, configurable: true });
  }
  get code() {
    return NAMES.findIndex((name) => `${name}Error` === this.#name) + 1;
  }
}
NAMES.forEach((name, index) => {
  const words = name
    .replace("InUse", "Inuse")
    .replace("URL", "Url")
    .replace(/(?<=[a-z])[A-Z]/g, "_$&");
  for (const owner of [DOMException, DOMException.prototype])
    Object.defineProperty(owner, `${words.toUpperCase()}_ERR`, { value: index + 1 });
});

/** Shows some members of an object as if they were all that it has. @param {object} object @param {string[]} names @param {import("node:util").InspectOptions} options */
function show(object, names, options) {
  const members = Object.fromEntries(names.map((name) => [name, Reflect.get(object, name)]));
  return `${object.constructor.name} ${require("internal:util").inspect(members, options)}`;
}

/**
 * @typedef {{ bubbles?: boolean, cancelable?: boolean, composed?: boolean }} EventOptions
 * @typedef {{ target: EventTarget | null, isActive: boolean, isStopped: boolean, bubbleIsCancelled: boolean }} Dispatch
 */

/** @type {(event: Event) => Dispatch} */
let dispatchOf;

class Event {
  static NONE = 0;
  static CAPTURING_PHASE = 1;
  static AT_TARGET = 2;
  static BUBBLING_PHASE = 3;
  #type;
  #options;
  #time = process.uptime() * 1000;
  #isPrevented = false;
  /** @type {Dispatch} */
  #dispatch = { target: null, isActive: false, isStopped: false, bubbleIsCancelled: false };
  static {
    dispatchOf = (event) => event.#dispatch;
  }
  /** @param {[type?: string, options?: EventOptions]} given */
  constructor(...given) {
    if (given.length === 0) throw coded(TypeError, "ERR_MISSING_ARGS", 'The "type" argument must be specified');
    this.#type = `${given[0]}`;
    this.#options = { ...given[1] };
  }
  get type() {
    return this.#type;
  }
  get bubbles() {
    return Boolean(this.#options.bubbles);
  }
  get cancelable() {
    return Boolean(this.#options.cancelable);
  }
  get composed() {
    return Boolean(this.#options.composed);
  }
  get timeStamp() {
    return this.#time;
  }
  get defaultPrevented() {
    return this.#isPrevented;
  }
  get returnValue() {
    return !this.#isPrevented;
  }
  get target() {
    return this.#dispatch.target;
  }
  get srcElement() {
    return this.#dispatch.target;
  }
  get currentTarget() {
    return this.#dispatch.isActive ? this.#dispatch.target : null;
  }
  get eventPhase() {
    return this.#dispatch.isActive ? Event.AT_TARGET : Event.NONE;
  }
  get cancelBubble() {
    return this.#dispatch.bubbleIsCancelled;
  }
  get isTrusted() {
    return Reflect.get(this.#options, TRUSTED) === true;
  }
  composedPath() {
    return this.#dispatch.isActive ? [this.#dispatch.target] : [];
  }
  preventDefault() {
    this.#isPrevented = this.cancelable;
  }
  stopPropagation() {
    this.#dispatch.bubbleIsCancelled = true;
  }
  stopImmediatePropagation() {
    this.#dispatch.isStopped = this.#dispatch.bubbleIsCancelled = true;
  }
  /** @param {number} _ @param {object} options */
  [INSPECT](_, options) {
    return show(this, ["type", "defaultPrevented", "cancelable", "timeStamp"], options);
  }
}
const TRUSTED = Symbol("trusted");

class CustomEvent extends Event {
  #detail;
  /** @param {string} type @param {EventOptions & { detail?: unknown }} [options] */
  constructor(type, options) {
    super(type, options);
    this.#detail = options?.detail ?? null;
  }
  get detail() {
    return this.#detail;
  }
}

/**
 * @typedef {Function | { handleEvent(event: Event): unknown }} Handler
 * @typedef {{ handler: Handler, captures: boolean, isOnce: boolean, isRemoved: boolean }} Registration
 * @typedef {boolean | { capture?: boolean, once?: boolean, signal?: AbortSignal }} ListenerOptions
 */

/** @param {ListenerOptions} [options] */
const captures = (options) => Boolean(typeof options === "object" ? options?.capture : options);

/** @param {unknown} error */
const throwLater = (error) =>
  process.nextTick(() => {
    throw error;
  });

/** @type {(target: object, type: string) => Handler[]} */
let listenersOf;

class EventTarget {
  /** A list is replaced when it changes. @type {Map<string, Registration[]>} */
  #listeners = new Map();
  static {
    listenersOf = (target, type) =>
      (#listeners in target ? (target.#listeners.get(type) ?? []) : []).map((each) => each.handler);
  }
  /** @param {string} type @param {Handler | null} handler @param {ListenerOptions} [options] */
  addEventListener(type, handler, options) {
    const [known, { once, signal }] = [this.#listeners.get(`${type}`) ?? [], Object(options)];
    if (!handler || signal?.aborted) return;
    if (Object(handler) !== handler) throw wrongType("listener", "an instance of EventListener", handler);
    if (known.some((each) => each.handler === handler && each.captures === captures(options))) return;
    this.#listeners.set(`${type}`, [
      ...known,
      { handler, captures: captures(options), isOnce: Boolean(once), isRemoved: false },
    ]);
    signal?.addEventListener("abort", () => this.removeEventListener(type, handler, options));
  }
  /** @param {string} type @param {Handler | null} handler @param {ListenerOptions} [options] */
  removeEventListener(type, handler, options) {
    const known = this.#listeners.get(`${type}`) ?? [];
    const found = known.find((each) => each.handler === handler && each.captures === captures(options));
    if (!found) return;
    found.isRemoved = true;
    this.#listeners.set(
      `${type}`,
      known.filter((each) => each !== found),
    );
  }
  /** @param {Event} event */
  dispatchEvent(event) {
    if (!(event instanceof Event)) throw wrongType("event", "an instance of Event", event);
    const dispatch = dispatchOf(event);
    if (dispatch.isActive)
      throw coded(Error, "ERR_EVENT_RECURSION", `The event "${event.type}" is already being dispatched`);
    Object.assign(dispatch, { target: this, isActive: true, isStopped: false });
    for (const registration of this.#listeners.get(event.type) ?? []) {
      const { handler } = registration;
      if (dispatch.isStopped || registration.isRemoved) continue;
      if (registration.isOnce) this.removeEventListener(event.type, handler, registration.captures);
      try {
        const result = typeof handler === "function" ? handler.call(this, event) : handler.handleEvent(event);
        if (result instanceof Promise) result.catch(throwLater);
      } catch (error) {
        throwLater(error);
      }
    }
    dispatch.isActive = false;
    return !event.defaultPrevented;
  }
}

/** Adds a member such as `onabort`, whose listener takes its place when it is first set. @param {EventTarget} prototype @param {string} type */
function defineHandler(prototype, type) {
  /** @type {WeakMap<object, unknown>} */
  const handlers = new WeakMap();
  Object.defineProperty(prototype, `on${type}`, {
    enumerable: true,
    configurable: true,
    get() {
      return handlers.get(this) ?? null;
    },
    /** @this {EventTarget} */
    set(handler) {
      const call = (/** @type {Event} */ event) =>
        /** @type {Function | null} */ (handlers.get(this))?.call(this, event);
      if (!handlers.has(this)) this.addEventListener(type, call);
      handlers.set(this, typeof handler === "function" ? handler : null);
    },
  });
}

const PERMIT = Symbol("permit");

/** @type {(signal: AbortSignal, reason: unknown) => AbortSignal} */
let abort;

class AbortSignal extends EventTarget {
  /** Empty until the signal aborts. @type {unknown[]} */
  #reason = [];
  static {
    abort = (signal, reason = new DOMException("This operation was aborted", "AbortError")) => {
      if (signal.aborted) return signal;
      signal.#reason = [reason];
      signal.dispatchEvent(new Event("abort", Object({ [TRUSTED]: true })));
      return signal;
    };
  }
  /** @param {symbol} permit */
  constructor(permit) {
    if (permit !== PERMIT) throw coded(TypeError, "ERR_ILLEGAL_CONSTRUCTOR", "Illegal constructor");
    super();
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
  /** @param {number} _ @param {object} options */
  [INSPECT](_, options) {
    return show(this, ["aborted"], options);
  }
  /** @param {unknown} [reason] */
  static abort(reason) {
    return abort(new AbortSignal(PERMIT), reason);
  }
  /** @param {number} delay */
  static timeout(delay) {
    checkInteger(delay, "delay", 0, 2 ** 32 - 1);
    const signal = new AbortSignal(PERMIT);
    const expire = () => abort(signal, new DOMException("The operation was aborted due to timeout", "TimeoutError"));
    require("internal:timers").setTimeout(expire, delay).unref();
    return signal;
  }
  /** @param {Iterable<AbortSignal>} sources */
  static any(sources) {
    const signal = new AbortSignal(PERMIT);
    for (const source of sources) {
      if (source.aborted) abort(signal, source.reason);
      else source.addEventListener("abort", () => abort(signal, source.reason), { signal });
    }
    return signal;
  }
}
defineHandler(AbortSignal.prototype, "abort");

class AbortController {
  #signal = new AbortSignal(PERMIT);
  get signal() {
    return this.#signal;
  }
  /** @param {unknown} [reason] */
  abort(reason) {
    abort(this.#signal, reason);
  }
  /** @param {number} _ @param {object} options */
  [INSPECT](_, options) {
    return show(this, ["signal"], options);
  }
}

/** @param {Function[]} classes */
function tag(...classes) {
  for (const { name, prototype } of classes)
    Object.defineProperty(prototype, Symbol.toStringTag, { value: name, configurable: true });
}
tag(AbortController, AbortSignal, CustomEvent, DOMException, Event, EventTarget);

module.exports = {
  AbortController,
  AbortSignal,
  CustomEvent,
  DOMException,
  Event,
  EventTarget,
  defineHandler,
  listenersOf,
  show,
  tag,
};
