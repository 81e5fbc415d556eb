// One job: live while it runs, and with its solutions afterwards.

import { access, get, remove, submit, watch } from "./api.js";
import { LevelChart } from "./chart.js";
import { button, empty, field, figure, fill, fillOnChange, h } from "./dom.js";
import { replayer } from "./replay.js";
import { Stage } from "./stage.js";
import { badge, givenIn, isActive, progressBar, steeringButtons } from "./steering.js";
import {
  counted,
  duration,
  exact,
  moment,
  plural,
  rounded,
  sentence,
  short,
  size,
} from "./words.js";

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
  const [status, actions, notices, bar] = [
    h("span", { role: "status" }),
    h(".row"),
    h(".stack"),
    h(".stack"),
  ];
  const [figures, board, facts] = [h("dl.figures"), h(".card.stack"), h("dl.facts")];
  const chart = new LevelChart(plural(2, puzzle.unit), signal);
  const scale = button(
    ".small",
    "Log scale",
    () => {
      scale.ariaPressed = chart.isLogarithmic = !chart.isLogarithmic;
      chart.redraw();
    },
    { "aria-pressed": "false" },
  );
  const limits = {
    max_states: h("input", { inputmode: "numeric" }),
    memory: h("input", { placeholder: "8G" }),
    time_limit: h("input", { placeholder: "30m" }),
  };
  const raising = h(
    ".card.options",
    {},
    field("New limit of positions", limits.max_states),
    field("New memory limit", limits.memory),
    field("New time limit", limits.time_limit),
  );
  let isWatching = false;

  function show(job) {
    const hasAnswer = job.status === "done" && job.solved;
    fillOnChange(status, job.status, () => badge(job));
    fillOnChange(actions, job.status, () => [
      playButton(job, puzzle),
      ...steeringButtons(job, "", follow, () => givenIn(limits)),
      deleteButton(job),
    ]);
    fillOnChange(notices, [job.status, job.message, job.progress?.message], () =>
      noticesOf(job, puzzle),
    );
    fill(figures, job.progress ? liveFigures(job.progress) : resultFigures(job, puzzle));
    fill(bar, progressBar(job), job.progress && h("p.faint", {}, doing(job.progress)));
    fillOnChange(facts, factsOf(job), () =>
      factsOf(job).map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]),
    );
    fillOnChange(board, hasAnswer, () =>
      hasAnswer && puzzle.film ? replayer(job, puzzle, query, signal) : startOf(puzzle),
    );
    [notices.hidden, bar.hidden] = [!notices.children.length, !job.progress];
    raising.hidden = !(job.status === "stopped" && job.service && access.canChange);
  }

  async function follow(job) {
    show(job);
    if (isWatching) return;
    if (!isActive(job) && job.status !== "paused") return onEvent("end", job);
    [isWatching, chart.levels] = [true, []];
    await watch(id, signal, onEvent);
    isWatching = false;
  }

  function onEvent(name, data) {
    if (name === "deleted")
      return fill(
        page,
        h(
          ".card",
          {},
          empty(
            "This job was deleted",
            "Its solutions went with it.",
            h("a.button", { href: "#/" }, "All jobs"),
          ),
        ),
      );
    if (name === "level") chart.levels.push(data);
    else if (name === "reset") chart.levels = [];
    else show(data);
    if (name === "end") chart.levels = data.levels ?? chart.levels;
    if (name !== "job" || !chart.levels.length) chart.redraw();
  }

  fill(
    page,
    h(".row", {}, h(".row.grow", {}, h("h1", {}, first.name), status), actions),
    notices,
    raising,
    figures,
    bar,
    h(
      ".columns",
      {},
      board,
      h(
        ".stack",
        {},
        h(
          ".card.stack",
          {},
          h(".row", {}, h("h2.grow", {}, "New positions in each level"), scale),
          chart.element,
        ),
        h(".card", {}, facts),
      ),
    ),
  );
  follow(first);
}

