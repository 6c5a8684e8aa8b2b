// Runs ahead of every page that is measured. All times are in milliseconds.

/**
 * Resolves to the time at which the first frame in which a condition holds has been painted.
 * @param {() => boolean} holds
 * @returns {Promise<number>}
 */
async function painted(holds) {
  do await new Promise(requestAnimationFrame);
  while (!holds());
  // A frame's callbacks, layout and paint are one task, so the next task comes after them all.
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(performance.now());
    port2.postMessage(null);
  });
}

/**
 * Resolves once a change to the page makes a condition hold. Asking for frames all along would slow what is being timed.
 * @param {() => boolean} holds
 */
function appeared(holds) {
  return new Promise((resolve) => {
    new MutationObserver((_, observer) => holds() && resolve(observer.disconnect())).observe(document, { childList: true, subtree: true });
  });
}

/** @type {(selector: string, pattern: RegExp) => boolean} */
const shows = (selector, pattern) => pattern.test(document.querySelector(selector)?.textContent ?? "");

/** @type {Promise<number>[]} */
const laps = [];

const stopwatch = {
  /** Returns the times taken since it was last asked. */
  laps: () => Promise.all(laps.splice(0)),

  /**
   * Times the next key, until a pattern has come to or gone from each of the elements.
   * @type {(pattern: string, ...selectors: string[]) => void}
   */
  timeChange(pattern, ...selectors) {
    const expression = new RegExp(pattern);
    const before = selectors.map((selector) => shows(selector, expression));
    if (before.includes(true) && before.includes(false)) throw new Error(`${selectors} disagree on ${pattern}: ${before}`);
    const changed = () => selectors.every((selector) => shows(selector, expression) !== before[0]);
    addEventListener("keydown", ({ timeStamp }) => laps.push(painted(changed).then((end) => end - timeStamp)), { capture: true, once: true });
  },

  /** Times every key until the frame after it. A key's stamp is from before its wait for the page. */
  timeEchoes() {
    addEventListener("keydown", ({ timeStamp }) => laps.push(painted(() => true).then((end) => end - timeStamp)), true);
  },

  /**
   * Times the page from the start of its navigation until an element shows a pattern. What shows before Go has
   * started does not count.
   * @type {(selector: string, pattern: string) => void}
   */
  timeStart(selector, pattern) {
    const ready = () => shows(selector, new RegExp(pattern)) && !document.getElementById("splash");
    laps.push(appeared(ready).then(() => painted(ready)));
  },

  /**
   * Times the page from the start of its navigation until it has taken a character in its editor, and painted that
   * beside an element that shows a pattern. The character is typed as soon as there is an editor.
   * @type {(selector: string, pattern: string) => void}
   */
  timeTyping(selector, pattern) {
    const editor = () => /** @type {HTMLElement | null} */ (document.querySelector(".cm-content[contenteditable=true]"));
    // Only CodeMirror colours the text, so the browser's own editing of the element does not count.
    const taken = () => shows(".cm-content .yaml-comment", /^##/);
    const visible = () => document.querySelector(selector)?.checkVisibility({ opacityProperty: true, visibilityProperty: true });
    laps.push(
      appeared(() => editor() !== null).then(() => {
        editor()?.focus();
        document.execCommand("insertText", false, "#");
        return painted(() => taken() && shows(selector, new RegExp(pattern)) && visible() === true);
      }),
    );
  },
};

Object.assign(globalThis, { stopwatch });
