// Requests to the server's API, with the token if there is one.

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

/** Keep a setting for later visits. With storage turned off, it lasts as long as the page. */
export function remember(name, value) {
  try {
    localStorage[name] = value;
  } catch {}
}

export function setToken(given) {
  token = given;
  remember("token", given);
}

export class ApiError extends Error {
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
    throw new ApiError("the server cannot be reached", 0);
  }
  if (response.ok) return response;
  if (response.status === 401) dispatchEvent(new Event("tokenneeded"));
  const answer = await response.json().catch(() => ({}));
  throw new ApiError(answer.error ?? `the server answered ${response.status}`, response.status);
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

/** Post a submission. If its answer is lost, send it once more with the same key. */
export function submit(path, body) {
  const once = { "Idempotency-Key": crypto.getRandomValues(new Uint32Array(4)).join("-") };
  return post(path, body, once).catch((error) =>
    error.status ? Promise.reject(error) : post(path, body, once),
  );
}

/** Submit a job, and go to its page. */
export async function submitJob(body) {
  location.hash = `#/jobs/${(await submit("jobs", body)).id}`;
}

/** Pass on a job's events until it ends, and reconnect whenever the connection drops. */
export async function watch(id, signal, onEvent) {
  let lastId = "";
  while (!signal.aborted) {
    try {
      const headers = { "Last-Event-ID": lastId };
      const response = await request(`jobs/${id}/events`, { signal, headers });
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

/** Read server-sent events whose data is one line. EventSource cannot send the token's header. */
async function* eventsOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const blocks = (rest + read.value).split(/\r?\n\r?\n/);
    rest = blocks.pop();
    for (const block of blocks) {
      const fields = block.matchAll(/^(\w+): ?(.*)/gm);
      const event = Object.fromEntries(Array.from(fields, ([, name, value]) => [name, value]));
      if (event.data) yield event;
    }
  }
}
