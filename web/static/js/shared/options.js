// A job's options, as the server declares them, and their values in words.
// No script lists the options, so one that is added to common/job_spec.py needs no change here.

import { duration, exact, size } from "./format.js";
import { declaredOptions } from "./state.js";

/** What a job can be asked to do. Each but `solve` is a switch of that name in a submission. */
export const MODES = {
  solve: "Find the best solutions",
  all: "Find all within a budget",
  keep: "Explore, to play it",
  all_starts: "Explore every start",
  explore: "Only count the positions",
};

const NUMBER_WRITERS = { size, time: duration };

export const optionNamed = (name) => declaredOptions.value.find((option) => option.name === name);

export const choiceInWords = ({ choices }, value) =>
  Object.hasOwn(choices, value) ? choices[value] : value;

/** An option's value, as it was sent or as a job has it. */
export function valueInWords(option, value) {
  if (value === true) return "yes";
  if (typeof value === "number") return (NUMBER_WRITERS[option.kind] ?? exact)(value);
  return Array.isArray(value) ? value.join(", ") : choiceInWords(option, value);
}
