// `node:readline`. A terminal stays in its own line mode, so the kernel does the editing.
"use strict";
/** @type {Record<string, any> & { defineClass: DefineClass }} */
const { aborted, coded, defineClass, onAbort } = require("internal:errors");
const EventEmitter = require("internal:events");

/** @this {any} @param {any} input @param {any} output */
function Interface(input, output) {
  const self = /** @type {any} */ (this);
  const options = input.input ? input : { input, output };
  EventEmitter.call(self);
  const decoder = new (require("internal:string_decoder").StringDecoder)("utf8");
  const terminal = options.terminal ?? Boolean(options.output?.isTTY);
  Object.assign(self, {
    input: options.input,
    output: options.output,
    terminal,
    line: "",
    _prompt: options.prompt ?? "> ",
  });
  const listeners = Object.entries({
    /** @param {any} chunk */
    data: (chunk) => self.write(decoder.write(chunk)),
    /** @param {any} error */
    error: (error) => self.emit("error", error),
    end() {
      self.line += decoder.end();
      if (self.line) self._endLine();
      self.close();
    },
  });
  for (const [type, listener] of listeners) self.input.on(type, listener);
  self.once("close", () => listeners.forEach(([type, listener]) => self.input.removeListener(type, listener)));
  self.once(
    "close",
    onAbort(options.signal, () => process.nextTick(() => self.close())),
  );
  self.input.resume();
}

defineClass(Interface, EventEmitter, {
  /** @param {any} chunk */
  write(chunk) {
    const text = String(chunk ?? "");
    if (text === "") return;
    // A line feed that follows a carriage return may come in the next chunk.
    const lines = (this._sawReturn ? text.replace(/^\n/, "") : text).split(/\r\n|[\n\r\u2028\u2029]/);
    this._sawReturn = text.endsWith("\r");
    lines.forEach((line, index) => {
      if (index > 0) this._endLine();
      this.line += line;
    });
  },
  _endLine() {
    const { line, _answer } = this;
    Object.assign(this, { line: "", _answer: undefined });
    if (_answer) _answer(line);
    else this.emit("line", line);
  },
  /** @param {string} query @param {any} options @param {Callback} callback */
  question(query, options, callback) {
    if (this.closed) throw coded(Error, "ERR_USE_AFTER_CLOSE", "readline was closed");
    this._answer = callback ?? options;
    if (callback) onAbort(options?.signal, () => this._answer === callback && (this._answer = undefined));
    this.resume().output?.write(query);
  },
  /** @param {any} prompt */
  setPrompt(prompt) {
    this._prompt = prompt;
  },
  getPrompt() {
    return this._prompt;
  },
  prompt() {
    this.resume().output?.write(this._prompt);
  },
  pause() {
    if (!this.paused) (this.input.pause(), (this.paused = true), this.emit("pause"));
    return this;
  },
  resume() {
    if (this.paused) (this.input.resume(), (this.paused = false), this.emit("resume"));
    return this;
  },
  close() {
    if (this.closed) return;
    this.pause().closed = true;
    this.emit("close");
  },
  [Symbol.dispose]() {
    this.close();
  },
  [Symbol.asyncIterator]() {
    const events = this.closed ? [] : EventEmitter.on(this, "line", { close: ["close"] });
    return (async function* () {
      for await (const [line] of events) yield line;
    })();
  },
});

/** @this {any} @param {any} input @param {any} output */
function PromisedInterface(input, output) {
  Interface.call(this, input, output);
}

defineClass(PromisedInterface, Interface, {
  /** @param {string} query @param {any} [options] */
  question(query, options) {
    return new Promise((resolve, reject) => {
      onAbort(options?.signal, () => reject(aborted(options.signal)));
      /** @type {any} */ (Interface.prototype).question.call(this, query, options, resolve);
    });
  },
});

/** @param {any} stream @param {any} text @param {Callback} callback */
function control(stream, text, callback) {
  if (stream && text) return stream.write(text, callback);
  if (callback) process.nextTick(callback, null);
  return true;
}

/** @param {number} count @param {string} back @param {string} forth */
const step = (count, back, forth) => (count ? `\u001b[${Math.abs(count)}${count < 0 ? back : forth}` : "");

module.exports = {
  Interface,
  /** @param {any} input @param {any} output */
  createInterface: (input, output) => Reflect.construct(Interface, [input, output]),
  /** @param {any} stream @param {any} side @param {Callback} callback */
  clearLine: (stream, side, callback) => control(stream, `\u001b[${side < 0 ? 1 : side > 0 ? 0 : 2}K`, callback),
  /** @param {any} stream @param {Callback} callback */
  clearScreenDown: (stream, callback) => control(stream, "\u001b[0J", callback),
  /** @param {any} stream @param {any} x @param {any} y @param {Callback} callback */
  cursorTo: (stream, x, y, callback) =>
    typeof y === "number"
      ? control(stream, `\u001b[${y + 1};${x + 1}H`, callback)
      : control(stream, `\u001b[${x + 1}G`, callback ?? y),
  /** @param {any} stream @param {any} x @param {any} y @param {Callback} callback */
  moveCursor: (stream, x, y, callback) => control(stream, step(x, "D", "C") + step(y, "A", "B"), callback),
  ...require("internal:absent").absent("readline.", "emitKeypressEvents"),
  promises: {
    Interface: PromisedInterface,
    /** @param {any} input @param {any} output */
    createInterface: (input, output) => Reflect.construct(PromisedInterface, [input, output]),
  },
};
