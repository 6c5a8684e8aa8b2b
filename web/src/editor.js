// One CodeMirror view over several documents.
import { setDiagnostics } from "@codemirror/lint";
import { diff } from "@codemirror/merge";
import { Compartment, EditorState } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { changesSince, DIFF_LIMITS } from "./changes.js";
import { extensions } from "./extensions.js";
import * as history from "./history.js";
import { program } from "./program.js";

/** @typedef {import("@codemirror/state").Transaction} Transaction */

/** @type {Map<Kind, {state: EditorState, marked?: boolean, scroll?: import("@codemirror/state").StateEffect<unknown>}>} */
const documents = new Map();
/** The user's edits to each document since Go last fetched them. @type {Map<Kind, Change[][]>} */
const changed = new Map();
/** Transactions of the shown document that the view has yet to follow. @type {Transaction[]} */
const pending = [];
const comparison = new Compartment();
// From this many milliseconds a check would be felt between keystrokes, so it waits for a pause.
const FELT = 60;
const LONGEST_PAUSE = 300;

/** @type {Kind} */
let shown = "";
/** What the last two checks took. The lesser counts, since one may have met the collector or the compiler. */
let costs = [0, 0];
let checkedAt = 0;
let timer = 0;
let editCount = 0;
/** The document that was opened before Go, until Go has opened its own. @type {Opening | null} */
let previewed = null;
/** It is made when the first document is shown. @type {EditorView} */
let view;

/** @param {readonly Transaction[]} transactions */
function dispatchTransactions(transactions) {
  for (const transaction of transactions) history.follow(shown, transaction);
  batch(() => {
    for (const transaction of transactions) commitUsers(shown, transaction);
    if (transactions.some((t) => t.docChanged)) checkSoon();
  });
}

/** @param {Kind} kind */
function documentOf(kind) {
  const found = documents.get(kind);
  if (!found) throw new Error(`no ${kind} document`);
  return found;
}

/** @type {(kind: Kind, transaction: Transaction) => Transaction} */
function commit(kind, transaction) {
  const doc = documentOf(kind);
  doc.state = transaction.state;
  if (transaction.docChanged) {
    doc.scroll = undefined;
    editCount++;
  }
  if (kind === shown) pending.push(transaction);
  return transaction;
}

/**
 * Commits a transaction that Go has yet to hear of.
 * @type {(kind: Kind, transaction: Transaction) => Transaction}
 */
function commitUsers(kind, transaction) {
  /** @type {Change[]} */
  const edit = [];
  transaction.changes.iterChanges((from, to, _from, _to, text) => edit.push({ from, to, insert: text.toString() }));
  if (edit.length > 0) changed.set(kind, [...(changed.get(kind) ?? []), edit]);
  return commit(kind, transaction);
}

/**
 * Updates the view after some commits. A check within them adds its diagnostics to the same update, so that the
 * editor lays out once for a keystroke.
 * @param {() => void} run
 */
function batch(run) {
  const nested = pending.length > 0;
  try {
    run();
  } finally {
    if (!nested) updateView();
  }
}

