// The frame around the pages: routes, the token, the theme and the service's health.

import { access, get, hasToken, Refusal, setToken } from "./api.js";
import { empty, field, fill, h, icon, repeat, toast } from "./dom.js";
import { jobPage } from "./job.js";
import { jobsPage } from "./jobs.js";
import { playPage } from "./play.js";
import { submitPage } from "./submit.js";
import { sentence } from "./words.js";

const ROUTES = [
  [/^\/?$/, jobsPage],
  [/^\/new$/, submitPage],
  [/^\/jobs\/(\d+)$/, jobPage],
  [/^\/jobs\/(\d+)\/play$/, playPage],
];
const [health, forget, theme] = ["health", "forget", "theme"].map((id) =>
  document.getElementById(id),
);
let visit = new AbortController();

/** Each visit has its own element, so that a late answer cannot write on the next page. */
function leave() {
  visit.abort();
  visit = new AbortController();
  const page = h(".stack");
  fill(document.querySelector("main"), page);
  return page;
}

async function route() {
  const [page, { signal }] = [leave(), visit];
  const [path, query] = location.hash.slice(1).split("?");
  const [pattern, show] = ROUTES.find(([pattern]) => pattern.test(path)) ?? [];
  for (const link of document.querySelectorAll("nav a"))
    link.ariaCurrent = link.hash === `#${path || "/"}` ? "page" : null;
  try {
    if (!show) throw new Refusal("there is no such page", 404);
    access.canChange = !(await get("service")).read_only;
    forget.hidden = !hasToken();
    await show(page, { id: pattern.exec(path)[1], query: new URLSearchParams(query), signal });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const title = error.status === 404 ? "Not found" : "This cannot be shown";
    fill(
      page,
      h(
        ".card",
        {},
        empty(title, sentence(error.message), h("a.button", { href: "#/" }, "All jobs")),
      ),
    );
  }
}

function signIn() {
  if (document.querySelector(".sign-in")) return;
  const input = h("input", {
    type: "password",
    required: true,
    pattern: "[ -~]+",
    autocomplete: "current-password",
  });
  const onsubmit = (event) => {
    event.preventDefault();
    setToken(input.value.trim());
    route();
  };
  const form = h(
    "form.card.stack.sign-in",
    { onsubmit },
    h("h1", {}, "Sign in"),
    h("p.faint", {}, "This server needs a token. Ask whoever runs it."),
    hasToken() && h("p.notice.bad", { role: "alert" }, "That token is not this server's."),
    field("Token", input),
    h("button.primary", {}, "Sign in"),
  );
  fill(leave(), form);
  forget.hidden = true;
  input.focus();
}

async function showHealth() {
  const answer = await fetch("healthz")
    .then((response) => response.json())
    .catch(() => ({}));
  const parts = Object.entries(answer.parts ?? { server: "down" });
  const down = parts.filter(([, state]) => state === "down").map(([part]) => part);
  const text = down.length ? `Down: ${down.join(", ")}` : "Healthy";
  if (health.textContent !== text) health.textContent = text;
  health.className = `badge ${down.length ? "bad" : "good"}`;
  health.hidden = false;
}

theme.append(icon("theme"));
theme.addEventListener("click", () => {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme
    ? dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
  dispatchEvent(new Event("themechange"));
  try {
    localStorage.theme = dataset.theme;
  } catch {
    // Storage is turned off, so it lasts as long as the page.
  }
});
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () =>
  dispatchEvent(new Event("themechange")),
);
forget.addEventListener("click", () => {
  setToken("");
  route();
});
addEventListener("tokenneeded", signIn);
addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof Refusal)) return;
  event.preventDefault();
  if (event.reason.status !== 401) toast(sentence(event.reason.message));
});
addEventListener("hashchange", () => {
  document.querySelector("main").focus({ preventScroll: true });
  scrollTo(0, 0);
  route();
});
route();
repeat(new AbortController().signal, 5000, showHealth);
