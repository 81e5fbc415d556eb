// A job's status, progress and buttons, for both the list of jobs and the job's own page.

import { access, post } from "./api.js";
import { button, filledIn, h } from "./dom.js";

export const isActive = (job) => ["queued", "running"].includes(job.status);

export const badge = (job) => h(`span.badge.${job.status}`, {}, job.status);

/** A bar for a running job whose number of positions is known from a formula. */
export const progressBar = ({ progress }) =>
  progress?.total &&
  h("progress", { max: progress.total, value: progress.states, "aria-label": "Positions found" });

/** Pause, Resume and Cancel. `limits` returns the new limits to resume with, if there are any. */
export function controlButtons(job, classes, onChanged, limits) {
  if (!access.canChange) return [];
  const isResting = ["paused", "stopped"].includes(job.status);
  const send = async (action, body) => onChanged(await post(`jobs/${job.id}/${action}`, body));
  const offer = (label, onclick) =>
    button(classes, label, onclick, { "aria-label": `${label} job ${job.id}` });

  async function resume() {
    // A stopped job needs a higher limit, and its own page has the fields for one.
    if (job.status === "stopped" && !limits) location.hash = `#/jobs/${job.id}`;
    else await send("resume", limits?.());
  }

  async function cancel() {
    if (confirm(`Cancel job ${job.id} for good? Pausing keeps its work.`)) await send("cancel");
  }

  return [
    job.service && isActive(job) && offer("Pause", () => send("pause")),
    job.service && (isResting || job.status === "failed") && offer("Resume", resume),
    (isActive(job) || isResting) && offer("Cancel", cancel),
  ];
}

/** The options that a form's controls give. Text that is no number is for the server to judge. */
export function formValues(controls) {
  const values = Object.fromEntries(filledIn(controls));
  for (const name of ["max_states", "priority"])
    if (/^-?[\d,]+$/.test(values[name] ?? ""))
      values[name] = Number(values[name].replaceAll(",", ""));
  return values;
}
