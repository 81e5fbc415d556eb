// The page's names for its fields, and the server's messages in those words.

import { sentence } from "./format.js";

/** An error that is for the user to read, and no fault in the page. */
export class Refusal extends Error {}

/** What the page calls each of a job's options. */
export const LABELS = {
  second: "Second board",
  metric: "One move is",
  goal: "Goal",
  scramble: "Scramble",
  format: "Format",
  name: "Name",
  tags: "Tags",
  budget: "Budget",
  strategy: "Strategy",
  priority: "Priority",
  max_states: "Most positions",
  memory: "Memory limit",
  time_limit: "Time limit",
  symmetry: "Use symmetry",
  fresh: "Search afresh",
};

export const MODES = {
  solve: "Find the best solutions",
  all: "Find all within a budget",
  keep: "Explore, to play it",
  all_starts: "Explore every start",
  explore: "Only count the positions",
};

// The server speaks to those who type commands or write programs.
const REWORDINGS = [
  [/^the puzzle[,:] /, ""],
  [/^--[a-z]+: /, ""],
  [/^a filter: /, ""],
  [/with --second goal or --second puzzle/, "under --second"],
  [/^the body is too large/, "this is too large for the server"],
  [/\('plywave puzzles[^)]*\)/, "(the catalogue has examples)"],
  [/'plywave resume \d+'/, "Resume"],
  [/(limit of [\d,]+) states/, "$1 positions"],
  [/as an option or as budget = N in the file/, "under --budget"],
  [/send the file's text instead/, "use “Open a file” instead"],
];

/** A message as a sentence that names the page's own fields. `labels` may give them other names. */
export function inPageWords(message, labels) {
  const names = { ...LABELS, ...MODES, ...labels };
  const named = (option) => {
    const label = names[option.replace(/^--/, "").replaceAll("-", "_")];
    return typeof label === "string" ? `“${label}”` : option;
  };
  const reworded = REWORDINGS.reduce((text, [from, to]) => text.replace(from, to), message);
  return sentence(reworded.replace(/(?<!\S)(--[a-z-]+|max[-_]states)/g, named));
}

/** Where a puzzle of a batch came from. A text with no name of its own needs only the line. */
export const sourceInWords = (source) => source.replace(/^the puzzle, line/, "Line");
