// Usage: thermos generate.js SEED
// Prints a program whose types, shapes and prototypes change while it runs. That program takes a number, which
// chooses its input, and prints a digest of all that it computed.
"use strict";

let state = Number(process.argv[2]) * 2654435761 + 1;
function below(count) {
  state = (Math.imul(state, 1103515245) + 12345) >>> 0;
  return (state >>> 8) % count;
}
const pick = (choices) => choices[below(choices.length)];
const oneOf = (...makers) => pick(makers)();
const several = (most, make) => Array.from({ length: below(most + 1) }, (_, index) => make(index));

const NAMES = ["x", "y", "z", "w", "name", "length", "size"];
const LITERALS = [
  ...["0", "1", "2", "3", "-1", "7", "31", "255", "2147483647", "-2147483648", "4294967296", "0.5", "-0", "NaN"],
  ...['""', '"a"', '"x"', '"12"', '"\u03bb"', "true", "false", "null", "undefined"],
];
const ARITHMETIC = ["+", "+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", ">>>"];
const COMPARISONS = ["<", "<=", ">", ">=", "===", "===", "!==", "==", "!="];
const BUILTINS = ["Math.abs", "Math.floor", "Math.ceil", "Math.trunc", "Math.sqrt", "Math.clz32", "Array.isArray", "Math.round",
  "Number.isInteger", "Number.isNaN", "list.at"];
const VIEWED = ["Int8", "Uint16", "Int16", "Int32", "Uint32", "Float32", "Float64"];
const METHODS = ["charCodeAt", "charAt", "codePointAt", "slice", "substring"];

let serial = 0;
const fresh = (prefix) => prefix + serial++;

// A scope lists the variables that may be read and assigned, the functions that may be called, and what encloses it.
const nested = (scope, changes) => ({ ...scope, variables: [...scope.variables], depth: scope.depth + 1, ...changes });
const variable = (scope) => pick(scope.variables);
const object = (scope) => oneOf(() => "p", () => "q", () => "p", () => `Object(${variable(scope)})`, () => "shared");
const array = () => pick(["list", "list", "numbers"]);
const index = (scope) => oneOf(() => `${below(4)}`, () => `(${variable(scope)} & 3)`, () => "i", () => "-1");

