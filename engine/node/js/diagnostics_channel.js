// `node:diagnostics_channel`. The host itself publishes nothing.
"use strict";
const { checkType } = require("internal:errors");

/**
 * @typedef {InstanceType<typeof import("./async_hooks.js").AsyncLocalStorage>} Storage
 * @typedef {{ error?: unknown, result?: unknown }} Context
 */

class Channel {
  /** @type {Function[]} */
  #subscribers = [];
  /** @type {Map<Storage, Function | undefined>} */
  #stores = new Map();
  /** @param {string | symbol} name */
  constructor(name) {
    this.name = name;
  }
  get hasSubscribers() {
    return this.#subscribers.length + this.#stores.size > 0;
  }
  /** @param {Function} subscriber */
  subscribe(subscriber) {
    checkType(subscriber, "function", "subscription");
    this.#subscribers = [...this.#subscribers, subscriber];
  }
  /** @param {Function} subscriber */
  unsubscribe(subscriber) {
    const index = this.#subscribers.indexOf(subscriber);
    if (index >= 0) this.#subscribers = this.#subscribers.toSpliced(index, 1);
    return index >= 0;
  }
  /** @param {unknown} message */
  publish(message) {
    for (const subscriber of this.#subscribers) {
      try {
        subscriber(message, this.name);
      } catch (error) {
        process.nextTick(() => {
          throw error;
        });
      }
    }
  }
  /** @param {Storage} storage @param {Function} [transform] */
  bindStore(storage, transform) {
    this.#stores.set(storage, transform);
  }
  /** @param {Storage} storage */
  unbindStore(storage) {
    return this.#stores.delete(storage);
  }
  /** @param {unknown} message @param {Function} action @param {unknown} [self] @param {unknown[]} values @returns {unknown} */
  runStores(message, action, self, ...values) {
    let run = () => (this.publish(message), Reflect.apply(action, self, values));
    for (const [storage, transform] of this.#stores) {
      const inner = run;
      run = () => storage.run(transform ? transform(message) : message, inner);
    }
    return run();
  }
}

/** @type {Map<string | symbol, Channel>} */
const channels = new Map();

/** @param {string | symbol} name */
function channel(name) {
  const found = channels.get(name) ?? new Channel(name);
  channels.set(name, found);
  return found;
}

const PARTS = /** @type {const} */ (["start", "end", "asyncStart", "asyncEnd", "error"]);
/** @typedef {Record<(typeof PARTS)[number], Channel>} Parts */

class TracingChannel {
  #parts;
  /** @param {string | Parts} name */
  constructor(name) {
    const entries = PARTS.map((part) => [
      part,
      typeof name === "string" ? channel(`tracing:${name}:${part}`) : name[part],
    ]);
    this.#parts = /** @type {Parts} */ (Object.fromEntries(entries));
    Object.assign(this, this.#parts);
  }
  get hasSubscribers() {
    return PARTS.some((part) => this.#parts[part].hasSubscribers);
  }
  /** @param {Record<string, Function | undefined>} subscribers */
  subscribe(subscribers) {
    for (const part of PARTS) if (subscribers[part]) this.#parts[part].subscribe(subscribers[part]);
  }
  /** @param {Record<string, Function | undefined>} subscribers */
  unsubscribe(subscribers) {
    return PARTS.map((part) => !subscribers[part] || this.#parts[part].unsubscribe(subscribers[part])).every(Boolean);
  }
  /** @param {Context} context @param {() => unknown} action */
  #trace(context, action) {
    return this.#parts.start.runStores(context, () => {
      try {
        return action();
      } catch (error) {
        this.#parts.error.publish(Object.assign(context, { error }));
        throw error;
      } finally {
        this.#parts.end.publish(context);
      }
    });
  }
  /** @param {Context} context @param {Context} outcome @param {() => unknown} proceed */
  #settle(context, outcome, proceed) {
    Object.assign(context, outcome);
    if ("error" in outcome) this.#parts.error.publish(context);
    try {
      return this.#parts.asyncStart.runStores(context, proceed);
    } finally {
      this.#parts.asyncEnd.publish(context);
    }
  }
  /** @param {Function} action @param {Context} [context] @param {unknown} [self] @param {unknown[]} values */
  traceSync(action, context = {}, self, ...values) {
    if (!this.hasSubscribers) return action.apply(self, values);
    return this.#trace(context, () => (context.result = action.apply(self, values)));
  }
  /** @param {Function} action @param {Context} [context] @param {unknown} [self] @param {unknown[]} values */
  tracePromise(action, context = {}, self, ...values) {
    if (!this.hasSubscribers) return action.apply(self, values);
    return this.#trace(context, () =>
      Promise.resolve(action.apply(self, values)).then(
        (result) => this.#settle(context, { result }, () => result),
        (error) => this.#settle(context, { error }, () => Promise.reject(error)),
      ),
    );
  }
  /** @param {Function} action @param {Context} [context] @param {unknown} [self] @param {unknown[]} values */
  traceCallback(action, position = -1, context = {}, self, ...values) {
    if (!this.hasSubscribers) return action.apply(self, values);
    const callback = /** @type {Function} */ (values.at(position));
    checkType(callback, "function", "callback");
    /** @param {unknown[]} results */
    const traced = (...results) =>
      this.#settle(context, results[0] ? { error: results[0] } : { result: results[1] }, () => callback(...results));
    return this.#trace(context, () => action.apply(self, values.with(position, traced)));
  }
}

module.exports = {
  Channel,
  channel,
  /** @param {string | symbol} name */
  hasSubscribers: (name) => channels.get(name)?.hasSubscribers ?? false,
  /** @param {string | symbol} name @param {Function} subscriber */
  subscribe: (name, subscriber) => channel(name).subscribe(subscriber),
  /** @param {string | Parts} name */
  tracingChannel: (name) => new TracingChannel(name),
  /** @param {string | symbol} name @param {Function} subscriber */
  unsubscribe: (name, subscriber) => channel(name).unsubscribe(subscriber),
};
