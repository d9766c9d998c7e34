// The modules that `src/builtin.rs` lists, as the host's own JavaScript sees them.

/** A function that a program passed in, which may take anything. */
type Listener = Function & { listener?: Listener };
type Done = (error?: Error | null) => void;
type Emitter = InstanceType<typeof import("./events.js")>;
type Failure = NodeJS.ErrnoException;
type Bytes = Buffer<ArrayBufferLike>;
type WithSignal = { signal?: AbortSignal };

/** What `callable` in `errors.js` gives. */
type Callable<Instance, Parameters extends unknown[]> = {
  new (...parameters: Parameters): Instance;
  (this: unknown, ...parameters: Parameters): Instance | void;
  prototype: Instance;
};

declare module "internal:native/errors" {
  export function coded(Class: ErrorConstructor, code: string, message: string): Failure;
  export function wrongType(name: string, expected: string, value: unknown): Failure;
  export function wrongValue(name: string, reason: string, value: unknown): Failure;
  export function outOfRange(name: string, range: string, value: unknown): Failure;
  export function missing(what: string): Failure;
  export function checkInteger(value: unknown, name: string, least: number, most: number): void;
}

declare module "internal:native/engine" {
  export function absent(owner: string, names: string): Record<string, Function>;
  export function areLooselyEqual(a: unknown, b: unknown): boolean;
  export function callText(callee: Function): string | undefined;
  export function colorDepth(environment: object): number;
  export function compile(code: string, name: string, realm: number): () => unknown;
  export function heapUsage(): [used: number, total: number, limit: number];
  export function ifLoaded(module: string): object | undefined;
  export function newRealm(): [realm: number, global: Record<PropertyKey, unknown>];
  export function width(text: string): number;
}

declare module "internal:native/loop" {
  export function cancel(handle: number): void;
  export function complete(callback: Function, ...values: unknown[]): void;
  export function context(): Map<object, unknown> | undefined;
  export function keepAlive(handle: number, isWanted: boolean): void;
  export function setContext(context: Map<object, unknown> | undefined): void;
  export function whenReadable(callback: () => void, descriptor: number): number;
  export function whenWritable(callback: () => void, descriptor: number): number;
}

declare module "internal:native/children" {
  export function endWriting(socket: number): void;
  export function imageForFork(): string | undefined;
  export function poll(readers: (number | null)[], writers: (number | null)[], milliseconds: number): void;
  export function reap(process: number): [code: number | null, signal: number | null] | undefined;
  export function spawn(
    file: string,
    words: string[],
    environment: string[],
    directory: string | undefined,
    stdio: (number | boolean)[],
    isDetached: boolean | undefined,
    user: number | undefined,
    group: number | undefined,
  ): number | [process: number, ...pipes: (number | null)[]];
  export function takeOver(descriptor: number): void;
  export function watchProcess(process: number): number;
}

declare module "internal:native/signals" {
  export function catchSignal(signal: number, isWanted: boolean): void;
  export function kill(process: number, signal: number): number;
  export function openSignalPipe(): number;
}

declare module "internal:native/terminal" {
  export function setRawMode(descriptor: number, isRaw: boolean): void;
  export function windowSize(descriptor: number): [columns: number, rows: number] | undefined;
}

declare module "internal:native/watch" {
  export function open(): number;
  export function add(descriptor: number, path: unknown): number;
  export function read(descriptor: number): [watch: number, isChange: boolean, name: Bytes | null][];
  export function remove(descriptor: number, watch: number): void;
}

declare module "internal:native/zlib" {
  export function crc32(data: unknown, start?: number): number;
  export function open(isDeflate: boolean, ...settings: [number, number, number, number, dictionary: unknown]): object;
  export function process(
    stream: object,
    input: Bytes,
    flush: number,
    room: number,
  ): [output: Bytes, used: number, hasEnded: boolean];
}

declare module "internal:crypto/hash" {
  export const standIn: object;
  export function digestSoFar(this: object): Bytes;
}

declare module "internal:process/terminal" {
  const prototype: object;
  export = prototype;
}

