import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["dist/"] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "no-var": "error",
      "prefer-const": "error",
      // Users' text must stay text.
      "no-restricted-properties": ["error", ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property }))],
    },
  },
  { files: ["*.js"], languageOptions: { globals: globals.node } },
  { files: ["src/**", "bench/**"], languageOptions: { globals: { ...globals.browser, Go: "readonly", compiledProgram: "readonly" } } },
  { files: ["src/worker.js"], languageOptions: { globals: { VERSION: "readonly", ASSETS: "readonly" } } },
];
