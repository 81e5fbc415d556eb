// A form's field for any option, and the reading of what is typed in such fields.

import { field, h, options } from "./dom.js";
import { readDecimal, readInteger } from "./numbers.js";
import { Refusal } from "./refusal.js";
import { inPageWords } from "./words.js";

// By kind of value. The server reads the other kinds itself, from what was typed.
const READERS = { whole: readInteger, decimal: readDecimal };

/** The `control` for an option, within its labelled `element`. `onInput` gets each new value. */
export function fieldOf(option, onInput) {
  const { kind, label, hint, choices } = option;
  const control =
    kind === "choice"
      ? h("select", {}, options([["", hint], ...Object.entries(choices)]))
      : kind === "lines"
        ? h("textarea", { placeholder: hint, rows: 3, spellcheck: false })
        : h("input", kind === "switch" ? { type: "checkbox" } : { placeholder: hint });
  const property = kind === "switch" ? "checked" : "value";
  const element = kind === "switch" ? h("label.switch", {}, control, label) : field(label, control);
  element.title = inPageWords(option.help);
  control.addEventListener("input", () => onInput(control[property]));

  function show(value) {
    if (control[property] !== (value ?? "")) control[property] = value ?? "";
    if (control.selectedIndex < 0) control.selectedIndex = 0;
  }

  return { option, control, element, show };
}

/** The `values` to send for what is `typed` in these options' fields, and a Refusal for each fault. */
export function readOptions(wanted, typed) {
  const [values, faults] = [{}, []];
  for (const { name, label, kind } of wanted) {
    const value = typeof typed[name] === "string" ? typed[name].trim() : typed[name];
    try {
      if (value) values[name] = READERS[kind]?.(label, value) ?? value;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      faults.push(new Refusal(error.message, name));
    }
  }
  return { values, faults };
}
