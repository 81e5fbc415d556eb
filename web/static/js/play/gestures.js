// Let a person move the pieces of a stage: by dragging, by tapping, or with the arrow keys.
//
// The server lists a position's gestures, as in puzzles/model/gestures.py. What matches none of
// them does nothing. Each input waits its turn, and is matched against the position at that time.

import { svg } from "../shared/dom.js";
import { place } from "../shared/stage.js";
import { followPointer } from "./pointer.js";

const ARROWS = { ArrowLeft: "l", ArrowRight: "r", ArrowUp: "u", ArrowDown: "d" };
const MOST_SUGGESTED = 3; // more ghosts would hide the board
const DOUBLE_TAP = 400; // milliseconds

const holds = ([left, top, right, bottom], { x, y }) =>
  left <= x && x <= right && top <= y && y <= bottom;

const gripOf = ([left, top, right, bottom], [, x, y]) =>
  svg("rect.grip", { x: left - x, y: top - y, width: right - left, height: bottom - top });

/** Whether `names` has each of `wanted`, and as often. */
const includesAll = (names, wanted) =>
  wanted.every((name) => count(names, name) >= count(wanted, name));
const count = (names, name) => names.filter((one) => one === name).length;

const distinct = (ways) => [...new Map(ways.map((way) => [String(way.moves), way.moves])).values()];

export class Gestures {
  ways = new Map(); // each piece's element, with its gestures
  picked = []; // the elements of the pieces that are to move next
  ghosts = new Map(); // each ghost's element, with its gesture
  lastTapMove = null; // the piece that a tap has just moved, and the time of that tap

  /**
   * The `player` has `inTurn(action)`, `make(moves)`, `ask(gestures)` for an input that leaves a
   * choice among those, and `decline()` for one that means no move.
   */
  constructor(stage, player, signal) {
    Object.assign(this, { stage, player });
    const { element } = stage;
    element.role = "group";
    element.addEventListener("pointerdown", (event) => this.hold(event));
    // Keep the browser from moving the focus, and from scrolling: some ignore touch-action in SVG.
    element.addEventListener("mousedown", (event) => event.preventDefault());
    element.addEventListener("touchstart", (event) => {
      if (this.movableAt(event.touches[0])) event.preventDefault();
    });
    addEventListener("keydown", (event) => this.onKey(event), { signal });
  }

  /** Take the gestures of the position that the stage now shows. */
  attach(gestures) {
    this.mark([], []);
    for (const grip of this.stage.element.querySelectorAll(".grip")) grip.remove();
    this.ways = Map.groupBy(gestures, (way) => this.elementOf(way));
    this.steering = gestures.filter((way) => way.steers);
    for (const { element, sprite } of this.stage.pieces.values()) {
      const [way] = this.ways.get(element) ?? [];
      const name = this.stage.film.looks[sprite[0]].text || way?.name || "";
      const canMove = element.classList.toggle("movable", Boolean(way));
      // A piece that cannot move still keeps the focus, so that its keys move no other piece.
      element.tabIndex = canMove ? 0 : -1;
      element.role = canMove ? "button" : null;
      element.ariaLabel = canMove ? `Piece ${name}` : null;
      if (way?.grip) element.append(gripOf(way.grip, sprite));
    }
  }

  elementOf = (way) => this.stage.pieces.get(String(way.piece)).element;
  waysOf = (element) => this.ways.get(element) ?? [];
  elementsAt = ({ clientX, clientY }) => document.elementsFromPoint(clientX, clientY);
  piecesAt = (event) =>
    this.elementsAt(event)
      .map((one) => one.closest(".piece"))
      .filter(Boolean);
  movableAt = (event) => this.piecesAt(event).find((one) => this.ways.has(one));

  /** Mark where a move would take its pieces. A tap there makes it. */
  suggest(ways) {
    const shown = ways.length > MOST_SUGGESTED ? [] : ways.map((way) => ({ ...way, along: [] }));
    this.mark([], shown);
    for (const way of ways) this.elementOf(way).classList.add("chosen");
  }

  /** Outline the `picked` pieces, and draw a dashed ghost at each destination. */
  mark(picked, ways) {
    for (const ghost of this.ghosts.keys()) ghost.remove();
    for (const { element } of this.stage.pieces.values())
      element.classList.toggle("chosen", picked.includes(element));
    this.picked = picked;
    this.ghosts = new Map(ways.map((way) => [this.stage.addGhost(way.to), way]));
  }

  /** Those of a piece's gestures that take the picked pieces along. If none does, it goes alone. */
  narrowed(element, ways) {
    const others = this.picked.filter((one) => one !== element);
    const names = others.map((one) => this.waysOf(one)[0].name);
    const shared = ways.filter((way) => includesAll(way.along, names));
    const [company, open] = shared.length ? [others, shared] : [[], ways];
    const complete = open.filter((way) => way.along.length === company.length);
    return { picked: [...company, element], open, complete };
  }

