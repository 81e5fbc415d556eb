// From a finished job to Play: a link, an offer to explore its puzzle first, or why neither.

import { go } from "../shared/address.js";
import { get, patiently, post, submit } from "../shared/api.js";
import { actionButton, button, fill, h, linkButton, showText } from "../shared/dom.js";
import { counted, duration, short } from "../shared/format.js";
import { mayChange, service } from "../shared/state.js";

const FEW_POSITIONS = 1_000_000; // more are explored only after a warning
const PLAY = "Play it yourself";
const EXPLORE = "Explore to play";

/** Returns the `action`, to go among the job's buttons, and a `notice` that says more. */
export function wayToPlay(job, puzzle, signal) {
  const action = h(".row");
  const notice = h(".notice.row", { role: "status", hidden: true });
  const findExploration = () => get(`dashboard/jobs/${job.id}/exploration`, {}, signal);

  function offer(exploration) {
    if (exploration?.status === "done")
      return fill(action, linkButton(".primary", PLAY, routeOf(exploration)));
    if (exploration)
      return fill(
        action,
        linkButton("", `Job ${exploration.id} explores it`, routeOf(exploration)),
      );
    if (!puzzle.text)
      return refuse("A Python puzzle can be played once a command has explored it.");
    if (!mayChange())
      return refuse("Playing needs an exploration, which this token may not start.");
    if (isTooLarge(puzzle.reachable)) return refuse(tooLarge({ states: puzzle.reachable }));
    const title = "Store every position's distance to the goal";
    fill(action, actionButton("", EXPLORE, weighAndExplore, { title }));
  }

  function refuse(reason) {
    fill(action, button("", EXPLORE, null, { disabled: true }));
    notice.classList.remove("warn");
    showText(notice, reason);
  }

  async function weighAndExplore() {
    if (puzzle.reachable && puzzle.reachable <= FEW_POSITIONS) return explore();
    showText(notice, "Finding out how large it is…");
    const found = await post(`dashboard/jobs/${job.id}/estimate`, {}, { signal }).finally(() =>
      showText(notice, ""),
    );
    if (found.exact && found.states <= FEW_POSITIONS) return explore();
    if (isTooLarge(found.states)) return refuse(tooLarge(found));
    notice.classList.add("warn");
    notice.hidden = false;
    fill(notice, h("p.grow", {}, warning(found)), actionButton("", "Explore anyway", explore));
  }

  /** Another tab may have started an exploration since this page was opened. */
  async function explore() {
    const earlier = await findExploration();
    const made = earlier ?? (await submit("jobs", { puzzle: puzzle.text, keep: true }));
    await go(earlier ? routeOf(earlier) : `#/jobs/${made.id}`);
  }

  const hardest = linkButton(
    job.all_starts ? ".primary" : "",
    "Play the hardest start",
    hardestRoute(job),
  );
  if (job.keep)
    fill(action, linkButton(job.all_starts ? "" : ".primary", PLAY, routeOf(job)), hardest);
  else patiently(signal, findExploration).then(offer);
  return { action, notice };
}

export const hardestRoute = ({ id }) => `#/jobs/${id}/play?start=hardest`;

const routeOf = ({ id, status }) => `#/jobs/${id}${status === "done" ? "/play" : ""}`;

const isTooLarge = (states) => states > service.value.limits.states;

const sizeOf = ({ states, exact = true }) =>
  `${exact ? "" : "at least "}${counted(states, "position")}`;

const tooLarge = (found) =>
  `It is too large to play. Playing needs the distance of each of its ${sizeOf(found)}, ` +
  `and this server explores at most ${short(service.value.limits.states)}.`;

function warning(found) {
  const time = found.seconds
    ? `Visiting them takes about ${duration(found.seconds)}, and storing their distances longer.`
    : "There may be far more, so exploring could take long, or stop at a limit.";
  const memory = found.fits === false ? " They may not fit in memory." : "";
  return `This puzzle has ${sizeOf(found)}. ${found.exact && !found.seconds ? "" : time}${memory}`;
}
