// Draw a sliding-block board with the mouse, a finger or the keyboard.

import { button, emptyState, fill, h, showText, toast } from "../shared/dom.js";
import { replacePuzzle, setDrawing } from "../shared/draft.js";
import { sentence } from "../shared/format.js";
import { Refusal } from "../shared/refusal.js";
import {
  allSquares,
  dragged,
  drawBlock,
  drawGoal,
  drawWall,
  EMPTY,
  erase,
  fromKeys,
  goalOf,
  hasHiddenParts,
  HOLE,
  isBlock,
  isOnBoard,
  isSame,
  labelAt,
  LARGEST_SIDE,
  stroke,
  toText,
  WALL,
} from "./drawing.js";

const COLOURS = [
  "#7cb7f2",
  "#f7c35f",
  "#7fd1a1",
  "#b9a2f0",
  "#f5a16c",
  "#68d0d6",
  "#f0a3cf",
  "#b7d46a",
];
const GOAL_COLOUR = "#f4777f";
const STEPS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };
const TOOLS = [
  {
    label: "Block",
    apply: drawBlock,
    advice:
      "Drag over empty squares to make a block: straight across for a rectangle, or along any " +
      "shape. Drag from a block to extend it, or click it to remove it.",
  },
  { label: "Wall", apply: drawWall, advice: "Drag over the squares that are walls." },
  {
    label: "Goal",
    apply: drawGoal,
    advice:
      "Drag a block to where it must end. A click takes its goal away, or puts it right there.",
  },
  { label: "Erase", apply: erase, advice: "Drag over what should go." },
];
// The keys of a file that a box can be ticked for: each one's value if it is, and its label.
const SWITCHES = {
  rails: [true, "Blocks move only along their length, as in Rush Hour"],
  match: ["shape", "Any block of the right shape may fill a goal"],
  anywhere: [true, "The goal's arrangement may be anywhere on the board"],
};
const UNDRAWABLE =
  `Only sliding blocks with one goal can be drawn, on up to ${LARGEST_SIDE} by ${LARGEST_SIDE} ` +
  "squares. You can edit its text, or put a new board in its place.";
const UNREADABLE =
  "Its text cannot be read. You can mend the text, undo the change, or put a new board in its place.";

const middleOf = (square) => square.map((at) => at + 0.5);

export class BoardEditor {
  grid = h(".board-editor", { role: "group", "aria-label": "The board" });
  advice = h("p.faint");
  warning = h("p.notice.warn", { role: "status", hidden: true });
  drawing = EMPTY;
  tool = TOOLS[0];
  points = null; // the points of the stroke that is under way
  cursor = [0, 0]; // the square that has the keyboard

  constructor() {
    this.tools = TOOLS.map((tool) => button(".small", tool.label, () => this.choose(tool)));
    this.sides = {
      width: this.sideInput("width", "Width"),
      height: this.sideInput("height", "Height"),
    };
    this.boxes = Object.keys(SWITCHES).map((key) => this.checkbox(key));
    const size = h(".row", {}, this.sides.width, "×", this.sides.height);
    this.editor = h(
      ".stack",
      {},
      h(".row", {}, h(".row.grow", {}, this.tools), size),
      this.advice,
      this.grid,
      this.warning,
      this.boxes.map((box) => h("label.switch", {}, box, SWITCHES[box.name][1])),
    );
    const startAfresh = button("", "Draw a new board", () => replacePuzzle({ drawing: EMPTY }));
    this.undrawable = emptyState("This puzzle cannot be drawn", UNDRAWABLE, startAfresh);
    this.element = h("div", {}, this.editor, this.undrawable);
    this.listen();
  }

  sideInput(side, label) {
    const input = h("input.size", {
      type: "number",
      min: 1,
      max: LARGEST_SIDE,
      "aria-label": label,
    });
    // "change" comes only with the press that begins the next stroke, too late to move the squares.
    input.addEventListener("input", () => {
      const length = Math.min(LARGEST_SIDE, Math.round(input.value));
      if (length > 0) this.commit({ ...this.drawing, [side]: length }, side);
    });
    input.addEventListener("change", () => (input.value = this.drawing[side]));
    return input;
  }

  checkbox(key) {
    const onchange = ({ target }) => {
      const keys = { ...this.drawing.keys, [key]: target.checked && SWITCHES[key][0] };
      this.commit({ ...this.drawing, keys });
    };
    return h("input", { type: "checkbox", name: key, onchange });
  }

  /** Show the draft's puzzle. `found` is the preview of its text, or null until that has come. */
  show({ drawing, text }, found) {
    const shown = drawing ?? (text.trim() ? found?.board && fromKeys(found.board) : EMPTY);
    this.editor.hidden = !shown;
    this.undrawable.hidden = Boolean(shown) || !found;
    this.undrawable.querySelector("p").textContent = found?.puzzle ? UNDRAWABLE : UNREADABLE;
    if (!shown) return;
    const { width, height } = (this.drawing = shown);
    if (!isSame(this.size, [width, height])) this.layOut(width, height);
    for (const box of this.boxes) box.checked = shown.keys[box.name] === SWITCHES[box.name][0];
    showText(this.warning, warningsOf(shown).join(" "));
    this.paint();
  }

