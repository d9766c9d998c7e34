// Programs that start others: Node's options, source maps, closed pipes, and one child's output as another's input.
const { execFileSync, execSync, spawn } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const run = (words, variables) => `${execFileSync(process.execPath, words, { env: { ...process.env, ...variables }, stdio: "pipe" })}`.trim();
const files = {
  "first one.js": 'console.log("first");',
  "second.js": 'console.log("second");',
  "main.js": 'process.emitWarning("hidden"); console.log(process.execArgv, process.argv.slice(2));',
  "mapped.js": `\n  console.log(new Error().stack.match(/\\w+\\.ts:\\d+:\\d+/)?.[0]);\n//# sourceMappingURL=mapped.js.map`,
  "mapped.js.map": JSON.stringify({ version: 3, sources: ["original.ts"], names: [], mappings: ";EASA,YAAK" }),
  "writer.js": 'for (let line = 0; line < 1e5; line++) console.log("y"); require("node:fs").writeFileSync("done", "finished");',
  "again.mjs": 'export { join } from "node:path"; export { count, change } from "./counter.js";',
  "twice.mjs": 'export { join } from "node:path"; export { count } from "./counter.js";',
  "stars.mjs": 'export * from "./again.mjs"; export * from "./twice.mjs";',
  "late.mjs": 'export { count, other } from "./counter.js";',
  "counter.js": "exports.count = 1; exports.other = 1; exports.change = () => { exports.count = exports.other = 2; };",
  "odd?.js": 'module.exports = "odd";',
  "swapped.js": 'module.exports = "on disk";',
  "kept": "precious",
};
for (const name in files) fs.writeFileSync(name, files[name]);

console.log(run(["--no-warnings", "-r", "./second.js", "--max-old-space-size=512", "main.js", "-r"], { NODE_OPTIONS: '--require="./first one.js"' }));
console.log(run(["--enable-source-maps", "mapped.js"]), run(["mapped.js"], { NODE_OPTIONS: "--enable-source-maps" }), run(["mapped.js"]));
console.log(`${execSync(`"${process.execPath}" writer.js | head -n 1; cat done`)}`);

// Types may nest deeper than an engine allows, but that is an error and never a signal.
for (const type of [`${"Array<".repeat(2e4)}number${">".repeat(2e4)}`, `${"keyof ".repeat(1e5)}T`]) {
  fs.writeFileSync("deep.ts", `let x: ${type};`);
  console.log(require("node:child_process").spawnSync(process.execPath, ["deep.ts"]).signal);
}

fs.symlinkSync("kept", "link");
fs.mkdirSync("folder");
const harmful = [
  () => fs.cpSync("link", "kept"), () => fs.cpSync("link", "main.js"), () => fs.cpSync("main.js", "kept", { force: "false" }), () => fs.cpSync("main.js"),
  () => fs.truncateSync("kept", NaN), () => fs.rmSync("folder", { recursive: "false" }), () => fs.chownSync("kept"), () => fs.utimesSync("kept", null, null),
];
for (const action of harmful) {
  try {
    action();
  } catch (error) {
    console.log(error.code, fs.readFileSync("kept", "utf8"));
  }
}

const { readFileSync } = fs;
fs.readFileSync = (file, ...rest) => (`${file}`.endsWith("swapped.js") ? 'module.exports = "swapped";' : readFileSync(file, ...rest));
console.log(require(path.resolve("swapped.js")), require(path.resolve("odd?")));
fs.readFileSync = readFileSync;

(async () => {
  const stars = await import(path.resolve("stars.mjs"));
  stars.change();
  console.log(Object.keys(stars), await import(path.resolve("late.mjs")));
  const numbers = spawn("seq", ["200000"]);
  const counter = spawn("wc", ["-l"], { stdio: [numbers.stdout, "pipe", "inherit"] });
  console.log(`${await counter.stdout.toArray()}`.trim());
})();
