// Play an explored puzzle, with the distance that is left after every move.

import { get, post } from "./api.js";
import { button, figure, fill, h, sleep } from "./dom.js";
import { Handling } from "./handling.js";
import { Stage } from "./stage.js";
import { exact, plural } from "./words.js";

const GLIDE = 200; // milliseconds

export async function playPage(page, { id }) {
  const ask = (after) =>
    post(`dashboard/jobs/${id}/play`, { after: after.map((move) => move.name) });
  if (!(await get(`jobs/${id}`)).keep) return location.replace(`#/jobs/${id}`); // which offers to explore it
  const [puzzle, start] = await Promise.all([get(`dashboard/jobs/${id}/puzzle`), ask([])]);
  document.title = `Play ${puzzle.title} · plywave`;
  const stage = new Stage("The board");
  const handling = new Handling(stage, (branches) =>
    branches.length === 1 ? make(branches[0]) : askWhich(branches),
  );
  const [figures, verdict, choices] = [
    h("dl.figures", { "aria-live": "polite" }),
    h("p", { role: "status" }),
    h(".row.choices", { role: "group", "aria-label": "Moves" }),
  ];
  const hint = button(".primary", "Hint", suggest);
  const [undo, restart] = [
    button("", "Undo", () => reach(made.slice(0, -1))),
    button("", "Start again", () => reach([])),
  ];
  let [made, here, isBusy] = [[], start, false];

  function show() {
    const spent = made.reduce((sum, move) => sum + move.cost, 0);
    const excess = Number((spent + here.distance - start.distance).toFixed(6));
    const inUnits = (cost) => `${exact(cost)} ${plural(cost, puzzle.unit)}`;
    stage.load(here.film);
    handling.arm();
    offer(here.choices.map((_, branch) => branch));
    fill(
      figures,
      here.distance === null
        ? figure("Distance left", "none")
        : figure("Distance left", exact(here.distance), plural(here.distance, puzzle.unit)),
      figure("So far", exact(spent), plural(spent, puzzle.unit)),
    );
    const [tone, text] =
      here.distance === null
        ? ["bad", "The goal cannot be reached from here."]
        : here.distance === 0
          ? [
              "good",
              excess
                ? `Solved, in ${inUnits(excess)} more than the best.`
                : "Solved, and nobody can do it better.",
            ]
          : excess
            ? ["warn", `${inUnits(excess)} more than the best, at least.`]
            : [
                "running",
                made.length
                  ? "On a shortest way."
                  : "Drag or tap a piece. With a keyboard, Tab to a piece and press an arrow.",
              ];
    Object.assign(verdict, { className: `notice ${tone}`, textContent: text });
    [hint.disabled, undo.disabled, restart.disabled] = [
      !here.moves.length,
      !made.length,
      !made.length,
    ];
  }

  function offer(branches, withDistances = false) {
    fill(
      choices,
      branches.map((branch) => {
        const { name, distance } = here.choices[branch];
        const left =
          withDistances && h("span.faint", {}, distance === null ? "lost" : exact(distance));
        return button(
          withDistances && here.moves.includes(name) ? ".small.best" : ".small",
          [name, left],
          () => make(branch),
        );
      }),
    );
  }

  function askWhich(branches) {
    offer(branches);
    const textContent =
      "Several moves do that. Pick a dashed place, a piece that goes along, or a move below.";
    Object.assign(verdict, { className: "notice running", textContent });
  }

  function suggest() {
    offer(
      here.choices.map((_, branch) => branch),
      true,
    );
    handling.suggest(here.choices.findIndex((choice) => choice.name === here.moves[0]));
    Object.assign(verdict, {
      className: "notice good",
      textContent: `Best: ${here.moves.join(", ")}`,
    });
  }

  async function make(branch) {
    if (isBusy) return;
    const wasInList = choices.contains(document.activeElement);
    handling.mark();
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

  async function reach(moves, wait = 0) {
    if (isBusy) return;
    isBusy = stage.element.ariaBusy = true;
    try {
      [here] = await Promise.all([ask(moves), sleep(wait)]);
      made = moves;
    } finally {
      isBusy = stage.element.ariaBusy = false;
      show();
    }
  }

  fill(
    page,
    h(
      ".row",
      {},
      h("h1.grow", {}, `Play ${puzzle.title}`),
      h("a.button", { href: `#/jobs/${id}` }, "Back to the job"),
    ),
    h(
      ".columns",
      {},
      h(".card.playing", {}, stage.element),
      h(
        ".stack",
        {},
        figures,
        h(
          ".card.stack",
          {},
          verdict,
          h(".row", {}, hint, undo, restart),
          h("h2", {}, "Moves from here"),
          choices,
        ),
      ),
    ),
  );
  show();
}
