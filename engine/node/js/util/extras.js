// The members of `node:util` that few programs use.
"use strict";
const { checkType, onAbort, wrongValue } = require("internal:errors");

/** @param {string} text */
function parseEnv(text) {
  checkType(text, "string", "content");
  const lines = text.matchAll(
    /^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*=[ \t]*(?:"([^"]*)"|'([^']*)'|`([^`]*)`|([^#\r\n]*))/gm,
  );
  const variables = Object.fromEntries(
    lines.map(([, name, double, single, ticked, bare]) => [
      name,
      double?.replaceAll("\\n", "\n") ?? single ?? ticked ?? bare.trim(),
    ]),
  );
  return Object.setPrototypeOf(variables, null);
}

/** Past this many edits, the shortest way to say the rest is not worth its memory. */
const MAX_EDITS = 2000;

/**
 * Each item with its side: 1 if only `ours` has it, -1 if only `theirs`, and 0 if both. It is Myers's algorithm.
 * @param {ArrayLike<string>} ours @param {ArrayLike<string>} theirs
 * @param {(a: string, b: string) => boolean} same @param {(a: string, b: string) => string} choose
 * @returns {[number, string][]}
 */
function differences(ours, theirs, same, choose) {
  /** @typedef {{ x: number, y: number, edit?: [number, string], before?: Path }} Path */
  /** @param {Path} path */
  const extend = (path) => {
    for (let { x, y } = path; x < ours.length && y < theirs.length && same(ours[x], theirs[y]); x++, y++)
      path = { x: x + 1, y: y + 1, edit: [0, choose(ours[x], theirs[y])], before: path };
    return path;
  };
  /** @param {Path} before @returns {Path} */
  const takeOurs = (before) => ({ x: before.x + 1, y: before.y, edit: [1, ours[before.x]], before });
  /** @param {Path} before @returns {Path} */
  const takeTheirs = (before) => ({ x: before.x, y: before.y + 1, edit: [-1, theirs[before.y]], before });
  /** @param {Path} path */
  const isDone = ({ x, y }) => x === ours.length && y === theirs.length;
  // The furthest path on each diagonal.
  let paths = [extend({ x: 0, y: 0 })];
  const first = paths[0];
  while (!paths.some(isDone) && paths.length <= MAX_EDITS) {
    const last = paths;
    paths = Array.from({ length: last.length + 1 }, (_, index) =>
      extend(index === 0 || last[index - 1].x < last[index]?.x ? takeTheirs(last[index]) : takeOurs(last[index - 1])),
    );
  }
  let path = paths.find(isDone) ?? first;
  while (!isDone(path)) path = path.x < ours.length ? takeOurs(path) : takeTheirs(path);
  const edits = [];
  for (; path.edit && path.before; path = path.before) edits.push(path.edit);
  return edits.reverse();
}

module.exports = {
  _extend: (/** @type {object} */ target, /** @type {unknown} */ source) =>
    Object.assign(target, typeof source === "object" ? source : null),
  /** @param {AbortSignal} signal */
  aborted: (signal) => new Promise((resolve) => onAbort(signal, () => resolve(undefined))),
  /** @param {NodeJS.Signals} signal */
  convertProcessSignalToExitCode(signal) {
    const { signals } = require("internal:os").constants;
    const number = signals[signal];
    if (number === undefined) throw wrongValue("signalCode", "must be the name of a signal", signal);
    return 128 + number;
  },
  /** @param {string | string[]} actual @param {string | string[]} expected */
  diff: (actual, expected) =>
    actual === expected
      ? []
      : differences(
          actual,
          expected,
          (a, b) => a === b,
          (a) => a,
        ),
  differences,
  parseEnv,
};
