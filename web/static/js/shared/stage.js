// A puzzle's board, drawn from a "film" that the server sends: a backdrop, and frames of pieces.
// A sprite is [look, x, y], where the look is an index in the film's table of shapes.

import { fill, svg } from "./dom.js";

const THEMED = ["floor", "wall", "target", "water"];
const LARGEST_SQUARE = 96; // pixels

const translation = ([x, y]) => `translate(${x}px, ${y}px)`;

export function place(element, x, y) {
  element.style.transform = translation([x, y]);
  return element;
}

const fillOf = ({ paint }) => (THEMED.includes(paint) ? `var(--${paint})` : paint);

function shapes({ boxes, paint, text, is_dark }) {
  const isThemed = THEMED.includes(paint);
  const parts = boxes.map(([x, y, width, height, rx]) => svg("rect", { x, y, width, height, rx }));
  for (const part of parts) part.style.fill = fillOf({ paint });
  if (!text) return parts;
  // Browsers have a least size of font, so the text is drawn large and scaled down.
  const [x, y, width, height] = boxes[0];
  const size = Math.min(0.42, 0.72 * height, (1.5 * width) / text.length);
  const transform = `translate(${x + width / 2} ${y + height / 2 + 0.35 * size}) scale(${size / 100})`;
  const label = svg(isThemed ? "text.on-theme" : "text", { transform, "font-size": 100 }, text);
  if (is_dark) label.style.fill = "white";
  return [...parts, label];
}

export class Stage {
  element = svg("svg.stage", { role: "img" });

  constructor(label, film) {
    this.element.ariaLabel = label;
    if (film) this.load(film);
  }

  load(film, step = 0) {
    this.useFilm(film);
    fill(
      this.element,
      film.backdrop.map((sprite) => this.drawSprite("g", sprite)),
    );
    this.show(step);
  }

  /**
   * Go to the second frame of a film whose first is on show. The pieces keep their elements. One
   * that a player has dropped is already past its stops.
   */
  carryOn(film) {
    const keyOf = ([look, x, y]) => JSON.stringify([this.film.looks[look], x, y]);
    const standing = [...this.pieces.values()].filter(({ element }) => !element.matches(".gone"));
    const elements = new Map(standing.map(({ sprite, element }) => [keyOf(sprite), element]));
    for (const gone of this.element.querySelectorAll(".gone")) gone.remove();
    this.useFilm(film);
    for (const [number, sprite] of Object.entries(film.frames[0]))
      this.pieces.set(number, { element: elements.get(keyOf(sprite)), sprite });
    const [before, passage] = [new Map(this.pieces), film.passages[1]];
    const follows = passage && !before.get(String(passage.piece)).element.matches(".dropped");
    this.arrive();
    this.change(film.frames[1]);
    if (follows) this.follow(passage, before, false);
  }

  useFilm(film) {
    this.film = film;
    this.step = NaN;
    this.pieces = new Map();
    this.element.setAttribute("viewBox", film.view.join(" "));
    this.element.style.maxHeight = `${film.view[3] * LARGEST_SQUARE}px`;
  }

  /** Draw one of the film's ghosts: a place where a piece could go. */
  addGhost(number) {
    return this.element.appendChild(this.drawSprite("g.ghost", this.film.ghosts[number]));
  }

  drawSprite(selector, [look, x, y]) {
    return place(svg(selector, {}, shapes(this.film.looks[look])), x, y);
  }

  /** Show a frame. The pieces are seen to go there only from the frame before it or after it. */
  show(step) {
    if (step === this.step) return;
    const [from, before] = [this.step, new Map(this.pieces)];
    const frame = {};
    for (const changes of this.film.frames.slice(0, step + 1)) Object.assign(frame, changes);
    for (const number of this.pieces.keys()) frame[number] ??= null;
    this.step = step;
    this.arrive(); // or a piece that is still on its way would cut a corner
    this.change(frame);
    const passage = this.film.passages[Math.max(from, step)];
    if (Math.abs(step - from) !== 1) this.arrive();
    else if (passage) this.follow(passage, before, step < from);
  }

  /** Put each piece that is on its way at its end. */
  arrive() {
    for (const animation of this.element.getAnimations({ subtree: true })) animation.finish();
  }

  /** Send a piece by its stops, in place of a straight glide. The others wait for its last leg. */
  follow({ piece, stops, time }, before, isBackwards) {
    this.arrive();
    for (const [number, { element, sprite }] of this.pieces) {
      const ends = [before.get(number).sprite, sprite];
      const [start, end] = isBackwards ? ends.reverse() : ends;
      if (String(start) === String(end)) continue;
      const atStops = number === String(piece) ? stops : stops.map(() => start.slice(1));
      const transform = [start.slice(1), ...atStops, end.slice(1)].map(translation);
      const looks = [start, ...stops.map(() => start), end].map(([look]) => this.film.looks[look]);
      const seconds = time * parseFloat(getComputedStyle(element).transitionDuration);
      const timing = { duration: 1000 * seconds, direction: isBackwards ? "reverse" : "normal" };
      element.animate({ transform }, timing);
      for (const part of element.querySelectorAll("rect"))
        part.animate({ fill: looks.map(fillOf) }, timing);
    }
  }

  /** How long the move to the frame on show takes, as a multiple of a straight move's time. */
  get timeOfMove() {
    return this.film.passages[this.step]?.time ?? 1;
  }

  /** Move the pieces. `changes` maps a piece's number to its sprite, or to null if it is gone. */
  change(changes) {
    for (const [number, sprite] of Object.entries(changes)) {
      const piece = this.pieces.get(number);
      piece?.element.classList.toggle("gone", !sprite);
      if (!sprite) continue;
      const element =
        piece?.element ?? this.element.appendChild(this.drawSprite("g.piece", sprite));
      if (piece && piece.sprite[0] !== sprite[0]) fill(element, shapes(this.film.looks[sprite[0]]));
      this.pieces.set(number, { element: place(element, sprite[1], sprite[2]), sprite });
    }
  }

  spriteOf(element) {
    return [...this.pieces.values()].find((piece) => piece.element === element)?.sprite;
  }

  /** Let a piece that was dragged glide to where it stands. */
  settle(element) {
    const sprite = this.spriteOf(element);
    if (sprite) place(element, sprite[1], sprite[2]).classList.remove("held", "dropped");
  }

  middleOf([look, x, y]) {
    const { boxes } = this.film.looks[look];
    const middle = (axis) =>
      (Math.min(...boxes.map((box) => box[axis])) +
        Math.max(...boxes.map((box) => box[axis] + box[axis + 2]))) /
      2;
    return { x: x + middle(0), y: y + middle(1) };
  }

  /** Where the pointer is, in squares. */
  pointOf(event) {
    const toSquares = this.element.getScreenCTM().inverse();
    return new DOMPoint(event.clientX, event.clientY).matrixTransform(toSquares);
  }
}
