// Resolution, the bridges between the two module systems, and TypeScript.
import fs, { mkdirSync } from "node:fs";
import Module, { createRequire } from "node:module";
import { dirname } from "node:path";
Promise.resolve().then(() => console.log("job"));
process.nextTick(console.log, "tick");
await new Promise(setImmediate);
const files = {
  "node_modules/p/package.json": '{"exports":{".":{"import":"./m.mjs","require":"./c.js"}},"imports":{"#fs":"fs"}}',
  "node_modules/p/m.mjs": "export default 'esm'; export const named = 1;",
  "node_modules/p/c.js": "module.exports = 'cjs';",
  "names.cjs": "exports.a = 1; Object.defineProperty(exports, 'b', { value: 2, enumerable: true });",
  "again.cjs": "module.exports = require('./names.cjs');",
  "uses.mjs": "import { a } from './again.cjs'; import data from './data.json' with { type: 'json' }; export const sum = a + data.n;",
  "wrong.mjs": "import { c } from './names.cjs';",
  "data.json": '\ufeff{"n":2}',
  "odd #?/detected.js": "export const url = import.meta.url.split('/').pop();",
  "awaits.mjs": "await 0;",
  "hooked.txt": "text",
  "types.ts": `import type { A } from 'none'; import { type B, sep } from 'node:path'
    interface I { a: 1 } type T<X> = X[]; declare const d: number; namespace N { export type U = 1 }
    abstract class C<X> extends Array<X> implements I { private readonly a?: number = 1; abstract b(): void; c!: string }
    function f(a: string): void; function f<X>(this: void, a?: X, ...b: T<X>): X { return a! as X }
    export const value = f<string>(sep satisfies string);`,
  "enum.ts": "enum E { A }",
};
for (const [name, text] of Object.entries(files)) {
  mkdirSync(dirname(name), { recursive: true });
  fs.writeFileSync(name, text);
}
const require = createRequire(import.meta.url);
console.log(require("p"), await import("p"), await import("./uses.mjs"), Object.keys(await import("./again.cjs")), (await import("./types.ts")).value);
console.log((await import("./odd%20%23%3F/detected.js?x=1")).url, require("./node_modules/p/m.mjs").__esModule, require("./uses.mjs").sum);
for (const name of ["p/c.js", "none", "./none.js", "./node_modules", "node:none", "./data.json", "./wrong.mjs", "./enum.ts"]) {
  await import(name).catch((error) => console.log(name, error.name, error.code));
}
for (const name of ["./late", "./awaits.mjs"]) {
  try { require(name); } catch (error) { console.log(name, error.code); }
}
for (const version of [1, 2]) {
  fs.writeFileSync("late.js", `module.exports = ${version};`);
  console.log(require("./late"));
  delete require.cache[require.resolve("./late")];
}
Module._extensions[".txt"] = (module, file) => module._compile(`module.exports = "${fs.readFileSync(file)}";`, file);
console.log(require("./hooked"), import.meta.main, import.meta.resolve("fs"));
