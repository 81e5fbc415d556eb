// The editor of a puzzle's text: typed, pasted or from a file, with numbered lines that errors can mark.

import { button, fill, h, toast } from "./dom.js";

const LINE_HEIGHT = 22; // as in pages.css
const LINES_DRAWN = 80;
const LARGEST_FILE = 2 ** 20;
const EXAMPLE = "Paste a puzzle in any common format, such as:\n\nABBC\nABBC\n.DD.\nEFGH\nEIJH";

/** The text of a file, in any of the encodings that the command line takes. */
function decoded(bytes) {
  const byteOrderMark = bytes.slice(0, 2).join();
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[byteOrderMark] ?? "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder("windows-1252").decode(bytes);
  }
}

export class TextEditor {
  lines = h(".lines", { "aria-hidden": "true" });
  area = h("textarea", {
    "aria-label": "The puzzle's text",
    placeholder: EXAMPLE,
    spellcheck: "false",
    autocapitalize: "off",
    wrap: "off",
  });
  marked = [];

  constructor(onEdit) {
    const open = async (file) => {
      if (!file) return;
      if (file.size > LARGEST_FILE) return toast(`${file.name} is too large; the limit is 1 MiB.`);
      this.text = decoded(new Uint8Array(await file.arrayBuffer()));
      picker.value = "";
      onEdit();
    };
    const picker = h("input", {
      type: "file",
      hidden: true,
      onchange: () => open(picker.files[0]),
    });
    const ondrop = (event) => {
      if (event.dataTransfer.files.length) event.preventDefault();
      open(event.dataTransfer.files[0]);
    };
    this.area.addEventListener("input", onEdit);
    this.area.addEventListener("input", () => this.drawLineNumbers());
    this.area.addEventListener("scroll", () => this.drawLineNumbers());
    this.element = h(
      ".stack",
      { ondrop, ondragover: (event) => event.preventDefault() },
      h(".text-editor", {}, this.lines, this.area),
      h(
        ".row",
        {},
        button("", "Open a file", () => picker.click()),
        picker,
        h("span.faint", {}, "or drop one here. It may hold many puzzles."),
      ),
    );
    this.drawLineNumbers();
  }

  get text() {
    return this.area.value;
  }

  set text(text) {
    this.area.value = text;
    this.mark([]);
  }

  mark(lines) {
    this.marked = lines;
    this.area.ariaInvalid = lines.length > 0;
    this.drawLineNumbers();
  }

  select(line) {
    const lines = this.text.split("\n");
    const start = lines.slice(0, line - 1).reduce((sum, one) => sum + one.length + 1, 0);
    this.area.focus();
    this.area.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
    this.area.scrollTop = (line - 5) * LINE_HEIGHT;
  }

  drawLineNumbers() {
    const first = Math.floor(this.area.scrollTop / LINE_HEIGHT) + 1;
    const length = Math.min(LINES_DRAWN, this.text.split("\n").length - first + 1);
    this.lines.style.translate = `0 ${-(this.area.scrollTop % LINE_HEIGHT)}px`;
    fill(
      this.lines,
      Array.from({ length }, (_, at) =>
        h(this.marked.includes(first + at) ? ".bad" : "", {}, first + at),
      ),
    );
  }
}
