// Runs the Khronos validator on the files named on standard input, a line each, and prints their errors and warnings.
"use strict";

const fs = require("fs");
const path = require("path");
const validator = require("gltf-validator");

const WARNING = 1; // and 0 is an error

async function problemsOf(file) {
    const beside = async (uri) => fs.readFileSync(path.join(path.dirname(file), decodeURIComponent(uri)));
    try {
        const report = await validator.validateBytes(new Uint8Array(fs.readFileSync(file)), {
            externalResourceFunction: async (uri) => new Uint8Array(await beside(uri)),
            maxIssues: 0,
        });
        return report.issues.messages
            .filter((issue) => issue.severity <= WARNING)
            .map((issue) => `${issue.code} at ${issue.pointer || issue.offset}: ${issue.message}`);
    } catch (error) {
        return [String(error)];
    }
}

async function main() {
    for (const file of fs.readFileSync(0, "utf8").split("\n").filter(Boolean)) {
        for (const problem of await problemsOf(file)) {
            console.log(`${file}: ${problem}`);
        }
    }
}

main();
