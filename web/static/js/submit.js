// A new job: choose, write or draw a puzzle, see it, and submit it.

import { access, get, post, submit, submitJob } from "./api.js";
import { boardEditor } from "./board-editor.js";
import {
  button,
  emptyState,
  field,
  fill,
  fillOnChange,
  h,
  newestOnly,
  options,
  toast,
} from "./dom.js";
import { counted, sentence } from "./format.js";
import { formValues } from "./job-controls.js";
import { Stage } from "./stage.js";
import { TextEditor } from "./text-editor.js";

const TYPING_PAUSE = 250; // milliseconds without a key, before the preview follows
const NO_PREVIEW = { puzzle: null, errors: [], bad: 0, count: 0 };
const MODES = [
  ["", "Find the best solutions"],
  ["all", "Find all within a budget"],
  ["keep", "Explore, to play it"],
  ["explore", "Only count the positions"],
];

export async function submitPage(page) {
  document.title = "New job · plywave";
  const catalogue = await get("dashboard/catalogue");
  const editor = new TextEditor(() => puzzleChanged(TYPING_PAUSE));
  const picture = h(".stack");
  const errors = h(".stack.errors", { role: "alert" });
  const refusal = h("p.notice.bad", { role: "alert", hidden: true });
  const mode = h("select", {}, options(MODES));
  const controls = {
    metric: h("select", { onchange: () => preview() }),
    budget: h("input", { inputmode: "decimal", placeholder: "None, or the file's" }),
    name: h("input", { maxlength: 200, placeholder: "The puzzle's own" }),
    tags: h("input", { placeholder: "week-3, hard" }),
    strategy: h("select", {}, options([["", "auto"], "bfs", "bidirectional", "bounded"])),
    scramble: h("input", {
      placeholder: "Moves to make first",
      oninput: () => previewIn(TYPING_PAUSE),
    }),
    priority: h("input", { type: "number", min: -100, max: 100, placeholder: 0 }),
    max_states: h("input", { inputmode: "numeric", placeholder: "The server's" }),
    time_limit: h("input", { placeholder: "Such as 30m" }),
  };
  const metricField = field("One move is", controls.metric);
  const scrambleField = field("Scramble", controls.scramble);
  const flags = {
    symmetry: h("input", { type: "checkbox" }),
    fresh: h("input", { type: "checkbox" }),
  };
  const send = h("button.primary", { disabled: true }, "Submit");
  const fetchPreview = newestOnly((body) => post("dashboard/preview", body).catch(failedPreview));
  let timer = null;
  let count = 0; // of the puzzles in the text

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
  const board = boardEditor(write);
  const panels = { Catalogue: h(".tiles", {}, tiles), "Text or file": editor.element, Draw: board };
  const tabs = Object.keys(panels).map((name) => button("", name, () => open(name)));

  function open(wanted) {
    for (const tab of tabs) {
      tab.ariaPressed = tab.textContent === wanted;
      panels[tab.textContent].hidden = tab.textContent !== wanted;
    }
  }

  function write(text) {
    editor.text = text;
    puzzleChanged(0);
  }

  /** Drop the choices that were made for the last puzzle, since they may not suit this one. */
  function puzzleChanged(wait) {
    for (const tile of tiles) tile.ariaPressed = false;
    controls.metric.value = controls.scramble.value = "";
    previewIn(wait);
  }

  function previewIn(wait) {
    send.disabled = true;
    clearTimeout(timer);
    timer = setTimeout(preview, wait);
  }

  async function preview() {
    const { metric, scramble } = controls;
    const found = await fetchPreview({ puzzle: editor.text, ...formValues({ metric, scramble }) });
    if (found) show(editor.text.trim() ? found : NO_PREVIEW);
  }

  function errorButton({ message, line }) {
    return button(".notice.bad", sentence(message.replace(/^the puzzle[,:] /, "")), () => {
      open("Text or file");
      editor.select(line ?? 1);
    });
  }

  function show(found) {
    const { puzzle, bad } = found;
    count = found.count;
    const lacksGoal = !board.hidden && found.errors[0]?.missing_key === "goal";
    const faults = lacksGoal ? [] : found.errors;
    const advice = lacksGoal
      ? emptyState("It needs a goal", "Choose Goal, and drag a block to where it must end.")
      : emptyState(
          "Nothing to show yet",
          "Pick a puzzle from the catalogue, paste one, or draw a board.",
        );
    editor.mark(faults.map((fault) => fault.line).filter(Boolean));
    fill(errors, faults.map(errorButton));
    fill(picture, puzzle ? previewOf(puzzle, count, bad) : !faults.length && advice);
    metricField.hidden = !controls.metric.value;
    scrambleField.hidden = !controls.scramble.value;
    if (puzzle) {
      const metrics = Object.entries(puzzle.metrics).filter(([name]) => name !== puzzle.metric);
      const own = ["", puzzle.metrics[puzzle.metric]];
      if (!controls.metric.value)
        fillOnChange(controls.metric, [own, metrics], () => options([own, ...metrics]));
      metricField.hidden = !metrics.length;
      scrambleField.hidden = puzzle.kind !== "permutation";
    }
    errors.hidden = !faults.length;
    picture.hidden = !picture.children.length;
    refusal.hidden = true;
    send.disabled = !puzzle || !access.canChange;
    const label = count > 1 ? `Submit ${counted(count - bad, "job")}` : "Submit";
    send.textContent = access.canChange ? label : "This token may only look";
  }

  async function onsubmit(event) {
    event.preventDefault();
    const body = {
      ...formValues(controls),
      symmetry: flags.symmetry.checked,
      fresh: flags.fresh.checked,
      ...(mode.value && { [mode.value]: true }),
    };
    send.disabled = true;
    try {
      if (count > 1) await submitBatch({ puzzles: editor.text, ...body });
      else await submitJob({ puzzle: editor.text, ...body });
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
  mode.addEventListener("change", () => (more.open ||= mode.value === "all"));
  open("Catalogue");
  show(NO_PREVIEW);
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
        h(".options", {}, field("What to do", mode), metricField, scrambleField),
        more,
        refusal,
        send,
      ),
    ),
  );
}

const failedPreview = (error) => ({ ...NO_PREVIEW, errors: [{ message: error.message }] });

function previewOf(puzzle, count, bad) {
  const many =
    count > 1 && `the first of ${counted(count, "puzzle")}${bad ? `; ${bad} cannot be read` : ""}`;
  return [
    h(".row", {}, h("h2.grow", {}, puzzle.title), h("span.faint", {}, many || puzzle.kind)),
    new Stage("The start", puzzle.film).element,
    puzzle.note && h("p.notice", {}, puzzle.note),
  ];
}

/** Submit a job for each puzzle of a text, and go to the list of them. */
async function submitBatch(body) {
  const { id, entries } = await submit("batches", body);
  const refused = entries.filter((entry) => entry.error);
  if (refused.length === entries.length) throw new Error(refused[0].error);
  if (refused.length)
    toast(`${counted(refused.length, "puzzle")} left out. The first: ${refused[0].error}`);
  location.hash = `#/?tag=batch:${id}`;
}
