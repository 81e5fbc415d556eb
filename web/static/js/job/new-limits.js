// The form that resumes a stopped job with higher limits.

import { post } from "../shared/api.js";
import { h, onceAtATime, showText } from "../shared/dom.js";
import { sentence } from "../shared/format.js";
import { fieldOf, readOptions } from "../shared/option-field.js";
import { Refusal } from "../shared/refusal.js";
import { declaredOptions, newLimitsOf } from "../shared/state.js";

export function newLimitsForm(job, onResumed) {
  const typed = newLimitsOf(job);
  const limits = declaredOptions.value.filter((option) => option.is_limit);
  const refusal = h("p.notice.bad", { role: "alert", hidden: true });
  const fields = limits.map((option) =>
    fieldOf(option, (value) => typed.set({ ...typed.value, [option.name]: value })),
  );
  for (const { option, show } of fields) show(typed.value?.[option.name]);

  function showRefusal(error) {
    showText(refusal, error ? sentence(error.message) : "");
    for (const { option, control } of fields) control.ariaInvalid = error?.field === option.name;
  }

  const resume = onceAtATime(async () => {
    const { values, faults } = readOptions(limits, typed.value ?? {});
    if (faults.length) return showRefusal(faults[0]);
    try {
      onResumed(await post(`jobs/${job.id}/resume`, values));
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
    refusal,
    h(".row", {}, h("button.primary", {}, "Go on with these limits")),
  );
  return { element, resume };
}
