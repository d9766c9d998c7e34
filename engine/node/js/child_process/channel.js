// Messages between a parent and a forked child. In a child, it exports the members of `process`.
"use strict";
const { coded, missing, wrongType } = require("internal:errors");
const Pipe = require("internal:pipe");

/** @typedef {Pick<Emitter, "emit" | "listenerCount"> & { on(type: string, listener: Listener): unknown } & { connected?: boolean }} Owner */

/**
 * How messages are written. `size` is that of the first message, or zero if it has not all come.
 * @type {Record<string, { encode(message: unknown): string | Bytes, size(bytes: Bytes): number, decode(bytes: Bytes): unknown }>}
 */
const FORMATS = {
  json: {
    encode: (message) => `${JSON.stringify(message)}\n`,
    size: (bytes) => bytes.indexOf(10) + 1,
    decode: (bytes) => JSON.parse(bytes.toString()),
  },
  advanced: {
    encode(message) {
      const whole = Buffer.concat([Buffer.alloc(4), require("internal:v8").serialize(message)]);
      whole.writeUInt32BE(whole.length - 4);
      return whole;
    },
    size: (bytes) => (bytes.length >= 4 && bytes.length >= bytes.readUInt32BE() + 4 ? bytes.readUInt32BE() + 4 : 0),
    decode: (bytes) => require("internal:v8").deserialize(bytes.subarray(4)),
  },
};

/** Gives the members that `owner` needs. @param {Owner} owner @param {number} descriptor */
function connect(owner, descriptor, serialization = "json") {
  const [pipe, format] = [new Pipe(descriptor, {}), FORMATS[serialization]];
  /** Messages wait for a listener. @type {unknown[]} */
  const waiting = [];
  const deliver = () =>
    waiting.length > 0 && owner.listenerCount("message") > 0 && owner.emit("message", waiting.shift(), undefined);
  let [held, length] = [Buffer.alloc(0), 0];
  pipe.on("data", (/** @type {Bytes} */ chunk) => {
    // Doubling the room keeps a long message linear.
    if (length + chunk.length > held.length)
      held = Buffer.concat([held.subarray(0, length), chunk], 2 * (length + chunk.length));
    length += chunk.copy(held, length);
    if (serialization === "json" && !chunk.includes(10)) return;
    for (
      let size;
      (size = format.size(held.subarray(0, length))) > 0;
      [held, length] = [held.subarray(size), length - size]
    ) {
      waiting.push(format.decode(held.subarray(0, size)));
      process.nextTick(deliver);
    }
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
      if (owner.connected) return pipe.write(format.encode(message), report);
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
  delete process.env.NODE_CHANNEL_FD;
  delete process.env.NODE_CHANNEL_SERIALIZATION_MODE;
  require("internal:native/children").takeOver(Number(NODE_CHANNEL_FD));
  toParent = Object.assign(
    module.exports,
    connect(process, Number(NODE_CHANNEL_FD), NODE_CHANNEL_SERIALIZATION_MODE),
  ).channel;
  noteListeners();
}
