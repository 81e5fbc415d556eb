// Play an explored puzzle, with the distance that is left after every move.

import { get, post } from "./api.js";
import { button, figure, fill, h, linkButton, sleep } from "./dom.js";
import { exact, plural, withUnit } from "./format.js";
import { Gestures } from "./gestures.js";
import { Stage } from "./stage.js";

const GLIDE = 200; // milliseconds that a move takes
const HOW_TO_MOVE = "Drag or tap a piece. With a keyboard, Tab to a piece and press an arrow.";
const HOW_TO_CHOOSE = "Pick a dashed place, a piece that goes along, or a move below.";

export async function playPage(page, { id }) {
  const fetchPosition = (after) =>
    post(`dashboard/jobs/${id}/play`, { after: after.map((move) => move.name) });
  const jobLink = `#/jobs/${id}`;
  // A job without distances cannot be played, and its own page offers to explore it.
  if (!(await get(`jobs/${id}`)).keep) return location.replace(jobLink);
  const [puzzle, start] = await Promise.all([
    get(`dashboard/jobs/${id}/puzzle`),
    fetchPosition([]),
  ]);
  document.title = `Play ${puzzle.title} · plywave`;
  const stage = new Stage("The board");
  const gestures = new Gestures(stage, (branches) =>
    branches.length === 1 ? make(branches[0]) : askWhich(branches),
  );
  const figures = h("dl.figures", { "aria-live": "polite" });
  const verdict = h("p", { role: "status" });
  const choices = h(".row.choices", { role: "group", "aria-label": "Moves" });
  const hint = button(".primary", "Hint", suggest);
  const undo = button("", "Undo", () => reach(made.slice(0, -1)));
  const restart = button("", "Start again", () => reach([]));
  let made = []; // the moves so far
  let here = start;
  let isBusy = false;

  function say(tone, text) {
    verdict.className = `notice ${tone}`;
    verdict.textContent = text;
  }

  function show() {
    const spent = made.reduce((sum, move) => sum + move.cost, 0);
    stage.load(here.film);
    gestures.attach();
    offer([...here.choices.keys()]);
    fill(
      figures,
      here.distance === null
        ? figure("Distance left", "none")
        : figure("Distance left", exact(here.distance), plural(here.distance, puzzle.unit)),
      figure("So far", exact(spent), plural(spent, puzzle.unit)),
    );
    judge(spent);
    hint.disabled = !here.moves.length;
    undo.disabled = restart.disabled = !made.length;
  }

  function judge(spent) {
    if (here.distance === null) return say("bad", "The goal cannot be reached from here.");
    const excess = Number((spent + here.distance - start.distance).toFixed(6));
    const overBest = `${withUnit(excess, puzzle.unit)} more than the best`;
    if (here.distance === 0)
      say("good", excess ? `Solved, in ${overBest}.` : "Solved, and nobody can do it better.");
    else if (excess) say("warn", `${overBest}, at least.`);
    else say("running", made.length ? "On a shortest way." : HOW_TO_MOVE);
  }

  /** List the moves of these branches as buttons. */
  function offer(branches, { withDistances = false } = {}) {
    const buttons = branches.map((branch) => {
      const { name, distance } = here.choices[branch];
      const left =
        withDistances && h("span.faint", {}, distance === null ? "lost" : exact(distance));
      const isBest = withDistances && here.moves.includes(name);
      return button(isBest ? ".small.best" : ".small", [name, left], () => make(branch));
    });
    fill(choices, buttons);
  }

  function askWhich(branches) {
    offer(branches);
    say("running", `Several moves do that. ${HOW_TO_CHOOSE}`);
  }

  function suggest() {
    offer([...here.choices.keys()], { withDistances: true });
    gestures.suggest(here.choices.findIndex((choice) => choice.name === here.moves[0]));
    say("good", `Best: ${here.moves.join(", ")}`);
  }

  /** Make a move, and keep the keyboard's focus on its piece or in the list of moves. */
  async function make(branch) {
    if (isBusy) return;
    const wasInList = choices.contains(document.activeElement);
    gestures.mark();
    stage.change(here.film.branches[branch]);
    const focused = [...stage.pieces.values()].find(
      ({ element }) => element === document.activeElement,
    );
    await reach([...made, here.choices[branch]], GLIDE);
    const isTheSame = ({ sprite }) =>
      focused && String(sprite.slice(1)) === String(focused.sprite.slice(1));
    const piece = [...stage.pieces.values()].findLast(isTheSame)?.element;
    if (wasInList || focused)
      (piece?.matches(".movable") ? piece : choices.firstChild)?.focus({ preventScroll: true });
  }

  /** Show the position after `moves`, no sooner than in `wait` milliseconds. */
  async function reach(moves, wait = 0) {
    if (isBusy) return;
    isBusy = stage.element.ariaBusy = true;
    try {
      [here] = await Promise.all([fetchPosition(moves), sleep(wait)]);
      made = moves;
    } finally {
      isBusy = stage.element.ariaBusy = false;
      show();
    }
  }

  const title = h("h1.grow", {}, `Play ${puzzle.title}`);
  const buttons = h(".row", {}, hint, undo, restart);
  const panel = h(".card.stack", {}, verdict, buttons, h("h2", {}, "Moves from here"), choices);
  fill(
    page,
    h(".row", {}, title, linkButton("", "Back to the job", jobLink)),
    h(".columns", {}, h(".card.playing", {}, stage.element), h(".stack", {}, figures, panel)),
  );
  show();
}
