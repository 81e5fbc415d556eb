// The frame around the pages: routes, the token, the theme and the service's health.

import { access, ApiError, get, hasToken, remember, setToken } from "./api.js";
import { errorCard, field, fill, h, icon, repeat, toast } from "./dom.js";
import { sentence } from "./format.js";
import { jobPage } from "./job.js";
import { jobsPage } from "./jobs.js";
import { playPage } from "./play.js";
import { submitPage } from "./submit.js";

const ROUTES = [
  [/^\/?$/, jobsPage],
  [/^\/new$/, submitPage],
  [/^\/jobs\/(\d+)$/, jobPage],
  [/^\/jobs\/(\d+)\/play$/, playPage],
];
const health = document.getElementById("health");
const signOut = document.getElementById("sign-out");
const theme = document.getElementById("theme");
let visit = new AbortController();

/** End the current visit and make a new page element, which its late answers cannot reach. */
function newPage() {
  visit.abort();
  visit = new AbortController();
  const page = h(".stack");
  fill(document.querySelector("main"), page);
  return page;
}

async function route() {
  const page = newPage();
  const { signal } = visit;
  const [path, query] = location.hash.slice(1).split("?");
  const [pattern, show] = ROUTES.find(([candidate]) => candidate.test(path)) ?? [];
  for (const link of document.querySelectorAll("nav a"))
    link.ariaCurrent = link.hash === `#${path || "/"}` ? "page" : null;
  try {
    if (!show) throw new ApiError("there is no such page", 404);
    access.canChange = !(await get("service")).read_only;
    signOut.hidden = !hasToken();
    await show(page, { id: pattern.exec(path)[1], query: new URLSearchParams(query), signal });
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    const title = error.status === 404 ? "Not found" : "This cannot be shown";
    fill(page, errorCard(title, sentence(error.message)));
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
  fill(newPage(), form);
  signOut.hidden = true;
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
  remember("theme", dataset.theme);
});
signOut.addEventListener("click", () => {
  setToken("");
  route();
});
addEventListener("tokenneeded", signIn);
addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof ApiError)) return;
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
