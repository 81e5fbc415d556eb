// The form that resumes a stopped job with higher limits.

import { post } from "../shared/api.js";
import { h, onceAtATime, showText, toast } from "../shared/dom.js";
import { sentence } from "../shared/format.js";
import { fieldOf, readOptions } from "../shared/option-field.js";
import { valueInWords } from "../shared/options.js";
import { Refusal } from "../shared/refusal.js";
import { declaredOptions, newLimitsOf } from "../shared/state.js";
import { inPageWords } from "../shared/words.js";

export function newLimitsForm(job, onResumed) {
  const typed = newLimitsOf(job);
  const limits = declaredOptions.value.filter((option) => option.is_limit);
  const refusal = h("p.notice.bad", { role: "alert", hidden: true });
  const allowed = h("p.faint");
  const fields = limits.map((option) =>
    fieldOf(option, (value) => typed.set({ ...typed.value, [option.name]: value })),
  );
  for (const { option, show } of fields) show(typed.value?.[option.name]);

  function showRefusal(error) {
    showText(refusal, error ? sentence(error.message) : "");
    for (const { option, control } of fields) control.ariaInvalid = error?.field === option.name;
  }

  /** Show `caps`: the most that the server allows, by option. */
  function showCaps(caps = {}) {
    const capOf = (limit) =>
      `“${limit.label}” ${valueInWords(limit, caps[limit.name])} (${limit.cap_setting})`;
    const listed = limits.filter(({ name }) => caps[name]).map(capOf);
    showText(allowed, listed.length ? `This server allows at most: ${listed.join("; ")}.` : "");
  }

  const resume = onceAtATime(async () => {
    const { values, faults } = readOptions(limits, typed.value ?? {});
    if (faults.length) return showRefusal(faults[0]);
    try {
      const resumed = await post(`jobs/${job.id}/resume`, values);
      const lowered = resumed.lowered.map(({ parts }) => sentence(inPageWords(parts)));
      if (lowered.length) toast(lowered.join(" "));
      onResumed(resumed);
      showRefusal(null);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      showRefusal(error);
    }
  });

  const onsubmit = (event) => {
    event.preventDefault();
    resume();
  };
  const elements = fields.map(({ element }) => element);
  const element = h(
    "form.card.stack",
    { onsubmit },
    h("h2", {}, "New limits"),
    h(".options", {}, elements),
    allowed,
    refusal,
    h(".row", {}, h("button.primary", {}, "Go on with these limits")),
  );
  return { element, resume, showCaps };
}
