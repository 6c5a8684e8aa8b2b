// The address's fragment, which holds a link. go-app is kept from ever reading
// it: it crashes on one such as #s=100%.
import { program } from "./program.js";

let arrival = "";

export function guard() {
  const take = () => {
    if (program) return;
    arrival = location.hash;
    setFragment("");
  };
  take();
  addEventListener("popstate", (event) => {
    event.stopImmediatePropagation();
    take();
  });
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
