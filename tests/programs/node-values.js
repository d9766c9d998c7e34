// URLs, query strings, cloning, deep equality, and what `assert` says.
const assert = require("node:assert");
const querystring = require("node:querystring");
const url = require("node:url");
const util = require("node:util");
const show = (...actions) => {
  for (const action of actions) {
    try {
      console.log(action());
    } catch (error) {
      console.log(error.name, error.code, JSON.stringify(error.message));
    }
  }
};
const address = new URL("../b c?x=1&y=é#h", "https://u:p@EXAMPLE.test:443/a/");
const { searchParams } = address;
show(
  () => (searchParams.append("x", "a b&"), address.href), () => ((address.search = "?z=1&b=2&z=3"), [...searchParams]),
  () => (searchParams.sort(), searchParams.set("z", "\ud800"), (address.port = "81"), `${address}`), () => (searchParams.delete("b", "3"), searchParams.size),
  () => (searchParams.delete("b"), searchParams.delete("z"), JSON.stringify(address)), () => new URL("nope"), () => [URL.canParse("a", "b:/"), URL.parse("a")],
  () => [new URLSearchParams({ a: [1, 2] }), new URLSearchParams(new Map([["%", "+"]])).toString(), new URLSearchParams("?a=%zz+%41&&b").getAll("a"), searchParams.get("q")],
  () => new URLSearchParams([["a"]]), () => searchParams.append("a"), () => URLSearchParams.prototype.sort.call({}),
  () => [url.format(new URL("https://a:b@xn--bcher-kva.test/?q#f"), { auth: false, fragment: false, unicode: true }), url.pathToFileURL("/a b/#?%/").href],
  () => url.fileURLToPath("file:///a%20b"), () => url.fileURLToPath("http://a"), () => url.fileURLToPath(1), () => ({ ...url.urlToHttpOptions(address) }),
  () => ["HTTP://u%40@H:80/p q?a=1#h", "//a/b", "mailto:a@b", "/p?q", "http://[::1]:8", "git+ssh://git@host/x.git", "file:///a"].map((text) => Object.values(url.parse(text)).join()),
  () => [url.resolve("/a/b/é", "../c"), url.resolve("a/b", "../../../c"), url.resolve("http://a/b/", "//c"), url.format({ protocol: "http", hostname: "::1", query: { a: [1, 2] } })],
  () => [querystring.parse("a=1&a=2&a=3&b&=c&d=%zz+%C3%A9"), querystring.parse("a:1;b:2", ";", ":", { maxKeys: 1 }), querystring.parse("a=b+c", null, null, { decodeURIComponent: (text) => `<${text}>` })],
  () => [querystring.stringify({ a: [1, NaN], "b c": null, d: 1n, e: [], f: {} }), querystring.escape("é ~"), querystring.unescape("%E9+")], () => querystring.escape("\ud800"),
);

const shared = new Uint8Array([1, 2, 3]);
const original = { holes: Object.assign([1, , 3], { a: 1 }), views: [shared.subarray(1), new DataView(shared.buffer)], get lazy() { return /a/g; } };
Object.assign(original, { self: new Map([[original, new Set([Object(1n)])]]), instance: new (class A { x = 1; })(), [Symbol()]: 1, bytes: Buffer.alloc(1) });
const copy = structuredClone(original);
const error = structuredClone(Object.assign(new RangeError("m", { cause: [1] }), { extra: 1 }));
console.log(copy, copy.views[0].buffer === copy.views[1].buffer, error instanceof RangeError, error.message, error.cause, error.extra);
show(
  () => structuredClone(() => {}), () => structuredClone({ a: Symbol("s") }), () => structuredClone(new WeakMap()), () => structuredClone(address),
  () => [structuredClone(shared, { transfer: [shared.buffer] }), shared.length], () => structuredClone(JSON.parse('{"__proto__":1}')),
);

const { deserialize, serialize } = require("node:v8");
const stored = [-1, 0.5, "é€", -(2n ** 70n), new Map([[/a/gy, new Set([null])]]), Object.assign([, true], { a: new Date(0) }), Buffer.of(1), Int16Array.of(2), Object("s")];
const serialized = serialize([stored, stored]);
console.log(serialized.toString("base64"), deserialize(serialized)[1], deserialize(serialize(copy.self)).size);
show(() => deserialize(serialized.subarray(0, 40)), () => deserialize(Buffer.of(0xff, 15, 0x5e, 3)), () => serialize(() => {}));

