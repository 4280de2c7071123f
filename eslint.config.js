import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["*", "!web/", "!tests/", "!docs/", "!eslint.config.js"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: ["error", "always", { null: "ignore" }],
      "max-lines": ["error", 300],
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Users' text must stay text: build elements with h().",
        })),
      ],
    },
  },
  // Tests run in Node and hand some of their functions to the page.
  { files: ["tests/**", "docs/**"], languageOptions: { globals: globals.node } },
];
