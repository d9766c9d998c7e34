// Programs show these messages to their users, and some match them.
const sources = [
  "var a = { f() { return {}; } }; a.f().g()", "var a = {}, k = 'x'; a[k]()", "var a = {}; new a.B", "var a = {}; a?.b()",
  "var o = null; var { x } = o", "(function ({ a }) {})()", "var o = {}; var [x] = o", "var o = {}; for (var x of o.p);",
  "var o = 1; [...o]", "const c = 1; c = 2", "x; let x", "'use strict'; missing = 1", "class A {}; A()",
  "class A extends Object { constructor() { this.x; } }; new A", "class A extends Object { constructor() { return 1; } }; new A",
  "class A { #x; static f(o) { return o.#x; } }; A.f({})", "class A { #m() {} static f(o) { o.#m(); } }; A.f({})",
  "Object() = 1", "1 = 2", "a b", "f(", "if (a) else b", "({ a: 1,, })", "'open", "let a; let a", "break", "/(/",
  "function f() { await x; }", "x = { a = 1 }", "class A { f() { this.#x; } }",
  "for (var x of {});", "var [x] = null", "var o = { f() {} }; for (var x of o.f(1, ')'));", "var o = {}, k; [...o[k]]",
  "function f() {} var { x } = f()", "(({ a }) => a)(null)", "var o = {}; o.f(...[1])", "var o = {}; new o.f(...[1])",
  "({}).f()", "new Set({})", "new Proxy({}, { get: 1 }).a", "Object.freeze(new Uint8Array(1))", "new Uint8Array(-1)",
  "'use strict'; delete new Proxy({}, { deleteProperty() {} }).a", "Map.groupBy()", "(1).toString(1)",
];

function messageOf(source) {
  try {
    new Function(source)();
  } catch (error) {
    return `${error.name}: ${error.message}`;
  }
}

for (const source of sources) console.log(messageOf(source));
for (const source of [
  "var { a: { b } } = {}", "var [{ b }] = [null]", "(class {})()", "class A extends null {}; new A",
  "class A extends Map { constructor() { super() } }; Object.setPrototypeOf(A, null); new A",
  "Object.defineProperty({}, 'a', { get() {}, value: 1 })", "Math.max(...1)", "var o = {}; Math.max(0, ...o.p)",
]) console.log(messageOf(source));

// Generated code keeps lone surrogates.
const escaped = (text) => JSON.stringify(text);
console.log(escaped(eval("/\ud800\\\udc00/").source), escaped(eval("String.raw`\udbff\r\n`")), escaped(eval("'\\\ud800'")));
