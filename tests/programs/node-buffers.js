// `Buffer`, and the decoders of text: results, and the errors for wrong arguments.
const { StringDecoder } = require("node:string_decoder");
const buffer = require("node:buffer");
const show = (...actions) => {
  for (const action of actions) {
    try {
      console.log(action());
    } catch (error) {
      console.log(error.name, error.code, error.message);
    }
  }
};
const abc = () => Buffer.from("abcabc");
const memory = new Uint8Array([1, 2, 3, 4]).buffer;
show(
  () => [Buffer.from([257, -1, "3", 1.5]), Buffer.from(memory, 1, 2), Buffer.from(new Uint16Array([258])), Buffer.of(1, 2)],
  () => [Buffer.from({ length: 2, 0: 7 }), Buffer.from(new String("a")), Buffer.from(abc().toJSON()), Buffer.from({ [Symbol.toPrimitive]: () => "b" })],
  () => Buffer.from(memory, 5), () => Buffer.from(memory, 1, 4), () => Buffer.from(1), () => Buffer.from({}), () => Buffer.from("a", "nope"),
  () => [Buffer.from("61zz62", "hex"), Buffer.from("YW Jj\nZA=x", "base64"), Buffer.from("_-8", "base64"), Buffer.from("é\ud800", "utf8"), Buffer.from("€", "latin1")],
  () => ["é😀\ud800", "YQ==", "abc"].flatMap((text) => ["utf8", "base64", "hex", "ucs2", "nope"].map((name) => Buffer.byteLength(text, name))).join(),
  () => Buffer.byteLength(1), () => Buffer.alloc("1"), () => [Buffer.alloc(5, "ab"), Buffer.alloc(3, "ff00", "hex"), Buffer.alloc(2, 257), Buffer.alloc(2, true)],
  () => [abc().fill("xy", 1), abc().fill("", 1, 2), abc().fill("00", 2, "hex"), abc().fill(abc().subarray(1, 3), 3), abc().fill(1, 9), abc().fill("é", "latin1")],
  () => abc().fill("zz", "hex"), () => abc().fill(1, -1), () => abc().fill(1, 0, 7), () => abc().fill("a", 0, 1, "nope"), () => abc().fill(1, "2"),
  () => abc().fill(Buffer.alloc(0)), () => abc().fill("a", 0, 1, 2), () => [abc().fill(), abc().fill(null), abc().fill({ valueOf: () => 3 })],
  () => [abc().write("€€€", 1), abc().write("6162", "hex"), abc().write("xyz", 1, 2), abc().write("xy", 5, "utf16le"), abc().utf8Write("é", 5)],
  () => abc().write("a", 7), () => abc().write(1), () => abc().write("a", 0, 9),
  () => [abc().toString("utf8", -1, 2), abc().toString("hex", 4), abc().toString(undefined, 3, 1), abc().latin1Slice(1, 2), Buffer.from([0xe2, 0x82, 0x41, 0xff]).toString()],
  () => [abc().indexOf("c"), abc().indexOf("c", -2), abc().indexOf(99 + 256), abc().indexOf(""), abc().indexOf("", 9), abc().indexOf("6361", "hex"), abc().includes(abc())],
  () => [abc().lastIndexOf("ab"), abc().lastIndexOf("ab", 2), abc().lastIndexOf("a", -9), abc().lastIndexOf("b", null), abc().lastIndexOf(""), Buffer.from([0, 97, 0, 0]).indexOf("a", "ucs2")],
  () => abc().indexOf({}), () => [abc().compare(abc(), 3, 6, 0, 3), abc().compare(abc(), 1), Buffer.compare(abc(), Buffer.of(200)), abc().equals(new Uint8Array(abc()))],
  () => abc().equals("a"), () => abc().compare(abc(), 0, 7), () => [abc().copy(Buffer.alloc(2)), abc().copy(abc(), 9), abc().copy(abc(), 1, 2, 4)],
  () => abc().copy(abc(), -1), () => abc().copy(abc(), 0, 7), () => ((bytes) => (bytes.copy(bytes, 1), bytes.toString()))(abc()),
  () => [Buffer.concat([abc(), Buffer.of(1)], 8), Buffer.concat([abc()], 1), Buffer.concat([], 3)], () => Buffer.concat([abc(), "a"]), () => Buffer.concat("a"),
  () => [abc().slice(-2), abc().subarray(4, 1), abc().map((byte) => byte + 1), abc().filter((byte) => byte > 98), Buffer.copyBytesFrom(new Uint16Array([1, 2, 3]), 1, 1)],
  () => [abc().swap16(), Buffer.isBuffer(abc().slice(1)), Buffer.isBuffer(new Uint8Array()), Buffer.isEncoding("UTF-8"), Buffer.isEncoding("")], () => abc().swap32(),
  () => [buffer.transcode(Buffer.from("é€"), "utf8", "latin1"), buffer.isUtf8(Buffer.of(0xff)), buffer.isAscii(memory), atob(" YW Jj"), btoa("é")],
  () => atob("a"), () => atob("é"), () => btoa("€"),
);
const numbers = Buffer.from("f1f2f3f4f5f6f7f8", "hex");
for (const name of Object.keys(Buffer.prototype).filter((name) => /^read(?!.*Uint)/.test(name)).sort()) {
  const [value, copy] = [numbers[name](0, 5), Buffer.alloc(8)];
  console.log(name, value, copy[name.replace("read", "write")](value, 0, 5), copy.toString("hex"));
}
show(
  () => numbers.readUInt32LE(5), () => numbers.readUInt8(0.5), () => numbers.readUInt8("0"), () => abc().readDoubleBE(), () => numbers.readIntLE(0, 7), 
  () => numbers.writeUInt8(256), () => numbers.writeInt16BE(-32769), () => numbers.writeUIntLE(2 ** 48, 0, 6), () => numbers.writeIntLE(2 ** 40, 0, 5),
  () => numbers.writeBigInt64LE(2n ** 63n), () => numbers.writeBigUInt64LE(-1n), () => [numbers.writeInt8(-1.9), numbers.writeUInt8("7", 1), numbers.writeUInt8(NaN, 2), numbers],
);
for (const name of ["utf8", "base64", "hex"]) {
  const decoder = new StringDecoder(name);
  const bytes = Buffer.from("a€😀");
  console.log([...bytes.subarray(0, -1)].map((byte) => decoder.write(Buffer.of(byte))).join("|"), decoder.lastNeed, decoder.end());
}
const streaming = new TextDecoder();
const target = new Uint8Array(4);
show(
  () => new StringDecoder("nope"), () => new StringDecoder().write(1), () => new StringDecoder().end("text"),
  () => ((decoder, bytes) => [decoder.write(bytes.subarray(0, 4)), decoder.end(bytes.subarray(4))])(new StringDecoder("ucs2"), Buffer.from("a😀", "ucs2")),
  () => [streaming.decode(Buffer.of(0xef, 0xbb, 0xbf, 0xe2), { stream: true }), streaming.decode(Buffer.of(0x82, 0xac, 0xe2)), streaming.decode()],
  () => [new TextDecoder("latin1").decode(Buffer.of(0x80)), new TextDecoder("utf-16le").decode(memory), new TextDecoder("utf8", { ignoreBOM: true }).decode(Buffer.from("\ufeff")).length],
  () => new TextDecoder("utf-8", { fatal: true }).decode(Buffer.of(0xff)), () => new TextDecoder("nope"),
  () => [new TextEncoder().encodeInto("a€é", target), target, new TextEncoder().encode()],
);
const blob = new File(["a", Buffer.from("é"), new Blob([memory])], "name", { type: "Text/Plain", lastModified: 1 });
blob.slice(0, 3).text().then((text) => console.log(blob, text));
