// `node:timers` and its promise forms.
"use strict";
const loop = require("internal:native/loop");

const MAX_DELAY = 2 ** 31 - 1;
/** The timers whose numbers the program has asked for. @type {Map<number, Timeout>} */
const numbered = new Map();

/** @param {Callback} callback */
function checkCallback(callback) {
  if (typeof callback !== "function")
    throw require("internal:errors").wrongType("callback", "of type function", callback);
}

class Handle {
  _id = 0;
  _destroyed = false;
  #keepsAlive = true;
  hasRef() {
    return this.#keepsAlive;
  }
  ref() {
    loop.keepAlive(this._id, (this.#keepsAlive = true));
    return this;
  }
  unref() {
    loop.keepAlive(this._id, (this.#keepsAlive = false));
    return this;
  }
  close() {
    loop.cancel(this._id);
    this._destroyed = true;
    return this;
  }
  [Symbol.dispose]() {
    this.close();
  }
}

class Timeout extends Handle {
  #number = 0;
  #isCleared = false;
  /** @param {Callback} callback @param {any} delay @param {any} values @param {boolean} repeats */
  constructor(callback, delay, values, repeats) {
    super();
    checkCallback(callback);
    delay = Number(delay);
    this._idleTimeout = delay >= 1 && delay <= MAX_DELAY ? delay : 1;
    this._onTimeout = callback;
    this._timerArgs = values;
    this._repeat = repeats ? this._idleTimeout : null;
    this.refresh();
  }
  #fire = () => {
    if (this._repeat) this.refresh();
    else this._destroyed = true;
    if (this._destroyed) numbered.delete(this.#number);
    this._onTimeout(...this._timerArgs);
  };
  refresh() {
    if (this.#isCleared) return this;
    loop.cancel(this._id);
    this._destroyed = false;
    this._id = loop.after(this.#fire, this._idleTimeout);
    return this.hasRef() ? this : this.unref();
  }
  close() {
    this.#isCleared = true;
    numbered.delete(this.#number);
    return super.close();
  }
  [Symbol.toPrimitive]() {
    this.#number ||= this._id;
    if (!this._destroyed) numbered.set(this.#number, this);
    return this.#number;
  }
}

class Immediate extends Handle {
  /** @param {Callback} callback @param {any} values */
  constructor(callback, values) {
    super();
    checkCallback(callback);
    this._id = loop.immediately(() => callback.apply(this, values));
  }
}

/** @param {Callback} callback @param {any} delay @param {...any} values */
function setTimeout(callback, delay, ...values) {
  return new Timeout(callback, delay, values, false);
}

/** @param {Callback} callback @param {any} delay @param {...any} values */
function setInterval(callback, delay, ...values) {
  return new Timeout(callback, delay, values, true);
}

/** @param {Callback} callback @param {...any} values */
function setImmediate(callback, ...values) {
  return new Immediate(callback, values);
}

/** @param {any} timer */
function clearTimeout(timer) {
  if (timer instanceof Timeout) timer.close();
  else if (typeof timer === "number" || typeof timer === "string") numbered.get(Number(timer))?.close();
}

/** @param {any} immediate */
function clearImmediate(immediate) {
  if (immediate instanceof Immediate) immediate.close();
}

/** @param {any} start @param {any} value @param {any} [options] */
function wait(start, value, options) {
  const { aborted, onAbort } = require("internal:errors");
  return new Promise((resolve, reject) => {
    const handle = start(() => (stop(), resolve(value)));
    const stop = onAbort(options?.signal, () => (handle.close(), reject(aborted(options.signal))));
    if (options?.ref === false) handle.unref();
  });
}

/** @type {Methods} */
const promises = {
  setTimeout: (delay, value, options) =>
    wait((/** @type {Callback} */ callback) => setTimeout(callback, delay), value, options),
  setImmediate: (value, options) => wait(setImmediate, value, options),
  async *setInterval(delay, value, options) {
    for (;;) yield await promises.setTimeout(delay, value, options);
  },
};
const scheduler = {
  /** @param {any} delay @param {any} [options] */
  /** @param {any} delay @param {any} [options] */
  wait: (delay, options) => promises.setTimeout(delay, undefined, options),
  yield: () => promises.setImmediate(),
};
Object.assign(promises, { scheduler });
Object.defineProperty(setTimeout, Symbol.for("nodejs.util.promisify.custom"), { value: promises.setTimeout });
Object.defineProperty(setImmediate, Symbol.for("nodejs.util.promisify.custom"), { value: promises.setImmediate });

module.exports = {
  setTimeout,
  clearTimeout,
  setImmediate,
  clearImmediate,
  setInterval,
  clearInterval: clearTimeout,
  promises,
};
