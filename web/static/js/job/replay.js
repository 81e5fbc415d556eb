// The panel that animates any of a job's solutions.

import { noteInAddress, routeTo } from "../shared/address.js";
import { get, patiently } from "../shared/api.js";
import { button, fill, h, icon, options, toast } from "../shared/dom.js";
import { counted, exact, short, withUnit } from "../shared/format.js";
import { readInteger, readWhole } from "../shared/numbers.js";
import { Refusal } from "../shared/refusal.js";
import { copyButton, downloadButton, saveButton } from "../shared/saving.js";
import { Stage } from "../shared/stage.js";
import { isAbort, newestOnly } from "../shared/timing.js";
import { MoveList } from "./move-list.js";

// The speeds on offer, in milliseconds a move.
const PACES = [
  ["700", "Slow"],
  ["320", "Normal"],
  ["110", "Fast"],
];
const SETTLE = 300; // milliseconds at one move before the address has it; Safari limits changes

export function replayPanel(job, puzzle, query, signal) {
  const stage = new Stage("The solution", puzzle.film);
  const about = h("span.faint");
  const counter = h("output.faint", { "aria-live": "off" });
  const moves = new MoveList(jump);
  const files = h(".row");
  const slider = h("input.grow", {
    type: "range",
    value: 0,
    "aria-label": "Move",
    oninput: () => jump(Number(slider.value)),
  });
  const pace = h(
    "select.small",
    { "aria-label": "Speed", onchange: () => play(Boolean(timer)) },
    options(PACES),
  );
  const rank = h("input.rank.grow", { "aria-label": "Rank", required: true });
  const toggle = button(".primary", "", () => play(!timer));
  // A long solution's film comes a part at a time: the one that holds `step`.
  const fetchSolution = newestOnly(signal, (own, rank, step) =>
    patiently(own, () => get(`dashboard/jobs/${job.id}/replay`, { rank, step }, own)),
  );
  let solution = null;
  let step = 0;
  let timer = null;
  let settling = null;

  const lastStep = () => solution?.moves.length ?? 0;
  const isFilmed = ({ first, film } = solution) =>
    step >= first && step < first + film.frames.length;
  const notePlace = () =>
    noteInAddress(signal, routeTo(`/jobs/${job.id}`, { rank: solution.rank, step }));

  function goTo(wanted) {
    if (!solution) return;
    step = Math.max(0, Math.min(lastStep(), wanted));
    slider.value = step;
    counter.value = `${exact(step)} / ${exact(lastStep())}`;
    moves.mark(step);
    clearTimeout(settling);
    settling = setTimeout(notePlace, SETTLE);
    stage.element.ariaBusy = !isFilmed();
    if (isFilmed()) stage.show(step - solution.first);
    else fetchSolution(solution.rank, step).then((found) => isFilmed(found) && showFilm(found));
  }

  function showFilm(found) {
    solution = found;
    stage.load(solution.film);
    goTo(step);
  }

  function jump(wanted) {
    play(false);
    goTo(wanted);
  }

  function advance() {
    if (solution && isFilmed()) goTo(step + 1);
    if (step === lastStep()) play(false);
    else timer = setTimeout(advance, pace.value * stage.timeOfMove);
  }

  function play(isOn) {
    clearTimeout(timer);
    if (isOn && step === lastStep()) goTo(0);
    timer = isOn ? setTimeout(advance, Number(pace.value)) : null;
    stage.element.style.setProperty("--pace", `${isOn ? 0.75 * pace.value : 200}ms`);
    toggle.ariaLabel = isOn ? "Pause" : "Play";
    fill(toggle, icon(isOn ? "pause" : "play"));
  }

  /** Show the solution of a rank in digits, or without one a random solution. */
  async function load(wanted, at = 0) {
    const found = await fetchSolution(wanted, at);
    const count = counted(job.solution_count, "solution");
    about.textContent = `rank ${short(found.rank)} of ${count}, ${withUnit(found.cost, puzzle.unit)}`;
    rank.value = found.rank;
    slider.max = found.moves.length;
    moves.show(found.moves);
    fill(files, fileButtons(job, found, puzzle));
    step = at;
    play(false);
    showFilm(found);
    notePlace();
  }

  async function loadTyped(rankText, stepText = "0") {
    const wanted = readWhole("Rank", rankText);
    const last = BigInt(job.solution_count) - 1n;
    if (wanted < 0 || wanted > last) {
      const fault = wanted < 0 ? "too low" : "too high";
      throw new Refusal(`that rank is ${fault}: the ranks go from 0 to ${exact(last)}`);
    }
    await load(wanted, Math.max(0, readInteger("Move", stepText)));
  }

  async function share() {
    notePlace();
    try {
      await navigator.clipboard.writeText(location.href);
      toast("The link to this move is copied.");
    } catch {
      toast("The address bar now has the link to this move.");
    }
  }

  function onKey(event) {
    if (event.target.closest("input, select") || event.altKey || event.ctrlKey || event.metaKey)
      return;
    if (event.key === "ArrowLeft") jump(step - 1);
    if (event.key === "ArrowRight") jump(step + 1);
  }

  function onsubmit(event) {
    event.preventDefault();
    loadTyped(rank.value);
  }

  addEventListener("keydown", onKey, { signal });
  signal.addEventListener("abort", () => clearTimeout(timer));
  pace.value = PACES[1][0];
  play(false);
  // A link with a bad rank shows the first solution, and then the error.
  loadTyped(query.get("rank") || "0", query.get("step") || "0").catch(async (error) => {
    if (!isAbort(error)) await load("0");
    throw error;
  });
  return [
    h(".row", {}, h("h2.grow", {}, "Solution"), about),
    h(".replay", {}, stage.element, h("p.faint", {}, "Loading this part of the solution…")),
    h(
      ".row.transport",
      {},
      toggle,
      button("", icon("back"), () => jump(step - 1), { "aria-label": "One move back" }),
      button("", icon("forward"), () => jump(step + 1), { "aria-label": "One move on" }),
      slider,
      counter,
    ),
    moves.element,
    h(
      "form.row",
      { onsubmit },
      rank,
      h("button.small", {}, "Go to rank"),
      button(".small", "Random", () => load(null)),
      button(".small", "Share", share),
      pace,
    ),
    files,
  ];
}

function fileButtons({ id }, { rank, moves, has_picture }, { separator }) {
  const name = `job-${id}-rank-${rank.slice(0, 40)}`;
  const written = () => moves.join(separator);
  const animation = (format) => {
    const label = `Download animation (${format.toUpperCase()})`;
    const path = `dashboard/jobs/${id}/animation`;
    return downloadButton(label, `${name}.${format}`, path, () => ({ rank, format }));
  };
  return [
    copyButton("Copy moves", written),
    saveButton("Download moves", `${name}.txt`, () => `${written()}\n`),
    has_picture
      ? ["svg", "gif"].map(animation)
      : h("span.faint", {}, "It is too long to save as an animation."),
  ];
}
