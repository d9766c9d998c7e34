// `node:util/types`.
"use strict";
const { kindOf } = require("internal:native/engine");

const typedName = /** @type {Callback} */ (
  Object.getOwnPropertyDescriptor(Object.getPrototypeOf(Uint8Array.prototype), Symbol.toStringTag)?.get
);
/** @param {string[]} kinds */
const ofKinds = (kinds) => (/** @type {any} */ value) => kinds.includes(kindOf(value));
/** @param {any} pattern */
const ofTag = (pattern) => (/** @type {any} */ value) =>
  typeof value === "function" && pattern.test(value[Symbol.toStringTag]);
const BOXES = ["BigIntObject", "BooleanObject", "NumberObject", "StringObject", "SymbolObject"];

/** @type {Methods} */
const tests = {};
const PLAIN =
  "ArrayBuffer DataView Date Map MapIterator Promise RegExp Set SetIterator SharedArrayBuffer TypedArray WeakMap WeakSet";
for (const kind of [...PLAIN.split(" "), ...BOXES]) tests[`is${kind}`] = ofKinds([kind]);
for (const type of "Int8 Uint8 Uint8Clamped Int16 Uint16 Int32 Uint32 Float16 Float32 Float64 BigInt64 BigUint64".split(
  " ",
)) {
  tests[`is${type}Array`] = (value) => typedName.call(value) === `${type}Array`;
}
module.exports = Object.assign(tests, {
  isAnyArrayBuffer: ofKinds(["ArrayBuffer", "SharedArrayBuffer"]),
  isArgumentsObject: ofKinds(["Arguments", "MappedArguments"]),
  isArrayBufferView: ArrayBuffer.isView,
  isAsyncFunction: ofTag(/^Async/),
  isBoxedPrimitive: ofKinds(BOXES),
  isExternal: ofKinds([]),
  isGeneratorFunction: ofTag(/GeneratorFunction$/),
  isGeneratorObject: ofKinds(["Generator", "AsyncGenerator"]),
  isModuleNamespaceObject: ofKinds(["ModuleNamespace"]),
  isNativeError: ofKinds(["Error"]),
  isProxy: ofKinds(["Proxy", "CallableProxy"]),
});
