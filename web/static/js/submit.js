// A new job: choose, write or draw a puzzle, see it, and submit it.

import { access, get, post, submit } from "./api.js";
import { button, empty, field, fill, fillOnChange, h, newestOnly, options, toast } from "./dom.js";
import { drawing } from "./drawing.js";
import { Source } from "./source.js";
import { Stage } from "./stage.js";
import { givenIn } from "./steering.js";
import { counted, sentence } from "./words.js";

const TYPING = 250; // milliseconds without a key, before the preview follows
const AIMS = [
  ["", "Find the best solutions"],
  ["all", "Find all within a budget"],
  ["keep", "Explore, to play it"],
  ["explore", "Only count the positions"],
];

export async function submitPage(page) {
  document.title = "New job · plywave";
  const catalogue = await get("dashboard/catalogue");
  const source = new Source(() => edited(TYPING));
  const [picture, errors, refusal] = [
    h(".stack"),
    h(".stack.errors", { role: "alert" }),
    h("p.notice.bad", { role: "alert", hidden: true }),
  ];
  const aim = h("select", {}, options(AIMS));
  const controls = {
    metric: h("select", { onchange: () => preview() }),
    budget: h("input", { inputmode: "decimal", placeholder: "None, or the file's" }),
    name: h("input", { maxlength: 200, placeholder: "The puzzle's own" }),
    tags: h("input", { placeholder: "week-3, hard" }),
    strategy: h("select", {}, options([["", "auto"], ["bfs"], ["bidirectional"], ["bounded"]])),
    scramble: h("input", {
      placeholder: "Moves to make first",
      oninput: () => edited(TYPING, true),
    }),
    priority: h("input", { type: "number", min: -100, max: 100, placeholder: 0 }),
    max_states: h("input", { inputmode: "numeric", placeholder: "The server's" }),
    time_limit: h("input", { placeholder: "Such as 30m" }),
  };
  const [metricField, scrambleField] = [
    field("One move is", controls.metric),
    field("Scramble", controls.scramble),
  ];
  const flags = {
    symmetry: h("input", { type: "checkbox" }),
    fresh: h("input", { type: "checkbox" }),
  };
  const send = h("button.primary", { disabled: true }, "Submit");
  const fetchPreview = newestOnly((body) => post("dashboard/preview", body).catch(asPreview));
  let [timer, count] = [null, 0];

  const tiles = catalogue.map((entry) =>
    button(
      "",
      [new Stage("", entry.film).element, entry.name],
      (event) => {
        write(entry.text);
        event.currentTarget.ariaPressed = true;
        if (innerWidth <= 800) picture.scrollIntoView({ behavior: "smooth" });
      },
      { title: entry.about, "aria-label": entry.name },
    ),
  );
  const board = drawing(write);
  const panels = { Catalogue: h(".tiles", {}, tiles), "Text or file": source.element, Draw: board };
  const tabs = Object.keys(panels).map((name) => button("", name, () => open(name)));

  function open(wanted) {
    for (const tab of tabs)
      panels[tab.textContent].hidden = !(tab.ariaPressed = tab.textContent === wanted);
  }

  function write(text) {
    source.text = text;
    edited(0);
  }

  /** A choice that was made for the last puzzle may not suit this one. */
  function edited(wait, isSamePuzzle = false) {
    for (const tile of isSamePuzzle ? [] : tiles) tile.ariaPressed = false;
    if (!isSamePuzzle) controls.metric.value = controls.scramble.value = "";
    send.disabled = true;
    clearTimeout(timer);
    timer = setTimeout(preview, wait);
  }

  async function preview() {
    const { metric, scramble } = controls;
    const found = await fetchPreview({ puzzle: source.text, ...givenIn({ metric, scramble }) });
    if (found) show(source.text.trim() ? found : NOTHING);
  }

  function show({ puzzle, errors: faults, bad, count: found }) {
    const lacksGoal = !board.hidden && faults[0]?.message.includes("'goal' is missing");
    const advice = lacksGoal
      ? empty("It needs a goal", "Choose Goal, and drag a block to where it must end.")
      : empty(
          "Nothing to show yet",
          "Pick a puzzle from the catalogue, paste one, or draw a board.",
        );
    [count, faults] = [found, lacksGoal ? [] : faults];
    source.mark(faults.map((fault) => fault.line).filter(Boolean));
    fill(
      errors,
      faults.map(({ message, line }) =>
        button(
          ".notice.bad",
          sentence(message.replace(/^the puzzle[,:] /, "")),
          () => (open("Text or file"), source.select(line ?? 1)),
        ),
      ),
    );
    fill(picture, puzzle ? described(puzzle, count, bad) : !faults.length && advice);
    metricField.hidden = !controls.metric.value;
    scrambleField.hidden = !controls.scramble.value;
    if (puzzle) {
      const metrics = Object.entries(puzzle.metrics).filter(([name]) => name !== puzzle.metric);
      const own = ["", puzzle.metrics[puzzle.metric]];
      if (!controls.metric.value)
        fillOnChange(controls.metric, [own, metrics], () => options([own, ...metrics]));
      [metricField.hidden, scrambleField.hidden] = [!metrics.length, puzzle.kind !== "permutation"];
    }
    [errors.hidden, picture.hidden, refusal.hidden] = [
      !faults.length,
      !picture.children.length,
      true,
    ];
    send.disabled = !puzzle || !access.canChange;
    send.textContent = !access.canChange
      ? "This token may only look"
      : count > 1
        ? `Submit ${counted(count - bad, "job")}`
        : "Submit";
  }

  async function onsubmit(event) {
    event.preventDefault();
    const body = {
      ...givenIn(controls),
      symmetry: flags.symmetry.checked,
      fresh: flags.fresh.checked,
      ...(aim.value && { [aim.value]: true }),
    };
    send.disabled = true;
    try {
      location.hash = await (count > 1 ? queueBatch : queueOne)(source.text, body);
    } catch (error) {
      Object.assign(refusal, { hidden: false, textContent: sentence(error.message) });
      send.disabled = false;
    }
  }

  const more = h(
    "details",
    {},
    h("summary", {}, "More options"),
    h(
      ".options",
      {},
      field("Name", controls.name),
      field("Tags", controls.tags),
      field("Budget", controls.budget),
      field("Strategy", controls.strategy),
      field("Priority", controls.priority),
      field("Most positions", controls.max_states),
      field("Time limit", controls.time_limit),
      h("label.row", {}, flags.symmetry, "Use symmetry"),
      h("label.row", {}, flags.fresh, "Search afresh"),
    ),
  );
  aim.addEventListener("change", () => (more.open ||= aim.value === "all"));
  open("Catalogue");
  show(NOTHING);
  fill(
    page,
    h("h1", {}, "New job"),
    h(
      ".columns",
      {},
      h(".card.stack", {}, h(".row", {}, tabs), Object.values(panels)),
      h(
        "form.card.stack.preview",
        { onsubmit },
        picture,
        errors,
        h(".options", {}, field("What to do", aim), metricField, scrambleField),
        more,
        refusal,
        send,
      ),
    ),
  );
}

const NOTHING = { puzzle: null, errors: [], bad: 0, count: 0 };

const asPreview = (error) => ({ ...NOTHING, errors: [{ message: error.message }] });

function described(puzzle, count, bad) {
  const many =
    count > 1 && `the first of ${counted(count, "puzzle")}${bad ? `; ${bad} cannot be read` : ""}`;
  return [
    h(".row", {}, h("h2.grow", {}, puzzle.title), h("span.faint", {}, many || puzzle.kind)),
    new Stage("The start", puzzle.film).element,
    puzzle.note && h("p.notice", {}, puzzle.note),
  ];
}

const queueOne = async (puzzle, body) => `#/jobs/${(await submit("jobs", { puzzle, ...body })).id}`;

async function queueBatch(puzzles, body) {
  const { id, entries } = await submit("batches", { puzzles, ...body });
  const refused = entries.filter((entry) => entry.error);
  if (refused.length === entries.length) throw new Error(refused[0].error);
  if (refused.length)
    toast(`${counted(refused.length, "puzzle")} left out. The first: ${refused[0].error}`);
  return `#/?tag=batch:${id}`;
}
