// Draw a sliding-block board with the mouse, a finger or the keyboard.

import { button, fill, h, toast } from "./dom.js";
import { arrowOf } from "./handling.js";
import { HOLE, rectangle, Sketch, WALL } from "./sketch.js";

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
const RED = "#f4777f";
const LARGEST_SIDE = 12;
const TOOLS = {
  block: [
    "Block",
    "Drag over empty squares to make a block. Drag from a block to extend it, or click it to remove it.",
  ],
  wall: ["Wall", "Drag over the squares that are walls."],
  aim: ["Goal", "Drag a block to where it must end. Click it to take its goal away."],
  erase: ["Erase", "Drag over what should go."],
};

export function drawing(onText) {
  const sketch = new Sketch();
  const [grid, advice] = [
    h(".drawing", { role: "group", "aria-label": "The board" }),
    h("p.faint"),
  ];
  const side = (label, value) =>
    h("input.size", {
      type: "number",
      min: 1,
      max: LARGEST_SIDE,
      value,
      "aria-label": label,
      onchange: resize,
    });
  const [width, height] = [side("Width", 4), side("Height", 5)];
  const rails = h("input", { type: "checkbox", onchange: changed });
  const tools = Object.keys(TOOLS).map((name) =>
    button(".small", TOOLS[name][0], () => choose(name), { value: name }),
  );
  let [tool, from, to] = ["block", null, [0, 0]];

  function choose(name) {
    [tool, from] = [name, null];
    for (const one of tools) one.ariaPressed = one.value === name;
    advice.textContent = `${TOOLS[name][1]} With a keyboard, press Enter at both ends.`;
    paint();
  }

  function resize() {
    for (const input of [width, height])
      input.value = Math.max(1, Math.min(LARGEST_SIDE, Math.round(input.value) || 1));
    sketch.resize(Number(width.value), Number(height.value));
    [from, to] = [null, [0, 0]];
    Object.assign(grid.style, {
      gridTemplateColumns: `repeat(${width.value}, minmax(0, 1fr))`,
      maxWidth: `${64 * width.value}px`,
    });
    fill(
      grid,
      sketch.squares.map((square) => Object.assign(h("button", { type: "button" }), { square })),
    );
    changed();
  }

  function changed() {
    paint();
    if (sketch.squares.some(sketch.isBlock)) onText(sketch.toText(rails.checked));
    else if (grid.isConnected) onText("");
  }

  function paint() {
    const spanned = new Set(
      (!from ? [] : tool === "aim" ? sketch.shifted(from, to) : rectangle(from, to)).map(String),
    );
    for (const cell of grid.children) {
      const [label, goal] = [sketch.at(cell.square), sketch.at(cell.square, sketch.goal)];
      const colour =
        { [HOLE]: "", [WALL]: "var(--wall)" }[label] ??
        (sketch.goal.flat().includes(label) ? RED : COLOURS[label.charCodeAt(0) % COLOURS.length]);
      const what = { [HOLE]: "empty", [WALL]: "wall" }[label] ?? `block ${label}`;
      cell.style.setProperty("--paint", colour);
      cell.classList.toggle("goal", goal !== HOLE);
      cell.classList.toggle("spanned", spanned.has(String(cell.square)));
      cell.textContent = sketch.isBlock(cell.square) ? label : "";
      cell.tabIndex = String(cell.square) === String(to) ? 0 : -1;
      cell.ariaLabel = `Row ${cell.square[0] + 1}, column ${cell.square[1] + 1}: ${what}${goal === HOLE ? "" : `, goal of ${goal}`}`;
    }
  }

  function finish() {
    const complaint = sketch[tool](from, to);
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
    if (grid.hasPointerCapture(event.pointerId)) ((to = squareUnder(event) ?? to), paint());
  });
  grid.addEventListener("pointerup", () => from && finish());
  grid.addEventListener("keydown", (event) => {
    const arrow = arrowOf(event);
    const next = arrow && [to[0] + arrow[1], to[1] + arrow[0]];
    if (next) to = sketch.at(next) ? next : to;
    else if (event.key === "Enter" || event.key === " ") from ? finish() : (from = to);
    else if (event.key === "Escape") from = null;
    else return;
    event.preventDefault();
    paint();
    grid.querySelector('[tabindex="0"]').focus();
  });

  resize();
  choose("block");
  const element = h(
    ".stack",
    {},
    h(".row", {}, h(".row.grow", {}, tools), width, "×", height),
    advice,
    grid,
    h("label.row", {}, rails, "Blocks move only along their length, as in Rush Hour"),
  );
  return element;
}