  layOut(width, height) {
    Object.assign(this, { size: [width, height], points: null, cursor: [0, 0] });
    this.sides.width.value = width;
    this.sides.height.value = height;
    this.grid.style.gridTemplateColumns = `repeat(${width}, minmax(0, 1fr))`;
    this.grid.style.maxWidth = `${64 * width}px`;
    const cellOf = (square) => Object.assign(h("button", { type: "button" }), { square });
    fill(this.grid, allSquares(this.drawing).map(cellOf));
  }

  choose(tool) {
    Object.assign(this, { tool, points: null });
    this.paint();
  }

  commit(drawing, kind) {
    setDrawing(drawing, toText(drawing), kind);
  }

  paint() {
    const { drawing, tool } = this;
    const sofar = this.points && stroke(this.points);
    const spanned = sofar && (tool.apply === drawGoal ? dragged(drawing, sofar) : sofar.squares);
    const goals = goalOf(drawing).cells;
    for (const [at, one] of this.tools.entries()) one.ariaPressed = TOOLS[at] === tool;
    this.advice.textContent = `${tool.advice} With a keyboard, press Enter at both ends.`;
    for (const cell of this.grid.children) {
      const { square } = cell;
      const label = labelAt(drawing, square);
      const what = { [HOLE]: "empty", [WALL]: "wall" }[label] ?? `block ${label}`;
      cell.style.setProperty("--paint", colourOf(drawing, label));
      cell.classList.toggle("goal", square in goals);
      cell.style.setProperty("--goal-paint", colourOf(drawing, goals[square] ?? HOLE));
      cell.dataset.goal = goals[square] ?? "";
      cell.classList.toggle("spanned", Boolean(spanned?.some((one) => isSame(one, square))));
      cell.textContent = isBlock(label) ? label : "";
      cell.tabIndex = isSame(square, this.cursor) ? 0 : -1;
      cell.ariaLabel = `Row ${square[0] + 1}, column ${square[1] + 1}: ${what}`;
      if (square in goals) cell.ariaLabel += `, goal of ${goals[square]}`;
    }
  }

  finish() {
    const { drawing, points } = this;
    this.points = null;
    try {
      const changed = this.tool.apply(drawing, stroke(points));
      const lost = Object.keys(drawing.goals).filter((label) => !(label in changed.goals));
      if (lost.length) toast(`The goal of ${lost.join(" and ")} is gone. Undo brings it back.`);
      this.commit(changed);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      toast(sentence(error.message));
    }
    this.paint();
  }

  /** Where the pointer is, in squares. Beyond the board, it counts as on its edge. */
  pointOf({ clientX, clientY }) {
    const box = this.grid.getBoundingClientRect();
    const scaled = (share, side) => Math.max(0, Math.min(side - 0.01, share * side));
    return [
      scaled((clientY - box.top) / box.height, this.drawing.height),
      scaled((clientX - box.left) / box.width, this.drawing.width),
    ];
  }

  listen() {
    const { grid } = this;
    const drawTo = (points) => {
      this.points = points;
      if (points) this.cursor = points.at(-1).map(Math.floor);
      this.paint();
    };
    const isDrawing = (event) => this.points && grid.hasPointerCapture(event.pointerId);
    grid.addEventListener("pointerdown", (event) => {
      if (!event.isPrimary || event.button) return;
      grid.setPointerCapture(event.pointerId);
      drawTo([this.pointOf(event)]);
    });
    grid.addEventListener("pointermove", (event) => {
      if (isDrawing(event)) drawTo([...this.points, this.pointOf(event)]);
    });
    grid.addEventListener("pointerup", (event) => isDrawing(event) && this.finish());
    grid.addEventListener("pointercancel", () => drawTo(null));
    grid.addEventListener("keydown", (event) => this.onKey(event));
  }

  onKey(event) {
    const { square } = event.target;
    const step = STEPS[event.key];
    const next = step && [square[0] + step[0], square[1] + step[1]];
    const isPress = ["Enter", " "].includes(event.key);
    this.cursor = next && isOnBoard(this.drawing, next) ? next : square;
    if (next) this.points?.push(middleOf(this.cursor));
    else if (isPress && this.points) this.finish();
    else if (isPress) this.points = [middleOf(square)];
    else if (event.key === "Escape") this.points = null;
    else return;
    event.preventDefault();
    this.paint();
    this.grid.querySelector('[tabindex="0"]').focus();
  }
}

function colourOf(drawing, label) {
  if (label === HOLE) return "";
  if (label === WALL) return "var(--wall)";
  const isFirstWithGoal = label === Object.keys(drawing.goals)[0];
  return isFirstWithGoal ? GOAL_COLOUR : COLOURS[label.charCodeAt(0) % COLOURS.length];
}

/** A warning for each thing that the drawing holds and its puzzle would lack. */
const warningsOf = (drawing) => [
  ...(hasHiddenParts(drawing)
    ? ["Part of the drawing lies outside the board, and is left out until the board is larger."]
    : []),
  ...goalOf(drawing).misfits.map(
    (label) => `The goal of ${label} no longer fits, and is left out until it does.`,
  ),
];
