// The mouse, fingers and keys on the picture. They work the model's controls, or else move the camera.

const CLICK_PIXELS = 6; // a press that moves no further is a click
const ZOOM_PER_WHEEL_PIXEL = 0.0014;
const WHEEL_LINE_PIXELS = 33;
const BUTTONS = ["mouse.left", "mouse.middle", "mouse.right"];

/** @typedef {import("./core.js").Core} Core */
/** @typedef {{ x: number, y: number }} Point */

/** @param {Point[]} points one or two */
function centreAndSpread(points) {
    const [a, b = a] = points;
    return { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2, spread: Math.hypot(a.x - b.x, a.y - b.y) };
}

export class Pointers {
    /** @type {Map<number, Point>} Those that are down and move the camera, by id. */
    #down = new Map();
    #travel = 0; // since the first of them went down, in pixels
    #canvas;
    #core;

    /**
     * @param {HTMLCanvasElement} canvas
     * @param {Core} core
     */
    constructor(canvas, core) {
        this.#canvas = canvas;
        this.#core = core;
        canvas.onpointerdown = (event) => this.#press(event);
        canvas.onpointermove = (event) => this.#move(event);
        canvas.onpointerup = canvas.onpointercancel = (event) => this.#release(event);
        canvas.onpointerleave = () => core.call("point", -1, -1);
        canvas.ondblclick = (event) => core.call("circle", ...this.#pixel(event));
        canvas.oncontextmenu = (event) => event.preventDefault();
        canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
        // Despite `touch-action`, Chromium takes a quick swipe for a fling, and spends the next tap on stopping it.
        canvas.addEventListener("touchmove", (event) => event.preventDefault(), { passive: false });
    }

    /** @param {MouseEvent} event */
    #pixel(event) {
        const scale = this.#canvas.width / this.#canvas.clientWidth;
        return [event.offsetX * scale, event.offsetY * scale];
    }

