// Let a person move the pieces of a stage: by dragging, by tapping, or with the arrow keys.

import { place } from "./stage.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const MOST_GHOSTS = 3; // more would hide the board
const LEAST_DRAG = 0.2; // of a square

/** The step [x, y] of an arrow key, or undefined for another key. */
export const arrowOf = (event) => ARROWS[event.key];

export class Gestures {
  /** `onChoice` gets the numbers of the film's branches that the gesture may mean. */
  constructor(stage, onChoice) {
    this.stage = stage;
    this.onChoice = onChoice;
    stage.element.role = "group";
  }

  /** Listen to the pieces that can move. Call this after the stage has loaded a film. */
  attach() {
    this.candidates = [];
    for (const [number, { element, sprite }] of this.stage.pieces) {
      const ways = this.destinationsOf(number);
      if (!ways.length) continue;
      element.classList.add("movable");
      const name =
        this.stage.film.looks[sprite[0]].text ||
        `at ${Math.round(sprite[1]) + 1} across, ${Math.round(sprite[2]) + 1} down`;
      Object.assign(element, { tabIndex: 0, role: "button", ariaLabel: `Piece ${name}` });
      element.addEventListener("pointerdown", (event) => this.drag(event, element, sprite, ways));
      element.addEventListener("keydown", (event) => this.press(event, element, ways));
    }
  }

  /** Each place that the piece can go to, with the branches that take it there. */
  destinationsOf(number) {
    const [, x, y] = this.stage.pieces.get(number).sprite;
    const ways = new Map();
    this.stage.film.branches.forEach(({ [number]: to }, branch) => {
      if (!to || (to[1] === x && to[2] === y)) return;
      const key = String(to.slice(1));
      if (!ways.has(key)) ways.set(key, { to, by: [to[1] - x, to[2] - y], branches: [] });
      ways.get(key).branches.push(branch);
    });
    return [...ways.values()];
  }

  /** Mark where a move would take its pieces. */
  suggest(branch) {
    const moved = Object.keys(this.stage.film.branches[branch]).filter((number) =>
      this.stage.pieces.has(number),
    );
    const ways = moved.flatMap((number) =>
      this.destinationsOf(number).filter((way) => way.branches.includes(branch)),
    );
    const ghosts =
      ways.length > MOST_GHOSTS ? [] : ways.map((way) => ({ ...way, branches: [branch] }));
    const elements = moved.map((number) => this.stage.pieces.get(number).element);
    this.mark(elements, ghosts);
  }

  /** Narrow the branches that the last gesture left open, to pick a group piece by piece. */
  choose(branches, { isAimed = true } = {}) {
    const common = branches.filter((branch) => this.candidates.includes(branch));
    const left = common.length ? common : branches;
    const size = (branch) => Object.keys(this.stage.film.branches[branch]).length;
    const smallest = left.filter((branch) => size(branch) === Math.min(...left.map(size)));
    this.candidates = isAimed && smallest.length === 1 ? smallest : left;
    this.onChoice(this.candidates);
  }

  /** Outline the pieces in `elements`, and draw a dashed ghost at each destination. */
  mark(elements = [], ways = []) {
    for (const ghost of this.stage.element.querySelectorAll(".ghost")) ghost.remove();
    for (const { element } of this.stage.pieces.values())
      element.classList.toggle("chosen", elements.includes(element));
    for (const way of ways) {
      const ghost = this.stage.element.appendChild(this.stage.drawSprite("g.ghost", way.to));
      ghost.addEventListener("click", () => this.choose(way.branches));
    }
  }

  tap(element, ways) {
    this.mark([element], ways);
    const branches = ways.flatMap((way) => way.branches);
    this.choose(branches, { isAimed: false });
  }

  press(event, element, ways) {
    const arrow = arrowOf(event);
    if (!arrow && !["Enter", " "].includes(event.key)) return;
    event.preventDefault();
    if (!arrow) return this.tap(element, ways);
    const isThatWay = ({ by }) =>
      by[0] * arrow[0] + by[1] * arrow[1] >= Math.hypot(...by) / Math.SQRT2;
    const [nearest] = ways
      .filter(isThatWay)
      .sort((a, b) => Math.hypot(...a.by) - Math.hypot(...b.by));
    if (nearest) this.choose(nearest.branches);
  }

  drag(down, element, [, x, y], ways) {
    const start = this.stage.pointOf(down);
    const held = new AbortController();
    const listen = (name, listener) =>
      element.addEventListener(name, listener, { signal: held.signal });
    let [dx, dy] = [0, 0];
    const letGo = () => {
      held.abort();
      place(element, x, y).classList.remove("held");
    };
    element.setPointerCapture(down.pointerId);
    element.classList.add("held");
    this.mark([element], ways);
    listen("pointermove", (event) => {
      const point = this.stage.pointOf(event);
      [dx, dy] = [point.x - start.x, point.y - start.y];
      place(element, x + dx, y + dy);
    });
    listen("pointercancel", letGo);
    listen("pointerup", () => {
      letGo();
      if (Math.hypot(dx, dy) < LEAST_DRAG) return this.tap(element, ways);
      const miss = ({ by }) => Math.hypot(by[0] - dx, by[1] - dy);
      const [nearest] = ways
        .filter(({ by }) => by[0] * dx + by[1] * dy > 0)
        .sort((a, b) => miss(a) - miss(b));
      if (nearest) this.choose(nearest.branches);
    });
  }
}
