// A page as its visitor uses it: by mouse, keyboard and touch.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { DATA, DEMO, DESKTOP, PHONE } from "./support.mjs";
import { convert, difference, get, launch, picture, play, visit, write } from "./support.mjs";

const CUBE = "CreateMeshBuilder\nCube,1\nSetColor,200,40,40\n";
write("cube.csv", CUBE);
const SLIDING = write("sliding.animated", "[Object]\nStates = cube.csv\nTranslateXFunction = doors\n");
const WAGON = convert(`${DEMO}/wagon/wagon.animated`, "--option", "attributes=paused");

// Moves fingers, each a list of points, and lifts them. The steps are dated 10 ms apart, however busy the machine is.
async function touch(page, ...fingers) {
    const device = await page.context().newCDPSession(page);
    let timestamp = Date.now() / 1000;
    const send = (type, touchPoints) =>
        device.send("Input.dispatchTouchEvent", { type, touchPoints, timestamp: (timestamp += 0.01) });
    for (const step of fingers[0].keys()) {
        const touchPoints = fingers.map((points, id) => ({ x: points[step][0], y: points[step][1], id }));
        await send(step ? "touchMove" : "touchStart", touchPoints);
    }
    await send("touchEnd", []);
}

test("a slider moves its part, by the mouse and by keys, until it is let go", async (t) => {
    const page = await play(t, convert(SLIDING));
    const slider = page.getByRole("slider", { name: "doors", exact: true });
    const box = await slider.boundingBox();
    await page.mouse.click(box.x + box.width / 2, box.y + box.height / 2);
    assert.equal(await get(page, "doors"), 0.5);
    await page.waitForFunction(() => Math.abs(simplay.get("cube.x")) === 0.5);
    await slider.press("End");
    await page.waitForFunction(() => Math.abs(simplay.get("cube.x")) === 1);
    await page.getByRole("button", { name: "Let go of doors" }).click();
    await page.waitForFunction(() => simplay.get("cube.x") === 0);
});

test("the controls follow what a script sets", async (t) => {
    const page = await play(t, convert(SLIDING, "--set", "doors=0.25"));
    assert.equal(await page.locator("[name=doors]").inputValue(), "0.25");
    await page.evaluate(() => simplay.set("DOORS", 0.75));
    await page.waitForFunction(() => document.querySelector("input[name=doors]")["value"] === "0.75");
    await assert.rejects(get(page, "nothing.x"), /there is no signal or node for 'nothing.x'/);
});

test("a finger turns the view, two zoom it, and one works a slider", async (t) => {
    const page = await play(t, WAGON, PHONE);
    const first = await picture(page);
    await touch(page, [[100, 150], [150, 150], [250, 160]]);
    const turned = await picture(page);
    assert.ok((await difference(page, first, turned)) > 2);
    await touch(page, [[160, 150], [130, 150], [80, 150]], [[200, 150], [230, 150], [280, 150]]);
    assert.ok((await difference(page, turned, await picture(page))) > 2);
    await page.getByRole("button", { name: "Reset view" }).tap();
    assert.equal(await difference(page, first, await picture(page)), 0);

    const slider = page.locator("[name=darkness]");
    await slider.scrollIntoViewIfNeeded();
    const { x, y, width, height } = await slider.boundingBox();
    await touch(page, [8, 60, width - 2].map((right) => [x + right, y + height / 2]));
    assert.equal(await get(page, "darkness"), 1);
});

test("a button takes the first tap after a quick swipe", async (t) => {
    const page = await play(t, WAGON, PHONE);
    const pause = page.getByRole("button", { name: "Pause" });
    await touch(page, [60, 100, 160, 220, 300].map((x) => [x, 150]));
    await pause.tap();
    await picture(page);
    assert.equal(await pause.getAttribute("aria-pressed"), "false");
});

test("it all fits a phone, with room for a finger", async (t) => {
    const page = await play(t, convert(`${DATA}/cabs`), PHONE);
    for (const control of await page.locator(":is(button, input, summary, canvas):visible").all()) {
        const { x, width, height } = await control.evaluate((e) => (e.closest("label") ?? e).getBoundingClientRect());
        assert.ok(x >= 0 && x + width <= PHONE.viewport.width && height >= 36, await control.ariaSnapshot());
    }
    assert.ok((await page.locator("canvas").boundingBox()).height > PHONE.viewport.height * 0.45);
});

test("keys turn the view and pause, and Tab leaves the picture", async (t) => {
    const page = await play(t, WAGON);
    const first = await picture(page);
    await page.keyboard.down("ArrowLeft");
    while ((await difference(page, first, await picture(page))) < 2) {
        continue;
    }
    await page.keyboard.up("ArrowLeft");
    await page.keyboard.press("Space");
    assert.equal(await page.evaluate(() => simplay.paused), false);
    await page.keyboard.press("Tab");
    assert.equal(await page.locator(":focus").textContent(), "Pause");
});

