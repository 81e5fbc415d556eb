// The server's API.

import { sleep } from "./dom.js";

/** What the server allows this browser; main.js keeps it fresh. */
export const access = { canChange: false };

function storedToken() {
  try {
    return localStorage.token ?? "";
  } catch {
    return "";
  }
}

let token = storedToken();
export const hasToken = () => Boolean(token);

export function setToken(given) {
  token = given;
  try {
    localStorage.token = given;
  } catch {
    // Storage is turned off, so it lasts as long as the page.
  }
}

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

async function request(path, { headers, ...more }) {
  const bearer = token && { Authorization: `Bearer ${token}` };
  let response;
  try {
    response = await fetch(`api/${path}`, { ...more, headers: { ...headers, ...bearer } });
  } catch {
    throw new Refusal("the server cannot be reached", 0);
  }
  if (response.ok) return response;
  if (response.status === 401) dispatchEvent(new Event("tokenneeded"));
  const answer = await response.json().catch(() => ({}));
  throw new Refusal(answer.error ?? `the server answered ${response.status}`, response.status);
}

export async function get(path, query) {
  const given = Object.entries(query ?? {}).filter(([, value]) => value !== "" && value != null);
  return (await request(given.length ? `${path}?${new URLSearchParams(given)}` : path, {})).json();
}

export async function post(path, body = {}, more = {}) {
  const headers = { "Content-Type": "application/json", ...more };
  return (await request(path, { method: "POST", headers, body: JSON.stringify(body) })).json();
}

export const remove = (path) => request(path, { method: "DELETE" });

/** A submission whose answer is lost is sent once more, with the same key. */
export function submit(path, body) {
  const once = { "Idempotency-Key": crypto.getRandomValues(new Uint32Array(4)).join("-") };
  return post(path, body, once).catch((error) =>
    error.status ? Promise.reject(error) : post(path, body, once),
  );
}

/** A job's events to its end, through dropped connections. EventSource could not send the token. */
export async function watch(id, signal, onEvent) {
  let lastId = "";
  while (!signal.aborted) {
    try {
      const response = await request(`jobs/${id}/events`, {
        signal,
        headers: { "Last-Event-ID": lastId },
      });
      for await (const event of eventsOf(response)) {
        lastId = event.event === "reset" ? "" : (event.id ?? lastId);
        onEvent(event.event, JSON.parse(event.data));
        if (["end", "deleted"].includes(event.event)) return;
      }
    } catch (error) {
      if (error.status === 404) return onEvent("deleted");
      if (error.status === 401) return;
    }
    await sleep(1000);
  }
}

async function* eventsOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let read; !(read = await reader.read()).done;) {
    const blocks = (rest + read.value).split("\n\n");
    rest = blocks.pop();
    for (const block of blocks) {
      const event = Object.fromEntries(
        [...block.matchAll(/^(\w+): (.*)/gm)].map((match) => match.slice(1)),
      );
      if (event.data) yield event;
    }
  }
}
