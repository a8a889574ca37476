import js from "@eslint/js";
import globals from "globals";

export default [
    { ignores: ["build/"] },
    js.configs.recommended,
    {
        rules: {
            curly: "error",
            eqeqeq: "error",
            "max-len": ["error", 120],
            "no-eval": "error",
            "no-var": "error",
            "prefer-const": "error",
        },
    },
    { files: ["tools/web/**"], languageOptions: { globals: globals.browser } },
    { files: ["tests/**"], languageOptions: { globals: globals.node } },
    // These hand functions to the browser.
    {
        files: ["tests/web/**", "tests/bench/**"],
        languageOptions: { globals: { ...globals.browser, simplay: "readonly" } },
    },
];
