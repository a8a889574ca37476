// One instance of the WebAssembly program, which plays one asset on one canvas. The C files of the folder above are the
// other side of each call.
import startProgram from "simplay-glue";
import compressedProgram from "simplay-program";
import { fromBase64 } from "./source.js";

/**
 * @typedef {object} Input
 * @property {string} name
 * @property {string} unit
 * @property {"slider" | "steps" | "toggle" | "button"} control
 * @property {number} min
 * @property {number} max
 *
 * @typedef {{ title: string, folded: boolean, inputs: Input[] }} Group
 *
 * @typedef {object} Description
 * @property {string} name
 * @property {string} darkness the name of that input
 * @property {boolean} hasSeats
 * @property {boolean} hasSound
 * @property {string[]} assets
 * @property {string[]} stations
 * @property {Group[]} groups
 *
 * @typedef {{ sound: number, gains: number[], pitch: number, loops: boolean, starts: number }} Voice
 * @typedef {string | number | boolean} Argument
 */

const FLOATS_PER_VOICE = 6;
const ERROR_LINE = /^(?:.*?: )??error: (.*) \[([a-z-]+)\]$/;

/** @type {Promise<WebAssembly.Module> | undefined} All of a page's elements share it. */
let compiled;

async function compile() {
    const stream = new Blob([fromBase64(compressedProgram)]).stream().pipeThrough(new DecompressionStream("gzip"));
    return WebAssembly.compile(await new Response(stream).arrayBuffer());
}

/** @param {WebGL2RenderingContext} gl */
function hasGpu(gl) {
    const parameter = gl.getExtension("WEBGL_debug_renderer_info")?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER;
    return !/SwiftShader|llvmpipe|Basic Render/.test(gl.getParameter(parameter));
}

export class Core {
    /** @type {string | undefined} The first error that the program has reported. */
    error;
    /** Whether anything may have changed since the last picture. */
    stale = true;
    /** @type {import("simplay-glue").Program} */
    #program = /** @type {any} */ (null);

    /** @param {import("./source.js").Source} source */
    constructor(source) {
        this.source = source;
    }

    /**
     * @param {WebGL2RenderingContext} gl
     * @param {(text: string) => void} onNotice
     */
    async start(gl, onNotice) {
        const module = await (compiled ??= compile());
        this.#program = await new Promise((resolve, reject) => {
            startProgram({
                instantiateWasm: (imports, done) => WebAssembly.instantiate(module, imports).then(done, reject),
                read: (offset, size, at) => this.source.read(offset, this.#program.HEAPU8.subarray(at, at + size)),
                print: onNotice,
                printErr: (line) => this.#report(line),
            }).then(resolve, reject);
        });
        const { GL } = this.#program;
        GL.makeContextCurrent(GL.registerContext(gl, { majorVersion: 2, enableExtensionsByDefault: true }));
        this.call("start", hasGpu(gl));
    }

    /** @param {string} line as simplay prints a diagnostic */
    #report(line) {
        const [, message, code] = ERROR_LINE.exec(line) ?? [];
        if (code !== "cannot-read" || !this.source.waiting) {
            this.error ??= message;
            console.warn(`simplay: ${line}`);
        }
    }

    /**
     * Calls a function that changes nothing, and returns a number or an address.
     * @param {string} name
     * @param {Argument[]} values
     */
    ask(name, ...values) {
        const types = values.map((value) => typeof value);
        return this.#program.ccall(`web_${name}`, "number", types, values);
    }

    /**
     * The same for one that may change the picture.
     * @param {string} name
     * @param {Argument[]} values
     */
    call(name, ...values) {
        this.stale = true;
        return this.ask(name, ...values);
    }

    /**
     * @param {string} name
     * @param {Argument[]} values
     */
    askText(name, ...values) {
        return this.#program.UTF8ToString(this.ask(name, ...values));
    }

    /** @returns {Description} */
    describe() {
        return JSON.parse(this.askText("describe"));
    }

    /**
     * A signal's value, or that of NODE.x and the like; undefined if nothing has that name.
     * @param {string} name
     */
    get(name) {
        const address = this.ask("get", name);
        return address ? this.#program.HEAPF64[address / 8] : undefined;
    }

    /** @param {number} address of an SB_ARRAY */
    #array(address) {
        const [at, count] = this.#program.HEAPU32.subarray(address / 4, address / 4 + 2);
        return { at, count };
    }

    /** @returns {Voice[]} */
    voices() {
        const { at, count } = this.#array(this.ask("voices"));
        return Array.from({ length: count }, (_, i) => {
            const floats = this.#program.HEAPF32.subarray(at / 4 + i * FLOATS_PER_VOICE);
            const [sound, left, right, pitch, loops, starts] = floats;
            return { sound, gains: [left, right], pitch, loops: loops !== 0, starts };
        });
    }

    /** @param {number} index */
    sound(index) {
        const { at, count } = this.#array(this.ask("sound_file", index));
        return { name: this.askText("sound_name", index), file: this.#program.HEAPU8.slice(at, at + count).buffer };
    }
}
