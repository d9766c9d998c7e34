// Messages between a parent and a forked child, as lines of JSON. In a child, it exports the members of `process`.
"use strict";
const { coded, missing, wrongType } = require("internal:errors");
const Pipe = require("internal:pipe");

/** @typedef {Pick<Emitter, "emit" | "listenerCount"> & { on(type: string, listener: Listener): unknown } & { connected?: boolean }} Owner */

/** Gives the members that `owner` needs. @param {Owner} owner @param {number} descriptor */
function connect(owner, descriptor) {
  const pipe = new Pipe(descriptor, { encoding: "utf8" });
  /** Messages wait for a listener. @type {unknown[]} */
  const waiting = [];
  const deliver = () =>
    waiting.length > 0 && owner.listenerCount("message") > 0 && owner.emit("message", waiting.shift(), undefined);
  let partial = "";
  pipe.on("data", (/** @type {string} */ text) => {
    const lines = text.split("\n");
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? "";
    for (const line of lines) (waiting.push(JSON.parse(line)), process.nextTick(deliver));
  });
  owner.on(
    "newListener",
    (/** @type {unknown} */ type) => type === "message" && waiting.forEach(() => process.nextTick(deliver)),
  );
  // A failed write is reported to whoever sent the message.
  pipe.on("error", () => {});
  pipe.on("close", () => ((owner.connected = false), owner.emit("disconnect")));
  return {
    channel: pipe,
    connected: true,
    /** @param {unknown} message @param {unknown[]} rest */
    send(message, ...rest) {
      if (message === undefined) throw coded(TypeError, "ERR_MISSING_ARGS", 'The "message" argument must be specified');
      if (["function", "symbol", "bigint"].includes(typeof message))
        throw wrongType("message", "one of type string, object, number, or boolean", message);
      if (typeof rest[0] === "object" && rest[0]) throw missing("sending handles to another process");
      const callback = rest.find((value) => typeof value === "function");
      /** @type {Done} */
      const report = (error) => void (callback ? callback(error ?? null) : error && owner.emit("error", error));
      if (owner.connected) return pipe.write(`${JSON.stringify(message)}\n`, report);
      process.nextTick(report, coded(Error, "ERR_IPC_CHANNEL_CLOSED", "Channel closed"));
      return false;
    },
    disconnect() {
      if (!owner.connected)
        return void owner.emit("error", coded(Error, "ERR_IPC_DISCONNECTED", "IPC channel is already disconnected"));
      owner.connected = false;
      pipe.end(() => pipe.destroy());
    },
  };
}

/** @type {InstanceType<typeof Pipe> | undefined} */
let toParent;

/** The channel to the parent keeps a child alive only while something listens to it. */
function noteListeners() {
  const isHeard = process.listenerCount("message") + process.listenerCount("disconnect") > 0;
  toParent?.[isHeard ? "ref" : "unref"]();
}

module.exports = { connect, noteListeners };

const { NODE_CHANNEL_FD, NODE_CHANNEL_SERIALIZATION_MODE } = process.env;
if (NODE_CHANNEL_FD !== undefined) {
  if (NODE_CHANNEL_SERIALIZATION_MODE === "advanced") throw missing("the advanced serialization of messages");
  delete process.env.NODE_CHANNEL_FD;
  delete process.env.NODE_CHANNEL_SERIALIZATION_MODE;
  require("internal:native/system").takeOver(Number(NODE_CHANNEL_FD));
  toParent = Object.assign(module.exports, connect(process, Number(NODE_CHANNEL_FD))).channel;
  noteListeners();
}
