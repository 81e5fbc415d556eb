// The moves of a solution, with the present one marked. Very many are listed a page at a time.

import { button, fill, h } from "../shared/dom.js";
import { exact } from "../shared/format.js";

const PAGE = 10_000;

export class MoveList {
  list = h(".moves", { tabindex: 0, role: "group", "aria-label": "Moves" });
  range = h("span.faint.grow");

  /** `onPick` gets the number of a move, from 1. */
  constructor(onPick) {
    this.earlier = button(".small", "Earlier moves", () => onPick(this.first - PAGE + 1));
    this.later = button(".small", "Later moves", () => onPick(this.first + PAGE + 1));
    this.pager = h(".row", { hidden: true }, this.range, this.earlier, this.later);
    this.element = h(".stack", {}, this.list, this.pager);
    this.list.addEventListener("click", ({ target }) => {
      const index = [...this.list.children].indexOf(target);
      if (index >= 0) onPick(this.first + index + 1);
    });
  }

  show(names) {
    this.names = names;
    this.first = null;
    this.pager.hidden = names.length <= PAGE;
  }

  mark(step) {
    const first = PAGE * Math.floor(Math.max(0, step - 1) / PAGE);
    if (first !== this.first) this.turnTo(first);
    this.list.querySelector(".now")?.classList.remove("now");
    const now = this.list.children[step - first - 1];
    now?.classList.add("now");
    this.list.scrollTop = (now?.offsetTop ?? 0) - 26;
  }

  turnTo(first) {
    const { length } = this.names;
    const end = Math.min(length, first + PAGE);
    this.first = first;
    fill(
      this.list,
      this.names.slice(first, end).map((name) => h("span", {}, name)),
    );
    this.range.textContent = `Moves ${exact(first + 1)} to ${exact(end)} of ${exact(length)}`;
    this.earlier.disabled = first === 0;
    this.later.disabled = end === length;
  }
}
