// How a game stands, in words.

import { exact, withUnit } from "../shared/format.js";

/** A tone and a sentence, for a game as the server describes it. */
export function verdictOf(
  { distance, total, budget, excess, is_lost, is_within_move, made },
  unit,
) {
  if (distance === null) return ["bad", "Lost: the goal cannot be reached from here."];
  if (is_lost) {
    const way = distance ? "the best way on ends at" : "this took";
    return ["bad", `Lost: ${way} ${withUnit(total, unit)}, and the budget is ${exact(budget)}.`];
  }
  const overBest = `${withUnit(excess, unit)} more than the best`;
  if (distance === 0)
    return ["good", excess ? `Solved, in ${overBest}.` : "Solved, and nobody can do it better."];
  if (excess) return ["warn", `${overBest}, at least.`];
  if (is_within_move) return ["running", "On a shortest way, if this move goes on."];
  return ["running", made.length ? "On a shortest way." : "Your move."];
}
