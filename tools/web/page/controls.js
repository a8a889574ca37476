// The bar of buttons below the picture, and the panel of inputs beside it.
import { button, make } from "./dom.js";
import { clockRow, inputRow } from "./rows.js";

const UPDATE_MS = 100;
const SEARCH_FROM = 12; // inputs
const MOST_ROWS = 300; // of one group; the search finds the others

/** @typedef {import("./core.js").Description} Description */
/** @typedef {import("./core.js").Group} Group */
/** @typedef {import("./rows.js").Row} Row */

/** A group of inputs. Its rows are made when it is first opened, since a scenery has thousands. */
class Section {
    /** @type {Row[]} */
    #rows = [];
    #list = make("div");
    #shown;
    #group;
    #core;

    /**
     * @param {import("./core.js").Core} core
     * @param {Group} group
     */
    constructor(core, group) {
        this.#core = core;
        this.#group = group;
        this.#shown = group.inputs;
        this.element = make("details", {}, make("summary", {}, group.title), this.#list);
        this.element.ontoggle = () => this.update();
        this.search("");
    }

    /** @param {string} words */
    search(words) {
        const { title, inputs, folded } = this.#group;
        this.#shown = words ? inputs.filter(({ name }) => this.#core.ask("search_finds", words, title, name)) : inputs;
        this.#rows = [];
        this.element.hidden = !this.#shown.length;
        this.element.open = Boolean(words) || !folded;
        this.update();
    }

    update() {
        if (!this.element.open) {
            return;
        }
        if (!this.#rows.length) {
            this.#rows = this.#shown.slice(0, MOST_ROWS).map((input) => inputRow(this.#core, input));
            const rest = this.#shown.length - this.#rows.length;
            this.#list.replaceChildren(...this.#rows.map((row) => row.element));
            this.#list.append(rest ? make("p", {}, `Search to find the other ${rest}.`) : "");
        }
        this.#rows.forEach((row) => row.update());
    }
}

/**
 * @param {string} label
 * @param {HTMLOptionElement[]} options
 * @param {(value: string) => void} choose
 */
function menu(label, options, choose) {
    const select = make("select", { ariaLabel: label, onchange: () => choose(select.value) });
    options.forEach((option) => select.add(option));
    return select;
}

export class Controls {
    #bar = make("div", { className: "bar" });
    #panel = make("div", { className: "panel", role: "group", ariaLabel: "Controls" });
    parts = [this.#bar, this.#panel];

    /** @type {(() => void)[]} Each brings something up to date with the run. */
    #updates = [];
    #updatedMs = 0;
    #element;
    #session;

    /**
     * @param {HTMLElement} element
     * @param {import("./session.js").Session} session
     */
    constructor(element, session) {
        this.#element = element;
        this.#session = session;
    }

    /** @param {Description} description */
    describe(description) {
        this.#fillBar(description);
        this.#fillPanel(description);
        this.#updates.forEach((update) => update());
    }

    /** @param {number} nowMs */
    update(nowMs) {
        if (nowMs - this.#updatedMs >= UPDATE_MS) {
            this.#updatedMs = nowMs;
            this.#updates.forEach((update) => update());
        }
    }

    /**
     * A button that is on or off.
     * @param {string} label
     * @param {() => boolean} isOn
     * @param {(on: boolean) => void} turn
     */
    #toggle(label, isOn, turn) {
        const element = button(label, () => {
            turn(!isOn());
            update();
        });
        const update = () => (element.ariaPressed = String(isOn()));
        this.#updates.push(update);
        return element;
    }

    /** @param {Description} description */
    #fillBar({ hasSeats, hasSound }) {
        const session = this.#session;
        this.#bar.append(
            this.#toggle("Pause", () => session.paused, (on) => (session.paused = on)),
            hasSeats
                ? button("Next view", () => session.core.call("next_view"))
                : button("Reset view", () => session.core.call("reset_view")),
            hasSound ? this.#toggle("Mute", () => session.muted, (on) => (session.muted = on)) : "",
            this.#toggle("Controls", () => !this.#panel.hidden, (on) => (this.#panel.hidden = !on)),
        );
        if (document.fullscreenEnabled) {
            const isFull = () => this.#element.matches(":fullscreen");
            const turn = () => (isFull() ? document.exitFullscreen() : this.#element.requestFullscreen());
            this.#bar.append(this.#toggle("Full screen", isFull, turn));
        }
    }

    /** @param {Description} description */
    #fillPanel({ name, assets, stations, groups }) {
        const session = this.#session;
        const options = assets.map((asset) => new Option(asset, asset, false, asset === name));
        const assetMenu = menu("Asset", options, (asset) => this.#element.setAttribute("asset", asset));
        const showOff = (/** @type {boolean} */ on) => session.core.call("set_showcase", (session.showcase = on));
        const clock = clockRow(session.core);
        const sections = groups.map((group) => new Section(session.core, group));
        const search = make("input", { type: "search", placeholder: "Search", ariaLabel: "Search the inputs" });
        search.oninput = () => sections.forEach((section) => section.search(search.value.trim()));
        search.hidden = groups.flatMap((group) => group.inputs).length < SEARCH_FROM;

        this.#panel.append(
            make("div", { className: "title" }, assets.length > 1 ? assetMenu : name),
            make(
                "div",
                { className: "buttons" },
                button("Restart", () => session.core.call("restart")),
                this.#toggle("Showcase", () => session.showcase, showOff),
            ),
            this.#stationMenu(stations),
            search,
            ...sections.map((section) => section.element),
            clock.element,
        );
        this.#updates.push(() => this.#panel.hidden || [clock, ...sections].forEach((each) => each.update()));
    }

    /**
     * Stations without a name are there only to hold a signal.
     * @param {string[]} stations
     */
    #stationMenu(stations) {
        const { core } = this.#session;
        const options = stations.flatMap((name, index) => (name ? [new Option(name, String(index))] : []));
        if (!options.length) {
            return "";
        }
        const heading = new Option("Ride from a station…", "");
        const select = menu("Ride from a station", [heading, ...options], (index) => {
            core.call("go_to_station", Number(index));
            select.value = "";
        });
        heading.disabled = heading.selected = true;
        return select;
    }
}
