// The panel's rows: an ordinary form control for each kind of input.
import { button, make, setText } from "./dom.js";

const DAY_S = 86400;

/** @typedef {import("./core.js").Core} Core */
/** @typedef {import("./core.js").Input} Input */
/** @typedef {{ element: HTMLElement, update: () => void }} Row */

/** @param {number} value */
function readable(value) {
    return String(Number(value.toPrecision(Math.abs(value) < 1e4 ? 4 : 9)));
}

/**
 * A slider gives round numbers: about a hundred of them, or as many as it has steps.
 * @param {Input} input
 */
function sliderFor({ name, control, min, max }) {
    const step = control === "steps" ? 1 : Number(`1e${Math.floor(Math.log10((max - min) / 50))}`);
    const [first, last] = [Math.floor(min / step + 1e-9), Math.ceil(max / step - 1e-9)].map((n) => readable(n * step));
    return make("input", { type: "range", name, ariaLabel: name, min: first, max: last, step: String(step) });
}

/**
 * A slider, a field for any number, and a button that lets go of the input once the user holds it.
 * @param {Core} core
 * @param {Input} input
 * @returns {Row}
 */
function sliderRow(core, input) {
    const { name, unit } = input;
    const slider = sliderFor(input);
    const field = make("input", { type: "number", step: "any", ariaLabel: `${name}, as a number` });
    const release = Object.assign(
        button("↺", () => core.call("release", name)),
        { className: "release", title: "Let go", ariaLabel: `Let go of ${name}` },
    );
    const update = () => {
        const value = core.get(name) ?? 0;
        slider.valueAsNumber = Number.isFinite(value) ? value : 0;
        field.value = field.matches(":focus") ? field.value : readable(value);
        release.disabled = !core.ask("holds", name);
    };
    /** @param {HTMLInputElement} from */
    const take = ({ valueAsNumber }) => {
        if (Number.isFinite(valueAsNumber)) {
            core.call("set", name, valueAsNumber);
        }
        update();
    };
    slider.oninput = () => take(slider);
    field.onchange = () => take(field);
    const label = make("span", {}, name, unit ? make("small", {}, ` ${unit}`) : "");
    return { element: make("div", { className: "row" }, label, release, field, slider), update };
}

/**
 * @param {Core} core
 * @param {Input} input
 * @returns {Row}
 */
function toggleRow(core, { name }) {
    const box = make("input", { type: "checkbox", name, onchange: () => core.call("set", name, Number(box.checked)) });
    const element = make("label", { className: "row" }, make("span", {}, name), box);
    return { element, update: () => (box.checked = core.get(name) !== 0) };
}

/**
 * The input is 1 for as long as a pointer or a key holds the button down.
 * @param {Core} core
 * @param {Input} input
 * @returns {Row}
 */
function buttonRow(core, { name }) {
    const element = make("button", { type: "button", name, className: "push" }, name);
    let held = false;
    const press = (/** @type {boolean} */ down) => down !== held && core.call("press", name, Number((held = down)));
    element.onpointerdown = () => press(true);
    element.onpointerup = element.onpointerleave = element.onpointercancel = element.onblur = () => press(false);
    element.onkeydown = element.onkeyup = (event) => {
        if (event.key === " " || event.key === "Enter") {
            event.preventDefault();
            press(event.type === "keydown");
        }
    };
    element.onclick = ({ detail }) => detail === 0 && [true, false].forEach(press); // a screen reader's click
    element.oncontextmenu = (event) => event.preventDefault(); // which a long touch would open
    return { element, update: () => element.classList.toggle("lit", core.get(name) !== 0) };
}

/**
 * @param {Core} core
 * @param {Input} input
 */
export function inputRow(core, input) {
    return { slider: sliderRow, steps: sliderRow, toggle: toggleRow, button: buttonRow }[input.control](core, input);
}

/**
 * The time of day.
 * @param {Core} core
 * @returns {Row}
 */
export function clockRow(core) {
    const slider = make("input", { type: "range", ariaLabel: "Time of day", max: String(DAY_S - 60), step: "60" });
    const time = make("span", { className: "time" });
    const midnight = () => DAY_S * Math.floor(core.ask("clock") / DAY_S);
    const update = () => {
        const seconds = core.ask("clock") - midnight() || 0;
        slider.valueAsNumber = seconds - (seconds % 60);
        setText(time, (slider.ariaValueText = new Date(seconds * 1000).toISOString().slice(11, 19)));
    };
    slider.oninput = () => {
        core.call("set_clock", midnight() + slider.valueAsNumber);
        update();
    };
    return { element: make("div", { className: "row" }, make("span", {}, "Time of day"), time, slider), update };
}
