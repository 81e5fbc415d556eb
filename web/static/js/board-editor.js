// Draw a sliding-block board with the mouse, a finger or the keyboard.

import { HOLE, rectangle, BoardDraft, WALL } from "./board-draft.js";
import { button, fill, h, toast } from "./dom.js";
import { arrowOf } from "./gestures.js";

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
const LARGEST_SIDE = 12;
const TOOLS = {
  block: [
    "Block",
    "Drag over empty squares to make a block. Drag from a block to extend it, or click it to remove it.",
  ],
  wall: ["Wall", "Drag over the squares that are walls."],
  setGoal: ["Goal", "Drag a block to where it must end. Click it to take its goal away."],
  erase: ["Erase", "Drag over what should go."],
};

export function boardEditor(onText) {
  const draft = new BoardDraft();
  const grid = h(".board-editor", { role: "group", "aria-label": "The board" });
  const advice = h("p.faint");
  const side = (label, value) =>
    h("input.size", {
      type: "number",
      min: 1,
      max: LARGEST_SIDE,
      value,
      "aria-label": label,
      onchange: resize,
    });
  const width = side("Width", 4);
  const height = side("Height", 5);
  const rails = h("input", { type: "checkbox", onchange: changed });
  const tools = Object.keys(TOOLS).map((name) =>
    button(".small", TOOLS[name][0], () => choose(name), { value: name }),
  );
  let tool = "block";
  let from = null; // the square where the current drag began
  let to = [0, 0]; // the square under the pointer or the keyboard's focus

  function choose(name) {
    tool = name;
    from = null;
    for (const one of tools) one.ariaPressed = one.value === name;
    advice.textContent = `${TOOLS[name][1]} With a keyboard, press Enter at both ends.`;
    paint();
  }

  function resize() {
    for (const input of [width, height])
      input.value = Math.max(1, Math.min(LARGEST_SIDE, Math.round(input.value) || 1));
    draft.resize(Number(width.value), Number(height.value));
    from = null;
    to = [0, 0];
    grid.style.gridTemplateColumns = `repeat(${width.value}, minmax(0, 1fr))`;
    grid.style.maxWidth = `${64 * width.value}px`;
    const cellOf = (square) => Object.assign(h("button", { type: "button" }), { square });
    fill(grid, draft.squares.map(cellOf));
    changed();
  }

  function changed() {
    paint();
    if (draft.squares.some(draft.isBlock)) onText(draft.toText(rails.checked));
    else if (grid.isConnected) onText("");
  }

  function colourOf(label) {
    if (label === HOLE) return "";
    if (label === WALL) return "var(--wall)";
    if (draft.goal.flat().includes(label)) return GOAL_COLOUR;
    return COLOURS[label.charCodeAt(0) % COLOURS.length];
  }

  function paint() {
    let dragged = [];
    if (from) dragged = tool === "setGoal" ? draft.shifted(from, to) : rectangle(from, to);
    const spanned = new Set(dragged.map(String));
    for (const cell of grid.children) {
      const [row, column] = cell.square;
      const label = draft.at(cell.square);
      const goal = draft.at(cell.square, draft.goal);
      const what = { [HOLE]: "empty", [WALL]: "wall" }[label] ?? `block ${label}`;
      cell.style.setProperty("--paint", colourOf(label));
      cell.classList.toggle("goal", goal !== HOLE);
      cell.classList.toggle("spanned", spanned.has(String(cell.square)));
      cell.textContent = draft.isBlock(cell.square) ? label : "";
      cell.tabIndex = String(cell.square) === String(to) ? 0 : -1;
      cell.ariaLabel = `Row ${row + 1}, column ${column + 1}: ${what}`;
      if (goal !== HOLE) cell.ariaLabel += `, goal of ${goal}`;
    }
  }

  function finish() {
    const complaint = draft[tool](from, to);
    if (complaint) toast(complaint);
    from = null;
    changed();
  }

  const squareUnder = (event) => document.elementFromPoint(event.clientX, event.clientY)?.square;
  grid.addEventListener("pointerdown", (event) => {
    if (!squareUnder(event)) return;
    from = to = squareUnder(event);
    grid.setPointerCapture(event.pointerId);
    paint();
  });
  grid.addEventListener("pointermove", (event) => {
    if (!grid.hasPointerCapture(event.pointerId)) return;
    to = squareUnder(event) ?? to;
    paint();
  });
  grid.addEventListener("pointerup", () => from && finish());
  grid.addEventListener("keydown", (event) => {
    const arrow = arrowOf(event);
    const next = arrow && [to[0] + arrow[1], to[1] + arrow[0]];
    const isPress = ["Enter", " "].includes(event.key);
    if (next) to = draft.at(next) ? next : to;
    else if (isPress && from) finish();
    else if (isPress) from = to;
    else if (event.key === "Escape") from = null;
    else return;
    event.preventDefault();
    paint();
    grid.querySelector('[tabindex="0"]').focus();
  });

  resize();
  choose("block");
  return h(
    ".stack",
    {},
    h(".row", {}, h(".row.grow", {}, tools), width, "×", height),
    advice,
    grid,
    h("label.row", {}, rails, "Blocks move only along their length, as in Rush Hour"),
  );
}
