// JSON.parse predicts names from the objects that it has seen, in this text and in earlier ones.
const documents = [
  '{"a":1,"b":{"a":2}}', '{"a":1,"bb":2}', '{"a":1,"a":2}', '{"a":1,"a":3}', '{"a":1,"0":2,"b":3}', '{"a\\"":1}', '{"a":1}',
  '{"a\\\\":1}', '{"a\\":1}', '{"a":1,"b"}', '{"a', '{"é":1,"ł":[{"é":2},{"é":3,"ł":4}]}', '{"\\u0061":1,"b":2}',
  `{"long":"${"x".repeat(15)}\\n${"ł".repeat(7)}\ud83d\ude00${"y".repeat(17)}"}`, `["${"x".repeat(20)}\t${"x".repeat(20)}"]`,
];
for (const text of [...documents, ...documents.toReversed()]) {
  try {
    console.log(JSON.stringify(JSON.parse(text)));
  } catch (error) {
    console.log(error.message);
  }
}
const manyNames = Array.from({ length: 9000 }, (_, index) => `{"id":${index},"n${index}":0}`);
console.log([0, 1].map(() => JSON.stringify(JSON.parse(`[${manyNames}]`)) === `[${manyNames}]`).join());

// A copy is planned for each pair of shapes, and a table is copied whole.
const record = { a: 1, b: 2, c: 3, d: 4, e: 5, f: 6, g: 7, h: 8, i: 9 };
const lookup = Object.fromEntries(Array.from({ length: 40 }, (_, index) => [`key${index}`, index]));
for (const round of [1, 2]) {
  const copy = { ...lookup, key1: round };
  delete lookup[`key${round + 5}`];
  copy.extra = lookup.key2 = round;
  console.log(JSON.stringify([{ z: 0, c: 0, ...record, ...{ j: round, a: 0 }, b: 0 }, { get a() { return 0; }, ...record }]));
  console.log(Object.values(copy).join(), Object.entries(lookup).slice(0, 8).join(" "));
}
const shrinking = { first: 1, second: 2, third: 3 };
console.log(JSON.stringify(Object.assign({ set first(_) { delete shrinking.second; } }, shrinking)));

// A bound function has the name and length that its target had then.
function pair(left, right) { return [left, right]; }
const early = pair.bind(null, 1);
Object.defineProperties(pair, { name: { value: "renamed" }, length: { value: 5 } });
console.log([early, pair.bind(null, 1), early.bind(null, 1, 2), Math.max.bind()].map(({ name, length }) => name + length).join());

console.log([0.5, 1.5, 2147483646.5, 0.49999999999999994, -0.5].map(Math.round), Math.min(3, -1, 2), Math.max(-3, -1, -2));
console.log(["ÉİΣΑΣ", "ŁÓDŹ", "ßÿµ", "𐐀"].map((word) => word.toLowerCase() + word.toUpperCase()).join());
const wide = 2n ** 126n + 5n;
console.log(wide + wide, -wide - wide, wide << 1n, -3n << 125n, wide % 7n, BigInt.asIntN(64, -wide), BigInt.asUintN(3, -1n));
console.log(Uint8Array.from([1, 300, 1.5, "7", , -1]).join(), new Uint8ClampedArray([300, -1]).join(), new Float32Array([1, 0.5]).join());
const haystack = `${"ab".repeat(20)}abc${"ł".repeat(20)}c`;
console.log(["abc", "c", "łc", "bd", "ł"].map((needle) => [haystack, haystack.slice(0, 43)].map((text) => text.indexOf(needle, 1))).join(" "));

// Assignment is copying only while nothing intercepts it.
const assign = (target) => JSON.stringify(Object.assign(target, { b: 1, c: 2 }));
console.log([{ a: 0, b: 0 }, { a: 0, b: 0 }, { a: 0, b: 0 }, { a: 0, b: 0 }, Object.create(null)].map(assign).join());
Object.defineProperty(Object.prototype, "c", { set(value) { this.seen = value; }, configurable: true });
console.log(assign({ a: 0, b: 0 }), JSON.stringify({ a: 0, b: 0, ...{ b: 1, c: 2 } }));
delete Object.prototype.c;
console.log(Object.getPrototypeOf(Object.assign({}, JSON.parse('{"__proto__":null}'))));

const pairs = new Map([[1, "a"], [2, "b"], [3, "c"], [4, "d"]]), values = pairs.values();
values.next();
pairs.delete(3);
console.log(JSON.stringify([[0, ...values], [...values], Array.from(pairs), Array.from(pairs.keys()), [...new Set("ab").entries()]]));
console.log(Object.keys(Object.assign([1, , 3], { z: 1 })), Object.keys({ z: 1, 2: 1, 0: 1 }), Symbol.for("s") === Symbol.for("s" + ""));
console.log(["a/b", "[/]/", "\\\\/", "\\/", "\\[/", "ł\n\\\n"].map((source) => new RegExp(source).source).join(" "));
console.log(JSON.stringify(["é", "e\u0301\ud800ﬁ", "ł"].map((text) => text.normalize() + text.normalize("NFKD"))));

// What `for`-`in` lists follows each change to the chain, also in the middle of a loop.
function listed(object, visit = () => {}) {
  const keys = [];
  for (const key in object) visit(keys.push(key));
  return keys.join("");
}
const top = { a: 1, b: 1, c: 1 }, middle = Object.create(top, { b: { value: 1 }, d: { enumerable: true } });
const heirs = [{ c: 1, e: 1 }, [1, , 1], () => {}, { ...lookup, a: 1 }].map((heir) => Object.setPrototypeOf(heir, middle));
for (const change of [() => {}, () => (top.length = top.name = 1), () => delete top.c, () => (top[1] = 1)]) {
  change();
  console.log(heirs.map((heir) => listed(heir).slice(-14)).join());
}
console.log(listed(heirs[0], () => delete top.a), listed(heirs[1], () => delete heirs[1][2]));

class Secretive { #hidden = 1; shown = this.#hidden; [Symbol.iterator] = 2; last = 3; }
console.log([1, 2, 3].map(() => [{ ...new Secretive() }, Object.assign({}, new Secretive())]).flat().map(Reflect.ownKeys));
console.log(Object.keys(Object.assign({}, lookup)).length, [...[1, , 3]], [1, , 3].toReversed(), [, 2].with(1, 0), [, 2].toSpliced(1, 0, 5));

{
  const links = [{}];
  for (let i = 0; i < 40; i++) links.push(Object.assign(Object.create(links[i]), { [`k${i}`]: i, shared: i }));
  const listed = [];
  for (const key in links[40]) {
    listed.push(key);
    if (key === "k5") delete links[3].k2;
  }
  console.log(listed.join());
}

// A name that a table lacks is found once a prototype has it.
{
  const parent = {}, table = Object.create(parent), names = ["rare1", "rare2"];
  for (let i = 0; i < 2000; i++) table[`key${i}`] = i;
  const probe = () => names.map((name) => [table[name], name in table]);
  for (let i = 0; i < 5000; i++) probe();
  console.log(probe());
  parent.rare1 = 1;
  console.log(probe());
  Object.setPrototypeOf(parent, new Proxy({}, { has: () => true, get: (_, name) => name }));
  console.log(probe());
}
