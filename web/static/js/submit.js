// A new job: choose, write or draw a puzzle, see it, and submit it.

import { go } from "./address.js";
import { get, submit } from "./api.js";
import { BoardEditor } from "./board-editor.js";
import { button, emptyState, fill, fillOnChange, h, onceAtATime, showText } from "./dom.js";
import {
  canRedo,
  canUndo,
  clear,
  draft,
  isBlank,
  markAsSent,
  openDraft,
  PANELS,
  redo,
  replacePuzzle,
  undo,
} from "./draft.js";
import { counted } from "./format.js";
import { OptionFields } from "./options.js";
import { Preview } from "./preview.js";
import { Stage } from "./stage.js";
import { drafts, mayChange, openPanel } from "./state.js";
import { TextEditor } from "./text-editor.js";
import { inPageWords, Refusal } from "./words.js";

const MAYBE_SENT = "It is safe to press again: no job is made twice.";

export async function submitPage(page, { signal }) {
  const catalogue = await get("dashboard/catalogue", {}, signal);
  document.title = "New job · plywave";
  openDraft();
  const preview = new Preview(signal);
  const textEditor = new TextEditor();
  const boardEditor = new BoardEditor();
  const fields = new OptionFields(catalogue);
  const picture = h(".stack");
  const errors = h(".stack.errors", { role: "alert" });
  const failure = h("p.notice.bad", { role: "alert", hidden: true });
  const send = h("button.primary.grow", {}, "Submit");
  const hardest = button(".grow", "Find the hardest start", () => sendDraft(submittedForHardest), {
    title: "Among all arrangements of these pieces; it then opens in Play",
  });
  const tiles = catalogue.puzzles.map(tileOf);
  const panels = {
    catalogue: h(".tiles", {}, tiles),
    text: textEditor.element,
    drawing: boardEditor.element,
  };
  const tabs = Object.entries(PANELS).map(([value, label]) =>
    button("", label, () => openPanel.set(value), { value }),
  );
  const edits = Object.entries({ Undo: undo, Redo: redo, Clear: clear }).map(([label, action]) =>
    button(".small.quiet", label, action),
  );

  function tileOf({ name, about, film, text }) {
    const pick = () => {
      replacePuzzle({ text });
      preview.refresh();
      if (innerWidth <= 800) picture.scrollIntoView({ behavior: "smooth" });
    };
    const more = { title: about, "aria-label": name };
    return button("", [new Stage("", film).element, name], pick, more);
  }

  function show() {
    const [now, found, panel] = [draft(), preview.value, openPanel.value ?? "catalogue"];
    const isCurrent = found.body?.puzzle === now.text;
    for (const tab of tabs) {
      tab.ariaPressed = tab.value === panel;
      panels[tab.value].hidden = tab.value !== panel;
    }
    for (const [at, { text }] of catalogue.puzzles.entries())
      tiles[at].ariaPressed = text === now.text;
    for (const [at, isPossible] of [canUndo(), canRedo(), !isBlank(now)].entries())
      edits[at].disabled = !isPossible;
    textEditor.show(now, isCurrent ? found.errors.map((error) => error.line) : []);
    boardEditor.show(now, isCurrent ? found : null);
    fields.show(now, found);
    showFound(now, found);
    // While the preview is behind, a press waits for it rather than being lost.
    send.disabled = !mayChange() || !now.text.trim() || (found.draft === now && !isSendable(found));
    hardest.disabled = send.disabled;
    hardest.hidden = !found.has_hardest || !mayChange();
    const label = found.count > 1 && isSendable(found) ? `Submit ${jobsIn(found)}` : "Submit";
    send.textContent = mayChange() ? label : "This token may only look";
  }

  function showFound({ drawing, file }, found) {
    const lacksGoal = drawing && found.errors[0]?.missing_key === "goal";
    const faults = lacksGoal ? [] : found.errors;
    const refusals = [found.refusal, ...found.faults].filter(Boolean);
    const advice = lacksGoal
      ? ["It needs a goal", "Choose Goal, and drag a block to where it must end."]
      : ["Nothing to show yet", "Pick a puzzle from the catalogue, paste one, or draw a board."];
    fillOnChange(errors, [faults, refusals], () => [
      refusals.map((message) => h("p.notice.bad", {}, inPageWords(message))),
      faults.map((fault) => errorOf(fault, file, found.count)),
    ]);
    errors.hidden = !errors.children.length;
    fillOnChange(picture, [found.puzzle, aboutOf(found), errors.hidden, advice], () =>
      found.puzzle ? pictureOf(found) : errors.hidden && emptyState(...advice),
    );
    picture.hidden = !picture.children.length;
  }

  /** An error about the options has the `source` of its puzzle, and one in the text has not. */
  function errorOf({ message, line, source }, file, count) {
    if (source) {
      const placed = count > 1 && !message.startsWith(source) ? `${source}: ${message}` : message;
      return h("p.notice.bad", {}, inPageWords(placed));
    }
    const text = inPageWords(
      message.replace(/^the puzzle:/, (own) => (file ? `the file ${file}:` : own)),
    );
    return button(".notice.bad", text, () => {
      openPanel.set("text");
      textEditor.select(line ?? 1);
    });
  }

  const sendDraft = onceAtATime(async (how) => {
    showText(failure, "");
    await preview.refresh();
    if (!isSendable(preview.value)) return;
    try {
      const route = await how(preview.value, draft().file);
      markAsSent();
      if (!signal.aborted) await go(route);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      showText(failure, `${inPageWords(error.message)} ${error.isOutage ? MAYBE_SENT : ""}`);
    }
  });

  function onsubmit(event) {
    event.preventDefault();
    sendDraft(submitted);
  }

  /** A field of text has the browser's own undo. */
  function onKey(event) {
    const key = (event.ctrlKey || event.metaKey) && event.key.toLowerCase();
    if (!["z", "y"].includes(key) || event.target.matches("textarea, input")) return;
    event.preventDefault();
    (key === "y" || event.shiftKey ? redo : undo)();
  }

  const toolbar = h(".row", {}, h(".row.grow", {}, tabs), h(".row.tight", {}, edits));
  const form = h(
    "form.card.stack.preview",
    { onsubmit },
    picture,
    errors,
    fields.elements,
    failure,
    h(".row", {}, send, hardest),
  );
  fill(
    page,
    h("h1", {}, "New job"),
    h(".columns", {}, h(".card.stack", {}, toolbar, Object.values(panels)), form),
  );
  addEventListener("keydown", onKey, { signal });
  drafts.watch(signal, () => showText(failure, ""));
  for (const value of [drafts, openPanel, preview]) value.watch(signal, show);
}

