// `node:async_hooks`. A context is a Map from each storage to its store, and is replaced rather than changed.
"use strict";
const { checkType } = require("internal:errors");
const { context, setContext } = require("internal:native/loop");

/** @param {ReturnType<typeof context>} inner @param {Function} action @param {unknown} self @param {unknown[]} values @returns {unknown} */
function runIn(inner, action, self, values) {
  const outer = context();
  setContext(inner);
  try {
    return Reflect.apply(action, self, values);
  } finally {
    setContext(outer);
  }
}

let lastId = 1;

class AsyncResource {
  #context = context();
  #id = ++lastId;
  /** @param {string} type */
  constructor(type) {
    checkType(type, "string", "type");
  }
  /** @param {Function} action @param {unknown} [self] @param {unknown[]} values */
  runInAsyncScope(action, self, ...values) {
    return runIn(this.#context, action, self, values);
  }
  /** @param {Function} action @param {unknown} [self] */
  bind(action, self) {
    checkType(action, "function", "fn");
    const resource = this;
    /** @this {unknown} @param {unknown[]} values */
    function bound(...values) {
      return resource.runInAsyncScope(action, self ?? this, ...values);
    }
    return Object.defineProperty(bound, "length", { value: action.length });
  }
  asyncId() {
    return this.#id;
  }
  /** Only hooks would hear of it. */
  emitDestroy() {
    return this;
  }
  /** @param {Function} action @param {string} [type] @param {unknown} [self] */
  static bind(action, type, self) {
    return new AsyncResource(type ?? "bound-anonymous-fn").bind(action, self);
  }
}

class AsyncLocalStorage {
  #fallback;
  /** The key of its stores. `disable` forgets them all by replacing it. */
  #key = {};
  /** @param {{ defaultValue?: unknown, name?: string }} [options] */
  constructor(options) {
    this.#fallback = options?.defaultValue;
    Object.defineProperty(this, "name", { value: `${options?.name ?? ""}` });
  }
  getStore() {
    const current = context();
    return current?.has(this.#key) ? current.get(this.#key) : this.#fallback;
  }
  /** @param {unknown} store */
  enterWith(store) {
    setContext(new Map(context()).set(this.#key, store));
  }
  /** @param {unknown} store */
  withScope(store) {
    const before = this.getStore();
    this.enterWith(store);
    const dispose = () => this.enterWith(before);
    return { dispose, [Symbol.dispose]: dispose };
  }
  /** @param {unknown} store @param {Function} action @param {unknown[]} values */
  run(store, action, ...values) {
    return runIn(new Map(context()).set(this.#key, store), action, null, values);
  }
  /** @param {Function} action @param {unknown[]} values */
  exit(action, ...values) {
    return this.run(undefined, action, ...values);
  }
  disable() {
    this.#key = {};
  }
  /** @param {Function} action */
  static bind(action) {
    return AsyncResource.bind(action);
  }
  static snapshot() {
    return AsyncResource.bind((/** @type {Function} */ action, /** @type {unknown[]} */ ...values) =>
      action(...values),
    );
  }
}

module.exports = { AsyncLocalStorage, AsyncResource };
Object.assign(
  module.exports,
  require("internal:native/engine").absent(
    "async_hooks.",
    "createHook executionAsyncId executionAsyncResource triggerAsyncId",
  ),
);
