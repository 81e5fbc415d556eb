// The service's queue and workers.

import { figure, h } from "../shared/dom.js";
import { compact, counted, exact, size } from "../shared/format.js";
import { isStalled } from "../shared/health.js";

const NO_SCHEDULER = "No scheduler is running, so jobs will wait. Start the service with ";
const NO_WORKER = "No worker is alive. Start one with ";

export function serviceFigures({ queue }, alive) {
  const rate = alive.reduce((sum, worker) => sum + worker.rate, 0);
  const busy = alive.filter((worker) => worker.job).length;
  return [
    figure("Running", exact(queue.running)),
    figure("Queued", exact(queue.queued), queue.paused > 0 && `and ${exact(queue.paused)} paused`),
    figure("Workers", exact(alive.length), alive.length > 0 && `(${busy} busy)`),
    !isStalled() && figure("Speed", compact(rate), "states/s"),
  ];
}

export const workersCard = ({ scheduler }, alive) => [
  h("h2", {}, "Workers"),
  !scheduler && h("p.notice.warn", {}, advice(NO_SCHEDULER, "plywave up")),
  alive.length ? workersTable(alive) : h("p.faint", {}, advice(NO_WORKER, "plywave worker")),
];

const advice = (text, command) => [text, h("code", {}, command), "."];

function workersTable(alive) {
  const activity = (worker) => {
    if (worker.refused) return h("span.badge.bad", {}, `refused: it is ${worker.version}`);
    return worker.job ? h("a", { href: `#/jobs/${worker.job}` }, `job ${worker.job}`) : "idle";
  };
  const row = (cell, first, second, ...figures) =>
    h(
      "tr",
      {},
      h(cell, {}, first),
      h(cell, {}, second),
      figures.map((text, at) => h(`${cell}.number${at ? ".wide-only" : ""}`, {}, text)),
    );
  return h(
    "table",
    {},
    h("thead", {}, row("th", "Name", "Doing", "States/s", "Busy", "Done", "Memory")),
    h(
      "tbody",
      {},
      alive.map((one) =>
        row(
          "td",
          one.name,
          activity(one),
          compact(one.rate),
          `${Math.round(100 * one.busy)}%`,
          counted(one.tasks_done, "task"),
          size(one.memory),
        ),
      ),
    ),
  );
}
