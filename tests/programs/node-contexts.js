// What follows a program through the event loop: async contexts, domains, timers, watchers, messages and keys.
const { AsyncLocalStorage, AsyncResource } = require("node:async_hooks");
const { fork } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const readline = require("node:readline");
const { PassThrough } = require("node:stream");
const timers = require("node:timers/promises");

async function contexts() {
  const storage = new AsyncLocalStorage();
  const { promise, resolve } = Promise.withResolvers();
  const work = async () => {
    const seen = [];
    for (const wait of [() => promise, () => 1, () => timers.setTimeout(1), () => fs.promises.stat(".")]) seen.push((await wait(), storage.getStore()));
    for (const later of [process.nextTick, setImmediate, queueMicrotask, (done) => fs.stat(".", done), (done) => ({ then: done }).then()])
      seen.push(await new Promise((done) => later(() => done(storage.getStore()))));
    return seen.join("");
  };
  const [both, bound] = [["a", "b"].map((name) => storage.run(name, work)), storage.run("c", () => AsyncResource.bind(() => storage.getStore()))];
  const inherited = promise.then(() => storage.getStore());
  storage.run("d", resolve);
  console.log(await Promise.all(both), bound(), await inherited, storage.getStore());
}

async function timing() {
  const timer = setTimeout(() => console.log("cleared"), 1);
  clearTimeout(`${+timer}`);
  const [self, value] = await new Promise((done) => setTimeout(function (given) { done([this, given]); }, 1, 7).unref().ref());
  console.log(self.constructor.name, value, self.hasRef(), timer._destroyed, self._idleTimeout);
  let count = 0;
  for await (const step of timers.setInterval(1, 2)) if ((count += step) > 4) break;
  await timers.setTimeout(9999, 0, { signal: AbortSignal.timeout(1) }).catch((error) => console.log(count, error.name, error.cause.name));
  const { port1, port2 } = new MessageChannel();
  port2.postMessage({ a: 1 });
  console.log((await new Promise((done) => (port1.onmessage = done))).data);
  port1.close();
}

async function watching() {
  fs.mkdirSync("tree/inner", { recursive: true });
  const [flat, deep] = [fs.watch("tree"), fs.watch("tree", { recursive: true })];
  setImmediate(() => fs.writeFileSync("tree/inner/a", ""));
  console.log(await once(deep, "change"));
  deep.close();
  fs.writeFileSync("tree/b", "1");
  console.log(await once(flat, "change"));
  flat.close();
  const sizes = new Promise((done) => fs.watchFile("tree/b", { interval: 5 }, (now, before) => done([now.size > 1, before.size > 0])));
  const writer = setInterval(() => fs.appendFileSync("tree/b", "1"), 10);
  console.log(await sizes);
  clearInterval(writer);
  fs.unwatchFile("tree/b");
  console.log(fs.globSync("tree/**/+(a|b)").sort(), fs.globSync("tree/!(b)", { withFileTypes: true }).map((entry) => entry.isDirectory()));
}

async function forking() {
  fs.writeFileSync("child.js", 'process.on("message", (text) => process.send({ text, words: process.argv.slice(2) })).on("disconnect", () => process.exit(3));');
  const child = fork("child.js", ["word"], { execArgv: [] });
  child.send("é\n");
  console.log((await once(child, "message"))[0], child.connected);
  child.disconnect();
  console.log(await once(child, "exit"), child.connected, process.send);
  const advanced = fork("child.js", { execArgv: [], serialization: "advanced" });
  advanced.send(new Set(["x".repeat(200000)]));
  console.log([...(await once(advanced, "message"))[0].text][0].length);
  advanced.disconnect();
}

function editing() {
  process.env.TERM = "xterm";
  const [input, written, lines, keys] = [new PassThrough(), [], [], []];
  const output = Object.assign(new PassThrough(), { write: (text) => written.push(text), columns: 20 });
  const editor = readline.createInterface({ input, output, terminal: true, completer: (text) => [["apple", "apply"].filter((word) => word.startsWith(text)), text] });
  editor.on("line", (line) => lines.push(line)).prompt();
  for (const text of ["a", "c", "\x1b[D", "b", "\r", "x", " ", "y", "\x17", "\x7f", "\x01", "é", "\r", "\x1b[A", "\x1b[A", "\r", "a", "p", "\t", "\r"]) input.emit("data", Buffer.from(text));
  console.log(lines, editor.history, JSON.stringify(written.slice(0, 12).join("")));
  editor.close();
  input.on("keypress", (text, { name, ctrl, meta, shift }) => keys.push([text, name, +ctrl, +meta, +shift].join(":")));
  input.emit("data", Buffer.from("A\x03 \x1bb\x1b[1;5C\x1bOP\x1b[3~\x1b[Z😀"));
  console.log(JSON.stringify(keys));
}

async function rejecting() {
  const [late, [reason]] = [once(process, "rejectionHandled"), await ((rejected) => once(process, "unhandledRejection").finally(() => rejected.catch(() => {})))(Promise.reject(1))];
  console.log(reason, await late);
}

(async () => {
  for (const run of [contexts, timing, rejecting, watching, forking, editing]) await run();
  const domain = require("node:domain").create();
  domain.on("error", (error) => console.log("domain", error.message));
  domain.run(() => setImmediate(() => { throw new Error("caught"); }));
})();
