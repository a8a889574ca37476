// Plays glTF files' graphs in Babylon.js, with no display. Each line of standard input is a job, and gets a line of
// output; babylon.py describes both.
import fs from "node:fs";
import { FreeCamera } from "@babylonjs/core/Cameras/freeCamera.js";
import { PickingInfo } from "@babylonjs/core/Collisions/pickingInfo.js";
import { NullEngine } from "@babylonjs/core/Engines/nullEngine.js";
import { PointerEventTypes, PointerInfo } from "@babylonjs/core/Events/pointerEvents.js";
import { AppendSceneAsync } from "@babylonjs/core/Loading/sceneLoader.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { Logger } from "@babylonjs/core/Misc/logger.js";
import { Scene } from "@babylonjs/core/scene.js";
import "@babylonjs/core/Animations/animatable.js";
import "@babylonjs/loaders/glTF/2.0/index.js";
import { GetKHRInteractivityImportResult } from "@babylonjs/loaders/glTF/2.0/Extensions/KHR_interactivity.js";

function read(imported, pointer) {
    const { object, info } = imported.pathConverter.convert(pointer);
    const value = info.get(object);
    if (pointer.endsWith("Factor")) {
        return value.asArray().map(Number);
    }
    return value?.asArray?.() ?? value;
}

function click(scene, imported, name) {
    const node = imported.glTF.nodes.find((candidate) => candidate.name === name);
    const pick = Object.assign(new PickingInfo(), {
        hit: true,
        pickedMesh: node._primitiveBabylonMeshes[0],
        pickedPoint: Vector3.Zero(),
    });
    const event = /** @type {import("@babylonjs/core/Events/deviceInputEvents.js").IPointerEvent} */ ({ pointerId: 0 });
    scene.onPointerObservable.notifyObservers(new PointerInfo(PointerEventTypes.POINTERPICK, event, pick));
}

async function play(job) {
    const engine = new NullEngine();
    engine.getDeltaTime = () => 1000 / job.rate;
    const scene = new Scene(engine);
    scene.useRightHandedSystem = true;
    const camera = new FreeCamera("camera", Vector3.Zero(), scene);
    await AppendSceneAsync(new Uint8Array(fs.readFileSync(job.file)), scene, { pluginExtension: ".glb" });
    const imported = GetKHRInteractivityImportResult(scene);
    const coordinator = imported?.graphs[0].coordinator;
    const samples = [];
    for (let step = 0; step <= Math.max(...job.samples); step++) {
        for (const [what, value] of job.acts[step] ?? []) {
            if (what === "<camera>") {
                camera.position = Vector3.FromArray(value);
                camera.getViewMatrix(true);
            } else if (what === "<click>") {
                click(scene, imported, value);
            } else {
                coordinator?.notifyCustomEvent(what, { value }, false);
            }
        }
        scene.incrementRenderId();
        scene.onBeforeRenderObservable.notifyObservers(scene);
        if (job.samples.includes(step)) {
            samples.push(Object.fromEntries(job.pointers.map((pointer) => [pointer, read(imported, pointer)])));
        }
    }
    engine.dispose();
    return samples;
}

Logger.LogLevels = Logger.NoneLogLevel;
for (const line of fs.readFileSync(0, "utf8").split("\n").filter(Boolean)) {
    const job = JSON.parse(line);
    const result = await play(job).catch((error) => `${job.file}: ${error.stack ?? error}`);
    console.log(JSON.stringify(result));
}
