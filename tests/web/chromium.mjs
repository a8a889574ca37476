// Debian's Chromium, drawing in software.
import fs from "node:fs";
import path from "node:path";
import { chromium } from "playwright-core";

export function launchChromium(...flags) {
    const programs = process.env.PATH.split(path.delimiter).map((each) => path.join(each, "chromium"));
    return chromium.launch({
        executablePath: programs.find(fs.existsSync),
        args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-quic", ...flags],
    });
}
