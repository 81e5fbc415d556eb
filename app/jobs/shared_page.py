"""What the page that shares a finished job says and shows."""

from collections.abc import Sequence
from decimal import Decimal

from plywave.common.progress_wording import cell
from plywave.common.wording import counted
from plywave.drawing.animation import animate_moves
from plywave.drawing.job_page import Exhibit
from plywave.queries.solutions import MAX_FRAMES, Solution
from plywave.queries.stats import Level
from plywave.queries.stored import StoredJob


def figures_of(stored: StoredJob, levels: Sequence[Level]) -> dict[str, str]:
    record, puzzle, spec = stored.record, stored.puzzle, stored.record.spec
    figures = {}
    if record.solved and record.cost is not None:
        figures["Best"] = counted(stored.in_units(record.cost), puzzle.unit)
        label = "Plans" if spec.mode == "all" else "Solutions"
        figures[label] = f"{Decimal(record.solution_count or 0):,f}"
        figures["Goal positions"] = cell(record.goal_positions)
    elif record.solved is False:
        figures["Result"] = "No solution"
    if spec.max_cost is not None:
        figures["Budget"] = counted(stored.in_units(spec.max_cost), puzzle.unit)
    is_explored = spec.mode == "explore"
    seen = "Positions" if is_explored else "Positions searched"
    figures["Solvable starts" if spec.all_starts else seen] = cell(record.states)
    if is_explored and levels:
        figures["Hardest" if spec.all_starts else "Farthest"] = counted(
            levels[-1].cost, puzzle.unit
        )
    if spec.puzzle.metric:
        figures[f"One {puzzle.unit} is"] = puzzle.metrics[spec.puzzle.metric]
    return figures


def exhibit_of(stored: StoredJob, solution: Solution | None) -> Exhibit | None:
    """The solution's replay; or the start, if there is no solution or it is too long."""
    if stored.lack_of_rules:
        return None
    puzzle = stored.playable
    start = animate_moves(puzzle, puzzle.start, [])
    if not solution:
        return Exhibit("The start", start)
    heading = f"The solution of rank {cell(solution.rank)}: {counted(solution.cost, puzzle.unit)}"
    if len(solution.moves) < MAX_FRAMES:
        return Exhibit(heading, solution.animation(), solution.moves)
    remark = (
        f"A replay may have at most {MAX_FRAMES:,} positions, so here are the start and the moves."
    )
    return Exhibit(heading, start, solution.moves, remark)
