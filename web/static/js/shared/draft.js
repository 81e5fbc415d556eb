// The form for a new job: one puzzle and its options, with every change open to undoing.
//
// The text is the puzzle, whichever panel made it. A drawing is kept beside its text only because
// it may hold more: what lies outside the board, or a board that is no puzzle yet.

import { go } from "./address.js";
import { drafts, openPanel } from "./state.js";

export const PANELS = { catalogue: "Catalogue", text: "Text or file", drawing: "Draw" };
const BLANK = { text: "", file: "", drawing: null, options: {}, isSent: false };
const MOST_STEPS = 100;
const MOST_LETTERS = 1_000_000; // in earlier texts; a browser stores about five times that
// These say how to read one puzzle, and would misread the next.
const READINGS = { second: "", metric: "", goal: "", scramble: "", format: "" };

const timeline = () => drafts.value ?? { past: [], now: BLANK, future: [] };
let lastKind = null; // of the last change, if more of that kind belong to the same step

export const draft = () => timeline().now;
export const canUndo = () => timeline().past.length > 0;
export const canRedo = () => timeline().future.length > 0;
export const isBlank = ({ text, file, drawing, options }) =>
  !text && !file && !drawing && !Object.values(options).some(Boolean);

/** Changes of one `kind` in a row, such as typing in one field, are undone together. */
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

/** Take another puzzle in place of this one. */
export const replacePuzzle = (changes) =>
  change({ ...BLANK, ...changes, options: { ...draft().options, ...READINGS } });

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

/** After a submission, "New job" begins afresh, but Back and a reload show what was sent. */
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
