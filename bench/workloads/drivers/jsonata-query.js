// Answer queries in a JSON query language.
import jsonata from "jsonata";
import { readFileSync } from "fs";
import { report } from "./_report.js";

const QUERIES = {
  revenue: "$[status = 'paid']{customer.address.country: $sum(items.(quantity * price))}",
  largest: "$^(>$count(items), id)[[0..9]].{'id': id, 'who': $uppercase(customer.name), 'what': $join(items.sku, '+')}",
  titles: "$distinct(items[$contains(title, /chair|lamp/i) and quantity > 1].title) ~> $sort()",
};

async function main([file, count]) {
  const orders = JSON.parse(readFileSync(file, "utf8")).slice(0, Number(count));
  const answers = {};
  for (const [name, query] of Object.entries(QUERIES)) answers[name] = await jsonata(query).evaluate(orders);
  report("answers", JSON.stringify(answers));
}
main(process.argv.slice(2));
