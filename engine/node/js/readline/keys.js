// `readline.emitKeypressEvents`: what a terminal sends, as keys.
"use strict";
const timers = require("internal:timers");

/** @typedef {import("node:readline").Key & { code?: string }} Key */

const ESCAPE = "\u001b";
/** A lone escape is the key, unless more follows within this many milliseconds. */
const ESCAPE_TIMEOUT = 500;

/** @param {string} pairs @returns {Record<string, string | undefined>} */
const table = (pairs) => Object.fromEntries(pairs.split(" ").map((pair) => pair.split("=")));
const BY_LETTER = table("A=up B=down C=right D=left E=clear F=end H=home P=f1 Q=f2 R=f3 S=f4 Z=tab");
const BY_NUMBER = table(
  "1=home 2=insert 3=delete 4=end 5=pageup 6=pagedown 7=home 8=end 11=f1 12=f2 13=f3 14=f4 15=f5 17=f6 18=f7 19=f8 " +
    "20=f9 21=f10 23=f11 24=f12 200=paste-start 201=paste-end",
);
const BY_CHARACTER = table("\r=return \n=enter \t=tab \b=backspace \u007f=backspace \u001b=escape");

/* eslint-disable no-control-regex */
const SEQUENCE = /^\u001b\u001b?([[O])(\[?)(\d*)(?:;(\d+))?([^\d;])/;
const UNFINISHED = /^\u001b\u001b?(?:[[O]\[?\d*(?:;\d*)?)?$/;
const CHARACTER = /^(\u001b{0,2}?)([^\u001b]|\u001b$|\u001b(?=\u001b\u001b))/u;
/* eslint-enable no-control-regex */

/** @param {RegExpExecArray} found @returns {Key} */
function fromSequence([sequence, lead, isLinux, number, modifiers, last]) {
  const isNumbered = "~^$".includes(last);
  const held = Number(modifiers ?? ((!isNumbered && number) || 1)) - 1;
  const [isLower, name] = [/[a-e]/.test(last), isNumbered ? BY_NUMBER[number] : BY_LETTER[last.toUpperCase()]];
  return {
    sequence,
    name: isLinux && /[A-E]/.test(last) ? `f${parseInt(last, 16) - 9}` : (name ?? "undefined"),
    ctrl: Boolean(held & 4) || last === "^" || (isLower && lead === "O"),
    meta: Boolean(held & 10) || sequence[1] === ESCAPE,
    shift: Boolean(held & 1) || last === "$" || last === "Z" || (isLower && lead === "["),
    code: lead + isLinux + (isNumbered ? number : "") + last,
  };
}

/** @param {string} sequence @param {string} character @returns {Key} */
function fromCharacter(sequence, character) {
  const ctrl = character <= "\u001a" && !BY_CHARACTER[character];
  const plain = character === " " ? "space" : /[\dA-Za-z]/.test(character) ? character.toLowerCase() : undefined;
  const name = ctrl ? String.fromCharCode(character.charCodeAt(0) + 96) : (BY_CHARACTER[character] ?? plain);
  return { sequence, name, ctrl, meta: sequence[0] === ESCAPE, shift: /[A-Z]/.test(character) };
}

/** @param {string} text */
function firstKey(text) {
  const sequence = SEQUENCE.exec(text);
  if (sequence) return fromSequence(sequence);
  const [whole, , character] = CHARACTER.exec(text) ?? [text[0], "", text[0]];
  return fromCharacter(whole, character);
}

/** @type {WeakSet<object>} */
const decoded = new WeakSet();

/** @param {Emitter} stream @param {{ escapeCodeTimeout?: number }} [options] */
function emitKeypressEvents(stream, options) {
  if (decoded.has(stream)) return;
  decoded.add(stream);
  const decoder = new (require("internal:string_decoder").StringDecoder)("utf8");
  let pending = "";
  /** @type {NodeJS.Timeout | undefined} */
  let timer;
  const emitKeys = (isLate = false) => {
    while (pending && (isLate || !UNFINISHED.test(pending))) {
      const key = firstKey(pending);
      pending = pending.slice(key.sequence?.length);
      stream.emit("keypress", key.sequence?.startsWith(ESCAPE) ? undefined : key.sequence, key);
    }
    if (pending) timer = timers.setTimeout(emitKeys, options?.escapeCodeTimeout ?? ESCAPE_TIMEOUT, true);
  };
  /** @param {Bytes} chunk */
  const onData = (chunk) => {
    if (stream.listenerCount("keypress") === 0)
      return (stream.removeListener("data", onData), stream.on("newListener", onListener));
    timers.clearTimeout(timer);
    pending += decoder.write(chunk);
    emitKeys();
  };
  // The stream does not flow until something wants its keys.
  /** @param {unknown} type */
  const onListener = (type) =>
    type === "keypress" && (stream.removeListener("newListener", onListener), stream.on("data", onData));
  if (stream.listenerCount("keypress") > 0) stream.on("data", onData);
  else stream.on("newListener", onListener);
}

module.exports = { emitKeypressEvents };
