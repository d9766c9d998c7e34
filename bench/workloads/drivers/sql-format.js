// Format a file of queries.
import { format } from "sql-formatter";
import { readFileSync } from "fs";
import { report } from "./_report.js";

function main([file]) {
  report("sql", format(readFileSync(file, "utf8"), { language: "postgresql", keywordCase: "upper" }));
}
main(process.argv.slice(2));
