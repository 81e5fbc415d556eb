// A sliding-block board under construction. Squares are [row, column].
//
// A drawing is plain data, and each tool returns a new one:
//   width, height  the size of the board
//   cells          the label on each square that is no hole. Those outside the board wait there
//   goals          for each block that has one, how far its goal is from it
//   keys           the other keys of the puzzle's file

import { Refusal } from "../shared/refusal.js";

const LABELS = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ123456789"];
const STRAIGHT = 0.4; // squares by which a stroke may stray from a straight line
export const HOLE = ".";
export const WALL = "#";
export const LARGEST_SIDE = 12;
export const EMPTY = { width: 4, height: 5, cells: {}, goals: {}, keys: { name: "My board" } };

export const isSame = (one, other) => String(one) === String(other);
const plus = ([row, column], [down, right]) => [row + down, column + right];
const minus = ([row, column], [down, right]) => [row - down, column - right];
const without = (object, isGone) =>
  Object.fromEntries(Object.entries(object).filter((entry) => !isGone(...entry)));

function rectangle([top, left], [bottom, right]) {
  const range = (a, b) =>
    Array.from({ length: Math.abs(a - b) + 1 }, (_, at) => Math.min(a, b) + at);
  return range(top, bottom).flatMap((row) => range(left, right).map((column) => [row, column]));
}

/**
 * The squares of a stroke through `points`, which may lie anywhere in their squares. A straight one
 * spans a rectangle, and one that bends covers the squares that it passes.
 */
export function stroke(points) {
  const squares = points.map((point) => point.map(Math.floor));
  const [from, to] = [squares[0], squares.at(-1)];
  const isStraight = points.every((one) => offLine(one, points[0], points.at(-1)) < STRAIGHT);
  if (isStraight) return { from, to, squares: rectangle(from, to) };
  const passed = [from];
  for (const next of squares)
    while (!isSame(passed.at(-1), next)) {
      const [down, right] = minus(next, passed.at(-1));
      const step = Math.abs(down) > Math.abs(right) ? [Math.sign(down), 0] : [0, Math.sign(right)];
      passed.push(plus(passed.at(-1), step));
    }
  return { from, to, squares: passed };
}

/** How far a point is from the line between two others. */
function offLine(point, start, end) {
  const [[y, x], [down, right]] = [minus(point, start), minus(end, start)];
  const share = Math.max(0, Math.min(1, (y * down + x * right) / (down ** 2 + right ** 2) || 0));
  return Math.hypot(y - share * down, x - share * right);
}

export const isOnBoard = ({ width, height }, [row, column]) =>
  row >= 0 && row < height && column >= 0 && column < width;
export const allSquares = ({ width, height }) => rectangle([0, 0], [height - 1, width - 1]);
export const labelAt = (drawing, square) => drawing.cells[square] ?? HOLE;
export const isBlock = (label) => ![HOLE, WALL].includes(label);
const squaresOf = (drawing, label) =>
  allSquares(drawing).filter((square) => labelAt(drawing, square) === label);

/** The squares that the block at `from` would cover, dragged to `to`. */
export function dragged(drawing, { from, to }) {
  const label = labelAt(drawing, from);
  const squares = isBlock(label) ? squaresOf(drawing, label) : [];
  return squares.map((square) => plus(square, minus(to, from)));
}

/** The label on each square of the goal, and the `misfits`: blocks whose goal has no room now. */
export function goalOf(drawing) {
  const [cells, misfits] = [{}, []];
  for (const [label, offset] of Object.entries(drawing.goals)) {
    const squares = squaresOf(drawing, label).map((square) => plus(square, offset));
    const fits = (square) =>
      isOnBoard(drawing, square) && labelAt(drawing, square) !== WALL && !cells[square];
    if (squares.every(fits)) for (const square of squares) cells[square] = label;
    else misfits.push(label);
  }
  return { cells, misfits };
}

export const hasHiddenParts = (drawing) =>
  Object.keys(drawing.cells).some((key) => !isOnBoard(drawing, key.split(",").map(Number)));

const painted = (drawing, label, squares) => ({
  ...drawing,
  cells: { ...drawing.cells, ...Object.fromEntries(squares.map((square) => [square, label])) },
});

