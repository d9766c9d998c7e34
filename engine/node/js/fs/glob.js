// `fs.glob` and `path.matchesGlob`.
"use strict";
const { checkType } = require("internal:errors");
const fs = require("internal:fs");
const path = require("internal:path");

/**
 * @typedef {import("node:fs").Dirent} Entry
 * @typedef {{ cwd?: string | URL, exclude?: string[] | ((file: string | Entry) => boolean), withFileTypes?: boolean }} Options
 */

/** @param {string} pattern @returns {string[]} */
function expandBraces(pattern) {
  const [, before, choices, first, last, after] =
    /^(.*)\{(?:([^{}]*,[^{}]*)|(\d+)\.\.(\d+))\}(.*)$/s.exec(pattern) ?? [];
  if (before === undefined) return [pattern];
  const all =
    choices?.split(",") ??
    Array.from({ length: Math.abs(+last - +first) + 1 }, (_, index) => Math.min(+first, +last) + index);
  return all.flatMap((choice) => expandBraces(before + choice + after));
}

const TOKEN = /[?*+@!]\(|\*+|\[[!^]?\]?[^\]]*\]|[^]/gu;

/** The source of a regular expression for the tokens up to the one that ends their group. @param {string[]} tokens @returns {string} */
function translate(tokens, isInner = false) {
  let source = "";
  for (let token; (token = tokens.shift()) !== undefined && !(isInner && token === ")");) {
    if (token.length === 2 && token[1] === "(") {
      const choices = translate(tokens, true);
      if (token[0] !== "!") source += `(?:${choices})${token[0] === "@" ? "" : token[0]}`;
      else source += `(?!(?:${choices})${isInner ? "" : `${translate([...tokens])}$`}).*?`;
    } else if (token[0] === "*") source += ".*";
    else if (token === "?") source += ".";
    else if (token.length > 2 && token[0] === "[")
      source += token.replace(/^\[!/, "[^").replace(/\\|(?<=^\[\^?)\]/g, "\\$&");
    else source += isInner && token === "|" ? token : token.replace(/[$()+.[\\\]^{|}]/, "\\$&");
  }
  return source;
}

/** @type {Map<string, RegExp>} */
const compiled = new Map();

/** A wildcard matches no leading dot. @param {string} name @param {string} pattern */
function matchesName(name, pattern) {
  const expression = compiled.get(pattern) ?? new RegExp(`^${translate([...(pattern.match(TOKEN) ?? [])])}$`, "s");
  compiled.set(pattern, expression);
  return (pattern.startsWith(".") || !name.startsWith(".")) && expression.test(name);
}

/** @param {string[]} names @param {string[]} parts @returns {boolean} */
function matchesParts(names, parts) {
  if (parts[0] === "**" && (parts.length > 1 || names.length === 1) && matchesParts(names, parts.slice(1))) return true;
  if (names.length === 0 || parts.length === 0) return names.length === parts.length;
  if (parts[0] === "**" && parts.length === 1) return !names.some((name) => name.startsWith("."));
  return matchesName(names[0], parts[0]) && matchesParts(names.slice(1), parts[0] === "**" ? parts : parts.slice(1));
}

/** @param {string} file @param {string} pattern */
function matchesGlob(file, pattern) {
  checkType(file, "string", "path");
  checkType(pattern, "string", "pattern");
  return expandBraces(pattern).some((each) => matchesParts(file.split(/\/+/), each.split(/\/+/)));
}

/** @param {string | string[]} patterns @param {Options} [options] */
function globSync(patterns, options) {
  const root = require("internal:fs/copy").toPath(options?.cwd ?? ".");
  const exclude = options?.exclude ?? [];
  /** @type {Map<string, string | Entry>} */
  const found = new Map();
  /** @param {string} file @param {string[]} parts */
  const visit = (file, [part, ...rest]) => {
    const whole = path.resolve(root, file);
    const stats = fs.lstatSync(whole, { throwIfNoEntry: false });
    if (!stats) return;
    const members = { name: path.basename(whole), parentPath: path.dirname(whole) };
    /** @type {string | Entry} */
    const shown = options?.withFileTypes
      ? Object.defineProperty(Object.assign(Object.create(fs.Dirent.prototype), members), "mode", { value: stats.mode })
      : file;
    if (
      file !== "." &&
      (Array.isArray(exclude) ? exclude.some((each) => matchesGlob(file, path.normalize(each))) : exclude(shown))
    )
      return;
    if (part === undefined) return void found.set(file, shown);
    const isDirectory =
      part === "**" ? stats.isDirectory() : fs.statSync(whole, { throwIfNoEntry: false })?.isDirectory();
    if (part === "**") visit(file, rest);
    if (!isDirectory) return;
    if (!/[*?[(]/.test(part)) return visit(part === "" ? file : path.join(file, part), rest);
    for (const name of fs.readdirSync(whole))
      if (matchesName(name, part)) visit(path.join(file, name), part === "**" ? [part, ...rest] : rest);
  };
  for (const pattern of [patterns].flat()) {
    checkType(pattern, "string", "patterns");
    for (const each of expandBraces(pattern)) visit(each.startsWith("/") ? "/" : ".", each.split("/"));
  }
  return [...found.values()];
}

/** @param {string | string[]} patterns @param {Options} [options] */
const glob = async (patterns, options) => globSync(patterns, options);

module.exports = { glob: require("internal:util").callbackify(glob), globSync, matchesGlob };
