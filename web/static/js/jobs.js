// The list of jobs, with the queue and the workers.

import { access, get, submitJob } from "./api.js";
import {
  button,
  emptyState,
  figure,
  fill,
  filledIn,
  fillOnChange,
  h,
  linkButton,
  newestOnly,
  options,
  repeat,
} from "./dom.js";
import { compact, counted, duration, exact, sentence, short, size } from "./format.js";
import { badge, progressBar, controlButtons } from "./job-controls.js";

const PAGE = 25;
const STATUSES = ["running", "queued", "paused", "stopped", "done", "cancelled", "failed"];
const NO_SCHEDULER = "No scheduler is running, so jobs will wait. Start the service with ";
const NO_WORKER = "No worker is alive. Start one with ";
const COLUMNS = [
  ["", "Job"],
  ["", "Status"],
  [".number", "Cost"],
  [".number.wide-only", "Solutions"],
  [".number.wide-only", "Positions"],
  [".number.wide-only", "Time"],
  ["", ""],
];

export async function jobsPage(page, { query, signal }) {
  document.title = "Jobs · plywave";
  const families = [...new Set((await get("puzzles")).map((entry) => entry.kind)), "python"].sort();
  const filters = {
    name: h("input.grow", { type: "search", placeholder: "Find by name", "aria-label": "Name" }),
    tag: h("input", { type: "search", placeholder: "Tag", "aria-label": "Tag", size: 14 }),
    status: h("select", { "aria-label": "Status" }, options([["", "Any status"], ...STATUSES])),
    family: h("select", { "aria-label": "Family" }, options([["", "Any family"], ...families])),
  };
  const figures = h("dl.figures");
  const workers = h(".card.stack");
  const noJobs = h("div");
  const failure = h("p.notice.bad", { hidden: true });
  const titles = COLUMNS.map(([classes, title]) =>
    h(`${title ? "th" : "td"}${classes}`, {}, title),
  );
  const body = h("tbody");
  const table = h("table.jobs", { hidden: true }, h("thead", {}, h("tr", {}, titles)), body);
  const newer = button(".small", "Newer", () => showFrom(offset - PAGE));
  const older = button(".small", "Older", () => showFrom(offset + PAGE));
  const pager = h(".row", { hidden: true }, newer, older);
  let offset = 0;
  let rows = new Map(); // by job id
  const fetchJobs = newestOnly(() =>
    get("jobs", { ...Object.fromEntries(filledIn(filters)), brief: true, offset, limit: PAGE + 1 }),
  );

  function showFrom(first) {
    offset = first;
    refresh();
  }

  async function refresh() {
    try {
      const [jobs, service, alive] = await Promise.all([
        fetchJobs(),
        get("service"),
        get("workers").catch(() => []),
      ]);
      if (jobs) showJobs(jobs);
      showService(service, alive);
      failure.hidden = true;
    } catch (error) {
      Object.assign(failure, { hidden: false, textContent: sentence(error.message) });
    }
  }

  function showJobs(jobs) {
    rows = new Map(
      jobs.slice(0, PAGE).map((job) => [job.id, filledRow(rows.get(job.id), job, refresh)]),
    );
    const wanted = [...rows.values()];
    for (const row of [...body.children]) if (!wanted.includes(row)) row.remove();
    for (const [index, row] of wanted.entries())
      if (body.children[index] !== row) body.insertBefore(row, body.children[index] ?? null);
    newer.disabled = offset === 0;
    older.disabled = jobs.length <= PAGE;
    pager.hidden = newer.disabled && older.disabled;
    table.hidden = jobs.length === 0;
    noJobs.hidden = jobs.length > 0;
    const isFiltered = filledIn(filters).length > 0 || offset > 0;
    fillOnChange(noJobs, isFiltered, () =>
      isFiltered ? emptyState("No job matches", "Try fewer filters.") : welcome(),
    );
  }

  function showService({ queue, scheduler }, alive) {
    const rate = alive.reduce((sum, worker) => sum + worker.rate, 0);
    const busy = alive.filter((worker) => worker.job).length;
    fill(
      figures,
      figure("Running", exact(queue.running)),
      figure(
        "Queued",
        exact(queue.queued),
        queue.paused > 0 && `and ${exact(queue.paused)} paused`,
      ),
      figure("Workers", exact(alive.length), alive.length > 0 && `(${busy} busy)`),
      figure("Speed", compact(rate), "states/s"),
    );
    fillOnChange(workers, [alive, scheduler], () => [
      h("h2", {}, "Workers"),
      !scheduler && h("p.notice.warn", {}, advice(NO_SCHEDULER, "plywave up")),
      alive.length ? workersTable(alive) : h("p.faint", {}, advice(NO_WORKER, "plywave worker")),
    ]);
  }

  for (const [name, control] of Object.entries(filters)) {
    control.value = query.get(name) ?? "";
    control.addEventListener("input", () => {
      history.replaceState(null, "", `#/?${new URLSearchParams(filledIn(filters))}`);
      showFrom(0);
    });
  }
  const newJob = access.canChange
    ? linkButton(".primary", "New job", "#/new")
    : h("span.badge", {}, "Read only");
  const search = h(".row", { role: "search" }, Object.values(filters));
  const list = h(".card.stack", {}, search, table, noJobs, pager);
  fill(page, h(".row", {}, h("h1.grow", {}, "Jobs"), newJob), failure, figures, list, workers);
  repeat(signal, 1200, refresh);
}

