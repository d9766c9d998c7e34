// Compile one stylesheet.
import { compileString } from "sass";
import { readFileSync } from "fs";
import { report } from "./_report.js";

function main([file]) {
  report("css", compileString(readFileSync(file, "utf8")).css);
}
main(process.argv.slice(2));
