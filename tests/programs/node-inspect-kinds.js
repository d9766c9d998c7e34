// How `inspect` shows each kind of value, and what each option changes.
const { inspect, format, formatWithOptions } = require("node:util");
const show = (value, options) => console.log(inspect(value, options));
const bare = (value) => Object.setPrototypeOf(value, null);
const stacked = (error, stack = `${error.name}: ${error.message}\n    at a (a.js:1:1)`) => Object.assign(error, { stack });
class List extends Array {}
class Registry extends Map {}
class Failure extends Error {}
class Shape {
  get area() {
    return 1;
  }
  get [Symbol.toStringTag]() {
    return "Tag";
  }
}
const entries = new Map([[1, { a: 2 }], [3, 4]]);
const started = entries.values();
started.next();
const cyclic = { list: [] };
cyclic.list.push(cyclic, cyclic.list);
const accessors = { get a() { return 1; }, set b(_) {}, get c() { return { d: 1 }; }, set c(_) {} };
const revoked = Proxy.revocable({}, {});
revoked.revoke();
const values = [
  entries.entries(), entries.keys(), started, new Set([1]).values(), new Set([1]).entries(), new Map().keys(),
  [1].values(), (function* () {})(), new WeakSet(), new WeakRef(entries), List.of(1, 2), new Registry([[1, 2]]),
  bare([1]), bare(new Map([[1, 2]])), bare(new Set()), bare(new Date(0)), bare(/a/g), bare(function f() {}), bare(new Number(1)),
  bare(new Uint8Array(2)), Object.create(Object.create(null)), Object.create({ a: 1 }), Shape.prototype, new Shape(),
  Object.assign(new Date(0), { a: 1 }), new Date(NaN), Object.assign(/a/, { b: 1 }), Object.assign(() => {}, { c: 1 }),
  async function* g() {}, async () => {}, List, class {}, Object.assign(class A {}, { x: 1 }), Math.max, show.bind(),
  new String("ab"), Object.assign(new Boolean(true), { a: 1 }), Object(1n), Object(Symbol("s")),
  (function () { return arguments; })(1, 2), new ArrayBuffer(2), new DataView(new ArrayBuffer(1)), new SharedArrayBuffer(1),
  new Float32Array([0.5, -0]), new BigInt64Array(1), new Uint8Array(0), Buffer.alloc(0), Buffer.alloc(52), Object.assign(Buffer.from("a"), { b: 1 }),
  [1, , , 2, ,], new Array(200), Object.assign([1], { a: 1, [-1]: 2 }), { "a-b": 1, [Symbol("s")]: 2, ["__proto__"]: 3, 1: 1, $a: 1, é: 1 },
  cyclic, accessors, new Proxy({ a: 1 }, {}), new Proxy([1], {}), revoked.proxy, { a: { b: { c: { d: 1 }, e: [1], f: new Shape(), g: bare({ a: 1 }), h: {}, i: new Map([[1, 1]]) } } },
  stacked(new Failure("m")), stacked(new Error("m"), ""), stacked(new TypeError("m"), "text"), { error: stacked(new Error("m")) },
  stacked(Object.assign(new Error("m"), { name: "Own", code: 1 })), stacked(new Error("m", { cause: stacked(new Error("c")) })),
  stacked(new AggregateError([1], "m")), bare(stacked(new RangeError("m"))), Object.create(Error.prototype), Math, JSON,
  "it's", `"it's"`, "`\"it's\"`", "\ud800\u007f\u001b\0😀", { text: "line one is long enough\n".repeat(5) }, Symbol("a\nb"),
  Array.from({ length: 120 }, (_, index) => index * 7), "abcdefghijklmnopqrstuvwxyz".split(""), ["日本", "a", "b", "c", "d", "e", "f", "😀"],
  new URL("https://a:b@c.d:1/e?f=g#h"), new URLSearchParams("a=1&b=2").keys(), new TextDecoder(), new TextEncoder(),
  { [inspect.custom]: (depth, options) => ({ depth, keys: Object.keys(options).join() }) }, [{ [inspect.custom]: () => "a\nb" }],
];
for (const value of values) show(value);
for (const value of [[1], new Uint8Array(1), new Shape(), function f() {}, new Set([1]), new String("a"), /a/]) show(value, { showHidden: true });
for (const getters of [true, "get", "set"]) show(accessors, { getters });
show({ get a() { throw stacked(new Error("no")); } }, { getters: true });
show([new Proxy({ a: 1 }, { b: 2 }), revoked.proxy], { showProxy: true });
const nested = { a: [1, [2, [3, [4]]]], b: new Map([[{ k: 1 }, new Set(["x".repeat(70)])]]), c: "d" };
for (const compact of [true, false, 1, 5]) show(nested, { compact, depth: null });
show(nested, { breakLength: Infinity, depth: 9 });
show(nested, { depth: -1 });
show([1234567.1234567, 12345n, -1000, 1e21], { numericSeparator: true });
show([{ b: 1, a: 2 }, new Set([2, 1]), Object.assign([2, 1], { z: 1, y: 2 })], { sorted: true });
show({ a: 1, b: 2 }, { sorted: (a, b) => b.localeCompare(a) });
show([new Set([1, 2, 3]), "abcdef", entries.keys()], { maxArrayLength: 2, maxStringLength: 2 });
show(entries.keys(), { maxArrayLength: 1 });
console.log(JSON.stringify(inspect([1, "a", null, undefined, 1n, true, Symbol(), show, new Date(0), { "a-b": [,] }, new Number(1)], { colors: true })));
console.log(format("%s|%s|%s|%s|%s|%s", -0, 1n, null, { a: { b: 1 } }, new Shape(), { toString: () => "own" }));
console.log(format("%s|%s|%s|%s|%s", Symbol("s"), [1, [2]], new Date(0), Buffer.from("a"), new URL("a:b")));
console.log(format("%d|%d|%i|%i|%f|%d", "0x10", {}, "12.5px", 3n, "1.5e3", Symbol()));
console.log(format("%j|%j|%j|%c|%%|%x|%O", cyclic, undefined, { a: 1 }, "css", { a: 1 }, "more", 1));
console.log(format("%o", [function f() {}]), format("%%"), format("%", 1), format("%s %s", 1), format(), format(1, "%s", 2));
console.log(formatWithOptions({ numericSeparator: true }, "%d %s", 12345, 12345n));
console.table([{ a: 1, b: "x" }, { c: [1, 2, 3, 4], a: { p: 1, q: 2, r: 3 } }, 5]);
console.table(entries);
console.table(new Set(["é"]));
console.table({ row: { a: 1, b: 2 } }, ["b"]);
console.group("a");
console.log("b\nc", { d: 1 });
console.groupEnd();
console.count();
console.count();
console.dir(nested, { depth: 0 });
