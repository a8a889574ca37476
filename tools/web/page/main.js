// Defines <sim-play>. A page may load this script twice without harm.
import { SimPlay } from "./element.js";

if (!customElements.get("sim-play")) {
    customElements.define("sim-play", SimPlay);
}
