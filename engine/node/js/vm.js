// `node:vm`. A context is a realm whose global object forwards to the sandbox.
"use strict";
const { missing, wrongType } = require("internal:errors");
const engine = require("internal:native/engine");

/** @type {WeakMap<object, { realm: number, global: any, builtIn: Set<string | symbol>, forwarded: Set<string | symbol> }>} */
const contexts = new WeakMap();
const DONT_CONTEXTIFY = Symbol("vm_context_no_contextify");

function createContext(sandbox = {}) {
  if (contexts.has(sandbox)) return sandbox;
  const [realm, global] = engine.newRealm();
  if (sandbox === DONT_CONTEXTIFY) sandbox = global;
  contexts.set(sandbox, { realm, global, builtIn: new Set(Reflect.ownKeys(global)), forwarded: new Set() });
  return sandbox;
}

/**
 * Makes each property of the sandbox a global variable. A `var` cannot become an accessor, so its value is copied.
 * @param {any} sandbox @param {any} parts
 */
function copyIn(sandbox, { global, forwarded }) {
  for (const key of new Set([...Reflect.ownKeys(sandbox), ...Object.keys(Object.getPrototypeOf(sandbox) ?? {})])) {
    const get = () => (sandbox[key] === sandbox ? global : sandbox[key]);
    /** @param {any} value */
    const set = (value) => Reflect.set(sandbox, key, value);
    if (Reflect.defineProperty(global, key, { get, set, enumerable: true, configurable: true })) forwarded.add(key);
    else Reflect.set(global, key, get());
  }
  for (const key of forwarded) if (!(key in sandbox) && forwarded.delete(key)) delete global[key];
}

/** @param {any} sandbox @param {any} parts */
function copyOut(sandbox, { global, builtIn, forwarded }) {
  for (const key of Reflect.ownKeys(global).filter((key) => !builtIn.has(key))) {
    const descriptor = /** @type {PropertyDescriptor} */ (Object.getOwnPropertyDescriptor(global, key));
    if ("value" in descriptor) Reflect.set(sandbox, key, descriptor.value);
    else if (!forwarded.has(key)) Reflect.defineProperty(sandbox, key, descriptor);
  }
}

/** @param {any} [options] */
const nameIn = (options) => (typeof options === "string" ? options : (options?.filename ?? "evalmachine.<anonymous>"));

/** @param {any} code @param {any} options @param {number} realm */
function compile(code, options, realm) {
  if (options?.timeout !== undefined) throw missing("the option timeout of vm");
  return engine.compile(code, nameIn(options), realm);
}

/** @param {any} code @param {any} sandbox @param {any} [options] */
function runInContext(code, sandbox, options) {
  const context = contexts.get(sandbox);
  if (!context) throw wrongType("contextifiedObject", "an vm.Context", sandbox);
  const run = compile(code, options, context.realm);
  if (sandbox === context.global) return run();
  copyIn(sandbox, context);
  try {
    return run();
  } finally {
    copyOut(sandbox, context);
  }
}

class Script {
  #code = "";
  #name = "";
  /** @param {any} code @param {any} [options] */
  constructor(code, options) {
    [this.#code, this.#name] = [`${code}`, nameIn(options)];
    // A syntax error is thrown here.
    compile(this.#code, this.#name, 0);
  }
  /** @param {any} [options] */
  runInThisContext(options) {
    return compile(this.#code, { ...options, filename: this.#name }, 0)();
  }
  /** @param {any} sandbox @param {any} [options] */
  runInContext(sandbox, options) {
    return runInContext(this.#code, sandbox, { ...options, filename: this.#name });
  }
  /** @param {any} sandbox @param {any} [options] */
  runInNewContext(sandbox, options) {
    return this.runInContext(createContext(sandbox), options);
  }
  createCachedData() {
    throw missing("V8's cached data");
  }
}

/** @param {string} body @param {any} [parameters] @param {any} [options] */
function compileFunction(body, parameters = /** @type {string[]} */ ([]), options) {
  // The constructor refuses a body that would close the function early.
  Function(...parameters, body);
  const code = `(function (${parameters.join(", ")}) {${body}\n})`;
  return options?.parsingContext ? runInContext(code, options.parsingContext, options) : compile(code, options, 0)();
}

module.exports = {
  Script,
  compileFunction,
  constants: { DONT_CONTEXTIFY, USE_MAIN_CONTEXT_DEFAULT_LOADER: Symbol("vm_dynamic_import_main_context_default") },
  createContext,
  /** @param {any} code @param {any} [options] */
  createScript: (code, options) => new Script(code, options),
  /** @param {any} value */
  isContext: (value) => contexts.has(value),
  runInContext,
  /** @param {any} code @param {any} sandbox @param {any} [options] */
  runInNewContext: (code, sandbox, options) => runInContext(code, createContext(sandbox), options),
  /** @param {any} code @param {any} [options] */
  runInThisContext: (code, options) => compile(code, options, 0)(),
};
