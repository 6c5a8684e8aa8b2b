/**
 * The Go program, once it has started.
 * @type {Program}
 */
export let program;

/** @param {Program} started */
export function setProgram(started) {
  program = started;
}
