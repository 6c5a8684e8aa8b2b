/** What was asked of the program before it had started, in order. @type {(() => void)[]} */
export const deferred = [];

/**
 * @template {"open" | "paste" | "navigate" | "notify"} Name
 * @param {Name} name
 */
const later =
  (name) =>
  (/** @type {Parameters<Program[Name]>} */ ...args) =>
    void deferred.push(() => Reflect.apply(program[name], program, args));

const nothing = () => undefined;

/**
 * The Go program. Until it has started, this stand-in puts off what can wait, and answers nothing.
 * @type {Program}
 */
export let program = {
  open: later("open"),
  navigate: later("navigate"),
  notify: later("notify"),
  paste(text, inEditor) {
    if (!inEditor) later("paste")(text, inEditor);
    return !inEditor;
  },
  changed: () => false,
  event: nothing,
  complete: nothing,
  hover: nothing,
  fix: nothing,
  choose: nothing,
  show: nothing,
  save: nothing,
  stored: nothing,
  keepTyped: nothing,
  offerUpdate: nothing,
};

/** @param {Program} started */
export function setProgram(started) {
  program = started;
}
