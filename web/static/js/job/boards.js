// The boards of a census or a pack: how many there are of each cost, and the way to play each.

import { go } from "../shared/address.js";
import { get, patiently, submit } from "../shared/api.js";
import { actionButton, button, field, fill, fillOnChange, h, options } from "../shared/dom.js";
import { counted, withUnit } from "../shared/format.js";
import { Stage } from "../shared/stage.js";
import { mayChange, Value } from "../shared/state.js";
import { queue } from "../shared/timing.js";

const AT_A_TIME = 12;
const MOST_SHOWN = 240;
const LONGEST_NAME = 200;

/** A value: the answer to GET /api/dashboard/jobs/ID/counts. Its `element` shows the boards. */
export class Boards extends Value {
  limit = AT_A_TIME;
  inTurn = queue();
  cost = h("select", { oninput: () => this.showFirst(AT_A_TIME) });
  tiles = h(".tiles.boards");
  more = button("", "More boards", () => this.showFirst(this.limit + AT_A_TIME), { hidden: true });
  remark = h("p.faint");

  constructor(job, puzzle, signal) {
    super({ census: job.census, costs: [] });
    Object.assign(this, { job, puzzle, signal });
    const title = job.mode === "census" ? "The hardest boards" : "The boards";
    this.choice = field("Cost", this.cost);
    this.element = [h("h2", {}, title), this.choice, this.tiles, this.remark, this.more];
  }

  /** The histogram, as a chart takes it. */
  get levels() {
    return this.value.costs.map((one) => ({
      cost: one.cost,
      states: one.components ?? one.boards,
    }));
  }

  /** Catch up with a job, if it has changed. */
  follow(job) {
    const standing = `${job.status} ${job.states} ${job.progress?.boards}`;
    if (standing === this.standing) return;
    Object.assign(this, { job, standing });
    this.inTurn(async () => {
      if (standing !== this.standing) return; // a newer one waits behind it
      this.set(await this.fetch("counts"));
      await this.showBoards();
    });
  }

  fetch(part, query) {
    const path = `dashboard/jobs/${this.job.id}/${part}`;
    return patiently(this.signal, () => get(path, query, this.signal));
  }

  showFirst(limit) {
    this.limit = limit;
    return this.inTurn(() => this.showBoards());
  }

  async showBoards() {
    const { job, limit, puzzle } = this;
    const isWhole = job.mode !== "census" || job.status === "done";
    const stored = isWhole ? this.value.costs.filter(({ boards }) => boards).reverse() : [];
    const chosen = this.cost.value;
    fillOnChange(this.cost, stored, () =>
      options([
        ["", "Any"],
        ...stored.map(({ cost, boards }) => [
          cost,
          `${withUnit(cost, puzzle.unit)}: ${counted(boards, "board")}`,
        ]),
      ]),
    );
    this.cost.value = chosen;
    const boards = stored.length ? await this.fetch("boards", { cost: chosen, limit }) : [];
    const total = stored
      .filter(({ cost }) => chosen === "" || cost === Number(chosen))
      .reduce((sum, { boards }) => sum + boards, 0);
    fillOnChange(
      this.tiles,
      boards.map(({ text }) => text),
      () => boards.map((board, at) => this.tile(board, at + 1)),
    );
    this.choice.hidden = !stored.length;
    this.more.hidden = boards.length >= Math.min(total, MOST_SHOWN) || !boards.length;
    const waits = "Which are the hardest is known once the census is done.";
    fill(this.remark, isWhole ? `${boards.length} of ${counted(total, "board")}.` : waits);
  }

  /** Play needs a board's distances, so a press explores it first, and that job's page passes on. */
  tile({ cost, text, film }, number) {
    const { rules, unit } = this.puzzle;
    const name = `Board ${number} of ${this.job.name}`.slice(0, LONGEST_NAME);
    const label = `Play board ${number}, of ${withUnit(cost, unit)}`;
    const play = async () => {
      const level = rules && { rules, one_level: true };
      const made = await submit("jobs", { puzzle: text, keep: true, name, ...level });
      await go(`#/jobs/${made.id}?then=play`);
    };
    const content = [new Stage(name, film).element, `Play: ${withUnit(cost, unit)}`];
    const disabled = !mayChange() || !this.puzzle.text;
    return actionButton("", content, play, { "aria-label": label, disabled });
  }
}
