// Behaviour that needs no state in Go: menus, dialogs, tab lists, splitters and the theme.
import { closest } from "./dom.js";
import { noteRender } from "./events.js";
import { program } from "./program.js";
import * as storage from "./storage.js";

const root = document.documentElement;
const THEME_KEY = "boardsmith.theme";
const SPLIT_KEY = "boardsmith.split.";
const SPLIT = { least: 12, most: 85, step: 2 };

export function restoreLook() {
  root.dataset.theme = storage.get("localStorage", THEME_KEY);
  for (const axis of ["columns", "rows"]) {
    const percent = Number(storage.get("localStorage", SPLIT_KEY + axis));
    if (percent) root.style.setProperty(`--${axis}`, `${percent}%`);
  }
}

/** Switches between light and dark. Back on the system's choice, the page follows it again. */
export function toggleTheme() {
  const [system, other] = matchMedia("(prefers-color-scheme: dark)").matches ? ["dark", "light"] : ["light", "dark"];
  root.dataset.theme = (root.dataset.theme || system) === system ? other : "";
  storage.set("localStorage", THEME_KEY, root.dataset.theme);
}

/** @param {HTMLElement} splitter */
const splitOf = (splitter) => parseFloat(getComputedStyle(root).getPropertyValue(`--${splitter.dataset.split}`));

/**
 * @param {HTMLElement} splitter
 * @param {number} percent of the space that lies before it
 */
function split(splitter, percent) {
  const bounded = Math.min(Math.max(percent, SPLIT.least), SPLIT.most).toFixed(1);
  root.style.setProperty(`--${splitter.dataset.split}`, `${bounded}%`);
  splitter.ariaValueNow = bounded;
  storage.set("localStorage", SPLIT_KEY + splitter.dataset.split, bounded);
}

/** @param {PointerEvent} down */
function dragSplitter(down) {
  const splitter = closest(down, "[data-split]");
  if (!splitter?.parentElement) return;
  const box = splitter.parentElement.getBoundingClientRect();
  down.preventDefault();
  splitter.setPointerCapture(down.pointerId);
  splitter.onpointermove = ({ clientX, clientY }) =>
    split(splitter, 100 * (splitter.dataset.split === "columns" ? (clientX - box.left) / box.width : (clientY - box.top) / box.height));
  splitter.onlostpointercapture = () => (splitter.onpointermove = null);
}

/** @param {KeyboardEvent} event */
function arrowKeys(event) {
  const across = { ArrowLeft: -1, ArrowRight: 1 }[event.key] ?? 0;
  const down = { ArrowUp: -1, ArrowDown: 1 }[event.key] ?? 0;
  if (!across && !down) return;
  const splitter = closest(event, "[data-split]");
  const tabs = closest(event, "[role=tablist]");
  const menu = document.querySelector(".menu:popover-open");
  if (splitter) split(splitter, splitOf(splitter) + SPLIT.step * (across + down));
  else if (tabs && across) focusNext(tabs, "[role=tab]", across)?.click();
  else if (menu && down && closest(event, ".menu, [popovertarget]")) focusNext(menu, ".menu-item:enabled", down);
  else return;
  event.preventDefault();
}

/**
 * @param {Element} group
 * @param {string} selector
 * @param {number} step
 */
function focusNext(group, selector, step) {
  const items = /** @type {HTMLElement[]} */ ([...group.querySelectorAll(selector)]);
  const at = items.findIndex((item) => item === document.activeElement);
  const next = items.at(at < 0 ? Math.min(step, 0) : (at + step) % items.length);
  next?.focus();
  return next;
}

/**
 * Puts a popover under its button, toward the middle of the window.
 * @param {Event} event
 */
function placePopover({ target: popover }) {
  if (!(popover instanceof HTMLElement) || !popover.popover) return;
  const button = document.querySelector(`[popovertarget="${CSS.escape(popover.id)}"]`)?.getBoundingClientRect();
  if (!button) return;
  const leftward = button.left + button.right > root.clientWidth;
  popover.dataset.side = leftward ? "right" : "left";
  popover.style.setProperty("--top", `${button.bottom + 6}px`);
  popover.style.setProperty("--edge", `${leftward ? root.clientWidth - button.right : button.left}px`);
}

/**
 * What each field was last made to show. While that stays the same, typing is left alone.
 * @type {WeakMap<EventTarget, string>}
 */
const shown = new WeakMap();

/** Gives fields the values that panel.Shows names. */
function showValues() {
  for (const field of document.querySelectorAll(/** @type {"input"} */ ("[data-shows]"))) {
    const value = String(field.dataset.shows).slice(1, -1);
    if (shown.get(field) !== value && field.value !== value) field.value = value;
    shown.set(field, value);
  }
}

export function watch() {
  addEventListener("change", ({ target }) => target && shown.delete(target), true);
  addEventListener("pointerdown", dragSplitter);
  addEventListener("keydown", arrowKeys);
  addEventListener("beforetoggle", placePopover, true);
  addEventListener("click", (event) => closest(event, ".menu-item")?.closest(/** @type {"div"} */ ("[popover]"))?.hidePopover());
  addEventListener("focusin", ({ target }) => {
    if (target instanceof HTMLInputElement && target.readOnly) target.select();
  });
}

/** @type {Element | null} */
let beforeDialog = null;
/** @type {(() => void)[]} */
const waiting = [];

/** Resolves once the page shows the result of everything so far. Tests and benchmarks wait on it. */
export async function settled() {
  await new Promise((resolve) => {
    waiting.push(() => resolve(undefined));
    program.changed();
    // The preview has no renders to wait for.
    if (document.querySelector("#splash .page")) resolve(undefined);
  });
  await new Promise(requestAnimationFrame);
}

/**
 * Does what Go cannot until its elements exist.
 * @param {string} focus a selector for the element to focus, or ""
 */
export function rendered(focus) {
  noteRender();
  showValues();
  for (const splitter of document.querySelectorAll(/** @type {"div"} */ ("[data-split]:not([aria-valuenow])"))) {
    splitter.ariaValueNow = String(splitOf(splitter));
  }
  const dialog = document.querySelector("dialog");
  if (dialog && !dialog.open) {
    beforeDialog = document.activeElement;
    dialog.showModal();
  } else if (!dialog && beforeDialog instanceof HTMLElement) {
    if (document.activeElement === document.body) beforeDialog.focus();
    beforeDialog = null;
  }
  const target = focus ? document.querySelector(/** @type {"div"} */ (focus)) : null;
  target?.focus();
  // A render can come within the click that is about to open the target's popover.
  if (target && target !== document.activeElement) setTimeout(() => target.focus());
  for (const resolve of waiting.splice(0)) resolve();
}
