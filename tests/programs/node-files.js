// `fs` in its three forms and as streams, and `path`.
const fs = require("fs");
const path = require("path");
const attempt = (action) => { try { console.log(action()); } catch (error) { console.log(error.code, error.message); } };
for (const text of ["", ".", "/", "a/", "/a/b.c.d", "../a/./b/..", ".hidden", "a//b/", "/a/.."]) {
  console.log(JSON.stringify([path.normalize(text), path.dirname(text), path.basename(text), path.extname(text), path.parse(text), path.relative("/a/c", path.resolve("/", text))]));
}
console.log(path.format({ dir: "a", name: "b", ext: "c" }), path.basename("a/b.js", ".js"), path.win32.join("C:\\a", "..", "b/c"), path.win32.parse("C:\\a\\b.c"));
fs.mkdirSync("a/b", { recursive: true });
fs.writeFileSync("a/é.txt", "héllo 𝒳\n");
fs.appendFileSync("a/é.txt", Buffer.from("more"));
fs.symlinkSync("é.txt", "a/link");
fs.cpSync("a", "copy", { recursive: true, verbatimSymlinks: true });
fs.utimesSync("copy/é.txt", 1, new Date(2500));
console.log(fs.readFileSync("copy/link", "utf8"), fs.readdirSync("copy", { withFileTypes: true }).map((entry) => [entry.name, entry.isFile()]));
console.log(fs.statSync("copy/link").size, fs.statSync("copy/link").mtime, fs.lstatSync("a/link").isSymbolicLink(), fs.globSync("{a,copy}/**/*.txt").sort());
for (const action of [
  () => fs.readFileSync("none"), () => fs.readFileSync("a"), () => fs.mkdirSync("a"), () => fs.rmdirSync("a"), () => fs.renameSync("x", "y"),
  () => fs.writeFileSync("a/link", 5), () => fs.statSync({}), () => fs.statSync("none", { throwIfNoEntry: false }), () => path.join(1),
  () => fs.copyFileSync("a/link", "a/é.txt"), () => fs.readFileSync("a/link", "hex"), () => fs.openSync("a/link", "wx"),
]) attempt(action);
fs.readFile("none", async (error) => {
  console.log(error.code, error.errno, error.syscall, error.path);
  const file = await fs.promises.open("b", "w+");
  await file.write("abcdef");
  console.log(await file.read(Buffer.alloc(3), 0, 3, 2), (await file.stat()).size);
  await file.close();
  await require("stream/promises").pipeline(fs.createReadStream("b", { start: 1, end: 3 }), fs.createWriteStream("c"));
  await fs.promises.writeFile("c", ["\r\n", "x\n\ny"], { flag: "a" });
  for await (const line of require("readline").createInterface({ input: fs.createReadStream("c") })) console.log([line]);
  await fs.promises.rm("a", { recursive: true });
  console.log(fs.existsSync("a"));
});
