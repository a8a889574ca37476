// One asset being played in an element: opening it, and then a frame at a time until it is closed.
import { passAttributes } from "./attributes.js";
import { Controls } from "./controls.js";
import { Core } from "./core.js";
import { make } from "./dom.js";
import { Keys, Pointers } from "./gestures.js";
import { Sound } from "./sound.js";

const LONGEST_FRAME_S = 0.25; // after a longer one, the run does not catch up
const MOST_PIXELS_PER_POINT = 2; // a phone's third costs much, and shows little
const NOTICE_MS = 4000;
const RETRY_MS = 2000;
const EVENT_LINE = /^[\d.]+ s: /; // these are for authors, and a visitor would find them noise

/** @param {HTMLCanvasElement} canvas */
function openWebGL(canvas) {
    // The renderer has targets of its own for depth and for anti-aliasing.
    const gl = canvas.getContext("webgl2", { alpha: false, depth: false, antialias: false });
    if (!gl) {
        throw new Error("This needs WebGL 2, which this browser lacks or has turned off.");
    }
    return gl;
}

export class Session {
    canvas = make("canvas", { tabIndex: 0, role: "application" });
    #notice = make("p", { className: "notice", role: "status" });
    picture = make("div", { className: "picture" }, this.canvas, this.#notice);
    paused;
    muted;
    showcase;

    #element;
    #signal;
    #onScreen = true;
    #isWhole = false;
    #fetches = false;
    #noticeTimer = 0;
    /** @type {Sound | undefined} */
    #sound;

    /**
     * @param {HTMLElement} element
     * @param {import("./source.js").Source} source
     * @param {AbortSignal} signal closes the session
     */
    constructor(element, source, signal) {
        this.core = new Core(source);
        this.#element = element;
        this.#signal = signal;
        this.paused = element.hasAttribute("paused");
        this.muted = element.hasAttribute("mute");
        this.showcase = element.hasAttribute("showcase");
    }

    /**
     * Resolves once the first picture is whole. The session then plays until it is closed, or until it fails.
     * @param {HTMLElement} frame gets the picture and the controls
     * @param {(error: unknown) => void} onFailure
     */
    async open(frame, onFailure) {
        const gl = openWebGL(this.canvas);
        this.#signal.addEventListener("abort", () => gl.getExtension("WEBGL_lose_context")?.loseContext());
        this.canvas.addEventListener(
            "webglcontextlost",
            () => onFailure(new Error("The browser has taken the graphics away. Load the page again.")),
            { signal: this.#signal },
        );
        await this.core.start(gl, (text) => this.#showNotice(text));
        this.#signal.throwIfAborted();
        passAttributes(this.core, this.#element);

        const controls = this.#element.hasAttribute("bare") ? undefined : new Controls(this.#element, this);
        frame.append(this.picture, ...(controls?.parts ?? []));
        await this.#untilRead(() => this.#openPackage());
        const description = this.core.describe();
        this.canvas.ariaLabel = `${description.name}. Arrow keys turn the view; plus and minus zoom.`;
        controls?.describe(description);
        await this.#untilRead(() => this.#draw());

        this.#play(controls, this.#listen(description)).catch(onFailure);
    }

    /** @param {() => boolean} attempt */
    async #untilRead(attempt) {
        while (!attempt()) {
            if (this.core.error || !this.core.source.waiting) {
                throw this.#failure();
            }
            while (this.core.source.waiting) {
                await this.core.source.fetchWanted();
            }
            this.#signal.throwIfAborted();
        }
    }

    #failure() {
        return new Error(`This cannot be played: ${this.core.error ?? "the package cannot be read"}.`);
    }

    #openPackage() {
        const { name, size } = this.core.source;
        return this.core.call("open", name, size, this.#element.getAttribute("asset") ?? "", ...this.#size()) !== 0;
    }

    /** @param {import("./core.js").Description} description */
    #listen(description) {
        const watcher = new IntersectionObserver((entries) => (this.#onScreen = !!entries.at(-1)?.isIntersecting));
        watcher.observe(this.#element);
        const signal = this.#signal;
        for (const type of description.hasSound ? ["click", "pointerup", "keydown"] : []) {
            this.#element.addEventListener(type, () => (this.#sound ??= new Sound(this.core)), { signal });
        }
        document.addEventListener("visibilitychange", () => this.#updateSound(), { signal });
        signal.addEventListener("abort", () => {
            watcher.disconnect();
            this.#sound?.close();
        });
        new Pointers(this.canvas, this.core);
        return new Keys(this.canvas, this.core, {
            " ": () => (this.paused = !this.paused),
            m: () => (this.muted = !this.muted),
            n: () => this.core.call("set", description.darkness, Number(!this.core.get(description.darkness))),
            v: () => this.core.call("next_view"),
            home: () => this.core.call("reset_view"),
            backspace: () => this.core.call("restart"),
        });
    }

    /** @param {string} text */
    #showNotice(text) {
        if (EVENT_LINE.test(text) || this.#element.hasAttribute("bare")) {
            console.debug(`simplay: ${text}`);
            return;
        }
        this.#notice.textContent = text;
        clearTimeout(this.#noticeTimer);
        this.#noticeTimer = setTimeout(() => (this.#notice.textContent = ""), NOTICE_MS);
    }

    // ---- Frames

    #size() {
        const scale = Math.min(devicePixelRatio, MOST_PIXELS_PER_POINT);
        return [this.canvas.clientWidth, this.canvas.clientHeight].map((side) => Math.max(Math.round(side * scale), 1));
    }

    /** Draws if anything has changed. Returns whether the picture lacks nothing. */
    #draw() {
        const [width, height] = this.#size();
        if (width !== this.canvas.width || height !== this.canvas.height) {
            Object.assign(this.canvas, { width, height });
            this.core.stale = true;
        }
        if (this.core.stale) {
            this.#isWhole = this.core.ask("draw", width, height) !== 0;
            this.core.stale = !this.#isWhole || this.core.ask("is_loading") !== 0;
        }
        return this.#isWhole;
    }

    /** Keeps bytes coming. A connection that fails may come back, so the run goes on with what it has. */
    async #fetch() {
        const { source } = this.core;
        this.#fetches = true;
        try {
            while (source.waiting) {
                await source.fetchWanted();
            }
        } catch (error) {
            this.#showNotice(/** @type {Error} */ (error).message);
            await new Promise((waited) => setTimeout(waited, RETRY_MS));
        }
        this.#fetches = false;
    }

    #updateSound() {
        this.#sound?.setAudible(!this.paused && !this.muted && this.#onScreen && !document.hidden);
        this.#sound?.update();
    }

    /**
     * @param {Controls | undefined} controls
     * @param {Keys} keys
     */
    async #play(controls, keys) {
        const { core } = this;
        for (let last = await new Promise(requestAnimationFrame); !this.#signal.aborted; ) {
            const now = await new Promise(requestAnimationFrame);
            const seconds = Math.min((now - last) / 1000, LONGEST_FRAME_S);
            last = now;
            keys.moveCamera(seconds);
            if (!this.paused) {
                core.call("spin", seconds);
            }
            const goesOn = core.ask("advance", seconds, this.paused);
            this.paused ||= !goesOn;
            if (this.#onScreen) {
                this.#draw();
                controls?.update(now);
            }
            this.#updateSound();
            if (core.error) {
                throw this.#failure();
            }
            if (!this.#fetches) {
                this.#fetch();
            }
        }
    }
}
