// The editor of a puzzle's text: typed, pasted or from a file, with numbered lines that errors can mark.

import { postFile } from "../shared/api.js";
import { button, fill, h, showText } from "../shared/dom.js";
import { change, draft, replacePuzzle } from "../shared/draft.js";
import { sentence } from "../shared/format.js";
import { Refusal } from "../shared/refusal.js";

const LINE_HEIGHT = 22; // pixels, as in pages.css
const LINES_DRAWN = 80;
const EXAMPLE = "Paste a puzzle in any common format, such as:\n\nABBC\nABBC\n.DD.\nEFGH\nEIJH";
const WHOLESALE = /Paste|Drop|Cut/; // each such edit is a step of its own to undo

export class TextEditor {
  lines = h(".lines", { "aria-hidden": "true" });
  area = h("textarea", {
    "aria-label": "The puzzle's text",
    placeholder: EXAMPLE,
    spellcheck: "false",
    autocapitalize: "off",
    wrap: "off",
  });
  fileName = h("span.faint");
  failure = h("p.notice.bad", { role: "alert", hidden: true });
  marked = [];

  constructor() {
    const picker = h("input", { type: "file", hidden: true });
    picker.addEventListener("change", async () => {
      await this.open(picker.files[0]);
      picker.value = "";
    });
    const ondrop = (event) => {
      if (event.dataTransfer.files.length) event.preventDefault();
      this.open(event.dataTransfer.files[0]);
    };
    this.area.addEventListener("beforeinput", () => {
      const { value, selectionStart: start, selectionEnd: end } = this.area;
      this.hadSelection = end > start;
      this.hadAllSelected = this.hadSelection && !(value.slice(0, start) + value.slice(end)).trim();
    });
    this.area.addEventListener("input", (event) => this.onEdit(event.inputType ?? ""));
    this.area.addEventListener("scroll", () => this.drawLineNumbers());
    const choose = button("", "Open a file", () => picker.click());
    this.element = h(
      ".stack",
      { ondrop, ondragover: (event) => event.preventDefault() },
      h(".text-editor", {}, this.lines, this.area),
      this.failure,
      h(".row", {}, choose, picker, this.fileName),
    );
  }

  /** Take an edit into the draft. One that leaves nothing of the old text brings another puzzle. */
  onEdit(inputType) {
    const text = this.area.value;
    const isWholesale = this.hadSelection || WHOLESALE.test(inputType);
    const file = text && !this.hadSelection ? draft().file : "";
    showText(this.failure, "");
    if (draft().text.trim() && (this.hadAllSelected || !text.trim())) replacePuzzle({ text });
    else change({ text, file, drawing: null }, isWholesale ? null : "typing");
  }

  /** Open a file. The server decodes it, so that it means here what it means to a command. */
  async open(file) {
    if (!file) return;
    try {
      const { text } = await postFile("dashboard/text", file);
      // Break the lines as the server does: a textarea would count \r\r\n as two breaks.
      replacePuzzle({ text: text.replace(/\r*\n|\r/g, "\n"), file: file.name });
      showText(this.failure, "");
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      showText(this.failure, `${sentence(error.message)} The text is as it was.`);
    }
  }

  show({ text, file }, badLines) {
    if (this.area.value !== text) this.area.value = text;
    this.fileName.textContent = file || "or drop one here. It may hold many puzzles.";
    this.marked = badLines.filter(Boolean);
    this.area.ariaInvalid = this.marked.length > 0;
    this.drawLineNumbers();
  }

  select(line) {
    const lines = this.area.value.split("\n");
    const start = lines.slice(0, line - 1).reduce((sum, one) => sum + one.length + 1, 0);
    this.area.focus();
    this.area.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
    this.area.scrollTop = (line - 5) * LINE_HEIGHT;
  }

  drawLineNumbers() {
    const first = Math.floor(this.area.scrollTop / LINE_HEIGHT) + 1;
    const length = Math.min(LINES_DRAWN, this.area.value.split("\n").length - first + 1);
    this.lines.style.translate = `0 ${-(this.area.scrollTop % LINE_HEIGHT)}px`;
    fill(
      this.lines,
      Array.from({ length }, (_, at) =>
        h(this.marked.includes(first + at) ? ".bad" : "", {}, first + at),
      ),
    );
  }
}
