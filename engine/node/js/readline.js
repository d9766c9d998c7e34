// `node:readline`.
"use strict";
const { aborted, callable, checkInteger, coded, onAbort, promisifiedAs, wrongValue } = require("internal:errors");
const EventEmitter = require("internal:events");
const cursor = require("internal:readline/cursor");

/**
 * @typedef {InstanceType<typeof import("./stream/readable.js")> & { setRawMode?(isRaw: boolean): unknown }} Input
 * @typedef {import("./readline/cursor.js").Output & Partial<Pick<NodeJS.WriteStream, "columns" | "isTTY" | "on" | "removeListener">>} Output
 * @typedef {Omit<import("node:readline").ReadLineOptions, "input" | "output"> & { input: Input, output?: Output }} Options
 * @typedef {[input: Input | Options, output?: Output, completer?: Options["completer"], terminal?: boolean]} Given
 * @typedef {import("./readline/keys.js").Key} Key
 */

const editor = () => require("internal:readline/editor");
const closedError = () => coded(Error, "ERR_USE_AFTER_CLOSE", "readline was closed");

class Lines extends EventEmitter {
  input = /** @type {Input} */ ({});
  /** @type {Output | undefined} */
  output;
  /** @type {Options["completer"]} */
  completer;
  terminal = false;
  /** On a terminal, the line that is being edited. Otherwise, what has come of the next line. */
  line = "";
  cursor = 0;
  /** @type {string[]} */
  history = [];
  historyIndex = -1;
  historySize = 30;
  removeHistoryDuplicates = false;
  /** How many rows the cursor is below the start of the prompt. */
  prevRows = 0;
  paused = false;
  closed = false;
  _prompt = "";
  _sawReturn = false;
  /** What was last cut from the line. */
  _killed = "";
  /** What was typed before a walk through the history. @type {string | undefined} */
  _typed;
  /** @type {Key | undefined} */
  _previousKey;
  /** @type {{ answer: (line: string) => void, prompt: string } | undefined} */
  _question;

  get columns() {
    return this.output?.columns || Infinity;
  }
  /** @param {string | Bytes | null} chunk @param {Key} [key] */
  write(chunk, key) {
    if (this.closed) throw closedError();
    this.resume();
    if (this.terminal) this._ttyWrite(chunk && `${chunk}`, key);
    else this._normalWrite(`${chunk ?? ""}`);
  }
  /** @param {string} text */
  _normalWrite(text) {
    if (text === "") return;
    // A line feed that follows a carriage return may come in the next chunk.
    const [first, ...others] = (this._sawReturn ? text.replace(/^\n/, "") : text).split(/\r\n|[\n\r\u2028\u2029]/);
    const lines = [this.line + first, ...others];
    this._sawReturn = text.endsWith("\r");
    this.line = lines.pop() ?? "";
    for (const line of lines) this._onLine(line);
  }
  /** @param {string | null | undefined} text @param {Key} [key] */
  _ttyWrite(text, key) {
    editor().press(this, text, key ?? undefined);
  }
  /** @param {string} line */
  _onLine(line) {
    const question = this._endQuestion();
    if (question) question.answer(line);
    else this.emit("line", line);
  }
  _endQuestion() {
    const question = this._question;
    this._question = undefined;
    if (question) this._prompt = question.prompt;
    return question;
  }
  /** Libraries replace it to hide a password. @param {string} text */
  _writeToOutput(text) {
    this.output?.write(text);
  }
  _refreshLine() {
    editor().redraw(this);
  }
  clearLine() {
    editor().clearLine(this);
  }
  getCursorPos() {
    return editor().cursorOf(this);
  }
  /** @param {string} query @param {[Function] | [WithSignal | undefined, Function?]} rest @returns {unknown} */
  question(query, ...rest) {
    const [options, callback] = typeof rest[0] === "function" ? [undefined, rest[0]] : [rest[0], rest[1]];
    if (this.closed) throw closedError();
    if (options?.signal?.aborted || !callback) return;
    if (this._question) return this.prompt();
    const stopAborting = onAbort(options?.signal, () => this._endQuestion() && this.clearLine());
    this._question = { answer: (line) => (stopAborting(), callback(line)), prompt: this._prompt };
    this.setPrompt(query);
    this.prompt();
  }
  /** @param {string} prompt */
  setPrompt(prompt) {
    this._prompt = prompt;
  }
  getPrompt() {
    return this._prompt;
  }
  /** @param {boolean} [keepsCursor] */
  prompt(keepsCursor) {
    this.resume();
    if (!this.terminal || process.env.TERM === "dumb") return this._writeToOutput(this._prompt);
    if (!keepsCursor) this.cursor = 0;
    this._refreshLine();
  }
  pause() {
    if (!this.paused) (this.input.pause(), (this.paused = true), this.emit("pause"));
    return this;
  }
  resume() {
    if (this.paused && !this.closed) (this.input.resume(), (this.paused = false), this.emit("resume"));
    return this;
  }
  close() {
    if (this.closed) return;
    this.pause().closed = true;
    if (this.terminal) this.input.setRawMode?.(false);
    this.emit("close");
  }
  [Symbol.dispose]() {
    this.close();
  }
  [Symbol.asyncIterator]() {
    const options = { close: ["close"], highWaterMark: 1024 };
    const events = this.closed ? [] : EventEmitter.on(this, "line", options);
    return (async function* () {
      for await (const [line] of events) yield line;
    })();
  }
}
Object.assign(Lines.prototype, { _getCursorPos: Lines.prototype.getCursorPos });
promisifiedAs(Lines.prototype.question, ask);

