// `node:assert`.
"use strict";
/** @param {any} a @param {any} b @param {boolean} isStrict */
const isDeepEqual = (a, b, isStrict) => require("internal:util/equal").isDeepEqual(a, b, isStrict);
/** @param {any} value */
const show = (value) =>
  require("internal:util/inspect").inspect(value, {
    compact: false,
    depth: 1000,
    sorted: true,
    maxArrayLength: null,
    breakLength: Infinity,
  });

/**
 * The lines of both values, with those between their common start and end marked.
 * @param {any} actual @param {any} expected
 */
function difference(actual, expected) {
  const [ours, theirs] = [show(actual).split("\n"), show(expected).split("\n")];
  const areShort = ours.length + theirs.length === 2 && (ours[0] + theirs[0]).replaceAll("'", "").length <= 12;
  if (areShort) return `\n${ours[0]} !== ${theirs[0]}\n`;
  const lines = ["+ actual - expected", ""];
  const tail = [];
  while (ours.length > 0 && ours.at(-1) === theirs.at(-1)) tail.push(`  ${(theirs.pop(), ours.pop())}`);
  let shared = 0;
  while (shared < ours.length && ours[shared] === theirs[shared]) lines.push(`  ${ours[shared++]}`);
  return [
    ...lines,
    ...ours.slice(shared).map((/** @type {string} */ line) => `+ ${line}`),
    ...theirs.slice(shared).map((/** @type {string} */ line) => `- ${line}`),
    ...tail.reverse(),
    "",
  ].join("\n");
}

/** @param {any} text */
const beside = (text) => (text.includes("\n") || text.length > 5 ? `\n\n${text}` : ` ${text}`);
/** @type {Methods} */
const MESSAGES = {
  strictEqual: (actual, expected) => `Expected values to be strictly equal:\n${difference(actual, expected)}`,
  deepStrictEqual: (actual, expected) => `Expected values to be strictly deep-equal:\n${difference(actual, expected)}`,
  deepEqual: (actual, expected) =>
    `Expected values to be loosely deep-equal:\n\n${show(actual)}\n\nshould loosely deep-equal\n\n${show(expected)}`,
  notStrictEqual: (actual) => `Expected "actual" to be strictly unequal to:${beside(show(actual))}`,
  notDeepStrictEqual: (actual) => `Expected "actual" not to be strictly deep-equal to:${beside(show(actual))}\n`,
  notDeepEqual: (actual) => `Expected "actual" not to be loosely deep-equal to:\n\n${show(actual)}`,
  match: (actual, pattern) => `The input did not match the regular expression ${pattern}. Input:\n\n${show(actual)}\n`,
  doesNotMatch: (actual, pattern) =>
    `The input was expected to not match the regular expression ${pattern}. Input:\n\n${show(actual)}\n`,
};

class AssertionError extends Error {
  /** @param {any} parts */
  constructor({ message, actual, expected, operator, stackStartFn }) {
    super(message ?? MESSAGES[operator]?.(actual, expected) ?? `${show(actual)} ${operator} ${show(expected)}`);
    Object.assign(this, { generatedMessage: message === undefined, code: "ERR_ASSERTION", actual, expected, operator });
    Object.defineProperty(this, "name", {
      value: "AssertionError [ERR_ASSERTION]",
      writable: true,
      configurable: true,
    });
    Error.captureStackTrace(this, stackStartFn ?? new.target);
    // The stack is written at its first read, with the name of that moment.
    void this.stack;
    this.name = "AssertionError";
  }
}

/**
 * @param {any} message
 * @param {any} actual
 * @param {any} expected
 * @param {string} operator
 * @param {any} stackStartFn
 * @param {any} [fallback]
 * @returns {never}
 */
function raise(message, actual, expected, operator, stackStartFn, fallback) {
  if (message instanceof Error) throw message;
  const error = new AssertionError({ message: message ?? fallback, actual, expected, operator, stackStartFn });
  throw Object.assign(error, { generatedMessage: message === undefined });
}

/** @param {string} operator @param {any} holds */
const comparison = (operator, holds) =>
  /** @type {Callback} */ function compare(actual, expected, message) {
    if (!holds(actual, expected)) raise(message, actual, expected, operator, compare);
  };

/** @param {any} value @param {any} message */
function ok(value, message) {
  if (!value) raise(message, value, true, "==", ok, "The expression evaluated to a falsy value");
}

