// The options of a new job: their fields, and the submission that they add up to.

import { field, fillOnChange, h, options } from "../shared/dom.js";
import { setOption } from "../shared/draft.js";
import { readDecimal, readInteger } from "../shared/numbers.js";
import { LABELS, MODES } from "../shared/words.js";

const READERS = { budget: readDecimal, priority: readInteger, max_states: readInteger };
const SECOND_BOARDS = { "": "Not said", goal: "The goal", puzzle: "Another puzzle" };
// A choice that the puzzle does not offer is kept, since an edit may be half done, but not sent.
const IS_OFFERED = {
  metric: (choices, metric) => Object.hasOwn(choices.metric, metric),
  goal: (choices, goal) => choices.goal.includes(goal),
  scramble: (choices) => choices.scramble,
};

/** Solving a puzzle that begins at its goal would take no move, so that is explored by default. */
const modeOf = (draft, found) => draft.options.mode || (found.is_solved ? "explore" : "solve");

/** The `body` to submit, and the `faults` of any fields that it leaves out. */
export function submissionOf(draft, found) {
  const mode = modeOf(draft, found);
  const body = { puzzle: draft.text, ...(mode !== "solve" && { [mode]: true }) };
  const faults = [];
  for (const [name, label] of Object.entries(LABELS)) {
    const typed = draft.options[name];
    const value = typeof typed === "string" ? typed.trim() : typed;
    if (!value) continue;
    if (name in IS_OFFERED && !(found.choices && IS_OFFERED[name](found.choices, value))) continue;
    try {
      body[name] = READERS[name]?.(label, value) ?? value;
    } catch (error) {
      faults.push(error.message);
    }
  }
  return { body, faults };
}

export class OptionFields {
  constructor({ formats, strategies }) {
    const text = (placeholder, more) => h("input", { placeholder, ...more });
    const main = {
      mode: h("select", {}, options(Object.entries(MODES))),
      second: h("select", {}, options(Object.entries(SECOND_BOARDS))),
      metric: h("select"),
      goal: h("select"),
      scramble: text("Moves to make first"),
    };
    this.others = {
      name: text("The puzzle's own", { maxlength: 200 }),
      tags: text("week-3, hard"),
      budget: text("None, or the file's"),
      strategy: h("select", {}, options([["", "auto"], ...strategies])),
      format: h("select", {}, options([["", "auto"], ...formats])),
      priority: text("From -100 to 100"),
      max_states: text("Such as 100k"),
      memory: text("Such as 8G"),
      time_limit: text("Such as 30m"),
      symmetry: h("input", { type: "checkbox" }),
      fresh: h("input", { type: "checkbox" }),
    };
    this.controls = { ...main, ...this.others };
    for (const [name, control] of Object.entries(this.controls))
      control.addEventListener("input", () => setOption(name, control[valueKey(control)]));
    const fields = (controls) => h(".options", {}, Object.entries(controls).map(labelled));
    this.more = h("details", {}, h("summary", {}, "More options"), fields(this.others));
    this.elements = [fields(main), this.more];
  }

  show(draft, found) {
    if (found.choices || !draft.text) this.offer(found.choices);
    const values = { ...draft.options, mode: modeOf(draft, found) };
    for (const [name, control] of Object.entries(this.controls)) {
      const [key, value] = [valueKey(control), values[name] ?? ""];
      if (control[key] !== value) control[key] = value;
      if (control.selectedIndex < 0) control.selectedIndex = 0;
    }
    const isAsked = found.errors?.some(({ message }) => message.includes("--second"));
    this.controls.second.parentElement.hidden = !(isAsked || values.second);
    // An option that is in force is not left out of sight.
    const isInUse = values.mode === "all" || Object.keys(this.others).some((name) => values[name]);
    if (isInUse && !this.wasInUse) this.more.open = true;
    this.wasInUse = isInUse;
  }

  offer(choices) {
    const { metric, goal, scramble } = this.controls;
    const { [choices?.own_metric]: own, ...metrics } = choices?.metric ?? {};
    const goals = choices?.goal ?? [];
    fillOnChange(metric, [own, metrics], () => options([["", own], ...Object.entries(metrics)]));
    fillOnChange(goal, goals, () => options([["", "The puzzle's own"], ...goals]));
    for (const select of [metric, goal]) select.parentElement.hidden = select.length < 2;
    scramble.parentElement.hidden = !choices?.scramble;
  }
}

const valueKey = (control) => (control.type === "checkbox" ? "checked" : "value");

const labelled = ([name, control]) =>
  control.type === "checkbox"
    ? h("label.switch", {}, control, LABELS[name])
    : field(LABELS[name] ?? "What to do", control);
