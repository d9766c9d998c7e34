// `MessageChannel`, with both of its ports in the one thread. Libraries use it to yield to the event loop.
"use strict";
const EventEmitter = require("internal:events");
const { complete } = require("internal:native/loop");
const timers = require("internal:timers");
const { Event, EventTarget, defineHandler, listenersOf, tag } = require("internal:web/events");

class MessageEvent extends Event {
  #data;
  /** @param {string} type @param {{ data?: unknown }} [options] */
  constructor(type, options) {
    super(type);
    this.#data = options?.data ?? null;
  }
  get data() {
    return this.#data;
  }
}

/** @type {(port: MessagePort, other: MessagePort) => MessagePort} */
let entangle;
/** @type {(port: MessagePort) => { message: unknown } | undefined} */
let receiveMessageOnPort;

class MessagePort extends EventTarget {
  /** Undefined once it is closed. @type {MessagePort | undefined} */
  #other;
  /** @type {{ message: unknown }[]} */
  #waiting = [];
  /** For the listeners of Node's kind, which get the message itself. */
  #emitter = new EventEmitter();
  /** It keeps the loop alive while the port has a listener. @type {NodeJS.Timeout | undefined} */
  #holder;
  static {
    entangle = (port, other) => ((port.#other = other), port);
    receiveMessageOnPort = (port) => port.#waiting.shift();
  }
  #isHeard() {
    return this.#emitter.listenerCount("message") + listenersOf(this, "message").length > 0;
  }
  #deliver() {
    for (let count = this.#waiting.length; count > 0; count--) complete(() => this.#isHeard() && this.#deliverOne());
  }
  #deliverOne() {
    for (const { message } of this.#waiting.splice(0, 1)) {
      this.dispatchEvent(new MessageEvent("message", { data: message }));
      this.#emitter.emit("message", message);
    }
    this.#update();
  }
  #update() {
    if (this.#other && this.#isHeard()) this.#holder ??= timers.setInterval(() => {}, 2 ** 31 - 1);
    else this.#holder = void this.#holder?.close();
    return this;
  }
  /** @param {unknown} message @param {ArrayBuffer[] | { transfer?: ArrayBuffer[] }} [transfer] */
  postMessage(message, transfer) {
    const [other, copy] = [this.#other, structuredClone(message, Array.isArray(transfer) ? { transfer } : transfer)];
    if (other) (other.#waiting.push({ message: copy }), complete(() => other.#isHeard() && other.#deliverOne()));
  }
  start() {
    this.#deliver();
  }
  close() {
    for (const port of this.#other ? [this, this.#other] : []) {
      port.#other = undefined;
      port.#update();
      complete(() => (port.dispatchEvent(new Event("close")), port.#emitter.emit("close")));
    }
  }
  ref() {
    this.#holder?.ref();
  }
  unref() {
    this.#holder?.unref();
  }
  hasRef() {
    return this.#holder?.hasRef() ?? false;
  }
  /** @param {Parameters<InstanceType<typeof EventTarget>["addEventListener"]>} values */
  addEventListener(...values) {
    super.addEventListener(...values);
    this.#update().#deliver();
  }
  /** @param {Parameters<InstanceType<typeof EventTarget>["removeEventListener"]>} values */
  removeEventListener(...values) {
    super.removeEventListener(...values);
    this.#update();
  }
  /** @param {string} type @param {Listener} listener */
  on(type, listener) {
    this.#emitter.on(type, listener);
    return (this.#update().#deliver(), this);
  }
  /** @param {string} type @param {Listener} listener */
  once(type, listener) {
    this.#emitter.once(type, listener);
    return (this.#update().#deliver(), this);
  }
  /** @param {string} type @param {Listener} listener */
  off(type, listener) {
    this.#emitter.removeListener(type, listener);
    return this.#update();
  }
}
Object.assign(MessagePort.prototype, {
  addListener: MessagePort.prototype.on,
  removeListener: MessagePort.prototype.off,
});
defineHandler(MessagePort.prototype, "message");

class MessageChannel {
  port1 = new MessagePort();
  port2 = entangle(new MessagePort(), this.port1);
  constructor() {
    entangle(this.port1, this.port2);
  }
}

tag(MessageChannel, MessageEvent, MessagePort);
module.exports = { MessageChannel, MessageEvent, MessagePort, receiveMessageOnPort };
