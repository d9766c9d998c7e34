// `node:diagnostics_channel`. The host itself publishes nothing.
"use strict";
const { missing } = require("internal:errors");

class Channel {
  /** @type {Callback[]} */
  #subscribers = [];
  constructor(name) {
    this.name = name;
  }
  get hasSubscribers() {
    return this.#subscribers.length > 0;
  }
  subscribe(subscriber) {
    this.#subscribers = [...this.#subscribers, subscriber];
  }
  unsubscribe(subscriber) {
    const index = this.#subscribers.indexOf(subscriber);
    if (index >= 0) this.#subscribers = this.#subscribers.toSpliced(index, 1);
    return index >= 0;
  }
  publish(message) {
    for (const subscriber of this.#subscribers) subscriber(message, this.name);
  }
}

const channels = new Map();
const channel = (name) => channels.get(name) ?? channels.set(name, new Channel(name)).get(name);

function tracingChannel(name) {
  const parts = ["start", "end", "asyncStart", "asyncEnd", "error"].map((part) => [part, channel(`tracing:${name}:${part}`)]);
  const isHeard = () => parts.some((part) => part[1].hasSubscribers);
  const subscribe = () => {
    throw missing("subscribers of tracing channels");
  };
  const trace = (action, _, self, ...values) => (isHeard() ? subscribe() : action.apply(self, values));
  const tracer = { ...Object.fromEntries(parts), subscribe, traceSync: trace, tracePromise: trace, traceCallback: (action, _, ...rest) => trace(action, ...rest) };
  return Object.defineProperty(tracer, "hasSubscribers", { get: isHeard });
}

module.exports = {
  Channel,
  channel,
  hasSubscribers: (name) => channel(name).hasSubscribers,
  subscribe: (name, subscriber) => channel(name).subscribe(subscriber),
  tracingChannel,
  unsubscribe: (name, subscriber) => channel(name).unsubscribe(subscriber),
};
