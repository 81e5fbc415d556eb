// What the list and a job's own page both show and offer.

import { access, post } from "./api.js";
import { button, h } from "./dom.js";

export const isActive = (job) => ["queued", "running"].includes(job.status);

export const badge = (job) => h(`span.badge.${job.status}`, {}, job.status);

/** Only where a formula tells the total. */
export const progressBar = ({ progress }) =>
  progress?.total &&
  h("progress", { max: progress.total, value: progress.states, "aria-label": "Positions found" });

export function steeringButtons(job, classes, onChanged, limits) {
  if (!access.canChange) return [];
  const isResting = ["paused", "stopped"].includes(job.status);
  const offer = (label, action) =>
    button(
      classes,
      label,
      async () => {
        if (
          action === "cancel" &&
          !confirm(`Cancel job ${job.id} for good? Pausing keeps its work.`)
        )
          return;
        // The job's own page has the fields for a higher limit.
        if (action === "resume" && job.status === "stopped" && !limits)
          return (location.hash = `#/jobs/${job.id}`);
        onChanged(await post(`jobs/${job.id}/${action}`, action === "resume" ? limits?.() : {}));
      },
      { "aria-label": `${label} job ${job.id}` },
    );
  return [
    job.service && isActive(job) && offer("Pause", "pause"),
    job.service && (isResting || job.status === "failed") && offer("Resume", "resume"),
    (isActive(job) || isResting) && offer("Cancel", "cancel"),
  ];
}

/** Digits become a number, and anything else is left for the server to judge. */
export function givenIn(controls) {
  const filled = Object.entries(controls)
    .map(([name, control]) => [name, control.value.trim()])
    .filter(([, text]) => text);
  const isNumber = (name, text) =>
    ["max_states", "priority"].includes(name) && /^-?[\d,]+$/.test(text);
  return Object.fromEntries(
    filled.map(([name, text]) => [
      name,
      isNumber(name, text) ? Number(text.replaceAll(",", "")) : text,
    ]),
  );
}
