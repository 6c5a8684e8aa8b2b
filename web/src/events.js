// One listener for each type of event, instead of one for each element. Go
// numbers its handlers anew at every render, so none outlives its closure.
import { closest } from "./dom.js";
import { program } from "./program.js";

/** Set from an event until the render that shows its result, which go-app leaves to a timer. */
let renderDue = false;

export function noteRender() {
  renderDue = false;
}

/** The buttons that are meant to be clicked in quick succession, and change nothing. */
const STEPPERS = ".cm-search [name=next], .cm-search [name=prev]";
/** What acts as the mouse button goes down. Elsewhere the second press of a double click selects a word. */
const ACTS_ON_PRESS = "[data-on-mousedown], .cm-tooltip-autocomplete, .cm-diagnosticAction";

/**
 * Makes a double click, or Enter held down on a button, act once. The first click changes the page, so the second
 * would land on whatever has taken that place: the next draft's Delete, or the next problem's Fix.
 * @param {MouseEvent | KeyboardEvent} event
 */
function dropRepeat(event) {
  const repeated =
    event instanceof KeyboardEvent
      ? event.repeat && event.key === "Enter" && closest(event, "button")
      : event.detail > 1 && (event.type === "click" ? !closest(event, STEPPERS) : closest(event, ACTS_ON_PRESS));
  if (!repeated) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

export function watch() {
  for (const type of /** @type {const} */ (["mousedown", "click", "keydown"])) addEventListener(type, dropRepeat, true);
  // A quick key must not meet the page as it was before the last event, or be undone by that event's render.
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
