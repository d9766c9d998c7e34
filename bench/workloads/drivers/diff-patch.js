// Make a patch between two files, apply it, and compare their openings word by word.
import { applyPatch, createTwoFilesPatch, diffWords } from "diff";
import { readFileSync } from "fs";
import { report } from "./_report.js";

function main([oldFile, newFile]) {
  const [before, after] = [oldFile, newFile].map((file) => readFileSync(file, "utf8"));
  const patch = createTwoFilesPatch(oldFile, newFile, before, after);
  console.log(`applies=${applyPatch(before, patch) === after}`);
  report("patch", patch);
  const words = diffWords(before.slice(0, 3000), after.slice(0, 3000));
  report("words", words.map(({ added, removed, value }) => (added ? `{+${value}+}` : removed ? `[-${value}-]` : value)).join(""));
}
main(process.argv.slice(2));
