// The server's messages, in the page's own names.
//
// A message comes as a list of parts: plain strings, and mentions of an option, an action or a
// place (see common/phrases.py). Only the mentions are worded here; the strings are never read.

import { choiceInWords, MODES, optionNamed } from "./options.js";

const ACTIONS = {
  see_examples: "the catalogue has examples",
  open_file: "use “Open a file” instead",
  give_budget: ", under “More options”",
  find_by_tag: "finding the job in the list",
  explore: "explore it",
};

/** A phrase in the dashboard's words. `placeInWords` is for a page that shows the text itself. */
export function inPageWords(parts, placeInWords) {
  function worded(part) {
    if (typeof part === "string") return part;
    if (part.option) return optionInWords(part);
    if (part.place) return placeInWords?.(part.place) ?? part.text;
    return ACTIONS[part.action] ?? part.text;
  }
  return parts.map(worded).join("");
}

/** A place without the name of its text, such as "line 3: ". It is empty if it has no line. */
export const lineInWords = ({ line, column, remark }) =>
  line ? `line ${line}${column ? `, column ${column}` : ""}${remark}: ` : "";

/** An option by its field's label, or by the server's name for it if it has no field. */
function optionInWords({ option: name, value, text }) {
  if (name in MODES) return `“${MODES[name]}”`;
  const option = optionNamed(name);
  if (!option) return text;
  return `“${option.label}${value ? `: ${choiceInWords(option, value)}` : ""}”`;
}
