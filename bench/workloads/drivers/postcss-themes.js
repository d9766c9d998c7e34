// Scope each stylesheet of a folder to a class, and merge them, as a build step does.
import postcss from "postcss";
import { readdirSync, readFileSync } from "fs";
import { report } from "./_report.js";

const scope = (name) => ({
  postcssPlugin: "scope",
  Once: (root) => root.walkRules((rule) => { rule.selectors = rule.selectors.map((selector) => `.${name} ${selector}`); }),
  Comment: (comment) => { comment.remove(); },
  Declaration: { color: (declaration) => { declaration.cloneBefore({ prop: "--ink" }); } },
});

async function main([folder]) {
  const sheets = [];
  for (const file of readdirSync(folder).filter((name) => /(?<!\.min)\.css$/.test(name)).sort()) {
    const result = await postcss([scope(file.slice(0, -4))]).process(readFileSync(`${folder}/${file}`, "utf8"), { from: undefined });
    sheets.push(result.css);
  }
  console.log(`sheets=${sheets.length}`);
  report("css", sheets.join("\n"));
}
main(process.argv.slice(2));