// Those that are written in Rust are as Node declares them.
declare module "internal:buffer" {
  import members = require("node:buffer");
  export = members;
}
declare module "internal:fs" {
  import members = require("node:fs");
  export = members;
}
declare module "internal:module" {
  import members = require("node:module");
  export = members;
}
declare module "internal:os" {
  import members = require("node:os");
  export = members;
}
declare module "internal:path" {
  import members = require("node:path");
  export = members;
}
declare module "internal:process" {
  import members = require("node:process");
  export = members;
}
declare module "internal:querystring" {
  import members = require("node:querystring");
  export = members;
}
declare module "internal:string_decoder" {
  import members = require("node:string_decoder");
  export = members;
}
declare module "internal:timers" {
  import members = require("node:timers");
  export = members;
}
declare module "internal:url" {
  import members = require("node:url");
  export = members;
}
declare module "internal:v8" {
  import members = require("node:v8");
  export = members;
}
declare module "internal:util" {
  import members = require("node:util");
  export = members;
}

// The others are checked against their sources.
declare module "internal:assert/error" {
  const members: typeof import("./assert/error.js");
  export = members;
}
declare module "internal:async_hooks" {
  const members: typeof import("./async_hooks.js");
  export = members;
}
declare module "internal:child_process/channel" {
  const members: typeof import("./child_process/channel.js");
  export = members;
}
declare module "internal:child_process/start" {
  const members: typeof import("./child_process/start.js");
  export = members;
}
declare module "internal:child_process/sync" {
  const members: typeof import("./child_process/sync.js");
  export = members;
}
declare module "internal:errors" {
  const members: typeof import("./errors.js");
  export = members;
}
declare module "internal:events" {
  const members: typeof import("./events.js");
  export = members;
}
declare module "internal:events/consumers" {
  const members: typeof import("./events/consumers.js");
  export = members;
}
declare module "internal:fs/copy" {
  const members: typeof import("./fs/copy.js");
  export = members;
}
declare module "internal:fs/glob" {
  const members: typeof import("./fs/glob.js");
  export = members;
}
declare module "internal:fs/streams" {
  const members: typeof import("./fs/streams.js");
  export = members;
}
declare module "internal:fs/watch" {
  const members: typeof import("./fs/watch.js");
  export = members;
}
declare module "internal:pipe" {
  const members: typeof import("./pipe.js");
  export = members;
}
declare module "internal:process/extras" {
  const members: typeof import("./process/extras.js");
  export = members;
}
declare module "internal:process/signals" {
  const members: typeof import("./process/signals.js");
  export = members;
}
declare module "internal:process/stdio" {
  const members: typeof import("./process/stdio.js");
  export = members;
}
declare module "internal:readline" {
  const members: typeof import("./readline.js");
  export = members;
}
declare module "internal:readline/cursor" {
  const members: typeof import("./readline/cursor.js");
  export = members;
}
declare module "internal:readline/editor" {
  const members: typeof import("./readline/editor.js");
  export = members;
}
declare module "internal:readline/keys" {
  const members: typeof import("./readline/keys.js");
  export = members;
}
declare module "internal:source_maps" {
  const members: typeof import("./source_maps.js");
  export = members;
}
declare module "internal:stream" {
  const members: typeof import("./stream.js");
  export = members;
}
declare module "internal:stream/compose" {
  const members: typeof import("./stream/compose.js");
  export = members;
}
declare module "internal:stream/duplex" {
  const members: typeof import("./stream/duplex.js");
  export = members;
}
declare module "internal:stream/finished" {
  const members: typeof import("./stream/finished.js");
  export = members;
}
declare module "internal:stream/operators" {
  const members: typeof import("./stream/operators.js");
  export = members;
}
declare module "internal:stream/pipeline" {
  const members: typeof import("./stream/pipeline.js");
  export = members;
}
declare module "internal:stream/readable" {
  const members: typeof import("./stream/readable.js");
  export = members;
}
declare module "internal:stream/state" {
  const members: typeof import("./stream/state.js");
  export = members;
}
declare module "internal:stream/writable" {
  const members: typeof import("./stream/writable.js");
  export = members;
}
declare module "internal:tty" {
  const members: typeof import("./tty.js");
  export = members;
}
declare module "internal:util/extras" {
  const members: typeof import("./util/extras.js");
  export = members;
}
declare module "internal:web/blob" {
  const members: typeof import("./web/blob.js");
  export = members;
}
declare module "internal:web/events" {
  const members: typeof import("./web/events.js");
  export = members;
}
