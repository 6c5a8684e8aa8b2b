// One CodeMirror view over several documents, each with its own history.
import { isolateHistory, redo, undo } from "@codemirror/commands";
import { diagnosticCount, setDiagnostics } from "@codemirror/lint";
import { diff, unifiedMergeView } from "@codemirror/merge";
import { Annotation, Compartment, EditorState } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { closest, TEXT_FIELDS } from "./dom.js";
import { extensions } from "./extensions.js";
import { program } from "./program.js";

/** @typedef {import("@codemirror/state").Transaction} Transaction */

/** @type {Map<Kind, {state: EditorState, scroll?: import("@codemirror/state").StateEffect<unknown>}>} */
const documents = new Map();
/** Documents that the user has changed since Go last fetched them. @type {Set<Kind>} */
const changed = new Set();
/** For undo outside the editor: the documents of each of Go's edits, oldest first. @type {{done: Kind[][], undone: Kind[][]}} */
const steps = { done: [], undone: [] };
/** Transactions of the shown document that the view has yet to follow. @type {Transaction[]} */
const unseen = [];
const fromGo = Annotation.define();
const comparison = new Compartment();
// From this many milliseconds a check would be felt between keystrokes, so it waits for a pause.
const FELT = 60;
const LONGEST_PAUSE = 300;
const DIFF_LIMITS = { scanLimit: 2000, timeout: 100 };

/** @type {Kind} */
let shown = "";
/** What the last two checks took. The lesser counts, since one may have met the collector or the compiler. */
let costs = [0, 0];
let checkedAt = 0;
let timer = 0;
const view = new EditorView({ dispatchTransactions: (transactions) => commit(shown, ...transactions) });

/** @param {Kind} kind */
function documentOf(kind) {
  const found = documents.get(kind);
  if (!found) throw new Error(`no ${kind} document`);
  return found;
}

/**
 * @param {Kind} kind
 * @param {Transaction[]} transactions
 */
function commit(kind, ...transactions) {
  const doc = documentOf(kind);
  for (const transaction of transactions) {
    doc.state = transaction.state;
    if (transaction.docChanged) doc.scroll = undefined;
  }
  // While a check runs, its marks join the key that it is for, so that the view is redrawn and laid out once.
  const joins = unseen.length > 0;
  if (kind === shown) unseen.push(...transactions);
  try {
    if (transactions.some((t) => t.docChanged && !t.annotation(fromGo))) {
      changed.add(kind);
      checkSoon();
    }
  } finally {
    if (!joins) catchUp();
  }
}

function catchUp() {
  if (unseen.length > 0) view.update(unseen.splice(0));
}

function checkSoon() {
  const cost = Math.min(...costs);
  clearTimeout(timer);
  timer = setTimeout(check, cost < FELT ? 0 : Math.min(2 * cost, LONGEST_PAUSE));
  // Checked before it is painted, a key shows in one frame with its results. Keys that come too fast for that, as a
  // held one does, are left to the timer, which lets them share a check.
  if (cost >= FELT || performance.now() - checkedAt <= cost) return;
  // Asked for only after the check, the frame would wait for the display's next turn.
  view.requestMeasure();
  check();
}

function check() {
  const start = performance.now();
  const checked = program.changed();
  // Go is itself waiting for the editor, so the check is left to the timer.
  if (checked === undefined) return;
  clearTimeout(timer);
  timer = 0;
  // Typing that has undone itself needs no check, and says nothing of what the next one will take.
  if (!checked) return;
  checkedAt = performance.now();
  costs = [costs[1], checkedAt - start];
}

/** Reports whether a check is waiting for the user to pause. */
export const typing = () => timer !== 0;

/**
 * @param {Kind} kind
 * @param {import("@codemirror/state").TransactionSpec} spec
 */
const dispatch = (kind, spec) => commit(kind, documentOf(kind).state.update(spec));

/** @param {HTMLElement} parent */
export function mount(parent) {
  parent.append(view.dom);
  view.requestMeasure();
}

/**
 * Starts a document afresh, with no history.
 * @type {(kind: Kind, text: string, label: string, placeholder: string) => void}
 */
