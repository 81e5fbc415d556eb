// A new job: choose, write or draw a puzzle, see it, and submit it.

import { go } from "../shared/address.js";
import { get, submit } from "../shared/api.js";
import { button, fill, h, onceAtATime, showText } from "../shared/dom.js";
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
} from "../shared/draft.js";
import { counted, sentence } from "../shared/format.js";
import { Refusal } from "../shared/refusal.js";
import { Stage } from "../shared/stage.js";
import { drafts, mayChange, openPanel } from "../shared/state.js";
import { inPageWords } from "../shared/words.js";
import { BoardEditor } from "./board-editor.js";
import { OptionsPanel } from "./options-panel.js";
import { isUnfinished, Preview } from "./preview.js";
import { PreviewPanel } from "./preview-panel.js";
import { TextEditor } from "./text-editor.js";

const HARDEST = "Find the hardest start";
const MAYBE_SENT = "It is safe to press again: no job is made twice.";

export async function submitPage(page, { signal }) {
  const catalogue = await get("dashboard/catalogue", {}, signal);
  document.title = "New job · plywave";
  openDraft();
  const preview = new Preview(signal);
  const textEditor = new TextEditor();
  const boardEditor = new BoardEditor();
  const fields = new OptionsPanel();
  const previewPanel = new PreviewPanel((line) => {
    openPanel.set("text");
    textEditor.select(line);
  });
  const failure = h("p.notice.bad", { role: "alert", hidden: true });
  const send = h("button.primary.grow", {}, "Submit");
  const hardest = button(".grow", HARDEST, () => sendDraft(hardest, submittedForHardest), {
    title: "Among all arrangements of these pieces; it then opens in Play",
  });
  let pressed = null; // the button whose submission is under way
  const tiles = catalogue.map(tileOf);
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
      if (innerWidth <= 800) previewPanel.picture.scrollIntoView({ behavior: "smooth" });
    };
    const more = { title: inPageWords(about), "aria-label": name };
    return button("", [new Stage("", film).element, name], pick, more);
  }

  function show() {
    const [now, found, panel] = [draft(), preview.value, openPanel.value ?? "catalogue"];
    const isCurrent = found.body?.puzzle === now.text;
    for (const tab of tabs) {
      tab.ariaPressed = tab.value === panel;
      panels[tab.value].hidden = tab.value !== panel;
    }
    for (const [at, { text }] of catalogue.entries()) tiles[at].ariaPressed = text === now.text;
    for (const [at, isPossible] of [canUndo(), canRedo(), !isBlank(now)].entries())
      edits[at].disabled = !isPossible;
    textEditor.show(now, isCurrent ? found.errors.map((error) => error.place?.line) : []);
    boardEditor.show(now, isCurrent ? found : null);
    fields.show(now, found);
    previewPanel.show(now, found);
    // While the preview is behind, a press waits for it rather than being lost.
    send.disabled = !mayChange() || !now.text.trim() || (found.draft === now && !isSendable(found));
    hardest.disabled = send.disabled;
    hardest.hidden = !found.has_hardest || !mayChange();
    const jobs = counted(found.count - found.bad, "job");
    const isCounted = found.count > 1 && isSendable(found) && !isUnfinished(found);
    const label = isCounted ? `Submit ${jobs}` : "Submit";
    send.textContent = mayChange() ? label : "This token may only look";
    hardest.textContent = HARDEST;
    for (const one of [send, hardest]) one.ariaBusy = one === pressed;
    if (pressed) pressed.textContent = "Submitting…";
  }

  const sendDraft = onceAtATime(async (by, how) => {
    showText(failure, "");
    pressed = by;
    show();
    try {
      await preview.refresh();
      if (!isSendable(preview.value)) return;
      const sent = draft();
      const route = await how(preview.value, sent.file);
      if (draft() === sent) markAsSent();
      if (!signal.aborted) await go(route);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      showText(failure, `${sentence(error.message)} ${error.isOutage ? MAYBE_SENT : ""}`);
    } finally {
      pressed = null;
      show();
    }
  });

  function onsubmit(event) {
    event.preventDefault();
    sendDraft(send, submitted);
  }

  /** Undo and redo by their keys, except in a field of text, which has the browser's own. */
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
    previewPanel.picture,
    previewPanel.inForce,
    previewPanel.caveats,
    previewPanel.errors,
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

/** Submit one job, or a batch of them. Returns the route of its page. */
async function submitted({ count, body }, file) {
  const level = body.rules && file && { name: file.replace(/(?<=.)\.[^.]*$/, "").slice(-200) };
  if (count === 1) return `#/jobs/${(await submit("jobs", { ...level, ...body })).id}`;
  const { puzzle, ...options } = body;
  const batch = { puzzles: puzzle, source: file.slice(-200) || "pasted text", ...options };
  return `#/batches/${(await submit("batches", batch)).id}`;
}

/** Submit a search of every start, whatever the form says to do. */
async function submittedForHardest({ body }) {
  const { id } = await submit("jobs", { ...body, all: false, all_starts: true });
  return `#/jobs/${id}?then=hardest`;
}
