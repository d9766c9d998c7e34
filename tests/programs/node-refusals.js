// The corners of `fs`, `path`, `events`, `process`, `child_process`, `crypto` and `vm`, and how each refuses.
const children = require("node:child_process");
const crypto = require("node:crypto");
const EventEmitter = require("node:events");
const fs = require("node:fs");
const path = require("node:path");
const vm = require("node:vm");
const here = (text) => `${text}`.replaceAll(process.cwd(), "");
const show = async (...actions) => {
  for (const action of actions) {
    try {
      console.log(await action());
    } catch (error) {
      console.log(error.name, error.code, error.syscall, here(error.message));
    }
  }
};
fs.mkdirSync("d/e", { recursive: true });
fs.writeFileSync("d/f", "text");
fs.symlinkSync("loop", "loop");
fs.symlinkSync("d", "link");
const fd = fs.openSync("d/f", "r+");
const bytes = Buffer.alloc(4);
const called = (action) => new Promise((resolve) => action((...values) => resolve(values)));
const { promises } = fs;

show(
  () => fs.readFileSync("d"), () => fs.readFileSync("none"), () => fs.readFileSync("d/f/g"), () => fs.readFileSync("loop"), () => fs.readFileSync(),
  () => fs.readFileSync("d/f", 1), () => fs.readFileSync("d/f", "nope"), () => fs.readFileSync("a\0"), () => fs.readFileSync(new URL("http://a/")), () => fs.readFileSync(99),
  () => fs.writeFileSync("d/g", 1), () => fs.writeFileSync("d/f", "", { flag: "wx" }), () => fs.openSync("d/f", "q"), () => fs.openSync("d/f", "r", -1), () => fs.openSync("d/f", "r", "9"),
  () => fs.openSync("d/f", "r", {}), () => fs.closeSync(-1), () => fs.closeSync(99), () => fs.fstatSync("1"),
  () => fs.readSync(fd, bytes, 5), () => fs.readSync(fd, bytes, 0, 5, 0), () => fs.readSync(fd, bytes, -1, 1, 0), () => fs.readSync(fd, bytes, 0, 1, -2), () => fs.readSync(fd, bytes, 0, 1, "0"),
  () => fs.readSync(fd, "a"), () => fs.readSync(fd, Buffer.alloc(0), 0, 1), () => [fs.readSync(fd, bytes, { position: 1n, length: 2 }), fs.readSync(fd, bytes, 0, 1.5, 0), bytes],
  () => fs.writeSync(fd, bytes, 5), () => fs.writeSync(fd, bytes, 1, 4), () => fs.writeSync(fd, {}), () => [fs.writeSync(fd, "6162", 1, "hex"), fs.readFileSync("d/f", "utf8")],
  () => fs.mkdirSync("d"), () => fs.mkdirSync("d/f", { recursive: true }), () => fs.mkdirSync("d/f/g", { recursive: true }), () => fs.mkdirSync("x", { recursive: 1 }),
  () => here(fs.mkdirSync("n/o/p", { recursive: true })), () => fs.mkdirSync("n/o", { recursive: true }), () => fs.mkdtempSync("none/a"),
  () => fs.rmdirSync("d"), () => fs.rmSync("d"), () => fs.rmSync("none"), () => fs.unlinkSync("d"), () => fs.renameSync("none", "b"), () => fs.rmdirSync("n", { recursive: true }),
  () => fs.copyFileSync("d/f", "d/f", 1), () => fs.copyFileSync("d", "b"), () => fs.copyFileSync("d/f", "b", 8), () => fs.accessSync("d/f", 8), () => fs.accessSync("d/f", "r"),
  () => fs.readlinkSync("d"), () => fs.realpathSync("none/a"), () => fs.realpathSync.native("none/a"), () => here(fs.realpathSync("link/e/../f")), () => fs.symlinkSync("a", "d"),
  () => fs.readdirSync("d/f"), () => fs.readdirSync("d", "buffer"), () => fs.readdirSync(".", { recursive: true }).filter((name) => /^(d|link|loop|n)\b/.test(name)).sort().join(),
  () => fs.readdirSync("d/", { withFileTypes: true, recursive: true }).map((entry) => `${entry.parentPath}|${entry.name}`),
  () => fs.chmodSync("d/f"), () => fs.chownSync("d/f", "a", 0), () => fs.utimesSync("d/f", "a", 0), () => (fs.utimesSync("d/f", "1.5", new Date(2500)), fs.statSync("d/f").mtime),
  () => fs.truncateSync("d/f", "1"), () => fs.ftruncateSync(fd, 1.5), () => fs.statSync("d/f/g", { throwIfNoEntry: false }), () => fs.stat("d"), () => fs.readFile(1.5, () => {}),
  () => [Object.keys(fs.statSync("d")).join(), fs.statSync("d", { bigint: true }).isDirectory(), fs.statSync("d") instanceof fs.Stats, fs.existsSync(1)],
  () => called((done) => fs.mkdir("q", done)), () => called((done) => fs.read(fd, { length: 1, buffer: bytes, position: 0 }, done)),
  () => called((done) => fs.readFile("d/f", { signal: AbortSignal.abort() }, done)).then(([error]) => error.name), () => called((done) => fs.rm("d", done)).then(([error]) => error.code),
  () => promises.readFile("none"), () => promises.open("d/f").then(async (file) => (await file.close(), file.read(bytes))), () => promises.writeFile("g", ["a", bytes.subarray(0, 1)]),
  () => promises.open("g").then((file) => file.readFile("utf8").finally(() => file.close())), () => fs.createReadStream("g", { start: 2, end: 1 }),
  () => called((done) => fs.createReadStream("none").on("error", done)).then(([error]) => error.message), () => fs.createReadStream("d/f", { start: 1, end: 2, encoding: "utf8" }).toArray(),
  () => fs.watch("none"), () => [path.matchesGlob("a/b.js", "**/*.{js,ts}"), path.matchesGlob("a/.b", "a/*"), path.matchesGlob("a", "a/**"), path.matchesGlob("a/b/c", "a/**")],

  () => path.join("a", 1), () => path.resolve(null), () => path.basename("a", 1), () => path.format("a"), () => [path.join("\ud800", "a").length, path.basename("/a/\ud800.js", ".js") === "\ud800"],
  () => ["", ".", "/", "//a", "a/", "/a/.b.c/", "..", "a/..", "...", "./a.", "/.a"].map((text) => Object.values(path.parse(text)).join("|") + `|${path.dirname(text)}|${path.normalize(text)}`),
  () => [path.basename("a.js/", ".js"), path.basename("/a", "a"), path.relative("/a/b", "/a/bc"), path.relative("", "."), path.format({ name: "a", ext: "b", root: "/" })],
  () => ["C:a\\..\\..", "\\\\h\\s\\a\\..", "c:/a/", "\\a"].map((text) => [path.win32.normalize(text), path.win32.isAbsolute(text), path.win32.dirname(text), path.win32.parse(text).root].join("|")),
  () => [path.win32.relative("C:\\A\\b", "c:\\a\\C"), path.win32.resolve("C:\\a", "\\b"), path.win32.join("//h", "s"), path.win32.toNamespacedPath("C:\\a")],

  () => new EventEmitter().on("a", 1), () => new EventEmitter().emit("error", "text"), () => new EventEmitter().setMaxListeners(-1), () => EventEmitter.once({}, "a"),
  () => ((emitter) => [emitter.once("a", show).rawListeners("a")[0].listener === show, emitter.eventNames(), emitter.removeAllListeners().listenerCount("a")])(new EventEmitter()),
  () => new EventTarget().dispatchEvent({}), () => [new AbortController(), new DOMException("m", "AbortError").code, DOMException.DATA_CLONE_ERR, DOMException.DOMSTRING_SIZE_ERR],
  () => (process.exitCode = "a"), () => (process.exitCode = 1.5), () => process.chdir("none"), () => process.kill(process.pid, "NOPE"), () => process.hrtime(1), () => process.umask("9"),
  () => ((process.env.A = 1), [process.env.A, "A" in process.env, delete process.env.A, process.env.A]), () => process.nextTick(1), () => setTimeout("a"), () => process.stdout.write(1),
  () => [`${process}`, `${globalThis}`, process instanceof EventEmitter, process.stdout instanceof require("node:stream").Writable, console instanceof console.Console],

  () => children.spawn(""), () => children.spawn("a", "b"), () => children.spawnSync("a\0"), () => children.spawnSync("none-such").error.message, () => children.execSync("exit 2"),
  () => children.spawnSync("cat", { input: "é", encoding: "latin1" }).stdout, () => children.spawnSync("sleep", ["5"], { timeout: 20 }).signal, () => children.execSync("echo ab", { maxBuffer: 1 }),
  () => called((done) => children.exec("echo a; echo b >&2; exit 3", done)).then(([{ code, cmd }, ...rest]) => [code, cmd, ...rest]),
  () => called((done) => children.execFile("none-such", done)).then(([error]) => error.code), () => called((done) => children.spawn("sh", ["-c", "kill $$"]).on("close", done)),

  () => crypto.createHash("sha1").update(1), () => ((hash) => (hash.digest(), hash.digest()))(crypto.createHash("md5")), () => crypto.createHash(1), () => crypto.randomBytes(-1), () => crypto.randomInt(1, 1),
  () => [crypto.hash("sha512-224", "a", "base64url"), crypto.createHmac("SHA512", "k".repeat(200)).update("61", "hex").digest("base64"), crypto.createHash("RSA-SHA1").copy().digest().length],
  () => [/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/.test(crypto.randomUUID()), crypto.randomInt(3, 4), crypto.randomFillSync(Buffer.alloc(3), 3), crypto.timingSafeEqual(bytes, bytes)],
  () => globalThis.crypto.subtle.digest("SHA-1", Buffer.from("a")), () => crypto.getRandomValues(new Float32Array(1)),

  () => vm.runInContext("1", {}), () => ((box) => (vm.runInNewContext("var a = b + 1; c = this.b; delete this.b", box), box))({ b: 1 }), () => new vm.Script("a b"),
  () => vm.compileFunction("return a + b", ["a"], { contextExtensions: [{ b: 2 }] })(1), () => vm.runInNewContext("[typeof require, typeof console, [] instanceof Array]"),
  () => vm.runInThisContext("new Error().stack.split('\\n')[1]", { filename: "f.js", lineOffset: 2 }), () => vm.runInNewContext("[]") instanceof Array,
);
