// Lets what is typed before Go has started outlive a reload. Only Go can store a draft.
import { deferred, program, setProgram } from "./program.js";
import * as storage from "./storage.js";

const KEY = "boardsmith.typed";
const untilStarted = new AbortController();

/** What was typed before a reload and is not in the editor, by the text that it was typed into. @type {Map<string, string>} */
const left = new Map(Object.entries(JSON.parse(storage.get("sessionStorage", KEY) || "{}")));

/**
 * Stores the editor's text after each edit, since a phone ends a page without warning. It returns
 * what the same original had become before a reload.
 * @param {string} original
 * @param {() => string} text
 */
export function keep(original, text) {
  const unsaved = () => (text() === original ? [...left] : [...left, [original, text()]]);
  setProgram({
    ...program,
    changed() {
      storage.set("sessionStorage", KEY, JSON.stringify(Object.fromEntries(unsaved())));
      return false;
    },
  });
  // Closing the tab would still lose it.
  addEventListener("beforeunload", (event) => unsaved().length > 0 && event.preventDefault(), { signal: untilStarted.signal });
  const earlier = left.get(original);
  left.delete(original);
  return earlier;
}

/** Gives Go what has found no editor, as when another tab has changed the draft meanwhile. */
export function handOver() {
  untilStarted.abort();
  storage.remove("sessionStorage", KEY);
  for (const [original, text] of left) deferred.push(() => program.keepTyped(original, text));
}
