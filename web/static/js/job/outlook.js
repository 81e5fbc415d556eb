// What the server says of the next steps for a job that has ended.

import { get } from "../shared/api.js";
import { Refusal } from "../shared/refusal.js";
import { Value } from "../shared/state.js";

const endingOf = (job) => `${job.status} ${job.finished_at}`;
const hasOutlook = ({ status, mode }) =>
  status === "stopped" || (status === "done" && mode === "explore");

/** A value: the answer to GET /api/dashboard/jobs/ID/outlook, with the `ending` that it is for. */
export class Outlook extends Value {
  constructor(signal) {
    super({});
    this.signal = signal;
  }

  isFor(job) {
    return this.value.ending === endingOf(job);
  }

  /** Fetch a job's outlook. A refusal leaves it empty, since the job is worth showing anyway. */
  async lookAt(job) {
    const ending = (this.wanted = endingOf(job));
    let found = {};
    try {
      if (hasOutlook(job)) found = await get(`dashboard/jobs/${job.id}/outlook`, {}, this.signal);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
    }
    if (ending === this.wanted) this.set({ ...found, ending });
  }
}
