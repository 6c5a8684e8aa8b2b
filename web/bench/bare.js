// The editor that the page is measured against: CodeMirror with YAML colours, and nothing behind it.
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { defaultHighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { drawSelection, EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";

/** @type {(doc: string, cursor: number) => void} */
function edit(doc, cursor) {
  new EditorView({
    doc,
    selection: { anchor: cursor },
    scrollTo: EditorView.scrollIntoView(cursor, { y: "center" }),
    parent: document.body,
    extensions: [
      lineNumbers(),
      highlightActiveLine(),
      drawSelection(),
      history(),
      yaml(),
      syntaxHighlighting(defaultHighlightStyle),
      keymap.of([...defaultKeymap, ...historyKeymap]),
      EditorView.theme({ "&": { width: "45vw", height: "90vh" } }),
    ],
  }).focus();
}

Object.assign(globalThis, { edit });