function expression(scope, depth = 0) {
  if (depth > 2 || below(4) === 0) return below(3) ? variable(scope) : `(${pick(LITERALS)})`;
  const inner = () => expression(scope, depth + 1);
  const list = () => several(6, inner).join(", ");
  return oneOf(
    () => `(${inner()} ${pick(ARITHMETIC)} ${inner()})`,
    () => `(i ${pick(ARITHMETIC)} ${pick([below(9), "i", "n"])})`,
    () => `((i * ${pick(["31", "8", "33554467", "-1"])} + ${variable(scope)} ${pick(ARITHMETIC)} ${pick(LITERALS)} + 2147483647) ${pick(["| 0", ">>> 0", "& 7 & 5"])})`,
    () => `(${inner()} ${pick(COMPARISONS)} ${inner()})`,
    () => `(${inner()} ${pick(["&&", "||", "??"])} ${inner()})`,
    () => `(${pick(["!", "-", "~", "+", "typeof "])}(${inner()}))`,
    () => `(${inner()} ? ${inner()} : ${inner()})`,
    () => `(typeof ${variable(scope)} === "${pick(["number", "string", "object", "function", "undefined"])}")`,
    () => `${object(scope)}.${pick(NAMES)}`,
    () => `${variable(scope)}?.${pick(NAMES)}`,
    () => `${object(scope)}[${pick(["key", '"x"', "symbol", index(scope)])}]`,
    () => `${object(scope)}.method?.(${inner()})`,
    () => `${array()}[${index(scope)}]`,
    () => `text.${pick(METHODS)}(${index(scope)})`,
    () => `text[${index(scope)}]`,
    () => `${pick(BUILTINS)}(${inner()})`,
    () => `Math.${pick(["max", "min", "imul", "pow"])}(${inner()}, ${inner()}${pick(["", "", ", n"])})`,
    () => `(${inner()} + "${pick(["-", "a part of some length"])}" + ${inner()} + text + i).slice(-28)`,
    () => `view.${pick(["get", "set"])}${pick(VIEWED)}(${index(scope)}, ${pick([inner(), "true", "i"])}${pick(["", ", n > 1"])})`,
    () => `${pick(["new ", ""])}Array(${index(scope)}).length`,
    () => `(${inner()} instanceof ${pick(["Point", "Base", "Derived", "Array"])})`,
    () => `("${pick(NAMES)}" in ${object(scope)})`,
    () => `has.call(${object(scope)}, "${pick(NAMES)}")`,
    () => `map.${pick(["get", "has"])}(${inner()})`,
    () => `\`<\${${inner()}}>\`.slice(0, 20)`,
    () => `({ x: ${inner()}, ${pick(NAMES.slice(1))}: ${inner()} })${pick(["", ".x", ".y"])}`,
    () => `[${list()}]${pick(["", "[0]", ".length"])}`,
    () => `new ${pick(["Point", "Base", "Derived"])}(${inner()}, ${inner()})${pick(["", ".x", ".method(1)"])}`,
    () => `(${variable(scope)}${pick(["++", "--"])})`,
    () => `(${variable(scope)} = small(${inner()}))`,
    () => `apply((${pick(["", "v", "...v"])}) => ${expression({ ...scope, canYield: false }, depth + 1)}, ${inner()})`,
    () => {
      const method = pick(["forEach", "map", "filter", "some", "every", "find", "findIndex", "reduce"]);
      const body = nested(scope, { canYield: false, inLoop: false, callees: [], depth: 3 });
      body.variables.push("item", "at");
      const callback = oneOf(() => "small", () => `(item, at) => { ${statement(body)} return ${expression(body, 1)}; }`);
      const list = pick([array(), array(), "[a, , b]"]);
      return `String(small(${list}.${method}(${callback}${pick(["", `, ${variable(scope)}`])})?.length ?? 0))`;
    },
    () => `${pick(["second", "forward", "bound", "either[i & 1]", "either[i % 3]"])}(${list()})`,
    () => `second.apply(p, ${pick(["numbers", "list", `[${list()}]`])})`,
    () => `second(...${array()})`,
    () => `cursor.next().${pick(["value", "done"])}`,
    () => (scope.callees.length ? `${pick(scope.callees)}(i, n, p, q, ${list()})` : inner()),
    () => (scope.canYield ? `(yield ${inner()})` : inner()),
  );
}

function block(scope) {
  const inner = nested(scope);
  return `{\n${several(3, () => statement(inner)).join("\n")}\n${statement(inner)}\n}`;
}

function loop(scope) {
  const name = fresh("k");
  const body = () => block(nested(scope, { inLoop: true, callees: scope.callees.slice(0, 1) }));
  return oneOf(
    () => `for (let ${name} = 0; ${name} < ${pick(["3", "n"])}; ${name}++) { ${variable(scope)} = ${name}; ${body()} }`,
    () => `for (let ${name} = 0; ${name} < 3; ${name}++) { kept = () => ${name}; ${body()} note(kept()); }`,
    () => `for (const ${name} of ${pick(["numbers", "[a, b]", "iterable", "text"])}) { note(${name}); ${body()} }`,
    () => {
      const [subject, read] = [pick(["p", "q", "shared"]), pick(["p", "q", "shared"])];
      const change = several(1, () => statement(nested(scope, { depth: 4 }))).join("");
      return `for (const ${name} in ${subject}) { ${change} note(${name}); note(has.call(${read}, ${name})); note(${subject}[${name}]); }`;
    },
    () => `for (const ${name} of ${pick(["set", "map.keys()", "map.values()", "list.keys()", "numbers.values()"])}) { note(${name}); ${body()} }`,
    () => `for (const [${name}, ${name}v] of ${pick(["map", "list.entries()", "set.entries()"])}) { note(${name}v); ${body()} }`,
    () => {
      const step = () => `${name}o.${pick(["x", "y"])} ${pick(["=", "+=", "|="])} ${pick([name, "0.5", "p.x", "numbers[1]"])};`;
      const steps = `${step()} if (${expression(scope, 2)}) ${step()} ${several(1, () => statement(nested(scope, { depth: 4 }))).join("")}`;
      return `{ const ${name}o = { x: 0, y: a }; for (let ${name} = 0; ${name} < 9; ${name}++) { ${steps} } note(${name}o.x); note(${name}o.y); }`;
    },
    () => `{ let ${name} = 3; while (${name}-- > 0) ${body()} }`,
  );
}

