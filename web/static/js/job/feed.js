// A job as it is now, whoever changes it: the service, this page, another tab or a command.

import { get, watch } from "../shared/api.js";
import { Value } from "../shared/state.js";
import { sleep } from "../shared/timing.js";

const PAUSE = 1000; // milliseconds between looks at a job that has ended

/** A value that is the job, or null once the job is deleted. */
export class JobFeed extends Value {
  /** Follow a job. `onLevels` gets all the levels so far, whenever they change. */
  constructor(job, signal, onLevels) {
    super(job);
    Object.assign(this, { id: job.id, signal, onLevels });
    onLevels(job.levels);
    this.follow();
  }

  async follow() {
    while (this.value && !this.signal.aborted) {
      const hasEnded = !["queued", "running", "paused"].includes(this.value.status);
      if (!hasEnded || (await this.hasChanged())) await this.listen();
    }
  }

  /** Whether a job that has ended, and so has no more events, has been resumed or deleted since. */
  async hasChanged() {
    await sleep(PAUSE);
    if (document.hidden) return false;
    try {
      const { status, finished_at } = await get(`dashboard/jobs/${this.id}`, {}, this.signal);
      return status !== this.value.status || finished_at !== this.value.finished_at;
    } catch (error) {
      return error.status === 404;
    }
  }

  listen() {
    let levels = [];
    return watch(this.id, this.signal, (name, data) => {
      if (name === "level") levels.push(data);
      else if (name === "reset") levels = [];
      else if (name === "end") levels = data.levels ?? levels;
      if (name !== "job") this.onLevels(levels);
      if (name === "job" || name === "end") this.set(data);
      if (name === "deleted") this.set(null);
    });
  }
}
