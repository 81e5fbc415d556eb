// Let a person move the pieces of a stage: by dragging, by tapping, or with the arrow keys.
//
// The server lists a position's gestures, as in puzzles/model/gestures.py. What matches none of
// them is declined. Each input waits its turn, and is matched against the position at that time.

import { svg } from "../shared/dom.js";
import { place } from "../shared/stage.js";
import { distinctMoves, holds, isMadeBy, SHIFTS, takesAlong } from "./matching.js";
import { followPointer } from "./pointer.js";

const ARROWS = { ArrowLeft: "l", ArrowRight: "r", ArrowUp: "u", ArrowDown: "d" };
const MOST_SUGGESTED = 3; // more ghosts would hide the board
const DOUBLE_TAP = 400; // milliseconds

const gripOf = ([left, top, right, bottom], [, x, y]) =>
  svg("rect.grip", { x: left - x, y: top - y, width: right - left, height: bottom - top });

export class Gestures {
  ways = new Map(); // each piece's element, with its gestures
  passengers = new Map(); // the element of each piece that can be one of a group, with its name
  picked = []; // the elements of the pieces that are to move next
  ghosts = new Map(); // each ghost's element, with its gesture
  lastTapMove = null; // the piece that a tap has just moved, and the time of that tap

  /**
   * The `player` has `inTurn(action)` and `make(moves)`. It has `ask(gestures)` for what a picked
   * piece can do, and `askWhich(gestures)` for a drop or a key that means several. For an input that
   * means no move it has `decline(motion, gestures)`, with those that need more pieces picked.
   */
  constructor(stage, player, signal) {
    Object.assign(this, { stage, player });
    const { element } = stage;
    element.role = "group";
    element.addEventListener("pointerdown", (event) => this.hold(event));
    // Keep the browser from moving the focus, and from scrolling: some ignore touch-action in SVG.
    element.addEventListener("mousedown", (event) => event.preventDefault());
    element.addEventListener("touchstart", (event) => {
      if (this.piecesAt(event.touches[0]).length) event.preventDefault();
    });
    addEventListener("keydown", (event) => this.onKey(event), { signal });
  }

