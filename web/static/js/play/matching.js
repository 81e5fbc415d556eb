// Which of a piece's gestures an input means. Points and lengths are in squares of the board.

const LEAST_PULL = 0.6;

/** Each arrow of a gesture, as a shift by one square. */
export const SHIFTS = {
  l: { across: -1, down: 0 },
  r: { across: 1, down: 0 },
  u: { across: 0, down: -1 },
  d: { across: 0, down: 1 },
};

export const holds = ([left, top, right, bottom], { x, y }) =>
  left <= x && x <= right && top <= y && y <= bottom;

/** Whether a drag makes a gesture. It has its `pointer`, the piece's `middle`, and its shift. */
export function isMadeBy(way, { pointer, middle, across, down }) {
  const pull = way.is_pull && SHIFTS[way.arrow];
  if (pull && pull.across * across + pull.down * down < LEAST_PULL) return false;
  return holds(way.area, way.by_pointer ? pointer : middle);
}

/** Whether a gesture takes along each of `names`, and as often. */
export const takesAlong = (way, names) =>
  names.every((name) => count(way.along, name) >= count(names, name));

const count = (names, name) => names.filter((one) => one === name).length;

/** The moves of these gestures, each list of them once. */
export const distinctMoves = (ways) => [
  ...new Map(ways.map((way) => [String(way.moves), way.moves])).values(),
];
