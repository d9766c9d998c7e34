// Where `require` looks, as files appear and as tools change the loader.
const fs = require("node:fs");
const Module = require("node:module");
const path = require("node:path");
const write = (file, text) => (fs.mkdirSync(path.dirname(file), { recursive: true }), fs.writeFileSync(file, text));
const local = Module.createRequire(path.resolve("main.js"));
const attempt = (name, load = local) => {
  try {
    return load(name);
  } catch (error) {
    return error.code;
  }
};
const named = (file) => write(file, `module.exports = ${JSON.stringify(file)};`);

["both.js", "both/index.js", "exported.js", "exported/main.js", "empty.js", "empty/other.js", "@s/p.js", "@s/p/index.js"].forEach((file) => named(`node_modules/${file}`));
write("node_modules/exported/package.json", '{ "name": "exported", "exports": "./main.js" }');
console.log(["both", "both/", "exported", "empty", "@s/p"].map((name) => attempt(name)));

console.log(attempt("./late"), (named("late.js"), attempt("./late")));
named("folder.json");
console.log(path.basename(local.resolve("./folder")), (named("node_modules/later/index.js"), attempt("later")));

["first/twice.js", "node_modules/twice.js"].forEach(named);
write("changed.js", 'module.paths.unshift(require("node:path").resolve("first")); module.exports = [require("twice"), require("both")];');
console.log(attempt("./changed"), path.basename(Module._findPath("both", [path.resolve("node_modules")])), Module._findPath("none", ["."]));

write("wrapped.js", "module.exports = typeof added;");
write("rewrapped.js", "module.exports = added;");
const [start] = Module.wrapper;
Module.wrapper[0] += "const added = 1;";
console.log(attempt("./wrapped"));
Module.wrap = (text) => `${start}const added = 2;${text}\n})`;
console.log(attempt("./rewrapped"), path.parse("/.."));
