// Render a long Markdown document to HTML, finding bare links and setting quotes.
import markdownIt from "markdown-it";
import { readFileSync } from "fs";
import { report } from "./_report.js";

function main([file]) {
  report("html", markdownIt({ html: true, linkify: true, typographer: true }).render(readFileSync(file, "utf8")));
}
main(process.argv.slice(2));
