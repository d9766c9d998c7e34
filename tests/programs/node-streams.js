// The order of a stream's events, pipelines, and zlib.
const { Duplex, PassThrough, Readable, Transform, Writable, compose, duplexPair, finished, pipeline } = require("node:stream");
const promises = require("node:stream/promises");
const consumers = require("node:stream/consumers");
const zlib = require("node:zlib");
let seen = [];
const note = (what) => void seen.push(what);
const traced = (stream, name = "") => {
  const { emit } = stream;
  stream.emit = (type, ...values) => (typeof type === "string" && !/Listener/.test(type) && note(name + type + (type === "error" ? `(${values[0].code ?? values[0].message})` : "")), emit.call(stream, type, ...values));
  return stream.on("error", () => {});
};
const sink = (options) => new Writable({ write: (chunk, _, done) => (note(`write ${chunk}`), done()), ...options });
const slow = (options) => sink({ write: (chunk, _, done) => (note(`write ${chunk}`), setImmediate(done)), ...options });
const report = (name) => (error) => note(`${name}(${error?.code ?? error?.message})`);
const upper = () => new Transform({ transform: (chunk, _, done) => done(null, `${chunk}`.toUpperCase()), flush: (done) => (note("flush"), done(null, "!")) });

const cases = {
  end: () => (traced(sink()).end("a", report("end")), note("returned")),
  final() {
    const stream = traced(sink({ final: (done) => (note("final"), done()) }));
    stream.write("a", report("written"));
    stream.end();
    note("returned");
  },
  drain() {
    const stream = traced(slow({ highWaterMark: 2 }));
    note([stream.write("a"), stream.write("b"), stream.writableNeedDrain]);
    stream.once("drain", () => stream.end().write("c", report("late")));
  },
  corked() {
    const stream = traced(sink({ writev: (writes, done) => (note(`writev ${writes.length}`), done()) }));
    stream.cork();
    ["a", "b"].forEach((chunk) => stream.write(chunk));
    stream.end();
  },
  failedWrite() {
    const stream = traced(sink({ write: (chunk, _, done) => setImmediate(done, new Error("no")) }));
    ["a", "b"].forEach((chunk) => stream.write(chunk, report(chunk)));
    stream.end(report("end"));
  },
  construct: () => traced(sink({ construct: (done) => (note("construct"), setImmediate(done)) })).end("a"),
  flowing: () => traced(Readable.from(["a", "b"])).on("data", note),
  paused() {
    const stream = traced(new Readable({ read() {}, encoding: "utf8" }));
    stream.on("readable", () => note(stream.read(2)));
    stream.push("abc");
    setImmediate(() => (stream.unshift("z"), stream.push(null)));
  },
  pipe: () => traced(Readable.from(["a", "b"]), "r:").pipe(traced(upper(), "t:")).pipe(traced(slow({ highWaterMark: 1 }), "w:")),
  premature: () => (finished(traced(new PassThrough()).destroy(), report("finished")), finished(sink().end(), report("done"))),
  pipelineError: () => pipeline(new Readable({ read() { this.destroy(new Error("bad")); } }), traced(sink()), report("pipeline")),
  generators: () => promises.pipeline(["a", "b"], async function* (source) { for await (const chunk of source) yield chunk + chunk; }, upper(), consumers.text).then(note),
  aborted: () => promises.pipeline(new PassThrough(), sink(), { signal: AbortSignal.abort() }).catch(report("pipeline")),
  async iterated() {
    const stream = Readable.from([1, 2, 3]);
    for await (const chunk of stream) if (chunk === 2) break;
    note(stream.destroyed);
    note(await Readable.from([1, 2, 3, 4]).map(async (n) => n * 2, { concurrency: 2 }).filter((n) => n > 2).drop(1).take(1).toArray());
  },
  composed: () => consumers.text(compose(upper(), async function* (source) { for await (const chunk of source) yield `<${chunk}>`; }).end("a")).then(note),
  pair() {
    const [near, far] = duplexPair();
    near.end("a");
    return consumers.text(far).then(note).then(() => note([far instanceof Writable, Duplex.from(["a"]).writable]));
  },
  inherited() {
    function Old() { Transform.call(this, { objectMode: true }); }
    require("node:util").inherits(Old, Transform);
    Old.prototype._transform = (chunk, _, done) => done(null, chunk + 1);
    return new Old().end(1).toArray().then(note);
  },
  async zlib() {
    const [gzip, gunzip] = [zlib.createGzip(), zlib.createGunzip()];
    gzip.pipe(gunzip);
    gzip.write("early");
    gzip.flush();
    note(`${await new Promise((resolve) => gunzip.once("data", resolve))}`);
    const large = Buffer.alloc(300000, "abc");
    note((await consumers.buffer(Readable.from([large]).pipe(zlib.createDeflate({ level: 0 })).pipe(zlib.createUnzip()))).equals(large));
    const [member, dictionary] = [zlib.gzipSync("ab"), Buffer.from("abc")];
    note(`${zlib.gunzipSync(Buffer.concat([member, member, Buffer.alloc(3)]))} ${zlib.inflateSync(zlib.deflateSync("abc", { dictionary }), { dictionary })}`);
    note(`${zlib.inflateRawSync(zlib.deflateRawSync(""))}${zlib.gunzipSync(member.subarray(0, -4), { finishFlush: zlib.constants.Z_SYNC_FLUSH })}`);
    for (const [bytes, options] of [[member.subarray(0, -1)], ["nonsense"], [member.with(-5, 0)], [member, { maxOutputLength: 1 }], [Buffer.alloc(0)]])
      await new Promise((resolve) => zlib.gunzip(bytes, options ?? {}, (error) => resolve(note(`${error?.code}: ${error?.message}`))));
    await promises.pipeline([member.subarray(0, 12)], zlib.createGunzip(), sink()).catch(report("cut"));
  },
  hash: () => consumers.text(Readable.from(["a"]).pipe(require("node:crypto").createHmac("md5", "k").setEncoding("hex"))).then(note),
};

(async () => {
  for (const [name, run] of Object.entries(cases)) {
    seen = [];
    await run();
    for (let turn = 0; turn < 10; turn++) await new Promise(setImmediate);
    console.log(`${name}: ${seen.join(", ")}`);
  }
  process.exitCode = 1;
  await promises.pipeline(Readable.from(["to ", "stdout\n"]), upper(), process.stdout);
  process.exitCode = 0;
})();