const loop = () => ((list) => (list.push(list), list))([]);
const pairs = [
  [1, "1"], [0, -0], [NaN, NaN], [null, undefined], [[1, , 2], [1, undefined, 2]], [[1], { 0: 1, length: 1 }], [Object.create(null), {}], [loop(), loop()],
  [new Date(0), new Date(1)], [/a/g, /a/], [new Error("a"), new Error("b")], [new Error("a", { cause: 1 }), new Error("a")], [Object(1), Object(2)],
  [new Set([1, { a: 1 }]), new Set([{ a: 1 }, "1"])], [new Set([{}, { a: 1 }]), new Set([{}, {}])], [new Map([[{}, 1], [{}, 2]]), new Map([[{}, 2], [{}, 1]])],
  [new Float32Array([0]), new Float32Array([-0])], [Buffer.of(1), Uint8Array.of(1)], [new Int8Array(1), new Uint8Array(1)], [new ArrayBuffer(1), new ArrayBuffer(2)],
  [{ [Symbol.iterator]: 1 }, {}], [{ a: undefined }, { b: undefined }], [Object.assign([], { a: 1 }), []], [new URL("a:b"), new URL("a:c")], [new WeakSet(), new WeakSet()],
  [{ a: [1, 2, 3], b: 1 }, { a: [1, 3] }], [new Map([[1, { a: 1, b: 2 }], [2, 0]]), new Map([[1, { a: 1 }]])], [new Proxy([1], {}), [1]], [Object.freeze([1]), [1]],
];
const holds = (check, pair) => {
  try {
    return (check(...pair), "y");
  } catch {
    return "n";
  }
};
for (const check of [assert.deepEqual, assert.deepStrictEqual, assert.partialDeepStrictEqual]) console.log(pairs.map((pair) => holds(check, pair)).join(""));
const long = [...Array(30).keys()];
const fail = () => {
  throw new TypeError("a");
};
show(
  () => assert.deepStrictEqual({ a: 1, b: [1, 2, 3], c: 3 }, { a: 2, b: [1, 2, 3], c: 4 }), () => assert.deepStrictEqual(long, long.with(20, 0)),
  () => assert.deepStrictEqual([1, 2], [1, 2, 3]), () => assert.strictEqual("hello world abc", "hello world abd"), () => assert.strictEqual({}, {}),
  () => assert.strictEqual({ a: 1 }, { a: 2 }), () => assert.strictEqual(1, 2, "mine"), () => assert.equal(1, 2, "%d of them", 3), () => assert.strictEqual(1),
  () => assert.notStrictEqual(fail, fail), () => assert.notDeepStrictEqual([1], [1]), () => assert.deepEqual([1], [2]), () => assert.notDeepEqual(1, "1"),
  () => assert.ok(long.length === (")").length), () => assert(false), () => assert.ok(), () => assert.fail(), () => assert.ok(0, new RangeError("own")),
  () => assert.throws(fail, { message: "b", name: /Type/ }), () => assert.throws(fail, RangeError), () => assert.throws(fail, /b/), () => assert.throws(fail, () => 1),
  () => assert.throws(() => {}, TypeError, "why"), () => assert.doesNotThrow(fail), () => assert.match("a", /b/), () => assert.match(1, /b/), () => assert.ifError(new Error("e")),
  () => assert.strict.equal(1, "1"), () => util.diff("abc", "axc"),
);

const old = util.deprecate(class Old { x = 1; }, "old", "CODE");
process.removeAllListeners("warning").on("warning", (warning) => warning.code === "CODE" && console.log(warning.name));
const punycode = require("node:punycode");
console.log(punycode.toASCII("é@bücher。test"), punycode.toUnicode("xn--bcher-kva.test"), punycode.ucs2.decode("a😀"));
show(
  () => [new old(), new old().x], () => util.inherits(fail, {}), () => util.promisify(1), () => [util.promisify(setTimeout).name, util.promisify(fail).name, util.callbackify(fail).name],
  () => [util.getSystemErrorName(-2), util.getSystemErrorMessage(-2), util.toUSVString("\ud800"), util.stripVTControlCharacters("\x1b]8;;x\x07a\x1b[38;5;1mb")],
  () => Object.keys(util.types).filter((name) => [async function* () {}, new BigInt64Array(), Object("")].some(util.types[name])).sort(),
  () => String((() => { try { Buffer.alloc("1"); } catch (thrown) { return [thrown, thrown.stack.split("\n")[0]]; } })()),
  () => util.parseArgs({ args: ["-a", "-b"], options: { all: { type: "string", short: "a" } } }), () => util.parseArgs({ options: { a: { type: "number" } } }),
);
