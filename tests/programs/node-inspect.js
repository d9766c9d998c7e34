// `util.inspect`, `util.format`, the console, and the rest of `util`.
const util = require("util");
class Point { x = 1; y = [2]; }
const cycle = { name: "a" };
cycle.self = [cycle];
const holes = new Array(5);
holes[2] = 1;
const error = Object.assign(new RangeError("bad", { cause: 1 }), { code: "E" });
error.stack = "RangeError: bad";
for (const value of [
  -0, 1n, Symbol("s"), null, [], {}, [1, "it's", 'a"\'b\n'], { a: { b: { c: { d: 1 } } } }, new Point(), Point, class extends Point {},
  async function f() {}, Object.assign(() => {}, { a: 1 }), Object.create(null), cycle, holes, new Map([[{ a: 1 }, new Set([1])]]), new Map(),
  new Date(0), /a/g, Object(1), Object("ab"), Promise.resolve(4), new WeakMap(), new Uint8Array(3), Buffer.from("hi"), new ArrayBuffer(2),
  { get a() { return 1; }, [Symbol("k")]: 1, "a-b": 2 }, Array.from({ length: 120 }, (_, index) => index * 3),
  "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu".split(" "), { text: "a line\n".repeat(14) }, error, { error },
  Array.from({ length: 8 }, (_, id) => ({ id })), new Proxy({ a: 1 }, {}), Math, { [util.inspect.custom]: (depth) => `custom ${depth}` },
  (function () { return arguments; })(1), new URL("https://a.test/b?c=d#e"), { a: "x".repeat(30), b: "y".repeat(30), c: [[[[1]]]] },
]) console.log(value);
console.log(util.inspect({ b: [1, "s"], a: null }, { colors: true, sorted: true }), util.inspect({ a: [1] }, { compact: false }));
console.log("%s %d %i %f %j %O %% %s", { a: { b: {} } }, "4.5", 4.5, "1e3", { a: 1 }, [1], 5n, "extra", 1);
console.group("group");
console.log("a\nb");
console.groupEnd();
console.table([{ a: 1, b: "x" }, { a: 22 }]);
console.count();
const options = { v: { type: "boolean", short: "v" }, out: { type: "string", short: "o" }, n: { type: "string", default: "1" } };
console.log(util.parseArgs({ args: ["-vofile", "a", "--", "-b"], options, allowPositionals: true }));
console.log(JSON.stringify(util.styleText(["red", "bold"], "x", { validateStream: false })), util.stripVTControlCharacters("\x1b[1ma\x1b[0m"));
console.log(util.isDeepStrictEqual(new Set([{}, 1]), new Set([1, {}])), util.isDeepStrictEqual([0], [-0]), util.types.isPromise(cycle));
const assert = require("assert");
for (const check of [() => assert.strictEqual(1, 2), () => assert.deepStrictEqual({ a: 1, b: 2 }, { a: 1, b: 3 }), () => assert.equal(1, 2), () => assert.throws(() => {})]) {
  assert.throws(check, (failure) => (console.log(failure.name, failure.code, failure.message), true));
}
console.log(structuredClone({ cycle, map: new Map([[1, new Date(0)]]) }));
