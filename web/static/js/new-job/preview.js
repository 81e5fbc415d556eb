// What the server makes of the draft: a picture of its puzzle, or what is wrong with it.

import { patiently, post } from "../shared/api.js";
import { draft } from "../shared/draft.js";
import { Refusal } from "../shared/refusal.js";
import { drafts, Value } from "../shared/state.js";
import { newestOnly } from "../shared/timing.js";
import { submissionOf } from "./submission.js";

const TYPING_PAUSE = 200; // milliseconds without a change, before the preview follows
const NOTHING = {
  puzzle: null,
  count: 0,
  checked: 0,
  bad: 0,
  errors: [],
  notes: [],
  lowered: [],
  faults: [],
  offers: {},
  own: {},
};

/** A value: the server's answer, with the `draft` and `body` asked about, and the fields' `faults`. */
export class Preview extends Value {
  constructor(signal) {
    super(NOTHING);
    const update = newestOnly(signal, (own) => this.update(own));
    let timer = null;
    /** Bring the preview up to date without delay. */
    this.refresh = () => {
      clearTimeout(timer);
      return update();
    };
    drafts.watch(signal, () => {
      clearTimeout(timer);
      timer = setTimeout(update, TYPING_PAUSE);
    });
  }

  /** Ask for the preview. It tells which options apply, so it may take a second question. */
  async update(signal) {
    const now = draft();
    if (!now.text.trim() && !now.file) return this.set(NOTHING);
    let found = this.value;
    for (;;) {
      const { body, faults } = submissionOf(now, found);
      const isSettled = JSON.stringify(body) === JSON.stringify(found.body);
      if (!isSettled) found = { ...(await this.ask(body, 0, signal)), body };
      while (isUnfinished(found)) {
        this.set({ ...found, faults, draft: null });
        found = joined(found, await this.ask(body, found.checked, signal));
      }
      if (isSettled) return this.set({ ...found, faults, draft: now });
    }
  }

  async ask(body, skip, signal) {
    const refused = (message, field) => ({ ...NOTHING, refusal: { parts: [message], field } });
    const wait = (error) => this.set(refused(`${error.message}; the page will keep trying`));
    try {
      return await patiently(
        signal,
        () => post(`dashboard/preview?skip=${skip}`, body, { signal }),
        wait,
      );
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return refused(error.message, error.field);
    }
  }
}

/** Whether some of a long list is still unchecked. The server checks a part for each question. */
export const isUnfinished = ({ checked, count, refusal }) => checked < count && !refusal;

/** The preview of two parts of a list together. */
function joined(earlier, later) {
  const readable = [earlier, later].filter((part) => part.puzzle);
  return {
    ...(readable[0] ?? earlier),
    body: earlier.body,
    checked: later.checked,
    refusal: later.refusal,
    bad: earlier.bad + later.bad,
    errors: [...earlier.errors, ...later.errors],
    notes: [...new Set([...earlier.notes, ...later.notes])],
    is_solved: readable.length > 0 && readable.every((part) => part.is_solved),
  };
}
