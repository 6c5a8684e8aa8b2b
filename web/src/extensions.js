// CodeMirror's set-up. Whatever needs to understand YAML is asked of Go.
import { acceptCompletion, autocompletion, insertCompletionText, pickedCompletion, startCompletion } from "@codemirror/autocomplete";
import { defaultKeymap, indentWithTab } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { bracketMatching, foldGutter, foldKeymap, HighlightStyle, indentService, syntaxHighlighting } from "@codemirror/language";
import { forEachDiagnostic, linter, lintGutter, nextDiagnostic, previousDiagnostic } from "@codemirror/lint";
import { highlightSelectionMatches, search, searchKeymap } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import * as cm from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { element } from "./dom.js";
import { program } from "./program.js";

const colours = HighlightStyle.define([
  { tag: tags.definition(tags.propertyName), class: "yaml-key" },
  { tag: [tags.string, tags.special(tags.string)], class: "yaml-string" },
  { tag: tags.content, class: "yaml-plain" },
  { tag: tags.comment, class: "yaml-comment" },
  { tag: [tags.labelName, tags.typeName, tags.keyword, tags.meta], class: "yaml-meta" },
  { tag: [tags.separator, tags.punctuation, tags.bracket], class: "yaml-punctuation" },
]);

/**
 * @param {Kind} kind
 * @returns {import("@codemirror/autocomplete").CompletionSource}
 */
const completions = (kind) => (context) => {
  // Unasked, offer only once a word has begun or a key has ended, so that Enter still breaks the line.
  if (!context.explicit && !context.matchBefore(/(\w|: "?)$/)) return null;
  const answer = program.complete(kind, context.pos);
  if (!answer) return null;
  const found = /** @type {Completions} */ (JSON.parse(answer));
  const rest = found.to - context.pos;
  return {
    from: found.from,
    options: found.options.map(({ label, insert, detail, info }) => ({
      label,
      detail,
      info: info || undefined,
      apply(view, completion, from, to) {
        view.dispatch({ ...insertCompletionText(view.state, insert, from, to + rest), annotations: pickedCompletion.of(completion) });
        if (insert.endsWith(" ")) startCompletion(view);
      },
    })),
  };
};

/**
 * @param {Kind} kind
 * @returns {cm.HoverTooltipSource}
 */
const tips = (kind) => (_view, position) => {
  const answer = program.hover(kind, position);
  if (!answer) return null;
  const tip = /** @type {Tip} */ (JSON.parse(answer));
  const lines = (tip.lines ?? []).map((line) => element("p", {}, line));
  const dom = element("div", { className: "tip" }, element("strong", {}, tip.title), ...lines);
  return { pos: tip.from, end: tip.to, create: () => ({ dom }) };
};

/**
 * Applies the fix of the finding nearest the cursor, on its line.
 * @type {cm.Command}
 */
function quickFix(view) {
  const { head } = view.state.selection.main;
  const line = view.state.doc.lineAt(head);
  /** @type {{distance: number, apply: () => void}[]} */
  const fixes = [];
  forEachDiagnostic(view.state, ({ actions }, from, to) => {
    const action = actions?.[0];
    if (action && from <= line.to && to >= line.from) {
      fixes.push({ distance: Math.max(from - head, head - to, 0), apply: () => action.apply(view, from, to) });
    }
  });
  fixes.sort((a, b) => a.distance - b.distance)[0]?.apply();
  return true;
}

/** A line that ends with a key and no value, but perhaps an anchor or a comment. The group is what stands before the key. */
const BLOCK_KEY = /^( *(?:- +)*)[^\s#[{][^#[{]*:(?: +&\S+)?(?: +#.*| *)$/;

/**
 * Indents the line that Enter starts below a block's key: as the block's first line is, or else one step in.
 * @type {(context: import("@codemirror/language").IndentContext, position: number) => number | undefined}
 */
function indentUnderKey(context, position) {
  const column = BLOCK_KEY.exec(context.lineAt(position, -1).text)?.[1].length;
  if (column === undefined || context.simulatedBreak !== position) return undefined;
  const { doc } = context.state;
  const below = doc.sliceString(doc.lineAt(position).to, position + 1000);
  const [, indent = "", dash] = /^( *)(?:(- )|[^\s#])/m.exec(below) ?? [];
  return indent.length > column || (dash && indent.length === column) ? indent.length : column + context.unit;
}

/**
 * Inserts several lines at once, as dictation and text expanders do. Left to Chromium they arrive one by one, while
 * CodeMirror redraws the lines around them.
 * @type {(event: InputEvent, view: cm.EditorView) => boolean}
 */
function insertLines({ inputType, data, cancelable }, view) {
  if (inputType !== "insertText" || !cancelable || !data || !/[\r\n]/.test(data)) return false;
  view.dispatch(view.state.replaceSelection(data), { userEvent: "input.paste", scrollIntoView: true });
  return true;
}

/**
 * @param {Kind} kind
 * @param {string} label what a screen reader calls the editor
 * @param {string} placeholder what an empty document shows
 */
export function extensions(kind, label, placeholder) {
  return [
    lintGutter(),
    // After any edit, the fix that an open tooltip offers is out of date.
    linter(null, { hideOn: (transaction) => transaction.docChanged || null }),
    cm.lineNumbers(),
    foldGutter({ openText: "▾", closedText: "▸" }),
    cm.highlightActiveLine(),
    cm.highlightActiveLineGutter(),
    // A no-break space from a pasted page looks like indentation but is not.
    cm.highlightSpecialChars({ addSpecialChars: /[\u00a0\u202f]/ }),
    cm.drawSelection(),
    cm.placeholder(placeholder),
    cm.tooltips({ parent: document.body }),
    cm.hoverTooltip(tips(kind), { hideOnChange: true }),
    cm.EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
    EditorState.allowMultipleSelections.of(true),
    indentService.of(indentUnderKey),
    cm.EditorView.domEventHandlers({ beforeinput: insertLines }),
    yaml(),
    syntaxHighlighting(colours),
    bracketMatching(),
    search({ top: true }),
    highlightSelectionMatches({ minSelectionLength: 3 }),
    autocompletion({ override: [completions(kind)], icons: false }),
    cm.keymap.of([
      { key: "Mod-.", run: quickFix },
      { key: "F8", run: nextDiagnostic, shift: previousDiagnostic },
      { key: "Tab", run: acceptCompletion },
      indentWithTab,
      ...defaultKeymap,
      ...searchKeymap,
      ...foldKeymap,
    ]),
  ];
}
