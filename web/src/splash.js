// What shows before the program runs, or if it cannot.
import { element } from "./dom.js";

const splash = /** @type {HTMLElement} */ (document.getElementById("splash"));
const bar = /** @type {HTMLProgressElement} */ (splash.querySelector("progress"));
const status = /** @type {HTMLElement} */ (splash.querySelector("[role=status]"));

/**
 * Moves the bar as the program arrives.
 * @param {Response} response
 * @param {number} size in bytes, once decompressed
 */
export async function followProgress(response, size) {
  let loaded = 0;
  await response.body?.pipeTo(new WritableStream({ write: (chunk) => void (bar.value = (loaded += chunk.byteLength) / size) }));
  if (bar.isConnected) status.textContent = "Starting…";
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