function noticesOf(job, puzzle) {
  const message = job.message ?? job.progress?.message;
  const lead = { failed: "It failed: ", stopped: "It stopped: " }[job.status] ?? "";
  const isHopeless = job.solved === false;
  return [
    isHopeless &&
      h(
        "p.notice.warn",
        {},
        `Proved to have no solution${message ? `: ${message}` : job.budget === null ? "" : " within the budget"}.`,
      ),
    message &&
      !isHopeless &&
      h(`p.notice.${job.status === "failed" ? "bad" : "warn"}`, {}, sentence(lead + message)),
    puzzle.note && h("p.notice", {}, puzzle.note),
  ];
}

function liveFigures(now) {
  return [
    figure("Level", exact(now.cost), `(+${rounded(now.new_states)})`),
    figure("Positions", short(now.states)),
    figure("Speed", rounded(Math.round(now.rate)), "states/s"),
    figure("Memory", size(now.memory), now.memory_limit > 0 && `of ${size(now.memory_limit)}`),
    figure(
      "Chunks in flight",
      exact(now.chunks_in_flight),
      now.chunks > 0 && `(${exact(now.chunks_done)}/${exact(now.chunks)} done)`,
    ),
  ];
}

function doing(now) {
  const share =
    now.total &&
    `${((100 * now.states) / Number(now.total)).toFixed(1)}% of ${short(now.total)} positions`;
  return sentence(
    [
      now.phase,
      now.stage,
      counted(now.workers, "worker"),
      share,
      now.seconds_left && `about ${duration(now.seconds_left)} left`,
    ]
      .filter(Boolean)
      .join(" · "),
  );
}

function resultFigures(job, { unit }) {
  return [
    job.solved && figure("Best", exact(job.cost), plural(job.cost, unit)),
    job.solved && figure(job.mode === "all" ? "Plans" : "Solutions", short(job.solution_count)),
    job.solved && figure("Goal positions", short(job.goal_positions)),
    figure("Positions", short(job.states)),
    job.answered_from
      ? figure(
          "Answered from",
          h("a", { href: `#/jobs/${job.answered_from}` }, `job ${job.answered_from}`),
        )
      : figure("Time", duration(job.seconds)),
  ];
}

function factsOf(job) {
  const limits = [
    job.max_states && counted(job.max_states, "position"),
    job.memory_limit && size(job.memory_limit),
    job.time_limit && duration(job.time_limit),
  ];
  return [
    ["Job", `#${job.id}, ${job.kind}${job.metric ? `, by ${job.metric}` : ""}`],
    ["Finds", MODES[job.mode] + (job.keep ? ", with its distance" : "")],
    ["Budget", job.budget !== null && exact(job.budget)],
    ["Solutions", job.solution_count?.length > 11 && exact(job.solution_count)],
    [
      "Strategy",
      job.strategy +
        (job.symmetries > 1 ? `, with ${job.symmetries} symmetries` : "") +
        (job.reason ? `: ${job.reason}` : ""),
    ],
    ["Limits", job.status !== "done" && limits.filter(Boolean).join(", ")],
    ["Tags", job.tags.join(", ")],
    ["Submitted", moment(job.created_at)],
  ].filter(([, value]) => value);
}

function startOf({ film }) {
  const missing = () =>
    h("p.faint", {}, "The server does not have this Python puzzle's code, so it cannot draw it.");
  return [h("h2", {}, "The start"), film ? new Stage("The start", film).element : missing()];
}

function playButton(job, { definition }) {
  if (job.status !== "done") return null;
  if (job.keep) return h("a.button.primary", { href: `#/jobs/${job.id}/play` }, "Play it yourself");
  const explore = async () =>
    (location.hash = `#/jobs/${(await submit("jobs", { puzzle: JSON.stringify(definition), keep: true })).id}`);
  const isWhollySearched = job.strategy === "bfs" && job.symmetries === 1;
  return (
    access.canChange &&
    definition &&
    isWhollySearched &&
    button("", "Explore to play", explore, { title: "Store every position's distance to the goal" })
  );
}

function deleteButton(job) {
  return (
    access.canChange &&
    !isActive(job) &&
    button(".quiet", "Delete", async () => {
      if (!confirm(`Delete job ${job.id} and its solutions?`)) return;
      await remove(`jobs/${job.id}`);
      location.hash = "#/";
    })
  );
}
