// Web storage that never throws: it may be disabled or full.

/** @typedef {"localStorage" | "sessionStorage"} Area */

/** go-app lists localStorage as it starts, and would crash where that is forbidden. */
export function guard() {
  try {
    void localStorage.length;
  } catch {
    Object.defineProperty(window, "localStorage", { value: { length: 0 } });
  }
}

/**
 * @template T
 * @param {() => T} use
 * @param {T} otherwise
 */
function attempt(use, otherwise) {
  try {
    return use();
  } catch {
    return otherwise;
  }
}

/** @type {Map<string, string>} */
const held = new Map();

/** @type {(area: Area, key: string) => string} */
export const get = (area, key) => held.get(area + key) ?? attempt(() => window[area].getItem(key) ?? "", "");

/**
 * Is get, and makes that give the same value until release. Go then opens the very draft that the preview has shown,
 * whatever another tab has stored since.
 * @type {typeof get}
 */
export function hold(area, key) {
  held.set(area + key, get(area, key));
  return get(area, key);
}

export const release = () => held.clear();

/** @type {(area: Area, key: string, value: string) => boolean} */
export const set = (area, key, value) =>
  attempt(() => {
    window[area].setItem(key, value);
    return true;
  }, false);

/** @type {(area: Area, key: string) => void} */
export const remove = (area, key) => attempt(() => window[area].removeItem(key), undefined);

/** @type {(area: Area) => string[]} */
export const keys = (area) => attempt(() => Object.keys(window[area]), []);
