// A page plays and draws as the programs do.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { convert, DATA, DEMO, difference, inFolder, picture, play, ROOT, run, write } from "./support.mjs";

const PAUSED = ["--option", "attributes=paused"];

// By machine: a source, its drive, what to watch, and further flags.
const TRACES = {
    formulas: [`${DEMO}/station.animated`, "t,section\n0,0\n3,2\n", "body.x,flash_left.visible,section"],
    events: [
        `${DATA}/maszyna/scenery/events.scn`,
        "t,event.raise,event.open,event.hide\n1,1,,\n2,,1,\n9,,,1\n",
        "sem2.visible,sem.arm.angleY,gate/leaf.x",
    ],
    traffic: [`${DATA}/paths/yard.pnt`, "t,switch[1]\n0,0\n4,1\n", "loco.x,loco.z,wagon1.x,wagon2.z"],
    line: [`${DEMO}/line.csv`, "t,darkness\n0,0\n", "ride.position,rider.z,signal/section"],
    driving: [
        `${DATA}/cabs`,
        "t,driving,reverserNotch,powerNotch,brakeNotch\n0,1,1,2,0\n12,,,0,3\n",
        "speed,odometer,brakeCylinder",
    ],
    states: [
        `${DATA}/madstate/01_deploy_fire.madState`,
        fs.readFileSync(`${DATA}/madstate/01_deploy_fire.drive.csv`, "utf8"),
        "state.CodeRed,DoorL.rotateZ,Rack.translateY",
        ["--option", `model=${DATA}/madstate/tst_skiff.hod`],
    ],
    bricks: [`${DATA}/bricks/button.bricks`, "t,hover.button\n2,1\n5,0\n", "button.pose.qy,button.pose.qw"],
};

test("every machine has a trace below", () => {
    const machines = path.join(ROOT, "lib/runtime/machines");
    const sources = fs.readdirSync(machines, { recursive: true, encoding: "utf8" }).filter((n) => n.endsWith(".c"));
    const text = sources.map((name) => fs.readFileSync(path.join(machines, name), "utf8")).join("");
    const kinds = [...text.matchAll(/sb_machine_type \w+ = {\s*(?:\.kind = )?"(\w+)"/g)].map((found) => found[1]);
    assert.deepEqual([...kinds, "formulas"].sort(), Object.keys(TRACES).sort());
});

for (const [machine, [source, drive, watch, more = []]] of Object.entries(TRACES)) {
    test(`the trace of ${machine} is simbake's`, async (t) => {
        const flags = ["--drive", write(`${machine}.csv`, drive), "--clock", "10:08:30"];
        run("simbake", "convert", source, "baked.sbpk", ...more); // as the page's own package is
        const rowFlags = ["--duration", 20, "--every", 0.25, "--watch", watch];
        const csv = run("simbake", "trace", "baked.sbpk", ...flags, ...rowFlags);
        const [names, ...rows] = csv.trim().split("\n").map((line) => line.split(","));
        assert.ok(new Set(rows.map((row) => row.slice(1).join())).size > 1, "nothing happens in this case");

        const page = await play(t, convert(source, ...flags, ...more, ...PAUSED));
        const played = await page.evaluate(
            ([names, times]) => times.map((t) => (simplay.seek(Number(t)), names.map((name) => simplay.get(name)))),
            [names.slice(1), rows.map((row) => row[0])],
        );
        rows.forEach(([time, ...cells], row) =>
            cells.map(Number).forEach((cell, column) => {
                const value = played[row][column];
                const place = `${names[column + 1]} at ${time} s: ${value}, not ${cell}`;
                assert.ok(Math.abs(value - cell) <= 1e-9 * Math.max(Math.abs(cell), 1), place);
            }),
        );
    });
}

// Of 255. Two renderers in software round edges and mipmaps a little differently.
const SAME_PICTURE = 1;
const SMALL = { viewport: { width: 480, height: 384 } };

// A package's source and textures, and the flags that are both simplay's and the element's attributes.
const PICTURES = {
    "the demo": [`${DEMO}/station.bricks`, "small", { clock: "10:08:30", at: 2.25, yaw: 207, zoom: 1.5 }],
    "the demo at night": [`${DEMO}/station.bricks`, "gpu", { set: "darkness=1", zoom: 1.5 }],
    "the demo with shadows": [`${DEMO}/station.bricks`, "keep", { shadows: "", zoom: 1.5 }],
    "a ride": [`${DEMO}/line.csv`, "lossless", { at: 25 }],
    "a cab": [`${DATA}/cabs`, "keep", { set: "driving=1" }],
};

async function compare(t, url, source, attributes) {
    const flags = Object.entries(attributes).flatMap(([name, value]) => [`--${name}`, value].filter((w) => w !== ""));
    run("simplay", source, ...flags, "--size", "480x384", "--screenshot", "simplay.png", "--force");
    const page = await play(t, url, SMALL);
    await page.evaluate((attributes) => {
        Object.entries({ ...attributes, bare: "" }).forEach(([name, value]) => simplay.setAttribute(name, value));
        simplay.setAttribute("asset", "");
        return simplay.ready;
    }, attributes);
    const mean = await difference(page, await picture(page), fs.readFileSync(inFolder("simplay.png")));
    t.diagnostic(`mean difference ${mean.toFixed(2)}`);
    assert.ok(mean < SAME_PICTURE, `they differ by ${mean}`);
}

for (const [name, [source, textures, attributes]] of Object.entries(PICTURES)) {
    test(`the picture of ${name} is simplay's`, async (t) => {
        run("simbake", "convert", source, "picture.sbpk", "--textures", textures);
        await compare(t, convert("picture.sbpk", "--textures", "keep", ...PAUSED), "picture.sbpk", attributes);
    });
}

test("every kind of image shows as in simplay", async (t) => {
    const images = fs.readdirSync(`${DATA}/images`);
    const faces = images.map((image, i) => {
        write(`images/${image}`, fs.readFileSync(`${DATA}/images/${image}`));
        return `CreateMeshBuilder\nAddVertex,0,0,0\nAddVertex,0,1,0\nAddVertex,1,1,0\nAddVertex,1,0,0
            AddFace2,0,1,2,3\nTranslate,${i % 6},${Math.floor(i / 6)},0\nLoadTexture,${image}
            SetTextureCoordinates,0,0,1\nSetTextureCoordinates,2,1,0\nSetTextureCoordinates,3,1,1\n`;
    });
    const source = write("images/wall.csv", faces.join(""));
    run("simbake", "convert", source, "wall.sbpk");
    await compare(t, convert(source, "--textures", "keep", ...PAUSED), "wall.sbpk", { yaw: 180, pitch: 0, zoom: 1.2 });
});
