// One job: live while it runs, and with its solutions afterwards.

import { go, listRoute } from "../shared/address.js";
import { get, remove } from "../shared/api.js";
import { actionButton, button, errorCard, fill, fillOnChange, h } from "../shared/dom.js";
import { beginAgain } from "../shared/draft.js";
import { plural, sentence } from "../shared/format.js";
import { badge, controlButtons, isActive, progressBar } from "../shared/job-controls.js";
import { copyButton, downloadButton, saveButton } from "../shared/saving.js";
import { Stage } from "../shared/stage.js";
import { down, mayChange } from "../shared/state.js";
import { inPageWords } from "../shared/words.js";
import { Boards } from "./boards.js";
import { LevelChart } from "./chart.js";
import { factsOf, figuresOf, noticesOf, optionsOf, progressText } from "./facts.js";
import { JobFeed } from "./feed.js";
import { newLimitsForm } from "./new-limits.js";
import { Outlook } from "./outlook.js";
import { replayPanel } from "./replay.js";
import { playRoutes, wayToPlay } from "./way-to-play.js";

// What follows once the job is done, by the `then` in the address.
const SEQUELS = {
  play: "Your puzzle opens in Play as soon as it is explored.",
  hardest: "The hardest start opens in Play as soon as it is found.",
};

const CHARTS = {
  census: "Solvable components, by their hardest position",
  generate: "Boards of each cost",
};

export async function jobPage(page, { id, query, signal }) {
  const [first, puzzle] = await Promise.all([
    get(`jobs/${id}`, {}, signal),
    get(`dashboard/jobs/${id}/puzzle`, {}, signal),
  ]);
  const outlook = new Outlook(signal);
  await outlook.lookAt(first);
  document.title = `${first.name} · plywave`;
  const status = h("span", { role: "status" });
  const actions = h(".row");
  const notices = h(".stack");
  const progress = h(".stack");
  const figures = h("dl.figures");
  const board = h(".card.stack");
  const facts = h("dl.facts");
  const files = h(".row");
  const boards = first.wish && new Boards(first, puzzle, signal);
  const direction = first.all_starts || boards ? "to the goal" : "from the start";
  const subject = CHARTS[first.mode];
  const chart = new LevelChart(`${plural(2, puzzle.unit)} ${direction}`, signal, subject);
  const scale = button(".small", "Log scale", toggleScale, { "aria-pressed": "false" });
  const feed = new JobFeed(first, signal, (levels) => boards || chart.show(levels));
  const onChanged = (job) => feed.set(job);
  const newLimits = newLimitsForm(first, onChanged);
  let toPlay = null;

  function toggleScale() {
    chart.isLogarithmic = !chart.isLogarithmic;
    scale.ariaPressed = chart.isLogarithmic;
    chart.redraw();
  }

  function show() {
    const job = feed.value;
    if (!job) return fill(page, errorCard("This job was deleted", "Its solutions went with it."));
    if (!outlook.isFor(job)) return outlook.lookAt(job);
    const [ahead, then] = [outlook.value, query.get("then")];
    const isDone = job.status === "done";
    const sequel = Object.hasOwn(SEQUELS, then) && SEQUELS[then];
    const onward = sequel && isDone && playRoutes(job, ahead)[then];
    if (onward) return location.replace(onward);
    const hasAnswer = isDone && job.solved;
    boards?.follow(job);
    if (isDone && job.solved !== false && !boards) toPlay ??= wayToPlay(job, puzzle, ahead, signal);
    const told = [
      ...noticesOf(job, puzzle, ahead),
      ...(sequel && isActive(job) ? [["running", sequel]] : []),
      ...(puzzle.note.length ? [["", sentence(inPageWords(puzzle.note))]] : []),
    ];
    const isDeadEnd = job.solved === false || Boolean(ahead.is_unsolvable && !job.all_starts);
    fillOnChange(status, job.status, () => badge(job, isDeadEnd));
    fillOnChange(actions, job.status, () => [
      toPlay?.action,
      ...controlButtons(job, "", onChanged, newLimits.resume),
      editButton(job, puzzle, isDeadEnd),
      deleteButton(job),
    ]);
    fillOnChange(notices, [job.status, told], () => [
      told.map(([tone, text]) => h(`p.notice.${tone}`, {}, text)),
      toPlay?.notice,
    ]);
    fill(figures, figuresOf(job, puzzle, boards?.value));
    fill(progress, progressBar(job), job.progress && h("p.faint", {}, progressText(job)));
    fillOnChange(facts, [job.status, job.strategy, job.reason, optionsOf(job)], () =>
      factsOf(job, puzzle),
    );
    fillOnChange(files, isDone, () => fileButtons(job, puzzle));
    fillOnChange(board, Boolean(hasAnswer), () =>
      hasAnswer && puzzle.film
        ? replayPanel(job, puzzle, query, signal)
        : (boards?.element ?? startOf(puzzle)),
    );
    progress.hidden = !job.progress;
    newLimits.showCaps(ahead.caps);
    newLimits.element.hidden = !(job.status === "stopped" && job.service && mayChange());
  }

  const title = subject ?? "New positions in each level";
  const chartTitle = h(".row", {}, h("h2.grow", {}, title), scale);
  const cards = [
    h(".card.stack", {}, chartTitle, chart.element),
    h(".card.stack", {}, h("h2", {}, "Take it away"), files),
    h(".card", {}, facts),
  ];
  fill(
    page,
    h(".row", {}, h(".row.grow", {}, h("h1", {}, first.name), status), actions),
    notices,
    newLimits.element,
    figures,
    progress,
    h(".columns", {}, board, h(".stack", {}, cards)),
  );
  feed.watch(signal, show);
  outlook.watch(signal, show);
  down.watch(signal, show);
  boards?.watch(signal, () => {
    chart.show(boards.levels);
    show();
  });
}

function startOf({ film }) {
  const missing = "The server does not have this Python puzzle's code, so it cannot draw it.";
  const picture = film ? new Stage("The start", film).element : h("p.faint", {}, missing);
  return [h("h2", {}, "The start"), picture];
}

function fileButtons({ id, status, wish }, puzzle) {
  const [text, table] = wish ? [null, "counts"] : [puzzle.text, "levels"];
  const path = `dashboard/jobs/${id}`;
  const rankOnShow = () => ({ rank: new URLSearchParams(location.hash.split("?")[1]).get("rank") });
  return [
    status === "done" &&
      downloadButton("Download page (HTML)", `job-${id}.html`, `${path}/page.html`, rankOnShow),
    downloadButton(`Download ${table} (CSV)`, `job-${id}-${table}.csv`, `${path}/levels.csv`),
    text && saveButton("Download puzzle file", `job-${id}.toml`, () => text),
    text && copyButton("Copy puzzle", () => text),
    status === "done" && downloadButton("Download export", `job-${id}.plywave`, `${path}/export`),
  ];
}

function editButton(job, { text, options }, isDeadEnd) {
  if (!mayChange() || !text || isActive(job) || job.wish) return null;
  const mode = ["all_starts", "keep"].find((name) => job[name]) ?? job.mode;
  const isTheNextStep = job.status === "cancelled" || isDeadEnd;
  return actionButton(isTheNextStep ? ".primary" : "", "Edit and run again", () =>
    beginAgain(text, { ...options, mode }),
  );
}

function deleteButton(job) {
  if (!mayChange() || isActive(job)) return null;
  return actionButton(".quiet", "Delete", async () => {
    if (!confirm(`Delete job ${job.id} and its solutions?`)) return;
    await remove(`jobs/${job.id}`);
    await go(listRoute());
  });
}
