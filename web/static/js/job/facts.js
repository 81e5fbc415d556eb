// A job in figures and sentences.

import { figure, h, terms } from "../shared/dom.js";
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
  withUnit,
} from "../shared/format.js";
import { isCutOff, isStalled } from "../shared/health.js";
import { isActive, tagLink } from "../shared/job-controls.js";
import { optionNamed, valueInWords } from "../shared/options.js";
import { declaredOptions, down } from "../shared/state.js";
import { inPageWords } from "../shared/words.js";

const FINDS = {
  solve: "every cheapest solution",
  all: "every plan",
  explore: "every position",
  all_starts: "every start that can reach the goal",
  census: "the hardest position of every component of every set of pieces",
  generate: "new boards",
};

const SHOWN_OTHERWISE = ["name", "tags", "strategy"];

const standsStill = (job) => isCutOff() || (job.service && isStalled());

/** What the user should know of how the job stands, and what to do next: pairs of tone and text. */
export function noticesOf(job, puzzle, outlook) {
  const message = job.message ?? job.progress?.message;
  const again =
    puzzle.text && !job.wish ? "You can edit it and run it again." : "A command can run it again.";
  if (job.solved === false) return [["warn", `${whyUnsolved(job, puzzle)} ${again}`]];
  if (outlook.is_unsolvable) {
    const why = whyUnsolved({ budget: outlook.missed_budget ?? null }, puzzle);
    return [["warn", job.all_starts ? `As for its own start: ${why}` : `${why} ${again}`]];
  }
  if (job.status === "cancelled")
    return [["warn", `It was cancelled before it finished, so it has no result. ${again}`]];
  if (job.status === "failed") return [["bad", sentence(`it failed: ${message}`)]];
  if (job.status === "stopped")
    return [["warn", `${whyStopped(job, puzzle, outlook)} ${howToGoOn(job, outlook)}`]];
  return [
    isActive(job) && standsStill(job) && ["bad", outage()],
    message && ["warn", sentence(message)],
  ].filter(Boolean);
}

/** Why a job stopped: at a limit of its own, or at another such as the room in Redis. */
function whyStopped(job, { unit }, { least_cost }) {
  const limit = declaredOptions.value.find(({ measure }) => measure && measure === job.stopped_by);
  if (!limit) return sentence(`it stopped: ${job.message}`);
  const least = least_cost ? ` No solution costs less than ${withUnit(least_cost, unit)}.` : "";
  return `It stopped when it passed its “${limit.label}”, ${valueInWords(limit, job.options[limit.name])}.${least}`;
}

function howToGoOn(job, { caps, capped }) {
  if (capped) {
    const limit = optionNamed(capped);
    return (
      `This server allows “${limit.label}” of at most ${valueInWords(limit, caps[capped])}, ` +
      `which is too little. Once whoever runs it has raised ${limit.cap_setting}, ` +
      "the job can go on from here with a higher limit."
    );
  }
  const where = job.service ? "" : ", on the machine that ran it";
  if (job.stopped_by === "capacity" && job.mode === "generate")
    return `If it is resumed${where}, it searches as long again.`;
  if (job.stopped_by === "capacity")
    return `If it can be given more room, it goes on from here${where}. Or else edit it.`;
  return `With a higher limit it goes on from here${where}.`;
}

function whyUnsolved({ message, budget }, { unit, why_unsolvable }) {
  const why = why_unsolvable?.length ? inPageWords(why_unsolvable) : message;
  if (why) return sentence(`proved to have no solution: ${why}`);
  if (budget === null) return "Proved to have no solution: no moves lead to the goal.";
  return `Proved to have no solution within the budget of ${withUnit(budget, unit)}.`;
}

function outage() {
  if (isCutOff()) return "The service does not answer. These are the last figures that it gave.";
  return `This job waits while a part of the service is down: ${down.value.join(", ")}.`;
}

/** A census or a pack has `counts`, as its boards last fetched them. */
export function figuresOf(job, puzzle, counts) {
  if (counts) return boardFigures(job, puzzle, counts);
  return job.progress ? liveFigures(job.progress, !standsStill(job)) : resultFigures(job, puzzle);
}

function boardFigures(job, { unit }, { census, costs }) {
  const soFar = job.status === "done" ? "" : " so far";
  const hardest = costs.at(-1)?.cost;
  const stored = costs.reduce((sum, { boards }) => sum + boards, 0);
  const rate = job.progress && !standsStill(job) && job.progress.rate;
  return [
    hardest != null && figure(`Hardest${soFar}`, exact(hardest), plural(hardest, unit)),
    figure(`Boards${soFar}`, short(stored), job.wish.count && `of ${exact(job.wish.count)}`),
    census && figure(`Components${soFar}`, short(census.components)),
    census && figure(`Solvable${soFar}`, short(census.solvable)),
    figure(`Positions${soFar}`, short(job.states)),
    rate >= 0.5 ? figure("Speed", compact(rate), "states/s") : timeFigure(job),
  ];
}

