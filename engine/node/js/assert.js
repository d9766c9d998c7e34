// `node:assert`. Libraries load it for checks that pass, so whatever explains a failure is loaded only then.
"use strict";
const { areLooselyEqual, callText } = require("internal:native/engine");
const { coded, wrongType, wrongValue } = require("internal:native/errors");
const util = require("internal:util");

/**
 * @typedef {RegExp | Function | Error | Record<string, unknown>} Expected
 * @typedef {{ actual?: unknown, expected?: unknown, operator: string, stackStartFn: Function }} Parts
 */

const failures = () => require("internal:assert/error");

/**
 * `given` is what the caller said: an error to throw, a function that gives the message, or a format and its values.
 * @param {unknown[]} given @param {Parts} parts @param {string} [fallback] @returns {never}
 */
function raise([message, ...values], parts, fallback) {
  if (message instanceof Error || util.types.isNativeError(message)) throw message;
  if (typeof message === "function") message = message(parts.actual, parts.expected);
  else if (typeof message === "string" && values.length > 0) message = util.format(message, ...values);
  const error = new (failures().AssertionError)({ ...parts, message: message ?? fallback });
  throw Object.assign(error, { generatedMessage: message === undefined || message === null });
}

/** @param {Function} caller @param {unknown[]} values */
function failFalsy(caller, [actual, ...message]) {
  const source = message[0] === undefined ? callText(caller) : undefined;
  const fallback = source ? `The expression evaluated to a falsy value:\n\n  ${source}\n` : undefined;
  raise(message, { actual, expected: true, operator: "==", stackStartFn: caller }, fallback);
}

/** Each of `assert` and `assert.strict` is one of these. */
const makeOk = () =>
  /** @param {unknown[]} values */
  function ok(...values) {
    if (values.length === 0)
      raise([], { expected: true, operator: "==", stackStartFn: ok }, "No value argument passed to `assert.ok()`");
    if (!values[0]) failFalsy(ok, values);
  };

/** @param {string} operator @param {(actual: unknown, expected: unknown) => boolean} holds @param {boolean} [wanted] */
const comparison = (operator, holds, wanted = true) =>
  /** @param {unknown[]} values */
  function compare(...values) {
    if (values.length < 2)
      throw coded(TypeError, "ERR_MISSING_ARGS", 'The "actual" and "expected" arguments must be specified');
    const [actual, expected] = values;
    if (holds(actual, expected) !== wanted)
      raise(values.slice(2), { actual, expected, operator, stackStartFn: compare });
  };

/** @param {string} operator @param {boolean} wanted */
const matcher = (operator, wanted) =>
  /** @param {unknown} actual @param {unknown} expected @param {unknown[]} message */
  function match(actual, expected, ...message) {
    if (!util.types.isRegExp(expected)) throw wrongType("regexp", "an instance of RegExp", expected);
    if (typeof actual === "string" && expected.test(actual) === wanted) return;
    const problem =
      typeof actual === "string"
        ? mismatch(wanted ? "did not match" : "was expected to not match", expected, actual)
        : `The "string" argument must be of type string. Received type ${typeof actual} (${util.inspect(actual)})`;
    raise(message, { actual, expected, operator, stackStartFn: match }, problem);
  };

/** @param {string} verb @param {RegExp} pattern @param {string} text */
const mismatch = (verb, pattern, text) =>
  `The input ${verb} the regular expression ${pattern}. Input:\n\n${util.inspect(text)}\n`;

class Comparison {}

/** @param {unknown} error @param {Record<string, unknown>} expected */
function compareMembers(error, expected) {
  if (typeof error !== "object" || !error) return failures().difference(error, expected, "deepStrictEqual");
  const keys = [...Object.keys(expected), ...(expected instanceof Error ? ["name", "message"] : [])];
  if (keys.length === 0) throw wrongValue("error", "may not be an empty object", expected);
  const actual = /** @type {Record<string, unknown>} */ (error);
  /** @param {string} key */
  const fitsPattern = (key) =>
    typeof actual[key] === "string" && util.types.isRegExp(expected[key]) && expected[key].test(actual[key]);
  if (keys.every((key) => fitsPattern(key) || (key in actual && util.isDeepStrictEqual(actual[key], expected[key]))))
    return undefined;
  const [ours, theirs] = [actual, expected].map((source) => {
    const members = keys.filter((key) => key in source).map((key) => [key, (fitsPattern(key) ? actual : source)[key]]);
    return Object.assign(new Comparison(), Object.fromEntries(members));
  });
  return failures().difference(ours, theirs, "deepStrictEqual");
}

/** Says how an error is not the expected one, if it is not. @param {unknown} error @param {Expected} expected */
function objection(error, expected) {
  if (util.types.isRegExp(expected))
    return expected.test(String(error)) ? undefined : mismatch("did not match", expected, String(error));
  if (typeof expected !== "function") return compareMembers(error, /** @type {Record<string, unknown>} */ (expected));
  if (expected.prototype !== undefined && error instanceof expected) return undefined;
  if (expected === Error || Object.prototype.isPrototypeOf.call(Error, expected)) {
    const start = `The error is expected to be an instance of "${expected.name}". Received`;
    if (!(error instanceof Error)) return `${start} "${util.inspect(error, { depth: -1 })}"`;
    return `${start} "${error.constructor?.name ?? error.name}"${error.message ? `\n\nError message:\n\n${error.message}` : ""}`;
  }
  const verdict = expected.call({}, error);
  if (verdict === true) return undefined;
  const [name, caught] = [
    expected.name ? `"${expected.name}" ` : "",
    error instanceof Error ? `\n\nCaught error:\n\n${error}` : "",
  ];
  return `The ${name}validation function is expected to return "true". Received ${util.inspect(verdict)}${caught}`;
}

