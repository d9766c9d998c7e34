// The edges of the standard library's fast paths.

const show = (label, value) =>
  console.log(label, JSON.stringify(value, (_, part) => (typeof part === "bigint" ? `${part}n` : part)));
const digest = (values) => [...values.join()].reduce((hash, c) => (hash * 31 + c.charCodeAt(0)) | 0, 0);
const attempt = (action) => {
  try { return action(); } catch (error) { return error.name; }
};

const table = { [Symbol("s")]: 1 };
for (let i = 0; i < 40; i++) table[`k${i}`] = i;
Object.defineProperty(table, "k3", { enumerable: false });
const seen = [];
for (const key in table) {
  seen.push(key);
  if (key === "k1") { delete table.k2; delete table.k4; table.k4 = 0; table.late = 0; }
}
show("for-in over a table", [seen.join(), Object.keys(table).join()]);
const shaped = { a: 1, b: 2, c: 3 };
Object.keys(shaped).reverse();
for (const key in shaped) { show("for-in over a shape", key); delete shaped.b; }

const record = (n) => ({ a: n, b: n, c: n, d: n, e: n, f: n });
show("spread", [1, 2, 3].map((n) => {
  const source = record(n);
  if (n === 3) source[0] = "element";
  const { b, ...rest } = source;
  return [{ ...source }, { ...source, a: b + 1, g: 0 }, { f: 0, ...source }, rest];
}));
show("spread of hidden and frozen", [1, 2].map((n) => [
  { ...Object.defineProperty(record(n), "c", { enumerable: false }) },
  Object.isFrozen({ ...Object.freeze(record(n)) }),
]));

const set = new Set([1, 2, 3, 4]);
set.delete(2);
show("set to array", [[0, ...set, 5], Array.from(set), [...new Set()]]);
const visited = [];
for (const n of set) {
  visited.push(n);
  if (n === 1) { set.clear(); for (let i = 10; i < 20; i++) set.add(i); set.delete(11); }
}
set[Symbol.iterator] = function* () { yield "own"; };
show("set that changes", [visited, [...set], Array.from(set)]);

const frozen = Object.freeze([1, -0, NaN, "ab", 2n, undefined, 1]);
show("frozen", [1, 0, NaN, "a".concat("b"), 2n, undefined, 7].map((sought) =>
  [frozen.indexOf(sought), frozen.indexOf(sought, 2), frozen.lastIndexOf(sought), frozen.includes(sought), frozen.includes(sought, 9)]));
show("getter", Object.defineProperty([1, 2, 3], 1, { get: () => 9 }).map((n, _, all) => [n, all.indexOf(9)]));

const printable = Array.from({ length: 95 }, (_, i) => String.fromCharCode(32 + i));
show("collation", printable.toSorted((a, b) => a.localeCompare(b)).join(""));
const pieces = ["", "a", "A", "b", "B", "é", "ß", "s", "-", "1", "\0", "\t", "l", "·"];
const words = pieces.flatMap((a) => pieces.map((b) => a + b));
show("collation of pairs", digest(words.flatMap((a) => words.map((b) => a.localeCompare(b)))));

const latin1 = String.fromCharCode(...Array(256).keys());
show("encode", [encodeURI, encodeURIComponent].map((encode) => digest([encode(latin1), encode(`${latin1}€😀`), encode("")])));
show("copies", digest(Array.from({ length: 70 }, (_, n) => JSON.stringify([latin1.slice(40, 40 + n), "€", "z".repeat(n)]))));
show("search", ["", "a", "ab", "bc", "abcabd", "abcabdx", "€"].map((needle) => [0, 1, 6].map((at) => "abcabd".indexOf(needle, at))));
show("characters", ["aé€".split(""), "abc".split("", 2), "".split(""), [..."aé"]]);

const bigs = [0n, 1n, 62n, 63n, 127n, 2n ** 63n, 2n ** 64n - 1n, 2n ** 64n].flatMap((n) => [n, -n]);
const isShift = (n) => n < 200n && n > -200n;
show("BigInt", digest(bigs.flatMap((a) => bigs.flatMap((b) =>
  [a + b, a - b, a * b, attempt(() => a / b), attempt(() => a % b), a & b, a | b, a ^ b, a - b === 0n, isShift(b) && [a << b, a >> b]]))));
show("typed sort", [Int8Array, Uint16Array, Float64Array].map((type) => type.of(3, NaN, -1, 0, -0, -Infinity, 200).sort().join()));
show("radix", [0, -0, 255, -255, 2 ** 32 - 1, 2 ** 32, 0.5].map((n) => [n.toString(2), n.toString(36)]));
show("JSON integers", JSON.parse("[0,-0,7,-7,999999999,2147483648,9999999999,1e2]").map((n) => [n, 1 / n < 0]));
show("char codes", [String.fromCharCode(), String.fromCharCode(65, 65602), String.fromCharCode(8364, "66", 67.5)]);

for (const name of ["all", "allSettled", "any", "race"]) {
  Promise[name]([Promise.reject("no"), Promise.resolve(1), 2]).then((value) => show(name, value), (reason) => show(name, { reason }));
}
Promise.resolve().then(() => show("tick", 1)).then(() => show("tick", 2)).then(() => show("tick", 3));