/** Make a block from a hole, or extend the block at `from`. A click on a block removes it. */
export function drawBlock(drawing, { from, squares }) {
  const there = labelAt(drawing, from);
  if (isBlock(there) && squares.length === 1) return erase(drawing, { squares });
  const used = Object.values(drawing.cells);
  const label = isBlock(there) ? there : LABELS.find((one) => !used.includes(one));
  if (!label) throw new Refusal(`a drawing may have ${LABELS.length} blocks`);
  if (squares.some((square) => ![HOLE, label].includes(labelAt(drawing, square))))
    throw new Refusal("a block cannot overlap another, or a wall");
  return painted(drawing, label, squares);
}

export function drawWall(drawing, { from, squares }) {
  const cleared = erase(drawing, { squares });
  return labelAt(drawing, from) === WALL ? cleared : painted(cleared, WALL, squares);
}

/** Erase squares. A block is erased whole, and with its goal. */
export function erase(drawing, { squares }) {
  const blocks = squares.map((square) => labelAt(drawing, square)).filter(isBlock);
  const isGone = (key, label) => blocks.includes(label) || squares.some((one) => isSame(one, key));
  const goals = without(drawing.goals, (label) => blocks.includes(label));
  return { ...drawing, cells: without(drawing.cells, isGone), goals };
}

/**
 * Set a block's goal. A click takes the goal away, or else makes the block's own place the goal.
 */
export function drawGoal(drawing, { from, to }) {
  const label = labelAt(drawing, from);
  if (!isBlock(label)) throw new Refusal("start on the block that has the goal");
  const others = without(drawing.goals, (one) => one === label);
  if (isSame(from, to) && label in drawing.goals) return { ...drawing, goals: others };
  const changed = { ...drawing, goals: { ...others, [label]: minus(to, from) } };
  const misfits = goalOf({ ...drawing, goals: others }).misfits;
  if (goalOf(changed).misfits.length > misfits.length)
    throw new Refusal("the block does not fit there");
  return changed;
}

/** The puzzle's file, which is empty until the board has a block. */
export function toText(drawing) {
  if (!allSquares(drawing).some((square) => isBlock(labelAt(drawing, square)))) return "";
  const grid = (key, cells) => {
    const rows = Array.from({ length: drawing.height }, (_, row) =>
      Array.from({ length: drawing.width }, (_, column) => cells[[row, column]] ?? HOLE).join(""),
    );
    return `${key} = """\n${rows.join("\n").replaceAll("\\", "\\\\")}\n"""\n`;
  };
  const keys = Object.entries({ kind: "blocks", ...drawing.keys })
    .filter(([, value]) => value !== false)
    .map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`);
  const { cells } = goalOf(drawing);
  const goal = Object.keys(cells).length ? grid("goal", cells) : "";
  return keys.join("") + grid("board", drawing.cells) + goal;
}

/** The drawing of a puzzle with these keys, or null if no drawing would be the same puzzle. */
export function fromKeys({ kind, board, goal, ...keys }) {
  const rowsOf = (grid) =>
    grid
      .trim()
      .split("\n")
      .map((row) => [...row]);
  const cellsOf = (grid) =>
    rowsOf(grid).flatMap((row, y) => row.map((label, x) => [[y, x], label]));
  const rows = rowsOf(board);
  const [height, width] = [rows.length, rows[0].length];
  if (keys.goals || Math.max(width, height) > LARGEST_SIDE) return null;
  const cells = without(Object.fromEntries(cellsOf(board)), (_, label) => label === HOLE);
  const drawing = { width, height, cells, goals: {}, keys };
  const wanted = cellsOf(goal).filter(([, label]) => isBlock(label));
  const shapeOf = (squares) => String(squares.map((square) => minus(square, squares[0])));
  for (const [label, outline] of Map.groupBy(wanted, ([, label]) => label)) {
    // A goal by shape may have any letters, but a drawn goal belongs to one block.
    const squares = outline.map(([square]) => square);
    const fills = (one) =>
      !(one in drawing.goals) && shapeOf(squaresOf(drawing, one)) === shapeOf(squares);
    const block = [label, ...Object.values(cells).filter(isBlock)].find(fills);
    drawing.goals[block] = minus(squares[0], squaresOf(drawing, block)[0]);
  }
  return goalOf(drawing).misfits.length ? null : drawing;
}
