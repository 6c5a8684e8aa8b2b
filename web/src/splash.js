// What shows before the program runs, or if it cannot.
import { element } from "./dom.js";

const splash = /** @type {HTMLElement} */ (document.getElementById("splash"));
const bar = /** @type {HTMLProgressElement} */ (splash.querySelector("progress"));
const status = /** @type {HTMLElement} */ (splash.querySelector("[role=status]"));

/** @param {number} share of the program that has arrived */
export function showProgress(share) {
  bar.value = share;
  if (share >= 1) status.textContent = "Starting…";
}

export function hideSplash() {
  splash.remove();
}

/**
 * @param {string} message
 * @param {[Kind, string][]} texts what the editor held
 */
export function showFailure(message, texts) {
  bar.remove();
  status.textContent = message;
  for (const [kind, value] of texts) {
    const text = element("textarea", { value, readOnly: true, rows: 10 });
    const label = element("label", { className: "field" }, kind, text);
    if (value) splash.append(label);
  }
  document.body.append(splash);
}
