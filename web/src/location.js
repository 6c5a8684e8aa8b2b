// The address's fragment, which holds a link. go-app is kept from ever reading
// it: it crashes on one such as #s=100%.
import { program } from "./program.js";

let arrival = "";

export function guard() {
  addEventListener("popstate", (event) => event.stopImmediatePropagation());
}

export const hasLink = () => location.hash.length > 1;

/**
 * Takes the fragment out of the address while Go starts.
 * @param {boolean} first whether it is the first thing to open. If not, it has come since the page began to show a board.
 */
export function takeFragment(first) {
  if (first) arrival = location.hash;
  else if (hasLink()) program.navigate(location.hash);
  setFragment("");
}

export function watch() {
  addEventListener("hashchange", () => program.navigate(location.hash));
}

/** Returns the fragment that the page was opened with. */
export const firstFragment = () => arrival;

/** Returns the page's address, for links. */
export const base = () => location.origin + location.pathname;

/** @param {string} fragment */
export function setFragment(fragment) {
  if (location.hash !== fragment) history.replaceState(null, "", location.pathname + location.search + fragment);
}

export const reload = () => location.reload();
