// One job: live while it runs, and with its solutions afterwards.

import { access, get, remove, submitJob, watch } from "./api.js";
import { LevelChart } from "./chart.js";
import { button, errorCard, field, figure, fill, fillOnChange, h, linkButton } from "./dom.js";
import {
  compact,
  counted,
  dateTime,
  duration,
  exact,
  plural,
  sentence,
  short,
  size,
} from "./format.js";
import { badge, controlButtons, formValues, isActive, progressBar } from "./job-controls.js";
import { replayPanel } from "./replay.js";
import { Stage } from "./stage.js";

const MODES = {
  solve: "every cheapest solution",
  all: "every plan within the budget",
  explore: "every position",
};

export async function jobPage(page, { id, query, signal }) {
  const [first, puzzle] = await Promise.all([
    get(`jobs/${id}`),
    get(`dashboard/jobs/${id}/puzzle`),
  ]);
  document.title = `${first.name} · plywave`;
  const status = h("span", { role: "status" });
  const actions = h(".row");
  const notices = h(".stack");
  const progress = h(".stack");
  const figures = h("dl.figures");
  const board = h(".card.stack");
  const facts = h("dl.facts");
  const chart = new LevelChart(plural(2, puzzle.unit), signal);
  const scale = button(".small", "Log scale", toggleScale, { "aria-pressed": "false" });
  const limits = {
    max_states: h("input", { inputmode: "numeric" }),
    memory: h("input", { placeholder: "8G" }),
    time_limit: h("input", { placeholder: "30m" }),
  };
  const newLimits = h(
    ".card.options",
    {},
    field("New limit of positions", limits.max_states),
    field("New memory limit", limits.memory),
    field("New time limit", limits.time_limit),
  );
  let isWatching = false;

  function toggleScale() {
    chart.isLogarithmic = !chart.isLogarithmic;
    scale.ariaPressed = chart.isLogarithmic;
    chart.redraw();
  }

  function show(job) {
    const hasAnswer = job.status === "done" && job.solved;
    fillOnChange(status, job.status, () => badge(job));
    fillOnChange(actions, job.status, () => [
      playButton(job, puzzle),
      ...controlButtons(job, "", follow, () => formValues(limits)),
      deleteButton(job),
    ]);
    fillOnChange(notices, [job.status, job.message, job.progress?.message], () =>
      noticesOf(job, puzzle),
    );
    fill(figures, job.progress ? liveFigures(job.progress) : resultFigures(job, puzzle));
    fill(progress, progressBar(job), job.progress && h("p.faint", {}, progressText(job.progress)));
    fillOnChange(facts, factsOf(job), () =>
      factsOf(job).map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]),
    );
    fillOnChange(board, hasAnswer, () =>
      hasAnswer && puzzle.film ? replayPanel(job, puzzle, query, signal) : startOf(puzzle),
    );
    notices.hidden = !notices.children.length;
    progress.hidden = !job.progress;
    newLimits.hidden = !(job.status === "stopped" && job.service && access.canChange);
  }

  async function follow(job) {
    show(job);
    if (isWatching) return;
    if (!isActive(job) && job.status !== "paused") return onEvent("end", job);
    isWatching = true;
    chart.levels = [];
    await watch(id, signal, onEvent);
    isWatching = false;
  }

  function onEvent(name, data) {
    if (name === "deleted")
      return fill(page, errorCard("This job was deleted", "Its solutions went with it."));
    if (name === "level") chart.levels.push(data);
    else if (name === "reset") chart.levels = [];
    else show(data);
    if (name === "end") chart.levels = data.levels ?? chart.levels;
    if (name !== "job" || !chart.levels.length) chart.redraw();
  }

  const chartTitle = h(".row", {}, h("h2.grow", {}, "New positions in each level"), scale);
  const chartCard = h(".card.stack", {}, chartTitle, chart.element);
  fill(
    page,
    h(".row", {}, h(".row.grow", {}, h("h1", {}, first.name), status), actions),
    notices,
    newLimits,
    figures,
    progress,
    h(".columns", {}, board, h(".stack", {}, chartCard, h(".card", {}, facts))),
  );
  follow(first);
}