  /** Take the gestures of the position that the stage now shows. */
  attach({ gestures, passengers }) {
    this.mark([], []);
    for (const grip of this.stage.element.querySelectorAll(".grip")) grip.remove();
    this.ways = Map.groupBy(gestures, (way) => this.elementOf(way));
    this.passengers = new Map(
      Object.entries(passengers).map(([piece, name]) => [this.elementOf({ piece }), name]),
    );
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
  numberOf = (element) =>
    Number([...this.stage.pieces].find(([, piece]) => piece.element === element)[0]);
  waysOf = (element) => this.ways.get(element) ?? [];
  elementsAt = ({ clientX, clientY }) => document.elementsFromPoint(clientX, clientY);
  piecesAt = (event) =>
    this.elementsAt(event)
      .map((one) => one.closest(".piece"))
      .filter(Boolean);
  /** The piece that a pointer takes: of several under it, one that can move. */
  pieceAt = (event) =>
    this.piecesAt(event).find((one) => this.ways.has(one)) ?? this.piecesAt(event)[0];
  /** The picked pieces that would go with this one. */
  companyOf = (element) => this.picked.filter((one) => one !== element && this.passengers.has(one));

  /** Mark where a move would take its pieces, and pick its group. A tap on a mark makes it. */
  suggest(ways) {
    const group = ways.map(this.elementOf).filter((one) => this.passengers.has(one));
    const shown = ways.length > MOST_SUGGESTED ? [] : ways;
    this.mark(
      group,
      shown.map((way) => ({ ...way, isHint: true })),
    );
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

  /** Those of a piece's gestures that take the picked pieces along, and those that need no more. */
  narrowed(element, ways) {
    const company = this.companyOf(element);
    const names = company.map((one) => this.passengers.get(one));
    const canGo = company.every((one) => this.ways.has(one));
    const open = canGo ? ways.filter((way) => takesAlong(way, names)) : [];
    const complete = open.filter((way) => way.along.length === company.length);
    return { picked: [...company, element], open, complete };
  }

  /** What was done to a piece, as the server takes it. `how` has the shift, unless it was a tap. */
  motion(element, how) {
    const along = this.companyOf(element).map(this.numberOf);
    return { piece: this.numberOf(element), along, ...how };
  }

  /** Act on the gestures that a drop, a key or a tap on a ghost has matched. */
  aim(element, ways, how) {
    const { picked, open, complete } = this.narrowed(element, ways);
    const [meant, motion] = [distinctMoves(complete), this.motion(element, how)];
    if (meant.length === 1) return this.player.make(meant[0]);
    this.mark(open.length ? picked : [], open);
    return meant.length ? this.player.askWhich(complete) : this.player.decline(motion, open);
  }

  /** Pick a piece, or let go of one that is picked. */
  pick(element, time = -Infinity) {
    if (!element || this.picked.includes(element)) {
      this.mark([], []);
      return this.player.ask([]);
    }
    const { picked, open, complete } = this.narrowed(element, this.waysOf(element));
    if (open.length === 1 && complete[0]?.tap) {
      this.lastTapMove = { element, time };
      return this.player.make(open[0].moves);
    }
    const motion = this.motion(element);
    this.mark(open.length || this.passengers.has(element) ? picked : [], open);
    return open.length ? this.player.ask(open) : this.player.decline(motion, []);
  }

  /** What a drop near several places means: the one with the fewest moves, and then the nearest. */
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

  dropped = (element, drag) =>
    this.nearest(
      this.waysOf(element).filter((way) => isMadeBy(way, drag)),
      drag.middle,
    );

  /** Act on a tap at the elements `under`. One on a marked place moves the picked piece there. */
  tap(element, under, point, time) {
    const last = this.lastTapMove;
    if (last && last.element === element && time - last.time < DOUBLE_TAP) return;
    const isPicked = this.picked.includes(element);
    const isOnItself = under.some(
      (one) => one.matches(":not(.grip)") && element && element.contains(one),
    );
    const isMeant = ([ghost, { area }]) =>
      under.some((one) => ghost.contains(one)) || (!isPicked && area && holds(area, point));
    const marked = isPicked && isOnItself ? [] : [...this.ghosts].filter(isMeant);
    if (!marked.length) return this.pick(element, time);
    const ways = this.nearest(
      marked.map(([, way]) => way),
      point,
    );
    if (ways[0].isHint) return this.player.make(ways[0].moves);
    return this.aim(this.elementOf(ways[0]), ways, SHIFTS[ways[0].arrow]);
  }

  onKey(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const [arrow, focused] = [ARROWS[event.key], event.target.closest(".piece")];
    const piece = focused ?? this.picked.at(-1);
    const press = () => {
      const element = this.steering.length ? this.elementOf(this.steering[0]) : piece;
      const ways = this.waysOf(element).filter((way) => way.arrow === arrow);
      return this.isShown(element) && this.aim(element, ways, SHIFTS[arrow]);
    };
    if (arrow && (piece || this.steering.length)) this.player.inTurn(press);
    else if (focused && ["Enter", " "].includes(event.key))
      this.player.inTurn(() => this.isShown(focused) && this.pick(focused));
    else return;
    event.preventDefault();
  }

  /** Whether a piece is still on the stage. An input may have waited for a turn that removed it. */
  isShown = (element) => Boolean(this.stage.spriteOf(element)) && !element.matches(".gone");

  hold(down) {
    if (!down.isPrimary || down.button) return;
    const { stage, player } = this;
    const element = this.pieceAt(down);
    const under = this.elementsAt(down);
    const start = stage.pointOf(down);
    const tap = () => this.tap(this.isShown(element) && element, under, start, down.timeStamp);
    element?.focus({ preventScroll: true });
    const onTap = () => player.inTurn(tap);
    followPointer(down, { onTap, ...(element && this.dragging(element, start)) });
  }

  /** What to do as a piece is dragged from the point `start`. One that cannot move stays put. */
  dragging(element, start) {
    const { stage, player } = this;
    const middle = stage.middleOf(stage.spriteOf(element));
    const held = [element, ...this.companyOf(element)].filter((one) => this.ways.has(one));
    const sprites = new Map(held.map((one) => [one, stage.spriteOf(one)]));
    const putBack = () => held.forEach((one) => stage.settle(one));
    let drag = null;

    const onDrag = (event) => {
      if (!drag) this.mark(this.picked, this.waysOf(element));
      const pointer = stage.pointOf(event);
      const [across, down] = [pointer.x - start.x, pointer.y - start.y];
      for (const [one, [, x, y]] of sprites) place(one, x + across, y + down).classList.add("held");
      drag = { pointer, middle: { x: middle.x + across, y: middle.y + down }, across, down };
      const aimed = this.dropped(element, drag);
      for (const [ghost, way] of this.ghosts) ghost.classList.toggle("aimed", aimed.includes(way));
    };
    const onDrop = () => {
      const how = { across: drag.across, down: drag.down, pointer_x: drag.pointer.x };
      const drop = () =>
        this.isShown(element) && this.aim(element, this.dropped(element, drag), how);
      for (const one of held) one.classList.replace("held", "dropped");
      player.inTurn(drop).finally(putBack);
    };
    return { onDrag, onDrop, onCancel: putBack };
  }
}
