// The page before Go has started. The HTML brings it, drawn by the same Go code; here it gets a working editor, and
// in the end hands everything over to the live page.
import { closest, element } from "./dom.js";
import * as editor from "./editor.js";
import * as early from "./early.js";
import * as files from "./files.js";
import * as lastBoard from "./lastboard.js";
import { deferred } from "./program.js";
import * as widgets from "./widgets.js";

const KIND = "profile";
const COMMAND_LINE = "[data-testid=smi-input]";
const OUTPUT = "[data-testid=smi-output]";
/** @type {Board} */
const UNKNOWN_BOARD = { title: "", command: "", text: null, output: "" };

const splash = /** @type {HTMLElement} */ (document.getElementById("splash"));
/** @type {(selector: string) => HTMLInputElement} */
const find = (selector) => /** @type {HTMLInputElement} */ (splash.querySelector(selector));

/**
 * A control that was used too early, and how to use its counterpart in the live page.
 * @typedef {{control: Element, use: (live: HTMLElement) => void}} Use
 */

/** Only the last one waits, as the others may have been tries at the same thing. @type {Use | null} */
let waiting = null;

const typed = () => new Map(editor.texts()).get(KIND) ?? "";

/** @param {boolean} linked whether the address has a link, whose board only Go can read */
export function show(linked) {
  const { content } = /** @type {HTMLTemplateElement} */ (document.getElementById("preview"));
  const [page, first] = /** @type {HTMLElement[]} */ ([...content.children]);
  for (const menu of page.querySelectorAll("[popover]")) menu.remove();
  for (const field of page.querySelectorAll(`input:not([type=file], ${COMMAND_LINE}), select`)) field.toggleAttribute("disabled", true);
  splash.append(page);
  widgets.rendered("");

  const board = linked ? UNKNOWN_BOARD : lastBoard.read();
  if (board) showInstead(board);
  const original = board ? board.text : first.textContent;
  if (original !== null) {
    editor.preview([KIND, original, first.dataset.label ?? "", first.dataset.placeholder ?? ""]);
    editor.mount(find(".editor"));
    const earlier = early.keep(original, typed);
    if (earlier !== undefined) editor.retype(KIND, earlier);
  }
  splash.addEventListener("click", putOffClick);
  splash.addEventListener("keydown", putOffEnter);
  // Someone who has gone on to type would not expect an earlier click to take effect.
  splash.addEventListener("beforeinput", () => wait(null));
}

/** @param {Board} board */
function showInstead({ title, command, output }) {
  Object.assign(find(".draft-name"), { value: title, size: title.length + 1 });
  find(COMMAND_LINE).value = find(COMMAND_LINE).defaultValue = command;
  find(OUTPUT).replaceChildren(output);
  find(".file-name").replaceChildren();
  splash.classList.add("other-board");
}

/** @param {Use | null} next */
function wait(next) {
  waiting?.control.removeAttribute("aria-busy");
  next?.control.setAttribute("aria-busy", "true");
  waiting = next;
}

/** @param {MouseEvent} event */
function putOffClick(event) {
  const control = closest(event, "button:not([aria-selected=true])");
  if (control && !closest(event, ".editor, .notice")) wait({ control, use: (live) => live.click() });
}

/** @param {KeyboardEvent} event */
function putOffEnter(event) {
  const control = find(COMMAND_LINE);
  if (event.target !== control || event.key !== "Enter") return;
  event.preventDefault();
  const enter = new KeyboardEvent("keydown", { key: "Enter", bubbles: true });
  wait({ control, use: (live) => Object.assign(live, { value: control.value }).dispatchEvent(enter) });
}

/**
 * Returns the live page's element that stands for one of the preview's.
 * @param {Element | null} old
 */
function counterpart(old) {
  const name = (/** @type {Element} */ e) => e.getAttribute("data-testid") ?? e.getAttribute("aria-label") ?? e.textContent;
  if (!old || old.isConnected) return /** @type {HTMLElement | null} */ (old);
  return [...document.querySelectorAll(/** @type {"div"} */ (`.page ${old.localName}`))].find((e) => name(e) === name(old));
}

/**
 * Takes the preview away, and returns the function that gives the live page its focus, scroll positions and typing.
 * Go has to start within the same task, so that no frame is drawn and no key arrives in between.
 */
export function handOver() {
  const focused = document.activeElement;
  const line = find(COMMAND_LINE);
  const chooser = find("#open-file");
  const scrollers = [document.documentElement, ...splash.querySelectorAll(`.cm-scroller, ${OUTPUT}`)];
  const scrolled = scrollers.map((pane) => ({ pane, top: pane.scrollTop, left: pane.scrollLeft })).filter(({ top, left }) => top || left);
  // Its dialog may still be open.
  chooser.addEventListener("change", () => files.take(chooser));
  splash.remove();
  return () => {
    early.handOver();
    const liveLine = counterpart(line);
    if (liveLine instanceof HTMLInputElement && line.value !== line.defaultValue) {
      liveLine.value = line.value;
      liveLine.setSelectionRange(line.selectionStart, line.selectionEnd);
    }
    if (focused?.matches(".cm-content")) editor.focus();
    else counterpart(focused)?.focus({ preventScroll: true });
    for (const { pane, top, left } of scrolled) counterpart(pane)?.scrollTo(left, top);
    const { control = null, use } = waiting ?? {};
    if (use) {
      deferred.push(() => {
        const live = counterpart(control);
        if (live) use(live);
      });
    }
  };
}

/**
 * Says that Go will not start, and offers the editor's text.
 * @param {string} message
 */
export function fail(message) {
  const notice = element("div", { className: "notice error", role: "alert" }, element("p", {}, message));
  notice.dataset.testid = "notice";
  if (editor.texts().length > 0) {
    const save = element("button", { type: "button", className: "button small" }, "Download the profile");
    save.dataset.testid = "save-typed";
    save.onclick = () => files.download("profile.yaml", new TextEncoder().encode(typed()));
    notice.append(save);
  }
  wait(null);
  splash.removeEventListener("click", putOffClick);
  splash.classList.add("failed");
  find(".notices").append(notice);
  find("[data-testid=waiting]").textContent = "Not running";
  find(".all-clear").textContent = "Nothing is being checked.";
}
