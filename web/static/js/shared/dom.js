// Build elements. A string always becomes a text node, so users' text is never read as markup.

import { listRoute } from "./address.js";

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";
const ICONS = {
  play: "M8 5v14l11-7z",
  pause: "M6 5h4v14H6zm8 0h4v14h-4z",
  back: "M15.4 6.4 14 5l-7 7 7 7 1.4-1.4L9.8 12z",
  forward: "M8.6 6.4 10 5l7 7-7 7-1.4-1.4 5.6-5.6z",
  theme: "M12 2a10 10 0 1 0 0 20 10 10 0 0 0 0-20zm0 2a8 8 0 0 1 0 16z",
};

const present = (children) => children.flat(2).filter((one) => one || one === 0);

function populate(element, classes, attributes, children) {
  element.classList.add(...classes.filter(Boolean));
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null)
      element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

/** Make an HTML element, as in h("a.button", { href }, "text"). The default tag is div. */
export function h(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  return populate(document.createElement(tag || "div"), classes, attributes, children);
}

export function svg(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  return populate(document.createElementNS(SVG_NAMESPACE, tag), classes, attributes, children);
}

export const fill = (element, ...children) => element.replaceChildren(...present(children));

/** Refill an element only when `key` changes, so that focus and selection outlive a refresh. */
export function fillOnChange(element, key, children) {
  const keyText = JSON.stringify(key);
  if (element.shownKey === keyText) return;
  const hadFocus = element.contains(document.activeElement);
  element.shownKey = keyText;
  fill(element, children());
  if (hadFocus) element.querySelector("button, a")?.focus();
}

export const icon = (name) =>
  svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: ICONS[name] }));

export const button = (classes, label, onclick, more) =>
  h(`button${classes}`, { type: "button", onclick, ...more }, label);

/** Wrap an action so that a call does nothing while an earlier one is under way. */
export function onceAtATime(action) {
  let isBusy = false;
  return async (...given) => {
    if (isBusy) return;
    isBusy = true;
    try {
      await action(...given);
    } finally {
      isBusy = false;
    }
  };
}

/** A button for which a double click, or a press while it is at work, counts as one press. */
export function actionButton(classes, label, action, more) {
  const act = onceAtATime(async () => {
    element.ariaBusy = true;
    await Promise.resolve()
      .then(action)
      .finally(() => (element.ariaBusy = false));
  });
  const element = button(classes, label, (event) => event.detail > 1 || act(), more);
  return element;
}

export const linkButton = (classes, label, href) => h(`a.button${classes}`, { href }, label);

export const field = (label, control) => h("label.field", {}, label, control);

/** The options of a select, each from a value or from a pair of a value and its label. */
export const options = (choices) =>
  choices.map((one) => (Array.isArray(one) ? new Option(one[1], one[0]) : new Option(one)));

export const figure = (label, value, unit) =>
  h(".card", {}, h("dt", {}, label), h("dd", {}, value, unit && h("small", {}, ` ${unit}`)));

/** The children of a description list, from pairs of a term and its value. */
export const terms = (pairs) =>
  pairs.map(([term, value]) => [h("dt", {}, term), h("dd", {}, value)]);

export const emptyState = (title, text, ...actions) =>
  h(".empty", {}, h("h2", {}, title), h("p", {}, text), h(".row", {}, actions));

/** A card in place of a page that cannot be shown. */
export const errorCard = (title, text) =>
  h(".card", {}, emptyState(title, text, linkButton("", "All jobs", listRoute())));

/** Give an element its text, and hide it while it has none. */
export function showText(element, text) {
  if (element.textContent !== text) element.textContent = text;
  element.hidden = !text;
}

let toastTimer;
export function toast(text) {
  const place = document.getElementById("toast");
  place.textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (place.textContent = ""), 2500 + 50 * text.length);
}