export function load(kind, text, label, placeholder) {
  const state = EditorState.create({ doc: text, extensions: [extensions(kind, label, placeholder), comparison.of([])] });
  documents.set(kind, { state });
  changed.delete(kind);
  steps.done = [];
  steps.undone = [];
  if (kind === shown) present();
}

function present() {
  unseen.length = 0;
  const { state, scroll } = documentOf(shown);
  view.setState(state);
  const { head } = state.selection.main;
  // Scrolling into view moves the window too, which on a phone would open every board below its results.
  if (!scroll && head === 0) view.scrollDOM.scrollTo(0, 0);
  else view.dispatch({ effects: scroll ?? EditorView.scrollIntoView(head, { y: "center" }) });
}

/** @param {Kind} kind */
export function show(kind) {
  if (kind === shown) return;
  if (shown) documentOf(shown).scroll = view.scrollSnapshot();
  shown = kind;
  present();
}

/**
 * Gives documents new texts, as one step to undo. Only what differs is
 * replaced, so that the cursor and the folds stay.
 * @param {[Kind, string][]} texts
 */
export function update(texts) {
  for (const [kind, text] of texts) {
    const changes = diff(documentOf(kind).state.doc.toString(), text, DIFF_LIMITS).map((c) => ({ from: c.fromA, to: c.toA, insert: text.slice(c.fromB, c.toB) }));
    dispatch(kind, { changes, annotations: [fromGo.of(true), isolateHistory.of("full")] });
  }
  steps.done.push(texts.map(([kind]) => kind));
  steps.undone = [];
}

/** @returns {[Kind, string][]} */
export const texts = () => [...documents].map(([kind, { state }]) => [kind, state.doc.toString()]);

/** @returns {[Kind, string][]} */
export function takeChanges() {
  const kinds = [...changed];
  changed.clear();
  return kinds.map((kind) => [kind, documentOf(kind).state.doc.toString()]);
}

/** @type {(kind: Kind, revision: number, json: string) => void} */
export function mark(kind, revision, json) {
  const diagnostics = /** @type {Mark[]} */ (JSON.parse(json)).map(({ from, to, severity, message, rule, fix, finding }) => ({
    from,
    to,
    severity,
    message,
    source: rule,
    actions: fix ? [{ name: fix, apply: () => program.fix(revision, finding) }] : [],
  }));
  const { state } = documentOf(kind);
  if (diagnostics.length > 0 || diagnosticCount(state) > 0) dispatch(kind, setDiagnostics(state, diagnostics));
}

/** @type {(from: number, to: number) => void} */
export function select(from, to) {
  catchUp();
  view.dispatch({ selection: { anchor: to, head: from }, effects: EditorView.scrollIntoView(from, { y: "center" }) });
  view.focus();
  // On a narrow screen the editor may be off the screen.
  view.dom.scrollIntoView({ block: "nearest" });
}

/**
 * Shows how a document differs from an original, or with null stops.
 * @type {(kind: Kind, original: string | null) => void}
 */
export function compare(kind, original) {
  const marks = original === null ? [] : unifiedMergeView({ original, mergeControls: false, collapseUnchanged: { margin: 3 }, diffConfig: DIFF_LIMITS });
  dispatch(kind, { effects: comparison.reconfigure(marks) });
}

/** Makes the undo keys work on a tab's edits while the focus is still in that tab. */
export function watchUndo() {
  addEventListener("keydown", (event) => {
    const key = event.key?.toLowerCase();
    if (!(event.ctrlKey || event.metaKey) || event.defaultPrevented || (key !== "z" && key !== "y") || closest(event, TEXT_FIELDS)) return;
    event.preventDefault();
    const [command, from, to] = key === "y" || event.shiftKey ? [redo, steps.undone, steps.done] : [undo, steps.done, steps.undone];
    const kinds = from.pop() ?? [shown];
    const took = kinds.filter((kind) => command({ state: documentOf(kind).state, dispatch: (t) => commit(kind, t) }));
    if (took.length > 0) to.push(took);
  });
}
