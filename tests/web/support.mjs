// What the browser tests share: the built programs, a folder, Chromium, and a server on loopback.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import path from "node:path";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { launchChromium } from "./chromium.mjs";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const DATA = path.join(ROOT, "tests/data");
export const DEMO = path.join(ROOT, "pipelines/demo/content");
const BIN = path.resolve(process.env.SIMBAKE_BIN ?? path.join(ROOT, "build/bin"));
export const PLAYER = path.join(BIN, "../share/simbake/simplay.js");

export const DESKTOP = { viewport: { width: 800, height: 500 } };
export const PHONE = { viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true };

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "simbake-web-"));
const closers = [() => fs.rmSync(folder, { recursive: true })];
after(async () => {
    for (const close of closers.reverse()) {
        await close();
    }
});

export function inFolder(name) {
    return path.join(folder, name);
}

export function write(name, content) {
    fs.mkdirSync(path.dirname(inFolder(name)), { recursive: true });
    fs.writeFileSync(inFolder(name), content);
    return inFolder(name);
}

export function run(program, ...words) {
    return execFileSync(path.join(BIN, program), words.map(String), { cwd: folder, encoding: "utf8", stdio: "pipe" });
}

// Returns the address of a new page of that source.
let pages = 0;
export function convert(source, ...flags) {
    const name = `page-${++pages}.html`;
    run("simbake", "convert", source, name, ...flags);
    return pathToFileURL(inFolder(name)).href;
}

export async function launch(...flags) {
    const browser = await launchChromium(...flags);
    closers.push(() => browser.close());
    return browser;
}

const browser = await launch();

// Opens a page, which is closed with the test. That fails if a script threw, or if a page on the disk asked for more.
export async function visit(t, url, device = DESKTOP, { using = browser, before = () => {} } = {}) {
    const page = await using.newPage(device);
    const faults = [];
    page.setDefaultTimeout(Number(process.env.TEST_TIMEOUT_MS ?? 600_000));
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("request", (request) => url.startsWith("file:") && request.url() !== url && faults.push(request.url()));
    t.after(async () => {
        await page.close();
        assert.deepEqual(faults, []);
    });
    await page.addInitScript(before);
    await page.goto(url);
    return page;
}

export async function play(t, url, device = DESKTOP, options = {}) {
    const page = await visit(t, url, device, options);
    await page.evaluate(() => simplay.ready);
    return page;
}

export function get(page, name) {
    return page.evaluate((name) => simplay.get(name), name);
}

// The picture once two more frames have been drawn, as a PNG file.
export async function picture(page) {
    await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
    return page.locator("canvas").screenshot();
}

// How two PNG files of one size differ: the mean over all channels, from 0 to 255.
export function difference(page, ...files) {
    return page.evaluate(
        async (texts) => {
            const pixels = async (text) => {
                const bitmap = await createImageBitmap(new Blob([Uint8Array.from(atob(text), (c) => c.charCodeAt(0))]));
                const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d");
                context.drawImage(bitmap, 0, 0);
                return context.getImageData(0, 0, bitmap.width, bitmap.height).data;
            };
            const [a, b] = await Promise.all(texts.map(pixels));
            const total = a.reduce((sum, value, i) => sum + Math.abs(value - b[i]), 0);
            return a.length === b.length ? total / (a.length * 0.75) : Infinity;
        },
        files.map((file) => file.toString("base64")),
    );
}

// Serves the folder. `sent` gets the name and the size of each answer.
export async function serve({ ranges = true } = {}) {
    const sent = [];
    const server = http.createServer((request, response) => {
        const name = decodeURIComponent(request.url.slice(1));
        if (!fs.existsSync(inFolder(name))) {
            response.writeHead(404).end();
            return;
        }
        const whole = fs.readFileSync(inFolder(name));
        const [, first, last] = (ranges && /^bytes=(\d+)-(\d+)$/.exec(request.headers.range)) || [];
        const bytes = first ? whole.subarray(Number(first), Number(last) + 1) : whole;
        const range = `bytes ${first}-${Number(first) + bytes.length - 1}/${whole.length}`;
        sent.push({ name, size: bytes.length });
        response.setHeader("Cache-Control", "no-store");
        response.writeHead(first ? 206 : 200, first ? { "Content-Range": range } : {}).end(bytes);
    });
    await new Promise((listening) => server.listen(0, "127.0.0.1", () => listening(0)));
    closers.push(() => void server.close().closeAllConnections());
    const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
    return { url: `http://127.0.0.1:${port}`, sent };
}
