// The submission that a draft adds up to. `found` is the server's last preview of that draft.

import { readOptions } from "../shared/option-field.js";
import { declaredOptions } from "../shared/state.js";

/** The mode to submit. A puzzle that begins at its goal is explored by default, not solved. */
export const modeOf = (draft, found) =>
  draft.options.mode || (found.is_solved ? "explore" : "solve");

/** The `body` to submit, and the `faults` of any fields that it leaves out. */
export function submissionOf(draft, found) {
  const mode = modeOf(draft, found);
  const inForce = declaredOptions.value.filter((option) => isInForce(option, draft, found));
  const { values, faults } = readOptions(inForce, draft.options);
  return {
    body: { puzzle: draft.text, ...(mode !== "solve" && { [mode]: true }), ...values },
    faults,
  };
}

/**
 * Whether to send an option. One that the puzzle does not offer waits: an edit may be half done.
 */
function isInForce({ name, needs_offer }, draft, { offers }) {
  if (!needs_offer) return true;
  const offer = offers[name];
  return offer && (!offer.choices || Object.hasOwn(offer.choices, draft.options[name]));
}
