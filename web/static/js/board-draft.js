// A sliding-block board under construction. Squares are [row, column].

const LABELS = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ123456789"];
export const HOLE = ".";
export const WALL = "#";

export function rectangle([top, left], [bottom, right]) {
  const range = (a, b) =>
    Array.from({ length: Math.abs(a - b) + 1 }, (_, at) => Math.min(a, b) + at);
  return range(top, bottom).flatMap((row) => range(left, right).map((column) => [row, column]));
}

/** Each tool is a method for a drag `from` one square `to` another, and may return a complaint. */
export class BoardDraft {
  board = [];
  goal = [];

  resize(width, height) {
    const resized = (grid) =>
      Array.from({ length: height }, (_, r) =>
        Array.from({ length: width }, (_, c) => grid[r]?.[c] ?? HOLE),
      );
    this.board = resized(this.board);
    this.goal = resized(this.goal);
    this.squares = rectangle([0, 0], [height - 1, width - 1]);
    this.dropMisfitGoals();
  }

  at = ([row, column], grid = this.board) => grid[row]?.[column];
  squaresOf = (label, grid = this.board) =>
    this.squares.filter((square) => this.at(square, grid) === label);
  isBlock = (square) => ![HOLE, WALL].includes(this.at(square));

  put(label, squares, grid = this.board) {
    for (const [row, column] of squares) grid[row][column] = label;
  }

  /** Make a block from a hole, or extend the block at `from`. A click on a block removes it. */
  block(from, to) {
    if (this.isBlock(from) && String(from) === String(to)) return this.erase(from, to);
    const label = this.isBlock(from)
      ? this.at(from)
      : LABELS.find((one) => !this.squaresOf(one).length);
    if (!label) return `A drawing may have ${LABELS.length} blocks.`;
    const squares = rectangle(from, to);
    if (squares.some((square) => ![HOLE, label].includes(this.at(square))))
      return "Blocks cannot overlap.";
    this.put(label, squares);
    this.dropMisfitGoals();
  }

  wall(from, to) {
    const wasWall = this.at(from) === WALL;
    this.erase(from, to);
    if (!wasWall) this.put(WALL, rectangle(from, to));
    this.dropMisfitGoals();
  }

  erase(from, to) {
    for (const square of rectangle(from, to))
      this.put(HOLE, this.isBlock(square) ? this.squaresOf(this.at(square)) : [square]);
    this.dropMisfitGoals();
  }

  /** The squares that the block at `from` would cover, dragged to `to`. */
  shifted(from, to) {
    const squares = this.isBlock(from) ? this.squaresOf(this.at(from)) : [];
    return squares.map(([row, column]) => [row + to[0] - from[0], column + to[1] - from[1]]);
  }

  setGoal(from, to) {
    if (!this.isBlock(from)) return "Start on the block that has the goal.";
    const [label, squares] = [this.at(from), this.shifted(from, to)];
    const fits = (square) =>
      this.at(square) !== WALL && [HOLE, label].includes(this.at(square, this.goal));
    if (!squares.every(fits)) return "The block does not fit there.";
    this.put(HOLE, this.squaresOf(label, this.goal), this.goal);
    if (String(from) !== String(to)) this.put(label, squares, this.goal);
  }

  dropMisfitGoals() {
    for (const label of new Set(this.goal.flat())) {
      const squares = this.squaresOf(label, this.goal);
      const fits =
        squares.length === this.squaresOf(label).length &&
        squares.every((square) => this.at(square) !== WALL);
      if (!fits) this.put(HOLE, squares, this.goal);
    }
  }

  toText(hasRails) {
    const grid = (key, rows) =>
      `${key} = """\n${rows.map((row) => row.join("")).join("\n")}\n"""\n`;
    let text = 'kind = "blocks"\nname = "My board"\n';
    if (hasRails) text += "rails = true\n";
    text += grid("board", this.board);
    if (this.goal.flat().some((label) => label !== HOLE)) text += grid("goal", this.goal);
    return text;
  }
}