/** `thrown` holds the error, or nothing. @param {unknown[]} thrown @param {Function} caller @param {Expected | string} [expected] @param {unknown} [message] @returns {void} */
function expectError(thrown, caller, expected, message) {
  if (typeof expected === "string") return expectError(thrown, caller, undefined, expected);
  if (expected !== undefined && expected !== null && Object(expected) !== expected)
    throw wrongType("error", "of type function or an instance of Error, RegExp, or Object", expected);
  const parts = { actual: thrown[0], expected, operator: caller.name, stackStartFn: caller };
  if (thrown.length === 0) {
    const detail = `${expected && "name" in expected && expected.name ? ` (${expected.name})` : ""}${message ? `: ${message}` : "."}`;
    raise([`Missing expected ${caller === methods.rejects ? "rejection" : "exception"}${detail}`], parts);
  }
  const problem = expected && objection(thrown[0], expected);
  if (problem) raise([message], parts, problem);
}

/** @param {unknown[]} thrown @param {Function} caller @param {Expected | string} [expected] @param {unknown} [message] @returns {void} */
function expectNoError(thrown, caller, expected, message) {
  if (thrown.length === 0) return;
  if (typeof expected === "string") return expectNoError(thrown, caller, undefined, expected);
  if (expected && objection(thrown[0], expected)) throw thrown[0];
  const start = `Got unwanted ${caller === methods.doesNotReject ? "rejection" : "exception"}${message ? `: ${message}` : "."}`;
  raise([`${start}\nActual message: "${Object(thrown[0]).message}"`], {
    actual: thrown[0],
    expected,
    operator: caller.name,
    stackStartFn: caller,
  });
}

/** @param {Function} action */
function attempt(action) {
  if (typeof action !== "function") throw wrongType("fn", "of type function", action);
  try {
    action();
    return [];
  } catch (error) {
    return [error];
  }
}

/** @param {Function | Promise<unknown>} action @returns {Promise<unknown[]>} */
function attemptAsync(action) {
  const promise = typeof action === "function" ? action() : action;
  if (typeof promise?.then === "function")
    return Promise.resolve(promise).then(
      () => [],
      (error) => [error],
    );
  if (promise === action) throw wrongType("promiseFn", "of type function or an instance of Promise", action);
  const message = `Expected instance of Promise to be returned from the "promiseFn" function but got ${util.inspect(promise)}.`;
  throw coded(TypeError, "ERR_INVALID_RETURN_VALUE", message);
}

/** @param {unknown} a @param {unknown} b */
const isLooselyEqual = (a, b) => a == b || Object.is(a, b);

/** @typedef {[expected?: Expected | string, message?: unknown]} Rest */
const methods = {
  /** @param {unknown[]} message @returns {never} */
  fail: (...message) => raise(message, { operator: "fail", stackStartFn: methods.fail }, "Failed"),
  equal: comparison("==", isLooselyEqual),
  notEqual: comparison("!=", isLooselyEqual, false),
  deepEqual: comparison("deepEqual", areLooselyEqual),
  notDeepEqual: comparison("notDeepEqual", areLooselyEqual, false),
  deepStrictEqual: comparison("deepStrictEqual", util.isDeepStrictEqual),
  notDeepStrictEqual: comparison("notDeepStrictEqual", util.isDeepStrictEqual, false),
  strictEqual: comparison("strictEqual", Object.is),
  notStrictEqual: comparison("notStrictEqual", Object.is, false),
  partialDeepStrictEqual: comparison("partialDeepStrictEqual", Reflect.get(util, "isPartialDeepStrictEqual")),
  match: matcher("match", true),
  doesNotMatch: matcher("doesNotMatch", false),
  /** @param {Function} action @param {Rest} rest @returns {void} */
  throws: (action, ...rest) => expectError(attempt(action), methods.throws, ...rest),
  /** @param {Function} action @param {Rest} rest @returns {void} */
  doesNotThrow: (action, ...rest) => expectNoError(attempt(action), methods.doesNotThrow, ...rest),
  /** @param {Function | Promise<unknown>} action @param {Rest} rest @returns {Promise<void>} */
  rejects: async (action, ...rest) => expectError(await attemptAsync(action), methods.rejects, ...rest),
  /** @param {Function | Promise<unknown>} action @param {Rest} rest @returns {Promise<void>} */
  doesNotReject: async (action, ...rest) => expectNoError(await attemptAsync(action), methods.doesNotReject, ...rest),
  /** @param {unknown} actual @returns {void} */
  ifError(actual) {
    if (actual === null || actual === undefined) return;
    const { message, constructor } = Object(actual);
    const shown =
      typeof actual === "object" && typeof message === "string" ? message || constructor.name : util.inspect(actual);
    raise([`ifError got unwanted exception: ${shown}`], {
      actual,
      expected: null,
      operator: "ifError",
      stackStartFn: methods.ifError,
    });
  },
};

const [ok, strict] = [makeOk(), makeOk()];
const {
  strictEqual: equal,
  notStrictEqual: notEqual,
  deepStrictEqual: deepEqual,
  notDeepStrictEqual: notDeepEqual,
} = methods;
module.exports = Object.assign(ok, methods, { ok, strict });
Object.assign(strict, ok, { equal, notEqual, deepEqual, notDeepEqual });
for (const each of [ok, strict]) {
  /** @param {unknown} value */
  const set = (value) => Object.defineProperty(each, "AssertionError", { value, writable: true });
  Object.defineProperty(each, "AssertionError", {
    get: () => failures().AssertionError,
    set,
    enumerable: true,
    configurable: true,
  });
}