function statement(scope) {
  const value = () => expression(scope);
  const declare = (make) => {
    const name = fresh("v");
    const text = make(name);
    scope.variables.push(name);
    return text;
  };
  const simple = [
    () => `note(${value()});`,
    () => `note(${value()});`,
    () => `${variable(scope)} = small(${value()});`,
    () => declare((name) => `let ${name} = ${value()};`),
    () => declare((name) => `let [${name} = 1] = [${value()}];`),
    () => declare((name) => `let { ${pick(NAMES)}: ${name} } = ${object(scope)};`),
    () => `${object(scope)}.${pick(NAMES.slice(0, 5))} = small(${value()});`,
    () => `${object(scope)}[${pick(["key", "symbol", index(scope)])}] = small(${value()});`,
    () => `list[${index(scope)}] = small(${value()});`,
    () => `if (list.length < 9) list.push(small(${value()})); else note(list.pop());`,
    () => `map.set(${index(scope)} & 7, small(${value()}));`,
    () => `if (++turns % 5 === 0) ${pick(["map.delete(i & 3)", "set.delete(i & 3)", "set.add(i & 7)", "set.clear()"])};`,
    () => `cursor = ${pick(["list.values()", "list.keys()", "set.values()", "map.entries()"])};`,
    () => `if (i % 23 === 0) delete ${object(scope)}.${pick(NAMES.slice(0, 4))};`,
    () => `if (i % ${3 + below(60)} === 2) ${pick(["return", "throw"])} ${value()};`,
    () => (scope.inLoop ? `if (${value()}) ${pick(["break", "continue"])};` : ";"),
  ];
  const compound = [
    () => `if (${value()}) ${block(scope)} else ${block(scope)}`,
    () => `if (i > ${below(200)}) ${block(scope)}`,
    () => loop(scope),
    () => `try ${block(scope)} catch (error) { note(error); }`,
    () => `try ${block(scope)} finally { note(${variable(scope)}); }`,
    () => {
      const cases = pick([["0", "1", "2", "7"], ['"a"', '"x"', '"12"', '""']]);
      const arms = cases.map((label) => `case ${label}: ${block(scope)} ${pick(["break;", ""])}`);
      return `switch (${value()}) { ${arms.join("\n")} default: note(0); }`;
    },
  ];
  return oneOf(...simple, ...(scope.depth < 4 ? compound : []));
}

const callees = [];
const functions = Array.from({ length: 8 }, () => {
  const [name, canYield] = [fresh("f"), below(6) === 0];
  const scope = { variables: ["a", "b", "c"], callees: callees.slice(-2), depth: below(4), canYield };
  const body = [...several(3, () => statement(scope)), statement(scope), `return ${expression(scope)};`].join("\n");
  const parameters = `i, n, p, q, a, b${pick(["", ", c = 5"])}`;
  const prologue = `${pick(['', parameters.includes("=") ? "" : '"use strict";'])} ${parameters.includes("c") ? "" : "let c = i;"}`;
  const text = `function${canYield ? "*" : ""} ${canYield ? "g" : ""}${name}(${parameters}) { ${prologue}\n${body}\n}`;
  callees.push(name);
  return canYield ? `${text}\nfunction ${name}(...all) { return drain(g${name}(...all)); }` : text;
});

