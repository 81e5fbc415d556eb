// Play an explored puzzle, with the distance that is left after every move.

import { get, patiently, post } from "../shared/api.js";
import { actionButton, button, figure, fill, h, linkButton } from "../shared/dom.js";
import { beginAgain } from "../shared/draft.js";
import { exact, plural, sentence } from "../shared/format.js";
import { copyButton, saveButton } from "../shared/saving.js";
import { Stage } from "../shared/stage.js";
import { gameOn, mayChange } from "../shared/state.js";
import { queue } from "../shared/timing.js";
import { Gestures } from "./gestures.js";
import { followKeys, keysInWords } from "./keys.js";
import { rulesCard } from "./rules.js";
import { verdictOf } from "./verdict.js";

const MOST_NAMED = 4; // best moves in a hint; the list of moves marks them all
const HOW_TO_MOVE = "Drag or tap a piece. With a keyboard, Tab to a piece and press an arrow.";
const HOW_TO_STEER = "Walk with the arrow keys, or drag a piece.";

export async function playPage(page, { id, query, signal }) {
  const jobLink = `#/jobs/${id}`;
  const job = await get(`dashboard/jobs/${id}`, {}, signal);
  // A job without distances cannot be played, and its own page says what it takes.
  if (!job.keep || job.status !== "done") return location.replace(jobLink);
  const isHardest = query.get("start") === "hardest";
  const start = isHardest ? "hardest" : "own";
  const game = gameOn(job, start);
  const givenUp = gameOn(job, `${start}, given up`); // by "Start again", for Undo to bring back
  const turns = () => game.value ?? [];
  const fetchStanding = (turns) => post(`dashboard/jobs/${id}/play`, { start, turns }, { signal });
  const [{ unit, separator }, briefing] = await Promise.all(
    ["puzzle", "briefing"].map((part) => get(`dashboard/jobs/${id}/${part}`, {}, signal)),
  );
  let here = await fetchStanding(turns());
  document.title = `Play ${job.name} · plywave`;
  const inTurn = queue();
  const stage = new Stage("The board");
  const gestures = new Gestures(stage, { inTurn, make, ask, askWhich, decline }, signal);
  const figures = h("dl.figures", { "aria-live": "polite" });
  const verdict = h("p", { role: "status" });
  const advice = h("p.faint.advice", { role: "status" });
  const choices = h(".row.choices", { role: "group", "aria-label": "Moves" });
  const made = h("p.made");
  const hint = button(".primary", "Hint", () => inTurn(suggest));
  const undo = button("", "Undo", () => inTurn(takeBack), { title: "Ctrl+Z or Backspace" });
  const restart = button("", "Start again", () => inTurn(startAgain));
  const written = () => here.made.join(separator);
  const record = h(
    ".card.stack",
    {},
    h("h2", {}, "Your moves"),
    made,
    h(
      ".row",
      {},
      copyButton("Copy moves", written),
      saveButton("Download moves", `job-${id}-game.txt`, () => `${written()}\n`),
    ),
  );
  let lastClicked = null;
  const reasons = new Map(); // for each motion in this position, so that a held key asks once

  // On a phone, the moves' buttons are below the first screen.
  const revealChoices = () => choices.firstChild?.scrollIntoView({ block: "nearest" });
  const howToMove = () =>
    keysInWords(here.keys) ||
    (here.gestures.some((way) => way.steers) ? HOW_TO_STEER : HOW_TO_MOVE);

  function show() {
    const { distance, spent, budget, is_lost } = here;
    const cost = (label, value) => figure(label, exact(value), plural(value, unit));
    gestures.attach(here);
    offer(here.choices);
    fill(
      figures,
      distance === null ? figure("Distance left", "none") : cost("Distance left", distance),
      cost("So far", spent),
      budget !== null && cost("Budget", budget),
    );
    const [tone, text] = verdictOf(here, unit);
    verdict.className = `notice ${tone}`;
    verdict.textContent = text;
    advise(howToMove());
    made.textContent = written();
    made.scrollTop = made.scrollHeight;
    record.hidden = !here.made.length;
    hint.disabled = is_lost || !here.best.length;
    restart.disabled = !turns().length;
    undo.disabled = restart.disabled && !givenUp.value;
    if (document.activeElement.disabled) document.activeElement.blur(); // a disabled button swallows keys
  }

  /** List these moves as buttons, and keep the keyboard's focus among them. */
  function offer(listed, { withDistances = false } = {}) {
    const hadFocus = choices.contains(document.activeElement);
    const buttons = listed.map(({ name, distance }) => {
      const left =
        withDistances && h("span.faint", {}, distance === null ? "lost" : exact(distance));
      const isBest = withDistances && here.best.includes(name);
      return button(isBest ? ".small.best" : ".small", [name, left], (event) => click(event, name));
    });
    fill(choices, buttons);
    if (hadFocus) buttons[0]?.focus({ preventScroll: true });
  }

  /** A move's button ignores a double click's second half, when another move may be in its place. */
  function click(event, name) {
    if (event.detail > 1 && name !== lastClicked) return;
    lastClicked = name;
    inTurn(() => here.choices.some((choice) => choice.name === name) && make([name]));
  }

  /** Make the one of a key's moves that is possible here. */
  function press(names) {
    const possible = here.choices.filter(({ name }) => names.includes(name));
    if (possible.length === 1) return make([possible[0].name]);
    if (!possible.length) return advise("That move is not possible here.", { isRefusal: true });
    offer(possible);
    advise("Several moves have that key. Pick one of them.");
  }

  function ask(ways) {
    const names = new Set(ways.map((way) => way.moves.join(" ")));
    const meant = here.choices.filter(({ name }) => names.has(name));
    offer(meant.length && meant.length === names.size ? meant : here.choices);
    advise(ways.length ? howToChoose(ways) : howToMove());
  }

  function askWhich(ways) {
    ask(ways);
    revealChoices();
  }

  async function decline(motion, ways) {
    const [key, body] = [JSON.stringify(motion), { start, turns: turns(), ...motion }];
    if (!reasons.has(key))
      reasons.set(key, (await post(`dashboard/jobs/${id}/refusal`, body, { signal })).reason);
    ask(ways);
    const next = ways.length ? " Pick a piece that goes along." : "";
    advise(reasons.get(key) + next, { isRefusal: true });
  }

  function advise(text, { isRefusal = false } = {}) {
    advice.textContent = text;
    advice.classList.toggle("refused", isRefusal);
  }

  function suggest() {
    offer(here.choices, { withDistances: true });
    gestures.suggest(here.suggested);
    if (!gestures.ghosts.size) revealChoices();
    advise(`Best: ${listOfBest(here.best)}`);
  }

  function make(moves) {
    return reach([...turns(), moves], { glides: true });
  }

  function takeBack() {
    if (turns().length) return reach(turns().slice(0, -1));
    return givenUp.value && reach(givenUp.value);
  }

  function undoByKey(event) {
    const isCommand = (event.ctrlKey || event.metaKey) && !event.shiftKey;
    if (event.altKey || event.key.toLowerCase() !== (isCommand ? "z" : "backspace")) return;
    event.preventDefault();
    inTurn(takeBack);
  }

  function startAgain() {
    if (turns().length) givenUp.set(turns());
    return reach([]);
  }

  /** Show the position after these turns. Through an outage they wait, and so do any later ones. */
  async function reach(wanted, { glides = false } = {}) {
    const wait = (error) => advise(`${sentence(error.message)} The move waits for it.`);
    here = await patiently(signal, () => fetchStanding(wanted), wait);
    game.set(wanted.length ? wanted : null);
    if (wanted.length) givenUp.set(null);
    reasons.clear();
    if (glides) stage.carryOn(here.film);
    else stage.load(here.film, 1);
    show();
  }

  const heading = h(
    ".row.heading",
    {},
    h("h1.grow", {}, `Play ${job.name}${isHardest ? ", from its hardest start" : ""}`),
    linkButton("", "Back to the job", jobLink),
  );
  const startActions = isHardest &&
    here.text && [
      saveButton("Download this start", `job-${id}-hardest.toml`, () => here.text),
      mayChange() && actionButton(".small", "Edit this start", () => beginAgain(here.text)),
    ];
  const firstScreen = h(
    ".first-screen",
    {},
    heading,
    h(".card.playing", {}, stage.element, advice),
    rulesCard(briefing),
    figures,
    h(".stack.controls", {}, verdict, h(".row", {}, hint, undo, restart)),
  );
  const moves = h(".card.stack", {}, h("h2", {}, "Moves from here"), choices);
  fill(
    page,
    h(".game", {}, firstScreen, h(".stack", {}, moves, record, h(".row", {}, startActions))),
  );
  addEventListener("keydown", undoByKey, { signal });
  followKeys(here.keys, (names) => inTurn(() => press(names)), signal);
  stage.load(here.film, 1);
  show();
}

function listOfBest(names) {
  const more = names.length - MOST_NAMED;
  return names.slice(0, MOST_NAMED).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

function howToChoose(ways) {
  const isOnePlace = new Set(ways.map((way) => String(way.area))).size === 1;
  const several = isOnePlace && ways.length > 1 ? "Several moves do that. " : "";
  const what = ways.some((way) => way.along.length) ? "a piece that goes along" : "a dashed place";
  return `${several}Pick ${what}, or one of the moves.`;
}
