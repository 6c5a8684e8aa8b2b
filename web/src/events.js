// One listener for each type of event, instead of one for each element. Go
// numbers its handlers anew at every render, so none outlives its closure.
import { closest } from "./dom.js";
import { program } from "./program.js";

/** Set from an event until the render that shows its result, which go-app leaves to a timer. */
let renderDue = false;

export function noteRender() {
  renderDue = false;
}

/** Keeps a quick key from meeting the page as it was before the last event, or being undone by that event's render. */
export function watch() {
  addEventListener("keydown", () => renderDue && program.changed(), true);
}

/** @param {string} type */
export function listen(type) {
  const attribute = `data-on-${type}`;
  const handle = (/** @type {Event} */ event) => {
    const element = closest(event, `[${attribute}]`);
    if (element && (event.bubbles || element === event.target)) {
      renderDue = true;
      program.event(Number(element.getAttribute(attribute)), event, element);
    }
  };
  document.addEventListener(type, handle, { capture: true, passive: false });
}