const advice = (text, command) => [text, h("code", {}, command), "."];

function filledRow(row, job, refresh) {
  row ??= h(
    "tr",
    {},
    COLUMNS.map(([classes]) => h(`td${classes}`)),
  );
  const [name, status, cost, solutions, states, time, actions] = row.cells;
  const about = [`#${job.id}`, job.kind, job.mode !== "solve" && job.mode, ...job.tags]
    .filter(Boolean)
    .join(" · ");
  fillOnChange(name, job.name, () => [
    h("a", { href: `#/jobs/${job.id}` }, job.name),
    h(".faint", {}, about),
  ]);
  fillOnChange(status, [job.status, job.progress?.states], () => [badge(job), progressBar(job)]);
  fillOnChange(cost, [job.solved, job.cost], () =>
    job.solved === false ? "no solution" : job.solved && exact(job.cost),
  );
  fillOnChange(solutions, job.solution_count, () => job.solved && short(job.solution_count));
  fillOnChange(states, job.states, () => short(job.states));
  fillOnChange(time, [job.seconds, job.answered_from], () =>
    job.answered_from ? "stored" : duration(job.seconds),
  );
  fillOnChange(actions, job.status, () => h(".row", {}, controlButtons(job, ".small", refresh)));
  return row;
}

function welcome() {
  const actions = access.canChange && [
    button(".primary", "Solve Klotski", () => submitJob({ puzzle: "klotski" })),
    linkButton("", "Choose a puzzle", "#/new"),
  ];
  return emptyState(
    "No jobs yet",
    "A job finds every shortest solution of a puzzle, and keeps them all for you to replay.",
    actions,
  );
}

function workersTable(alive) {
  const activity = (worker) => {
    if (worker.refused) return h("span.badge.bad", {}, `refused: it is ${worker.version}`);
    return worker.job ? h("a", { href: `#/jobs/${worker.job}` }, `job ${worker.job}`) : "idle";
  };
  const row = (cell, first, second, ...figures) =>
    h(
      "tr",
      {},
      h(cell, {}, first),
      h(cell, {}, second),
      figures.map((text, at) => h(`${cell}.number${at ? ".wide-only" : ""}`, {}, text)),
    );
  return h(
    "table",
    {},
    h("thead", {}, row("th", "Name", "Doing", "States/s", "Busy", "Done", "Memory")),
    h(
      "tbody",
      {},
      alive.map((one) =>
        row(
          "td",
          one.name,
          activity(one),
          compact(one.rate),
          `${Math.round(100 * one.busy)}%`,
          counted(one.tasks_done, "task"),
          size(one.memory),
        ),
      ),
    ),
  );
}
