// Export the lines of orders as CSV, a file for each status and one for all, and total them from those files.
import Papa from "papaparse";
import { readFileSync } from "fs";
import { report } from "./_report.js";

function main([file]) {
  const lines = JSON.parse(readFileSync(file, "utf8")).flatMap(({ id, status, placed, customer, note, items }) =>
    items.map((item) => ({ id, status, placed, name: customer.name, email: customer.email, place: `${customer.address.city}, ${customer.address.country}`, note, ...item })));
  for (const status of ["all", ...new Set(lines.map((line) => line.status))]) {
    const csv = Papa.unparse(lines.filter((line) => status === "all" || line.status === status), { escapeFormulae: true });
    const { data, errors } = Papa.parse(csv, { header: true, dynamicTyping: true, skipEmptyLines: true });
    console.log(`${status}: rows=${data.length} errors=${errors.length} total=${data.reduce((sum, row) => sum + row.quantity * row.price, 0)}`);
    if (status === "all") report("rows", csv + JSON.stringify(data));
  }
}
main(process.argv.slice(2));
