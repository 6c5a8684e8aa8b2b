// The board that a returning visitor was last on, as far as it can be shown without Go.
// The keys and the format are those of ui/internal/drafts.
import * as storage from "./storage.js";

const CURRENT_KEY = "boardsmith.current";
const DRAFT_PREFIX = "boardsmith.draft.";
const OUTPUT_KEY = "boardsmith.output";
const FORMAT_VERSION = 1;
/** The characters of output that are kept, which fill any screen. */
const OUTPUT_LENGTH = 16_000;

/**
 * @typedef {{text?: string, bytes?: string}} StoredDocument
 * @typedef {{version: number, title?: string, state: {profile?: StoredDocument, command?: string}}} StoredDraft
 */

function currentDraft() {
  const of = (/** @type {storage.Area} */ area) => storage.hold("localStorage", DRAFT_PREFIX + storage.hold(area, CURRENT_KEY));
  return of("sessionStorage") || of("localStorage");
}

/**
 * Returns the line that ties kept output to one stored draft.
 * @param {string} stored
 */
function checksum(stored) {
  let sum = 0;
  for (let i = 0; i < stored.length; i++) sum = (Math.imul(sum, 31) + stored.charCodeAt(i)) | 0;
  return `${stored.length} ${sum}\n`;
}

/**
 * Returns the draft that Go is going to open, or null if it will open the first board.
 * @returns {Board | null}
 */
export function read() {
  const stored = currentDraft();
  const [kept, tie] = [storage.get("localStorage", OUTPUT_KEY), checksum(stored)];
  const output = kept.startsWith(tie) ? kept.slice(tie.length) : "";
  try {
    const { version, title, state } = /** @type {StoredDraft} */ (JSON.parse(stored));
    if (version !== FORMAT_VERSION) return null;
    // Bytes that are not UTF-8, and which document to show in place of a blank profile, are for Go to deal with.
    const text = state.profile?.text?.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
    return { title: title ?? "", command: state.command ?? "", text: text?.trim() ? text : null, output };
  } catch {
    return null;
  }
}

/**
 * Keeps the output for the next visit, if it is that of a stored draft's own command.
 * @param {string} [stored]
 */
export function keepOutput(stored) {
  const output = document.querySelector(".results-pane:not(.stale) [data-testid=smi-output][data-live=true]");
  if (!output || !stored) return;
  storage.set("localStorage", OUTPUT_KEY, checksum(stored) + output.textContent.slice(0, OUTPUT_LENGTH));
}

/** The output may hold identifiers, so it is kept no longer than the page is away. */
export const forgetOutput = () => storage.remove("localStorage", OUTPUT_KEY);