console.log(`
let digest = 0, kept, key = "x", text = "abc", list = [1, 2, 3, 4];
const input = Number(process.argv[2] ?? 0), has = Object.prototype.hasOwnProperty;
const numbers = [1, 2, 3], map = new Map(), symbol = Symbol("s"), shared = { x: 1, y: 2 };
let iterable = [4, 5], cursor = numbers.values(), turns = 0;
const view = new DataView(new ArrayBuffer(16));
const set = new Set([1, 2, 3]), bound = second.bind(shared), either = [second, small, (v) => typeof v];
function second() { return arguments.length > 1 && arguments[1] !== undefined ? arguments[1] : arguments[3]; }
function forward() { return second.apply(this, arguments); }
function note(value) {
  const shown = value instanceof Error ? value.stack.replaceAll(__filename, "") : Object.is(value, -0) ? "-0"
    : typeof value === "object" || typeof value === "function" ? typeof value : typeof value + String(value);
  for (let at = 0; at < shown.length; at++) digest = Math.imul(digest ^ shown.charCodeAt(at), 16777619);
}
function small(value) { return typeof value === "string" && value.length > 30 || Array.isArray(value) ? 3 : value; }
function apply(callback, value) { return callback(value); }
function drain(generator) {
  for (let step = generator.next(), count = 0; ; step = count === 5 ? generator.return(1) : generator.next(count)) {
    note(step.value);
    if (step.done || ++count > 20) return step.value;
  }
}
function Point(x, y) { this.x = x; this.y = y; }
Point.prototype.method = function (v) { return this.x + v; };
class Base { constructor(x) { this.x = x; } method(v) { return v; } get size() { return this.x; } }
class Derived extends Base {
  #hidden = 1;
  constructor(x, y) { super(x); this.z = y; }
  method(v) { return this.#hidden++ & 7 ? super.method(v) : this.z; }
}
${functions.join("\n")}
const values = [
  (i) => i, (i) => i & 3, (i) => i / 4, (i) => "ax"[i & 1], (i) => i * 33554432, (i) => (i & 1 ? null : -i),
  (i) => ({ valueOf() { note(i); return i; } }), (i) => i % 3 === 0,
];
const objects = [
  (i) => new Point(i, 1), (i) => ({ x: i, y: 2 }), (i) => new Derived(i, 2), (i) => ({ y: 1, x: i, z: 3 }),
  (i) => ({ ["k" + (i % 7)]: 1, x: i }), (i) => Object.create(new Point(i, 3)), (i) => Object.freeze({ x: i }),
  (i) => ({ get x() { note(i); return i; }, set y(v) { note(v); } }), () => [7, 8], () => new Proxy({ x: 1 }, {}),
];
const changes = [
  () => { Point.prototype.method = function () { return "changed"; }; },
  () => Object.defineProperty(Point.prototype, "y", { set(v) { note(v); }, get() { return 9; }, configurable: true }),
  () => { Object.prototype.w = "inherited"; },
  () => Object.setPrototypeOf(Derived.prototype, Point.prototype),
  () => { Array.prototype[3] = "hole"; },
  () => { list = [1.5, , "s"]; },
  () => { text = "\\u03bb\\ud83d\\ude00"; key = "z"; },
  () => { iterable = new Set([1, 2]); },
  () => { Math.floor = (v) => typeof v; },
  () => Object.defineProperty(Base, Symbol.hasInstance, { value: (v) => v === 1, configurable: true }),
  () => Object.freeze(shared),
  () => { Point.prototype = { method() { return 4; } }; },
  () => { Array.prototype.constructor = { [Symbol.species]: function () { return { length: 77 }; } }; },
  () => { String.prototype.charAt = () => "patched"; },
];
for (let i = 0; i < 240; i++) {
  const phase = (i / 40) | 0, turn = phase * (input + 1);
  if (i % 40 === 20 && phase > 0) changes[(${below(99)} + turn * 3) % changes.length]();
  for (const f of [${callees.join(", ")}]) {
    const [p, q] = [objects[(${below(4)} + turn) % objects.length](i), objects[(phase < 3 ? 1 : i + input) % objects.length](i)];
    try {
      note(f(i, i & 3, p, q, values[turn % values.length](i), values[(phase < 2 ? input & 1 : i >> 2) % values.length](i)));
    } catch (error) {
      note(error);
    }
  }
  if (i % 40 === 39) console.log(digest);
}`);
