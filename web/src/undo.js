// The undo and redo keys, wherever the focus is.
import { closest, TEXT_FIELDS } from "./dom.js";
import * as editor from "./editor.js";

/**
 * The field that was last typed in, and how many edits the documents had seen by then.
 * @type {{field: EventTarget | null, edits: number}}
 */
let typing = { field: null, edits: 0 };

/**
 * A field keeps the keys for its own text, until a document changes.
 * @param {Event} event
 */
const isForField = (event) => event.target === typing.field && typing.edits === editor.edits();

/** @param {KeyboardEvent} event */
function directionOf({ ctrlKey, metaKey, altKey, shiftKey, key, code }) {
  if (!(ctrlKey || metaKey) || altKey) return null;
  // A layout without Latin letters goes by the key's place.
  const letter = (/^[ -~]$/.test(key) ? key : code?.replace("Key", ""))?.toLowerCase();
  if (letter === "z") return shiftKey ? "redo" : "undo";
  return letter === "y" ? "redo" : null;
}

/** @param {KeyboardEvent} event */
function press(event) {
  const direction = directionOf(event);
  if (!direction || isForField(event)) return;
  event.preventDefault();
  editor.travel(direction);
}

/**
 * Takes Undo and Redo from the browser's menus.
 * @param {InputEvent} event
 */
function choose(event) {
  if (!event.inputType.startsWith("history") || !closest(event, ".cm-content")) return;
  event.preventDefault();
  editor.travel(event.inputType === "historyUndo" ? "undo" : "redo");
}

/** @param {Event} event */
function noteTyping(event) {
  if (closest(event, TEXT_FIELDS) && !closest(event, ".cm-content")) typing = { field: event.target, edits: editor.edits() };
}

export function watch() {
  addEventListener("keydown", press, true);
  addEventListener("beforeinput", choose, true);
  addEventListener("input", noteTyping, true);
}
