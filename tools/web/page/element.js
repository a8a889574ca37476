// <sim-play>: plays a package. docs/web.md describes its attributes and methods.
import { make } from "./dom.js";
import { Session } from "./session.js";
import { EmbeddedSource, openRemote } from "./source.js";
import style from "./style.css";

const sheet = new CSSStyleSheet();
sheet.replaceSync(style);

/** @param {unknown} error */
function plainMessage(error) {
    return error instanceof Error && error.name === "Error"
        ? error.message
        : `The player has stopped, perhaps for want of memory (${error}).`;
}

/** A promise with the functions that settle it. Nobody need wait for it, so its failure is never an unhandled one. */
class Pending {
    /** @type {(value: void) => void} */
    resolve = () => {};
    /** @type {(reason: Error) => void} */
    reject = () => {};
    settled = false;
    /** @type {Promise<void>} */
    promise = new Promise((resolve, reject) => Object.assign(this, { resolve, reject }));

    constructor() {
        this.promise.catch(() => {}).then(() => (this.settled = true));
    }
}

export class SimPlay extends HTMLElement {
    static observedAttributes = ["src", "asset"];

    #pending = new Pending();
    /** @type {AbortController | undefined} Closes what is open, or being opened. */
    #closer;
    /** @type {Session | undefined} Once it is ready. */
    #session;
    /** @type {EmbeddedSource | undefined} */
    #embedded;
    /** @type {Map<string, number>} Inputs that were set too early. */
    #early = new Map();

    // ---- For scripts

    /** Resolves when the first picture is whole, or is rejected with the message that the element shows. */
    get ready() {
        return this.#pending.promise;
    }

    /**
     * Holds an input at a value. Names ignore case.
     * @param {string} name
     * @param {number | boolean} value
     */
    set(name, value) {
        const number = Number(value);
        if (!Number.isFinite(number)) {
            throw new TypeError(`simplay: '${value}' is not a number`);
        }
        if (!this.#session) {
            this.#early.set(name, number);
        } else if (!this.#session.core.call("set", String(name), number)) {
            console.warn(`simplay: the scene has no input '${name}'`);
        }
    }

    /**
     * Lets an input follow its drive or its own source again.
     * @param {string} name
     */
    release(name) {
        this.#opened.core.call("release", String(name));
    }

    /**
     * A signal, or NODE.x, NODE.y, NODE.z or NODE.visible.
     * @param {string} name
     */
    get(name) {
        const value = this.#opened.core.get(String(name));
        if (value === undefined) {
            throw new RangeError(`simplay: there is no signal or node for '${name}'`);
        }
        return value;
    }

    get paused() {
        return this.#session?.paused ?? this.hasAttribute("paused");
    }

    set paused(paused) {
        this.toggleAttribute("paused", Boolean(paused));
        if (this.#session) {
            this.#session.paused = Boolean(paused);
        }
    }

    /**
     * Plays on at once to that many seconds into the run, or again from its start if that is past.
     * @param {number} seconds
     */
    seek(seconds) {
        const { core } = this.#opened;
        if (!core.call("seek", Number(seconds))) {
            core.error = undefined;
            throw new RangeError(`simplay: a run cannot last ${seconds} s`);
        }
    }

    get #opened() {
        if (!this.#session) {
            throw new Error("simplay: nothing is playing; wait for `ready`");
        }
        return this.#session;
    }

    // ---- Opening and closing

    connectedCallback() {
        const root = /** @type {Document | ShadowRoot} */ (this.getRootNode());
        root.adoptedStyleSheets = [...new Set([...root.adoptedStyleSheets, sheet])];
        this.#reopen();
    }

    disconnectedCallback() {
        this.#close();
    }

    attributeChangedCallback() {
        if (this.#closer) {
            this.#reopen();
        }
    }

    #close() {
        this.#closer?.abort();
        this.#closer = this.#session = undefined;
    }

    #reopen() {
        this.#close();
        this.#pending = this.#pending.settled ? new Pending() : this.#pending;
        const { signal } = (this.#closer = new AbortController());
        const fail = (/** @type {unknown} */ error) => signal.aborted || this.#fail(plainMessage(error));
        this.#open(signal, fail).catch(fail);
    }

    /** @param {string} message */
    #fail(message) {
        this.#closer?.abort();
        this.#session = undefined;
        this.replaceChildren(make("p", { className: "sim-play-message", role: "alert" }, message));
        this.#pending.reject(new Error(message));
    }

    /**
     * @param {AbortSignal} signal
     * @param {(error: unknown) => void} onFailure
     */
    async #open(signal, onFailure) {
        const pieces = [...this.querySelectorAll("script[type='application/octet-stream']")];
        this.#embedded ??= pieces.length ? new EmbeddedSource(pieces.map((piece) => piece.innerHTML)) : undefined;
        const frame = make("div", { className: "sim-play-frame", inert: true });
        const loading = make("p", { className: "sim-play-message", role: "status" }, "Loading…");
        this.replaceChildren(frame, loading);

        const src = this.getAttribute("src");
        const source = src ? await openRemote(new URL(src, this.baseURI), signal) : this.#embedded;
        if (!source) {
            loading.textContent = "Name a package with the attribute src.";
            return;
        }
        const session = new Session(this, source, signal);
        await session.open(frame, onFailure);
        signal.throwIfAborted();

        loading.remove();
        frame.inert = false;
        this.#session = session;
        this.#early.forEach((value, name) => this.set(name, value));
        this.#early.clear();
        if (this.autofocus) {
            session.canvas.focus();
        }
        this.#pending.resolve();
    }
}
