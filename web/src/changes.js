// The view of what has changed since a draft began, in which unchanged lines are folded away.
import { uncollapseUnchanged, unifiedMergeView } from "@codemirror/merge";
import { EditorState } from "@codemirror/state";
import { EditorView } from "@codemirror/view";

export const DIFF_LIMITS = { scanLimit: 2000, timeout: 100 };

/** Unfolds the lines that the cursor goes to, however it gets there. Typing would otherwise land on the nearest line that shows. */
const unfoldAtCursor = EditorState.transactionExtender.of((transaction) => {
  if (!transaction.selection && !transaction.docChanged) return null;
  const ends = transaction.newSelection.ranges.flatMap(({ from, to }) => [from, to]);
  /** @type {import("@codemirror/state").StateEffect<number>[]} */
  const effects = [];
  for (const decorations of transaction.startState.facet(EditorView.decorations)) {
    if (typeof decorations === "function") continue;
    decorations.map(transaction.changes).between(0, transaction.newDoc.length, (from, to, { spec }) => {
      const folded = spec.block && from < to;
      if (folded && ends.some((end) => from <= end && end <= to)) effects.push(uncollapseUnchanged.of(from));
    });
  }
  return { effects };
});

/** @param {string} original */
export const changesSince = (original) => [
  unifiedMergeView({ original, mergeControls: false, collapseUnchanged: { margin: 3 }, diffConfig: DIFF_LIMITS }),
  unfoldAtCursor,
];
