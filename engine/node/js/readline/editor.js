// Editing a line on a terminal: the keys, the history, completion, and drawing.
"use strict";
const { width } = require("internal:native/engine");
const { clearScreenDown, cursorTo, moveCursor } = require("internal:readline/cursor");

/** @typedef {InstanceType<typeof import("../readline.js").Interface>} Editor */

const TAB_SIZE = 8;

/** Where the cursor is after a text that starts at the left edge. @param {Editor} editor @param {string} text */
function endOf({ columns }, text) {
  let [offset, rows] = [0, 0];
  for (const character of require("internal:util").stripVTControlCharacters(text)) {
    const size =
      character === "\t"
        ? TAB_SIZE - (offset % TAB_SIZE)
        : character < "\u0300"
          ? Number(character >= " ")
          : width(character);
    if (character === "\n") [rows, offset] = [rows + (Math.ceil(offset / columns) || 1), 0];
    // A wide character does not start in the last column.
    else offset += size + Number(size === 2 && (offset + 1) % columns === 0);
  }
  return { cols: offset % columns, rows: rows + Math.floor(offset / columns) };
}

/** @param {Editor} editor */
const cursorOf = (editor) => endOf(editor, editor._prompt + editor.line.slice(0, editor.cursor));

/** @param {Editor} editor */
function redraw(editor) {
  const { output } = editor;
  const [end, cursor] = [endOf(editor, editor._prompt + editor.line), cursorOf(editor)];
  moveCursor(output, 0, -editor.prevRows);
  cursorTo(output, 0);
  clearScreenDown(output);
  editor._writeToOutput(editor._prompt + editor.line);
  // The space makes the terminal start the next row.
  if (end.cols === 0) editor._writeToOutput(" ");
  cursorTo(output, cursor.cols);
  moveCursor(output, 0, Math.min(cursor.rows - end.rows, 0));
  editor.prevRows = cursor.rows;
}

/** @param {Editor} editor @param {number} place */
function moveTo(editor, place) {
  const before = cursorOf(editor);
  editor.cursor = Math.min(Math.max(place, 0), editor.line.length);
  const after = cursorOf(editor);
  if (before.rows === after.rows) moveCursor(editor.output, after.cols - before.cols, 0);
  else redraw(editor);
}

/** Replaces a part of the line, and gives what was there. @param {Editor} editor @param {number} start @param {number} end */
function splice(editor, start, end, text = "") {
  const [{ line }, { rows }] = [editor, cursorOf(editor)];
  if (start === end && !text) return "";
  [editor.line, editor.cursor] = [line.slice(0, start) + text + line.slice(end), start + text.length];
  if (start === line.length && cursorOf(editor).rows === rows) editor._writeToOutput(text);
  else redraw(editor);
  return line.slice(start, end);
}

/** @param {Editor} editor @param {string} text */
const insert = (editor, text) => splice(editor, editor.cursor, editor.cursor, text);

/** @param {Editor} editor */
function clearLine(editor) {
  moveTo(editor, Infinity);
  editor._writeToOutput("\r\n");
  Object.assign(editor, { line: "", cursor: 0, prevRows: 0 });
}

/** @param {Editor} editor */
function submit(editor) {
  const { line, history } = editor;
  editor.historyIndex = -1;
  if (line.trim() && editor.historySize > 0) {
    const duplicate = editor.removeHistoryDuplicates || history[0] === line ? history.indexOf(line) : -1;
    if (duplicate >= 0) history.splice(duplicate, 1);
    history.unshift(line);
    history.splice(editor.historySize);
    editor.emit("history", history);
  }
  clearLine(editor);
  editor._onLine(line);
}

/** Goes to the next line of the history that starts as the typed one did. @param {Editor} editor @param {number} step */
function recall(editor, step) {
  const typed = (editor._typed ??= editor.line.slice(0, editor.cursor));
  let index = editor.historyIndex + step;
  if (index < -1 || index > editor.history.length || editor.history.length === 0) return;
  while (
    editor.history[index] !== undefined &&
    (!editor.history[index].startsWith(typed) || editor.history[index] === editor.line)
  )
    index += step;
  editor.historyIndex = index;
  editor.line = editor.history[index] ?? typed;
  editor.cursor = editor.line.length;
  redraw(editor);
}

/** @param {Editor} editor @param {string[]} choices */
function list(editor, choices) {
  const room = choices.reduce((most, choice) => Math.max(most, width(choice)), 0) + 2;
  const count = Math.max(Math.floor(editor.columns / room), 1);
  let [text, column] = ["\r\n", 0];
  for (const [index, choice] of choices.entries()) {
    if (choice === "" || column >= count) [text, column] = [`${text}\r\n`, 0];
    else if (column > 0) text += " ".repeat(room - width(choices[index - 1]));
    [text, column] = choice === "" ? [`${text}\r\n`, 0] : [text + choice, column + 1];
  }
  editor._writeToOutput(column > 0 ? `${text}\r\n\r\n` : text);
  redraw(editor);
}

