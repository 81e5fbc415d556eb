// The keys that a puzzle gives its moves. `keys` has each move's key, as `event.key` names it.

const MOST_TOLD = 12;
const LABELS = { ArrowUp: "↑", ArrowDown: "↓", ArrowLeft: "←", ArrowRight: "→", " ": "Space" };

/** Call `press` with the moves of each key that is pressed. No piece then gets that key. */
export function followKeys(keys, press, signal) {
  const onKey = (event) => {
    const names = Object.keys(keys).filter(
      (name) => keys[name].toLowerCase() === event.key.toLowerCase(),
    );
    const isOnControl = event.key === " " && event.target.closest("button, a");
    const isTaken = event.altKey || event.ctrlKey || event.metaKey || isOnControl;
    if (!names.length || isTaken || event.target.closest("input, select, textarea")) return;
    event.preventDefault();
    event.stopPropagation();
    press(names);
  };
  addEventListener("keydown", onKey, { capture: true, signal });
}

export function keysInWords(keys) {
  const told = Object.entries(keys).map(
    ([name, key]) => `${LABELS[key] ?? key.toUpperCase()} for ${name}`,
  );
  if (!told.length) return "";
  const end = told.length > MOST_TOLD ? " and so on" : "";
  return `Drag a piece, or press ${told.slice(0, MOST_TOLD).join(", ")}${end}.`;
}
