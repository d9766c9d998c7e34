// Index orders, and search them for misspelt words.
import Fuse from "fuse.js";
import { readFileSync } from "fs";
import { report } from "./_report.js";

function main([file, ...queries]) {
  const keys = ["customer.name", "customer.email", "customer.address.city", { name: "items.title", weight: 2 }];
  const index = new Fuse(JSON.parse(readFileSync(file, "utf8")), { keys, includeScore: true, includeMatches: true, threshold: 0.4 });
  const found = queries.map((query) => index.search(query));
  console.log(`hits=${found.map((hits) => hits.length)}`);
  report("best", JSON.stringify(found.map((hits) => hits.slice(0, 20).map(({ item, score, matches }) => [item.id, score.toFixed(6), matches[0].indices]))));
}
main(process.argv.slice(2));
