// Octane 2 from npm's benchmark-octane, for any runtime: RUNTIME bench/octane.js PACKAGE [SUITE]...
"use strict";
const fs = require("fs");
const vm = require("vm");

const [folder, ...wanted] = process.argv.slice(2);
/** @type {Record<string, string[]>} */
const SUITES = {
  richards: ["richards"], deltablue: ["deltablue"], crypto: ["crypto"], raytrace: ["raytrace"],
  "earley-boyer": ["earley-boyer"], regexp: ["regexp"], splay: ["splay"], "navier-stokes": ["navier-stokes"],
  pdfjs: ["pdfjs"], mandreel: ["mandreel"], gbemu: ["gbemu-part1", "gbemu-part2"], "code-load": ["code-load"],
  box2d: ["box2d"], zlib: ["zlib", "zlib-data"], typescript: ["typescript", "typescript-input", "typescript-compiler"],
};
// zlib looks for these two, which JavaScript shells have.
Object.assign(globalThis, { print: console.log, read: fs.readFileSync });
for (const file of ["base", ...(wanted.length > 0 ? wanted : Object.keys(SUITES)).flatMap((suite) => SUITES[suite])]) {
  vm.runInThisContext(fs.readFileSync(`${folder}/lib/octane/${file}.js`, "utf8"));
}
vm.runInThisContext("BenchmarkSuite").RunSuites({
  NotifyResult: (/** @type {string} */ name, /** @type {string} */ score) => console.log(`${name}: ${score}`),
  NotifyScore: (/** @type {string} */ score) => console.log(`Score: ${score}`),
  NotifyError(/** @type {string} */ name, /** @type {Error} */ error) {
    throw new Error(`${name} failed`, { cause: error });
  },
});
