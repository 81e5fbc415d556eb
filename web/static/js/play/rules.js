// A puzzle's rules and its goal, as its family tells them.

import { h } from "../shared/dom.js";
import { Stage } from "../shared/stage.js";

export function rulesCard({ text, goals }) {
  const pictures = goals.map((film, index) => {
    const { element } = new Stage("The goal", film);
    element.style.setProperty("--across", film.view[2]);
    element.style.setProperty("--down", film.view[3]);
    return h("figure", {}, h("figcaption.faint", {}, index ? "or" : "Goal"), element);
  });
  // Long rules scroll on a phone, and the keyboard must be able to do that too.
  return h(
    "section.card.rules",
    { "aria-label": "Rules" },
    h("p", { tabindex: 0 }, text),
    pictures,
  );
}
