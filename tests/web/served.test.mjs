// Pages on a server: a pipeline's site, and the element in somebody's own page.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { DEMO, difference, get, inFolder, PHONE, picture, PLAYER, run, serve, visit, write } from "./support.mjs";

const server = await serve();
run("simbake", "bake", `${DEMO}/signal/signal.animated`, `${DEMO}/wagon/wagon.animated`, "-o", "own/two.sbpk");
fs.copyFileSync(PLAYER, inFolder("own/simplay.js"));

function ownPage(t, body, { url } = server) {
    write("own/index.html", `<!DOCTYPE html><link rel="icon" href="data:,"><script src="simplay.js"></script>${body}`);
    return visit(t, `${url}/own/index.html`);
}

test("the player is at most 500 kB over the wire, and fit to stand in a page", () => {
    const player = fs.readFileSync(PLAYER);
    assert.ok(gzipSync(player).length <= 500_000, `${gzipSync(player).length} bytes`);
    assert.doesNotMatch(player.toString(), /<\/script|<!--/i);
});

test("a site's gallery leads to pages that share one player", async (t) => {
    fs.cpSync(`${DEMO}/signal`, inFolder("content/signal #1"), { recursive: true });
    fs.cpSync(`${DEMO}/clock`, inFolder("content/clock"), { recursive: true });
    fs.cpSync(`${DEMO}/textures`, inFolder("content/textures"), { recursive: true });
    const pipeline = `<pipeline version="1"><source id="all" root="content" include="*/*.animated"/>
        <site from="all" to="site"><set name="section" value="2"/></site></pipeline>`;
    run("simbake", "build", write("site.xml", pipeline));

    const page = await visit(t, `${server.url}/site/index.html`, PHONE);
    await page.waitForFunction(() => [...document.images].filter((image) => image.naturalWidth).length === 2);
    await page.getByRole("link", { name: "signal #1/signal.animated" }).tap();
    await page.waitForFunction(() => window["simplay"]?.ready);
    assert.equal(await get(page, "section"), 2);
    const scripts = server.sent.filter(({ name }) => /^site.*js$/.test(name));
    assert.deepEqual(scripts.map(({ name }) => name), ["site/simplay.js"]);
});

test("elements in one page play apart, whatever the page's style", async (t) => {
    const page = await ownPage(
        t,
        `<style>canvas, input { display: none }</style>
        <sim-play src="two.sbpk" asset="signal.animated" set="section=1" style="height: 400px"></sim-play>
        <sim-play src="two.sbpk" asset="signal.animated" bare></sim-play>
        <script>const [a, b] = document.querySelectorAll("sim-play"); b.set("section", 2);</script>`,
    );
    const sections = "Promise.all([a.ready, b.ready]).then(() => [a.get('section'), b.get('section')])";
    assert.deepEqual(await page.evaluate(sections), [1, 2]);
    assert.equal(await page.locator("canvas:visible").count(), 2);
    assert.equal(await page.locator("[name=section]:visible").count(), 1);
    assert.equal((await page.locator("sim-play").first().boundingBox()).height, 400);
});

test("the menu opens another asset, and the element can be moved", async (t) => {
    const page = await ownPage(t, `<sim-play id="simplay" src="two.sbpk" asset="signal.animated"></sim-play><hr>`);
    await page.getByRole("combobox", { name: "Asset" }).selectOption("wagon.animated");
    await page.locator("[name=darkness]").waitFor();
    await page.evaluate(() => (document.body.append(simplay), simplay.ready));
    await assert.rejects(get(page, "section"), /no signal/);
    assert.equal(await page.locator("canvas").count(), 1);
});

test("a server that knows no ranges will do", async (t) => {
    const page = await ownPage(t, `<sim-play id="simplay" src="two.sbpk"></sim-play>`, await serve({ ranges: false }));
    await page.evaluate(() => simplay.ready);
    assert.equal(await get(page, "section"), 0);
});

// A line of 24 km. Each stretch has walls across it, of a colour and a noisy image of its own.
function bakeLongLine() {
    const lines = ["With Structure"];
    for (let i = 0; i < 12; i++) {
        const header = Buffer.from("000002000000000000000000c000c0001800", "hex");
        const noise = createHash("shake128", { outputLength: 192 * 192 * 3 }).update(String(i));
        write(`Railway/Object/${i}.tga`, Buffer.concat([header, noise.digest()]));
        const color = `SetColor,${20 * i},${255 - 20 * i},128`;
        write(`Railway/Object/${i}.csv`, `CreateMeshBuilder\nCube,40,40,0.1\n${color}\nLoadTexture,${i}.tga\n`);
        lines.push(`.FreeObj(${i}) ${i}.csv`);
    }
    const walls = Array.from({ length: 2400 }, (_, i) => `${10 * i + 5},.FreeObj 0;${Math.floor(i / 200)}`);
    const route = write("Railway/Route/long.csv", [...lines, "With Track", ...walls].join("\n"));
    run("simbake", "bake", route, "-o", "own/long.sbpk");
    return fs.statSync(inFolder("own/long.sbpk")).size;
}

test("a world is fetched as the camera moves, and outlasts a break in the connection", async (t) => {
    const size = bakeLongLine();
    const own = await serve();
    const share = () => own.sent.reduce((sum, each) => sum + (each.name.endsWith(".sbpk") ? each.size : 0), 0) / size;
    const style = "width: 96px; height: 64px; min-height: 0";
    const element = `<sim-play id="simplay" src="long.sbpk" view="driver" set="position=1000" bare style="${style}">`;
    const page = await ownPage(t, element, own);
    await page.evaluate(() => simplay.ready);
    const shows = async (position) => {
        const flags = ["--view", "driver", "--set", `position=${position}`, "--size", "96x64", "--force"];
        run("simplay", "own/long.sbpk", "--screenshot", "long.png", ...flags);
        return (await difference(page, fs.readFileSync(inFolder("long.png")), await picture(page))) < 2;
    };
    assert.ok(await shows(1000));
    const first = share();
    assert.ok(first < 0.25, `${first} of the package`);

    fs.renameSync(inFolder("own/long.sbpk"), inFolder("own/away.sbpk"));
    await page.evaluate(() => simplay.set("position", 15000));
    await page.waitForResponse((response) => response.status() === 404);
    fs.renameSync(inFolder("own/away.sbpk"), inFolder("own/long.sbpk"));
    while (!(await shows(15000))) {
        assert.equal(await page.getByRole("alert").count(), 0);
    }
    assert.ok(share() > first && share() < 0.5, `${share()} of the package`);
});

const MISTAKES = {
    'src="none.sbpk"': /Cannot fetch none.sbpk: the server answers 404/,
    'src="simplay.js"': /cannot be played: .*not a/,
    'src="two.sbpk" asset="wagn.animated"': /the nearest is 'wagon.animated'/,
    'src="two.sbpk" yaw="left"': /The attribute yaw has "left"; expected a number/,
    'src="two.sbpk" drive="[1]"': /The attribute drive is not a list of rows/,
};
for (const [attributes, message] of Object.entries(MISTAKES)) {
    test(`<sim-play ${attributes}> says what is wrong`, async (t) => {
        const page = await ownPage(t, `<sim-play ${attributes}></sim-play>`);
        assert.match(await page.getByRole("alert").innerText(), message);
    });
}