const timeFigure = ({ answered_from: origin, seconds }) =>
  origin
    ? figure("Answered from", h("a", { href: `#/jobs/${origin}` }, `job ${origin}`))
    : figure("Time", duration(seconds));

function liveFigures(now, isMoving) {
  const chunks = now.chunks > 0 && `(${exact(now.chunks_done)}/${exact(now.chunks)} done)`;
  const mark = now.partial ? ", partial" : "";
  return [
    figure("Level", exact(now.cost), `(+${compact(now.new_states)}${mark})`),
    figure("Positions", short(now.states)),
    isMoving && now.rate >= 0.5 && figure("Speed", compact(now.rate), "states/s"),
    figure("Memory", size(now.memory), now.memory_limit > 0 && `of ${size(now.memory_limit)}`),
    isMoving && figure("Chunks in flight", exact(now.chunks_in_flight), chunks),
  ];
}

function resultFigures(job, { unit }) {
  const [positions, farthest] = job.all_starts
    ? ["Solvable starts", "Hardest"]
    : ["Positions", "Farthest"];
  return [
    job.solved && figure("Best", exact(job.cost), plural(job.cost, unit)),
    job.solved && figure(job.mode === "all" ? "Plans" : "Solutions", short(job.solution_count)),
    job.solved && figure("Goal positions", short(job.goal_positions)),
    figure(job.status === "done" ? positions : `${positions} so far`, short(job.states)),
    job.farthest != null && figure(farthest, exact(job.farthest), plural(job.farthest, unit)),
    timeFigure(job),
  ];
}

const percent = (part, whole) => `${((100 * part) / whole).toFixed(1)}%`;

export function progressText(job) {
  const now = job.progress;
  const isDiving = now.phase === "diving";
  const share = isDiving
    ? `${percent(now.chunks_done, now.chunks)} of this pass`
    : now.total && `${percent(now.states, Number(now.total))} of ${short(now.total)} positions`;
  if (standsStill(job)) return share && sentence(share);
  const timeLeft =
    now.seconds_left && `about ${duration(now.seconds_left)} left${isDiving ? " in it" : ""}`;
  const phase = isDiving ? "searching depth first" : now.phase;
  const parts = [phase, now.stage, counted(now.workers, "worker"), share, timeLeft];
  return sentence(parts.filter(Boolean).join(" · "));
}

function findsOf({ all_starts, mode, budget, keep }) {
  const within = budget === null ? "" : " within the budget";
  return FINDS[all_starts ? "all_starts" : mode] + within + (keep ? ", with its distance" : "");
}

function wishInWords({ min_cost, max_cost, unique, minimal, seed }) {
  const parts = [
    min_cost > 0 && `a cost of at least ${min_cost}`,
    max_cost != null && `a cost of at most ${max_cost}`,
    unique && "one shortest solution",
    minimal && "no spare piece",
  ].filter(Boolean);
  const which = parts.length ? `boards with ${parts.join(", ")}` : "all boards";
  return seed == null ? which : `${which}; seed ${seed}`;
}

/** The job's facts, as the children of a description list. */
export function factsOf(job, { source }) {
  const symmetries = job.symmetries > 1 ? `, with ${job.symmetries} symmetries` : "";
  const facts = [
    ["Job", `#${job.id}, ${job.kind}${job.metric ? `, by ${job.metric}` : ""}`],
    ["Finds", findsOf(job)],
    ["Solutions", job.solution_count?.length > 11 && exact(job.solution_count)],
    job.wish
      ? ["Keeps", wishInWords(job.wish)]
      : ["Strategy", job.strategy + symmetries + (job.reason ? `: ${job.reason}` : "")],
    ...optionsOf(job),
    ["Source", source],
    ["Tags", job.tags.length > 0 && h(".row", {}, job.tags.map(tagLink))],
    ["Submitted", dateTime(job.created_at)],
  ];
  return terms(facts.filter(([, value]) => value));
}

/** The label and the value of each option that a job has set, but for those shown in other ways. */
export const optionsOf = (job) =>
  declaredOptions.value
    .filter(({ name }) => !SHOWN_OTHERWISE.includes(name) && job.options[name] != null)
    .filter((option) => String(job.options[option.name]) !== String(option.default))
    .map((option) => [option.label, valueInWords(option, job.options[option.name])]);