/** @param {any} error @param {any} expected */
function matches(error, expected) {
  if (expected instanceof RegExp) return expected.test(String(error));
  if (typeof expected === "function") {
    if (expected.prototype && error instanceof expected) return true;
    return (
      expected !== Error && !Object.prototype.isPrototypeOf.call(Error, expected) && expected.call({}, error) === true
    );
  }
  /** @param {any} key */
  const fits = (key) =>
    expected[key] instanceof RegExp && typeof error?.[key] === "string"
      ? expected[key].test(error[key])
      : isDeepEqual(error?.[key], expected[key], true);
  return [...Object.keys(expected), ...(expected instanceof Error ? ["name", "message"] : [])].every(fits);
}

/**
 * `thrown` holds the error, or nothing.
 * @param {any[]} thrown @param {string} noun @param {any} caller @param {any} expected @param {any} message
 */
function expectError(thrown, noun, caller, expected, message) {
  if (typeof expected === "string") [expected, message] = [undefined, expected];
  const detail = `${expected?.name ? ` (${expected.name})` : ""}${message ? `: ${message}` : "."}`;
  if (thrown.length === 0) raise(`Missing expected ${noun}${detail}`, undefined, expected, caller.name, caller);
  if (expected !== undefined && !matches(thrown[0], expected)) {
    raise(
      message,
      thrown[0],
      expected,
      caller.name,
      caller,
      `The error does not match ${show(expected)}. Received:\n\n${String(thrown[0])}\n`,
    );
  }
}

/** @param {any[]} thrown @param {string} noun @param {any} caller @param {any} expected @param {any} message */
function expectNoError(thrown, noun, caller, expected, message) {
  if (thrown.length === 0) return;
  if (typeof expected === "string") [expected, message] = [undefined, expected];
  if (expected && !matches(thrown[0], expected)) throw thrown[0];
  raise(
    `Got unwanted ${noun}${message ? `: ${message}` : "."}\nActual message: "${thrown[0]?.message}"`,
    thrown[0],
    expected,
    caller.name,
    caller,
  );
}

/** @param {Callback} action */
function attempt(action) {
  require("internal:errors").checkType(action, "function", "fn");
  try {
    action();
    return [];
  } catch (error) {
    return [error];
  }
}

/** @param {Callback} action */
const attemptAsync = (action) =>
  Promise.resolve(typeof action === "function" ? action() : action).then(
    () => [],
    (error) => [error],
  );
/** @param {any} a @param {any} b */
const isLooselyEqual = (a, b) => a == b || Object.is(a, b);

/** @type {Methods} */
const methods = {
  ok,
  fail: (message) => raise(message, undefined, undefined, "fail", methods.fail, "Failed"),
  equal: comparison("==", isLooselyEqual),
  notEqual: comparison("!=", /** @type {Callback} */ (a, b) => !isLooselyEqual(a, b)),
  strictEqual: comparison("strictEqual", Object.is),
  notStrictEqual: comparison("notStrictEqual", /** @type {Callback} */ (a, b) => !Object.is(a, b)),
  deepEqual: comparison("deepEqual", /** @type {Callback} */ (a, b) => isDeepEqual(a, b, false)),
  notDeepEqual: comparison("notDeepEqual", /** @type {Callback} */ (a, b) => !isDeepEqual(a, b, false)),
  deepStrictEqual: comparison("deepStrictEqual", /** @type {Callback} */ (a, b) => isDeepEqual(a, b, true)),
  notDeepStrictEqual: comparison("notDeepStrictEqual", /** @type {Callback} */ (a, b) => !isDeepEqual(a, b, true)),
  match: comparison("match", /** @type {Callback} */ (text, pattern) => typeof text === "string" && pattern.test(text)),
  doesNotMatch: comparison(
    "doesNotMatch",
    /** @type {Callback} */ (text, pattern) => typeof text === "string" && !pattern.test(text),
  ),
  throws: (action, expected, message) => expectError(attempt(action), "exception", methods.throws, expected, message),
  doesNotThrow: (action, expected, message) =>
    expectNoError(attempt(action), "exception", methods.doesNotThrow, expected, message),
  rejects: async (action, expected, message) =>
    expectError(await attemptAsync(action), "rejection", methods.rejects, expected, message),
  doesNotReject: async (action, expected, message) =>
    expectNoError(await attemptAsync(action), "rejection", methods.doesNotReject, expected, message),
  ifError(value) {
    if (value !== null && value !== undefined)
      raise(`ifError got unwanted exception: ${value.message ?? show(value)}`, value, null, "ifError", methods.ifError);
  },
};

/** @param {any} value @param {any} message */
const strict = (value, message) => ok(value, message);
const { strictEqual, notStrictEqual, deepStrictEqual, notDeepStrictEqual } = methods;
module.exports = Object.assign(ok, methods, { AssertionError, strict });
Object.assign(strict, ok, {
  equal: strictEqual,
  notEqual: notStrictEqual,
  deepEqual: deepStrictEqual,
  notDeepEqual: notDeepStrictEqual,
});
