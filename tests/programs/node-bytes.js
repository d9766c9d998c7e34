// Buffers, encodings, hashes, compression, URLs and contexts.
const crypto = require("crypto");
const url = require("url");
const vm = require("vm");
const zlib = require("zlib");
const bytes = Buffer.from("aé€𝒳?>");
for (const encoding of ["utf8", "hex", "base64", "base64url", "latin1", "utf16le"]) {
  const decoder = new (require("string_decoder").StringDecoder)(encoding);
  console.log(JSON.stringify([...bytes].map((byte) => decoder.write(Buffer.of(byte)))), Buffer.from(bytes.toString(encoding), encoding).equals(bytes));
}
const small = Buffer.alloc(8, "xy");
console.log(small.write("a€€", 2), small.writeInt16BE(-2), small, small.readUInt32LE(1), bytes.indexOf("€"), Buffer.concat([small, bytes], 9).toJSON());
console.log(new TextDecoder().decode(Buffer.of(0xef, 0xbb, 0xbf, 97, 0xff)), new TextEncoder().encode("é"), btoa("é"), atob("YQ"));
console.log(crypto.createHash("md5").update("a").digest("hex"), crypto.createHmac("sha256", "k").update("a").digest("base64"), crypto.randomUUID().length);
console.log(zlib.gunzipSync(zlib.gzipSync("a".repeat(999))).length, zlib.inflateSync(Buffer.from("eJxLBAAAYgBi", "base64")), zlib.crc32("a"));
const address = new URL("../é x?a=1&b=%20", "https://U:p@Example.test:443/a/b/c");
address.searchParams.append("c", "d e&");
address.port = 81;
console.log(address.href, address.searchParams, URL.canParse("nope"), url.pathToFileURL("/a b#?%").href, url.fileURLToPath("file:///a%20b"));
console.log(url.parse("http://a:b@c.test:8/d?e=f#g", true), url.resolve("a/b", "../../c"), url.resolve("/a/b", "c"), require("querystring").parse("a=1&a=2&b"));
console.log([...new Intl.Segmenter().segment("e\u0301👍🏽!")], ["b10", "B2", "a"].sort(new Intl.Collator("en", { numeric: true }).compare));
const sandbox = { count: 1 };
console.log(vm.runInNewContext("var made = ++count; [typeof process, made].join()", sandbox), sandbox);
