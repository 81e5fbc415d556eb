// The list of jobs, with the queue and the workers.

import { access, get, submit } from "./api.js";
import {
  button,
  empty,
  figure,
  fill,
  fillOnChange,
  h,
  newestOnly,
  options,
  repeat,
} from "./dom.js";
import { badge, progressBar, steeringButtons } from "./steering.js";
import { counted, duration, exact, rounded, sentence, short, size } from "./words.js";

const PAGE = 25;
const STATUSES = ["running", "queued", "paused", "stopped", "done", "cancelled", "failed"];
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
    status: h(
      "select",
      { "aria-label": "Status" },
      options([["", "Any status"], ...STATUSES.map((one) => [one])]),
    ),
    family: h(
      "select",
      { "aria-label": "Family" },
      options([["", "Any family"], ...families.map((one) => [one])]),
    ),
  };
  const [glance, workers, nothing, trouble] = [
    h("dl.figures"),
    h(".card.stack"),
    h(""),
    h("p.notice.bad", { hidden: true }),
  ];
  const body = h("tbody");
  const table = h(
    "table.jobs",
    { hidden: true },
    h(
      "thead",
      {},
      h(
        "tr",
        {},
        COLUMNS.map(([classes, title]) => h(`${title ? "th" : "td"}${classes}`, {}, title)),
      ),
    ),
    body,
  );
  const turn = (by) => () => ((offset += by), refresh());
  const [newer, older] = [
    button(".small", "Newer", turn(-PAGE)),
    button(".small", "Older", turn(PAGE)),
  ];
  const pager = h(".row", { hidden: true }, newer, older);
  let [offset, rows] = [0, new Map()];

  const chosen = () =>
    Object.entries(filters)
      .map(([name, control]) => [name, control.value.trim()])
      .filter(([, value]) => value);
  const fetchJobs = newestOnly(() =>
    get("jobs", { ...Object.fromEntries(chosen()), brief: true, offset, limit: PAGE + 1 }),
  );

  async function refresh() {
    try {
      const [jobs, service, alive] = await Promise.all([
        fetchJobs(),
        get("service"),
        get("workers").catch(() => []),
      ]);
      if (jobs) showJobs(jobs);
      showService(service, alive);
      trouble.hidden = true;
    } catch (error) {
      Object.assign(trouble, { hidden: false, textContent: sentence(error.message) });
    }
  }

  function showJobs(jobs) {
    rows = new Map(
      jobs.slice(0, PAGE).map((job) => [job.id, filledRow(rows.get(job.id), job, refresh)]),
    );
    const wanted = [...rows.values()];
    for (const row of [...body.children]) if (!wanted.includes(row)) row.remove();
    wanted.forEach(
      (row, at) => body.children[at] !== row && body.insertBefore(row, body.children[at] ?? null),
    );
    [newer.disabled, older.disabled] = [!offset, jobs.length <= PAGE];
    [table.hidden, nothing.hidden, pager.hidden] = [
      !jobs.length,
      jobs.length > 0,
      newer.disabled && older.disabled,
    ];
    const isFiltered = chosen().length > 0 || offset > 0;
    fillOnChange(nothing, isFiltered, () =>
      isFiltered ? empty("No job matches", "Try fewer filters.") : welcome(),
    );
  }

  function showService({ queue, scheduler }, alive) {
    const rate = alive.reduce((sum, worker) => sum + worker.rate, 0);
    fill(
      glance,
      figure("Running", exact(queue.running)),
      figure(
        "Queued",
        exact(queue.queued),
        queue.paused > 0 && `and ${exact(queue.paused)} paused`,
      ),
      figure(
        "Workers",
        exact(alive.length),
        alive.length > 0 && `(${alive.filter((worker) => worker.job).length} busy)`,
      ),
      figure("Speed", rounded(Math.round(rate)), "states/s"),
    );
    fillOnChange(workers, [alive, scheduler], () => [
      h("h2", {}, "Workers"),
      !scheduler &&
        h(
          "p.notice.warn",
          {},
          "No scheduler is running, so jobs will wait. Start the service with ",
          h("code", {}, "plywave up"),
          ".",
        ),
      alive.length
        ? workersTable(alive)
        : h(
            "p.faint",
            {},
            "No worker is alive. Start one with ",
            h("code", {}, "plywave worker"),
            ".",
          ),
    ]);
  }

  for (const [name, control] of Object.entries(filters)) {
    control.value = query.get(name) ?? "";
    control.addEventListener("input", () => {
      history.replaceState(null, "", `#/?${new URLSearchParams(chosen())}`);
      offset = 0;
      refresh();
    });
  }
  fill(
    page,
    h(
      ".row",
      {},
      h("h1.grow", {}, "Jobs"),
      access.canChange
        ? h("a.button.primary", { href: "#/new" }, "New job")
        : h("span.badge", {}, "Read only"),
    ),
    trouble,
    glance,
    h(
      ".card.stack",
      {},
      h(".row", { role: "search" }, Object.values(filters)),
      table,
      nothing,
      pager,
    ),
    workers,
  );
  repeat(signal, 1200, refresh);
}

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
  fillOnChange(actions, job.status, () => h(".row", {}, steeringButtons(job, ".small", refresh)));
  return row;
}

function welcome() {
  const solveKlotski = async () =>
    (location.hash = `#/jobs/${(await submit("jobs", { puzzle: "klotski" })).id}`);
  const actions = access.canChange && [
    button(".primary", "Solve Klotski", solveKlotski),
    h("a.button", { href: "#/new" }, "Choose a puzzle"),
  ];
  return empty(
    "No jobs yet",
    "A job finds every shortest solution of a puzzle, and keeps them all for you to replay.",
    actions || [],
  );
}

function workersTable(alive) {
  const doing = (worker) => {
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
          doing(one),
          rounded(Math.round(one.rate)),
          `${Math.round(100 * one.busy)}%`,
          counted(one.tasks_done, "task"),
          size(one.memory),
        ),
      ),
    ),
  );
}
