// `node:vm`. A context is a realm whose global object forwards to the sandbox.
"use strict";
const { checkType, missing, wrongType } = require("internal:errors");
const engine = require("internal:native/engine");

/**
 * @typedef {Record<PropertyKey, unknown>} Sandbox
 * @typedef {{ realm: number, global: Sandbox, builtIn: Set<PropertyKey>, forwarded: Set<PropertyKey> }} Context
 * @typedef {string | import("node:vm").RunningScriptOptions} Options
 */

/** @type {WeakMap<object, Context>} */
const contexts = new WeakMap();
const DONT_CONTEXTIFY = Symbol("vm_context_no_contextify");

/** @param {Sandbox | typeof DONT_CONTEXTIFY} [given] */
function createContext(given = {}) {
  if (given !== DONT_CONTEXTIFY && isContext(given)) return given;
  const [realm, global] = engine.newRealm();
  const sandbox = given === DONT_CONTEXTIFY ? global : given;
  // As in V8, a context has a console that prints nowhere.
  const silent = Object.fromEntries(Object.keys(console).map((name) => [name, () => {}]));
  Object.defineProperty(global, "console", { value: silent, writable: true, configurable: true });
  contexts.set(sandbox, { realm, global, builtIn: new Set(Reflect.ownKeys(global)), forwarded: new Set() });
  return sandbox;
}

/** @param {object} value */
function isContext(value) {
  if (Object(value) !== value) throw wrongType("object", "of type object", value);
  return contexts.has(value);
}

/**
 * Makes each property of the sandbox a global variable. A `var` cannot become an accessor, so its value is copied.
 * @param {Sandbox} sandbox @param {Context} context
 */
function copyIn(sandbox, { global, forwarded }) {
  for (const key of new Set([...Reflect.ownKeys(sandbox), ...Object.keys(Object.getPrototypeOf(sandbox) ?? {})])) {
    const get = () => (sandbox[key] === sandbox ? global : sandbox[key]);
    /** @param {unknown} value */
    const set = (value) => Reflect.set(sandbox, key, value);
    const enumerable = Object.getOwnPropertyDescriptor(sandbox, key)?.enumerable ?? true;
    if (Reflect.defineProperty(global, key, { get, set, enumerable, configurable: true })) forwarded.add(key);
    else Reflect.set(global, key, get());
  }
  for (const key of forwarded) if (!(key in sandbox) && forwarded.delete(key)) delete global[key];
}

/** @param {Sandbox} sandbox @param {Context} context */
function copyOut(sandbox, { global, builtIn, forwarded }) {
  for (const key of forwarded)
    if (!Object.hasOwn(global, key) && forwarded.delete(key)) Reflect.deleteProperty(sandbox, key);
  for (const key of Reflect.ownKeys(global).filter((key) => !builtIn.has(key))) {
    const descriptor = Object.getOwnPropertyDescriptor(global, key) ?? {};
    if ("value" in descriptor) Reflect.set(sandbox, key, descriptor.value);
    else if (!forwarded.has(key)) Reflect.defineProperty(sandbox, key, descriptor);
  }
}

/** @param {Options} [options] */
const settingsOf = (options) => (typeof options === "string" ? { filename: options } : (options ?? {}));

/** @param {string} code @param {Options | undefined} options @param {number} realm */
function compile(code, options, realm) {
  const { filename = "evalmachine.<anonymous>", lineOffset = 0, columnOffset = 0, timeout } = settingsOf(options);
  if (timeout !== undefined) throw missing("the option timeout of vm");
  const margin = "\n".repeat(Math.max(lineOffset, 0)) + " ".repeat(Math.max(columnOffset, 0));
  return engine.compile(margin && !code.startsWith("#!") ? margin + code : code, filename, realm);
}

/** @param {string} code @param {Sandbox} sandbox @param {Options} [options] */
function runInContext(code, sandbox, options) {
  checkType(sandbox, "object", "object");
  const context = contexts.get(sandbox);
  if (!context) throw wrongType("contextifiedObject", "an vm.Context", sandbox);
  const run = compile(`${code}`, options, context.realm);
  if (sandbox === context.global) return run();
  copyIn(sandbox, context);
  try {
    return run();
  } finally {
    copyOut(sandbox, context);
  }
}

class Script {
  #code;
  #settings;
  #runHere;
  /** @param {string} code @param {Options & { cachedData?: unknown }} [options] */
  constructor(code, options) {
    this.#code = `${code}`;
    this.#settings = { ...settingsOf(options), timeout: undefined };
    this.#runHere = compile(this.#code, this.#settings, 0);
    // V8's cached data means nothing here.
    if (options?.cachedData) this.cachedDataRejected = true;
    this.sourceMapURL = /\/\/# sourceMappingURL=(\S+)\s*$/.exec(
      this.#code.slice(this.#code.trimEnd().lastIndexOf("\n") + 1),
    )?.[1];
  }
  /** @param {Options} [options] */
  runInThisContext(options) {
    if (settingsOf(options).timeout !== undefined) throw missing("the option timeout of vm");
    return this.#runHere();
  }
  /** @param {Sandbox} sandbox @param {Options} [options] */
  runInContext(sandbox, options) {
    return runInContext(this.#code, sandbox, { ...this.#settings, timeout: settingsOf(options).timeout });
  }
  /** @param {Sandbox} [sandbox] @param {Options} [options] */
  runInNewContext(sandbox, options) {
    return this.runInContext(createContext(sandbox), options);
  }
  createCachedData() {
    throw missing("V8's cached data");
  }
}

/** @param {string} body @param {string[]} [parameters] @param {import("node:vm").CompileFunctionOptions} [options] */
function compileFunction(body, parameters = [], options = {}) {
  checkType(body, "string", "code");
  body = body.replace(/^#!/, "//");
  // The constructor refuses a body that would close the function early.
  Function(...parameters, body);
  const { parsingContext, contextExtensions = [] } = options;
  const scopes = contextExtensions.map((_, index) => `with (this[${index}]) `).join("");
  const [code, settings] = [
    `(function () { ${scopes}return function (${parameters.join(", ")}) {${body}\n}})`,
    { filename: "", ...options },
  ];
  const outer = parsingContext ? runInContext(code, Object(parsingContext), settings) : compile(code, settings, 0)();
  return /** @type {Function} */ (outer).call(contextExtensions);
}

module.exports = {
  Script,
  compileFunction,
  constants: { DONT_CONTEXTIFY, USE_MAIN_CONTEXT_DEFAULT_LOADER: Symbol("vm_dynamic_import_main_context_default") },
  createContext,
  /** @param {ConstructorParameters<typeof Script>} values */
  createScript: (...values) => new Script(...values),
  isContext,
  /** @returns {never} */
  measureMemory() {
    throw missing("vm.measureMemory");
  },
  runInContext,
  /** @param {string} code @param {Sandbox} [sandbox] @param {Options} [options] */
  runInNewContext: (code, sandbox, options) => runInContext(code, createContext(sandbox), options),
  /** @param {string} code @param {Options} [options] */
  runInThisContext: (code, options) => compile(`${code}`, options, 0)(),
};
