// Paths are relative to the repository's root, where check.sh runs ESLint.

import js from "@eslint/js";
import globals from "globals";

const MARKUP_SINKS = ["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe"];

export default [
  js.configs.recommended,
  {
    rules: {
      eqeqeq: ["error", "always", { null: "ignore" }],
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-var": "error",
      "prefer-const": ["error", { destructuring: "all" }],
      "no-restricted-properties": [
        "error",
        ...MARKUP_SINKS.map((property) => ({ property, message: "Text must stay text." })),
      ],
    },
  },
  { files: ["src/web/assets/*.js"], languageOptions: { globals: globals.browser } },
  {
    files: ["integration/web/*.js", "config/opencode/*.js", "config/pi/*.js"],
    languageOptions: { globals: globals.node },
  },
];
