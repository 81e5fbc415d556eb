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
  bad: 0,
  errors: [],
  notes: [],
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

  /** The answer tells which options apply, so it may take a second question to settle. */
  async update(signal) {
    const now = draft();
    if (!now.text.trim() && !now.file) return this.set(NOTHING);
    let found = this.value;
    for (;;) {
      const { body, faults } = submissionOf(now, found);
      const isSettled = JSON.stringify(body) === JSON.stringify(found.body);
      if (isSettled) return this.set({ ...found, faults, draft: now });
      found = { ...(await this.ask(body, signal)), body };
    }
  }

  async ask(body, signal) {
    const refused = (message, field) => ({ ...NOTHING, refusal: { parts: [message], field } });
    const wait = (error) => this.set(refused(`${error.message}; the page will keep trying`));
    try {
      return await patiently(signal, () => post("dashboard/preview", body, { signal }), wait);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return refused(error.message, error.field);
    }
  }
}
