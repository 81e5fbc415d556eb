// The rows of a table of jobs, which the list of all jobs and a batch's page share.

import { get } from "./api.js";
import { fillOnChange, h } from "./dom.js";
import { duration, exact, short } from "./format.js";
import { badge, controlButtons, progressBar, tagLink } from "./job-controls.js";

const COLUMNS = [
  ["", "Job"],
  ["", "Status"],
  [".number", "Cost"],
  [".number.wide-only", "Solutions"],
  [".number.wide-only", "Positions"],
  [".number.wide-only", "Time"],
  ["", ""],
];
const ASKED_AT_ONCE = 50;

export class JobTable {
  body = h("tbody");
  rows = new Map();
  isUnsolvable = new Map(); // for each finished exploration, by its id, since its `solved` is null

  /** `onChanged` is called when one of its buttons has changed a job. */
  constructor(onChanged, signal) {
    const titles = COLUMNS.map(([classes, title]) =>
      h(`${title ? "th" : "td"}${classes}`, {}, title),
    );
    this.element = h(
      "table.jobs",
      { hidden: true },
      h("thead", {}, h("tr", {}, titles)),
      this.body,
    );
    this.onChanged = onChanged;
    this.signal = signal;
  }

  /**
   * Show entries, each with a `job` or an `error`, and perhaps a `source`. Rows keep their focus.
   */
  show(entries) {
    const keyed = entries.map((entry, at) => [entry.job?.id ?? `${at} ${entry.source}`, entry]);
    this.rows = new Map(keyed.map(([key, entry]) => [key, this.rowOf(entry, this.rows.get(key))]));
    const wanted = new Set(this.rows.values());
    for (const row of [...this.body.children]) if (!wanted.has(row)) row.remove();
    for (const [index, row] of [...wanted].entries())
      if (this.body.children[index] !== row)
        this.body.insertBefore(row, this.body.children[index] ?? null);
    this.element.hidden = !entries.length;
    this.entries = entries;
    this.askAboutExplorations();
  }

  /** After a failure, the next `show` asks again. */
  async askAboutExplorations() {
    const ids = this.entries
      .filter(({ job }) => job?.mode === "explore" && job.status === "done" && !job.all_starts)
      .map(({ job }) => job.id)
      .filter((id) => !this.isUnsolvable.has(id))
      .slice(0, ASKED_AT_ONCE);
    if (this.isAsking || !ids.length) return;
    this.isAsking = true;
    const path = `dashboard/unsolvable?${new URLSearchParams(ids.map((id) => ["id", id]))}`;
    const found = await get(path, {}, this.signal).catch(() => null);
    this.isAsking = false;
    if (!found) return;
    for (const id of ids) this.isUnsolvable.set(id, found.includes(id));
    this.show(this.entries);
  }

  rowOf({ job, source, error }, row) {
    if (!job) return row ?? errorRow(source, error);
    row ??= h(
      "tr",
      {},
      COLUMNS.map(([classes]) => h(`td${classes}`)),
    );
    const [name, status, cost, solutions, states, time, actions] = row.cells;
    fillOnChange(name, job.name, () => [
      h("a.title", { href: `#/jobs/${job.id}` }, job.name),
      h(".faint", {}, about(job, source)),
    ]);
    const isUnsolvable = job.solved === false || Boolean(this.isUnsolvable.get(job.id));
    fillOnChange(status, [job.status, job.progress?.states, isUnsolvable], () => [
      badge(job, isUnsolvable),
      progressBar(job),
    ]);
    fillOnChange(cost, [isUnsolvable, job.cost], () =>
      isUnsolvable ? "no solution" : job.solved && exact(job.cost),
    );
    fillOnChange(solutions, job.solution_count, () => job.solved && short(job.solution_count));
    fillOnChange(states, job.states, () => short(job.states));
    fillOnChange(time, [job.seconds, job.answered_from], () =>
      job.answered_from ? "stored" : duration(job.seconds),
    );
    fillOnChange(actions, job.status, () =>
      h(".row", {}, controlButtons(job, ".small", this.onChanged)),
    );
    return row;
  }
}

/** What tells a job from others. In a batch that is its source, since all have the same tags. */
function about(job, source) {
  const mode = job.all_starts ? "all starts" : job.mode !== "solve" && job.mode;
  const parts = [source, `#${job.id}`, job.kind, mode];
  const tags = source ? [] : job.tags.map(tagLink);
  return [...parts.filter(Boolean), ...tags].flatMap((part, at) => (at ? [" · ", part] : [part]));
}

const errorRow = (source, error) =>
  h(
    "tr",
    {},
    h("td", {}, h("span.title", {}, source)),
    h("td", {}, h("span.badge.bad", {}, "bad input")),
    h("td.error", { colspan: COLUMNS.length - 2 }, error),
  );
