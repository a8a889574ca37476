// Making elements. Strings become text nodes, so a name from a package is never taken for markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties = {}, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
}

/**
 * @param {string} label
 * @param {() => void} action
 */
export function button(label, action) {
    return make("button", { type: "button", onclick: action }, label);
}

/**
 * Leaves equal text alone, since a change would have the page laid out again.
 * @param {Node} node
 * @param {string} text
 */
export function setText(node, text) {
    if (node.textContent !== text) {
        node.textContent = text;
    }
}
