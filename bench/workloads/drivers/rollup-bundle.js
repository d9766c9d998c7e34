// Bundle an ES module graph into CommonJS, with tree shaking.
import { rollup } from "rollup";
import { report } from "./_report.js";

async function main([input]) {
  const bundle = await rollup({ input, external: (id) => id.startsWith("node:"), onwarn() {} });
  const { output } = await bundle.generate({ format: "cjs", exports: "named" });
  console.log(`modules=${Object.keys(output[0].modules).length} exports=${output[0].exports.length}`);
  report("bundle", output[0].code);
}
main(process.argv.slice(2));
