// The list of jobs, with the queue and the workers.

import { go, noteInAddress, routeTo } from "../shared/address.js";
import { get, submit } from "../shared/api.js";
import {
  actionButton,
  button,
  emptyState,
  fill,
  fillOnChange,
  h,
  linkButton,
  options,
  showText,
} from "../shared/dom.js";
import { sentence } from "../shared/format.js";
import { isCutOff } from "../shared/health.js";
import { JobTable } from "../shared/job-rows.js";
import { downloadButton } from "../shared/saving.js";
import { keepScroll } from "../shared/scroll.js";
import { down, lastList, mayChange } from "../shared/state.js";
import { isAbort, newestOnly, repeat } from "../shared/timing.js";
import { serviceFigures, workersCard } from "./workers.js";

const PAGE = 25;
const STATUSES = ["running", "queued", "paused", "stopped", "done", "cancelled", "failed"];

export async function jobsPage(page, { query, signal }) {
  const catalogue = await get("puzzles", {}, signal);
  document.title = "Jobs · plywave";
  const families = [...new Set(catalogue.map((entry) => entry.kind)), "python"].sort();
  const controls = {
    search: h("input.grow", {
      type: "search",
      maxlength: 200,
      placeholder: "Find by name, tag or #number",
      "aria-label": "Name, tag or number",
    }),
    status: h("select", { "aria-label": "Status" }, options([["", "Any status"], ...STATUSES])),
    family: h("select", { "aria-label": "Family" }, options([["", "Any family"], ...families])),
  };
  const filters = {
    search: query.get("search") ?? query.get("name"),
    ...Object.fromEntries(["status", "family", "tag"].map((name) => [name, query.get(name)])),
  };
  const tag = button(".small", `Only ${filters.tag} ×`, () => filter("tag", ""));
  const figures = h("dl.figures");
  const workers = h(".card.stack");
  const noJobs = h("div");
  const failure = h("p.notice.bad", { hidden: true });
  const table = new JobTable(refresh, signal);
  const newer = button(".small", "Newer", () => turnBy(-1));
  const older = button(".small", "Older", () => turnBy(1));
  const pageName = h("span.faint");
  const pager = h(".row", { hidden: true }, newer, older, pageName);
  let number = 1; // the page of the list that is shown
  const fetchAll = newestOnly(signal, (own) =>
    Promise.all([
      get("jobs", { ...filters, brief: true, offset: PAGE * (number - 1), limit: PAGE + 1 }, own),
      get("service", {}, own),
      get("workers", {}, own).catch(() => []),
    ]),
  );

  function filter(name, value) {
    filters[name] = value;
    turnTo(1);
  }

  async function turnBy(pages) {
    await turnTo(number + pages);
    if (list.getBoundingClientRect().top < 0) list.scrollIntoView();
  }

  function turnTo(wanted) {
    number = Math.max(1, wanted);
    tag.hidden = !filters.tag;
    lastList.set(routeTo("/", { ...filters, page: number > 1 && number }));
    noteInAddress(signal, lastList.value);
    return refresh();
  }

  async function refresh() {
    try {
      const [jobs, service, alive] = await fetchAll();
      // The last job of a later page may have been deleted.
      if (!jobs.length && number > 1) return await turnToTheLast();
      showJobs(jobs);
      fill(figures, serviceFigures(service, alive));
      fillOnChange(workers, [alive, service.scheduler], () => workersCard(service, alive));
      showText(failure, "");
    } catch (error) {
      if (!isAbort(error)) showText(failure, sentence(error.message));
    }
  }

  async function turnToTheLast() {
    const empty = lastList.value;
    const count = await get("dashboard/job-count", filters, signal);
    if (lastList.value === empty) await turnTo(Math.min(number - 1, Math.ceil(count / PAGE)));
  }

  function showJobs(jobs) {
    table.show(jobs.slice(0, PAGE).map((job) => ({ job })));
    newer.disabled = number === 1;
    older.disabled = jobs.length <= PAGE;
    pageName.textContent = `Page ${number}`;
    pager.hidden = newer.disabled && older.disabled;
    noJobs.hidden = jobs.length > 0;
    const isFiltered = Object.values(filters).some(Boolean);
    fillOnChange(noJobs, isFiltered, () =>
      isFiltered ? emptyState("No job matches", "Try fewer filters.") : welcome(),
    );
  }

  for (const [name, control] of Object.entries(controls)) {
    control.value = filters[name] ?? "";
    control.addEventListener("input", () => filter(name, control.value.trim()));
  }
  const newJob = mayChange()
    ? linkButton(".primary", "New job", "#/new")
    : h("span.badge", {}, "Read only");
  const csv = downloadButton("Download CSV", "jobs.csv", "jobs.csv", () => filters);
  const search = h(".row", { role: "search" }, Object.values(controls), tag, csv);
  const list = h(".card.stack", {}, search, table.element, noJobs, pager);
  fill(page, h(".row", {}, h("h1.grow", {}, "Jobs"), newJob), failure, figures, list, workers);
  down.watch(signal, () => (figures.hidden = workers.hidden = isCutOff()));
  await turnTo(parseInt(query.get("page")?.slice(0, 9)) || 1);
  keepScroll("the list", () => lastList.value, signal);
  repeat(signal, 1200, refresh);
}

function welcome() {
  const solveKlotski = async () => go(`#/jobs/${(await submit("jobs", { puzzle: "klotski" })).id}`);
  const actions = mayChange() && [
    actionButton(".primary", "Solve Klotski", solveKlotski),
    linkButton("", "Choose a puzzle", "#/new"),
  ];
  return emptyState(
    "No jobs yet",
    "A job finds every shortest solution of a puzzle, and keeps them all for you to replay.",
    actions,
  );
}
