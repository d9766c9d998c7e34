// `fs.cp` and `fs.glob`, which walk trees.
"use strict";
const { coded } = require("internal:errors");
const fs = require("internal:fs");
const path = require("internal:path");
const { callbackify } = require("internal:util/functions");

/** @param {any} file */
const toPath = (file) => (file.href ? require("internal:url").fileURLToPath(file) : String(file));

/**
 * Copies a tree. It yields what the filter says of each entry and is given that back, so the caller may await it.
 * @param {any} from @param {any} to @param {any} [options] @returns {Generator<any>}
 */
function* copyTree(from, to, options) {
  if (options.filter && !(yield options.filter(from, to))) return;
  const stat = options.dereference ? fs.statSync : fs.lstatSync;
  const [source, target] = [stat(from), stat(to, { throwIfNoEntry: false })];
  /** @param {any} code @param {any} message */
  const refuse = (code, message) => coded(Error, code, `${message}: ${from} -> ${to}`);
  if (target?.ino === source.ino && target.dev === source.dev)
    throw refuse("ERR_FS_CP_EINVAL", "src and dest cannot be the same");
  if (target && source.isDirectory() !== target.isDirectory()) {
    throw refuse(
      source.isDirectory() ? "ERR_FS_CP_DIR_TO_NON_DIR" : "ERR_FS_CP_NON_DIR_TO_DIR",
      "A directory and a file cannot replace each other",
    );
  }
  if (source.isDirectory()) {
    if (!options.recursive) throw refuse("ERR_FS_EISDIR", "Recursive option not enabled, cannot copy a directory");
    if (`${path.resolve(to)}/`.startsWith(`${path.resolve(from)}/`))
      throw refuse("ERR_FS_CP_EINVAL", "Cannot copy a directory into itself");
    fs.mkdirSync(to, { recursive: true });
    for (const name of fs.readdirSync(from)) yield* copyTree(path.join(from, name), path.join(to, name), options);
    if (!target) fs.chmodSync(to, source.mode);
    return;
  }
  if (target && options.force === false) {
    if (options.errorOnExist) throw refuse("ERR_FS_CP_EEXIST", "Target already exists");
    return;
  }
  if (!source.isFile() && !source.isSymbolicLink()) throw refuse("ERR_FS_CP_UNKNOWN", "Cannot copy a special file");
  fs.mkdirSync(path.dirname(to), { recursive: true });
  if (target) fs.unlinkSync(to);
  if (source.isSymbolicLink()) {
    const link = fs.readlinkSync(from);
    return fs.symlinkSync(options.verbatimSymlinks ? link : path.resolve(path.dirname(from), link), to);
  }
  fs.copyFileSync(from, to, options.mode);
  if (options.preserveTimestamps) fs.utimesSync(to, source.atime, source.mtime);
}

/** @param {any} from @param {any} to @param {any} [options] */
function cpSync(from, to, options = {}) {
  const steps = copyTree(toPath(from), toPath(to), options);
  for (let step = steps.next(); !step.done;) step = steps.next(step.value);
}

/** @param {any} from @param {any} to @param {any} [options] */
async function copy(from, to, options = {}) {
  const steps = copyTree(toPath(from), toPath(to), options);
  for (let step = steps.next(); !step.done;) step = steps.next(await step.value);
}

/** @param {any} pattern @returns {string[]} */
function expandBraces(pattern) {
  const found = /^(.*)\{([^{}]*,[^{}]*)\}(.*)$/s.exec(pattern);
  return found ? found[2].split(",").flatMap((choice) => expandBraces(found[1] + choice + found[3])) : [pattern];
}

/**
 * A wildcard matches no leading dot.
 * @param {any} name @param {any} pattern
 */
function matchesName(name, pattern) {
  /** @param {any} token */
  const translate = (token) =>
    token[0] === "*" ? ".*" : token === "?" ? "." : token.length > 1 ? token.replace(/^\[!/, "[^") : `\\${token}`;
  const source = pattern.replace(/\*+|\[[^\]]+\]|[$()+.?[\\\]^{|}]/g, translate);
  return (pattern.startsWith(".") || !name.startsWith(".")) && new RegExp(`^${source}$`, "s").test(name);
}

/** @param {string[]} names @param {any} parts @returns {boolean} */
function matchesParts(names, parts) {
  if (parts[0] === "**" && matchesParts(names, parts.slice(1))) return true;
  if (names.length === 0 || parts.length === 0) return names.length === parts.length;
  return matchesName(names[0], parts[0]) && matchesParts(names.slice(1), parts[0] === "**" ? parts : parts.slice(1));
}

/** @param {any} file @param {any} pattern */
const matchesGlob = (file, pattern) =>
  expandBraces(pattern).some((each) => matchesParts(file.split("/"), each.split("/")));

/** @param {any} patterns @param {any} [options] */
function globSync(patterns, options) {
  const root = toPath(options?.cwd ?? ".");
  const exclude = options?.exclude ?? [];
  const found = new Set();
  /** @param {any} file @param {any} parts */
  const visit = (file, [part, ...rest]) => {
    const whole = path.resolve(root, file);
    const stats = fs.lstatSync(whole, { throwIfNoEntry: false });
    if (
      !stats ||
      (file !== "." && (Array.isArray(exclude) ? exclude.some((each) => matchesGlob(file, each)) : exclude(file)))
    )
      return;
    if (part === undefined) return void found.add(file);
    if (!/[*?[]/.test(part)) return visit(path.join(file, part), rest);
    if (part === "**") visit(file, rest);
    const isDirectory =
      part === "**" ? stats.isDirectory() : fs.statSync(whole, { throwIfNoEntry: false })?.isDirectory();
    for (const name of isDirectory ? fs.readdirSync(whole) : []) {
      if (matchesName(name, part)) visit(path.join(file, name), part === "**" ? [part, ...rest] : rest);
    }
  };
  for (const pattern of [patterns].flat().flatMap(expandBraces))
    visit(pattern.startsWith("/") ? "/" : ".", pattern.split("/"));
  if (options?.withFileTypes) throw require("internal:errors").missing("the option withFileTypes of fs.glob");
  return [...found];
}

module.exports = {
  copy,
  cp: callbackify(copy),
  cpSync,
  glob: callbackify(async (/** @type {any} */ pattern, /** @type {any} */ options) => globSync(pattern, options)),
  globSync,
  matchesGlob,
};
