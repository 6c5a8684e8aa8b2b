// Starts the Go program and gives it the glue that it calls as `boardsmith`.
import * as editor from "./editor.js";
import * as events from "./events.js";
import * as files from "./files.js";
import * as location from "./location.js";
import { program, setProgram } from "./program.js";
import { followProgress, hideSplash, showFailure } from "./splash.js";
import * as storage from "./storage.js";
import * as undo from "./undo.js";
import * as widgets from "./widgets.js";

const settings = /** @type {HTMLElement} */ (document.currentScript).dataset;
const WASM_TYPE = "application/wasm";

/** @param {Program} started */
function connect(started) {
  setProgram(started);
  events.watch();
  files.watch();
  location.watch();
  widgets.watch();
  undo.watch();
  addEventListener("beforeunload", (event) => {
    if (program.save() === false) event.preventDefault();
  });
  // Phones end a page without beforeunload.
  document.addEventListener("visibilitychange", () => program.save());
  hideSplash();
  void workOffline();
}

async function workOffline() {
  try {
    const workers = navigator.serviceWorker;
    workers.addEventListener("message", (event) => {
      // A new worker says which version it came with.
      if (event.data !== settings.version) program.offerUpdate();
    });
    const registration = await workers.register(settings.worker ?? "");
    document.addEventListener("visibilitychange", () => {
      if (!document.hidden) registration.update().catch(() => {});
    });
  } catch {
    // Plain HTTP and private windows have no service workers. The page then needs its host, as any other does.
  }
}

async function fetchProgram() {
  const response = await fetch(settings.wasm ?? "");
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  followProgress(response.clone(), Number(settings.wasmBytes)).catch(() => {});
  // As it came, the response reaches the compiler without passing through any script.
  if (response.headers.get("Content-Type") === WASM_TYPE) return response;
  // Not every file host knows the type.
  return new Response(response.body, { headers: { "Content-Type": WASM_TYPE } });
}

async function start() {
  storage.guard();
  location.guard();
  widgets.restoreLook();
  Object.assign(globalThis, {
    boardsmith: { connect, editor, storage, listen: events.listen, copy: files.copy, download: files.download, location, widgets },
  });
  try {
    const go = new Go();
    const { instance } = await WebAssembly.instantiateStreaming(fetchProgram(), go.importObject);
    await go.run(instance);
    showFailure("Boardsmith stopped because of a fault of its own. Copy any text that you need, then reload the page.", editor.texts());
  } catch (error) {
    showFailure(`Boardsmith could not run: ${error instanceof Error ? error.message : error}. Reload the page to try again.`, editor.texts());
  }
}

void start();
