import js from "@eslint/js";
import globals from "globals";

export default [
  // The lint findings in the inputs are what a workload measures.
  { ignores: ["**/target", "**/dist", "**/node_modules", "bench/workloads/inputs"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ["bench/workloads/drivers/react-ssr.js"],
    languageOptions: { parserOptions: { ecmaFeatures: { jsx: true } } },
    // The core rule does not see a use in JSX.
    rules: { "no-unused-vars": "off" },
  },
  { files: ["{engine,examples,tests}/**/*.js"], languageOptions: { sourceType: "commonjs" } },
  {
    // These are fragments to compile, never run, and they show the corners of the language on purpose.
    files: ["engine/frontend/tests/golden/*"],
    rules: { "no-unused-vars": "off", "no-undef": "off", "no-sparse-arrays": "off", "no-fallthrough": "off" },
  },
  // Holes are among the things that these programs test.
  { files: ["tests/programs/*"], rules: { "no-sparse-arrays": "off" } },
];