test("a line is ridden, and from any station", async (t) => {
    const page = await play(t, convert(`${DEMO}/line.csv`), { viewport: { width: 600, height: 300 } });
    const first = await picture(page);
    await page.evaluate(() => simplay.seek(20));
    const position = await get(page, "ride.position");
    await page.waitForFunction((from) => simplay.get("ride.position") > from + 2, position);
    assert.ok((await difference(page, first, await picture(page))) > 2);
    const stations = page.getByRole("combobox", { name: "Ride from a station" });
    await stations.selectOption({ index: (await stations.locator("option").count()) - 1 });
    await page.waitForFunction(() => Math.abs(simplay.get("ride.position") - 718) < 1);
});

test("the scene gets the pointer and the keys that it reads", async (t) => {
    const bricks = `<bricks version="1"><object name="cube" asset="cube.csv">
        <sensors><hover name="over"/><keyboard name="key" key="w"/></sensors>
        <controllers><and sensors="over key" actuators="rise"/></controllers>
        <actuators><motion name="rise" move="0 0.001 0"/></actuators></object></bricks>`;
    const page = await play(t, convert(write("rising.bricks", bricks)));
    await page.locator("canvas").hover();
    await page.waitForFunction(() => simplay.get("hover.cube") === 1);
    assert.equal(await get(page, "cube.y"), 0);
    await page.keyboard.down("w");
    await page.waitForFunction(() => simplay.get("cube.y") > 0);
});

test("a button's press is seen, however short", async (t) => {
    const page = await play(t, convert(`${DATA}/maszyna/scenery/events.scn`));
    await page.getByRole("button", { name: "event.hide" }).click();
    await page.waitForFunction(() => simplay.get("sem2.visible") === 0);
});

// Puts a meter on what goes to the loudspeaker.
function listen() {
    const connect = AudioNode.prototype.connect;
    AudioNode.prototype.connect = function (to, ...more) {
        if (to instanceof AudioDestinationNode) {
            window["meter"] = connect.call(this, new AnalyserNode(this.context));
        }
        return connect.call(this, to, ...more);
    };
}

function isLoud() {
    const samples = new Float32Array(1024);
    window["meter"]?.getFloatTimeDomainData(samples);
    return samples.some((sample) => Math.abs(sample) > 0.01);
}

// One block of IMA ADPCM, which no browser decodes, whose steps go eight up and eight down.
function adpcm() {
    const format = "1100 0100 401f0000 d70f0000 0001 0400 0200 f901";
    const block = `00003c00 ${"33333333 bbbbbbbb".repeat(31)} 33333333`;
    const hex = `52494646 28010000 57415645 666d7420 14000000 ${format} 64617461 00010000 ${block}`;
    return Buffer.from(hex.replaceAll(" ", ""), "hex");
}

const SOUNDS = fs.readdirSync(`${DATA}/sounds`).map((name) => [name, fs.readFileSync(`${DATA}/sounds/${name}`)]);
for (const [name, file] of [...SOUNDS, ["adpcm.wav", adpcm()]]) {
    test(`${name} sounds after the first click, until it is muted`, async (t) => {
        write(name, file);
        const source = write("hum.animated", `[Object]\nStates = cube.csv\n[Sound]\nFileName = ${name}\n`);
        const page = await play(t, convert(source), DESKTOP, { before: listen });
        await page.locator("canvas").click();
        await page.waitForFunction(isLoud);
        await page.getByRole("button", { name: "Mute" }).click();
        await page.waitForFunction(() => window["meter"].context.state === "suspended");
    });
}

test("names stay text", async (t) => {
    const name = `<img src=x onerror=document.title=1>"'&amp;<!--<script>`;
    const route = `With Track\n0, .Sta ${name.replace(/;/g, "")}\n10, .Stop\n`;
    const page = await play(t, convert(write(`Railway/Route/${name}.csv`, route)));
    assert.equal(await page.title(), `${name}.csv`);
    assert.equal(await page.locator(".title").textContent(), `${name}.csv`);
    assert.equal(await page.locator("option").last().textContent(), name.replace(/;/g, ""));
    assert.equal(await page.locator("img").count(), 0);
});

async function assertSays(page, message) {
    await assert.rejects(page.evaluate(() => simplay.ready), message);
    assert.match(await page.getByRole("alert").innerText(), message);
}

test("a damaged package gets a plain message", async (t) => {
    const html = fs.readFileSync(new URL(WAGON), "utf8");
    const [data] = /(?<=octet-stream">)[^<]+/.exec(html);
    const middle = data.length >> 1;
    const damage = [
        data.slice(0, middle) + [...data.slice(middle, middle + 200)].reverse().join("") + data.slice(middle + 200),
        data.slice(0, middle),
        `${data.slice(0, middle)}!${data.slice(middle + 1)}`,
        "",
    ];
    for (const damaged of damage) {
        const page = await visit(t, pathToFileURL(write("damaged.html", html.replace(data, damaged))).href);
        await assertSays(page, /This cannot be played: .*(damaged|cut short|not a|checksum)/);
    }
});

test("so does a page that is cut short", async (t) => {
    const html = fs.readFileSync(new URL(WAGON), "utf8");
    const page = await visit(t, pathToFileURL(write("cut.html", html.slice(0, html.length >> 1))).href);
    assert.match(await page.locator("body").innerText(), /^Loading.*has not come whole\.$/);
});

test("so does a browser without WebGL", async (t) => {
    await assertSays(await visit(t, WAGON, DESKTOP, { using: await launch("--disable-3d-apis") }), /needs WebGL 2/);
});