/** @param {Editor} editor @param {boolean} isRepeated */
function complete(editor, isRepeated) {
  /** @param {Error | null} error @param {import("node:readline").CompleterResult} [result] */
  const apply = (error, [choices, stem] = [[], ""]) => {
    editor.resume();
    if (error) return editor._writeToOutput(`Tab completion error: ${require("internal:util").inspect(error)}`);
    const [first = "", ...others] = choices.filter(Boolean);
    let shared = first;
    while (!others.every((other) => other.startsWith(shared))) shared = shared.slice(0, -1);
    if (first && shared.length > stem.length && shared.startsWith(stem)) insert(editor, shared.slice(stem.length));
    else if (first && !stem.startsWith(shared)) splice(editor, editor.cursor - stem.length, editor.cursor, shared);
    else if (first && isRepeated) list(editor, choices);
  };
  editor.pause();
  const [completer, typed] = [/** @type {Function} */ (editor.completer), editor.line.slice(0, editor.cursor)];
  if (completer.length === 2) return completer(typed, apply);
  const result = completer(typed);
  return typeof result?.then === "function"
    ? result.then((/** @type {never} */ value) => apply(null, value), apply)
    : apply(null, result);
}

/** @param {Editor} editor @param {import("./keys.js").Key} key @returns {(() => unknown) | undefined} */
function commandOf(editor, { name, ctrl, meta, shift }) {
  const { line, cursor } = editor;
  /** @param {RegExp} pattern */
  const back = (pattern) => cursor - (pattern.exec([...line.slice(0, cursor)].reverse().join(""))?.[0].length ?? 0);
  /** @param {RegExp} pattern */
  const ahead = (pattern) => cursor + (pattern.exec(line.slice(cursor))?.[0].length ?? 0);
  const [left, right] = [() => back(/^./su), () => ahead(/^./su)];
  const [wordLeft, wordRight] = [() => back(/^\s*(?:[^\w\s]+|\w+)?/), () => ahead(/^(?:\s+|[^\w\s]+|\w+)\s*/)];
  /** @param {number} start @param {number} end */
  const cut = (start, end) => (editor._killed = splice(editor, start, end) || editor._killed);
  switch (`${ctrl && shift ? "shift-" : ""}${ctrl ? "ctrl-" : meta && name !== "escape" ? "meta-" : ""}${name}`) {
    case "ctrl-c":
      return () => editor.emit("SIGINT") || editor.close();
    case "ctrl-z":
      return () => editor.emit("SIGTSTP") || suspend(editor);
    case "ctrl-l":
      return () => (cursorTo(editor.output, 0, 0), clearScreenDown(editor.output), redraw(editor));
    case "ctrl-d":
      return () => (line ? splice(editor, cursor, right()) : editor.close());
    case "delete":
      return () => splice(editor, cursor, right());
    case "backspace":
    case "ctrl-h":
      return () => splice(editor, left(), cursor);
    case "ctrl-u":
    case "shift-ctrl-backspace":
      return () => cut(0, cursor);
    case "ctrl-k":
    case "shift-ctrl-delete":
      return () => cut(cursor, line.length);
    case "ctrl-w":
    case "ctrl-backspace":
    case "meta-backspace":
      return () => splice(editor, wordLeft(), cursor);
    case "ctrl-delete":
    case "meta-d":
    case "meta-delete":
      return () => splice(editor, cursor, wordRight());
    case "ctrl-y":
      return () => insert(editor, editor._killed);
    case "home":
    case "ctrl-a":
      return () => moveTo(editor, 0);
    case "end":
    case "ctrl-e":
      return () => moveTo(editor, Infinity);
    case "left":
    case "ctrl-b":
      return () => moveTo(editor, left());
    case "right":
    case "ctrl-f":
      return () => moveTo(editor, right());
    case "ctrl-left":
    case "meta-b":
      return () => moveTo(editor, wordLeft());
    case "ctrl-right":
    case "meta-f":
      return () => moveTo(editor, wordRight());
    case "up":
    case "ctrl-p":
      return () => recall(editor, 1);
    case "down":
    case "ctrl-n":
      return () => recall(editor, -1);
  }
}

/** @param {Editor} editor */
function suspend(editor) {
  process.once("SIGCONT", () => {
    if (!editor.paused) editor.pause().emit("SIGCONT");
    editor.input.setRawMode?.(true);
    redraw(editor);
  });
  editor.input.setRawMode?.(false);
  process.kill(process.pid, "SIGTSTP");
}

/** @param {Editor} editor @param {string | null | undefined} text @param {import("./keys.js").Key} [key] */
function press(editor, text, key = {}) {
  const before = editor._previousKey;
  editor._previousKey = key;
  if (key.name !== "up" && key.name !== "down") editor._typed = undefined;
  const command = commandOf(editor, key);
  if (command) command();
  else if (key.ctrl || key.meta || (key.name === "enter" && before?.name === "return")) return;
  else if (key.name === "return" || key.name === "enter") submit(editor);
  else if (key.name === "tab" && editor.completer) complete(editor, before?.name === "tab");
  else
    for (const [index, part] of (text ?? "").split(/\r\n|[\n\r]/).entries())
      (index > 0 && submit(editor), insert(editor, part));
}

module.exports = { clearLine, cursorOf, press, redraw };
