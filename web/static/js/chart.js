// The frontier, level by level.

import { h } from "./dom.js";

const MOST_BARS = 200;
let library;

function loadLibrary() {
  library ??= new Promise((onload, onerror) =>
    document.head.append(h("script", { src: "static/plotly.js", onload, onerror })),
  );
  return library.then(
    () => true,
    () => (library = undefined),
  );
}

/** The library takes no CSS variables. */
function colourOf(name) {
  const probe = document.body.appendChild(h("span"));
  probe.style.color = `var(--${name})`;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}

export class LevelChart {
  element = h(".chart", { role: "img" });
  levels = [];
  isLogarithmic = false;

  constructor(unit, signal) {
    // The library reads markup in its labels, and a Python puzzle names its own unit.
    this.unit = unit.replace(/[<>&]/g, "");
    this.signal = signal;
    addEventListener("themechange", () => this.redraw(), { signal });
    signal.addEventListener("abort", () => window.Plotly?.purge(this.element));
  }

  /** Many calls in a row draw once. */
  redraw() {
    this.timer ??= setTimeout(async () => {
      const isLoaded = await loadLibrary();
      this.timer = undefined;
      if (isLoaded && !this.signal.aborted) this.draw();
    }, 80);
  }

  draw() {
    const [accent, faint, line] = ["accent", "faint", "line"].map(colourOf);
    const shape =
      this.levels.length > MOST_BARS
        ? { type: "scatter", mode: "lines", fill: "tozeroy" }
        : { type: "bar" };
    const trace = {
      x: this.levels.map((level) => level.cost),
      y: this.levels.map((level) => level.states),
      marker: { color: accent },
      hovertemplate: "%{y:,} at %{x}<extra></extra>",
      ...shape,
    };
    const axis = { fixedrange: true, gridcolor: line, zerolinecolor: line, automargin: true };
    const layout = {
      margin: { l: 10, r: 6, t: 6, b: 10 },
      paper_bgcolor: "transparent",
      plot_bgcolor: "transparent",
      font: { color: faint, family: getComputedStyle(document.body).fontFamily },
      bargap: 0.15,
      xaxis: {
        ...axis,
        showgrid: false,
        ...(this.levels.length < 6 && { tickvals: trace.x }),
        title: { text: `${this.unit} from the start` },
      },
      yaxis: {
        ...axis,
        ...(this.isLogarithmic
          ? { type: "log", dtick: 1 }
          : { rangemode: "tozero", ...(trace.y.every((states) => states < 6) && { dtick: 1 }) }),
      },
    };
    this.element.ariaLabel = `New positions in each of ${this.levels.length} levels`;
    Plotly.react(this.element, [trace], layout, { displayModeBar: false, responsive: true });
  }
}
