// Shows the page, starts the Go program and gives it the glue that it calls as `boardsmith`.
import { showCrash } from "./crash.js";
import * as editor from "./editor.js";
import * as events from "./events.js";
import * as files from "./files.js";
import * as lastBoard from "./lastboard.js";
import * as location from "./location.js";
import * as preview from "./preview.js";
import { deferred, program, setProgram } from "./program.js";
import * as storage from "./storage.js";
import * as undo from "./undo.js";
import * as widgets from "./widgets.js";

const settings = /** @type {HTMLElement} */ (document.currentScript).dataset;
/** How many milliseconds Go's start waits at most for a frame, and for a word that an input method is composing. */
const LONGEST_WAIT = { frame: 1000, word: 3000 };

/** Gives the live page what the user did in the preview. */
let finishHandOver = () => {};

/** @param {Program} started */
function connect(started) {
  setProgram(started);
  storage.release();
  lastBoard.forgetOutput();
  location.watch();
  widgets.rendered("");
  finishHandOver();
  addEventListener("beforeunload", (event) => {
    if (!save()) event.preventDefault();
  });
  // Phones end a page without beforeunload.
  document.addEventListener("visibilitychange", () => {
    save();
    if (!document.hidden) lastBoard.forgetOutput();
  });
  void runDeferred();
  void finishStart();
}

/** Does what can wait until the live page is on the screen, which it is once a second frame has begun. */
async function finishStart() {
  await painted();
  await painted();
  // A link's first render has only its output.
  if (location.firstFragment()) program.changed();
  await workOffline();
}

/** Reports whether leaving the page would lose nothing. */
function save() {
  // A check or a render may be waiting, and the output that is kept has to be that of the draft.
  program.changed();
  const safe = program.save() !== false;
  lastBoard.keepOutput(program.stored());
  return safe;
}

async function runDeferred() {
  // Go is calling us, and must have returned before it is called back.
  await Promise.resolve();
  for (const run of deferred.splice(0)) {
    run();
    program.changed();
  }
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

/** @type {(milliseconds: number) => Promise<void>} */
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Resolves after the next frame, or soon in a hidden tab, which has none. */
const painted = () => Promise.race([new Promise(requestAnimationFrame).then(() => sleep(0)), sleep(LONGEST_WAIT.frame)]);

/** Moving the editor into the live page would end a composition in the middle of its word. */
async function composed() {
  const deadline = performance.now() + LONGEST_WAIT.word;
  while (editor.composing() && performance.now() < deadline) await sleep(50);
}

async function start() {
  storage.guard();
  location.guard();
  widgets.restoreLook();
  for (const part of [events, files, widgets, undo]) part.watch();
  Object.assign(globalThis, {
    boardsmith: { connect, editor, storage, listen: events.listen, copy: files.copy, download: files.download, location, widgets },
  });
  const linked = location.hasLink();
  preview.show(linked);

  const go = new Go();
  let instance;
  try {
    // Go keeps the browser busy as it starts, so a board that can be shown is painted first.
    const shown = linked || painted();
    instance = await WebAssembly.instantiate(await compiledProgram, go.importObject);
    await shown;
  } catch (error) {
    preview.fail(`Boardsmith could not start: ${error instanceof Error ? error.message : error}. Reload the page to try again.`);
    return;
  }
  await composed();
  location.takeFragment(linked);
  finishHandOver = preview.handOver();
  try {
    await go.run(instance);
  } finally {
    showCrash(editor.texts());
  }
}

void start();
