// The fields for a new job's options. Those that only some puzzles offer are in plain sight, and
// the others are under "More options".

import { field, fillOnChange, h, options } from "../shared/dom.js";
import { setOption } from "../shared/draft.js";
import { fieldOf } from "../shared/option-field.js";
import { MODES } from "../shared/options.js";
import { declaredOptions } from "../shared/state.js";
import { modeOf } from "./submission.js";

export class OptionsPanel {
  mode = h("select", {}, options(Object.entries(MODES)));

  constructor() {
    this.mode.addEventListener("input", () => setOption("mode", this.mode.value));
    this.fields = declaredOptions.value.map((option) =>
      fieldOf(option, (value) => setOption(option.name, value)),
    );
    this.offered = this.fields.filter(({ option }) => option.needs_offer);
    this.others = this.fields.filter(({ option }) => !option.needs_offer);
    for (const { element } of this.offered) element.hidden = true;
    const elementsOf = (fields) => fields.map(({ element }) => element);
    const main = h(".options", {}, field("What to do", this.mode), elementsOf(this.offered));
    const others = h(".options", {}, elementsOf(this.others));
    this.more = h("details", {}, h("summary", {}, "More options"), others);
    this.elements = [main, this.more];
  }

  /** Show the draft's options. `found` is the server's preview of the draft. */
  show(draft, found) {
    this.mode.value = modeOf(draft, found);
    this.showOffers(found.offers, Boolean(draft.text) && !found.puzzle);
    const atFault = [found.refusal, ...found.faults, ...found.errors].map((fault) => fault?.field);
    for (const { option, control, show } of this.fields) {
      show(draft.options[option.name]);
      control.ariaInvalid = atFault.includes(option.name);
    }
    for (const { option, element } of this.others)
      element.hidden = option.is_for_text && Boolean(draft.drawing);
    const hasValue = this.others.some(({ option }) => draft.options[option.name]);
    const isNeeded = hasValue || this.mode.value === "all"; // that mode needs a budget
    if (isNeeded && !this.wasNeeded) this.more.open = true;
    this.wasNeeded = isNeeded;
  }

  /** Show the fields that the puzzle offers. None goes away while its text cannot be read. */
  showOffers(offers, isUnreadable) {
    for (const { option, control, element } of this.offered) {
      const offer = offers[option.name];
      if (offer || !isUnreadable) element.hidden = !offer;
      if (offer?.choices)
        fillOnChange(control, offer, () =>
          options([["", offer.hint ?? option.hint], ...Object.entries(offer.choices)]),
        );
    }
  }
}
