// Text and files on their way in and out.
import { closest, element, TEXT_FIELDS } from "./dom.js";
import { program } from "./program.js";

// One byte past the largest input, a capture, so that Go can say it is too large.
const MAX_READ = 16 * 1024 * 1024 + 1;
const MAX_FILES = 16;

/**
 * @param {File[]} files
 * @param {"open" | "choose"} receiver
 */
async function open(files, receiver = "open") {
  if (files.length > MAX_FILES) {
    program.notify(`${files.length} files are too many to open at once; choose one board's.`);
    return;
  }
  const read = [];
  for (const file of files) {
    try {
      read.push({ name: file.name, data: new Uint8Array(await file.slice(0, MAX_READ).arrayBuffer()) });
    } catch {
      program.notify(`${file.name} could not be read. If it is a folder, open the files in it.`);
      return;
    }
  }
  if (read.length > 0) program[receiver](read);
}

/** @param {DragEvent} event */
function drag(event) {
  if (!event.dataTransfer?.types.includes("Files")) return;
  // Neither the browser nor the editor is to take the file.
  event.preventDefault();
  event.stopPropagation();
  document.body.classList.toggle("dropping", event.type === "dragover" || (event.type === "dragleave" && event.relatedTarget !== null));
  if (event.type === "drop") void open([...event.dataTransfer.files]);
}

/** @param {ClipboardEvent} event */
function paste(event) {
  const inEditor = closest(event, ".cm-content") !== null;
  if (!event.clipboardData || (!inEditor && closest(event, TEXT_FIELDS))) return;
  const files = [...event.clipboardData.files].filter((file) => !file.type.startsWith("image/"));
  if (files.length > 0) void open(files);
  else if (!program.paste(event.clipboardData.getData("text/plain"), inEditor)) return;
  event.preventDefault();
  event.stopPropagation();
}

/**
 * Makes a paste replace all that a field with panel.PasteReplaces holds. Typing is left alone.
 * @param {InputEvent} event
 */
function selectBeforePaste({ target, inputType, data }) {
  const pasted = inputType === "insertFromPaste" || (inputType === "insertText" && [...(data ?? "")].length > 1);
  if (pasted && target instanceof HTMLTextAreaElement && "pasteReplaces" in target.dataset) target.select();
}

export function watch() {
  addEventListener("beforeinput", selectBeforePaste, true);
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) addEventListener(type, drag, true);
  addEventListener("paste", paste, true);
  addEventListener("change", ({ target }) => target instanceof HTMLInputElement && target.type === "file" && take(target));
}

/** @param {HTMLInputElement} chooser */
export function take(chooser) {
  // Emptied, the input reports the same file again.
  void open([...(chooser.files ?? [])], chooser.id === "choose-file" ? "choose" : "open").then(() => (chooser.value = ""));
}

/**
 * @param {string} text
 * @param {string} done what to say when it has been copied
 */
export async function copy(text, done) {
  let copied;
  try {
    // Go is calling us, and must have returned before it is called back.
    await Promise.resolve();
    await navigator.clipboard.writeText(text);
    copied = true;
  } catch {
    copied = copyWithCommand(text);
  }
  program.notify(copied ? done : "The browser did not allow copying. Select the text and copy it yourself.");
}

/**
 * Copies where there is no clipboard API, as over plain HTTP.
 * @param {string} text
 */
function copyWithCommand(text) {
  const fill = (/** @type {ClipboardEvent} */ event) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("copy", fill, true);
  const copied = document.execCommand("copy");
  removeEventListener("copy", fill, true);
  return copied;
}

/**
 * @param {string} name
 * @param {Uint8Array<ArrayBuffer>} data
 */
export function download(name, data) {
  const href = URL.createObjectURL(new Blob([data], { type: "application/octet-stream" }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