    /** @param {PointerEvent} event */
    #press(event) {
        this.#canvas.focus({ preventScroll: true });
        this.#canvas.setPointerCapture(event.pointerId);
        if (!this.#down.size) {
            this.#travel = 0;
            this.#core.call("point", ...this.#pixel(event));
            this.#core.call("press", BUTTONS[event.button] ?? "", 1);
            if (event.button === 0 && this.#core.call("grab", ...this.#pixel(event))) {
                return;
            }
        }
        this.#down.set(event.pointerId, { x: event.clientX, y: event.clientY });
        this.#travel += this.#down.size > 1 ? Infinity : 0;
    }

    /** @param {PointerEvent} event */
    #move(event) {
        if (!this.#down.has(event.pointerId)) {
            this.#core.call("point", ...this.#pixel(event));
            return;
        }
        const before = centreAndSpread([...this.#down.values()]);
        this.#down.set(event.pointerId, { x: event.clientX, y: event.clientY });
        const after = centreAndSpread([...this.#down.values()]);
        const [right, down] = [after.x - before.x, after.y - before.y];
        this.#travel += Math.hypot(right, down);
        if (this.#travel <= CLICK_PIXELS) {
            return;
        }
        const orbits = this.#down.size === 1 && event.buttons === 1 && !event.shiftKey;
        const height = this.#canvas.clientHeight;
        this.#core.call(orbits ? "orbit" : "pan", right / height, down / height);
        if (before.spread && after.spread) {
            this.#core.call("zoom", before.spread / after.spread);
        }
    }

    /** @param {PointerEvent} event */
    #release(event) {
        const isClick = this.#down.delete(event.pointerId) && this.#travel <= CLICK_PIXELS;
        BUTTONS.forEach((name) => this.#core.call("press", name, 0));
        this.#core.call("let_go");
        if (isClick && event.type === "pointerup" && event.button === 0) {
            this.#core.call("click", ...this.#pixel(event));
        }
    }

    /**
     * The wheel goes on scrolling somebody's page until the player has been clicked.
     * @param {WheelEvent} event
     */
    #wheel(event) {
        if (!this.#canvas.closest("sim-play")?.matches("[autofocus], :focus-within")) {
            return;
        }
        event.preventDefault();
        const name = event.deltaY < 0 ? "mouse.wheelup" : "mouse.wheeldown";
        [1, 0].forEach((value) => this.#core.call("press", name, value));
        const pixels = event.deltaY * (event.deltaMode === event.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE_PIXELS);
        this.#core.call("zoom", Math.exp(pixels * ZOOM_PER_WHEEL_PIXEL));
    }
}

/** @type {Record<string, string>} Where a key's name in an input is not its `code` in lower case. */
const KEY_NAMES = {
    Backquote: "grave",
    Equal: "equals",
    NumpadDecimal: "padperiod",
    NumpadDivide: "padslash",
    NumpadMultiply: "padstar",
    NumpadSubtract: "padminus",
    NumpadAdd: "padplus",
};

/**
 * The input that a key sets, such as `key.a` or `key.leftshift`. A letter is the one on the key's cap.
 * @param {KeyboardEvent} event
 */
function inputOf({ key, code }) {
    const name = /^[a-z]$/i.test(key) ? key : (KEY_NAMES[code] ?? code);
    const plain = name.replace(/^(Key|Digit|Arrow|Num(?=pad))/, "").replace(/^(.+)(Left|Right)$/, "$2$1");
    return `key.${plain.replace("Control", "ctrl").toLowerCase()}`;
}

const MOVING_KEYS = /^(Key[WASDQE]|Arrow.*|Equal|Minus|NumpadAdd|NumpadSubtract)$/;

export class Keys {
    /** @type {Set<string>} Keys that are down and move the camera, by `code`. */
    #moving = new Set();
    /** @type {Map<string, string>} The inputs of keys that are down, by `code`. */
    #pressed = new Map();
    #fast = false;
    #core;

    /**
     * @param {HTMLCanvasElement} canvas
     * @param {Core} core
     * @param {Record<string, () => void>} commands by `key`, in lower case
     */
    constructor(canvas, core, commands) {
        this.#core = core;
        canvas.onkeydown = (event) => {
            // Tab always leaves the picture, so that the keyboard is never trapped here.
            const isBrowsers = event.key === "Tab" || event.metaKey || (event.ctrlKey && event.key !== "Control");
            if (!isBrowsers && this.#press(event, commands[event.key.toLowerCase()])) {
                event.preventDefault();
            }
        };
        canvas.onkeyup = (event) => {
            this.#fast = event.shiftKey;
            this.#release(event.code);
        };
        canvas.onblur = () => [...this.#moving, ...this.#pressed.keys()].forEach((code) => this.#release(code));
    }

    /**
     * A key that the model reads goes to the model. Returns whether the key has a use.
     * @param {KeyboardEvent} event
     * @param {(() => void) | undefined} command
     */
    #press(event, command) {
        this.#fast = event.shiftKey;
        if (this.#core.call("press", inputOf(event), 1)) {
            this.#pressed.set(event.code, inputOf(event));
        } else if (MOVING_KEYS.test(event.code)) {
            this.#moving.add(event.code);
        } else if (!command) {
            return false;
        } else if (!event.repeat) {
            command();
        }
        return true;
    }

    /** @param {string} code */
    #release(code) {
        this.#core.call("press", this.#pressed.get(code) ?? "", 0);
        this.#pressed.delete(code);
        this.#moving.delete(code);
    }

    /** @param {number} frameSeconds */
    moveCamera(frameSeconds) {
        if (!this.#moving.size) {
            return;
        }
        /** @type {(plus: string, minus: string) => number} */
        const axis = (plus, minus) => Number(this.#moving.has(plus)) - Number(this.#moving.has(minus));
        const seconds = frameSeconds * (this.#fast ? 4 : 1);
        this.#core.call("fly", axis("KeyD", "KeyA"), axis("KeyE", "KeyQ"), axis("KeyS", "KeyW"), seconds);
        const [right, down] = [axis("ArrowLeft", "ArrowRight"), axis("ArrowUp", "ArrowDown")];
        this.#core.call("orbit", (right * seconds) / 2, (down * seconds) / 2);
        this.#core.call("zoom", 3 ** ((axis("Minus", "Equal") + axis("NumpadSubtract", "NumpadAdd")) * seconds));
    }
}
