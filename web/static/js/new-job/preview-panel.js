// Show a preview: the puzzle's picture with its notes, the options in force, and whatever is wrong.

import { button, emptyState, fillOnChange, h, terms } from "../shared/dom.js";
import { counted, exact, sentence } from "../shared/format.js";
import { optionNamed, valueInWords } from "../shared/options.js";
import { Stage } from "../shared/stage.js";
import { declaredOptions } from "../shared/state.js";
import { inPageWords, lineInWords } from "../shared/words.js";
import { isUnfinished } from "./preview.js";

const NOTHING_YET = [
  "Nothing to show yet",
  "Pick a puzzle from the catalogue, paste one, or draw a board.",
];
const NO_GOAL = ["It needs a goal", "Choose Goal, and drag a block to where it must end."];
const AT_GOAL = "The start is already the goal, so there is nothing to solve.";

export class PreviewPanel {
  picture = h(".stack");
  inForce = h("dl.facts.in-force", { hidden: true });
  caveats = h(".stack.caveats", { role: "status", hidden: true });
  errors = h(".stack.errors", { role: "alert" });

  /** `onError` gets the line of an error that is clicked. */
  constructor(onError) {
    this.onError = onError;
  }

  show({ drawing, file }, found) {
    const lacksGoal = drawing && found.errors[0]?.missing_key === "goal";
    const errors = lacksGoal ? [] : found.errors;
    const refusals = found.faults.map(({ message }) => message);
    if (found.refusal) refusals.unshift(inPageWords(found.refusal.parts));
    const advice = !errors.length && !refusals.length && (lacksGoal ? NO_GOAL : NOTHING_YET);
    fillOnChange(this.errors, [errors, refusals, file], () => [
      refusals.map(refusalOf),
      errors.map((error) => this.errorOf(error, file)),
    ]);
    const about = aboutOf(found);
    fillOnChange(this.picture, [found.puzzle, about, advice], () =>
      found.puzzle ? pictureOf(found.puzzle, about) : advice && emptyState(...advice),
    );
    const inForce = [...ownBudget(found), ...optionsInForce(found)];
    fillOnChange(this.inForce, inForce, () => terms(inForce));
    this.inForce.hidden = !inForce.length;
    const caveats = caveatsOf(found);
    fillOnChange(this.caveats, caveats, () => caveats.map((text) => h("p.notice.warn", {}, text)));
    this.caveats.hidden = !caveats.length;
  }

  /** An error's element. One that is in the text is a button that leads to its line. */
  errorOf({ parts, place, is_in_text }, file) {
    const wholeText = file ? `the file ${file}: ` : "";
    const message = inPageWords(parts, (mentioned) => lineInWords(mentioned) || wholeText);
    if (!is_in_text) return refusalOf(message);
    return button(".notice.bad", sentence(message), () => this.onError(place?.line ?? 1));
  }
}

const refusalOf = (message) => h("p.notice.bad", {}, sentence(message));

/** The limits that the server would lower, and what the list of errors does not cover. */
function caveatsOf(found) {
  const { lowered, checked, count, bad, errors } = found;
  const unlisted = bad - errors.length;
  return [
    ...lowered.map(({ parts }) => sentence(inPageWords(parts))),
    isUnfinished(found) && `Checked ${exact(checked)} of ${counted(count, "puzzle")} so far…`,
    unlisted > 0 && `Besides those below, ${counted(unlisted, "puzzle")} cannot be used.`,
  ].filter(Boolean);
}

/** A budget in the puzzle's text is in force too, and neither the picture nor a field shows it. */
function ownBudget({ body = {}, own }) {
  if (!own.budget || "budget" in body) return [];
  return [[optionNamed("budget").label, `${own.budget} (the puzzle's own)`]];
}

/** The label and the value of each option that would be sent, and what it overrides in the text. */
function optionsInForce({ body = {}, offers, own }) {
  return declaredOptions.value
    .filter(({ name, kind }) => name in body && kind !== "lines")
    .map((option) => {
      const { name, label } = option;
      const value = valueInWords({ ...option, ...offers[name] }, body[name]);
      return [label, own[name] ? `${value} (in place of the puzzle's own: ${own[name]})` : value];
    });
}

function aboutOf({ puzzle, count, bad, notes, is_solved }) {
  const many = `the first of ${counted(count, "puzzle")}${bad ? `; ${bad} cannot be used` : ""}`;
  return {
    caption: count > 1 ? many : puzzle?.kind,
    notes: is_solved ? [...notes, AT_GOAL] : notes,
  };
}

const pictureOf = ({ title, film }, { caption, notes }) => [
  h(".row", {}, h("h2.grow", {}, title), h("span.faint", {}, caption)),
  new Stage("The start", film).element,
  notes.map((note) => h("p.notice", {}, sentence(note))),
];
