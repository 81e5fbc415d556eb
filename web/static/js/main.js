// The frame around the pages: routes, the token, the theme and the service's health.

import { batchPage } from "./batch/page.js";
import { jobsPage } from "./job-list/page.js";
import { jobPage } from "./job/page.js";
import { submitPage } from "./new-job/page.js";
import { playPage } from "./play/page.js";
import { listRoute } from "./shared/address.js";
import { get, patiently } from "./shared/api.js";
import { emptyState, errorCard, field, fill, h, icon, toast } from "./shared/dom.js";
import { sentence } from "./shared/format.js";
import { followHealth } from "./shared/health.js";
import { Refusal } from "./shared/refusal.js";
import { declaredOptions, down, lastList, service, theme, token } from "./shared/state.js";
import { isAbort } from "./shared/timing.js";

const ROUTES = [
  [/^\/?$/, jobsPage],
  [/^\/new$/, submitPage],
  [/^\/jobs\/(\d{1,18})$/, jobPage],
  [/^\/jobs\/(\d{1,18})\/play$/, playPage],
  [/^\/batches\/([0-9a-f]{12})$/, batchPage],
];
const FITS_A_HEADER = /^[ -~]+$/;
const ALWAYS = new AbortController().signal;
const health = document.getElementById("health");
const signOut = document.getElementById("sign-out");
const themeButton = document.getElementById("theme");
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
    link.ariaCurrent = link.hash.split("?")[0] === `#${path || "/"}` ? "page" : null;
  if (!show) return fill(page, errorCard("Not found", "There is no such page."));

  async function open() {
    const asked = ["service", "dashboard/options"].map((about) => get(about, {}, signal));
    const [status, options] = await Promise.all(asked);
    service.set(status);
    declaredOptions.set(options);
    signOut.hidden = !token.value;
    await show(page, { id: pattern.exec(path)[1], query: new URLSearchParams(query), signal });
  }

  function wait(error) {
    const text = `${sentence(error.message)} This page opens as soon as that is over.`;
    fill(page, h(".card", {}, emptyState("Waiting for the server", text)));
  }

  try {
    await patiently(signal, open, wait);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const title = error.status === 404 ? "Not found" : "This cannot be shown";
    fill(page, errorCard(title, sentence(error.message)));
  }
}

function signIn() {
  if (document.querySelector(".sign-in")) return;
  const input = h("input", { type: "password", required: true, autocomplete: "current-password" });
  const wrong = h("p.notice.bad", { role: "alert" }, "That token is not this server's.");
  wrong.hidden = !token.value;
  const onsubmit = (event) => {
    event.preventDefault();
    const given = input.value.trim();
    wrong.hidden = FITS_A_HEADER.test(given);
    if (!wrong.hidden) return;
    if (given === token.value) route();
    else token.set(given);
  };
  const form = h(
    "form.card.stack.sign-in",
    { onsubmit },
    h("h1", {}, "Sign in"),
    h("p.faint", {}, "This server needs a token. Whoever runs it can type: plywave token"),
    wrong,
    field("Token", input),
    h("button.primary", {}, "Sign in"),
  );
  fill(newPage(), form);
  signOut.hidden = true;
  input.focus();
}

/** Sign in by the address that the server printed, and keep its token out of the address bar. */
function takeTokenFromAddress() {
  const [, given] = /^#token=([^,]*)/.exec(location.hash) ?? []; // a click may take a comma along
  if (given === undefined) return;
  history.replaceState(null, "", "#/");
  const word = new URLSearchParams(`token=${given}`).get("token");
  if (FITS_A_HEADER.test(word)) token.set(word);
}

function showHealth(parts) {
  health.textContent = parts?.length ? `Down: ${parts.join(", ")}` : "Healthy";
  health.className = `badge ${parts?.length ? "bad" : "good"}`;
  health.hidden = !parts;
}

themeButton.append(icon("theme"));
themeButton.addEventListener("click", () => {
  const prefersDark = matchMedia("(prefers-color-scheme: dark)").matches;
  theme.set((theme.value ? theme.value === "dark" : prefersDark) ? "light" : "dark");
});
signOut.addEventListener("click", () => token.set(""));
addEventListener("tokenneeded", signIn);
addEventListener("unhandledrejection", (event) => {
  const { reason } = event;
  if (reason instanceof Refusal || isAbort(reason)) event.preventDefault();
  if (reason instanceof Refusal && reason.status !== 401) toast(sentence(reason.message));
});
addEventListener("hashchange", () => {
  takeTokenFromAddress();
  document.querySelector("main").focus({ preventScroll: true });
  route(); // first, so that the page that is left can note how far it was scrolled
  scrollTo(0, 0);
});
history.scrollRestoration = "manual";
takeTokenFromAddress();
theme.watch(ALWAYS, (name) => (document.documentElement.dataset.theme = name));
lastList.watch(ALWAYS, () => (document.getElementById("jobs").href = listRoute()));
down.watch(ALWAYS, showHealth);
token.watch(ALWAYS, route); // signing in or out in any tab then holds for all tabs
followHealth();
