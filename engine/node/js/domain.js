// `node:domain`. The active domain follows the async context, and gets the errors that nothing catches in it.
"use strict";
const { AsyncLocalStorage } = require("internal:async_hooks");
const EventEmitter = require("internal:events");

const storage = new AsyncLocalStorage();
const active = () => /** @type {Domain | undefined} */ (storage.getStore());

class Domain extends EventEmitter {
  /** @type {Emitter[]} */
  members = [];
  /** @type {(Domain | undefined)[]} */
  #outer = [];
  /** @param {unknown} error */
  #forward = (error) => this.emit("error", error);
  enter() {
    this.#outer.push(active());
    storage.enterWith(this);
  }
  exit() {
    if (this.#outer.length > 0) storage.enterWith(this.#outer.pop());
  }
  /** @param {Function} action @param {unknown[]} values */
  run(action, ...values) {
    return this.bind(action).apply(this, values);
  }
  /** An exception leaves the domain entered, which is how it comes to hear of it. @param {Function} action */
  bind(action) {
    const domain = this;
    /** @this {unknown} @param {unknown[]} values */
    return function (...values) {
      domain.enter();
      const result = action.apply(this, values);
      domain.exit();
      return result;
    };
  }
  /** @param {Function} action */
  intercept(action) {
    const bound = this.bind(action);
    /** @param {unknown} error @param {unknown[]} values */
    return (error, ...values) => (error instanceof Error ? void this.#forward(error) : bound(...values));
  }
  /** @param {Emitter} emitter */
  add(emitter) {
    if (this.members.includes(emitter)) return;
    this.members.push(emitter);
    emitter.on("error", this.#forward);
  }
  /** @param {Emitter} emitter */
  remove(emitter) {
    this.members = this.members.filter((member) => member !== emitter);
    emitter.removeListener("error", this.#forward);
  }
}

const create = () => new Domain();
module.exports = { Domain, create, createDomain: create };
Object.defineProperty(module.exports, "active", { get: () => active() ?? null, enumerable: true });
Object.defineProperty(process, "domain", { get: () => active() ?? null, enumerable: true, configurable: true });
Object.defineProperty(module.exports, "_handle", {
  /** The host asks this first about an uncaught error. @param {unknown} error */
  value(error) {
    const domain = active();
    if (!domain?.listenerCount("error")) return false;
    storage.enterWith(undefined);
    return domain.emit("error", error);
  },
});
