// From a finished job to Play: a link, an offer to explore its puzzle first, or why neither.

import { go } from "../shared/address.js";
import { get, patiently, post, submit } from "../shared/api.js";
import { actionButton, button, fill, h, linkButton, showText } from "../shared/dom.js";
import { counted, duration, short } from "../shared/format.js";
import { optionNamed } from "../shared/options.js";
import { mayChange, service } from "../shared/state.js";

const FEW_POSITIONS = 1_000_000; // more are explored only after a warning
const PLAY = "Play it yourself";
const EXPLORE = "Explore to play";

/** Returns the `action`, to go among the job's buttons, and a `notice` that says more. */
export function wayToPlay(job, puzzle, outlook, signal) {
  const action = h(".row");
  const notice = h(".notice.row", { role: "status", hidden: true });
  const findExploration = () => get(`dashboard/jobs/${job.id}/exploration`, {}, signal);

  function offer(exploration) {
    if (exploration?.status === "done")
      return fill(action, linkButton(".primary", PLAY, routeBy(exploration)));
    if (exploration)
      return fill(
        action,
        linkButton("", `Job ${exploration.id} explores it`, routeBy(exploration)),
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
    if (puzzle.rules) return explore(); // a server makes no estimate for a level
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

  /** Start an exploration, unless another tab has done so since this page was opened. */
  async function explore() {
    const level = puzzle.rules && { rules: puzzle.rules, one_level: true, name: job.name };
    const earlier = await findExploration();
    const made = earlier ?? (await submit("jobs", { puzzle: puzzle.text, keep: true, ...level }));
    await go(routeBy(made));
  }

  const { play, hardest } = playRoutes(job, outlook);
  const [ownStyle, hardestStyle] = job.all_starts ? ["", ".primary"] : [".primary", ""];
  fill(
    action,
    play && linkButton(ownStyle, PLAY, play),
    hardest && linkButton(hardestStyle, "Play the hardest start", hardest),
  );
  if (!job.keep && !outlook.is_unsolvable) patiently(signal, findExploration).then(offer);
  return { action, notice };
}

/** The games that can be won on a finished job: `play` from its own start, and the `hardest`. */
export const playRoutes = ({ id, keep }, { is_unsolvable, has_hardest }) => ({
  play: keep && !is_unsolvable && `#/jobs/${id}/play`,
  hardest: has_hardest && `#/jobs/${id}/play?start=hardest`,
});

/** The way to Play by an exploration's page, which passes on once that is done. */
const routeBy = ({ id }) => `#/jobs/${id}?then=play`;

const isTooLarge = (states) => states > service.value.limits.states;

const sizeOf = ({ states, exact = true }) =>
  `${exact ? "" : "at least "}${counted(states, "position")}`;

const tooLarge = (found) =>
  `It is too large to play. Playing needs the distance of each of its ${sizeOf(found)}, ` +
  `and this server explores at most ${short(service.value.limits.states)}, ` +
  `which ${optionNamed("max_states").cap_setting} sets.`;

function warning(found) {
  const time = found.seconds
    ? `Visiting them takes about ${duration(found.seconds)}, and storing their distances longer.`
    : "There may be far more, so exploring could take long, or stop at a limit.";
  const memory = found.fits === false ? " They may not fit in memory." : "";
  return `This puzzle has ${sizeOf(found)}. ${found.exact && !found.seconds ? "" : time}${memory}`;
}
