// A job's status, progress, tags and buttons, for its own page and for the lists that it is in.

import { go, routeTo } from "./address.js";
import { post } from "./api.js";
import { actionButton, h } from "./dom.js";
import { mayChange } from "./state.js";

export const isActive = (job) => ["queued", "running"].includes(job.status);

/** A job's status badge. One that proved there is no solution is done, but shown as no success. */
export const badge = (job, isUnsolvable) =>
  h(`span.badge.${isUnsolvable ? "warn" : job.status}`, {}, job.status);

export const batchOf = (tag) => /^batch:([0-9a-f]{12})$/.exec(tag)?.[1];

/** A link to a batch's own page, or to the jobs with any other tag. */
export const tagLink = (tag) =>
  h("a", { href: batchOf(tag) ? `#/batches/${batchOf(tag)}` : routeTo("/", { tag }) }, tag);

/** A bar for a running job whose number of positions is known from a formula. */
export function progressBar({ progress }) {
  const [max, value, label] =
    progress?.phase === "diving"
      ? [progress.chunks, progress.chunks_done, "Share of this pass"]
      : [progress?.total, progress?.states, "Positions found"];
  return max ? h("progress", { max, value, "aria-label": label }) : null;
}

/** Pause, Resume and Cancel. A stopped job needs a higher limit, which `resumeStopped` asks for. */
export function controlButtons(job, classes, onChanged, resumeStopped) {
  if (!mayChange()) return [];
  const isResting = ["paused", "stopped"].includes(job.status);
  const send = async (action) => onChanged(await post(`jobs/${job.id}/${action}`));
  const offer = (label, action) =>
    actionButton(classes, label, action, { "aria-label": `${label} job ${job.id}` });

  function resume() {
    if (job.status !== "stopped") return send("resume");
    return resumeStopped ? resumeStopped() : go(`#/jobs/${job.id}`);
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
