// Each case is one that a short cut of the bytecode generator could get wrong.
/* eslint-disable no-redeclare, no-constant-binary-expression, no-empty, no-case-declarations, no-fallthrough, no-func-assign,
   no-shadow-restricted-names, no-with, no-duplicate-case, no-dupe-args, no-unused-vars -- These forms are what is tested. */
function show(name, run) {
  let result;
  try {
    result = JSON.stringify(run(), (_, value) => (value === undefined ? "undefined" : value));
  } catch (error) {
    result = `${error.name}: ${error.message}`;
  }
  console.log(`${name}: ${result}`);
}
const list = (...values) => values;
const fail = () => { throw new Error("failed"); };

// Operands that live in a variable's register.
show("left operand", () => { let a = 1; return [a + (a = 5), a + a++, a, (a += (a = 2)), a < (a = 100)]; });
show("arguments", () => { let a = 1; return [list(a, a = 2), list(a++, a), list(a, a, a = 9)]; });
show("callee", () => { let f = () => 1; return f(f = () => 2); });
show("receiver", () => { let o = { n: 1, m() { return this.n; } }; return o.m(o = { n: 2 }); });
show("target", () => { let o = {}, p = o, k = "a"; o[k] = (o = {}, k = "b"); return [p, o]; });
show("index", () => { let i = 0; const a = []; a[i] = i++; a[i++] = i; a[i] += (i = 7); return a; });
show("literal", () => { let a = 1; return [[a, a = 2], { x: a, y: a = 3 }, `${a}${a = 4}`]; });
show("switch", () => { let a = 1; switch (a) { case (a = 2): return "two"; case 1: return "one"; } });
show("pattern source", () => { var a = { a: 1, b: 2 }; var { a, b } = a; let c = [3, 4], d; [c, d] = c; return [a, b, c, d]; });
show("pattern value", () => { let a = { a: 1 }; return ({ a } = a); });
show("pattern target", () => { let o = {}, p = o; ({ x: o.x = (o = {}, 1) } = {}); return [p, o]; });
show("key of a pattern", () => { let k = "a"; const { [k]: v = (k = "b"), ...rest } = { b: 1 }; return [v, rest]; });

// Results that go straight to a variable.
show("logical", () => { let a = 1, b = 0; a = b || a; b = a && b; return [a, b]; });
show("postfix", () => { let a = 1; a = a++; return a; });
show("object", () => { let a = 1; a = { ...{}, a }; let b = 2; b = [...[], b]; let c = 3; c = `x${c}`; return [a, b, c]; });
show("class", () => { let a = "m"; a = class { [a]() {} }; return Object.getOwnPropertyNames(a.prototype); });
show("chain", () => { let a = { f(x) { return x; } }, b = 1; b = a?.f(b); a = a?.[a.k]; return [a, b]; });
show("half done", () => { let a = 0; try { a = 1 && fail(); } catch {} try { a = [...[1], fail()]; } catch {} return a; });
show("failed store", () => { "use strict"; let a = 0; try { a = Object.freeze({}).x = 1; } catch {} return a; });
show("thrown into yield", () => {
  const g = (function* () { let a = 0; try { a = yield; } catch {} return a; })();
  g.next();
  return g.throw(1).value;
});
show("loop variable", () => { for (var a of [1, 2]); for (var k in { x: 1 }); let b; for (b of [3]); return [a, k, b]; });
show("var in a loop", () => { const r = []; for (let i = 0; i < 3; i++) { var v = [v]; var w; r.push(w); w = i; } return [r, v]; });

// Checks and stores that are left out.
show("dead zone in a loop", () => { for (let i = 0; i < 2; i++) { if (i) x; let x = 1; } });
show("dead zone in a switch", () => { switch (1) { case 0: let x = 1; case 1: return x; } });
show("dead zone in a hoisted function", () => { f(); const x = 1; function f() { return x; } });
show("dead zone in a class", () => { const A = class { static x = A; }; });
show("dead zone of a parameter", () => ((a = b, b) => a)());
show("skipped var", () => { list(1, 2, 3); if (!list) { var x = 1; } try { var y = fail(); } catch {} return [x, y]; });
show("var in a case", () => { switch (1) { case 0: var x = 1; case 1: return x; } });
show("var seen by a closure", () => { const f = () => x, before = f(); var x = 1; return [before, f()]; });
show("replaced function", () => { function f() { return 1; } const g = () => f(); f = () => 2; return g(); });
show("closures in loops", () => {
  const fs = [];
  for (let i = 0, first = () => i; i < 2; i++) { const j = i * 2; fs.push(() => [i, j, first()]); }
  let n = 0;
  while (n < 2) { let m = n++; fs.push(() => m); }
  return fs.map((f) => f());
});
show("shadowed constants", () => { const undefined = 1, NaN = 2; with ({ Infinity: 3 }) return [undefined, NaN, Infinity, -0, 1 / -0]; });
show("switch tables", () => [1, "1", -0, 1.5, "a" + "b".repeat(1), null].map((x) => {
  switch (x) { case 0: return "zero"; case 1: return "one"; case 1: return "again"; case 2: }
  switch (x) { case "1": return "text"; default: return "other"; case "ab": case "c": return "letters"; }
}));

// `arguments` is mapped only where a program can tell.
show("mapped by assignment", () => (function (a) { a = 2; return arguments[0]; })(1));
show("mapped through a call", () => (function (a) { ((args) => { args[0] = 2; })(arguments); return a; })(1));
show("mapped through apply", () => (function (a) { ({ apply(_, args) { args[0] = 2; } }).apply(0, arguments); return a; })(1));
show("mapped as a receiver", () => (function (a, f) { arguments[1](); return a; })(1, function () { this[0] = 2; }));
show("mapped in a loop", () => (function (a) { for (const i of [0, 1]) { if (i) return a; arguments[0] = 2; } })(1));
show("repeated parameter", () => (function (a, a) { a = 3; return [...arguments]; })(1, 2));
show("rest beside arguments", () => (function (a, ...rest) { return [rest, arguments.length]; })(1, 2, 3));

show("finally", () => {
  const log = [];
  outer: for (const i of [0, 1, 2]) {
    try { try { if (i) break outer; continue; } finally { log.push("inner"); } } finally { log.push(i); }
  }
  let value = 1;
  log.push((() => { try { return value; } finally { value = 2; } })());
  return log;
});
show("template sites", () => {
  const tag = (strings) => strings, site = () => tag`a`;
  return [site() === site(), tag`a` === tag`a`, eval("tag`a`") === eval("tag`a`")];
});
show("for-in", () => {
  const o = { a: 1, b: 2, c: 3 }, keys = [];
  for (const k in o) { keys.push(k); delete o.b; }
  Object.prototype.added = 1;
  for (const k in { z: 1 }) keys.push(k);
  delete Object.prototype.added;
  return keys;
});
