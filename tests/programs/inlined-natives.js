// Built-ins that machine code does by itself, at the edges of their fast paths.
function show(name, inputs, work) {
  let shown;
  for (let round = 0; round < 20; round++) {
    shown = inputs.map((input) => {
      try {
        const result = work(input);
        return Object.is(result, -0) ? "-0" : String(result);
      } catch (error) {
        return error.name;
      }
    });
  }
  console.log(name, shown.join(" "));
}
const numbers = [0, -0, 0.5, -0.5, 0.49999999999999994, 1.5, -1.5, 2.5, 2 ** 52 + 1, 2 ** 31, NaN, -Infinity];
show("round", numbers, (n) => Math.round(n));
show("max", numbers, (n) => Math.max(n, -0, -1));
show("min", numbers, (n) => Math.min(n, 0));
show("pow", numbers, (n) => Math.pow(-1, n));
show("isInteger", [...numbers, "1", null], (n) => Number.isInteger(n));
show("isNaN", [...numbers, "x"], (n) => Number.isNaN(n / 1) + "" + Number.isNaN(n));
show("at", [0, 1, 3, -1, -3, -4, -(2 ** 31)], (at) => [1, , 3].at(at));
show("fromCodePoint", [65, 0x3bb, 0x1f600, -1], (code) => String.fromCodePoint(code));
show("Array", [0, 3, 2 ** 31 - 1, -1], (length) => new Array(length).length + Array(length).length);
show("order", ["", "a", "b", "ab", "\u03bb"], (text) => [text < "ab", text >= "ab"]);
show("characters", ["ab", "", "\u03bb\u{1f600}\ud83d"], (text) => { const codes = []; for (const c of text) codes.push(c.length); return codes; });
show("frozen", [[1], Object.freeze([1, 2]), new Array(2 ** 32 - 1)], (list) => list.length);
show("chain", ["", "\u03bb", "x".repeat(23), "y".repeat(30)], (text) => { const head = text + "a"; return head + text + 1 + "b" + head; });

const view = new DataView(new ArrayBuffer(12), 2);
show("DataView", [0, 2, 3, -1], (at) => {
  view.setFloat64(at, -1.5, at > 0);
  view.setInt16(at, 0x18001);
  return [view.getFloat64(at, true), view.getInt16(at), view.getUint32(at, true), view.getFloat32(at), view.getInt8(at)];
});

const makers = [
  () => ({ a: 1, b: 2 }),
  () => Object.assign({}, { a: 1, b: 2, c: 3, d: 4, e: 5, f: 6 }),
  () => ({ a: 1, get b() { return "got"; }, [Symbol.iterator]: 0, c: 3 }),
  () => Object.create({ inherited: 0 }, { hidden: { value: 1 }, a: { value: 2, enumerable: true } }),
];
for (const change of [() => {}, (object) => delete object.a, (object) => (object.z = 9)]) {
  show("for-in", makers, (make) => {
    const object = make(), other = { b: "other", a: "way" }, seen = [];
    for (const key in object) {
      if (key === "a") change(object);
      seen.push(`${key}:${object[key]}:${Object.hasOwn(object, key)}:${other[key]}`);
    }
    return seen;
  });
}

// A check must stay even if only its conclusion is used. Each odd input comes after the code is compiled.
const wholeness = [(a, b) => Number.isInteger(a % b), (a, b) => Number.isInteger(a * b * b), (a, b) => Object.is(a * b, -0)];
for (const isWhole of wholeness) {
  for (let round = 1; round < 60; round++) isWhole(round, 2);
  console.log("folded", isWhole(-7, 0), isWhole(7, 2 ** 31 - 1));
}
show("square", [3, -0, 1.1, 1e200, NaN], (x) => [x ** 2, Math.pow(x, 2)]);
show("pop", [() => [1], () => [], () => [1, ,]], (make) => make().pop());
