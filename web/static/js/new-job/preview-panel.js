// Show a preview: the puzzle's picture with its notes, and whatever is wrong.

import { button, emptyState, fillOnChange, h } from "../shared/dom.js";
import { counted } from "../shared/format.js";
import { Stage } from "../shared/stage.js";
import { inPageWords } from "../shared/words.js";

const NOTHING_YET = [
  "Nothing to show yet",
  "Pick a puzzle from the catalogue, paste one, or draw a board.",
];
const NO_GOAL = ["It needs a goal", "Choose Goal, and drag a block to where it must end."];
const AT_GOAL = "The start is already the goal, so there is nothing to solve.";

export class PreviewPanel {
  picture = h(".stack");
  errors = h(".stack.errors", { role: "alert" });

  /** `onError` gets the line of an error that is clicked. */
  constructor(onError) {
    this.onError = onError;
  }

  show({ drawing, file }, found) {
    const lacksGoal = drawing && found.errors[0]?.missing_key === "goal";
    const errors = lacksGoal ? [] : found.errors;
    const refusals = [found.refusal, ...found.faults].filter(Boolean);
    const advice = !errors.length && !refusals.length && (lacksGoal ? NO_GOAL : NOTHING_YET);
    fillOnChange(this.errors, [errors, refusals, file], () => [
      refusals.map(refusalOf),
      errors.map((error) => this.errorOf(error, file, found.count)),
    ]);
    const about = aboutOf(found);
    fillOnChange(this.picture, [found.puzzle, about, advice], () =>
      found.puzzle ? pictureOf(found.puzzle, about) : advice && emptyState(...advice),
    );
  }

  /** An error about the options has the `source` of its puzzle, and one in the text has not. */
  errorOf({ message, line, source }, file, count) {
    const needsPlace = count > 1 && !message.startsWith(source);
    if (source) return refusalOf(needsPlace ? `${source}: ${message}` : message);
    const named = file ? message.replace(/^the puzzle:/, () => `the file ${file}:`) : message;
    return button(".notice.bad", inPageWords(named), () => this.onError(line ?? 1));
  }
}

const refusalOf = (message) => h("p.notice.bad", {}, inPageWords(message));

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
  notes.map((note) => h("p.notice", {}, inPageWords(note))),
];