function updateView() {
  if (pending.length > 0) view.update(pending.splice(0));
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
const dispatch = (kind, spec) => batch(() => commit(kind, documentOf(kind).state.update(spec)));

export const composing = () => shown !== "" && view.composing;

export const focus = () => view.focus();

/** @param {HTMLElement} parent */
export function mount(parent) {
  parent.append(view.dom);
  view.requestMeasure();
}

/**
 * Adds a document. Making its state parses it, so that waits for its first use.
 * @param {Opening} opening
 */
function create([kind, text, label, placeholder]) {
  /** @type {EditorState | undefined} */
  let state;
  documents.set(kind, {
    get state() {
      return (state ??= EditorState.create({ doc: text, extensions: [extensions(kind, label, placeholder), comparison.of([])] }));
    },
    set state(next) {
      state = next;
    },
  });
}

/**
 * Opens a document before Go has started.
 * @param {Opening} opening
 */
export function preview(opening) {
  previewed = opening;
  create(opening);
  show(opening[0]);
}

/**
 * Starts the documents afresh, with no history. The one that was previewed goes on as it is.
 * @param {Opening[]} openings
 */
export function load(openings) {
  const [early, earlyText] = previewed ?? [];
  previewed = null;
  if (openings.some(([kind, text]) => kind === early && text === earlyText)) {
    openings.filter(([kind]) => kind !== early).forEach(create);
    return;
  }
  const typed = early && changed.has(early) ? documentOf(early).state.doc.toString() : null;
  openings.forEach(create);
  changed.clear();
  history.clear();
  if (shown) present();
  // Go has opened something else, as it does for a damaged draft. What was typed must still not be lost.
  if (early && typed !== null) retype(early, typed);
}

/**
 * Returns the transaction that gives a document a new text. Only what differs is replaced, so that the cursor and
 * the folds stay.
 * @type {(kind: Kind, text: string) => Transaction}
 */
function replacement(kind, text) {
  const { state } = documentOf(kind);
  const differences = diff(state.doc.toString(), text, DIFF_LIMITS);
  return state.update({ changes: differences.map((d) => ({ from: d.fromA, to: d.toA, insert: text.slice(d.fromB, d.toB) })) });
}

/**
 * Gives a document a text as if the user had typed it.
 * @type {(kind: Kind, text: string) => void}
 */
export function retype(kind, text) {
  batch(() => history.follow(kind, commitUsers(kind, replacement(kind, text))));
}

function present() {
  pending.length = 0;
  const { state, scroll } = documentOf(shown);
  if (view) view.setState(state);
  else view = new EditorView({ state, dispatchTransactions });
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
 * Gives documents new texts, as one step to undo.
 * @param {[Kind, string][]} texts
 */
export function update(texts) {
  batch(() => {
    const edits = texts.map(([kind, text]) => /** @type {[Kind, Transaction]} */ ([kind, commit(kind, replacement(kind, text))]));
    history.record(edits.filter(([, transaction]) => transaction.docChanged));
  });
}

/** Counts the changes to all documents. */
export const edits = () => editCount;

/** @returns {[Kind, string][]} */
export const texts = () => [...documents].map(([kind, { state }]) => [kind, state.doc.toString()]);

/**
 * Returns each document that the user has changed, with its text and, as JSON, the edits that led to it.
 * @returns {[Kind, string, string][]}
 */
export function takeChanges() {
  const taken = [...changed];
  changed.clear();
  return taken.map(([kind, made]) => [kind, documentOf(kind).state.doc.toString(), JSON.stringify(made)]);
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
  const doc = documentOf(kind);
  // CodeMirror's own count will not do: it forgets a diagnostic whose text is replaced, but keeps its dot in the gutter.
  if (diagnostics.length > 0 || doc.marked) dispatch(kind, setDiagnostics(doc.state, diagnostics));
  doc.marked = diagnostics.length > 0;
}

/** @type {(from: number, to: number) => void} */
export function select(from, to) {
  updateView();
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
  dispatch(kind, { effects: comparison.reconfigure(original === null ? [] : changesSince(original)) });
}

/** @param {"undo" | "redo"} direction */
export function travel(direction) {
  /** @type {Kind[]} */
  let kinds = [];
  batch(() => {
    kinds = history.travel(direction, ({ kind, changes, selection }) => {
      const spec = { changes, selection, userEvent: direction, scrollIntoView: view.hasFocus };
      return commitUsers(kind, documentOf(kind).state.update(spec));
    });
    if (kinds.length > 0) checkSoon();
  });
  // In the editor, a key that seems to do nothing would be pressed again.
  if (kinds.length > 0 && view.hasFocus && !kinds.includes(shown)) program.show(kinds[0]);
}
