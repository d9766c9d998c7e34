// The order of the event loop, events, streams, signals and child processes.
const { EventEmitter, once } = require("events");
const { Readable, Transform, Writable, pipeline } = require("stream");
const { exec, execFileSync, spawn, spawnSync } = require("child_process");
process.on("uncaughtException", (error, origin) => console.log(origin, error.message));
process.once("beforeExit", () => setTimeout(console.log, 1, "after beforeExit"));
process.on("exit", (code) => console.log("exit", code, process instanceof EventEmitter));
async function main() {
  await new Promise((resolve) => require("fs").stat(".", () => {
    setTimeout(resolve, 2);
    setImmediate(() => { console.log("immediate"); throw new Error("thrown"); });
    Promise.reject(new Error("rejected"));
    queueMicrotask(() => console.log("job"));
    process.nextTick(console.log, "tick");
  }));
  setTimeout(console.log, 1e6, "never").unref();
  const upper = new Transform({ transform: (chunk, _, done) => done(null, String(chunk).toUpperCase()), flush: (done) => done(null, "!") });
  const slow = new Writable({ highWaterMark: 1, write: (chunk, _, done) => (parts.push(chunk), setImmediate(done)) });
  const parts = [];
  await new Promise((resolve) => pipeline(Readable.from(["a", "b"]), upper, slow, resolve));
  console.log(parts.join(""), slow.writableFinished, upper.destroyed, process.stdout instanceof require("stream"));
  const failing = new Readable({ read() { this.destroy(new Error("broken")); } });
  console.log(await new Promise((resolve) => pipeline(failing, new Writable(), (error) => resolve(error.message))));
  const child = spawn("tr", ["a-z", "A-Z"]);
  child.stdin.end("x".repeat(300000));
  const closed = once(child, "close");
  console.log((await require("stream/consumers").text(child.stdout)).length, await closed);
  console.log(spawnSync("cat", { input: "in" }).stdout, execFileSync("echo", ["$HOME"], { encoding: "utf8" }), spawnSync("no-such-program").error.code);
  console.log(spawnSync("sleep", ["5"], { timeout: 20 }).signal, (await once(spawn("no-such-program"), "error"))[0].code);
  console.log(await new Promise((resolve) => exec("echo a; echo b >&2; exit 3", (error, ...output) => resolve([error.code, output]))));
  const keeper = setInterval(() => {}, 1000);
  const signalled = once(process, "SIGUSR2");
  process.kill(process.pid, "SIGUSR2");
  console.log(await signalled);
  clearInterval(keeper);
  await require("timers/promises").setTimeout(1e6, 0, { signal: AbortSignal.abort() }).catch((error) => console.log(error.name));
}
main();
