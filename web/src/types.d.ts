// The contract between the glue and Go (ui/internal/shell). Positions count
// UTF-16 units of the editor's text, which has LF line ends and no byte order mark.

/** A kind of document: "profile", "mig" or "overrides". */
type Kind = string;

/** What Go offers. A call made while Go is itself calling the glue returns undefined. */
interface Program {
  /** The user changed a document; Go fetches it with takeChanges, renders the result, and reports whether it was new. */
  changed(): boolean | undefined;
  /** Runs the handler that an element's data-on-EVENT attribute names. */
  event(handler: number, event: Event, element: Element): void;
  /** Returns Completions as JSON. */
  complete(kind: Kind, position: number): string | undefined;
  /** Returns a Tip as JSON. */
  hover(kind: Kind, position: number): string | undefined;
  fix(revision: number, finding: number): void;
  open(files: { name: string; data: Uint8Array }[]): void;
  /** Gives Go the files of the chooser that it showed itself. */
  choose(files: { name: string; data: Uint8Array }[]): void;
  /** Brings a document to the front. */
  show(kind: Kind): void;
  /** Reports whether the text was taken as a file or a link. */
  paste(text: string, inEditor: boolean): boolean | undefined;
  navigate(fragment: string): void;
  notify(message: string): void;
  /** Stores the draft now, and reports whether nothing would be lost on leaving. */
  save(): boolean | undefined;
  /** Returns what the storage holds of the draft, or "" unless that is the draft as this tab has it. */
  stored(): string | undefined;
  /** Makes a draft of a profile that was edited before a reload, and is not the one that has opened. */
  keepTyped(original: string, text: string): void;
  offerUpdate(): void;
}

/** A document to open, what a screen reader calls its editor, and what that shows while it is empty. */
type Opening = [kind: Kind, text: string, label: string, placeholder: string];

/** What can be shown of a board before Go has started. With no text, there is no editor until then. */
interface Board {
  title: string;
  command: string;
  text: string | null;
  output: string;
}

/** Replaces the text between two positions. */
interface Change {
  from: number;
  to: number;
  insert: string;
}

interface Mark {
  from: number;
  to: number;
  severity: "error" | "warning" | "hint";
  message: string;
  rule: string;
  /** The title of the finding's fix, or "". */
  fix: string;
  finding: number;
}

interface Completions {
  from: number;
  to: number;
  options: { label: string; insert: string; detail: string; info: string }[];
}

interface Tip {
  from: number;
  to: number;
  title: string;
  lines: string[] | null;
}

/** From the Go toolchain's wasm_exec.js. */
declare class Go {
  importObject: WebAssembly.Imports;
  run(instance: WebAssembly.Instance): Promise<void>;
}

/** From boot.js. */
declare const compiledProgram: Promise<WebAssembly.Module>;

/** Put before the service worker by the server. */
declare const VERSION: string;
declare const ASSETS: string[];
