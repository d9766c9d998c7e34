import { initials } from "./initials.mjs";

for (const name of process.argv.slice(2)) console.log(`${name}: ${initials(name)}`);
