// A batch: how far it is, and what became of each of its puzzles.

import { go, listRoute, noteInAddress, routeTo } from "../shared/address.js";
import { get, remove } from "../shared/api.js";
import { actionButton, errorCard, figure, fill, h, options, showText } from "../shared/dom.js";
import { counted, exact, sentence } from "../shared/format.js";
import { JobTable } from "../shared/job-rows.js";
import { downloadButton } from "../shared/saving.js";
import { keepScroll } from "../shared/scroll.js";
import { mayChange } from "../shared/state.js";
import { isAbort, newestOnly, repeat } from "../shared/timing.js";
import { inPageWords, lineInWords } from "../shared/words.js";

const TO_COME = ["queued", "running", "paused"];

export async function batchPage(page, { id, query, signal }) {
  const fetchBatch = newestOnly(signal, (own) => get(`batches/${id}`, {}, own));
  let { entries } = await fetchBatch();
  document.title = "Batch · plywave";
  const figures = h("dl.figures");
  const bar = h("progress", { "aria-label": "Puzzles finished" });
  const progress = h("p.faint", { role: "status" });
  const failure = h("p.notice.bad", { hidden: true });
  const table = new JobTable(refresh, signal);
  const filter = h("select", { "aria-label": "Result", onchange: narrow });
  let wanted = query.get("result") ?? "";
  const route = () => routeTo(`/batches/${id}`, { result: wanted });

  function narrow() {
    wanted = filter.value;
    noteInAddress(signal, route());
    show();
  }

  function show() {
    const groups = Map.groupBy(entries, outcomeOf);
    const left = entries.filter((entry) => TO_COME.includes(outcomeOf(entry))).length;
    const ended = entries.length - left;
    const capitalised = (text) => text[0].toUpperCase() + text.slice(1);
    fill(
      figures,
      [...groups].map(([outcome, group]) => figure(capitalised(outcome), exact(group.length))),
    );
    Object.assign(bar, { max: entries.length, value: ended });
    showText(progress, `${exact(ended)} of ${counted(entries.length, "puzzle")} finished.`);
    const listed = [...filter.options].map((option) => option.value);
    const outcomes = new Set(["", wanted, ...groups.keys()]);
    const added = [...outcomes].filter((outcome) => !listed.includes(outcome));
    filter.append(...options(added.map((outcome) => [outcome, outcome || "Any result"])));
    filter.value = wanted;
    table.show((wanted ? (groups.get(wanted) ?? []) : entries).map(inWords));
  }

  async function refresh() {
    try {
      ({ entries } = await fetchBatch());
      show();
      showText(failure, "");
    } catch (error) {
      if (error.status === 404)
        fill(page, errorCard("This batch was deleted", "Its jobs went with it."));
      else if (!isAbort(error)) showText(failure, sentence(error.message));
    }
  }

  async function deleteAll() {
    if (!confirm("Delete this batch, with all of its jobs and their solutions?")) return;
    await remove(`batches/${id}`);
    await go(listRoute());
  }

  const title = h(".row.grow", {}, h("h1", {}, "Batch"), h("span.faint", {}, id));
  const csv = downloadButton("Download CSV", `batch-${id}.csv`, `batches/${id}.csv`);
  fill(
    page,
    h(".row", {}, title, mayChange() && actionButton(".quiet", "Delete", deleteAll)),
    failure,
    figures,
    h(".stack", {}, bar, progress),
    h(".card.stack", {}, h(".row", {}, h(".grow", {}, filter), csv), table.element),
  );
  show();
  keepScroll("a batch", route, signal);
  repeat(signal, 1200 + 2 * entries.length, refresh);
}

function outcomeOf({ job }) {
  if (!job) return "bad input";
  if (job.status !== "done") return job.status;
  return { true: "solved", false: "no solution", null: "explored" }[job.solved];
}

/** The entry with its error in words, which name a line only if it is not the entry's source. */
function inWords({ job, source, error_parts }) {
  const placeInWords = (place) => (place.name === source ? "" : lineInWords(place));
  return { job, source, error: !job && sentence(inPageWords(error_parts, placeInWords)) };
}
