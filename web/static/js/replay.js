// The panel that animates any of a job's solutions.

import { get } from "./api.js";
import { button, fill, h, icon, newestOnly, options, toast } from "./dom.js";
import { counted, short, withUnit } from "./format.js";
import { Stage } from "./stage.js";

// The speeds on offer, in milliseconds a move.
const PACES = [
  ["700", "Slow"],
  ["320", "Normal"],
  ["110", "Fast"],
];
const MOVES_LISTED = 5000;

export function replayPanel(job, puzzle, query, signal) {
  const stage = new Stage("The solution", puzzle.film);
  const about = h("span.faint");
  const counter = h("output.faint", { "aria-live": "off" });
  const moves = h(".moves", { tabindex: 0, role: "group", "aria-label": "Moves" });
  const tooLong = h(
    "p.notice",
    { hidden: true },
    "This solution is too long to animate. Its first moves are below.",
  );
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
  const rank = h("input.rank.grow", {
    inputmode: "numeric",
    "aria-label": "Rank",
    required: true,
    pattern: "[0-9][0-9, ]*",
  });
  const toggle = button(".primary", "", () => play(!timer));
  const fetchSolution = newestOnly((wanted) =>
    get(`dashboard/jobs/${job.id}/replay`, { rank: wanted }),
  );
  let solution = null;
  let step = 0;
  let timer = null;

  const lastStep = () => (solution?.film ? solution.moves.length : 0);
  const link = () => `#/jobs/${job.id}?rank=${solution.rank}${step ? `&step=${step}` : ""}`;

  function goTo(wanted) {
    step = Math.max(0, Math.min(lastStep(), wanted));
    stage.show(step);
    slider.value = step;
    counter.value = `${step} / ${lastStep()}`;
    moves.querySelector(".now")?.classList.remove("now");
    const now = moves.children[step - 1];
    now?.classList.add("now");
    moves.scrollTop = (now?.offsetTop ?? 0) - 26;
  }

  function jump(wanted) {
    play(false);
    goTo(wanted);
  }

  function advance() {
    goTo(step + 1);
    if (step === lastStep()) play(false);
  }

  function play(isOn) {
    clearInterval(timer);
    if (isOn && step === lastStep()) goTo(0);
    timer = isOn ? setInterval(advance, Number(pace.value)) : null;
    stage.element.style.setProperty("--pace", `${isOn ? 0.75 * pace.value : 200}ms`);
    toggle.ariaLabel = isOn ? "Pause" : "Play";
    fill(toggle, icon(isOn ? "pause" : "play"));
  }

  async function load(wanted, at = 0) {
    const found = await fetchSolution(wanted);
    if (!found || signal.aborted) return;
    solution = found;
    stage.load(solution.film ?? puzzle.film);
    rank.value = solution.rank;
    slider.max = lastStep();
    tooLong.hidden = Boolean(solution.film);
    const count = counted(job.solution_count, "solution");
    const cost = withUnit(solution.cost, puzzle.unit);
    about.textContent = `rank ${short(solution.rank)} of ${count}, ${cost}`;
    const listed = (name, index) => h("span", { onclick: () => jump(index + 1) }, name);
    fill(moves, solution.moves.slice(0, MOVES_LISTED).map(listed));
    jump(at);
    history.replaceState(null, "", link());
  }

  async function share() {
    history.replaceState(null, "", link());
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
    load(rank.value.replace(/\D/g, ""));
  }

  addEventListener("keydown", onKey, { signal });
  signal.addEventListener("abort", () => clearInterval(timer));
  pace.value = PACES[1][0];
  play(false);
  // A link with a bad rank shows the first solution, and then the error.
  load(query.get("rank") ?? "0", Math.trunc(query.get("step")) || 0).catch((error) =>
    load("0").then(() => Promise.reject(error)),
  );
  return [
    h(".row", {}, h("h2.grow", {}, "Solution"), about),
    stage.element,
    tooLong,
    h(
      ".row.transport",
      {},
      toggle,
      button("", icon("back"), () => jump(step - 1), { "aria-label": "One move back" }),
      button("", icon("forward"), () => jump(step + 1), { "aria-label": "One move on" }),
      slider,
      counter,
    ),
    moves,
    h(
      "form.row",
      { onsubmit },
      rank,
      h("button.small", {}, "Go to rank"),
      button(".small", "Random", () => load(null)),
      button(".small", "Share", share),
      pace,
    ),
  ];
}
