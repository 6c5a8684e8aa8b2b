// One undo history for all the documents. An action that changes several is one
// step, and steps are undone in order, so the documents always fit each other.
import { Transaction } from "@codemirror/state";

/**
 * What takes one transaction back.
 * @typedef {{kind: Kind, changes: import("@codemirror/state").ChangeSet, selection: import("@codemirror/state").EditorSelection}} Reversal
 */

/** Each step lists its reversals, oldest first. @type {{undo: Reversal[][], redo: Reversal[][]}} */
const steps = { undo: [], redo: [] };
const MAX_STEPS = 500;
/** Keys that come within this many milliseconds, and at the same place, are one step. */
const TYPING_GAP = 500;
/** When the last step was last typed in, or 0 if it is closed. */
let typedAt = 0;

export function clear() {
  steps.undo = [];
  steps.redo = [];
  typedAt = 0;
}

/** @type {(kind: Kind, transaction: Transaction) => Reversal} */
const reversal = (kind, { changes, startState }) => ({ kind, changes: changes.invert(startState.doc), selection: startState.selection });

/**
 * Adds a step. An empty one is left out.
 * @param {[Kind, Transaction][]} edits
 */
export function record(edits) {
  if (edits.length === 0) return;
  steps.undo = [...steps.undo.slice(1 - MAX_STEPS), edits.map(([kind, transaction]) => reversal(kind, transaction))];
  steps.redo = [];
  typedAt = 0;
}

/**
 * Follows what the user does in the editor.
 * @type {(kind: Kind, transaction: Transaction) => void}
 */
export function follow(kind, transaction) {
  if (!transaction.docChanged) {
    if (transaction.selection) typedAt = 0;
    return;
  }
  const typed = transaction.isUserEvent("input.type") || transaction.isUserEvent("delete");
  const time = transaction.annotation(Transaction.time) ?? 0;
  const composing = transaction.annotation(Transaction.userEvent) === "input.type.compose";
  const step = steps.undo.at(-1);
  if (typed && step?.at(-1)?.kind === kind && typedAt > 0 && (composing || time - typedAt < TYPING_GAP)) {
    step.push(reversal(kind, transaction));
  } else {
    record([[kind, transaction]]);
  }
  typedAt = typed ? time : 0;
}

/**
 * Undoes or redoes a step, and returns the documents that it changed.
 * @param {"undo" | "redo"} direction
 * @param {(reversal: Reversal) => Transaction} apply
 */
export function travel(direction, apply) {
  const step = steps[direction].pop()?.reverse() ?? [];
  if (step.length > 0) steps[direction === "undo" ? "redo" : "undo"].push(step.map((r) => reversal(r.kind, apply(r))));
  typedAt = 0;
  return step.map(({ kind }) => kind);
}
