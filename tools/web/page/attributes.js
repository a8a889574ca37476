// Hands the element's attributes to the program. Most are simplay's flags without their dashes.

const CAMERA_FLAGS = "view focus yaw pitch zoom distance target eye fov spin";
const FLAGS = `clock rate at showcase ${CAMERA_FLAGS} background shadows variant memory`;

/** @typedef {import("./core.js").Core} Core */

/**
 * @param {Core} core
 * @param {string} name
 * @param {string} value
 */
function passFlag(core, name, value) {
    const expected = core.askText("option", name, value);
    if (expected) {
        throw new Error(`The attribute ${name} has "${value}"; expected ${expected}.`);
    }
}

/**
 * @param {string} text
 * @returns {Record<string, number>[]}
 */
function parseDrive(text) {
    const expected = 'The attribute drive is not a list of rows in order of time, such as [{"t": 0, "speed": 5}].';
    let rows;
    try {
        rows = JSON.parse(text);
    } catch (cause) {
        throw new Error(expected, { cause });
    }
    /** @type {(row: any, i: number, all: any[]) => boolean} */
    const isRow = (row, i, all) => row?.t >= (all[i - 1]?.t ?? -Infinity) && Object.values(row).every(Number.isFinite);
    if (!Array.isArray(rows) || !rows.every(isRow)) {
        throw new Error(expected);
    }
    return rows;
}

/**
 * @param {Core} core
 * @param {Record<string, number>[]} rows
 */
function passDrive(core, rows) {
    const columns = new Set(rows.flatMap(Object.keys));
    columns.delete("t");
    columns.forEach((name) => core.call("drive_column", name));
    for (const row of rows) {
        core.call("drive_row", row.t);
        columns.forEach((name) => core.call("drive_cell", Object.hasOwn(row, name) ? row[name] : NaN));
    }
}

/**
 * @param {Core} core
 * @param {HTMLElement} element
 */
export function passAttributes(core, element) {
    for (const name of FLAGS.split(" ").filter((each) => element.hasAttribute(each))) {
        passFlag(core, name, element.getAttribute(name) ?? "");
    }
    for (const setting of (element.getAttribute("set") ?? "").split(";").filter((each) => each.trim())) {
        passFlag(core, "set", setting.trim());
    }
    passDrive(core, parseDrive(element.getAttribute("drive") ?? "[]"));
}