  /** Act on the gestures that a drop, a key or a tap on a ghost has matched. */
  aim(element, ways) {
    const { picked, open, complete } = this.narrowed(element, ways);
    const isLeftBehind = (one) =>
      !picked.includes(one) && this.waysOf(one).some((way) => way.along.length);
    if (!ways.length || this.picked.some(isLeftBehind)) {
      this.mark([], []);
      return this.player.decline();
    }
    const meant = distinct(complete);
    if (meant.length === 1) return this.player.make(meant[0]);
    this.mark(picked, open);
    this.player.ask(meant.length ? complete : open);
  }

  /** Pick a piece, or let go of one that is picked. */
  pick(element, time = -Infinity) {
    if (this.picked.includes(element) || !this.ways.has(element)) {
      this.mark([], []);
      return this.player.ask([]);
    }
    const { picked, open, complete } = this.narrowed(element, this.waysOf(element));
    if (open.length === 1 && complete[0]?.tap) {
      this.lastTapMove = { element, time };
      return this.player.make(open[0].moves);
    }
    this.mark(picked, open);
    this.player.ask(open);
  }

  /** A drop near several places means the one that takes the fewest moves, and then the nearest. */
  nearest(ways, point) {
    const miss = ({ to }) => {
      const { x, y } = this.stage.middleOf(this.stage.film.ghosts[to]);
      return Math.hypot(x - point.x, y - point.y);
    };
    const [best] = ways.toSorted((a, b) => a.moves.length - b.moves.length || miss(a) - miss(b));
    return ways.filter(
      (way) => way.piece === best.piece && Math.abs(miss(way) - miss(best)) < 1e-3,
    );
  }

  dropped = (element, point) =>
    this.nearest(
      this.waysOf(element).filter((way) => holds(way.area, point)),
      point,
    );

  /** `under` has the elements at the tap. A tap on a marked place moves the picked piece there. */
  tap(element, under, point, time) {
    const last = this.lastTapMove;
    if (last && last.element === element && time - last.time < DOUBLE_TAP) return;
    const isPicked = this.picked.includes(element);
    const isOnItself = under.some((one) => one.matches(":not(.grip)") && element?.contains(one));
    const isMeant = ([ghost, { area }]) =>
      under.some((one) => ghost.contains(one)) || (!isPicked && area && holds(area, point));
    const marked = isPicked && isOnItself ? [] : [...this.ghosts].filter(isMeant);
    if (!marked.length) return this.pick(element, time);
    const ways = this.nearest(
      marked.map(([, way]) => way),
      point,
    );
    return this.aim(this.elementOf(ways[0]), ways);
  }

  onKey(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const [arrow, piece] = [ARROWS[event.key], event.target.closest(".piece")];
    const press = () => {
      const own = this.steering.length ? this.steering : this.waysOf(piece);
      const ways = own.filter((way) => way.arrow === arrow);
      return this.aim(ways.length ? this.elementOf(ways[0]) : piece, ways);
    };
    if (arrow && (piece || this.steering.length)) this.player.inTurn(press);
    else if (piece && ["Enter", " "].includes(event.key))
      this.player.inTurn(() => this.pick(piece));
    else return;
    event.preventDefault();
  }

  hold(down) {
    if (!down.isPrimary || down.button) return;
    const { stage, player } = this;
    const element = this.movableAt(down);
    const under = this.elementsAt(down);
    const start = stage.pointOf(down);
    const onTap = () => player.inTurn(() => this.tap(element, under, start, down.timeStamp));
    (element ?? this.piecesAt(down)[0])?.focus({ preventScroll: true });
    followPointer(down, { onTap, ...(element && this.dragging(element, start)) });
  }

  /** What to do as a piece is dragged from the point `start`. */
  dragging(element, start) {
    const { stage, player } = this;
    const [, x, y] = stage.spriteOf(element);
    const middle = stage.middleOf(stage.spriteOf(element));
    const putBack = () => stage.settle(element);
    let drop = null; // where the dragged piece's middle is

    const onDrag = (event) => {
      if (!drop) this.mark(this.picked, this.waysOf(element));
      const point = stage.pointOf(event);
      const [across, down] = [point.x - start.x, point.y - start.y];
      place(element, x + across, y + down).classList.add("held");
      drop = { x: middle.x + across, y: middle.y + down };
      const aimed = this.dropped(element, drop);
      for (const [ghost, way] of this.ghosts) ghost.classList.toggle("aimed", aimed.includes(way));
    };
    const onDrop = () => {
      element.classList.remove("held");
      player.inTurn(() => this.aim(element, this.dropped(element, drop))).finally(putBack);
    };
    return { onDrag, onDrop, onCancel: putBack };
  }
}
