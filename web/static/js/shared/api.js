// Requests to the server's API, with the token if there is one.

import { size } from "./format.js";
import { Refusal } from "./refusal.js";
import { service, token, unanswered } from "./state.js";
import { sleep } from "./timing.js";
import { inPageWords } from "./words.js";

const RETRY = 1000; // milliseconds

class ApiError extends Refusal {
  constructor(message, status, field) {
    super(message, field);
    this.status = status;
    this.isOutage = [0, 502, 503, 504].includes(status);
    if (this.isOutage) dispatchEvent(new Event("outage"));
    if (status === 401) dispatchEvent(new Event("tokenneeded"));
  }
}

/** Returns what `read` makes of the response. The connection may also break while it reads. */
async function request(path, { query = {}, headers, ...more }, read = (got) => got.json()) {
  const given = Object.entries(query).filter(([, value]) => value !== "" && value != null);
  const url = `api/${path}${given.length ? `?${new URLSearchParams(given)}` : ""}`;
  const bearer = token.value && { Authorization: `Bearer ${token.value}` };
  let response;
  try {
    response = await fetch(url, { ...more, headers: { ...headers, ...bearer } });
    if (response.ok) return await read(response);
  } catch {
    more.signal?.throwIfAborted();
    throw new ApiError("the server cannot be reached", 0);
  }
  const answer = await response.json().catch(() => ({}));
  const parts = answer.parts ?? [`the server answered ${response.status}`];
  throw new ApiError(inPageWords(parts), response.status, answer.field);
}

export const get = (path, query, signal) => request(path, { query, signal });

export const getFile = (path, query) => request(path, { query }, (response) => response.blob());

/** Refuse what is too large, before the upload and in plainer words than the server's. */
function checkSize(what, bytes) {
  const most = service.value.limits.body;
  if (bytes > most) throw new Refusal(`${what} is over the limit of ${size(most)}`);
}

export async function post(path, content = {}, { headers, signal } = {}) {
  const body = JSON.stringify(content);
  checkSize("the text", new Blob([body]).size);
  headers = { "Content-Type": "application/json", ...headers };
  return request(path, { method: "POST", headers, body, signal });
}

export async function postFile(path, file) {
  const name = `the file ${file.name}`;
  checkSize(name, file.size);
  const headers = { "Content-Type": "application/octet-stream" };
  return request(path, { method: "POST", query: { name }, headers, body: file });
}

export const remove = (path) => request(path, { method: "DELETE" });

/** Do `work` until no outage stops it. `onOutage` hears of each one that does. */
export async function patiently(signal, work, onOutage) {
  for (;;) {
    signal.throwIfAborted();
    try {
      return await work();
    } catch (error) {
      if (!error.isOutage) throw error;
      onOutage?.(error);
    }
    await sleep(RETRY);
  }
}

/** Post a submission. Sent again for want of an answer, it has the same key, and adds no job. */
export async function submit(path, body) {
  const asked = JSON.stringify([path, body]);
  if (unanswered.value?.asked !== asked)
    unanswered.set({ asked, key: crypto.getRandomValues(new Uint32Array(4)).join("-") });
  const headers = { "Idempotency-Key": unanswered.value.key };
  const send = () => post(path, body, { headers });
  const answer = await send().catch((error) => (error.isOutage ? send() : Promise.reject(error)));
  unanswered.set(null);
  return answer;
}

/** Pass on a job's events until it ends, and reconnect whenever the connection drops. */
export async function watch(id, signal, onEvent) {
  let lastId = "";
  while (!signal.aborted) {
    try {
      const headers = { "Last-Event-ID": lastId };
      const body = await request(`jobs/${id}/events`, { signal, headers }, (got) => got.body);
      for await (const event of eventsOf(body)) {
        lastId = event.event === "reset" ? "" : (event.id ?? lastId);
        onEvent(event.event, JSON.parse(event.data));
        if (["end", "deleted"].includes(event.event)) return;
      }
    } catch (error) {
      if (error.status === 404) return onEvent("deleted");
    }
    await sleep(RETRY);
  }
}

/** Read server-sent events whose data is one line. EventSource cannot send the token's header. */
async function* eventsOf(body) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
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
