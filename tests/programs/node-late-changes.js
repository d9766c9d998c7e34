const { createHash, createHmac } = require("crypto");
const { Readable, promises } = require("stream");

console.log(require("fs").mkdirSync("made/deep", { recursive: true }));
for (const zone of ["UTC", "Asia/Tokyo"]) {
  process.env.TZ = zone;
  console.log(new Date(0).getHours());
}
(async () => {
  const hash = createHash("md5");
  await promises.pipeline(Readable.from(["a", "b"]), hash);
  console.log(hash.digest("hex"));
  Readable.from(["a"]).pipe(createHmac("sha1", "key")).setEncoding("hex").on("data", console.log);
})();
