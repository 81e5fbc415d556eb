// The form for a new job: one puzzle and its options, with every change open to undoing.
//
// The text is the puzzle, whichever panel made it. A drawing is kept beside its text only because
// it may hold more: what lies outside the board, or a board that is no puzzle yet.

import { go } from "./address.js";
import { toast } from "./dom.js";
import { declaredOptions, drafts, openPanel } from "./state.js";

export const PANELS = { catalogue: "Catalogue", text: "Text or file", drawing: "Draw" };
const OPTIONS_GONE = "The options went with the last puzzle. Undo brings back both.";
const BLANK = { text: "", file: "", drawing: null, options: {}, isSent: false };
const MOST_STEPS = 100;
const MOST_LETTERS = 1_000_000; // kept in all earlier texts; a browser stores about five times that

const hasAny = (options) => Object.values(options).some(Boolean);
const timeline = () => drafts.value ?? { past: [], now: BLANK, future: [] };
let lastKind = null; // the kind of the last change, if more of that kind join its step to undo

export const draft = () => timeline().now;
export const canUndo = () => timeline().past.length > 0;
export const canRedo = () => timeline().future.length > 0;
export const isBlank = ({ text, file, drawing, options }) =>
  !text && !file && !drawing && !hasAny(options);

/** Change the draft. Changes of one `kind` in a row, such as typing, are undone together. */
export function change(changes, kind = null) {
  const { past, now } = timeline();
  const next = { ...now, ...changes, isSent: false };
  if (JSON.stringify(next) === JSON.stringify(now)) return;
  const steps = kind && kind === lastKind ? past : newest([...past, now]);
  lastKind = kind;
  drafts.set({ past: steps, now: next, future: [] });
}

function newest(steps) {
  let letters = 0;
  const lastTooOld = steps.findLastIndex(({ text }) => (letters += text.length) > MOST_LETTERS);
  return steps.slice(Math.min(lastTooOld + 1, steps.length - 1)).slice(-MOST_STEPS);
}

export const setOption = (name, value) =>
  change({ options: { ...draft().options, [name]: value } }, name);

/** Take another puzzle, or none. Options go with their puzzle; any set ahead of one wait for it. */
export function replacePuzzle(changes) {
  const { text, drawing, options } = draft();
  const areKept = (!text.trim() && !drawing) || text === changes.text;
  if (!areKept && hasAny(options)) toast(OPTIONS_GONE);
  change({ ...BLANK, ...changes, options: areKept ? options : {} });
}

/** Take a drawing, with the `text` that is written from it. Options for reading the old text go. */
export function setDrawing(drawing, text, kind) {
  const options = { ...draft().options };
  for (const { name, label, is_for_text } of declaredOptions.value) {
    if (!is_for_text || !options[name]) continue;
    delete options[name];
    toast(`A drawing needs no “${label}”, so that is left out.`);
  }
  change({ drawing, text, file: "", options }, kind);
}

export const clear = () => change(BLANK);

export function undo() {
  const { past, now, future } = timeline();
  lastKind = null;
  if (canUndo())
    drafts.set({ past: past.slice(0, -1), now: past.at(-1), future: [now, ...future] });
}

export function redo() {
  const { past, now, future } = timeline();
  lastKind = null;
  if (canRedo()) drafts.set({ past: [...past, now], now: future[0], future: future.slice(1) });
}

export const markAsSent = () => drafts.set({ ...timeline(), now: { ...draft(), isSent: true } });

/** Open the draft. After a submission it is empty, but Back and a reload show what was sent. */
export function openDraft() {
  if (draft().isSent && !history.state?.hasShownForm) {
    clear();
    openPanel.set(null);
  }
  history.replaceState({ hasShownForm: true }, "");
}

/** Open the form with the text and the options of an earlier job. */
export function beginAgain(text, options = {}) {
  change({ ...BLANK, text, options });
  openPanel.set("text");
  return go("#/new");
}
