// A chart of the new positions in each level: bars, or an area if there are many levels.

import { fill, h, svg } from "../shared/dom.js";
import { compact, exact } from "../shared/format.js";

const MOST_BARS = 200;
const MARGIN = { left: 44, right: 14, top: 8, bottom: 44 }; // pixels around the plot

/** Round numbers from 0 to `end`, at least `leastStep` apart. */
function ticks(end, leastStep) {
  const power = 10 ** Math.floor(Math.log10(leastStep));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= leastStep);
  return Array.from({ length: Math.floor(end / step + 1e-9) + 1 }, (_, index) => index * step);
}

export class LevelChart {
  levels = [];
  isLogarithmic = false;
  plot = svg("svg");
  tooltip = h(".tooltip");
  element = h(".chart", { role: "img" }, this.plot, this.tooltip);

  constructor(caption, signal, subject) {
    Object.assign(this, { caption, subject });
    const observer = new ResizeObserver(() => this.draw());
    observer.observe(this.element);
    signal.addEventListener("abort", () => observer.disconnect());
    this.element.onpointerdown = this.element.onpointermove = (event) => this.showTooltip(event);
  }

  show(levels) {
    this.levels = levels;
    this.redraw();
  }

  /** Draw soon, and only once for many calls in a row. */
  redraw() {
    this.timer ??= setTimeout(() => {
      this.timer = null;
      this.draw();
    }, 80);
  }

  draw() {
    const { levels, isLogarithmic } = this;
    const { left, top } = MARGIN;
    const right = this.element.clientWidth - MARGIN.right;
    const bottom = this.element.clientHeight - MARGIN.bottom;
    if (right <= left) return;
    const lastCost = levels.at(-1)?.cost ?? 0;
    const peak = levels.reduce((most, { states }) => Math.max(most, states), 1);
    const gaps = levels.slice(1).map(({ cost }, index) => cost - levels[index].cost);
    const leastGap = gaps.reduce((least, gap) => Math.min(least, gap), lastCost || 1);
    const pixelsPerCost = (right - left) / (lastCost + leastGap);
    // The log scale starts at a half, so that a level of one position has a bar.
    const scaled = (states) => (isLogarithmic ? Math.log(2 * states) : states);
    const x = (cost) => left + (cost + leastGap / 2) * pixelsPerCost;
    const y = (states) => bottom - ((bottom - top) * scaled(states)) / (1.05 * scaled(peak));
    this.points = levels.map((level) => ({ ...level, x: x(level.cost), y: y(level.states) }));

    const stateTicks = isLogarithmic
      ? ticks(Math.log10(peak), 1).map((power) => 10 ** power)
      : ticks(1.05 * peak, Math.max(1, peak / 6));
    const labelWidth = 36 + 7 * exact(lastCost).length;
    const costTicks = ticks(lastCost, Math.max(leastGap, labelWidth / pixelsPerCost));
    const barWidth = Math.max(1, 0.85 * leastGap * pixelsPerCost);
    const whole = this.points.filter(({ partial }) => !partial);
    const partial = this.points.filter(({ partial }) => partial);
    const warning = partial.length ? `Partial counts from ${exact(partial[0].cost)} on` : "";
    const shapes = (points) =>
      points.length > MOST_BARS ? area(points, bottom) : bars(points, bottom, barWidth);
    const subject = this.subject ?? `New positions in each of ${levels.length} levels`;
    this.element.ariaLabel = warning ? `${subject}. ${warning}` : subject;
    fill(
      this.plot,
      stateTicks.map((states) => [
        svg("path.grid", { d: `M${left},${y(states)}H${right}` }),
        svg("text.states", { x: left - 6, y: y(states) + 4 }, compact(states)),
      ]),
      costTicks.map((cost) => svg("text", { x: x(cost), y: bottom + 16 }, exact(cost))),
      svg("text.unit", { x: (left + right) / 2, y: bottom + 38 }, this.caption),
      shapes(whole),
      svg("g.partial", {}, shapes(partial)),
      svg("text.warning", { x: right, y: top + 12 }, warning),
    );
  }

  /** Show the figures of the level that is nearest to the pointer. */
  showTooltip(event) {
    if (!this.points?.length) return;
    const { left, width } = this.element.getBoundingClientRect();
    const distance = (point) => Math.abs(left + point.x - event.clientX);
    const { x, y, cost, states, partial } = this.points.reduce((a, b) =>
      distance(b) < distance(a) ? b : a,
    );
    this.tooltip.textContent = `${exact(states)} at ${exact(cost)}${partial ? " (partial)" : ""}`;
    // The further right the level is, the more of the tooltip lies to its left.
    const translate = `${(-100 * x) / width}% -120%`;
    Object.assign(this.tooltip.style, { left: `${x}px`, top: `${y}px`, translate });
  }
}

const bars = (points, bottom, width) =>
  points.map(({ x, y }) => svg("rect.bar", { x: x - width / 2, y, width, height: bottom - y }));

/** The area under the highest point in each column of pixels. */
function area(points, bottom) {
  const tops = new Map();
  for (const { x, y } of points) tops.set(Math.round(x), Math.min(y, tops.get(Math.round(x)) ?? y));
  const corners = [[points[0].x, bottom], ...tops, [points.at(-1).x, bottom]];
  return svg("polyline.area", { points: corners.join(" ") });
}