function noticesOf(job, puzzle) {
  const note = puzzle.note && h("p.notice", {}, puzzle.note);
  const message = job.message ?? job.progress?.message;
  if (job.solved === false) {
    const scope = job.budget === null ? "" : " within the budget";
    const why = message ? `: ${message}` : scope;
    return [h("p.notice.warn", {}, `Proved to have no solution${why}.`), note];
  }
  const lead = { failed: "It failed: ", stopped: "It stopped: " }[job.status] ?? "";
  const tone = job.status === "failed" ? "bad" : "warn";
  return [message && h(`p.notice.${tone}`, {}, sentence(lead + message)), note];
}

function liveFigures(now) {
  return [
    figure("Level", exact(now.cost), `(+${compact(now.new_states)})`),
    figure("Positions", short(now.states)),
    figure("Speed", compact(now.rate), "states/s"),
    figure("Memory", size(now.memory), now.memory_limit > 0 && `of ${size(now.memory_limit)}`),
    figure(
      "Chunks in flight",
      exact(now.chunks_in_flight),
      now.chunks > 0 && `(${exact(now.chunks_done)}/${exact(now.chunks)} done)`,
    ),
  ];
}

function progressText(now) {
  const share =
    now.total &&
    `${((100 * now.states) / Number(now.total)).toFixed(1)}% of ${short(now.total)} positions`;
  const timeLeft = now.seconds_left && `about ${duration(now.seconds_left)} left`;
  const parts = [now.phase, now.stage, counted(now.workers, "worker"), share, timeLeft];
  return sentence(parts.filter(Boolean).join(" · "));
}

function resultFigures(job, { unit }) {
  const origin = job.answered_from;
  return [
    job.solved && figure("Best", exact(job.cost), plural(job.cost, unit)),
    job.solved && figure(job.mode === "all" ? "Plans" : "Solutions", short(job.solution_count)),
    job.solved && figure("Goal positions", short(job.goal_positions)),
    figure("Positions", short(job.states)),
    origin
      ? figure("Answered from", h("a", { href: `#/jobs/${origin}` }, `job ${origin}`))
      : figure("Time", duration(job.seconds)),
  ];
}

function factsOf(job) {
  const limits = [
    job.max_states && counted(job.max_states, "position"),
    job.memory_limit && size(job.memory_limit),
    job.time_limit && duration(job.time_limit),
  ];
  const symmetries = job.symmetries > 1 ? `, with ${job.symmetries} symmetries` : "";
  return [
    ["Job", `#${job.id}, ${job.kind}${job.metric ? `, by ${job.metric}` : ""}`],
    ["Finds", MODES[job.mode] + (job.keep ? ", with its distance" : "")],
    ["Budget", job.budget !== null && exact(job.budget)],
    ["Solutions", job.solution_count?.length > 11 && exact(job.solution_count)],
    ["Strategy", job.strategy + symmetries + (job.reason ? `: ${job.reason}` : "")],
    ["Limits", job.status !== "done" && limits.filter(Boolean).join(", ")],
    ["Tags", job.tags.join(", ")],
    ["Submitted", dateTime(job.created_at)],
  ].filter(([, value]) => value);
}

function startOf({ film }) {
  const missing = "The server does not have this Python puzzle's code, so it cannot draw it.";
  const picture = film ? new Stage("The start", film).element : h("p.faint", {}, missing);
  return [h("h2", {}, "The start"), picture];
}

function playButton(job, { definition }) {
  if (job.status !== "done") return null;
  if (job.keep) return linkButton(".primary", "Play it yourself", `#/jobs/${job.id}/play`);
  const isWhollySearched = job.strategy === "bfs" && job.symmetries === 1;
  if (!access.canChange || !definition || !isWhollySearched) return null;
  const explore = () => submitJob({ puzzle: JSON.stringify(definition), keep: true });
  const title = "Store every position's distance to the goal";
  return button("", "Explore to play", explore, { title });
}

function deleteButton(job) {
  if (!access.canChange || isActive(job)) return null;
  return button(".quiet", "Delete", async () => {
    if (!confirm(`Delete job ${job.id} and its solutions?`)) return;
    await remove(`jobs/${job.id}`);
    location.hash = "#/";
  });
}
