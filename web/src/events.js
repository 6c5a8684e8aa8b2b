// One listener for each type of event, instead of one for each element. Go
// numbers its handlers anew at every render, so none outlives its closure.
import { closest } from "./dom.js";
import { program } from "./program.js";

/** @param {string} type */
export function listen(type) {
  const attribute = `data-on-${type}`;
  const handle = (/** @type {Event} */ event) => {
    const element = closest(event, `[${attribute}]`);
    if (element && (event.bubbles || element === event.target)) {
      program.event(Number(element.getAttribute(attribute)), event, element);
    }
  };
  document.addEventListener(type, handle, { capture: true, passive: false });
}
