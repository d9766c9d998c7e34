// `fs.cp`.
"use strict";
const { checkInteger, checkType, coded, wrongType } = require("internal:errors");
const fs = require("internal:fs");
const path = require("internal:path");

/** @typedef {import("node:fs").CopyOptions} Options */

/** @param {import("node:fs").PathLike} file */
function toPath(file) {
  if (typeof file === "string" || ArrayBuffer.isView(file)) return String(file);
  if (typeof file?.href === "string") return require("internal:url").fileURLToPath(file);
  throw wrongType("path", "of type string or an instance of Buffer or URL", file);
}

/** Where a file is or would be, with no link in the way. @param {string} file @returns {string} */
const realPlace = (file) =>
  fs.existsSync(file)
    ? fs.realpathSync(file)
    : path.join(realPlace(path.dirname(path.resolve(file))), path.basename(file));

/** @param {Options} options */
function checked(options) {
  checkType(options, "object", "options");
  for (const name of ["dereference", "errorOnExist", "force", "preserveTimestamps", "recursive", "verbatimSymlinks"])
    if (Reflect.get(options, name) !== undefined) checkType(Reflect.get(options, name), "boolean", `options.${name}`);
  if (options.mode !== undefined && options.mode !== null) checkInteger(options.mode, "mode", 0, 7);
  return options;
}

/**
 * Copies a tree. It yields what the filter says of each entry and is given that back, so the caller may await it.
 * @param {string} from @param {string} to @param {Options} options @returns {Generator<unknown, void, unknown>}
 */
function* copyTree(from, to, options) {
  if (options.filter && !(yield options.filter(from, to))) return;
  const stat = options.dereference ? fs.statSync : fs.lstatSync;
  const [source, target] = [stat(from), stat(to, { throwIfNoEntry: false })];
  /** @param {string} code @param {string} message */
  const refuse = (code, message) => coded(Error, code, `${message}: ${from} -> ${to}`);
  if (target?.ino === source.ino && target.dev === source.dev)
    throw refuse("ERR_FS_CP_EINVAL", "src and dest cannot be the same");
  if (target && !target.isSymbolicLink() && source.isSymbolicLink()) {
    const isSame = fs.existsSync(from) && fs.realpathSync(from) === fs.realpathSync(to);
    if (isSame) throw refuse("ERR_FS_CP_EINVAL", "src and dest cannot be the same");
    // A link replaces only another link, so this fails.
    if (!target.isDirectory()) return fs.symlinkSync(fs.readlinkSync(from), to);
  }
  if (target && source.isDirectory() !== target.isDirectory()) {
    const code = source.isDirectory() ? "ERR_FS_CP_DIR_TO_NON_DIR" : "ERR_FS_CP_NON_DIR_TO_DIR";
    throw refuse(code, "A directory and a file cannot replace each other");
  }
  if (source.isDirectory()) {
    if (!options.recursive) throw refuse("ERR_FS_EISDIR", "Recursive option not enabled, cannot copy a directory");
    if (`${realPlace(to)}/`.startsWith(`${fs.realpathSync(from)}/`))
      throw refuse("ERR_FS_CP_EINVAL", "Cannot copy a directory into itself");
    const names = fs.readdirSync(from);
    fs.mkdirSync(to, { recursive: true });
    for (const name of names) yield* copyTree(path.join(from, name), path.join(to, name), options);
    if (!target) fs.chmodSync(to, source.mode);
    return;
  }
  if (target && options.force === false) {
    if (options.errorOnExist) throw refuse("ERR_FS_CP_EEXIST", "Target already exists");
    return;
  }
  if (!source.isFile() && !source.isSymbolicLink()) throw refuse("ERR_FS_CP_UNKNOWN", "Cannot copy a special file");
  fs.mkdirSync(path.dirname(to), { recursive: true });
  if (target && source.isFile()) fs.accessSync(from, fs.constants.R_OK);
  if (target) fs.unlinkSync(to);
  if (source.isSymbolicLink()) {
    const link = fs.readlinkSync(from);
    return fs.symlinkSync(options.verbatimSymlinks ? link : path.resolve(path.dirname(from), link), to);
  }
  fs.copyFileSync(from, to, options.mode);
  if (options.preserveTimestamps) fs.utimesSync(to, source.atime, source.mtime);
}

/** @param {string | URL} from @param {string | URL} to @param {Options} [options] */
function cpSync(from, to, options = {}) {
  const steps = copyTree(toPath(from), toPath(to), checked(options));
  for (let step = steps.next(); !step.done;) step = steps.next(step.value);
}

/** @param {string | URL} from @param {string | URL} to @param {Options} [options] */
async function copy(from, to, options = {}) {
  const steps = copyTree(toPath(from), toPath(to), checked(options));
  for (let step = steps.next(); !step.done;) step = steps.next(await step.value);
}

module.exports = { copy, cp: require("internal:util").callbackify(copy), cpSync, toPath };
