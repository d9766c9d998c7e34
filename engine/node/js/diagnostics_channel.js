// `node:diagnostics_channel`. The host itself publishes nothing.
"use strict";
const { missing } = require("internal:errors");

class Channel {
  /** @type {Callback[]} */
  #subscribers = [];
  /** @param {any} name */
  constructor(name) {
    this.name = name;
  }
  get hasSubscribers() {
    return this.#subscribers.length > 0;
  }
  /** @param {Callback} subscriber */
  subscribe(subscriber) {
    this.#subscribers = [...this.#subscribers, subscriber];
  }
  /** @param {Callback} subscriber */
  unsubscribe(subscriber) {
    const index = this.#subscribers.indexOf(subscriber);
    if (index >= 0) this.#subscribers = this.#subscribers.toSpliced(index, 1);
    return index >= 0;
  }
  /** @param {any} message */
  publish(message) {
    for (const subscriber of this.#subscribers) subscriber(message, this.name);
  }
}

const channels = new Map();
/** @param {any} name */
const channel = (name) => channels.get(name) ?? channels.set(name, new Channel(name)).get(name);

/** @param {any} name */
function tracingChannel(name) {
  const parts = ["start", "end", "asyncStart", "asyncEnd", "error"].map((part) => [
    part,
    channel(`tracing:${name}:${part}`),
  ]);
  const isHeard = () => parts.some((part) => part[1].hasSubscribers);
  const subscribe = () => {
    throw missing("subscribers of tracing channels");
  };
  /** @param {Callback} action @param {any} _ @param {any} self @param {...any} values */
  const trace = (action, _, self, ...values) => (isHeard() ? subscribe() : action.apply(self, values));
  const tracer = {
    ...Object.fromEntries(parts),
    subscribe,
    traceSync: trace,
    tracePromise: trace,
    /** @type {Callback} */
    traceCallback: (action, _, context, self, ...rest) => trace(action, context, self, ...rest),
  };
  return Object.defineProperty(tracer, "hasSubscribers", { get: isHeard });
}

module.exports = {
  Channel,
  channel,
  /** @param {any} name */
  hasSubscribers: (name) => channel(name).hasSubscribers,
  /** @param {any} name @param {Callback} subscriber */
  subscribe: (name, subscriber) => channel(name).subscribe(subscriber),
  tracingChannel,
  /** @param {any} name @param {Callback} subscriber */
  unsubscribe: (name, subscriber) => channel(name).unsubscribe(subscriber),
};
