// The form that resumes a stopped job with higher limits.

import { post } from "../shared/api.js";
import { field, h, onceAtATime, showText } from "../shared/dom.js";
import { readInteger } from "../shared/numbers.js";
import { newLimitsOf } from "../shared/state.js";
import { inPageWords, Refusal } from "../shared/words.js";

const LABELS = {
  max_states: "New limit of positions",
  memory: "New memory limit",
  time_limit: "New time limit",
};
const EXAMPLES = { max_states: "Such as 100k", memory: "Such as 8G", time_limit: "Such as 30m" };

export function newLimitsForm(job, onResumed) {
  const typed = newLimitsOf(job);
  const refusal = h("p.notice.bad", { role: "alert", hidden: true });

  const resume = onceAtATime(async () => {
    const limits = Object.fromEntries(
      Object.entries(typed.value ?? {}).filter(([, text]) => text.trim()),
    );
    try {
      if (limits.max_states) limits.max_states = readInteger(LABELS.max_states, limits.max_states);
      onResumed(await post(`jobs/${job.id}/resume`, limits));
      showText(refusal, "");
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      showText(refusal, inPageWords(error.message, LABELS));
    }
  });

  const fields = Object.entries(LABELS).map(([name, label]) => {
    const oninput = ({ target }) => typed.set({ ...typed.value, [name]: target.value });
    const value = typed.value?.[name];
    return field(label, h("input", { value, placeholder: EXAMPLES[name], oninput }));
  });
  const onsubmit = (event) => {
    event.preventDefault();
    resume();
  };
  const goOn = h("button.primary", {}, "Go on with these limits");
  const element = h(
    "form.card.stack",
    { onsubmit },
    h(".options", {}, fields),
    refusal,
    h(".row", {}, goOn),
  );
  return { element, resume };
}