/** @param {Lines} lines */
function listen(lines) {
  const { input, output } = lines;
  const decoder = new (require("internal:string_decoder").StringDecoder)("utf8");
  const listeners = Object.entries({
    error: (/** @type {unknown} */ error) => lines.emit("error", error),
    end() {
      const rest = lines.line + decoder.end();
      lines.line = "";
      if (rest) lines.emit("line", rest);
      lines.close();
    },
    ...(lines.terminal
      ? { keypress: (/** @type {string | undefined} */ text, /** @type {Key} */ key) => lines._ttyWrite(text, key) }
      : { data: (/** @type {Bytes} */ chunk) => lines._normalWrite(decoder.write(chunk)) }),
  });
  for (const [type, listener] of listeners) input.on(type, listener);
  lines.once("close", () => listeners.forEach(([type, listener]) => input.removeListener(type, listener)));
  if (!lines.terminal) return;
  const onResize = () => lines._refreshLine();
  output?.on?.("resize", onResize);
  lines.once("close", () => output?.removeListener?.("resize", onResize));
  input.setRawMode?.(true);
}

const Interface = callable(Lines, function Interface(/** @type {Given} */ ...given) {
  if (!(this instanceof Interface)) return Reflect.construct(Interface, given);
  const [first, ...rest] = given;
  const options = "input" in first ? first : { input: first, output: rest[0], completer: rest[1], terminal: rest[2] };
  const { input, output, completer, history = [], historySize = 30, prompt = "> " } = options;
  if (completer !== undefined && typeof completer !== "function")
    throw wrongValue("completer", "is invalid", completer);
  EventEmitter.call(this);
  Object.assign(this, {
    input,
    output,
    completer,
    terminal: Boolean(options.terminal ?? output?.isTTY),
    line: "",
    cursor: 0,
  });
  Object.assign(this, {
    history,
    historyIndex: -1,
    historySize,
    removeHistoryDuplicates: Boolean(options.removeHistoryDuplicates),
  });
  Object.assign(this, { prevRows: 0, _prompt: prompt, _killed: "" });
  if (this.terminal) require("internal:readline/keys").emitKeypressEvents(input, options);
  listen(this);
  this.once(
    "close",
    onAbort(options.signal, () => process.nextTick(() => this.close())),
  );
  input.resume();
});

/** @this {Lines} @param {string} query @param {WithSignal} [options] */
function ask(query, options) {
  return new Promise((resolve, reject) => {
    const stopAborting = onAbort(options?.signal, () => reject(aborted(options?.signal)));
    Lines.prototype.question.call(
      this,
      query,
      options,
      (/** @type {string} */ line) => (stopAborting(), resolve(line)),
    );
  });
}

class PromisedInterface extends Interface {}
Object.assign(PromisedInterface.prototype, { question: ask });

/** Gathers changes to a terminal, to send them together. */
class Readline {
  #stream;
  #commitsAtOnce;
  #text = "";
  #pending = { write: (/** @type {string} */ text) => Boolean((this.#text += text)) };
  /** @param {Output} stream @param {{ autoCommit?: boolean }} [options] */
  constructor(stream, options) {
    this.#stream = stream;
    this.#commitsAtOnce = options?.autoCommit;
  }
  #changed() {
    if (this.#commitsAtOnce) process.nextTick(() => this.commit());
    return this;
  }
  /** @param {number} side */
  clearLine(side) {
    checkInteger(side, "dir", -1, 1);
    return (cursor.clearLine(this.#pending, side), this.#changed());
  }
  clearScreenDown() {
    return (cursor.clearScreenDown(this.#pending), this.#changed());
  }
  /** @param {number} x @param {number} [y] */
  cursorTo(x, y) {
    return (cursor.cursorTo(this.#pending, x, y), this.#changed());
  }
  /** @param {number} x @param {number} y */
  moveCursor(x, y) {
    return (cursor.moveCursor(this.#pending, x, y), this.#changed());
  }
  commit() {
    return new Promise((resolve) => (this.#stream.write(this.#text, resolve), this.rollback()));
  }
  rollback() {
    this.#text = "";
    return this;
  }
}

module.exports = {
  Interface,
  ...cursor,
  /** @param {Given} given */
  createInterface: (...given) => new Interface(...given),
  /** @param {Parameters<typeof import("./readline/keys.js").emitKeypressEvents>} values */
  emitKeypressEvents: (...values) => require("internal:readline/keys").emitKeypressEvents(...values),
  promises: {
    Interface: Object.defineProperty(PromisedInterface, "name", { value: "Interface" }),
    Readline,
    /** @param {Given} given */
    createInterface: (...given) => new PromisedInterface(...given),
  },
};