const isSendable = ({ count, bad, refusal, faults }) => count > bad && !refusal && !faults.length;

const jobsIn = ({ count, bad }) => counted(count - bad, "job");

function aboutOf({ puzzle, count, bad, notes, is_solved }) {
  const many = `the first of ${counted(count, "puzzle")}${bad ? `; ${bad} cannot be used` : ""}`;
  const atGoal = is_solved ? ["The start is already the goal, so there is nothing to solve."] : [];
  return { caption: count > 1 ? many : puzzle?.kind, notes: [...notes, ...atGoal] };
}

function pictureOf(found) {
  const { caption, notes } = aboutOf(found);
  return [
    h(".row", {}, h("h2.grow", {}, found.puzzle.title), h("span.faint", {}, caption)),
    new Stage("The start", found.puzzle.film).element,
    notes.map((note) => h("p.notice", {}, inPageWords(note))),
  ];
}

/** Submit one job, or a batch of them. Returns the route of its page. */
async function submitted({ count, body }, file) {
  if (count === 1) return `#/jobs/${(await submit("jobs", body)).id}`;
  const { puzzle, ...options } = body;
  const batch = { puzzles: puzzle, source: file.slice(-200) || null, ...options };
  return `#/batches/${(await submit("batches", batch)).id}`;
}

/** Submit a search of every start, whatever the form says to do. */
async function submittedForHardest({ body }) {
  const { id } = await submit("jobs", { ...body, all: false, all_starts: true });
  return `#/jobs/${id}?then=hardest`;
}
