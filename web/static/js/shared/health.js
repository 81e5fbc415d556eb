// Keep track of which parts of the service are down.

import { down } from "./state.js";
import { sleep } from "./timing.js";

const PAUSE = { well: 5000, unwell: 1500 }; // milliseconds between looks
const PATIENCE = 8000; // milliseconds of silence, after which the server counts as down

async function look() {
  const answer = await fetch("healthz", { signal: AbortSignal.timeout(PATIENCE) })
    .then((response) => response.json())
    .catch(() => ({}));
  const parts = Object.entries(answer.parts ?? { server: "down" });
  const found = parts.filter(([, state]) => state === "down").map(([part]) => part);
  if (String(found) !== down.value?.join()) down.set(found);
}

export async function followHealth() {
  addEventListener("outage", () => down.value?.length || look());
  for (await look(); ;) {
    await sleep(down.value.length ? PAUSE.unwell : PAUSE.well);
    if (!document.hidden) await look();
  }
}

/** Whether what the page last heard of a job may be out of date. */
export const isCutOff = () => ["server", "database"].some((part) => down.value?.includes(part));

/** Whether the service's jobs stand still, whatever speed they last reported. */
export const isStalled = () => down.value?.some((part) => part !== "archive");
